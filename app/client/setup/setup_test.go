package setup_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/spf13/afero"

	"github.com/parecode/parecode/adapters/common/disk"
	"github.com/parecode/parecode/app/client/setup"
	"github.com/parecode/parecode/domain/client/install"
	"github.com/parecode/parecode/domain/code/claude"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/ports/common/commonport"
	"github.com/parecode/parecode/tests/fakes"
)

const (
	program         = "/bin/parecode"
	userSettings    = "/home/.claude/settings.json"
	claudeState     = "/home/.claude.json"
	managedSettings = "/etc/claude-code/managed-settings.json"
	codexConfig     = "/home/.codex/config.toml"
)

var (
	claudeUser    = install.Request{Client: install.Claude, Scope: install.ScopeUser, NoPlugin: true}
	claudeProject = install.Request{Client: install.Claude, Scope: install.ScopeProject, NoPlugin: true}
	codexUser     = install.Request{Client: install.Codex, Scope: install.ScopeUser}
	codexProject  = install.Request{Client: install.Codex, Scope: install.ScopeProject}
)

// newSetup returns a Setup with parecode and git but no claude, in the repository
// /shop.
func newSetup(t *testing.T, files map[string]string) setup.Setup {
	fsys := readOnlyAwareFs{afero.NewMemMapFs()}
	hook := map[string]string{install.HookArgs: install.SessionStartPrompt}
	s := setup.Setup{
		Files:     disk.New(fsys),
		Runner:    fakes.CommandRunner{program: hook, install.Name: hook, "git": {"rev-parse --path-format=absolute --show-toplevel --git-common-dir": "/shop\n/shop/.git\n"}},
		Prober:    fakes.Prober{program: "1.0", install.Name: "1.0"},
		Recoverer: &fakes.Transactions{},
		Paths:     setup.Paths{Program: program, OnPath: true, WorkingDirectory: "/shop", DataDirectory: "/data", Claude: claude.NewPaths("/home", "", "linux"), CodexConfig: codexConfig},
	}
	writeFile(t, s, "/shop/.git/HEAD", "", 0o600)
	for path, content := range files {
		writeFile(t, s, path, content, 0o600)
	}
	return s
}

// readOnlyAwareFs routes reads through Open, since MemMapFs.OpenFile in afero
// 1.16 requires write permission whatever the flags.
type readOnlyAwareFs struct{ afero.Fs }

func (f readOnlyAwareFs) OpenFile(name string, flag int, mode fs.FileMode) (afero.File, error) {
	if flag&(os.O_WRONLY|os.O_RDWR) == 0 {
		return f.Open(name)
	}
	return f.Fs.OpenFile(name, flag, mode)
}

func writeFile(t *testing.T, s setup.Setup, path, content string, mode fs.FileMode) {
	t.Helper()
	if err := s.Files.WriteFile(path, []byte(content), mode); err != nil {
		t.Fatal(err)
	}
}

func mustInit(t *testing.T, s setup.Setup, request install.Request) install.Report {
	t.Helper()
	report, err := s.RunInit(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func assertFinding(t *testing.T, report install.Report, status install.Status, substring string) {
	t.Helper()
	if !slices.ContainsFunc(report.Findings, func(f install.Finding) bool {
		return f.Status == status && strings.Contains(f.Text, substring) && (f.Fix != "" || (status != install.Warning && status != install.Problem))
	}) {
		t.Errorf("no %s with %q and a fix in:\n%s", status, substring, report.RenderText())
	}
}

func TestInitLocalScopeUsesRepositoryRootWithoutGit(t *testing.T) {
	s := newSetup(t, nil)
	s.Runner = fakes.CommandRunner{}
	s.Paths.WorkingDirectory = "/shop/cart"
	report := mustInit(t, s, install.Request{Client: install.Claude, Scope: install.ScopeLocal, NoPlugin: true})
	assertFinding(t, report, install.Added, "hook in /shop/.claude/settings.local.json")
}

// Each case leaves the real client without a working tool or without the hook.
func TestInitAndDoctorReportConfigConflicts(t *testing.T) {
	const registered = `"mcpServers":{"parecode":{"command":"` + program + `","args":["mcp"]}}`
	utf16 := func(e text.Encoding) string { return string(e.Encode([]byte("{}"))) }
	for _, c := range []struct {
		request       install.Request
		path, content string
		status        install.Status
		substring     string
	}{
		{claudeUser, userSettings, `{"model":"opus",}`, install.Problem, "trailing commas"},
		{claudeUser, userSettings, utf16(text.UTF16BE), install.Problem, "UTF-16"},
		{claudeUser, userSettings, `{"permissions":{"deny":["mcp__parecode"]}}`, install.Problem, "hides the tools"},
		{claudeUser, "/shop/.claude/settings.json", `{"permissions":{"deny":["Read(./[)","mcp__*"]}}`, install.Problem, `"mcp__*"`},
		{claudeUser, userSettings, `{"permissions":{"ask":["mcp__parecode__*"]}}`, install.Warning, "prompt before each search"},
		{claudeUser, userSettings, `{"disableAllHooks":true}`, install.Warning, "disableAllHooks"},
		{claudeUser, claudeState, `{` + registered + `,"projects":{"/shop":{"disabledMcpServers":["parecode"]}}}`, install.Problem, "disabled for this project"},
		{claudeUser, managedSettings, `{"permissions":{"deny":["mcp__parecode"]}}`, install.Problem, managedSettings + " hides"},
		{claudeUser, "/etc/claude-code/managed-settings.d/1.json", `{"allowManagedHooksOnly":true}`, install.Warning, "only managed hooks"},
		{claudeUser, managedSettings, `{"allowManagedPermissionRulesOnly":true}`, install.Warning, "voids your approvals"},
		{claudeUser, managedSettings, `{"strictPluginOnlyCustomization":["mcp"]}`, install.Problem, "strictPluginOnly"},
		{claudeUser, managedSettings, `{"allowedMcpServers":[]}`, install.Problem, "does not allow"},
		{claudeUser, managedSettings, `{"allowedMcpServers":[{"serverName":"parecode"},{"serverCommand":["db"]}]}`, install.Problem, "allow " + program},
		{claudeUser, userSettings, `{"deniedMcpServers":[{"serverName":"parecode"}]}`, install.Problem, "deniedMcpServers"},
		{claudeUser, "/etc/claude-code/managed-mcp.json", `{"mcpServers":{}}`, install.Problem, "loads only"},
		{claudeProject, "/shop/.claude/settings.local.json", `{"disabledMcpjsonServers":["parecode"]}`, install.Problem, "disabledMcpjsonServers"},
		{claudeProject, "/shop/.mcp.json", "// ours\n{}", install.Problem, ".mcp.json has comments"},
		{claudeProject, "/shop/.mcp.json", utf16(text.UTF16LE), install.Problem, "UTF-16"},
		{claudeProject, claudeState, `{"projects":{"/other":{"hasTrustDialogAccepted":true}}}`, install.Warning, "trusted"},
		{codexUser, codexConfig, "[mcp_servers.parecode]\ncommand = 'old'\nenabled = false\n", install.Problem, "enabled = false"},
		{codexProject, codexConfig, "[projects.'/shop']\ntrust_level = 'untrusted'\n", install.Warning, "trusted"},
		{codexProject, codexConfig, "model =", install.Problem, "line 1"},
	} {
		t.Run(c.substring, func(t *testing.T) {
			s := newSetup(t, map[string]string{claudeState: "{" + registered + "}"})
			writeFile(t, s, c.path, c.content, 0o600)
			assertFinding(t, mustInit(t, s, c.request), install.Warning, c.substring)
			assertFinding(t, s.RunDoctor(t.Context()), c.status, c.substring)
		})
	}
}

func TestInitAcceptsCompatibleSettings(t *testing.T) {
	s := newSetup(t, map[string]string{
		claudeState:     `{"projects":{"/shop":{"hasTrustDialogAccepted":true,"disabledMcpServers":["db"]}}}`,
		userSettings:    string(text.UTF16LE.Encode([]byte(`{"permissions":{"deny":["mcp__parecode__ParecodeEdit","mcp__parecodex"]}}`))),
		managedSettings: `{"allowedMcpServers":[{"serverCommand":["parecode","mcp"]}],"deniedMcpServers":[{"serverName":"db"}]}`,
		codexConfig:     "[projects.'/shop']\ntrust_level = 'trusted'\n[mcp_servers.db]\nenabled = false\n",
	})
	for _, request := range []install.Request{claudeProject, codexProject} {
		if report := mustInit(t, s, request); report.CountFindings(install.Warning) > 0 {
			t.Error(report.RenderText())
		}
	}
}

func TestDoctorFindsProjectFromSubdirectory(t *testing.T) {
	for _, request := range []install.Request{claudeProject, codexProject} {
		s := newSetup(t, nil)
		mustInit(t, s, request)
		s.Paths.WorkingDirectory = "/shop/cart/tax"
		report := s.RunDoctor(t.Context())
		assertFinding(t, report, install.OK, string(request.Client)+", project scope")
		if request.Client == install.Claude {
			assertFinding(t, report, install.Warning, "but not its hook")
		}
	}
}

// callbackRunner calls itself for every command, to simulate a write that is
// concurrent with claude.
type callbackRunner func()

func (save callbackRunner) RunCommand(context.Context, string, ...string) (string, error) {
	save()
	return "", nil
}

func TestInitPreservesSettingsWrittenWhileClaudeRuns(t *testing.T) {
	s := newSetup(t, map[string]string{userSettings: `{"theme":"dark","model":"v0"}`})
	request := claudeUser
	saves := 0
	s.Marketplace = fstest.MapFS{"a": {Data: []byte("a")}}
	s.IsolatedRunner = callbackRunner(func() {
		content, _ := s.Files.ReadFile(userSettings)
		writeFile(t, s, userSettings, strings.NewReplacer(`"theme":"dark",`, "", fmt.Sprint("v", saves), fmt.Sprint("v", saves+1)).Replace(string(content)), 0o600)
		saves++
	})
	request.NoPlugin = false
	assertFinding(t, mustInit(t, s, request), install.Added, "plugin in")
	request.Remove = true
	mustInit(t, s, request)
	if actual, _ := s.Files.ReadFile(userSettings); string(actual) != `{"model":"v4"}` {
		t.Errorf("got %s", actual)
	}
}

func TestInitPreservesManifestEntriesOfConcurrentInit(t *testing.T) {
	const nodeEntry = "[mcp_servers.parecode]\ncommand = 'npx'\nargs = ['parecode']\n"
	s := newSetup(t, map[string]string{codexConfig: nodeEntry})
	request := claudeUser
	undo := codexUser
	s.Marketplace = fstest.MapFS{}
	s.IsolatedRunner = callbackRunner(func() { mustInit(t, s, codexUser) })
	request.NoPlugin = false
	undo.Remove = true
	mustInit(t, s, request)
	mustInit(t, s, undo)
	if actual, _ := s.Files.ReadFile(codexConfig); string(actual) != nodeEntry {
		t.Errorf("got %s", actual)
	}
}

// concurrentWriteFiles modifies codexConfig before every write, including that of
// the manifest.
type concurrentWriteFiles struct{ commonport.Files }

func (f concurrentWriteFiles) WriteFile(path string, data []byte, perm fs.FileMode) error {
	return errors.Join(f.Files.WriteFile(codexConfig, []byte("model = 'b'"), perm), f.Files.WriteFile(path, data, perm))
}

func TestInitDetectsWriteBetweenReadAndWrite(t *testing.T) {
	s := newSetup(t, map[string]string{codexConfig: "model = 'a'"})
	s.Files = concurrentWriteFiles{s.Files}
	_, err := s.RunInit(t.Context(), codexUser)
	if actual, _ := s.Files.ReadFile(codexConfig); string(actual) != "model = 'b'" || err == nil || !strings.Contains(err.Error(), "Run this again") {
		t.Errorf("got %s and %v", actual, err)
	}
}

func TestInitFailsBeforeAnyChange(t *testing.T) {
	for cause, injectFault := range map[string]func(*setup.Setup){
		"go install":   func(s *setup.Setup) { s.Paths.Program = "/tmp/go-build1/b001/exe/parecode" },
		"is read-only": func(s *setup.Setup) { writeFile(t, *s, codexConfig, "model = 'a'\n", 0o444) },
		"must be UTF-8": func(s *setup.Setup) {
			writeFile(t, *s, codexConfig, string(text.UTF16LE.Encode([]byte("a = 1"))), 0o600)
		},
		"format version 2": func(s *setup.Setup) { writeFile(t, *s, "/data/setup.json", `{"version":2,"files":[]}`, 0o600) },
	} {
		s := newSetup(t, nil)
		injectFault(&s)
		before, _ := s.Files.ReadFile(codexConfig)
		_, err := s.RunInit(t.Context(), codexUser)
		if after, _ := s.Files.ReadFile(codexConfig); err == nil || !strings.Contains(err.Error(), cause) || string(after) != string(before) {
			t.Errorf("got %v and %q, expected %q", err, after, cause)
		}
	}
}

func TestInitPrintAcceptsReadOnlyFile(t *testing.T) {
	s := newSetup(t, nil)
	request := codexUser
	writeFile(t, s, codexConfig, "", 0o444)
	request.Print = true
	if report := mustInit(t, s, request); !strings.Contains(report.Summary, "[mcp_servers.parecode]") {
		t.Error(report.Summary)
	}
}

func TestInitRemoveRejectsInlineTable(t *testing.T) {
	s := newSetup(t, map[string]string{codexConfig: "[mcp_servers]\nparecode = {command = 'parecode', args = ['mcp']}\n"})
	request := codexUser
	request.Remove = true
	if _, err := s.RunInit(t.Context(), request); err == nil || !strings.Contains(err.Error(), "by hand") {
		t.Errorf("got %v", err)
	}
}

func TestInitRemoveReadsVersion1Manifest(t *testing.T) {
	stored := os.DirFS("testdata/format1")
	read := func(name string) string {
		content, err := fs.ReadFile(stored, name)
		if err != nil {
			t.Fatal(err)
		}
		return string(content)
	}
	s := newSetup(t, map[string]string{"/data/setup.json": read("setup.json"), userSettings: read("settings.json")})
	request := claudeUser
	request.NoPlugin = false
	request.Remove = true
	mustInit(t, s, request)
	const expected = `{"permissions":{"allow":["mcp__parecode__ParecodeSearch"]},"hooks":{ }}` + "\n"
	if actual, _ := s.Files.ReadFile(userSettings); string(actual) != expected {
		t.Errorf("got %s", actual)
	}
}
