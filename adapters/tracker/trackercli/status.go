package trackercli

import (
	"context"
	"errors"
	"fmt"

	"github.com/parecode/parecode/domain/tracker/bundle"
	"github.com/parecode/parecode/domain/tracker/issue"
)

type issueListArgument struct {
	Issues []string `arg:"" name:"issue" help:"Short ids, such as shop-12."`
}

func (a issueListArgument) setStatus(ctx context.Context, services Services, console Console, status issue.Status) error {
	updated, err := services.Admin.SetStatus(ctx, status, a.Issues...)
	for _, target := range updated {
		err = errors.Join(err, console.printOutput(fmt.Sprintf("%s is %s.\n", bundle.EscapeControlCharacters(target.ShortID), status)))
	}
	return err
}

type resolveCmd struct{ issueListArgument }

func (c resolveCmd) Run(ctx context.Context, services Services, console Console) error {
	return c.setStatus(ctx, services, console, issue.Resolved)
}

type ignoreCmd struct{ issueListArgument }

func (c ignoreCmd) Run(ctx context.Context, services Services, console Console) error {
	return c.setStatus(ctx, services, console, issue.Ignored)
}

type reopenCmd struct{ issueListArgument }

func (c reopenCmd) Run(ctx context.Context, services Services, console Console) error {
	return c.setStatus(ctx, services, console, issue.Unresolved)
}
