package panel

import (
	"html/template"
	"regexp"
	"strings"
	"sync"

	"github.com/parecode/parecode/domain/code/outline"
)

// tokenPattern matches the comments, strings and words of most languages. It is
// applied per line, since an excerpt may start anywhere; a mismatch affects only a
// color.
var tokenPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|\s)(?://|#(?:\s|$)).*|/\*.*?(?:\*/|$)|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|` + "`[^`]*`" + `|\.?\w+`)
})

const keywords = " and as async await break case catch class const continue def default defer do elif else end enum except" +
	" export extends false False final finally fn for from func function go if impl import in interface is lambda let match" +
	" new nil None not null or package private pub public raise range return select self static struct switch this throw" +
	" true True try type undefined use var void while with yield "

// getTokenClass returns the CSS class of token, or "".
func getTokenClass(token string) string {
	switch first := token[0]; {
	case strings.IndexByte(" \t/#", first) >= 0:
		return "comment"
	case strings.IndexByte("\"'`", first) >= 0:
		return "string"
	case '0' <= first && first <= '9':
		return "number"
	case strings.Contains(keywords, " "+token+" "):
		return "keyword"
	}
	return ""
}

// byteRange is the half-open range [start, end).
type byteRange struct{ start, end int }

// highlightLine returns the sanitized line code as HTML, with the range marked in a
// <mark> element. file selects the language. No other function builds HTML without a
// template.
func highlightLine(file, code string, marked byteRange) template.HTML {
	var out strings.Builder
	offset := 0
	writeUntil := func(end int, before, after string) {
		if end > offset {
			out.WriteString(before + template.HTMLEscapeString(code[offset:end]) + after)
			offset = end
		}
	}
	colorUntil := func(end int, class string) {
		before := ""
		after := ""
		if class != "" {
			before = `<span class="` + class + `">`
			after = "</span>"
		}
		writeUntil(min(end, marked.start), before, after)
		writeUntil(min(end, marked.end), "<mark>", "</mark>")
		writeUntil(end, before, after)
	}
	if outline.SupportsLanguage(file) {
		for _, token := range tokenPattern().FindAllStringIndex(code, -1) {
			if class := getTokenClass(code[token[0]:token[1]]); class != "" {
				colorUntil(token[0], "")
				colorUntil(token[1], class)
			}
		}
	}
	colorUntil(len(code), "")
	return template.HTML(out.String())
}
