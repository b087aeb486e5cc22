package move

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/edit"
	"github.com/parecode/parecode/domain/code/refactor"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/common/text"
)

// editor collects the changes of a Plan.
type editor struct {
	Request
	plan    Plan
	splices map[*symbol.File][]splice
	// listNotes become Plan.Notes in buildPlan.
	listNotes []listNote
}

// listNote is a line of the receipt with a list of names between prefix and suffix.
type listNote struct {
	prefix, suffix string
	names          []string
}

type splice struct {
	text.Span
	replacement string
	// removesLines makes the splice take the blank lines on one side of it.
	removesLines bool
	precedence   edit.Precedence
}

func newEditor(request Request) *editor {
	return &editor{Request: request, plan: Plan{NewFiles: map[string]string{}}, splices: map[*symbol.File][]splice{}}
}

func (e *editor) addConflict(format string, args ...any) {
	e.plan.Conflicts = appendUnique(e.plan.Conflicts, fmt.Sprintf(format, args...))
}

func (e *editor) addNote(format string, args ...any) {
	e.plan.Notes = appendUnique(e.plan.Notes, fmt.Sprintf(format, args...))
}

// addListNote adds name to the one note that has prefix and suffix.
func (e *editor) addListNote(prefix, name, suffix string) {
	index := slices.IndexFunc(e.listNotes, func(note listNote) bool { return note.prefix == prefix && note.suffix == suffix })
	if index < 0 {
		index = len(e.listNotes)
		e.listNotes = append(e.listNotes, listNote{prefix: prefix, suffix: suffix})
	}
	e.listNotes[index].names = appendUnique(e.listNotes[index].names, name)
}

func appendUnique[T comparable](items []T, item T) []T {
	if slices.Contains(items, item) {
		return items
	}
	return append(items, item)
}

// renderSpan returns the text of span with the call's other rewrites.
func (e *editor) renderSpan(file *symbol.File, span text.Span) string {
	return e.OtherRewrites.RenderParts([]refactor.Part{{File: file, Source: span}})
}

func (e *editor) replaceSpan(file *symbol.File, span text.Span, replacement string) {
	if replacement != e.renderSpan(file, span) {
		e.splices[file] = append(e.splices[file], splice{Span: span, replacement: replacement, precedence: edit.Fallback})
	}
}

// insertText takes the position of removed lines that end at offset.
func (e *editor) insertText(file *symbol.File, offset int, insertion string) {
	for i, s := range e.splices[file] {
		if s.removesLines && s.End == offset && s.precedence != edit.Explicit {
			e.splices[file][i].removesLines = false
			e.splices[file][i].replacement = insertion
			return
		}
	}
	e.splices[file] = append(e.splices[file], splice{Start: offset, End: offset, replacement: insertion, precedence: edit.Derived})
}

// insertLines inserts whole lines at offset, which starts a line or ends the file.
func (e *editor) insertLines(file *symbol.File, offset int, lines string) {
	if offset > 0 && file.Content[offset-1] != '\n' {
		lines = "\n" + lines
	}
	e.insertText(file, offset, lines)
}

// appendBlocks adds blocks, which are whole lines, each after separator.
func (e *editor) appendBlocks(file *symbol.File, blocks []string, separator string) {
	if len(blocks) == 0 {
		return
	}
	addition := strings.Join(blocks, separator)
	end := len(bytes.TrimRight(file.Content, " \t\r\n"))
	if end > 0 {
		end = expandToLines(file, text.Span{Start: end - 1, End: end}).End
		addition = separator + addition
		if file.Content[end-1] != '\n' {
			addition = "\n" + addition
		}
	}
	e.splices[file] = append(e.splices[file], splice{Start: end, End: len(file.Content), replacement: addition, precedence: edit.Derived})
}

func expandToLines(file *symbol.File, span text.Span) text.Span {
	lines := file.Lines()
	return text.Span{Start: lines.Span(lines.FindLineNumber(span.Start)).Start, End: lines.Span(lines.FindLineNumber(span.End - 1)).End}
}

// removeStatement removes span, with its lines if they have no other code.
func (e *editor) removeStatement(file *symbol.File, span text.Span) {
	lines := expandToLines(file, span)
	before := bytes.TrimSpace(file.Content[lines.Start:span.Start])
	after := bytes.TrimSpace(file.Content[span.End:lines.End])
	if len(before) == 0 && (len(after) == 0 || after[0] == '#' || bytes.HasPrefix(after, []byte("//"))) {
		e.splices[file] = append(e.splices[file], splice{Span: lines, removesLines: true, precedence: edit.Fallback})
		return
	}
	span.End = lines.End - len(bytes.TrimLeft(file.Content[span.End:lines.End], "; \t"))
	e.replaceSpan(file, span, "")
}

// extractLines removes the lines of span, and returns them with the changes made
// to them so far. The result has LF line endings, and a final one.
func (e *editor) extractLines(file *symbol.File, span text.Span) string {
	var output strings.Builder
	var remaining []splice
	offset := span.Start
	for _, s := range sortSplices(e.splices[file]) {
		precedesSpan := s.End == span.Start && strings.HasSuffix(s.replacement, "\n")
		if precedesSpan || s.Start < offset || s.Start >= span.End || s.End > span.End {
			remaining = append(remaining, s)
			continue
		}
		output.WriteString(e.renderSpan(file, text.Span{Start: offset, End: s.Start}))
		output.WriteString(s.replacement)
		offset = s.End
	}
	output.WriteString(e.renderSpan(file, text.Span{Start: offset, End: span.End}))
	e.splices[file] = append(remaining, splice{Span: span, removesLines: true, precedence: edit.Explicit})
	return strings.TrimSuffix(strings.ReplaceAll(output.String(), "\r\n", "\n"), "\n") + "\n"
}

// createFile adds a file with the line endings of model.
func (e *editor) createFile(filePath, content string, model *symbol.File) {
	content = strings.ReplaceAll(content, "\r\n", "\n")
	if bytes.Contains(model.Content, []byte("\r\n")) {
		content = strings.ReplaceAll(content, "\n", "\r\n")
	}
	e.plan.NewFiles[filePath] = content
}

func sortSplices(splices []splice) []splice {
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	return splices
}

func (e *editor) buildPlan() Plan {
	for _, note := range e.listNotes {
		e.addNote("%s%s%s", note.prefix, text.FormatList(note.names, maxListedNames), note.suffix)
	}
	for _, file := range slices.SortedFunc(maps.Keys(e.splices), func(a, b *symbol.File) int { return cmp.Compare(a.Path, b.Path) }) {
		for _, s := range mergeSplices(file.Content, sortSplices(e.splices[file])) {
			replacement := strings.ReplaceAll(s.replacement, "\r\n", "\n")
			rewrite := refactor.NewRewrite(file, s.Span, replacement, s.precedence)
			rewrite.IsStandalone = s.Start == s.End
			e.plan.Rewrites = append(e.plan.Rewrites, rewrite)
		}
	}
	return e.plan
}

// mergeSplices extends the removals among the sorted splices over blank lines, and
// joins the splices that touch.
func mergeSplices(content []byte, splices []splice) []splice {
	splices = joinSplices(splices, func(a, b splice) bool {
		return a.removesLines && b.removesLines && len(bytes.TrimSpace(content[min(a.End, b.Start):b.Start])) == 0
	})
	for i, s := range splices {
		if !s.removesLines {
			continue
		}
		bounds := text.Span{End: len(content)}
		if i > 0 {
			bounds.Start = min(splices[i-1].End, s.Start)
		}
		if i+1 < len(splices) {
			bounds.End = max(splices[i+1].Start, s.End)
		}
		before := content[bounds.Start:s.Start]
		before = before[len(bytes.TrimRight(before, "\r\n")):]
		if s.Start > len(before) && content[s.Start-len(before)-1] != '\n' {
			before = before[bytes.IndexByte(before, '\n')+1:]
		}
		after := content[s.End:bounds.End]
		after = after[:len(after)-len(bytes.TrimLeft(after, "\r\n"))]
		followsBlankLine := i > 0 && splices[i-1].End == s.Start && strings.HasSuffix(splices[i-1].replacement, "\n\n")
		switch {
		case len(bytes.TrimSpace(content[s.End:])) == 0:
			splices[i].Span = text.Span{Start: s.Start - len(before), End: s.End + len(after)}
		case (s.Start == 0 && i == 0) || followsBlankLine || len(after) <= len(before):
			splices[i].End += len(after)
		default:
			splices[i].Start -= len(before)
		}
	}
	return joinSplices(splices, func(a, b splice) bool { return b.Start <= a.End })
}

func joinSplices(splices []splice, shouldJoin func(a, b splice) bool) []splice {
	var joined []splice
	for _, s := range splices {
		if len(joined) == 0 || !shouldJoin(joined[len(joined)-1], s) {
			joined = append(joined, s)
			continue
		}
		last := &joined[len(joined)-1]
		last.End = max(last.End, s.End)
		last.replacement += s.replacement
		last.precedence = min(last.precedence, s.precedence)
	}
	return joined
}

func containsOffset(span text.Span, offset int) bool {
	return span.Start <= offset && offset < span.End
}
