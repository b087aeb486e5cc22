package expandranges_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	app "github.com/parecode/parecode/app/code/expandranges"
	"github.com/parecode/parecode/domain/code/expand"
	"github.com/parecode/parecode/domain/common/tokens"
	"github.com/parecode/parecode/tests/fakes"
	_ "github.com/parecode/parecode/tests/seeded"
)

var projectFiles = map[string]string{
	"a/cache.go":  "package a\n\nfunc (c *Cache) Get() int {\n\treturn 1\n}\n\nfunc only() {}\n",
	"b/store.py":  "class Store:\n    def Get(self):\n        return 2\n    def one(self):\n        pass\n",
	"a/a_test.go": "package a\nfunc two() {}\n",
	"five":        "1\r\n2\r\n3\r\n4\r\n5",
	"odd:1":       "odd\n",
	"empty":       "",
	"binary":      "\x00",
	"wide":        strings.Repeat("word ", 5000) + "\nnext\n",
	"long.go":     "package a\nfunc one() {\n" + strings.Repeat("\tprintln(1)\n", 2000) + "}\nfunc two() {}\n",
}

func runExpand(req expand.Request) (expand.Result, error) {
	ws, search := fakes.NewProject(projectFiles)
	return app.Service{Files: search.Files, Finder: search}.Expand(context.Background(), ws, req)
}

func renderReply(arguments string) (string, error) {
	req, err := expand.ParseRequest([]byte(arguments))
	if err != nil {
		return "", err
	}
	result, err := runExpand(req)
	return fakes.StripTokenEstimate(result.RenderText()), err
}

func TestExpandRendersEachRangeForm(t *testing.T) {
	const get = "3 lines\na/cache.go\n@Cache.Get 3-5\n3:func (c *Cache) Get() int {\n4:\treturn 1\n5:}"
	for arguments, expected := range map[string]string{
		`{"file":"five","startLine":2,"endLine":2,"contextBefore":9,"contextAfter":1}`: "3 lines\nfive\n1:1\n2:2\n3:3",
		`{"file":"five","startLine":5,"endLine":99}`:                                   "1 line\nfive\n5:5",

		`{"ranges":["five:4-","./five:1","five:4:7"]}`: "3 lines\nfive\n1:1\n4:4\n5:5",
		`{"ranges":"a/cache.go:4"}`:                    get,
		`{"ranges":"a/cache.go#Cache.Get"}`:            get,
		`{"ranges":"a#Get"}`:                           get,
		`{"ranges":"#Cache.Get"}`:                      get,
		`{"ranges":["odd:1","empty"]}`:                 "1 line\nodd:1\n1:odd\nempty is empty",
		`{"ranges":"long.go"}`:                         "0 lines\nlong.go has 2004 lines, over budget. Ask for parts of this outline:\n@one 2-2003\n@two 2004",
		`{"ranges":["five:1","#none"]}`:                "1 line\nfive\n1:1\nError: no declaration of none found in the workspace. Search for it, then ask by line",
		`{"ranges":["five:1-2, 5","five#L4-L4"]}`:      "4 lines\nfive\n1:1\n2:2\n4:4\n5:5",
		`{"ranges":"#a.Cache.Get()"}`:                  get,
		`{"ranges":"#cache.Cache.Get"}`:                get,
		`{"ranges":["long.go","long.go:3-3"]}`:         "1 line\nlong.go has 2004 lines, over budget. Ask for parts of this outline:\n@one 2-2003\n@two 2004\n3:\tprintln(1)",
		`{"ranges":"#two"}`:                            "2 lines\nlong.go\n@two 2004\n2004:func two() {}\na/a_test.go\n@two 2\n2:func two() {}",
		`{"ranges":"#one"}`:                            "0 lines\none has 2 declarations; ask for one by its range:\nb/store.py:4-5 Store.one: def one(self):\nlong.go:2-2003 func one() {",
	} {
		actual, err := renderReply(arguments)
		if diff := cmp.Diff(expected, actual); diff != "" || err != nil {
			t.Errorf("%s: %v\n%s", arguments, err, diff)
		}
	}
}

func TestExpandReportsOmittedRanges(t *testing.T) {
	for arguments, expected := range map[string][]string{
		`{"ranges":["long.go#one","five"],"maxTokens":200}`:         {"\nOver budget; omitted long.go:", "-2003\n", "\n5:5"},
		`{"ranges":"long.go:3-90,200-290","maxTokens":200}`:         {"omitted long.go:", "-90,2"},
		`{"ranges":["five"` + strings.Repeat(`,"gone"`, 199) + `]}`: {"\n5:5\n", "Error: 189 more ranges failed"},
		`{"ranges":"wide","maxTokens":200}`:                         {"1:word word", "…\n2:next\nClipped wide:1-1"},
	} {
		actual, err := renderReply(arguments)
		for _, part := range expected {
			if err != nil || !strings.Contains(actual, part) {
				t.Errorf("%s: %v; expected %q in\n%s", arguments, err, part, actual)
			}
		}
	}
}

func TestExpandNamesCauseOfInvalidRequest(t *testing.T) {
	for arguments, expected := range map[string]string{
		`{}`:                              "nothing to read",
		`{"file":"five","ranges":"five"}`: "cannot be combined",
		`{"file":"five","startLine":-1}`:  "startLine must be a whole number, 1 or more",
		`{"ranges":"five:6"}`:             "five has 5 lines, so line 6 is past its end",
		`{"ranges":"five:3-2"}`:           "Swap them",
		`{"ranges":"five:2..3"}`:          "is not a range. Write f:10-40",
		`{"ranges":["five","long.go","wide"],"maxTokens":20}`: "Raise maxTokens",
		`{"ranges":"gone:1"}`:    "gone does not exist",
		`{"ranges":"gone#name"}`: "gone does not exist",
		`{"ranges":"a:1"}`:       "a is a directory",
		`{"ranges":"five#x"}`:    "format without an outline",
		`{"ranges":"*.rs"}`:      "has no files",
		`{"ranges":"binary"}`:    "it is a binary file",
		`{"ranges":"../x"}`:      "outside the workspace",
		`{"ranges":[` + strings.Repeat(`"five",`, expand.MaxRanges) + `"five"]}`: "over the limit of 200",
	} {
		if _, err := renderReply(arguments); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%.60s: got %v, expected %q", arguments, err, expected)
		}
	}
}

func TestExpandRejectsNameInOversizedFile(t *testing.T) {
	ws, search := fakes.NewProject(map[string]string{"big.go": "package a\nfunc Z() {}\n" + strings.Repeat("// filler\n", 500_000)})
	_, err := app.Service{Files: search.Files, Finder: search}.Expand(t.Context(), ws, expand.Request{Ranges: []string{"#Z"}})
	if err == nil || !strings.Contains(err.Error(), "big.go is over the limit of 4 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestExpandShowsOrReportsEveryRequestedLine(t *testing.T) {
	source := strings.Split(projectFiles["long.go"], "\n")
	rapid.Check(t, func(t *rapid.T) {
		req := expand.Request{MaxTokens: rapid.IntRange(200, 2000).Draw(t, "maxTokens")}
		requested := map[int]bool{}
		for _, start := range rapid.SliceOfN(rapid.IntRange(1, 2004), 1, 6).Draw(t, "starts") {
			end := start + rapid.IntRange(0, 200).Draw(t, "length")
			req.Ranges = append(req.Ranges, fmt.Sprintf("long.go:%d-%d", start, end))
			for n := start; n <= min(end, 2004); n++ {
				requested[n] = true
			}
		}
		result, err := runExpand(req)
		if err != nil || tokens.Estimate(result.RenderText()) > req.MaxTokens {
			t.Fatalf("%v\n%s", err, result.RenderText())
		}
		actual := map[int]bool{}
		for _, line := range result.Sections[0].Lines {
			actual[line.Number] = !actual[line.Number] && line.Text == source[line.Number-1]
		}
		for _, w := range result.Sections[0].Omitted {
			for n := w.Start; n <= w.End; n++ {
				actual[n] = !actual[n]
			}
		}
		if !cmp.Equal(requested, actual) {
			t.Fatalf("%q gave\n%s", req.Ranges, result.RenderText())
		}
	})
}

func FuzzRanges(f *testing.F) {
	for _, seed := range []string{"five:2-", "five:99999999999999999999", "#", "a#b#c", "#Cache.", "five:0-0", "five#L1-L2,4", "long.go:7"} {
		f.Add(seed, "five:5", 1)
	}
	f.Fuzz(func(t *testing.T, one, two string, context int) {
		result, err := runExpand(expand.Request{Ranges: []string{one, two}, ContextBefore: context, ContextAfter: context, MaxTokens: 300})
		if err == nil && tokens.Estimate(result.RenderText()) > 300 {
			t.Errorf("over budget:\n%s", result.RenderText())
		}
	})
}

func TestExpandSplitsRangeAfterLongestExistingPath(t *testing.T) {
	ws, search := fakes.NewProject(map[string]string{
		"c#/a.go": "package a\nfunc (T) Map[K any]() {}\n",
		"b.js":    "class B {\n  #hide() {}\n}\n",
	})
	service := app.Service{Files: search.Files, Finder: search}
	for rangeSpec, expected := range map[string]string{"c#/a.go#Map": "@T.Map 2", "b.js#B.#hide": "@B.#hide 2"} {
		result, err := service.Expand(t.Context(), ws, expand.Request{Ranges: []string{rangeSpec}})
		if err != nil || !strings.Contains(result.RenderText(), expected) {
			t.Errorf("%s: got %q, %v; expected %q", rangeSpec, result.RenderText(), err, expected)
		}
	}
}
