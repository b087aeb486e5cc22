//go:build unix

package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/parecode/parecode/adapters/code/userdirs"
	"github.com/parecode/parecode/tests/harness"
)

// editFixture is a user whose edits and undos are under test.
type editFixture struct {
	harness.User
	t *testing.T
}

func newEditFixture(t *testing.T, files map[string]string) editFixture {
	return editFixture{harness.NewUser(t, files), t}
}

func (e editFixture) requireNoError(errs ...error) {
	e.t.Helper()
	if err := errors.Join(errs...); err != nil {
		e.t.Fatal(err)
	}
}

func (e editFixture) getPath(name string) string { return filepath.Join(e.Dir, name) }

// getJournalPath returns the path of file in the first checkout's journal, or in
// the parent of all journals if there is none yet.
func (e editFixture) getJournalPath(file string) string {
	root := filepath.Join(userdirs.GetDataDirectory(e.Home, "parecode"), "journal")
	if directories, _ := filepath.Glob(filepath.Join(root, "checkouts", "*-e")); len(directories) > 0 {
		return filepath.Join(directories[0], file)
	}
	return filepath.Join(root, file)
}

func (e editFixture) statFile(name string) fs.FileInfo {
	e.t.Helper()
	info, err := os.Lstat(e.getPath(name))
	e.requireNoError(err)
	return info
}

// snapshotTree returns the mode, owner and content of every path in the workspace.
func (e editFixture) snapshotTree() map[string]string {
	snapshot := map[string]string{}
	e.requireNoError(filepath.Walk(e.Dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		content, readlinkErr := os.Readlink(path)
		name := strings.TrimPrefix(path, e.Dir)
		if readlinkErr != nil && !info.IsDir() {
			content = e.ReadFile(e.t, name)
		}
		stat := info.Sys().(*syscall.Stat_t)
		snapshot[name] = fmt.Sprintf("%v %d:%d %s", info.Mode(), stat.Uid, stat.Gid, content)
		return nil
	}))
	return snapshot
}

func (e editFixture) assertTree(expected map[string]string, description string) {
	e.t.Helper()
	if diff := cmp.Diff(expected, e.snapshotTree()); diff != "" {
		e.t.Fatalf("%s (-expected +actual):\n%s", description, diff)
	}
}

// assertEditRejected asserts that the call fails with all of substrings and changes no
// file.
func (e editFixture) assertEditRejected(server harness.MCPServer, arguments string, substrings ...string) {
	e.t.Helper()
	before := e.snapshotTree()
	reply := server.CallTool(e.t, "ParecodeEdit", arguments)
	assertContains(e.t, reply.Text, append(substrings, "Error: ", "No files changed")...)
	e.assertTree(before, "after "+reply.Text)
}

// buildReplaceArguments returns ParecodeEdit arguments that replace every oldWord in
// files.
func buildReplaceArguments(oldWord, newWord string, files ...string) string {
	var edits []string
	for _, file := range files {
		edits = append(edits, fmt.Sprintf(`{"file":%q,"oldString":%q,"newString":%q,"replaceAll":true}`, file, oldWord, newWord))
	}
	return `{"edits":[` + strings.Join(edits, ",") + `]}`
}

func TestEditSerializesCallsFromThreeServers(t *testing.T) {
	e := newEditFixture(t, map[string]string{"list.txt": "end\n"})
	old := e.snapshotTree()
	servers := []harness.MCPServer{e.StartMCPServer(t, "parecode"), e.StartMCPServer(t, "parecode"), e.StartMCPServer(t, "parecode")}
	var calls sync.WaitGroup
	expected := []string{"end"}
	for i := range 60 {
		line := fmt.Sprintf("line%02d", i)
		expected = append(expected, line)
		calls.Go(func() {
			if reply, err := servers[i%3].TryCallTool(t, "ParecodeEdit", buildReplaceArguments("end", line+"\nend", "list.txt")); err != nil || reply.IsError {
				t.Errorf("%s: %v %s", line, err, reply.Text)
			}
		})
	}
	calls.Wait()
	if diff := cmp.Diff(expected, slices.Sorted(strings.FieldsSeq(e.ReadFile(t, "list.txt")))); diff != "" {
		t.Fatalf("lines (-expected +actual):\n%s", diff)
	}
	for range 60 {
		calls.Go(func() {
			if result := e.Run(t, "", "parecode", "undo"); result.ExitCode != 0 {
				t.Errorf("undo: %+v", result)
			}
		})
	}
	calls.Wait()
	e.assertTree(old, "after sixty undos")
}

func TestUndoWorksThroughCLIAndMCPAfterRestart(t *testing.T) {
	e := newEditFixture(t, map[string]string{"a.txt": "one\r\n", "b.txt": "two", "c.txt": "three\n"})
	old := e.snapshotTree()
	first := e.StartMCPServer(t, "parecode")
	assertContains(e.t, first.MustCallTool(t, "ParecodeEdit", `{"edits":[{"file":"a.txt","oldString":"one","newString":"1"},
		{"file":"b.txt","delete":true},{"file":"c.txt","moveTo":"x/y/c.txt"},{"file":"x/d.txt","create":"four"}]}`), "undo: e1")
	edited := e.snapshotTree()
	e.requireNoError(first.Session.Close())

	assertContains(e.t, e.MustRun(t, "parecode", "undo"), "Undid e1", "undo: e2")
	e.assertTree(old, "after the undo")
	second := e.StartMCPServer(t, "parecode")
	e.assertEditRejected(second, `{"undo":"e1"}`, "already undone")
	assertContains(e.t, second.MustCallTool(t, "ParecodeEdit", `{"undo":"e2"}`), "Undid e2")
	e.assertTree(edited, "after undoing the undo")

	e.WriteFile(t, "x/d.txt", "mine")
	e.assertEditRejected(second, `{"undo":"last"}`, "x/d.txt")
	e.WriteFile(t, "x/d.txt", "four")
	second.MustCallTool(t, "ParecodeEdit", `{"undo":"last"}`)
	e.assertTree(old, "after the second undo")
	e.assertEditRejected(second, `{"undo":"last"}`, "no edit left")
}

func TestUndoHistoryIsPerWorkspace(t *testing.T) {
	e := newEditFixture(t, map[string]string{"a.txt": "one\n", "sub/b.txt": "one\n"})
	other := newEditFixture(t, map[string]string{"z.txt": "one\n"})
	other.Home = e.Home
	server := e.StartMCPServer(t, "parecode")
	server.MustCallTool(t, "ParecodeEdit", buildReplaceArguments("one", "two", "a.txt"))
	server.MustCallTool(t, "ParecodeEdit", buildReplaceArguments("one", "two", "sub/b.txt"))
	other.StartMCPServer(t, "parecode").MustCallTool(t, "ParecodeEdit", buildReplaceArguments("one", "two", "z.txt"))
	otherTree := other.snapshotTree()

	e.assertEditRejected(server, `{"undo":"f1"}`, "z.txt")
	assertContains(e.t, e.Run(t, "", "parecode", "undo", "--cwd", "sub").Stderr, "no edit left", "e2 was made in "+e.Dir)
	assertContains(e.t, e.Run(t, "", "parecode", "undo", "").Stderr, "id is empty")
	assertContains(e.t, e.Run(t, "", "parecode", "undo", "--list", "e1").Stderr, "takes no id")
	assertContains(e.t, e.MustRun(t, "parecode", "undo"), "Undid e2 in sub/b.txt")
	other.assertTree(otherTree, "after an undo elsewhere")

	type historyItem struct {
		ID, Undoes string
		Files      []string
		Undone     bool
	}
	var actual []historyItem
	e.requireNoError(json.Unmarshal([]byte(e.MustRun(t, "parecode", "undo", "--list", "--json")), &actual))
	expected := []historyItem{{"e3", "e2", []string{"sub/b.txt"}, false}, {"e2", "", []string{"sub/b.txt"}, true}, {"e1", "", []string{"a.txt"}, false}}
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Errorf("list (-expected +actual):\n%s", diff)
	}
	assertContains(e.t, e.MustRun(t, "parecode", "undo", "--list"), "(undoes e2)", "(undone)", "1 file: a.txt")
}

func TestEditAndUndoPreserveModesOwnersAndLinks(t *testing.T) {
	e := newEditFixture(t, map[string]string{"run": "old", "owned": "old", "target": "old", "hard": "old", "fixed": "old"})
	e.requireNoError(os.Chmod(e.getPath("run"), 0o751), os.Chmod(e.getPath("fixed"), 0o444), os.Symlink("target", e.getPath("soft")), os.Link(e.getPath("hard"), e.getPath("twin")))
	if os.Geteuid() == 0 {
		e.requireNoError(os.Chown(e.getPath("owned"), 1234, 5678))
	}
	old := e.snapshotTree()
	edited := e.snapshotTree()
	for _, name := range []string{"/run", "/owned", "/target", "/hard", "/twin"} {
		edited[name] = strings.Replace(old[name], "old", "newer", 1)
	}
	server := e.StartMCPServer(t, "parecode")
	e.assertEditRejected(server, buildReplaceArguments("old", "newer", "run", "fixed"), "fixed is read-only")
	server.MustCallTool(t, "ParecodeEdit", buildReplaceArguments("old", "newer", "run", "owned", "soft", "hard"))
	e.assertTree(edited, "after the edit")
	server.MustCallTool(t, "ParecodeEdit", `{"undo":"last"}`)
	e.assertTree(old, "after the undo")
	if !os.SameFile(e.statFile("hard"), e.statFile("twin")) {
		t.Error("the hard link was broken")
	}
}

func TestEditReportsDamagedJournalEntry(t *testing.T) {
	e := newEditFixture(t, map[string]string{"a.txt": "one\n"})
	server := e.StartMCPServer(t, "parecode")
	server.MustCallTool(t, "ParecodeEdit", buildReplaceArguments("one", "two", "a.txt"))
	server.MustCallTool(t, "ParecodeEdit", buildReplaceArguments("two", "three", "a.txt"))
	e.requireNoError(os.Truncate(e.getJournalPath("e2"), 40))
	listing := e.Run(t, "", "parecode", "undo", "--list")
	assertContains(e.t, listing.Stdout, "e1")
	assertContains(e.t, listing.Stderr, "e2 is damaged")

	e.requireNoError(os.WriteFile(e.getJournalPath("pending"), []byte("something else altogether\n"), 0o600))
	assertContains(e.t, server.MustCallTool(t, "ParecodeSearch", `{"pattern":"three"}`), "a.txt")
	assertContains(e.t, server.CallTool(t, "ParecodeEdit", buildReplaceArguments("three", "four", "a.txt")).Text, "not carried out", "damaged", "only some of its files")
	server.MustCallTool(t, "ParecodeEdit", buildReplaceArguments("three", "four", "a.txt"))
}

// mountTmpfs mounts a 512 KiB tmpfs at directory, or skips the test.
func (e editFixture) mountTmpfs(directory string) {
	if output, err := exec.Command("mount", "-t", "tmpfs", "-o", "size=512k", "tmpfs", directory).CombinedOutput(); err != nil {
		e.t.Skipf("cannot mount a tmpfs: %v: %s", err, output)
	}
	e.t.Cleanup(func() { e.requireNoError(exec.Command("umount", "--lazy", directory).Run()) })
}

func TestReadOnlyHomeFailsEditButNotSearch(t *testing.T) {
	for _, used := range []bool{false, true} {
		e := newEditFixture(t, map[string]string{"a.txt": "one two\n"})
		e.mountTmpfs(e.Home)
		if used {
			assertContains(e.t, e.Run(t, buildReplaceArguments("two", "2", "a.txt"), "parecode", "edit").Stdout, "undo: e1")
		}
		e.requireNoError(exec.Command("mount", "-o", "remount,ro", e.Home).Run())
		server := e.StartMCPServer(t, "parecode")
		e.assertEditRejected(server, buildReplaceArguments("one", "1", "a.txt"), e.getJournalPath(""), "read-only file system")
		assertContains(e.t, server.MustCallTool(t, "ParecodeSearch", `{"pattern":"one"}`), "a.txt")
		assertContains(e.t, server.MustCallTool(t, "ParecodeEdit", `{"dryRun":true,`+buildReplaceArguments("one", "1", "a.txt")[1:]), "+1 ")
	}
}

// Each attempt frees one more page, so ENOSPC occurs at each write in turn.
func TestEditChangesNothingOnFullDisk(t *testing.T) {
	for _, full := range []string{"workspace", "home", "both"} {
		t.Run(full, func(t *testing.T) {
			e := newEditFixture(t, nil)
			mountPoint := map[string]string{"workspace": e.Dir, "home": e.Home, "both": filepath.Dir(e.Dir)}[full]
			e.mountTmpfs(mountPoint)
			e.requireNoError(os.MkdirAll(e.Home, 0o755), os.MkdirAll(filepath.Join(mountPoint, "filler"), 0o755))
			text := strings.Repeat("old line\n", 900)
			for _, name := range []string{"w/a", "w/hard", "w/z"} {
				e.WriteFile(t, name, text)
			}
			e.Dir = e.getPath("w")
			e.requireNoError(os.Link(e.getPath("hard"), e.getPath("twin")))
			server := e.StartMCPServer(t, "parecode")
			old := e.snapshotTree()

			var pages []string
			for err := error(nil); err == nil; {
				pages = append(pages, filepath.Join(mountPoint, "filler", fmt.Sprint(len(pages))))
				err = os.WriteFile(pages[len(pages)-1], make([]byte, os.Getpagesize()), 0o600)
			}
			rejectionCount := 0
			for _, page := range slices.Backward(pages) {
				reply := server.CallTool(t, "ParecodeEdit", buildReplaceArguments("old", "a much longer new", "a", "hard", "z"))
				if !reply.IsError {
					break
				}
				rejectionCount++
				assertContains(e.t, reply.Text, "No files changed.", "no space left on device", "Free some space")
				e.assertTree(old, reply.Text)
				e.requireNoError(os.Remove(page))
			}
			if expected := strings.ReplaceAll(text, "old", "a much longer new"); rejectionCount < 2 || e.ReadFile(t, "z") != expected || e.ReadFile(t, "twin") != expected {
				t.Fatalf("the edit was not applied after %d rejections", rejectionCount)
			}
			t.Logf("%d rejections", rejectionCount)
			e.requireNoError(os.RemoveAll(filepath.Join(mountPoint, "filler")))
			server.MustCallTool(t, "ParecodeEdit", `{"undo":"last"}`)
			e.assertTree(old, "after the undo")
		})
	}
}
