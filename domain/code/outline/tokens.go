package outline

import (
	"bytes"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/common/text"
)

// The kinds of a Token that are not a punctuation byte. They are letters, so
// that a string can list a set of kinds.
const (
	WordToken    = wordToken
	LiteralToken = literalToken
	// AttributeToken is the name of a JSX attribute or intrinsic element.
	AttributeToken = attributeToken
	// InvalidToken is an unmatched bracket or an unterminated literal.
	InvalidToken = invalidToken
	FatArrow     = fatArrow
)

// Token is a word, a literal or a punctuation mark. Comments and preprocessor
// directives have no tokens. The delimiters of an interpolation and of a JSX
// element have the kinds '(' and ')'.
type Token struct {
	// Start and End are byte offsets.
	Start, End int32
	// PairIndex is the index of a bracket's matching bracket.
	PairIndex int32
	// Indent is the indentation of the token's line.
	Indent      int16
	Kind        byte
	IsLineStart bool
}

// Tokenize returns the tokens of body, the decoded text of the file at filePath.
// It returns nil for an unsupported language, and beyond the lexer's limits.
func Tokenize(filePath string, body []byte) []Token {
	source := scanSource(filePath, body)
	if source == nil {
		return nil
	}
	var tokens []Token
	for _, segment := range source.segments {
		base := int32(len(tokens))
		tokens = slices.Grow(tokens, len(segment.tokens))
		for i, t := range segment.tokens {
			if t.kind == wordToken {
				t.start = int32(segment.getIdentifierSpan(i).Start)
			}
			tokens = append(tokens, Token{Start: t.start, End: t.end, PairIndex: base + t.pairIndex, Indent: t.indent, Kind: t.kind, IsLineStart: t.isLineStart})
		}
	}
	return tokens
}

// scannedSource is the code of one file. Only a component has several segments.
type scannedSource struct {
	*language
	segments []scannedSegment
}

type scannedSegment struct {
	text.Span
	*lexer
}

// scanSource returns nil for an unsupported language, and beyond the lexer's limits.
func scanSource(filePath string, body []byte) *scannedSource {
	extension := getExtension(filePath)
	source := &scannedSource{language: detectLanguage(filePath)}
	spans := []text.Span{{Start: len(body) - len(bytes.TrimPrefix(body, []byte("\uFEFF"))), End: len(body)}}
	if IsComponent(filePath) {
		source.language = detectLanguage(".ts")
		spans = findScriptSpans(body)
	}
	if source.language == nil || len(body) > maxFileBytes {
		return nil
	}
	allowsJSX := source.family == scriptLike && !IsComponent(filePath) && !strings.HasSuffix(extension, "ts")
	for _, span := range spans {
		l := scanDetailed(source.language, body, span, allowsJSX)
		if l.hasBrokenJSX {
			l = scanDetailed(source.language, body, span, false)
		}
		if !l.isDetailed {
			return nil
		}
		source.segments = append(source.segments, scannedSegment{Span: span, lexer: l})
	}
	return source
}

// scanDetailed scans span of body. The result's isDetailed is false if span
// exceeds maxTokens.
func scanDetailed(lang *language, body []byte, span text.Span, allowsJSX bool) *lexer {
	l := &lexer{language: lang, body: body[:span.End], offset: span.Start, isDetailed: true, allowsJSX: allowsJSX}
	return l.scanAll(lang.startsInMarkup)
}

// recordSkippedCode notes that body[start:l.offset] is code without tokens.
func (l *lexer) recordSkippedCode(start int) {
	if l.isDetailed {
		l.skippedCode = append(l.skippedCode, text.Span{Start: start, End: l.offset})
	}
}

// scanSkippedCode scans one of l.skippedCode, with directives as ordinary tokens.
func (l *lexer) scanSkippedCode(span text.Span) *lexer {
	lang := *l.language
	lang.specialStarts = strings.ReplaceAll(lang.specialStarts, "#", "")
	return scanDetailed(&lang, l.body, span, false)
}

// applyStringPrefix drops the prefix token of a Python string, and enables the
// interpolations of an f-string or t-string.
func (l *lexer) applyStringPrefix(q stringSyntax) stringSyntax {
	last := len(l.tokens) - 1
	if !l.isDetailed || l.family != pythonLike || l.getKind(last) != wordToken || int(l.tokens[last].end) != l.offset {
		return q
	}
	prefix := strings.ToLower(string(l.getText(last)))
	if len(prefix) > 2 || strings.Trim(prefix, "rbuft") != "" {
		return q
	}
	l.atLineStart = l.tokens[last].isLineStart
	l.tokens = l.tokens[:last]
	if strings.ContainsAny(prefix, "ft") {
		q.interpolation = "{"
	}
	return q
}

// scanInterpolation emits the bracketed code at l.offset, in parentheses. If
// hasFormat is set, it stops before a conversion or a format specifier.
func (l *lexer) scanInterpolation(hasFormat bool) {
	opener := len(l.tokens)
	enclosing := l.openBrackets
	indent := l.indent
	l.openBrackets = enclosing[len(enclosing):]
	l.interpolationDepth++
	l.scanPunctuation(l.peekByte(0))
	for len(l.openBrackets) > 0 && l.offset < len(l.body) && len(l.tokens) < maxTokens {
		isConversion := l.family == pythonLike && l.peekByte(0) == '!' && l.peekByte(1) != '='
		if hasFormat && len(l.openBrackets) == 1 && (l.peekByte(0) == ':' || isConversion) {
			break
		}
		l.scanNext()
	}
	if len(l.openBrackets) > 0 || int(l.tokens[opener].pairIndex) != len(l.tokens)-1 {
		l.emitToken(')', l.offset)
	}
	l.pairAsParentheses(opener)
	l.interpolationDepth--
	l.openBrackets = enclosing
	l.indent = indent
	l.atLineStart = false
}

// pairAsParentheses pairs the token at opener with the last token.
func (l *lexer) pairAsParentheses(opener int) {
	closer := len(l.tokens) - 1
	l.tokens[opener].kind = '('
	l.tokens[opener].pairIndex = int32(closer)
	l.tokens[closer].kind = ')'
	l.tokens[closer].pairIndex = int32(opener)
}

// hasSigils reports whether "$" precedes a variable's name, also in a string.
func (l *language) hasSigils() bool {
	return l.startsInMarkup || l.family == shellLike || strings.HasPrefix(l.extensions, ".kt") || l.extensions == ".dart"
}

func (l *language) isRust() bool { return l.extensions == ".rs" }
