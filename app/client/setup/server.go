package setup

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/parecode/parecode/domain/client/install"
	"github.com/parecode/parecode/domain/common/fault"
)

// claudeServerStep changes the server entry in .claude.json through "claude
// mcp". Running sessions rewrite that file under their own lock, so only
// claude may write it.
type claudeServerStep struct {
	edit fileEdit
	// removeArgs and addArgs are claude's arguments, or nil to skip the command.
	// claude cannot overwrite an entry, so an update runs both.
	removeArgs, addArgs []string
}

// planServerEdit returns the step that applies operate to the server entry.
func (c *initContext) planServerEdit(operate entryOperation) (step, error) {
	edit, err := c.planFileEdit(c.serverFile, operate, c.server)
	if err != nil {
		return nil, err
	}
	if c.serverFile != c.Paths.Claude.StateFile {
		return edit, nil
	}
	return c.newClaudeServerStep(edit)
}

func (c *initContext) newClaudeServerStep(edit fileEdit) (claudeServerStep, error) {
	step := claudeServerStep{edit: edit}
	if !edit.hasChanges() {
		return step, nil
	}
	if oldText, _ := c.server.ExtractText(edit.oldContent); oldText != "" {
		step.removeArgs = []string{"mcp", "remove", "--scope", string(c.scope), install.Name}
	}
	var err error
	step.addArgs, err = c.buildAddArgs(edit.newContent)
	return step, err
}

// buildAddArgs returns claude's arguments to add the server entry found in
// content, or nil if content has none.
func (c *initContext) buildAddArgs(content []byte) ([]string, error) {
	entryText, _ := c.server.ExtractText(content)
	if entryText == "" {
		return nil, nil
	}
	var compact bytes.Buffer
	if err := json.Compact(&compact, []byte(entryText)); err != nil {
		return nil, err
	}
	return []string{"mcp", "add-json", "--scope", string(c.scope), install.Name, compact.String()}, nil
}

func (s claudeServerStep) formatScriptLines() (lines []string) {
	for _, args := range [][]string{s.removeArgs, s.addArgs} {
		if args != nil {
			lines = append(lines, install.FormatCommandLine("claude", args...))
		}
	}
	return lines
}

func (s claudeServerStep) applyChanges(ctx context.Context, run *applyRun) error {
	edit, err := run.rebaseEdit(s.edit)
	if err != nil {
		return err
	}
	current, err := run.newClaudeServerStep(edit)
	if err != nil {
		return err
	}
	err = run.commitEdit(edit, func() error { return run.replaceServer(ctx, current) })
	if errors.Is(err, fault.NotFound) {
		run.report.AddFinding(install.Warning, run.formatManualFix(), "The server's entry was not changed: claude is not on PATH.")
		return nil
	}
	return err
}

// replaceServer runs step's commands. It restores the old entry if claude
// rejects the new one.
func (r *applyRun) replaceServer(ctx context.Context, step claudeServerStep) error {
	if err := r.runClaude(ctx, step.removeArgs); err != nil {
		return err
	}
	addErr := r.runClaude(ctx, step.addArgs)
	if addErr == nil {
		return nil
	}
	rollbackArgs, err := r.buildAddArgs(step.edit.oldContent)
	if err == nil {
		err = r.runClaude(context.WithoutCancel(ctx), rollbackArgs)
	}
	return errors.Join(addErr, err)
}

// runClaude does nothing if args is nil.
func (r *applyRun) runClaude(ctx context.Context, args []string) error {
	if args == nil {
		return nil
	}
	_, err := r.Runner.RunCommand(ctx, "claude", args...)
	return err
}

func (r *applyRun) formatManualFix() string {
	if r.request.IsRemoval() {
		return fmt.Sprintf("delete the %q entry under \"mcpServers\" in %s", install.Name, r.serverFile)
	}
	return fmt.Sprintf("install Claude Code and run this again, or merge this into %s:\n%s", r.serverFile, install.FormatSnippet(r.server))
}
