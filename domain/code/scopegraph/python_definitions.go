package scopegraph

import (
	"cmp"
	"slices"

	"github.com/parecode/parecode/domain/code/outline"
)

// parseDefinedName consumes a keyword, and declares the name that follows it.
func (p *pythonParser) parseDefinedName(kind DeclKind) *Decl {
	p.recordUse(external)
	decl := p.parseDecl(kind, 0)
	p.addPythonDecl(decl, p.findBindingScope(decl.Name, p.scope))
	return decl
}

// parseTypeParameters opens the scope of a definition's type parameters.
func (p *pythonParser) parseTypeParameters() []*Decl {
	isLocal := p.scope.IsLocal
	p.openScope().IsLocal = isLocal
	var parameters []*Decl
	if p.peekKind() != '[' {
		return nil
	}
	p.parseBracket(func(int) {
		if p.peekKind() != outline.WordToken {
			return
		}
		parameter := p.declareName(TypeParameter, 0)
		if p.acceptKind(":") {
			parameter.Type = convertToType(p.parseExpression())
		}
		if p.acceptKind("=") {
			p.parseExpression()
		}
		parameters = append(parameters, parameter)
	})
	return parameters
}

func (p *pythonParser) parseTypeAlias() {
	decl := p.parseDefinedName(TypeAlias)
	decl.Class = &Class{Name: decl.Name, Scope: p.scope, TypeParameters: p.parseTypeParameters()}
	p.acceptKind("=")
	decl.Type = convertToType(p.parseExpression())
	p.closeScope()
}

func (p *pythonParser) parseClass() {
	indent := int(p.At(p.index).Indent)
	p.decorators = nil
	decl := p.parseDefinedName(TypeDecl)
	class := &Class{Name: decl.Name, Scope: p.scope, TypeParameters: p.parseTypeParameters()}
	decl.Class = class
	if p.peekKind() == '(' {
		p.parseBracket(func(int) {
			if p.HasKind(p.index+1, "=") {
				p.parseArgument(unknown)
				return
			}
			base := convertToType(p.parseExpression())
			class.IsStructural = class.IsStructural || (base.Kind == InstanceExpr && base.Operand.Name == "Protocol")
			class.Bases = append(class.Bases, base)
		})
	}
	decl.visibleFrom = p.getOffset()
	outerClass := p.class
	outerSelf := p.self
	p.class = class
	p.self = nil
	body := p.openScope()
	body.Class = class
	body.isClassBody = true
	body.isFunction = true
	p.acceptKind(":")
	p.parseSuite(indent)
	p.class = outerClass
	p.self = outerSelf
	p.scope = body.Parent.Parent
}

func (p *pythonParser) parseFunction(isAsync bool) {
	indent := int(p.At(p.index).Indent)
	isMethod := p.scope.isClassBody
	function := &Function{IsAsync: isAsync}
	decl := p.parseDefinedName(Callable)
	receiverKind := p.applyDecorators(decl, function)
	p.parseTypeParameters()
	body := &Scope{Module: p.module, Parent: p.scope, IsLocal: true, isFunction: true}
	if p.peekKind() == '(' {
		p.parseBracket(func(int) { p.parseParameter(function, body, true) })
	}
	if p.acceptKind("r") {
		function.Result = convertToType(p.parseExpression())
	}
	decl.visibleFrom = p.getOffset()
	outer := *p.parser
	outerSelf := p.self
	if isMethod {
		p.method = decl
		p.self = nil
	}
	if isMethod && receiverKind != UnknownExpr && len(function.Parameters) > 0 && !function.Parameters[0].IsVariadic {
		p.self = function.Parameters[0]
		p.self.Type = &Expr{Kind: receiverKind, Class: p.class}
	}
	p.function = function
	p.scope = body
	p.acceptKind(":")
	p.parseSuite(indent)
	p.function = outer.function
	p.method = outer.method
	p.self = outerSelf
	p.scope = body.Parent.Parent
}

// applyDecorators sets the value of decl, and returns what a method's first
// parameter is: SelfExpr, ClassExpr, or UnknownExpr for a static method.
func (p *pythonParser) applyDecorators(decl *Decl, function *Function) ExprKind {
	value := &Expr{Kind: FunctionExpr, Function: function}
	receiverKind := SelfExpr
	if decl.Name == "__new__" || decl.Name == "__init_subclass__" || decl.Name == "__class_getitem__" {
		receiverKind = ClassExpr
	}
	for _, decorator := range slices.Backward(p.decorators) {
		name := decorator.Name
		if decorator.Kind == CallExpr {
			name = decorator.Operand.Name
		}
		switch {
		case name == "staticmethod":
			receiverKind = UnknownExpr
		case name == "classmethod":
			receiverKind = ClassExpr
		case name == "override":
			decl.IsOverride = true
		case name == "property" || name == "cached_property":
			value = newUnary(CallExpr, value)
		case name == "setter" || name == "deleter":
			value = nothing
		case name == "contextmanager" || name == "asynccontextmanager":
			entered := newUnary(ElementExpr, newUnary(CallExpr, value))
			value = &Expr{Kind: FunctionExpr, Function: &Function{Result: newBuiltin("ContextManager", entered)}}
		case !transparentDecorators[name]:
			value = &Expr{Kind: CallExpr, Operand: decorator, Arguments: []*Expr{value}}
		}
	}
	p.decorators = nil
	decl.Values = []*Expr{value}
	return receiverKind
}

// parseParameter declares one parameter in body. Its annotation and default
// value belong to the current scope.
func (p *pythonParser) parseParameter(function *Function, body *Scope, allowsAnnotation bool) {
	isVariadic := p.acceptKind("*")
	isMapping := p.acceptKind("*")
	if p.peekKind() != outline.WordToken {
		p.acceptKind("/")
		return
	}
	decl := p.parseDecl(Parameter, 0)
	decl.Scope = body
	decl.IsVariadic = isVariadic
	decl.Values = []*Expr{unknown}
	body.addDecl(decl)
	function.Parameters = append(function.Parameters, decl)
	if allowsAnnotation && p.acceptKind(":") {
		decl.Type = convertToType(p.parseExpression())
	}
	if isMapping {
		decl.Type = newBuiltin(MappingType, primitive, cmp.Or(decl.Type, unknown))
	} else if isVariadic {
		decl.Type = newBuiltin(ArrayType, cmp.Or(decl.Type, unknown))
	}
	if p.acceptKind("=") {
		p.parseExpression()
	}
}

// convertToType reads a Python expression as an annotation.
func convertToType(annotation *Expr) *Expr {
	convertAll := func(exprs []*Expr) []*Expr {
		types := make([]*Expr, len(exprs))
		for i, expr := range exprs {
			types[i] = convertToType(expr)
		}
		return types
	}
	switch annotation.Kind {
	case NameExpr, MemberExpr:
		return newUnary(InstanceExpr, annotation)
	case UnionExpr:
		return newUnion(convertAll(annotation.Arguments)...)
	case IndexExpr:
		return &Expr{Kind: InstanceExpr, Operand: annotation.Operand, Arguments: convertAll(annotation.Arguments)}
	}
	return unknown
}

// ReadAsType returns the type that the value of a Python type alias denotes, or
// nil if value is not a subscript or a union.
func ReadAsType(value *Expr) *Expr {
	if value.Kind != IndexExpr && value.Kind != UnionExpr {
		return nil
	}
	return convertToType(value)
}
