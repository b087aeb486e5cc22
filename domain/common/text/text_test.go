package text

import "testing"

func TestLinesSplitOnlyAtNewline(t *testing.T) {
	for body, expected := range map[string]string{
		"":                   "",
		"\n":                 "[]",
		"a\r\nb":             "[a][b]",
		"a\rb\fc\u2028d\n\n": "[a\rb\fc\u2028d][]",
	} {
		lines := NewLines([]byte(body))
		actual := ""
		for n := 1; n <= lines.Count(); n++ {
			actual += "[" + string(lines.Text(n)) + "]"
			if span := lines.Span(n); lines.FindLineNumber(span.Start) != n || lines.FindLineNumber(span.End-1) != n {
				t.Errorf("%q: line %d is not at %v", body, n, span)
			}
		}
		if actual != expected {
			t.Errorf("%q has the lines %q, expected %q", body, actual, expected)
		}
	}
}

func TestClipTruncatesAtRuneBoundary(t *testing.T) {
	for limit, expected := range map[int]string{0: "…", 2: "a…", 3: "aé…", 6: "aé…", 7: "aé😀"} {
		if actual := Clip("aé😀", limit); actual != expected {
			t.Errorf("Clip at %d = %q, expected %q", limit, actual, expected)
		}
	}
}
