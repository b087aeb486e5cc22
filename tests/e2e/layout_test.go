package e2e

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/parecode/parecode/tests/harness"
)

const modulePrefix = "github.com/parecode/parecode/"

// The two import columns of docs/architecture.md.
var (
	importableLayers = map[string][]string{
		"domain":   {"domain"},
		"ports":    {"domain"},
		"app":      {"domain", "ports"},
		"adapters": {"domain", "ports"},
	}
	importableAreas = map[string][]string{
		"common":  {"common"},
		"code":    {"common", "code"},
		"client":  {"common", "code", "client"},
		"tracker": {"common", "code", "tracker"},
	}
)

func isUnder(importPath string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool {
		return importPath == prefix || strings.HasPrefix(importPath, prefix+"/")
	})
}

// splitPackagePath returns the layer and area of a LAYER/AREA/package path,
// and two empty strings for any other path.
func splitPackagePath(packagePath string) (layer, area string) {
	segments := strings.Split(packagePath, "/")
	if len(segments) != 3 {
		return "", ""
	}
	return segments[0], segments[1]
}

func performsIO(importPath string) bool {
	return isUnder(importPath, "os", "syscall", "database", "github.com/spf13/afero") || importPath == "net" || importPath == "net/http"
}

func isImportAllowed(packagePath, importPath string) bool {
	imported, isInternal := strings.CutPrefix(importPath, modulePrefix)
	switch {
	case isUnder(packagePath, "tests"):
		return true
	case isUnder(packagePath, "app/parecode", "app/parsemend"):
		return !isUnder(imported, "tests")
	case !isInternal:
		return !performsIO(importPath) || isUnder(packagePath, "adapters", "cmd")
	case isUnder(packagePath, "cmd"):
		return imported == "app/"+path.Base(packagePath)
	}
	layer, area := splitPackagePath(packagePath)
	importedLayer, importedArea := splitPackagePath(imported)
	return slices.Contains(importableLayers[layer], importedLayer) && slices.Contains(importableAreas[area], importedArea)
}

func TestIsImportAllowedChecksLayerAndArea(t *testing.T) {
	for _, testCase := range []struct {
		packagePath, importPath string
		expected                bool
	}{
		{"domain/code/edit", modulePrefix + "domain/common/text", true},
		{"domain/common/text", modulePrefix + "domain/code/edit", false},
		{"domain/code/edit", modulePrefix + "ports/code/codeport", false},
		{"adapters/client/ledger", modulePrefix + "domain/tracker/event", false},
		{"app/tracker/triage", modulePrefix + "ports/code/codeport", true},
		{"app/tracker/triage", modulePrefix + "adapters/tracker/sqlite", false},
		{"domain/edit", modulePrefix + "domain/common/text", false},
		{"app/code/editfiles", "os", false},
	} {
		if actual := isImportAllowed(testCase.packagePath, testCase.importPath); actual != testCase.expected {
			t.Errorf("isImportAllowed(%s, %s) = %t", testCase.packagePath, testCase.importPath, actual)
		}
	}
}

func TestImportsFollowLayersAndAreas(t *testing.T) {
	source := os.DirFS(harness.ModuleRoot())
	importCount := 0
	err := fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		isHidden := name != "." && entry.Name()[0] == '.'
		if entry.IsDir() && (entry.Name() == "testdata" || isHidden) {
			return fs.SkipDir
		}
		if path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return nil
		}
		content, err := fs.ReadFile(source, name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, content, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			importCount++
			importPath, _ := strconv.Unquote(spec.Path.Value)
			if !isImportAllowed(path.Dir(name), importPath) {
				t.Errorf("%s may not import %s", name, importPath)
			}
		}
		return nil
	})
	if err != nil || importCount == 0 {
		t.Fatalf("checked %d imports: %v", importCount, err)
	}
}

func TestParecodeLinksNoTrackerPackage(t *testing.T) {
	command := exec.Command("go", "list", "-deps", "./cmd/parecode")
	command.Dir = harness.ModuleRoot()
	output, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	for importPath := range strings.FieldsSeq(string(output)) {
		packagePath, isInternal := strings.CutPrefix(importPath, modulePrefix)
		_, area := splitPackagePath(packagePath)
		isTrackerPackage := isInternal && area == "tracker"
		if isTrackerPackage || isUnder(importPath, "modernc.org", "github.com/anthropics", "github.com/tiktoken-go") {
			t.Errorf("parecode links %s", importPath)
		}
	}
}
