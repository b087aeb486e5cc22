package searchfiles_test

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/parecode/parecode/domain/code/search"
	"github.com/parecode/parecode/domain/common/tokens"
	"github.com/parecode/parecode/tests/fakes"
	_ "github.com/parecode/parecode/tests/seeded"
)

type fileTree = map[string]string

func runSearch(files fileTree, arguments string) (search.Result, error) {
	request, err := search.ParseRequest([]byte(arguments))
	if err != nil {
		return search.Result{}, err
	}
	ws, service := fakes.NewProject(files)
	return service.Search(context.Background(), ws, request)
}

func TestSearchRendersReplies(t *testing.T) {
	for _, c := range []struct {
		name      string
		files     fileTree
		arguments string
		expected  string
	}{
		{
			"definitions first, tests and generated files last",
			fileTree{
				"a_test.go": "package a\nvar _ = load\n", "a.go": "package a\n\nfunc use() {\n\tload(load)\n}\n",
				"b.go": "// Code generated. DO NOT EDIT.\npackage a\nvar _ = load\n", "z.go": "package a\nfunc load() {}\n",
			},
			`{"pattern":"load","contextLines":0}`,
			"5 matches in 4 files\nz.go\n2:func load() {}\na.go\n@use 3-5\n4:\tload(load)\na_test.go\n2:var _ = load\nb.go\n3:var _ = load",
		},
		{"grep's alternation", fileTree{"f": "a(\nb(\n"}, `{"pattern":"a(\\|b("}`, "2 matches in 1 file\nf\n1:a(\n2:b(\nRead in grep's basic syntax, as the regex a\\(|b\\("},
		{
			"only an unmatched pattern is retried", fileTree{"f": "aa\nb|c\n", "g": "b\n"}, `{"pattern":["a\\+","b\\|c","z\\+"]}`,
			"2 matches in 1 file\nf [a\\+, b\\|c]\n1:aa\n2:b|c\nRead in grep's basic syntax, as the regex a+\nNo match for: z\\+",
		},
		{"an empty group is not retried", fileTree{"f": "f\n"}, `{"pattern":"f\\(\\)"}`, "0 matches"},
		{
			"another letter case", fileTree{"f": "MaxSize maxSize\n"}, `{"pattern":"maxsize","match":"word"}`,
			"0 matches\nIn another letter case: 2 matches, such as MaxSize in f. Start a regex with (?i) to see them.",
		},
		{
			"expand shows each declaration once, with its doc comment",
			fileTree{"a.go": "package a\n\nfunc other() {}\n\nfunc use() {\n\tload()\n\n\tload()\n}\n", "z.go": "package a\n\n// Doc.\nfunc load() {\n\treturn\n}\n"},
			`{"pattern":"load","expand":true}`,
			"3 matches in 2 files\nz.go\n3:// Doc.\n@load 4-6\n4:func load() {\n5:\treturn\n6:}\na.go\n@use 5-9\n5:func use() {\n6:\tload()\n7:\n8:\tload()\n9:}",
		},
		{
			"expand shows a large type around its member",
			fileTree{"a.go": "package a\ntype T struct {\n" + strings.Repeat("\t_ int\n", 30) + "\tload int\n}\n"}, `{"pattern":"load","expand":true}`,
			"1 match in 1 file\na.go\n@T 2-34\n2:type T struct {\n29:\t_ int\n30:\t_ int\n31:\t_ int\n32:\t_ int\n33:\tload int\n34:}\n1 declaration not shown whole; expand by @range or line.",
		},
		{
			"expand shows a huge declaration around its hit",
			fileTree{"a.go": "package a\nfunc f() {\n" + strings.Repeat("\tg()\n", 2000) + "\tload()\n}\n"}, `{"pattern":"load","expand":true}`,
			"1 match in 1 file\na.go\n@f 2-2004\n2:func f() {\n1999:\tg()\n2000:\tg()\n2001:\tg()\n2002:\tg()\n2003:\tload()\n2004:}\n1 declaration not shown whole; expand by @range or line.",
		},
		{
			"expand shows the block around a hit, and the statements that enclose it",
			fileTree{"a.go": "package a\nfunc f() {\n\tfor {\n" + strings.Repeat("\t\tg("+strings.Repeat("1, ", 20)+")\n", 100) + "\t\tif a {\n\t\t\tload()\n\t\t} else {\n\t\t\th()\n\t\t}\n\t\tg()\n\t}\n}\n"},
			`{"pattern":"load","expand":true}`,
			"1 match in 1 file\na.go\n@f 2-111\n2:func f() {\n3:\tfor {\n104:\t\tif a {\n105:\t\t\tload()\n106:\t\t} else {\n107:\t\t\th()\n108:\t\t}\n1 declaration not shown whole; expand by @range or line.",
		},
		{"one hit gets context", fileTree{"f": "1\n2\n3\nx\n5\n6\n7\n"}, `{"pattern":"x"}`, "1 match in 1 file\nf\n2:2\n3:3\n4:x\n5:5\n6:6"},
		{"many hits get none", fileTree{"f": strings.Repeat("x\n-\n", 5)}, `{"pattern":"x"}`, "5 matches in 1 file\nf\n1:x\n3:x\n5:x\n7:x\n9:x"},
		{
			"windows merge across a small gap", fileTree{"f": "x\n2\n3\n4\nx\n6\n7\n8\n9\nx"}, `{"pattern":"x","contextLines":1}`,
			"3 matches in 1 file\nf\n1:x\n2:2\n3:3\n4:4\n5:x\n6:6\n9:9\n10:x",
		},
		{
			"patterns are attributed", fileTree{"f": "a b\n", "g": "b\n"}, `{"pattern":["a","b","c"]}`,
			"3 matches in 2 files\nf [a, b]\n1:a b\ng [b]\n1:b\nNo match for: c",
		},
		{
			"maxBytesPerFile reports omitted lines", fileTree{"f": "x1\nx2\nx3\n-\nx5\n"}, `{"pattern":"x","maxBytesPerFile":6}`,
			"4 matches in 1 file\nf\n1:x1\n2:x2\n+2 omitted, lines 3, 5",
		},
		{
			"related symbols", fileTree{"f": "emit(Upload)\n\n\n\nHandleUpload on_upload UploadListener Uploader\n"},
			`{"pattern":"(Upload)","match":"literal","relatedSymbols":true,"contextLines":0}`,
			"1 match in 1 file\nf\n1:emit(Upload)\nrelated: HandleUpload, on_upload, UploadListener",
		},
		{
			"a long line is clipped around the match", fileTree{"f": strings.Repeat("é", 500) + "xx" + strings.Repeat("b", 500)}, `{"pattern":"xx"}`,
			"1 match in 1 file\nf\n1:…" + strings.Repeat("é", 30) + "xx" + strings.Repeat("b", 138) + "…",
		},
		{"a match across lines", fileTree{"f": "a\r\nb\r\n"}, `{"pattern":"a\\nb"}`, "1 match in 1 file\nf\n1:a\n2:b"},
		{"an invalid regex that matches as a literal", fileTree{"f": "get(\n"}, `{"pattern":"get("}`, "1 match in 1 file\nf\n1:get(\n`get(` is not a valid regex; searched as literal text."},
		{
			"maxBytesPerFile keeps the match visible", fileTree{"f": strings.Repeat("a", 200) + "x"}, `{"pattern":"x","maxBytesPerFile":50}`,
			"1 match in 1 file\nf\n1:…" + strings.Repeat("a", 79) + "x",
		},
		{
			"a match of many lines shows its start", fileTree{"f": strings.Repeat("a\n", 5000)}, `{"pattern":"(?s)a.*","maxBytesPerFile":4}`,
			"1 match in 1 file\nf\n1:a\n2:a\n+rest of the match, lines 3-5000",
		},
		{
			"a broad pattern does not hide a rare one", fileTree{"f": "a\na\na\nb\n"}, `{"pattern":["a","b"],"maxBytesPerFile":4}`,
			"4 matches in 1 file\nf [a, b]\n1:a\n4:b\n+2 omitted, lines 2-3",
		},
		{
			"patterns are attributed past the lines read", fileTree{"f": strings.Repeat("a\n", 5000) + "b\n"}, `{"pattern":["a","b","c"],"maxBytesPerFile":2}`,
			"5001 matches in 1 file\nf [a, b]\n1:a\n+5000 omitted, lines 2-5001\nNo match for: c",
		},
		{
			"paths that select nothing", fileTree{".gitignore": "*.log\n", "a.log": "x\n"}, `{"pattern":"x","paths":["*.log","*.rs"]}`,
			"0 matches\nThe paths select no file. Check the globs; an ignored path must be named explicitly.",
		},
		{"no match in the paths", fileTree{"f": "a\n"}, `{"pattern":"b","paths":"*"}`, "0 matches"},
		{"no match", fileTree{"f": "a\n"}, `{"pattern":"b"}`, "0 matches"},
		{"a pipe in a literal", fileTree{"f": "a\n"}, `{"pattern":"a|b","match":"literal"}`, "0 matches\nThe | was taken literally; for alternatives send a list of patterns."},
		{"a listing", fileTree{".gitignore": "out\n", "out": "", "a/b": "\x00", "c\nd": ""}, `{}`, "3 files\n.gitignore\na/b\n\"c\\nd\""},
		{"an ignored file when named", fileTree{".gitignore": "out\n", "out": "x\n"}, `{"pattern":"x","paths":["out",".","out"]}`, "1 match in 1 file\nout\n1:x"},
		{"a binary file when named", fileTree{"f": "x\x00"}, `{"pattern":"x","paths":"f"}`, "0 matches\nNot searched, as binary or unreadable: f"},
		{
			"a denied file is not even counted", fileTree{".claude/settings.json": `{"permissions":{"deny":["Read(key)"]}}`, "key": "x", "f": "x"},
			`{"pattern":"x"}`, "1 match in 1 file\nf\n1:x",
		},
	} {
		result, err := runSearch(c.files, c.arguments)
		if diff := cmp.Diff(c.expected, fakes.StripTokenEstimate(result.RenderText())); diff != "" || err != nil {
			t.Errorf("%s: %v\n%s", c.name, err, diff)
		}
	}
}

// unreadableSearcher is a searcher that reports each of its names as unreadable.
type unreadableSearcher []string

func (names unreadableSearcher) Search(_ context.Context, query search.Query) (scan search.ScanResult, err error) {
	for _, name := range names {
		scan.UnreadablePaths = append(scan.UnreadablePaths, filepath.Join(query.Directory, name))
	}
	return scan, nil
}

func TestSearchOmitsDeniedAndExcludedFromUnreadable(t *testing.T) {
	ws, service := fakes.NewProject(fileTree{".claude/settings.json": `{"permissions":{"deny":["Read(./secret/**)"]}}`})
	service.Searcher = unreadableSearcher{"secret/locked", "out", "a", "b", "c", "d"}
	result, err := service.Search(t.Context(), ws, search.Request{Patterns: []string{"x"}, Paths: []string{"!out"}})
	if expected := "Not searched, as binary or unreadable: a, b, c and 1 more"; !slices.Contains(result.Notes, expected) || err != nil {
		t.Errorf("got %q, %v", result.Notes, err)
	}
}

func TestSearchFileCountsListMatchingPatterns(t *testing.T) {
	files := fileTree{"only": strings.Repeat("y\n", 9)}
	for i := range 9 {
		files[fmt.Sprint("both", i)] = strings.Repeat("x and y on a line that takes up a good many of the tokens\n", 9)
	}
	result, err := runSearch(files, `{"pattern":["x","only|^y"],"maxTokens":200}`)
	if actual := result.RenderText(); !strings.Contains(actual, "\nboth0 9 [x]\n") || !strings.Contains(actual, "\nonly 9 [only|^y]\n") || err != nil {
		t.Errorf("got %s, %v", actual, err)
	}
}

func TestSearchRejectsInvalidRequests(t *testing.T) {
	for arguments, expected := range map[string]string{
		`{"pattern":"get("}`:             "invalid regex `get(`",
		`{"pattern":["a","get("]}`:       "invalid regex `get(`",
		`{"pattern":["a",""]}`:           "the pattern is empty",
		`{"pattern":"a","paths":"gone"}`: "gone does not exist",
		`{"pattern":"a","paths":"../x"}`: "outside the workspace",
		`{"pattern":"a","depth":1}`:      `unknown argument "depth"`,
		`{"match":"fuzzy"}`:              "regex, literal or word",
		`{"contextLines":-1}`:            "contextLines must be 0 or more",
		`{"maxTokens":5}`:                "maxTokens must be 20 or more",
		`{"pattern":[` + strings.Repeat(`"a",`, search.MaxPatterns) + `"a"]}`: "at most 1000 patterns",
	} {
		if _, err := runSearch(fileTree{"f": "a"}, arguments); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%.60s: got %v, expected %q", arguments, err, expected)
		}
	}
}

func TestSearchReducesDetailWithBudget(t *testing.T) {
	files := fileTree{}
	for i := range 40 {
		files[fmt.Sprintf("part%d/file%d.txt", i%4, i)] = strings.Repeat("before\nthe needle is on this line\nafter\n", 5)
	}
	var steps []string
	for maxTokens := 8000; maxTokens >= 20; maxTokens = maxTokens * 4 / 5 {
		result, err := runSearch(files, fmt.Sprintf(`{"pattern":"needle","contextLines":1,"maxTokens":%d}`, maxTokens))
		if err != nil || !strings.HasPrefix(result.RenderText(), "200 matches in 40 files ~") {
			t.Fatalf("at %d: %v\n%s", maxTokens, err, result.RenderText())
		}
		step, _, _ := strings.Cut(strings.Join(result.Notes, ""), ".")
		steps = append(steps, step)
	}
	expected := []string{
		"", "Over budget: context cut to 0 lines", "Over budget: some lines left out", "Over budget: matches per file",
		"Over budget: matches per directory", "Raise maxTokens to see them",
	}
	if diff := cmp.Diff(expected, slices.Compact(steps)); diff != "" {
		t.Error(diff)
	}
}

func TestSearchShowsRareFormsOverBudget(t *testing.T) {
	repeated := strings.Repeat("\tc.Text(200)\n", 200)
	result, err := runSearch(fileTree{"a.go": "package a\nfunc f() {\n" + repeated + "\treq.Text()\n" + repeated + "}\n"}, `{"pattern":"Text","maxTokens":300}`)
	for _, expected := range []string{"401 matches", "203:\treq.Text()", "@labels dropped", "(`c.Text(` 400)"} {
		if !strings.Contains(result.RenderText(), expected) || err != nil {
			t.Errorf("expected %q in %s, %v", expected, result.RenderText(), err)
		}
	}
}

func TestSearchExpandsRarePatternBeforeFrequentOne(t *testing.T) {
	body := strings.Repeat("\tpadding(1, 2, 3)\n", 20)
	files := fileTree{"z.go": "package a\nfunc last() {\n\trare()\n" + body + "\tendOfLast()\n}\n"}
	for i := range 40 {
		files[fmt.Sprintf("a%d.go", i)] = "package a\nfunc f() {\n\tfrequent()\n\tfrequent()\n" + body + "}\n"
	}
	result, err := runSearch(files, `{"pattern":["frequent","rare"],"expand":true}`)
	if err != nil || !strings.Contains(result.RenderText(), "endOfLast") {
		t.Errorf("%v; the declaration with the rare pattern is incomplete in\n%s", err, result.RenderText())
	}
}

func TestSearchExpandsLargeClassToMemberSignatures(t *testing.T) {
	body := strings.Repeat("        work()\n", 70)
	files := fileTree{"a.py": "class Cart:\n    def add(self, item):\n" + body + "    def remove(self, item):\n" + body +
		strings.Repeat("    def other(self, first, second):\n        work()\n", 400)}
	result, err := runSearch(files, `{"pattern":"class Cart","expand":true}`)
	if reply := result.RenderText(); err != nil || !strings.Contains(reply, "73:    def remove(self, item):") || strings.Contains(reply, "\n74:") {
		t.Errorf("%v; got\n%s", err, reply)
	}
}

func TestSearchWithExpandKeepsSampleOfOtherHitsShort(t *testing.T) {
	files := fileTree{"a.go": "package a\nfunc load() {\n\twork()\n}\n"}
	for i := range 60 {
		files[fmt.Sprintf("a%d_test.go", i)] = "package a\nfunc TestA() {\n" + strings.Repeat("\tload(1, 2, 3)\n\n", 10) + "}\n"
	}
	result, err := runSearch(files, `{"pattern":"load","expand":true}`)
	if err != nil || !strings.Contains(result.RenderText(), "work()") || result.EstimatedTokens > 2800 {
		t.Errorf("%v; got\n%s", err, result.RenderText())
	}
}

func TestSearchWithExpandEstimatesEachExcerpt(t *testing.T) {
	result, err := runSearch(fileTree{"a.go": "package a\nfunc load() {\n\twork()\n}\n"}, `{"pattern":"load","expand":true}`)
	if err != nil || len(result.Excerpts) != 1 || result.Excerpts[0].EstimatedTokens == 0 {
		t.Errorf("got %+v, %v", result.Excerpts, err)
	}
}

func TestSearchFitsBudgetAndCountsEveryMatch(t *testing.T) {
	names := rapid.StringMatching(`([abc]/){0,3}[a-z]{1,6}\.(go|txt)`)
	lines := rapid.SliceOfN(rapid.SampledFrom([]string{"x", "x and x", "none", "", "func x() {", "}"}), 0, 60)
	rapid.Check(t, func(t *rapid.T) {
		source := rapid.MapOfN(names, lines, 1, 40).Draw(t, "files")
		files := fileTree{}
		total := 0
		for name, body := range source {
			files[name] = strings.Join(body, "\n") + "\n"
			total += strings.Count(files[name], "x")
		}
		maxTokens := rapid.IntRange(20, 3000).Draw(t, "maxTokens")
		result, err := runSearch(files, fmt.Sprintf(`{"pattern":"x","maxTokens":%d,"contextLines":%d,"maxBytesPerFile":%d,"expand":%t}`,
			maxTokens, rapid.IntRange(0, 4).Draw(t, "context"), rapid.SampledFrom([]int{0, 0, 30}).Draw(t, "maxBytes"), rapid.Bool().Draw(t, "expand")))
		if err != nil || result.MatchCount != total || tokens.Estimate(result.RenderText()) > maxTokens {
			t.Fatalf("%v; expected %d matches in\n%s", err, total, result.RenderText())
		}
		shown := 0
		counted := 0
		for _, e := range result.Excerpts {
			shown += e.OmittedMatches
			for i, line := range e.Lines {
				shown += strings.Count(line.Text, "x")
				if line.Text != source[e.File][line.Number-1] || (i > 0 && line.Number <= e.Lines[i-1].Number) {
					t.Fatalf("%s:%d is wrong in\n%s", e.File, line.Number, result.RenderText())
				}
			}
		}
		for _, c := range result.Counts {
			counted += c.MatchCount
		}
		if counted != total && shown+counted != total && (counted > 0 || (shown > 0 && shown != total)) {
			t.Fatalf("%d shown and %d counted in\n%s", shown, counted, result.RenderText())
		}
	})
}

func TestSearchNumbersLinesAcrossBlocks(t *testing.T) {
	const filler = 300_000
	gap := strings.Repeat("nothing to see on this line\n", filler)
	result, err := runSearch(fileTree{"f": "X\n" + gap + "X\n" + gap + "X"}, `{"pattern":"X","contextLines":0}`)
	expected := fmt.Sprintf("3 matches in 1 file\nf\n1:X\n%d:X\n%d:X", filler+2, 2*filler+3)
	if actual := fakes.StripTokenEstimate(result.RenderText()); actual != expected || err != nil {
		t.Errorf("got %q, %v", actual, err)
	}
}

func TestListFilesExcludesIgnoredFiles(t *testing.T) {
	files := fileTree{".gitignore": "out\n", "b/c": "", "a": ""}
	expected := slices.Sorted(maps.Keys(files))
	files["out"] = ""
	ws, service := fakes.NewProject(files)
	if actual, err := service.ListFiles(t.Context(), ws, func(string) bool { return true }); !slices.Equal(actual, expected) || err != nil {
		t.Errorf("got %q, %v", actual, err)
	}
}
