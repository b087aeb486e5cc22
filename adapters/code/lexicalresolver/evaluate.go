package lexicalresolver

import (
	"slices"
	"unicode"

	"github.com/parecode/parecode/domain/code/scopegraph"
	"github.com/parecode/parecode/domain/code/symbol"
)

// evaluateExpr returns what expr can be.
func (w *walker) evaluateExpr(expr *scopegraph.Expr) []value {
	values, isKnown := w.values[expr]
	if isKnown {
		return values
	}
	if w.depth >= maxDepth {
		return unknownValues
	}
	w.values[expr] = unknownValues // A cycle is unknown.
	w.depth++
	values = w.computeValues(expr)
	w.depth--
	w.values[expr] = values
	return values
}

func (w *walker) computeValues(expr *scopegraph.Expr) []value {
	if expr.IsReference() {
		return w.evaluateReferents(w.findReferents(expr))
	}
	switch expr.Kind {
	case scopegraph.UnknownExpr:
		return unknownValues
	case scopegraph.UnionExpr:
		return mapValues(expr.Arguments, w.evaluateExpr)
	case scopegraph.BuiltinExpr:
		return newBuiltinValues(expr.Name, w.evaluateEach(expr.Arguments)...)
	case scopegraph.InstanceExpr:
		return w.evaluateInstance(expr)
	case scopegraph.ObjectExpr, scopegraph.SelfExpr:
		return []value{{kind: instanceValue, class: expr.Class, isSelf: expr.Kind == scopegraph.SelfExpr}}
	case scopegraph.ClassExpr:
		return []value{{kind: classValue, class: expr.Class}}
	case scopegraph.SuperExpr:
		// A class without members of its own looks everything up in its bases.
		return []value{{kind: instanceValue, class: &scopegraph.Class{Scope: expr.Class.Scope, Bases: expr.Class.Bases}}}
	case scopegraph.FunctionExpr:
		return []value{{kind: functionValue, function: expr.Function}}
	case scopegraph.ParameterExpr:
		return w.evaluateParameter(expr)
	}
	if expr.Operand == nil {
		return unknownValues
	}
	return mapValues(w.evaluateExpr(expr.Operand), func(operand value) []value { return w.applyOperator(expr, operand) })
}

func (w *walker) evaluateEach(exprs []*scopegraph.Expr) [][]value {
	values := make([][]value, len(exprs))
	for i, expr := range exprs {
		values[i] = w.evaluateExpr(expr)
	}
	return values
}

// applyOperator evaluates expr for one value of its operand.
func (w *walker) applyOperator(expr *scopegraph.Expr, operand value) []value {
	switch expr.Kind {
	case scopegraph.CallExpr:
		return w.evaluateCall(operand, expr.Arguments)
	case scopegraph.AwaitExpr:
		return awaitValue(operand)
	case scopegraph.EnterExpr:
		return w.enterContext(operand)
	case scopegraph.ElementExpr:
		return w.iterateValue(operand)
	case scopegraph.IndexExpr:
		return w.indexValue(operand, expr.Index)
	case scopegraph.PropertyExpr:
		return mapValues(w.applyConstraint(operand), func(expected value) []value { return w.evaluateProperty(expected, expr.Name) })
	case scopegraph.ArgumentExpr:
		return w.evaluateArgument(operand, expr.Index, expr.Offset)
	case scopegraph.ResultExpr:
		if operand.kind == builtinValue {
			return nil
		}
		return mapValues(w.evaluateCall(operand, nil), awaitValue)
	}
	return unknownValues
}

func (w *walker) evaluateReferents(referents []referent) []value {
	if referents == nil {
		return unknownValues
	}
	return mapValues(referents, func(r referent) []value {
		if r.decl == nil {
			return []value{r.value}
		}
		return substituteTypes(w.evaluateDecl(r.decl), r.value)
	})
}

func (w *walker) evaluateDecl(decl *scopegraph.Decl) []value {
	switch {
	case decl.Kind == scopegraph.TypeDecl:
		return []value{{kind: classValue, class: decl.Class}}
	case decl.Kind == scopegraph.TypeParameter:
		return []value{{kind: typeParameterValue, decl: decl}}
	case decl.Kind == scopegraph.TypeAlias && isGlobalLanguage(decl.Scope.Module):
		return w.evaluateExpr(decl.Type)
	case decl.Kind == scopegraph.TypeAlias:
		return unknownValues
	case decl.Type != nil:
		return w.evaluateExpr(decl.Type)
	case len(decl.Values) == 0:
		return unknownValues
	}
	values := mapValues(decl.Values, w.evaluateExpr)
	if len(values) == 0 && decl.Kind == scopegraph.Variable && decl.Owner != nil && !decl.Owner.IsLiteral {
		return unknownValues // Other code assigns a field that starts as null.
	}
	return values
}

// evaluateInstance evaluates a named type, or a constructor call.
func (w *walker) evaluateInstance(expr *scopegraph.Expr) []value {
	arguments := w.evaluateEach(expr.Arguments)
	instantiate := func(v value) []value { return w.instantiateValue(v, arguments, expr.Operand.Scope) }
	if !expr.Operand.IsReference() {
		return mapValues(w.evaluateExpr(expr.Operand), instantiate)
	}
	referents := w.findReferents(expr.Operand)
	if referents == nil {
		return unknownValues
	}
	return mapValues(referents, func(r referent) []value {
		if r.decl != nil && r.decl.Kind == scopegraph.TypeAlias {
			return substituteTypes(w.evaluateExpr(r.decl.Type), value{class: r.decl.Class, arguments: arguments})
		}
		if aliased := w.findPythonAlias(r.decl); aliased != nil {
			return w.evaluateExpr(aliased)
		}
		return mapValues(w.evaluateReferents([]referent{r}), instantiate)
	})
}

// findPythonAlias returns the type that a variable such as "A = list[B]" stands for, or nil.
func (w *walker) findPythonAlias(decl *scopegraph.Decl) *scopegraph.Expr {
	if decl == nil || decl.Scope.Module.Language != symbol.Python || len(decl.Values) != 1 {
		return nil
	}
	if w.aliasTypes[decl.Values[0]] == nil {
		w.aliasTypes[decl.Values[0]] = scopegraph.ReadAsType(decl.Values[0])
	}
	return w.aliasTypes[decl.Values[0]]
}

// instantiateValue returns the instances of the type v, which is named in scope.
func (w *walker) instantiateValue(v value, arguments [][]value, scope *scopegraph.Scope) []value {
	switch v.kind {
	case classValue:
		return []value{{kind: instanceValue, class: v.class, arguments: arguments}}
	case typeParameterValue:
		return []value{v}
	case externalName:
		return instantiateExternal(v.name, arguments, scope)
	case builtinValue: // the tuple of isinstance or except
		if v.name == scopegraph.TupleType {
			return mapValues(slices.Concat(v.arguments...), func(element value) []value { return w.instantiateValue(element, nil, scope) })
		}
	case instanceValue:
		return w.callMember(v, scopegraph.ConstructSignature)
	}
	return unknownValues
}

// callMember returns the result of calling the method name of receiver.
func (w *walker) callMember(receiver value, name string) []value {
	if receiver.kind != instanceValue {
		return unknownValues
	}
	method, _ := w.findClassMember(receiver, name, map[*scopegraph.Class]bool{})
	return mapValues(w.evaluateReferents(method), func(callee value) []value {
		if callee.kind != functionValue {
			return unknownValues
		}
		return w.evaluateCall(callee, nil)
	})
}

func (w *walker) evaluateCall(callee value, arguments []*scopegraph.Expr) []value {
	switch callee.kind {
	case classValue:
		return []value{{kind: instanceValue, class: callee.class}}
	case builtinMethod:
		return callBuiltinMethod(callee)
	case externalName:
		if result := w.callBuiltinFunction(callee.name, arguments); result != nil {
			return result
		}
		if callee.name != "" && unicode.IsUpper(rune(callee.name[0])) {
			return instantiateExternal(callee.name, nil, nil)
		}
	}
	signatures := w.listSignatures(callee)
	if len(signatures) == 0 {
		return unknownValues
	}
	return mapValues(signatures, func(signature value) []value { return w.evaluateResult(signature, arguments) })
}

func (w *walker) evaluateResult(signature value, arguments []*scopegraph.Expr) []value {
	function := signature.function
	results := unknownValues
	if function.Result != nil {
		results = w.evaluateExpr(function.Result)
	} else if len(function.Returns) > 0 {
		results = mapValues(function.Returns, w.evaluateExpr)
	}
	if len(results) == 1 && results[0].kind == typeParameterValue && len(arguments) > 0 && len(function.Parameters) > 0 {
		// A generic identity function, such as a decorator, returns its argument.
		if declared := w.evaluateDecl(function.Parameters[0]); len(declared) == 1 && declared[0].decl == results[0].decl {
			return w.evaluateExpr(arguments[0])
		}
	}
	if signature.receiver != nil {
		results = substituteTypes(results, *signature.receiver)
	}
	if function.IsAsync {
		return newBuiltinValues(promiseType, mapValues(results, awaitValue))
	}
	return results
}

// listSignatures returns the functions that a call of callee can run.
func (w *walker) listSignatures(callee value) []value {
	var signatures []value
	for _, bound := range w.applyConstraint(callee) {
		if bound.kind == functionValue {
			signatures = append(signatures, bound)
		}
		names := []string{scopegraph.CallSignature, "__call__"}
		if bound.kind == classValue {
			names = []string{"constructor", "__init__"}
			bound.kind = instanceValue
		}
		if bound.kind != instanceValue {
			continue
		}
		for _, name := range names {
			members, _ := w.findClassMember(bound, name, map[*scopegraph.Class]bool{})
			signatures = append(signatures, w.evaluateReferents(members)...)
		}
	}
	return slices.DeleteFunc(signatures, func(v value) bool { return v.kind != functionValue })
}

// evaluateProperty returns the type that the expected type requires of a property.
func (w *walker) evaluateProperty(expected value, name string) []value {
	if expected.kind == builtinValue && expected.name == recordType {
		return expected.getArgument(1)
	}
	if expected.kind == builtinValue || expected.kind == functionValue {
		return nil
	}
	members, _ := w.findMember(expected, name, 0)
	return w.evaluateReferents(members)
}

// evaluateArgument returns the type of the parameter of callee that receives
// argument index of argumentCount.
func (w *walker) evaluateArgument(callee value, index, argumentCount int) []value {
	if callee.kind == builtinMethod {
		return getBuiltinArgument(callee, index)
	}
	signatures := slices.DeleteFunc(w.listSignatures(callee), func(v value) bool { return !v.function.AcceptsArguments(argumentCount) })
	if len(signatures) == 0 {
		return unknownValues
	}
	return mapValues(signatures, func(signature value) []value { return w.evaluateParameterType(signature, index) })
}

func (w *walker) evaluateParameterType(signature value, index int) []value {
	parameters := signature.function.Parameters
	if len(parameters) == 0 {
		return unknownValues
	}
	last := len(parameters) - 1
	parameter := parameters[min(index, last)]
	if parameter.Type == nil || (index > last && !parameter.IsVariadic) {
		return unknownValues
	}
	declared := w.evaluateExpr(parameter.Type)
	if parameter.IsVariadic {
		declared = mapValues(declared, func(rest value) []value { return w.indexValue(rest, index-last) })
	}
	if signature.receiver != nil {
		return substituteTypes(declared, *signature.receiver)
	}
	return declared
}

// evaluateParameter returns the type of a callback's parameter, from the
// callback's expected type.
func (w *walker) evaluateParameter(expr *scopegraph.Expr) []value {
	values := mapValues(w.evaluateExpr(expr.Operand), func(expected value) []value {
		switch {
		case expected.kind == builtinValue && expected.name == callbackType:
			return expected.getArgument(expr.Index)
		case expected.kind == unknownValue:
			return unknownValues
		}
		return mapValues(w.listSignatures(expected), func(signature value) []value { return w.evaluateParameterType(signature, expr.Index) })
	})
	if len(values) == 0 {
		return unknownValues
	}
	return values
}
