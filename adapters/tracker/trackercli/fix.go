package trackercli

import (
	"cmp"
	"context"
	"time"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/analysis"
	"github.com/parecode/parecode/domain/tracker/fix"
	"github.com/parecode/parecode/ports/tracker/trackerport"
)

// FixCommands are the commands that work on an issue in a checkout.
type FixCommands struct {
	Analyze  analyzeCmd  `cmd:"" help:"Have a model find an issue's root cause. Sends source to Anthropic."`
	Fix      fixCmd      `cmd:"" help:"Have Claude Code or Codex fix an issue in this checkout, and show the diff."`
	Publish  publishCmd  `cmd:"" help:"Publish an issue's newest recorded fix and analysis."`
	PostBack postBackCmd `cmd:"" help:"Publish the uncommitted changes to an issue, like the post_back tool."`
	Key      keyCmd      `cmd:"" help:"Store or remove the API key that analyze uses."`
}

// FixUseCaseFactory returns the use cases of FixCommands. cwd is the value of --cwd,
// or "".
type FixUseCaseFactory func(cwd string) (FixUseCases, error)

// FixUseCases is the use cases of one checkout.
type FixUseCases struct {
	trackerport.Analyzer
	trackerport.Fixer
	trackerport.PublishService
}

type issueArguments struct {
	Issue string `arg:"" help:"A short id, such as shop-12."`
	checkoutFlag
}

type analyzeCmd struct {
	issueArguments
	Model     string        `placeholder:"NAME" help:"haiku, sonnet (the default), opus, or a model's id."`
	SkipPlan  bool          `help:"Find only the root cause."`
	MaxTurns  int           `default:"16" help:"The most replies from the model."`
	MaxTokens int           `default:"400000" help:"The most tokens that it may read and write in all."`
	Timeout   time.Duration `default:"5m" help:"The longest that it may take."`
}

func (c analyzeCmd) Run(ctx context.Context, newUseCases FixUseCaseFactory, console Console) error {
	useCases, err := newUseCases(c.Cwd)
	if err != nil {
		return err
	}
	run, err := useCases.AnalyzeIssue(ctx, analysis.Request{
		Issue: c.Issue, Model: c.Model, SkipPlan: c.SkipPlan, Progress: console.printProgress,
		Limits: analysis.Limits{MaxTurns: c.MaxTurns, MaxTokens: c.MaxTokens, Timeout: c.Timeout},
	})
	if run.Analysis == nil {
		return err
	}
	return cmp.Or(console.printOutput(run.RenderAnalysis()+"\n"), err)
}

type fixCmd struct {
	issueArguments
	Executor fix.Executor  `enum:"claude,codex" default:"claude" help:"claude or codex."`
	Publish  bool          `help:"Publish the diff to the issue, unread."`
	Timeout  time.Duration `default:"20m" help:"The longest that the executor may take."`
}

func (c fixCmd) Run(ctx context.Context, newUseCases FixUseCaseFactory, console Console) error {
	useCases, err := newUseCases(c.Cwd)
	if err != nil {
		return err
	}
	run, err := useCases.FixIssue(ctx, fix.Request{Issue: c.Issue, Executor: c.Executor, Timeout: c.Timeout, Progress: console.printProgress})
	if run.HasChanges() {
		err = cmp.Or(console.printOutput(run.RenderDiff()+"\n"), err)
	}
	switch {
	case err != nil:
		return err
	case c.Publish:
		return publishCmd{c.issueArguments, run.ID}.Run(ctx, newUseCases, console)
	}
	return console.printOutput("Not published. Review and test it, then run `parsemend publish " + run.Issue + "`.\n")
}

type publishCmd struct {
	issueArguments
	RunID string `name:"run" placeholder:"ID" help:"The run in .parsemend/run-ID.json (default: the newest)."`
}

func (c publishCmd) Run(ctx context.Context, newUseCases FixUseCaseFactory, console Console) error {
	useCases, err := newUseCases(c.Cwd)
	if err != nil {
		return err
	}
	result, err := useCases.PublishRun(ctx, c.Issue, c.RunID)
	if err != nil {
		return err
	}
	if err := console.printOutput(result.RenderText() + "\n"); err != nil || !result.IsEmpty() {
		return err
	}
	console.printNotef("publish sends what `parsemend fix` or `parsemend analyze` recorded in this directory. Run one of them first.")
	return fault.ErrExitFailure
}

type postBackCmd struct {
	issueArguments
	Paths   []string `arg:"" optional:"" name:"path" sep:"none" help:"Only these files and directories."`
	Summary string   `short:"m" placeholder:"TEXT" help:"What the change does."`
	Resolve bool     `help:"Also resolve the issue."`
}

func (c postBackCmd) Run(ctx context.Context, newUseCases FixUseCaseFactory, console Console) error {
	useCases, err := newUseCases(c.Cwd)
	if err != nil {
		return err
	}
	result, err := useCases.PostBack(ctx, fix.PostBackRequest{Issue: c.Issue, Summary: c.Summary, Paths: c.Paths, Resolve: c.Resolve})
	if err != nil {
		return err
	}
	if err := console.printOutput(result.RenderText() + "\n"); err != nil || !result.IsEmpty() || result.IsResolved {
		return err
	}
	return fault.ErrExitFailure
}

func (c Console) printProgress(message string) { c.printNotef("%s", message) }
