package secret

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"time"

	"github.com/parecode/parecode/domain/common/fault"
)

// TokenPrefix starts every API token, so that redaction and secret scanners recognize one.
const TokenPrefix = "pmt_"

// ErrInvalidToken is the error for a missing, unknown or removed API token.
var ErrInvalidToken = fault.Denied.Errorf("The token is missing, unknown or removed. Create one on the server with `parsemend tokens add NAME`, and log in again; a DSN's key is not a token.")

// APIToken is the stored form of a token that grants access to the server's web API.
type APIToken struct {
	Name    string    `json:"name"`
	Hash    string    `json:"-"`
	Created time.Time `json:"created"`
}

// HashToken returns the hash under which token is stored. A token has 128 random bits,
// so the hash needs no salt.
func HashToken(token string) string {
	digest := sha256.Sum256([]byte(token))
	return hex.EncodeToString(digest[:])
}

// ParseTokenName validates the name of a token and returns it in lower case.
func ParseTokenName(name string) (string, error) {
	const maxNameBytes = 64
	parsed := strings.ToLower(strings.TrimSpace(name))
	if parsed == "" || len(parsed) > maxNameBytes || strings.Trim(parsed, "abcdefghijklmnopqrstuvwxyz0123456789-_.@") != "" {
		return "", fault.Invalid.Errorf("%q is not a valid token name. Use 1 to %d of a-z, 0-9, -, _, . and @.", name, maxNameBytes)
	}
	return parsed, nil
}

// NewTokenExistsError returns the fault.Conflict for a duplicate token name.
func NewTokenExistsError(name string) error {
	return fault.Conflict.Errorf("The token %q exists already. Choose another name, or run `parsemend tokens remove %[1]s`.", name)
}

// NewTokenNotFoundError returns the fault.NotFound for an unknown token name.
func NewTokenNotFoundError(name string) error {
	return fault.NotFound.Errorf("There is no token %q. `parsemend tokens list` shows the names.", name)
}
