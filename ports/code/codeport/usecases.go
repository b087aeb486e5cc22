package codeport

import (
	"context"

	"github.com/parecode/parecode/domain/code/expand"
	"github.com/parecode/parecode/domain/code/pattern"
	"github.com/parecode/parecode/domain/code/search"
)

// SearchService finds text, or lists files, within a token budget.
type SearchService interface {
	// Search succeeds when nothing matches. A missing path is fault.NotFound, and an
	// invalid regex with no match as a literal is fault.Invalid.
	Search(ctx context.Context, ws Workspace, req search.Request) (search.Result, error)
}

// ExpandService reads parts of files within a token budget.
type ExpandService interface {
	// Expand fails only if every range does; otherwise the result lists the failures.
	Expand(ctx context.Context, ws Workspace, req expand.Request) (expand.Result, error)
}

// FileFinder selects the files for a bulk edit or a symbol lookup.
type FileFinder interface {
	// FindFiles returns the files in which a search of target, a directory or a
	// glob, would match p, and reports the files that it could not cover.
	FindFiles(ctx context.Context, ws Workspace, target string, p *pattern.Pattern) (search.FoundFiles, error)
}
