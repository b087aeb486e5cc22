// Package outline finds the declarations in a source file, with their line
// ranges. It omits a declaration whose range is uncertain.
//
// Go is parsed by go/parser. Every other language uses one parser, configured
// by the table in languages.go. A lexer drops comments, emits one token per
// literal and pairs brackets. Brackets and indentation split the tokens into
// statements. The first tokens of a statement, its header, determine what it
// declares. A range is reported only if brackets and indentation agree on it.
package outline

import (
	"bytes"

	"github.com/parecode/parecode/domain/code/notebook"
)

const (
	maxFileBytes   = 16 << 20 // a larger file has no outline
	maxTokens      = 2 << 20  // a file with more tokens has no outline; bounds memory
	maxDepth       = 48       // nesting limit for blocks and for string interpolations
	maxHeaderBytes = 400      // length of the line prefix that DeclaresName examines
)

// SupportsLanguage reports whether Parse handles the language of path.
func SupportsLanguage(path string) bool { return detectLanguage(path) != nil }

// Parse returns the outline of body, the decoded text of the file at path, in
// linear time. It returns nil for an unsupported language. If lines (1-based,
// ascending) are given, it may omit declarations that contain none of them.
func Parse(path string, body []byte, lines ...int) Outline {
	lang := detectLanguage(path)
	body = bytes.TrimPrefix(body, []byte("\uFEFF"))
	switch {
	case len(body) > maxFileBytes:
		return nil
	case IsComponent(path):
		return Parse(".ts", extractScripts(body))
	case notebook.HasExtension(path): // body is the source of its cells
		return Parse(".py", body)
	case lang == nil:
		return nil
	case lang.family == golang:
		return parseGo(body, lines)
	}
	return tokenize(lang, body, lang.startsInMarkup).buildOutline()
}

// DeclaresName reports whether line[start:end] overlaps the name that line
// declares. It is a heuristic, since it sees only one line; Parse is
// authoritative.
func DeclaresName(path string, line []byte, start, end int) bool {
	lang := detectLanguage(path)
	if lang == nil || start >= maxHeaderBytes {
		return false
	}
	line = bytes.TrimRight(line[:min(len(line), maxHeaderBytes)], "\r\n")
	name, ok := tokenize(lang, line, false).findDeclaredName()
	return ok && start < name.End && name.Start < end
}
