package e2e

import (
	"fmt"
	"os"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/parecode/parecode/tests/fakes"
	"github.com/parecode/parecode/tests/harness"
)

const issueArguments = `{"issue":"shop-1"}`

func TestPostBackPublishesTheDiffOnceAndNoSecret(t *testing.T) {
	t.Parallel()
	f := newIssueFixture(t)
	server := f.StartMCPServer(t, "parsemend")
	assertContains(t, server.MustCallTool(t, "post_back", issueArguments), "Nothing to publish")

	f.tree.WriteFile("cart/cart.go", fixedCart)
	f.tree.WriteFile("cart/cart_test.go", "package cart\n")
	f.tree.WriteFile("vault/key.txt", "hush-rotated\n")
	f.tree.RunGit("mv", ".env", "settings.txt")
	f.tree.WriteFile("settings.txt", "# Settings, which were in another file until today\nSTRIPE_KEY=hush-env\nCOLOUR=blue\n")
	assertContains(t, server.MustCallTool(t, "post_back", `{"issue":"SHOP-1","summary":"Guard the empty cart"}`),
		"to shop-1, with 1 file: cart/cart.go +1 -1", "secrets): .env", "denied one): settings.txt", "deny rule): vault/key.txt", "fix): cart/cart_test.go")

	var retries sync.WaitGroup
	for _, retry := range []harness.MCPServer{server, server, f.StartMCPServer(t, "parsemend")} {
		retries.Go(func() {
			reply, _ := retry.TryCallTool(t, "post_back", `{"issue":"shop-1","summary":"In other words"}`)
			assertContains(t, reply.Text, "Not posted again")
		})
	}
	retries.Wait()
	runs := f.listPublishedRuns(t)
	if len(runs) != 1 || runs[0].Executor != "" || runs[0].Summary != "Guard the empty cart" || runs[0].Diffs[0].Patch != f.tree.RunGit("diff", "HEAD", "--", "cart") {
		t.Fatalf("published %+v", runs)
	}
	recorded, err := os.ReadFile(f.listRunFiles()[0])
	f.tree.RequireNoError(err)
	assertNotContains(t, fmt.Sprint(runs)+string(recorded), "hush")
}

func TestPostBackCoversOnlyTheClientsRoot(t *testing.T) {
	t.Parallel()
	f := newIssueFixture(t)
	f.tree.WriteFile("cart/cart.go", fixedCart)
	f.tree.WriteFile("README.md", "# Elsewhere\n")
	f.Dir = f.Home
	server := f.StartMCPServer(t, "parsemend")
	server.Client.AddRoots(&mcp.Root{URI: "file://" + f.tree.ResolvePath("cart")}) //nolint:staticcheck // clients still send roots
	assertContains(t, server.MustCallTool(t, "post_back", issueArguments), "1 file: cart/cart.go", "(outside the root): README.md")
}

func TestPostBackNeedsARepositoryWithACommit(t *testing.T) {
	t.Parallel()
	f := newIssueFixture(t)
	for directory, expected := range map[string]string{t.TempDir(): "is not in a git repository", fakes.NewWorktree(t).Root(): "has no commit yet"} {
		reply := f.StartMCPServer(t, "parsemend", "--cwd", directory).CallTool(t, "post_back", issueArguments)
		assertContains(t, reply.Text, expected)
		if !reply.IsError {
			t.Errorf("%s is no error", reply.Text)
		}
	}
}
