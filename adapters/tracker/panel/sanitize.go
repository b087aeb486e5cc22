package panel

import (
	"strings"

	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/tracker/bundle"
)

// Display limits for a single line and for a multi-line text.
const (
	maxLineBytes = 1000
	maxTextBytes = 32 << 10
)

// sanitizeLine truncates untrusted text and escapes its control characters. Templates
// escape markup, but not the characters that hide or reorder text, or that take effect
// when pasted.
func sanitizeLine(s string) string { return bundle.EscapeControlCharacters(text.Clip(s, maxLineBytes)) }

// sanitizeLines is sanitizeLine for multi-line text. It preserves line breaks.
func sanitizeLines(s string) string {
	all := strings.Split(text.Clip(strings.TrimSpace(s), maxTextBytes), "\n")
	for i, l := range all {
		all[i] = bundle.EscapeControlCharacters(strings.TrimSuffix(l, "\r"))
	}
	return strings.Join(all, "\n")
}

// textSegment is plain text, inline code or a code block.
type textSegment struct {
	Text                      string
	IsInlineCode, IsCodeBlock bool
}

// splitCodeSegments splits the Markdown s at its code spans and code blocks. Other
// Markdown is not rendered: model output can repeat event text, so it must not create
// links.
func splitCodeSegments(s string) []textSegment {
	var segments []textSegment
	for i, part := range splitPairs(sanitizeLines(s), "```") {
		if i%2 == 1 {
			if language, body, _ := strings.Cut(part, "\n"); body != "" && !strings.Contains(language, " ") {
				part = body
			}
			segments = append(segments, textSegment{Text: strings.Trim(part, "\n"), IsCodeBlock: true})
			continue
		}
		for j, words := range splitPairs(strings.Trim(part, "\n"), "`") {
			segments = append(segments, textSegment{Text: words, IsInlineCode: j%2 == 1})
		}
	}
	return segments
}

// splitPairs splits s at each pair of mark. An unpaired final mark stays in the text.
func splitPairs(s, mark string) []string {
	return strings.SplitN(s, mark, strings.Count(s, mark)&^1+1)
}

// getLevelClass returns the CSS class for level, which may be any string.
func getLevelClass(level string) string {
	switch strings.ToLower(level) {
	case "fatal", "critical", "error":
		return "bad"
	case "warning", "warn":
		return "warn"
	case "info", "log":
		return "info"
	}
	return "plain"
}
