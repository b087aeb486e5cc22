// Package trackercli defines parsemend's commands. Each converts its flags to a use
// case call and prints the result.
package trackercli

import (
	"context"

	"github.com/parecode/parecode/domain/tracker/secret"
	"github.com/parecode/parecode/ports/tracker/trackerport"
)

// Commands are the commands that read issues and run the tracker.
type Commands struct {
	MCP      mcpCmd      `cmd:"" name:"mcp" help:"Serve the four tools to an MCP client on standard input and output."`
	Issues   issuesCmd   `cmd:"" help:"List, search and sort issues."`
	Context  contextCmd  `cmd:"" help:"Print all that is known about an issue, with this checkout's source."`
	Resolve  resolveCmd  `cmd:"" help:"Resolve issues. One that recurs is reopened."`
	Ignore   ignoreCmd   `cmd:"" help:"Ignore issues, even if they recur."`
	Reopen   reopenCmd   `cmd:"" help:"Mark issues as unresolved."`
	Serve    serveCmd    `cmd:"" help:"Take events from Sentry SDKs, and serve the panel."`
	Projects projectsCmd `cmd:"" help:"List, add or remove projects."`
	Mappings mappingsCmd `cmd:"" help:"Say how the paths in frames map to this repository."`
	Tokens   tokensCmd   `cmd:"" help:"List, add or remove the API tokens of serve."`
	Alerts   alertsCmd   `cmd:"" help:"List, add or remove the webhooks that announce issues."`
	Login    loginCmd    `cmd:"" help:"Use a parsemend server, Sentry or GlitchTip instead of the embedded tracker."`
	Logout   logoutCmd   `cmd:"" help:"Forget the login, and use the embedded tracker again."`
}

// Services holds the dependencies of Commands. Each cwd parameter is the value of
// --cwd, or "".
type Services struct {
	Secrets trackerport.SecretStore
	// Tracker is the remote tracker if a login is stored, otherwise the embedded one.
	Tracker   trackerport.IssueReader
	NewTriage func(cwd string) (trackerport.Triage, error)
	// Admin reads no checkout, unlike the result of NewAdmin.
	Admin    trackerport.AdminService
	NewAdmin func(trackerport.Triage) trackerport.AdminService
	// GetRemoteURL returns the URL of the stored login, or "".
	GetRemoteURL func() string
	// CheckLogin validates login against its server without storing it.
	CheckLogin func(ctx context.Context, login secret.Secret) error
	// ServeMCP and ServeHTTP return once ctx or their input ends.
	ServeMCP  func(ctx context.Context, cwd string) error
	ServeHTTP func(ctx context.Context, options ServeOptions) error
}

// checkoutFlag is shared by the commands that read source.
type checkoutFlag struct {
	Cwd string `type:"existingdir" placeholder:"DIR" help:"The checkout (default: the current directory)."`
}

type jsonFlag struct {
	JSON bool `name:"json" help:"Print JSON."`
}

type mcpCmd struct{ checkoutFlag }

func (c mcpCmd) Run(ctx context.Context, services Services) error {
	return services.ServeMCP(ctx, c.Cwd)
}
