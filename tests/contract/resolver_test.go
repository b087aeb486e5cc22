package contract

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/afero"

	"github.com/parecode/parecode/adapters/code/gotypes"
	"github.com/parecode/parecode/adapters/code/lexicalresolver"
	"github.com/parecode/parecode/adapters/code/lsp"
	"github.com/parecode/parecode/adapters/common/disk"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/tests/fakes"
	"github.com/parecode/parecode/tests/harness"
)

// resolverProject is one program in each language. Its markers are:
//
//	declared, call    a function in libraryName, and its call from another file
//	parameter, shadow a parameter of the same name, and its use
//	method, invoked   a method, and its call on a receiver of a declared type
//	unrelated         a namesake of the method in another type
//	unknown           a call of that name on a value from a missing dependency
type resolverProject struct {
	libraryName, lineComment string
	files                    map[string]string
}

var resolverProjects = map[symbol.Language]resolverProject{
	symbol.Go: {"lib/lib.go", "//", map[string]string{
		"go.mod":     "module shop\n",
		"lib/lib.go": "package lib\n\nfunc «declared»Total() int { return 1 }\n\ntype Cart struct{}\n\nfunc (c Cart) «method»Add() {}\n\ntype Log struct{}\n\nfunc (l Log) «unrelated»Add() {}\n",
		"main.go":    "package main\n\nimport (\n\t\"example.com/missing\"\n\t\"shop/lib\"\n)\n\nfunc run(cart lib.Cart) {\n\tprintln(\"é😀\", lib.«call»Total())\n\tcart.«invoked»Add()\n\tmissing.Open().«unknown»Add()\n}\n\nfunc show(«parameter»Total int) int {\n\treturn «shadow»Total\n}\n",
	}},
	symbol.JavaScript: {"lib.ts", "//", map[string]string{
		"tsconfig.json": "{}",
		"lib.ts":        "export function «declared»total() { return 1 }\nexport class Cart {\n  «method»add() {}\n}\nexport class Log {\n  «unrelated»add() {}\n}\n",
		"main.ts":       "import { total, Cart } from './lib'\nimport { open } from 'missing'\nexport function run(cart: Cart) {\n  console.log('é😀', «call»total())\n  cart.«invoked»add()\n  open().«unknown»add()\n}\nexport function show(«parameter»total: number) {\n  return «shadow»total\n}\n",
	}},
	symbol.Python: {"lib.py", "#", map[string]string{
		"lib.py":  "def «declared»total():\n    return 1\n\nclass Cart:\n    def «method»add(self):\n        pass\n\nclass Log:\n    def «unrelated»add(self):\n        pass\n",
		"main.py": "from lib import total, Cart\nfrom missing import connect\n\ndef run(cart: Cart):\n    print('é😀', «call»total())\n    cart.«invoked»add()\n    connect().«unknown»add()\n\ndef show(«parameter»total):\n    return «shadow»total\n",
	}},
}

func TestGoTypesResolverContract(t *testing.T) {
	runResolverContract(t, symbol.Go, func(*testing.T) codeport.SymbolResolver {
		return gotypes.New(disk.New(afero.NewOsFs()), func() gotypes.Toolchain { return gotypes.Toolchain{} })
	})
}

func TestLexicalResolverContract(t *testing.T) {
	for _, language := range []symbol.Language{symbol.JavaScript, symbol.Python} {
		t.Run(string(language), func(t *testing.T) {
			runResolverContract(t, language, func(*testing.T) codeport.SymbolResolver { return lexicalresolver.New() })
		})
	}
}

func TestLanguageServerResolverContract(t *testing.T) {
	for _, server := range lsp.Servers {
		t.Run(server.Program, func(t *testing.T) {
			t.Parallel()
			probe := &lsp.Resolver{Servers: []lsp.Server{server}}
			if probe.ProbeServer(t.Context(), openDiskWorkspace(harness.NewUser(t, nil)), server.Language) == "" {
				t.Skipf("%s is not installed", server.Program)
			}
			runResolverContract(t, server.Language, func(t *testing.T) codeport.SymbolResolver {
				resolver := &lsp.Resolver{Servers: []lsp.Server{server}}
				t.Cleanup(resolver.Close)
				return resolver
			})
		})
	}
}

func TestTypeScriptServerLeavesNoReferenceOut(t *testing.T) {
	user := harness.NewUser(t, nil)
	markers := user.WriteMarkedFiles(t, map[string]string{"a.ts": `class A {
  br() { return "" }
}
class B {
  br() { return "" }
}
class Draft extends Map {
  clear() {}
}
export function run(value: A | B, map: Map<string, string>) {
  value.«union»br()
  map.«base»clear()
}
`})
	resolver := &lsp.Resolver{Servers: lsp.Servers}
	t.Cleanup(resolver.Close)
	index := fakes.OpenSymbolIndex(openDiskWorkspace(user), resolver, lexicalresolver.New())
	if resolver.ProbeServer(t.Context(), index.Workspace(), symbol.JavaScript) == "" {
		t.Skip("no TypeScript server is installed")
	}
	for selector, marker := range map[string]string{"A.br": "union", "B.br": "union", "Draft.clear": "base"} {
		assertReferences(t, index, selector, markers[marker])
	}
}

func TestFindReferencesIgnoresMisleadingDefinitions(t *testing.T) {
	for _, c := range []struct {
		name, selector string
		language       symbol.Language
		files          map[string]string
	}{
		{"a variable with the signature of a namesake", "A.run", symbol.JavaScript, map[string]string{
			"a.ts": "class A {\n  run() {}\n}\nconst a = new A()\nexport const run = a.«only»run.bind(a)\nrun()\n",
		}},
		{"a member of module.exports", "a.js#run", symbol.JavaScript, map[string]string{
			"a.js": "function run() {}\nmodule.exports = { «key»run }\n", "b.js": "const { «import»run } = require('./a')\nuse(«value»run)\n",
		}},
		{"an override that aliases another method", "A.run", symbol.Python, map[string]string{
			"a.py": "class A:\n    def run(self): pass\n    def stop(self): pass\nclass B(A):\n    run = A.stop\nclass C(A):\n    run: object = A.stop\n" +
				"B().«assigned»run()\nC().«annotated»run()\n",
		}},
		{"a call that error recovery takes for a parameter", "run", symbol.Python, map[string]string{
			"a.py": "def run(): pass\n", "b.py": "from a import *\ndef f(:\n  «only»run((\n",
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			user := harness.NewUser(t, nil)
			markers := user.WriteMarkedFiles(t, c.files)
			resolver := &lsp.Resolver{Servers: lsp.Servers}
			t.Cleanup(resolver.Close)
			index := fakes.OpenSymbolIndex(openDiskWorkspace(user), resolver, lexicalresolver.New())
			if resolver.ProbeServer(t.Context(), index.Workspace(), c.language) == "" {
				t.Skip("no server is installed")
			}
			assertReferences(t, index, c.selector, slices.Collect(maps.Values(markers))...)
		})
	}
}

// assertReferences accepts resolved and unresolved ones.
func assertReferences(t *testing.T, index codeport.SymbolIndex, selector string, expected ...symbol.Occurrence) {
	t.Helper()
	declaration, err := index.FindDeclaration(t.Context(), selector)
	if err != nil {
		t.Fatal(err)
	}
	references, err := index.FindReferences(t.Context(), declaration)
	listed := slices.Concat(references.Resolved, references.Unresolved)
	isUnexpected := func(reference symbol.Reference) bool { return !slices.Contains(expected, reference.Occurrence()) }
	if err != nil || len(listed) != len(expected) || slices.ContainsFunc(listed, isUnexpected) {
		t.Errorf("%s has %d references, error %v", selector, len(listed), err)
	}
}

func TestFindReferencesSeparatesDefaultExports(t *testing.T) {
	const source = "export default function () {}\n"
	index := fakes.OpenSymbolIndex(openDiskWorkspace(harness.NewUser(t, map[string]string{"a.ts": source, "b.ts": source})), lexicalresolver.New())
	declaration, err := index.FindDeclaration(t.Context(), "a.ts#default")
	if err != nil {
		t.Fatal(err)
	}
	references, err := index.FindReferences(t.Context(), declaration)
	if err != nil || len(references.Resolved) > 0 {
		t.Errorf("%d resolved references, error %v", len(references.Resolved), err)
	}
}

func openDiskWorkspace(user harness.User) codeport.Workspace {
	return fakes.OpenWorkspace(disk.New(afero.NewOsFs()), user.Dir)
}

type resolverFixture struct {
	*testing.T
	resolverProject
	user     harness.User
	resolver codeport.SymbolResolver
	markers  map[string]symbol.Occurrence
}

func (f resolverFixture) openSources() codeport.SymbolIndex {
	return fakes.OpenSymbolIndex(openDiskWorkspace(f.user))
}

func (f resolverFixture) resolveMarker(sources codeport.Sources, marker string) symbol.Binding {
	f.Helper()
	bindings, err := f.resolver.ResolveOccurrences(f.Context(), sources, []symbol.Occurrence{f.markers[marker]})
	if err != nil || len(bindings) != 1 {
		f.Fatalf("%s: bindings %v, error %v", marker, bindings, err)
	}
	return bindings[0]
}

func (f resolverFixture) assertBound(sources codeport.Sources, marker string, expected symbol.Location) {
	f.Helper()
	if actual := f.resolveMarker(sources, marker); actual.Kind != symbol.Workspace || !slices.Equal(actual.Declarations, []symbol.Location{expected}) {
		f.Errorf("%s is bound to %v, expected %v", marker, actual, expected)
	}
}

func (f resolverFixture) writeFile(name, content string) {
	maps.Copy(f.markers, f.user.WriteMarkedFiles(f, map[string]string{name: content}))
}

func runResolverContract(t *testing.T, language symbol.Language, newResolver func(*testing.T) codeport.SymbolResolver) {
	for name, check := range map[string]func(resolverFixture){
		"binds declarations and references": checkBindings,
		"handles CRLF":                      checkCRLF,
		"sees a change on disk":             checkChangeOnDisk,
		"sees a deleted and a new file":     checkRecreatedFile,
		"sees an overlay, and then not":     checkOverlay,
		"never binds to a denied file":      checkDeniedFile,
		"fails only when cancelled":         checkResolverFailures,
	} {
		t.Run(name, func(t *testing.T) {
			f := resolverFixture{T: t, resolverProject: resolverProjects[language], user: harness.NewUser(t, nil), resolver: newResolver(t)}
			f.markers = f.user.WriteMarkedFiles(t, f.files)
			check(f)
		})
	}
}

func checkBindings(f resolverFixture) {
	sources := f.openSources()
	for marker, expected := range map[string]string{"call": "declared", "declared": "declared", "invoked": "method", "unrelated": "unrelated"} {
		f.assertBound(sources, marker, f.markers[expected].Location)
	}
	if actual := f.resolveMarker(sources, "shadow"); actual.Kind != symbol.Local {
		f.Errorf("a parameter is bound to %v", actual)
	}
	if actual := f.resolveMarker(sources, "unknown"); actual.Kind == symbol.Workspace || actual.Kind == symbol.Local {
		f.Errorf("a method of an unknown type is bound to %v", actual)
	}
	family, err := f.resolver.FindFamily(f.Context(), sources, f.markers["method"], []symbol.Occurrence{f.markers["unrelated"]})
	if err != nil || slices.Contains(family.Members, f.markers["unrelated"].Location) {
		f.Errorf("family %v, error %v", family, err)
	}
}

func checkCRLF(f resolverFixture) {
	for name, content := range f.files {
		f.writeFile(name, strings.ReplaceAll(content, "\n", "\r\n"))
	}
	checkBindings(f)
}

// checkChangeOnDisk keeps the size and the modification time of a file that no
// query is about.
func checkChangeOnDisk(f resolverFixture) {
	path := filepath.Join(f.user.Dir, f.libraryName)
	comment := f.lineComment + " note\n"
	f.writeFile(f.libraryName, f.files[f.libraryName]+comment+comment)
	info, err := os.Stat(path)
	if err != nil {
		f.Fatal(err)
	}
	f.assertBound(f.openSources(), "call", f.markers["declared"].Location)
	for _, content := range []string{comment + f.files[f.libraryName] + comment, comment + comment + f.files[f.libraryName]} {
		f.writeFile(f.libraryName, content)
		if err := os.Chtimes(path, info.ModTime(), info.ModTime()); err != nil {
			f.Fatal(err)
		}
		f.assertBound(f.openSources(), "call", f.markers["declared"].Location)
	}
}

func checkRecreatedFile(f resolverFixture) {
	f.assertBound(f.openSources(), "call", f.markers["declared"].Location)
	if err := os.Remove(filepath.Join(f.user.Dir, f.libraryName)); err != nil {
		f.Fatal(err)
	}
	if actual := f.resolveMarker(f.openSources(), "call"); actual.Kind == symbol.Workspace {
		f.Errorf("a call into a deleted file is bound to %v", actual)
	}
	f.writeFile(f.libraryName, "\n"+f.files[f.libraryName])
	f.assertBound(f.openSources(), "call", f.markers["declared"].Location)
}

func checkOverlay(f resolverFixture) {
	onDisk := f.markers["declared"].Location
	overlay := map[string][]byte{onDisk.Path: []byte("\n\n" + f.user.ReadFile(f, f.libraryName))}
	for range 2 {
		f.assertBound(f.openSources().WithOverlay(overlay), "call", symbol.Location{Path: onDisk.Path, Offset: onDisk.Offset + 2})
		f.assertBound(f.openSources(), "call", onDisk)
	}
}

func checkDeniedFile(f resolverFixture) {
	f.assertBound(f.openSources(), "call", f.markers["declared"].Location)
	f.writeFile(".claude/settings.json", `{"permissions":{"deny":["Read(./`+f.libraryName+`)"]}}`)
	if actual := f.resolveMarker(f.openSources(), "call"); actual.Kind == symbol.Workspace {
		f.Errorf("a call into a denied file is bound to %v", actual)
	}
}

func checkResolverFailures(f resolverFixture) {
	f.writeFile("notes.unknown", "«foreign»total\n")
	f.markers["missing"] = symbol.Occurrence{Path: filepath.Join(f.user.Dir, "gone"+filepath.Ext(f.libraryName)), Name: "total"}
	for _, marker := range []string{"foreign", "missing"} {
		if actual := f.resolveMarker(f.openSources(), marker); actual.Kind != symbol.Unresolved {
			f.Errorf("%s is bound to %v", marker, actual)
		}
	}
	ctx, cancel := context.WithCancel(f.Context())
	cancel()
	if _, err := f.resolver.ResolveOccurrences(ctx, f.openSources(), []symbol.Occurrence{f.markers["call"]}); !errors.Is(err, context.Canceled) {
		f.Errorf("a cancelled call returned %v", err)
	}
	f.assertBound(f.openSources(), "call", f.markers["declared"].Location)
}
