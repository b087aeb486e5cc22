package codeport

import (
	"context"

	"github.com/parecode/parecode/domain/code/access"
	"github.com/parecode/parecode/domain/code/workspace"
)

// WorkspaceOpener opens the part of the filesystem that one call may access.
type WorkspaceOpener interface {
	// OpenWorkspace reads the access rules on every call. roots are the client's
	// root directories, and may be empty. It returns fault.Invalid, naming the
	// file, if a settings file does not parse.
	OpenWorkspace(ctx context.Context, roots []string) (Workspace, error)
}

// Workspace resolves paths and checks them against the access rules. It is safe
// for concurrent use.
type Workspace interface {
	// BaseDirectory returns the real, absolute directory that relative names are
	// resolved against.
	BaseDirectory() string
	// IsTrusted reports whether the user has accepted Claude Code's trust dialog
	// for BaseDirectory, or for its repository if it is in one. It is false if
	// the client's state file is missing or malformed.
	IsTrusted() bool
	// ResolvePath resolves a relative or absolute name, and checks that intent is
	// allowed on it. A path that does not exist is returned with Kind Missing. A
	// path that is outside the roots, protected or matched by a deny or ask rule
	// is fault.Denied; the message names the rule and its settings file.
	ResolvePath(name string, intent workspace.Intent) (workspace.Path, error)
	// IsReadable reports, without I/O, whether ResolvePath would allow reading
	// realPath, which must be under a directory that ResolvePath allowed.
	IsReadable(realPath string) bool
	// FormatPath returns the form of the absolute path that replies show.
	FormatPath(path string) string
	// ClaimInstructionFiles returns the nested CLAUDE.md and path-scoped rule files
	// that Claude Code would load on reading the files names. All names are in the
	// form of FormatPath. The workspaces of one opener return each file once.
	ClaimInstructionFiles(names []string) []string
	// ListDenials returns the active rules, for a client that must enforce them
	// itself.
	ListDenials() []access.Denial
}
