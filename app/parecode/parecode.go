// Package parecode wires the parecode program: it alone selects the adapters.
package parecode

import (
	"context"
	"crypto/rand"
	"io"
	"os"
	"time"

	"github.com/rs/zerolog"
	"github.com/spf13/afero"

	"github.com/parecode/parecode/adapters/client/setupcli"
	"github.com/parecode/parecode/adapters/code/codecli"
	"github.com/parecode/parecode/adapters/code/codetools"
	"github.com/parecode/parecode/adapters/code/lexicalresolver"
	"github.com/parecode/parecode/adapters/code/syntax"
	"github.com/parecode/parecode/adapters/code/userdirs"
	"github.com/parecode/parecode/adapters/common/cli"
	"github.com/parecode/parecode/adapters/common/disk"
	"github.com/parecode/parecode/adapters/common/mcp"
	"github.com/parecode/parecode/app/client/stats"
	"github.com/parecode/parecode/app/code/confinement"
	"github.com/parecode/parecode/app/code/editfiles"
	"github.com/parecode/parecode/app/code/recordshown"
	"github.com/parecode/parecode/app/code/refactorcode"
	"github.com/parecode/parecode/app/code/sessionundo"
	"github.com/parecode/parecode/app/parecode/readonly"
	"github.com/parecode/parecode/ports/common/commonport"
)

const name = "parecode"

// typeCheckTimeout is the longest that an edit waits for the type errors of its receipt.
const typeCheckTimeout = 5 * time.Second

// Run runs a command line and returns its exit status.
func Run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	if len(args) == 1 && args[0] == syntax.WorkerCommand {
		syntax.RunWorker(stdin, stdout)
		return 0
	}
	home, err := userdirs.GetHomeDirectory()
	if err != nil {
		return cli.ReportError(stderr, name, err)
	}
	p := program{home: home, data: userdirs.GetDataDirectory(home, name), fs: afero.NewOsFs(), log: cli.NewLogger(stderr, os.Getenv("PARECODE_LOG"))}
	return cli.Program{
		Name:        name,
		Description: "Search, read and edit code for a coding agent, in few tokens and without damaging a file.",
		Commands:    []any{&codecli.Commands{}, &setupcli.Commands{}},
		Bindings: []any{p.newSetupEnv(), &codecli.Env{
			Stdin: stdin, Stdout: stdout, NewUseCases: p.newUseCases,
			OpenFile: func(file string) (io.ReadCloser, error) { return p.fs.Open(file) },
		}},
	}.Run(args, stdout, stderr)
}

// program is the dependencies that every command's wiring shares.
type program struct {
	home, data string
	fs         afero.Fs
	log        zerolog.Logger
}

func (p program) newUseCases(cwd string) (codecli.UseCases, error) {
	readOnly, err := readonly.New(p.home, cwd, p.log)
	if err != nil {
		return codecli.UseCases{}, err
	}
	transactions := p.newJournals()
	logRecoveryError := func(err error) { p.log.Error().Err(err).Msg("recovery of an interrupted edit failed") }
	editor := editfiles.New(disk.New(p.fs), readOnly.TextSearch, &syntax.IsolatedChecker{}, transactions).
		WithRefactorer(refactorcode.Refactorer{Indexer: readOnly.Symbols, Modules: lexicalresolver.New(), Files: disk.New(p.fs), TypeChecker: readOnly.Types, TypeCheckTimeout: typeCheckTimeout})
	useCases := codecli.UseCases{
		Workspaces: confinement.RecoveringOpener{WorkspaceOpener: readOnly.Workspaces, Recoverer: transactions, OnRecoveryError: logRecoveryError},
		Search:     readOnly.Search,
		Expand:     readOnly.Expand,
		Editor:     editor,
	}
	recorder := &stats.Recorder{Ledger: p.newLedger(), Now: time.Now}
	if os.Getenv(ledgerVariable) != "off" {
		useCases.Search = recorder.WrapSearch(useCases.Search)
		useCases.Expand = recorder.WrapExpand(useCases.Expand)
		useCases.Editor = recorder.WrapEditor(useCases.Editor)
	}
	useCases.ServeMCP = func(ctx context.Context, in io.Reader, out io.Writer) error {
		recorder.Session = rand.Text()[:10]                   // A server's calls are one session.
		if err := transactions.Recover(ctx, ""); err != nil { // No workspace is known yet.
			logRecoveryError(err)
		}
		go readOnly.MaintainIndexes(ctx)
		shownRecorder := recordshown.Recorder{NextSearch: useCases.Search, NextExpand: useCases.Expand, Files: disk.New(p.fs), ShownLines: &recordshown.Store{}}
		editor.SetShownLines(shownRecorder.ShownLines)
		return mcp.Server{
			Name: name, Version: cli.GetVersion(), Instructions: codetools.FormatInstructions(readOnly.DescribeWorkspace(ctx)), Log: p.log,
			Tools: []commonport.Tool{
				codetools.NewSearchTool(useCases.Workspaces, shownRecorder),
				codetools.NewExpandTool(useCases.Workspaces, shownRecorder),
				codetools.NewEditTool(useCases.Workspaces, sessionundo.New(useCases.Editor)),
			},
		}.Serve(ctx, in, out)
	}
	return useCases, nil
}
