package symbol

import (
	"maps"
	"slices"
	"strconv"

	"github.com/parecode/parecode/domain/code/reply"
	"github.com/parecode/parecode/domain/common/text"
)

const (
	// maxOmittedLines bounds the line numbers that are listed for one file.
	maxOmittedLines = 12
	// maxLineBytes is the length past which a line is clipped around its reference.
	maxLineBytes = 200
)

var lineClip = text.ClipOptions{MarginBefore: 60, MarginAfter: 60, MinBytes: maxLineBytes, MaxBytes: maxLineBytes}

// Excerpt is what a reply shows of one file.
type Excerpt struct {
	File  string       `json:"file"`
	Lines []reply.Line `json:"lines,omitempty"`
	// OmittedLines have a reference that did not fit.
	OmittedLines []int `json:"omittedLines,omitempty"`
}

// excerptBuilder collects lines by file, in the order that files are first added.
type excerptBuilder struct {
	files   []*File
	shown   map[*File]map[int]reply.Line
	omitted map[*File][]int
}

func newExcerptBuilder() *excerptBuilder {
	return &excerptBuilder{shown: map[*File]map[int]reply.Line{}, omitted: map[*File][]int{}}
}

func (b *excerptBuilder) addFile(file *File) map[int]reply.Line {
	if b.shown[file] == nil {
		b.shown[file] = map[int]reply.Line{}
		b.files = append(b.files, file)
	}
	return b.shown[file]
}

func (b *excerptBuilder) addLine(file *File, number int, focus text.Span) {
	lines := b.addFile(file)
	if _, isShown := lines[number]; isShown {
		return
	}
	source := file.Lines().Text(number)
	line := reply.Line{Number: number, Text: string(source)}
	if len(source) > maxLineBytes {
		line.Text = text.ClipAround(source, focus, lineClip)
	}
	lines[number] = line
}

func (b *excerptBuilder) addReference(r Reference) {
	lineStart := r.File.Lines().Span(r.Line()).Start
	b.addLine(r.File, r.Line(), text.Span{Start: r.Start - lineStart, End: r.End - lineStart})
}

func (b *excerptBuilder) addBody(d Declaration) {
	for number := d.Decl.DocStart; number <= d.Decl.End; number++ {
		b.addLine(d.File, number, text.Span{})
	}
}

func (b *excerptBuilder) omitReference(r Reference) {
	if _, isShown := b.addFile(r.File)[r.Line()]; !isShown {
		b.omitted[r.File] = append(b.omitted[r.File], r.Line())
	}
}

// buildExcerpts sorts each file's lines. With showLabels, a line that starts a
// run of lines in another declaration gets that declaration's label.
func (b *excerptBuilder) buildExcerpts(showLabels bool) []Excerpt {
	var excerpts []Excerpt
	for _, file := range b.files {
		excerpt := Excerpt{File: file.Name, OmittedLines: slices.Compact(slices.Sorted(slices.Values(b.omitted[file])))}
		var label reply.Scope
		for _, number := range slices.Sorted(maps.Keys(b.shown[file])) {
			line := b.shown[file][number]
			_, followsShownLine := b.shown[file][number-1]
			decl, isEnclosed := file.Outline().FindEnclosing(number)
			// A declaration of one line is its own label.
			needsLabel := showLabels && isEnclosed && !followsShownLine && decl.Start < decl.End
			if needsLabel && reply.NewScope(decl) != label {
				label = reply.NewScope(decl)
				line.Scope = new(label)
			}
			excerpt.Lines = append(excerpt.Lines, line)
		}
		excerpts = append(excerpts, excerpt)
	}
	return excerpts
}

func writeExcerpts(w *reply.Writer, excerpts []Excerpt) {
	for _, excerpt := range excerpts {
		var numbers []string
		for _, number := range excerpt.OmittedLines {
			numbers = append(numbers, strconv.Itoa(number))
		}
		omitted := "lines " + text.FormatList(numbers, maxOmittedLines)
		if len(excerpt.Lines) == 0 {
			w.WriteText(reply.QuotePath(excerpt.File), " ", omitted)
			continue
		}
		w.WriteText(reply.QuotePath(excerpt.File))
		w.WriteLines(excerpt.Lines)
		if len(numbers) > 0 {
			w.WriteText("+omitted, ", omitted)
		}
	}
}

// selectBodies returns, in order, those of declarations whose source fits in
// maxTokens together. It skips one that an earlier one contains.
func selectBodies(declarations []Declaration, maxTokens int) []Declaration {
	var selected []Declaration
	for _, d := range declarations {
		isShown := slices.ContainsFunc(selected, func(other Declaration) bool {
			return other.File == d.File && other.Decl.Start <= d.Decl.Start && d.Decl.End <= other.Decl.End
		})
		if isShown || d.Decl.End-d.Decl.Start > reply.Budget(maxTokens).EstimateMaxLineCount() {
			continue
		}
		builder := newExcerptBuilder()
		builder.addBody(d)
		var w reply.Writer
		writeExcerpts(&w, builder.buildExcerpts(true))
		if cost := w.EstimateTokens(); cost <= maxTokens {
			maxTokens -= cost
			selected = append(selected, d)
		}
	}
	return selected
}
