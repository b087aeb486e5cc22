package trackercli

import (
	"context"
	"fmt"
	"text/tabwriter"
	"time"

	"github.com/parecode/parecode/domain/tracker/secret"
)

type tokensCmd struct {
	List   tokensListCmd   `cmd:"" default:"withargs" help:"List the tokens by name."`
	Add    tokensAddCmd    `cmd:"" help:"Create a token, and print it once."`
	Remove tokensRemoveCmd `cmd:"" help:"Revoke a token."`
}

type tokensListCmd struct{ jsonFlag }

func (c tokensListCmd) Run(ctx context.Context, services Services, console Console) error {
	tokens, err := services.Admin.ListTokens(ctx)
	if err != nil {
		return err
	}
	if c.JSON {
		return console.printJSON(append([]secret.APIToken{}, tokens...))
	}
	if len(tokens) == 0 {
		console.printNotef("No tokens yet. Add one with `parsemend tokens add NAME`.")
	}
	table := tabwriter.NewWriter(console.Out, 0, 0, 2, ' ', 0)
	for _, token := range tokens {
		fmt.Fprintf(table, "%s\tcreated %s\n", token.Name, token.Created.Format(time.DateOnly))
	}
	return table.Flush()
}

type tokenArg struct {
	Name string `arg:"" help:"The token's name, such as ci."`
}

type tokensAddCmd struct{ tokenArg }

func (c tokensAddCmd) Run(ctx context.Context, services Services, console Console) error {
	token, err := services.Admin.AddToken(ctx, c.Name)
	if err != nil {
		return err
	}
	console.printNotef("Copy this token now. Only its hash is stored:")
	return console.printOutput(token + "\n")
}

type tokensRemoveCmd struct{ tokenArg }

func (c tokensRemoveCmd) Run(ctx context.Context, services Services, console Console) error {
	if err := services.Admin.RemoveToken(ctx, c.Name); err != nil {
		return err
	}
	return console.printOutput("Removed the token. It is rejected from now on.\n")
}
