package contract

import (
	"path/filepath"
	"testing"

	"github.com/parecode/parecode/adapters/code/lexicalresolver"
	"github.com/parecode/parecode/domain/code/imports"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/tests/fakes"
	"github.com/parecode/parecode/tests/harness"
)

func TestLexicalModuleLocatorContract(t *testing.T) {
	runModuleLocatorContract(t, lexicalresolver.New())
}

func runModuleLocatorContract(t *testing.T, locator codeport.ModuleLocator) {
	user := harness.NewUser(t, map[string]string{
		"tsconfig.json": `{"compilerOptions": {"paths": {"@/*": ["./web/*"]}}}`,
		"web/a.ts":      "", "web/lib/index.ts": "",
		"ui/package.json": `{"name": "ui", "main": "main.js"}`, "ui/main.js": "",
		"src/p/__init__.py": "", "src/p/a.py": "", "src/p/plugins/x.py": "", "tests/test_a.py": "",
	})
	ws := openDiskWorkspace(user)
	makeAbsolute := func(name string) string {
		if name == "" {
			return ""
		}
		return filepath.Join(ws.BaseDirectory(), name)
	}
	cases := []struct {
		importer, specifier, path, packageDirectory string
		isAlias                                     bool
	}{
		{importer: "web/a.ts", specifier: "./lib", path: "web/lib/index.ts"},
		{importer: "web/lib/index.ts", specifier: "../a.js", path: "web/a.ts"},
		{importer: "web/a.ts", specifier: "@/lib", path: "web/lib/index.ts", isAlias: true},
		{importer: "web/a.ts", specifier: "ui", path: "ui/main.js", packageDirectory: "ui"},
		{importer: "web/a.ts", specifier: "./missing"},
		{importer: "web/a.ts", specifier: "node:fs"},
		{importer: "src/p/a.py", specifier: ".", path: "src/p/__init__.py"},
		{importer: "src/p/a.py", specifier: ".plugins", path: "src/p/plugins"},
		{importer: "tests/test_a.py", specifier: "p.a", path: "src/p/a.py"},
		{importer: "src/p/a.py", specifier: "os"},
	}
	var queries []imports.Query
	for _, c := range cases {
		queries = append(queries, imports.Query{Importer: makeAbsolute(c.importer), Specifier: c.specifier})
	}
	resolutions := locator.LocateModules(t.Context(), fakes.OpenSymbolIndex(ws), queries)
	if len(resolutions) != len(cases) {
		t.Fatalf("expected %d resolutions, got %d", len(cases), len(resolutions))
	}
	for i, c := range cases {
		actual := resolutions[i]
		if actual.Path != makeAbsolute(c.path) || actual.PackageDirectory != makeAbsolute(c.packageDirectory) || actual.Mapping.IsZero() == c.isAlias {
			t.Errorf("expected %+v, got %+v", c, actual)
		}
	}
}
