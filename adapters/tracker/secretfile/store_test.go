package secretfile_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/spf13/afero"

	"github.com/parecode/parecode/adapters/common/disk"
	"github.com/parecode/parecode/adapters/tracker/secretfile"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/secret"
)

const path = "/secrets/sentry-login.json"

var login = secret.Secret{Token: "made-up", URL: "https://sentry.example", Org: "acme"}

// newStoreWithFile returns a store whose login file has content and mode 0644.
func newStoreWithFile(t *testing.T, content string) (secretfile.Store, afero.Fs) {
	memory := afero.NewMemMapFs()
	if err := afero.WriteFile(memory, path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return secretfile.New(disk.New(memory), "/secrets"), memory
}

func TestGetSecretReadsVersionOneInEachEncoding(t *testing.T) {
	sample, err := os.ReadFile("testdata/v1/sentry-login.json")
	if err != nil {
		t.Fatal(err)
	}
	for _, content := range []string{string(sample), "\ufeff" + strings.ReplaceAll(string(sample), ",", ",\r\n")} {
		store, _ := newStoreWithFile(t, content)
		if actual, err := store.GetSecret(secret.SentryLogin); actual != login || err != nil {
			t.Errorf("%q gave %+v, %v", content, actual, err)
		}
	}
}

func TestStoreRejectsAndKeepsNewerVersion(t *testing.T) {
	const newer = `{"version":2,"token":{"sealed":"x"}}`
	store, memory := newStoreWithFile(t, newer)
	_, err := store.GetSecret(secret.SentryLogin)
	for _, err := range []error{err, store.SetSecret(secret.SentryLogin, login), store.RemoveSecret(secret.SentryLogin)} {
		if !errors.Is(err, fault.Conflict) || !strings.Contains(err.Error(), "Upgrade") {
			t.Errorf("got %v", err)
		}
	}
	if kept, _ := afero.ReadFile(memory, path); string(kept) != newer {
		t.Errorf("the file now holds %q", kept)
	}
}

func TestStoreHidesCorruptContentAndReplacesWithPrivateFile(t *testing.T) {
	store, memory := newStoreWithFile(t, `{"version":1,"token":"hush`)
	if _, err := store.GetSecret(secret.SentryLogin); !errors.Is(err, fault.Invalid) || strings.Contains(err.Error(), "hush") {
		t.Errorf("got %v", err)
	}
	if err := store.SetSecret(secret.SentryLogin, login); err != nil {
		t.Fatal(err)
	}
	if info, err := memory.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("got %v, %v", info, err)
	}
}
