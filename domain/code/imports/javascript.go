package imports

import (
	"path"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/common/text"
)

// ParseJavaScript returns, in order, the module references of JavaScript or
// TypeScript code whose specifier is a plain string.
func ParseJavaScript(tokens *outline.TokenList) []Statement {
	var statements []Statement
	for i := range tokens.Tokens {
		var statement Statement
		isFound := false
		switch {
		case isModuleCall(tokens, i):
			statement = Statement{Kind: Call, Span: getRangeSpan(tokens, i, tokens.Skip(i+1)-1)}
			isFound = statement.setSpecifier(tokens, i+2)
		case tokens.IsWord(i, "import", "export") && !tokens.HasKind(i-1, "."):
			statement, isFound = parseDeclaration(tokens, i)
		}
		if isFound {
			statements = append(statements, statement)
		}
	}
	return statements
}

func isModuleCall(tokens *outline.TokenList, i int) bool {
	if !tokens.HasKind(i+1, "(") || !tokens.HasKind(i+3, ",)") {
		return false
	}
	if !tokens.HasKind(i-1, ".") || tokens.HasKind(i-2, ".") {
		return tokens.IsWord(i, "import", "require")
	}
	isMock := tokens.IsWord(i, "mock", "doMock", "unmock", "doUnmock", "importActual", "importMock", "requireActual", "requireMock")
	return (isMock && tokens.IsWord(i-2, "vi", "jest")) || (tokens.IsWord(i, "resolve") && tokens.IsWord(i-2, "require"))
}

// setSpecifier reports whether token i is a string literal.
func (s *Statement) setSpecifier(tokens *outline.TokenList, i int) bool {
	literal := tokens.TextAt(i)
	if !tokens.HasKind(i, "l") || len(literal) < 2 || !strings.ContainsAny(literal[:1], "'\"`") || literal[0] != literal[len(literal)-1] {
		return false
	}
	s.Specifier = literal[1 : len(literal)-1]
	s.SpecifierSpan = text.Span{Start: tokens.SpanAt(i).Start + 1, End: tokens.SpanAt(i).End - 1}
	return true
}

// parseDeclaration parses the import or re-export whose keyword is token first.
func parseDeclaration(tokens *outline.TokenList, first int) (Statement, bool) {
	var s Statement
	if tokens.IsWord(first, "export") {
		s.Kind = Reexport
	}
	i := first + 1
	if tokens.IsWord(i, "type", "defer") && (tokens.HasKind(i+1, "{*") || (tokens.HasKind(i+1, "w") && !tokens.HasKind(i+2, "l"))) {
		s.IsTypeOnly = tokens.IsWord(i, "type")
		i++
	}
	if s.Kind == Import && tokens.HasKind(i, "w") {
		s.Names = append(s.Names, Name{Span: tokens.SpanAt(i), Imported: Default, Local: tokens.TextAt(i), LocalSpan: tokens.SpanAt(i)})
		i++
		if tokens.HasKind(i, ",") {
			i++
		}
	}
	switch tokens.At(i).Kind {
	case '*':
		name, next := parseClause(tokens, i)
		s.Names = append(s.Names, name)
		i = next
	case '{':
		s.Names = append(s.Names, ParseNameList(tokens, i)...)
		s.ListSpan = getRangeSpan(tokens, i, tokens.Skip(i)-1)
		i = tokens.Skip(i)
	}
	if tokens.IsWord(i, "from") {
		i++
	} else if i > first+1 {
		return s, false
	}
	if !s.setSpecifier(tokens, i) {
		return s, false
	}
	if tokens.IsWord(i+1, "with", "assert") && tokens.HasKind(i+2, "{") {
		i = tokens.Skip(i+2) - 1
	}
	if tokens.HasKind(i+1, ";") && !tokens.StartsLine(i+1) {
		i++
	}
	s.Span = getRangeSpan(tokens, first, i)
	return s, true
}

// ParseNameList parses the clauses in the braces that open at token opener, as
// in "export {a, type b as c}".
func ParseNameList(tokens *outline.TokenList, opener int) []Name {
	var names []Name
	for i := opener + 1; i < tokens.Skip(opener)-1; {
		if !tokens.HasKind(i, "wl") {
			i = tokens.Skip(i)
			continue
		}
		start := tokens.SpanAt(i).Start
		isTypeOnly := tokens.IsWord(i, "type") && tokens.HasKind(i+1, "w") && !tokens.IsWord(i+1, "as")
		if isTypeOnly {
			i++
		}
		name, next := parseClause(tokens, i)
		name.Start = start
		name.IsTypeOnly = isTypeOnly
		names = append(names, name)
		i = next
	}
	return names
}

// IsRelative reports whether a JavaScript specifier is relative to its file.
func IsRelative(specifier string) bool {
	first, _, _ := strings.Cut(specifier, "/")
	return first == "." || first == ".."
}

var (
	scriptExtensions = []string{".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".vue", ".svelte"}
	// sourceExtensions maps the extension of compiler output to those of its source.
	sourceExtensions = map[string][]string{
		".js": {".ts", ".tsx", ".d.ts"}, ".jsx": {".tsx"}, ".mjs": {".mts", ".d.mts"}, ".cjs": {".cts", ".d.cts"},
	}
)

// ListJavaScriptCandidates returns, best first, the files that specifier can
// name, relative to directory. Paths are slash-separated.
func ListJavaScriptCandidates(directory, specifier string) []string {
	target := path.Join(directory, specifier)
	var candidates []string
	addExtensions := func(stem string, extensions []string) {
		for _, extension := range extensions {
			candidates = append(candidates, stem+extension)
		}
	}
	if !strings.HasSuffix(specifier, "/") && !IsRelative(path.Base(specifier)) {
		extension := path.Ext(target)
		addExtensions(strings.TrimSuffix(target, extension), sourceExtensions[extension])
		candidates = append(candidates, target)
		addExtensions(target, scriptExtensions)
	}
	addExtensions(path.Join(target, "index"), scriptExtensions)
	return candidates
}

// PathMapping is the "baseUrl" and "paths" of a tsconfig.json, or the "imports"
// or "exports" of a package.json.
type PathMapping struct {
	// BaseURL is an absolute directory, or empty.
	BaseURL string
	// Paths maps a pattern with at most one "*" to absolute patterns.
	Paths map[string][]string
}

// ListCandidates returns, best first, the files that a non-relative specifier
// can name. The pattern with the longest prefix applies.
func (m PathMapping) ListCandidates(specifier string) []string {
	targets, isExact := m.Paths[specifier]
	wildcard := ""
	bestPattern := ""
	for pattern, patternTargets := range m.Paths {
		prefix, suffix, hasWildcard := strings.Cut(pattern, "*")
		rest, hasPrefix := strings.CutPrefix(specifier, prefix)
		match, hasSuffix := strings.CutSuffix(rest, suffix)
		bestLength := strings.Index(bestPattern, "*")
		isBetter := len(prefix) > bestLength || (len(prefix) == bestLength && pattern > bestPattern)
		if !isExact && hasWildcard && hasPrefix && hasSuffix && isBetter {
			targets = patternTargets
			wildcard = match
			bestPattern = pattern
		}
	}
	var candidates []string
	for _, target := range targets {
		candidates = append(candidates, ListJavaScriptCandidates("", strings.Replace(target, "*", wildcard, 1))...)
	}
	if m.BaseURL == "" {
		return candidates
	}
	return slices.Concat(candidates, ListJavaScriptCandidates(m.BaseURL, specifier))
}

// IsZero reports whether m maps nothing.
func (m PathMapping) IsZero() bool { return m.BaseURL == "" && len(m.Paths) == 0 }
