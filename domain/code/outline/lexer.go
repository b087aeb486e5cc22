package outline

import (
	"bytes"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/parecode/parecode/domain/common/text"
)

// Token kinds. Any other token is one punctuation byte, which is also its kind.
// The values are letters so that hasKind can take a set of kinds as a string.
const (
	noToken        = 0
	wordToken      = 'w'
	literalToken   = 'l'
	attributeToken = 'x' // the name of a JSX attribute or intrinsic element
	invalidToken   = 'b' // an unmatched bracket or an unterminated literal
	doubleColon    = 'c' // ::
	fatArrow       = 'a' // =>
	thinArrow      = 'r' // ->
	doubleEquals   = 'e' // ==
)

type lexeme struct {
	start, end  int32
	pairIndex   int32 // for a bracket, the index of the matching bracket
	indent      int16 // the indentation of its line
	kind        byte
	isLineStart bool // it is the first token on its line
}

// macro is a #define.
type macro struct{ name, extent text.Span }

type lexer struct {
	tokenStream
	offset             int
	lineStart          int
	indent             int16
	atLineStart        bool    // no token yet on this line
	openBrackets       []int32 // token indexes of the unclosed brackets
	interpolationDepth int     // number of strings that enclose offset
	heredocs           [][]byte
	conditionalDepths  []int // len(openBrackets) at each enclosing #if

	// isDetailed makes the lexer emit the tokens of interpolations and JSX, which
	// an outline does not need.
	isDetailed   bool
	allowsJSX    bool
	hasBrokenJSX bool
	closingTags  map[string]bool // the names that follow "</" in body
	skippedCode  []text.Span     // preprocessor directives and skipped branches
}

// wordBytes marks the bytes of identifiers, including every non-ASCII byte.
var wordBytes = func() (isWordByte [256]bool) {
	for c := range isWordByte {
		isWordByte[c] = c >= 0x80 || c == '_' || c == '$' || isDigit(byte(c)) || ('a' <= c|0x20 && c|0x20 <= 'z')
	}
	return isWordByte
}()

// IsIdentifierByte reports whether c can be part of an identifier. It is true for
// every non-ASCII byte, so a run of such bytes splits no UTF-8 sequence.
func IsIdentifierByte(c byte) bool { return wordBytes[c] }

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isSpace(c byte) bool  { return c == ' ' || c == '\t' || c == '\n' || c == '\r' || c == noToken }
func isOpener(c byte) bool { return c == '(' || c == '[' || c == '{' }
func isCloser(c byte) bool { return c == ')' || c == ']' || c == '}' }

func getCloser(opener byte) byte { return ")]}>"[strings.IndexByte("([{<", opener)] }

// tokenize scans body, which starts outside the code if inMarkup is true. The
// result has no tokens if body exceeds maxTokens.
func tokenize(lang *language, body []byte, inMarkup bool) *lexer {
	l := &lexer{language: lang, body: body}
	return l.scanAll(inMarkup)
}

// scanAll scans from l.offset to the end of l.body.
func (l *lexer) scanAll(inMarkup bool) *lexer {
	l.tokens = make([]lexeme, 0, min((len(l.body)-l.offset)/6+8, maxTokens))
	l.startLine()
	if inMarkup {
		l.skipMarkup()
	}
	for l.offset < len(l.body) {
		if len(l.tokens) >= maxTokens {
			return &lexer{language: l.language}
		}
		l.scanNext()
	}
	return l
}

// scanNext consumes one token, comment or whitespace byte.
func (l *lexer) scanNext() {
	c := l.body[l.offset]
	switch {
	case c == '\n':
		l.offset++
		l.skipHeredocs()
		l.startLine()
	case c <= ' ':
		l.offset++
	case l.literalStarts[c] && l.scanLiteralOrComment(c):
	case isDigit(c):
		l.emitToken(literalToken, l.findWordEnd(l.offset))
	case l.measureUnicodeSpace(l.offset) > 0:
		l.offset += l.measureUnicodeSpace(l.offset)
	case wordBytes[c]:
		l.emitToken(wordToken, l.findWordEnd(l.offset))
	case c == '\\':
		l.skipEscape()
	case c == '<' && l.allowsJSX && l.startsElement():
		l.scanElement()
	default:
		l.scanPunctuation(c)
	}
}

// scanLiteralOrComment consumes the literal or comment that starts with c, the
// byte at l.offset. It reports whether one starts there.
func (l *lexer) scanLiteralOrComment(c byte) bool {
	if strings.IndexByte(l.specialStarts, c) >= 0 && l.scanSpecial(l) {
		return true
	}
	return l.skipComment() || l.scanQuoted()
}

func (l *lexer) startLine() {
	l.lineStart = l.offset
	l.atLineStart = true
	indent := 0
	for ; l.peekByte(0) == ' ' || l.peekByte(0) == '\t'; l.offset++ {
		indent++
		if l.peekByte(0) == '\t' {
			indent = (indent + 7) &^ 7
		}
	}
	l.indent = int16(min(indent, math.MaxInt16))
}

// emitToken appends a token for body[l.offset:end] and advances to end.
func (l *lexer) emitToken(kind byte, end int) {
	l.tokens = append(l.tokens, lexeme{start: int32(l.offset), end: int32(end), indent: l.indent, kind: kind, isLineStart: l.atLineStart})
	l.offset = end
	l.atLineStart = false
}

// scanPunctuation emits the punctuation token that starts with c, and pairs
// brackets.
func (l *lexer) scanPunctuation(c byte) {
	switch next := l.peekByte(1); {
	case c == ':' && next == ':':
		l.emitToken(doubleColon, l.offset+2)
	case c == '=' && next == '>':
		l.emitToken(fatArrow, l.offset+2)
	case c == '-' && next == '>':
		l.emitToken(thinArrow, l.offset+2)
	case c == '=' && next == '=':
		l.emitToken(doubleEquals, l.offset+2)
	case isOpener(c):
		l.openBrackets = append(l.openBrackets, int32(len(l.tokens)))
		l.emitToken(invalidToken, l.offset+1) // closeBracket sets the kind once it is matched
	case isCloser(c):
		l.closeBracket(c)
	default:
		l.emitToken(c, l.offset+1)
	}
}

// closeBracket pairs the closing bracket c with its opener. A "}" discards any
// open parentheses and square brackets, which occur unmatched in JSX text and
// in shell "case" patterns.
func (l *lexer) closeBracket(c byte) {
	for len(l.openBrackets) > 0 {
		openerIndex := l.openBrackets[len(l.openBrackets)-1]
		opener := l.body[l.tokens[openerIndex].start]
		if getCloser(opener) != c && c != '}' {
			break
		}
		l.openBrackets = l.openBrackets[:len(l.openBrackets)-1]
		if getCloser(opener) == c {
			l.tokens[openerIndex].kind = opener
			l.tokens[openerIndex].pairIndex = int32(len(l.tokens))
			l.emitToken(c, l.offset+1)
			l.tokens[len(l.tokens)-1].pairIndex = openerIndex
			return
		}
		l.isUnbalanced = true
	}
	l.isUnbalanced = true
	l.emitToken(invalidToken, l.offset+1)
}

// skipEscape skips a backslash and the character it escapes. An escaped newline
// continues the line.
func (l *lexer) skipEscape() {
	if l.hasPrefix("\\\r\n") {
		l.offset++
	}
	l.offset = min(l.offset+2, len(l.body))
}

func (l *lexer) skipComment() bool {
	switch {
	case l.lineComment == "":
		return false
	case l.hasPrefix(l.lineComment):
		l.offset = l.findLineEnd(l.offset)
	case l.lineComment != "//" || !l.hasPrefix("/*"):
		return false
	case l.nestedComments:
		l.skipNested("/*", "*/")
	default:
		l.offset = l.findOffsetAfter(l.offset+2, "*/")
	}
	return true
}

// skipNested skips from the opener at l.offset through its matching closer.
func (l *lexer) skipNested(opener, closer string) {
	l.offset += len(opener)
	for depth := 1; depth > 0 && l.offset < len(l.body); {
		switch {
		case l.hasPrefix(closer):
			depth--
			l.offset += len(closer)
		case l.hasPrefix(opener):
			depth++
			l.offset += len(opener)
		case l.hasPrefix(`\`) && len(opener) == 1:
			l.skipEscape()
		default:
			l.offset++
		}
	}
}

func (l *lexer) scanQuoted() bool {
	for _, q := range l.quotes {
		if l.hasPrefix(q.open) {
			if !l.scanQuotedCode(q) {
				l.scanString(l.applyStringPrefix(q))
			}
			return true
		}
	}
	return false
}

// scanString emits one token for a string literal, including its
// interpolations.
func (l *lexer) scanString(q stringSyntax) {
	index := len(l.tokens)
	l.emitToken(literalToken, l.offset+len(q.open))
	for closed := false; !closed; {
		switch c := l.peekByte(0); {
		case l.offset == len(l.body) || (c == '\n' && !q.multiline):
			l.tokens[index].kind = invalidToken
			l.isUnbalanced = true
			closed = true
		case q.doubledQuotes && l.hasPrefix(`""`):
			l.offset += 2
		case c == q.close[0] && l.hasPrefix(q.close):
			l.offset += len(q.close)
			closed = true
		case q.interpolation == "{" && l.hasPrefix("{{"):
			l.offset += 2
		case q.interpolation != "" && c == q.interpolation[0] && l.hasPrefix(q.interpolation) && l.interpolationDepth < maxDepth:
			l.offset += strings.IndexAny(q.interpolation, "({")
			if !l.isDetailed {
				l.skipInterpolation()
				continue
			}
			l.tokens[index].end = int32(l.offset)
			l.scanInterpolation(q.interpolation == "{")
			index = len(l.tokens)
			l.emitToken(literalToken, l.offset)
		case c == '\\' && !q.raw && (q.interpolation != "{" || l.peekByte(1) != '{'):
			l.skipEscape()
		default:
			l.offset++
		}
	}
	l.tokens[index].end = int32(l.offset)
}

// skipInterpolation skips the bracketed code at l.offset and discards its
// tokens.
func (l *lexer) skipInterpolation() {
	tokenCount := len(l.tokens)
	open := l.openBrackets
	indent := l.indent
	l.openBrackets = open[len(open):]
	l.interpolationDepth++
	l.scanPunctuation(l.peekByte(0))
	for len(l.openBrackets) > 0 && l.offset < len(l.body) && len(l.tokens) < maxTokens {
		l.scanNext()
	}
	l.interpolationDepth--
	l.tokens = l.tokens[:tokenCount]
	l.openBrackets = open
	l.indent = indent
	l.atLineStart = false
}

// peekByte returns body[l.offset+distance], or 0 if that is out of range.
func (l *lexer) peekByte(distance int) byte {
	if i := l.offset + distance; 0 <= i && i < len(l.body) {
		return l.body[i]
	}
	return noToken
}

func (l *lexer) hasPrefix(prefix string) bool {
	return len(l.body)-l.offset >= len(prefix) && string(l.body[l.offset:l.offset+len(prefix)]) == prefix
}

// findOffsetAfter returns the offset after the first closer in body[from:], or
// len(body) if there is none.
func (l *lexer) findOffsetAfter(from int, closer string) int {
	if i := bytes.Index(l.body[from:], []byte(closer)); i >= 0 {
		return from + i + len(closer)
	}
	return len(l.body)
}

func (l *lexer) findLineEnd(from int) int {
	if i := bytes.IndexByte(l.body[from:], '\n'); i >= 0 {
		return from + i
	}
	return len(l.body)
}

func (l *lexer) findWordEnd(from int) int {
	for from < len(l.body) && wordBytes[l.body[from]] && l.measureUnicodeSpace(from) == 0 {
		from++
	}
	return from
}

// measureUnicodeSpace returns the byte length of the non-ASCII space at offset,
// such as U+00A0, or 0 if there is none. JavaScript and C# allow one between tokens.
func (l *lexer) measureUnicodeSpace(offset int) int {
	if l.body[offset] < utf8.RuneSelf {
		return 0
	}
	return measureLeadingSpace(l.body[offset:])
}

// measureLeadingSpace is separate so that its caller's ASCII check is inlined.
func measureLeadingSpace(body []byte) int {
	if r, size := utf8.DecodeRune(body); unicode.IsSpace(r) || r == '\uFEFF' {
		return size
	}
	return 0
}

// findRunEnd returns the first offset at or after from whose byte is not in
// set.
func (l *lexer) findRunEnd(from int, set string) int {
	return len(l.body) - len(bytes.TrimLeft(l.body[from:], set))
}
