package refactor

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/edit"
	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/reply"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
)

// Block is the lines of one declaration in a file.
type Block struct {
	File *symbol.File
	outline.Decl
}

// Selector returns the file#name form that selects the block.
func (b Block) Selector() string { return reply.QuotePath(b.File.Name + "#" + b.Name) }

// NewAmbiguousBlockError lists blocks as selectors that differ even for overloads.
func NewAmbiguousBlockError(blocks []Block) error {
	var lines []string
	for _, b := range blocks[:min(len(blocks), maxListedReferences)] {
		header := text.Clip(string(bytes.TrimSpace(b.File.Lines().Text(b.NameLine))), maxQuotedBytes)
		lines = append(lines, fmt.Sprintf("%s:%d#%s  %s", reply.QuotePath(b.File.Name), b.NameLine, b.Name, header))
	}
	return fault.Conflict.Errorf("it names %d declarations. Send one of:\n%s", len(blocks), strings.Join(lines, "\n"))
}

// CheckOrigin rejects a generated or vendored block, unless the selector input names its file.
func CheckOrigin(input string, b Block) error {
	if workspace.DetectOrigin(b.File.Name, b.File.Content) == workspace.HandWritten || strings.Contains(input, path.Base(b.File.Name)) {
		return nil
	}
	return fault.Conflict.Errorf("it is in generated or vendored code. To change it anyway, send file: %s", b.Selector())
}

// IsCode tells a declaration or a member from a test block, a heading or a key.
func (b Block) IsCode() bool {
	isBlock := func(decl outline.Decl) bool { return decl.Name == b.Name && decl.NameLine == b.NameLine }
	return slices.ContainsFunc(b.File.Outline(), isBlock) || !slices.ContainsFunc(outline.ParseStructure(b.File.Name, b.File.Content), isBlock)
}

// GetSpan returns the block's whole lines, with its doc comment.
func (b Block) GetSpan() text.Span { return b.getLineSpan(b.DocStart, b.End) }

func (b Block) getLineSpan(firstLine, lastLine int) text.Span {
	return text.Span{Start: b.File.Lines().Span(firstLine).Start, End: b.File.Lines().Span(lastLine).End}
}

func (b Block) getLine(lineNumber int) string {
	if lineNumber < 1 || lineNumber > b.File.Lines().Count() {
		return ""
	}
	return string(b.File.Lines().Text(lineNumber))
}

// countBlankLines counts the blank lines from firstLine, in the direction of step.
func (b Block) countBlankLines(firstLine, step int) int {
	count := 0
	for line := firstLine; 1 <= line && line <= b.File.Lines().Count() && strings.TrimSpace(b.getLine(line)) == ""; line += step {
		count++
	}
	return count
}

func (b Block) isPython() bool { return symbol.DetectLanguage(b.File.Name) == symbol.Python }

// checkOwnsLines rejects a block whose lines contain another declaration as well.
func (b Block) checkOwnsLines() error {
	isShared := slices.ContainsFunc(outline.ParseStructure(b.File.Name, b.File.Content), func(other outline.Decl) bool {
		isMember := strings.HasPrefix(other.Name, b.Name+".") || other.Depth > b.Depth
		isSelf := other.Name == b.Name && other.NameLine == b.NameLine
		return !isSelf && !isMember && b.Start <= other.NameLine && other.NameLine <= b.End
	})
	s := newSource(b.File)
	span := b.getLineSpan(b.Start, b.End)
	first := s.findIndex(span.Start)
	next := s.findIndex(span.End)
	isShared = isShared || (s.hasToken(next) && first < next && s.getParent(first) != s.getParent(next) && s.getParent(first) != int(s.Tokens[next].PairIndex))
	for i := first; i < next && !isShared && (s.language == symbol.Go || s.language == symbol.Python); i = s.Skip(i) {
		isShared = b.Start == b.End && s.hasText(i, symbol.GetBaseName(b.Name)) && (s.HasKind(i+1, ",") || (i > first && s.HasKind(i-1, ",")))
	}
	if isShared {
		return fault.Invalid.Errorf("%s shares line %d with other code. Use oldString on the file", b.Name, b.NameLine)
	}
	return nil
}

// PlanDeletion removes the block with its doc comment, its decorators, and the
// blank lines that separated it from one neighbour.
func (b Block) PlanDeletion() (Rewrite, error) {
	if err := b.checkOwnsLines(); err != nil {
		return Rewrite{}, err
	}
	blanksBefore := b.countBlankLines(b.DocStart-1, -1)
	blanksAfter := b.countBlankLines(b.End+1, 1)
	indentation := text.GetIndentation(b.getLine(b.Start))
	previous := b.getLine(b.DocStart - 1 - blanksBefore)
	next := b.getLine(b.End + 1 + blanksAfter)
	isFirst := previous == "" || len(text.GetIndentation(previous)) < len(indentation)
	isLast := next == "" || len(text.GetIndentation(next)) < len(indentation)
	span := b.getLineSpan(b.DocStart, b.End+min(blanksBefore, blanksAfter))
	switch {
	case isLast:
		span = b.getLineSpan(b.DocStart-blanksBefore, b.End)
	case isFirst:
		span = b.getLineSpan(b.DocStart, b.End+blanksAfter)
	}
	return NewRewrite(b.File, span, "", edit.Explicit), nil
}

// PlanContent replaces the block or inserts beside it, at its indentation. A
// replacement keeps the doc comment and the decorators, unless it has its own.
func (b Block) PlanContent(operation edit.SetContent) ([]Rewrite, error) {
	if err := b.checkOwnsLines(); err != nil {
		return nil, err
	}
	content := b.indentContent(operation.Content)
	span := b.GetSpan()
	span.End = len(text.TrimLineEnd(b.File.Content[:span.End]))
	separator := strings.Repeat("\n", 1+b.countSeparatorLines(content))
	switch operation.Position {
	case edit.Before:
		return []Rewrite{NewRewrite(b.File, text.Span{Start: span.Start, End: span.Start}, content+separator, edit.Explicit)}, nil
	case edit.After:
		if end := b.GetSpan().End; end > span.End {
			return []Rewrite{NewRewrite(b.File, text.Span{Start: end, End: end}, separator[1:]+content+"\n", edit.Explicit)}, nil
		}
		return []Rewrite{NewRewrite(b.File, text.Span{Start: span.End, End: span.End}, separator+content, edit.Explicit)}, nil
	}

	snippet := newSnippet(b.File, content)
	if len(snippet.Tokens) == 0 { // It is only a comment, or its format has no lexer.
		span.Start = b.getLineSpan(b.Start, b.Start).Start
		return []Rewrite{NewRewrite(b.File, span, content, edit.Explicit)}, nil
	}
	var rewrites []Rewrite
	s := newSource(b.File)
	start := b.getLineSpan(b.Start, b.Start).Start
	docEnd := strings.LastIndexByte(content[:snippet.Tokens[0].Start], '\n') + 1
	if docEnd > 0 {
		rewrites = append(rewrites, NewRewrite(b.File, text.Span{Start: span.Start, End: start}, content[:docEnd], edit.Explicit))
	}
	content = content[docEnd:]
	first := s.findIndex(start)
	if header := s.skipDecorators(first); header > first && s.hasToken(header) && snippet.skipDecorators(0) == 0 {
		start = int(s.Tokens[header].Start)
		content = strings.TrimLeft(content, " \t")
	}
	return append(rewrites, NewRewrite(b.File, text.Span{Start: start, End: span.End}, content, edit.Explicit)), nil
}

// LosesExport reports whether operation replaces an exported JavaScript declaration
// with code that exports nothing.
func (b Block) LosesExport(operation edit.SetContent) bool {
	isExported := symbol.DetectLanguage(b.File.Name) == symbol.JavaScript && strings.HasPrefix(strings.TrimSpace(b.getLine(b.NameLine)), "export ")
	return isExported && operation.Position == edit.Instead && !strings.Contains(operation.Content, "export ")
}

// NewMemberBlock returns the block of a declaration that the outline may omit, such
// as a field, with its line comments.
func NewMemberBlock(declaration symbol.Declaration) Block {
	b := Block{File: declaration.File, Decl: declaration.Decl}
	for b.Start == b.End && strings.HasPrefix(strings.TrimSpace(b.getLine(b.DocStart-1)), "//") {
		b.DocStart--
	}
	return b
}

// countSeparatorLines returns the number of blank lines between the block and
// content that is inserted beside it.
func (b Block) countSeparatorLines(content string) int {
	blanksBefore := b.countBlankLines(b.DocStart-1, -1)
	blanksAfter := b.countBlankLines(b.End+1, 1)
	isTopLevel := text.GetIndentation(b.getLine(b.Start)) == ""
	isOneLine := b.Start == b.End && !strings.Contains(content, "\n")
	switch {
	case isOneLine && (!isTopLevel || blanksBefore+blanksAfter == 0) && (blanksBefore == 0 || blanksAfter == 0) && !strings.Contains(content, "{"):
		return 0
	case b.isPython() && isTopLevel && max(blanksBefore, blanksAfter) != 1:
		return 2
	default:
		return 1
	}
}

// skipDecorators returns the first token from i that is not part of a decorator,
// an annotation or an attribute.
func (s *source) skipDecorators(i int) int {
	for {
		switch {
		case s.HasKind(i, "@") && s.HasKind(i+1, "w") && !s.hasText(i+1, "interface"):
			i += 2
			for s.HasKind(i, ".:") && s.HasKind(i+1, "w") {
				i += 2
			}
			if s.HasKind(i, "(") && !s.StartsLine(i) {
				i = s.Skip(i)
			}
		case s.HasKind(i, "#") && s.HasKind(i+1, "["):
			i = s.Skip(i + 1)
		case s.HasKind(i, "[") && (s.language == "cs" || s.language == "c"):
			i = s.Skip(i)
		default:
			return i
		}
	}
}

// indentContent returns content at the block's indentation, without blank lines
// around it. The inner lines of a string are data, and stay as they are.
func (b Block) indentContent(content string) string {
	content = strings.TrimRight(strings.ReplaceAll(content, "\r\n", "\n"), " \t\n")
	leadingBlanks := content[:len(content)-len(strings.TrimLeft(content, " \t\n"))]
	content = content[strings.LastIndexByte(leadingBlanks, '\n')+1:]
	indentation := text.GetIndentation(b.getLine(b.Start))
	ownIndentation := text.GetIndentation(content)
	lastLine := content[strings.LastIndexByte(content, '\n')+1:]
	if ownIndentation == "" && indentation != "" && strings.HasPrefix(lastLine, indentation+"}") {
		return indentation + content // It was copied from its first token on.
	}
	snippet := newSnippet(b.File, content)
	ownUnit := snippet.findIndentUnit()
	unit := newSource(b.File).findIndentUnit()
	var output strings.Builder
	offset := 0
	for line := range strings.Lines(content) {
		i := snippet.findIndex(offset)
		isDocstring := b.isPython() && snippet.StartsLine(i) && snippet.HasKind(i-1, ":")
		isInString := snippet.HasKind(i, "l") && int(snippet.Tokens[i].Start) < offset && !isDocstring
		offset += len(line)
		if !isInString && strings.TrimSpace(line) != "" {
			line = indentation + convertIndentation(strings.TrimPrefix(line, ownIndentation), ownUnit, unit)
		}
		output.WriteString(line)
	}
	return output.String()
}
