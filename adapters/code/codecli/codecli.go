// Package codecli implements parecode's commands for code: search, expand, edit,
// undo and the MCP server.
package codecli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/parecode/parecode/ports/code/codeport"
)

// Commands is this package's part of the command line.
type Commands struct {
	Search searchCmd `cmd:"" help:"Find text, or list files."`
	Expand expandCmd `cmd:"" help:"Read lines, declarations or outlines."`
	Edit   editCmd   `cmd:"" help:"Apply a JSON batch of edits, all or nothing."`
	Undo   undoCmd   `cmd:"" help:"Revert an edit, or list recent ones."`
	MCP    mcpCmd    `cmd:"" name:"mcp" help:"Serve the three tools to an agent on standard input and output."`
}

// Env is the commands' dependencies.
type Env struct {
	Stdin  io.Reader
	Stdout io.Writer
	// OpenFile opens a file or pipe named by the user, without workspace
	// confinement.
	OpenFile func(name string) (io.ReadCloser, error)
	// NewUseCases returns the use cases for the value of --cwd.
	NewUseCases func(cwd string) (UseCases, error)
}

// UseCases are the use cases for one workspace.
type UseCases struct {
	Workspaces codeport.WorkspaceOpener
	Search     codeport.SearchService
	Expand     codeport.ExpandService
	Editor     codeport.Editor
	// ServeMCP runs the MCP server over the same use cases.
	ServeMCP func(ctx context.Context, in io.Reader, out io.Writer) error
}

// workspaceFlag selects the workspace.
type workspaceFlag struct {
	Cwd string `placeholder:"DIR" help:"The workspace, which no path may leave (default: the current directory)."`
}

func (f workspaceFlag) openWorkspace(ctx context.Context, env *Env) (UseCases, codeport.Workspace, error) {
	useCases, err := env.NewUseCases(f.Cwd)
	if err != nil {
		return UseCases{}, nil, err
	}
	ws, err := useCases.Workspaces.OpenWorkspace(ctx, nil)
	return useCases, ws, err
}

// jsonFlag selects the output format.
type jsonFlag struct {
	JSON bool `name:"json" help:"Print JSON."`
}

// printable is a result that can be printed as text or marshalled as JSON.
type printable interface{ RenderText() string }

func (f jsonFlag) printResult(out io.Writer, result printable) error {
	if f.JSON {
		encoder := json.NewEncoder(out)
		encoder.SetEscapeHTML(false)
		return encoder.Encode(result)
	}
	_, err := fmt.Fprintln(out, strings.TrimSuffix(result.RenderText(), "\n"))
	return err
}

type mcpCmd struct{ workspaceFlag }

func (c mcpCmd) Run(ctx context.Context, env *Env) error {
	useCases, err := env.NewUseCases(c.Cwd)
	if err != nil {
		return err
	}
	return useCases.ServeMCP(ctx, env.Stdin, env.Stdout)
}
