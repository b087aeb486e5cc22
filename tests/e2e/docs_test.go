package e2e

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/parecode/parecode/tests/harness"
)

func readDocPages(t *testing.T) map[string]string {
	t.Helper()
	names, err := filepath.Glob(filepath.Join(harness.ModuleRoot(), "docs", "*.md"))
	if err != nil {
		t.Fatal(err)
	}
	programPages, _ := filepath.Glob(filepath.Join(harness.ModuleRoot(), "docs", "*", "*.md")) // The pattern is valid.
	pages := map[string]string{}
	for _, name := range slices.Concat(names, programPages, []string{filepath.Join(harness.ModuleRoot(), "README.md")}) {
		page, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		pages[name] = string(page)
	}
	return pages
}

// example is a command of a console block and the output shown for it.
type example struct{ command, output string }

var (
	consoleBlock = regexp.MustCompile("(?ms)^```console\n(.*?)^```$")
	// A command continues after a backslash, inside single quotes, and to the end of
	// a here-document.
	commandLines = regexp.MustCompile(`\A(?:[^\n]*<<'EOF'\n(?s:.*?)\nEOF|(?:"[^"\n]*"|'[^']*'|\\\n|[^\n])*)\n`)
)

func parseExamples(page string) (examples []example) {
	for _, block := range consoleBlock.FindAllStringSubmatch(page, -1) {
		for _, text := range strings.Split("\n"+strings.TrimSuffix(block[1], "\n"), "\n$ ")[1:] {
			command := commandLines.FindString(text + "\n")
			examples = append(examples, example{command, (text + "\n")[len(command):]})
		}
	}
	return examples
}

// matchesOutput reports whether output matches e.output, in which a line "..."
// matches any lines and "…" any text within a line.
func (e example) matchesOutput(output string) bool {
	expr := strings.NewReplacer("\n"+`\.\.\.`+"\n", "\n(?:.*\n)*", "…", ".*").Replace("\n" + regexp.QuoteMeta(e.output))
	return regexp.MustCompile(`\A` + expr + `\z`).MatchString("\n" + output)
}

// The examples of a page run in order, in an empty home and a copy of testdata/shop.
func TestDocsExamplesMatchOutput(t *testing.T) {
	for name, page := range readDocPages(t) {
		examples := parseExamples(page)
		if len(examples) == 0 {
			continue
		}
		t.Run(filepath.Base(name), func(t *testing.T) {
			t.Parallel()
			u := newShopUser(t)
			u.Env = []string{"PATH=" + filepath.Dir(harness.BuildBinary(t, "parecode")) + ":" + os.Getenv("PATH")}
			for _, e := range examples {
				if strings.Contains(e.command, "parsemend") {
					harness.BuildBinary(t, "parsemend")
				}
				if actual := u.Run(t, "", "sh", "-c", "exec 2>&1\n"+e.command).Stdout; !e.matchesOutput(actual) {
					t.Errorf("$ %sprinted:\n%sbut the page shows:\n%s", e.command, actual, e.output)
				}
			}
		})
	}
}

var (
	localLink = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	heading   = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInSlug = regexp.MustCompile(`[^\w -]`)
)

func TestDocsLinksResolve(t *testing.T) {
	pages := readDocPages(t)
	for name, page := range pages {
		for _, link := range localLink.FindAllStringSubmatch(page, -1) {
			target := filepath.Join(filepath.Dir(name), cmp.Or(link[1], filepath.Base(name)))
			anchors := []string{""}
			for _, title := range heading.FindAllStringSubmatch(pages[target], -1) {
				anchors = append(anchors, strings.ReplaceAll(strings.ToLower(notInSlug.ReplaceAllString(title[1], "")), " ", "-"))
			}
			if _, err := os.Stat(target); err != nil || !slices.Contains(anchors, link[2]) {
				t.Errorf("%s links to %s", filepath.Base(name), link[0][1:])
			}
		}
	}
}
