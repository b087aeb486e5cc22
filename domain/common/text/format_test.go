package text

import "testing"

func TestFormatListCountsOmittedItems(t *testing.T) {
	items := []string{"a", "b", "c", "d"}
	for n, expected := range []string{"", "a", "a, b", "a, b and 1 more", "a, b and 2 more"} {
		if actual := FormatList(items[:n], 2); actual != expected {
			t.Errorf("%d items: got %q, expected %q", n, actual, expected)
		}
	}
}

func TestClipAroundMarksOnlyTruncatedEnds(t *testing.T) {
	for expected, span := range map[string]Span{"abc": {0, 3}, "…bc": {1, 3}, "ab…": {0, 2}, "…b…": {1, 2}} {
		if actual := ClipAround([]byte("abc"), span, ClipOptions{MaxBytes: 3}); actual != expected {
			t.Errorf("%v: got %q, expected %q", span, actual, expected)
		}
	}
}
