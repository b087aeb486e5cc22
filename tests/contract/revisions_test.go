package contract_test

import (
	"errors"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/parecode/parecode/adapters/tracker/git"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/revision"
	"github.com/parecode/parecode/ports/tracker/trackerport"
	"github.com/parecode/parecode/tests/fakes"
)

func TestRevisionReader(t *testing.T) {
	t.Run("fake", func(t *testing.T) {
		reader := &fakes.RevisionReader{Root: "/project"}
		runRevisionContract(t, reader, reader.Root, reader.CommitFiles)
	})
	t.Run("git", func(t *testing.T) {
		tree := fakes.NewWorktree(t)
		runRevisionContract(t, git.RevisionReader{}, tree.Root(), tree.CommitFiles)
	})
}

func runRevisionContract(t *testing.T, reader trackerport.RevisionReader, root string, commitFiles func(string, time.Time, map[string]string) string) {
	ctx := t.Context()
	first := commitFiles("Start", timeAtSecond(0), map[string]string{"a": "one\ntwo\n"})
	released := commitFiles("Prepend", timeAtSecond(10), map[string]string{"a": "zero\none\ntwo\n", "old": "moved\n", "deleted": "unused\n"})
	commitFiles("Refactor", timeAtSecond(20), map[string]string{"a": "  zero\n1\n1.5\ntwo\n", "new": "moved\n"})
	assertResult := func(name string, expected, actual any, err error) {
		t.Helper()
		if diff := cmp.Diff(expected, actual); diff != "" || err != nil {
			t.Errorf("%s: %v %s", name, err, diff)
		}
	}

	files, err := reader.ListTrackedFiles(ctx, root)
	assertResult("tracked files", []string{"a", "new"}, files, err)
	release, err := reader.FindRelease(ctx, root, released[:8])
	assertResult("release", revision.Release{CommitID: released, CurrentPaths: map[string]string{"old": "new", "deleted": ""}}, release, err)
	content, err := reader.ReadFileAtCommit(ctx, root, released, "deleted")
	assertResult("deleted file", "unused\n", string(content), err)
	changes, err := reader.ReadChanges(ctx, root, released, "a", "a")
	assertResult("changes", revision.Changes{{OldStart: 2, OldLines: []string{"one"}, NewCount: 2}}, changes, err)
	changes, err = reader.ReadChanges(ctx, root, released, "old", "new")
	assertResult("changes of a renamed file", 0, len(changes), err)
	commit, err := reader.BlameLine(ctx, root, released, "a", 1)
	assertResult("blame of an added line", revision.Commit{ID: released, Time: timeAtSecond(10), Subject: "Prepend"}, commit, err)
	commit, err = reader.BlameLine(ctx, root, released, "a", 2)
	assertResult("blame of a moved line", first, commit.ID, err)
	for second, expected := range map[int]bool{15: true, 25: false} {
		isModified, err := reader.IsModifiedSince(ctx, root, "a", timeAtSecond(second))
		assertResult("modified", expected, isModified, err)
	}

	if _, err := reader.FindRelease(ctx, root, "abcdef12"); !errors.Is(err, fault.NotFound) {
		t.Errorf("an unknown commit: %v", err)
	}
	if _, err := reader.ReadChanges(ctx, root, first, "new", "new"); err == nil {
		t.Error("expected an error for a file that the commit lacks")
	}
	if _, err := reader.ListTrackedFiles(ctx, t.TempDir()); err == nil {
		t.Error("expected an error outside a repository")
	}
}
