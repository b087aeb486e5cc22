package trackercli

import (
	"context"
	"errors"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/secret"
)

type keyCmd struct {
	Set    keySetCmd    `cmd:"" help:"Store an Anthropic API key, read from standard input or at a prompt."`
	Remove keyRemoveCmd `cmd:"" help:"Forget the stored key."`
}

type keySetCmd struct{}

func (keySetCmd) Run(ctx context.Context, services Services, console Console) error {
	key, err := console.readSecret(ctx, "API key")
	if err != nil {
		return err
	}
	if err := services.Secrets.SetSecret(secret.ProviderKey, secret.Secret{Token: key}); err != nil {
		return err
	}
	return console.printOutput("Stored the key, readable only by you. ANTHROPIC_API_KEY, if set, is used in its place.\n")
}

type keyRemoveCmd struct{}

func (keyRemoveCmd) Run(services Services, console Console) error {
	switch err := services.Secrets.RemoveSecret(secret.ProviderKey); {
	case errors.Is(err, fault.NotFound):
		return console.printOutput("No key is stored.\n")
	case err != nil:
		return err
	}
	return console.printOutput("Removed the key. It works elsewhere until you revoke it.\n")
}
