package edit_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/parecode/parecode/domain/code/edit"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/common/tokens"
)

// planEdits applies edits, a JSON array without its brackets, to one file named f.
func planEdits(body, edits string) (edit.Outcome, error) {
	request, err := edit.ParseRequest([]byte(`{"edits":[` + strings.ReplaceAll(edits, `{"`, `{"file":"f","`) + `]}`))
	if err != nil {
		return edit.Outcome{}, err
	}
	return planRequest(body, request)
}

func planRequest(body string, request edit.Request) (edit.Outcome, error) {
	source := edit.Source{
		Name: "f", Entry: "/f", Real: "/f", Kind: workspace.File,
		Document: edit.NewDocument("/f", []string{"f"}, []byte(body), false),
	}
	targets := make([]edit.Target, len(request.Edits))
	for i, e := range request.Edits {
		targets[i].Sources = []edit.Source{source}
		if op, ok := e.Operation.(edit.Malformed); ok {
			targets[i].Err = op.Err
		}
	}
	p := edit.NewPlan(request.Edits, targets)
	for _, d := range p.Documents() {
		d.ApplyEdits(context.Background())
	}
	return p.BuildOutcome()
}

func formatReplace(old, replacement string, extraArguments ...string) string {
	oldJSON, _ := json.Marshal(old)
	newJSON, _ := json.Marshal(replacement)
	return "{" + strings.Join(append([]string{`"oldString":` + string(oldJSON), `"newString":` + string(newJSON)}, extraArguments...), ",") + "}"
}

func encodeUTF16(s string) string { return string(text.UTF16BE.Encode([]byte(s))) }

const (
	all        = `"replaceAll":true`
	regex      = `"match":"regex"`
	word       = `"match":"word"`
	aggressive = `"fuzzy":"aggressive"`
)

func TestPlanProducesExpectedBytes(t *testing.T) {
	for _, tt := range []struct{ name, body, edits, expected string }{
		{"chained edits use the original text", "a b\n", formatReplace("a", "b") + "," + formatReplace("b", "c"), "b c\n"},
		{"adjacent edits", "ab\n", formatReplace("b", "2") + "," + formatReplace("a", "1"), "12\n"},
		{"BOM preserved", "\ufeffa\n", formatReplace("a", "b"), "\ufeffb\n"},
		{"BOM in oldString", "\ufeffa\n", formatReplace("\ufeffa", "\ufeffb"), "\ufeffb\n"},
		{"BOM in oldString with replaceAll", "\ufeffa\n", formatReplace("\ufeffa", "\ufeffb", all), "\ufeffb\n"},
		{"BOM in expect", "\ufeffa\n", `{"replaceLines":[1,1],"content":"\ufeffb","expect":"\ufeffa"}`, "\ufeffb\n"},
		{"mid-file BOM removed", "\ufeffa\n\ufeffa\n", formatReplace("\ufeffa", "b"), "\ufeffa\nb\n"},
		{"insert at start of CR-only file", "a\rb\r", `{"insertAfter":0,"content":"x\ny"}`, "x\ry\ra\rb\r"},
		{"ellipsis", "a\nb\nc\n", `{"replaceLines":[1,3],"content":"x","expect":"a\n…\nc"}`, "x\n"},
		{"under-indented line", "if a:\n        b()\n", formatReplace("    b()", "    c()\n    b()"), "if a:\n        c()\n        b()\n"},
		{"under-indented line removed", "a\r\n\t\tb\r\n\tc\r\n", formatReplace("\tb\n", ""), "a\r\n\tc\r\n"},
		{"under-indented lines in bulk", "a\n  b\n    b\n", formatReplace("  b", "  c\n  b", all), "a\n  c\n  b\n    c\n    b\n"},
		{"under-indented exact match", "    b\n", formatReplace("  b", "  c\n  b", `"fuzzy":false`), "    c\n  b\n"},
		{"UTF-16", encodeUTF16("é\r\n😀 x\r\n"), formatReplace("x", "ü\ny"), encodeUTF16("é\r\n😀 ü\r\ny\r\n")},
		{"invalid bytes preserved", "\xff\x00 a \xe9\n", formatReplace("a", "b"), "\xff\x00 b \xe9\n"},
		{"a byte beside a NUL", "a\x00b\x00", formatReplace("b", "c"), "a\x00c\x00"},
		{"text between NULs", "\x00old\x00", formatReplace("old", "newer"), "\x00newer\x00"},
		{"NUL removed", "a\x00b\n", formatReplace("\x00", ""), "ab\n"},
		{"oldString has a final newline that the file lacks", "a\nb", formatReplace("b\n", "c\nd\n"), "a\nc\nd"},
		{"unterminated last line removed", "a\r\nb", formatReplace("b\n", ""), "a"},
		{"final newline added explicitly", "a", formatReplace("a", "a\n"), "a\n"},
		{"file emptied", "a\n", formatReplace("a\n", ""), ""},
		{"false flags are ignored", "a", formatReplace("a", "b", `"delete":false`, `"replaceAll":false`), "b"},

		{"count", "aaaa", formatReplace("aa", "b", `"count":2`), "bb"},
		{"new text is not searched again", "a a", formatReplace("a", "aa", all), "aa aa"},
		{"bulk uses each line's ending", "x\r\nx\n", formatReplace("x", "1\n2", all), "1\r\n2\r\n1\n2\n"},
		{"bulk across CRLF", "a\r\nb a\r\nb\r\n", formatReplace("a\nb", "c\nd", `"count":2`), "c\r\nd c\r\nd\r\n"},
		{"bulk match starts with a newline", "a\r\nb\r\nc\r\nb\r\n", formatReplace("\nb", "", all), "a\r\nc\r\n"},
		{"bulk falls back to ignoring whitespace", "\ta\n\tb\n\t\ta\n\t\tb\n", formatReplace("  a\n  b", "  a\n  c", `"count":2`), "\ta\n\tc\n\t\ta\n\t\tc\n"},
		{"exact bulk does not match CRLF", "a\nb a\r\nb", formatReplace("a\nb", "c", all, `"fuzzy":false`), "c a\r\nb"},
		{"line endings converted", "a\r\nb\r\n", formatReplace("\r\n", "\n", all), "a\nb\n"},
		{"line endings converted by regex", "a\r\nb\r\n", formatReplace(`\r\n`, "\n", all, regex), "a\nb\n"},
		{"blank lines collapsed in CRLF", "a\r\n\r\n\r\nb\r\n", formatReplace(`\n+`, "\n", all, regex), "a\r\nb\r\n"},
		{"one word", "café caf", formatReplace("caf", "tea", word), "café tea"},
		{"dollar is literal in word mode", "a", formatReplace("a", "$1", word, all), "$1"},
		{"groups", "k=v\r\n", formatReplace(`(\w)=(.*)$`, "$2=$1", regex), "v=k\r\n"},
		{"groups preserve invalid UTF-8", "k=\xe9\n", formatReplace(`k=(.*)`, "j=$1", regex), "j=\xe9\n"},
		{"backslash and digit without a group", "a", formatReplace("a", `\1`, regex), `\1`},
		{"empty matches", "a\nb\n", formatReplace(`^`, "# ", regex, all), "# a\n# b\n"},

		{"lines", "a\nb\nc\n", `{"replaceLines":[1,2],"content":"x\n","expect":" a \n b"}`, "x\nc\n"},
		{"one number", "a\nb\n", `{"replaceLines":"2","content":"x","expect":"b\n"}`, "a\nx\n"},
		{"ASCII ellipsis", "a\nb\nc\n", `{"replaceLines":[1,3],"content":"x","expect":"a\n...\nc"}`, "x\n"},
		{"first and last", "a\nb\nc\n", `{"replaceLines":[1,3],"content":"x","expect":"a\r\nc"}`, "x\n"},
		{"every line", "a\nb\nc\n", `{"replaceLines":[1,3],"content":"x","expect":"a\nb\nc\n"}`, "x\n"},
		{"first is last", "a\nb\n", `{"replaceLines":[1,1],"content":"x","expect":"a\n…\na"}`, "x\nb\n"},
		{"blank first and last lines", "\na\n\nb\n", `{"replaceLines":[1,3],"content":"x","expect":"\n…\n"}`, "x\nb\n"},
		{"a blank line as content", "a\nb\n", `{"replaceLines":[1,1],"content":"\n","expect":"a"}`, "\nb\n"},
		{"requested line preferred to a duplicate", "a\na\n", `{"replaceLines":[2,2],"content":"x","expect":"a"}`, "a\nx\n"},
		{"U+FFFD in expect", "\xe9\n", `{"replaceLines":[1,1],"content":"x","expect":"\ufffd"}`, "x\n"},
		{"numbers are from before the call", "a\nb\n", `{"insertAfter":0,"content":"x\ny"},{"replaceLines":[2,2],"content":"z","expect":"b"}`, "x\ny\na\nz\n"},
		{"insert after BOM", "\ufeffa\r\n", `{"insertAfter":0,"content":"x"}`, "\ufeffx\r\na\r\n"},
		{"into an empty file", "", `{"insertAfter":0,"content":"x"}`, "x\n"},
		{"insertions keep their order", "a\n", `{"insertAfter":1,"content":"x","expect":"a"},{"insertAfter":1,"content":"y","expect":"a"}`, "a\nx\ny\n"},
		{"insertion uses the previous line ending", "a\r\nb\n", `{"insertAfter":1,"content":"x","expect":"a"}`, "a\r\nx\r\nb\n"},
		{"no final newline, replaced", "a\r\nb", `{"replaceLines":[2,2],"content":"x\ny\n","expect":"b"}`, "a\r\nx\r\ny"},
		{"no final newline, removed", "a\r\nb", `{"replaceLines":[2,2],"content":"","expect":"b"}`, "a"},
		{"no final newline, added to", "a\r\nb", `{"insertAfter":2,"content":"x\n","expect":"b"}`, "a\r\nb\r\nx"},
		{"no final newline, removed twice", "a\nb\nc", `{"replaceLines":[2,2],"content":"","expect":"b"},{"replaceLines":[3,3],"content":"","expect":"c"}`, "a"},
		{"no final newline, emptied and added to", "a", `{"replaceLines":[1,1],"content":"","expect":"a"},{"insertAfter":1,"content":"x","expect":"a"}`, "x"},
		{"no final newline, changed and added to", "ab", formatReplace("b", "c") + `,{"insertAfter":1,"content":"x","expect":"ab"}`, "ac\nx"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			outcome, err := planEdits(tt.body, tt.edits)
			if err != nil {
				t.Fatal(err)
			}
			if actual := string(outcome.ListChanges()[0].After); actual != tt.expected {
				t.Errorf("got %q, expected %q", actual, tt.expected)
			}
		})
	}
}

func TestValidationErrorNamesCause(t *testing.T) {
	padding := strings.Repeat("pad\n", 55)
	for _, tt := range []struct{ name, body, edits, expected string }{
		{"absent", "a\nretries = 3\n", formatReplace("retries = 5", "x"), "not found.\nNearest:\n2:retries = 3"},
		{"no similar text", "abc\n", formatReplace("uvwxyz", "x"), "No similar text"},
		{"twice", "[a]\nx\n[b]\nx\n", formatReplace("x", "y"), "occurs 2 times (lines 2,4)"},
		{"overlapping itself", "aaa", formatReplace("aa", "b"), "occurs 2 times"},
		{"words overlapping", "a a a", formatReplace("a a", "b", word), "occurs 2 times"},
		{"regex twice", "1 2", formatReplace(`\d`, "b", regex), "occurs 2 times"},
		{"many matches", strings.Repeat("x\n", 99), formatReplace("x", "y"), "occurs 99 times (lines 1,2,"},
		{"match count capped", strings.Repeat("x ", 2000), formatReplace("x", "y"), "over 1000 times (line 1)"},
		{"context skips blank lines", "a\n\nx\nb\n\nx\n", formatReplace("x", "y"), "\n1:a\n3:x\n4:b\n6:x"},
		{"line numbers copied", "alpha\nbeta\n", formatReplace("1:alpha\n2:beta", "x"), "has line numbers"},
		{"escaped twice", "say(\"a\")\nb\n", formatReplace(`say(\"a\")\nb`, "x"), "double-escaped"},
		{"whitespace inside a line", "a = 1\nb = 2\n", formatReplace("b=2", "x"), "inside a line differ; those must match.\nNearest:\n2:b = 2"},
		{"short", "a\nx = 2\n", formatReplace("x = 1", "y"), "Nearest:\n2:x = 2"},
		{"blank line omitted", "alpha\n\nbeta\n", formatReplace("alpha\nbeta", "x"), "Only blank lines"},
		{"already applied", "retries = 5\n", formatReplace("retries = 3", "retries = 5"), "may have been made"},
		{"regex without a match", "total(1)\n", formatReplace(`totals\(\d\)`, "x", regex), "Nearest:\n1:total(1)"},
		{"BOM removal", "\ufeffa", formatReplace("\ufeff", ""), "keeps the byte order mark"},
		{"UTF-32", "\xff\xfe\x00\x001\x00\x00\x00", formatReplace("1", "22"), "UTF-32"},
		{"too many matches", strings.Repeat("a", edit.MaxMatches+1), formatReplace("a", "b", all), "limit of 2000000 matches"},
		{"line numbers in CR-only file", "a\rb\r", `{"replaceLines":[2,2],"content":"x","expect":"b"}`, "CR alone"},
		{"empty moveTo", "a", `{"moveTo":""}`, "needs the new path"},
		{"chained", "a\n", formatReplace("a", "bcd") + "," + formatReplace("bcd", "e"), "Edit 1 writes it"},
		{"confusable characters", "say “hi” now\n", formatReplace(`say "hi" now`, "x"), `"aggressive"`},
		{"exact only", "a\r\nbcd\r\n", formatReplace("a\nbcd", "x", `"fuzzy":false`), "Only whitespace differs"},
		{"overlap", "abc", formatReplace("bc", "x") + "," + formatReplace("ab", "y"), "Edit 2, f: it overlaps edit 1 at line 1"},
		{"insertion inside a range", "a\nb\n", `{"replaceLines":[1,2],"content":"","expect":"a\nb"},{"insertAfter":1,"content":"x","expect":"a"}`, "overlaps"},
		{"wrong count", "a a a", formatReplace("a", "b", `"count":2`), "count is 2, but it has 3 matches"},
		{"bulk without a match", "a", formatReplace("z", "b", all), "not found"},
		{"no change", "a", formatReplace("a", "a"), "same as the old"},
		{"mixed encodings", "\xe9 a", formatReplace("a", "é"), "not UTF-8"},
		{"mixed encodings by line", "\xe9\n", `{"insertAfter":0,"content":"é"}`, "not UTF-8"},
		{"Latin-1 quoted as UTF-8", "caf\xe9", formatReplace("café", "x"), "quote only ASCII"},
		{"UTF-16 without BOM", "a\x00b\x00c\x00", formatReplace("abc", "x"), "NUL bytes"},
		{"insert into UTF-16 without BOM", "a\x00\n\x00", `{"insertAfter":0,"content":"x"}`, "NUL bytes"},
		{"a line of a binary file", "PNG\n\x00", `{"replaceLines":1,"content":"x","expect":"PNG"}`, "NUL bytes"},
		{"a regex in a binary file", "a\x00b\x00", formatReplace("a.*", "xyz", regex), "NUL bytes"},
		{"whitespace in a binary file", "\x00\n\tab\n\tcd", formatReplace("ab\ncd", "x"), "must match exactly"},
		{"half a UTF-16 code unit", "1\x00\n\x00", formatReplace("1", "22"), "half a character"},
		{"half a UTF-16BE code unit", "\x001", formatReplace("1", "", all), "half a character"},
		{"truncated UTF-16", encodeUTF16("a") + "\xd8", formatReplace("a", "b"), "invalid UTF-16"},
		{"result exceeds size limit", strings.Repeat("a", 100), formatReplace("a", strings.Repeat("b", 1<<20), all), "limit of 64 MiB"},

		{"stale", "a\nlimit = 2\n", `{"replaceLines":[2,2],"content":"x","expect":"limit = 1"}`, "2:limit = 2"},
		{"unverified end", "a\nb\nc\n", `{"replaceLines":[1,3],"content":"x","expect":"a\n…"}`, "last\".\n3:c"},
		{"part of a line", "limit = 20\n", `{"replaceLines":[1,1],"content":"x","expect":"limit = 2"}`, "only a part of line 1"},
		{"range grew", "a\nb\nnew\nc\n", `{"replaceLines":[1,3],"content":"x","expect":"a\n…\nc"}`, "3:new\n4:c"},
		{"moved to several lines", "x\na\na\n", `{"insertAfter":1,"content":"x","expect":"a"}`, "now starts at lines 2,3"},
		{"moved far", padding + "a\n", `{"insertAfter":1,"content":"x","expect":"a"}`, "56:a"},
		{"blank expect is not relocated", "a\n\n", `{"insertAfter":1,"content":"x","expect":""}`, "not blank"},
		{"blank range is not relocated", "a\n\nb\n\nc\n", `{"replaceLines":[1,3],"content":"x","expect":"\n…\n"}`, "not blank"},
		{"line number near MaxInt32", "a\n", `{"replaceLines":[1,2147483647],"content":"x","expect":"a"}`, "exceeds the line count (1)"},
		{"range beyond EOF", "a\n", `{"replaceLines":[1,2],"content":"x","expect":"a"}`, "exceeds the line count (1)"},
		{"in an empty file", "", `{"replaceLines":[1,1],"content":"x","expect":""}`, "exceeds the line count (0)"},
		{"expect too long", "a\nb\n", `{"insertAfter":1,"content":"x","expect":"a\nb"}`, "more lines"},

		{"no edits", "", ``, "send edits"},
		{"no operation", "", `{"content":"x"}`, "send one of"},
		{"two operations", "a", formatReplace("a", "b", `"delete":true`), "delete cannot be combined with oldString"},
		{"argument of another operation", "a", `{"insertAfter":0,"content":"x","count":1}`, "count cannot be combined with insertAfter"},
		{"unknown argument", "a", `{"old_value":"a"}`, `unknown argument "old_value"`},
		{"empty oldString", "", formatReplace("", "b"), "oldString is empty"},
		{"null newString", "a", `{"oldString":"a","newString":null}`, "newString is missing"},
		{"no content", "a", `{"replaceLines":[1,1],"expect":"a"}`, "content is missing"},
		{"no expect", "a", `{"replaceLines":[1,1],"content":""}`, "expect is missing"},
		{"reversed range", "a\nb\n", `{"replaceLines":[2,1],"content":"","expect":"b"}`, "[first, last]"},
		{"create as a flag", "", `{"create":true}`, "the text itself"},
		{"negative count", "a", formatReplace("a", "b", `"count":-1`), "count must be"},
		{"invalid fuzzy", "a", formatReplace("a", "b", `"fuzzy":"very"`), "fuzzy must be"},
		{"aggressive words", "a", formatReplace("a", "b", word, aggressive), "cannot be combined with match: word"},
		{"unpaired surrogate", "a", `{"oldString":"a","newString":"\ud83d"}`, "unpaired surrogate"},
		{"inside a word", "abc", formatReplace("b", "x", word), "whole word"},
		{"invalid regex syntax", "a", formatReplace("(", "b", regex), "invalid regex"},
		{"Python group reference", "a", formatReplace("(a)", `\g<1>2`, regex), "write ${1}"},
		{"sed group reference", "a", formatReplace("(a)", `\1`, regex), "write ${1}"},
		{"unknown group", "a", formatReplace("(a)", "$2", regex), "no such group"},
		{"several failures", "a", `{"oldString":"a"},` + formatReplace("z", "b"), "Edit 1, f: newString is missing.\nEdit 2, f: oldString was not found."},
	} {
		t.Run(tt.name, func(t *testing.T) {
			if _, err := planEdits(tt.body, tt.edits); err == nil || !strings.Contains(err.Error(), tt.expected) {
				t.Errorf("got %v, expected %q", err, tt.expected)
			}
		})
	}
}

func TestParseRequestRejectsUndoWithOtherArguments(t *testing.T) {
	for _, raw := range []string{`{"undo":"last","dryRun":true}`, `{"undo":"a","edits":[{}]}`} {
		if _, err := edit.ParseRequest([]byte(raw)); !errors.Is(err, fault.Invalid) {
			t.Errorf("%s: got %v", raw, err)
		}
	}
	if request, err := edit.ParseRequest([]byte(`{"undo":"last","edits":[],"force":false}`)); err != nil || request.Undo != "last" {
		t.Errorf("got %+v, %v", request, err)
	}
}

func TestResultText(t *testing.T) {
	for _, tt := range []struct{ body, edits, expected string }{
		{"a\nb\nc\nd\n", formatReplace("a\nb\nc", "a\nx\ny\nc") + "," + formatReplace("d", "e"), "2 replacements in f:2-3,5. undo: id"},
		{"a\r\nb\r\n", formatReplace("a\nb", "a\nc"), "1 replacement in f:2. undo: id"},
		{strings.Repeat("a\n\n", 9), formatReplace("a", "b", all), "9 replacements in f. undo: id"},
		{"{\r\n}\r\n", formatReplace("}", "}\n{\n}"), "1 replacement in f:3-4. undo: id"},
		{"a b", formatReplace("a", "a") + "," + formatReplace("b", "c"), "1 replacement in f:1; edit 1 changed nothing. undo: id"},
		{"a", `{"insertAfter":1,"content":"b","expect":"a"}`, "1 replacement in f:2. undo: id"},
		{"\ta\n\tb\n", formatReplace("  a\n  b", "  a\n  c"), "1 replacement in f:2. undo: id\nEdit 1 matched apart from whitespace:\n2:\tc"},
	} {
		outcome, err := planEdits(tt.body, tt.edits)
		if actual := outcome.BuildResult("id").RenderText(); err != nil || actual != tt.expected {
			t.Errorf("got %q, %v; expected %q", actual, err, tt.expected)
		}
	}
}

func TestResultLimitsNotes(t *testing.T) {
	var body strings.Builder
	var edits []string
	for i := range 20 {
		fmt.Fprintf(&body, "\tkey%d\n", i)
		edits = append(edits, formatReplace(fmt.Sprintf("  key%d\n", i), strings.Repeat("  "+strings.Repeat("long ", 400)+"\n", 30)))
	}
	outcome, err := planEdits(body.String(), strings.Join(edits, ","))
	if actual := outcome.BuildResult("id").RenderText(); err != nil || len(actual) > 4000 || !strings.HasSuffix(actual, "19 more.") {
		t.Errorf("got %d bytes, %v", len(actual), err)
	}
}

func TestNoMatchErrorQuotesOnlyDifferingLines(t *testing.T) {
	for _, size := range []int{400, 4000} {
		var lines []string
		for i := range size {
			lines = append(lines, fmt.Sprintf("\tvalue%d = compute(%d)", i, i*i))
		}
		for _, wrongIndex := range []int{100, 120, 139} {
			old := strings.Replace(strings.Join(lines[100:140], "\n"), lines[wrongIndex], "?", 1)
			_, err := planEdits(strings.Join(lines, "\n"), formatReplace(old, ""))
			if expected := fmt.Sprintf("which differ at:\n%d:%s", wrongIndex+1, lines[wrongIndex]); err == nil || !strings.Contains(err.Error(), expected) || len(err.Error()) > 200 {
				t.Errorf("got %v, expected %q", err, expected)
			}
		}
	}
}

func TestValidationErrorFitsClientLimit(t *testing.T) {
	body := strings.Repeat(strings.Repeat("word ", 500)+"\n", 50)
	for _, count := range []int{1, 20, 100, 3000} {
		failingEdit := formatReplace(strings.Repeat("word ", 50)+"!", "")
		_, err := planEdits(body, strings.Repeat(failingEdit+",", count-1)+failingEdit)
		if err == nil || len(err.Error()) > 9000 || (count <= 100 && !strings.Contains(err.Error(), fmt.Sprintf("Edit %d,", count))) {
			t.Errorf("%d failures: %d bytes: %.300v", count, len(fmt.Sprint(err)), err)
		}
	}
}

func TestRenderWithBudgetTruncatesLargeDiff(t *testing.T) {
	outcome, err := planEdits(strings.Repeat("old line\n", 5000), formatReplace("old", "new", all))
	if err != nil {
		t.Fatal(err)
	}
	result := outcome.BuildDryRunResult()
	if actual := strings.Count(result.RenderText(), "+new line\n"); actual != 5000 {
		t.Errorf("the whole diff adds %d lines", actual)
	}
	if truncated := result.RenderWithBudget(1000); tokens.Estimate(truncated) > 1000 || !strings.Contains(truncated, "Left out: the rest of the diff, in 1 file") {
		t.Errorf("about %d tokens, ending %q", tokens.Estimate(truncated), truncated[len(truncated)-200:])
	}
	if result.RenderWithBudget(1<<20) != result.RenderText() {
		t.Error("a diff that fits was changed")
	}
}

func TestRenderWithBudgetClipsLongLineAroundChange(t *testing.T) {
	filler := strings.Repeat("é ", 5000)
	outcome, err := planEdits(filler+"old"+filler, formatReplace("old", "new"))
	if actual := outcome.BuildDryRunResult().RenderWithBudget(4000); err != nil || !strings.Contains(actual, " oldé") || !strings.Contains(actual, " newé") || len(actual) > 2000 {
		t.Errorf("got %q, %v", actual, err)
	}
}

func TestSpliceMergingPreservesBytesAndLines(t *testing.T) {
	const copies = 10_000
	outcome, err := planEdits(strings.Repeat("a=1 b=2\r\nc=3\r\nkept\r\n", copies), formatReplace(`(\w)=(\d)`, "$2:=$1", regex, all))
	if err != nil || string(outcome.ListChanges()[0].After) != strings.Repeat("1:=a 2:=b\r\n3:=c\r\nkept\r\n", copies) {
		t.Fatalf("wrong bytes, or %v", err)
	}
	file := outcome.BuildResult("id").Files[0]
	if last := file.Lines[len(file.Lines)-1]; file.Replacements != 3*copies || len(file.Lines) != copies || last.String() != "29998-29999" {
		t.Errorf("%d replacements in %d ranges, the last %s", file.Replacements, len(file.Lines), last)
	}
}

func TestPlanAppliesThousandsOfEditsToOneFile(t *testing.T) {
	var body, expected strings.Builder
	var edits []string
	for i := range 3000 {
		fmt.Fprintf(&body, "\tkey%d = old\r\n", i)
		fmt.Fprintf(&expected, "\tkey%d = new\r\n", i)
		edits = append(edits, formatReplace(fmt.Sprintf("  key%d = old\n", i), fmt.Sprintf("  key%d = new\n", i)))
	}
	outcome, err := planEdits(body.String(), strings.Join(edits, ","))
	if err != nil || string(outcome.ListChanges()[0].After) != expected.String() {
		t.Errorf("wrong bytes, or %v", err)
	}
}
