// Package imports parses the import statements of JavaScript, TypeScript and
// Python, and maps their module specifiers to candidate paths. It also has the
// naming conventions of packages, including Go's.
package imports

import (
	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/common/text"
)

// Kind is the syntax of a Statement.
type Kind int

const (
	// Import is JavaScript's "import" and Python's "from m import".
	Import Kind = iota
	// Reexport is "export ... from".
	Reexport
	// Call is require("m"), import("m") or a test framework's mock("m"). It has no Names.
	Call
	// ModuleImport is Python's "import a.b". "import a, b" gives two statements
	// with the same Span.
	ModuleImport
)

// The values of Name.Imported that are not identifiers of the statement.
const (
	Default   = "default"
	Namespace = "*"
)

// Statement is one reference to a module.
type Statement struct {
	// Span includes a final semicolon in JavaScript, but no line terminator.
	text.Span
	Kind Kind
	// Specifier is the module as written, such as "./a.js" or "..a.b".
	Specifier string
	// SpecifierSpan excludes the quotes.
	SpecifierSpan text.Span
	// ListSpan includes the braces or parentheses around the names. It is empty
	// if there are none.
	ListSpan   text.Span
	IsTypeOnly bool
	Names      []Name
}

// Name is one clause of a Statement.
type Name struct {
	// Span is the whole clause, such as "type a as b".
	text.Span
	// Imported is the module's name for it, Default or Namespace. ImportedSpan is
	// empty if the statement does not spell it.
	Imported     string
	ImportedSpan text.Span
	// Local is the name that the statement binds or re-exports. It is empty for
	// "export *" and "from m import *", and "a" for "import a.b". Without an alias,
	// LocalSpan equals ImportedSpan.
	Local      string
	LocalSpan  text.Span
	IsTypeOnly bool
}

// parseClause parses "name" or "name as alias" at token i, and returns the index after it.
func parseClause(tokens *outline.TokenList, i int) (Name, int) {
	name := Name{Span: tokens.SpanAt(i), Imported: tokens.TextAt(i), ImportedSpan: tokens.SpanAt(i)}
	if tokens.IsWord(i+1, "as") && tokens.HasKind(i+2, "wl") {
		i += 2
	}
	if tokens.HasKind(i, "wl") {
		name.Local = tokens.TextAt(i)
		name.LocalSpan = tokens.SpanAt(i)
	}
	name.End = tokens.SpanAt(i).End
	return name, i + 1
}

func getRangeSpan(tokens *outline.TokenList, first, last int) text.Span {
	return text.Span{Start: tokens.SpanAt(first).Start, End: tokens.SpanAt(last).End}
}

// Query is a specifier in the file at the absolute path Importer.
type Query struct{ Importer, Specifier string }

// Resolution is what a Query names.
type Resolution struct {
	// Path is a file, or the directory of a Python namespace package. It is empty
	// outside the workspace.
	Path string
	// Mapping is set if the specifier is a path alias.
	Mapping PathMapping
	// PackageDirectory is set if the specifier starts with a workspace package's name.
	PackageDirectory string
}
