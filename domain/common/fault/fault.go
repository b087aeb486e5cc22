// Package fault defines the error kinds that callers distinguish. Adapters map
// a kind to an exit status, an MCP error or an HTTP status.
package fault

import (
	"errors"
	"fmt"
)

// Kind classifies an error. It implements error, so errors.Is can test for it.
type Kind string

// The error kinds.
const (
	Invalid     Kind = "invalid input"
	NotFound    Kind = "not found"
	Denied      Kind = "denied"
	Conflict    Kind = "conflict"
	TooLarge    Kind = "too large" // a size or count limit was exceeded
	Timeout     Kind = "timeout"   // a time limit was exceeded
	Unavailable Kind = "unavailable"
)

func (k Kind) Error() string { return string(k) }

// Errorf returns an error of kind k. A person or a model reads the message, so
// it states the cause, the resulting state and the next step.
func (k Kind) Errorf(format string, args ...any) error {
	return &kindError{kind: k, cause: fmt.Errorf(format, args...)}
}

// ErrExitFailure ends a command with exit status 1 and no error message. The
// command has already printed its result: no match, or a failed check.
var ErrExitFailure = errors.New("exit status 1")

type kindError struct {
	kind  Kind
	cause error
}

func (e *kindError) Error() string   { return e.cause.Error() }
func (e *kindError) Unwrap() []error { return []error{e.kind, e.cause} }
