package codeport

import (
	"context"

	"github.com/parecode/parecode/domain/code/imports"
)

// ModuleLocator maps the specifiers of JavaScript, TypeScript and Python to files.
type ModuleLocator interface {
	// LocateModules returns one resolution for each query, in order. It is zero for
	// a module that is not among the files of sources.
	LocateModules(ctx context.Context, sources Sources, queries []imports.Query) []imports.Resolution
}
