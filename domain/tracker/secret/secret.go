// Package secret defines the credentials that parsemend stores.
package secret

import "strings"

// Name identifies the service that a secret authenticates to.
type Name string

// The values of Name.
const (
	SentryLogin Name = "sentry-login"
	ProviderKey Name = "provider-key"
)

// Secret is a token, stored with the URL that it was issued for so that it is
// never sent to another server.
type Secret struct {
	Token string
	// URL and Org are set for a SentryLogin.
	URL, Org string
}

// IsToken reports whether s is non-empty printable ASCII without spaces, and
// therefore valid in an HTTP header.
func IsToken(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return r <= ' ' || r > '~' })
}
