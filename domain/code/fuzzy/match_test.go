package fuzzy_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/parecode/parecode/domain/code/fuzzy"
	"github.com/parecode/parecode/domain/code/pattern"
	_ "github.com/parecode/parecode/tests/seeded"
)

// replaceUniqueMatch replaces oldString if it has exactly one match, and returns the match count.
func replaceUniqueMatch(body, oldString, replacement string, maxTolerance fuzzy.Tolerance) (string, int) {
	text := fuzzy.New([]byte(body))
	found := slices.Collect(text.FindMatches(oldString, maxTolerance))
	if len(found) != 1 {
		return body, len(found)
	}
	m := found[0]
	return body[:m.Start] + text.AdaptReplacement(m, oldString, replacement) + body[m.End:], 1
}

func TestAdaptReplacement(t *testing.T) {
	for _, tt := range []struct{ name, body, oldString, replacement, expected string }{
		{"exact is written as sent", "\ta\n", "a", "b  \n    c", "\tb  \n    c\n"},
		{"LF into CRLF", "a\r\nb\r\n", "a", "x\ny", "x\r\ny\r\nb\r\n"},
		{"CRLF into LF", "a\nb\n", "a\r\nb", "x\r\ny", "x\ny\n"},
		{"CRLF is not doubled", "a\r\nb\r\n", "a\r\nb", "x\r\ny", "x\r\ny\r\n"},
		{"CRLF is not split", "a\r\nb\r\n", "\nb", "", "a\r\n"},
		{"CRLF starts the new text", "a\r\nb\r\n", "\nb", "\nc", "a\r\nc\r\n"},
		{"mixed line endings preserved", "a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "a\nB\nc\nnew\nd", "a\r\nB\nc\r\nnew\r\nd\n"},
		{"unterminated last line uses the previous ending", "a\r\nb", "b", "b\nc", "a\r\nb\r\nc"},
		{"single line keeps the request's endings", "a", "a", "a\r\nb", "a\r\nb"},
		{"CRLF alone re-indents nothing", "\ta\r\n\tb\r\n", "a\n\tb", "a\n  c", "\ta\r\n  c\r\n"},

		{"deeper than any quoted line", "\tif a {\n\t}\n", "    if a {\n    }", "    if a {\n        if b {\n            c\n        }\n    }", "\tif a {\n\t\tif b {\n\t\t\tc\n\t\t}\n\t}\n"},
		{"tabs to two spaces", "a:\n  b:\n    c\n", "\tb:\n\t\tc", "\tb:\n\t\tc:\n\t\t\td\n\te", "a:\n  b:\n    c:\n      d\n  e\n"},
		{"two spaces to four", "def f():\n    if a:\n        b\n", "  if a:\n    b", "  if a:\n    if c:\n      b", "def f():\n    if a:\n        if c:\n            b\n"},
		{"dedented block", "class A:\n    def f():\n        a\n", "def f():\n    a", "def f():\n    a\n\ndef g():\n    b", "class A:\n    def f():\n        a\n\n    def g():\n        b\n"},
		{"dedented, with another step", "class A:\n    if x:\n        a\n", "if x:\n  a", "if x:\n  a\nelse:\n  b", "class A:\n    if x:\n        a\n    else:\n        b\n"},
		{"too deep", "if a:\n    b\n", "    if a:\n        b", "    if a:\n        c\n    d", "if a:\n    c\nd\n"},
		{"quoted from the first word", "{\n\tif a {\n\t\tb\n\t}\n}\n", "if a {\n        b\n    }", "if a {\n        c\n    }\n    d", "{\n\tif a {\n\t\tc\n\t}\n\td\n}\n"},
		{"from the middle of a line", "\tx = f(\n\t\ta,\n\t)\n", "f(\n        a,\n    )", "g(\n        b,\n    )", "\tx = g(\n\t\tb,\n\t)\n"},
		{"shallower than any quoted line", "\t\ta\n\t\tb\n", "        a\n        b", "        a\n    }\n    {\n        b", "\t\ta\n\t}\n\t{\n\t\tb\n"},
		{"one line, wrapped", "f() {\n\ta\n}\n", "    a", "    if b {\n        a\n    }", "f() {\n\tif b {\n\t\ta\n\t}\n}\n"},
		{"exact, with part of the indentation", "if a:\n    if b:\n        c\n", "    c", "    c\n    d", "if a:\n    if b:\n        c\n    d\n"},
		{"one line, partial indentation", "\t\tc\n", "\tc", "\tc\n\t\td", "\t\tc\n\t\td\n"},
		{"all indentation lost", "\tif a {\n\t\tb\n\t}\n", "if a {\nb\n}", "if a {\nc\nb\n}", "\tif a {\n\t\tc\n\t\tb\n\t}\n"},
		{"block structure preserved", "if a:\n    b\nc\n", "if a:\n    b\n    c", "if a:\n    b\n    d", "if a:\n    b\nd\n"},
		{"block comment", "\t/*\n\t */\n", "    /*\n     */", "    /*\n     * a\n     */", "\t/*\n\t * a\n\t */\n"},
		{"alignment after tabs", "\t\ta\n\t\tb\n", "\ta\n\tb", "\ta(x,\n\t      y)\n\tb", "\t\ta(x,\n\t\t      y)\n\t\tb\n"},
		{"a recipe keeps its tab", "all:\n\tcc\n", "all:\n    cc", "all:\n    cc\nx:\n    ld", "all:\n\tcc\nx:\n\tld\n"},
		{"top level takes the file's tabs", "a \nb\n{\n\tc\n}\n", "a\nb", "a {\n    b\n}", "a {\n\tb\n}\n{\n\tc\n}\n"},
		{"identical indentation unchanged", "1. a \nb\n- c\n  d\n", "1. a\nb", "1. a\n   b", "1. a\n   b\n- c\n  d\n"},
		{"whole lines removed", "\ta\n\tb\n\tc\n", "a\nb\n", "", "\tc\n"},
		{"the next line keeps its indentation", "\ta\n\tb\n", "    a\n    ", "    x\n    ", "\tx\n\tb\n"},
		{"the rest of a line keeps its indentation", "\ta\n\tb; c\n", "a\nb; ", "", "\tc\n"},
		{"whitespace on blank lines", "a\n  \nb\n", "a\n\nb", "c", "c\n"},
		{"trailing whitespace only in oldString", "a\r\nb\r\n", "a  ", "c", "c\r\nb\r\n"},
		{"whitespace after the match preserved", " a\n b  \n", "a\nb", "a\nc", " a\n c  \n"},
		{"leading newline", "a \r\n\tb\r\n", "\n  b", "\n  c", "a \r\n\tc\r\n"},
		{"a step of two, measured over two levels", "f {\n\t\ta\n}\n", "f {\n    a\n}", "f {\n  g {\n    a\n  }\n}", "f {\n\tg {\n\t\ta\n\t}\n}\n"},
		{"two levels out at once", "class A:\n    def f():\n        if a:\n            b\n            c\n", "        b\n        c", "        b\n        c\ndef g():", "class A:\n    def f():\n        if a:\n            b\n            c\n    def g():\n"},
		{"a new recipe among spaces", "if a\n  A = 1\nendif\nif b\n  B = 2\nendif\nx:\n\tcc\n", "    B = 2\nendif", "    B = 2\nendif\ny:\n\tld", "if a\n  A = 1\nendif\nif b\n  B = 2\nendif\ny:\n\tld\nx:\n\tcc\n"},
		{"an exact match removes only itself", "a\n    b\nc\n", "  b\n", "", "a\n  c\n"},
		{"repeated lines are written as sent", "a  \n \nb\nc  \nd\n", "a\n\nb\nc\nd", "top\na\n\nB\nc\nd", "top\na\n\nB\nc\nd\n"},
		{"trailing whitespace removed explicitly", "\ta  \n\tb\n", "  a  \n  b", "  a\n  b", "\ta\n\tb\n"},

		{"CR alone", "a\rb\r", "a\nb", "a\nx\nb", "a\rx\rb\r"},
		{"CR alone, and indentation", "a\r\tb\r", "a\n  b", "a\n  b\n  c", "a\r\tb\r\tc\r"},
		{"CR alone, converted", "a\rb", "\r", "\n", "a\nb"},
		{"a lone CR is not a line ending", "a\rb\n", "b", "c\nd\re", "a\rc\nd\re\n"},

		{"confusables are written as sent", "“a”\nb\nc—d\n", "\"a\"\nb\nc-d", "\"a\"\nB\nc-d\ne", "\"a\"\nB\nc-d\ne\n"},
		{"NFD in the file", "x cafe\u0301 y", "café", "tea", "x tea y"},
		{"NFD sent", "é café", "cafe\u0301", "tea", "é tea"},
		{"dashes, dots and ligatures", "«a—b… ﬁ»", "a-b... fi", "c", "«c»"},
		{"invisible characters", "\u200ba\u200bb\u200b", "ab", "c", "\u200bc\u200b"},
		{"Cyrillic homoglyph", "p\u0430ss", "pass", "ok", "ok"},
		{"confusables and indentation", "\t“a”\n\tb\n", "  \"a\"\n  b", "  c\n  b", "\tc\n\tb\n"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			if actual, n := replaceUniqueMatch(tt.body, tt.oldString, tt.replacement, fuzzy.Confusables); actual != tt.expected {
				t.Errorf("%d matches; got %q, expected %q", n, actual, tt.expected)
			}
		})
	}
}

func TestFindMatchesIgnoresOnlyFormatting(t *testing.T) {
	for _, tt := range []struct {
		name, body, oldString string
		maxTolerance          fuzzy.Tolerance
		expected              int
	}{
		{"exact before tolerant", " a\n b\n\ta\n\tb\n", "\ta\n\tb", fuzzy.Whitespace, 1},
		{"tolerant twice", " a\n b\n\ta\n\tb\n", "a\nb", fuzzy.Whitespace, 2},
		{"overlapping", "ababa", "aba", fuzzy.Exact, 2},
		{"line endings need tolerance", "a\r\nb", "a\nb", fuzzy.Exact, 0},
		{"a lone CR", "a\rb\n", "a\nb", fuzzy.Confusables, 0},
		{"confusables are opt-in", "a’s", "a's", fuzzy.Whitespace, 0},
		{"words joined", "a b", "ab", fuzzy.Confusables, 0},
		{"words split", "ab", "a b", fuzzy.Confusables, 0},
		{"lines joined", "a\nb", "a b", fuzzy.Confusables, 0},
		{"whitespace inside a line", `"a  b"`, `"a b"`, fuzzy.Confusables, 0},
		{"extra blank line", "a\n\nb", "a\nb", fuzzy.Confusables, 0},
		{"trailing space does not match inside a word", "foobar", "foo ", fuzzy.Confusables, 0},
		{"indentation is not mid-line", "if a: b", "    b", fuzzy.Confusables, 0},
		{"starting inside a word", "max\n\ty", "x\n  y", fuzzy.Confusables, 0},
		{"ending inside a word", "a\n\t100", "a\n  10", fuzzy.Confusables, 0},
		{"newline does not match mid-line", "a b\n", "a\n", fuzzy.Confusables, 0},
		{"only whitespace", "a\tb", "  ", fuzzy.Confusables, 0},
		{"only invisible", "ab", "\u200b", fuzzy.Confusables, 0},
		{"half a character", "“a” e\u0301", `"a" e`, fuzzy.Confusables, 0},
		{"half an ellipsis", "a…", "a.", fuzzy.Confusables, 0},
		{"accents", "café", "cafe", fuzzy.Confusables, 0},
		{"superscript", "x²", "x2", fuzzy.Confusables, 0},
		{"case", "Abc", "abc", fuzzy.Confusables, 0},
	} {
		if _, actual := replaceUniqueMatch(tt.body, tt.oldString, "", tt.maxTolerance); actual != tt.expected {
			t.Errorf("%s: %d matches, expected %d", tt.name, actual, tt.expected)
		}
	}
}

func TestFindNearestIgnoresWhitespaceAndCase(t *testing.T) {
	body := "alpha := 1\n\tlimit := compute(2000)\nOmegaSize := 3\n"
	for oldString, expected := range map[string]string{
		"  limit := compute(1000)": "limit := compute(2000)",
		"a:=1":                     "a := 1",
		"omegasize":                "OmegaSize",
		"t := 7":                   "t :=",
		"quartz":                   "",
	} {
		span, ok := fuzzy.New([]byte(body)).FindNearest(oldString)
		if actual := body[span.Start:span.End]; ok != (expected != "") || (ok && actual != expected) {
			t.Errorf("%q: got %q, %v", oldString, actual, ok)
		}
	}
}

// Code is generated as a depth and a name per line, then rendered in two indentation styles.
func TestAdaptReplacementUsesFileIndentation(t *testing.T) {
	styles := rapid.SampledFrom([]string{"\t", "  ", "    "})
	rapid.Check(t, func(t *rapid.T) {
		depths := []int{0, 1}
		for range rapid.IntRange(2, 10).Draw(t, "lines") {
			last := depths[len(depths)-1]
			depths = append(depths, rapid.IntRange(max(last-1, 0), last+1).Draw(t, "depth"))
		}
		first := rapid.IntRange(0, len(depths)-2).Draw(t, "first")
		end := rapid.IntRange(first+2, len(depths)).Draw(t, "end")
		added := rapid.IntRange(max(depths[end-1]-1, 0), depths[end-1]+1).Draw(t, "added")
		render := func(step, eol string, from, to, shift int, add bool) string {
			var b strings.Builder
			for i := from; i < to; i++ {
				b.WriteString(strings.Repeat(step, depths[i]+shift) + "line" + string(rune('a'+i)) + eol)
				if add && i == end-1 {
					b.WriteString(strings.Repeat(step, added+shift) + "new" + eol)
				}
			}
			return b.String()
		}
		requestStep := styles.Draw(t, "sent")
		fileStep := styles.Draw(t, "file")
		eol := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "eol")
		shift := rapid.IntRange(-min(slices.Min(depths[first:end]), added), 1).Draw(t, "shift")
		oldString := render(requestStep, "\n", first, end, shift, false)
		body := render(fileStep, eol, 0, len(depths), 0, false)
		if strings.Contains(render(fileStep, "\n", 0, len(depths), 0, false), oldString) {
			t.Skip("an exact match is written as sent")
		}
		actual, _ := replaceUniqueMatch(body, oldString, render(requestStep, "\n", first, end, shift, true), fuzzy.Whitespace)
		if expected := render(fileStep, eol, 0, len(depths), 0, true); actual != expected {
			t.Fatalf("old %q\ngot  %q\nexpected %q", oldString, actual, expected)
		}
	})
}

// drawBodyAndOldString generates a small text and a substring of it, possibly with different whitespace.
func drawBodyAndOldString(t *rapid.T) (body, oldString string) {
	margins := rapid.SampledFrom([]string{"", "", " ", "\t"})
	ends := rapid.SampledFrom([]string{"\n", "\r\n"})
	for _, word := range rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b (", "", "\u00a0"}), 3, 6).Draw(t, "lines") {
		body += margins.Draw(t, "indent") + word + margins.Draw(t, "trail") + ends.Draw(t, "end")
		oldString += margins.Draw(t, "indent") + word + margins.Draw(t, "trail") + ends.Draw(t, "end")
	}
	return body, strings.ToValidUTF8(oldString[rapid.IntRange(0, 2).Draw(t, "from"):len(oldString)-rapid.IntRange(0, 1).Draw(t, "cut")], "")
}

func TestFindMatchesIsIndependentOfTextSize(t *testing.T) {
	padding := strings.Repeat("#", 64<<10)
	rapid.Check(t, func(t *rapid.T) {
		body, oldString := drawBodyAndOldString(t)
		small := slices.Collect(fuzzy.New([]byte(body+"#")).FindMatches(oldString, fuzzy.Confusables))
		if large := slices.Collect(fuzzy.New([]byte(body+padding)).FindMatches(oldString, fuzzy.Confusables)); !slices.Equal(small, large) {
			t.Fatalf("%q in %q: got %v, expected %v", oldString, body, large, small)
		}
	})
}

func TestBuildLooseRegexHasNoFalseNegatives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		body, oldString := drawBodyAndOldString(t)
		expression, ok := fuzzy.BuildLooseRegex(oldString)
		if !ok || slices.Collect(fuzzy.New([]byte(body)).FindMatches(oldString, fuzzy.Whitespace)) == nil {
			return
		}
		if p, err := pattern.Compile(expression, pattern.Regex); err != nil || p.CountMatches([]byte(body)) == 0 {
			t.Fatalf("%s misses %q: %v", expression, body, err)
		}
	})
}

func FuzzMatch(f *testing.F) {
	f.Add("a \r\n\tb\n", "\n  b\n", "c\n d")
	f.Add("“e\u0301”\u200b\n\xff", "\"é\" \n", "")
	f.Add("    a", "  a", "  a\n  b")
	f.Fuzz(func(t *testing.T, body, oldString, replacement string) {
		text := fuzzy.New([]byte(body))
		words := func(s string) []string {
			return strings.FieldsFunc(s, func(r rune) bool { return strings.ContainsRune(" \t\r\n", r) })
		}
		for m := range text.FindMatches(oldString, fuzzy.Confusables) {
			if m.Tolerance < fuzzy.Confusables && !slices.Equal(words(body[m.Start:m.End]), words(oldString)) {
				t.Fatalf("%q matched %q", oldString, body[m.Start:m.End])
			}
			if fitted := text.AdaptReplacement(m, oldString, replacement); m.Start < 0 || m.Start > m.End || m.End > len(body) || !slices.Equal(words(fitted), words(replacement)) {
				t.Fatalf("%v became %q", m, fitted)
			}
		}
		if span, ok := text.FindNearest(oldString); ok && (span.Start >= span.End || span.End > len(body)) {
			t.Fatalf("nearest is %v", span)
		}
	})
}
