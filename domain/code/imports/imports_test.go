package imports

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/parecode/parecode/domain/code/outline"
)

func parseFile(path, source string) []Statement {
	tokens := outline.NewTokenList(path, []byte(source))
	if strings.HasSuffix(path, ".py") {
		return ParsePython(tokens)
	}
	return ParseJavaScript(tokens)
}

var parseCases = []struct{ path, source, expected string }{
	{"a.ts", "import d, { a, type b as c } from './m';\nf()", "[import d, { a, type b as c } from './m';] ./m default>d a>a b>c"},
	{"a.ts", "import type * as n from 'm'\r\nimport 'side'", "[import type * as n from 'm'] m *>n [import 'side'] side"},
	{"a.ts", "import type from 'm' with { type: 'json' }", "[import type from 'm' with { type: 'json' }] m default>type"},
	{"a.ts", "export * from 'm'\nexport { a }\nexport { default as b } from 'n'", "[export * from 'm'] m *> [export { default as b } from 'n'] n default>b"},
	{"a.js", "x = require('m'); import(`n`); import(`n${x}`); vi.mock('o', f); a.require('p')", "[require('m')] m [import(`n`)] n [mock('o', f)] o"},
	{"a.py", "from ..a.b import (c,\n  d as e)\nfrom . import *", "[from ..a.b import (c,\n  d as e)] ..a.b c>c d>e [from . import *] . *>"},
	{"a.py", "def f():\n  import a.b, c as d\n  yield from g", "[import a.b, c as d] a.b *>a [import a.b, c as d] c *>d"},
}

func TestParseReturnsStatementsWithSpans(t *testing.T) {
	for _, c := range parseCases {
		var parts []string
		for _, s := range parseFile(c.path, c.source) {
			parts = append(parts, fmt.Sprintf("[%s] %s", c.source[s.Start:s.End], c.source[s.SpecifierSpan.Start:s.SpecifierSpan.End]))
			for _, name := range s.Names {
				parts = append(parts, name.Imported+">"+c.source[name.LocalSpan.Start:name.LocalSpan.End])
			}
		}
		if actual := strings.Join(parts, " "); actual != c.expected {
			t.Errorf("%q:\nactual   %s\nexpected %s", c.source, actual, c.expected)
		}
	}
}

func TestListCandidatesIncludesModuleFile(t *testing.T) {
	mapping := PathMapping{BaseURL: "/r", Paths: map[string][]string{"@/*": {"/r/src/*"}, "@/ui/*": {"/r/ui/*"}}}
	for expected, candidates := range map[string][]string{
		"/r/a.ts":            ListJavaScriptCandidates("/r/b", "../a.js"),
		"/r/index.tsx":       ListJavaScriptCandidates("/r/b", ".."),
		"/r/ui/button.vue":   mapping.ListCandidates("@/ui/button"),
		"/r/lib/x.ts":        mapping.ListCandidates("lib/x"),
		"/r/a/b/__init__.py": ListPythonCandidates(LocatePythonModule("/r/p", "..a.b")),
	} {
		if !slices.Contains(candidates, expected) {
			t.Errorf("%s is not among %v", expected, candidates)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range parseCases {
		f.Add(c.path, c.source)
	}
	f.Fuzz(func(t *testing.T, path, source string) {
		for _, s := range parseFile(path, source) {
			if s.SpecifierSpan.Start < s.Start || s.SpecifierSpan.End > s.End || s.End > len(source) {
				t.Fatalf("invalid spans in %+v", s)
			}
		}
	})
}
