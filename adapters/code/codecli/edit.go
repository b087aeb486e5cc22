package codecli

import (
	"context"
	"io"

	"github.com/parecode/parecode/domain/code/edit"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/parallel"
	"github.com/parecode/parecode/domain/common/text"
)

type editCmd struct {
	File string `arg:"" optional:"" default:"-" help:"A JSON file of ParecodeEdit's arguments (default: standard input)."`

	DryRun bool `short:"n" help:"Print the diff and change nothing."`
	Force  bool `help:"Skip the syntax gate."`
	jsonFlag
	workspaceFlag
}

func (editCmd) Help() string {
	return `The exit status is 2 if the edit was refused; then no file has changed.

Example:
  echo '{"edits":[{"file":".","oldString":"get","newString":"load","match":"word","count":7}]}' | parecode edit`
}

func (c editCmd) Run(ctx context.Context, env *Env) error {
	raw, err := c.readInput(ctx, env)
	if err != nil {
		return err
	}
	req, err := edit.ParseRequest(raw)
	if err != nil {
		return err
	}
	req.DryRun = req.DryRun || c.DryRun
	req.Force = req.Force || c.Force
	return applyEdit(ctx, env, c.workspaceFlag, c.jsonFlag, req)
}

func (c editCmd) readInput(ctx context.Context, env *Env) (raw []byte, err error) {
	input := io.NopCloser(env.Stdin)
	if c.File != "-" {
		if input, err = env.OpenFile(c.File); err != nil {
			return nil, fault.NotFound.Errorf("%w. Name a JSON file of edits, or send them on standard input", err)
		}
	}
	// An interrupt does not unblock a read from a terminal.
	raw, err = parallel.AwaitResult(ctx, func() ([]byte, error) {
		defer input.Close()
		return io.ReadAll(io.LimitReader(input, text.MaxBytes+1))
	})
	if len(raw) > text.MaxBytes {
		return nil, fault.TooLarge.Errorf("the edits are over the limit of %d MiB. Split them", text.MaxBytes>>20)
	}
	return raw, err
}

func applyEdit(ctx context.Context, env *Env, workspace workspaceFlag, output jsonFlag, req edit.Request) error {
	useCases, ws, err := workspace.openWorkspace(ctx, env)
	if err != nil {
		return err
	}
	result, err := useCases.Editor.EditFiles(ctx, ws, req)
	if err != nil {
		return err
	}
	return output.printResult(env.Stdout, result)
}
