package trackercli

import (
	"context"
	"fmt"
	"strings"

	"github.com/parecode/parecode/domain/tracker/bundle"
	"github.com/parecode/parecode/domain/tracker/issue"
)

type mappingsCmd struct {
	List    mappingsListCmd    `cmd:"" default:"withargs" help:"List code mappings."`
	Add     mappingsAddCmd     `cmd:"" help:"Map a prefix of frames' paths to a directory of the repository."`
	Remove  mappingsRemoveCmd  `cmd:"" help:"Remove a code mapping."`
	Suggest mappingsSuggestCmd `cmd:"" help:"Work mappings out from recent events and this checkout, and store them."`
}

type mappingsListCmd struct {
	Project string `arg:"" optional:"" help:"Only this project's."`
	jsonFlag
}

func (c mappingsListCmd) Run(ctx context.Context, services Services, console Console) error {
	triage, err := services.NewTriage("")
	if err != nil {
		return err
	}
	projects := []issue.Project{{Slug: c.Project}}
	if c.Project == "" {
		if projects, err = services.Tracker.ListProjects(ctx); err != nil {
			return err
		}
	}
	var rows []mappingRow
	for _, p := range projects {
		mappings, err := triage.ListMappings(ctx, p.Slug)
		if err != nil {
			return err
		}
		rows = append(rows, newMappingRows(p.Slug, mappings...)...)
	}
	if len(rows) == 0 && !c.JSON {
		console.printNotef("No code mappings are stored, so frames are matched to files by the ends of their paths.")
	}
	return console.printMappings(rows, c.JSON)
}

type mappingsAddCmd struct {
	projectArg
	StackRoot  string `arg:"" help:"The prefix as it is in frames, such as /srv/app."`
	SourceRoot string `arg:"" help:"The directory that it stands for, from the top of the repository; . is the top."`
	checkoutFlag
}

func (c mappingsAddCmd) Run(ctx context.Context, services Services, console Console) error {
	triage, err := services.NewTriage(c.Cwd)
	if err != nil {
		return err
	}
	saved, err := services.NewAdmin(triage).SaveMappings(ctx, c.Project, issue.Mapping{StackRoot: c.StackRoot, SourceRoot: c.SourceRoot})
	if err != nil {
		return err
	}
	if triage.IsSourceRootMissing(ctx, saved[0]) {
		console.printNotef("Stored, although this checkout has no directory %q.", saved[0].SourceRoot)
	}
	return console.printMappings(newMappingRows(c.Project, saved...), false)
}

type mappingsRemoveCmd struct {
	projectArg
	StackRoot string `arg:"" help:"The mapping's prefix."`
}

func (c mappingsRemoveCmd) Run(ctx context.Context, services Services, console Console) error {
	if err := services.Admin.DeleteMapping(ctx, c.Project, c.StackRoot); err != nil {
		return err
	}
	return console.printOutput("Removed the mapping.\n")
}

type mappingsSuggestCmd struct {
	projectArg
	DryRun bool `help:"Only print them."`
	checkoutFlag
	jsonFlag
}

func (c mappingsSuggestCmd) Run(ctx context.Context, services Services, console Console) error {
	triage, err := services.NewTriage(c.Cwd)
	if err != nil {
		return err
	}
	suggestions, err := triage.SuggestMappings(ctx, nil, c.Project)
	for _, frame := range suggestions.AmbiguousFrames {
		console.printNotef("%q fits %d files. Choose a mapping, and store it with `parsemend mappings add`:", frame.Path, len(frame.Candidates))
		for _, candidate := range frame.Candidates {
			console.printNotef("  %q with %s", candidate.File, bundle.FormatMapping(candidate.Mapping))
		}
	}
	mappings := suggestions.Mappings
	switch {
	case err != nil:
		return err
	case len(mappings) == 0 && len(suggestions.AmbiguousFrames) == 0:
		console.printNotef("Nothing to suggest: the recent frames are mapped already, or are not in this checkout.")
	case len(mappings) > 0 && !c.DryRun:
		mappings, err = services.Admin.SaveMappings(ctx, c.Project, mappings...)
		if err != nil {
			return fmt.Errorf("%w With --dry-run, the mappings are only printed.", err)
		}
		console.printNotef("Stored:")
	}
	return console.printMappings(newMappingRows(c.Project, mappings...), c.JSON)
}

type mappingRow struct {
	Project string `json:"project"`
	issue.Mapping
}

func newMappingRows(project string, mappings ...issue.Mapping) (rows []mappingRow) {
	for _, m := range mappings {
		rows = append(rows, mappingRow{strings.ToLower(project), m})
	}
	return rows
}

func (c Console) printMappings(rows []mappingRow, asJSON bool) error {
	if asJSON {
		return c.printJSON(append([]mappingRow{}, rows...))
	}
	var out strings.Builder
	for _, row := range rows {
		fmt.Fprintf(&out, "%s: %s\n", bundle.EscapeControlCharacters(row.Project), bundle.FormatMapping(row.Mapping))
	}
	return c.printOutput(out.String())
}
