package move

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/imports"
	"github.com/parecode/parecode/domain/common/text"
)

const (
	// maxPythonLineLength is the default of Black and Ruff, and maxScriptLineLength
	// that of Prettier. A file with longer import lines raises its own limit.
	maxPythonLineLength = 88
	maxScriptLineLength = 80
	// lineLengthTolerance is how many bytes an import may exceed the file's longest import line by.
	lineLengthTolerance = 10
)

var (
	// commentLine matches a line comment, or the last line of a block comment.
	commentLine = regexp.MustCompile(`^\s*(//|#)|\*/\s*$`)
	// trailingCommentStart matches the text after a statement if a comment follows it.
	trailingCommentStart = regexp.MustCompile(`^[ \t]*(//|#|/\*)`)
)

// listLayout is how an import statement spreads its names over several lines.
type listLayout struct {
	// indentation is that of the names, relative to the statement.
	indentation string
	// isAligned is set if the first name follows the opening bracket, and the others align with it.
	isAligned bool
	// isFilled is set if names share lines.
	isFilled bool
	// closing is the text between the last name and the closing bracket.
	closing string
}

// wrapStyle decides whether and how an import statement is wrapped.
type wrapStyle struct {
	layout        listLayout
	maxLineLength int
	// minWrappedNames, unless 0, is the number of names from which even a short statement is wrapped.
	minWrappedNames int
}

// getIndentation returns the leading whitespace of the line that contains offset.
func (m *Module) getIndentation(offset int) string {
	line := string(m.Lines().Text(m.Lines().FindLineNumber(offset)))
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// detectLayout returns the layout of statement, and whether its bracketed list is wrapped.
func (m *Module) detectLayout(statement *Import) (_ listLayout, isWrapped bool) {
	names := slices.DeleteFunc(slices.Clone(statement.Names), func(name imports.Name) bool { return !containsOffset(statement.ListSpan, name.Start) })
	if len(names) == 0 {
		return listLayout{}, false
	}
	findLine := m.Lines().FindLineNumber
	last := names[len(names)-1]
	if findLine(last.Start) == findLine(statement.ListSpan.Start) {
		return listLayout{}, false
	}
	layout := listLayout{
		indentation: strings.TrimPrefix(m.getIndentation(last.Start), m.getIndentation(statement.Start)),
		isAligned:   findLine(names[0].Start) == findLine(statement.ListSpan.Start),
		isFilled:    findLine(last.Start)-findLine(names[0].Start) < len(names)-1,
	}
	suffix := m.getText(text.Span{Start: last.End, End: statement.ListSpan.End})
	if strings.HasPrefix(suffix, ",") {
		layout.closing = ","
	}
	if strings.Contains(suffix, "\n") {
		layout.closing += "\n"
	}
	return layout, true
}

// detectWrapStyle returns the style of the imports of modules, the first of which takes precedence.
func detectWrapStyle(modules ...*Module) wrapStyle {
	style := wrapStyle{maxLineLength: maxScriptLineLength}
	defaultIndentation := "  "
	if modules[0].isPython() {
		style.maxLineLength = maxPythonLineLength
		defaultIndentation = "    "
	}
	hasLayout := false
	codeIndentation := ""
	for _, m := range modules {
		for _, statement := range m.Imports {
			if !hasLayout {
				style.layout, hasLayout = m.detectLayout(statement)
			}
			if statement.Kind == imports.Call {
				continue
			}
			for line := range strings.Lines(m.getText(statement.Span)) {
				style.maxLineLength = max(style.maxLineLength, len(strings.TrimRight(line, "\r\n"))+lineLengthTolerance)
			}
		}
		codeIndentation = cmp.Or(codeIndentation, m.detectCodeIndentation())
	}
	if !hasLayout {
		style.layout = listLayout{indentation: cmp.Or(codeIndentation, defaultIndentation), closing: ",\n"}
	}
	return style
}

// detectCodeIndentation returns the indentation of the first block of m, or "".
func (m *Module) detectCodeIndentation() string {
	for i := 1; i < len(m.loadScopes().tokens.Tokens); i++ {
		if m.tokens.StartsLine(i) && m.tokens.At(i).Indent > 0 && m.tokens.HasKind(i-1, "{:") {
			return m.getIndentation(m.tokens.SpanAt(i).Start)
		}
	}
	return ""
}

// inheritLayout makes s follow statement of m, if that has one name per line. A single
// name is wrapped only if statement has a single name too, since formatters unwrap it.
func (s *wrapStyle) inheritLayout(m *Module, statement *Import) {
	if layout, isWrapped := m.detectLayout(statement); isWrapped && !layout.isFilled {
		s.layout = layout
		s.minWrappedNames = min(len(statement.Names), 2)
	}
}

// selectWrapStyle returns the style of the statement of m that has needs.
func (p *declarationPlanner) selectWrapStyle(m *Module, needs []*need) wrapStyle {
	modules := []*Module{cmp.Or(p.models[m], m)}
	for _, n := range needs {
		modules = appendUnique(modules, n.modelModule)
	}
	style := detectWrapStyle(modules...)
	for _, n := range needs {
		if n.model != nil {
			style.inheritLayout(n.modelModule, n.model)
		}
	}
	if slices.ContainsFunc(needs, func(n *need) bool {
		return n.modelModule == m && slices.Contains(m.Imports, n.model) && m.requiresOneLine(n.model)
	}) {
		style.maxLineLength = math.MaxInt
		style.minWrappedNames = 0
	}
	return style
}

// requiresOneLine reports whether statement is one line with a comment above or after it.
// Any comment but a licence header may be a suppression, which covers a single line.
func (m *Module) requiresOneLine(statement *Import) bool {
	if strings.Contains(m.getText(statement.Span), "\n") {
		return false
	}
	if trailingCommentStart.Match(m.Content[statement.End:]) {
		return true
	}
	above := m.Lines().FindLineNumber(statement.Start) - 1
	if above < 1 || !commentLine.Match(m.Lines().Text(above)) {
		return false
	}
	_, licenceEnd := findLicenceHeader(m.File)
	return m.Lines().Span(above).Start >= licenceEnd || lineDirective.Match(m.Lines().Text(above))
}

// shouldWrap reports whether a statement with nameCount names, which is lineLength bytes on one line, is wrapped.
func (s wrapStyle) shouldWrap(lineLength, nameCount int) bool {
	return lineLength > s.maxLineLength || (s.minWrappedNames > 0 && nameCount >= s.minWrappedNames)
}

// wrapClauses returns prefix, which ends with the opening bracket, and the wrapped
// clauses up to the closing bracket. indentation is that of the statement.
func (s wrapStyle) wrapClauses(prefix string, clauses []string, indentation string) string {
	lines := []string{indentation + prefix}
	nameIndentation := indentation + s.layout.indentation
	if s.layout.isAligned {
		nameIndentation = indentation + strings.Repeat(" ", len(prefix))
	}
	for i, clauseText := range clauses {
		if i < len(clauses)-1 {
			clauseText += ","
		}
		last := len(lines) - 1
		switch {
		case i == 0 && s.layout.isAligned:
			lines[last] += clauseText
		case i > 0 && s.layout.isFilled && len(lines[last])+1+len(clauseText) <= s.maxLineLength-lineLengthTolerance:
			lines[last] += " " + clauseText
		default:
			lines = append(lines, nameIndentation+clauseText)
		}
	}
	return strings.TrimPrefix(strings.Join(lines, "\n"), indentation) + strings.ReplaceAll(s.layout.closing, "\n", "\n"+indentation)
}

// formatPythonImport returns "from specifier import clauses", or "import clauses" if
// specifier is empty. indentation is that of the statement.
func (s wrapStyle) formatPythonImport(specifier string, clauses []string, indentation string) string {
	if specifier == "" {
		return "import " + strings.Join(clauses, ", ")
	}
	prefix := "from " + specifier + " import "
	statement := prefix + strings.Join(clauses, ", ")
	if clauses[0] == imports.Namespace || !s.shouldWrap(len(indentation+statement), len(clauses)) {
		return statement
	}
	return s.wrapClauses(prefix+"(", clauses, indentation) + ")"
}

// wrapExtendedList rewrites the list of a one-line statement if adding joined to kept
// makes it too long, and reports whether it did.
func (p *declarationPlanner) wrapExtendedList(m *Module, statement *Import, kept []imports.Name, joined []*need) bool {
	if len(joined) == 0 || m.requiresOneLine(statement) {
		return false
	}
	span := statement.ListSpan
	if span.End == 0 {
		span = text.Span{Start: statement.Names[0].Start, End: statement.End}
	}
	if strings.Contains(m.getText(statement.Span), "\n") || strings.Contains(m.getText(span), "/*") {
		return false
	}
	listed := slices.DeleteFunc(slices.Clone(kept), func(name imports.Name) bool { return !m.isInList(statement, name) })
	var clauses []string
	for _, name := range listed {
		clauses = append(clauses, p.renderSpan(m.File, name.Span))
	}
	for i, n := range m.sortByName(joined) {
		clauses = slices.Insert(clauses, m.findSuccessor(listed, n.imported)+i, n.formatClause())
	}
	indentation := m.getIndentation(statement.Start)
	prefix := m.getText(text.Span{Start: statement.Start, End: span.Start})
	firstIndex := slices.IndexFunc(statement.Names, func(name imports.Name) bool { return m.isInList(statement, name) })
	oldNamesLength := statement.Names[len(statement.Names)-1].End - statement.Names[firstIndex].Start
	lineLength := len(indentation) + statement.End - statement.Start - oldNamesLength + len(strings.Join(clauses, ", "))
	style := detectWrapStyle(m)
	if !style.shouldWrap(lineLength, len(clauses)) {
		return false
	}
	opener := "{"
	closer := "}"
	if m.isPython() {
		opener = "("
		closer = ")"
	}
	p.replaceSpan(m.File, span, strings.TrimPrefix(style.wrapClauses(prefix+opener, clauses, indentation), prefix)+closer)
	return true
}
