package clientport

import (
	"context"

	"github.com/parecode/parecode/domain/client/install"
)

// Setup registers parecode with a client, and checks the registration.
type Setup interface {
	// RunInit validates every file before it changes one; a file that does not
	// parse is fault.Invalid. The report lists the changes made, also on error.
	RunInit(ctx context.Context, request install.Request) (install.Report, error)
	// RunDoctor returns a finding for each check. It changes no settings.
	RunDoctor(ctx context.Context) install.Report
}

// CommandRunner runs external programs: claude, git, rg and the hook.
type CommandRunner interface {
	// RunCommand runs program with empty stdin and a timeout, and returns its
	// stdout. A missing program is fault.NotFound. The error for a non-zero exit
	// status includes the program's output.
	RunCommand(ctx context.Context, program string, args ...string) (string, error)
}

// Prober tests an MCP server by acting as its client.
type Prober interface {
	// ProbeServer starts server, runs one search that the ledger does not
	// record, and returns the server's version.
	ProbeServer(ctx context.Context, server install.Server) (version string, err error)
}
