package setup

import (
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/client/install"
	"github.com/parecode/parecode/domain/client/settings"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/ports/code/codeport"
)

// diagnosticRun is one run of doctor.
type diagnosticRun struct {
	Setup
	install.Report
	// claudeTargets is Claude Code's scopes, highest precedence first.
	claudeTargets []target
}

// RunDoctor implements clientport.Setup.
func (s Setup) RunDoctor(ctx context.Context) install.Report {
	c := diagnosticRun{Setup: s}
	repository, exclude := s.findRepository(ctx)
	if inGit := exclude != ""; inGit {
		c.Paths.WorkingDirectory = s.findNearestProject(repository)
	}
	c.claudeTargets = c.listTargets(install.Claude, repository)

	// Check before any server starts, since a server recovers pending transactions.
	c.checkTransactions(ctx)
	c.checkDataDirectory()
	c.checkRipgrep(ctx)
	c.checkLanguageServers(ctx)
	claude, hasClaude := c.checkServer(ctx, install.Claude, repository)
	if _, hasCodex := c.checkServer(ctx, install.Codex, repository); !hasClaude && !hasCodex {
		fix := install.FormatInitCommand(c.getInvocation(), install.Claude, install.ScopeUser) + " (for Codex, add --client codex)"
		c.AddFinding(install.Problem, fix, "server: not registered with Claude Code or Codex for this directory")
	}
	if hasClaude {
		if claude.scope == install.ScopeProject && c.Paths.WorkingDirectory != s.Paths.WorkingDirectory {
			c.AddFinding(install.Warning, "start claude in "+c.Paths.WorkingDirectory, "directory: a session that starts here gets the project's server, but not its hook and approvals")
		}
		initCommand := install.FormatInitCommand(c.getInvocation(), install.Claude, claude.scope)
		c.checkApprovals(initCommand)
		c.checkHooks(ctx, initCommand)
		c.checkPlugin(ctx, initCommand)
	}
	c.checkCodegraph(s.Paths.WorkingDirectory, repository)
	c.Summary = c.FormatCounts()
	return c.Report
}

// findNearestProject returns the nearest ancestor of the working directory whose
// project scope registers the server, as the clients do.
func (s Setup) findNearestProject(repository string) string {
	gitRoot, _ := codeport.FindGitRoot(s.Files, s.Paths.WorkingDirectory)
	for directory := range workspace.WalkAncestors(s.Paths.WorkingDirectory) {
		ancestor := s
		ancestor.Paths.WorkingDirectory = directory
		for _, client := range []install.Client{install.Claude, install.Codex} {
			if t := ancestor.resolveTarget(client, install.ScopeProject, repository); !s.collidesWithUserScope(t) && s.readEntryText(t.serverFile, t.server) != "" {
				return directory
			}
		}
		if directory == gitRoot {
			break
		}
	}
	return s.Paths.WorkingDirectory
}

// checkServer probes the registration that client would use. It returns that
// target, or false if there is none.
func (c *diagnosticRun) checkServer(ctx context.Context, client install.Client, repository string) (target, bool) {
	for _, t := range c.listTargets(client, repository) {
		content, _, err := c.readOptionalFile(t.serverFile)
		var server install.Server
		var found bool
		if err == nil {
			server, found, err = t.server.ParseServer(content)
		}
		if err != nil {
			c.AddFinding(install.Problem, "correct the file", "server: cannot use %s: %v", t.serverFile, err)
			return t, true
		}
		if !found {
			continue
		}
		subject := "server (" + string(t.client) + ", " + string(t.scope) + " scope)"
		fix := c.formatFix(t)
		if t.scope == install.ScopeProject {
			server.Env = nil
		}
		if !server.HasParecodeArgs() || (t.scope == install.ScopeProject && !c.isOwnProgram(server.Command)) {
			c.AddFinding(install.Problem, fix, "%s: %s is not this parecode", subject, server)
		} else if version, err := c.Prober.ProbeServer(ctx, server); err != nil {
			c.AddFinding(install.Problem, fix, "%s: %s failed: %v", subject, server, err)
		} else {
			c.AddStatus(install.OK, "%s: %s answered a search, as version %s", subject, server, version)
		}
		c.Findings = append(c.Findings, c.findConfigConflicts(t, repository)...)
		return t, true
	}
	return target{}, false
}

// isOwnProgram reports whether program is this binary. doctor runs no other
// program named by a project's files, which are untrusted.
func (s Setup) isOwnProgram(program string) bool {
	return program == install.Name || program == filepath.ToSlash(s.Paths.Program)
}

func (c *diagnosticRun) formatFix(t target) string {
	if t.scope == install.ScopeProject && !c.Paths.OnPath {
		return "add " + filepath.Dir(c.Paths.Program) + " to PATH, then " + install.FormatInitCommand(install.Name, t.client, t.scope)
	}
	return install.FormatInitCommand(c.getInvocation(), t.client, t.scope)
}

func (c *diagnosticRun) hasEntry(entry install.Entry) bool {
	return slices.ContainsFunc(c.claudeTargets, func(t target) bool { return c.readEntryText(t.settingsFile, entry) != "" })
}

func (c *diagnosticRun) checkApprovals(fix string) {
	if slices.ContainsFunc(install.NewApprovalEntries(), func(e install.Entry) bool { return !c.hasEntry(e) }) {
		c.AddFinding(install.Warning, fix, "approvals: Claude Code may ask before each search or read")
		return
	}
	c.AddStatus(install.OK, "approvals: the two read-only tools run without a prompt")
}

// checkHooks runs the hook of every scope, as Claude Code does.
func (c *diagnosticRun) checkHooks(ctx context.Context, fix string) {
	hook := install.NewHookEntry(filepath.ToSlash(c.Paths.Program))
	if !c.hasEntry(hook) {
		c.AddFinding(install.Warning, fix, "hook: not installed, so Claude will mostly pick its own tools")
	}
	for _, t := range c.claudeTargets {
		document, err := settings.ParseJSON([]byte(c.readEntryText(t.settingsFile, hook)))
		if err != nil || document.CountItems(nil) == 0 {
			continue
		}
		installed, _ := settings.DecodeValue[install.Hook](document, nil)
		subject := "hook (" + string(t.scope) + " scope): " + installed.String()
		program, isParsed := installed.ParseProgram()
		if !isParsed {
			c.AddFinding(install.Warning, c.formatFix(t), "%s was not written by init, and was not tried", subject)
		} else if t.scope != install.ScopeUser && !c.isOwnProgram(program) {
			c.AddFinding(install.Problem, c.formatFix(t), "%s is not this parecode", subject)
		} else if _, err := c.Runner.RunCommand(ctx, program, strings.Fields(install.HookArgs)...); err != nil {
			c.AddFinding(install.Problem, c.formatFix(t), "%s failed: %v", subject, err)
		} else if installed.NeedsShell() {
			c.AddFinding(install.Warning, c.formatFix(t), "%s is in an earlier form, which needs a POSIX shell", subject)
		} else {
			c.AddStatus(install.OK, "%s", subject)
		}
	}
}

func (c *diagnosticRun) checkPlugin(ctx context.Context, fix string) {
	if !slices.ContainsFunc(c.claudeTargets, func(t target) bool { return c.readEntryText(t.settingsFile, install.NewPluginEnabledEntry()) == "true" }) {
		c.AddFinding(install.Warning, fix+" --with-plugin", "plugin: not installed")
		return
	}
	if !c.pathExists(c.getMarketplaceDirectory()) {
		c.AddFinding(install.Problem, fix+" --with-plugin", "plugin: %s is missing", c.getMarketplaceDirectory())
		return
	}
	type listedPlugin struct {
		ID     string
		Errors []json.RawMessage
	}
	var plugins []listedPlugin
	output, err := c.Runner.RunCommand(ctx, "claude", "plugin", "list", "--json")
	if err == nil {
		err = json.Unmarshal([]byte(output), &plugins)
	}
	outdated, _ := c.findOutdatedPluginFiles()
	reinstall := fix + " --remove-plugin && " + fix + " --with-plugin"
	switch i := slices.IndexFunc(plugins, func(p listedPlugin) bool { return p.ID == install.PluginID }); {
	case err != nil:
		c.AddFinding(install.Warning, "see what `claude plugin list` says", "plugin: enabled, but claude could not confirm it: %v", err)
	case i < 0:
		c.AddFinding(install.Problem, reinstall, "plugin: enabled, but Claude Code has not installed it")
	case len(plugins[i].Errors) > 0:
		c.AddFinding(install.Problem, reinstall, "plugin: enabled, but Claude Code cannot load it: %s", plugins[i].Errors[0])
	case len(outdated) > 0:
		c.AddFinding(install.Warning, fix, "plugin: its files in %s are not this version's", c.getMarketplaceDirectory())
	default:
		c.AddStatus(install.OK, "plugin: %s, from %s", install.PluginID, c.getMarketplaceDirectory())
	}
}
