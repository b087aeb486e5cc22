package expand

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/notebook"
	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/pattern"
	"github.com/parecode/parecode/domain/code/reply"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
)

// Declaration is the location where a name is declared.
type Declaration struct {
	File string `json:"file"`
	reply.Scope
	// Header is the text of the line that contains the name.
	Header string `json:"header"`

	decl      outline.Decl
	byteCount int
}

// ToTarget returns the Target that selects d's lines.
func (d Declaration) ToTarget() Target { return newDeclarationTarget(d.File, d.decl) }

// AreAllReturned reports whether declarations, which share a name, are returned
// instead of listed: one always is, and a few if that costs less than the turn
// that would choose among them.
func AreAllReturned(req Request, declarations []Declaration) bool {
	const maxCount = 5
	const maxBytes = 6000
	byteCount := 0
	for _, d := range declarations {
		byteCount += d.byteCount
	}
	return len(declarations) == 1 || (len(declarations) <= maxCount && byteCount <= min(maxBytes, 2*int(reply.NewBudget(req.MaxTokens))))
}

// Ambiguity is a name that matches several declarations.
type Ambiguity struct {
	Name         string        `json:"name"`
	Count        int           `json:"count"`
	Declarations []Declaration `json:"declarations"`
}

// SortByRelevance returns declarations with those in tests and generated files
// last.
func SortByRelevance(declarations []Declaration) []Declaration {
	return slices.SortedStableFunc(slices.Values(declarations), func(a, b Declaration) int {
		return cmp.Compare(workspace.ClassifyPath(a.File), workspace.ClassifyPath(b.File))
	})
}

// SymbolQuery is a set of names whose declarations are requested.
type SymbolQuery struct {
	names []string
	// Pattern matches the last component of any name. A file without a match
	// declares none of them.
	Pattern *pattern.Pattern
}

// NewSymbolQuery compiles a query for names, ignoring duplicates.
func NewSymbolQuery(names []string) (query SymbolQuery, err error) {
	query.names = slices.Compact(slices.Sorted(slices.Values(names)))
	words := make([]*pattern.Pattern, len(query.names))
	for i, name := range query.names {
		word := cmp.Or(name[strings.LastIndexAny(name, ".:#")+1:], name)
		if words[i], err = pattern.Compile(word, pattern.Word); err != nil {
			return SymbolQuery{}, err
		}
	}
	query.Pattern, err = pattern.CompileUnion(words)
	return query, err
}

// FindDeclarations returns the declarations in body, the text of file, keyed by
// requested name.
func (s SymbolQuery) FindDeclarations(file string, body []byte) map[string][]Declaration {
	lines := text.NewLines(body)
	var matchLines []int
	for span := range s.Pattern.FindMatches(body) {
		matchLines = append(matchLines, lines.FindLineNumber(span.Start))
	}
	parsed := outline.Parse(file, body, matchLines...)
	found := map[string][]Declaration{}
	for _, name := range s.names {
		found[name] = newDeclarations(file, lines, symbol.FindByQualifiedName(parsed, file, name))
	}
	return found
}

// FindParts is FindDeclarations for every named part, such as a heading, a key
// or a test. n is the notebook whose source body is, or nil.
func (s SymbolQuery) FindParts(file string, body []byte, n *notebook.Notebook) map[string][]Declaration {
	lines := text.NewLines(body)
	parts := ParseParts(file, body, n)
	found := map[string][]Declaration{}
	for _, name := range s.names {
		decls := symbol.FindByQualifiedName(parts, file, name)
		if len(decls) == 0 {
			decls = parts.FindByTitle(name)
		}
		if len(decls) == 0 { // a key path such as steps[0].run
			decls = parts.FindByName(strings.NewReplacer("[", ".", "]", "").Replace(name))
		}
		found[name] = newDeclarations(file, lines, decls)
	}
	return found
}

func newDeclarations(file string, lines text.Lines, decls []outline.Decl) (declarations []Declaration) {
	const maxHeaderBytes = 120
	for _, decl := range decls {
		declarations = append(declarations, Declaration{
			File:      file,
			Scope:     reply.NewScope(decl),
			Header:    text.Clip(string(bytes.TrimSpace(lines.Text(decl.NameLine))), maxHeaderBytes),
			decl:      decl,
			byteCount: lines.Span(decl.End).End - lines.Span(decl.DocStart).Start,
		})
	}
	return declarations
}

// NewUnsupportedFormatError returns the error for a name in a file whose format
// has no outline.
func NewUnsupportedFormatError(file string) error {
	return fault.Invalid.Errorf("%s is in a format without an outline, so it cannot be read by name. Search it, then ask by line", file)
}

// NewUndeclaredError returns the error for a target whose Name has no
// declaration.
func (t Target) NewUndeclaredError() error {
	return fault.NotFound.Errorf("no declaration of %s found in %s. Search for it, then ask by line",
		text.Clip(t.Name, 200), cmp.Or(t.Path, "the workspace"))
}

// NewOutlineLimitError returns the error for a file that may declare a
// requested name but is too large to outline.
func NewOutlineLimitError(file string) error {
	return fault.TooLarge.Errorf("%s is over the limit of %d MiB for reading by name. Search it, then ask by line", file, text.SourceBlockSize>>20)
}
