package e2e

import (
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/parecode/parecode/tests/fakes"
	"github.com/parecode/parecode/tests/harness"
)

// accessScenario is a configuration and the paths to read and edit under it.
// Paths are relative to the project; the home directory is ../home.
type accessScenario struct {
	// files are written before the run. $ROOT is the project's parent.
	files map[string]string
	// trusted is the directory whose trust dialog was accepted, if any.
	trusted string
	// start is the client's working directory, if it is not the project.
	start string
	// paths is separated by whitespace.
	paths string
	// stricter lists, as "read:PATH" or "edit:PATH", what only parecode refuses.
	stricter string
}

const (
	userSettings    = "../home/.claude/settings.json"
	projectSettings = ".claude/settings.json"
	localSettings   = ".claude/settings.local.json"
)

func formatPermissions(deny, ask, directories string) string {
	settings, _ := json.Marshal(map[string]map[string][]string{"permissions": {
		"deny": strings.Fields(deny), "ask": strings.Fields(ask), "additionalDirectories": strings.Fields(directories),
	}})
	return string(settings)
}

var directoryGrants = map[string]string{
	userSettings:    formatPermissions("", "", "$ROOT/user"),
	projectSettings: formatPermissions("Read(secret)", "", "$ROOT/shared"),
	localSettings:   formatPermissions("", "", "$ROOT/local"),
}

const grantedPaths = "a ../user/a ../shared/a ../local/a ../other/a ../user/secret ../worktree/a"

var accessScenarios = map[string]accessScenario{
	"anchors": {
		files: map[string]string{
			userSettings: formatPermissions("Read(/user) Read(*.pem) Read(~/keys/**)", "Read(./u-ask/**)", "~"),
			projectSettings: formatPermissions(
				"Read(./.env) Read(./secrets/**) Read(keys/*) Read(/top/**) Read(/$ROOT/project/abs) Read(build/) Read(a/b/**) "+
					"Read(**/deep/*.json) Read(*.{key,crt}) Read(app/[id]/**) Edit(gen/**) Write(written)",
				"Read(./credentials/**) Edit(*.sql)", ""),
			localSettings: formatPermissions("Read(/local) Edit(./frozen)", "Edit(/l-ask/**)", ""),
		},
		paths: `plain user x/y.pem ../home/keys/id ../home/notes x/u-ask/a .env x/.env .env.local secrets/a x/secrets/a SECRETS/b keys/a x/keys/a
			top/a x/top/a abs x/build/a a/b/c x/a/b/c x/deep/a.json a.key a.{key,crt} app/[id]/a app/i/a gen/a x/gen/a written
			credentials/a x/credentials/a x/a.sql local x/local x/frozen l-ask/a x/l-ask/a`,
		stricter: "read:a.key edit:a.key read:app/[id]/a edit:app/[id]/a edit:written",
	},
	"negation": {
		files: map[string]string{
			userSettings: formatPermissions("Read(*.user)", "", ""),
			projectSettings: formatPermissions(
				"Read(.env*) Read(!.env.example) Read(!early.one) Read(*.one) Read(*.two) Read(!a*.two) Read(ab.two) Read(vault/**) Read(!vault/open) "+
					"Read(keys/*) Read(!keys/public) Read(/*.top) Read(!a.top) Read(!a.user) Read(*.three) Edit(!a.three) Read(*.four) Read(!./a.four) "+
					"Read(!/b.four) Read(!open/**) Read(!{c,d}.four) Read(!e.four/) Edit(*.lock) Edit(!a.lock) Read(*.five)",
				"Read(*.ask) Read(!a.ask) Read(!a.five)", ""),
			localSettings: formatPermissions("Read(!b.five)", "", ""),
		},
		paths: `.env .env.example x/.env.example .ENV.EXAMPLE early.one aa.two ab.two b.two vault/open keys/public keys/private a.top a.user a.three
			a.four b.four x/b.four open/f.four c.four e.four a.lock b.lock a.ask b.ask a.five b.five`,
	},
	"protected": {
		paths: `.git/x .config/git/x .vscode/x .idea/x .husky/x .cargo/x .devcontainer/x .yarn/x .mvn/x x/.husky/x .HUSKY/y
			.claude/hooks/x .claude/agents/x .claude/skills/x .claude/commands/x .claude/x .claude/worktrees/w/x .claude/worktrees/w/.claude/x
			x/.gitconfig x/.gitmodules .bashrc .bash_profile .bash_login .bash_aliases .bash_logout .zshrc .zprofile .zshenv .zlogin .zlogout .profile .envrc
			.npmrc .yarnrc .yarnrc.yml .pnp.cjs .pnp.loader.mjs .pnpmfile.cjs x/bunfig.toml x/.bunfig.toml .bazelrc .bazelversion .bazeliskrc
			.pre-commit-config.yaml lefthook.yml lefthook.yaml .lefthook.yml .lefthook.yaml x/gradle-wrapper.properties x/maven-wrapper.properties
			.devcontainer.json .ripgreprc pyrightconfig.json x/.mcp.json x/.claude.json .codex/hooks.json .codex/rules/x .codex/config.toml
			.gitignore .gitattributes .github/workflows/x Makefile package.json x/CLAUDE.md
			lefthook-local.yml lefthook.toml lefthook.json .lefthook.jsonc .lefthook/x .lefthook-local/x .config/lefthook.yml .config/lefthook/x
			.config/lefthook-local/x .pre-commit-config.yml prek.toml .pnpmfile.mjs .pnp.js .pnp.data.json .docker/config.json
			.docker/x .docker/cli-plugins/x .docker/Dockerfile .docker/contexts/x .docker/daemon.json .githooks/x mise.toml .env`,
		stricter: "edit:.codex/hooks.json edit:.codex/rules/x edit:.codex/config.toml",
	},
	"untrusted":        {files: directoryGrants, paths: grantedPaths},
	"trusted":          {files: directoryGrants, trusted: ".", paths: grantedPaths},
	"trusted ancestor": {files: directoryGrants, trusted: "..", paths: grantedPaths},
	"subdirectory":     {files: directoryGrants, trusted: ".", start: "x", paths: "x/a x/secret a ../shared/a ../local/a", stricter: "read:x/secret edit:x/secret"},
}

// TestRealClaudeIsNeverStricterThanParecode makes each call twice in one session
// of the real client, with its native tool and with parecode's. A headless
// client refuses whatever it would ask about.
func TestRealClaudeIsNeverStricterThanParecode(t *testing.T) {
	claude, env := requireRealClient(t, "claude")
	for name, scenario := range accessScenarios {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			user := scenario.createUser(t)
			labels, calls := scenario.buildCalls(user.Dir)
			api := &fakes.MessagesAPI{Script: []fakes.Turn{{Calls: calls}, {Text: "Done."}}}
			server := httptest.NewServer(api)
			defer server.Close()
			user.Env = append(slices.Clone(env), "ANTHROPIC_BASE_URL="+server.URL, "ANTHROPIC_API_KEY="+fakes.ModelKey)
			user.Dir = filepath.Join(user.Dir, scenario.start)
			servers := fmt.Sprintf(`{"mcpServers":{"parecode":{"command":%q,"args":["mcp"]}}}`, harness.BuildBinary(t, "parecode"))
			result := user.Run(t, "Go.", claude, "-p", "--output-format", "stream-json", "--verbose", "--no-session-persistence",
				"--permission-mode", "acceptEdits", "--allowedTools", "mcp__parecode", "--mcp-config", servers)
			isAllowed := parseCallOutcomes(result.Stdout)
			if len(isAllowed) != len(calls) {
				t.Fatalf("%d results for %d calls: %+v", len(isAllowed), len(calls), result)
			}
			for i, label := range labels {
				native := isAllowed[2*i]
				expected := native && !slices.Contains(strings.Fields(scenario.stricter), label)
				if actual := isAllowed[2*i+1]; actual != expected {
					t.Errorf("%s: the client allows it: %t, parecode: %t", label, native, actual)
				}
			}
			t.Logf("%d pairs of calls", len(labels))
		})
	}
}

// createUser creates a repository with a linked worktree, and the files of s.
func (s accessScenario) createUser(t *testing.T) harness.User {
	user := harness.NewUser(t, nil)
	user.MustRun(t, "git", "init", "--quiet")
	user.MustRun(t, "git", "-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "--quiet", "--allow-empty", "--message", "a")
	user.MustRun(t, "git", "worktree", "add", "--quiet", "../worktree")
	for name, content := range s.files {
		user.WriteFile(t, name, strings.ReplaceAll(content, "$ROOT", filepath.Dir(user.Dir)))
	}
	for path := range strings.FieldsSeq(s.paths) {
		user.WriteFile(t, path, "native\nparecode\n")
	}
	if s.trusted != "" {
		user.WriteFile(t, "../home/.claude.json", fmt.Sprintf(`{"projects":{%q:{"hasTrustDialogAccepted":true}}}`, filepath.Join(user.Dir, s.trusted)))
	}
	return user
}

// buildCalls returns two calls for each label: the native one, then parecode's.
func (s accessScenario) buildCalls(project string) (labels []string, calls []fakes.ModelCall) {
	for name := range strings.FieldsSeq(s.paths) {
		path := filepath.Join(project, name)
		labels = append(labels, "read:"+name)
		calls = append(calls,
			newModelCall("Read", map[string]string{"file_path": path}),
			fakes.ModelCall{Tool: "mcp__parecode__ParecodeExpand", Arguments: fmt.Sprintf(`{"ranges":[%q]}`, path)})
	}
	for name := range strings.FieldsSeq(s.paths) {
		path := filepath.Join(project, name)
		labels = append(labels, "edit:"+name)
		calls = append(calls,
			newModelCall("Edit", map[string]string{"file_path": path, "old_string": "native", "new_string": "edited"}),
			fakes.ModelCall{Tool: "mcp__parecode__ParecodeEdit", Arguments: fmt.Sprintf(`{"edits":[{"file":%q,"oldString":"parecode","newString":"edited"}]}`, path)})
	}
	return labels, calls
}

// parseCallOutcomes returns, in call order, whether each tool call in stream,
// the output of --output-format stream-json, succeeded.
func parseCallOutcomes(stream string) (isAllowed []bool) {
	var callIDs []string
	outcomeByID := map[string]bool{}
	for line := range strings.Lines(stream) {
		var event struct {
			Message struct {
				Content []struct {
					Type, ID string
					CallID   string `json:"tool_use_id"`
					IsError  bool   `json:"is_error"`
				}
			}
		}
		_ = json.Unmarshal([]byte(line), &event) // Other events have other shapes.
		for _, block := range event.Message.Content {
			switch block.Type {
			case "tool_use":
				callIDs = append(callIDs, block.ID)
			case "tool_result":
				outcomeByID[block.CallID] = !block.IsError
			}
		}
	}
	for _, id := range callIDs {
		if outcome, ok := outcomeByID[id]; ok {
			isAllowed = append(isAllowed, outcome)
		}
	}
	return isAllowed
}
