package scopegraph

import (
	"strconv"
	"strings"

	"github.com/parecode/parecode/domain/code/outline"
)

// Each function here takes the context: the type that the expression is expected
// to have. It is nothing if there is none, and unknown if it cannot be told.

func (p *scriptParser) parseSequence(context *Expr) *Expr {
	value := p.parseExpression(context)
	for p.acceptKind(",") {
		value = p.parseExpression(context)
	}
	return value
}

func (p *scriptParser) parseExpression(context *Expr) *Expr {
	if !p.enterNesting() {
		return unknown
	}
	defer p.leaveNesting()
	operandContext := context
	if p.isAt("{[(") {
		// A later "as", "satisfies" or "=" changes the context of this operand.
		operandContext = &Expr{Kind: UnionExpr, Arguments: []*Expr{context}}
	}
	setContext := func(expected *Expr) {
		if operandContext != context {
			operandContext.Arguments[0] = expected
		}
	}
	value := p.parseOperand(operandContext)
	for {
		switch operator := p.acceptOperator(); operator {
		case "":
			return value
		case "as", "satisfies":
			if p.acceptWord("const") {
				continue
			}
			asserted := p.parseType()
			setContext(asserted)
			if operator == "as" {
				value = asserted
			}
		case "?":
			consequent := p.parseExpression(context)
			p.acceptKind(":")
			return newUnion(consequent, p.parseExpression(context))
		case "=", "??=", "||=", "&&=":
			setContext(unknown)
			return p.parseAssignedValue(value)
		case "||", "??":
			value = newUnion(value, p.parseOperand(newUnion(context, value)))
		case "&&":
			value = p.parseOperand(context)
		case "instanceof":
			test := p.addNarrowing(value, newUnary(InstanceExpr, p.parseOperand(nothing)))
			if test != nil {
				test.failureEnd = p.findAlternativesEnd()
			}
			value = primitive
		case "in":
			p.addNarrowing(p.parseOperand(nothing), unknown)
			value = primitive
		default:
			p.parseOperand(unknown)
			value = unknown
		}
	}
}

// findAlternativesEnd returns an offset up to which the code is an operand of the
// "||" at the current token, or 0 if that is another token.
func (p *scriptParser) findAlternativesEnd() int {
	if !p.HasKind(p.index, "|") || !p.HasKind(p.index+1, "|") {
		return 0
	}
	i := p.index
	for i < p.end && !p.HasKind(i, "?:,;)]}") && (!p.StartsLine(i) || p.HasKind(i, "|&") || p.HasKind(i-1, "|&")) {
		i = p.Skip(i)
	}
	return int(p.At(i - 1).End)
}

func (p *scriptParser) parseAssignedValue(target *Expr) *Expr {
	context := target
	if target.Name == "exports" || (target.Kind == MemberExpr && target.Operand.Name == "exports") {
		context = nothing
	}
	value := p.parseExpression(context)
	if !p.recordCommonJSExport(target, value) {
		p.assignments = append(p.assignments, assignment{target: target, value: value})
	}
	return value
}

// acceptOperator consumes a binary operator, or returns "".
func (p *scriptParser) acceptOperator() string {
	word := p.peekWord()
	if word == "in" || word == "instanceof" || ((word == "as" || word == "satisfies") && !p.StartsLine(p.index)) {
		p.recordUse(external)
		return word
	}
	start := p.getOffset()
	isIncrement := p.isAt("+-") && p.At(p.index+1).Kind == p.peekKind() && p.IsAdjacent(p.index+1)
	isComparison := p.peekKind() == '!' && p.HasKind(p.index+1, "=e")
	if isIncrement || (!isComparison && !p.isAt("=e<>+-*/%&|^?")) {
		return ""
	}
	p.index++
	for p.IsAdjacent(p.index) && (p.isAt("=e") || (p.isAt("<>&|?*") && p.peekKind() == p.At(p.index-1).Kind)) {
		p.index++
	}
	return p.Source[start:p.At(p.index-1).End]
}

func (p *scriptParser) parseOperand(context *Expr) *Expr {
	if !p.enterNesting() {
		return unknown
	}
	defer p.leaveNesting()
	switch {
	case p.acceptWord("await"):
		return newUnary(AwaitExpr, p.parseOperand(context))
	case p.acceptWord("yield"):
		p.acceptKind("*")
		if !p.StartsLine(p.index) {
			p.parseExpression(unknown)
		}
		return unknown
	case p.acceptKind("!~+-") || p.acceptWord("typeof", "void", "delete"):
		p.parseOperand(nothing)
		return primitive
	case p.startsArrowFunction():
		return p.parseFunction(p.peekWord() == "async" && !p.HasKind(p.index+1, "a") && p.acceptWord("async"), context)
	case p.peekKind() == '<':
		asserted := newUnion(p.parseTypeArguments()...)
		p.parseOperand(asserted)
		return asserted
	}
	return p.parsePostfix(p.parsePrimary(context), true)
}

// tryParse runs parse without recording anything, and restores the position.
func (p *scriptParser) tryParse(parse func() bool) bool {
	start := p.index
	wasSpeculative := p.isSpeculative
	p.isSpeculative = true
	isMatch := parse()
	p.isSpeculative = wasSpeculative
	p.index = start
	return isMatch
}

func (p *scriptParser) startsArrowFunction() bool {
	if p.peekKind() == outline.WordToken && p.HasKind(p.index+1, "a") {
		return true
	}
	if !p.isAt("(<") && p.peekWord() != "async" {
		return false
	}
	return p.tryParse(func() bool {
		if p.acceptWord("async") && p.acceptKind("w") {
			return p.peekKind() == outline.FatArrow
		}
		p.parseTypeParameters()
		if p.peekKind() != '(' || p.TextAt(p.index) != "(" {
			return false
		}
		p.index = p.Skip(p.index)
		if p.acceptKind(":") {
			p.parseType()
		}
		return p.peekKind() == outline.FatArrow
	})
}

func (p *scriptParser) parsePrimary(context *Expr) *Expr {
	switch p.peekKind() {
	case outline.WordToken:
		return p.parseWord(context)
	case outline.LiteralToken:
		return p.parseLiteral(func() { p.parseExpression(nothing) })
	case '{':
		return p.parseObjectLiteral(context)
	case '[':
		var elements []*Expr
		p.parseBracket(func(position int) {
			if p.acceptEllipsis() {
				elements = append(elements, newUnary(ElementExpr, p.parseExpression(context)))
			} else {
				elements = append(elements, p.parseExpression(newIndexed(IndexExpr, context, position)))
			}
		})
		if len(elements) == 0 {
			return newBuiltin(ArrayType)
		}
		return newBuiltin(ArrayType, newUnion(elements...))
	case '(':
		if p.TextAt(p.index) == "<" {
			return p.parseElement()
		}
		value := unknown
		p.parseBracket(func(int) { value = p.parseExpression(context) })
		return value
	case '#': // #name in object
		p.index++
		return p.parseMemberName(p.self)
	}
	return unknown
}

// parseLiteral parses a literal, and calls parseCode within its interpolations.
func (p *parser) parseLiteral(parseCode func()) *Expr {
	p.index++
	for p.peekKind() == '(' && p.TextAt(p.index) == "{" {
		p.parseBracket(func(int) { parseCode() })
		p.acceptKind("l")
	}
	return primitive
}

func (p *scriptParser) parseWord(context *Expr) *Expr {
	if module := p.parseModuleCall(); module != nil {
		return module
	}
	word := p.peekWord()
	switch {
	case word == "function" || word == "class" || (word == "async" && p.IsWord(p.index+1, "function")):
		return p.parseNamedExpression(context)
	case p.acceptWord("this"):
		return p.self
	case p.acceptWord("null", "undefined"):
		return nothing
	case p.acceptWord("true", "false"):
		return primitive
	case p.class != nil && p.acceptWord("super"):
		return &Expr{Kind: SuperExpr, Class: p.class}
	case p.acceptWord("new"):
		if !p.enterNesting() {
			return unknown
		}
		defer p.leaveNesting()
		instance := newUnary(InstanceExpr, p.parsePostfix(p.parsePrimary(unknown), false))
		instance.Arguments = p.parseTypeArguments()
		if p.peekKind() == '(' {
			p.parseArguments(instance.Operand)
		}
		return instance
	}
	return p.parseName(ValueMeaning)
}

// parseNamedExpression parses a function or class expression, whose name only
// its own body sees.
func (p *scriptParser) parseNamedExpression(context *Expr) *Expr {
	isLocal := p.scope.IsLocal
	p.openScope().IsLocal = isLocal
	defer p.closeScope()
	var decl *Decl
	var value *Expr
	if p.peekWord() == "class" {
		decl, value = p.parseClass()
	} else {
		decl, value = p.parseFunctionKeyword(context)
	}
	if decl == nil {
		return value
	}
	return &Expr{Kind: DeclExpr, Decl: decl, Offset: decl.Offset}
}

func (p *scriptParser) parsePostfix(value *Expr, allowsCalls bool) *Expr {
	for {
		isOptional := p.peekKind() == '?' && p.HasKind(p.index+1, ".") && p.IsAdjacent(p.index+1) && !p.HasKind(p.index+2, "l")
		if isOptional {
			p.index++
		}
		switch {
		case p.acceptKind("."):
			p.acceptKind("#")
			if p.peekKind() == outline.WordToken {
				value = p.parseMemberName(value)
			}
		case p.peekKind() == '[':
			value = p.parseSubscript(value)
		case p.peekKind() == '!' && !p.StartsLine(p.index) && (!p.HasKind(p.index+1, "=e") || !p.IsAdjacent(p.index+1)):
			p.index++
		case p.isAt("+-") && p.At(p.index+1).Kind == p.peekKind() && p.IsAdjacent(p.index+1) && !p.StartsLine(p.index):
			p.index += 2
		case !allowsCalls:
			return value
		case p.peekKind() == '(' && p.TextAt(p.index) == "(":
			value = p.parseArguments(value)
		case p.peekKind() == outline.LiteralToken && strings.HasPrefix(p.TextAt(p.index), "`"):
			p.parsePrimary(nothing)
			value = unknown
		case p.peekKind() == '<' && p.tryParse(p.skipCallTypeArguments):
			p.parseTypeArguments()
		default:
			return value
		}
	}
}

func (p *scriptParser) skipCallTypeArguments() bool {
	p.parseTypeArguments()
	return p.HasKind(p.index-1, ">") && (p.isAt("({;,\x00") || p.StartsLine(p.index) || p.IsWord(p.index, "implements") || strings.HasPrefix(p.TextAt(p.index), "`"))
}

// parseSubscript parses "[index]" after receiver. A string index names a member.
func (p *scriptParser) parseSubscript(receiver *Expr) *Expr {
	if member := p.parseQuotedMember(receiver); member != nil {
		return member
	}
	subscript := newIndexed(IndexExpr, receiver, p.getConstantIndex())
	p.parseBracket(func(int) { p.parseExpression(nothing) })
	return subscript
}

// parseQuotedMember parses ["name"], whose quotes the lexer emits as parentheses,
// or returns nil.
func (p *scriptParser) parseQuotedMember(receiver *Expr) *Expr {
	if !p.isQuotedCode(p.index+1) || p.Skip(p.index) != p.index+5 {
		return nil
	}
	p.index += 2
	member := p.parseMemberName(receiver)
	p.index += 2
	return member
}

// isQuotedCode reports whether token i opens a string that the lexer read as code.
func (p *parser) isQuotedCode(i int) bool {
	return p.HasKind(i, "(") && (p.TextAt(i) == `"` || p.TextAt(i) == "'")
}

// getConstantIndex returns the number in the current bracket, or -1.
func (p *parser) getConstantIndex() int {
	if !p.HasKind(p.index+1, "l") || p.Skip(p.index) != p.index+3 {
		return -1
	}
	index, err := strconv.Atoi(p.TextAt(p.index + 1))
	if err != nil {
		return -1
	}
	return index
}

func (p *scriptParser) parseArguments(callee *Expr) *Expr {
	var arguments, contexts []*Expr
	p.parseBracket(func(position int) {
		context := newIndexed(ArgumentExpr, callee, position)
		if p.acceptEllipsis() {
			context = &Expr{}
		}
		contexts = append(contexts, context)
		arguments = append(arguments, p.parseExpression(context))
	})
	for _, context := range contexts {
		context.Offset = len(arguments)
	}
	return p.newCall(callee, arguments)
}

// parseElement parses a JSX element, with its descendants.
func (p *scriptParser) parseElement() *Expr {
	props := unknown
	context := unknown
	p.parseBracket(func(int) {
		isTagName := p.IsAdjacent(p.index) && p.TextAt(p.index-1) == "<"
		switch {
		case p.peekKind() == outline.AttributeToken && (isTagName || strings.HasSuffix(p.Source[:p.getOffset()], "</")):
			props = unknown
			p.recordUse(external)
		case p.peekKind() == outline.AttributeToken:
			attributes := &Class{Scope: p.scope, IsLiteral: true, Context: props}
			key := p.parseDecl(Variable, 0)
			attributes.addMember(key)
			p.module.Uses[key.Offset].Kind = KeyExpr
			context = &Expr{Kind: PropertyExpr, Name: key.Name, Operand: props}
		case p.peekKind() == outline.WordToken:
			name := p.parseWord(unknown)
			for p.acceptKind(".") {
				name = p.parseMemberName(name)
			}
			if isTagName {
				props = &Expr{Kind: ArgumentExpr, Operand: name, Offset: 1}
			} else {
				name.Meaning = 0
			}
		case p.peekKind() == '(':
			if !strings.HasSuffix(p.Source[:p.getOffset()], "=") {
				context = unknown
			}
			p.parseBracket(func(int) {
				p.acceptEllipsis()
				p.parseExpression(context)
			})
		}
	})
	return unknown
}
