package codeport

import (
	"context"
	"errors"
)

// ErrUnsupportedLanguage means that a SyntaxChecker has no parser for a file.
var ErrUnsupportedLanguage = errors.New("unsupported language")

// SyntaxChecker validates the syntax of source files, not their semantics. It is
// safe for concurrent use.
type SyntaxChecker interface {
	// CheckSyntax parses content, which is decoded text without a byte order
	// mark, in the language of path. It returns an *edit.SyntaxError if content
	// does not parse. Any other error means that content was not checked:
	// ErrUnsupportedLanguage, fault.TooLarge, fault.Timeout, fault.Unavailable
	// if the parser crashed, or the error of ctx.
	CheckSyntax(ctx context.Context, path string, content []byte) error
}
