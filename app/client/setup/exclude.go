package setup

import (
	"context"
	"path/filepath"

	"github.com/parecode/parecode/domain/client/install"
)

// excludeStep adds or removes the git exclude rule for the local settings,
// which contain machine-specific paths. The rule is needed while the manifest
// lists that file. That depends on the outcome of earlier steps (the plugin
// may fail to install), so applyChanges tests it again.
type excludeStep struct {
	edit fileEdit
	// isNeeded is whether the manifest required the edit at planning time.
	isNeeded bool
}

func (c *initContext) planExcludeRuleAddition(ctx context.Context) (plan, error) {
	if c.scope == install.ScopeUser || c.excludeFile == "" {
		return nil, nil
	}
	mayWriteLocalSettings := c.scope == install.ScopeLocal || !c.request.NoPlugin
	if (!mayWriteLocalSettings && !c.needsExcludeEdit()) || c.isLocalSettingsIgnored(ctx) {
		return nil, nil
	}
	return c.planExcludeEdit(addEntry)
}

func (c *initContext) planExcludeRuleRemoval() (plan, error) {
	mayRevertLocalSettings := c.scope != install.ScopeUser
	if !c.manifest.HasFile(c.excludeFile) || (!mayRevertLocalSettings && !c.needsExcludeEdit()) {
		return nil, nil
	}
	return c.planExcludeEdit(revertEntry)
}

func (c *initContext) planExcludeEdit(operate entryOperation) (plan, error) {
	edit, err := c.planFileEdit(c.excludeFile, operate, install.GitExcludeEntry{})
	return plan{excludeStep{edit: edit, isNeeded: c.needsExcludeEdit()}}, err
}

func (c *initContext) needsExcludeEdit() bool {
	hasLocalSettings := c.manifest.HasFile(c.localTarget.settingsFile)
	if c.request.IsRemoval() {
		return !hasLocalSettings
	}
	return hasLocalSettings
}

func (c *initContext) isLocalSettingsIgnored(ctx context.Context) bool {
	path := c.localTarget.settingsFile
	_, err := c.Runner.RunCommand(ctx, "git", "-C", filepath.Dir(filepath.Dir(path)), "check-ignore", "-q", path)
	return err == nil
}

func (s excludeStep) formatScriptLines() []string {
	if !s.isNeeded {
		return nil
	}
	return s.edit.formatScriptLines()
}

func (s excludeStep) applyChanges(ctx context.Context, run *applyRun) error {
	if !run.needsExcludeEdit() {
		return nil
	}
	if err := s.edit.applyChanges(ctx, run); err != nil {
		return err
	}
	if !run.request.IsRemoval() && !run.isLocalSettingsIgnored(ctx) {
		run.report.AddFinding(install.Warning, "untrack it with git rm --cached, and add it to .gitignore",
			"%s contains machine-specific paths, and git would commit it.", run.localTarget.settingsFile)
	}
	return nil
}
