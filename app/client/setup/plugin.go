package setup

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"github.com/parecode/parecode/domain/client/install"
)

// getMarketplaceDirectory returns the same path for every release, so that the
// installed plugin survives an upgrade.
func (s Setup) getMarketplaceDirectory() string {
	return filepath.Join(s.Paths.DataDirectory, "marketplace")
}

// getPluginTarget substitutes the local scope for the project scope, since the
// marketplace path is absolute and must not be committed.
func (c *initContext) getPluginTarget() target {
	if c.scope == install.ScopeProject {
		return c.localTarget
	}
	return c.target
}

// pluginCommands is a sequence of "claude plugin" commands.
type pluginCommands struct {
	// argumentLists has each command's arguments to claude.
	argumentLists [][]string
	// scope is only printed, so that the printed commands also edit the settings.
	// Applying needs no scope: Claude Code has one record of installed plugins,
	// and init edits the settings itself.
	scope install.Scope
}

func (p pluginCommands) formatScriptLines() (lines []string) {
	for _, args := range p.argumentLists {
		lines = append(lines, install.FormatCommandLine("claude", slices.Concat(args, []string{"--scope", string(p.scope)})...))
	}
	return lines
}

// installPluginStep unpacks the marketplace, installs the plugin through
// claude, and enables it in the settings.
type installPluginStep struct {
	directory      string
	isNewDirectory bool
	// outdatedFiles maps each file to be written to its content.
	outdatedFiles map[string][]byte
	commands      pluginCommands
	settingsEdit  fileEdit
}

func (c *initContext) planPluginInstallation() (step, error) {
	pluginTarget := c.getPluginTarget()
	directory := c.getMarketplaceDirectory()
	edit, err := c.planFileEdit(pluginTarget.settingsFile, addEntry, install.NewPluginEntries(directory)...)
	if err != nil {
		return nil, err
	}
	outdatedFiles, err := c.findOutdatedPluginFiles()
	if err != nil {
		return nil, err
	}
	step := installPluginStep{directory: directory, isNewDirectory: !c.pathExists(directory), outdatedFiles: outdatedFiles, settingsEdit: edit}
	if step.isNewDirectory || edit.hasChanges() {
		step.commands = pluginCommands{
			argumentLists: [][]string{{"plugin", "marketplace", "add", directory}, {"plugin", "install", install.PluginID}},
			scope:         pluginTarget.scope,
		}
	}
	return step, nil
}

// formatScriptLines omits settingsEdit, since the printed commands set those keys.
func (s installPluginStep) formatScriptLines() (lines []string) {
	if len(s.outdatedFiles) > 0 {
		lines = append(lines, formatComment("Unpack the plugin into "+s.directory))
	}
	return append(lines, s.commands.formatScriptLines()...)
}

func (s installPluginStep) applyChanges(ctx context.Context, run *applyRun) error {
	err := s.unpackAndInstall(ctx, run)
	if err != nil && s.isNewDirectory {
		err = errors.Join(err, run.removePluginFiles())
	}
	switch {
	case err != nil && (run.request.WithPlugin || ctx.Err() != nil):
		return fmt.Errorf("the plugin was not installed: %w", err)
	case err != nil:
		run.report.AddFinding(install.Warning, "the tools work without it; --no-plugin skips this step", "The plugin was not installed: %v", err)
		return nil
	case s.isNewDirectory:
		run.report.AddStatus(install.Added, "plugin's files in %s", s.directory)
	case len(s.outdatedFiles) > 0:
		run.report.AddStatus(install.Updated, "plugin's files in %s", s.directory)
	}
	return s.settingsEdit.applyChanges(ctx, run)
}

func (s installPluginStep) unpackAndInstall(ctx context.Context, run *applyRun) error {
	for path, content := range s.outdatedFiles {
		if err := run.Files.WriteFile(path, content, 0o600); err != nil {
			return err
		}
	}
	for _, args := range s.commands.argumentLists {
		if _, err := run.IsolatedRunner.RunCommand(ctx, "claude", args...); err != nil {
			return err
		}
	}
	return nil
}

// uninstallPluginStep uninstalls the plugin through claude and deletes the
// marketplace. A failure is reported as a warning.
type uninstallPluginStep struct{ pluginCommands }

func (c *initContext) planPluginRemoval() (plan, error) {
	pluginTarget := c.getPluginTarget()
	operate := deleteEntry
	if c.request.Remove {
		operate = revertEntry
	}
	edit, err := c.planFileEdit(pluginTarget.settingsFile, operate, install.NewPluginEntries(c.getMarketplaceDirectory())...)
	if err != nil {
		return nil, err
	}
	// A plugin that was enabled before init stays installed.
	remainingText, _ := install.NewPluginEnabledEntry().ExtractText(edit.newContent)
	if !edit.hasChanges() || remainingText != "" || c.isPluginUsedElsewhere(edit.path) {
		return plan{edit}, nil
	}
	commands := pluginCommands{
		argumentLists: [][]string{{"plugin", "uninstall", install.PluginID}, {"plugin", "marketplace", "remove", install.Name}},
		scope:         pluginTarget.scope,
	}
	return plan{uninstallPluginStep{commands}, edit}, nil
}

func (s uninstallPluginStep) applyChanges(ctx context.Context, run *applyRun) error {
	if directory := run.getMarketplaceDirectory(); run.pathExists(directory) {
		run.report.AddStatus(install.Removed, "plugin's files in %s", directory)
	}
	var errs []error
	for _, args := range s.argumentLists {
		_, err := run.IsolatedRunner.RunCommand(ctx, "claude", args...)
		errs = append(errs, err)
	}
	errs = append(errs, run.removePluginFiles())
	if err := errors.Join(errs...); err != nil {
		run.report.AddFinding(install.Warning, "check whether `claude plugin list` still has "+install.PluginID, "The plugin is disabled, but may still be installed: %v", err)
	}
	return nil
}

// isPluginUsedElsewhere reports whether a file other than settingsFile refers
// to the plugin, and so needs the marketplace.
func (c *initContext) isPluginUsedElsewhere(settingsFile string) bool {
	paths := append(slices.Collect(maps.Keys(c.manifest.Files)), c.Paths.Claude.GetUserSettingsPath())
	return slices.ContainsFunc(paths, func(path string) bool {
		return path != settingsFile && c.readEntryText(path, install.NewPluginEnabledEntry()) != ""
	})
}

// findOutdatedPluginFiles returns the embedded content of each plugin file that
// is missing or differs on disk, by path.
func (s Setup) findOutdatedPluginFiles() (map[string][]byte, error) {
	files := map[string][]byte{}
	err := fs.WalkDir(s.Marketplace, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		path := filepath.Join(s.getMarketplaceDirectory(), name)
		expected, err := fs.ReadFile(s.Marketplace, name)
		if actual, _, _ := s.readOptionalFile(path); !bytes.Equal(actual, expected) {
			files[path] = expected
		}
		return err
	})
	return files, err
}

// removePluginFiles deletes only the paths that exist in s.Marketplace.
func (s Setup) removePluginFiles() error {
	var paths []string
	err := fs.WalkDir(s.Marketplace, ".", func(name string, _ fs.DirEntry, err error) error {
		paths = append(paths, filepath.Join(s.getMarketplaceDirectory(), name))
		return err
	})
	for _, path := range slices.Backward(paths) {
		_ = s.Files.Remove(path) // already deleted, or a directory that contains a user's file
	}
	return err
}
