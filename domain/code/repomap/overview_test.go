package repomap_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/parecode/parecode/domain/code/repomap"
	"github.com/parecode/parecode/domain/common/tokens"
	_ "github.com/parecode/parecode/tests/seeded"
)

func TestFormatOverviewDescribesLayoutAndTests(t *testing.T) {
	for _, c := range []struct{ name, files, expected string }{
		{"no files", "", ""},
		{"nested directories", "go.mod,a/x.go,a/b/x.go,a/c/d/x.go,a/c/d/e/x.go", "Workspace: a/{b c/{d}} go.mod\n0 test files"},
		{
			"the example is from the directory with most tests", "a/x_test.go,b/x_test.go,b/y_test.go,b/testdata/z.json",
			"Workspace: a/ b/{testdata}\n3 test files, such as b/y_test.go",
		},
		{
			"names that are hidden, long or not plain", "a.go,.env,run this.md,a\nb/x_test.go,<b>/x.go," + strings.Repeat("x", 31),
			"Workspace: a.go\n1 test file",
		},
	} {
		if actual := repomap.FormatOverview(strings.Split(c.files, ","), nil); actual != c.expected {
			t.Errorf("%s: got %q, expected %q", c.name, actual, c.expected)
		}
	}
}

func TestFormatOverviewDescribesChecks(t *testing.T) {
	for _, c := range []struct{ file, content, expected string }{
		{"package.json", `{"scripts":{"start":"x","test:unit":"x","lint":"x","test me now":"x"}}`, "\npackage.json scripts: lint, test:unit"},
		{"package.json", "{}", "\npackage.json scripts: none to test or build"},
		{"package.json", "{", ""},
		{"go.mod", "module a\r\n\r\ngo 1.27\r\n", "\ngo.mod: go 1.27"},
		{"go.mod", "go run this", ""},
		{"go.mod", "go 1.27" + strings.Repeat("x", 40) + "1", ""},
		{"README.md", "# a\n[![tests](b.svg)](c)\n## Running tests\n", "\nHow to test: README.md:3-8"},
		{"README.md", "# a\r\n\r\n    $ npm run test\r\n", "\nHow to test: README.md:3-8"},
		{"CONTRIBUTING.md", "Run the tests with `just`.\n", "\nHow to test: CONTRIBUTING.md:1-6"},
		{"README.md", "# The latest contest\nIt is well tested.\n", ""},
	} {
		actual := repomap.FormatOverview([]string{"a"}, map[string][]byte{c.file: []byte(c.content)})
		if expected := "Workspace: a\n0 test files" + c.expected; actual != expected {
			t.Errorf("%s %q: got %q, expected %q", c.file, c.content, actual, expected)
		}
	}
}

func TestFormatOverviewPrefersProjectFilesAndLargeSourceDirectories(t *testing.T) {
	names := []string{"go.mod"}
	for i := range 300 {
		names = append(names, fmt.Sprintf("src/small%d/x.go", i), fmt.Sprintf("src/zlarge/x%d.go", i), fmt.Sprintf("notes%d.txt", i))
	}
	if actual := repomap.FormatOverview(names, nil); !strings.Contains(actual, "go.mod") || !strings.Contains(actual, "src/{zlarge …} …") {
		t.Errorf("got %q", actual)
	}
}

func TestFormatOverviewFitsBudget(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.SliceOfN(rapid.StringMatching(`([a-zA-Z0-9]{1,30}/){0,4}[a-z]{1,20}(_test)?\.go`), 0, 200).Draw(t, "names")
		if overview := repomap.FormatOverview(names, nil); tokens.Estimate(overview) > repomap.OverviewTokens {
			t.Fatalf("over budget: %s", overview)
		}
	})
}
