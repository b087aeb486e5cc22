//go:build unix

package journal

import (
	"io/fs"
	"os"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/unix"

	"github.com/parecode/parecode/adapters/common/disk"
	"github.com/parecode/parecode/domain/code/change"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/ports/common/commonport"
)

func (f *fixture) statFile(name string) fs.FileInfo {
	f.Helper()
	info, err := os.Lstat(f.getPath(name))
	f.requireNoError(err)
	return info
}

func (f *fixture) readMetadata(name string) commonport.FileMetadata {
	f.Helper()
	m, _, err := f.openJournal(nil).files.ReadMetadata(f.getPath(name), f.statFile(name))
	f.requireNoError(err)
	return m
}

// aclForUser1 is a POSIX ACL, as Linux stores it, that lets user 1 read.
const aclForUser1 = "\x02\x00\x00\x00" + "\x01\x00\x07\x00\xff\xff\xff\xff" + "\x02\x00\x04\x00\x01\x00\x00\x00" +
	"\x04\x00\x04\x00\xff\xff\xff\xff" + "\x10\x00\x04\x00\xff\xff\xff\xff" + "\x20\x00\x00\x00\xff\xff\xff\xff"

func (f *fixture) setAttribute(file, key, value string) {
	if err := unix.Lsetxattr(f.getPath(file), key, []byte(value), 0); (disk.Files{}).IsDeniedOrUnsupported(err) {
		f.Skipf("this filesystem does not support %s", key)
	} else {
		f.requireNoError(err)
	}
}

func TestCommitAndUndoPreserveMetadata(t *testing.T) {
	for name, setMetadata := range map[string]func(*fixture){
		"mode":      func(f *fixture) { f.requireNoError(os.Chmod(f.getPath("a"), 0o707)) },
		"set-id":    func(f *fixture) { f.requireNoError(os.Chmod(f.getPath("a"), commonport.SetIDBits|0o755)) },
		"attribute": func(f *fixture) { f.setAttribute("a", "user.note", "\xff\x00kept") },
		"ACL":       func(f *fixture) { f.setAttribute("a", "system.posix_acl_access", aclForUser1) },
		"no ACL in a directory with a default ACL": func(f *fixture) { f.setAttribute(".", "system.posix_acl_default", aclForUser1) },
		"owner": func(f *fixture) {
			if os.Chown(f.getPath("a"), 1234, 5678) != nil {
				f.Skip("needs root")
			}
			f.requireNoError(os.Chmod(f.getPath("a"), commonport.SetIDBits|0o755))
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.writeFile("a", "old")
			setMetadata(f)
			expected := f.readMetadata("a")
			check := func(name, description string) {
				if diff := cmp.Diff(expected, f.readMetadata(name)); diff != "" {
					t.Fatalf("%s (-expected +actual):\n%s", description, diff)
				}
			}
			for resultName, c := range map[string]change.Change{
				"a": f.planModify("a", "new"), "b": f.planMove("a", "b", "!"), "far/c": f.planMove("a", "far/c", ""), "": f.planDelete("a"),
			} {
				f.requireNoError(f.commitChanges(f.openJournal(nil), c))
				if resultName != "" {
					check(resultName, "after the "+string(c.Operation))
				}
				f.requireNoError(f.undoTransaction(f.openJournal(nil), change.LastID))
				check("a", "after undoing the "+string(c.Operation))
			}
		})
	}
}

func TestCommitPreservesHardLinks(t *testing.T) {
	f := newFixture(t)
	j := f.openJournal(nil)
	f.writeFile("a", "a long old text")
	f.requireNoError(os.Link(f.getPath("a"), f.getPath("b")), os.Chmod(f.getPath("a"), commonport.SetIDBits|0o755))
	old := f.snapshotTree()
	for other, changes := range map[string][]change.Change{
		"a":   {f.planModify("a", "new")},
		"./a": {f.planModify("a", "new"), f.planModify("b", "new")},
		"c":   {f.planMove("a", "c", "er")},
	} {
		f.requireNoError(f.commitChanges(j, changes...))
		if !os.SameFile(f.statFile(other), f.statFile("b")) || string(f.readFile("b")) != string(changes[0].After) || f.statFile("b").Mode() != commonport.SetIDBits|0o755 {
			t.Errorf("after editing %s: %v", other, f.snapshotTree())
		}
		f.requireNoError(f.undoTransaction(j, change.LastID))
		f.assertTree(old, "after the undo")
	}
	f.assertError(f.commitChanges(j, f.planModify("a", "one"), f.planModify("b", "another")), fault.Conflict)
	f.assertTree(old, "after two different edits of one file")
	if !os.SameFile(f.statFile("a"), f.statFile("b")) {
		t.Error("the hard link was broken")
	}
}

func TestCommitOverwritesUnreplaceableFileInPlace(t *testing.T) {
	for _, rejected := range []string{"create", "chmod"} {
		f := newFixture(t)
		f.writeFile("a", "old")
		oldInfo := f.statFile("a")
		f.requireNoError(f.commitChanges(f.openJournal(func(operation, path string) error {
			if operation == rejected && strings.HasPrefix(path, f.root) {
				return syscall.EPERM
			}
			return nil
		}), f.planModify("a", "new")))
		f.assertTree(treeSnapshot{"a": oldInfo.Mode().String() + " new"}, rejected+" refused")
		if !os.SameFile(oldInfo, f.statFile("a")) {
			t.Errorf("%s refused: the file was replaced", rejected)
		}
	}
}

func TestCommitSucceedsInUnreadableDirectory(t *testing.T) {
	f := newFixture(t)
	f.writeFile("drop/a", "old")
	old := f.snapshotTree()
	j := f.openJournal(func(operation, path string) error {
		if operation == "sync" && path == f.getPath("drop") {
			return syscall.EACCES
		}
		return nil
	})
	f.requireNoError(f.commitChanges(j, f.planModify("drop/a", "new")), f.undoTransaction(j, change.LastID))
	f.assertTree(old, "after the undo")
}

func TestCommitReportsBothPathsOfFailedMove(t *testing.T) {
	f := newFixture(t)
	f.writeFile("a", "old")
	j := f.openJournal(func(operation, path string) error {
		if operation == "rename" && path == f.getPath("b") {
			return syscall.EACCES
		}
		return nil
	})
	f.assertError(f.commitChanges(j, f.planMove("a", "b", "")), fault.Denied, "No files changed.", f.getPath("a"), f.getPath("b"))
}

func TestCommitAppliesUmaskAndKeepsJournalPrivate(t *testing.T) {
	f := newFixture(t)
	defer syscall.Umask(syscall.Umask(0o007))
	f.requireNoError(f.commitChanges(f.openJournal(nil), f.planCreate("x/a", "")))
	for name, expected := range map[string]fs.FileMode{
		"x": 0o770, "x/a": 0o660,
		"../data": 0o700, "../data/journal": 0o700, "../data/journal/e1": 0o600, "../data/journal/tally": 0o600, "../data/journal/lock": 0o600,
	} {
		if actual := f.statFile(name).Mode().Perm(); actual != expected {
			t.Errorf("%s has mode %v, expected %v", name, actual, expected)
		}
	}
}

func TestCommitAndUndoAcceptAnyValidFileName(t *testing.T) {
	names := []string{strings.Repeat("n", 254), "line\nbreak", `"quoted"`, "caf\u00e9 <&>"}
	if runtime.GOOS == "linux" {
		names = append(names, "latin\xe9\xff")
	}
	for _, name := range names {
		f := newFixture(t)
		f.writeFile(name+"1", "modified")
		f.writeFile(name+"2", "moved")
		f.requireNoError(os.Symlink(name, f.getPath("link")))
		old := f.snapshotTree()
		f.requireNoError(f.commitChanges(f.openJournal(nil), f.planModify(name+"1", "new"), f.planMove(name+"2", name+"/"+name, ""), f.planDelete("link")))
		if string(f.readFile(name+"1")) != "new" || string(f.readFile(name+"/"+name)) != "moved" {
			t.Errorf("%q: %v", name, f.snapshotTree())
		}
		f.requireNoError(f.undoTransaction(f.openJournal(nil), change.LastID))
		f.assertTree(old, "after the undo")
	}
}

func TestCommitRejectsInvalidFileName(t *testing.T) {
	f := newFixture(t)
	f.writeFile("a", "old")
	f.requireNoError(os.Symlink("nowhere", f.getPath("dangling")))
	old := f.snapshotTree()
	long := strings.Repeat("n", 256)
	for name, kind := range map[string]error{
		long: syscall.ENAMETOOLONG, "x/" + long + "/b": syscall.ENAMETOOLONG, "a/b/c": fault.Conflict, "dangling": fault.Conflict, "nul\x00": syscall.EINVAL,
	} {
		f.assertError(f.commitChanges(f.openJournal(nil), f.planModify("a", "new"), f.planCreate(name, "")), kind, "No files changed.")
		f.assertTree(old, "after creating "+name)
	}
}

func TestRenameByLinkNeverReplaces(t *testing.T) {
	f := newFixture(t)
	f.writeFile("a", "one")
	f.writeFile("b", "two")
	expected := treeSnapshot{"c": f.snapshotTree()["a"], "b": f.snapshotTree()["b"]}
	f.assertError(renameByLink(disk.Files{}, f.getPath("a"), f.getPath("b")), fs.ErrExist)
	f.requireNoError(renameByLink(disk.Files{}, f.getPath("a"), f.getPath("c")))
	f.assertTree(expected, "after the rename")
}
