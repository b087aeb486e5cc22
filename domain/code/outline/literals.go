package outline

import (
	"bytes"
	"strings"

	"github.com/parecode/parecode/domain/common/text"
)

// The scan methods named after a language implement language.scanSpecial: they
// consume, at l.offset, syntax that the language table cannot describe. Each
// reports whether it consumed any input.

func (l *lexer) scanJavaScript() bool {
	switch {
	case l.hasPrefix("'"): // the apostrophe of a word in JSX text
		last := len(l.tokens) - 1
		if !wordBytes[l.peekByte(-1)] || l.getRole(last) != noRole || l.isWord(last, "from", "in", "of", "default") {
			return false
		}
		l.emitToken(literalToken, l.offset+1)
	case l.hasPrefix("//") && l.peekByte(-1) == ':' && wordBytes[l.peekByte(-2)] && wordBytes[l.peekByte(2)]: // a URL in JSX text
		l.emitToken(literalToken, l.offset+2)
	case l.hasPrefix("//") || l.hasPrefix("/*") || l.isAfterOperand() || l.peekByte(-1) == '<' || l.getKind(len(l.tokens)-1) == '>':
		return false
	default:
		l.scanRegexp()
	}
	return true
}

func (l *lexer) scanRuby() bool {
	last := len(l.tokens) - 1
	// "a / b" and "a/b" are operators, but "puts /b/" passes a literal.
	expectsOperand := l.atLineStart || !l.isAfterOperand() || (l.getKind(last) == wordToken && isSpace(l.peekByte(-1)) && !isSpace(l.peekByte(1)) && l.peekByte(1) != '=')
	c := l.peekByte(0)
	next := l.peekByte(1)
	switch {
	case l.offset == l.lineStart && l.hasPrefix("=begin"):
		l.offset = l.findOffsetAfter(l.offset, "\n=end")
	case l.offset == l.lineStart && l.hasPrefix("__END__"):
		l.offset = len(l.body)
	case c == '$' && next > ' ' && !wordBytes[next]:
		l.emitToken(literalToken, l.offset+2)
	case c == '_' || c == '$' || c == '=':
		return false
	case l.isWord(last, "def") || l.peekByte(-1) == '.' || (l.peekByte(-1) == ':' && c != '<'): // an operator's name
		l.emitToken(c, l.offset+1)
	case c == '<':
		return !l.isWord(last, "class") && (expectsOperand || isSpace(l.peekByte(-1))) && l.scanHeredocOpener("<<", "~-")
	case !expectsOperand:
		return false
	case c == '/':
		l.scanString(stringSyntax{open: "/", close: "/", interpolation: "#{", multiline: true})
	case c == '%':
		return l.scanPercentLiteral()
	case c == '?' && !isSpace(next) && next != '\\' && !wordBytes[l.peekByte(2)]:
		l.emitToken(literalToken, l.offset+2)
	default:
		return false
	}
	return true
}

// scanPercentLiteral scans a Ruby percent literal, such as %w[...].
func (l *lexer) scanPercentLiteral() bool {
	size := 1
	if strings.IndexByte("qQwWiIrsx", l.peekByte(1)) >= 0 {
		size++
	}
	opener := l.peekByte(size)
	if isSpace(opener) || wordBytes[opener] || opener == '=' {
		return false
	}
	closer := opener
	if isOpener(opener) || opener == '<' {
		closer = getCloser(opener)
	}
	l.emitToken(literalToken, l.offset+size)
	l.skipNested(string(opener), string(closer))
	l.tokens[len(l.tokens)-1].end = int32(l.offset)
	return true
}

func (l *lexer) scanRust() bool {
	if l.hasPrefix("'") {
		// A quote that does not close after one character opens a lifetime.
		end := l.offset + 2
		for end < len(l.body) && l.body[end]&0xC0 == 0x80 {
			end++
		}
		if l.peekByte(1) != '\\' && l.peekByte(end-l.offset) != '\'' {
			return false
		}
		l.scanString(stringSyntax{open: "'", close: "'"})
		return true
	}
	if !wordBytes[l.peekByte(-1)] || !l.isWord(len(l.tokens)-1, "r", "br", "cr") {
		return false
	}
	hashes := string(l.body[l.offset:l.findRunEnd(l.offset, "#")])
	if l.peekByte(len(hashes)) != '"' {
		l.tokens = l.tokens[:len(l.tokens)-1] // r#type is the name "type"
		l.offset += len(hashes)
		return true
	}
	l.emitToken(literalToken, l.findOffsetAfter(l.offset+len(hashes)+1, `"`+hashes))
	return true
}

func (l *lexer) scanCpp() bool {
	last := len(l.tokens) - 1
	switch {
	case l.hasPrefix("#"):
		return l.scanDirective()
	case l.hasPrefix("'") && l.getKind(last) == literalToken && wordBytes[l.peekByte(-1)]: // 1'000
		l.emitToken(literalToken, l.findWordEnd(l.offset+1))
	case l.hasPrefix(`"`) && l.peekByte(-1) == 'R' && l.isWord(last, "R", "LR", "uR", "UR", "u8R"):
		contentStart := l.findOffsetAfter(l.offset, "(")
		l.emitToken(literalToken, l.findOffsetAfter(contentStart, ")"+string(bytes.TrimSuffix(l.body[l.offset+1:contentStart], []byte("(")))+`"`))
	default:
		return false
	}
	return true
}

func (l *lexer) scanCSharp() bool {
	switch {
	case l.hasPrefix("#"):
		return l.scanDirective()
	case l.hasPrefix(`$"""`):
		l.offset++
	case l.hasPrefix(`"""`):
		contentStart := l.findRunEnd(l.offset, `"`)
		l.emitToken(literalToken, l.findOffsetAfter(contentStart, string(l.body[l.offset:contentStart])))
	default:
		return false
	}
	return true
}

func (l *lexer) scanPHP() bool {
	switch {
	case l.hasPrefix("?>"):
		l.emitToken(';', l.offset+2)
		l.skipMarkup()
	case l.hasPrefix("//") || (l.hasPrefix("#") && !l.hasPrefix("#[")):
		for l.offset < len(l.body) && !l.hasPrefix("\n") && !l.hasPrefix("?>") {
			l.offset++
		}
	default:
		return l.scanHeredocOpener("<<<", " ")
	}
	return true
}

func (l *lexer) skipMarkup() {
	l.offset = l.findWordEnd(l.findOffsetAfter(l.offset, "<?"))
}

func (l *lexer) scanShell() bool {
	switch {
	case l.hasPrefix("#") && (isSpace(l.peekByte(-1)) || l.peekByte(-1) == ';'):
		l.offset = l.findLineEnd(l.offset)
	case l.hasPrefix("<<<"):
		l.emitToken('<', l.offset+3)
	default:
		isShiftOperator := len(l.openBrackets) > 1 && l.openBrackets[len(l.openBrackets)-2]+1 == l.openBrackets[len(l.openBrackets)-1] // in (( ))
		return !isShiftOperator && l.scanHeredocOpener("<<", `- \`)
	}
	return true
}

// isAfterOperand reports whether the last token ends an operand, so that an
// operator is expected next.
func (l *lexer) isAfterOperand() bool {
	last := len(l.tokens) - 1
	if l.getKind(last) == wordToken {
		return (l.getRole(last) != controlRole && l.getRole(last) != continuationRole) || l.isWord(last, "end", "super") || l.getKind(last-1) == '.'
	}
	return l.getKind(last) == literalToken || isCloser(l.getKind(last)) || (l.hasKind(last, "+!") && l.isAdjacent(last) && l.hasKind(last-1, "w+)]"))
}

// scanRegexp scans a JavaScript regular expression literal. It stops at the end
// of the line.
func (l *lexer) scanRegexp() {
	end := l.offset + 1
	inClass := false
	for ; end < len(l.body)-1 && l.body[end] != '\n' && (inClass || l.body[end] != '/'); end++ {
		switch l.body[end] {
		case '\\':
			end++
		case '[', ']':
			inClass = l.body[end] == '['
		}
	}
	if l.peekByte(end-l.offset) != '/' {
		l.emitToken(invalidToken, min(end, len(l.body)))
		return
	}
	l.emitToken(literalToken, end+1)
}

// scanHeredocOpener scans the opener of a here-document, whose text starts on
// the next line. Bytes in flags may occur between operator and the delimiter.
func (l *lexer) scanHeredocOpener(operator, flags string) bool {
	if !l.hasPrefix(operator) {
		return false
	}
	start := l.findRunEnd(l.offset+len(operator), flags)
	end := l.findWordEnd(start)
	closer := l.body[start:end]
	if quote := l.peekByte(start - l.offset); quote == '"' || quote == '\'' || quote == '`' {
		end = l.findOffsetAfter(start+1, string(quote))
		closer = bytes.Trim(l.body[start:end], string(quote))
	}
	if len(closer) == 0 || isDigit(closer[0]) {
		return false
	}
	l.heredocs = append(l.heredocs, closer)
	l.emitToken(literalToken, end)
	return true
}

// skipHeredocs emits one token for each here-document that the previous line
// opened.
func (l *lexer) skipHeredocs() {
	pending := l.heredocs
	l.heredocs = nil
	for _, closer := range pending {
		kind := byte(invalidToken)
		end := l.offset
		for kind == invalidToken && end < len(l.body) {
			start := l.findRunEnd(end, " \t\r\n")
			end = l.findLineEnd(start)
			// In PHP the statement continues after the delimiter.
			rest, found := bytes.CutPrefix(l.body[start:end], closer)
			if found && (len(bytes.TrimSpace(rest)) == 0 || (l.startsInMarkup && !wordBytes[rest[0]])) {
				kind = literalToken
				end = start + len(closer)
			}
		}
		l.atLineStart = false
		l.emitToken(kind, end)
	}
	if pending != nil && l.startsInMarkup {
		for l.offset < len(l.body) && !l.hasPrefix("\n") && !l.hasPrefix("<<<") {
			l.scanNext()
		}
	}
}

// scanDirective skips a preprocessor line, and records the macro that it
// defines.
func (l *lexer) scanDirective() bool {
	if !l.atLineStart {
		return false
	}
	start := l.offset
	nameStart := l.findRunEnd(l.offset+1, " \t")
	nameEnd := l.findWordEnd(nameStart)
	for l.offset = nameEnd; l.offset < len(l.body) && !l.hasPrefix("\n"); {
		switch {
		case l.hasPrefix(`\`) && l.family == cLike:
			l.skipEscape()
		case l.hasPrefix(`"`):
			for l.offset++; l.offset < len(l.body) && strings.IndexByte("\"\\\n", l.peekByte(0)) < 0; {
				l.offset++
			}
			if l.hasPrefix(`"`) {
				l.offset++
			}
		case l.family != cLike || !l.skipComment():
			l.offset++
		}
	}
	l.recordSkippedCode(nameEnd)
	last := len(l.conditionalDepths) - 1
	switch string(l.body[nameStart:nameEnd]) {
	case "define":
		name := l.findRunEnd(nameEnd, " \t")
		if end := l.findWordEnd(name); end > name {
			l.macros = append(l.macros, macro{name: text.Span{Start: name, End: end}, extent: text.Span{Start: start, End: l.offset}})
		}
	case "if", "ifdef", "ifndef":
		l.conditionalDepths = append(l.conditionalDepths, len(l.openBrackets))
	case "else", "elif":
		// Branches that each open or close a bracket must count only once.
		if last >= 0 && l.conditionalDepths[last] != len(l.openBrackets) {
			l.skipBranches()
			l.conditionalDepths = l.conditionalDepths[:last]
		}
	case "endif":
		l.conditionalDepths = l.conditionalDepths[:max(last, 0)]
	}
	return true
}

// skipBranches skips the remaining branches of a preprocessor conditional,
// through its #endif.
func (l *lexer) skipBranches() {
	defer l.recordSkippedCode(l.offset)
	for depth := 1; depth > 0 && l.offset < len(l.body); l.offset = l.findLineEnd(l.offset) {
		l.offset = l.findRunEnd(l.offset, " \t\r\n")
		if !l.hasPrefix("#") {
			continue
		}
		l.offset = l.findRunEnd(l.offset+1, " \t")
		if l.hasPrefix("if") {
			depth++
		} else if l.hasPrefix("endif") {
			depth--
		}
	}
}
