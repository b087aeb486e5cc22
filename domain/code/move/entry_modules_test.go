package move

import (
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const (
	initFile        = "p/__init__.py"
	trailingComment = "# Imported last, to avoid a circular import error.\n"
)

func TestPlanPreservesPublicNames(t *testing.T) {
	longName := strings.Repeat("n", maxPythonLineLength)
	for _, c := range []struct {
		name, selector, destination string
		files                       fileSet
		// expectedSource is the entry module after the move.
		expectedSource, expectedNotes string
	}{
		{"public, private and dunder names", initFile + "#f,_g,__version__", "p/b.py",
			fileSet{initFile: "f = 1\n_g = 2\n__version__ = 3\nx = 4\n"},
			"from .b import __version__, f\n\n\nx = 4\n", "p/__init__.py still exports f, __version__."},
		{"private name in __all__", initFile + "#_g", "p/b.py",
			fileSet{initFile: "__all__ = [\"_g\"]\n_g = 2\n"},
			"from .b import _g\n\n\n__all__ = [\"_g\"]\n", "p/__init__.py still exports _g."},
		{"only declaration", initFile + "#f", "p/b.py",
			fileSet{initFile: "f = 1\n"},
			"from .b import f\n", "p/__init__.py still exports f."},
		{"name that the remaining code uses", initFile + "#f,g", "p/b.py",
			fileSet{initFile: "f = 1\ng = 2\nx = f\n"},
			"from .b import f, g\n\n\nx = f\n", "p/__init__.py still exports f, g."},
		{"name in a quoted type is imported at run time", initFile + "#T", "p/b.py",
			fileSet{initFile: "class T:\n    pass\n\n\nx: \"T\" = None\n"},
			"from .b import T\n\n\nx: \"T\" = None\n", "p/__init__.py still exports T."},
		{"redundant alias style", initFile + "#f", "p/b.py",
			fileSet{initFile: "from .b import e as e\n\nf = 1\n", "p/b.py": "e = 1\n"},
			"from .b import e as e, f as f\n", "p/__init__.py still exports f."},
		{"long statement", initFile + "#f," + longName, "p/b.py",
			fileSet{initFile: "import os\n\nf = 1\n" + longName + " = 2\n"},
			"import os\n\nfrom .b import (\n    f,\n    " + longName + ",\n)\n", "p/__init__.py still exports f, " + longName + "."},
		{"wildcard import", initFile + "#f", "p/b.py",
			fileSet{initFile: "from .b import *\n\nf = 1\n", "p/b.py": ""},
			"from .b import *\n", "p/__init__.py still exports f."},
		{"wildcard import that __all__ restricts", initFile + "#f", "p/b.py",
			fileSet{initFile: "from .b import *\n\nf = 1\n", "p/b.py": "__all__ = []\n"},
			"from .b import *\nfrom .b import f\n", "p/__init__.py still exports f."},
		{"cycle inside the package", initFile + "#f", "p/b.py",
			fileSet{initFile: "__all__ = [\"f\"]\nx = 1\n\n\ndef f():\n    return x\n"},
			"__all__ = [\"f\"]\nx = 1\n\n\n" + trailingComment + "from .b import f\n", "p/__init__.py still exports f."},
		{"destination of an existing trailing import", initFile + "#g", "p/b.py",
			fileSet{initFile: "x = 1\ny = 2\ng = y\n\n\nfrom .b import f\n", "p/b.py": "from . import x\n\nf = x\n"},
			"x = 1\ny = 2\n\n\nfrom .b import f, g\n", "p/__init__.py still exports g."},
		{"cycle through a deferred annotation", initFile + "#f", "b.py",
			fileSet{initFile: futureImport + "\n\nclass T:\n    pass\n\n\ndef f(t: T):\n    pass\n"},
			futureImport + "\nfrom b import f\n\n\nclass T:\n    pass\n", "p/__init__.py still exports f."},
		{"cycle through a module outside the package", initFile + "#f,g", "p/b.py",
			fileSet{initFile: "x = 1\nf = 2\ng = 3\n", "p/b.py": "from m import y\n", "m.py": "from p import x\ny = x\n"},
			"x = 1\n", "p/__init__.py no longer exports f, g: a re-export from p/b.py would create an import cycle that fails on load."},
		{"another source root", initFile + "#f", "docs/conf.py",
			fileSet{initFile: "x = 1\nf = 2\n", "docs/conf.py": ""},
			"x = 1\n", "p/__init__.py no longer exports f: docs/conf.py is in another source root."},
		{"platform-specific destination", initFile + "#f", "p/b.py",
			fileSet{initFile: "x = 1\nf = 2\n", "p/b.py": "import sys\nassert sys.platform == 'win32'\n"},
			"x = 1\n", "p/__init__.py no longer exports f: p/b.py loads on one platform only."},
		{"test destination", initFile + "#f", "p/test_b.py",
			fileSet{initFile: "x = 1\nf = 2\n"},
			"x = 1\n", "p/__init__.py no longer exports f: p/test_b.py is a test."},
		{"Python module that is not an entry module", "p/a.py#f", "p/b.py",
			fileSet{initFile: "", "p/a.py": "x = 1\nf = 2\n"},
			"x = 1\n", ""},
		{"TypeScript value, type and unexported name", "index.ts#f,T,g", "b.ts",
			fileSet{"index.ts": "export * from './a'\n\nexport const f = 1\nexport type T = 1\nconst g = 2\n", "a.ts": ""},
			"export * from './a'\nexport { f } from './b'\nexport type { T } from './b'\n", "index.ts still exports f, T."},
		{"default export", "index.js#f", "b.js",
			fileSet{"index.js": "export * from './b.js'\n\nexport default function f() {}\n", "b.js": ""},
			"export * from './b.js'\nexport { default } from './b.js'\n", "index.js still exports default."},
		{"wildcard export", "index.ts#f", "b.ts",
			fileSet{"index.ts": "export * from './b'\n\nexport const f = 1\n", "b.ts": ""},
			"export * from './b'\n", "index.ts still exports f."},
		{"export that the remaining code uses", "index.ts#f", "b.ts",
			fileSet{"index.ts": "export const f = 1;\n\nexport const x = f;\n"},
			"import { f } from \"./b\";\nexport { f } from \"./b\";\n\nexport const x = f;\n", "index.ts still exports f."},
		{"TypeScript cycle without a use on load", "index.ts#f", "b.ts",
			fileSet{"index.ts": "export const x = 1;\nexport function f() { return x; }\n"},
			"export { f } from \"./b\";\n\nexport const x = 1;\n", "index.ts still exports f."},
		{"TypeScript cycle with a use on load", "index.ts#f", "b.ts",
			fileSet{"index.ts": "export const x = 1;\nexport const f = x;\n"},
			"export const x = 1;\n", "index.ts no longer exports f: a re-export from b.ts would create an import cycle that fails on load."},
		{"test file of an index", "index.test.ts#f", "b.ts",
			fileSet{"index.test.ts": "export const x = 1;\nexport const f = 2;\n"},
			"export const x = 1;\n", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			changed, plan := planDeclarationMove(c.files, c.selector, c.destination)
			sourceName, _, _ := strings.Cut(c.selector, "#")
			if diff := cmp.Diff(c.expectedSource, changed[sourceName]); diff != "" || len(plan.Conflicts) > 0 {
				t.Errorf("conflicts %q, %s:\n%s", plan.Conflicts, sourceName, diff)
			}
			if notes := strings.Join(plan.Notes, "\n"); notes != c.expectedNotes {
				t.Errorf("expected the notes %q, got %q", c.expectedNotes, notes)
			}
		})
	}
}

func TestPlanRemovesUnusedPackageImports(t *testing.T) {
	const source = "q/p/__init__.py"
	for _, c := range []struct {
		name, header, otherModule string
		isRemovalExpected         bool
	}{
		{"standard library", "import json\n", "", true},
		{"third-party name", "from flask import json\n", "", true},
		{"parent package, absolute", "from q.a import json\n", "", true},
		{"parent package, relative", "from ..a import json\n", "", true},
		{"conditional import", fallbackImport, "", true},
		{"unrelated linter directive", "import json  # noqa: E402\n", "", true},
		{"submodule, relative", "from .a import json\n", "", false},
		{"submodule, absolute", "from q.p.a import json\n", "", false},
		{"unresolved submodule, relative", "from ._native import json\n", "", false},
		{"unresolved submodule, absolute", "from q.p._native import json\n", "", false},
		{"conditional submodule", "try:\n    from .a import json\nexcept ImportError:\n    json = None\n", "", false},
		{"__all__", "import json\n__all__ = [\"json\"]\n", "", false},
		{"__all__ with +=", "import json\n__all__ = []\n__all__ += [\"json\"]\n", "", false},
		{"__all__ with append", "import json\n__all__ = []\n__all__.append(\"json\")\n", "", false},
		{"redundant alias", "from flask import json as json\n", "", false},
		{"unused-import directive", "import json  # noqa: F401\n", "", false},
		{"bare noqa directive", "import json  # noqa\n", "", false},
		{"imported by another module", "import json\n", "from q.p import json\n", false},
		{"attribute of an alias", "import json\n", "import q.p as alias\nalias.json\n", false},
		{"mock target", "import json\n", "patch(\"q.p.json\")\n", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			files := fileSet{"q/__init__.py": "", "q/a.py": "json = 1\n", "q/p/a.py": "json = 1\n"}
			maps.Copy(files, fileSet{source: c.header + "\n\ndef _f():\n    return json\n", "m.py": c.otherModule})
			expected := c.header
			if c.isRemovalExpected {
				expected = ""
			}
			changed, conflicts := moveDeclaration(files, source+"#_f", "q/p/b.py")
			if diff := cmp.Diff(expected, changed[source]); diff != "" || conflicts != "" {
				t.Errorf("conflicts %q, %s:\n%s", conflicts, source, diff)
			}
		})
	}
}
