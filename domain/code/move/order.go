package move

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/parecode/parecode/domain/code/imports"
)

// importGroup is a section of a file's imports, in conventional order.
type importGroup int

const (
	futureGroup importGroup = iota
	standardGroup
	externalGroup
	workspaceGroup
	relativeGroup
)

// importKey is what import statements are sorted by.
type importKey struct {
	group importGroup
	// kindRank puts Python's "import" before "from", and "export ... from" last.
	kindRank        int
	specifier, name string
}

var kindRanks = map[imports.Kind]int{imports.ModuleImport: -1, imports.Reexport: 1}

func (m *Module) newImportKey(kind imports.Kind, specifier, target, name string) importKey {
	key := importKey{group: externalGroup, kindRank: kindRanks[kind], specifier: strings.ToLower(specifier)}
	topName, _ := imports.SplitPackageName(specifier)
	isStandard := imports.IsRuntimeModule(topName)
	if m.isPython() {
		topName, _, _ = strings.Cut(specifier, ".")
		isStandard = imports.IsPythonStandardModule(topName)
		key.name = strings.ToLower(name)
	}
	switch {
	case specifier == "__future__":
		key.group = futureGroup
	case strings.HasPrefix(specifier, "."):
		key.group = relativeGroup
	case target != "":
		key.group = workspaceGroup
	case isStandard:
		key.group = standardGroup
	}
	return key
}

func (p *declarationPlanner) getNeedKey(m *Module, n *need) importKey {
	return m.newImportKey(n.kind, p.formatSpecifier(n, m), n.target, n.imported)
}

func compareBySpecifier(a, b importKey) int {
	countDots := func(key importKey) int { return len(key.specifier) - len(strings.TrimLeft(key.specifier, ".")) }
	return cmp.Or(countDots(b)-countDots(a), cmp.Compare(a.specifier, b.specifier), cmp.Compare(a.name, b.name))
}

func compareByKind(a, b importKey) int {
	return cmp.Or(cmp.Compare(a.kindRank, b.kindRank), compareBySpecifier(a, b))
}

// splitByKey sorts needs, and groups those that share a statement.
func (p *declarationPlanner) splitByKey(m *Module, needs []*need) [][]*need {
	sorted := slices.SortedStableFunc(slices.Values(needs), func(a, b *need) int {
		keyA := p.getNeedKey(m, a)
		keyB := p.getNeedKey(m, b)
		return cmp.Or(cmp.Compare(keyA.group, keyB.group), compareByKind(keyA, keyB))
	})
	return p.groupByStatement(m, sorted)
}

// headerImport is a statement before a module's other code.
type headerImport struct {
	*Import
	key importKey
}

// listNeighbors returns the statements that stay in the header of m, and that a new
// one may precede. An import for its side effects may have to run first.
func (p *declarationPlanner) listNeighbors(m *Module) []headerImport {
	var neighbors []headerImport
	for _, statement := range m.listHeaderImports() {
		if len(statement.Names) == 0 {
			neighbors = nil
		}
		if kept := p.listKeptNames(statement); len(kept) > 0 && statement.Kind != imports.Reexport {
			neighbors = append(neighbors, headerImport{statement, m.newImportKey(statement.Kind, statement.Specifier, statement.Path, kept[0].Imported)})
		}
	}
	return neighbors
}

func selectGroup(neighbors []headerImport, group importGroup) []headerImport {
	return slices.DeleteFunc(slices.Clone(neighbors), func(other headerImport) bool { return other.key.group != group })
}

// detectOrder returns the comparison by which peers are sorted, or else one of their kinds alone.
func detectOrder(peers []headerImport) (compare func(a, b importKey) int, isSorted bool) {
	for _, compare := range []func(a, b importKey) int{compareByKind, compareBySpecifier} {
		ignoresName := func(a, b headerImport) int {
			a.key.name = b.key.name
			return compare(a.key, b.key)
		}
		if slices.IsSortedFunc(peers, ignoresName) {
			return compare, true
		}
	}
	return func(a, b importKey) int { return cmp.Compare(a.kindRank, b.kindRank) }, false
}

// leavesAnchor reports whether n belongs at its sorted position rather than beside n.anchor.
func (p *declarationPlanner) leavesAnchor(m *Module, n *need) bool {
	if n.kind == imports.Reexport || n.anchor.isWildcard() || !slices.Contains(m.listHeaderImports(), n.anchor) || m.hasComment(n.anchor) {
		return false
	}
	peers := selectGroup(p.listNeighbors(m), p.getNeedKey(m, n).group)
	_, isSorted := detectOrder(peers)
	return isSorted && len(peers) > 0 && (!m.isPython() || !n.isTypeOnly)
}

// hasComment reports whether a comment, such as a linter's directive, is on or above statement.
func (m *Module) hasComment(statement *Import) bool {
	lines := expandToLines(m.File, statement.Span)
	return m.findCommentStart(statement) < lines.Start || len(bytes.TrimSpace(m.Content[statement.End:lines.End])) > 0
}

// findCommentStart returns the start of the line comments above statement, unless they start the file.
func (m *Module) findCommentStart(statement *Import) int {
	lines := m.Lines()
	first := lines.FindLineNumber(statement.Start)
	for number := first; number > 1; number-- {
		if above := lines.Text(number - 1); !bytes.HasPrefix(above, []byte("#")) && !bytes.HasPrefix(above, []byte("//")) {
			return lines.Span(number).Start
		}
	}
	return m.findDirectiveStart(first)
}

// findDirectiveStart returns the offset of the directives that apply to the 1-based line
// from directly above it, or of line if there are none.
func (m *Module) findDirectiveStart(line int) int {
	for line > 1 && lineDirective.Match(m.Lines().Text(line-1)) {
		line--
	}
	return m.Lines().Span(line).Start
}

// insertInOrder adds needs among neighbors, which must not be empty.
func (p *declarationPlanner) insertInOrder(m *Module, neighbors []headerImport, needs []*need) {
	separator := ""
	if m.isPython() || m.hasBlankLine(neighbors[0].Start, neighbors[len(neighbors)-1].Start) {
		separator = "\n"
	}
	for group := futureGroup; group <= relativeGroup; group++ {
		members := slices.DeleteFunc(slices.Clone(needs), func(n *need) bool { return p.getNeedKey(m, n).group != group })
		peers := selectGroup(neighbors, group)
		if len(peers) == 0 && len(members) > 0 {
			p.insertGroup(m, neighbors, group, p.formatNeeds(m, members), separator)
			continue
		}
		compare, _ := detectOrder(peers)
		for _, shared := range p.splitByKey(m, members) {
			offset := m.findCommentStart(peers[0].Import)
			for _, peer := range peers {
				if compare(peer.key, p.getNeedKey(m, shared[0])) <= 0 {
					offset = expandToLines(m.File, peer.Span).End
				}
			}
			p.insertLines(m.File, offset, p.formatStatement(m, shared, "")+"\n")
		}
	}
}

// insertGroup adds the lines of a group that m lacks, after the groups that precede it.
func (p *declarationPlanner) insertGroup(m *Module, neighbors []headerImport, group importGroup, lines, separator string) {
	for _, neighbor := range slices.Backward(neighbors) {
		if neighbor.key.group < group {
			p.insertLines(m.File, expandToLines(m.File, neighbor.Span).End, separator+lines)
			return
		}
	}
	p.insertLines(m.File, m.findCommentStart(neighbors[0].Import), lines+separator)
}

func (m *Module) hasBlankLine(start, end int) bool {
	return bytes.Contains(m.Content[start:end], []byte("\n\n")) || bytes.Contains(m.Content[start:end], []byte("\n\r\n"))
}

// importsOneNamePerLine reports whether Python code repeats "from m import" instead of listing names.
func (m *Module) importsOneNamePerLine() bool {
	isRepeated := false
	for i, statement := range m.Imports {
		if !m.isPython() || len(statement.Names) > 1 {
			return false
		}
		isRepeated = isRepeated || (i > 0 && m.Imports[i-1].Specifier == statement.Specifier && m.Imports[i-1].Kind == statement.Kind && m.isTopLevel(statement))
	}
	return isRepeated
}

func compareIgnoringCase(a, b string) int { return cmp.Compare(strings.ToLower(a), strings.ToLower(b)) }

// compareByCase is the order of isort: constants, classes, then other names.
func compareByCase(a, b string) int {
	getRank := func(name string) int {
		switch {
		case len(name) > 1 && name == strings.ToUpper(name):
			return 0
		case unicode.IsUpper(rune(name[0])):
			return 1
		}
		return 2
	}
	return cmp.Or(getRank(a)-getRank(b), compareIgnoringCase(a, b))
}

// listNameOrders returns the usual orders of the names in a statement, the most usual first.
func (m *Module) listNameOrders() []func(a, b string) int {
	if m.isPython() {
		return []func(a, b string) int{compareByCase, compareIgnoringCase}
	}
	return []func(a, b string) int{compareIgnoringCase, strings.Compare}
}

// findSuccessor returns the index of the name that imported goes before. It is
// len(names) if they are not sorted.
func (m *Module) findSuccessor(names []imports.Name, imported string) int {
	for _, compare := range m.listNameOrders() {
		if slices.IsSortedFunc(names, func(a, b imports.Name) int { return compare(a.Imported, b.Imported) }) {
			index, _ := slices.BinarySearchFunc(names, imported, func(name imports.Name, target string) int { return compare(name.Imported, target) })
			return index
		}
	}
	return len(names)
}
