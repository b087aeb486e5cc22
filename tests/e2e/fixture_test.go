package e2e

import (
	"cmp"
	"crypto/md5"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/parecode/parecode/adapters/code/userdirs"
	"github.com/parecode/parecode/adapters/tracker/sqlite"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/grouping"
	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/tests/fakes"
	"github.com/parecode/parecode/tests/harness"
)

func init() { fakes.RunFakeClient() }

const (
	brokenCart = "package cart\n\nfunc Average(total, items int) int {\n\treturn total / items\n}\n"
	fixedCart  = "package cart\n\nfunc Average(total, items int) int {\n\treturn total / max(items, 1)\n}\n"
)

// issueFixture is a user with a committed checkout and one issue, shop-1.
type issueFixture struct {
	harness.User
	tree    fakes.Worktree
	tracker *sqlite.Tracker
	project issue.Project
}

func newIssueFixture(t *testing.T) *issueFixture {
	f := &issueFixture{User: harness.NewUser(t, nil), tree: fakes.NewWorktree(t)}
	f.Dir = f.tree.Root()
	f.tree.WriteFile("cart/cart.go", brokenCart)
	f.tree.WriteFile("README.md", "# Shop\n")
	f.tree.WriteFile(".env", "STRIPE_KEY=hush-env\n")
	f.tree.WriteFile("vault/key.txt", "hush-vault\n")
	f.tree.WriteFile(".claude/settings.json", `{"permissions":{"deny":["Read(./vault/**)"]}}`)
	f.tree.CommitAll()

	f.openTracker(t)
	var err error
	f.project, err = f.tracker.AddProject(t.Context(), "shop")
	f.tree.RequireNoError(err)
	f.storeEvent(t, "integer divide by zero")
	return f
}

func (f *issueFixture) openTracker(t *testing.T) {
	var err error
	f.tracker, err = sqlite.Open(t.Context(), filepath.Join(userdirs.GetDataDirectory(f.Home, "parsemend"), "tracker.db"), 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = f.tracker.Close() })
}

// storeEvent adds an event to shop-1.
func (f *issueFixture) storeEvent(t *testing.T, message string) {
	f.tree.RequireNoError(f.tracker.StoreBatch(t.Context(), f.project, grouping.GroupBatch(event.Batch{Events: []event.Event{{
		ID: fmt.Sprintf("%x", md5.Sum([]byte(message))), Time: time.Now(),
		Exceptions: []event.Exception{{
			Type: "runtime.Error", Value: message,
			Frames: []event.Frame{{Path: "/srv/shop/cart/cart.go", Function: "Average", Line: 4, InApp: true}},
		}},
	}}})))
}

// startModelServer starts a mock Messages API and sets ANTHROPIC_BASE_URL to it.
func (f *issueFixture) startModelServer(t *testing.T, script ...fakes.Turn) *fakes.MessagesAPI {
	api := &fakes.MessagesAPI{Script: script}
	server := httptest.NewServer(api)
	t.Cleanup(server.Close)
	f.Env = append(f.Env, "ANTHROPIC_BASE_URL="+server.URL, "ANTHROPIC_API_KEY="+fakes.ModelKey)
	return api
}

// installFakeClient sets PATH to a directory with only git and the fake clients.
func (f *issueFixture) installFakeClient(t *testing.T, script fakes.ClientScript) fakes.Client {
	client := fakes.NewClient(t, script)
	git, err := exec.LookPath("git")
	f.tree.RequireNoError(cmp.Or(err, os.Symlink(git, filepath.Join(client.Directory, "git"))))
	name, value := client.Env()
	f.Env = append(f.Env, "PATH="+client.Directory, name+"="+value)
	return client
}

func (f *issueFixture) listPublishedRuns(t *testing.T) []issue.FixRun {
	runs, err := fakes.ListPublishedRuns(t.Context(), f.tracker)
	f.tree.RequireNoError(err)
	return runs
}

func (f *issueFixture) listRunFiles() []string {
	files, _ := filepath.Glob(f.tree.ResolvePath(".parsemend/run-*.json"))
	return files
}

func assertContains(t *testing.T, actual string, substrings ...string) {
	t.Helper()
	for _, expected := range substrings {
		if !strings.Contains(actual, expected) {
			t.Errorf("%q is not in:\n%s", expected, actual)
		}
	}
}

func assertNotContains(t *testing.T, actual string, substrings ...string) {
	t.Helper()
	for _, unexpected := range substrings {
		if strings.Contains(actual, unexpected) {
			t.Errorf("%q is in:\n%s", unexpected, actual)
		}
	}
}

// runExpectingFailure runs parsemend with args, asserts exit code 2 and returns
// stderr.
func (f *issueFixture) runExpectingFailure(t *testing.T, args ...string) string {
	t.Helper()
	result := f.Run(t, "", "parsemend", args...)
	if result.ExitCode != 2 {
		t.Errorf("%v: %+v", args, result)
	}
	return result.Stderr
}
