package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/parecode/parecode/tests/fakes"
)

var fixCartScript = fakes.ClientScript{
	Writes: map[string]string{"cart/cart.go": "// Mine.\n" + fixedCart, "cart/cart_test.go": "package cart // \x1b[2J\n"},
	Output: "Guard the empty cart",
}

func TestFixRecordsExecutorChangesAndPublishesOnRequest(t *testing.T) {
	t.Parallel()
	for _, executor := range []string{"claude", "codex"} {
		t.Run(executor, func(t *testing.T) {
			t.Parallel()
			f := newIssueFixture(t)
			client := f.installFakeClient(t, fixCartScript)
			f.tree.WriteFile("README.md", "# Staged\n")
			f.tree.StageFile("README.md")
			f.tree.WriteFile("cart/cart.go", "// Mine.\n"+brokenCart)
			f.tree.WriteFile("notes.txt", "untracked\n")
			index := f.tree.ReadFile(".git/index")

			output := f.MustRun(t, "parsemend", "fix", "shop-1", "--executor", executor)
			assertContains(t, output, "+\treturn total / max(items, 1)", executor+" changed 2 files: cart/cart.go +1 -1, cart/cart_test.go +1 -0", "Not published")
			assertNotContains(t, output, "README", "notes.txt", "Mine", "\x1b")
			run, _ := client.ReadInvocation()
			assertContains(t, run.Prompt, "integer divide by zero")
			assertNotContains(t, run.Prompt, "Empty:", "call again")
			assertNotContains(t, strings.Join(run.Args, " "), "divide")
			if f.tree.ReadFile(".git/index") != index || f.tree.ReadFile("notes.txt") == "" || len(f.listPublishedRuns(t)) > 0 {
				t.Error("the run touched the index or earlier work, or was published")
			}

			assertNotContains(t, f.tree.RunGit("status", "--porcelain"), ".parsemend")

			f.tree.CommitAll()
			assertContains(t, f.MustRun(t, "parsemend", "publish", "shop-1"), "Published", "2 files")
			assertContains(t, f.MustRun(t, "parsemend", "publish", "shop-1"), "Not posted again")
			if runs := f.listPublishedRuns(t); len(runs) != 1 || runs[0].Executor != executor || runs[0].Summary != fixCartScript.Output {
				t.Errorf("published %+v", runs)
			}
		})
	}
}

func TestFixAlwaysPassesWorkspaceSandboxToCodex(t *testing.T) {
	t.Parallel()
	f := newIssueFixture(t)
	f.tree.RunGit("rm", "--quiet", "-r", ".env", "vault")
	runCodexAndGetArgs := func() string {
		client := f.installFakeClient(t, fixCartScript)
		f.tree.RunGit("restore", ".")
		f.MustRun(t, "parsemend", "fix", "shop-1", "--executor", "codex")
		run, _ := client.ReadInvocation()
		return strings.Join(run.Args, " ")
	}
	plain := runCodexAndGetArgs()
	assertContains(t, plain, "--sandbox workspace-write", "network_access=false")
	assertNotContains(t, plain, "permissions")

	f.Run(t, "hush-stored", "parsemend", "key", "set")
	withKey := runCodexAndGetArgs()
	f.MustRun(t, "parsemend", "key", "remove")
	f.tree.WriteFile("cart/.env", "A=1\n")
	for _, guarded := range []string{withKey, runCodexAndGetArgs()} {
		assertContains(t, guarded, "-c sandbox_mode=workspace-write", "network_access=false", "default_permissions=parsemend")
		assertNotContains(t, guarded, "--sandbox") // it would override the profile
	}
}

func TestFixUsesAndPublishesAnEarlierAnalysis(t *testing.T) {
	t.Parallel()
	f := newIssueFixture(t)
	f.startModelServer(t, analysisTurn)
	client := f.installFakeClient(t, fixCartScript)
	f.MustRun(t, "parsemend", "analyze", "shop-1")
	assertContains(t, f.MustRun(t, "parsemend", "fix", "shop-1", "--publish"), "Published", "the analysis and 2 files")
	run, _ := client.ReadInvocation()
	assertContains(t, run.Prompt, "\n> 1. Guard the division.")
	assertContains(t, run.Settings, "Read(/"+f.tree.ResolvePath("vault")+")")
}

func TestFixFailureReportsReasonAndPublishesNothing(t *testing.T) {
	t.Parallel()
	for expected, c := range map[string]struct {
		executor string
		fakes.ClientScript
	}{
		"claude is not on the PATH. Install it":     {"claude", fakes.ClientScript{Missing: true}},
		"Run `claude auth login`":                   {"claude", fakes.ClientScript{LoggedOut: true}},
		"Run `codex login`":                         {"codex", fakes.ClientScript{LoggedOut: true}},
		"It was refused: Edit a.go\nIt said: Done.": {"claude", fakes.ClientScript{DeniedPaths: []string{"a.go"}, Output: "Done."}},
		"codex changed nothing":                     {"codex", fakes.ClientScript{Writes: map[string]string{"cart/cart.go": brokenCart}}},
		"codex failed: out of memory":               {"codex", fakes.ClientScript{Writes: fixCartScript.Writes, Crash: true}},
	} {
		f := newIssueFixture(t)
		f.installFakeClient(t, c.ClientScript)
		f.tree.WriteFile("README.md", "# An earlier change is no fix\n")
		assertContains(t, f.runExpectingFailure(t, "fix", "shop-1", "--publish", "--executor", c.executor), expected)
		if runs := f.listPublishedRuns(t); len(runs) > 0 {
			t.Errorf("published %+v", runs)
		}
	}
}

func TestFixStartsNoClientIfRunCannotBeRecorded(t *testing.T) {
	t.Parallel()
	f := newIssueFixture(t)
	client := f.installFakeClient(t, fixCartScript)
	f.tree.RequireNoError(os.Symlink(f.Home, f.tree.ResolvePath(".parsemend")))
	assertContains(t, f.runExpectingFailure(t, "fix", "shop-1"), "is a symlink", "Remove the link")
	assertContains(t, f.runExpectingFailure(t, "fix", "shop-1", "--cwd", t.TempDir()), "is not in a git repository")
	if run, ran := client.ReadInvocation(); ran {
		t.Errorf("ran %v", run.Args)
	}
}

func TestFixRecordsChangesWhenInterrupted(t *testing.T) {
	t.Parallel()
	f := newIssueFixture(t)
	client := f.installFakeClient(t, fakes.ClientScript{Writes: fixCartScript.Writes, Hang: true})
	var output strings.Builder
	cmd := f.NewCommand(t, "parsemend", "fix", "shop-1", "--publish")
	cmd.Stdout = &output
	cmd.Stderr = &output
	f.tree.RequireNoError(cmd.Start())
	for range 6000 {
		if _, ran := client.ReadInvocation(); ran {
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	f.tree.RequireNoError(cmd.Process.Signal(os.Interrupt))
	assertContains(t, fmt.Sprint(cmd.Wait(), output.String()), "exit status 2", "claude was interrupted", "changed 2 files", "Recorded in")
	if runs := f.listPublishedRuns(t); len(runs) > 0 {
		t.Errorf("published %+v", runs)
	}
}

func TestPublishFailsIfNewestRunIsCorrupt(t *testing.T) {
	t.Parallel()
	f := newIssueFixture(t)
	if result := f.Run(t, "", "parsemend", "publish", "shop-1"); result.ExitCode != 1 || !strings.HasPrefix(result.Stdout, "Nothing to publish") {
		t.Errorf("with no run: %+v", result)
	}
	f.installFakeClient(t, fixCartScript)
	f.MustRun(t, "parsemend", "fix", "shop-1")
	f.installFakeClient(t, fakes.ClientScript{Writes: map[string]string{"README.md": "# Second\n"}})
	f.MustRun(t, "parsemend", "fix", "shop-1")

	newest := f.listRunFiles()[1]
	f.tree.RequireNoError(os.Truncate(newest, 100))
	assertContains(t, f.runExpectingFailure(t, "publish", "shop-1"), "Nothing was published", "is damaged", "Restore or delete it")
	f.tree.RequireNoError(os.Remove(newest))
	assertContains(t, f.MustRun(t, "parsemend", "publish", "shop-1"), "2 files: cart/cart.go")
}

func TestFixBacksUpOverwrittenChangesWithoutPublishingThem(t *testing.T) {
	t.Parallel()
	f := newIssueFixture(t)
	f.installFakeClient(t, fakes.ClientScript{Writes: map[string]string{"cart/cart.go": fixedCart}})
	f.tree.WriteFile("cart/cart.go", "// Mine.\n"+brokenCart)
	output := f.MustRun(t, "parsemend", "fix", "shop-1", "--publish")
	assertContains(t, output, "It touched your uncommitted work in: cart/cart.go", "Published")
	assertNotContains(t, fmt.Sprint(f.listPublishedRuns(t)), "Mine")
	_, backupPath, _ := strings.Cut(output, "Copies from before the run: ")
	backupPath, _, _ = strings.Cut(backupPath, "\n")
	if f.tree.ReadFile(backupPath) != "// Mine.\n"+brokenCart {
		t.Errorf("the backup is %q", f.tree.ReadFile(backupPath))
	}
	if status := f.tree.RunGit("status", "--porcelain"); status != " M cart/cart.go\n" {
		t.Errorf("git status is %q", status)
	}
}
