package trackerport

import (
	"context"

	"github.com/parecode/parecode/domain/tracker/secret"
)

// TokenStore stores the hashes of API tokens.
type TokenStore interface {
	// SaveToken adds token, or fails with fault.Conflict if its name exists.
	SaveToken(ctx context.Context, token secret.APIToken) error
	// ListTokens returns every token, sorted by name.
	ListTokens(ctx context.Context) ([]secret.APIToken, error)
	// DeleteToken removes the token with this name, or fails with fault.NotFound.
	DeleteToken(ctx context.Context, name string) error
}

// TokenService is the use case that manages API tokens.
type TokenService interface {
	TokenAuthenticator
	// AddToken creates a token and returns its value, which is not stored. An invalid
	// name is fault.Invalid, and a duplicate is fault.Conflict.
	AddToken(ctx context.Context, name string) (string, error)
	// ListTokens returns every token, sorted by name.
	ListTokens(ctx context.Context) ([]secret.APIToken, error)
	// RemoveToken revokes a token immediately, or fails with fault.NotFound.
	RemoveToken(ctx context.Context, name string) error
}

// TokenAuthenticator is the use case that checks a request's bearer token.
type TokenAuthenticator interface {
	// AuthenticateToken returns secret.ErrInvalidToken unless value is a stored token.
	AuthenticateToken(ctx context.Context, value string) error
}
