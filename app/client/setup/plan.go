package setup

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/parecode/parecode/domain/client/install"
	"github.com/parecode/parecode/domain/common/fault"
)

// plan is the steps of one init request, in execution order.
type plan []step

// step is one validated change.
type step interface {
	// formatScriptLines returns the step as shell commands and comments, for
	// --print. It returns nil if the step changes nothing.
	formatScriptLines() []string
	// applyChanges performs the step and adds its findings to run.report.
	applyChanges(ctx context.Context, run *applyRun) error
}

func (p plan) formatScript() string {
	var lines []string
	for _, step := range p {
		lines = append(lines, step.formatScriptLines()...)
	}
	if len(lines) == 0 {
		return formatComment("Nothing to change.")
	}
	return strings.Join(lines, "\n")
}

func formatComment(lines string) string { return "# " + strings.ReplaceAll(lines, "\n", "\n# ") }

// buildPlan loads c.manifest and returns the steps for c.request. It writes
// nothing, and fails if a file to be edited is unreadable, invalid or read-only.
func (c *initContext) buildPlan(ctx context.Context) (plan, error) {
	if c.collidesWithUserScope(c.target) {
		return nil, fault.Invalid.Errorf("--scope project in your home directory would edit your user settings. Use --scope user, or run this in a project.")
	}
	if err := c.loadManifest(); err != nil {
		return nil, err
	}
	if c.request.IsRemoval() {
		return c.planRemoval()
	}
	return c.planInstallation(ctx)
}

func (c *initContext) planInstallation(ctx context.Context) (plan, error) {
	if install.IsGoRunBinary(c.program) {
		return nil, fault.Invalid.Errorf(`This binary was built by "go run" and will be deleted. Install one with "go install ./cmd/parecode", and run init from that.`)
	}
	server, err := c.planServerEdit(addEntry)
	if err != nil {
		return nil, err
	}
	steps := plan{server}
	if c.scope == install.ScopeProject && !c.Paths.OnPath {
		steps = append(steps, warningStep{
			text: fmt.Sprintf("The project's files run %q, which does not resolve to this binary.", install.Name),
			fix:  "add " + filepath.Dir(c.Paths.Program) + " to PATH",
		})
	}
	if c.client == install.Codex {
		return steps, nil
	}

	entries := install.NewApprovalEntries()
	if !c.request.NoHook {
		entries = append(entries, install.NewHookEntry(c.program))
	}
	settingsEdit, err := c.planFileEdit(c.settingsFile, addEntry, entries...)
	if err != nil {
		return nil, err
	}
	steps = append(steps, settingsEdit)
	if !c.request.NoPlugin {
		plugin, err := c.planPluginInstallation()
		if err != nil {
			return nil, err
		}
		steps = append(steps, plugin)
	}
	exclusion, err := c.planExcludeRuleAddition(ctx)
	return append(steps, exclusion...), err
}

// planRemoval removes the plugin, the settings and the server, which is the
// reverse of the installation order, and then the git exclude rule.
func (c *initContext) planRemoval() (plan, error) {
	if c.client == install.Codex {
		server, err := c.planServerEdit(revertEntry)
		return plan{server}, err
	}
	var steps plan
	if c.request.Remove || c.request.RemovePlugin {
		plugin, err := c.planPluginRemoval()
		if err != nil {
			return nil, err
		}
		steps = append(steps, plugin...)
	}
	hook := install.NewHookEntry(c.program)
	switch {
	case c.request.Remove:
		settingsEdit, err := c.planFileEdit(c.settingsFile, revertEntry, append(install.NewApprovalEntries(), hook)...)
		if err != nil {
			return nil, err
		}
		server, err := c.planServerEdit(revertEntry)
		if err != nil {
			return nil, err
		}
		steps = append(steps, settingsEdit, server)
	case c.request.RemoveHook:
		hookEdit, err := c.planFileEdit(c.settingsFile, deleteEntry, hook)
		if err != nil {
			return nil, err
		}
		steps = append(steps, hookEdit)
	}
	exclusion, err := c.planExcludeRuleRemoval()
	return append(steps, exclusion...), err
}

// warningStep adds a warning to the report, and changes nothing.
type warningStep struct{ text, fix string }

func (warningStep) formatScriptLines() []string { return nil }

func (s warningStep) applyChanges(_ context.Context, run *applyRun) error {
	run.report.AddFinding(install.Warning, s.fix, "%s", s.text)
	return nil
}
