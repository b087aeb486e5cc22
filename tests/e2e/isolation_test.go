//go:build unix

package e2e

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/parecode/parecode/tests/harness"
)

func TestConcurrentEditsFromTwoHomesAreAllKept(t *testing.T) {
	const editCount = 600
	first := harness.NewUser(t, map[string]string{"sub/list.txt": "end\n"})
	first.MustRun(t, "git", "init", "--quiet")
	second := harness.NewUser(t, nil)
	second.Dir = first.Dir + "/sub"
	var calls sync.WaitGroup
	for file, server := range map[string]harness.MCPServer{"sub/list.txt": first.StartMCPServer(t, "parecode"), "list.txt": second.StartMCPServer(t, "parecode")} {
		for worker := range 4 {
			calls.Go(func() {
				for i := range editCount / 8 {
					line := fmt.Sprintf("%s:%d:%d", file, worker, i)
					if reply, err := server.TryCallTool(t, "ParecodeEdit", buildReplaceArguments("end", line+"\nend", file)); err != nil || reply.IsError {
						t.Errorf("%s: %v %s", line, err, reply.Text)
					}
				}
			})
		}
	}
	calls.Wait()
	if actual := strings.Count(first.ReadFile(t, "sub/list.txt"), "\n") - 1; actual != editCount {
		t.Errorf("the file has %d of %d edits", actual, editCount)
	}
	if status := first.MustRun(t, "git", "status", "--porcelain", "--untracked-files", "--ignored"); status != "?? sub/list.txt\n" {
		t.Errorf("git status is %q", status)
	}
}

func TestUndoLastRevertsOnlyOwnServersEdit(t *testing.T) {
	e := newEditFixture(t, map[string]string{"a.txt": "old\n", "b.txt": "old\n"})
	first := e.StartMCPServer(t, "parecode")
	first.MustCallTool(t, "ParecodeEdit", buildReplaceArguments("old", "new", "a.txt"))
	e.StartMCPServer(t, "parecode").MustCallTool(t, "ParecodeEdit", buildReplaceArguments("old", "new", "b.txt"))
	assertContains(t, first.MustCallTool(t, "ParecodeEdit", `{"undo":"last"}`), "Undid e1 in a.txt")
	e.assertEditRejected(first, `{"undo":"last"}`, "This session has no edit left")

	assertContains(t, e.MustRun(t, "parecode", "prune", "0"), "undo copies of 3 edits")
	e.assertEditRejected(first, `{"undo":"e2"}`, "old ones expire")
}

func TestEachToolNamesNestedInstructionsOnce(t *testing.T) {
	user := harness.NewUser(t, map[string]string{"web/CLAUDE.md": "Use tabs.\n", "web/a.txt": "old\n"})
	for _, call := range [][2]string{
		{"ParecodeSearch", `{"pattern":"old"}`}, {"ParecodeExpand", `{"ranges":["web/a.txt"]}`}, {"ParecodeEdit", buildReplaceArguments("old", "new", "web/a.txt")},
	} {
		server := user.StartMCPServer(t, "parecode")
		assertContains(t, server.MustCallTool(t, call[0], call[1]), "web/CLAUDE.md")
		assertNotContains(t, server.MustCallTool(t, "ParecodeExpand", `{"ranges":["web/a.txt"]}`), "CLAUDE.md")
	}
}
