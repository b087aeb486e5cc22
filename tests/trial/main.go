// Command trial measures what a model spends on a task, with a shell alone and
// with parecode as well. The model acts only through "trial turn", which
// executes and logs its tool calls. docs/benchmarks.md has the method.
//
// Runs and checks need bash, git, go, node, esbuild, tsc (TypeScript 7), ty and
// python3 with MarkupSafe on PATH. Downloading the corpora also needs npm, and
// apt-get and dpkg with the package lists of Debian 12.
package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/alecthomas/kong"
)

type commands struct {
	Start  startCommand  `cmd:"" help:"Prepare a run of a task in one arm."`
	Prompt promptCommand `cmd:"" help:"Print a run's task and tools, for the model."`
	Turn   turnCommand   `cmd:"" help:"Execute the JSON list of tool calls on standard input."`
	More   moreCommand   `cmd:"" help:"Print the next page of the last turn's results."`
	Finish finishCommand `cmd:"" help:"Record the final answer on standard input, and check the result."`
	Report reportCommand `cmd:"" help:"Price finished runs, and compare the arms."`
	Verify verifyCommand `cmd:"" help:"Check that each task fails as prepared, and passes with its solution."`
	Serve  serveCommand  `cmd:"" hidden:"" help:"Keep a run's MCP server alive between turns."`
}

// streams are the standard streams of a command.
type streams struct {
	input  io.Reader
	output io.Writer
}

func main() {
	parsed := kong.Parse(&commands{}, kong.Name("trial"), kong.BindTo(context.Background(), (*context.Context)(nil)))
	if err := parsed.Run(streams{input: os.Stdin, output: os.Stdout}); err != nil {
		fmt.Fprintln(os.Stderr, "trial:", err)
		os.Exit(1)
	}
}
