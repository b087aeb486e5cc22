package gotypes

import (
	"go/types"
	"slices"
)

// verdict is the result of a comparison that may involve types that failed to
// load. The verdict of a conjunction is the minimum.
type verdict int

const (
	mismatch verdict = iota
	undecided
	match
)

// maxEmbeddingDepth ends the search for invalid types in recursive embeddings.
const maxEmbeddingDepth = 4

func isInterfaceMethod(method *types.Func) bool {
	receiver := method.Signature().Recv()
	return receiver != nil && types.IsInterface(receiver.Type())
}

// findMethod looks name up in the method set of t or *t. An unexported name
// belongs to the package scope.
func findMethod(t types.Type, scope *types.Package, name string) *types.Func {
	object, _, _ := types.LookupFieldOrMethod(t, true, scope, name)
	method, _ := object.(*types.Func)
	return method
}

// checkImplements reports whether t or *t has the methods of the interface
// required. Unlike types.Implements, it equates the variants of a package, and
// lets a type parameter stand for any type.
func checkImplements(t, required types.Type) verdict {
	methods, ok := required.Underlying().(*types.Interface)
	if !ok {
		return mismatch
	}
	result := match
	if hasInvalidEmbedding(required, maxEmbeddingDepth) {
		result = undecided
	}
	for expected := range methods.Methods() {
		if actual := findMethod(t, expected.Pkg(), expected.Name()); actual != nil {
			result = min(result, compareTypes(actual.Type(), expected.Type()))
		} else if isInvalid(t) || hasInvalidEmbedding(t, maxEmbeddingDepth) {
			result = min(result, undecided)
		} else {
			return mismatch
		}
	}
	return result
}

func compareTypes(a, b types.Type) verdict {
	a = types.Unalias(a)
	b = types.Unalias(b)
	if isType[*types.TypeParam](a) || isType[*types.TypeParam](b) {
		return match
	}
	if a == types.Typ[types.Invalid] || b == types.Typ[types.Invalid] {
		return undecided
	}
	shapeA, componentsA := decomposeType(a)
	shapeB, componentsB := decomposeType(b)
	if shapeA != shapeB || len(componentsA) != len(componentsB) {
		return mismatch
	}
	result := match
	for i := range componentsA {
		result = min(result, compareTypes(componentsA[i], componentsB[i]))
	}
	return result
}

func isType[T types.Type](t types.Type) bool {
	_, ok := t.(T)
	return ok
}

// typeShape is a type without its component types.
type typeShape struct {
	constructor string
	// detail is a kind, a length or a direction.
	detail int64
}

func decomposeType(t types.Type) (typeShape, []types.Type) {
	switch t := t.(type) {
	case *types.Basic:
		return typeShape{"basic", int64(t.Kind())}, nil
	case *types.Named:
		return typeShape{constructor: types.Id(t.Obj().Pkg(), "_"+t.Obj().Name())}, slices.Collect(t.TypeArgs().Types())
	case *types.Pointer:
		return typeShape{constructor: "*"}, []types.Type{t.Elem()}
	case *types.Slice:
		return typeShape{constructor: "[]"}, []types.Type{t.Elem()}
	case *types.Array:
		return typeShape{"array", t.Len()}, []types.Type{t.Elem()}
	case *types.Chan:
		return typeShape{"chan", int64(t.Dir())}, []types.Type{t.Elem()}
	case *types.Map:
		return typeShape{constructor: "map"}, []types.Type{t.Key(), t.Elem()}
	case *types.Signature:
		if t.Variadic() {
			return typeShape{constructor: "func..."}, []types.Type{t.Params(), t.Results()}
		}
		return typeShape{constructor: "func"}, []types.Type{t.Params(), t.Results()}
	case *types.Tuple:
		var components []types.Type
		for variable := range t.Variables() {
			components = append(components, variable.Type())
		}
		return typeShape{constructor: "tuple"}, components
	case *types.Interface:
		// Methods can refer to their own interface, so only their names are compared.
		shape := typeShape{constructor: "interface"}
		for method := range t.Methods() {
			shape.constructor += " " + method.Id()
		}
		return shape, nil
	}
	return typeShape{constructor: t.String()}, nil
}
