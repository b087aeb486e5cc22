package findsymbols_test

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/parecode/parecode/adapters/code/gotypes"
	"github.com/parecode/parecode/adapters/code/lexicalresolver"
	"github.com/parecode/parecode/app/code/findsymbols"
	"github.com/parecode/parecode/domain/code/search"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/tests/fakes"
	_ "github.com/parecode/parecode/tests/seeded"
)

type fileTree = map[string]string

func runSearch(files fileTree, arguments string) (search.Result, error) {
	request, err := search.ParseRequest([]byte(arguments))
	if err != nil {
		return search.Result{}, err
	}
	ws, textSearch := fakes.NewProject(files)
	resolvers := []codeport.SymbolResolver{gotypes.New(textSearch.Files, func() gotypes.Toolchain { return gotypes.Toolchain{} }), lexicalresolver.New()}
	indexer := findsymbols.Indexer{Files: textSearch.Files, Locator: textSearch, Resolvers: resolvers}
	return findsymbols.Service{Indexer: indexer, TextSearch: textSearch}.Search(context.Background(), ws, request)
}

var goProject = fileTree{
	"go.mod": "module shop\n",
	"store/store.go": `package store

// Writer has Flush.
type Writer interface {
	Flush()
}

type File struct{ size int }

// Flush syncs.
func (f *File) Flush() {
	sync(f.size)
}

func sync(n int) {
	sync(n - 1)
}
`,
	"app/app.go": `package app

import "shop/store"

type cache struct{}

func (cache) Flush(all bool) {}

func Serve(w store.Writer) {
	save(w)
	cache{}.Flush(true)
}

func save(w store.Writer) {
	w.Flush()
}
`,
	"app/app_test.go": "package app\n\nfunc check() { save(nil) }\n",
}

func TestSearchRendersSymbolReplies(t *testing.T) {
	for _, c := range []struct {
		name                string
		files               fileTree
		arguments, expected string
	}{
		{
			"a family without its namesake", goProject, `{"symbol":"Writer.Flush"}`,
			"Writer.Flush: 1 reference, 2 declarations\nstore/store.go\n5:\tFlush()\n@File.Flush 11-13\n11:func (f *File) Flush() {\napp/app.go\n@save 14-16\n15:\tw.Flush()\n0 unresolved, 2 uses of other symbols, 2 in comments, strings or docs",
		},
		{
			"a field", goProject, `{"symbol":"File.size"}`,
			"File.size: 1 reference\nstore/store.go\n8:type File struct{ size int }\n@File.Flush 11-13\n12:\tsync(f.size)\n0 unresolved",
		},
		{
			"a few namesakes", goProject, `{"symbol":"Flush","paths":["app"]}`,
			"cache.Flush: 1 reference\napp/app.go\n7:func (cache) Flush(all bool) {}\n@Serve 9-12\n11:\tcache{}.Flush(true)\n0 unresolved, 3 uses of other symbols, 2 in comments, strings or docs",
		},
		{
			"callers", goProject, `{"symbol":"sync","callers":5}`,
			"call tree\ncallers:\nsync store/store.go:15\n File.Flush store/store.go:12\n  save app/app.go:15 (+1 in tests)\n   Serve app/app.go:10\n sync store/store.go:16 (cycle)",
		},
		{
			"callees", goProject, `{"symbol":"Serve","callees":3}`,
			"call tree\ncallees:\nServe app/app.go:9\n save app/app.go:14\n  Writer.Flush store/store.go:5\n   File.Flush store/store.go:11 …\n cache.Flush app/app.go:7",
		},
		{
			"callers of a pattern", goProject, `{"pattern":"w\\.Flush","callers":1,"contextLines":0}`,
			"1 match in 1 file\napp/app.go\n@save 14-16\n15:\tw.Flush()\n\ncall tree\ncallers:\nsave app/app.go:14 (+1 in tests)\n Serve app/app.go:10 …",
		},
		{
			"expand", goProject, `{"symbol":"save","expand":true}`,
			"save: 2 references\napp/app.go\n@Serve 9-12\n9:func Serve(w store.Writer) {\n10:\tsave(w)\n11:\tcache{}.Flush(true)\n12:}\n@save 14-16\n14:func save(w store.Writer) {\n15:\tw.Flush()\n16:}\napp/app_test.go\n3:func check() { save(nil) }\n0 unresolved",
		},
		{
			"one of two is unknown", goProject, `{"symbol":["Serve","Srve"]}`,
			"no declaration of Srve in the workspace. Nearest: app/app.go#Serve, app/app.go#save\n\nServe: 0 references\napp/app.go\n@Serve 9-12\n9:func Serve(w store.Writer) {\n0 unresolved",
		},
		{
			"a repeated callee", fileTree{"a.py": "def log(): pass\ndef load(): log()\ndef main():\n    load()\n    log()\n"},
			`{"symbol":"main","callees":3}`,
			"call tree\ncallees:\nmain a.py:3\n load a.py:2 (also calls log)\n log a.py:1",
		},
		{
			"an expanded pattern with the function that it calls", goProject, `{"pattern":"f.size","expand":true}`,
			"1 match in 1 file\nstore/store.go\n10:// Flush syncs.\n@File.Flush 11-13\n11:func (f *File) Flush() {\n12:\tsync(f.size)\n13:}\n\n" +
				"called on the matching lines\nstore/store.go\n@sync 15-17\n15:func sync(n int) {\n16:\tsync(n - 1)\n17:}",
		},
		{
			"an alias", fileTree{"a.ts": "export function clamp() {}\n", "b.ts": "import { clamp as limit } from './a';\nlimit();\n"},
			`{"symbol":"clamp"}`,
			"clamp: 3 references\na.ts\n1:export function clamp() {}\nb.ts\n1:import { clamp as limit } from './a';\n2:limit();\n0 unresolved",
		},
		{
			"an unknown receiver", fileTree{"a.py": "class Cart:\n    def close(self): pass\nclass Door:\n    def close(self): pass\ndef finish(x): x.close()\n"},
			`{"symbol":"Cart.close"}`,
			"Cart.close: 0 references, 1 unresolved\na.py\n2:    def close(self): pass\nunresolved:\na.py\n5:def finish(x): x.close()\n1 unresolved, 1 use of other symbols",
		},
		{
			"many unknown receivers", fileTree{"a.py": "class Cart:\n    def close(self): pass\ndef finish(x, y):\n" + strings.Repeat("    x.close()\n", 13) + "    y.close()\n"},
			`{"symbol":"Cart.close"}`,
			"Cart.close: 0 references, 14 unresolved\na.py\n2:    def close(self): pass\nunresolved:\nx.close ×13 a.py:4, a.py:5, a.py:6\ny.close a.py:17\n14 unresolved",
		},
		{
			"many namesakes", fileTree{"a.py": "def run(): pass\n", "b.py": "def run(): pass\n", "c.py": "def run(): pass\n", "test_a.py": "def run(): pass\n"},
			`{"symbol":"run"}`,
			"run names 4 symbols. Send one of:\na.py#run\nb.py#run\nc.py#run\ntest_a.py#run",
		},
		{
			"a source file with a NUL byte", fileTree{"a.js": "function run() {}\n", "b.js": "run('\x00')\n", "c.bin": "\x00 run\n"},
			`{"symbol":"run"}`,
			"run: 0 references\na.js\n1:function run() {}\nNot examined, unreadable, binary or too large: b.js\n0 unresolved",
		},
		{
			"a denied file", fileTree{"a.py": "def run(): pass\n", "b.py": "from a import run\n", ".claude/settings.json": `{"permissions":{"deny":["Read(b.py)"]}}`},
			`{"symbol":"run"}`,
			"run: 0 references\na.py\n1:def run(): pass\nSome source files were not examined: a Read rule hides them.\n0 unresolved",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			result, err := runSearch(c.files, c.arguments)
			if err != nil {
				t.Fatal(err)
			}
			actual := regexp.MustCompile(` ~\d+t`).ReplaceAllString(result.RenderText(), "")
			if diff := cmp.Diff(c.expected, actual); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestSearchRejectsBadSymbolArguments(t *testing.T) {
	for arguments, expected := range map[string]string{
		`{"symbol":"Srve"}`:              "no declaration of Srve in the workspace. Nearest: app/app.go#Serve",
		`{"symbol":"Disk.Flush"}`:        "Nearest: app/app.go#cache.Flush, store/store.go#Writer.Flush",
		`{"symbol":"a|b"}`:               "use pattern for a regex",
		`{"symbol":"gone#Serve"}`:        "gone",
		`{"symbol":"app/app.go:2"}`:      "no declaration contains line 2",
		`{"callers":2}`:                  "need a symbol or a pattern",
		`{"symbol":"save","callees":-1}`: "must be 0 or more",
	} {
		if _, err := runSearch(goProject, arguments); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s gave %v, expected %q", arguments, err, expected)
		}
	}
}

func TestSearchKeepsBudgetAndTotals(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		files := fileTree{"lib.py": "def target():\n    pass\n"}
		fileCount := rapid.IntRange(1, 12).Draw(t, "fileCount")
		callerCount := rapid.IntRange(1, 15).Draw(t, "callerCount")
		for i := range fileCount {
			source := "from lib import target\n"
			for j := range callerCount {
				source += fmt.Sprintf("def caller_%d_%d():\n    return target()\n", i, j)
			}
			files[fmt.Sprintf("module_%d.py", i)] = source
		}
		maxTokens := rapid.IntRange(80, 2000).Draw(t, "maxTokens")
		callers := rapid.IntRange(0, 1).Draw(t, "callers")
		arguments := fmt.Sprintf(`{"symbol":"target","maxTokens":%d,"callers":%d,"expand":%t}`, maxTokens, callers, rapid.Bool().Draw(t, "expand"))
		result, err := runSearch(files, arguments)
		if err != nil || result.EstimatedTokens > maxTokens {
			t.Fatalf("%s: %v\n%s", arguments, err, result.RenderText())
		}
		report := result.Symbols[0]
		if callers == 0 && report.Counts.References != fileCount*(callerCount+1) {
			t.Errorf("%s counted %d references", arguments, report.Counts.References)
		}
		if callers == 1 && len(report.Callers[0].Children)+report.Callers[0].OmittedCount != fileCount*callerCount {
			t.Errorf("%s lost callers:\n%s", arguments, result.RenderText())
		}
	})
}
