package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/parecode/parecode/domain/tracker/analysis"
	"github.com/parecode/parecode/tests/fakes"
)

var (
	analysisTurn = fakes.Turn{
		Text:  "## Root cause\nAn empty cart has no items.\x1b]0;title\a\n## Plan\n1. Guard the division.",
		Usage: analysis.Usage{Input: 300, CacheRead: 1000, Output: 40},
	}
	searchAverage = fakes.ModelCall{Tool: "ParecodeSearch", Arguments: `{"pattern":["Average","hush"]}`}
)

func TestAnalyzeReadsOnlyAllowedFilesAndRecordsResult(t *testing.T) {
	t.Parallel()
	f := newIssueFixture(t)
	f.tree.RequireNoError(os.WriteFile(f.Home+"/outside.txt", []byte("hush-outside"), 0o600))
	f.tree.RequireNoError(os.Symlink(".env", f.tree.ResolvePath("alias")))
	calls := []fakes.ModelCall{searchAverage, {Tool: "ParecodeEdit", Arguments: `{"edits":[{"file":"README.md","delete":true}]}`}}
	for _, file := range []string{"README.md", ".env", "alias", "vault/key.txt", f.Home + "/outside.txt"} {
		calls = append(calls, fakes.ModelCall{Tool: "ParecodeExpand", Arguments: fmt.Sprintf(`{"ranges":[%q]}`, file)})
	}
	api := f.startModelServer(t, fakes.Turn{Calls: calls, Usage: analysis.Usage{CacheWrite: 1000, Output: 60}}, analysisTurn)

	output := f.StartMCPServer(t, "parsemend").MustCallTool(t, "analyze_issue", `{"issue":"shop-1","model":"some-model"}`)
	assertContains(t, output, "Root cause\nAn empty cart", "Plan\n1. Guard", "some-model spent 2 turns", "2400 tokens (300 in, 1000 to the cache, 1000 from it, 100 out)", "Recorded in .parsemend/run-")
	assertNotContains(t, output, "\x1b", "\a")
	requests := api.Requests()
	if tools := fmt.Sprint(requests[0].Tools); tools != "[{ParecodeSearch} {ParecodeExpand}]" {
		t.Errorf("the tools are %s", tools)
	}
	assertContains(t, requests[0].Body, "integer divide by zero", "return total / items")
	assertContains(t, requests[1].Body, "1 match in 1 file", "# Shop", "there is no tool", "is an env file", "denied by the rule", "outside the workspace")
	assertNotContains(t, requests[1].Body, "hush-")

	f.tree.WriteFile(".parsemend/run-0.json", `{"version":1,"iss`)
	f.tree.WriteFile("cart/cart.go", fixedCart)
	assertContains(t, f.StartMCPServer(t, "parsemend").MustCallTool(t, "post_back", issueArguments), "with the analysis and 1 file", ".parsemend/run-0.json is damaged")
	if run := f.listPublishedRuns(t)[0]; run.Analysis.Plan != "1. Guard the division." || run.Analysis.Model != "some-model" {
		t.Errorf("published %+v", run.Analysis)
	}
}

func TestAnalyzeEnforcesEachLimit(t *testing.T) {
	t.Parallel()
	repeatingTurn := analysisTurn
	repeatingTurn.Calls = []fakes.ModelCall{searchAverage}
	repeatingTurn.Usage = analysis.Usage{Input: 10_000}
	for flag, expected := range map[string]string{"--max-turns=3": "The turn limit", "--max-tokens=50000": "The token limit"} {
		f := newIssueFixture(t)
		api := f.startModelServer(t, repeatingTurn)
		assertContains(t, f.MustRun(t, "parsemend", "analyze", "shop-1", flag), "An empty cart", expected, "spent 3 turns")
		if last := api.Requests()[2]; last.ToolChoice.Type != "none" {
			t.Errorf("%s: the last request allows %q", flag, last.ToolChoice.Type)
		}
	}
	f := newIssueFixture(t)
	f.startModelServer(t, fakes.Turn{Hang: true})
	assertContains(t, f.runExpectingFailure(t, "analyze", "shop-1", "--timeout=200ms"), "time limit of 200ms", "Nothing was recorded")
	assertContains(t, f.runExpectingFailure(t, "analyze", "shop-1", "--max-tokens=600"), "is too low for an answer", "Nothing was recorded.\n")
}

func TestAnalyzeFailureNamesNextStepAndKeepsEarlierRun(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		turn          fakes.Turn
		key, expected string
	}{
		"no key":                {expected: "Run `parsemend key set`, or set ANTHROPIC_API_KEY"},
		"a refused key":         {key: "expired", expected: "refused the key (401 Unauthorized). Put a valid one"},
		"a rate limit":          {fakes.Turn{Status: 429}, fakes.ModelKey, "rate limit (429 Too Many Requests). Try again in"},
		"overload":              {fakes.Turn{Status: 529}, fakes.ModelKey, "overloaded or failing (529 Overloaded). Try again"},
		"an interrupted stream": {fakes.Turn{Text: "## Root cause\nHalf a", Disconnect: true}, fakes.ModelKey, "ended before message_stop. Check the network"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newIssueFixture(t)
			f.startModelServer(t, analysisTurn, c.turn)
			f.MustRun(t, "parsemend", "analyze", "shop-1", "--skip-plan")
			f.Env = append(f.Env, "ANTHROPIC_API_KEY="+c.key)
			reply := f.StartMCPServer(t, "parsemend").CallTool(t, "analyze_issue", issueArguments)
			assertContains(t, reply.Text, c.expected)
			if !reply.IsError || len(f.listRunFiles()) != 1 {
				t.Errorf("got %+v, and the files %v", reply, f.listRunFiles())
			}
			assertContains(t, f.MustRun(t, "parsemend", "publish", "shop-1"), "with the analysis")
		})
	}
}

func TestAnalyzeReportsProgressAndStopsWhenCancelled(t *testing.T) {
	t.Parallel()
	f := newIssueFixture(t)
	api := f.startModelServer(t, fakes.Turn{Calls: []fakes.ModelCall{searchAverage}}, fakes.Turn{Hang: true})
	hangs := make(chan struct{}, 2)
	api.HangEvents = hangs
	progressMessages := make(chan string, 10)
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) {
			progressMessages <- r.Params.Message
		},
	})
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: f.NewCommand(t, "parsemend", "mcp")}, nil)
	f.tree.RequireNoError(err)
	defer session.Close()

	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		<-hangs
		cancel()
	}()
	call := &mcp.CallToolParams{Name: "analyze_issue", Arguments: json.RawMessage(issueArguments)}
	call.SetProgressToken("p")
	if result, err := session.CallTool(ctx, call); err == nil {
		t.Fatalf("got %+v", result.Content[0])
	}
	assertContains(t, <-progressMessages+<-progressMessages+<-progressMessages, "Turn 1 of at most", "ParecodeSearch {", "Turn 2 of at most")
	<-hangs // the server, still running, has dropped its request
	if files := f.listRunFiles(); len(files) > 0 {
		t.Errorf("recorded %v", files)
	}
}

func TestAnalyzeUsesStoredKeyUntilRemoved(t *testing.T) {
	t.Parallel()
	f := newIssueFixture(t)
	f.startModelServer(t, analysisTurn)
	f.Env = append(f.Env, "ANTHROPIC_API_KEY=")
	if result := f.Run(t, "\ufeff"+fakes.ModelKey+"\r\n", "parsemend", "key", "set"); result.ExitCode != 0 {
		t.Fatal(result)
	}
	assertContains(t, f.MustRun(t, "parsemend", "analyze", "shop-1"), "An empty cart")
	assertContains(t, f.MustRun(t, "parsemend", "key", "remove")+f.MustRun(t, "parsemend", "key", "remove"), "Removed the key", "No key is stored")
	assertContains(t, f.runExpectingFailure(t, "analyze", "shop-1"), "needs an Anthropic API key")
}
