package outline

import (
	"bytes"
	"strings"
)

// startsElement reports whether the "<" at l.offset opens a JSX element, and
// not a comparison or the type parameters of a function.
func (l *lexer) startsElement() bool {
	last := len(l.tokens) - 1
	expectsOperand := !l.isAfterOperand() || l.isWord(last, "default")
	if !expectsOperand || l.hasKind(last, "<") || l.isWord(last, "function") || l.interpolationDepth >= maxDepth {
		return false
	}
	nameEnd := l.findWordEnd(l.offset + 1)
	name := string(l.body[l.offset+1 : nameEnd])
	rest := l.body[l.findRunEnd(nameEnd, " \t\r\n"):]
	switch {
	case name == "":
		return l.peekByte(1) == '>'
	case len(rest) == 0 || rest[0] == ',' || rest[0] == '=' || name == "const" || bytes.HasPrefix(rest, []byte("extends ")):
		return false
	}
	return rest[0] != '>' || l.hasClosingTag(name)
}

func (l *lexer) hasClosingTag(name string) bool {
	if l.closingTags == nil {
		l.closingTags = map[string]bool{}
		for offset := l.findOffsetAfter(0, "</"); offset < len(l.body); offset = l.findOffsetAfter(offset, "</") {
			l.closingTags[string(l.body[offset:l.findWordEnd(offset)])] = true
		}
	}
	return l.closingTags[name]
}

// scanElement emits the JSX element at l.offset, in parentheses. It sets
// hasBrokenJSX if the element is malformed.
func (l *lexer) scanElement() {
	opener := len(l.tokens)
	l.emitToken('(', l.offset+1)
	for depth := l.scanTag(); depth > 0 && !l.hasBrokenJSX; {
		switch c := l.peekByte(0); {
		case l.offset == len(l.body) || len(l.tokens) >= maxTokens:
			l.hasBrokenJSX = true
		case c == '{':
			l.scanInterpolation(false)
		case c == '<':
			l.emitToken(',', l.offset+1)
			depth += l.scanTag()
		default:
			end := l.offset
			for end < len(l.body) && l.body[end] != '{' && l.body[end] != '<' {
				end++
			}
			l.emitToken(literalToken, end)
		}
	}
	l.emitToken(')', l.offset)
	l.pairAsParentheses(opener)
}

// scanTag scans the rest of a tag after its "<", and returns the change in
// element depth.
func (l *lexer) scanTag() int {
	depthChange := 1
	if l.hasPrefix("/") {
		depthChange = -1
		l.offset++
	}
	nameStart := l.offset
	for angleDepth := 1; l.offset < len(l.body) && len(l.tokens) < maxTokens; {
		switch c := l.peekByte(0); {
		case c == '>' && angleDepth == 1:
			l.emitToken(',', l.offset+1)
			return depthChange
		case c == '<' || c == '>': // type arguments
			angleDepth += 1 - 2*strings.IndexByte("<>", c)
			l.emitToken(',', l.offset+1)
		case l.hasPrefix("/>"):
			depthChange = 0
			l.offset++
		case c == '{':
			l.emitToken(',', l.offset)
			l.scanInterpolation(false)
		case c == '"' || c == '\'':
			l.emitToken(literalToken, l.findOffsetAfter(l.offset+1, string(c)))
		case l.measureUnicodeSpace(l.offset) > 0:
			l.offset += l.measureUnicodeSpace(l.offset)
		case wordBytes[c]:
			end := l.findWordEnd(l.offset)
			isComponent := l.offset == nameStart && (c < 'a' || c > 'z' || l.peekByte(end-l.offset) == '.')
			if isComponent || angleDepth > 1 || l.peekByte(-1) == '.' {
				l.emitToken(wordToken, end)
			} else {
				l.emitToken(attributeToken, end)
			}
		case c == '.':
			l.emitToken(c, l.offset+1)
		case c == '/' && l.skipComment():
		case angleDepth == 1 && !isSpace(c) && strings.IndexByte("=-:", c) < 0:
			l.hasBrokenJSX = true
			return 0
		default:
			l.offset++
		}
	}
	l.hasBrokenJSX = true
	return 0
}
