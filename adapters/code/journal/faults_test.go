//go:build unix

package journal

import (
	"flag"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/parecode/parecode/domain/code/change"
)

var testEveryCrashPoint = flag.Bool("every-crash", false, "inject recovery failures after every crash point instead of a sample")

// A scenario creates files and returns the changes to make to them.
type scenario func(*fixture) []change.Change

var scenarios = map[string]scenario{
	"one file": func(f *fixture) []change.Change {
		f.writeFile("a", "old")
		return []change.Change{f.planModify("a", "new")}
	},
	"plain": func(f *fixture) []change.Change {
		f.writeFile("a", "old a")
		f.writeFile("sub/b", "old b")
		f.writeFile("c", "old c")
		f.requireNoError(os.Chmod(f.getPath("a"), 0o750), os.Chmod(f.getPath("sub/b"), 0o600))
		return []change.Change{f.planModify("a", "new a"), f.planDelete("sub/b"), f.planCreate("x/y/new", "made"), f.planMove("c", "x/c", " and more")}
	},
	"links": func(f *fixture) []change.Change {
		f.writeFile("hard", strings.Repeat("old ", 400))
		f.writeFile("a", "old a")
		f.requireNoError(os.Link(f.getPath("hard"), f.getPath("twin")), os.Chmod(f.getPath("hard"), os.ModeSetgid|0o755), os.Symlink("a", f.getPath("soft")))
		return []change.Change{f.planModify("hard", strings.Repeat("newer ", 400)), f.planDelete("soft"), f.planModify("a", "new a")}
	},
	"cross-device": func(f *fixture) []change.Change {
		f.writeFile("near", "crosses")
		f.writeFile("a", "old a")
		return []change.Change{f.planMove("near", "far/away", ""), f.planModify("a", "new a")}
	},
}

// A failureMode returns the error of an operation, given the number of steps since the
// first injected failure.
type failureMode func(operation string, stepsSinceFailure int) error

var failureModes = map[string]failureMode{
	"crash":     func(string, int) error { return errCrash },
	"denied":    failOnce(syscall.EACCES),
	"disk full": failOnce(syscall.ENOSPC),
	"disk stays full": func(operation string, _ int) error {
		if operation == "create" || operation == "write" {
			return syscall.ENOSPC
		}
		return nil
	},
}

func failOnce(err error) failureMode {
	return func(_ string, stepsSinceFailure int) error {
		if stepsSinceFailure == 0 {
			return err
		}
		return nil
	}
}

// faultInjector starts failing after remainingSteps steps, and records the first
// failed operation and path. isPersistent is set if a later step also fails.
type faultInjector struct {
	mode            failureMode
	remainingSteps  int
	operation, path string
	isPersistent    bool
}

func (i *faultInjector) interceptStep(operation, path string) error {
	i.remainingSteps--
	if i.remainingSteps >= 0 {
		return nil
	}
	if i.remainingSteps == -1 {
		i.operation = operation
		i.path = path
	}
	err := i.mode(operation, -1-i.remainingSteps)
	i.isPersistent = i.isPersistent || (err != nil && i.remainingSteps < -1)
	return err
}

func (i *faultInjector) String() string { return i.operation + " " + i.path }

// transactionCase is a transaction that can be rerun from the same initial state.
type transactionCase struct {
	*fixture
	setUp            func() (run func(*Journal) error)
	oldTree, newTree treeSnapshot
}

func forEachTransactionCase(t *testing.T, runCase func(*transactionCase)) {
	for name, setUpFiles := range scenarios {
		for _, kind := range []string{"commit", "undo"} {
			t.Run(name+"/"+kind, func(t *testing.T) {
				t.Parallel()
				f := newFixture(t)
				testCase := &transactionCase{fixture: f, setUp: func() func(*Journal) error {
					f.resetDirectories()
					changes := setUpFiles(f)
					if kind == "commit" {
						return func(j *Journal) error { return f.commitChanges(j, changes...) }
					}
					f.requireNoError(f.commitChanges(f.openJournal(nil), changes...))
					return func(j *Journal) error { return f.undoTransaction(j, change.LastID) }
				}}
				run := testCase.setUp()
				testCase.oldTree = f.snapshotTree()
				f.requireNoError(run(f.openJournal(nil)))
				testCase.newTree = f.snapshotTree()
				runCase(testCase)
			})
		}
	}
}

// recoverAndVerify runs recovery as a new process. It asserts that the tree equals
// oldTree or newTree, and that undo turns newTree into oldTree.
func (testCase *transactionCase) recoverAndVerify(description string) (isNew bool) {
	testCase.Helper()
	j := testCase.openJournal(nil)
	if err := j.Recover(testCase.Context(), testCase.root); err != nil || j.store.hasPending() {
		testCase.Fatalf("%s: Recover = %v, pending %v", description, err, j.store.hasPending())
	}
	if isNew = maps.Equal(testCase.snapshotTree(), testCase.newTree); isNew {
		records, err := j.ListHistory(testCase.Context(), testCase.root, math.MaxInt)
		if err != nil || len(records) == 0 {
			testCase.Fatalf("%s: ListHistory = %v, %v", description, records, err)
		}
		testCase.requireNoError(testCase.undoTransaction(j, records[0].ID))
	}
	testCase.assertTree(testCase.oldTree, description)
	return isNew
}

// filterFiles omits directories and temporary files, which cleanup may still remove.
func (t treeSnapshot) filterFiles() treeSnapshot {
	files := maps.Clone(t)
	maps.DeleteFunc(files, func(name, description string) bool {
		return description == "directory" || strings.Contains(name, ".parecode-")
	})
	return files
}

func TestTransactionIsAtomicOnFailureAtAnyStep(t *testing.T) {
	forEachTransactionCase(t, func(testCase *transactionCase) {
		count := 0
		for name, fail := range failureModes {
			for stepIndex := 0; ; stepIndex++ {
				run := testCase.setUp()
				injector := &faultInjector{mode: fail, remainingSteps: stepIndex}
				err := run(testCase.openJournal(injector.interceptStep))
				if injector.operation == "" {
					break
				}
				count++
				description := fmt.Sprintf("%s at %s, which gave %v", name, injector, err)
				rejected := err != nil && strings.HasPrefix(err.Error(), "No files changed.")
				switch {
				case err == nil && !maps.Equal(testCase.snapshotTree().filterFiles(), testCase.newTree.filterFiles()):
					testCase.assertTree(testCase.newTree, description)
				case rejected && !maps.Equal(testCase.snapshotTree().filterFiles(), testCase.oldTree.filterFiles()), err != nil && name != "crash" && !injector.isPersistent:
					testCase.assertTree(testCase.oldTree, description)
				}
				if isNew := testCase.recoverAndVerify(description); (err == nil && !isNew) || (rejected && isNew) {
					testCase.Fatalf("%s: recovery contradicted the reported result", description)
				}
			}
		}
		testCase.Logf("%d failures injected", count)
	})
}

func TestRecoverIsAtomicOnFailureAtAnyStep(t *testing.T) {
	forEachTransactionCase(t, func(testCase *transactionCase) {
		count := 0
		for _, crash := range testCase.listCrashHooks() {
			for _, name := range []string{"crash", "denied", "disk full"} {
				for stepIndex := 0; ; stepIndex++ {
					_ = testCase.setUp()(testCase.openJournal(crash()))
					injector := &faultInjector{mode: failureModes[name], remainingSteps: stepIndex}
					err := testCase.openJournal(injector.interceptStep).Recover(testCase.Context(), testCase.root)
					if injector.operation == "" {
						break
					}
					count++
					if info, _ := os.Lstat(injector.path); name == "denied" && injector.operation != "sync" && info != nil && info.IsDir() {
						testCase.removeEmptyDirectories() // Recovery keeps a directory that it may not remove.
					}
					testCase.recoverAndVerify(fmt.Sprintf("%s at %s of a recovery, which gave %v", name, injector, err))
				}
			}
		}
		testCase.Logf("%d failures injected", count)
	})
}

// listCrashHooks returns a hook constructor per crash point: before each mutation of a
// commit, and of the rollback after a failed phaseDone write. Without -every-crash it
// returns one point in the middle of the renames for each direction.
func (testCase *transactionCase) listCrashHooks() (crashes []func() func(operation, path string) error) {
	for _, rollsBack := range []bool{false, true} {
		crash := func(isCrashPoint func(operation, path string) bool) func(operation, path string) error {
			statusWriteCount := 0
			crashHook := newCrashHook(isCrashPoint)
			return func(operation, path string) error {
				if err := crashHook(operation, path); err != nil || operation != "overwrite" || filepath.Base(path) != pendingFile {
					return err
				}
				statusWriteCount++
				if rollsBack && statusWriteCount == 2 {
					return syscall.EIO
				}
				return nil
			}
		}
		var points, renames []int
		_ = testCase.setUp()(testCase.openJournal(crash(func(operation, path string) bool {
			if operation == "rename" && strings.HasPrefix(path, testCase.root) {
				renames = append(renames, len(points))
			}
			if isMutation(operation) {
				points = append(points, len(points))
			}
			return false
		})))
		if !*testEveryCrashPoint && rollsBack {
			points = renames[len(renames)*3/4:][:1]
		} else if !*testEveryCrashPoint {
			points = renames[len(renames)/2:][:1]
		}
		for _, point := range points {
			crashes = append(crashes, func() func(operation, path string) error { return crash(matchAfterMutations(point)) })
		}
	}
	return crashes
}

func isMutation(operation string) bool {
	return !slices.Contains([]string{"read", "sync", "close"}, operation)
}

// matchAfterMutations returns a predicate that is true from the first mutation after
// mutationCount mutations.
func matchAfterMutations(mutationCount int) func(operation, path string) bool {
	return func(operation, _ string) bool {
		if isMutation(operation) {
			mutationCount--
		}
		return mutationCount < 0
	}
}

func (testCase *transactionCase) removeEmptyDirectories() {
	if testCase.openJournal(nil).store.hasPending() {
		return
	}
	keep := testCase.oldTree
	if maps.Equal(testCase.snapshotTree().filterFiles(), testCase.newTree.filterFiles()) {
		keep = testCase.newTree
	}
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(testCase.snapshotTree()))) {
		if keep[name] == "" {
			_ = syscall.Rmdir(testCase.getPath(name))
		}
	}
}

// A power failure loses unsynced writes, so durability depends on the order of syncs.
func TestTransactionSyncsEachPhaseBeforeTheNext(t *testing.T) {
	forEachTransactionCase(t, func(testCase *transactionCase) {
		run := testCase.setUp()
		unsynced := map[string]bool{}
		pending := filepath.Join(testCase.dataDirectory, "journal", pendingFile)
		isSingleFile := len(testCase.oldTree) == 1
		renamed := false
		testCase.requireNoError(run(testCase.openJournal(func(operation, path string) error {
			inTree := strings.HasPrefix(path, testCase.root)
			temporary := strings.Contains(path, ".parecode-")
			switch {
			case operation == "sync":
				delete(unsynced, path)
			case operation == "read" || operation == "close" || (!inTree && path != pending):
			case inTree && ((unsynced[pending] && !isSingleFile) || unsynced[filepath.Dir(pending)]):
				testCase.Errorf("%s %s before the journal is synced", operation, path)
			case operation == "rename" && !temporary:
				for file := range unsynced {
					if strings.Contains(file, ".parecode-") {
						testCase.Errorf("%s renamed before %s is synced", path, file)
					}
				}
				renamed = true
				unsynced[filepath.Dir(path)] = true
			case operation == "overwrite" && path == pending && renamed && len(unsynced) > 0 && !isSingleFile:
				testCase.Errorf("marked done before %v are synced", unsynced)
			case operation == "create" && path == pending:
				unsynced[filepath.Dir(path)] = true
			case operation == "write" || operation == "overwrite" || operation == "truncate":
				unsynced[path] = true
			}
			return nil
		})))
		if isSingleFile {
			delete(unsynced, pending)
		}
		if len(unsynced) > 0 {
			testCase.Errorf("acknowledged before %v are synced", unsynced)
		}
	})
}
