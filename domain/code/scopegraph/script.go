package scopegraph

import (
	"strings"

	"github.com/parecode/parecode/domain/code/imports"
	"github.com/parecode/parecode/domain/code/outline"
)

// scriptParser parses JavaScript and TypeScript.
type scriptParser struct {
	*parser
	// imports has the module references by their first byte.
	imports map[int]imports.Statement
	// self is the value of "this", and class is the class that "super" extends.
	self  *Expr
	class *Class
	// namespace receives the exports of a namespace body.
	namespace   *Class
	assignments []assignment
	isTyped     bool
}

type assignment struct{ target, value *Expr }

func parseScript(base *parser) {
	p := &scriptParser{parser: base, imports: map[int]imports.Statement{}, self: unknown}
	p.isTyped = strings.HasSuffix(strings.TrimSuffix(p.module.Path, "x"), "ts")
	for _, statement := range imports.ParseJavaScript(p.TokenList) {
		p.imports[statement.Start] = statement
		p.module.hasImports = true
	}
	p.parseRepeatedly(func() { p.parseStatement() })
	for _, a := range p.assignments {
		p.applyAssignment(a)
	}
}

// applyAssignment adds a value to a variable. In JavaScript, an assignment to a
// member of "this" also declares it.
func (p *scriptParser) applyAssignment(a assignment) {
	target := a.target
	if target.Kind == NameExpr {
		for _, decl := range LookupName(target) {
			if decl.Kind != Forward && (!p.isTyped || len(decl.Values) == 0) {
				decl.Values = append(decl.Values, a.value)
			}
		}
		return
	}
	if p.isTyped || target.Kind != MemberExpr || target.Operand.Kind != SelfExpr {
		return
	}
	p.assignMember(target.Operand.Class, target, a.value)
}

// assignMember adds value to the member of class that target names. The first
// assignment declares a member that the class body does not.
func (p *parser) assignMember(class *Class, target, value *Expr) *Decl {
	if len(class.Members[target.Name]) == 0 {
		decl := &Decl{Name: target.Name, Offset: target.Offset, Scope: target.Scope}
		class.addMember(decl)
		p.module.Uses[target.Offset] = &Expr{Kind: DeclExpr, Decl: decl}
	}
	decl := class.Members[target.Name][0]
	if decl.Kind == Variable && value != nil {
		decl.Values = append(decl.Values, value)
	}
	return decl
}

func (p *scriptParser) parseBlock() {
	p.parseBracket(func(int) { p.parseStatement() })
}

// parseStatement returns the declarations that the statement makes.
func (p *scriptParser) parseStatement() []*Decl {
	if !p.enterNesting() {
		return nil
	}
	defer p.leaveNesting()
	p.parseDecorators()
	if statement, ok := p.imports[p.getOffset()]; ok && statement.Kind != imports.Call {
		p.declareImports(statement)
		return nil
	}
	if decls, ok := p.parseDeclaration(); ok {
		p.acceptKind(";")
		return decls
	}
	switch {
	case p.peekKind() == '{':
		p.openScope()
		p.parseBlock()
		p.closeScope()
		return nil
	case p.peekKind() == outline.WordToken && p.HasKind(p.index+1, ":"): // a label
		p.recordUse(external)
		p.index++
	case p.acceptWord("export"):
		p.parseExport()
	case p.acceptWord("if", "while", "switch", "with"):
		p.parseCondition()
	case p.acceptWord("do", "try", "finally", "else"):
		p.parseStatement()
	case p.acceptWord("for", "catch"):
		p.parseScopedStatement()
	case p.acceptWord("case"):
		p.parseExpression(nothing)
		p.acceptKind(":")
	case p.acceptWord("break", "continue"):
		if p.peekKind() == outline.WordToken && !p.StartsLine(p.index) {
			p.recordUse(external)
		}
	case p.acceptWord("return"):
		if !p.StartsLine(p.index) && !p.isAt(";\x00") {
			p.parseReturnedValue()
		}
	default:
		p.acceptWord("throw")
		p.parseSequence(nothing)
	}
	p.acceptKind(";")
	return nil
}

func (p *scriptParser) parseReturnedValue() {
	if p.function == nil {
		p.parseExpression(unknown)
		return
	}
	p.function.Returns = append(p.function.Returns, p.parseExpression(p.function.context))
}

// parseCondition parses "(condition) statement" and any else branches.
func (p *scriptParser) parseCondition() {
	for {
		if p.peekKind() == '(' {
			p.parseBracket(func(int) { p.parseExpression(nothing) })
		}
		p.parseStatement()
		if !p.acceptWord("else") {
			return
		}
		if !p.acceptWord("if") {
			p.parseStatement()
			return
		}
	}
}

// parseScopedStatement parses the rest of a for statement or a catch clause.
func (p *scriptParser) parseScopedStatement() {
	isCatch := p.IsWord(p.index-1, "catch")
	p.acceptWord("await")
	p.openScope()
	defer p.closeScope()
	if p.peekKind() == '(' && isCatch {
		p.parseParameters(&Function{}, unknown)
	} else if p.peekKind() == '(' {
		p.parseBracket(func(int) {
			if _, ok := p.parseDeclaration(); !ok {
				p.acceptWord("of")
				p.parseExpression(unknown)
			}
		})
	}
	p.parseStatement()
}

// parseDeclaration reports whether a declaration starts at the current token.
func (p *scriptParser) parseDeclaration() ([]*Decl, bool) {
	isBeforeName := func() bool {
		return p.HasKind(p.index+1, "w") && !p.StartsLine(p.index+1) && !p.IsWord(p.index+1, "in", "of", "as", "instanceof")
	}
	for isBeforeName() && (p.IsWord(p.index, "declare", "abstract") || p.IsWord(p.index+1, "enum", "using")) && !p.IsWord(p.index, "export") {
		p.recordUse(external)
	}
	var decl *Decl
	switch word := p.peekWord(); {
	case word == "const" || word == "var" || (word == "let" && p.HasKind(p.index+1, "w{[")) || (word == "using" && isBeforeName()):
		return p.parseVariables(), true
	case word == "function" || (word == "async" && p.IsWord(p.index+1, "function")):
		decl, _ = p.parseFunctionKeyword(nothing)
	case word == "class":
		decl, _ = p.parseClass()
	case word == "global" && p.HasKind(p.index+1, "{"), word == "module" && p.HasKind(p.index+1, "l"):
		p.parseAmbientBlock()
	case !isBeforeName():
		return nil, false
	case word == "interface":
		decl, _ = p.parseClass()
	case word == "type":
		decl = p.parseTypeAlias()
	case word == "enum":
		decl = p.parseEnum()
	case word == "namespace" || word == "module":
		decl = p.parseNamespace()
	case word == "import" && p.HasKind(p.index+2, "="):
		p.recordUse(external)
		return p.parseDeclarator(p.scope), true
	default:
		return nil, false
	}
	if decl == nil {
		return nil, true
	}
	return []*Decl{decl}, true
}

func (p *scriptParser) parseVariables() []*Decl {
	scope := p.scope
	if p.peekWord() == "var" {
		scope = scope.findFunctionScope()
	}
	p.recordUse(external)
	decls := p.parseDeclarator(scope)
	for p.acceptKind(",") {
		decls = append(decls, p.parseDeclarator(scope)...)
	}
	return decls
}

// parseDeclarator parses "pattern: type = value", or the head of a for loop.
func (p *scriptParser) parseDeclarator(scope *Scope) []*Decl {
	isName := p.peekKind() == outline.WordToken
	source := &Expr{Kind: UnionExpr}
	pattern := patternTarget{scope: scope, kind: Variable}
	p.parsePattern(&pattern, source)
	p.acceptKind("!")
	context := nothing
	if p.acceptKind(":") {
		context = p.parseType()
		source.Arguments = []*Expr{context}
	}
	var value *Expr
	switch {
	case p.acceptKind("="):
		value = p.parseExpression(context)
	case p.acceptWord("of"):
		value = newUnary(ElementExpr, p.parseExpression(nothing))
	case p.acceptWord("in"):
		p.parseExpression(nothing)
		value = primitive
	}
	if context == nothing && value != nil {
		source.Arguments = []*Expr{value}
	}
	if isName && len(source.Arguments) == 0 {
		pattern.decls[0].Values = nil
	} else if isName && context != nothing {
		pattern.decls[0].Type = context
	}
	if value != nil {
		p.forwardRequiredNames(pattern.decls, source, value)
	}
	return pattern.decls
}

// patternTarget collects the declarations of a binding pattern.
type patternTarget struct {
	scope *Scope
	kind  DeclKind
	decls []*Decl
}

// parsePattern declares the names of a pattern that destructures source.
func (p *scriptParser) parsePattern(target *patternTarget, source *Expr) {
	switch p.peekKind() {
	case outline.WordToken:
		decl := p.parseDecl(target.kind, ValueMeaning)
		decl.Scope = target.scope
		decl.Values = []*Expr{source}
		target.scope.addDecl(decl)
		target.decls = append(target.decls, decl)
	case '[':
		p.parseBracket(func(position int) {
			element := newIndexed(IndexExpr, source, position)
			if p.acceptEllipsis() {
				element = unknown
			}
			p.parsePattern(target, element)
			p.parseDefaultValue(element)
		})
	case '{':
		p.parseBracket(func(int) { p.parsePropertyPattern(target, source) })
	}
}

func (p *scriptParser) parsePropertyPattern(target *patternTarget, source *Expr) {
	property := unknown
	switch {
	case p.acceptEllipsis():
		property = source
	case p.peekKind() == outline.WordToken && !p.HasKind(p.index+1, ":"):
		property = p.parseMemberName(source)
		p.index--
		p.parsePattern(target, property)
		p.module.Uses[property.Offset].Operand = property
		p.parseDefaultValue(property)
		return
	case p.peekKind() == outline.WordToken:
		property = p.parseMemberName(source)
	default:
		p.parseComputedKey()
	}
	p.acceptKind(":")
	p.parsePattern(target, property)
	p.parseDefaultValue(property)
}

func (p *scriptParser) parseDefaultValue(context *Expr) *Expr {
	if !p.acceptKind("=") {
		return nil
	}
	return p.parseExpression(context)
}

func (p *scriptParser) parseComputedKey() {
	if p.peekKind() == '[' {
		p.parseBracket(func(int) { p.parseExpression(nothing) })
	} else {
		p.acceptKind("l")
	}
}
