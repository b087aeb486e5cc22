package text

import (
	"strconv"
	"strings"
)

// FormatCount formats n with noun, pluralized: "1 file", "3 matches".
func FormatCount(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "ch"), strings.HasSuffix(noun, "x"), strings.HasSuffix(noun, "s"):
		noun += "es"
	default:
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// FirstLine returns the first line that is not blank, without the space around it.
func FirstLine(s string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(s), "\n")
	return strings.TrimSpace(line)
}

// FormatCodeBlock wraps s in a Markdown code block. The fence is longer than any
// run of backticks in s, so s cannot close it.
func FormatCodeBlock(language, s string) string {
	longest := 2
	run := 0
	for i := range len(s) {
		if s[i] == '`' {
			run++
		} else {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + language + "\n" + strings.TrimSuffix(s, "\n") + "\n" + fence + "\n"
}

// FormatList joins the first maxItems items with commas, and counts the rest:
// "a, b and 3 more".
func FormatList(items []string, maxItems int) string {
	if len(items) <= maxItems {
		return strings.Join(items, ", ")
	}
	return strings.Join(items[:maxItems], ", ") + " and " + strconv.Itoa(len(items)-maxItems) + " more"
}
