package move

import (
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/parecode/parecode/domain/code/imports"
	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/refactor"
	"github.com/parecode/parecode/domain/code/scopegraph"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/common/text"
)

// Module is a JavaScript, TypeScript or Python file with its imports.
type Module struct {
	*symbol.File
	Imports []*Import

	// The other fields are set on first use.
	tokens *outline.TokenList
	graph  *scopegraph.Module
	uses   []nameUse
	// statementStarts has the first token of each unindented line outside brackets.
	statementStarts    []int
	conditionalImports []*conditionalImport
}

// Import is a statement with the module that it names. The caller sets Resolution.
type Import struct {
	imports.Statement
	imports.Resolution
}

// nameUse is an identifier that refers to a name of its own file.
type nameUse struct {
	text.Span
	name string
	// declarationOffset is that of the name's first declaration, or -1 if the file has none.
	declarationOffset int
	isTopLevel        bool
	// isTypeOnly marks a use that does not run, and isEager one that runs when the module loads.
	isTypeOnly, isEager bool
}

// ParseModule lists the imports of file.
func ParseModule(file *symbol.File) *Module {
	m := &Module{File: file}
	parse := imports.ParseJavaScript
	if m.isPython() {
		parse = imports.ParsePython
	}
	for _, statement := range parse(outline.NewTokenList(file.Name, file.Content)) {
		m.Imports = append(m.Imports, &Import{Statement: statement})
	}
	return m
}

func (m *Module) isPython() bool { return symbol.DetectLanguage(m.Path) == symbol.Python }

func (m *Module) isPackage() bool { return strings.HasPrefix(path.Base(m.Path), "__init__.") }

// loadScopes returns m with its tokens, scopes and uses.
func (m *Module) loadScopes() *Module {
	if m.graph != nil {
		return m
	}
	m.tokens = outline.NewTokenList(m.Name, m.Content)
	m.graph = scopegraph.AnalyzeFile(m.File)
	for i := 0; i < len(m.tokens.Tokens); i = m.tokens.Skip(i) {
		if m.tokens.StartsLine(i) && m.tokens.At(i).Indent == 0 {
			m.statementStarts = append(m.statementStarts, i)
		}
	}
	for _, word := range m.FindWords(nil) {
		if use, ok := m.classifyWord(word); ok {
			m.uses = append(m.uses, use)
		}
	}
	var names []string
	for name := range m.graph.Scope.Names {
		names = append(names, name)
	}
	for _, word := range refactor.FindQuotedGlobals(m.File, names) {
		offset := m.graph.Scope.Names[word.Text()][0].Offset
		m.uses = append(m.uses, nameUse{Span: word.Span, name: word.Text(), declarationOffset: offset, isTopLevel: true, isTypeOnly: true})
	}
	for i, use := range m.uses {
		m.uses[i].isTypeOnly = use.isTypeOnly && !m.tokens.IsWord(m.findStatement(use.Start), "__all__")
	}
	slices.SortFunc(m.uses, func(a, b nameUse) int { return a.Start - b.Start })
	m.uses = slices.CompactFunc(m.uses, func(a, b nameUse) bool { return a.Span == b.Span })
	return m
}

// classifyWord takes a word that the parser did not understand for a use.
func (m *Module) classifyWord(word symbol.Reference) (nameUse, bool) {
	if slices.ContainsFunc(m.Imports, func(i *Import) bool { return i.Kind != imports.Call && containsOffset(i.Span, word.Start) }) {
		return nameUse{}, false
	}
	expr := m.graph.Uses[word.Start]
	if expr == nil && !word.HasReceiver() {
		expr = &scopegraph.Expr{Kind: scopegraph.NameExpr, Name: word.Text(), Offset: word.Start, Scope: m.graph.Scope}
	}
	if expr != nil && expr.Kind == scopegraph.KeyExpr && expr.Decl.IsShorthand {
		expr = expr.Decl.Values[0]
	}
	if expr == nil || expr.Kind != scopegraph.NameExpr {
		return nameUse{}, false
	}
	use := nameUse{Span: word.Span, name: expr.Name, declarationOffset: -1, isTypeOnly: expr.Meaning == scopegraph.TypeMeaning}
	use.isTypeOnly = use.isTypeOnly || (m.isPython() && m.isQuoted(word.Start))
	use.isEager = !use.isTypeOnly && !expr.Scope.IsInFunction()
	if decls := scopegraph.LookupName(expr); len(decls) > 0 {
		use.declarationOffset = decls[0].Offset
		use.isTopLevel = slices.Contains(m.graph.Scope.Names[use.name], decls[0])
	}
	return use, true
}

// isQuoted reports whether offset is in a string that the lexer reads as a type.
func (m *Module) isQuoted(offset int) bool {
	i := m.findToken(offset)
	for m.tokens.HasKind(i, "w.|,[]") {
		i--
	}
	return m.tokens.HasKind(i, "(") && strings.ContainsAny(m.tokens.TextAt(i), `"'`)
}

func (m *Module) findToken(offset int) int {
	return sort.Search(len(m.tokens.Tokens), func(i int) bool { return m.tokens.SpanAt(i).End > offset })
}

// findStatement returns the first token of the top-level statement that contains offset.
func (m *Module) findStatement(offset int) int {
	count := sort.Search(len(m.statementStarts), func(i int) bool { return m.tokens.SpanAt(m.statementStarts[i]).Start > offset })
	if count == 0 {
		return 0
	}
	return m.statementStarts[count-1]
}

func (m *Module) isTopLevel(i *Import) bool { return i.Start == 0 || m.Content[i.Start-1] == '\n' }

// findTypeCheckingGuard returns the name in the "if TYPE_CHECKING:" whose block contains offset.
func (m *Module) findTypeCheckingGuard(offset int) (text.Span, bool) {
	first := m.loadScopes().findStatement(offset)
	last := first + 1
	if m.tokens.HasKind(last+1, ".") {
		last += 2
	}
	span := text.Span{Start: m.tokens.SpanAt(first + 1).Start, End: m.tokens.SpanAt(last).End}
	return span, m.tokens.IsWord(first, "if") && m.tokens.IsWord(last, "TYPE_CHECKING") && m.tokens.HasKind(last+1, ":")
}

func (m *Module) isTypeChecking(offset int) bool {
	_, isGuarded := m.findTypeCheckingGuard(offset)
	return isGuarded
}

// clause is one name of an import statement.
type clause struct {
	statement *Import
	imports.Name
}

// findClause returns the import that declares the name at offset.
func (m *Module) findClause(offset int) (clause, bool) {
	for _, statement := range m.Imports {
		for _, name := range statement.Names {
			if name.Local != "" && name.LocalSpan.Start == offset {
				return clause{statement, name}, true
			}
		}
	}
	return clause{}, false
}

// listClauseUses returns the uses of the name that c binds.
func (m *Module) listClauseUses(c clause) []nameUse {
	isModuleWide := slices.ContainsFunc(m.loadScopes().graph.Scope.Names[c.Local], func(d *scopegraph.Decl) bool { return d.Offset == c.LocalSpan.Start })
	var uses []nameUse
	for _, use := range m.uses {
		if use.name == c.Local && ((isModuleWide && use.isTopLevel) || use.declarationOffset == c.LocalSpan.Start) {
			uses = append(uses, use)
		}
	}
	return uses
}

// listMembers returns the spans of the names in the dotted chain after use, also in a string.
func (m *Module) listMembers(use nameUse) []text.Span {
	var members []text.Span
	for end := use.End; end < len(m.Content) && m.Content[end] == '.'; {
		start := end + 1
		length := slices.IndexFunc(m.Content[start:], func(c byte) bool { return !outline.IsIdentifierByte(c) })
		if length < 0 {
			length = len(m.Content) - start
		}
		end = start + length
		members = append(members, text.Span{Start: start, End: end})
	}
	return members
}

func (m *Module) getText(span text.Span) string { return string(m.Content[span.Start:span.End]) }

// usesBareName reports whether name appears in the code of m other than as a member.
func (m *Module) usesBareName(name string) bool {
	return slices.ContainsFunc(m.FindWords([]string{name}), func(word symbol.Reference) bool { return word.Class == outline.Code && !word.HasReceiver() })
}

// getSeparator returns what goes between statement and another one beside it.
func (m *Module) getSeparator(statement *Import) string {
	indentation := string(m.Content[expandToLines(m.File, statement.Span).Start:statement.Start])
	switch {
	case strings.TrimSpace(indentation) == "":
		return "\n" + indentation
	case m.Content[statement.End-1] == ';':
		return " "
	}
	return "; "
}
