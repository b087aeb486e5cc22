//go:build unix

package journal

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/parecode/parecode/domain/code/change"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/ports/code/codeport"
)

func (f *fixture) getJournalPath(file string) string {
	return filepath.Join(f.dataDirectory, "journal", file)
}

func (f *fixture) corruptFile(file string, corrupt func([]byte) []byte) {
	data, err := os.ReadFile(f.getJournalPath(file))
	f.requireNoError(err, os.WriteFile(f.getJournalPath(file), corrupt(data), 0o600))
}

func (f *fixture) commitEdits(j *Journal, editCount, size int) {
	for range editCount {
		after := append([]byte{'a'}, make([]byte, size)...)
		if before := f.readFile("a"); len(before) > 0 {
			after[0] = before[0] + 1
		}
		f.requireNoError(f.commitChanges(j, f.planModify("a", string(after))))
	}
}

func (f *fixture) assertHistory(j codeport.Transactions, expected string) {
	f.Helper()
	records, err := j.ListHistory(f.Context(), f.root, math.MaxInt)
	var ids []string
	for _, record := range records {
		ids = append(ids, record.ID)
	}
	if actual := strings.Join(ids, " "); err != nil || actual != expected {
		f.Fatalf("history = %q, %v; expected %q", actual, err, expected)
	}
}

func TestRecoverOnIdleJournalMakesTwoLookupsAndNoWrites(t *testing.T) {
	f := newFixture(t)
	var steps []string
	j := f.openJournal(func(operation, _ string) error { steps = append(steps, operation); return nil })
	f.requireNoError(j.Recover(t.Context(), f.root))
	if !slices.Equal(steps, []string{"read", "read"}) {
		t.Errorf("steps = %v", steps)
	}
	f.assertHistory(j, "")
	if _, err := os.Stat(f.dataDirectory); !os.IsNotExist(err) {
		t.Errorf("the data directory was created: %v", err)
	}
}

func TestUnusableDataDirectoryFailsCommitButNotRecover(t *testing.T) {
	for _, cause := range []syscall.Errno{syscall.EROFS, syscall.EACCES, syscall.ENOSPC, syscall.ENOTDIR} {
		f := newFixture(t)
		f.writeFile("a", "old")
		old := f.snapshotTree()
		j := f.openJournal(func(operation, path string) error {
			if strings.HasPrefix(path, f.dataDirectory) && (operation != "read" || cause == syscall.EACCES || cause == syscall.ENOTDIR) {
				return cause
			}
			return nil
		})
		f.requireNoError(j.Recover(t.Context(), f.root))
		f.assertError(f.commitChanges(j, f.planModify("a", "new")), cause, "No files changed.", f.dataDirectory, cause.Error())
		f.assertTree(old, cause.Error())
	}
}

func TestJournalEnforcesRetentionLimits(t *testing.T) {
	f := newFixture(t)
	f.writeFile("a", "")
	j := f.openJournal(nil)
	j.store.limits = retentionLimits{maxAge: time.Hour, maxBytes: 35_000, maxEntries: 4}
	f.commitEdits(j, 6, 0)
	f.assertHistory(j, "e6 e5 e4 e3")
	f.now = f.now.Add(time.Hour + time.Second)
	f.commitEdits(j, 1, 0)
	f.assertHistory(j, "e7")
	f.commitEdits(j, 4, 10_000)
	f.assertHistory(j, "e11 e10 e9")
	f.requireNoError(os.Remove(f.getJournalPath("e9")), os.Remove(f.getJournalPath("e10")))
	f.commitEdits(j, 2, 10_000)
	f.assertHistory(j, "e13 e12 e11")
	f.commitEdits(j, 1, 50_000)
	f.assertHistory(j, "e14")
	f.requireNoError(f.undoTransaction(j, change.LastID))
}

func TestCommitCostIsIndependentOfHistoryLength(t *testing.T) {
	f := newFixture(t)
	f.writeFile("a", "")
	steps := 0
	j := f.openJournal(func(operation, path string) error {
		steps++
		if operation == "read" && path == f.getJournalPath("") {
			steps += 1000 // Penalize what may be a directory listing.
		}
		return nil
	})
	j.store.limits.maxEntries = 50
	countCommitSteps := func(after int) int {
		f.commitEdits(j, after, 0)
		steps = 0
		f.commitEdits(j, 1, 0)
		return steps
	}
	early := countCommitSteps(2)
	late := countCommitSteps(100)
	if late > early+3 {
		t.Errorf("%d steps at first, %d later", early, late)
	}
}

func TestIndexCacheIsRebuiltWhenMissingOrStale(t *testing.T) {
	for _, corrupt := range []func([]byte) []byte{
		func([]byte) []byte { return nil },
		func([]byte) []byte { return []byte(indexCache{firstNumber: 1, nextNumber: 2}.String()) },
		func(data []byte) []byte { return bytes.Replace(data, []byte("004 "), []byte("904 "), 1) },
	} {
		f := newFixture(t)
		f.writeFile("a", "")
		f.commitEdits(f.openJournal(nil), 3, 0)
		f.corruptFile(indexCacheFile, corrupt)
		f.commitEdits(f.openJournal(nil), 1, 0)
		f.assertHistory(f.openJournal(nil), "e4 e3 e2 e1")
	}
}

var corruptions = map[string]func([]byte) []byte{
	"garbage":              func([]byte) []byte { return []byte("not a journal at all\n") },
	"truncated":            func(data []byte) []byte { return data[:len(data)-1] },
	"a flipped bit":        func(data []byte) []byte { data[len(data)-1] ^= 1; return data },
	"a wrong write method": func(data []byte) []byte { return bytes.Replace(data, []byte("-\n"), []byte("i\n"), 1) },
	"another path":         func(data []byte) []byte { return bytes.ReplaceAll(data, []byte("/b\""), []byte("/a\"")) },
}

func (f *fixture) assertQuarantined() {
	f.Helper()
	if quarantined, _ := filepath.Glob(f.getJournalPath("*.damaged")); len(quarantined) != 1 {
		f.Errorf("quarantined files = %v, expected 1", quarantined)
	}
}

func TestUndoQuarantinesDamagedEntry(t *testing.T) {
	for name, corrupt := range corruptions {
		f := newFixture(t)
		j := f.openJournal(nil)
		f.requireNoError(f.commitChanges(j, f.planCreate("a", "one")), f.commitChanges(j, f.planCreate("b", "two")))
		edited := f.snapshotTree()
		f.corruptFile("e2", corrupt)
		f.assertError(f.undoTransaction(j, change.LastID), fault.Unavailable, "e2 is damaged")
		f.assertTree(edited, name)
		f.assertQuarantined()
		f.requireNoError(f.undoTransaction(j, "e1"))
		f.assertHistory(j, "e3 e1")
	}
}

func (f *fixture) crashBetweenRenames() {
	f.writeFile("a", "old")
	crash := newCrashHook(func(operation, path string) bool { return operation == "rename" && path == f.getPath("b") })
	f.assertError(f.commitChanges(f.openJournal(crash), f.planModify("a", "new"), f.planCreate("b", "new")), errCrash)
}

func TestCommitQuarantinesDamagedPendingEntry(t *testing.T) {
	for name, corrupt := range corruptions {
		f := newFixture(t)
		f.crashBetweenRenames()
		crashedTree := f.snapshotTree()
		f.corruptFile(pendingFile, corrupt)
		f.assertError(f.openJournal(nil).Recover(t.Context(), f.root), fault.Unavailable, "damaged", "only some of its files")
		f.assertError(f.commitChanges(f.openJournal(nil), f.planCreate("c", "")), fault.Unavailable, "damaged", "only some of its files")
		f.assertTree(crashedTree, name)
		f.assertQuarantined()
		f.requireNoError(f.commitChanges(f.openJournal(nil), f.planCreate("c", "")))
	}
}
