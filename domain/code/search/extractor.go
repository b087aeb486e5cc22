package search

import (
	"bytes"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/pattern"
	"github.com/parecode/parecode/domain/code/reply"
	"github.com/parecode/parecode/domain/code/window"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/text"
)

// ChooseBlockSize returns preferredSize, or the maximum if p is multiline and so
// needs each file in one block.
func ChooseBlockSize(p *pattern.Pattern, preferredSize int) int {
	if p.IsMultiline() {
		return text.MaxBytes
	}
	return preferredSize
}

// CountBlockSize is the block size for counting matches. It fits in the CPU
// cache.
const CountBlockSize = 256 << 10

// maxClassifiedMatches is the total up to which every hit is extracted, so that
// a reply can select the rare forms.
const maxClassifiedMatches = 5000

// Extractor collects from each file only the lines from which the reply selects.
type Extractor struct {
	terms                    Terms
	budget                   reply.Budget
	width                    lineWidth
	maxHits                  int
	contextRadius            int
	labelScopes, findRelated bool
	expand                   bool
}

// NewExtractor derives per-file limits from the request's budget. ok is false if
// the reply will show no lines: the request is a listing, or files is empty or
// too long.
func NewExtractor(request Request, terms Terms, files []*File) (e Extractor, ok bool) {
	const minTokensPerFile, minTokensPerLabelledHit = 8, 4
	budget := reply.NewBudget(request.MaxTokens)
	totalMatches := sumMatchCounts(files)
	if terms.Union == nil || len(files) == 0 || len(files) > int(budget)/minTokensPerFile {
		return Extractor{}, false
	}
	e = Extractor{terms: terms, budget: budget, maxHits: budget.EstimateMaxLineCount(), contextRadius: maxAutoContextLines, findRelated: request.RelatedSymbols, expand: request.Expand}
	e.width = computeLineWidth(request.MaxBytesPerFile)
	e.labelScopes = request.Expand || request.MaxBytesPerFile > 0 || totalMatches <= int(budget)/minTokensPerLabelledHit
	if totalMatches <= maxClassifiedMatches {
		e.maxHits = maxClassifiedMatches
	} else if totalMatches > 4*int(budget) {
		e.maxHits = min(e.maxHits, int(budget)/len(files))
	}
	if request.ContextLines != nil {
		e.contextRadius = min(*request.ContextLines, budget.EstimateMaxLineCount())
	} else if request.Expand || len(files) > maxHitsWithContext {
		e.contextRadius = 0
	}
	return e, true
}

// AddBlock extracts the hits and their context from the next block of file.
// Call FinishFile after the last block.
func (e Extractor) AddBlock(file *File, block text.Block) {
	if file.contextLines == nil {
		file.contextLines = map[int]string{}
		file.contextRadius = e.contextRadius
	}
	file.patterns = e.terms.listMatchingPatterns(file.Path, block.Body, file.patterns)
	if file.reachedHitLimit {
		file.lineCount += bytes.Count(block.Body, []byte{'\n'})
		return
	}
	indexed := indexedBlock{body: block.Body, Lines: text.NewLines(block.Body), lineOffset: file.lineCount}
	firstNewHit := len(file.hits)
	file.reachedHitLimit = e.findHits(file, indexed)
	e.collectContext(file, indexed, file.hits[firstNewHit:])
	var decls outline.Outline
	if indexed.lineOffset == 0 {
		file.isGenerated = workspace.HasGeneratedMarker(block.Body)
		if e.labelScopes && block.IsLast {
			decls = labelHitScopes(file, block.Body)
		} else {
			file.hasLabels = block.IsLast && outline.SupportsLanguage(file.Name)
		}
	}
	if e.expand {
		e.collectExpansions(file, indexed, decls, file.hits[firstNewHit:])
	}
	file.lineCount += indexed.Count()
}

// FinishFile updates file.MatchCount to the count in the blocks added, since
// the file may have changed after the searcher read it.
func (e Extractor) FinishFile(file *File) {
	extractedCount := 0
	for _, h := range file.hits {
		extractedCount += h.matchCount
	}
	if file.reachedHitLimit {
		file.unreadMatchCount = max(file.MatchCount-extractedCount, 1)
	}
	file.MatchCount = extractedCount + file.unreadMatchCount
}

// indexedBlock is a block with a line index. lineOffset is the number of lines
// that precede it in the file.
type indexedBlock struct {
	text.Lines
	body       []byte
	lineOffset int
}

// findHits appends the hits in block to file, and reports whether it stopped at
// maxHits.
func (e Extractor) findHits(file *File, block indexedBlock) (isFull bool) {
	var stems []string
	for span := range e.terms.Union.ForFile(file.Path).FindMatches(block.body) {
		first := block.FindLineNumber(span.Start)
		last := block.FindLineNumber(max(span.End-1, span.Start))
		if len(file.hits) == 0 || file.hits[len(file.hits)-1].End < block.lineOffset+first {
			if len(file.hits) == e.maxHits {
				isFull = true
				break
			}
			file.hits = append(file.hits, hit{Start: block.lineOffset + first, End: block.lineOffset + first - 1})
		}
		h := &file.hits[len(file.hits)-1]
		h.matchCount++
		if h.End < block.lineOffset+last {
			for n := h.End - block.lineOffset + 1; n <= last && len(h.lines) < e.budget.EstimateMaxLineCount(); n++ {
				h.lines = append(h.lines, e.width.clipLine(block.Text(n), span.Start-block.Span(n).Start, span.End-block.Span(n).Start))
			}
			h.End = block.lineOffset + last
			h.patterns = e.terms.listMatchingPatterns(file.Path, block.body[block.Span(h.Start-block.lineOffset).Start:block.Span(last).End], nil)
		}
		line := block.Text(first)
		start := block.Span(first).Start
		spanInLine := text.Span{Start: min(span.Start-start, len(line)), End: min(span.End-start, len(line))}
		if h.matchCount == 1 {
			h.form = extractForm(line, spanInLine)
		}
		if !h.isDefinition && len(line) <= maxLineCharacters {
			h.isDefinition = outline.DeclaresName(file.Name, line, spanInLine.Start, spanInLine.End)
		}
		if e.findRelated {
			stems = addStems(stems, block.body, span)
		}
	}
	file.relatedSymbols = addRelatedSymbols(file.relatedSymbols, block.body, stems)
	return isFull
}

// collectContext copies the lines around hits, halving file.contextRadius until
// they could fit in the budget.
func (e Extractor) collectContext(file *File, block indexedBlock, hits []hit) {
	for ; file.contextRadius > 0; file.contextRadius /= 2 {
		windows := buildWindows(hits, file.contextRadius)
		lineCount := len(file.contextLines)
		for i := range windows {
			windows[i] = window.Window{Start: max(windows[i].Start-block.lineOffset, 1), End: min(windows[i].End-block.lineOffset, block.Count())}
			lineCount += windows[i].End - windows[i].Start + 1
		}
		if lineCount > e.budget.EstimateMaxLineCount() {
			continue
		}
		for _, w := range windows {
			e.copyLines(file, block, window.Window{Start: block.lineOffset + w.Start, End: block.lineOffset + w.End})
		}
		return
	}
}

// copyLines adds to file.contextLines the lines of w, which are numbered from the
// start of the file and must be in block.
func (e Extractor) copyLines(file *File, block indexedBlock, w window.Window) {
	for n := w.Start; n <= min(w.End, block.lineOffset+block.Count()); n++ {
		file.contextLines[n] = e.width.clipLine(block.Text(n-block.lineOffset), 0, 0)
	}
}

func buildWindows(hits []hit, contextLines int) []window.Window {
	windows := make([]window.Window, len(hits))
	for i, h := range hits {
		windows[i] = h.AddContext(contextLines, contextLines)
	}
	return window.Merge(windows, contextLines)
}

// labelHitScopes returns the outline from which it set the scopes.
func labelHitScopes(file *File, body []byte) outline.Outline {
	lines := make([]int, len(file.hits))
	for i, h := range file.hits {
		lines[i] = h.Start
	}
	outline := outline.Parse(file.Name, body, lines...)
	for i, h := range file.hits {
		// A single-line declaration needs no label: the hit shows all of it.
		if decl, ok := outline.FindEnclosing(h.Start); ok && decl.End > decl.Start {
			file.hits[i].scope = new(reply.NewScope(decl))
			file.hasLabels = true
		}
	}
	return outline
}

func sumMatchCounts(files []*File) (total int) {
	for _, file := range files {
		total += file.MatchCount
	}
	return total
}
