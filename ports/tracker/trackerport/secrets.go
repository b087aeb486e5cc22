package trackerport

import "github.com/parecode/parecode/domain/tracker/secret"

// SecretStore stores credentials that only the current user can read. For a secret
// with a newer format version, every method returns fault.Conflict and leaves it
// unchanged.
type SecretStore interface {
	// GetSecret returns fault.NotFound if name is not set, and fault.Invalid if the
	// stored value is corrupt.
	GetSecret(name secret.Name) (secret.Secret, error)
	// SetSecret stores value under name, replacing even a corrupt value.
	SetSecret(name secret.Name, value secret.Secret) error
	// RemoveSecret deletes name, or returns fault.NotFound if it is not set.
	RemoveSecret(name secret.Name) error
}
