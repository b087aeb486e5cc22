package fakes

import (
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/secret"
)

// SecretStore is a trackerport.Secrets in memory.
type SecretStore map[secret.Name]secret.Secret

// GetSecret implements trackerport.Secrets.
func (s SecretStore) GetSecret(name secret.Name) (secret.Secret, error) {
	value, ok := s[name]
	if !ok {
		return value, fault.NotFound.Errorf("No %s is stored.", name)
	}
	return value, nil
}

// SetSecret implements trackerport.Secrets.
func (s SecretStore) SetSecret(name secret.Name, value secret.Secret) error {
	s[name] = value
	return nil
}

// RemoveSecret implements trackerport.Secrets.
func (s SecretStore) RemoveSecret(name secret.Name) error {
	_, err := s.GetSecret(name)
	delete(s, name)
	return err
}
