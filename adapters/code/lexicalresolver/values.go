package lexicalresolver

import (
	"slices"

	"github.com/parecode/parecode/domain/code/scopegraph"
)

const (
	// maxDepth bounds the nesting of evaluations.
	maxDepth = 400
	// maxAlternatives bounds a union; a larger one is unknown.
	maxAlternatives = 64
	// maxArgumentDepth bounds the nesting of the type arguments that are compared
	// and substituted.
	maxArgumentDepth = 3
)

type valueKind uint8

const (
	unknownValue valueKind = iota
	// moduleValue has the path of a file or a Python namespace package in name.
	moduleValue
	// externalName is a module, a class or a function outside the workspace.
	externalName
	externalInstance
	// builtinValue is a primitive or a standard container.
	builtinValue
	// builtinMethod is the member name of the builtinValue receiver.
	builtinMethod
	instanceValue
	classValue
	functionValue
	typeParameterValue
)

// value is one alternative of what an expression can evaluate to. An empty list
// of values is null, or the absence of an expected type.
type value struct {
	kind valueKind
	// isSelf marks the type "this", which stands for the actual receiver.
	isSelf   bool
	name     string
	class    *scopegraph.Class
	function *scopegraph.Function
	decl     *scopegraph.Decl
	// arguments are type arguments.
	arguments [][]value
	// receiver is the object of a method, or the derived object of a base.
	receiver *value
}

var unknownValues = []value{{}}

func newBuiltinValues(name string, arguments ...[]value) []value {
	return []value{{kind: builtinValue, name: name, arguments: arguments}}
}

func (v value) getArgument(index int) []value {
	if index < 0 || index >= len(v.arguments) {
		return unknownValues
	}
	return v.arguments[index]
}

func (v value) getMostDerived() *value {
	if v.receiver != nil {
		return v.receiver
	}
	return &v
}

// isEquivalent compares depth levels of type arguments.
func (v value) isEquivalent(other value, depth int) bool {
	isSame := v.kind == other.kind && v.name == other.name && v.class == other.class && v.function == other.function && v.decl == other.decl
	if !isSame || depth == 0 {
		return isSame
	}
	return slices.EqualFunc(v.arguments, other.arguments, func(a, b []value) bool {
		return slices.EqualFunc(a, b, func(x, y value) bool { return x.isEquivalent(y, depth-1) })
	})
}

// mapValues returns the union of what transform returns for each of items.
func mapValues[T any](items []T, transform func(T) []value) []value {
	var union []value
	for _, item := range items {
		for _, v := range transform(item) {
			if !slices.ContainsFunc(union, func(other value) bool { return v.isEquivalent(other, maxArgumentDepth) }) {
				union = append(union, v)
			}
		}
		if len(union) > maxAlternatives {
			return unknownValues
		}
	}
	return union
}

// substituteTypes replaces, in the type of a member, "this" and the type parameters
// of the class of receiver.
func substituteTypes(values []value, receiver value) []value {
	if receiver.class == nil {
		return values
	}
	return substituteNested(values, receiver, maxArgumentDepth)
}

func substituteNested(values []value, receiver value, depth int) []value {
	return mapValues(values, func(v value) []value {
		switch {
		case v.kind == typeParameterValue:
			if index := slices.Index(receiver.class.TypeParameters, v.decl); index >= 0 && index < len(receiver.arguments) {
				return receiver.arguments[index]
			}
		case v.kind == functionValue && v.receiver == nil:
			v.receiver = &receiver
		case v.kind == instanceValue && v.isSelf && v.class == receiver.class:
			v = *receiver.getMostDerived()
			v.kind = instanceValue
		case len(v.arguments) > 0 && depth > 0:
			v.arguments = slices.Clone(v.arguments)
			for i, argument := range v.arguments {
				v.arguments[i] = substituteNested(argument, receiver, depth-1)
			}
		}
		return []value{v}
	})
}

// applyConstraint replaces a type parameter by the workspace types that bound it.
func (w *walker) applyConstraint(v value) []value {
	if v.kind != typeParameterValue {
		return []value{v}
	}
	if v.decl.Type == nil {
		return unknownValues
	}
	return mapValues(w.evaluateExpr(v.decl.Type), func(bound value) []value {
		if bound.kind == typeParameterValue || bound.kind == externalInstance {
			return unknownValues
		}
		return []value{bound}
	})
}
