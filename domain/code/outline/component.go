package outline

import (
	"bytes"
	"regexp"
	"slices"
	"sync"

	"github.com/parecode/parecode/domain/common/text"
)

// scriptElement matches a script element whose opening tag follows a line break or
// a tag, and is not self-closing. A quoted attribute may contain ">".
var scriptElement = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?ims)(?:^|>)[\x{FEFF} \t]*<script(?:\s(?:"[^"]*"|'[^']*'|/[^>]|[^>"'/])*)?>(.*?)(?:</script|\z)`)
})

// IsComponent reports whether file is markup with script blocks.
func IsComponent(file string) bool {
	return slices.Contains([]string{".vue", ".svelte", ".astro"}, getExtension(file))
}

// findScriptSpans returns the content of each script block of body.
func findScriptSpans(body []byte) []text.Span {
	var spans []text.Span
	for _, match := range scriptElement().FindAllSubmatchIndex(body, -1) {
		spans = append(spans, text.Span{Start: match[2], End: match[3]})
	}
	return spans
}

// extractScripts returns body with only the newlines kept outside its script blocks.
func extractScripts(body []byte) (scripts []byte) {
	newline := []byte("\n")
	offset := 0
	for _, span := range findScriptSpans(body) {
		scripts = append(scripts, bytes.Repeat(newline, bytes.Count(body[offset:span.Start], newline))...)
		scripts = append(scripts, body[span.Start:span.End]...)
		offset = span.End
	}
	return scripts
}

// findStoreSubscriptions returns each of names that follows a "$" in body, which
// is how a Svelte component reads a store.
func findStoreSubscriptions(filePath string, body []byte, names []string) []Word {
	if getExtension(filePath) != ".svelte" || len(names) == 0 {
		return nil
	}
	var prefixedNames []string
	for _, name := range names {
		prefixedNames = append(prefixedNames, "$"+name)
	}
	words := scanWords(filePath, body, prefixedNames)
	for i, word := range words {
		words[i].Start++
		if word.Class == Code {
			words[i].Class = Template
		}
	}
	return words
}
