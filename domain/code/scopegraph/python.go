package scopegraph

import (
	"slices"

	"github.com/parecode/parecode/domain/code/imports"
	"github.com/parecode/parecode/domain/code/outline"
)

// pythonParser parses Python. It limits p.end to the current logical line.
type pythonParser struct {
	*parser
	imports map[int][]imports.Statement
	// class is the innermost class, and self is the first parameter of its method.
	class      *Class
	self       *Decl
	decorators []*Expr
	// memberAssignments are applied last, so that the class body declares first.
	memberAssignments []memberAssignment
}

type memberAssignment struct {
	class                     *Class
	target, value, annotation *Expr
	isInConstructor           bool
}

// transparentDecorators keep the signature of the function that they decorate.
var transparentDecorators = newWordSet("staticmethod classmethod overload abstractmethod override final wraps lru_cache cache no_type_check deprecated")

func parsePython(base *parser) {
	p := &pythonParser{parser: base, imports: map[int][]imports.Statement{}}
	for _, statement := range imports.ParsePython(p.TokenList) {
		p.imports[statement.Start] = append(p.imports[statement.Start], statement)
	}
	p.end = 0
	p.parseSuite(-1)
	for _, isInConstructor := range []bool{true, false} {
		for _, a := range p.memberAssignments {
			if a.isInConstructor != isInConstructor {
				continue
			}
			if decl := p.assignMember(a.class, a.target, a.value); decl.Type == nil && decl.Kind == Variable {
				decl.Type = a.annotation
			}
		}
	}
	p.module.Exports = p.module.Scope.Names
}

// parseSuite parses the rest of the line, and the lines that are indented by
// more than indent.
func (p *pythonParser) parseSuite(indent int) {
	if !p.enterNesting() {
		return
	}
	defer p.leaveNesting()
	for {
		p.parseRepeatedly(p.parseStatement)
		if p.index >= len(p.Tokens) || int(p.At(p.index).Indent) <= indent {
			return
		}
		p.end = p.Skip(p.index)
		for !p.StartsLine(p.end) {
			p.end = p.Skip(p.end)
		}
	}
}

func (p *pythonParser) parseStatement() {
	if statements := p.imports[p.getOffset()]; statements != nil {
		p.declareImports(statements)
		return
	}
	isAsync := p.acceptWord("async")
	switch word := p.peekWord(); {
	case p.acceptKind("@"):
		p.decorators = append(p.decorators, p.parseExpression())
	case word == "def" && p.HasKind(p.index+1, "w"):
		p.parseFunction(isAsync)
	case word == "class" && p.HasKind(p.index+1, "w"):
		p.parseClass()
	case p.acceptWord("global", "nonlocal"):
		p.parseRedirects(word)
	case p.acceptWord("for"):
		p.parseLoopHead()
	case p.acceptWord("with"):
		p.parseWithItems()
	case p.acceptWord("except"):
		p.acceptKind("*")
		caught := p.parseExpressionList()
		if p.acceptWord("as") {
			p.assignTarget(p.parseOperand(), newUnary(InstanceExpr, caught), p.scope)
		}
	case p.acceptWord("return"):
		if p.index < p.end && p.function != nil {
			p.function.Returns = append(p.function.Returns, p.parseExpressionList())
		}
	case word == "type" && p.HasKind(p.index+1, "w") && p.HasKind(p.index+2, "=["):
		p.parseTypeAlias()
	case word == "match" && p.HasKind(p.end-1, ":") && p.acceptWord(word):
		p.addNarrowing(p.parseExpressionList(), unknown)
	case word == "case" && p.startsCaseClause():
		p.recordUse(external)
		for p.index < p.end && p.peekKind() != ':' && p.peekWord() != "if" {
			p.parseCasePattern(unknown)
		}
	case p.acceptWord("if", "elif", "while", "assert", "raise", "from", "del"):
		p.parseExpressionList()
	case p.acceptWord("else", "try", "finally", "pass", "break", "continue"):
	default:
		p.parseAssignment()
	}
	p.acceptKind(":;")
}

func (p *pythonParser) declareImports(statements []imports.Statement) {
	for _, statement := range statements {
		for ; p.index < p.end && p.getOffset() < statement.SpecifierSpan.End; p.index++ {
			p.module.Uses[p.getOffset()] = external
		}
		for _, name := range statement.Names {
			module := p.newModuleExpr(statement.Specifier)
			if statement.Kind == imports.ModuleImport && name.LocalSpan.Start == name.Start {
				module.Name = name.Local
			}
			if name.Local == "" {
				p.module.Wildcards = append(p.module.Wildcards, module)
				continue
			}
			scope := p.findBindingScope(name.Local, p.scope)
			scope.addDecl(p.newImport(module, name, !scope.IsLocal))
		}
		p.skipTo(statement.SpecifierSpan.End)
	}
	p.skipTo(statements[0].End)
}

func (p *pythonParser) parseRedirects(keyword string) {
	target := p.module.Scope
	if keyword == "nonlocal" && p.scope.Parent != nil {
		target = p.scope.Parent
	}
	if p.scope.redirects == nil {
		p.scope.redirects = map[string]*Scope{}
	}
	for p.peekKind() == outline.WordToken {
		p.scope.redirects[p.parseName(0).Name] = target
		p.acceptKind(",")
	}
}

// findBindingScope returns the scope in which an assignment in scope declares name.
func (p *pythonParser) findBindingScope(name string, scope *Scope) *Scope {
	if scope.redirects[name] == p.module.Scope {
		return p.module.Scope
	}
	return scope
}

// addPythonDecl adds decl to scope and, in a class body, to the class.
func (p *pythonParser) addPythonDecl(decl *Decl, scope *Scope) {
	decl.Scope = scope
	scope.addDecl(decl)
	if scope.isClassBody {
		p.class.addMember(decl)
	}
}

func (p *pythonParser) parseAssignment() {
	targets := []*Expr{p.parseExpressionList()}
	var annotation, value *Expr
	if p.acceptKind(":") {
		annotation = convertToType(p.parseExpression())
	}
	for p.acceptKind("=") {
		if value != nil {
			targets = append(targets, value)
		}
		value = p.parseExpressionList()
	}
	if annotation == nil && value == nil {
		return
	}
	for _, target := range targets {
		decl := p.assignTarget(target, value, p.scope)
		isQualifier := annotation != nil && annotation.Kind == InstanceExpr && len(annotation.Arguments) == 0 &&
			slices.Contains([]string{"TypeAlias", "Final", "ClassVar"}, annotation.Operand.Name)
		switch {
		case annotation == nil || isQualifier:
		case decl != nil && decl.Type == nil:
			decl.Type = annotation
		case decl == nil && p.isSelfMember(target):
			p.memberAssignments[len(p.memberAssignments)-1].annotation = annotation
		}
	}
}

func (p *pythonParser) isSelfMember(target *Expr) bool {
	if target.Kind != MemberExpr || target.Operand.Kind != NameExpr || p.self == nil {
		return false
	}
	decls := LookupName(target.Operand)
	return len(decls) > 0 && decls[0] == p.self
}

// assignTarget binds the names in target, which was parsed as an expression, and
// returns the variable if it is a single name. value may be nil.
func (p *pythonParser) assignTarget(target, value *Expr, scope *Scope) *Decl {
	switch {
	case target.Kind == BuiltinExpr && value != nil:
		for position, element := range listTargets(target) {
			if target.Index < 0 || target.Name != TupleType {
				position = -1
			}
			p.assignTarget(element, newIndexed(IndexExpr, value, position), scope)
		}
	case target.Kind == UnknownExpr && target.Operand != nil: // *rest
		p.assignTarget(target.Operand, newBuiltin(ArrayType), scope)
	case p.isSelfMember(target):
		isInConstructor := p.method != nil && p.method.Name == "__init__"
		p.memberAssignments = append(p.memberAssignments, memberAssignment{class: p.class, target: target, value: value, isInConstructor: isInConstructor})
	case target.Kind == NameExpr:
		return p.assignName(target, value, p.findBindingScope(target.Name, scope))
	}
	return nil
}

func listTargets(target *Expr) []*Expr {
	if target.Name == ArrayType && len(target.Arguments) == 1 && target.Arguments[0].Kind == UnionExpr {
		return target.Arguments[0].Arguments
	}
	return target.Arguments
}

func (p *pythonParser) assignName(name, value *Expr, scope *Scope) *Decl {
	decls := scope.Names[name.Name]
	if scope.redirects[name.Name] != nil {
		decls = LookupName(name)
		if len(decls) == 0 {
			return nil
		}
	}
	if len(decls) == 0 {
		decls = []*Decl{{Name: name.Name, Offset: name.Offset, visibleFrom: p.getOffset()}}
		p.addPythonDecl(decls[0], scope)
		p.module.Uses[name.Offset] = &Expr{Kind: DeclExpr, Decl: decls[0]}
	}
	if value != nil {
		decls[0].Values = append(decls[0].Values, value)
	}
	return decls[0]
}

// parseLoopHead parses "targets in values".
func (p *pythonParser) parseLoopHead() {
	targets := p.parseList(p.parseOperand)
	p.acceptWord("in")
	p.assignTarget(targets, newUnary(ElementExpr, p.parseExpressionList()), p.scope)
}

func (p *pythonParser) parseWithItems() {
	parseItem := func(int) {
		manager := p.parseExpression()
		if p.acceptWord("as") {
			p.assignTarget(p.parseOperand(), newUnary(EnterExpr, manager), p.scope)
		}
	}
	if p.peekKind() == '(' && p.HasKind(p.Skip(p.index), ":") {
		p.parseBracket(parseItem)
		return
	}
	for parseItem(0); p.acceptKind(","); {
		parseItem(0)
	}
}

func (p *pythonParser) startsCaseClause() bool {
	for i := p.index + 1; i < p.end && !p.HasKind(i, "=") && !p.HasKind(p.index+1, ":."); i = p.Skip(i) {
		if p.HasKind(i, ":") {
			return true
		}
	}
	return false
}

// parseCasePattern parses one element of a pattern, within a pattern of class.
func (p *pythonParser) parseCasePattern(class *Expr) {
	switch {
	case p.isAt("([{"):
		p.parseBracket(func(int) { p.parseCasePattern(unknown) })
	case p.acceptWord("as", "None", "True", "False", "_"):
	case p.peekKind() != outline.WordToken:
		p.index++
	case p.HasKind(p.index+1, "="):
		p.parseMemberName(newUnary(InstanceExpr, class))
	case !p.HasKind(p.index+1, ".("):
		p.assignTarget(p.parseName(0), unknown, p.scope)
	default:
		name := p.parseName(0)
		for p.acceptKind(".") {
			name = p.parseMemberName(name)
		}
		if p.peekKind() == '(' {
			p.parseBracket(func(int) { p.parseCasePattern(name) })
		}
	}
}
