package searchfiles_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/tests/fakes"
)

func TestListFilesFiltersByBaseName(t *testing.T) {
	ws, service := fakes.NewProject(map[string]string{"a/x.go": "", "a/y.go": "", "b/x.go": ""})
	actual, err := service.ListFiles(t.Context(), ws, func(baseName string) bool { return baseName == "x.go" })
	if expected := []string{"a/x.go", "b/x.go"}; err != nil || !slices.Equal(actual, expected) {
		t.Errorf("ListFiles = %q, %v, expected %q", actual, err, expected)
	}
}

func TestReadSourceFileRejectsUnusableFiles(t *testing.T) {
	ws, service := fakes.NewProject(map[string]string{
		".claude/settings.json": `{"permissions":{"deny":["Read(./denied)"]}}`,
		"denied":                "text", "binary": "a\x00", "large": strings.Repeat("a", 8<<20+1),
	})
	for name, expected := range map[string]fault.Kind{"denied": fault.Denied, "binary": fault.Invalid, "large": fault.TooLarge} {
		if content, err := service.ReadSourceFile(ws, name); content != nil || !errors.Is(err, expected) {
			t.Errorf("%s: %d bytes, %v, expected %v", name, len(content), err, expected)
		}
	}
}
