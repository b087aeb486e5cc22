package contract_test

import (
	"errors"
	"testing"

	"github.com/spf13/afero"

	"github.com/parecode/parecode/adapters/common/disk"
	"github.com/parecode/parecode/adapters/tracker/secretfile"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/secret"
	"github.com/parecode/parecode/ports/tracker/trackerport"
	"github.com/parecode/parecode/tests/fakes"
)

func TestSecretStoreSetsAndRemovesIndependently(t *testing.T) {
	for name, secrets := range map[string]trackerport.SecretStore{"fake": fakes.SecretStore{}, "files": secretfile.New(disk.New(afero.NewOsFs()), t.TempDir())} {
		t.Run(name, func(t *testing.T) {
			assertSecret := func(name secret.Name, expected secret.Secret, expectedErr error) {
				t.Helper()
				if actual, err := secrets.GetSecret(name); actual != expected || !errors.Is(err, expectedErr) {
					t.Errorf("%s is %+v, %v; expected %+v, %v", name, actual, err, expected, expectedErr)
				}
			}
			login := secret.Secret{Token: `a"<b`, URL: "https://sentry.example", Org: "acme"}
			key := secret.Secret{Token: "k"}
			assertSecret(secret.SentryLogin, secret.Secret{}, fault.NotFound)
			if err := errors.Join(secrets.SetSecret(secret.SentryLogin, key), secrets.SetSecret(secret.SentryLogin, login), secrets.SetSecret(secret.ProviderKey, key)); err != nil {
				t.Fatal(err)
			}
			assertSecret(secret.SentryLogin, login, nil)
			first := secrets.RemoveSecret(secret.SentryLogin)
			second := secrets.RemoveSecret(secret.SentryLogin)
			if first != nil || !errors.Is(second, fault.NotFound) {
				t.Error(first, second)
			}
			assertSecret(secret.SentryLogin, secret.Secret{}, fault.NotFound)
			assertSecret(secret.ProviderKey, key, nil)
		})
	}
}
