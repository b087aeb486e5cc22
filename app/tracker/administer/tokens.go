package administer

import (
	"context"
	"crypto/rand"
	"slices"

	"github.com/parecode/parecode/domain/tracker/secret"
)

// AddToken implements trackerport.TokenService.
func (s Service) AddToken(ctx context.Context, name string) (string, error) {
	name, err := secret.ParseTokenName(name)
	if err != nil {
		return "", err
	}
	admin, err := s.GetAdmin(ctx)
	if err != nil {
		return "", err
	}
	value := secret.TokenPrefix + rand.Text()
	if err := admin.SaveToken(ctx, secret.APIToken{Name: name, Hash: secret.HashToken(value), Created: s.Now().UTC()}); err != nil {
		return "", err
	}
	return value, nil
}

// ListTokens implements trackerport.TokenService.
func (s Service) ListTokens(ctx context.Context) ([]secret.APIToken, error) {
	admin, err := s.GetAdmin(ctx)
	if err != nil {
		return nil, err
	}
	return admin.ListTokens(ctx)
}

// RemoveToken implements trackerport.TokenService.
func (s Service) RemoveToken(ctx context.Context, name string) error {
	name, err := secret.ParseTokenName(name)
	if err != nil {
		return err
	}
	admin, err := s.GetAdmin(ctx)
	if err != nil {
		return err
	}
	return admin.DeleteToken(ctx, name)
}

// AuthenticateToken implements trackerport.TokenAuthenticator. It compares hashes, so
// its duration reveals nothing about a token.
func (s Service) AuthenticateToken(ctx context.Context, value string) error {
	tokens, err := s.ListTokens(ctx)
	if err != nil {
		return err
	}
	hash := secret.HashToken(value)
	if !slices.ContainsFunc(tokens, func(token secret.APIToken) bool { return token.Hash == hash }) {
		return secret.ErrInvalidToken
	}
	return nil
}
