//go:build unix

package journal

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/parecode/parecode/domain/code/change"
	"github.com/parecode/parecode/domain/common/fault"
)

// These tests cover other programs that modify files during or after a transaction.

func TestCommitPreservesConcurrentChangeAndReportsConflict(t *testing.T) {
	for name, test := range map[string]struct {
		second           func(*fixture) change.Change
		changeExternally func(*fixture)
	}{
		"modified":                         {func(f *fixture) change.Change { return f.planModify("b", "new") }, func(f *fixture) { f.writeFile("b", "OLD") }},
		"modified the same":                {func(f *fixture) change.Change { return f.planModify("b", "new") }, func(f *fixture) { f.writeFile("b", "new") }},
		"made private":                     {func(f *fixture) change.Change { return f.planModify("b", "new") }, func(f *fixture) { f.requireNoError(os.Chmod(f.getPath("b"), 0o700)) }},
		"removed":                          {func(f *fixture) change.Change { return f.planDelete("b") }, func(f *fixture) { f.requireNoError(os.Remove(f.getPath("b"))) }},
		"deleted too late":                 {func(f *fixture) change.Change { return f.planDelete("b") }, func(f *fixture) { f.writeFile("b", "OLD") }},
		"created first":                    {func(f *fixture) change.Change { return f.planCreate("c", "new") }, func(f *fixture) { f.writeFile("c", "new") }},
		"destination exists":               {func(f *fixture) change.Change { return f.planMove("b", "c", "") }, func(f *fixture) { f.writeFile("c", "old") }},
		"destination exists, cross-device": {func(f *fixture) change.Change { return f.planMove("b", "far/c", "!") }, func(f *fixture) { f.writeFile("far/c", "mine") }},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			setUpFiles := func() {
				f.resetDirectories()
				f.writeFile("a", "old")
				f.writeFile("b", "old")
			}
			setUpFiles()
			test.changeExternally(f)
			expected := f.snapshotTree()
			setUpFiles()
			isChanged := false
			j := f.openJournal(func(operation, path string) error {
				if operation == "rename" && path == f.getPath("a") && !isChanged {
					isChanged = true
					test.changeExternally(f)
				}
				return nil
			})
			f.assertError(f.commitChanges(j, f.planModify("a", "new"), test.second(f)), fault.Conflict, "No files changed.")
			f.assertTree(expected, "after the conflict")
			f.assertError(f.undoTransaction(j, change.LastID), fault.NotFound)
		})
	}
}

func TestRecoverPreservesChangesMadeAfterCrash(t *testing.T) {
	// The crash happens after the steps for "a" and "gone", and before those for "b" and
	// "moved".
	for name, test := range map[string]struct {
		since   map[string]string
		forward bool
	}{
		"nothing":                         {nil, true},
		"a file that was done":            {map[string]string{"a": "mine"}, true},
		"a deleted file, remade":          {map[string]string{"gone": "old"}, true},
		"the same change made externally": {map[string]string{"b": "new"}, true},
		"a file not yet done":             {map[string]string{"b": "mine"}, false},
		"a reverted file":                 {map[string]string{"a": "old"}, false},
		"a move's target":                 {map[string]string{"there": "mine"}, false},
		"a move's source":                 {map[string]string{"moved": "mine"}, false},
		"files on both sides":             {map[string]string{"a": "mine", "gone": "mine", "b": "mine"}, false},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			setUpFiles := func() []change.Change {
				f.resetDirectories()
				for _, name := range []string{"a", "gone", "b", "moved"} {
					f.writeFile(name, "old")
				}
				return []change.Change{f.planModify("a", "new"), f.planDelete("gone"), f.planModify("b", "new"), f.planMove("moved", "there", "")}
			}
			changeExternally := func() {
				for name, data := range test.since {
					f.writeFile(name, data)
				}
			}
			if changes := setUpFiles(); test.forward {
				f.requireNoError(f.commitChanges(f.openJournal(nil), changes...))
			}
			changeExternally()
			expected := f.snapshotTree()

			f.assertError(f.commitChanges(f.openJournal(newCrashHook(func(operation, path string) bool { return operation == "rename" && path == f.getPath("b") })), setUpFiles()...), errCrash)
			changeExternally()
			j := f.openJournal(nil)
			before := f.snapshotTree()
			if needsRecovery, err := j.NeedsRecovery(t.Context()); !needsRecovery || err != nil || !maps.Equal(before, f.snapshotTree()) {
				t.Errorf("NeedsRecovery = %v, %v", needsRecovery, err)
			}
			f.requireNoError(j.Recover(t.Context(), f.root))
			f.assertTree(expected, "after recovery")
		})
	}
}

func TestRecoverPreservesFileSavedAfterAnyCrash(t *testing.T) {
	forEachTransactionCase(t, func(testCase *transactionCase) {
		names := testCase.oldTree.filterFiles()
		maps.Copy(names, testCase.newTree.filterFiles())
		for name := range names {
			crashed := true
			for mutationCount := 0; crashed; mutationCount++ {
				crashed = testCase.setUp()(testCase.openJournal(newCrashHook(matchAfterMutations(mutationCount)))) != nil
				testCase.requireNoError(os.RemoveAll(testCase.getPath(name)))
				testCase.writeFile(name, "mine")
				testCase.requireNoError(testCase.openJournal(nil).Recover(testCase.Context(), testCase.root))

				actual := testCase.snapshotTree()
				maps.DeleteFunc(actual, func(_, description string) bool { return description == "directory" })
				oldFiles := testCase.oldTree.filterFiles()
				newFiles := testCase.newTree.filterFiles()
				oldFiles[name] = actual[name]
				newFiles[name] = actual[name]
				if name == "hard" { // Saving broke the hard link, so recovery cannot reach "twin".
					oldFiles["twin"] = actual["twin"]
					newFiles["twin"] = actual["twin"]
				}
				if string(testCase.readFile(name)) != "mine" || (!maps.Equal(actual, oldFiles) && !maps.Equal(actual, newFiles)) {
					testCase.Errorf("%s saved after %d changes: %.40q", name, mutationCount, actual)
				}
			}
		}
	})
}

func TestCommitPreservesFileSavedDuringCrossDeviceMove(t *testing.T) {
	f := newFixture(t)
	f.writeFile("a", "mine")
	expected := f.snapshotTree()
	f.writeFile("a", "old")
	j := f.openJournal(func(operation, path string) error {
		if operation == "sync" && strings.HasSuffix(path, ".mov") {
			f.writeFile("a", "mine")
		}
		return nil
	})
	f.assertError(f.commitChanges(j, f.planMove("a", "far/a", "")), fault.Conflict, "No files changed.")
	f.assertTree(expected, "after the conflict")
}

func TestRecoverRollsBackOnCorruptStagedFile(t *testing.T) {
	f := newFixture(t)
	f.writeFile("a", "old")
	old := f.snapshotTree()
	f.crashBetweenRenames()
	staged, err := filepath.Glob(f.getPath(temporaryNamePrefix + "*"))
	f.requireNoError(err, os.WriteFile(staged[0], []byte("reformatted"), 0o644), f.openJournal(nil).Recover(t.Context(), f.root))
	f.assertTree(old, "after recovery")
}

func TestRecoverArchivesUnrestoredContent(t *testing.T) {
	f := newFixture(t)
	f.crashBetweenRenames()
	f.writeFile("a", "mine")
	f.writeFile("b", "mine")
	f.assertHistory(f.openJournal(nil), "")
	archived, err := f.openJournal(nil).store.loadEntry("e1")
	if err != nil || string(archived.Steps[0].before) != "old" {
		t.Errorf("entry = %+v, %v", archived, err)
	}
}

func TestRecoverFromStagingPreservesIdenticalExternalChange(t *testing.T) {
	f := newFixture(t)
	f.writeFile("a", "old")
	f.writeFile("b", "old")
	crash := newCrashHook(func(operation, path string) bool { return operation == "create" && strings.HasSuffix(path, ".new") })
	f.assertError(f.commitChanges(f.openJournal(crash), f.planModify("a", "new"), f.planModify("b", "new")), errCrash)
	f.writeFile("a", "new")
	expected := f.snapshotTree()
	f.requireNoError(f.openJournal(nil).Recover(t.Context(), f.root))
	f.assertTree(expected, "after recovery")
}

func TestCommitStopsWaitingForLockWhenCancelled(t *testing.T) {
	f := newFixture(t)
	holder := f.openJournal(nil)
	other := f.openJournal(nil)
	_, err := holder.Commit(t.Context(), f.root, func() ([]change.Change, error) {
		for _, j := range []*Journal{holder, other, other} {
			ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
			_, err := j.Commit(ctx, f.root, func() ([]change.Change, error) {
				t.Error("two plans ran at once")
				return nil, nil
			})
			cancel()
			f.assertError(err, context.DeadlineExceeded)
		}
		return nil, nil
	})
	f.requireNoError(err, f.commitChanges(other, f.planCreate("a", "")), f.commitChanges(holder, f.planCreate("b", "")))
}

func TestCommitTimesOutWaitingForLock(t *testing.T) {
	f := newFixture(t)
	waiter := f.openJournal(nil)
	_, err := f.openJournal(nil).Commit(t.Context(), f.root, func() ([]change.Change, error) {
		waiter.lock.timeout = 10 * time.Millisecond
		f.assertError(f.commitChanges(waiter, f.planCreate("a", "")), fault.Unavailable, "No files changed.", f.getJournalPath("lock"), "stuck")
		return nil, nil
	})
	waiter.lock.timeout = time.Minute
	f.requireNoError(err, f.commitChanges(waiter, f.planCreate("a", "")))
}

func TestCommitCancelledDuringStagingChangesNothing(t *testing.T) {
	f := newFixture(t)
	changes := scenarios["plain"](f)
	old := f.snapshotTree()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := f.openJournal(func(_, path string) error {
		if strings.HasSuffix(path, ".new") {
			cancel()
		}
		return nil
	}).Commit(ctx, f.root, func() ([]change.Change, error) { return changes, nil })
	f.assertError(err, context.Canceled)
	f.assertTree(old, "after cancelling")
}
