package edit_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/parecode/parecode/domain/code/edit"
	"github.com/parecode/parecode/domain/code/pattern"
	"github.com/parecode/parecode/domain/common/fault"
	_ "github.com/parecode/parecode/tests/seeded"
)

func TestLineEditsMatchSliceModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		eol := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "eol")
		finalNewline := rapid.SampledFrom([]string{"", eol}).Draw(t, "final newline")
		var before, expected, edits []string
		addEdit := func(format string, n int) {
			content := strings.Repeat(fmt.Sprint("new", len(edits), "\n"), rapid.IntRange(0, 2).Draw(t, "lines"))
			expected = append(expected, strings.Fields(content)...)
			if rapid.Bool().Draw(t, "unterminated") {
				content = strings.TrimSuffix(content, "\n")
			}
			edits = append(edits, fmt.Sprintf(format+`,"expect":"line%d","content":%q}`, n, n, content))
		}
		for n := range rapid.IntRange(2, 5).Draw(t, "size") {
			before = append(before, fmt.Sprint("line", n+1))
			if rapid.Bool().Draw(t, "replace") {
				addEdit(`{"replaceLines":%d`, n+1)
			} else {
				expected = append(expected, before[n])
			}
			if rapid.Bool().Draw(t, "insert") {
				addEdit(`{"insertAfter":%d`, n+1)
			}
		}
		if slices.Equal(before, expected) || len(expected) == 0 {
			t.Skip("covered by the tables")
		}
		outcome, err := planEdits(strings.Join(before, eol)+finalNewline, strings.Join(rapid.Permutation(edits).Draw(t, "order"), ","))
		if err != nil {
			t.Fatal(err)
		}
		expectedBody := strings.Join(expected, eol) + finalNewline
		if actual := string(outcome.ListChanges()[0].After); actual != expectedBody {
			t.Fatalf("got %q, expected %q", actual, expectedBody)
		}
	})
}

func TestReplaceAllMatchesSearchCount(t *testing.T) {
	generateText := func(minPieces, maxPieces int) *rapid.Generator[string] {
		pieces := rapid.SampledFrom([]string{"a", "a", "é", "_", " ", ".", "\n", "\r\n", "\u0301"})
		return rapid.Map(rapid.SliceOfN(pieces, minPieces, maxPieces), func(s []string) string { return strings.Join(s, "") })
	}
	rapid.Check(t, func(t *rapid.T) {
		old := generateText(1, 3).Draw(t, "old")
		body := generateText(0, 20).Draw(t, "above") + " " + old + " " + generateText(0, 20).Draw(t, "below") + rapid.SampledFrom([]string{"", "\xe9"}).Draw(t, "end")
		mode := rapid.SampledFrom([]pattern.Mode{pattern.Literal, pattern.Word}).Draw(t, "mode")
		p, err := pattern.Compile(old, mode)
		if err == nil {
			_, err = planEdits(body, formatReplace(old, "!", fmt.Sprintf(`"match":%q,"count":%d`, mode, p.CountMatches([]byte(body)))))
		}
		if err != nil {
			t.Fatal(err)
		}
	})
}

func FuzzEditArguments(f *testing.F) {
	for _, seed := range []string{
		formatReplace("a\n", "b"), formatReplace("  b", "c\n  d", aggressive), formatReplace(`(\w)|$`, "$1\n", regex, all), formatReplace("a a", "", word),
		`{"replaceLines":[1,3],"content":"","expect":"a\n…\nc"}`, `{"insertAfter":"3","content":"x","expect":"c"}`,
	} {
		f.Add("a\r\n\tb\nc", `{"edits":[{"file":"f",`+seed[1:]+`]}`)
	}
	f.Fuzz(func(t *testing.T, body, raw string) {
		request, err := edit.ParseRequest([]byte(raw))
		if err != nil {
			if !errors.Is(err, fault.Invalid) {
				t.Fatalf("%v is not fault.Invalid", err)
			}
			return
		}
		outcome, err := planRequest(body, request)
		if err != nil {
			if len(err.Error()) > 9000 {
				t.Fatalf("an error of %d bytes", len(err.Error()))
			}
			return
		}
		if outcome.BuildResult("id").RenderText() == "" || outcome.BuildDryRunResult().Diff.String() == "" {
			t.Fatal("a change without a summary or a diff")
		}
	})
}
