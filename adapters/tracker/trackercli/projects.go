package trackercli

import (
	"context"
	"fmt"
	"text/tabwriter"

	"github.com/parecode/parecode/domain/tracker/bundle"
)

const noProjectsMessage = "No projects yet. Add one with `parsemend projects add NAME`."

type projectsCmd struct {
	List   projectsListCmd   `cmd:"" default:"withargs" help:"List the projects, each with its DSN."`
	Add    projectsAddCmd    `cmd:"" help:"Add a project unless it exists, and print its DSN."`
	NewKey projectsNewKeyCmd `cmd:"" help:"Void a project's DSN, and print a new one. Its issues stay."`
	Remove projectsRemoveCmd `cmd:"" help:"Delete a project, with its issues, fix runs and code mappings."`
}

type projectsListCmd struct {
	addressFlags
	jsonFlag
}

type projectRow struct {
	ID   string `json:"id"`
	Slug string `json:"slug"`
	DSN  string `json:"dsn,omitempty"`
}

func (c projectsListCmd) Run(ctx context.Context, services Services, console Console) error {
	projects, err := services.Tracker.ListProjects(ctx)
	if err != nil {
		return err
	}
	rows := make([]projectRow, len(projects))
	for i, p := range projects {
		rows[i] = (projectRow{ID: p.ID, Slug: p.Slug})
		if p.Key != "" {
			rows[i].DSN = c.formatDSN(services, p)
		}
	}
	if c.JSON {
		return console.printJSON(rows)
	}
	if len(rows) == 0 {
		console.printNotef(noProjectsMessage)
	}
	table := tabwriter.NewWriter(console.Out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintf(table, "%s\t%s\n", bundle.EscapeControlCharacters(row.Slug), row.DSN)
	}
	return table.Flush()
}

type projectsAddCmd struct {
	Name string `arg:"" help:"It starts the ids of the project's issues, as in shop-12."`
	addressFlags
}

func (c projectsAddCmd) Run(ctx context.Context, services Services, console Console) error {
	project, isCreated, err := services.Admin.AddProject(ctx, c.Name)
	if err != nil {
		return err
	}
	if isCreated {
		console.printNotef("Added %s. Give this DSN to a Sentry SDK, and keep `parsemend serve` running:", project.Slug)
	} else {
		console.printNotef("%s exists already, with this DSN:", project.Slug)
	}
	return console.printOutput(c.formatDSN(services, project) + "\n")
}

type projectArg struct {
	Project string `arg:"" help:"The project's name."`
}

type projectsNewKeyCmd struct {
	projectArg
	addressFlags
}

func (c projectsNewKeyCmd) Run(ctx context.Context, services Services, console Console) error {
	project, err := services.Admin.RenewKey(ctx, c.Project)
	if err != nil {
		return err
	}
	console.printNotef("The old DSN of %s is refused from now on. Give its SDKs this one:", project.Slug)
	return console.printOutput(c.formatDSN(services, project) + "\n")
}

type projectsRemoveCmd struct {
	projectArg
	Force bool `help:"Even if it has issues."`
}

func (c projectsRemoveCmd) Run(ctx context.Context, services Services, console Console) error {
	if err := services.Admin.RemoveProject(ctx, c.Project, c.Force); err != nil {
		return err
	}
	return console.printOutput("Removed the project. Its DSN is refused from now on.\n")
}
