package outline

import "github.com/parecode/parecode/domain/common/text"

// findDeclaredName returns the span of the name that l's text, a single line,
// declares.
func (l *lexer) findDeclaredName() (text.Span, bool) {
	if len(l.macros) > 0 {
		return l.macros[0].name, true
	}
	if len(l.tokens) == 0 {
		return text.Span{}, false
	}
	context := topLevel
	if l.tokens[0].indent > 0 {
		context = unknownContext
	}
	l.completeLine(context)
	if l.family == golang {
		return l.findGoName()
	}
	if l.family == cLike && context == topLevel && l.getKind(0) == invalidToken && l.getKind(1) == wordToken && l.getKind(2) == ';' { // } name;
		return l.getSpan(1), true
	}
	h := l.parseHeader(l.scanStatement(0, len(l.tokens)), context)
	return h.nameSpan, h.isDeclaration
}

// completeLine appends the tokens that later lines probably contain: closers
// for the open brackets, and an empty body after a function or type name.
func (l *lexer) completeLine(context parseContext) {
	l.atLineStart = false
	for len(l.openBrackets) > 0 {
		l.closeInnermostBracket(l.openBrackets[len(l.openBrackets)-1])
	}
	if (l.hasLeadingTypes() || l.family == shellLike) && l.expectsBody(context) {
		l.emitToken('{', l.offset)
		l.emitToken('}', l.offset)
		l.tokens[len(l.tokens)-2].pairIndex = int32(len(l.tokens) - 1)
	}
}

// expectsBody reports whether the next line probably starts with a brace.
func (s *tokenStream) expectsBody(context parseContext) bool {
	last := len(s.tokens) - 1
	r := headerParser{tokenStream: s, end: len(s.tokens)}
	open := r.parseQualifiedName(0).next
	hasParameters := s.getKind(open+1) == wordToken && s.getRole(open+1) == noRole && s.hasKind(open+2, "w<")
	isCall := s.getKind(open) == '(' && !hasParameters && (context == unknownContext || (s.isMacro(0) && s.skipToken(open) > last))
	if isCall || s.hasKind(last, ";}") {
		return false
	}
	for i := 0; i <= last; i = s.skipToken(i) {
		if role := s.getRole(i); s.getKind(i) == '(' || (role != noRole && (role != modifierRole || last > 1)) {
			return true
		}
	}
	return false
}

// closeInnermostBracket closes the innermost open bracket, at token i, with an empty token.
func (l *lexer) closeInnermostBracket(i int32) {
	opener := l.body[l.tokens[i].start]
	l.tokens[i].kind = opener
	l.tokens[i].pairIndex = int32(len(l.tokens))
	l.openBrackets = l.openBrackets[:len(l.openBrackets)-1]
	l.emitToken(getCloser(opener), l.offset)
}

func (s *tokenStream) getSpan(i int) text.Span {
	return text.Span{Start: int(s.tokens[i].start), End: int(s.tokens[i].end)}
}

// findGoName returns the name that a line of Go declares.
func (s *tokenStream) findGoName() (text.Span, bool) {
	i := 1
	switch indent := s.tokens[0].indent; {
	case indent == 0 && s.isWord(0, "func"):
		if s.getKind(i) == '(' {
			i = s.skipToken(i)
		}
	case indent == 0 && s.isWord(0, "type", "var", "const"):
	case indent == 8 && s.getKind(0) == wordToken && s.isGoSpec():
		i = 0
	default:
		return text.Span{}, false
	}
	if s.getKind(i) != wordToken {
		return text.Span{}, false
	}
	return s.getSpan(i), true
}

// isGoSpec reports whether the line resembles a spec in a const, var or type
// group. It assumes that functions seldom assign to an exported name.
func (s *tokenStream) isGoSpec() bool {
	if s.isWord(1, "struct", "interface") || s.isWord(2, "iota") || s.isWord(3, "iota") {
		return !s.isWord(0, "type", "const")
	}
	return isUpper(s.getText(0)[0]) && (len(s.tokens) == 1 || s.getKind(1) == '=' || (s.getKind(1) == wordToken && s.getKind(2) == '='))
}
