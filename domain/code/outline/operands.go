package outline

import "github.com/parecode/parecode/domain/common/text"

// maxTypeArgumentTokens bounds the lookahead for the type arguments of a call.
const maxTypeArgumentTokens = 64

// getIdentifierSpan returns the span of word token i without a "$" sigil.
func (s *tokenStream) getIdentifierSpan(i int) text.Span {
	span := s.getSpan(i)
	if s.hasSigils() && s.body[span.Start] == '$' {
		span.Start++
	}
	return span
}

// endsOperand reports whether token i can be the last of a receiver.
func (s *tokenStream) endsOperand(i int) bool {
	if s.getKind(i) == wordToken {
		return s.getRole(i) != controlRole || s.isWord(i, "super", "import") || s.getKind(i-1) == '.'
	}
	return s.hasKind(i, "l)]}") || (s.hasKind(i, "!?>") && s.isAdjacent(i) && s.isAdjacent(i+1))
}

// findReceiverEnd returns the last token of the receiver of word token i, or -1.
func (s *tokenStream) findReceiverEnd(i int) int {
	operator := i - 1
	if s.getKind(operator) == '#' && s.family == scriptLike {
		operator--
	}
	isAccess := false
	switch s.getKind(operator) {
	case '.':
		isAccess = !s.startsInMarkup
	case thinArrow:
		isAccess = s.family == cLike || s.startsInMarkup
	case doubleColon:
		isAccess = s.family != pythonLike && s.family != golang
	}
	last := operator - 1
	if s.hasKind(last, "?&") && s.isAdjacent(operator) && (!s.isRust() || s.getKind(last) == '&') {
		last--
		isAccess = isAccess && (s.isAdjacent(last+1) || s.startsLine(last+1))
	}
	if !isAccess || !s.endsOperand(last) {
		return -1
	}
	return last
}

// findOperandStarts returns, for each token, the first token of the chain of
// member accesses, calls and subscripts that it ends.
func (s *tokenStream) findOperandStarts() []int32 {
	starts := make([]int32, len(s.tokens))
	for i, token := range s.tokens {
		starts[i] = int32(i)
		previous := -1
		switch {
		case token.kind == wordToken:
			previous = s.findReceiverEnd(i)
		case isCloser(token.kind):
			starts[i] = token.pairIndex
			if s.isAdjacent(int(token.pairIndex)) && s.endsOperand(int(token.pairIndex)-1) {
				previous = int(token.pairIndex) - 1
			}
		case s.hasKind(i, "!?") && s.isAdjacent(i) && s.hasKind(i-1, "w)]!"):
			previous = i - 1
		}
		if previous >= 0 {
			starts[i] = starts[previous]
		}
	}
	return starts
}

// isCalled reports whether an argument list follows word token i.
func (s *tokenStream) isCalled(i int) bool {
	next := i + 1
	switch {
	case s.getKind(next) == '?' && s.getKind(next+1) == '.':
		next += 2
	case s.hasKind(next, "!?c") && s.isAdjacent(next) && s.isAdjacent(next+1):
		next++
	case s.getKind(next) == '[' && s.family == golang:
		next = s.skipToken(next)
	}
	if s.getKind(next) == '<' && s.isAdjacent(next) && !s.usesIndentation() {
		depth := 0
		for range maxTypeArgumentTokens {
			if s.getKind(next) == '<' {
				depth++
			} else if s.getKind(next) == '>' {
				depth--
			}
			next = s.skipToken(next)
			if depth == 0 || s.hasKind(next, ";)") {
				break
			}
		}
	}
	// The lexer also emits a parenthesis for a JSX element and an interpolation.
	return s.getKind(next) == '(' && s.body[s.tokens[next].start] == '(' && (!s.startsLine(next) || s.requiresSemicolons)
}

// findImportEnd returns the index after the import or re-export statement that
// starts at word token i, or i if none starts there.
func (s *tokenStream) findImportEnd(i int) int {
	startsStatement := s.startsLine(i) || s.hasKind(i-1, ";:{}") || s.isWord(i-1, "pub", "global") || s.isWord(i-4, "pub")
	if !startsStatement || s.hasKind(i+1, ":=,") {
		return i
	}
	if s.family == scriptLike {
		return s.findScriptImportEnd(i)
	}
	isImport := false
	switch {
	case s.family == pythonLike:
		isImport = s.isWord(i, "import", "from")
	case s.isRust() || s.startsInMarkup:
		isImport = s.isWord(i, "use") && s.getKind(i+1) != '('
	case s.isWord(i, "using") && s.hasLeadingTypes():
		isImport = s.tokens[i].indent == 0 && s.getKind(i+1) != '(' && !s.isWord(i+1, "var")
	default:
		isImport = s.isWord(i, "import")
	}
	if !isImport {
		return i
	}
	end := i + 1
	for !s.startsLine(end) && s.getKind(end) != ';' {
		end = s.skipToken(end)
	}
	return end
}

func (s *tokenStream) findScriptImportEnd(i int) int {
	isReexport := s.isWord(i, "export") && (s.hasKind(i+1, "{*") || (s.isWord(i+1, "type") && s.hasKind(i+2, "{*")))
	if !isReexport && (!s.isWord(i, "import") || s.hasKind(i+1, "(.")) {
		return i
	}
	end := i + 1
	for s.hasKind(end, "w{*,") && !s.isWord(end, "import", "export") && (s.getKind(end-1) != '}' || s.isWord(end, "from")) {
		end = s.skipToken(end)
	}
	if isReexport && !s.isWord(end-1, "from") {
		return i
	}
	return end
}
