// Package cli runs a program's commands on kong, with what both programs
// share: help, --version, shell completion, logging and exit statuses.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"
	"github.com/rs/zerolog"

	"github.com/parecode/parecode/domain/common/fault"
)

// The exit statuses follow grep's convention.
const (
	exitOK      = 0
	exitFailure = 1
	exitError   = 2
)

// Program is a command-line program.
type Program struct {
	Name, Description string
	// Commands are pointers to kong structs, whose commands and flags are joined.
	Commands []any
	// Bindings are passed by type to each command's Run, as is the context.
	Bindings []any
}

type builtins struct {
	Version    kong.VersionFlag `help:"Print the version."`
	Completion completionCmd    `cmd:"" help:"Print a script that completes commands in a shell."`
}

// Run runs the command in args and returns the exit status. The first interrupt
// cancels the command's context; a second terminates the process.
func (p Program) Run(args []string, stdout, stderr io.Writer) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)
	if !signal.Ignored(syscall.SIGHUP) { // nohup ignores it
		// A closing terminal may send SIGHUP twice, so a second one must not
		// terminate the process.
		var release context.CancelFunc
		ctx, release = signal.NotifyContext(ctx, syscall.SIGHUP)
		defer release()
	}

	finished := false // by --help or --version
	parser := kong.Must(&struct{ kong.Plugins }{append(kong.Plugins(p.Commands), &builtins{})},
		kong.Name(p.Name), kong.Description(p.Description), kong.Writers(stdout, stderr),
		kong.Vars{"version": p.Name + " " + GetVersion()},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 100}),
		kong.Exit(func(int) { finished = true }),
		kong.BindTo(ctx, (*context.Context)(nil)), kong.Bind(p.Bindings...),
	)
	if len(args) == 0 {
		args = []string{"--help"}
	}
	parsed, err := parser.Parse(args)
	if finished {
		return exitOK
	}
	if err == nil {
		err = parsed.Run()
	}
	if usage, ok := errors.AsType[*kong.ParseError](err); ok {
		command := p.Name
		if usage.Context != nil && usage.Context.Selected() != nil {
			command = usage.Context.Selected().FullPath()
		}
		err = fmt.Errorf("%s. See `%s --help`", strings.TrimRight(err.Error(), "."), command)
	}
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, fault.ErrExitFailure):
		return exitFailure
	default:
		return ReportError(stderr, p.Name, err)
	}
}

// ReportError prints err, which ends program, and returns the exit status.
func ReportError(stderr io.Writer, program string, err error) int {
	fmt.Fprintf(stderr, "%s: error: %v\n", program, err)
	return exitError
}

// NewLogger returns a logger that writes to stderr. level is the value of a
// variable such as PARECODE_LOG; if it is empty or invalid, the level is info.
func NewLogger(stderr io.Writer, level string) zerolog.Logger {
	parsed, err := zerolog.ParseLevel(level)
	if err != nil || level == "" {
		parsed = zerolog.InfoLevel
	}
	return zerolog.New(zerolog.ConsoleWriter{Out: zerolog.SyncWriter(stderr), NoColor: true, TimeFormat: "15:04:05"}).
		Level(parsed).With().Timestamp().Logger()
}
