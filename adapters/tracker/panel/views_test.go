package panel

import (
	"fmt"
	"html"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/parecode/parecode/domain/tracker/bundle"
	"github.com/parecode/parecode/domain/tracker/issue"
)

func TestParseDiffNumbersLinesAndMarksChangedWords(t *testing.T) {
	for name, c := range map[string]struct{ patch, expected string }{
		"two hunks": {
			"diff --git a/f b/f\nindex 1..2\n--- a/f\n+++ b/f\n@@ -3,2 +3,2 @@ f\n same\n-take café now\n+take cafè now\n@@ -9 +10,0 @@\n-gone\n",
			"+1 -2 []\nhunk 0 0 @@ -3,2 +3,2 @@ f\n 3 3 same\nremoved 4 0 take <mark>café</mark> now\nadded 0 4 take <mark>cafè</mark> now\nhunk 0 0 @@ -9 +10,0 @@\nremoved 9 0 gone\n",
		},
		"lines like headers": {"--- a/f\n+++ b/f\n@@ -1 +1 @@\n--- x\n+++ y\n", "+1 -1 []\nhunk 0 0 @@ -1 +1 @@\nremoved 1 0 -- x\nadded 0 1 ++ y\n"},
		"a CRLF file":        {"@@ -1 +1 @@\n-a\r\n+b\r\n", "+1 -1 []\nhunk 0 0 @@ -1 +1 @@\nremoved 1 0 a\nadded 0 1 b\n"},
		"a changed line end": {"@@ -1 +1 @@\n-a b\r\n+a b\n", "+1 -1 []\nhunk 0 0 @@ -1 +1 @@\nremoved 1 0 a b\\r\nadded 0 1 a b\n"},
		"no last newline":    {"@@ -0,0 +1 @@\n+a\n\\ No newline\n", "+1 -0 []\nhunk 0 0 @@ -0,0 +1 @@\nadded 0 1 a\nremark 0 0 \\ No newline\n"},
		"only a rename":      {"diff --git a/e b/f\nsimilarity index 100%\nrename from e\nrename to f\n", "+0 -0 [rename from e rename to f]\n"},
	} {
		file := parseDiff(issue.FileDiff{Path: "f", Patch: c.patch}, maxDiffLines)
		var actual strings.Builder
		fmt.Fprintf(&actual, "+%d -%d %v\n", file.Added, file.Removed, file.Notes)
		for _, l := range file.Lines {
			fmt.Fprintln(&actual, l.Kind, l.OldNumber, l.NewNumber, l.Code)
		}
		if diff := cmp.Diff(c.expected, actual.String()); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestHighlightLineColorsTokens(t *testing.T) {
	actual := highlightLine("a.js", `if (x.default < 10) go2("//a") // "b"`, byteRange{})
	expected := `<span class="keyword">if</span> (x.default &lt; <span class="number">10</span>) go2(<span class="string">&#34;//a&#34;</span>)<span class="comment"> // &#34;b&#34;</span>`
	if string(actual) != expected {
		t.Errorf("got %s", actual)
	}
}

func FuzzParseDiffEscapesMarkup(f *testing.F) {
	f.Add(`x = "<b>" // &amp;`, `x = '</td>' /* é`)
	f.Add("a \x1b[31m\xff é", "a \u202e è")
	f.Add("@@ -9999999999999999999999", "diff \n@@\n\\")
	generatedTags := regexp.MustCompile(`<span class="[a-z]+">|</span>|</?mark>`)
	f.Fuzz(func(t *testing.T, before, after string) {
		file := parseDiff(issue.FileDiff{Path: "a.js", Patch: "@@ -1 +1 @@\n-" + before + "\n+" + after + "\n"}, maxDiffLines)
		for i, l := range file.Lines {
			bare := generatedTags.ReplaceAllString(string(l.Code), "")
			if strings.ContainsAny(bare, "<>\"'\x1b") || !utf8.ValidString(string(l.Code)) {
				t.Fatalf("line %d is %q", i, l.Code)
			}
			if i == 1 && !strings.ContainsAny(before, "\r\n") && html.UnescapeString(bare) != sanitizeSourceLine(before) {
				t.Fatalf("%q became %q", before, l.Code)
			}
		}
		splitCodeSegments(before + after)
	})
}

func TestSplitCodeSegmentsPreservesText(t *testing.T) {
	actual := splitCodeSegments("Call `f`:\n```go\nf()\n```\nwith a ` left")
	expected := []textSegment{{Text: "Call "}, {Text: "f", IsInlineCode: true}, {Text: ":"}, {Text: "f()", IsCodeBlock: true}, {Text: "with a ` left"}}
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Error(diff)
	}
}

func TestWaterfallPositionsSpans(t *testing.T) {
	span := func(name string, depth int, from, to int64) bundle.Span {
		return bundle.Span{Name: name, Start: time.UnixMilli(from), End: time.UnixMilli(to), Depth: depth}
	}
	w := newWaterfall([]bundle.Span{span("request", 0, 0, 200), span("query", 1, 20, 40), span("query", 1, 100, 150), span("call", 1, 150, 200), span("backwards", 30, 200, 10)})
	var actual []string
	for _, row := range w.Rows {
		actual = append(actual, fmt.Sprint(row.Name, row.Indent, row.Duration, row.Bars))
	}
	expected := []string{"request0 200ms [{0.00% 100.00%}]", "query1 70ms [{10.00% 10.00%} {50.00% 25.00%}]", "call1 50ms [{75.00% 25.00%}]", "backwards8 0s [{99.50% 0.50%}]"}
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Error(diff)
	}
}

func TestChartSumsHoursAndShowsSingleEvent(t *testing.T) {
	hours := make([]int, 30*24)
	hours[0] = 1
	hours[len(hours)-24] = 400
	hours[len(hours)-1] = 600
	if c := newChart(hours, monthPeriod); c.Total != 1001 || c.Bars != "M0 30v-3h3v3zM116 30v-30h3v30z" {
		t.Errorf("got %d events as %s", c.Total, c.Bars)
	}
}
