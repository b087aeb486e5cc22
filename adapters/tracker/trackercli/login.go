package trackercli

import (
	"context"
	"errors"
	"fmt"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/secret"
)

type loginCmd struct {
	URL string `name:"url" default:"https://sentry.io" help:"The server. The token is sent nowhere else."`
	Org string `placeholder:"SLUG" help:"The organization, for Sentry or GlitchTip."`
}

func (loginCmd) Help() string {
	return "The token is read from standard input, or at a prompt. For a parsemend server, create it there with `parsemend tokens add NAME`. For Sentry, use a personal token with the scopes org:read, event:read and event:write."
}

func (c loginCmd) Run(ctx context.Context, services Services, console Console) error {
	token, err := console.readSecret(ctx, "token")
	if err != nil {
		return err
	}
	login := secret.Secret{Token: token, URL: c.URL, Org: c.Org}
	if err := services.CheckLogin(ctx, login); err != nil {
		return fmt.Errorf("Nothing was stored. %w", err)
	}
	if err := services.Secrets.SetSecret(secret.SentryLogin, login); err != nil {
		return err
	}
	if c.Org == "" {
		return console.printOutput("Logged in to " + c.URL + ".\n")
	}
	return console.printOutput(fmt.Sprintf("Logged in to %s at %s.\n", c.Org, c.URL))
}

type logoutCmd struct{}

func (logoutCmd) Run(services Services, console Console) error {
	switch err := services.Secrets.RemoveSecret(secret.SentryLogin); {
	case errors.Is(err, fault.NotFound):
		return console.printOutput("Not logged in.\n")
	case err != nil:
		return err
	}
	return console.printOutput("Logged out; parsemend uses the embedded tracker again. The token works until you revoke it on the server.\n")
}
