package search

import (
	"regexp"
	"slices"
	"sync"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/window"
)

// maxDocLineCount is the longest doc comment that is shown with its declaration.
// Longer ones are reference text, and would displace other declarations.
const maxDocLineCount = 3

// The longest type that is shown whole for a hit on a member, and on its name.
const maxTypeLineCount, maxNamedTypeLineCount = 25, 120

// expansion is the source that Request.Expand may show for the hits of one
// declaration, or for one hit outside any.
type expansion struct {
	file *File
	// hitCounts has the number of matching lines of each pattern.
	hitCounts map[string]int
	// whole is the declaration with a short doc comment, or nil if there is none or it
	// exceeds the budget. blocks is its name's line and the blocks around its hits.
	whole, blocks                []window.Window
	hasDeclaration, isDefinition bool
	// sortExpansions sets rank and relevance.
	rank      int
	relevance float64
}

var getImportRegex = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*(import|from|use|using|#\s*include|export .* from)\s|^\s*[\w ]+,$`)
})

var getTypeHeaderRegex = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[\w\s]*\b(class|interface|struct|enum|type|trait|impl|namespace)\s`)
})

// collectExpansions groups hits by their declaration in decls,
// and copies from block the lines that a reply could show.
func (e Extractor) collectExpansions(file *File, block indexedBlock, decls outline.Outline, hits []hit) {
	blockLines := window.Window{Start: block.lineOffset + 1, End: block.lineOffset + block.Count()}
	var expansions []*expansion
	byDeclaration := map[outline.Decl]*expansion{}
	for _, h := range hits {
		decl, hasDeclaration := findDocumentedDeclaration(decls, h.Start)
		isInLongDoc := hasDeclaration && h.Start < decl.Start && decl.Start-decl.DocStart > maxDocLineCount
		if isInLongDoc || (!hasDeclaration && getImportRegex().MatchString(h.lines[0])) {
			continue
		}
		current := byDeclaration[decl]
		if current == nil {
			current = &expansion{file: file, hasDeclaration: hasDeclaration, hitCounts: map[string]int{}}
			expansions = append(expansions, current)
		}
		bounds := blockLines
		if hasDeclaration {
			bounds = window.Window{Start: decl.DocStart, End: decl.End}
			if decl.Start-decl.DocStart > maxDocLineCount {
				bounds.Start = decl.Start
			}
			byDeclaration[decl] = current
			current.blocks = append(current.blocks, window.Window{Start: decl.NameLine, End: decl.NameLine})
			maxLineCount := e.budget.EstimateMaxLineCount()
			if getTypeHeaderRegex().Match(block.Text(decl.NameLine - block.lineOffset)) {
				maxLineCount = maxTypeLineCount
				if h.Contains(decl.NameLine) {
					maxLineCount = maxNamedTypeLineCount
					current.blocks = append(current.blocks, listMemberNameLines(decls, decl)...)
				}
			}
			if decl.End-decl.Start < maxLineCount {
				current.whole = []window.Window{bounds}
			}
		}
		for _, expression := range h.patterns {
			current.hitCounts[expression]++
		}
		current.isDefinition = current.isDefinition || (h.isDefinition && hasDeclaration && h.Contains(decl.NameLine))
		current.blocks = append(current.blocks, block.selectSurroundings(window.Window{Start: h.Start, End: h.Start + len(h.lines) - 1}, bounds)...)
	}
	for _, current := range expansions {
		current.blocks = window.Merge(current.blocks, 1)
		file.expansions = append(file.expansions, current)
		if !current.isDefinition && len(file.contextLines) > 2*e.budget.EstimateMaxLineCount() {
			current.whole = nil
			current.blocks = nil
		}
		for _, w := range slices.Concat(current.whole, current.blocks) {
			e.copyLines(file, block, w)
		}
	}
}

// listMemberNameLines returns the line that names each of the first direct members of owner.
func listMemberNameLines(decls outline.Outline, owner outline.Decl) (lines []window.Window) {
	const maxMemberCount = 100
	for _, decl := range decls {
		if len(lines) < maxMemberCount && decl.Depth == owner.Depth+1 && owner.Start <= decl.Start && decl.End <= owner.End {
			lines = append(lines, window.Window{Start: decl.NameLine, End: decl.NameLine})
		}
	}
	return lines
}

// findDocumentedDeclaration returns the innermost declaration that contains line,
// counting its doc comment.
func findDocumentedDeclaration(decls outline.Outline, line int) (outline.Decl, bool) {
	for _, decl := range slices.Backward(decls) {
		if decl.DocStart <= line && line <= decl.End {
			return decl, true
		}
	}
	return outline.Decl{}, false
}
