package move

import (
	"bytes"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/imports"
	"github.com/parecode/parecode/domain/common/text"
)

func (m *Module) findTypeCheckingImport() *Import {
	for _, statement := range slices.Backward(m.Imports) {
		if m.isTypeChecking(statement.Start) {
			return statement
		}
	}
	return nil
}

func (p *declarationPlanner) listKeptNames(statement *Import) []imports.Name {
	return slices.DeleteFunc(slices.Clone(statement.Names), func(name imports.Name) bool { return p.removedClauses[clause{statement, name}] })
}

// isInList reports whether name is among the names that commas separate.
func (m *Module) isInList(statement *Import, name imports.Name) bool {
	return containsOffset(statement.ListSpan, name.Start) || (m.isPython() && name.Imported != imports.Namespace)
}

// findHost returns the statement of m whose list n can join, or nil.
func (p *declarationPlanner) findHost(m *Module, n *need) *Import {
	if m.importsOneNamePerLine() {
		return nil
	}
	specifier := p.formatSpecifier(n, m)
	for _, statement := range m.Imports {
		kept := p.listKeptNames(statement)
		if statement.Specifier != specifier || statement.Kind != n.kind || len(kept) == 0 || !m.isInList(statement, kept[len(kept)-1]) {
			continue
		}
		if n.isListed() && !m.isLocalNeed(n) && m.isTopLevel(statement) && statement.IsTypeOnly == n.isTypeOnly && statement.End <= m.findHeaderEnd() {
			return statement
		}
	}
	return nil
}

// writeImports applies the needs and the removed clauses of an existing module.
func (p *declarationPlanner) writeImports(m *Module) {
	joined := p.joinTrailingImports(m)
	anchored := map[*Import][]*need{}
	var remaining []*need
	for _, n := range p.needs[m] {
		if m.isPython() && n.isTypeOnly && n.anchor == nil {
			n.anchor = m.findTypeCheckingImport()
		}
		switch host := p.findHost(m, n); {
		case host != nil:
			joined[host] = append(joined[host], n)
		case n.anchor != nil && !p.leavesAnchor(m, n):
			anchored[n.anchor] = append(anchored[n.anchor], n)
		default:
			remaining = append(remaining, n)
		}
	}
	for _, statement := range m.Imports {
		p.writeStatement(m, statement, joined[statement], anchored[statement])
	}
	p.insertImports(m, remaining)
}

// insertImports adds new statements to the header of m.
func (p *declarationPlanner) insertImports(m *Module, needs []*need) {
	neighbors := p.listNeighbors(m)
	if len(neighbors) > 0 {
		var plain []*need
		plain, needs = m.splitGuardedNeeds(needs)
		p.insertInOrder(m, neighbors, plain)
	}
	lines := p.formatHeader(m, needs)
	if lines == "" {
		return
	}
	if len(neighbors) > 0 {
		lines = "\n" + lines
	}
	if end := m.findHeaderEnd(); end > m.findCodeStart() {
		p.insertLines(m.File, end, lines)
		return
	}
	if p.movesAllCode(m) {
		p.insertLines(m.File, m.findCodeStart(), lines)
		return
	}
	if rest := m.Content[m.findCodeStart():]; m.isPython() && len(rest) > 0 {
		lines += "\n"
	}
	p.insertLines(m.File, m.findCodeStart(), lines+"\n")
}

// movesAllCode reports whether m is a source that keeps no statement after findCodeStart.
func (p *declarationPlanner) movesAllCode(m *Module) bool {
	codeStart := m.findCodeStart()
	return p.isSource(m) && !slices.ContainsFunc(m.statementStarts, func(i int) bool {
		offset := m.tokens.SpanAt(i).Start
		return offset >= codeStart && p.findOwner(m, offset) == m
	})
}

// findCodeStart returns the start of the first statement's comment, after a
// docstring or directives such as "use client".
func (m *Module) findCodeStart() int {
	for _, i := range m.loadScopes().statementStarts {
		if m.tokens.HasKind(i, "l") || (m.tokens.HasKind(i+1, "l") && m.tokens.IsAdjacent(i+1) && m.isPython()) {
			continue
		}
		line := m.Lines().FindLineNumber(m.tokens.SpanAt(i).Start)
		if decl, ok := m.Outline().FindEnclosing(line); ok {
			line = decl.DocStart
		}
		_, licenceEnd := findLicenceHeader(m.File)
		return max(m.findDirectiveStart(line), licenceEnd)
	}
	return len(m.Content)
}

// listHeaderImports returns the imports that precede all code but conditional imports.
func (m *Module) listHeaderImports() []*Import {
	var statements []*Import
	end := m.findCodeStart()
	for _, statement := range m.Imports {
		next := m.tokens.SpanAt(m.findToken(end)).Start
		if statement.Start == next && statement.Kind != imports.Call {
			statements = append(statements, statement)
			end = expandToLines(m.File, statement.Span).End
		}
		for _, c := range m.listConditionalImports() {
			if c.Start == next && len(statements) > 0 {
				end = c.End
			}
		}
	}
	return statements
}

// findHeaderEnd returns the end of listHeaderImports.
func (m *Module) findHeaderEnd() int {
	statements := m.listHeaderImports()
	if len(statements) == 0 {
		return m.findCodeStart()
	}
	return expandToLines(m.File, statements[len(statements)-1].Span).End
}

// writeStatement removes clauses from statement, adds joined to its list, and puts
// anchored beside it.
func (p *declarationPlanner) writeStatement(m *Module, statement *Import, joined, anchored []*need) {
	kept := p.listKeptNames(statement)
	isShared := slices.ContainsFunc(m.Imports, func(other *Import) bool { return other != statement && other.Span == statement.Span })
	if isShared {
		kept = statement.Names // Python's "import a, b" stays whole.
	}
	if len(kept) == len(statement.Names) && len(joined)+len(anchored) == 0 {
		return
	}
	if len(kept) == 0 && len(anchored) == len(statement.Names) && len(p.groupByStatement(m, anchored)) == 1 && anchored[0].model == statement {
		p.replaceSpan(m.File, statement.SpecifierSpan, p.formatSpecifier(anchored[0], m))
		return
	}
	isListIntact := len(kept) > 0 && m.isInList(statement, kept[len(kept)-1]) && (m.isInList(statement, statement.Names[0]) || kept[0] == statement.Names[0])
	if isListIntact || len(kept) == len(statement.Names) {
		p.writeList(m, statement, kept, joined)
		for _, addition := range p.formatStatements(m, p.splitByKey(m, anchored), m.getIndentation(statement.Start)) {
			p.insertText(m.File, m.findTrailingCommentEnd(statement), m.getSeparator(statement)+addition)
		}
		return
	}
	var needs []*need
	for _, name := range kept {
		needs = append(needs, p.copyClause(m, clause{statement, name}))
	}
	statements := p.formatStatements(m, p.groupByStatement(m, slices.Concat(needs, joined, anchored)), m.getIndentation(statement.Start))
	switch {
	case len(statements) > 0:
		p.replaceSpan(m.File, statement.Span, strings.Join(statements, m.getSeparator(statement)))
	case m.isPython() && !m.isTopLevel(statement):
		p.removeNestedStatement(m, statement)
	default:
		p.removeStatement(m.File, statement.Span)
	}
}

// findTrailingCommentEnd returns the end of the line comment after statement, or statement.End
// if it has none or shares its line with preceding code.
func (m *Module) findTrailingCommentEnd(statement *Import) int {
	rest, _, _ := bytes.Cut(m.Content[statement.End:], []byte("\n"))
	if !trailingCommentStart.Match(rest) || !commentLine.Match(rest) || !strings.HasPrefix(m.getSeparator(statement), "\n") {
		return statement.End
	}
	return statement.End + len(bytes.TrimRight(rest, "\r"))
}

// removeNestedStatement removes a Python import, and keeps its block valid.
func (p *declarationPlanner) removeNestedStatement(m *Module, statement *Import) {
	first := m.loadScopes().findToken(statement.Start)
	if !m.tokens.HasKind(first-1, ":") {
		p.removeStatement(m.File, statement.Span)
		return
	}
	next := m.findToken(statement.End)
	for _, other := range m.Imports {
		isRemoved := len(p.listKeptNames(other)) == 0 && !slices.ContainsFunc(p.needs[m], func(n *need) bool { return n.anchor == other })
		if other.Start == m.tokens.SpanAt(next).Start && isRemoved && !m.isTopLevel(other) {
			next = m.findToken(other.End)
		}
	}
	switch {
	case m.tokens.At(next).Indent >= m.tokens.At(first).Indent && m.tokens.StartsLine(first):
		p.removeStatement(m.File, statement.Span)
	case m.isTypeChecking(statement.Start) && m.tokens.At(next).Indent == 0 && !m.tokens.IsWord(next, "else", "elif"):
		p.removeStatement(m.File, text.Span{Start: m.tokens.SpanAt(m.findStatement(statement.Start)).Start, End: statement.End})
	default:
		p.replaceSpan(m.File, statement.Span, "pass")
	}
}

// writeList keeps the layout of the list: one line, or a line for each name.
// It wraps a line that joined makes too long.
func (p *declarationPlanner) writeList(m *Module, statement *Import, kept []imports.Name, joined []*need) {
	if p.wrapExtendedList(m, statement, kept, joined) {
		return
	}
	last := kept[len(kept)-1]
	for i, name := range statement.Names {
		if name.Start < last.Start && !slices.Contains(kept, name) {
			p.replaceSpan(m.File, text.Span{Start: name.Start, End: statement.Names[i+1].Start}, "")
		}
	}
	separator := ", "
	if indentation := m.Content[expandToLines(m.File, last.Span).Start:last.Start]; len(bytes.TrimSpace(indentation)) == 0 && statement.ListSpan.End > 0 {
		separator = ",\n" + string(indentation)
	}
	var addition strings.Builder
	listed := slices.DeleteFunc(slices.Clone(kept), func(name imports.Name) bool { return !m.isInList(statement, name) })
	for _, n := range m.sortByName(joined) {
		if index := m.findSuccessor(listed, n.imported); index < len(listed) {
			p.insertText(m.File, listed[index].Start, n.formatClause()+separator)
		} else {
			addition.WriteString(separator + n.formatClause())
		}
	}
	p.replaceSpan(m.File, text.Span{Start: last.End, End: statement.Names[len(statement.Names)-1].End}, addition.String())
}
