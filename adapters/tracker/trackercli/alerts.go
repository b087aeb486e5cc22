package trackercli

import (
	"context"
	"fmt"
	"text/tabwriter"

	"github.com/parecode/parecode/domain/tracker/alert"
	"github.com/parecode/parecode/domain/tracker/bundle"
)

type alertsCmd struct {
	List   alertsListCmd   `cmd:"" default:"withargs" help:"List the webhooks, each with its last error."`
	Add    alertsAddCmd    `cmd:"" help:"Post a project's new and regressed issues to a Slack or Mattermost webhook."`
	Remove alertsRemoveCmd `cmd:"" help:"Remove a webhook."`
}

type alertsListCmd struct{ jsonFlag }

func (c alertsListCmd) Run(ctx context.Context, services Services, console Console) error {
	webhooks, err := services.Admin.ListWebhooks(ctx)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return console.printJSON(append([]alert.Webhook{}, webhooks...))
	case len(webhooks) == 0:
		console.printNotef("No webhooks yet. Add one with `parsemend alerts add PROJECT URL`.")
	}
	table := tabwriter.NewWriter(console.Out, 0, 0, 2, ' ', 0)
	for _, webhook := range webhooks {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", webhook.ID, webhook.Project, webhook.Host, bundle.EscapeControlCharacters(webhook.LastError))
	}
	return table.Flush()
}

type alertsAddCmd struct {
	projectArg
	URL string `arg:"" name:"url" help:"The incoming webhook."`
}

func (c alertsAddCmd) Run(ctx context.Context, services Services, console Console) error {
	if err := services.Admin.SaveWebhook(ctx, c.Project, c.URL); err != nil {
		return err
	}
	return console.printOutput("`parsemend serve` now posts the project's new and regressed issues to this webhook.\n")
}

type alertsRemoveCmd struct {
	projectArg
	Webhook string `arg:"" help:"The webhook's id or URL."`
}

func (c alertsRemoveCmd) Run(ctx context.Context, services Services, console Console) error {
	if err := services.Admin.DeleteWebhook(ctx, c.Project, c.Webhook); err != nil {
		return err
	}
	return console.printOutput("Removed the webhook.\n")
}
