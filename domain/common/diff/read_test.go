package diff

import (
	"strings"
	"testing"
)

func TestParseChangedLinesSkipsHeaders(t *testing.T) {
	const file = "diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\n kept\n--- old\n+++ new\n\\ No newline at end of file\n"
	var actual strings.Builder
	for prefix, line := range ParseChangedLines(file + file) {
		actual.WriteString(string(prefix) + "|" + line)
	}
	if expected := strings.Repeat("-|-- old\n+|++ new\n", 2); actual.String() != expected {
		t.Errorf("got %q, expected %q", actual.String(), expected)
	}
}
