package searchfiles_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/parecode/parecode/domain/code/pattern"
	"github.com/parecode/parecode/tests/fakes"
)

func TestFindFilesReportsUncoveredFiles(t *testing.T) {
	ws, service := fakes.NewProject(fileTree{
		".claude/settings.json": `{"permissions":{"deny":["Read(./keys/**)","Read(./private/**)"]}}`,
		"a.go":                  "old old", "match.bin": "\x00old", "other.bin": "\x00", "keys/id": "old", "private/p.go": "",
		"lib/.git/HEAD": "", "lib/src/b.go": "old",
	})
	p, err := pattern.Compile("old", pattern.Word)
	if err != nil {
		t.Fatal(err)
	}
	type summary struct {
		Repositories            map[string]string
		Binary                  []string
		HasDenied, DeniesSource bool
	}
	for target, expected := range map[string]summary{
		".":   {map[string]string{"a.go": "", "lib/src/b.go": "lib"}, []string{"match.bin"}, true, true},
		"lib": {map[string]string{"lib/src/b.go": ""}, nil, false, false},
		"i?":  {map[string]string{}, nil, true, false},
	} {
		found, err := service.FindFiles(t.Context(), ws, target, p)
		actual := summary{map[string]string{}, found.BinaryNames, found.HasDeniedFiles, found.HasDeniedSourceFiles}
		for _, file := range found.Files {
			actual.Repositories[file.Name] = file.NestedRepository
		}
		if diff := cmp.Diff(expected, actual); diff != "" || err != nil {
			t.Errorf("%s: %v\n%s", target, err, diff)
		}
	}
}
