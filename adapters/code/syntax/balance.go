package syntax

import (
	"fmt"
	"path"
	"slices"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/ports/code/codeport"
)

// supportsBalanceCheck reports whether the outliner's lexer pairs the brackets
// of filePath reliably. In a shell script, a case pattern has an unpaired one.
func supportsBalanceCheck(filePath string) bool {
	return outline.SupportsLanguage(filePath) && !slices.Contains([]string{".sh", ".bash", ".zsh", ".ksh"}, path.Ext(filePath))
}

// checkBalance reports an unterminated literal or an unmatched bracket.
func checkBalance(filePath string, content []byte) error {
	tokens := outline.Tokenize(filePath, content)
	if len(tokens) == 0 && len(content) > maxBytes/2 {
		return codeport.ErrUnsupportedLanguage // content exceeds the lexer's token limit
	}
	var unclosed error
	for _, token := range tokens {
		if token.Kind != outline.InvalidToken {
			continue
		}
		offset := int(token.Start)
		switch character := content[min(offset, len(content)-1)]; character {
		case '(', '[', '{':
			// An unclosed bracket may be the consequence of a later unterminated literal.
			if unclosed == nil {
				unclosed = newErrorAtOffset(content, offset, fmt.Sprintf("%q is never closed", character))
			}
		case ')', ']', '}':
			return newErrorAtOffset(content, offset, fmt.Sprintf("%q has no matching opening bracket", character))
		default:
			return newErrorAtOffset(content, offset, "unterminated string")
		}
	}
	return unclosed
}
