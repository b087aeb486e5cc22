// Package setupcli holds the commands that set parecode up and report on it:
// init, doctor, hook, stats and prune.
package setupcli

import (
	"context"
	"errors"
	"io"

	"github.com/alecthomas/kong"

	"github.com/parecode/parecode/domain/client/install"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/ports/client/clientport"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/ports/common/commonport"
)

// Commands is the kong struct. Its commands need an *Env bound.
type Commands struct {
	Init   initCmd   `cmd:"" help:"Set parecode up for Claude Code or Codex, or take it out again."`
	Doctor doctorCmd `cmd:"" help:"Check the set-up, and say how to fix each problem."`
	Hook   hookCmd   `cmd:"" help:"Print what a Claude Code hook adds to a session."`
	Stats  statsCmd  `cmd:"" help:"Show the calls made and an estimate of what they saved."`
	Prune  pruneCmd  `cmd:"" help:"Delete old calls from the ledger, and old undo copies."`
}

// Env is the dependencies of the commands.
type Env struct {
	// NewSetup is lazy, since it inspects the filesystem and the hook must start
	// quickly.
	NewSetup func() (clientport.Setup, error)
	Stats    clientport.Stats
	History  codeport.HistoryExpirer
	Now      commonport.Clock
}

type initCmd struct {
	Client       install.Client `enum:"claude,codex" default:"claude" help:"The agent to set up: claude or codex."`
	Scope        install.Scope  `enum:"user,project,local" default:"user" help:"user: you, in every project. project: everyone, through files that you commit. local: you, in this project."`
	Print        bool           `help:"Print the commands and edits, and change nothing."`
	NoHook       bool           `help:"Skip the SessionStart hook."`
	NoPlugin     bool           `help:"Skip the parecode-explore plugin."`
	WithPlugin   bool           `help:"Fail, rather than warn, if the plugin cannot be installed."`
	Remove       bool           `help:"Take out all that init put in this client and scope."`
	RemoveHook   bool           `help:"Take out only the hook."`
	RemovePlugin bool           `help:"Take out only the plugin."`
}

func (c initCmd) Run(ctx context.Context, env *Env, out *kong.Context) error {
	setup, err := env.NewSetup()
	if err != nil {
		return err
	}
	report, err := setup.RunInit(ctx, install.Request(c))
	return errors.Join(err, writeOutput(out, report.RenderText()))
}

type doctorCmd struct{}

func (doctorCmd) Run(ctx context.Context, env *Env, out *kong.Context) error {
	setup, err := env.NewSetup()
	if err != nil {
		return err
	}
	report := setup.RunDoctor(ctx)
	if err := writeOutput(out, report.RenderText()); err != nil || report.CountFindings(install.Problem) == 0 {
		return err
	}
	return fault.ErrExitFailure
}

type hookCmd struct {
	Event string `arg:"" enum:"session-start" help:"session-start."`
}

func (hookCmd) Run(out *kong.Context) error { return writeOutput(out, install.SessionStartPrompt) }

func writeOutput(out *kong.Context, text string) error {
	_, err := io.WriteString(out.Stdout, text)
	return err
}
