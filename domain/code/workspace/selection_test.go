package workspace

import (
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var fixtureFiles = strings.Fields("a.go a_test.go app/[id]/page.tsx app/i/page.tsx docs/a.md lib/b.go lib/gen/c.go lib/x.ts web/src/y.ts")

func resolveFixturePath(name string) Path {
	name = path.Clean(name)
	found := Path{Name: name, Real: path.Join("/p", name)}
	if slices.Contains(fixtureFiles, name) {
		found.Kind = File
	} else if name == "." || slices.ContainsFunc(fixtureFiles, func(file string) bool { return strings.HasPrefix(file, name+"/") }) {
		found.Kind = Directory
	}
	return found
}

func selectFixtureFiles(paths []string) (Selection, error) {
	resolutions := Resolutions{}
	for {
		names := ListUnresolvedNames(paths, resolutions)
		if len(names) == 0 {
			return SelectFiles(paths, resolutions)
		}
		for _, name := range names {
			resolutions[name] = Resolution{Path: resolveFixturePath(name)}
		}
	}
}

// passesHints reports whether a searcher that follows the hints reaches a file.
func passesHints(hints Hints, directory, file string) bool {
	name, _ := MakeRelative(directory, file)
	return (hints.Extensions == nil || slices.Contains(hints.Extensions, path.Ext(name))) &&
		!slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return slices.Contains(hints.ExcludedNames, part) })
}

func listSelectedFiles(paths ...string) (string, error) {
	s, err := selectFixtureFiles(paths)
	return strings.Join(slices.DeleteFunc(slices.Clone(fixtureFiles), func(file string) bool {
		current := "/p/" + file
		return !slices.ContainsFunc(s.Files, func(p Path) bool { return p.Real == current }) &&
			!slices.ContainsFunc(s.Trees, func(t Tree) bool { return t.Contains(current) && passesHints(t.Hints(), t.Directory(), current) })
	}), " "), err
}

func TestSelectFilesAppliesPathsAndGlobs(t *testing.T) {
	for paths, expected := range map[string]string{
		"":                      strings.Join(fixtureFiles, " "),
		"docs a.go":             "a.go docs/a.md",
		"*.go":                  "a.go a_test.go lib/b.go lib/gen/c.go",
		"*.go !*_test.go !gen":  "a.go lib/b.go",
		"lib *.go":              "lib/b.go lib/gen/c.go",
		"*.{md,ts}":             "docs/a.md lib/x.ts web/src/y.ts",
		"lib/*.go":              "lib/b.go",
		"./lib/**/*.go":         "lib/b.go lib/gen/c.go",
		"*/src":                 "web/src/y.ts",
		"lib !lib/gen/":         "lib/b.go lib/x.ts",
		"app/[id]":              "app/[id]/page.tsx",
		"app/[id]/*.tsx":        "app/[id]/page.tsx",
		"**/[id]/*.{tsx,js}":    "app/[id]/page.tsx app/i/page.tsx",
		"app ![id]":             "",
		"web/*/":                "web/src/y.ts",
		"lib/*/":                "lib/gen/c.go",
		"lib/*.ts lib/**/c.*":   "lib/gen/c.go lib/x.ts",
		"lib !**/lib/gen/**":    "lib/b.go lib/x.ts",
		"lib/gen !lib":          "lib/gen/c.go",
		"a_test.go !*_test.go":  "a_test.go",
		"!**/*.go !app !no/dir": "docs/a.md lib/x.ts web/src/y.ts",
	} {
		if actual, err := listSelectedFiles(strings.Fields(paths)...); actual != expected || err != nil {
			t.Errorf("%s: got %s, %v; expected %s", paths, actual, err, expected)
		}
	}
}

func TestSelectFilesNamesInvalidPath(t *testing.T) {
	for name, expected := range map[string]string{
		"gone.go": "gone.go does not exist", "app/[id]/gone.ts": "app/[id]/gone.ts does not exist",
		"gone/*.go": "gone, where the glob starts", "*.{go": "valid glob", "!": "valid glob",
	} {
		if _, err := listSelectedFiles("lib", name); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTreeHintsUseOnlyLiteralNames(t *testing.T) {
	for paths, expected := range map[string]Hints{
		"*.{md,ts} *.go !gen !**/a/** !*.x": {Extensions: []string{".md", ".ts", ".go"}, ExcludedNames: []string{"gen"}},
		"*.go *.[ch]":                       {},
		"{*.go,Makefile}":                   {},
	} {
		s, err := selectFixtureFiles(strings.Fields(paths))
		if diff := cmp.Diff(expected, s.Trees[0].Hints()); diff != "" || err != nil {
			t.Errorf("%s: %v\n%s", paths, err, diff)
		}
	}
}

func TestExpandBraces(t *testing.T) {
	many := strings.Repeat("{a,b}", 40)
	for glob, expected := range map[string]string{"{a,b}/*.{c,d}x": "a/*.cx a/*.dx b/*.cx b/*.dx", "a{b": "a{b", `\{a,b}`: `\{a,b}`, "{{a}}": "{{a}}", many: many} {
		if actual := strings.Join(ExpandBraces(glob), " "); actual != expected {
			t.Errorf("%s: got %s", glob, actual)
		}
	}
}

func FuzzSelectFiles(f *testing.F) {
	for _, seed := range []string{"!lib/[", "**/", "lib//*", "*/{a,b}/c", "!"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		if actual, err := listSelectedFiles("a.go", name); err == nil && !strings.HasPrefix(actual, "a.go") {
			t.Errorf("the named file is missing from %q", actual)
		}
	})
}
