package scopegraph

import "github.com/parecode/parecode/domain/code/outline"

var pythonKeywords = newWordSet("if else for in is and or as from async import def class return with while try except finally elif")

func (p *pythonParser) parseExpressionList() *Expr { return p.parseList(p.parseExpression) }

// parseList returns a tuple if there is a comma, and otherwise the only item.
func (p *pythonParser) parseList(parseItem func() *Expr) *Expr {
	first := parseItem()
	if p.peekKind() != ',' {
		return first
	}
	items := []*Expr{first}
	for p.acceptKind(",") {
		items = append(items, parseItem())
	}
	return newTuple(items)
}

// newTuple sets Index to -1 if a starred item makes the positions unknown.
func newTuple(items []*Expr) *Expr {
	tuple := newBuiltin(TupleType, items...)
	for _, item := range items {
		if item.Kind == UnknownExpr && item.Operand != nil {
			tuple.Index = -1
		}
	}
	return tuple
}

func (p *pythonParser) parseExpression() *Expr {
	if !p.enterNesting() {
		return unknown
	}
	defer p.leaveNesting()
	value := p.parseBinary()
	if value.Kind == NameExpr && p.peekKind() == ':' && p.HasKind(p.index+1, "=") && p.IsAdjacent(p.index+1) {
		p.index += 2
		assigned := p.parseExpression()
		scope := p.scope
		for scope.isComprehension {
			scope = scope.Parent
		}
		p.assignTarget(value, assigned, scope.findFunctionScope())
		return assigned
	}
	if !p.acceptWord("if") {
		return value
	}
	p.parseBinary()
	if !p.acceptWord("else") {
		return value // the filter of a comprehension, or the guard of a case
	}
	return newUnion(value, p.parseExpression())
}

func (p *pythonParser) parseBinary() *Expr {
	alternatives := []*Expr{p.parseOperand()}
	for {
		switch {
		case p.acceptWord("or", "and"), !p.HasKind(p.index+1, "=") && p.acceptKind("|"):
			alternatives = append(alternatives, p.parseOperand())
		case p.acceptWord("not"):
		case p.acceptWord("in", "is"), p.acceptKind("e<>!+-*/%&|^@"):
			for p.IsAdjacent(p.index) && p.isAt("=<>*/") {
				p.index++
			}
			p.parseOperand()
			alternatives = []*Expr{unknown}
		default:
			return newUnion(alternatives...)
		}
	}
}

func (p *pythonParser) parseOperand() *Expr {
	if !p.enterNesting() {
		return unknown
	}
	defer p.leaveNesting()
	switch {
	case p.acceptWord("await"):
		return newUnary(AwaitExpr, p.parseOperand())
	case p.acceptKind("*"):
		return newUnary(UnknownExpr, p.parseOperand())
	case p.acceptKind("+-~") || p.acceptWord("not"):
		p.parseOperand()
		return unknown
	case p.acceptWord("yield"):
		p.acceptWord("from")
		p.parseExpressionList()
		if p.function != nil {
			p.function.Returns = append(p.function.Returns, unknown)
		}
		return unknown
	case p.acceptWord("lambda"):
		return p.parseLambda()
	case p.acceptEllipsis():
		return nothing
	}
	value := p.parsePrimary()
	for {
		switch {
		case p.acceptKind("."):
			value = p.parseMemberName(value)
		case p.peekKind() == '(':
			value = p.parseCall(value)
		case p.peekKind() == '[':
			value = p.parseSubscript(value)
		default:
			return value
		}
	}
}

func (p *pythonParser) parseLambda() *Expr {
	function := &Function{}
	body := &Scope{Module: p.module, Parent: p.scope, IsLocal: true, isFunction: true}
	for p.isAt("w*/") {
		p.parseParameter(function, body, false)
		p.acceptKind(",")
	}
	p.acceptKind(":")
	p.scope = body
	function.Returns = []*Expr{p.parseExpression()}
	p.closeScope()
	return &Expr{Kind: FunctionExpr, Function: function}
}

func (p *pythonParser) parsePrimary() *Expr {
	switch p.peekKind() {
	case outline.WordToken:
		switch {
		case pythonKeywords[p.peekWord()]:
			return unknown
		case p.acceptWord("None"):
			return nothing
		case p.acceptWord("True", "False"):
			return primitive
		}
		return p.parseName(0)
	case outline.LiteralToken:
		for p.peekKind() == outline.LiteralToken {
			p.parseLiteral(func() { p.parseExpression() })
		}
		return primitive
	case '(':
		hasComma := p.HasKind(p.Skip(p.index)-2, ",")
		items, isComprehension := p.parseItems(p.parseExpression)
		if isComprehension {
			return newBuiltin(ArrayType, items...)
		}
		if len(items) == 1 && !hasComma {
			return items[0]
		}
		return newTuple(items)
	case '[':
		items, _ := p.parseItems(p.parseExpression)
		if len(items) == 0 {
			return newBuiltin(ArrayType)
		}
		return newBuiltin(ArrayType, newUnion(items...))
	case '{':
		p.parseItems(p.parseExpression)
		return newBuiltin(MappingType)
	}
	return unknown
}

// parseItems parses the current bracket. A comprehension gets its own scope.
func (p *pythonParser) parseItems(parseItem func() *Expr) (items []*Expr, isComprehension bool) {
	for i := p.index + 1; i < p.Skip(p.index) && !isComprehension; i = p.Skip(i) {
		isComprehension = p.IsWord(i, "for")
	}
	outer := p.scope
	if isComprehension {
		p.openScope().isFunction = true
		p.scope.isComprehension = true
	}
	inner := p.scope
	loopCount := 0
	p.parseBracket(func(int) {
		switch {
		case p.acceptKind(":") || p.acceptWord("async"):
		case p.acceptWord("if"):
			p.parseExpression()
		case p.acceptWord("for"):
			targets := p.parseList(p.parseOperand)
			p.acceptWord("in")
			if loopCount == 0 {
				p.scope = outer // the first iterable is evaluated outside
			}
			iterable := p.parseBinary()
			p.scope = inner
			p.assignTarget(targets, newUnary(ElementExpr, iterable), inner)
			loopCount++
		default:
			items = append(items, parseItem())
		}
	})
	p.scope = outer
	return items, isComprehension
}

func (p *pythonParser) parseCall(callee *Expr) *Expr {
	var bound *Expr
	arguments, isComprehension := p.parseItems(func() *Expr {
		isBound := p.peekWord() == "bound" && p.HasKind(p.index+1, "=")
		argument := p.parseArgument(callee)
		if isBound {
			bound = convertToType(argument)
		}
		return argument
	})
	switch {
	case isComprehension:
		arguments = []*Expr{newBuiltin(ArrayType, arguments...)}
	case callee.Name == "super" && p.class != nil:
		return &Expr{Kind: SuperExpr, Class: p.class}
	case callee.Name == "cast" && len(arguments) == 2:
		return convertToType(arguments[0])
	case callee.Name == "TypeVar":
		return &Expr{Kind: DeclExpr, Decl: &Decl{Offset: -1, Kind: TypeParameter, Scope: p.scope, Type: bound}}
	}
	return p.newCall(callee, arguments)
}

func (p *pythonParser) parseArgument(callee *Expr) *Expr {
	if p.peekKind() == outline.WordToken && p.HasKind(p.index+1, "=") {
		p.recordUse(&Expr{Kind: KeywordExpr, Name: p.peekWord(), Operand: callee})
		p.index++
	}
	return p.parseExpression()
}

func (p *pythonParser) parseSubscript(receiver *Expr) *Expr {
	subscript := newIndexed(IndexExpr, receiver, p.getConstantIndex())
	isSlice := false
	for i := p.index + 1; i < p.Skip(p.index); i = p.Skip(i) {
		isSlice = isSlice || p.HasKind(i, ":")
	}
	subscript.Arguments, _ = p.parseItems(p.parseExpression)
	if isSlice {
		return unknown
	}
	return subscript
}
