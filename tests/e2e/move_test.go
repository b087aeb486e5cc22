package e2e

import "testing"

func TestMoveFileRewritesImports(t *testing.T) {
	runDeclarationEditCases(t, []declarationEditCase{
		{"Go directory",
			fileSet{
				"old/a.go":      "// Package old adds.\npackage old\n\nfunc F() {}\n",
				"old/a_test.go": "package old_test\n\nimport \"example.com/a/old\"\n\nvar _ = old.F\n",
				"old/data.txt":  "x\n",
				"m.go":          "package a\n\nimport \"example.com/a/old\"\n\nvar _ = old.F\n",
				"n.go":          "package a\n\nimport \"example.com/a/old\"\n\nfunc G(fresh int) { old.F() }\n",
				"README.md":     "See old/a.go.\n",
			},
			`{"file":"old","moveTo":"lib/fresh"}`,
			fileSet{
				"lib/fresh/a.go":      "// Package fresh adds.\npackage fresh\n\nfunc F() {}\n",
				"lib/fresh/a_test.go": "package fresh_test\n\nimport \"example.com/a/lib/fresh\"\n\nvar _ = fresh.F\n",
				"lib/fresh/data.txt":  "x\n",
				"m.go":                "package a\n\nimport \"example.com/a/lib/fresh\"\n\nvar _ = fresh.F\n",
				"n.go":                "package a\n\nimport old \"example.com/a/lib/fresh\"\n\nfunc G(fresh int) { old.F() }\n",
			}, "1 mention of old (README.md:1)"},
		{"Go file that changes package",
			fileSet{
				"p/a.go": "package p\n\nfunc F() {}\n",
				"p/b.go": "package p\n\nvar V = F\n",
				"m.go":   "package a\n\nimport (\n\t\"fmt\"\n\n\t\"example.com/a/p\"\n)\n\nvar _, _ = fmt.Sprint, p.F\n",
			},
			`{"file":"p/a.go","moveTo":"q/a.go"}`,
			fileSet{
				"q/a.go": "package q\n\nfunc F() {}\n",
				"p/b.go": "package p\n\nimport \"example.com/a/q\"\n\nvar V = q.F\n",
				"m.go":   "package a\n\nimport (\n\t\"fmt\"\n\n\t\"example.com/a/q\"\n)\n\nvar _, _ = fmt.Sprint, q.F\n",
			}, "No new type errors"},
		{"aliases, index files, mocks and assets",
			fileSet{
				"tsconfig.json":  "{\"compilerOptions\":{\"paths\":{\"@/*\":[\"./src/*\"]}}}",
				"src/a/index.ts": "import './a.css'\nexport * from '../c.js'\n",
				"src/a/a.css":    "a {}\n",
				"src/c.ts":       "export {}\n",
				"src/b.ts":       "import '@/a'\nvi.mock('./a')\nrequire(\"./a/index\")\nimport('./a/index.js')\n",
			},
			`{"file":"src/a","moveTo":"src/lib/z"}`,
			fileSet{
				"src/lib/z/index.ts": "import './a.css'\nexport * from '../../c.js'\n",
				"src/b.ts":           "import '@/lib/z'\nvi.mock('./lib/z')\nrequire(\"./lib/z/index\")\nimport('./lib/z/index.js')\n",
			}, "; moved src/a/ to src/lib/z/. undo"},
		{"explicit edit wins",
			fileSet{
				"a.ts": "export const a = 1\n",
				"b.ts": "import { a } from './a'\n",
			},
			`{"file":"a.ts","moveTo":"c.ts"},{"file":"b.ts","oldString":"./a","newString":"./c.js"}`,
			fileSet{
				"c.ts": "export const a = 1\n",
				"b.ts": "import { a } from './c.js'\n",
			}, ""},
		{"Python module",
			fileSet{
				"p/__init__.py": "",
				"p/a.py":        "from . import c\nfrom .c import y\nx = c, y\n",
				"p/c.py":        "y = 1\n",
				"p/d.py":        "from . import a, c\nfrom .a import x\nprint(a.x)\n",
				"m.py":          "import p.a\nfrom p.a import x\nprint(p.a.x)\n",
			},
			`{"file":"p/a.py","moveTo":"p/sub/b.py"}`,
			fileSet{
				"p/sub/__init__.py": "",
				"p/sub/b.py":        "from .. import c\nfrom ..c import y\nx = c, y\n",
				"p/d.py":            "from .sub import b\nfrom . import c\nfrom .sub.b import x\nprint(b.x)\n",
				"m.py":              "import p.sub.b\nfrom p.sub.b import x\nprint(p.sub.b.x)\n",
			}, ""},
		{"Python package",
			fileSet{
				"p/__init__.py": "from .a import x\n",
				"p/a.py":        "x = 1\n",
				"m.py":          "import p\nfrom p import a\nprint(p.x, p.a.x, a)\n",
			},
			`{"file":"p","moveTo":"src/q"}`,
			fileSet{
				"src/q/__init__.py": "from .a import x\n",
				"m.py":              "import q\nfrom q import a\nprint(q.x, q.a.x, a)\n",
			}, ""},
		{"Python submodule that its package loads",
			fileSet{"p/__init__.py": "", "p/a.py": "x = 1\n", "m.py": "import p\nprint(p.a.x)\n"},
			`{"file":"p/a.py","moveTo":"p/s/a.py"}`,
			fileSet{"p/s/a.py": "x = 1\n", "m.py": "import p\nimport p.s.a\nprint(p.s.a.x)\n"}, ""},
		{"files list of tsconfig.json",
			fileSet{"tsconfig.json": `{"files": ["./a.ts"]}`, "a.ts": "export {}\n"},
			`{"file":"a.ts","moveTo":"src/a.ts"}`,
			fileSet{"tsconfig.json": `{"files": ["./src/a.ts"]}`, "src/a.ts": "export {}\n"}, ""},
		{"other language",
			fileSet{
				"a.h": "int a;\n",
				"m.c": "#include \"a.h\"\n",
			},
			`{"file":"a.h","moveTo":"b.h"}`,
			fileSet{
				"b.h": "int a;\n",
			}, "1 mention of a.h (m.c:1)"},
		{"directory into itself",
			fileSet{
				"d/a.txt": "a\n",
			},
			`{"file":"d","moveTo":"d/e"}`,
			nil, "inside the directory"},
	})
}

func TestMoveDeclarationCarriesImportsOrRejects(t *testing.T) {
	runDeclarationEditCases(t, []declarationEditCase{
		{"Go type with methods and rename",
			fileSet{
				"p/a.go": "package p\n\nimport \"strings\"\n\n// box holds text.\ntype box struct{ s string }\n\nfunc Keep() {}\n\nfunc (b box) Up() string { return strings.ToUpper(b.s) }\n",
				"p/b.go": "package p\n\nvar V = map[box]int{}\n",
			},
			`{"file":"p/a.go#box","moveTo":"q/q.go","rename":"Box"}`,
			fileSet{
				"p/a.go": "package p\n\nfunc Keep() {}\n",
				"p/b.go": "package p\n\nimport \"example.com/a/q\"\n\nvar V = map[q.Box]int{}\n",
				"q/q.go": "package q\n\nimport \"strings\"\n\n// Box holds text.\ntype Box struct{ s string }\n\nfunc (b Box) Up() string { return strings.ToUpper(b.s) }\n",
			}, "moved with its methods"},
		{"Go group members with CRLF",
			fileSet{
				"a.go": "package a\r\n\r\nimport \"os\"\r\n\r\nvar (\r\n\t// x is first.\r\n\tx = os.Args\r\n\ty = 2\r\n)\r\n\r\nfunc f() {}\r\n",
				"b.go": "package a\r\n\r\nimport \"fmt\"\r\n\r\nvar _ = fmt.Sprint\r\n",
			},
			`{"file":"a.go#x","moveTo":"b.go"},{"file":"a.go#f","moveTo":"b.go"}`,
			fileSet{
				"a.go": "package a\r\n\r\nvar (\r\n\ty = 2\r\n)\r\n",
				"b.go": "package a\r\n\r\nimport (\r\n\t\"fmt\"\r\n\t\"os\"\r\n)\r\n\r\nvar _ = fmt.Sprint\r\n\r\n// x is first.\r\nvar x = os.Args\r\n\r\nfunc f() {}\r\n",
			}, "a.go#f moved to b.go"},
		{"Go unexported name",
			fileSet{
				"a.go": "package a\n\nfunc F() { g() }\n\nfunc g() {}\n",
			},
			`{"file":"a.go#F","moveTo":"q/q.go"}`,
			nil, "would cross packages: a.go#g."},
		{"Go unexported field",
			fileSet{
				"a.go": "package a\n\ntype T struct{ n int }\n\nvar _ = T{}.n\n",
			},
			`{"file":"a.go#T","moveTo":"q/q.go"}`,
			nil, "1 new type error"},
		{"Go cycle",
			fileSet{
				"a.go": "package a\n\nfunc F() { G() }\n\nfunc G() { F() }\n",
			},
			`{"file":"a.go#F","moveTo":"q/q.go"}`,
			nil, "import cycle a → q → a"},
		{"Go collision",
			fileSet{
				"a.go":   "package a\n\nfunc F() {}\n",
				"q/q.go": "package q\n\nfunc F() {}\n",
			},
			`{"file":"a.go#F","moveTo":"q/r.go"}`,
			nil, "q/q.go already declares F"},
		{"TypeScript importers and exports",
			fileSet{
				"a.ts":     "import { x, y } from './x'\n\ntype N = number\n\n/** Adds. */\nexport function f(n: N) {\n  return { x, n }\n}\n\nexport const g = () => f(y)\n",
				"x.ts":     "export const x = 1, y = 2\n",
				"index.ts": "export * from './a'\n",
				"m.ts":     "import { f, g } from './a'\nf(g())\n",
				"n.ts":     "import * as a from './a'\na.f(1)\n",
			},
			`{"file":"a.ts#f","moveTo":"lib/b.ts","rename":"h"}`,
			fileSet{
				"a.ts":     "import { h } from './lib/b'\nimport { y } from './x'\n\nexport type N = number\n\nexport const g = () => h(y)\n",
				"lib/b.ts": "import type { N } from '../a'\nimport { x } from '../x'\n\n/** Adds. */\nexport function h(n: N) {\n  return { x, n }\n}\n",
				"index.ts": "export * from './a'\nexport { h } from './lib/b'\n",
				"m.ts":     "import { g } from './a'\nimport { h } from './lib/b'\nh(g())\n",
				"n.ts":     "import { h } from './lib/b'\nh(1)\n",
			}, ""},
		{"TypeScript destination that uses it on load",
			fileSet{
				"a.ts": "export const a = 1;\nexport const k = 2;\n",
				"b.ts": "import { a } from \"./a\";\n\nexport const b = a;\n",
			},
			`{"file":"a.ts#a","moveTo":"b.ts"}`,
			fileSet{
				"a.ts": "export const k = 2;\n",
				"b.ts": "export const a = 1;\n\nexport const b = a;\n",
			}, ""},
		{"TypeScript cycle on load",
			fileSet{
				"a.ts": "const a = 1\nexport const b = a\nexport const c = b\n",
			},
			`{"file":"a.ts#b","moveTo":"b.ts"}`,
			nil, "import cycle"},
		{"TypeScript assignment",
			fileSet{
				"a.ts": "let n = 0\nexport function f() { n++ }\n",
			},
			`{"file":"a.ts#f","moveTo":"b.ts"}`,
			nil, "assigns n"},
		{"Python decorator, quoted type and dotted use",
			fileSet{
				"p/__init__.py": "",
				"p/a.py":        "import functools\nimport os\n\n\nclass T:\n    pass\n\n\n@functools.cache\ndef f(t: \"T\"):\n    return t\n\n\nv = f(os)\n",
				"m.py":          "from p import a\nfrom p.a import T\n\na.f(T)\n",
			},
			`{"file":"p/a.py#f","moveTo":"p/b.py"}`,
			fileSet{
				"p/a.py": "import os\n\nfrom .b import f\n\n\nclass T:\n    pass\n\n\nv = f(os)\n",
				"p/b.py": "import functools\nfrom typing import TYPE_CHECKING\n\nif TYPE_CHECKING:\n    from .a import T\n\n\n@functools.cache\ndef f(t: \"T\"):\n    return t\n",
				"m.py":   "from p.a import T\nfrom p.b import f\n\nf(T)\n",
			}, ""},
		{"receipt with the changed imports",
			fileSet{"a.py": "import os\n\n\ndef f():\n    return os\n", "m.py": "from a import f\n", "n.py": "from a import f\n"},
			`{"file":"a.py#f","moveTo":"b.py"}`,
			fileSet{"a.py": "", "b.py": "import os\n\n\ndef f():\n    return os\n", "m.py": "from b import f\n", "n.py": "from b import f\n"},
			"No stale reference remains.\nImports of b.py (new):\n+import os\nImports of a.py:\n-import os\nImports of m.py, n.py:\n-from a import f\n+from b import f"},
		{"Python destination for one platform",
			fileSet{"a.py": "x = 1\ny = x\n", "b.py": "import sys\nassert sys.platform == 'win32'\n"},
			`{"file":"a.py#x","moveTo":"b.py"}`,
			nil, "one platform only"},
		{"Python cycle",
			fileSet{
				"a.py": "def f():\n    g()\n\n\ndef g():\n    f()\n",
			},
			`{"file":"a.py#f","moveTo":"b.py"}`,
			nil, "import cycle a.py → b.py → a.py"},
	})
}
