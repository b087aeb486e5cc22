package outline

import (
	"bytes"
	"regexp"
	"sync"
)

const (
	// maxQuotedCodeBytes bounds the length of a string that is read as code.
	maxQuotedCodeBytes = 400
	// maxAnnotationTokens bounds the search for the start of an annotation.
	maxAnnotationTokens = 32
)

var (
	quotedName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z_$][\w$]*$`) })
	quotedType = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z_][\w.\[\], |]*$`) })
)

// scanQuotedCode emits, in parentheses, the tokens of a string that refers to
// code: JavaScript's a["member"], or Python's forward reference or entry of
// __all__. It reports whether one starts at l.offset.
func (l *lexer) scanQuotedCode(q stringSyntax) bool {
	last := len(l.tokens) - 1
	if !l.isDetailed || q.multiline || (l.family != scriptLike && l.family != pythonLike) || l.getKind(last) == wordToken {
		return false
	}
	start := l.offset + len(q.open)
	content, rest, isClosed := bytes.Cut(l.body[start:min(start+maxQuotedCodeBytes, len(l.body))], []byte(q.close))
	isCode := false
	if l.family == scriptLike {
		isSubscript := l.isOpenBracket(last, '[') && l.isAdjacent(last) && l.endsOperand(last-1) && bytes.HasPrefix(rest, []byte("]"))
		isCode = isSubscript && quotedName().Match(content)
	} else {
		isBalanced := bytes.Count(content, []byte("[")) == bytes.Count(content, []byte("]"))
		isCode = l.expectsPythonReference() && isBalanced && quotedType().Match(content)
	}
	if !isClosed || !isCode {
		return false
	}
	enclosing := l.openBrackets
	l.openBrackets = enclosing[len(enclosing):]
	l.emitToken('(', start)
	for l.offset < start+len(content) {
		l.scanNext()
	}
	l.emitToken(')', l.offset+len(q.close))
	l.pairAsParentheses(last + 1)
	l.openBrackets = enclosing
	return true
}

// isOpenBracket reports whether token i is opener, matched or not yet.
func (l *lexer) isOpenBracket(i int, opener byte) bool {
	return i >= 0 && l.body[min(int(l.tokens[i].start), len(l.body)-1)] == opener && l.getKind(i) != literalToken
}

// expectsPythonReference reports whether a string at l.offset is part of an
// annotation, or of __all__.
func (l *lexer) expectsPythonReference() bool {
	depth := len(l.openBrackets)
	if depth == 1 {
		opener := int(l.openBrackets[0])
		if l.isWord(opener-2, "__all__") || (l.isWord(opener-3, "__all__") && l.getKind(opener-2) == '+') {
			return true
		}
	}
	i := len(l.tokens) - 1
	for ; depth > 0 && l.isOpenBracket(int(l.openBrackets[depth-1]), '['); depth-- {
		i = int(l.openBrackets[depth-1]) - 1
		if l.isWord(i, "Literal", "Annotated") || len(l.openBrackets)-depth > maxAnnotationTokens {
			return false
		}
		if l.isWord(i, "Optional", "Union", "Callable", "List", "Dict", "Tuple", "Type", "Iterable", "Sequence") {
			return true
		}
	}
	if depth == len(l.openBrackets) && l.atLineStart && depth == 0 {
		return false
	}
	for step := 0; step < maxAnnotationTokens && l.hasKind(i, "w.|]") && !l.startsLine(i); step++ {
		if l.getKind(i) == ']' {
			i = int(l.tokens[i].pairIndex)
		}
		i--
	}
	switch {
	case l.getKind(i) == thinArrow:
		return true
	case l.getKind(i) == '=':
		return l.isWord(i-1, "bound", "TypeAlias")
	case l.getKind(i) != ':' || l.getKind(i-1) != wordToken:
		return l.isOpenBracket(i, '(') && l.isWord(i-1, "cast")
	case depth == 0:
		return l.getRole(i-1) == noRole && (l.startsLine(i-1) || (l.isWord(i-3, "self") && l.startsLine(i-3)))
	}
	return depth == 1 && l.isWord(int(l.openBrackets[0])-2, "def") && !l.isWord(i-2, "lambda")
}
