// Package parsemend wires the parsemend program. No other package selects its
// adapters.
package parsemend

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/rs/zerolog"
	"github.com/spf13/afero"

	"github.com/parecode/parecode/adapters/code/userdirs"
	"github.com/parecode/parecode/adapters/common/cli"
	"github.com/parecode/parecode/adapters/common/disk"
	"github.com/parecode/parecode/adapters/common/mcp"
	"github.com/parecode/parecode/adapters/tracker/git"
	"github.com/parecode/parecode/adapters/tracker/secretfile"
	"github.com/parecode/parecode/adapters/tracker/sentry"
	"github.com/parecode/parecode/adapters/tracker/sqlite"
	"github.com/parecode/parecode/adapters/tracker/trackercli"
	"github.com/parecode/parecode/adapters/tracker/trackertools"
	"github.com/parecode/parecode/app/parecode/readonly"
	"github.com/parecode/parecode/app/tracker/administer"
	"github.com/parecode/parecode/app/tracker/connection"
	"github.com/parecode/parecode/app/tracker/triage"
	"github.com/parecode/parecode/ports/common/commonport"
	"github.com/parecode/parecode/ports/tracker/trackerport"
)

const programName = "parsemend"

// program holds the dependencies that all commands share. Constructing it accesses no
// file.
type program struct {
	home         string
	console      trackercli.Console
	log          zerolog.Logger
	files        commonport.Files
	secrets      trackerport.SecretStore
	tracker      *connection.ActiveTracker
	databasePath string
}

// Run runs a command line and returns its exit status.
func Run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	home, err := userdirs.GetHomeDirectory()
	if err != nil {
		return cli.ReportError(stderr, programName, err)
	}
	data := userdirs.GetDataDirectory(home, programName)
	p := program{
		home:    home,
		console: trackercli.Console{In: stdin, Out: stdout, Err: stderr},
		log:     cli.NewLogger(stderr, os.Getenv("PARSEMEND_LOG")),
		files:   disk.New(afero.NewOsFs()),
	}
	p.secrets = secretfile.New(p.files, getSecretsDirectory(home))
	p.databasePath = filepath.Join(data, "tracker.db")
	p.tracker = &connection.ActiveTracker{
		Secrets:      p.secrets,
		OpenEmbedded: func(ctx context.Context) (trackerport.Tracker, error) { return sqlite.Open(ctx, p.databasePath, 0) },
		Connect:      sentry.Connect,
	}
	defer p.tracker.Close()

	return cli.Program{
		Name:        programName,
		Description: "Takes a coding agent from an error to the code that caused it.",
		Commands:    []any{&trackercli.Commands{}, &trackercli.FixCommands{}},
		Bindings:    []any{p.console, p.newServices(), p.newFixUseCaseFactory()},
	}.Run(args, stdout, stderr)
}

func getSecretsDirectory(home string) string {
	return filepath.Join(userdirs.GetDataDirectory(home, programName), "secrets")
}

func (p program) newServices() trackercli.Services {
	return trackercli.Services{
		Secrets: p.secrets,
		Tracker: p.tracker,
		NewTriage: func(cwd string) (trackerport.Triage, error) {
			readers, err := readonly.New(p.home, cwd, p.log)
			return newTriage(p.tracker, readers), err
		},
		Admin:        p.newAdmin(triage.Service{Tracker: p.tracker, Now: time.Now}),
		NewAdmin:     p.newAdmin,
		GetRemoteURL: p.tracker.GetRemoteURL,
		CheckLogin:   sentry.CheckLogin,
		ServeMCP:     p.serveMCP,
		ServeHTTP:    p.serveHTTP,
	}
}

func (p program) newAdmin(triageService trackerport.Triage) trackerport.AdminService {
	return administer.Service{Tracker: p.tracker, GetAdmin: p.tracker.GetAdmin, Triage: triageService, Now: time.Now}
}

func newTriage(tracker trackerport.Tracker, readers readonly.UseCases) trackerport.Triage {
	return triage.Service{
		Tracker: tracker, Workspaces: readers.Workspaces,
		Source: readers.TextSearch, Files: readers.TextSearch.Files, Revisions: git.RevisionReader{}, Now: time.Now,
	}
}

func (p program) serveMCP(ctx context.Context, cwd string) error {
	readers, err := readonly.New(p.home, cwd, p.log)
	if err != nil {
		return err
	}
	go readers.MaintainIndexes(ctx)
	triageService := newTriage(p.tracker, readers)
	fixUseCases := p.newFixUseCases(readers)
	tools := []commonport.Tool{
		trackertools.NewListIssuesTool(triageService),
		trackertools.NewIssueContextTool(triageService),
		trackertools.NewAnalyzeTool(fixUseCases),
		trackertools.NewPostBackTool(fixUseCases),
	}
	p.log.Info().Str("version", cli.GetVersion()).Str("tracker", cmp.Or(p.tracker.GetRemoteURL(), "embedded")).Msg("parsemend is serving MCP on stdio")
	return mcp.Server{Name: programName, Version: cli.GetVersion(), Tools: tools, Log: p.log}.Serve(ctx, p.console.In, p.console.Out)
}
