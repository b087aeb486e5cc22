package scopegraph

import (
	"unicode"

	"github.com/parecode/parecode/domain/code/outline"
)

// maxHeaderTokens bounds the search for the body of a type, and for the start of
// a declaration's type.
const maxHeaderTokens = 100

// isTypeKeyword reports whether token i declares a type. Only Kotlin's "object" does.
func (p *genericParser) isTypeKeyword(i int) bool {
	return typeKeywords[p.TextAt(i)] && (!p.hasLeadingTypes || !p.IsWord(i, "object"))
}

// findTypeBody returns the index of the brace or semicolon that ends the header of
// the type whose keyword is the current token, or 0 if it declares no type.
func (p *genericParser) findTypeBody() int {
	isC := p.module.Language == "c"
	if p.HasKind(p.index+1, "{") && isC {
		return p.index + 1
	}
	isUse := p.HasKind(p.index+2, "w*&=,)[") && !p.IsWord(p.index+2, "extends", "implements", "permits", "where", "final")
	if !p.HasKind(p.index+1, "w") || isUse || !p.isTypeKeyword(p.index) {
		return 0
	}
	i := p.index + 2
	for range maxHeaderTokens {
		if p.HasKind(i, "{") || (p.HasKind(i, ";") && !isC) {
			return i
		}
		if i >= p.end || p.HasKind(i, ";") || (isC && p.HasKind(i, "(")) || (p.StartsLine(i) && !p.hasLeadingTypes && p.module.Language != "rs" && p.module.Language != "php") {
			break
		}
		i = p.Skip(i)
	}
	return 0
}

func (p *genericParser) parseTypeDeclaration() {
	body := p.findTypeBody()
	isEnum := p.peekWord() == "enum" || p.IsWord(p.index-1, "enum")
	isTypedef := p.IsWord(p.index-1, "typedef")
	p.index++
	class := &Class{Scope: p.scope}
	if p.index < body {
		decl := p.parseDecl(TypeDecl, 0)
		decl.Class = class
		class.Name = decl.Name
		p.addGenericDecl(decl)
		p.module.Types[class.Name] = append(p.module.Types[class.Name], class)
	}
	isBaseList := false
	for angleDepth := 0; p.index < body; {
		isBaseList = (isBaseList || (angleDepth == 0 && (p.peekKind() == ':' || p.IsWord(p.index, "extends", "implements")))) && !p.IsWord(p.index, "where", "permits")
		switch {
		case p.acceptKind("<"):
			angleDepth++
		case p.acceptKind(">"):
			angleDepth--
		case p.peekKind() == '(':
			outer := p.members
			p.members = class
			p.parseItems()
			p.members = outer
		case p.peekKind() != outline.WordToken || p.IsWord(p.index, "extends", "implements", "public", "private", "protected", "virtual"):
			p.index = p.Skip(p.index)
		case isBaseList && angleDepth == 0:
			p.isInTypeHeader = true
			base := p.parseChain()
			p.isInTypeHeader = false
			if base.Kind == CallExpr {
				base = base.Operand
			}
			class.Bases = append(class.Bases, newUnary(InstanceExpr, base))
		default:
			p.parseChain()
		}
	}
	p.parseTypeBody(class, isEnum)
	if p.module.Language == "c" && p.HasKind(p.index, "w") && p.HasKind(p.index+1, ";") {
		decl := p.parseDecl(Variable, 0)
		decl.Type = &Expr{Kind: ObjectExpr, Class: class}
		if isTypedef {
			decl.Kind = TypeDecl
			decl.Class = class
		}
		p.addGenericDecl(decl)
	}
}

// parseExtension parses "impl Trait for Type" or "extension Type: Protocol".
func (p *genericParser) parseExtension() {
	p.index++
	var types []*Expr
	extended := 0
	isConstraint := false
	for angleDepth := 0; p.index < p.end && !p.isAt("{;"); {
		switch {
		case p.acceptKind("<"):
			angleDepth++
		case p.acceptKind(">"):
			angleDepth--
		case p.acceptWord("where"):
			isConstraint = true
		case p.acceptWord("for"):
			extended = len(types)
		case p.peekKind() != outline.WordToken || p.IsWord(p.index, "dyn", "mut") || p.HasKind(p.index-1, "'"):
			p.index = p.Skip(p.index)
		case angleDepth == 0 && !isConstraint:
			types = append(types, newUnary(InstanceExpr, p.parseChain()))
		default:
			p.parseChain()
		}
	}
	class := &Class{Scope: p.scope, Bases: types, Extended: unknown}
	if extended < len(types) {
		class.Extended = types[extended]
		class.Name = class.Extended.Operand.Name
		p.module.Types[class.Name] = append(p.module.Types[class.Name], class)
	}
	p.parseTypeBody(class, false)
}

func (p *genericParser) parseTypeBody(class *Class, isEnum bool) {
	if p.peekKind() != '{' {
		return
	}
	outer := *p
	p.class = class
	p.members = class
	p.isEnumBody = isEnum
	p.openScope().IsLocal = false
	if p.module.Language != "rs" && p.module.Language != "php" {
		p.scope.Class = class
	}
	p.parseItems()
	p.closeScope()
	p.class = outer.class
	p.members = outer.members
	p.isEnumBody = outer.isEnumBody
}

// addGenericDecl adds decl to the enclosing type or scope.
func (p *genericParser) addGenericDecl(decl *Decl) {
	isC := p.module.Language == "c"
	switch {
	case p.members == nil:
		p.scope.addDecl(decl)
	case isC && p.isEnumBody:
		p.members.Scope.addDecl(decl)
	default:
		isTraitItem := p.module.Language == "rs" && p.members.Extended != nil && len(p.members.Bases) > 1
		decl.IsOverride = decl.IsOverride || isTraitItem
		p.members.addMember(decl)
	}
}

// parseDeclaredName reports whether the current word is a declared name, other
// than that of a type with a body.
func (p *genericParser) parseDeclaredName() bool {
	isEnumerator := p.isEnumBody && p.HasKind(p.index-1, "{,])") && p.HasKind(p.index+1, ",;=({}")
	switch {
	case isEnumerator:
		p.addGenericDecl(p.parseDecl(Variable, 0))
		return true
	case p.hasLeadingTypes:
		return p.parseNameAfterType()
	}
	return p.parseNameBeforeType()
}

// parseNameBeforeType parses "let name", "const NAME" or "name: Type". The name of
// a local variable may be rebound by a pattern, so it stays unresolved.
func (p *genericParser) parseNameBeforeType() bool {
	isAnnotated := p.HasKind(p.index+1, ":") && p.members != nil && p.module.Language == "rs"
	isDeclared := p.IsWord(p.index-1, "const", "static", "let", "val", "var", "type", "typealias") && p.HasKind(p.index+1, ":=;")
	if p.scope.IsLocal {
		if word := p.peekWord(); !p.HasKind(p.index+1, "(.c!") && !unicode.IsUpper(rune(word[0])) && word != "self" && word != "this" {
			p.scope.findFunctionScope().addDecl(&Decl{Name: word, Offset: -1, Scope: p.scope})
		}
		return false
	}
	if !isAnnotated && !isDeclared {
		return false
	}
	decl := p.parseDecl(Variable, ValueMeaning)
	if p.peekKind() == ':' {
		decl.Type = p.readTypeAt(p.index + 1)
	}
	p.addGenericDecl(decl)
	return true
}

// readTypeAt returns the type at token i if it is a plain name, and otherwise unknown.
func (p *genericParser) readTypeAt(i int) *Expr {
	for p.HasKind(i, "&'") || p.IsWord(i, "mut", "dyn") || p.HasKind(i-1, "'") {
		i++
	}
	switch {
	case p.IsWord(i, "Self") && p.class != nil:
		return &Expr{Kind: ObjectExpr, Class: p.class}
	case !p.HasKind(i, "w") || p.isAccess(i+1) || p.isAccess(i-1) || len(p.TextAt(i)) == 1 || p.IsWord(i, "var", "auto", "dynamic"):
		return unknown
	case !p.hasLeadingTypes && p.HasKind(i+1, "<"), p.module.Language == "c" && p.HasKind(i+1, "<"): // it may be a smart pointer
		return unknown
	}
	return newUnary(InstanceExpr, &Expr{Kind: NameExpr, Name: p.TextAt(i), Offset: int(p.At(i).Start), Scope: p.scope})
}

// findTypeBefore returns the token that names the type before token name, or -1.
func (p *genericParser) findTypeBefore(name int) int {
	i := name - 1
	isPointer := false
	for (p.HasKind(i, "*&") && p.module.Language == "c") || (p.HasKind(i, "?") && p.IsAdjacent(i)) || p.IsWord(i, "const") {
		isPointer = isPointer || p.HasKind(i, "*&")
		i--
	}
	for (p.HasKind(i, "]") && p.HasKind(i-1, "[")) || (p.HasKind(i, ".") && p.HasKind(i-1, ".")) {
		i -= 2
		if p.HasKind(i, ".") {
			i--
		}
	}
	if p.HasKind(i, ">") && p.IsAdjacent(i) {
		for depth := 0; name-i < maxHeaderTokens && p.HasKind(i, "w<>,.?[]*c"); i-- {
			if p.HasKind(i, ">") {
				depth++
			} else if p.HasKind(i, "<") {
				depth--
			}
			if depth == 0 {
				break
			}
		}
		if !p.HasKind(i, "<") {
			return -1
		}
		i--
	}
	// "a * b" in an expression is a product.
	isProduct := isPointer && p.scope.IsLocal && !p.isInParameters && (!p.HasKind(i-1, "w;{}c") || operandKeywords[p.TextAt(i-1)]) && !p.IsWord(i-2, "for")
	if !p.HasKind(i, "w") || operandKeywords[p.TextAt(i)] || modifierKeywords[p.TextAt(i)] || p.isTypeKeyword(i) || isProduct {
		return -1
	}
	return i
}

// parseNameAfterType parses the name in "Type name" or "Type name(parameters)".
func (p *genericParser) parseNameAfterType() bool {
	isConstructor := p.members != nil && p.peekWord() == p.members.Name && p.HasKind(p.index+1, "(") && !p.IsWord(p.index-1, "new")
	if isConstructor {
		p.parseName(0)
		p.parseFunction(&Decl{})
		return true
	}
	typeIndex := p.findTypeBefore(p.index)
	isWrapped := p.module.Language == "c" && p.HasKind(p.index-1, ")") && p.HasKind(p.index+1, "(") // MACRO(type) name(
	isGenericMethod := p.module.Language == "cs" && p.isBeforeTypeParameters()
	isArrayType := p.HasKind(p.index+1, "[") && p.HasKind(p.Skip(p.index+1), "w?")
	isConditional := p.HasKind(p.index-1, "?") && p.HasKind(p.index+1, ":")
	isFunction := !p.scope.IsLocal && (p.HasKind(p.index+1, "(") || isGenericMethod) && (typeIndex >= 0 || isWrapped)
	isVariable := typeIndex >= 0 && !isArrayType && !isConditional && (p.HasKind(p.index+1, "=;,):[{a") || p.IsWord(p.index+1, "in"))
	if !isFunction && !isVariable {
		p.declareUntypedLocal()
		return false
	}
	isStatic := p.hasModifier("static")
	isTypedef := p.hasModifier("typedef")
	isOverride := p.hasModifier("override") || p.hasModifier("Override")
	decl := p.parseDecl(Variable, 0)
	decl.IsStatic = isStatic
	decl.IsOverride = isOverride
	decl.Type = p.readTypeAt(typeIndex)
	if p.HasKind(p.index-2, "].") || p.peekKind() == '[' {
		decl.Type = unknown
	}
	switch {
	case isFunction:
		p.parseFunction(decl)
		return true
	case isTypedef:
		decl.Kind = TypeAlias
	case decl.Type == unknown && p.peekKind() == '=' && p.IsWord(p.index+1, "new") && p.HasKind(p.Skip(p.index+3), ";"):
		decl.Type = p.readTypeAt(p.index + 2)
	}
	decl.Meaning = ValueMeaning
	decl.visibleFrom = decl.Offset
	p.addGenericDecl(decl)
	if p.members != nil && p.isAt("={a") { // an initializer or the accessors of a property
		p.parseFunctionBody(false)
	}
	return true
}

// isBeforeTypeParameters reports whether "<A, B>(" follows the current token.
func (p *genericParser) isBeforeTypeParameters() bool {
	i := p.index + 2
	for p.HasKind(i, "w,") && i-p.index < maxHeaderTokens {
		i++
	}
	return p.HasKind(p.index+1, "<") && p.HasKind(i, ">") && p.HasKind(i+1, "(")
}

// declareUntypedLocal makes the current word unresolved in its scope if it may be
// the parameter of a lambda, or a further name in "Type a, b".
func (p *genericParser) declareUntypedLocal() {
	next := p.index + 1
	for next-p.index < maxHeaderTokens && p.HasKind(next, ",") && p.HasKind(next+1, "w") {
		next += 2
	}
	previous := p.index - 1
	for p.HasKind(previous, "*") {
		previous--
	}
	isListed := p.HasKind(previous, ",") && p.HasKind(next, "=;[")
	if p.HasKind(next, ")") {
		next++
	}
	isLambdaParameter := p.module.Language != "c" && p.HasKind(next, "ra") && p.HasKind(p.index-1, "(,=w") && !p.IsWord(p.index-1, "case")
	isFunctionPointer := p.HasKind(p.index-1, "*") && p.HasKind(p.index-2, "(") && p.HasKind(next, "(") && p.isInParameters
	if isListed || isLambdaParameter || isFunctionPointer {
		p.scope.addDecl(&Decl{Name: p.peekWord(), Offset: -1, Scope: p.scope})
	}
}

func (p *genericParser) hasModifier(modifier string) bool {
	for i := p.index - 1; i >= 0 && p.index-i < maxHeaderTokens && !p.HasKind(i, ";{}"); i-- {
		if p.IsWord(i, modifier) {
			return true
		}
	}
	return false
}

// parseFunction parses what follows the name of decl. A constructor has no Scope.
func (p *genericParser) parseFunction(decl *Decl) {
	function := &Function{Result: decl.Type}
	if decl.Scope != nil {
		decl.Kind = Callable
		decl.Meaning = CallMeaning
		decl.IsOverride = decl.IsOverride || p.hasModifier("override")
		decl.Type = nil
		decl.Values = []*Expr{{Kind: FunctionExpr, Function: function}}
		p.addGenericDecl(decl)
	}
	for i := p.index; !p.hasLeadingTypes && i-p.index < maxHeaderTokens && i < p.end && !p.HasKind(i, "{;"); i = p.Skip(i) {
		if p.HasKind(i, "r:") && p.HasKind(i-1, ")") && function.Result == nil {
			function.Result = p.readTypeAt(i + 1)
		}
	}
	p.parseFunctionBody(true)
}

// parseFunctionBody parses, in a new scope, up to a semicolon or through a block.
func (p *genericParser) parseFunctionBody(hasParameters bool) {
	outer := p.members
	p.members = nil
	p.openScope().isFunction = true
	isNewlineTerminated := !p.hasLeadingTypes && p.module.Language != "rs" && p.module.Language != "php"
	for isDone := false; !isDone && p.index < p.end && p.peekKind() != ';'; {
		isDone = p.peekKind() == '{'
		if isNewlineTerminated && !isDone && p.StartsLine(p.index) && !p.HasKind(p.index-1, "=") && !p.isAt(".?") {
			break
		}
		p.isInParameters = hasParameters && p.peekKind() == '('
		hasParameters = hasParameters && !p.isInParameters
		p.parseOneItem()
		p.isInParameters = false
	}
	p.closeScope()
	p.members = outer
}

// LookupLocal returns the declarations of the NameExpr name that are directly in
// scope, for a language other than JavaScript and Python. isCertain is false if
// the scope may declare the name in a way that the parser does not follow.
func LookupLocal(scope *Scope, name *Expr) (decls []*Decl, isCertain bool) {
	for _, decl := range FilterByMeaning(scope.Names[name.Name], name.Meaning) {
		if decl.Offset < 0 {
			return nil, false
		}
		if !scope.IsLocal || decl.visibleFrom <= name.Offset {
			decls = append(decls, decl)
		}
	}
	return decls, true
}
