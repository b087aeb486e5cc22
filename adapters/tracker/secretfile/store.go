// Package secretfile stores each secret in its own JSON file, so that processes
// that set different secrets need no lock.
package secretfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/tracker/secret"
	"github.com/parecode/parecode/ports/common/commonport"
)

const formatVersion = 1

type record struct {
	Version int    `json:"version"`
	Token   string `json:"token"`
	URL     string `json:"url,omitempty"`
	Org     string `json:"org,omitempty"`
}

// Store implements trackerport.Secrets.
type Store struct {
	files     commonport.Files
	directory string
}

// New returns a Store in directory, which the first SetSecret creates.
func New(files commonport.Files, directory string) Store {
	return Store{files: files, directory: directory}
}

// GetSecret implements trackerport.Secrets.
func (s Store) GetSecret(name secret.Name) (secret.Secret, error) {
	path := s.getPath(name)
	raw, err := s.files.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return secret.Secret{}, fault.NotFound.Errorf("No %s is stored.", name)
	}
	if err != nil {
		return secret.Secret{}, fmt.Errorf("Cannot read the stored %s: %w", name, err)
	}
	var stored record
	body, _ := text.Decode(raw)
	err = json.Unmarshal(body, &stored)
	if stored.Version > formatVersion {
		return secret.Secret{}, fault.Conflict.Errorf("%s has format version %d, and this parsemend reads up to %d. Upgrade parsemend.", path, stored.Version, formatVersion)
	}
	// The parser's message is dropped because it can quote the token.
	if err != nil || stored.Token == "" {
		return secret.Secret{}, fault.Invalid.Errorf("%s is damaged. Store the %s again, or delete the file.", path, name)
	}
	return secret.Secret{Token: stored.Token, URL: stored.URL, Org: stored.Org}, nil
}

// SetSecret implements trackerport.Secrets.
func (s Store) SetSecret(name secret.Name, value secret.Secret) error {
	if _, err := s.GetSecret(name); errors.Is(err, fault.Conflict) {
		return err
	}
	data, err := json.Marshal(record{Version: formatVersion, Token: value.Token, URL: value.URL, Org: value.Org})
	if err != nil {
		return err
	}
	path := s.getPath(name)
	// Writing preserves an existing file's mode, so first remove a file that group
	// or others can access.
	if info, err := s.files.Stat(path); err == nil && info.Mode().Perm()&0o077 != 0 {
		if err := s.files.Remove(path); err != nil {
			return err
		}
	}
	return s.files.WriteFile(path, append(data, '\n'), 0o600)
}

// RemoveSecret implements trackerport.Secrets.
func (s Store) RemoveSecret(name secret.Name) error {
	if _, err := s.GetSecret(name); err != nil && !errors.Is(err, fault.Invalid) {
		return err
	}
	return s.files.Remove(s.getPath(name))
}

func (s Store) getPath(name secret.Name) string {
	return filepath.Join(s.directory, string(name)+".json")
}
