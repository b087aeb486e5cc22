package outline

import (
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/common/text"
)

// TokenList is a file's text with its tokens. Its methods accept any index.
type TokenList struct {
	Source string
	Tokens []Token
}

// NewTokenList tokenizes body as Tokenize does.
func NewTokenList(filePath string, body []byte) *TokenList {
	return &TokenList{Source: string(body), Tokens: Tokenize(filePath, body)}
}

// At returns token i, or the zero Token if i is out of range.
func (l *TokenList) At(i int) Token {
	if i < 0 || i >= len(l.Tokens) {
		return Token{}
	}
	return l.Tokens[i]
}

// SpanAt returns the byte range of token i.
func (l *TokenList) SpanAt(i int) text.Span {
	return text.Span{Start: int(l.At(i).Start), End: int(l.At(i).End)}
}

// TextAt returns the text of token i.
func (l *TokenList) TextAt(i int) string { return l.Source[l.At(i).Start:l.At(i).End] }

// HasKind reports whether the kind of token i is a byte of kinds.
func (l *TokenList) HasKind(i int, kinds string) bool {
	return strings.IndexByte(kinds, l.At(i).Kind) >= 0
}

// IsWord reports whether token i is one of words.
func (l *TokenList) IsWord(i int, words ...string) bool {
	return l.At(i).Kind == WordToken && slices.Contains(words, l.TextAt(i))
}

// IsAdjacent reports whether token i follows the one before it without a space.
func (l *TokenList) IsAdjacent(i int) bool {
	return i > 0 && i < len(l.Tokens) && l.Tokens[i-1].End == l.Tokens[i].Start
}

// StartsLine reports whether token i is the first on its line, or is past the last.
func (l *TokenList) StartsLine(i int) bool { return i >= len(l.Tokens) || l.At(i).IsLineStart }

// Skip returns the index after token i or, if it opens a bracket, after the
// matching bracket.
func (l *TokenList) Skip(i int) int {
	if isOpener(l.At(i).Kind) {
		return max(int(l.Tokens[i].PairIndex), i) + 1
	}
	return i + 1
}
