package imports

import (
	"path"
	"strings"

	"github.com/parecode/parecode/domain/code/outline"
)

// ParsePython returns, in order, the import statements of Python code, at any depth.
func ParsePython(tokens *outline.TokenList) []Statement {
	var statements []Statement
	for i := 0; i < len(tokens.Tokens); i = tokens.Skip(i) {
		if !tokens.StartsLine(i) && !tokens.HasKind(i-1, ";:") {
			continue
		}
		if tokens.IsWord(i, "from") {
			statements = append(statements, parseFromImport(tokens, i)...)
		} else if tokens.IsWord(i, "import") {
			statements = append(statements, parseModuleImports(tokens, i)...)
		}
	}
	return statements
}

// setDottedSpecifier reads the module name at token first, and returns the index after it.
func (s *Statement) setDottedSpecifier(tokens *outline.TokenList, first int) int {
	var specifier strings.Builder
	i := first
	for ; tokens.HasKind(i, "w.") && !tokens.IsWord(i, "import", "as") && !tokens.StartsLine(i); i++ {
		specifier.WriteString(tokens.TextAt(i))
	}
	s.Specifier = specifier.String()
	s.SpecifierSpan = getRangeSpan(tokens, first, i-1)
	return i
}

func parseFromImport(tokens *outline.TokenList, first int) []Statement {
	var s Statement
	i := s.setDottedSpecifier(tokens, first+1)
	if s.Specifier == "" || !tokens.IsWord(i, "import") {
		return nil
	}
	i++
	end := i
	for !tokens.StartsLine(end) && !tokens.HasKind(end, ";") {
		end = tokens.Skip(end)
	}
	if tokens.HasKind(i, "(") {
		s.ListSpan = getRangeSpan(tokens, i, tokens.Skip(i)-1)
	}
	for i < end {
		if !tokens.HasKind(i, "w*") {
			i++
			continue
		}
		name, next := parseClause(tokens, i)
		s.Names = append(s.Names, name)
		i = next
	}
	s.Span = getRangeSpan(tokens, first, end-1)
	return []Statement{s}
}

func parseModuleImports(tokens *outline.TokenList, first int) []Statement {
	var statements []Statement
	last := first
	for i := first; i == first || tokens.HasKind(i, ","); i = last + 1 {
		s := Statement{Kind: ModuleImport}
		local := i + 1
		last = s.setDottedSpecifier(tokens, local) - 1
		if s.Specifier == "" {
			break
		}
		if tokens.IsWord(last+1, "as") && tokens.HasKind(last+2, "w") {
			last += 2
			local = last
		}
		s.Names = []Name{{Span: getRangeSpan(tokens, i+1, last), Imported: Namespace, Local: tokens.TextAt(local), LocalSpan: tokens.SpanAt(local)}}
		statements = append(statements, s)
	}
	for i := range statements {
		statements[i].Span = getRangeSpan(tokens, first, last)
	}
	return statements
}

// LocatePythonModule returns the path of a module without an extension, which is
// also its directory if it is a package. directory is the importing file's for a
// relative specifier, and a source root for any other. Paths are slash-separated.
func LocatePythonModule(directory, specifier string) string {
	name := strings.TrimLeft(specifier, ".")
	parents := strings.Repeat("../", max(len(specifier)-len(name)-1, 0))
	return path.Join(directory, parents, strings.ReplaceAll(name, ".", "/"))
}

// ListPythonCandidates returns, best first, the files that can define the module
// that LocatePythonModule returned.
func ListPythonCandidates(modulePath string) []string {
	return []string{modulePath + "/__init__.py", modulePath + "/__init__.pyi", modulePath + ".py", modulePath + ".pyi"}
}
