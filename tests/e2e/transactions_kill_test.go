//go:build unix

package e2e

import (
	"bufio"
	"flag"
	"fmt"
	"maps"
	"math"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/parecode/parecode/tests/harness"
)

var killCount = flag.Int("kills", 12, "how many times to kill a server in the middle of an edit")

const bulkEditFileCount = 150

// renameFixture is a reversible edit that renames a word in many files.
type renameFixture struct {
	editFixture
	oldWord, newWord string
	oldTree, newTree map[string]string
	// duration is the time of the last uninterrupted edit.
	duration time.Duration
}

func newRenameFixture(t *testing.T) *renameFixture {
	files := map[string]string{}
	for i := range bulkEditFileCount {
		files[fmt.Sprintf("p%d/f%03d.txt", i/10, i)] = "fetchUser\n" + strings.Repeat(fmt.Sprintln("a line of file", i), 100)
	}
	edit := &renameFixture{editFixture: newEditFixture(t, files), oldWord: "fetchUser", newWord: "loadAccount"}
	edit.oldTree = edit.snapshotTree()
	edit.newTree = edit.snapshotTree()
	for name, description := range edit.newTree {
		edit.newTree[name] = strings.Replace(description, edit.oldWord, edit.newWord, 1)
	}
	return edit
}

func (edit *renameFixture) reverseEdit() {
	edit.oldWord, edit.newWord = edit.newWord, edit.oldWord
	edit.oldTree, edit.newTree = edit.newTree, edit.oldTree
}

func (edit *renameFixture) measureDuration(server harness.MCPServer) {
	start := time.Now()
	server.MustCallTool(edit.t, "ParecodeEdit", buildReplaceArguments(edit.oldWord, edit.newWord, "."))
	edit.duration = time.Since(start)
	edit.assertTree(edit.newTree, "after the edit")
	edit.reverseEdit()
}

// interruptEdit starts the edit on a new server, sends signal once waitForTrigger
// returns, and waits for the server to exit.
func (edit *renameFixture) interruptEdit(signal os.Signal, waitForTrigger func(answered <-chan struct{})) (acknowledged bool) {
	server := edit.StartMCPServer(edit.t, "parecode")
	answered := make(chan struct{})
	go func() {
		defer close(answered)
		reply, err := server.TryCallTool(edit.t, "ParecodeEdit", buildReplaceArguments(edit.oldWord, edit.newWord, "."))
		acknowledged = err == nil && !reply.IsError
	}()
	waitForTrigger(answered)
	edit.requireNoError(server.Cmd.Process.Signal(signal))
	<-answered
	_ = server.Session.Close() // Close waits for the exit and returns the signal as an error.
	return acknowledged
}

// newDelayTrigger returns a trigger that sleeps for the i-th delay of a
// low-discrepancy sequence over the duration of the edit.
func (edit *renameFixture) newDelayTrigger(i int) func(<-chan struct{}) {
	return func(<-chan struct{}) {
		_, fraction := math.Modf(float64(i) * math.Phi)
		time.Sleep(time.Duration(fraction * float64(edit.duration)))
	}
}

// waitForFirstChange blocks until the first file changes or the call is answered.
func (edit *renameFixture) waitForFirstChange(answered <-chan struct{}) {
	for !strings.HasPrefix(edit.ReadFile(edit.t, "p0/f000.txt"), edit.newWord) {
		select {
		case <-answered:
			return
		case <-time.After(50 * time.Microsecond):
		}
	}
}

// detectPhase returns the phase in which the server was killed.
func (edit *renameFixture) detectPhase() string {
	changed := 0
	for name, description := range edit.snapshotTree() {
		if description == edit.newTree[name] && description != edit.oldTree[name] {
			changed++
		}
	}
	_, err := os.Stat(edit.getJournalPath("pending"))
	switch pending := err == nil; {
	case !pending && changed == 0:
		return "1 planning"
	case changed == 0:
		return "2 staging"
	case changed < bulkEditFileCount:
		return "3 renaming"
	case pending:
		return "4 finishing"
	}
	return "5 finished"
}

// assertAtomic asserts that the tree equals oldTree or newTree, and newTree if the
// edit was acknowledged.
func (edit *renameFixture) assertAtomic(acknowledged bool, description string) (outcome string) {
	edit.t.Helper()
	if !acknowledged && !maps.Equal(edit.snapshotTree(), edit.newTree) {
		edit.assertTree(edit.oldTree, description)
		return "all old"
	}
	edit.assertTree(edit.newTree, description)
	edit.reverseEdit()
	return "all new"
}

func TestEditIsAtomicWhenServerIsKilled(t *testing.T) {
	edit := newRenameFixture(t)
	running := edit.StartMCPServer(t, "parecode")
	counts := map[string]int{}
	for i := range *killCount {
		if i%20 == 0 {
			edit.measureDuration(running)
		}
		waitForTrigger := edit.newDelayTrigger(i)
		if i%5 == 0 { // The rename phase is short, and the most important to interrupt.
			waitForTrigger = edit.waitForFirstChange
		}
		acknowledged := edit.interruptEdit(syscall.SIGKILL, waitForTrigger)
		phase := edit.detectPhase()
		var searchOutput string
		if i%2 == 0 {
			searchOutput = running.MustCallTool(t, "ParecodeSearch", `{"pattern":"fetchUser|loadAccount"}`)
		} else {
			searchOutput = edit.MustRun(t, "parecode", "search", "fetchUser|loadAccount")
		}
		counts[phase+", "+edit.assertAtomic(acknowledged, fmt.Sprintf("kill %d, in phase %s", i, phase))]++
		assertContains(edit.t, searchOutput, "150 matches in 150 files")
	}
	edit.measureDuration(running)
	t.Logf("%d kills: %v", *killCount, counts)
}

func TestSearchRecoversWorkspaceRenamedAfterCrash(t *testing.T) {
	edit := newRenameFixture(t)
	acknowledged := edit.interruptEdit(syscall.SIGKILL, edit.waitForFirstChange)
	edit.requireNoError(os.Rename(edit.Dir, edit.Dir+"-renamed"))
	edit.Dir += "-renamed"
	assertContains(edit.t, edit.MustRun(t, "parecode", "search", "fetchUser|loadAccount"), "150 matches in 150 files")
	edit.assertAtomic(acknowledged, "after the search")
}

func TestEditNeedsNoRecoveryAfterTerminationSignal(t *testing.T) {
	edit := newRenameFixture(t)
	edit.measureDuration(edit.StartMCPServer(t, "parecode"))
	for i, waitForTrigger := range []func(<-chan struct{}){edit.waitForFirstChange, edit.newDelayTrigger(1), edit.newDelayTrigger(2)} {
		for _, signal := range []os.Signal{syscall.SIGTERM, syscall.SIGHUP} {
			edit.assertAtomic(edit.interruptEdit(signal, waitForTrigger), fmt.Sprint(signal, i))
		}
	}
}

func TestEditNeedsNoRecoveryAfterClientDisconnect(t *testing.T) {
	edit := newRenameFixture(t)
	server := edit.NewCommand(t, "parecode", "mcp")
	requests, inErr := server.StdinPipe()
	replies, outErr := server.StdoutPipe()
	edit.requireNoError(inErr, outErr, server.Start())
	send := func(id int, method, params string) {
		fmt.Fprintf(requests, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", id, method, params)
	}
	send(1, "initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}`)
	_, err := bufio.NewReader(replies).ReadString('\n')
	edit.requireNoError(err, replies.Close())
	send(2, "tools/call", `{"name":"ParecodeEdit","arguments":`+buildReplaceArguments(edit.oldWord, edit.newWord, ".")+"}")
	for waiting := true; waiting; time.Sleep(100 * time.Microsecond) {
		_, err := os.Stat(edit.getJournalPath("pending"))
		waiting = err != nil && !strings.HasPrefix(edit.ReadFile(t, "p0/f000.txt"), edit.newWord)
	}
	send(3, "ping", "{}") // The server writes the reply to a closed pipe.
	edit.requireNoError(requests.Close())
	_ = server.Wait()
	if !server.ProcessState.Exited() {
		t.Errorf("the server was killed: %v", server.ProcessState)
	}
	edit.assertAtomic(false, "after the server's end")
}
