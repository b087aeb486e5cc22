package edit

import (
	"slices"
	"testing"

	"github.com/parecode/parecode/domain/code/search"
	"github.com/parecode/parecode/domain/code/workspace"
)

func TestSelectBulkFilesReportsWhatItSkips(t *testing.T) {
	found := search.FoundFiles{
		Files: []search.FoundFile{
			{Name: "a.pb.go", MatchCount: 1},
			{Name: "sub/b.pb.go", MatchCount: 2, NestedRepository: "sub"},
		},
		UnreadableNames: []string{"c.pb.go"},
		HasDeniedFiles:  true,
	}
	selected, coverage := SelectBulkFiles("**/*.pb.go", found, []workspace.Origin{workspace.GeneratedCode, workspace.GeneratedCode})
	expected := []string{
		"Matches left unchanged unless file names them: sub/b.pb.go (nested repository).",
		"Not examined, unreadable: c.pb.go.",
		"Some files were not examined: a Read rule hides them.",
	}
	if len(selected) != 1 || coverage.SkippedMatchCount != 2 || !slices.Equal(coverage.formatNotes(), expected) {
		t.Errorf("got %v and %+v", selected, coverage)
	}
}
