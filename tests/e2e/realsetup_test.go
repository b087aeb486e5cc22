package e2e

import (
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parecode/parecode/tests/fakes"
	"github.com/parecode/parecode/tests/harness"
)

func TestRealCodexSearchesWithoutApprovalAndEditsWithIt(t *testing.T) {
	codex, env := requireRealClient(t, "codex")
	const config, source = "../home/.codex/config.toml", "func Old() {}\n"
	for approval, expected := range map[string]string{
		"": source,
		"[mcp_servers.parecode.tools.ParecodeEdit]\napproval_mode = \"approve\"\n": "func New() {}\n",
	} {
		api := &fakes.ResponsesAPI{Script: []fakes.Turn{{Calls: []fakes.ModelCall{{Tool: "exec", Arguments: `
			text(await tools.mcp__parecode__ParecodeSearch({pattern: "Old"}));
			text(await tools.mcp__parecode__ParecodeExpand({ranges: ["a.txt"]}));
			text(await tools.mcp__parecode__ParecodeEdit({edits: [{file: "a.txt", oldString: "Old", newString: "New"}]}))`}}}, {Text: "Done."}}}
		server := httptest.NewServer(api)
		t.Cleanup(server.Close)
		provider := fmt.Sprintf("model_provider = 'scripted'\nmodel_providers.scripted = {name = 'scripted', base_url = %q}\n", server.URL)
		user := harness.NewUser(t, map[string]string{"a.txt": source, config: provider})
		user.Env = env
		user.MustRun(t, "parecode", "init", "--client", "codex")
		user.WriteFile(t, config, user.ReadFile(t, config)+"\n"+approval)

		user.MustRun(t, codex, "exec", "--sandbox", "read-only", "--skip-git-repo-check", "--ephemeral", "Rename Old.")
		assertContains(t, api.LastRequestBody(), "mcp__parecode: Prefer", "1 match in 1 file", "1 line ~")
		if actual := user.ReadFile(t, "a.txt"); actual != expected {
			t.Errorf("with %q the file contains %q", approval, actual)
		}
		user.MustRun(t, "parecode", "init", "--client", "codex", "--remove")
		assertNotContains(t, user.ReadFile(t, config), "parecode")
	}
}

func TestRealClaudeLoadsPluginAndPreservesSettings(t *testing.T) {
	claude, env := requireRealClient(t, "claude")
	// Were claude to save this, it would drop the rule that it cannot parse.
	const userSettings = "{\r\n\t\"permissions\": {\"deny\": [\"Bash((\"]}\r\n}"
	for scope, settings := range map[string]string{"user": "../home/.claude/settings.json", "local": ".claude/settings.local.json"} {
		api := &fakes.MessagesAPI{Script: []fakes.Turn{
			{Calls: []fakes.ModelCall{newModelCall("mcp__parecode__ParecodeSearch", map[string]string{"pattern": "needle"})}}, {Text: "Done."},
		}}
		server := httptest.NewServer(api)
		t.Cleanup(server.Close)
		user := harness.NewUser(t, map[string]string{"a.txt": "a needle\n", settings: userSettings})
		user.Env = append([]string{"ANTHROPIC_API_KEY=" + fakes.ModelKey, "ANTHROPIC_BASE_URL=" + server.URL}, env...)
		if err := os.Link(filepath.Join(user.Dir, settings), filepath.Join(user.Dir, "linked.json")); err != nil {
			t.Fatal(err)
		}
		user.MustRun(t, "parecode", "init", "--with-plugin", "--scope", scope)
		if linked := user.ReadFile(t, "linked.json"); linked != user.ReadFile(t, settings) || !strings.Contains(linked, "Bash((") {
			t.Errorf("%s: the other link contains %s", scope, linked)
		}
		assertContains(t, user.MustRun(t, "parecode", "doctor"), "ok        plugin", "No problems.")

		user.MustRun(t, claude, "-p", "Find the needle.")
		requests := api.Requests()
		assertContains(t, requests[len(requests)-1].Body, "parecode-explore:explorer", "Use the Parecode tools", "1:a needle")

		assertNotContains(t, user.MustRun(t, "parecode", "init", "--remove", "--scope", scope), "warning")
		assertNotContains(t, user.MustRun(t, claude, "plugin", "list"), "parecode")
		if actual := user.ReadFile(t, settings); actual != userSettings {
			t.Errorf("%s: the settings contain %q", scope, actual)
		}
	}
}
