//go:build unix

package journal

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/parecode/parecode/domain/code/change"
	"github.com/parecode/parecode/domain/common/fault"
)

// newSiblingWorkspace returns a workspace that shares the journal. It does not create
// its root.
func (f *fixture) newSiblingWorkspace(name string) *fixture {
	other := *f
	other.root = filepath.Join(filepath.Dir(f.root), name)
	return &other
}

// editSiblingWorkspace commits and undoes an edit in another workspace.
func (f *fixture) editSiblingWorkspace(j *Journal) {
	f.Helper()
	other := f.newSiblingWorkspace("sibling")
	other.writeFile("x", "old")
	f.requireNoError(j.Recover(f.Context(), other.root), other.commitChanges(j, other.planModify("x", "new")), other.undoTransaction(j, change.LastID))
}

func (f *fixture) assertNeedsRecovery(expected bool) {
	f.Helper()
	if actual, err := f.openJournal(nil).NeedsRecovery(f.Context()); actual != expected || err != nil {
		f.Fatalf("NeedsRecovery = %v, %v", actual, err)
	}
}

// rejectWorkspaceWrites is a hook that fails every mutation in the workspace with
// EROFS.
func (f *fixture) rejectWorkspaceWrites(operation, path string) error {
	if isMutation(operation) && strings.HasPrefix(path, f.root) {
		return syscall.EROFS
	}
	return nil
}

func TestRecoverFailureBlocksOnlyAffectedFiles(t *testing.T) {
	f := newFixture(t)
	f.writeFile("a", "old")
	old := f.snapshotTree()
	f.crashBetweenRenames()
	j := f.openJournal(f.rejectWorkspaceWrites)
	f.assertError(f.commitChanges(j, f.planCreate("c", "")), syscall.EROFS, "not carried out", f.getJournalPath(pendingFile))
	f.editSiblingWorkspace(j)
	f.assertNeedsRecovery(true)

	f.assertError(j.Recover(t.Context(), f.root), syscall.EROFS, f.getJournalPath("shelf/e1.stuck"))
	f.assertError(f.commitChanges(j, f.planCreate("c", "")), syscall.EROFS, "not carried out")
	f.assertError(f.newSiblingWorkspace("sibling").commitChanges(j, f.planModify("a", "newer")), syscall.EROFS, "not carried out")

	f.requireNoError(f.openJournal(nil).Recover(t.Context(), f.root))
	f.assertTree(old, "once the disk is writable")
	f.assertNeedsRecovery(false)
}

func TestDeferredEntryKeepsItsID(t *testing.T) {
	f := newFixture(t)
	f.writeFile("a", "old")
	old := f.snapshotTree()
	j := f.openJournal(func(operation, path string) error {
		if operation == "remove" && strings.HasPrefix(path, f.root) {
			return syscall.EBUSY
		}
		return nil
	})
	f.requireNoError(f.commitChanges(j, f.planDelete("a")))
	f.editSiblingWorkspace(j)
	f.assertHistory(f.openJournal(nil), "e1")
	f.newSiblingWorkspace("sibling").assertHistory(j, "e3 e2")
	f.requireNoError(f.undoTransaction(f.openJournal(nil), "e1"))
	f.assertTree(old, "after the undo")
}

func TestRecoverIsAtomicInMovedWorkspace(t *testing.T) {
	forEachTransactionCase(t, func(testCase *transactionCase) {
		testCase.now = time.Now().Add(time.Hour)
		moved := testCase.newSiblingWorkspace("moved")
		crashed := true
		for stepIndex := 0; crashed; stepIndex++ {
			crashed = testCase.setUp()(testCase.openJournal(newCrashHook(matchAfterMutations(stepIndex)))) != nil
			testCase.requireNoError(os.Rename(testCase.root, moved.root))
			testCase.editSiblingWorkspace(testCase.openJournal(nil))
			testCase.assertNeedsRecovery(false)
			// Without a temporary file, recovery recognizes the workspace only at its original
			// path.
			if snapshot := moved.snapshotTree(); stepIndex%2 == 0 && containsTemporaryFiles(snapshot) {
				testCase.requireNoError(testCase.openJournal(nil).Recover(testCase.Context(), moved.root))
				if !maps.Equal(moved.snapshotTree(), testCase.newTree) {
					moved.assertTree(testCase.oldTree, "at the new path")
				}
			}
			testCase.requireNoError(os.Rename(moved.root, testCase.root))
			testCase.recoverAndVerify("back at the original path")
		}
	})
}

func containsTemporaryFiles(t treeSnapshot) bool {
	for name := range t {
		if strings.Contains(name, temporaryNamePrefix) {
			return true
		}
	}
	return false
}

func TestRecoverDistinguishesDeletedWorkspaceFromNewClone(t *testing.T) {
	for _, recoveryFailed := range []bool{false, true} {
		f := newFixture(t)
		f.now = time.Now().Add(-time.Hour)
		clone := func(f *fixture) { f.writeFile("a", "old"); f.writeFile("b", "old") }
		clone(f)
		expected := f.snapshotTree()
		crash := newCrashHook(func(operation, path string) bool { return operation == "rename" && strings.HasSuffix(path, "-0.old") })
		f.assertError(f.commitChanges(f.openJournal(crash), f.planDelete("a"), f.planDelete("b")), errCrash)
		if recoveryFailed {
			f.editSiblingWorkspace(f.openJournal(f.rejectWorkspaceWrites))
		}
		// Emptying and renaming the root simulates a new directory that reuses the inode.
		other := f.newSiblingWorkspace("other")
		f.requireNoError(os.Remove(f.getPath("a")), os.Remove(f.getPath("b")), os.Rename(f.root, other.root))
		for _, workspace := range []*fixture{other, f} {
			clone(workspace)
			f.requireNoError(f.openJournal(nil).Recover(t.Context(), workspace.root))
			workspace.assertTree(expected, "in a fresh clone")
		}
		f.assertNeedsRecovery(false)
	}
}

func TestDeferredEntryOfDeletedWorkspaceExpires(t *testing.T) {
	f := newFixture(t)
	f.crashBetweenRenames()
	f.requireNoError(os.RemoveAll(f.root))
	for _, expected := range []int{1, 0} {
		f.editSiblingWorkspace(f.openJournal(nil))
		if deferredEntries, err := f.openJournal(nil).store.listDeferredEntries(); len(deferredEntries) != expected || err != nil {
			t.Errorf("deferred entries = %v, %v", deferredEntries, err)
		}
		f.now = f.now.Add(defaultLimits.maxAge + time.Second)
	}
	if _, err := os.Stat(f.root); !os.IsNotExist(err) {
		t.Errorf("the workspace was recreated: %v", err)
	}
}

func TestCommitQuarantinesDamagedDeferredEntry(t *testing.T) {
	f := newFixture(t)
	f.crashBetweenRenames()
	f.editSiblingWorkspace(f.openJournal(f.rejectWorkspaceWrites))
	f.corruptFile("shelf/e1.stuck", corruptions["a flipped bit"])
	f.assertError(f.commitChanges(f.openJournal(nil), f.planCreate("c", "")), fault.Unavailable, "damaged", "only some of its files")
	f.assertQuarantined()
	f.requireNoError(f.commitChanges(f.openJournal(nil), f.planCreate("c", "")))
}

func TestDeferRecoveryKeepsEntryOnFailureAtAnyStep(t *testing.T) {
	f := newFixture(t)
	for _, name := range []string{"crash", "disk full"} {
		reached := true
		for stepIndex := 0; reached; stepIndex++ {
			f.resetDirectories()
			f.writeFile("a", "old")
			old := f.snapshotTree()
			f.crashBetweenRenames()
			injector := &faultInjector{mode: failureModes[name], remainingSteps: stepIndex}
			_ = f.openJournal(func(operation, path string) error {
				return cmp.Or(injector.interceptStep(operation, path), f.rejectWorkspaceWrites(operation, path))
			}).Recover(t.Context(), f.newSiblingWorkspace("sibling").root)
			reached = injector.operation != ""
			f.requireNoError(f.openJournal(nil).Recover(t.Context(), f.root))
			if actual := f.snapshotTree(); len(actual) != 2 || string(f.readFile("a"))+string(f.readFile("b")) != "newnew" {
				f.assertTree(old, name+" at "+injector.String())
			}
		}
	}
}
