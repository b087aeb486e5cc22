package gotypes_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/afero"

	"github.com/parecode/parecode/adapters/code/gotypes"
	"github.com/parecode/parecode/adapters/common/disk"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/tests/fakes"
	"github.com/parecode/parecode/tests/harness"
)

type files = map[string]string

// newProject adds a go.mod for the module m unless project has an empty one. The
// module cache is the directory "cache" beside the project.
func newProject(t *testing.T, project files) (*gotypes.Resolver, codeport.SymbolIndex, map[string]symbol.Occurrence) {
	if content, ok := project["go.mod"]; !ok {
		project["go.mod"] = "module m\n"
	} else if content == "" {
		delete(project, "go.mod")
	}
	user := harness.NewUser(t, nil)
	markers := user.WriteMarkedFiles(t, project)
	filesystem := disk.New(afero.NewOsFs())
	resolver := gotypes.New(filesystem, func() gotypes.Toolchain {
		return gotypes.Toolchain{Root: gotypes.FindToolchain(os.TempDir()).Root, ModuleCache: filepath.Join(user.Dir, "..", "cache")}
	})
	return resolver, fakes.OpenSymbolIndex(fakes.OpenWorkspace(filesystem, user.Dir), resolver), markers
}

// The first letter of a marker gives its expected class for the declaration «t»:
// declaration, resolved, indirect, unresolved or namesake.
func TestFindReferencesClassifiesGoIdentifiers(t *testing.T) {
	for _, testCase := range []struct {
		name       string
		project    files
		requiredBy string
	}{
		{name: "tests and external tests", project: files{
			"a.go":           "package a\ntype T struct{}\nfunc (T) «t»Run() {}\n",
			"export_test.go": "package a\nfunc (t T) Self() T { t.«r1»Run(); return t }\n",
			"a_test.go":      "package a_test\nimport (\"testing\"; \"m/b\")\nfunc TestA(t *testing.T) { b.New().Self().«r2»Run(); t.«n1»Run(\"\", nil) }\n",
			"b/b.go":         "package b\nimport \"m\"\nfunc New() a.T { return a.T{} }\n",
		}},
		{name: "unexported types of a package that another platform imports", project: files{
			"a/a.go": "package a\ntype inner struct{}\nfunc (inner) «t»Run() {}\ntype other struct{}\nfunc (other) «n1»Run() {}\n" +
				"type T struct{}\ntype alias = T\nfunc (alias) Get(x, y int) (result inner) { return }\n" +
				"var Table = [...]struct{ V inner }{{V: inner{}}, {}}\nvar Others = map[int]other{1: {}}\n",
			"b/b_plan9.go": "package b\nimport \"m/a\"\nfunc f() { a.T{}.Get(1, 2).«r1»Run(); a.Table[1].V.«r2»Run(); a.Others[1].«n2»Run() }\n",
		}},
		{name: "build constraints", project: files{
			"a_linux.go":   "package a\nfunc «t»open() {}\n",
			"a_windows.go": "package a\nfunc «d1»open() {}\nfunc f() { «r1»open() }\n",
			"b.go":         "//go:build !linux && !windows\n\npackage a\nfunc «d2»open() {}\n",
			"c.go":         "//go:build integration && !cgo\n\npackage a\nfunc g() { «r2»open() }\n",
			"gen.go":       "//go:build ignore\n\npackage main\nfunc «n1»open() {}\nfunc main() { «n2»open() }\n",
		}},
		{name: "modules, replacements and vendor", project: files{
			"go.mod":              "module m\nrequire x.org/old v1.0.0\nreplace x.org/old => ./fork\n",
			"fork/go.mod":         "module x.org/fork\n",
			"fork/a.go":           "package lib\ntype T struct{ «t»N int }\n",
			"a.go":                "package a\nimport (\"x.org/old\"; \"x.org/v\")\nvar x = lib.T{«r1»N: v.New().«n1»N}\n",
			"vendor/modules.txt":  "# x.org/v v1.0.0\n",
			"vendor/x.org/v/v.go": "package v\nfunc New() (t struct{ N int }) { return }\n",
			"tool/go.mod":         "module tool\n",
			"tool/main.go":        "package main\nimport \"x.org/fork\"\nvar y = lib.T{}.«r2»N\n",
		}},
		{name: "module cache and a missing dependency", project: files{
			"go.mod":                          "module m\nrequire (\nx.org/Box v1.2.0\nx.org/gone v1.0.0\n)\n",
			"../cache/x.org/!box@v1.2.0/b.go": "package container\nfunc Get[T any](v T) box[T] { return box[T]{v} }\ntype box[T any] struct{ V T }\n",
			"a.go":                            "package a\nimport (\"x.org/Box\"; \"x.org/gone\")\ntype T struct{ «t»N int }\nvar _ = container.Get(T{}).V.«r1»N + gone.Get().«u1»N + gone.«n1»N\n",
		}},
		{name: "copy of a standard package without go.mod", project: files{
			"go.mod":    "",
			"a.go":      "package list\nfunc «t»New() {}\n",
			"a_test.go": "package list_test\nimport (\"container/list\"; \"errors\")\nfunc f() { list.«r1»New(); errors.«n1»New(\"\") }\n",
		}},
		{name: "embedded fields", project: files{
			"a.go": "package a\ntype «t»B[T any] struct{}\ntype A struct{ *«r1»B[int] }\nvar a = A{«r2»B: nil}.«r3»B\nfunc f(«n1»B any) {\n\tswitch «n2»B := «n3»B.(type) {\n\tcase int:\n\t\t_ = «n4»B\n\t}\n}\n",
		}},
		{name: "a promoted method that an external one hides", project: files{
			"a.go": "package a\nimport \"sync\"\ntype C struct{}\nfunc (C) «t»Wait() {}\ntype B struct{ C }\ntype A struct{ B; sync.WaitGroup }\nfunc f(a *A) { a.«n1»Wait(); a.B.«r1»Wait() }\n",
		}},
		{name: "cgo, type errors and syntax errors", project: files{
			"a.go": "package a\n// int f();\nimport \"C\"\nfunc «t»f() { C.«n1»f(); undefined(«r1»f) }\n",
			"b.go": "package a\nfunc g() { «r2»f(); x := }\n",
		}},
		{name: "interfaces, transitively", project: files{
			"a.go": "package a\ntype A struct{}\nfunc (*A) «t»get() int { return 0 }\ntype G[T any] interface{ «d1»get() T }\ntype B struct{}\nfunc (B) «d2»get() string { return \"\" }\n" +
				"type C struct{}\nfunc (C) «n1»get(int) {}\nfunc f(v any) { v.(interface{ «d3»get() int }).«r1»get(); B{}.«r2»get() }\n",
		}},
		{name: "an interface that an embedding type completes", project: files{
			"a.go": "package a\ntype I interface {\n\t«t»get()\n\tput()\n}\ntype A struct{}\nfunc (A) «d1»get() {}\ntype B struct{ A }\nfunc (B) put() {}\ntype C struct{}\nfunc (C) «n1»get() {}\n",
		}},
		{name: "use as an external interface", requiredBy: "io.Writer", project: files{
			"a.go":   "package a\ntype W struct{}\nfunc (*W) «t»Write(p []byte) (int, error) { return 0, nil }\nfunc New() *W { return nil }\n",
			"b/b.go": "package b\nimport (\"fmt\"; \"io\"; \"m\")\nfunc f(w io.Writer) { fmt.Fprint(a.New()); w.«i1»Write(nil) }\n",
		}},
		{name: "no use as an external interface", project: files{
			"a.go": "package a\ntype W struct{}\nfunc (W) «t»Close() error { return W{}.«r1»Close() }\n",
		}},
		{name: "convention", requiredBy: "fmt.Stringer", project: files{
			"a.go": "package a\ntype T int\nfunc (T) «t»String() string { return \"\" }\n",
		}},
	} {
		t.Run(testCase.name, func(t *testing.T) {
			_, index, markers := newProject(t, testCase.project)
			file, err := index.ReadFile(markers["t"].Path)
			if err != nil {
				t.Fatal(err)
			}
			name, _ := file.FindWordAt(markers["t"].Offset)
			references, err := index.FindReferences(t.Context(), symbol.NewDeclaration(name))
			if err != nil || references.RequiredBy != testCase.requiredBy {
				t.Errorf("RequiredBy %q, error %v", references.RequiredBy, err)
			}
			classes := map[symbol.Location]string{}
			for _, declaration := range references.Declarations {
				classes[declaration.Location()] = "d"
			}
			for class, list := range map[string][]symbol.Reference{"r": references.Resolved, "i": references.Indirect, "u": references.Unresolved} {
				for _, reference := range list {
					classes[reference.Location()] = class
				}
			}
			delete(markers, "t")
			for marker, occurrence := range markers {
				if actual := classes[occurrence.Location]; actual != strings.TrimPrefix(marker[:1], "n") {
					t.Errorf("%s has class %q", marker, actual)
				}
			}
		})
	}
}

func TestFindNewTypeErrorsReportsOnlyNewOnes(t *testing.T) {
	project := files{
		".claude/settings.json": `{"permissions":{"deny":["Read(./b/secret.go)"]}}`,
		"a/a.go":                "package a\nfunc F() {}\nvar _ = old\n",
		"b/b.go":                "package b\nimport \"m/a\"\nfunc G() { a.F() }\n",
		"b/secret.go":           "package b\nimport \"m/a\"\nvar secret = a.F(\"secret\")\n",
		"b/b_test.go":           "package b_test\nimport \"m/b\"\nvar _ = b.G\n",
	}
	for _, testCase := range []struct {
		name     string
		changes  files
		expected []string
	}{
		{"an old error moves", files{"a/a.go": "package a\n\nfunc F() { println() }\nvar _ = old\n"}, nil},
		{"a dependent breaks", files{"a/a.go": "package a\n"}, []string{"b/b.go:3: undefined: a.F"}},
		{"an external test breaks", files{"b/b.go": "package b\n"}, []string{"b/b_test.go:3: undefined: b.G"}},
		{"an import is unused", files{"a/c.go": "package a\nimport \"errors\"\n"}, []string{`a/c.go:2: "errors" imported and not used`}},
		{"another platform breaks", files{"a/c_plan9.go": "package a\nvar _ = x\n"}, []string{"a/c_plan9.go:2: undefined: x"}},
		{"imports form a cycle", files{"a/c.go": "package a\nimport \"m/b\"\nfunc H() { b.G() }\n"}, []string{"a/c.go:2: import cycle through m/b", "b/b.go:2: import cycle through m/a"}},
	} {
		t.Run(testCase.name, func(t *testing.T) {
			resolver, before, _ := newProject(t, maps.Clone(project))
			overlay := map[string][]byte{}
			for name, content := range testCase.changes {
				overlay[filepath.Join(before.Workspace().BaseDirectory(), name)] = []byte(content)
			}
			found, isChecked, err := resolver.FindNewTypeErrors(t.Context(), before, before.WithOverlay(overlay), slices.Collect(maps.Keys(overlay)))
			var actual []string
			for _, e := range found {
				actual = append(actual, fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message))
			}
			if err != nil || !isChecked || !slices.Equal(actual, testCase.expected) {
				t.Errorf("errors %q, isChecked %t, error %v", actual, isChecked, err)
			}
		})
	}
}
