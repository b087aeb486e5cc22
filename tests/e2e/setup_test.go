//go:build unix

package e2e

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/parecode/parecode/adapters/code/userdirs"
	"github.com/parecode/parecode/domain/client/install"
	"github.com/parecode/parecode/domain/client/settings"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/tests/harness"
)

const (
	homeSettings = "../home/.claude/settings.json"
	homeState    = "../home/.claude.json"
	homeCodex    = "../home/.codex/config.toml"
)

// setupFixture is a user whose PATH contains only parecode and a fake claude, in a
// directory whose name needs shell quoting.
type setupFixture struct {
	*testing.T
	harness.User
	binDirectory string
}

func newSetupFixture(t *testing.T, files map[string]string) setupFixture {
	t.Parallel()
	f := setupFixture{T: t, User: harness.NewUser(t, files)}
	f.binDirectory = filepath.Join(filepath.Dir(f.Home), `it's "my" $bin`)
	f.Env = []string{"PATH=" + f.binDirectory}
	f.requireNoError(os.Mkdir(f.binDirectory, 0o755))
	f.linkProgram("parecode", harness.BuildBinary(t, "parecode"))
	f.linkProgram("claude", harness.BuildBinary(t, "fake-claude"))
	return f
}

func (f setupFixture) requireNoError(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f setupFixture) linkProgram(name, program string) {
	f.requireNoError(os.Symlink(program, filepath.Join(f.binDirectory, name)))
}

// assertRun runs parecode with args, asserts its exit status and that its output
// contains substrings, and returns the output.
func (f setupFixture) assertRun(status int, args string, substrings ...string) string {
	f.Helper()
	actual := f.User.Run(f.T, "", "parecode", strings.Fields(args)...)
	output := actual.Stdout + actual.Stderr
	for _, substring := range append(substrings, "") {
		if actual.ExitCode != status || !strings.Contains(output, substring) {
			f.Fatalf("parecode %s: expected status %d and %q, got %d:\n%s", args, status, substring, actual.ExitCode, output)
		}
	}
	return output
}

// snapshotFiles returns every file in the home and project directories, except
// claude's own state.
func (f setupFixture) snapshotFiles() map[string]string {
	files := map[string]string{}
	f.requireNoError(filepath.WalkDir(filepath.Dir(f.Home), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case path == f.binDirectory, path == filepath.Join(f.Home, ".claude", "plugins"):
			return fs.SkipDir
		case entry.Type() == fs.ModeSymlink:
			files[path], err = os.Readlink(path)
		case !entry.IsDir() && entry.Name() != ".claude.json":
			content, _ := os.ReadFile(path)
			info, _ := entry.Info()
			files[path] = info.Mode().String() + " " + string(content)
		case strings.HasPrefix(path, f.Dir):
			files[path] = "directory"
		}
		return err
	}))
	return files
}

func (f setupFixture) assertUnchanged(before map[string]string) {
	f.Helper()
	if diff := cmp.Diff(before, f.snapshotFiles()); diff != "" {
		f.Errorf("files differ (-before +now):\n%s", diff)
	}
}

func TestInitIsIdempotentAndRemoveRestoresEveryByte(t *testing.T) {
	const userSettings = "\ufeff{\r\n\t\"model\": \"opus\",\r\n\t\"permissions\": {\"allow\": [\"Bash(ls)\"]},\r\n\t\"hooks\": { }\r\n}"
	for name, c := range map[string]struct {
		flags string
		files map[string]string
	}{
		"a new home":          {},
		"an empty file":       {"", map[string]string{homeSettings: ""}},
		"a file from Windows": {"", map[string]string{homeSettings: userSettings}},
		"UTF-16":              {"", map[string]string{homeSettings: string(text.UTF16LE.Encode([]byte(`{"env":{"NAME":"Zoë"}}`)))}},
		"a new project":       {"--scope project", nil},
		"a project": {"--scope project", map[string]string{
			".mcp.json": `{"mcpServers":{"db":{"command":"db"}}}`, ".claude/settings.json": userSettings, ".claude/settings.local.json": "{ }\n",
		}},
		"local":           {"--scope local", nil},
		"a new Codex":     {"--client codex", nil},
		"Codex":           {"--client codex", map[string]string{homeCodex: "# mine\r\nmodel = 'a'\r\n\r\n[mcp_servers.db]\r\ncommand = 'db'"}},
		"a Codex project": {"--client codex --scope project", nil},
	} {
		t.Run(name, func(t *testing.T) {
			f := newSetupFixture(t, c.files)
			before := f.snapshotFiles()
			f.assertRun(1, "doctor", "not registered", "Fix: parecode init")
			f.assertRun(0, "init --print "+c.flags, "mcp")
			f.assertUnchanged(before)

			if output := f.assertRun(0, "init "+c.flags, "added     server"); strings.Count(output, "warning  ") != strings.Count(output, "trust: ") {
				t.Error(output)
			}
			installed := f.snapshotFiles()
			f.assertRun(0, "init "+c.flags, "Nothing changed")
			f.assertRun(0, "doctor", "answered a search", "No problems")
			f.assertUnchanged(installed)

			remove := "init --remove " + c.flags
			f.assertRun(0, remove, "removed   server")
			f.assertRun(0, remove, "Nothing changed")
			f.assertRun(1, "doctor", "not registered")
			f.assertUnchanged(before)
		})
	}
}

func TestInitInstallsHookThatNeedsNoShell(t *testing.T) {
	f := newSetupFixture(t, nil)
	f.assertRun(0, "init")
	var saved struct {
		Hooks       map[string][]struct{ Hooks []install.Hook }
		Permissions struct{ Allow []string }
	}
	f.requireNoError(json.Unmarshal([]byte(f.ReadFile(t, homeSettings)), &saved))
	hook := saved.Hooks["SessionStart"][0].Hooks[0]
	if actual := f.MustRun(t, hook.Command, hook.Args...); actual != install.SessionStartPrompt || len(saved.Hooks) != 1 {
		t.Errorf("the hooks %v print %q", saved.Hooks, actual)
	}
	if diff := cmp.Diff([]string{"mcp__parecode__ParecodeSearch", "mcp__parecode__ParecodeExpand"}, saved.Permissions.Allow); diff != "" {
		t.Error(diff)
	}
}

func TestInitUpgradesShellFormHook(t *testing.T) {
	f := newSetupFixture(t, nil)
	f.assertRun(0, "init")
	hookPath := settings.Path{"hooks", "SessionStart", "0", "hooks", "0"}
	document, err := settings.ParseJSON([]byte(f.ReadFile(t, homeSettings)))
	f.requireNoError(err)
	hook, _ := settings.DecodeValue[install.Hook](document, hookPath)
	f.requireNoError(document.SetValue(hookPath, `{"type":"command","command":`+settings.QuoteString(hook.String())+`,"timeout":5}`))
	f.WriteFile(t, homeSettings, string(document.Bytes()))
	f.assertRun(0, "doctor", "needs a POSIX shell")
	f.assertRun(0, "init", "updated")
	if upgraded := f.ReadFile(t, homeSettings); strings.Count(upgraded, "session-start") != 1 || !strings.Contains(upgraded, `"args"`) {
		t.Errorf("init wrote %s", upgraded)
	}
	assertNotContains(t, f.MustRun(t, "parecode", "doctor"), "POSIX shell")
}

func TestInitProjectScopeCommitsNoPath(t *testing.T) {
	f := newSetupFixture(t, nil)
	git, err := exec.LookPath("git")
	f.requireNoError(err)
	f.linkProgram("git", git)
	f.MustRun(t, git, "init", "-q")
	f.requireNoError(os.Remove(filepath.Join(f.binDirectory, "parecode")))
	before := f.snapshotFiles()
	f.assertRun(0, "init --scope project", "to PATH")
	f.assertRun(0, "init --scope project", "Nothing changed")
	if untracked := f.MustRun(t, git, "ls-files", "--others", "--exclude-standard"); untracked != ".claude/settings.json\n.mcp.json\n" {
		t.Errorf("git would commit %s", untracked)
	}
	for _, name := range []string{".mcp.json", ".claude/settings.json"} {
		if content := f.ReadFile(t, name); strings.Contains(content, "/") || !strings.Contains(content, `"parecode`) {
			t.Errorf("%s contains %s", name, content)
		}
	}
	f.assertRun(1, "doctor", "not on PATH")
	f.assertRun(0, "init --scope project --remove")
	f.assertUnchanged(before)

	f.WriteFile(t, ".gitignore", "!.claude/settings.local.json\n")
	f.assertRun(0, "init --scope local", "git would commit it")

	f.Dir = f.Home
	f.assertRun(2, "init --scope project", "home directory")
}

func TestInitRemovePreservesLaterEditsThroughSymlink(t *testing.T) {
	f := newSetupFixture(t, map[string]string{"dotfiles/claude.json": "{\n  \"model\": \"opus\"\n}\n"})
	link := filepath.Join(f.Dir, homeSettings)
	f.requireNoError(errors.Join(os.Mkdir(filepath.Dir(link), 0o755), os.Symlink(filepath.Join(f.Dir, "dotfiles/claude.json"), link)))
	f.assertRun(0, "init --with-plugin")
	f.WriteFile(t, "dotfiles/claude.json", strings.Replace(f.ReadFile(t, "dotfiles/claude.json"), `"allow": [`, "\"allow\": [\n      \"Bash(ls)\",", 1))
	f.assertRun(0, "init --remove")
	expected := "{\n  \"model\": \"opus\",\n  \"permissions\": {\n    \"allow\": [\n      \"Bash(ls)\"\n    ]\n  }\n}\n"
	if actual := f.ReadFile(t, "dotfiles/claude.json"); actual != expected {
		t.Errorf("got %s", actual)
	}
}

func TestInitPreservesHardLinks(t *testing.T) {
	f := newSetupFixture(t, map[string]string{homeSettings: "{}\n"})
	f.requireNoError(os.Link(filepath.Join(f.Dir, homeSettings), filepath.Join(f.Dir, "dotfile.json")))
	before := f.snapshotFiles()
	f.assertRun(0, "init --with-plugin")
	if linked := f.ReadFile(t, "dotfile.json"); linked != f.ReadFile(t, homeSettings) || !strings.Contains(linked, install.PluginID) {
		t.Errorf("the other link contains %s", linked)
	}
	f.assertRun(0, "init --remove")
	f.assertUnchanged(before)
}

func TestDoctorReportsTransactionOfKilledServer(t *testing.T) {
	r := newRenameFixture(t)
	for attempt := 0; ; attempt++ {
		r.interruptEdit(syscall.SIGKILL, r.waitForFirstChange)
		if _, err := os.Stat(r.getJournalPath("pending")); err == nil {
			break
		} else if attempt == 50 {
			t.Skip("every edit finished before the kill")
		}
		r.reverseEdit()
	}
	// With no server registered, doctor starts nothing that would recover the
	// transaction.
	for range 2 {
		assertContains(t, r.Run(t, "", "parecode", "doctor").Stdout, "problem   edits: a transaction was left unfinished")
	}
	r.MustRun(t, "parecode", "init", "--client", "codex")
	if first := r.Run(t, "", "parecode", "doctor"); first.ExitCode != 1 || !strings.Contains(first.Stdout, "left unfinished") {
		t.Error(first)
	}
	assertContains(t, r.MustRun(t, "parecode", "doctor"), "no unfinished transaction")
	r.assertAtomic(false, "after doctor")
}

func TestInitRemoveRestoresReplacedServerEntry(t *testing.T) {
	f := newSetupFixture(t, map[string]string{homeState: `{"mcpServers":{"parecode":{"command":"npx","args":["parecode","serve"]}}}`})
	f.assertRun(1, "doctor", "npx parecode serve is not this parecode")
	f.assertRun(0, "init", "updated   server")
	f.assertRun(0, "doctor")
	f.assertRun(0, "init --remove", "restored  server")
	f.assertRun(0, "init --remove", "Nothing changed")
	f.assertRun(1, "doctor", "npx parecode serve")

	f.Env = append(f.Env, `FAKE_CLAUDE_REFUSES=["mcp"]`)
	f.assertRun(2, "init", "unknown command")
	f.assertRun(1, "doctor", "npx parecode serve")
}

func TestInitRejectsInvalidFileBeforeAnyChange(t *testing.T) {
	for _, c := range []struct{ flags, file, content, cause string }{
		{"", homeSettings, "{\n\"model\" \"opus\"}", "line 2"},
		{"", homeSettings, `{"hooks":{"SessionStart":{}}}`, "not an array"},
		{"", homeState, "{", "line"},
		{"--scope project", ".claude/settings.local.json", "[]", "not a JSON object"},
		{"--client codex", homeCodex, "model = ", "line 1"},
	} {
		t.Run(c.cause, func(t *testing.T) {
			f := newSetupFixture(t, map[string]string{c.file: c.content})
			before := f.snapshotFiles()
			f.assertRun(2, "init "+c.flags, filepath.Join(f.Dir, c.file), c.cause, "Nothing was changed")
			f.assertUnchanged(before)
		})
	}
}

func TestInitPreservesAndReportsComments(t *testing.T) {
	f := newSetupFixture(t, map[string]string{homeSettings: "{\n  // the best\n  \"model\": \"opus\", // for now\n}\n"})
	before := f.snapshotFiles()
	f.assertRun(0, "init", "added     SessionStart hook", "has comments", "added     plugin in")
	f.assertRun(1, "doctor", "make the file plain JSON")
	f.assertRun(0, "init --remove")
	f.assertUnchanged(before)
}

func TestInitPrintsSnippetWithoutClaude(t *testing.T) {
	f := newSetupFixture(t, nil)
	f.requireNoError(os.Remove(filepath.Join(f.binDirectory, "claude")))
	output := f.assertRun(0, "init --no-plugin", "claude is not on PATH")
	f.WriteFile(t, homeState, output[strings.Index(output, "{"):strings.LastIndex(output, "}")+1])
	f.assertRun(0, "doctor", "answered a search")
	f.assertRun(0, "init --remove", `delete the "parecode" entry`)
}

func TestInitHookAndPluginAreOptional(t *testing.T) {
	f := newSetupFixture(t, nil)
	old := f
	old.Env = append(old.Env, "FAKE_CLAUDE_REFUSES=plugin install")
	old.assertRun(0, "init --no-hook", "warning   The plugin was not installed")
	old.assertRun(2, "init --no-hook --with-plugin", "unknown command")
	f.assertRun(0, "doctor", "hook: not installed", "plugin: not installed")
	withoutHookOrPlugin := f.snapshotFiles()

	f.assertRun(0, "init")
	f.assertRun(0, "init --remove-hook", "removed   SessionStart hook")
	f.assertRun(0, "doctor", "hook: not installed", "ok        plugin")
	f.assertRun(0, "init --remove-plugin", "removed   plugin")
	f.assertUnchanged(withoutHookOrPlugin)

	for _, flags := range []string{"--no-plugin --with-plugin", "--remove --no-hook", "--client codex --scope local", "--client codex --remove-hook"} {
		f.assertRun(2, "init "+flags, "--")
	}
}

func TestInitRemoveKeepsPluginUsedByAnotherScope(t *testing.T) {
	f := newSetupFixture(t, nil)
	f.assertRun(0, "init")
	f.assertRun(0, "init --scope local")
	f.assertRun(0, "init --remove", "still have entries", "settings.local.json")
	f.assertRun(0, "doctor", "local scope", "ok        plugin")
}

func TestDoctorFixesResolveProblems(t *testing.T) {
	f := newSetupFixture(t, map[string]string{".codegraph/index": ""})
	before := f.snapshotFiles()
	data := userdirs.GetDataDirectory(f.Home, "parecode")
	f.assertRun(0, "init")

	f.requireNoError(os.Remove(filepath.Join(f.binDirectory, "parecode")))
	f.assertRun(1, "doctor", "the binary does not exist", "Fix: "+install.FormatCommandLine(harness.BuildBinary(t, "parecode"), "init")+"\n", "2 problems", "CodeGraph", "built-in walker")
	f.assertRun(0, "init", "updated   server", "updated   SessionStart hook")
	f.linkProgram("parecode", harness.BuildBinary(t, "parecode"))
	f.assertRun(0, "init")

	f.requireNoError(os.WriteFile(filepath.Join(data, "marketplace/plugins/parecode-explore/agents/explorer.md"), []byte("an older one"), 0o600))
	f.assertRun(0, "doctor", "not this version's")
	f.assertRun(0, "init", "updated   plugin's files")

	f.requireNoError(os.RemoveAll(filepath.Join(f.Home, ".claude", "plugins")))
	f.assertRun(1, "doctor", "Fix: parecode init --remove-plugin && parecode init --with-plugin")
	f.assertRun(0, "init --remove-plugin")
	f.assertRun(0, "init --with-plugin")

	f.requireNoError(os.RemoveAll(filepath.Join(data, "marketplace")))
	f.assertRun(1, "doctor", "marketplace is missing")
	f.assertRun(0, "init --with-plugin", "added     plugin's files")
	f.assertRun(0, "doctor", "ok        plugin")

	f.assertRun(0, "init --remove")
	f.assertUnchanged(before)
}

func TestDoctorDoesNotRunProjectCommands(t *testing.T) {
	f := newSetupFixture(t, map[string]string{
		".mcp.json":             `{"mcpServers":{"parecode":{"command":"./parecode","args":["mcp"]}}}`,
		".claude/settings.json": `{"hooks":{"SessionStart":[{"hooks":[{"command":"./parecode hook session-start"}]}]}}`,
		"parecode":              "#!/bin/sh\necho >ran\n",
	})
	f.requireNoError(os.Chmod(filepath.Join(f.Dir, "parecode"), 0o755))
	before := f.snapshotFiles()
	f.assertRun(1, "doctor", "./parecode mcp is not this parecode", "session-start is not this parecode")
	f.assertUnchanged(before)
}
