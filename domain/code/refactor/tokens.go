package refactor

import (
	"slices"
	"sort"
	"strings"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/common/text"
)

// maxAngleTokens bounds the lookahead for the end of type arguments.
const maxAngleTokens = 200

// source is the tokens of a file. An index out of range has kind 0 and no text.
type source struct {
	*symbol.File
	*outline.TokenList
	language symbol.Language
	// parents has the index of the bracket that encloses each token, or -1.
	parents []int32
}

func newSource(file *symbol.File) *source {
	s := &source{File: file, language: symbol.DetectLanguage(file.Name), TokenList: outline.NewTokenList(file.Name, file.Content)}
	s.parents = make([]int32, len(s.Tokens))
	parent := int32(-1)
	for i := range s.Tokens {
		if s.HasKind(i, ")]}") && parent >= 0 {
			parent = s.parents[parent]
		}
		s.parents[i] = parent
		if s.HasKind(i, "([{") {
			parent = int32(i)
		}
	}
	return s
}

// newSnippet tokenizes an argument of an edit in the language of file.
func newSnippet(file *symbol.File, content string) *source {
	name := file.Name
	switch {
	case strings.HasSuffix(name, ".php"):
		name += ".js" // PHP's lexer starts outside the code.
	case outline.IsComponent(name):
		name += ".ts"
	}
	return newSource(symbol.NewFile(name, "", []byte(content)))
}

// sourceCache tokenizes each file once.
type sourceCache map[*symbol.File]*source

// findToken returns the source of reference, and the index of the token that contains it.
func (c sourceCache) findToken(reference symbol.Reference) (*source, int) {
	if c[reference.File] == nil {
		c[reference.File] = newSource(reference.File)
	}
	return c[reference.File], c[reference.File].findIndex(reference.Start)
}

// findIndex returns the first token that ends after offset.
func (s *source) findIndex(offset int) int {
	return sort.Search(len(s.Tokens), func(i int) bool { return int(s.Tokens[i].End) > offset })
}

func (s *source) hasToken(i int) bool { return 0 <= i && i < len(s.Tokens) }

// getSpan returns the span of the tokens from first to last, inclusive.
func (s *source) getSpan(first, last int) text.Span {
	return text.Span{Start: int(s.Tokens[first].Start), End: int(s.Tokens[last].End)}
}

func (s *source) getText(span text.Span) string { return string(s.Content[span.Start:span.End]) }

func (s *source) hasText(i int, texts ...string) bool { return slices.Contains(texts, s.TextAt(i)) }

func (s *source) getParent(i int) int {
	if !s.hasToken(i) {
		return -1
	}
	return int(s.parents[i])
}

// skipTypeArguments returns the index after the "<...>" at token i, or i if there is none.
func (s *source) skipTypeArguments(i int) int {
	if !s.HasKind(i, "<") || s.language == symbol.Go || s.language == symbol.Python {
		return i
	}
	depth := 0
	for next := i; s.hasToken(next) && next < i+maxAngleTokens && !s.HasKind(next, ")]};"); next = s.Skip(next) {
		if s.HasKind(next, "<") {
			depth++
		} else if s.HasKind(next, ">") {
			depth--
		}
		if depth == 0 {
			return next + 1
		}
	}
	return i
}

// findStatementStart returns the first token of the line on which the outermost
// bracket around token i opens.
func (s *source) findStatementStart(i int) int {
	for s.getParent(i) >= 0 {
		i = s.getParent(i)
	}
	for i > 0 && !s.StartsLine(i) {
		i--
	}
	return i
}

// isShorthandProperty reports whether word token i is both the key and the value
// in a JavaScript object literal or pattern, as in "{ name }".
func (s *source) isShorthandProperty(i int) bool {
	brace := s.getParent(i)
	if s.language != symbol.JavaScript || !s.HasKind(brace, "{") || !s.HasKind(i-1, "{,") || !s.HasKind(i+1, ",}=") {
		return false
	}
	if s.HasKind(brace-1, ",") && s.hasText(brace-3, "import") {
		return false
	}
	return s.isObjectLiteral(brace)
}

// isObjectLiteral reports whether token brace opens a JavaScript object literal or
// pattern, or a type that is written like one.
func (s *source) isObjectLiteral(brace int) bool {
	return s.HasKind(brace, "{") && (s.HasKind(brace-1, "=(,[:?|&.") || s.hasText(brace-1, "return", "const", "let", "var", "default", "yield", "await", "throw"))
}

// isKeywordArgument reports whether word token i is the name in Python's "f(name=1)".
func (s *source) isKeywordArgument(i int) bool {
	return s.language == symbol.Python && s.HasKind(s.getParent(i), "(") && s.HasKind(i-1, "(,") && s.HasKind(i+1, "=") && s.hasText(s.getParent(i), "(")
}
