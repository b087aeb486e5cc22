package scopegraph

import "github.com/parecode/parecode/domain/code/outline"

func (p *scriptParser) parseTypeAlias() *Decl {
	p.recordUse(external)
	decl := p.declareName(TypeAlias, TypeMeaning)
	p.openScope()
	defer p.closeScope()
	decl.Class = &Class{Name: decl.Name, Scope: p.scope, TypeParameters: p.parseTypeParameters()}
	p.acceptKind("=")
	decl.Type = p.parseType()
	return decl
}

// parseTypeParameters declares the type parameters at the current token, if any.
func (p *scriptParser) parseTypeParameters() []*Decl {
	if !p.acceptKind("<") {
		return nil
	}
	var parameters []*Decl
	for p.peekKind() == outline.WordToken {
		for p.HasKind(p.index+1, "w") && !p.IsWord(p.index+1, "extends") && p.IsWord(p.index, "const", "in", "out") {
			p.recordUse(external)
		}
		parameter := p.declareName(TypeParameter, TypeMeaning)
		if p.acceptWord("extends") {
			parameter.Type = p.parseType()
		}
		if p.acceptKind("=") {
			parameter.Values = []*Expr{p.parseType()}
		}
		parameters = append(parameters, parameter)
		if !p.acceptKind(",") {
			break
		}
	}
	p.acceptKind(">")
	return parameters
}

// parseTypeArguments parses the type arguments at the current token, if any.
func (p *scriptParser) parseTypeArguments() []*Expr {
	if !p.acceptKind("<") {
		return nil
	}
	arguments := []*Expr{p.parseType()}
	for p.acceptKind(",") && p.peekKind() != '>' {
		arguments = append(arguments, p.parseType())
	}
	p.acceptKind(">")
	return arguments
}

func (p *scriptParser) parseType() *Expr {
	if !p.enterNesting() {
		return unknown
	}
	defer p.leaveNesting()
	checked := p.parseUnionType()
	if p.StartsLine(p.index) || !p.acceptWord("extends") {
		return checked
	}
	p.openScope() // for "infer"
	p.parseUnionType()
	p.acceptKind("?")
	consequent := p.parseType()
	p.closeScope()
	p.acceptKind(":")
	return newUnion(consequent, p.parseType())
}

// parseUnionType parses a union or an intersection. Both have the members of
// each of their operands.
func (p *scriptParser) parseUnionType() *Expr {
	acceptOperator := func() bool { return p.At(p.index+1).Kind != p.peekKind() && p.acceptKind("|&") }
	acceptOperator()
	operands := []*Expr{p.parsePostfixType()}
	for acceptOperator() {
		operands = append(operands, p.parsePostfixType())
	}
	return newUnion(operands...)
}

func (p *scriptParser) parsePostfixType() *Expr {
	if !p.enterNesting() {
		return unknown
	}
	defer p.leaveNesting()
	result := p.parsePrimaryType()
	for p.peekKind() == '[' && !p.StartsLine(p.index) {
		if p.HasKind(p.index+1, "]") {
			p.index += 2
			result = newBuiltin(ArrayType, result)
		} else if member := p.parseQuotedMember(result); member != nil {
			result = member
		} else {
			p.parseBracket(func(int) { p.parseType() })
			result = unknown
		}
	}
	return result
}

func (p *scriptParser) parsePrimaryType() *Expr {
	switch p.peekKind() {
	case outline.WordToken:
		return p.parseTypeWord()
	case '-':
		p.index++
		return p.parsePostfixType()
	case outline.LiteralToken:
		return p.parseLiteral(func() { p.parseType() })
	case '{':
		class := &Class{Scope: p.scope, IsStructural: true}
		p.openScope()
		defer p.closeScope()
		if p.IsWord(p.index+3, "in") || p.IsWord(p.index+4, "in") || p.IsWord(p.index+5, "in") {
			class.Bases = []*Expr{unknown} // a mapped type
		}
		p.parseBracket(func(int) { p.parseMember(class) })
		return &Expr{Kind: ObjectExpr, Class: class}
	case '[':
		return p.parseTupleType()
	case '<':
		return p.parseFunctionType()
	case '(':
		if p.HasKind(p.Skip(p.index), "a") && p.startsParameters() {
			return p.parseFunctionType()
		}
		result := unknown
		p.parseBracket(func(int) { result = p.parseType() })
		return result
	}
	return unknown
}

// startsParameters tells "(a: T) =>" from the result type in "(): (A | B) =>".
func (p *scriptParser) startsParameters() bool {
	return p.HasKind(p.index+1, ").") || (p.HasKind(p.index+1, "w{[") && p.HasKind(p.Skip(p.index+1), ":,?)"))
}

func (p *scriptParser) parseTupleType() *Expr {
	tuple := newBuiltin(TupleType)
	isVariadic := false
	p.parseBracket(func(int) {
		isRest := p.acceptEllipsis()
		if p.peekKind() == outline.WordToken && (p.HasKind(p.index+1, ":") || (p.HasKind(p.index+1, "?") && p.HasKind(p.index+2, ":"))) {
			p.recordUse(external)
			p.acceptKind("?")
			p.acceptKind(":")
		}
		element := p.parseType()
		if isRest {
			isVariadic = true
			element = newUnary(ElementExpr, element)
		}
		tuple.Arguments = append(tuple.Arguments, element)
		p.acceptKind("?")
	})
	if isVariadic {
		return newBuiltin(ArrayType, newUnion(tuple.Arguments...))
	}
	return tuple
}

func (p *scriptParser) parseFunctionType() *Expr {
	function := &Function{}
	outerSelf := p.self
	p.openScope()
	p.parseTypeParameters()
	if p.peekKind() == '(' {
		p.parseParameters(function, unknown)
	}
	p.acceptKind("a")
	function.Result = p.parseType()
	p.closeScope()
	p.self = outerSelf
	return &Expr{Kind: FunctionExpr, Function: function}
}

func (p *scriptParser) parseTypeWord() *Expr {
	isPrefix := p.HasKind(p.index+1, "w({[") && !p.StartsLine(p.index+1)
	switch {
	case p.IsWord(p.index+1, "is") && !p.StartsLine(p.index+1), isPrefix && p.acceptWord("asserts"):
		p.parseWord(unknown)
		if p.acceptWord("is") {
			p.parseType()
		}
		return primitive
	case p.acceptWord("keyof"):
		p.parsePostfixType()
		return primitive
	case p.acceptWord("readonly", "unique"), isPrefix && p.acceptWord("abstract"):
		return p.parsePostfixType()
	case p.acceptWord("new"):
		p.parseFunctionType()
		return unknown
	case p.HasKind(p.index+1, "w") && p.acceptWord("infer"):
		p.declareName(TypeParameter, TypeMeaning)
		if p.acceptWord("extends") {
			p.parseUnionType()
		}
		return unknown
	case p.acceptWord("typeof"):
		value := p.parseQualifiedName(ValueMeaning)
		p.parseSameLineTypeArguments()
		return value
	case p.acceptWord("this"):
		return p.self
	case p.acceptWord("any", "unknown", "object"):
		return unknown
	case p.acceptWord("void", "never", "null", "undefined"):
		return nothing
	case !p.HasKind(p.index+1, ".") && p.acceptWord("string", "number", "boolean", "bigint", "symbol", "true", "false"):
		return primitive
	}
	instance := newUnary(InstanceExpr, p.parseQualifiedName(TypeMeaning))
	instance.Arguments = p.parseSameLineTypeArguments()
	return instance
}

func (p *scriptParser) parseSameLineTypeArguments() []*Expr {
	if p.StartsLine(p.index) {
		return nil
	}
	return p.parseTypeArguments()
}

// parseQualifiedName parses "a.b.c", whose last name has meaning.
func (p *scriptParser) parseQualifiedName(meaning Meaning) *Expr {
	if p.peekKind() != outline.WordToken {
		return unknown
	}
	name := p.parseModuleCall()
	if name == nil && p.acceptWord("this") {
		name = p.self
	} else if name == nil {
		name = p.parseName(0)
	}
	for p.HasKind(p.index+1, "w") && p.acceptKind(".") {
		name = p.parseMemberName(name)
	}
	if name.Kind == NameExpr || name.Kind == MemberExpr {
		name.Meaning = meaning
	}
	return name
}
