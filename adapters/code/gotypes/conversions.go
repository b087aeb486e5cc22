package gotypes

import (
	"go/ast"
	"go/types"
	"slices"
)

// conversion is the use of a value of one type as an interface that has methods.
type conversion struct{ from, to types.Type }

type conversionFinder struct {
	info        *types.Info
	conversions []conversion
	seen        map[conversion]bool
}

// listConversions finds the conversions in calls, assignments, returns, sends and
// composite literals.
func listConversions(file *ast.File, info *types.Info) []conversion {
	f := conversionFinder{info: info, seen: map[conversion]bool{}}
	ast.PreorderStack(file, nil, func(node ast.Node, stack []ast.Node) bool {
		switch node := node.(type) {
		case *ast.CallExpr:
			f.visitCall(node)
		case *ast.AssignStmt:
			f.addValues(node.Rhs, func(i int) types.Type { return info.TypeOf(node.Lhs[min(i, len(node.Lhs)-1)]) })
		case *ast.ValueSpec:
			f.addValues(node.Values, func(int) types.Type { return info.TypeOf(node.Type) })
		case *ast.SendStmt:
			f.addConversion(info.TypeOf(node.Value), getElementType(info.TypeOf(node.Chan)))
		case *ast.CompositeLit:
			f.visitLiteral(node)
		case *ast.ReturnStmt:
			if signature := f.findEnclosingSignature(stack); signature != nil {
				f.addValues(node.Results, func(i int) types.Type { return getVariableType(signature.Results(), i) })
			}
		}
		return true
	})
	return f.conversions
}

func (f *conversionFinder) addConversion(from, to types.Type) {
	if from == nil || to == nil || from == to || f.seen[conversion{from, to}] {
		return
	}
	if required, ok := to.Underlying().(*types.Interface); ok && required.NumMethods() > 0 {
		f.seen[conversion{from, to}] = true
		f.conversions = append(f.conversions, conversion{from, to})
	}
}

// addValues expands a call that has several results.
func (f *conversionFinder) addValues(values []ast.Expr, getTarget func(index int) types.Type) {
	for i, value := range values {
		results, isTuple := f.info.TypeOf(value).(*types.Tuple)
		if !isTuple {
			f.addConversion(f.info.TypeOf(value), getTarget(i))
			continue
		}
		for j := range results.Len() {
			f.addConversion(results.At(j).Type(), getTarget(j))
		}
	}
}

func (f *conversionFinder) visitCall(call *ast.CallExpr) {
	callee := f.info.Types[call.Fun]
	if callee.Type == nil {
		return
	}
	signature, isFunction := callee.Type.Underlying().(*types.Signature)
	f.addValues(call.Args, func(i int) types.Type {
		if callee.IsType() || !isFunction {
			return callee.Type
		}
		if last := signature.Params().Len() - 1; signature.Variadic() && i >= last {
			return getElementType(getVariableType(signature.Params(), last))
		}
		return getVariableType(signature.Params(), i)
	})
}

func (f *conversionFinder) visitLiteral(literal *ast.CompositeLit) {
	literalType := f.info.TypeOf(literal)
	if literalType == nil {
		return
	}
	fields, isStruct := stripPointer(literalType).Underlying().(*types.Struct)
	for i, element := range literal.Elts {
		target := getElementType(literalType)
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			element = pair.Value
			if isStruct {
				target = f.info.TypeOf(pair.Key)
			}
		} else if isStruct && i < fields.NumFields() {
			target = fields.Field(i).Type()
		}
		f.addConversion(f.info.TypeOf(element), target)
	}
}

func (f *conversionFinder) findEnclosingSignature(stack []ast.Node) *types.Signature {
	for _, node := range slices.Backward(stack) {
		var function ast.Expr
		switch node := node.(type) {
		case *ast.FuncLit:
			function = node
		case *ast.FuncDecl:
			function = node.Name
		default:
			continue
		}
		signature, _ := f.info.TypeOf(function).(*types.Signature)
		return signature
	}
	return nil
}

func getVariableType(variables *types.Tuple, index int) types.Type {
	if index >= variables.Len() {
		return nil
	}
	return variables.At(index).Type()
}

// getElementType returns nil unless container is a slice, array, map or channel.
func getElementType(container types.Type) types.Type {
	if container == nil {
		return nil
	}
	if underlying, ok := container.Underlying().(interface{ Elem() types.Type }); ok {
		return underlying.Elem()
	}
	return nil
}
