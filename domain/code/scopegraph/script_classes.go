package scopegraph

import "github.com/parecode/parecode/domain/code/outline"

var scriptModifiers = newWordSet("public private protected readonly static abstract override declare async get set accessor")

func (p *scriptParser) parseDecorators() {
	for p.acceptKind("@") {
		decorator := p.parsePrimary(unknown)
		for p.acceptKind(".") {
			decorator = p.parseMemberName(decorator)
		}
		if p.peekKind() == '(' {
			p.parseArguments(decorator)
		}
	}
}

// parseClass parses a class or an interface. The declaration is nil if it has no name.
func (p *scriptParser) parseClass() (*Decl, *Expr) {
	class := &Class{Scope: p.scope, IsStructural: p.peekWord() == "interface"}
	p.recordUse(external)
	var decl *Decl
	if p.peekKind() == outline.WordToken && !p.IsWord(p.index, "extends", "implements") {
		decl = p.declareName(TypeDecl, 0)
		decl.Class = class
		class.Name = decl.Name
		if class.IsStructural {
			decl.Meaning = TypeMeaning
		}
	}
	p.openScope()
	defer p.closeScope()
	class.TypeParameters = p.parseTypeParameters()
	if !class.IsStructural && p.acceptWord("extends") {
		base := newUnary(InstanceExpr, p.parseOperand(unknown))
		base.Arguments = p.parseTypeArguments()
		class.Bases = append(class.Bases, base)
	}
	for p.acceptWord("extends", "implements") || (len(class.Bases) > 0 && p.acceptKind(",")) {
		class.Bases = append(class.Bases, p.parsePostfixType())
	}
	if p.peekKind() == '{' {
		outerSelf := p.self
		outerClass := p.class
		p.class = class
		p.parseBracket(func(int) { p.parseMember(class) })
		p.self = outerSelf
		p.class = outerClass
	}
	return decl, &Expr{Kind: ClassExpr, Class: class}
}

// parseModifiers consumes the modifiers before a member or a parameter.
func (p *scriptParser) parseModifiers() map[string]bool {
	var modifiers map[string]bool
	for scriptModifiers[p.peekWord()] && p.HasKind(p.index+1, "wl[{*#") && (!p.StartsLine(p.index+1) || p.peekWord() == "static") {
		if modifiers == nil {
			modifiers = map[string]bool{}
		}
		modifiers[p.peekWord()] = true
		p.recordUse(external)
	}
	return modifiers
}

// parseMemberKey parses the name of a member of class.
func (p *scriptParser) parseMemberKey(class *Class) *Decl {
	p.acceptKind("*")
	p.acceptKind("#")
	decl := &Decl{Offset: -1, Scope: p.scope}
	switch {
	case p.isAt("(<"):
		decl.Name = CallSignature
	case class.IsStructural && p.peekWord() == "new" && p.HasKind(p.index+1, "(<"):
		decl.Name = ConstructSignature
		p.recordUse(external)
	case p.peekKind() == outline.WordToken:
		decl = p.parseDecl(Variable, 0)
	case p.peekKind() == '[' && !class.IsLiteral && (p.HasKind(p.index+2, ":") || p.IsWord(p.index+2, "in")):
		p.parseBracket(func(int) { p.parseIndexSignature() })
		return decl
	default:
		p.parseComputedKey()
		return decl
	}
	class.addMember(decl)
	return decl
}

// parseIndexSignature parses "key: type" or "Key in type as type".
func (p *scriptParser) parseIndexSignature() {
	if p.peekKind() == outline.WordToken && p.HasKind(p.index+1, ":") {
		p.parseDecl(Parameter, ValueMeaning)
	} else if p.peekKind() == outline.WordToken && p.IsWord(p.index+1, "in") {
		p.declareName(TypeParameter, TypeMeaning)
	}
	if p.acceptKind(":") || p.acceptWord("in", "as") {
		p.parseType()
	}
}

// parseMember parses one member of a class, an interface or an object type.
func (p *scriptParser) parseMember(class *Class) {
	if p.acceptKind(";+-") {
		return
	}
	p.parseDecorators()
	modifiers := p.parseModifiers()
	if class == p.class {
		p.self = &Expr{Kind: SelfExpr, Class: class}
		if modifiers["static"] {
			p.self.Kind = ClassExpr
		}
	}
	if p.peekKind() == '{' {
		p.parseStatement()
		return
	}
	decl := p.parseMemberKey(class)
	decl.IsStatic = modifiers["static"]
	decl.IsOverride = modifiers["override"]
	p.acceptKind("+-")
	decl.IsOptional = p.acceptKind("?")
	p.acceptKind("!")
	if p.isAt("(<") {
		p.parseMethod(decl, modifiers, nothing)
		return
	}
	// A base class may declare the type that the initializer must have.
	context := &Expr{Kind: PropertyExpr, Name: decl.Name, Operand: newUnion(class.Bases...)}
	if p.acceptKind(":") {
		decl.Type = p.parseType()
		context = decl.Type
	}
	if value := p.parseDefaultValue(context); value != nil {
		decl.Values = []*Expr{value}
	}
}

func (p *scriptParser) parseMethod(decl *Decl, modifiers map[string]bool, context *Expr) {
	outer := p.method
	p.method = decl
	value := p.parseFunction(modifiers["async"], context)
	p.method = outer
	switch {
	case modifiers["get"]:
		decl.Values = []*Expr{newUnary(CallExpr, value)}
	case modifiers["set"]:
		decl.Values = []*Expr{nothing}
	default:
		decl.Kind = Callable
		decl.Values = []*Expr{value}
	}
}

// parseFunctionKeyword parses a function that starts with "function" or "async".
func (p *scriptParser) parseFunctionKeyword(context *Expr) (*Decl, *Expr) {
	isAsync := p.acceptWord("async")
	p.acceptWord("function")
	isGenerator := p.acceptKind("*")
	var decl *Decl
	if p.peekKind() == outline.WordToken {
		decl = p.declareName(Callable, ValueMeaning)
	}
	outerSelf := p.self
	p.self = unknown
	value := p.parseFunction(isAsync, context)
	p.self = outerSelf
	if isGenerator && value.Function.Result == nil {
		value.Function.Result = unknown
	}
	if decl != nil {
		decl.Values = []*Expr{value}
	}
	return decl, value
}

// parseFunction parses a signature and its body, if it has one. context is the
// expected type of the function.
func (p *scriptParser) parseFunction(isAsync bool, context *Expr) *Expr {
	function := &Function{IsAsync: isAsync, context: newUnary(ResultExpr, context)}
	outerFunction := p.function
	outerSelf := p.self
	p.function = function
	p.openScope().isFunction = true
	p.parseTypeParameters()
	if p.peekKind() == '(' {
		p.parseParameters(function, context)
	} else if p.peekKind() == outline.WordToken {
		p.parseParameter(function, context)
	}
	if p.acceptKind(":") {
		function.Result = p.parseType()
		function.context = newUnary(AwaitExpr, function.Result)
	}
	isArrow := p.acceptKind("a")
	if p.peekKind() == '{' {
		p.parseBlock()
	} else if isArrow {
		p.parseReturnedValue()
	}
	p.closeScope()
	p.function = outerFunction
	p.self = outerSelf
	return &Expr{Kind: FunctionExpr, Function: function}
}

func (p *scriptParser) parseParameters(function *Function, context *Expr) {
	p.parseBracket(func(int) { p.parseParameter(function, context) })
}

func (p *scriptParser) parseParameter(function *Function, context *Expr) {
	p.parseDecorators()
	if p.acceptWord("this") && p.acceptKind(":") {
		p.self = p.parseType()
		return
	}
	isProperty := p.parseModifiers() != nil
	source := newIndexed(ParameterExpr, context, len(function.Parameters))
	parameter := &Decl{Offset: -1, Kind: Parameter, Scope: p.scope, IsVariadic: p.acceptEllipsis()}
	if parameter.IsVariadic {
		source = &Expr{}
	}
	pattern := patternTarget{scope: p.scope, kind: Parameter}
	p.parsePattern(&pattern, source)
	parameter.IsOptional = p.acceptKind("?")
	if p.acceptKind(":") {
		parameter.Type = p.parseType()
		*source = Expr{Kind: UnionExpr, Arguments: []*Expr{parameter.Type}}
	}
	if value := p.parseDefaultValue(source); value != nil {
		parameter.IsOptional = true
	}
	if isProperty && p.class != nil && len(pattern.decls) == 1 {
		p.class.addMember(pattern.decls[0])
	}
	function.Parameters = append(function.Parameters, parameter)
}

func (p *scriptParser) parseEnum() *Decl {
	p.recordUse(external)
	decl := p.declareName(TypeDecl, 0)
	decl.Class = &Class{Name: decl.Name, Scope: p.scope}
	if p.peekKind() != '{' {
		return decl
	}
	p.openScope()
	defer p.closeScope()
	p.parseBracket(func(int) {
		if p.peekKind() == outline.WordToken {
			member := p.declareName(Variable, 0)
			member.IsStatic = true
			member.Type = primitive
			decl.Class.addMember(member)
		}
		p.parseDefaultValue(nothing)
	})
	return decl
}

// parseObjectLiteral parses an object literal whose expected type is context.
func (p *scriptParser) parseObjectLiteral(context *Expr) *Expr {
	class := &Class{Scope: p.scope, IsLiteral: true, Context: context}
	p.parseBracket(func(int) {
		if p.acceptEllipsis() {
			class.Bases = append(class.Bases, p.parseExpression(context))
			return
		}
		modifiers := p.parseModifiers()
		decl := p.parseMemberKey(class)
		if decl.Offset >= 0 {
			p.module.Uses[decl.Offset].Kind = KeyExpr
		}
		property := &Expr{Kind: PropertyExpr, Name: decl.Name, Operand: context}
		switch {
		case p.isAt("(<"):
			outerSelf := p.self
			p.self = unknown
			p.parseMethod(decl, modifiers, property)
			p.self = outerSelf
		case p.acceptKind(":"):
			decl.Values = []*Expr{p.parseExpression(property)}
		default:
			decl.IsShorthand = true
			decl.Values = []*Expr{{Kind: NameExpr, Name: decl.Name, Offset: decl.Offset, Scope: p.scope, Meaning: ValueMeaning}}
			p.parseDefaultValue(unknown)
		}
	})
	return &Expr{Kind: ObjectExpr, Class: class}
}
