package move

import (
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/parecode/parecode/domain/code/imports"
	"github.com/parecode/parecode/domain/code/refactor"
	"github.com/parecode/parecode/domain/code/symbol"
)

const rootDirectory = "/repo"

// fileSet maps a relative path to its content.
type fileSet map[string]string

func newFile(name, content string) *symbol.File {
	return symbol.NewFile(name, path.Join(rootDirectory, name), []byte(content))
}

// parseModules resolves relative specifiers, and Python's from the root directory.
func parseModules(files []*symbol.File) []*Module {
	var modules []*Module
	for _, file := range files {
		m := ParseModule(file)
		modules = append(modules, m)
		for _, statement := range m.Imports {
			directory := rootDirectory
			if strings.HasPrefix(statement.Specifier, ".") {
				directory = path.Dir(m.Path)
			}
			candidates := imports.ListJavaScriptCandidates(directory, statement.Specifier)
			if m.isPython() {
				candidates = imports.ListPythonCandidates(imports.LocatePythonModule(directory, statement.Specifier))
			}
			if i := slices.IndexFunc(files, func(f *symbol.File) bool { return slices.Contains(candidates, f.Path) }); i >= 0 {
				statement.Path = files[i].Path
			}
		}
	}
	return modules
}

// moveDeclaration returns the files that the move of file#name changes, and its conflicts.
func moveDeclaration(contents fileSet, selector, destination string) (fileSet, string) {
	changed, plan := planDeclarationMove(contents, selector, destination)
	return changed, strings.Join(plan.Conflicts, "\n")
}

// planDeclarationMove returns the files that the move of file#name,name changes, and its plan.
func planDeclarationMove(contents fileSet, selector, destination string) (fileSet, Plan) {
	sourceName, declarationNames, _ := strings.Cut(selector, "#")
	request := Request{BaseDirectory: rootDirectory}
	var files []*symbol.File
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		file := newFile(name, contents[name])
		files = append(files, file)
		for _, decl := range file.Outline() {
			if name == sourceName && slices.Contains(strings.Split(declarationNames, ","), decl.Name) {
				request.Declarations = append(request.Declarations, Declaration{File: file, Decl: decl, Destination: path.Join(rootDirectory, destination)})
			}
		}
	}
	var plan Plan
	if path.Ext(sourceName) == ".go" {
		plan = PlanGo(request, files)
	} else {
		plan = PlanDeclarations(request, parseModules(files))
	}
	changed := fileSet{}
	for filePath, content := range plan.NewFiles {
		changed[request.formatPath(filePath)] = content
	}
	for filePath, content := range refactor.NewRewriteSet([][]refactor.Rewrite{plan.Rewrites}).BuildPreview().Contents {
		changed[request.formatPath(filePath)] = string(content)
	}
	return changed, plan
}

const (
	fallbackImport   = "try:\n    import ujson as json\nexcept ImportError:\n    import json\n"
	jsonFunction     = "\n\ndef f():\n    return json\n"
	futureImport     = "from __future__ import annotations\n"
	versionCondition = "import sys\n\nif sys.version_info >= (3, 11):\n    from .x import json\nelse:\n    json = None\n"
)

func TestPlanWritesImports(t *testing.T) {
	for _, c := range []struct {
		name, selector, destination string
		files, expected             fileSet
	}{
		{"conditional import moves with its only user", "a.py#f", "b.py",
			fileSet{"a.py": fallbackImport + jsonFunction + "\n\nx = 1\n"},
			fileSet{"a.py": "x = 1\n", "b.py": fallbackImport + jsonFunction}},
		{"conditional import stays for another user", "a.py#f", "b.py",
			fileSet{"a.py": fallbackImport + jsonFunction + "\n\nx = json\n", "b.py": "import os\n\nx = os\n"},
			fileSet{"a.py": fallbackImport + "\n\nx = json\n", "b.py": "import os\n\n" + fallbackImport + "\nx = os\n" + jsonFunction}},
		{"conditional import stays for an importer", "a.py#f", "b.py",
			fileSet{"a.py": fallbackImport + jsonFunction, "m.py": "from a import json\n"},
			fileSet{"a.py": fallbackImport, "b.py": fallbackImport + jsonFunction}},
		{"conditional import that the destination has", "a.py#f", "b.py",
			fileSet{"a.py": fallbackImport + jsonFunction, "b.py": fallbackImport},
			fileSet{"a.py": "", "b.py": fallbackImport + jsonFunction}},
		{"condition with an import and a relative specifier", "p/a.py#f", "p/s/b.py",
			fileSet{"p/__init__.py": "", "p/s/__init__.py": "", "p/x.py": "json = 1\n", "p/a.py": versionCondition + jsonFunction},
			fileSet{"p/a.py": "", "p/s/b.py": strings.Replace(versionCondition, ".x", "..x", 1) + jsonFunction}},
		{"condition with a side effect is not copied", "a.py#f", "b.py",
			fileSet{"a.py": fallbackImport + "    print(1)\n" + jsonFunction},
			fileSet{"a.py": fallbackImport + "    print(1)\n", "b.py": "from a import json\n" + jsonFunction}},
		{"Python groups and kinds", "a.py#f", "b.py",
			fileSet{
				"a.py": "from functools import cache\nimport yaml\nimport re\nfrom typing import Any\n\n\ndef f():\n    return cache, yaml, re, Any\n",
				"b.py": "import os\nimport sys\nfrom typing import IO, cast\n\nfrom x import y\n", "x.py": "y = 1\n",
			},
			fileSet{"a.py": "", "b.py": "import os\nimport re\nimport sys\nfrom functools import cache\nfrom typing import IO, Any, cast\n\nimport yaml\n\nfrom x import y\n\n\ndef f():\n    return cache, yaml, re, Any\n"}},
		{"Python importers: sorted, one name per line, and with a comment", "z.py#f", "b.py",
			fileSet{
				"z.py": "f = 1\ng = 2\nh = 3\n", "b.py": "e = 1\n", "c.py": "c = 1\n",
				"m.py": "from b import e\nfrom z import f\nfrom z import g\n", "n.py": "from c import c\nfrom z import f  # noqa\n",
			},
			fileSet{
				"z.py": "g = 2\nh = 3\n", "b.py": "e = 1\n\n\nf = 1\n",
				"m.py": "from b import e\nfrom b import f\nfrom z import g\n", "n.py": "from c import c\nfrom b import f  # noqa\n",
			}},
		{"Python future import precedes a late header", "a.py#f", "b.py",
			fileSet{"a.py": futureImport + "\nf = 1\n", "b.py": "\"\"\"Doc.\"\"\"\n\nimport os\n"},
			fileSet{"a.py": futureImport, "b.py": "\"\"\"Doc.\"\"\"\n\n" + futureImport + "\nimport os\n\n\nf = 1\n"}},
		{"Python annotation that would close a cycle", "a.py#f", "b.py",
			fileSet{"a.py": futureImport + "\n\ndef f(t: T, n=1) -> list[T]:\n    pass\n\n\nclass T:\n    x = f\n"},
			fileSet{
				"a.py": futureImport + "\nfrom b import f\n\n\nclass T:\n    x = f\n",
				"b.py": futureImport + "\nfrom typing import TYPE_CHECKING\n\nif TYPE_CHECKING:\n    from a import T\n\n\ndef f(t: T, n=1) -> list[T]:\n    pass\n",
			}},
		{"Python __all__ that would close a cycle", "p/a.py#B", "p/b.py",
			fileSet{
				"p/__init__.py": "from .a import *\nfrom .b import *\n", "p/b.py": "__all__ = []\n",
				"p/a.py": "__all__ = [\"B\", \"A\"]\n\n\nclass A:\n    pass\n\n\nclass B(A):\n    pass\n",
			},
			fileSet{
				"p/__init__.py": "from .a import *\nfrom .b import B\nfrom .b import *\n", "p/a.py": "__all__ = [\"A\"]\n\n\nclass A:\n    pass\n",
				"p/b.py": "from .a import A\n\n\n__all__ = []\n\n\nclass B(A):\n    pass\n",
			}},
		{"first declaration of a file without imports", "a.ts#f", "b.ts",
			fileSet{"a.ts": "const f = 1\n\nexport const x = f\n"},
			fileSet{"a.ts": "import { f } from \"./b\";\n\nexport const x = f\n", "b.ts": "export const f = 1\n"}},
		{"Python subdirectory of a script", "tools/a.py#f", "tools/lib/b.py",
			fileSet{"tools/a.py": "f = 1\nx = f\n"},
			fileSet{"tools/a.py": "from lib.b import f\n\n\nx = f\n", "tools/lib/b.py": "f = 1\n"}},
		{"TypeScript groups, after a side effect", "a.ts#f", "b.ts",
			fileSet{
				"a.ts": "import { z } from 'zod'\nimport fs from 'node:fs'\nimport { m } from './m'\n\nexport const f = [z, fs, m]\n",
				"b.ts": "import './setup'\nimport { a } from 'ava'\n\n// @ts-ignore\nimport { n } from './n'\n", "m.ts": "export const m = 1\n",
			},
			fileSet{"a.ts": "", "b.ts": "import './setup'\nimport fs from 'node:fs'\n\nimport { a } from 'ava'\nimport { z } from 'zod'\n\nimport { m } from './m'\n// @ts-ignore\nimport { n } from './n'\n\nexport const f = [z, fs, m]\n"}},
		{"Go groups", "a.go#F", "b.go",
			fileSet{
				"go.mod": "module example.com/a\n",
				"a.go":   "package a\n\nimport (\n\t\"io\"\n\n\t\"github.com/x/a\"\n)\n\nvar F = a.New(io.EOF)\n",
				"b.go":   "package a\n\nimport (\n\t\"fmt\"\n\t\"os\"\n\n\t\"github.com/x/b\"\n\n\t\"example.com/a/c\"\n)\n\nvar _ = fmt.Sprint(os.Args, b.B, c.C)\n",
			},
			fileSet{"a.go": "package a\n", "b.go": "package a\n\nimport (\n\t\"fmt\"\n\t\"io\"\n\t\"os\"\n\n\t\"github.com/x/a\"\n\t\"github.com/x/b\"\n\n\t\"example.com/a/c\"\n)\n\nvar _ = fmt.Sprint(os.Args, b.B, c.C)\n\nvar F = a.New(io.EOF)\n"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			changed, conflicts := moveDeclaration(c.files, c.selector, c.destination)
			if diff := cmp.Diff(c.expected, changed); diff != "" || conflicts != "" {
				t.Errorf("conflicts %q, files:\n%s", conflicts, diff)
			}
		})
	}
}

func TestPlanReportsConflicts(t *testing.T) {
	for _, c := range []struct {
		name, selector, destination, expected string
		files                                 fileSet
	}{
		{"cycle with a callback that runs on load", "a.js#f", "b.js", "import cycle", fileSet{
			"a.js": "export const base = 1\nexport function f() {}\nexport function g() { return f() }\n",
			"b.js": "import { base } from './a.js'\nexport const z = [1].map(x => x + base)\n",
		}},
		{"cycle through a conditional import", "a.py#f", "b.py", "import cycle b.py → x.py → b.py",
			fileSet{"a.py": "try:\n    from x import json\nexcept ImportError:\n    json = None\n" + jsonFunction, "x.py": "from b import y\njson = y\n", "b.py": "y = 1\n"}},
		{"conditional import of a name that is taken", "a.py#f", "b.py", "two different json",
			fileSet{"a.py": fallbackImport + jsonFunction, "b.py": "json = 1\n"}},
		{"annotation that is evaluated", "a.py#f", "b.py", "import cycle",
			fileSet{"a.py": "class T:\n    pass\n\n\ndef f(t: T):\n    pass\n\n\nx = f\n"}},
		{"annotation that a decorator may read", "a.py#f", "b.py", "import cycle",
			fileSet{"a.py": futureImport + "class T:\n    pass\n\n\n@route\ndef f(t: T):\n    pass\n\n\nx = f\n"}},
		{"default value", "a.py#f", "b.py", "import cycle",
			fileSet{"a.py": futureImport + "class T:\n    pass\n\n\ndef f(t: T = T):\n    pass\n\n\nx = f\n"}},
		{"destination outside the import path", "p/a.py#f", "docs/conf.py", "p/a.py cannot import docs/conf.py",
			fileSet{"p/__init__.py": "", "p/a.py": "f = 1\nx = f\n", "docs/conf.py": ""}},
	} {
		t.Run(c.name, func(t *testing.T) {
			if _, conflicts := moveDeclaration(c.files, c.selector, c.destination); !strings.Contains(conflicts, c.expected) {
				t.Errorf("expected %q, got %q", c.expected, conflicts)
			}
		})
	}
}

func TestFormatImportChanges(t *testing.T) {
	longList := "from a import (\n" + strings.Repeat("    name,\n", 60)
	for _, c := range []struct{ name, fileName, before, after, expectedSuffix string }{
		{"no change", "a.py", "import a\r\n", "x = 1\nimport  a\n", ""},
		{"conditions", "a.py", "", fallbackImport, "Imports of a.py: try: +ujson as json; except ImportError: +json"},
		{"import that becomes conditional", "a.py", "from a import T\n", "if TYPE_CHECKING:\n    from a import T\n", ": a -T; if TYPE_CHECKING: a +T"},
		{"several modules in a statement", "a.py", "import a, b.c\n", "import a, d\n", ": -b.c; +d"},
		{"Go", "a.go", "package a\nimport \"x\"\n", "package b\nimport y \"x\"\n", ": package -a +b; -x; +x as y"},
		{"layout and order only", "a.ts", "import { b, a } from './a'\n", "import {\n  a,\n  b,\n} from './a'\n", ""},
		{"grouped by module", "a.ts", "import { a, b } from './a'\n", "import { b } from './b'\nimport { a, c } from './a'\n", ": ./a -b +c; ./b +b"},
		{"clause kinds", "a.ts", "", "import d, { type T, a as b } from 'a'\nimport * as n from 'n'\n", ": a +default as d +type T +a as b; n +* as n"},
		{"re-export", "a.js", "import { a } from 'a'\n", "export { a } from 'a'\nexport * from 'b'\n", ": a -a; export from a +a; export from b +*"},
		{"side effect and call", "a.js", "import './a'\nrequire('./a')\n", "import './b'\nrequire('./b')\n", ": -./a; -require(./a); +./b; +require(./b)"},
		{"long statement", "a.py", longList + ")\n", longList + "    added,\n)\n", "Imports of a.py: a +added"},
		{"limit", "a.py", "", strings.Repeat("import a\n", maxReportedImports+2), "+a …\nNot shown: 2 more import changes."},
	} {
		t.Run(c.name, func(t *testing.T) {
			report := strings.Join(FormatImportChanges([]FileChange{{newFile(c.fileName, c.before), newFile(c.fileName, c.after)}}), "\n")
			if !strings.HasSuffix(report, c.expectedSuffix) || (report == "") != (c.expectedSuffix == "") {
				t.Errorf("expected the suffix %q, got %q", c.expectedSuffix, report)
			}
		})
	}
}
