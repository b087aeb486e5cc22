package expandranges_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	app "github.com/parecode/parecode/app/code/expandranges"
	"github.com/parecode/parecode/domain/code/expand"
	"github.com/parecode/parecode/domain/common/tokens"
	"github.com/parecode/parecode/tests/fakes"
)

func expandInProject(t *testing.T, files map[string]string, req expand.Request) string {
	t.Helper()
	ws, search := fakes.NewProject(files)
	result, err := app.Service{Files: search.Files, Finder: search}.Expand(t.Context(), ws, req)
	if err != nil {
		return err.Error()
	}
	return fakes.StripTokenEstimate(result.RenderText())
}

func TestExpandReadsNamedParts(t *testing.T) {
	method := "():\n" + strings.Repeat("        step()\n", 900)
	files := map[string]string{
		"a.go":      "package a\n\n// Run runs.\nfunc Run() {}\n",
		"a.md":      "# Run\n## Set up\ntext\n## Use\n",
		"ci.yml":    "steps:\n  - run: a\n    if: b\n",
		"a.test.js": "describe('A', () => {\n  it('b', () => {})\n})\n",
		"big.py":    "class Big:\n    def a" + method + "    def b" + method,
		"n.ipynb":   `{"cells":[{"cell_type":"markdown","source":"def no():"},{"cell_type":"code","outputs":["x"],"source":["a = 1\n","def f(): pass"]}]}`,
	}
	const run = "2 lines\na.go\n@Run 4\n3:// Run runs.\n4:func Run() {}"
	const section = "2 lines\na.md\n@Set up 2-3\n2:## Set up\n3:text"
	for rangeSpec, expected := range map[string]string{
		"#Run": run, "a.go:3": run, "a.md#set-up": section, "#Set up": section,
		"ci.yml#steps[0].run": "1 line\nci.yml\n2:  - run: a",
		"a.test.js > A > b":   "1 line\na.test.js\n@b 2\n2:  it('b', () => {})",
		"big.py#Big":          "1 line\nbig.py\n@Big 1-1803\n1:class Big:\nOver budget. Ask for some of these members:\n@Big.a 2-902\n@Big.b 903-1803",
		"n.ipynb":             "3 lines\nn.ipynb\n@cell 1 1\n1:def no():\n@cell 2 2-3\n2:a = 1\n3:def f(): pass",
		"n.ipynb#cell 2":      "2 lines\nn.ipynb\n@cell 2 2-3\n2:a = 1\n3:def f(): pass",
		"#f":                  "1 line\nn.ipynb\n@f 3\n3:def f(): pass",
	} {
		if diff := cmp.Diff(expected, expandInProject(t, files, expand.Request{File: rangeSpec})); diff != "" {
			t.Errorf("%s (-expected +actual):\n%s", rangeSpec, diff)
		}
	}
}

func TestExpandReadsPastedLocations(t *testing.T) {
	files := map[string]string{"src/t/a.py": "class A:\n    def b(self): pass\n", "x/c.py": "", "y/c.py": ""}
	for _, location := range []string{
		"a.py:2", "t/a.py(2,3)", "src/t/a.py(2,3): error TS1: x", "src/t/a.py:2:3: undefined: x", "src/t/a.py:2 +0x1d", "src/t/a.py:2:in `b'",
		`  File "src/t/a.py", line 2, in b`, "at com.A.b(a.py:2)", "at async b (src/t/a.py:2:9)", "--> src/t/a.py:2:5",
		"at A.b() in src/t/a.py:line 2", "src/t/a.py::A::b", "FAILED src/t/a.py::A::b[1-2] - assert",
	} {
		if actual := expandInProject(t, files, expand.Request{File: location}); !strings.HasPrefix(actual, "1 line\nsrc/t/a.py\n@A.b 2\n") {
			t.Errorf("%s: got %q", location, actual)
		}
	}
	if actual := expandInProject(t, files, expand.Request{File: "packages/core/x/c.py"}); !strings.Contains(actual, "\nx/c.py") {
		t.Errorf("extra leading directories: got %q", actual)
	}
	if actual := expandInProject(t, files, expand.Request{File: "c.py:1"}); !strings.HasSuffix(actual, "name one of them: x/c.py, y/c.py") {
		t.Errorf("ambiguous suffix: got %q", actual)
	}
}

func TestExpandMapsMostUsedSourceWithinBudget(t *testing.T) {
	files := map[string]string{"src/store.py": "class Store:\n    def load_row(self):\n        return 1\n", "README.md": ""}
	for i := range 100 {
		files[fmt.Sprintf("src/views/v%d.py", i)] = fmt.Sprintf("def view_%d():\n    Store().load_row()\n", i)
		files[fmt.Sprintf("tests/test_%d.py", i)] = "def test_view(): pass\n"
	}
	for _, maxTokens := range []int{100, 400, 4000} {
		actual := expandInProject(t, files, expand.Request{File: ".", MaxTokens: maxTokens})
		if !strings.Contains(actual, "\nsrc/\n store.py(3): Store{load_row}\n") || !strings.Contains(actual, "\ntests/ +100 files") || tokens.Estimate(actual) > maxTokens {
			t.Errorf("maxTokens %d: got\n%s", maxTokens, actual)
		}
	}
	const expected = "0 lines\nMap of **/v7.*, 1 file, as name(lines): main declarations\nsrc/views/\n v7.py(2): view_7"
	if actual := expandInProject(t, files, expand.Request{File: "**/v7.*"}); actual != expected {
		t.Errorf("glob: got %q, expected %q", actual, expected)
	}
}
