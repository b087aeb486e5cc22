package outline

import (
	"slices"
	"strings"
)

// tokenStream is the tokens of body, without comments and preprocessor
// directives.
type tokenStream struct {
	*language
	body         []byte
	tokens       []lexeme
	macros       []macro
	isUnbalanced bool
}

// getKind returns the kind of token i, or noToken if i is out of range.
func (s *tokenStream) getKind(i int) byte {
	if 0 <= i && i < len(s.tokens) {
		return s.tokens[i].kind
	}
	return noToken
}

// hasKind reports whether the kind of token i is a byte of kinds. For example,
// "w{" matches a wordToken or an opening brace.
func (s *tokenStream) hasKind(i int, kinds string) bool {
	return strings.IndexByte(kinds, s.getKind(i)) >= 0
}

func (s *tokenStream) getText(i int) []byte { return s.body[s.tokens[i].start:s.tokens[i].end] }

// isWord reports whether token i is one of the words.
func (s *tokenStream) isWord(i int, words ...string) bool {
	return s.getKind(i) == wordToken && slices.Contains(words, string(s.getText(i)))
}

func (s *tokenStream) getRole(i int) keywordRole {
	if s.getKind(i) != wordToken {
		return noRole
	}
	return s.roles[string(s.getText(i))]
}

// skipToken returns the index after token i or, if i opens a bracket, after the
// matching bracket.
func (s *tokenStream) skipToken(i int) int {
	if isOpener(s.getKind(i)) {
		return int(s.tokens[i].pairIndex) + 1
	}
	return i + 1
}

// isAdjacent reports whether token i follows the one before it without a space.
func (s *tokenStream) isAdjacent(i int) bool {
	return 0 < i && i < len(s.tokens) && s.tokens[i-1].end == s.tokens[i].start
}

// startsLine reports whether token i is the first on its line, or i is past the
// last token.
func (s *tokenStream) startsLine(i int) bool { return i >= len(s.tokens) || s.tokens[i].isLineStart }
