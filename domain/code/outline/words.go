package outline

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/parecode/parecode/domain/code/notebook"
	"github.com/parecode/parecode/domain/common/text"
)

// WordClass says what kind of text contains a word.
type WordClass int

const (
	// Code includes the interpolations of a string.
	Code WordClass = iota
	// Comment includes Python docstrings.
	Comment
	// String is a string or regex literal, or JSX text.
	String
	// Template is markup that may contain code which the lexer does not read,
	// such as the template of a Vue or Svelte component.
	Template
)

// Word is a whole identifier in a source file.
type Word struct {
	text.Span
	Class WordClass
	// IsImport is set within an import or re-export statement.
	IsImport bool
	// IsCall is set if an argument list follows, also after type arguments.
	IsCall bool
	// Receiver is the expression before the ".", "?.", "->" or "::" that precedes
	// the word. It is empty if there is none.
	Receiver text.Span
}

// FindWords returns, in order, each whole-word appearance of one of names in
// body, the decoded text of the file at filePath. With nil names it returns every
// identifier of class Code. Words are String in an unsupported language, and
// Template in a notebook or a source file that exceeds the lexer's limits.
func FindWords(filePath string, body []byte, names []string) []Word {
	words := append(scanWords(filePath, body, names), findStoreSubscriptions(filePath, body, names)...)
	slices.SortStableFunc(words, func(a, b Word) int { return a.Start - b.Start })
	return words
}

func scanWords(filePath string, body []byte, names []string) []Word {
	source := scanSource(filePath, body)
	finder := wordFinder{source: source, body: body}
	if names != nil {
		finder.names = make(map[string]bool, len(names))
		for _, name := range names {
			finder.names[name] = true
		}
	}
	if source == nil {
		class := String
		if SupportsLanguage(filePath) || notebook.HasExtension(filePath) {
			class = Template
		}
		finder.addText(text.Span{End: len(body)}, class)
		return finder.words
	}
	offset := 0
	for _, segment := range source.segments {
		finder.addText(text.Span{Start: offset, End: segment.Start}, Template)
		finder.addStream(segment.lexer, segment.Start)
		offset = segment.End
	}
	finder.addText(text.Span{Start: offset, End: len(body)}, Template)
	return finder.words
}

type wordFinder struct {
	source *scannedSource
	body   []byte
	names  map[string]bool // nil selects the identifiers of class Code
	words  []Word
}

// addStream adds the words of l.body[offset:].
func (f *wordFinder) addStream(l *lexer, offset int) {
	skipped := l.skippedCode
	addGap := func(end int) {
		for ; len(skipped) > 0 && skipped[0].Start < end; skipped = skipped[1:] {
			f.addText(text.Span{Start: offset, End: skipped[0].Start}, Comment)
			f.addStream(l.scanSkippedCode(skipped[0]), skipped[0].Start)
			offset = skipped[0].End
		}
		f.addText(text.Span{Start: offset, End: end}, Comment)
	}
	operandStarts := l.findOperandStarts()
	importEnd := 0
	for i, token := range l.tokens {
		addGap(int(token.start))
		offset = int(token.end)
		if token.kind != wordToken && token.kind != attributeToken {
			f.addText(l.getSpan(i), l.classifyLiteral(i))
			continue
		}
		if i >= importEnd {
			importEnd = l.findImportEnd(i)
		}
		span := l.getIdentifierSpan(i)
		if !f.isSelected(span, Code) {
			continue
		}
		word := Word{Span: span, IsImport: i < importEnd, IsCall: l.isCalled(i)}
		if last := l.findReceiverEnd(i); last >= 0 {
			word.Receiver = text.Span{Start: int(l.tokens[operandStarts[last]].start), End: int(l.tokens[last].end)}
		}
		f.words = append(f.words, word)
	}
	addGap(len(l.body))
}

func (f *wordFinder) isSelected(span text.Span, class WordClass) bool {
	if f.names == nil {
		return class == Code && span.End > span.Start
	}
	return f.names[string(f.body[span.Start:span.End])]
}

// addText adds the words of span, which contains no identifier token.
func (f *wordFinder) addText(span text.Span, class WordClass) {
	hasSigils := f.source != nil && f.source.hasSigils()
	if f.names == nil && (class != String || !hasSigils) {
		return
	}
	for offset := span.Start; offset < span.End; {
		word := text.Span{Start: offset, End: findTextWordEnd(f.body[:span.End], offset, hasSigils)}
		offset = max(word.End, offset+1)
		if word.End == word.Start {
			// The "n" of "\nname" is not part of a word.
			if class == String && f.source != nil && f.body[word.Start] == '\\' && offset < span.End && strings.IndexByte(`nrt\`, f.body[offset]) >= 0 {
				offset++
			}
			continue
		}
		wordClass := class
		if class == String && f.source != nil {
			wordClass = f.source.classifyStringWord(f.body[span.Start:word.Start], f.body[word.End:span.End])
		}
		if f.isSelected(word, wordClass) {
			f.words = append(f.words, Word{Span: word, Class: wordClass})
		}
	}
}

// findTextWordEnd returns the end of the word of prose that starts at offset.
// Unlike in code, non-ASCII punctuation ends it.
func findTextWordEnd(body []byte, offset int, excludesDollar bool) int {
	for offset < len(body) && wordBytes[body[offset]] && (body[offset] != '$' || !excludesDollar) {
		r, size := utf8.DecodeRune(body[offset:])
		if r >= utf8.RuneSelf && !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) {
			break
		}
		offset += size
	}
	return offset
}

// classifyStringWord detects the interpolations that have no brackets, or that
// only some functions expand. before and after are the rest of the literal.
func (s *scannedSource) classifyStringWord(before, after []byte) WordClass {
	endsWith := func(suffix string) bool { return bytes.HasSuffix(before, []byte(suffix)) }
	switch {
	case s.hasSigils() && (endsWith("$") || endsWith("${")) && !endsWith(`\$`):
		return Code
	case s.startsInMarkup && (endsWith("->") || endsWith("::")):
		return Template
	case s.isRust() && endsWith("{") && !endsWith("{{") && len(after) > 0 && (after[0] == '}' || after[0] == ':'):
		return Template
	}
	return String
}

// classifyLiteral returns the class of the words in token i.
func (s *tokenStream) classifyLiteral(i int) WordClass {
	if !s.hasKind(i, "lb") {
		return String
	}
	literal := s.getText(i)
	isStatement := s.startsLine(i) && s.startsLine(i+1) && !s.hasKind(i-1, ",([{=") && !s.hasKind(i+1, ",)]}")
	isTripleQuoted := bytes.HasSuffix(literal, []byte(`"""`)) || bytes.HasSuffix(literal, []byte("'''"))
	switch {
	case s.family == pythonLike && isStatement && isTripleQuoted:
		return Comment
	case s.getKind(i) == invalidToken:
		return Template // an unterminated literal may have consumed code
	case s.family == rubyLike && bytes.Contains(literal, []byte("#{")):
		return Template
	case s.family == shellLike && bytes.Contains(literal, []byte("$(")):
		return Template
	case s.family == javaLike && isTripleQuoted && bytes.HasSuffix(s.body[:s.tokens[i].start], []byte("$")):
		return Template
	}
	return String
}
