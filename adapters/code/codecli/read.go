package codecli

import (
	"context"

	"github.com/parecode/parecode/domain/code/expand"
	"github.com/parecode/parecode/domain/code/pattern"
	"github.com/parecode/parecode/domain/code/search"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
)

// budgetFlag limits the size of a reply.
type budgetFlag struct {
	MaxTokens int `placeholder:"N" help:"The most tokens that the reply may take (default: 4000)."`
}

type searchCmd struct {
	Pattern string   `arg:"" optional:"" help:"A regex. Put -- before one that starts with a dash."`
	Paths   []string `arg:"" optional:"" name:"path" sep:"none" help:"Directories, files, globs or !globs (default: the workspace)."`

	Patterns        []string     `name:"pattern" short:"e" sep:"none" placeholder:"PATTERN" help:"A pattern; may be repeated. Every argument is then a path."`
	Symbols         []string     `name:"symbol" short:"s" sep:"none" placeholder:"NAME" help:"List the references of name, Type.name or file#name; may be repeated. Every argument is then a path."`
	Callers         int          `placeholder:"DEPTH" help:"Show who calls the symbol, or the declarations that the pattern hits."`
	Callees         int          `placeholder:"DEPTH" help:"Show what the symbol calls."`
	Expand          bool         `help:"Show the whole declaration of each hit."`
	Files           bool         `help:"List files. Every argument is then a path."`
	Match           pattern.Mode `enum:"regex,literal,word" default:"regex" help:"How patterns are read: ${enum}."`
	ContextLines    *int         `short:"C" placeholder:"N" help:"Lines around each match (default: chosen to suit the result)."`
	MaxBytesPerFile int          `placeholder:"N" help:"The most source text to show of one file."`
	RelatedSymbols  bool         `help:"Also name event neighbours, such as HandleX and XListener."`
	budgetFlag
	jsonFlag
	workspaceFlag
}

func (searchCmd) Help() string {
	return `The exit status is 0 if something matched, 1 if nothing did, and 2 on an error.

Examples:
  parecode search 'func \w+Handler' server
  parecode search --match word -e retry -e backoff '*.go' '!*_test.go'
  parecode search --symbol Cart.Total --callers 3
  parecode search --files docs`
}

func (c searchCmd) Run(ctx context.Context, env *Env) error {
	req := search.Request{
		Patterns: c.Patterns, Paths: c.Paths, Match: c.Match, ContextLines: c.ContextLines,
		MaxBytesPerFile: c.MaxBytesPerFile, RelatedSymbols: c.RelatedSymbols, MaxTokens: c.MaxTokens,
		Symbols: c.Symbols, Callers: c.Callers, Callees: c.Callees, Expand: c.Expand,
	}
	switch {
	case c.Files && len(c.Patterns)+len(c.Symbols) > 0:
		return fault.Invalid.Errorf("--files lists names and takes no --pattern or --symbol. Drop one of them")
	case c.Pattern == "":
	case c.Files || len(c.Patterns)+len(c.Symbols) > 0:
		req.Paths = append([]string{c.Pattern}, c.Paths...)
	default:
		req.Patterns = []string{c.Pattern}
	}
	useCases, ws, err := c.openWorkspace(ctx, env)
	if err != nil {
		return err
	}
	result, err := useCases.Search.Search(ctx, ws, req)
	if err != nil {
		return err
	}
	if err := c.printResult(env.Stdout, result); err != nil || result.HasMatches() {
		return err
	}
	return fault.ErrExitFailure
}

type expandCmd struct {
	Ranges []string `arg:"" name:"range" sep:"none" help:"f:10-40, f:25 (the declaration around it), f#Type.name, dir#name, '#name', f, or a directory or glob (a map)."`

	StartLine     int `placeholder:"N" help:"The first line, where the one range is a file."`
	EndLine       int `placeholder:"N" help:"The last line, where the one range is a file."`
	ContextBefore int `short:"B" placeholder:"N" help:"More lines above each range."`
	ContextAfter  int `short:"A" placeholder:"N" help:"More lines below each range."`
	budgetFlag
	jsonFlag
	workspaceFlag
}

func (expandCmd) Help() string {
	return `The exit status is 2 if any range could not be read.

Example:
  parecode expand server.go:120-140 '#Server.Shutdown'`
}

func (c expandCmd) Run(ctx context.Context, env *Env) error {
	req := expand.Request{
		Ranges: c.Ranges, StartLine: c.StartLine, EndLine: c.EndLine,
		ContextBefore: c.ContextBefore, ContextAfter: c.ContextAfter, MaxTokens: c.MaxTokens,
	}
	if len(c.Ranges) == 1 {
		req.File = c.Ranges[0]
		req.Ranges = nil
	}
	useCases, ws, err := c.openWorkspace(ctx, env)
	if err != nil {
		return err
	}
	result, err := useCases.Expand.Expand(ctx, ws, req)
	if err != nil {
		return err
	}
	if err := c.printResult(env.Stdout, result); err != nil || result.FailedCount == 0 {
		return err
	}
	return fault.Invalid.Errorf("%s could not be read", text.FormatCount(result.FailedCount, "range"))
}
