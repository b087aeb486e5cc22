package e2e

import (
	"maps"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/parecode/parecode/tests/harness"
)

type fileSet = map[string]string

const goModule = "module example.com/a\n\ngo 1.27\n"

// declarationEditCase is one call of "parecode edit". Without expected, it must be rejected.
type declarationEditCase struct {
	name     string
	files    fileSet
	edits    string
	expected fileSet
	// reply is part of the receipt or the error.
	reply string
}

func runDeclarationEditCases(t *testing.T, cases []declarationEditCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			user := harness.NewUser(t, c.files)
			user.WriteFile(t, "go.mod", goModule)
			result := user.Run(t, `{"edits":[`+c.edits+`]}`, "parecode", "edit")
			reply := result.Stdout + result.Stderr
			if (result.ExitCode == 0) != (c.expected != nil) || !strings.Contains(reply, c.reply) {
				t.Fatalf("expected %q, got exit code %d and:\n%s", c.reply, result.ExitCode, reply)
			}
			assertFiles := func(expected fileSet) {
				for name, content := range expected {
					if diff := cmp.Diff(content, user.ReadFile(t, name)); diff != "" {
						t.Errorf("%s:\n%s", name, diff)
					}
				}
			}
			expected := maps.Clone(c.files)
			if c.expected != nil && strings.Contains(c.edits, "moveTo") {
				maps.DeleteFunc(expected, func(name, _ string) bool {
					return strings.Contains(reply, "moved "+name) || strings.Contains(c.edits, `"file":"`+path.Dir(name)+`"`)
				})
			}
			maps.Copy(expected, c.expected)
			assertFiles(expected)
			if c.expected != nil {
				user.Run(t, `{"undo":"last"}`, "parecode", "edit")
				assertFiles(c.files)
			}
		})
	}
}

func TestRenameFollowsReferencesOrRejects(t *testing.T) {
	runDeclarationEditCases(t, []declarationEditCase{
		{"a key argument", fileSet{"a.ts": "class A {\n  getName() {}\n}\nbind(new A(), 'getName');\n"}, `{"file":"#A.getName","rename":"f"}`, nil, "unresolved"},
		{"a keyof argument", fileSet{"a.ts": "class A {\n  getName() {}\n}\nconst use = (key: keyof A) => key;\nuse('getName');\n"},
			`{"file":"#A.getName","rename":"f","unresolved":"include"}`, fileSet{"a.ts": "class A {\n  f() {}\n}\nconst use = (key: keyof A) => key;\nuse('f');\n"}, ""},
		{"a label and an event", fileSet{"a.ts": "class A {\n  getName() {}\n  close() {}\n}\nlog('getName');\non(x, 'close');\n"},
			`{"file":"#A.getName","rename":"f"},{"file":"#A.close","rename":"g"}`, fileSet{"a.ts": "class A {\n  f() {}\n  g() {}\n}\nlog('getName');\non(x, 'close');\n"}, ""},
		{"gofmt alignment, CRLF and BOM",
			fileSet{"a.go": "\ufeffpackage a\r\n\r\ntype T struct {\r\n\t// n counts.\r\n\tn  int\r\n\tid string\r\n}\r\n\r\nvar _ = T{n: 1}.n\r\n"},
			`{"file":"#T.n","rename":"count"}`,
			fileSet{"a.go": "\ufeffpackage a\r\n\r\ntype T struct {\r\n\t// count counts.\r\n\tcount int\r\n\tid    string\r\n}\r\n\r\nvar _ = T{count: 1}.count\r\n"},
			"No new type errors."},
		{"documentation link",
			fileSet{"a.ts": "export class A {\n  run() {}\n}\n\n// See {@link A#run} and {@link B#run}.\n"},
			`{"file":"#A.run","rename":"start"}`,
			fileSet{"a.ts": "export class A {\n  start() {}\n}\n\n// See {@link A#start} and {@link B#run}.\n"},
			"a.ts:5:// See {@link A#start} and {@link B#run}."},
		{"with an argument that is named by its parameter",
			fileSet{"a.go": "package a\n\nfunc f(n int, s string, ok bool) { f(1, \"$ok\", true) }\n"},
			`{"file":"#f","rename":"g","arguments":"$ok, $*"}`,
			fileSet{"a.go": "package a\n\nfunc g(ok bool, n int, s string) { g(true, 1, \"$ok\") }\n"}, ""},
		{"embedded field",
			fileSet{"a.go": "package a\n\ntype B struct{}\ntype T struct{ *B }\n\nvar _ = T{B: nil}.B\n"},
			`{"file":"#B","rename":"Base"}`,
			fileSet{"a.go": "package a\n\ntype Base struct{}\ntype T struct{ *Base }\n\nvar _ = T{Base: nil}.Base\n"}, ""},
		{"two names swap",
			fileSet{"a.go": "package a\n\nfunc f() { g() }\nfunc g() { f() }\n", "README.md": "Call f.\n"},
			`{"file":"#f","rename":"g"},{"file":"#g","rename":"f"}`,
			fileSet{"a.go": "package a\n\nfunc g() { f() }\nfunc f() { g() }\n"}, "1 in docs or other languages (README.md:1)"},
		{"with a text edit of the same line",
			fileSet{"a.go": "package a\n\nfunc f(int) {}\nfunc g()    { f(1) }\n"},
			`{"file":"#f","rename":"run"},{"file":"a.go","oldString":"f(1)","newString":"f(2)"}`,
			fileSet{"a.go": "package a\n\nfunc run(int) {}\nfunc g()      { run(2) }\n"}, ""},
		{"collision in another file",
			fileSet{"a.go": "package a\n\nfunc f() {}\n", "b.go": "package a\n\nfunc g() {}\n"},
			`{"file":"#f","rename":"g"}`, nil, "b.go:3:"},
		{"collision with a built-in",
			fileSet{"a.go": "package a\n\nfunc f(s string) int { return len(s) }\n"},
			`{"file":"#f","rename":"len"}`, nil, "collides"},
		{"capture by a parameter",
			fileSet{"a.py": "limit = 1\n\ndef f(size):\n    return size + limit\n"},
			`{"file":"#limit","rename":"size"}`, nil, "a.py:4:"},
		{"collision with an import",
			fileSet{"a.ts": "export function f() {}\n", "b.ts": "import { f } from './a';\nimport { g } from 'lib';\nf();\n"},
			`{"file":"a.ts#f","rename":"g"}`, nil, "b.ts:2:"},
		{"unexported but used elsewhere",
			fileSet{"a.go": "package a\n\nfunc F() {}\n", "b/b.go": "package b\n\nimport \"example.com/a\"\n\nvar _ = a.F\n"},
			`{"file":"#F","rename":"f"}`, nil, "b/b.go:5:"},
		{"interface that an external type implements",
			fileSet{"a.go": "package a\n\nimport \"strings\"\n\ntype I interface{ Len() int }\n\nvar _ I = &strings.Builder{}\n"},
			`{"file":"#I.Len","rename":"Size"}`, nil, "No files changed"},
		{"generated file",
			fileSet{"a.go": "package a\n\nfunc f() {}\n", "b.go": "// Code generated by x. DO NOT EDIT.\n\npackage a\n\nvar _ = f\n"},
			`{"file":"#f","rename":"g"}`, nil, "1 unresolved candidate"},
		{"denied file is never included",
			fileSet{"a.go": "package a\n\nfunc f() {}\n", "b.go": "package a\n\nvar _ = f\n", ".claude/settings.json": `{"permissions":{"deny":["Edit(b.go)"]}}`},
			`{"file":"#f","rename":"g","unresolved":"include"}`,
			fileSet{"a.go": "package a\n\nfunc g() {}\n"}, "1 new type error:\nb.go:3:"},
		{"shorthand property",
			fileSet{"a.js": "export function f() {}\nexport const api = { f };\n"},
			`{"file":"a.js#f","rename":"g"}`,
			fileSet{"a.js": "export function g() {}\nexport const api = { f: g };\n"}, ""},
		{"shorthand property of a nested function",
			fileSet{"a.js": "export function make() {\n  function f() {}\n  return { f };\n}\n"},
			`{"file":"a.js#make.f","rename":"g"}`,
			fileSet{"a.js": "export function make() {\n  function g() {}\n  return { f: g };\n}\n"}, ""},
		{"CommonJS",
			fileSet{"a.js": "function f() {}\nmodule.exports = { f };\n", "b.js": "const { f } = require('./a');\nf();\nrequire('./a').f();\n"},
			`{"file":"a.js#f","rename":"g","unresolved":"include"}`,
			fileSet{"a.js": "function g() {}\nmodule.exports = { g };\n", "b.js": "const { g } = require('./a');\ng();\nrequire('./a').g();\n"}, ""},
		{"__all__, quoted type and docstring",
			fileSet{"a.py": "__all__ = ['Box']\n\nclass Box:\n    \"\"\"A Box.\"\"\"\n    def copy(self) -> 'Box':\n        print('Box', Box=1)\n"},
			`{"file":"#Box","rename":"Crate"}`,
			fileSet{"a.py": "__all__ = ['Crate']\n\nclass Crate:\n    \"\"\"A Crate.\"\"\"\n    def copy(self) -> 'Crate':\n        print('Box', Box=1)\n"}, "1 in strings (a.py:6)"},
		{"type variable", fileSet{"a.py": "import typing\n\nT = typing.TypeVar('T')\n"},
			`{"file":"#T","rename":"U"}`, fileSet{"a.py": "import typing\n\nU = typing.TypeVar('U')\n"}, ""},
		{"unresolved skipped",
			fileSet{"a.py": "class A:\n    def f(self): pass\n\ndef g(x):\n    x.f()\n"},
			`{"file":"#A.f","rename":"h","unresolved":"skip"}`,
			fileSet{"a.py": "class A:\n    def h(self): pass\n\ndef g(x):\n    x.f()\n"}, "1 unresolved (a.py:5)"},
	})
}

func TestRenameAllowsOnlyProbesOfAny(t *testing.T) {
	const class = "export class A {\n  run() {}\n}\n"
	const edits = `{"file":"#A.run","rename":"start"}`
	var cases []declarationEditCase
	for function, isAllowed := range map[string]bool{
		"(v: any) { return isFunction(v.run) }":              true,
		"(v?: unknown) { return typeof v?.run === 'x' }":     true,
		"(v: any) { if (v.run !== undefined) (g)() }":        true,
		"(v: any) { v.run() }":                               false,
		"(v: any) { v.run?.() }":                             false,
		"(v: any) { v.run.call(v) }":                         false,
		"(v: any) { (v.run as F)() }":                        false,
		"(v: any) { v.run = g }":                             false,
		"(v: any) { v.run ??= g }":                           false,
		"(v: any) { [v.run] = g }":                           false,
		"(v: any) { return v.w.run }":                        false,
		"(v: any) { return g((v) => v.run) }":                false,
		"(v) { return v.run }":                               false,
		"(v: any, w: any) { return v.run ? w.run() : null }": false,
	} {
		c := declarationEditCase{name: function, files: fileSet{"a.ts": class, "b.ts": "export function f" + function + "\n"}, edits: edits, reply: "b.ts:1:export function f"}
		if isAllowed {
			c.expected = fileSet{"a.ts": strings.Replace(class, "run", "start", 1)}
		}
		cases = append(cases, c)
	}
	runDeclarationEditCases(t, cases)
}

func TestArgumentsRewriteCallsOrReject(t *testing.T) {
	runDeclarationEditCases(t, []declarationEditCase{
		{"family keeps its names; method expression",
			fileSet{"a.go": "package a\n\ntype I interface{ M(string) }\ntype T struct{}\n\nfunc (T) M(s string) { T.M(T{}, s) }\n\nfunc f(i I) { i.M(\"x\") }\n"},
			`{"file":"#I.M","arguments":"0, $*","parameters":"n int, name string"}`,
			fileSet{"a.go": "package a\n\ntype I interface{ M(n int, name string) }\ntype T struct{}\n\nfunc (T) M(n int, s string) { T.M(T{}, 0, s) }\n\nfunc f(i I) { i.M(0, \"x\") }\n"},
			"No new type errors."},
		{"grouped and variadic parameters, comments, and a rename",
			fileSet{"a.go": "package a\n\nfunc f(a, b int, s string, r ...int) int {\n\treturn f(\n\t\tf(1, 2, s, r...), // one\n\t\tb,\n\t\ts,\n\t\t3,\n\t\t4,\n\t)\n}\n"},
			`{"file":"#f","arguments":"$3, $1, $*","rename":"g"}`,
			fileSet{"a.go": "package a\n\nfunc g(s string, a, b int, r ...int) int {\n\treturn g(\n\t\ts,\n\t\tg(s, 1, 2, r...), // one\n\t\tb,\n\t\t3,\n\t\t4,\n\t)\n}\n"}, ""},
		{"use as a value",
			fileSet{"a.go": "package a\n\nfunc f(a, b int) {}\n\nvar _ = f\n"}, `{"file":"#f","arguments":"$2, $1"}`, nil, "used as a value"},
		{"several results as arguments",
			fileSet{"a.go": "package a\n\nfunc f(a, b int) (int, int) { return f(f(a, b)) }\n"}, `{"file":"#f","arguments":"$2, $1"}`, nil, "lacks an argument"},
		{"parameters are missing",
			fileSet{"a.go": "package a\n\nfunc f(a int) {}\n"}, `{"file":"#f","arguments":"0, $*"}`, nil, "Send parameters"},
		{"keywords and defaults",
			fileSet{"a.py": "class A:\n    def f(self, a=0, b=1):\n        self.f(1, 2)\n        self.f(lambda x, y: x)\n        A.f(self, 3, b=4)\n"},
			`{"file":"#A.f","arguments":"$2, $1"}`,
			fileSet{"a.py": "class A:\n    def f(self, b=1, a=0):\n        self.f(2, 1)\n        self.f(a=lambda x, y: x)\n        A.f(self, a=3, b=4)\n"}, ""},
		{"dropped keyword and operator precedence",
			fileSet{"a.py": "def f(a, b):\n    f(a + 1, b=2)\n"},
			`{"file":"#f","arguments":"$1 * 1000","parameters":"ms"}`,
			fileSet{"a.py": "def f(ms):\n    f((a + 1) * 1000)\n"}, ""},
		{"method of a standard protocol",
			fileSet{"a.py": "import typing\n\nclass A(typing.Mapping[str, str]):\n    def keys(self): pass\n"},
			`{"file":"#A.keys","arguments":"0","parameters":"n"}`, nil, "requires A.keys"},
		{"type guard", fileSet{"a.py": "def f(a, b) -> t.TypeIs[int]: pass\n"}, `{"file":"#f","arguments":"$2, $1"}`, nil, "type guard"},
		{"uses of a removed parameter", fileSet{"a.py": "def f(a):\n    return a\nf(a=1)\n"}, `{"file":"#f","parameters":"b"}`,
			fileSet{"a.py": "def f(b):\n    return a\nf(a=1)\n"}, "2 naming a removed parameter (a.py:2, a.py:3)"},
		{"__all__", fileSet{"a.py": "__all__ = ['f']\ndef f(a, b): pass\n"}, `{"file":"#f","arguments":"$2, $1"}`, fileSet{"a.py": "__all__ = ['f']\ndef f(b, a): pass\n"}, ""},
		{"subscript", fileSet{"a.ts": "class A {\n  m(a, b) {}\n}\nnew A()['m'](1, 2);\n"}, `{"file":"#A.m","arguments":"$2, $1","unresolved":"include"}`,
			fileSet{"a.ts": "class A {\n  m(b, a) {}\n}\nnew A()['m'](2, 1);\n"}, ""},
		{"a Go test", fileSet{"a_test.go": "package a\n\nimport \"testing\"\n\nfunc TestA(t *testing.T) {}\n"},
			`{"file":"#TestA","arguments":"0, $*","parameters":"n int, t *testing.T"}`, nil, "implicit"},
		{"an accessor", fileSet{"a.ts": "class A {\n  get m() { return 1; }\n}\n"}, `{"file":"#A.m","arguments":"0, $*","parameters":"a"}`, nil, "is a property"},
		{"getattr", fileSet{"a.py": "class A:\n    def m(self, a, b): pass\ngetattr(x, 'm')(1, 2)\n"}, `{"file":"#A.m","arguments":"$2, $1","unresolved":"include"}`,
			fileSet{"a.py": "class A:\n    def m(self, b, a): pass\ngetattr(x, 'm')(2, 1)\n"}, ""},
		{"spread",
			fileSet{"a.py": "def f(a, b):\n    f(*a)\n"}, `{"file":"#f","arguments":"$2, $1"}`, nil, "spread"},
		{"optional parameters and type arguments",
			fileSet{"a.ts": "export const f = (a?: Map<A, B>, b?: number) => a;\nf(new Map<A, B>());\n"},
			`{"file":"#f","arguments":"$2, $1"}`,
			fileSet{"a.ts": "export const f = (b?: number, a?: Map<A, B>) => a;\nf(undefined, new Map<A, B>());\n"}, ""},
	})
}

func TestArgumentsRewriteConstructorCalls(t *testing.T) {
	// Each "<x, y>" is swapped.
	newCase := func(name, fileName, selector, content string) declarationEditCase {
		pair := regexp.MustCompile(`<(\w+), (\w+)>`)
		return declarationEditCase{name: name, edits: `{"file":"` + selector + `","arguments":"$2, $1"}`,
			files: fileSet{fileName: pair.ReplaceAllString(content, "$1, $2")}, expected: fileSet{fileName: pair.ReplaceAllString(content, "$2, $1")}}
	}
	const class = "class A:\n    def __init__(self, a, b): pass\n"
	runDeclarationEditCases(t, []declarationEditCase{
		newCase("Python", "a.py", "#A.__init__", `class A:
    def __init__(self, <a, b>): pass
    @classmethod
    def make(cls):
        return cls(<1, 2>)
    def copy(self, cls):
        return type(self)(<1, 2>), self.__class__(<1, 2>), cls(1, 2), A(<self, 2>)
class B(A):
    def __init__(self, x, y):
        super().__init__(<x, y>)
        A.__init__(self, <x, y>)
class C(A):
    pass
__all__ = ['A', "C"]
T = Callable[["list[A]"], None]
def f(x: A, y: list[A]) -> A | None:
    return isinstance(x, (A, C)), A.make(), B(1, 2), C(<1, 2>), A[int](<1, 2>)
`),
		newCase("TypeScript", "a.ts", "#A", `export class A<T> {
  constructor(<a, b>) {}
  static make() { return new this(<1, 2>) }
}
class B<T> extends A<T> {
  constructor(x, y) { super(<x, y>) }
}
class C extends A<string> {}
export type F = () => C & C;
function f(x: A<string>, y: C) { return [x instanceof A, A.make(), new A<number>(<1, 2>), new B(1, 2), new C(<1, 2>)] }
`),
		{"use as a value", fileSet{"a.py": class + "table = {'a': A}\n"}, `{"file":"#A","arguments":"$2, $1"}`, nil, "used as a value"},
		{"alias that is also assigned", fileSet{"a.py": class, "b.py": "def f(k):\n    if not k:\n        from a import A as k\n    k(1, 2)\n"},
			`{"file":"a.py#A","arguments":"$2, $1"}`, nil, "b.py:"},
		{"variable of the class's type", fileSet{"a.py": class + "def f(k: type[A]):\n    k(1, 2)\n"}, `{"file":"#A","arguments":"$2, $1"}`, nil, "a.py:3:"},
		{"second base", fileSet{"a.py": class + "class B(M, A): pass\n"}, `{"file":"#A","arguments":"$2, $1"}`, nil, "a.py:3:"},
		{"property value", fileSet{"a.ts": "class A {\n  constructor(a, b) {}\n}\nexport const t = { a: A };\n"}, `{"file":"#A","arguments":"$2, $1"}`, nil, "a.ts:4:"},
		{"with a rename", fileSet{"a.py": class + "x: A = A(1, b=2)\n"}, `{"file":"#A","rename":"B","arguments":"0, $*","parameters":"n, a, b"}`,
			fileSet{"a.py": "class B:\n    def __init__(self, n, a, b): pass\nx: B = B(0, 1, b=2)\n"}, ""},
		{"inherited", fileSet{"a.py": class + "class B(A): pass\n"}, `{"file":"#B","arguments":"$2, $1"}`, nil, "declares no __init__"},
	})
}

func TestDeclarationIsReplacedOrDeleted(t *testing.T) {
	used := fileSet{"a.go": "package a\n\n// f is old.\nfunc f() {}\n\nfunc g() { f() }\n"}
	runDeclarationEditCases(t, []declarationEditCase{
		{"still in use", used, `{"file":"#f","delete":true}`, nil, "a.go:6:func g() { f() }"},
		{"deleted with its caller", used, `{"file":"#f","delete":true},{"file":"#g","delete":true}`, fileSet{"a.go": "package a\n"}, "0 references left"},
		{"content has a type error", used, `{"file":"#f","content":"func f(n int) {\n  println(n)\n}"}`,
			fileSet{"a.go": "package a\n\n// f is old.\nfunc f(n int) {\n\tprintln(n)\n}\n\nfunc g() { f() }\n"}, "1 new type error:\na.go:8:"},
		{"field in use", fileSet{"a.go": "package a\n\ntype T struct {\n\tN int\n}\n\nvar _ = T{N: 1}\n"}, `{"file":"#T.N","delete":true}`, nil, "still in use"},
		{"field with a comment", fileSet{"a.go": "package a\n\ntype T struct {\n\t// N counts.\n\tN int\n\tM int\n}\n"}, `{"file":"#T.N","delete":true}`,
			fileSet{"a.go": "package a\n\ntype T struct {\n\tM int\n}\n"}, "0 references left"},
		{"insertions beside a deletion", used, `{"file":"#g","content":"var x int","position":"before"},{"file":"#g","delete":true}`,
			fileSet{"a.go": "package a\n\n// f is old.\nfunc f() {}\n\nvar x int\n"}, ""},
		{"every member of a class", fileSet{"a.py": "class A(\r\n\tB,\r\n):\r\n\tdef f(self): pass\r\n\r\n\tdef g(self): pass\r\n\r\nx = 1\r\n"},
			`{"file":"#A.f","delete":true},{"file":"#A.g","delete":true}`, fileSet{"a.py": "class A(\r\n\tB,\r\n):\r\n\tpass\r\n\r\nx = 1\r\n"}, ""},
		{"only member of a class in a stub", fileSet{"a.pyi": "class A:\n    def f(self): ...\n"}, `{"file":"#A.f","delete":true}`, fileSet{"a.pyi": "class A:\n    pass\n"}, ""},
		{"only member of a class", fileSet{"a.py": "class A:\n    def f(self): pass\n"}, `{"file":"#A.f","delete":true}`, fileSet{"a.py": "class A:\n    pass\n"}, ""},
		{"spaces in a file with tabs", fileSet{"a.py": "class A:\n\tdef f(self): pass\n"}, `{"file":"#A.f","content":"def f(self):\n  if 1:\n    pass"}`,
			fileSet{"a.py": "class A:\n\tdef f(self):\n\t\tif 1:\n\t\t\tpass\n"}, ""},
		{"export is lost", fileSet{"a.ts": "export function f() {}\n"}, `{"file":"#f","content":"function f() {}"}`, fileSet{"a.ts": "function f() {}\n"}, "no longer exported"},
		{"vendored file is not named", fileSet{"vendor/a.py": "def f(): pass\n"}, `{"file":"#f","delete":true}`, nil, "send file: vendor/a.py#f"},
		{"empty content", used, `{"file":"#f","content":""}`, nil, "No files changed"},
		{"oldString outside", used, `{"file":"a.go#f","oldString":"{ f() }","newString":"{}"}`, nil, "in the declaration (lines 3-4)"},
		{"a family is ambiguous",
			fileSet{"a.go": "package a\n\ntype I interface {\n\tM()\n}\n", "b.go": "package a\n\ntype T int\n\nfunc (T) M() {}\n\nvar _ I = T(0)\n"},
			`{"file":"#M","delete":true}`, nil, "b.go:5#T.M"},
		{"Markdown sections", fileSet{"a.md": "# A\n\n## One two\n\nx\n\n## B\n\nx\n\n## C\n\nx\n"},
			`{"file":"a.md#One two","oldString":"x","newString":"y"},{"file":"a.md#B","delete":true},{"file":"a.md#C","content":"## D\n\nz"}`,
			fileSet{"a.md": "# A\n\n## One two\n\ny\n\n## D\n\nz\n"}, ""},
		{"keys on one line", fileSet{"a.json": "{\n\"a\": 1, \"b\": 2,\n\"c\": 3\n}\n"}, `{"file":"a.json#a","delete":true}`, nil, "shares line 2"},
		{"a file named with #", fileSet{"a#b.txt": "x\n"}, `{"file":"a#b.txt","oldString":"x","newString":"y"}`, fileSet{"a#b.txt": "y\n"}, ""},
	})
}

func TestDeclarationEditFixesGoImports(t *testing.T) {
	const usesFmt = "package a\n\nimport \"fmt\"\n\nfunc f() { fmt.Println() }\n"
	runDeclarationEditCases(t, []declarationEditCase{
		{"only user is deleted", fileSet{"a.go": usesFmt}, `{"file":"#f","delete":true}`, fileSet{"a.go": "package a\n"}, "Imports of a.go: -fmt.\nNo new type errors."},
		{"standard packages, CRLF",
			fileSet{"a.go": "package a\r\n\r\nimport (\r\n\t\"fmt\"\r\n\t\"time\"\r\n)\r\n\r\nvar _ time.Time\r\n\r\nfunc f() { fmt.Println() }\r\n"},
			`{"file":"#f","content":"func f() { os.Exit(utf8.UTFMax) }"}`,
			fileSet{"a.go": "package a\r\n\r\nimport (\r\n\t\"os\"\r\n\t\"time\"\r\n\t\"unicode/utf8\"\r\n)\r\n\r\nvar _ time.Time\r\n\r\nfunc f() { os.Exit(utf8.UTFMax) }\r\n"},
			"-fmt +os +unicode/utf8."},
		{"declaration and callers",
			fileSet{"a.go": "package a\n\nfunc f() {}\n", "b.go": "package a\n\nfunc g() { f() }\n"},
			`{"file":"#f","arguments":"context.TODO()","parameters":"ctx context.Context"}`,
			fileSet{"a.go": "package a\n\nimport \"context\"\n\nfunc f(ctx context.Context) {}\n", "b.go": "package a\n\nimport \"context\"\n\nfunc g() { f(context.TODO()) }\n"},
			"No new type errors."},
		{"the module's package and alias come before the standard library",
			fileSet{"a.go": usesFmt, "l/l.go": "package l\n\nfunc Print() {}\n", "b/b.go": "package b\n\nimport log \"example.com/a/l\"\n\nvar _ = log.Print\n"},
			`{"file":"a.go#f","content":"var _ = log.Print","position":"after"}`,
			fileSet{"a.go": "package a\n\nimport (\n\t\"fmt\"\n\n\tlog \"example.com/a/l\"\n)\n\nfunc f() { fmt.Println() }\n\nvar _ = log.Print\n"}, "No new type errors."},
		{"the call adds the import itself", fileSet{"a.go": usesFmt},
			`{"file":"#f","content":"func f() { log.Println() }"},{"file":"a.go","oldString":"\"fmt\"","newString":"\"log\""}`,
			fileSet{"a.go": "package a\n\nimport \"log\"\n\nfunc f() { log.Println() }\n"}, "No new type errors."},
		{"a move takes the import away", fileSet{"a.go": usesFmt + "\nfunc g() {}\n"}, `{"file":"#f","moveTo":"b.go"},{"file":"#g","content":"func g() { fmt.Print() }"}`,
			fileSet{"a.go": "package a\n\nimport \"fmt\"\n\nfunc g() { fmt.Print() }\n", "b.go": usesFmt}, "No new type errors."},
		{"variable of the package", fileSet{"a.go": "package a\n\nfunc f() {}\n", "b.go": "package a\n\nvar log struct{ N int }\n"},
			`{"file":"#f","content":"func f() { log.N++ }"}`, fileSet{"a.go": "package a\n\nfunc f() { log.N++ }\n"}, "No new type errors."},
		{"ambiguous name", fileSet{"a.go": "package a\n\nfunc f() {}\n", "b.go": "package a\n\nimport \"math/rand\"\n\nvar _ = rand.Int\n"},
			`{"file":"#f","content":"func f() { rand.Read(nil) }"}`, fileSet{"a.go": "package a\n\nfunc f() { rand.Read(nil) }\n"}, "undefined: rand"},
	})
}

func TestRenameIgnoresImpossibleCandidates(t *testing.T) {
	const user = "export function g(x) { return x.f() }\n"
	const class = "class A:\n    def f(self, a): pass\n"
	runDeclarationEditCases(t, []declarationEditCase{
		{"not exported", fileSet{"a.js": "function f() {}\nexport const h = () => f();\n", "b.js": user}, `{"file":"a.js#f","rename":"k"}`,
			fileSet{"a.js": "function k() {}\nexport const h = () => k();\n"}, ""},
		{"exported", fileSet{"a.js": "export async function f() {}\n", "b.js": user + "import * as a from './a.js';\ng(a);\n"}, `{"file":"a.js#f","rename":"k"}`, nil, "b.js:1:"},
		{"exported by a clause", fileSet{"a.js": "function f() {}\nexport { f };\n", "b.js": user + "import * as a from './a.js';\ng(a);\n"}, `{"file":"a.js#f","rename":"k"}`, nil, "b.js:1:"},
		{"calls that cannot bind", fileSet{"a.py": class, "b.py": "def g(x):\n    x.f()\n    x.f(b=1)\n    x.f(1, 2, 3)\n"}, `{"file":"#A.f","rename":"k"}`,
			fileSet{"a.py": "class A:\n    def k(self, a): pass\n"}, ""},
		{"call that may pass the receiver", fileSet{"a.py": class, "b.py": "def g(x, y):\n    x.f(y, 2)\n"}, `{"file":"#A.f","rename":"k"}`, nil, "b.py:2:"},
		{"decorated method", fileSet{"a.py": "class A:\n    @wrap\n    def f(self, a): pass\n", "b.py": "def g(x):\n    x.f()\n"}, `{"file":"#A.f","rename":"k"}`, nil, "b.py:2:"},
	})
}
