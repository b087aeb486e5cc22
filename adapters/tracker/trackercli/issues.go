package trackercli

import (
	"context"
	"time"

	"github.com/parecode/parecode/domain/tracker/bundle"
	"github.com/parecode/parecode/domain/tracker/issue"
)

type issuesCmd struct {
	Project     string `short:"p" placeholder:"NAME" help:"Only this project's."`
	Status      string `short:"s" help:"unresolved (the default), resolved, ignored or all."`
	Query       string `short:"q" placeholder:"TEXT" help:"Words in the title, culprit or files, in any order; or an event or trace id."`
	Environment string `short:"e" placeholder:"NAME" help:"Only issues and counts of this environment."`
	Release     string `placeholder:"VERSION" help:"Only issues with an event from this release."`
	Since       string `placeholder:"TIME" help:"First seen since an age (24h, 7d), a date, a time, or deploy: the newest release."`
	Sort        string `default:"recent" help:"recent, new, frequency or users."`
	Limit       int    `short:"n" default:"20" help:"How many."`
	jsonFlag
}

func (c issuesCmd) Run(ctx context.Context, services Services, console Console) error {
	filter, err := bundle.ListRequest{
		Project: c.Project, Status: c.Status, Query: c.Query, Environment: c.Environment, Release: c.Release, Since: c.Since, Sort: c.Sort, Limit: c.Limit,
	}.ParseFilter(time.Now())
	if err != nil {
		return err
	}
	triage, err := services.NewTriage("")
	if err != nil {
		return err
	}
	list, err := triage.ListIssues(ctx, filter)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return console.printJSON(append([]issue.Issue{}, list.Issues...))
	}
	return console.printOutput(list.RenderText())
}

type contextCmd struct {
	Issue   string   `arg:"" help:"A short id, such as shop-12, or an event id."`
	Include []string `short:"i" xor:"form" placeholder:"SECTION" help:"Only these, in full: exception, frames, source, events, breadcrumbs, connected, trace, logs, mappings, or all."`
	JSON    bool     `name:"json" xor:"form" help:"Print everything as JSON, without a budget."`
	checkoutFlag
}

func (c contextCmd) Run(ctx context.Context, services Services, console Console) error {
	include, err := bundle.ParseSections(c.Include)
	if err != nil {
		return err
	}
	triage, err := services.NewTriage(c.Cwd)
	if err != nil {
		return err
	}
	found, err := triage.FindIssue(ctx, c.Issue)
	if err != nil {
		return err
	}
	b, err := triage.BuildBundle(ctx, nil, found)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return console.printJSON(b)
	}
	return console.printOutput(b.RenderText(include...))
}
