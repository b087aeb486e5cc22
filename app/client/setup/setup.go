// Package setup implements init and doctor: it registers parecode with Claude Code
// and Codex, removes it, and checks the registration.
package setup

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/parecode/parecode/domain/client/install"
	"github.com/parecode/parecode/domain/code/claude"
	"github.com/parecode/parecode/ports/client/clientport"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/ports/common/commonport"
)

// Setup is the clientport.Setup use case.
type Setup struct {
	Files  commonport.Files
	Runner clientport.CommandRunner
	// IsolatedRunner runs claude with the user's plugin directory and temporary
	// settings.
	IsolatedRunner  clientport.CommandRunner
	Prober          clientport.Prober
	Recoverer       codeport.Recoverer
	Workspaces      codeport.WorkspaceOpener
	LanguageServers codeport.LanguageServerProber
	// Marketplace holds the plugin's files.
	Marketplace fs.FS
	Paths       Paths
}

// Paths are absolute paths on this machine.
type Paths struct {
	// Program is this binary. OnPath is true if "parecode" on PATH resolves to it.
	Program string
	OnPath  bool
	// WorkingDirectory has its symlinks resolved. DataDirectory contains the manifest
	// and the marketplace.
	WorkingDirectory, DataDirectory string
	Claude                          claude.Paths
	// CodexConfig is the user's config.toml.
	CodexConfig string
}

// target is the files and the server entry of one client and scope.
type target struct {
	client install.Client
	scope  install.Scope
	// program is the command written to the files. It has no directory in the project
	// scope, whose files are committed.
	program    string
	server     install.ServerEntry
	serverFile string
	// settingsFile holds the hook and the approvals. Codex has none.
	settingsFile string
}

func (s Setup) resolveTarget(client install.Client, scope install.Scope, repository string) target {
	t := target{client: client, scope: scope, program: filepath.ToSlash(s.Paths.Program)}
	if scope == install.ScopeProject {
		t.program = install.Name
	}
	switch {
	case client == install.Codex:
		t.server = install.NewCodexServerEntry(t.program)
		t.serverFile = s.Paths.CodexConfig
		if scope == install.ScopeProject {
			t.serverFile = filepath.Join(s.Paths.WorkingDirectory, ".codex", "config.toml")
		}
	case scope == install.ScopeProject:
		t.server = install.NewClaudeServerEntry(t.program, "")
		t.serverFile = filepath.Join(s.Paths.WorkingDirectory, ".mcp.json")
		t.settingsFile = claude.GetProjectSettingsPath(s.Paths.WorkingDirectory)
	case scope == install.ScopeLocal:
		t.server = install.NewClaudeServerEntry(t.program, filepath.ToSlash(repository))
		t.serverFile = s.Paths.Claude.StateFile
		t.settingsFile = claude.GetLocalSettingsPath(repository)
	default:
		t.server = install.NewClaudeServerEntry(t.program, "")
		t.serverFile = s.Paths.Claude.StateFile
		t.settingsFile = s.Paths.Claude.GetUserSettingsPath()
	}
	return t
}

// listTargets returns client's scopes, highest precedence first.
func (s Setup) listTargets(client install.Client, repository string) (targets []target) {
	for _, scope := range []install.Scope{install.ScopeLocal, install.ScopeProject, install.ScopeUser} {
		if t := s.resolveTarget(client, scope, repository); !s.collidesWithUserScope(t) && (client == install.Claude || scope != install.ScopeLocal) {
			targets = append(targets, t)
		}
	}
	return targets
}

// getInvocation returns the command that runs this binary.
func (s Setup) getInvocation() string {
	if s.Paths.OnPath {
		return install.Name
	}
	return filepath.ToSlash(s.Paths.Program)
}

// collidesWithUserScope reports whether t is a project scope whose files are those
// of the user scope, as in the home directory.
func (s Setup) collidesWithUserScope(t target) bool {
	return t.scope == install.ScopeProject && (t.settingsFile == s.Paths.Claude.GetUserSettingsPath() || t.serverFile == s.Paths.CodexConfig)
}

// findRepository returns the directory that keys Claude Code's local scope: the
// root of the main git worktree, or else the working directory. exclude is the
// repository's info/exclude file, or "" outside git.
func (s Setup) findRepository(ctx context.Context) (directory, exclude string) {
	out, err := s.Runner.RunCommand(ctx, "git", "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir")
	top, common, ok := strings.Cut(strings.TrimSpace(out), "\n")
	if err != nil || !ok || !filepath.IsAbs(top) {
		// Claude Code only tests for a .git entry, even if git is missing or rejects the
		// directory.
		if root, found := codeport.FindGitRoot(s.Files, s.Paths.WorkingDirectory); found && root != filepath.Dir(root) {
			return root, ""
		}
		return s.Paths.WorkingDirectory, ""
	}
	if filepath.Base(common) == ".git" {
		top = filepath.Dir(common)
	}
	return filepath.Clean(top), filepath.Join(common, "info", "exclude")
}

// readOptionalFile returns no content and no error if path does not exist.
func (s Setup) readOptionalFile(path string) (content []byte, exists bool, err error) {
	content, err = s.Files.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, false, nil
	}
	return content, true, err
}

// readEntryText returns an entry's text, or "" if the file lacks it or does not parse.
func (s Setup) readEntryText(path string, entry install.Entry) string {
	content, _, _ := s.readOptionalFile(path)
	written, _ := entry.ExtractText(content)
	return written
}

func (s Setup) pathExists(path string) bool {
	_, err := s.Files.Stat(path)
	return err == nil
}
