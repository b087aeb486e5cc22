//go:build unix

package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/afero"

	"github.com/parecode/parecode/adapters/common/disk"
	"github.com/parecode/parecode/domain/code/change"
	"github.com/parecode/parecode/ports/code/codeport"
)

// fixture is a workspace and a data directory on the OS filesystem.
type fixture struct {
	testing.TB
	root, dataDirectory string
	now                 time.Time
}

func newFixture(t testing.TB) *fixture {
	base := t.TempDir()
	f := &fixture{TB: t, root: filepath.Join(base, "work"), dataDirectory: filepath.Join(base, "data"), now: time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)}
	f.requireNoError(os.Mkdir(f.root, 0o755))
	return f
}

// resetDirectories empties the workspace and removes the data directory.
func (f *fixture) resetDirectories() {
	f.requireNoError(os.RemoveAll(f.root), os.RemoveAll(f.dataDirectory), os.Mkdir(f.root, 0o755))
}

// openJournal opens the journal as a new process would. hook, if not nil, runs before
// each filesystem step, including those of the durable writer, and may fail it.
func (f *fixture) openJournal(hook func(operation, path string) error) *Journal {
	return f.openRegistry(hook).shared
}

// openRegistry is like openJournal, for the journals of all checkouts.
func (f *fixture) openRegistry(hook func(operation, path string) error) *Registry {
	fsys := &hookedFs{hook: hook}
	registry := New(fsys, disk.New(fsys), f.dataDirectory, func() time.Time { return f.now })
	registry.files.renameNoReplace = fsys.renameNoReplace
	return registry
}

func (f *fixture) requireNoError(errs ...error) {
	f.Helper()
	if err := errors.Join(errs...); err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) getPath(name string) string { return filepath.Join(f.root, name) }

func (f *fixture) writeFile(name, data string) {
	f.Helper()
	f.requireNoError(os.MkdirAll(filepath.Dir(f.getPath(name)), 0o755), os.WriteFile(f.getPath(name), []byte(data), 0o644))
}

func (f *fixture) readFile(name string) []byte {
	if info, err := os.Lstat(f.getPath(name)); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data, err := os.ReadFile(f.getPath(name))
	f.requireNoError(err)
	return data
}

func (f *fixture) planModify(name, after string) change.Change {
	return change.Change{Operation: change.Modify, Path: f.getPath(name), Before: f.readFile(name), After: []byte(after)}
}

func (f *fixture) planCreate(name, after string) change.Change {
	return change.Change{Operation: change.Create, Path: f.getPath(name), After: []byte(after)}
}

func (f *fixture) planDelete(name string) change.Change {
	return change.Change{Operation: change.Delete, Path: f.getPath(name), Before: f.readFile(name)}
}

func (f *fixture) planMove(name, destination, appended string) change.Change {
	return change.Change{Operation: change.Move, Path: f.getPath(name), Destination: f.getPath(destination), Before: f.readFile(name), After: append(f.readFile(name), appended...)}
}

func (f *fixture) commitChanges(j codeport.Transactions, changes ...change.Change) error {
	_, err := j.Commit(f.Context(), f.root, func() ([]change.Change, error) { return changes, nil })
	return err
}

func (f *fixture) undoTransaction(j codeport.Transactions, id string) error {
	_, err := j.Undo(f.Context(), f.root, id, func(string) error { return nil })
	return err
}

// treeSnapshot maps each path relative to the root to its type, mode and content.
type treeSnapshot map[string]string

func (f *fixture) snapshotTree() treeSnapshot {
	snapshot := treeSnapshot{}
	f.requireNoError(filepath.Walk(f.root, func(path string, info fs.FileInfo, err error) error {
		if err != nil || path == f.root {
			return err
		}
		name := path[len(f.root)+1:]
		switch target, readlinkErr := os.Readlink(path); {
		case readlinkErr == nil:
			snapshot[name] = "link to " + target
		case info.IsDir():
			snapshot[name] = "directory"
		default:
			snapshot[name] = fmt.Sprintf("%v %s", info.Mode(), f.readFile(name))
		}
		return nil
	}))
	return snapshot
}

func (f *fixture) assertTree(expected treeSnapshot, description string) {
	f.Helper()
	if diff := cmp.Diff(expected, f.snapshotTree()); diff != "" {
		f.Fatalf("%s (-expected +actual):\n%s", description, diff)
	}
}

func (f *fixture) assertError(err, kind error, substrings ...string) {
	f.Helper()
	if !errors.Is(err, kind) {
		f.Fatalf("error = %v, expected %v", err, kind)
	}
	for _, substring := range substrings {
		if !strings.Contains(err.Error(), substring) {
			f.Fatalf("error %q does not contain %q", err, substring)
		}
	}
}

var errCrash = errors.New("simulated crash")

// newCrashHook returns a hook that fails every step from the first that matches
// isCrashPoint.
func newCrashHook(isCrashPoint func(operation, path string) bool) func(operation, path string) error {
	crashed := false
	return func(operation, path string) error {
		crashed = crashed || isCrashPoint(operation, path)
		if crashed {
			return errCrash
		}
		return nil
	}
}

// hookedFs is the OS filesystem with a hook before each step. It skips real syncs, and
// treats a directory named "far" as another device.
type hookedFs struct {
	afero.OsFs
	mu   sync.Mutex
	hook func(operation, path string) error
}

func (w *hookedFs) callHook(operation, path string) error {
	if w.hook == nil {
		return nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.hook(operation, path); err != nil {
		return &fs.PathError{Op: operation, Path: path, Err: err}
	}
	return nil
}

func (w *hookedFs) runStep(operation, path string, action func(string) error) error {
	if err := w.callHook(operation, path); err != nil {
		return err
	}
	return action(path)
}

func runStepWithResult[T any](w *hookedFs, operation, path string, action func(string) (T, error)) (value T, err error) {
	err = w.runStep(operation, path, func(path string) error { value, err = action(path); return err })
	return value, err
}

func (w *hookedFs) renameNoReplace(from, destination string) error {
	return w.runStep("rename", destination, func(destination string) error {
		if strings.Contains(from, "/far/") != strings.Contains(destination, "/far/") {
			return syscall.EXDEV
		}
		return renameNoReplace(disk.New(w), from, destination)
	})
}

func (w *hookedFs) Rename(from, destination string) error {
	return w.runStep("rename", destination, func(destination string) error { return os.Rename(from, destination) })
}

func (w *hookedFs) Remove(path string) error { return w.runStep("remove", path, os.Remove) }

func (w *hookedFs) Mkdir(path string, perm fs.FileMode) error {
	return w.runStep("create", path, func(path string) error { return os.Mkdir(path, perm) })
}

func (w *hookedFs) MkdirAll(path string, perm fs.FileMode) error {
	return w.runStep("create", path, func(path string) error { return os.MkdirAll(path, perm) })
}

func (w *hookedFs) Chmod(path string, mode fs.FileMode) error {
	return w.runStep("chmod", path, func(path string) error { return os.Chmod(path, mode) })
}

func (w *hookedFs) Chown(path string, user, group int) error {
	return w.runStep("chown", path, func(path string) error { return os.Chown(path, user, group) })
}

func (w *hookedFs) Chtimes(path string, accessed, modified time.Time) error {
	return w.runStep("chtimes", path, func(path string) error { return os.Chtimes(path, accessed, modified) })
}

func (w *hookedFs) SymlinkIfPossible(target, path string) error {
	return w.runStep("create", path, func(path string) error { return os.Symlink(target, path) })
}

func (w *hookedFs) ReadlinkIfPossible(path string) (string, error) {
	return runStepWithResult(w, "read", path, os.Readlink)
}

func (w *hookedFs) Stat(path string) (fs.FileInfo, error) {
	return runStepWithResult(w, "read", path, os.Stat)
}

func (w *hookedFs) LstatIfPossible(path string) (fs.FileInfo, bool, error) {
	info, err := runStepWithResult(w, "read", path, os.Lstat)
	return info, true, err
}

func (w *hookedFs) Open(path string) (afero.File, error) { return w.OpenFile(path, os.O_RDONLY, 0) }

func (w *hookedFs) OpenFile(path string, flag int, perm fs.FileMode) (afero.File, error) {
	operation := "read"
	if flag&os.O_CREATE != 0 {
		operation = "create"
	}
	file, err := runStepWithResult(w, operation, path, func(path string) (*os.File, error) { return os.OpenFile(path, flag, perm) })
	if err != nil {
		return nil, err
	}
	return hookedFile{file, w, flag != os.O_RDONLY}, nil
}

type hookedFile struct {
	afero.File
	fs         *hookedFs
	isWritable bool
}

// writeWithHook writes part of data if the hook fails, as a real failed write may.
func (f hookedFile) writeWithHook(operation string, data []byte, write func([]byte) (int, error)) (int, error) {
	if err := f.fs.callHook(operation, f.Name()); err != nil {
		n, _ := write(data[:len(data)/2/512*512])
		return n, err
	}
	return write(data)
}

func (f hookedFile) Write(data []byte) (int, error) {
	return f.writeWithHook("write", data, f.File.Write)
}

func (f hookedFile) WriteString(s string) (int, error) { return f.Write([]byte(s)) }

func (f hookedFile) WriteAt(data []byte, offset int64) (int, error) {
	return f.writeWithHook("overwrite", data, func(data []byte) (int, error) { return f.File.WriteAt(data, offset) })
}

func (f hookedFile) Truncate(size int64) error {
	return f.fs.runStep("truncate", f.Name(), func(string) error { return f.File.Truncate(size) })
}

func (f hookedFile) Sync() error { return f.fs.callHook("sync", f.Name()) }

func (f hookedFile) Close() error {
	if err := f.File.Close(); err != nil || !f.isWritable {
		return err
	}
	return f.fs.callHook("close", f.Name())
}
