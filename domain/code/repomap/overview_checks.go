package repomap

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"

	"github.com/parecode/parecode/domain/common/text"
)

const (
	packageManifestName = "package.json"
	goModuleName        = "go.mod"
)

var guideNames = []string{"CONTRIBUTING.md", "README.md"}

// OverviewFileNames are the files of the root whose content an overview uses.
var OverviewFileNames = append([]string{packageManifestName, goModuleName}, guideNames...)

var getCheckScriptRegex = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`test|lint|check|build`) })

// getTestGuideRegex matches a Markdown heading about tests, a line about tests that
// has a code span, or a test command.
var getTestGuideRegex = sync.OnceValue(func() *regexp.Regexp {
	const word = `\b(?i:test|tests|testing)\b`
	return regexp.MustCompile(`(?m)^#+ .*` + word + "|`.*" + word + "|" + word + ".*`" + `|^[\s$]*(\w+ (run )?test|pytest)\b`)
})

// describeChecks returns the lines that say how a project is built and tested.
func describeChecks(files []classifiedFile, contents map[string][]byte) string {
	return describeTests(files) + locateTestGuide(contents) + describeGoVersion(contents[goModuleName]) + describeScripts(contents[packageManifestName])
}

// locateTestGuide returns the range at which a guide explains how to test.
func locateTestGuide(contents map[string][]byte) string {
	const shownLineCount = 6
	for _, name := range guideNames {
		if match := getTestGuideRegex().FindIndex(contents[name]); match != nil {
			line := text.NewLines(contents[name]).FindLineNumber(match[1] - 1)
			return fmt.Sprintf("\nHow to test: %s:%d-%d", name, line, line+shownLineCount-1)
		}
	}
	return ""
}

func describeGoVersion(goModule []byte) string {
	module, err := modfile.ParseLax(goModuleName, goModule, nil)
	if err != nil || module.Go == nil || !getPlainNameRegex().MatchString(module.Go.Version) {
		return ""
	}
	return "\ngo.mod: go " + module.Go.Version
}

// describeTests counts the test files, and names one from the directory that has most.
func describeTests(files []classifiedFile) string {
	testCount := 0
	countsByDirectory := map[string]int{}
	example := ""
	for _, file := range files {
		if !file.isTest {
			continue
		}
		testCount++
		countsByDirectory[getDirectory(file.name)]++
		isBetterExample := example == "" || countsByDirectory[getDirectory(file.name)] > countsByDirectory[getDirectory(example)]
		if isBetterExample && isPlainShortPath(file.name) {
			example = file.name
		}
	}
	description := "\n" + text.FormatCount(testCount, "test file")
	if example != "" {
		description += ", such as " + example
	}
	return description
}

func isPlainShortPath(name string) bool {
	const maxSegments = 4
	segments := strings.Split(name, "/")
	return len(segments) <= maxSegments && !slices.ContainsFunc(segments, func(segment string) bool { return !getPlainNameRegex().MatchString(segment) })
}

// describeScripts names the scripts of packageManifest that check or build the project.
func describeScripts(packageManifest []byte) string {
	const maxScripts = 5
	var manifest struct {
		Scripts map[string]string `json:"scripts"`
	}
	if json.Unmarshal(packageManifest, &manifest) != nil {
		return ""
	}
	names := slices.SortedFunc(maps.Keys(manifest.Scripts), func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	names = slices.DeleteFunc(names, func(name string) bool {
		return !getPlainNameRegex().MatchString(name) || !getCheckScriptRegex().MatchString(name)
	})
	return fmt.Sprintf("\n%s scripts: %s", packageManifestName, cmp.Or(text.FormatList(names, maxScripts), "none to test or build"))
}
