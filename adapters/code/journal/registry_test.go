//go:build unix

package journal

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/parecode/parecode/domain/code/change"
	"github.com/parecode/parecode/domain/common/fault"
)

// openWorkspace returns f with the directory name, relative to its root, as the root.
func (f *fixture) openWorkspace(name string) *fixture {
	other := *f
	other.root = f.getPath(name)
	f.requireNoError(os.MkdirAll(other.root, 0o755))
	return &other
}

// suspendCommit starts a commit that stops before its first rename, and returns a
// function that finishes it.
func (f *fixture) suspendCommit(changes ...change.Change) (resume func()) {
	suspended := make(chan struct{})
	resumed := make(chan struct{})
	result := make(chan error)
	registry := f.openRegistry(func(operation, path string) error {
		if operation == "rename" && path == changes[0].Path {
			close(suspended)
			<-resumed
		}
		return nil
	})
	go func() { result <- f.commitChanges(registry, changes...) }()
	<-suspended
	return func() {
		close(resumed)
		f.requireNoError(<-result)
	}
}

func TestSuspendedCommitBlocksOnlyItsCheckout(t *testing.T) {
	for _, c := range []struct {
		gitRoots, suspended, workspace, file string
		isBlocked                            bool
	}{
		{"", "a", "b", "x", false},
		{"", "a", "a/sub", "x", true},
		{"", "a/sub", "a", "x", true},
		{"", "a", "b", "../a/new/x", true},
		{"a", "a/one", "a/two", "x", true},
		{"a a/worktree", "a", "a/worktree", "x", false},
		{"a a/worktree", "a/worktree", "a", "x", false},
		{"a a/worktree", "a/worktree", "a", "worktree/x", true},
	} {
		for _, dataDirectory := range []string{"data", "other-data"} {
			f := newFixture(t)
			for root := range strings.FieldsSeq(c.gitRoots) {
				f.writeFile(root+"/.git", "")
			}
			first := f.openWorkspace(c.suspended)
			second := f.openWorkspace(c.workspace)
			second.dataDirectory = filepath.Join(filepath.Dir(f.dataDirectory), dataDirectory)
			resume := first.suspendCommit(first.planCreate("first", ""))
			registry := second.openRegistry(nil)
			commit := func(ctx context.Context) error {
				_, err := registry.Commit(ctx, second.root, func() ([]change.Change, error) { return []change.Change{second.planCreate(c.file, "")}, nil })
				return err
			}
			if c.isBlocked {
				ctx, cancel := context.WithTimeout(t.Context(), 30*time.Millisecond)
				f.assertError(commit(ctx), context.DeadlineExceeded)
				cancel()
				resume()
				f.requireNoError(commit(t.Context()))
			} else {
				f.requireNoError(registry.Recover(t.Context(), ""), registry.Recover(t.Context(), second.root), commit(t.Context()))
				resume()
			}
		}
	}
}

func TestRecoverFinishesInterruptedCommitOfNestedWorkspace(t *testing.T) {
	f := newFixture(t)
	nested := f.openWorkspace("sub")
	crashing := nested.openRegistry(newCrashHook(func(operation, path string) bool { return operation == "rename" && path == nested.getPath("b") }))
	f.assertError(nested.commitChanges(crashing, nested.planCreate("a", "1"), nested.planCreate("b", "2")), errCrash)
	f.requireNoError(f.openRegistry(nil).Recover(t.Context(), f.root))
	if actual := string(nested.readFile("a")) + string(nested.readFile("b")); actual != "12" {
		t.Errorf("the files contain %q", actual)
	}
}

func TestRetentionLimitsApplyPerCheckout(t *testing.T) {
	f := newFixture(t)
	f.now = time.Now()
	small := f.openWorkspace("small")
	large := f.openWorkspace("large")
	registry := f.openRegistry(nil)
	f.requireNoError(small.commitChanges(registry, small.planCreate("a", "")), large.commitChanges(registry, large.planCreate("a", "")))
	journals, err := registry.listJournals()
	f.requireNoError(err)
	for _, journal := range journals {
		journal.store.limits.maxBytes = 10_000
	}
	f.requireNoError(large.commitChanges(registry, large.planCreate("b", strings.Repeat("b", 20_000))))
	large.assertHistory(registry, "f2")
	small.assertHistory(registry, "e1")
}

func TestExpireHistoryRemovesOldEntriesWithoutReusingIDs(t *testing.T) {
	f := newFixture(t)
	registry := f.openRegistry(nil)
	for _, name := range []string{"a", "b"} {
		f.requireNoError(f.commitChanges(registry, f.planCreate(name, "")))
		f.now = f.now.Add(time.Hour)
	}
	for _, remaining := range []string{"e2", ""} {
		if count, err := registry.ExpireHistory(t.Context(), f.now.Add(-time.Hour)); count != 1 || err != nil {
			t.Errorf("removed %d entries: %v", count, err)
		}
		f.assertHistory(registry, remaining)
		f.now = f.now.Add(time.Hour)
	}
	f.requireNoError(f.commitChanges(registry, f.planCreate("c", "")))
	f.assertHistory(registry, "e3")
	f.assertError(f.undoTransaction(registry, "e2"), fault.NotFound)
}

func TestServerStartRemovesJournalOfIdleCheckout(t *testing.T) {
	f := newFixture(t)
	f.now = time.Now()
	registry := f.openRegistry(nil)
	f.requireNoError(f.commitChanges(registry, f.planCreate("a", "")), registry.Recover(t.Context(), ""))
	f.assertHistory(registry, "e1")
	f.now = f.now.Add(defaultLimits.maxAge + time.Hour)
	f.requireNoError(registry.Recover(t.Context(), ""))
	f.assertHistory(registry, "")
}

func TestFormatIDPrefixCountsInLetters(t *testing.T) {
	for index, expected := range map[int64]string{0: "e", 21: "z", 22: "aa", 48: "ba"} {
		if actual := formatIDPrefix(index); actual != expected {
			t.Errorf("%d: got %q, expected %q", index, actual, expected)
		}
	}
}
