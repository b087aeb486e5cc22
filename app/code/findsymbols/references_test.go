package findsymbols_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/parecode/parecode/domain/code/symbol"
)

// formatLines gives each file of excerpts with its line numbers.
func formatLines(excerpts []symbol.Excerpt) string {
	var parts []string
	for _, excerpt := range excerpts {
		parts = append(parts, excerpt.File)
		for _, line := range excerpt.Lines {
			parts = append(parts, fmt.Sprint(line.Number))
		}
	}
	return strings.Join(parts, " ")
}

var defaultExportProject = fileTree{
	"a.ts":     "export default function () {}\n",
	"b.ts":     "export default function () {}\n",
	"index.ts": "export { default as first } from './a'\nexport { default as second } from './b'\n",
	"main.ts":  "import * as all from './index'\nimport local from './a'\nall.first()\nall.second()\nlocal()\n",
}

var constructorProject = fileTree{"a.py": `class Base:
    def __init__(self): prepare()
    @classmethod
    def create(cls): return cls()
class Heir(Base): pass
class Other(Base):
    def __init__(self): super().__init__()
def build(model: Base):
    return Heir()
def build_other(): return Other()
def prepare(): pass
`}

func TestSearchListsImplicitAndEmbeddedReferences(t *testing.T) {
	for _, c := range []struct {
		name                         string
		files                        fileTree
		selector, listed, unresolved string
	}{
		{"an anonymous default export", defaultExportProject, "a.ts#default", "a.ts 1 index.ts 1 main.ts 2 3 5", ""},
		{"an exported alias", defaultExportProject, "second", "b.ts 1 index.ts 2 main.ts 4", ""},
		{"a Python constructor", constructorProject, "Base.__init__", "a.py 2 4 7 9", ""},
		{
			"a TypeScript constructor",
			fileTree{"a.ts": "export class A {\n  constructor() {}\n}\nclass B extends A {\n  constructor() { super() }\n}\nclass C extends A {}\nclass D extends Set<A> {}\nlet a: A\nnew B()\nnew C\nnew D()\nnew A()\n"},
			"A.constructor", "a.ts 2 5 11 13", "",
		},
		{
			"a Java constructor",
			fileTree{"Cart.java": "class Cart {\n  Cart() {}\n}\n", "Shop.java": "class Shop {\n  Cart field;\n  void open() { field = new Cart(); }\n}\n"},
			"Cart.Cart", "Cart.java 1 2 Shop.java 2 3", "",
		},
		{
			"a receiver that failed a test for the class",
			fileTree{"a.ts": "export class A {\n  stop() {}\n}\nconst f = (v: any) => v instanceof A ||\n  (v && v.stop)\nconst g = (v: any) => v instanceof A && v.stop\n"},
			"A.stop", "a.ts 2 6", "a.ts 5",
		},
		{
			"a notebook",
			fileTree{"a.ipynb": `{"cells":[{"cell_type":"markdown","source":["It's a title"]},{"cell_type":"code","source":["def load():\n","    pass\n","load()"]}]}`},
			"load", "a.ipynb 2", "a.ipynb 4",
		},
		{
			"a Svelte store and an alias in a template",
			fileTree{
				"store.ts": "export const count = 0\n",
				"A.svelte": "<script>\nimport { count } from './store'\nlog($count)\n</script>\n<p>{$count}</p>\n",
				"B.svelte": "<script>\nimport { count as total } from './store'\n</script>\n<p>{total}</p>\n",
			},
			"count", "store.ts 1 A.svelte 2 B.svelte 2", "A.svelte 3 5 B.svelte 4",
		},
	} {
		result, err := runSearch(c.files, fmt.Sprintf(`{"symbol":%q}`, c.selector))
		if err != nil {
			t.Errorf("%s: %v", c.name, err)
		} else if report := result.Symbols[0]; formatLines(report.Excerpts) != c.listed || formatLines(report.Unresolved) != c.unresolved {
			t.Errorf("%s: expected lines %q and unresolved lines %q:\n%s", c.name, c.listed, c.unresolved, result.RenderText())
		}
	}
}

func TestSearchFollowsConstructorsInCallTrees(t *testing.T) {
	for arguments, expected := range map[string]string{
		`{"symbol":"prepare","callers":3}`:     "\n Base.__init__ a.py:2\n  Base.create a.py:4\n  Other.__init__ a.py:7\n   build_other a.py:10 …\n  build a.py:9",
		`{"symbol":"build_other","callees":2}`: "\n Other.__init__ a.py:7\n  Base.__init__ a.py:2",
	} {
		result, err := runSearch(constructorProject, arguments)
		if err != nil || !strings.Contains(result.RenderText(), expected) {
			t.Errorf("%s gave error %v and lacks %q:\n%s", arguments, err, expected, result.RenderText())
		}
	}
}
