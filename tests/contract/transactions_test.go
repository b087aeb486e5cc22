package contract

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/afero"

	"github.com/parecode/parecode/adapters/code/journal"
	"github.com/parecode/parecode/adapters/common/disk"
	"github.com/parecode/parecode/domain/code/change"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/tests/fakes"
)

func TestTransactions(t *testing.T) {
	implementations := map[string]func(*testing.T) codeport.Transactions{
		"fake": func(*testing.T) codeport.Transactions { return fakes.NewTransactions(afero.NewOsFs(), time.Now) },
		"journal": func(t *testing.T) codeport.Transactions {
			return journal.New(afero.NewOsFs(), disk.New(afero.NewOsFs()), t.TempDir(), time.Now)
		},
	}
	testCases := map[string]func(transactionFixture){
		"every operation is applied and undone":  transactionFixture.testCommitAndUndoEveryOperation,
		"a conflict changes nothing":             transactionFixture.testConflictChangesNothing,
		"a read-only file is rejected":           transactionFixture.testCommitRejectsReadOnlyFile,
		"a failed or empty plan records nothing": transactionFixture.testFailedPlanRecordsNothing,
		"undo restores modes and symlinks":       transactionFixture.testUndoRestoresModesAndSymlinks,
		"undo names the files changed since":     transactionFixture.testUndoReportsChangedFiles,
		"undo keeps a non-empty directory":       transactionFixture.testUndoKeepsNonEmptyDirectory,
		"undo last reverts newest first":         transactionFixture.testUndoLastRevertsNewestFirst,
		"workspaces are isolated":                transactionFixture.testWorkspacesAreIsolated,
		"concurrent commits all apply":           transactionFixture.testConcurrentCommitsAllApply,
	}
	for implementation, newTransactions := range implementations {
		for caseName, runCase := range testCases {
			t.Run(implementation+"/"+caseName, func(t *testing.T) {
				t.Parallel()
				tree := transactionFixture{T: t, transactions: newTransactions(t), root: t.TempDir()}
				tree.writeFile("a", "one")
				tree.writeFile("b", "two")
				runCase(tree)
			})
		}
	}
}

// transactionFixture is a workspace that starts with the files a and b.
type transactionFixture struct {
	*testing.T
	transactions codeport.Transactions
	root         string
}

func (t transactionFixture) getPath(name string) string { return filepath.Join(t.root, name) }

func (t transactionFixture) requireNoError(err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (t transactionFixture) writeFile(name, data string) {
	t.Helper()
	t.requireNoError(os.WriteFile(t.getPath(name), []byte(data), 0o644))
}

func (t transactionFixture) newChange(op change.Operation, name, before, after string) change.Change {
	name, destination, isMove := strings.Cut(name, ">")
	c := change.Change{Operation: op, Path: t.getPath(name), Before: []byte(before), After: []byte(after)}
	if isMove {
		c.Destination = t.getPath(destination)
	}
	return c
}

func (t transactionFixture) tryCommit(changes ...change.Change) (change.Record, error) {
	return t.transactions.Commit(t.Context(), t.root, func() ([]change.Change, error) { return changes, nil })
}

func (t transactionFixture) mustCommit(changes ...change.Change) change.Record {
	t.Helper()
	record, err := t.tryCommit(changes...)
	t.requireNoError(err)
	return record
}

func (t transactionFixture) tryUndo(id string) (change.Record, error) {
	return t.transactions.Undo(t.Context(), t.root, id, func(string) error { return nil })
}

func (t transactionFixture) mustUndo(id string) change.Record {
	t.Helper()
	record, err := t.tryUndo(id)
	t.requireNoError(err)
	return record
}

// assertTree checks the whole tree, given as "file=bytes", "link->target" and "directory/".
func (t transactionFixture) assertTree(expected ...string) {
	t.Helper()
	var actual []string
	t.requireNoError(fs.WalkDir(os.DirFS(t.root), ".", func(name string, entry fs.DirEntry, err error) error {
		if target, readlinkErr := os.Readlink(t.getPath(name)); readlinkErr == nil {
			actual = append(actual, name+"->"+target)
		} else if data, readErr := os.ReadFile(t.getPath(name)); readErr == nil {
			actual = append(actual, name+"="+string(data))
		} else if name != "." && entry.IsDir() {
			actual = append(actual, name+"/")
		}
		return err
	}))
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Fatalf("tree (-expected +actual):\n%s", diff)
	}
}

func (t transactionFixture) assertError(err error, kind fault.Kind, names ...string) {
	t.Helper()
	if !errors.Is(err, kind) {
		t.Fatalf("error = %v, expected %v", err, kind)
	}
	for _, name := range names {
		if !strings.Contains(err.Error(), t.getPath(name)) {
			t.Errorf("error %q does not name %s", err, name)
		}
	}
}

func (t transactionFixture) testCommitAndUndoEveryOperation() {
	t.writeFile("c", "three")
	t.writeFile("d", "four")
	edit := t.mustCommit(
		t.newChange(change.Modify, "a", "one", "1"),
		t.newChange(change.Delete, "b", "two", ""),
		t.newChange(change.Move, "c>x/c", "three", "three"),
		t.newChange(change.Move, "d>e", "four", "4"),
		t.newChange(change.Create, "x/y/empty", "", ""),
	)
	edited := []string{"a=1", "e=4", "x/", "x/c=three", "x/y/", "x/y/empty="}
	t.assertTree(edited...)
	if len(edit.Paths) != 7 || len(edit.ID) > 8 || edit.Workspace != t.root || edit.Time.IsZero() {
		t.Errorf("record = %+v", edit)
	}
	undo := t.mustUndo(edit.ID)
	t.assertTree("a=one", "b=two", "c=three", "d=four")
	if undo.Undoes != edit.ID || undo.ID == edit.ID || len(undo.Paths) != 7 {
		t.Errorf("record of the undo = %+v", undo)
	}
	_, err := t.tryUndo(edit.ID)
	t.assertError(err, fault.Conflict)
	t.mustUndo(undo.ID)
	t.assertTree(edited...)
	t.mustUndo(change.LastID)
	t.assertTree("a=one", "b=two", "c=three", "d=four")
}

func (t transactionFixture) testConflictChangesNothing() {
	t.writeFile("c", "three")
	for name, c := range map[string]change.Change{
		"b":    t.newChange(change.Modify, "b", "TWO", "2"),
		"c":    t.newChange(change.Create, "c", "", "three"),
		"gone": t.newChange(change.Modify, "gone", "", "2"),
		"./b":  t.newChange(change.Delete, "b", "tw", ""),
		"./c":  t.newChange(change.Move, "b>c", "two", "two"),
	} {
		_, err := t.tryCommit(t.newChange(change.Modify, "a", "one", "1"), t.newChange(change.Create, "x/new", "", ""), c)
		t.assertError(err, fault.Conflict, name)
		t.assertTree("a=one", "b=two", "c=three")
	}
}

func (t transactionFixture) testCommitRejectsReadOnlyFile() {
	t.requireNoError(os.Chmod(t.getPath("b"), 0o444))
	for _, op := range []change.Operation{change.Modify, change.Delete} {
		_, err := t.tryCommit(t.newChange(change.Modify, "a", "one", "1"), t.newChange(op, "b", "two", ""))
		t.assertError(err, fault.Denied, "b")
		t.assertTree("a=one", "b=two")
	}
}

func (t transactionFixture) testFailedPlanRecordsNothing() {
	for _, expected := range []error{nil, errors.New("no plan")} {
		record, err := t.transactions.Commit(t.Context(), t.root, func() ([]change.Change, error) { return nil, expected })
		if fmt.Sprint(err) != fmt.Sprint(expected) || record.ID != "" {
			t.Errorf("Commit = %+v, %v; expected no record and %v", record, err, expected)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := t.transactions.Commit(ctx, t.root, func() ([]change.Change, error) {
		return []change.Change{t.newChange(change.Modify, "a", "one", "1")}, nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled Commit = %v", err)
	}
	t.requireNoError(t.transactions.Recover(t.Context(), t.root))
	if needsRecovery, err := t.transactions.NeedsRecovery(t.Context()); needsRecovery || err != nil {
		t.Errorf("NeedsRecovery = %v, %v", needsRecovery, err)
	}
	_, err = t.tryUndo(change.LastID)
	t.assertError(err, fault.NotFound)
	t.assertTree("a=one", "b=two")
}

func (t transactionFixture) testUndoRestoresModesAndSymlinks() {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix modes and symlinks")
	}
	t.requireNoError(errors.Join(os.Chmod(t.getPath("b"), 0o751), os.Symlink("a", t.getPath("l")), os.Symlink("nowhere", t.getPath("m"))))
	t.mustCommit(t.newChange(change.Delete, "b", "two", ""), t.newChange(change.Delete, "l", "", ""), t.newChange(change.Move, "m>x/n", "", ""))
	t.assertTree("a=one", "x/", "x/n->../nowhere")
	t.mustUndo(change.LastID)
	t.assertTree("a=one", "b=two", "l->a", "m->nowhere")
	if info, _ := os.Stat(t.getPath("b")); info.Mode() != 0o751 {
		t.Errorf("mode = %v", info.Mode())
	}
}

func (t transactionFixture) testUndoReportsChangedFiles() {
	edit := t.mustCommit(t.newChange(change.Modify, "a", "one", "1"), t.newChange(change.Delete, "b", "two", ""), t.newChange(change.Create, "c", "", "3"))
	t.writeFile("a", "mine")
	t.writeFile("b", "also mine")
	_, err := t.tryUndo(edit.ID)
	t.assertError(err, fault.Conflict, "a", "b")
	t.assertTree("a=mine", "b=also mine", "c=3")
}

func (t transactionFixture) testUndoKeepsNonEmptyDirectory() {
	t.mustCommit(t.newChange(change.Create, "x/y/new", "", ""))
	t.writeFile("x/mine", "")
	t.mustUndo(change.LastID)
	t.assertTree("a=one", "b=two", "x/", "x/mine=")
}

func (t transactionFixture) testUndoLastRevertsNewestFirst() {
	first := t.mustCommit(t.newChange(change.Modify, "a", "one", "1"))
	second := t.mustCommit(t.newChange(change.Modify, "a", "1", "I"))
	undo := t.mustUndo(change.LastID)
	t.assertTree("a=1", "b=two")
	records, err := t.transactions.ListHistory(t.Context(), t.root, math.MaxInt)
	t.requireNoError(err)
	second.Undone = true
	if diff := cmp.Diff([]change.Record{undo, second, first}, records); diff != "" {
		t.Errorf("history (-expected +actual):\n%s", diff)
	}
	t.mustUndo(change.LastID)
	t.assertTree("a=one", "b=two")
	for _, id := range []string{change.LastID, "e99", "", "../lock", "tally"} {
		_, err = t.tryUndo(id)
		t.assertError(err, fault.NotFound)
	}
}

func (t transactionFixture) testWorkspacesAreIsolated() {
	other := transactionFixture{t.T, t.transactions, t.TempDir()}
	t.mustCommit(t.newChange(change.Modify, "a", "one", "1"))
	foreign := other.mustCommit(other.newChange(change.Create, "z", "", "theirs"))
	t.mustUndo(change.LastID)
	t.assertTree("a=one", "b=two")
	_, err := t.transactions.Undo(t.Context(), t.root, foreign.ID, func(path string) error { return fault.Denied.Errorf("%s", path) })
	other.assertError(err, fault.Denied, "z")
	other.assertTree("z=theirs")
	records, err := t.transactions.ListHistory(t.Context(), t.root, math.MaxInt)
	if err != nil || slices.ContainsFunc(records, func(r change.Record) bool { return r.ID == foreign.ID }) {
		t.Errorf("ListHistory = %+v, %v", records, err)
	}
	t.mustUndo(foreign.ID)
	other.assertTree()
}

func (t transactionFixture) testConcurrentCommitsAllApply() {
	var edits sync.WaitGroup
	for range 20 {
		edits.Go(func() {
			_, err := t.transactions.Commit(t.Context(), t.root, func() ([]change.Change, error) {
				data, err := os.ReadFile(t.getPath("a"))
				return []change.Change{t.newChange(change.Modify, "a", string(data), string(data)+"+")}, err
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	edits.Wait()
	t.assertTree("a=one"+strings.Repeat("+", 20), "b=two")
}
