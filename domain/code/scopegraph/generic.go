package scopegraph

import (
	"path"
	"strings"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/symbol"
)

var (
	typeKeywords     = newWordSet("class interface enum struct union record trait protocol object")
	functionKeywords = newWordSet("fn fun func function")
	modifierKeywords = newWordSet("public private protected internal static final readonly volatile override virtual abstract async sealed params extern inline")
	// operandKeywords precede an expression or a name, and so are not a type.
	operandKeywords = newWordSet(`return new throw else case goto await yield in is as instanceof typeof sizeof do assert extends implements throws
		permits out ref when where break continue not and or operator delete namespace if while for switch foreach`)
)

// genericParser parses the languages with braces that have no parser of their
// own. It recognizes declarations by their adjacent tokens.
type genericParser struct {
	*parser
	// hasLeadingTypes is set if a type precedes a declared name, as in C.
	hasLeadingTypes bool
	// class is the innermost type, and members is set directly within its body.
	class, members *Class
	isEnumBody     bool
	isInParameters bool
	isInTypeHeader bool
}

func parseGeneric(base *parser, file *symbol.File) {
	p := &genericParser{parser: base}
	p.module.Imports = map[string][]string{}
	p.module.Types = map[string][]*Class{}
	switch extension := path.Ext(file.Name); {
	case p.module.Language == "c" || extension == ".cs" || extension == ".java":
		p.hasLeadingTypes = true
		p.parseRepeatedly(p.parseItem)
	case extension == ".rs" || extension == ".kt" || extension == ".swift" || extension == ".php":
		p.parseRepeatedly(p.parseItem)
	}
	p.declareOutlinedNames(file)
}

// declareOutlinedNames declares what only the outline knows, such as macros.
func (p *genericParser) declareOutlinedNames(file *symbol.File) {
	wordsByLine := map[int][]symbol.Reference{}
	for _, word := range file.FindWords(nil) {
		wordsByLine[word.Line()] = append(wordsByLine[word.Line()], word)
	}
	for _, outlined := range file.Outline() {
		declaration, ok := symbol.LocateDecl(outlined, wordsByLine[outlined.NameLine])
		if !ok || p.module.Uses[declaration.Start] != nil || (p.module.Language == "rs" && outlined.Depth == 0) {
			continue
		}
		decl := &Decl{Name: declaration.Text(), Offset: declaration.Start, Scope: p.module.Scope}
		p.module.Uses[decl.Offset] = &Expr{Kind: DeclExpr, Decl: decl}
		if outlined.Name == decl.Name {
			p.module.Scope.addDecl(decl)
		}
	}
}

func (p *genericParser) parseItems() { p.parseBracket(func(int) { p.parseItem() }) }

// parseBlock parses a bracket that declares no members.
func (p *genericParser) parseBlock() {
	outer := *p
	p.members = nil
	p.isEnumBody = false
	p.parseItems()
	p.members = outer.members
	p.isEnumBody = outer.isEnumBody
}

func (p *genericParser) parseItem() {
	if !p.enterNesting() {
		return
	}
	defer p.leaveNesting()
	word := p.peekWord()
	isAfterAccess := p.isAccess(p.index - 1)
	switch {
	case p.startsUndeclaredFunction():
		p.parseFunctionBody(true)
	case p.peekKind() == '{' && (p.scope.IsLocal || p.members != nil):
		p.openScope()
		p.parseBlock()
		p.closeScope()
	case p.peekKind() == '{':
		p.parseItems()
	case p.isAt("(["):
		p.parseBlock()
	case p.acceptKind(";"):
		p.isEnumBody = false
	case word == "" || isAfterAccess:
	case p.parseImport():
	case word == "impl" && !p.scope.IsLocal && !p.HasKind(p.index-1, "r:(<&"), word == "extension" && p.module.Language == "swift":
		p.parseExtension()
	case typeKeywords[word] && p.findTypeBody() > 0:
		p.parseTypeDeclaration()
	case !p.hasLeadingTypes && functionKeywords[p.TextAt(p.index-1)] && p.HasKind(p.index+1, "(<"):
		p.parseFunction(p.parseDecl(Callable, 0))
	case p.hasLeadingTypes && p.IsWord(p.index, "for", "foreach", "catch", "try", "using") && p.HasKind(p.index+1, "("):
		p.parseScopedStatement()
	case operandKeywords[word]:
	case !p.parseDeclaredName():
		p.parseChain()
	}
}

// startsUndeclaredFunction reports whether the current token opens the parameters
// of a function whose name is qualified, or is an operator.
func (p *genericParser) startsUndeclaredFunction() bool {
	if !p.hasLeadingTypes || p.scope.IsLocal || p.isEnumBody || p.peekKind() != '(' {
		return false
	}
	next := p.Skip(p.index)
	return next < p.end && (p.HasKind(next, "{:a") || p.IsWord(next, "const", "noexcept", "where", "throws"))
}

// parseQualifiedFunction parses the rest of "Type::name(...) {...}", whose body
// sees the members of the type.
func (p *genericParser) parseQualifiedFunction(name *Expr) {
	outer := p.class
	scope := p.openScope()
	if name.Kind == MemberExpr && p.module.Language == "c" {
		p.class = &Class{Scope: scope, Bases: []*Expr{newUnary(InstanceExpr, name.Operand)}}
		scope.Class = p.class
	}
	p.parseFunctionBody(true)
	p.closeScope()
	p.class = outer
}

// isAccess reports whether token i is a member access operator.
func (p *genericParser) isAccess(i int) bool {
	language := p.module.Language
	isDot := p.HasKind(i, ".") && language != "php" && !p.HasKind(i-1, ".") && !p.HasKind(i+1, ".")
	return isDot || p.HasKind(i, "c") || (p.HasKind(i, "r") && (language == "c" || language == "php"))
}

// parseScopedStatement parses a statement whose parentheses declare variables.
func (p *genericParser) parseScopedStatement() {
	p.index++
	p.openScope()
	defer p.closeScope()
	p.parseBlock()
	for p.index < p.end && !p.isAt(";{") {
		p.parseOneItem()
	}
	if p.peekKind() == '{' {
		p.parseItem()
	}
}

func (p *genericParser) parseOneItem() {
	start := p.index
	p.parseItem()
	if p.index == start {
		p.index++
	}
}

// parseImport records a package or import statement, and reports whether there is one.
func (p *genericParser) parseImport() bool {
	keyword := p.peekWord()
	isImport := keyword == "import" || (keyword == "use" && p.members == nil) || (keyword == "using" && !p.scope.IsLocal)
	isPackage := keyword == "package" || keyword == "namespace"
	if (!isImport && !isPackage) || !p.HasKind(p.index+1, "w") || p.module.Language == "c" || (p.hasLeadingTypes && p.scope.IsLocal) {
		return false
	}
	p.index++
	p.acceptWord("static")
	start := p.getOffset()
	end := p.index + 1
	for end < p.end && !p.HasKind(end, ";") && !p.StartsLine(end) && (isImport || !p.HasKind(end, "{")) {
		end = p.Skip(end)
	}
	qualifiedName := p.Source[start:p.At(end-1).End]
	if isPackage {
		p.module.Package = qualifiedName
	}
	for ; isImport && p.index < end; p.index++ {
		isLast := !p.isAccess(p.index+1) && p.isAt("w*") && !p.IsWord(p.index, "as", "self")
		if !isLast || p.IsWord(p.index+1, "as") {
			continue
		}
		name := p.TextAt(p.index)
		p.module.Imports[name] = append(p.module.Imports[name], qualifiedName)
		if p.peekKind() == outline.WordToken && keyword != "using" {
			p.module.Uses[p.getOffset()] = &Expr{Kind: NameExpr, Name: name, Offset: p.getOffset(), Scope: p.scope}
		}
	}
	p.index = end
	return true
}

// parseChain parses a name with its member accesses and calls.
func (p *genericParser) parseChain() *Expr {
	isNew := p.IsWord(p.index-1, "new")
	var value *Expr
	switch {
	case p.class != nil && p.acceptWord("this", "self"):
		value = &Expr{Kind: SelfExpr, Class: p.class}
	case p.class != nil && p.acceptWord("Self"):
		value = &Expr{Kind: ClassExpr, Class: p.class}
	case p.class != nil && p.module.Language != "rs" && (p.acceptWord("super") || (p.module.Language == "cs" && p.acceptWord("base"))):
		value = &Expr{Kind: SuperExpr, Class: p.class}
	case p.isUncertainName():
		value = unknown
		p.index++
	default:
		value = p.parseName(p.getMeaning())
	}
	for {
		if p.isAt("?!") && p.isAccess(p.index+1) && p.module.Language != "rs" {
			p.index++
		}
		switch {
		case p.index+1 < p.end && p.isAccess(p.index) && p.HasKind(p.index+1, "w"):
			p.index++
			meaning := p.getMeaning()
			value = p.parseMemberName(value)
			value.Meaning = meaning
		case !p.isInTypeHeader && p.startsUndeclaredFunction():
			p.parseQualifiedFunction(value)
			return unknown
		case p.peekKind() == '(' && p.TextAt(p.index) == "(" && !p.StartsLine(p.index):
			value = newUnary(CallExpr, value)
			if isNew {
				value.Kind = InstanceExpr
			}
			p.parseBlock()
			if isNew && p.peekKind() == '{' && p.module.Language == "java" {
				p.parseTypeBody(&Class{Scope: p.scope, Bases: []*Expr{value}}, false)
			}
			isNew = false
		default:
			return value
		}
	}
}

// getMeaning tells a method from a field of the same name, in the languages that do.
func (p *genericParser) getMeaning() Meaning {
	switch {
	case p.module.Language != "java" && p.module.Language != "rs", p.HasKind(p.index-1, "c"), p.IsWord(p.index-1, "new"):
		return 0
	case p.HasKind(p.index+1, "(") || (p.HasKind(p.index+1, "c") && p.HasKind(p.index+2, "<")):
		return CallMeaning
	}
	return ValueMeaning
}

// isUncertainName reports whether the current word may be a label, a named
// argument, or a member in an initializer.
func (p *genericParser) isUncertainName() bool {
	isLabel := p.HasKind(p.index+1, ":") && p.HasKind(p.index-1, "{(,;") && (p.scope.IsLocal || p.members == nil)
	isAssigned := p.HasKind(p.index+1, "=") && p.HasKind(p.index-1, "{(,") && p.module.Language != "c"
	isBlockStart := p.HasKind(p.index-1, "{") && p.HasKind(p.index-2, ")") && !p.isInitializerCall(p.index-2)
	isVariable := p.module.Language == "php" && strings.HasSuffix(p.Source[:p.getOffset()], "$")
	return isLabel || (isAssigned && !isBlockStart) || isVariable || p.IsWord(p.index-1, "case", "goto")
}

// isInitializerCall reports whether the parenthesis at closer ends "new T(...)".
func (p *genericParser) isInitializerCall(closer int) bool {
	opener := int(p.At(closer).PairIndex)
	return p.IsWord(opener-1, "new") || p.IsWord(opener-2, "new") || p.HasKind(opener-1, ">") || p.HasKind(opener-2, ".")
}
