package move

import (
	"maps"
	"path"
	"strings"
	"testing"
)

func TestPlanKeepsImportStyle(t *testing.T) {
	// Each of $a, $b and $c is a name of 30 bytes.
	expandNames := strings.NewReplacer("$a", strings.Repeat("a", 30), "$b", strings.Repeat("b", 30), "$c", strings.Repeat("c", 30)).Replace
	for _, c := range []struct {
		name, sourceName, source string
		otherFiles               fileSet
		// expectedImports is part of the destination.
		expectedImports string
	}{
		{"one name per line", "a.ts", "import {\n\tx,\n\ty,\n\tz,\n} from 'm';\nconst f = [x, y]\n", nil, "import {\n\tx,\n\ty,\n} from 'm';\n"},
		{"no trailing comma", "a.js", "import {\n  x,\n  y\n} from 'm'\nconst f = [x, y]\n", nil, "import {\n  x,\n  y\n} from 'm'\n"},
		{"single name", "a.ts", "import {\n  x,\n  y,\n} from 'm'\nconst f = x\n", nil, "import { x } from 'm'\n"},
		{"wrapped single name", "a.ts", "import {\n  x,\n} from 'm'\nconst f = x\n", nil, "import {\n  x,\n} from 'm'\n"},
		{"long line in the source", "a.ts", "import { $a, $b, $c } from 'm'\nconst f = [$a, $b, $c]\n", nil, "import { $a, $b, $c } from 'm'\n"},
		{"long import of declarations", "a.ts", "const $a = 1\nconst $b = 1\nconst $c = 1\nfunction f() {\n\treturn [$a, $b, $c]\n}\n", nil,
			"import {\n\t$a,\n\t$b,\n\t$c,\n} from \"./a\";\n"},
		{"extended list", "a.ts", "import { $a, $c } from 'm'\nconst f = [$a, $c]\n", fileSet{"b.ts": "import d, { $b } from 'm'\n"},
			"import d, {\n  $a,\n  $b,\n  $c,\n} from 'm'\n"},
		{"plain import of a type", "a.ts", "import { T, x } from 'm'\nconst f: T = x\n", nil, "import { T, x } from 'm'\n"},
		{"type import", "a.ts", "import type { T } from 'm'\nconst f: T = 1\n", nil, "import type { T } from 'm'\n"},
		{"type import of the destination", "a.ts", "import { T } from 'm'\nconst f: T = 1\n", fileSet{"b.ts": "import type { T } from 'm'\n"},
			"import type { T } from 'm'\n\nconst f"},
		{"plain import that may load a cycle", "a.ts", "import type { U } from 'u'\nimport { T } from './m'\nconst f: T = 1\n",
			fileSet{"m.ts": "import { x } from './b'\nexport class T extends x {}\n", "b.ts": "export class x {}\n"}, "import type { T } from './m'\n"},
		{"Python one name per line", "a.py", "from m import (\n  x,\n  y,\n  z,\n)\nf = x, y\n", nil, "from m import (\n  x,\n  y,\n)\n"},
		{"Python aligned names", "a.py", "from m import (x,\n               y)\nf = x, y\n", nil, "from m import (x,\n               y)\n"},
		{"Python filled lines", "a.py", "from m import (\n    $a, $b,\n    $c)\nf = $a, $b, $c\n", nil, "from m import (\n    $a, $b,\n    $c)\n"},
		{"Python guarded import", "a.py", "if TYPE_CHECKING:\n    from m import (\n        T,\n        U,\n    )\ndef f(t: \"T\", u: \"U\"):\n    pass\n", nil,
			"if TYPE_CHECKING:\n    from m import (\n        T,\n        U,\n    )\n"},
		{"Python extended list", "a.py", "from m import $a, $c\nf = $a, $c\n", fileSet{"b.py": "from m import $b\n"}, "from m import (\n    $a,\n    $b,\n    $c,\n)\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			files := fileSet{c.sourceName: c.source}
			maps.Copy(files, c.otherFiles)
			for name, content := range files {
				files[name] = expandNames(content)
			}
			destination := "b" + path.Ext(c.sourceName)
			changed, conflicts := moveDeclaration(files, c.sourceName+"#f", destination)
			if expected := expandNames(c.expectedImports); !strings.Contains(changed[destination], expected) || conflicts != "" {
				t.Errorf("expected %q in %q, conflicts %q", expected, changed[destination], conflicts)
			}
		})
	}
}

func TestPlanKeepsSuppressionOnImport(t *testing.T) {
	// Each of $a and $b is a name of 45 bytes.
	expandNames := strings.NewReplacer("$a", strings.Repeat("a", 45), "$b", strings.Repeat("b", 45)).Replace
	const scriptImports = "import { $b } from './b'\nimport { $a } from './a'\n"
	const joinedImport = "import { $a, $b } from './b'\n"
	for _, c := range []struct{ name, extension, importer, expected string }{
		{"TypeScript directive", ".ts", "// @ts-expect-error\n" + scriptImports, "// @ts-expect-error\n" + joinedImport},
		{"block comment", ".ts", "/* eslint-disable-next-line */\n" + scriptImports, "/* eslint-disable-next-line */\n" + joinedImport},
		{"below a licence header", ".ts", "// Copyright 2020 A\n// @ts-ignore\n" + scriptImports, "// Copyright 2020 A\n// @ts-ignore\n" + joinedImport},
		{"licence header alone", ".ts", "// Copyright 2020 A\n" + scriptImports, "// Copyright 2020 A\nimport {\n  $a,\n  $b,\n} from './b'\n"},
		{"new first import", ".ts", "// @ts-ignore\nimport { c } from './c'\nimport { $a } from './a'\n",
			"import { $a } from './b'\n// @ts-ignore\nimport { c } from './c'\n"},
		{"trailing directive", ".py", "from b import $b  # type: ignore\nfrom a import $a\n", "from b import $a, $b  # type: ignore\n"},
		{"split import", ".py", "from a import $a, c  # type: ignore\n", "from a import c  # type: ignore\nfrom b import $a\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			keywords := map[string]string{".ts": "export const "}[c.extension]
			files := fileSet{
				"a" + c.extension: expandNames(keywords + "$a = 1\n"),
				"b" + c.extension: expandNames(keywords + "$b = 1\n"),
				"m" + c.extension: expandNames(c.importer),
			}
			changed, conflicts := moveDeclaration(files, "a"+c.extension+expandNames("#$a"), "b"+c.extension)
			if expected := expandNames(c.expected); changed["m"+c.extension] != expected || conflicts != "" {
				t.Errorf("expected %q, got %q, conflicts %q", expected, changed["m"+c.extension], conflicts)
			}
		})
	}
}
