package confinement

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/afero"

	"github.com/parecode/parecode/adapters/common/disk"
	"github.com/parecode/parecode/domain/code/claude"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/ports/code/codeport"
)

// fixture is a directory on the real filesystem, since the in-memory one has no
// symlinks. It contains the project p, a home directory and a managed settings
// directory.
type fixture struct {
	Opener
	root string
}

// newFixture creates files. The content "-> x" creates a symlink to x.
func newFixture(t *testing.T, files map[string]string) fixture {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	f := fixture{root: root}
	f.Opener = Opener{
		Files: disk.New(afero.NewOsFs()), WorkingDirectory: f.joinPath("p"),
		ClaudePaths: claude.Paths{Home: f.joinPath("home"), ConfigDirectory: f.joinPath("home/.claude"), ManagedDirectory: f.joinPath("etc"), StateFile: f.joinPath("home/.claude.json")},
	}
	err = os.Mkdir(f.WorkingDirectory, 0o755)
	for name, content := range files {
		err = errors.Join(err, os.MkdirAll(filepath.Dir(f.joinPath(name)), 0o755))
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			err = errors.Join(err, os.Symlink(target, f.joinPath(name)))
		} else {
			err = errors.Join(err, os.WriteFile(f.joinPath(name), []byte(content), 0o644))
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func (f fixture) joinPath(name string) string { return filepath.Join(f.root, name) }

func (f fixture) mustOpen(t *testing.T, roots ...string) codeport.Workspace {
	t.Helper()
	ws, err := f.OpenWorkspace(t.Context(), roots)
	if err != nil {
		t.Fatal(err)
	}
	return ws
}

// assertVerdicts resolves each name in verdicts. The value "" expects success;
// any other is a substring of the expected error.
func assertVerdicts(t *testing.T, ws codeport.Workspace, intent workspace.Intent, verdicts map[string]string) {
	t.Helper()
	for name, expected := range verdicts {
		_, err := ws.ResolvePath(name, intent)
		if (err == nil) != (expected == "") || (err != nil && !strings.Contains(err.Error(), expected)) {
			t.Errorf("%s: got %v, expected %q", name, err, expected)
		}
	}
}

func formatDenySettings(rule string) string { return `{"permissions":{"deny":["` + rule + `"]}}` }

func TestResolvePathAppliesRulesOfEverySettingsLevel(t *testing.T) {
	f := newFixture(t, map[string]string{
		"etc/managed-settings.json":         formatDenySettings("Read(a)"),
		"etc/managed-settings.d/1.json":     formatDenySettings("Read(b)"),
		"home/.claude/remote-settings.json": `{"permissions":{"ask":["Read(g)"]}}`,
		"home/.claude/settings.json":        `{"permissions":{"deny":["Read(c)","Read(/f)"]}}`,
		"p/.claude/settings.json":           formatDenySettings("Read(/d)"),
		"p/.claude/settings.local.json":     formatDenySettings("Read(./e)"),
	})
	assertVerdicts(t, f.mustOpen(t), workspace.Read, map[string]string{
		"a": "Read(a) in " + f.joinPath("etc/managed-settings.json"),
		"b": "Read(b) in " + f.joinPath("etc/managed-settings.d/1.json"),
		"c": "Read(c) in " + f.joinPath("home/.claude/settings.json"),
		"d": "Read(/d) in " + f.joinPath("p/.claude/settings.json"),
		"e": "Read(./e) in " + f.joinPath("p/.claude/settings.local.json"),
		"g": "Read(g) in " + f.joinPath("home/.claude/remote-settings.json"),
		"f": "", // in a user's settings, / is ~/.claude
	})
}

func TestOpenWorkspaceReadsSettingsInEveryEncoding(t *testing.T) {
	saved := "{\r\n// ours\r\n\"permissions\":{\"deny\":[\"Read(a)\",]}} // end"
	for _, e := range []text.Encoding{text.NoBOM, text.UTF8BOM, text.UTF16LE, text.UTF16BE} {
		f := newFixture(t, map[string]string{"p/.claude/settings.json": string(e.Encode([]byte(saved))), "p/.claude/settings.local.json": "\n"})
		assertVerdicts(t, f.mustOpen(t), workspace.Read, map[string]string{"a": "Read(a)", "b": ""})
	}
}

func TestOpenWorkspaceRejectsMalformedSettings(t *testing.T) {
	for _, content := range []string{`{"permissions":`, `{"permissions":{"deny":"Read(a)"}}`, `[]`} {
		f := newFixture(t, map[string]string{"p/.claude/settings.json": content})
		if _, err := f.OpenWorkspace(t.Context(), nil); !errors.Is(err, fault.Invalid) || !strings.Contains(err.Error(), f.joinPath("p/.claude/settings.json")) {
			t.Errorf("%s: %v", content, err)
		}
	}
}

func TestResolvePathChecksSymlinkTargets(t *testing.T) {
	f := newFixture(t, map[string]string{
		"out/a": "", "p/secret/a": "", "p/a": "", "p/.git/config": "", "p/dotfiles/settings": formatDenySettings("Read(./secret/**)"),
		"p/out": "-> ../out", "p/dangling": "-> ../out/new", "p/alias": "-> secret/a", "p/fine": "-> a", "p/git": "-> .git",
		"p/loop": "-> loop", "p/.claude/settings.json": "-> ../dotfiles/settings", "link": "-> p",
	})
	assertVerdicts(t, f.mustOpen(t), workspace.Edit, map[string]string{
		"out/a": "through a symlink", "dangling": "through a symlink", "../out/a": "is outside", "alias": "Read(./secret/**)",
		"git/config": "protected", "dotfiles/settings": "protected", "loop": "cannot reach", "a\x00": "NUL",
		"fine": "", "new/directory/file": "", f.joinPath("link/a"): "",
	})
}

func TestOpenWorkspacePrefersCwdThenClientRootThenWorkingDirectory(t *testing.T) {
	f := newFixture(t, map[string]string{
		"root/a": "", "pinned/a": "", "extra/a": "", "home/notes/a": "",
		"p/.claude/settings.json": `{"permissions":{"additionalDirectories":["../extra","~/notes"]}}`,
	})
	assertVerdicts(t, f.mustOpen(t), workspace.Read, map[string]string{"../extra/a": "outside"})
	f.trustDirectory(t, "p")
	implicit := f.mustOpen(t)
	rooted := f.mustOpen(t, f.joinPath("root"))
	assertVerdicts(t, implicit, workspace.Edit, map[string]string{"../extra/a": "", "../home/notes/a": "", "../root/a": "outside", "~/notes/a": "", "~/new": "outside", "./~/new": ""})
	assertVerdicts(t, rooted, workspace.Edit, map[string]string{"../p/a": ""})
	f.ExplicitDirectory = f.joinPath("pinned")
	explicit := f.mustOpen(t, f.joinPath("root"))
	assertVerdicts(t, explicit, workspace.Edit, map[string]string{"../root/a": "", "../p/a": "outside"})
	if implicit.BaseDirectory() != f.joinPath("p") || rooted.BaseDirectory() != f.joinPath("root") || explicit.BaseDirectory() != f.joinPath("pinned") {
		t.Errorf("the bases are %s, %s and %s", implicit.BaseDirectory(), rooted.BaseDirectory(), explicit.BaseDirectory())
	}
}

func TestResolvePathAllowsAgentWorktreesUnderProjectRules(t *testing.T) {
	f := newFixture(t, map[string]string{"p/sub/a": "a", "other/a": ""})
	git := exec.Command("sh", "-ec", "git init -q; git add .; git -c user.name=a -c user.email=a@example.com commit -qm a; git worktree add -q ../tree; git worktree add -q .claude/worktrees/w")
	git.Dir = f.WorkingDirectory
	git.Env = []string{"PATH=" + os.Getenv("PATH")}
	if output, err := git.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	if err := f.Files.WriteFile(claude.GetLocalSettingsPath(f.WorkingDirectory), []byte(formatDenySettings("Read(./sub/secret)")), 0o644); err != nil {
		t.Fatal(err)
	}
	assertVerdicts(t, f.mustOpen(t), workspace.Edit, map[string]string{".claude/worktrees/w/a": "", ".claude/worktrees/w/sub/secret": "Read(./sub/secret)", "../tree/a": "outside"})
	f.WorkingDirectory = f.joinPath("p/sub")
	assertVerdicts(t, f.mustOpen(t), workspace.Edit, map[string]string{"../.claude/worktrees/w/sub/a": "", "../.claude/worktrees/w/a": "outside"})
	f.WorkingDirectory = f.joinPath("tree/sub")
	assertVerdicts(t, f.mustOpen(t), workspace.Edit, map[string]string{"secret": "Read(./sub/secret)", "../../p/sub/a": "outside"})
}

func TestResolvePathDeniesTargetOfDeniedSymlink(t *testing.T) {
	f := newFixture(t, map[string]string{
		"p/.claude/settings.json": `{"permissions":{"deny":["Read(./secret/**)","Read(.env)"]}}`,
		"p/secret":                "-> vault", "p/vault/a": "", "p/.env": "-> values", "p/values": "",
	})
	assertVerdicts(t, f.mustOpen(t), workspace.Read, map[string]string{"vault/a": "Read(./secret/**)", "values": "Read(.env)", "other": ""})
}

func TestResolvePathAppliesSuperprojectRulesInSubmodule(t *testing.T) {
	f := newFixture(t, map[string]string{
		"p/.git/HEAD": "", "p/.gitmodules": "", "p/lib/.git": "gitdir: ../.git/modules/lib",
		"p/.claude/settings.json": `{"permissions":{"deny":["Read(.env)","Read(/lib/secret)","Read(/docs)"]}}`,
	})
	f.WorkingDirectory = f.joinPath("p/lib")
	assertVerdicts(t, f.mustOpen(t), workspace.Read, map[string]string{"a/.env": "Read(.env)", "secret": "Read(/lib/secret)", "docs": "", "../a": "outside"})
}
