package envelope

import (
	"errors"
	"io"
)

// Submission is one request from an SDK.
type Submission struct {
	ProjectID string
	// Keys are the DSN keys from the query string and headers. They must all be equal.
	Keys []string
	// Body is decompressed. A read error that has a fault.Kind is returned unchanged.
	Body io.Reader
	// IsBareEvent means that Body is a single event rather than an envelope.
	IsBareEvent bool
}

// Errors that SDKs must be able to distinguish from a wrong key.
var (
	ErrAuth        = errors.New("The request needs exactly one DSN key. Check the DSN that the SDK was given.")
	ErrRateLimited = errors.New("This project is sending too fast. Try again in a second.")
)
