package scopegraph

import (
	"maps"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/outline"
)

// maxNesting bounds the parsers' recursion.
const maxNesting = 300

// parser is the cursor and the state that every language's parser shares.
type parser struct {
	*outline.TokenList
	module *Module
	scope  *Scope
	// index is the current token, and end is the end of the enclosing bracket.
	index, end int
	nesting    int
	isTooDeep  bool
	// isSpeculative makes the parser skip brackets and record nothing.
	isSpeculative bool
	function      *Function
	// method is the enclosing member of a class.
	method *Decl
}

// peekKind returns the kind of the current token, or 0 at the end of the bracket.
func (p *parser) peekKind() byte {
	if p.index >= p.end {
		return 0
	}
	return p.Tokens[p.index].Kind
}

func (p *parser) isAt(kinds string) bool { return strings.IndexByte(kinds, p.peekKind()) >= 0 }

// peekWord returns the current token's text, or "" if it is not a word.
func (p *parser) peekWord() string {
	if p.peekKind() != outline.WordToken {
		return ""
	}
	return p.TextAt(p.index)
}

func (p *parser) getOffset() int {
	if p.index >= len(p.Tokens) {
		return len(p.Source)
	}
	return int(p.Tokens[p.index].Start)
}

// acceptKind consumes the current token if it has one of kinds.
func (p *parser) acceptKind(kinds string) bool {
	isMatch := p.isAt(kinds)
	if isMatch {
		p.index++
	}
	return isMatch
}

// acceptWord consumes the current token if it is one of the keywords.
func (p *parser) acceptWord(keywords ...string) bool {
	isMatch := slices.Contains(keywords, p.peekWord())
	if isMatch {
		p.recordUse(external)
	}
	return isMatch
}

func (p *parser) acceptEllipsis() bool {
	isMatch := p.peekKind() == '.' && p.HasKind(p.index+1, ".") && p.HasKind(p.index+2, ".")
	if isMatch {
		p.index += 3
	}
	return isMatch
}

// enterNesting reports whether the parser may recurse. If so, the caller must
// call leaveNesting.
func (p *parser) enterNesting() bool {
	if p.nesting >= maxNesting {
		p.isTooDeep = true
		p.index = max(p.index, p.end)
		return false
	}
	p.nesting++
	return true
}

func (p *parser) leaveNesting() { p.nesting-- }

// parseRepeatedly calls parseItem up to the end of the bracket. It skips any
// token that parseItem does not consume.
func (p *parser) parseRepeatedly(parseItem func()) {
	for p.index < p.end {
		start := p.index
		parseItem()
		if p.index == start {
			p.index = p.Skip(start)
		}
	}
}

// parseBracket calls parseItem repeatedly within the current bracket, with the
// number of commas before the item, and moves past the bracket.
func (p *parser) parseBracket(parseItem func(position int)) {
	next := p.Skip(p.index)
	if !p.isSpeculative && p.enterNesting() {
		outerEnd := p.end
		p.end = next - 1
		p.index++
		position := 0
		p.parseRepeatedly(func() {
			if p.acceptKind(",") {
				position++
			} else {
				parseItem(position)
			}
		})
		p.end = outerEnd
		p.leaveNesting()
	}
	p.index = max(next, p.index)
}

// openScope enters a new scope. The caller defers or calls closeScope.
func (p *parser) openScope() *Scope {
	p.scope = &Scope{Module: p.module, Parent: p.scope, IsLocal: true, IsAmbient: p.scope.IsAmbient}
	return p.scope
}

func (p *parser) closeScope() { p.scope = p.scope.Parent }

// recordUse consumes the current token, which stands for expr.
func (p *parser) recordUse(expr *Expr) *Expr {
	if !p.isSpeculative {
		p.module.Uses[p.getOffset()] = expr
	}
	p.index++
	return expr
}

// parseName consumes the current word as a reference.
func (p *parser) parseName(meaning Meaning) *Expr {
	return p.recordUse(&Expr{Kind: NameExpr, Name: p.TextAt(p.index), Offset: p.getOffset(), Scope: p.scope, Meaning: meaning})
}

// parseMemberName consumes the current word as a member of receiver.
func (p *parser) parseMemberName(receiver *Expr) *Expr {
	if p.peekKind() != outline.WordToken {
		return unknown
	}
	name := p.getMemberName()
	if receiver.Kind == SuperExpr && p.method != nil && p.method.Name == name {
		p.method.IsOverride = true
	}
	return p.recordUse(&Expr{Kind: MemberExpr, Name: name, Offset: p.getOffset(), Scope: p.scope, Operand: receiver})
}

// getMemberName returns the current word, with the "#" of a private name.
func (p *parser) getMemberName() string {
	if p.HasKind(p.index-1, "#") && p.IsAdjacent(p.index) {
		return p.Source[p.At(p.index-1).Start:p.At(p.index).End]
	}
	return p.TextAt(p.index)
}

// parseDecl consumes the current word as a declaration, which no scope has yet.
func (p *parser) parseDecl(kind DeclKind, meaning Meaning) *Decl {
	decl := &Decl{Name: p.getMemberName(), Offset: p.getOffset(), Kind: kind, Meaning: meaning, Scope: p.scope}
	p.recordUse(&Expr{Kind: DeclExpr, Decl: decl})
	return decl
}

// declareName consumes the current word as a declaration in the current scope.
func (p *parser) declareName(kind DeclKind, meaning Meaning) *Decl {
	decl := p.parseDecl(kind, meaning)
	if !p.isSpeculative {
		p.scope.addDecl(decl)
	}
	return decl
}

func (p *parser) newModuleExpr(specifier string) *Expr {
	return &Expr{Kind: ModuleExpr, Name: specifier, Scope: p.scope}
}

// newForward returns a declaration of name at offset that stands for target.
func (p *parser) newForward(name string, offset int, target *Expr) *Decl {
	if offset >= 0 {
		p.module.Uses[offset] = target
	}
	return &Decl{Name: name, Offset: offset, Kind: Forward, Scope: p.scope, Values: []*Expr{target}}
}

func (p *parser) addAlias(offset int, name string, isExported bool) {
	p.module.Aliases[offset] = append(p.module.Aliases[offset], Alias{Name: name, IsExported: isExported})
}

// addNarrowing notes that the enclosing function tests the type of subject. It
// returns nil if subject has no name.
func (p *parser) addNarrowing(subject, testedAs *Expr) *narrowing {
	if subject.Kind != NameExpr && subject.Kind != MemberExpr {
		return nil
	}
	scope := p.scope.findFunctionScope()
	if scope.narrowings == nil {
		scope.narrowings = map[string][]*narrowing{}
	}
	test := &narrowing{offset: subject.Offset, testedAs: testedAs}
	scope.narrowings[subject.Name] = append(scope.narrowings[subject.Name], test)
	return test
}

// newCall returns the call of callee. It notes a probable type guard.
func (p *parser) newCall(callee *Expr, arguments []*Expr) *Expr {
	name := strings.TrimLeft(callee.Name, "_")
	if len(arguments) == 2 && name == "isinstance" {
		p.addNarrowing(arguments[0], newUnary(InstanceExpr, arguments[1]))
	} else if len(arguments) > 0 && (strings.HasPrefix(name, "is") || strings.HasPrefix(name, "has") || strings.HasPrefix(name, "assert")) {
		p.addNarrowing(arguments[0], unknown)
	}
	return &Expr{Kind: CallExpr, Operand: callee, Arguments: arguments[:min(len(arguments), 1)]}
}

// skipTo moves to the first token at or after offset.
func (p *parser) skipTo(offset int) {
	for p.index < p.end && p.getOffset() < offset {
		p.index++
	}
}

// discardUnreliableUses keeps only the declarations of a file whose brackets do
// not match, since its scopes may be wrong.
func (p *parser) discardUnreliableUses() {
	if p.isTooDeep || slices.ContainsFunc(p.Tokens, func(t outline.Token) bool { return t.Kind == outline.InvalidToken }) {
		maps.DeleteFunc(p.module.Uses, func(offset int, use *Expr) bool {
			return use.Kind != DeclExpr || use.Decl.Offset != offset || use.Decl.IsLocal()
		})
	}
}

func newWordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
