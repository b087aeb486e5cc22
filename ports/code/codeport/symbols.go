package codeport

import (
	"context"

	"github.com/parecode/parecode/domain/code/pattern"
	"github.com/parecode/parecode/domain/code/symbol"
)

// FileLocator runs the searches of a symbol query, without reading any line.
type FileLocator interface {
	// LocateFiles returns, sorted, the real paths of the files, binary ones too,
	// in which a search of targets would match p. targets are paths, globs and exclusions,
	// and a nil p selects every file.
	LocateFiles(ctx context.Context, ws Workspace, targets []string, p *pattern.Pattern) (paths, unreadableNames []string, err error)
	// HasDeniedSourceFiles reports whether a Read rule hides a file in an
	// outlined language.
	HasDeniedSourceFiles(ctx context.Context, ws Workspace) (bool, error)
}

// Sources is the confined view of a workspace's files during one call. Paths
// are real and absolute. It is safe for concurrent use.
type Sources interface {
	// Workspace returns the workspace that confines the view.
	Workspace() Workspace
	// ReadFile returns the same version of a file for the whole call. A missing
	// file is fs.ErrNotExist, one outside the roots or under a Read rule is
	// fault.Denied, a binary one is fault.Invalid, and one over the size limit is
	// fault.TooLarge.
	ReadFile(path string) (*symbol.File, error)
	// ListFiles returns, sorted, every file that a search would cover.
	ListFiles(ctx context.Context) ([]string, error)
	// FindFiles returns, sorted, those of them that contain one of words.
	FindFiles(ctx context.Context, words []string) ([]string, error)
}

// SymbolResolver binds identifiers to their declarations. It uses the content
// that sources returns, which may differ from the disk, and validates any cache
// against it on every call. It neither uses the network nor runs the project's
// code. It is safe for concurrent use.
//
// A language that it does not handle, code that does not compile and a failed
// helper process all give zero values, which mean unresolved. Its methods fail
// only when ctx ends.
type SymbolResolver interface {
	// ResolveOccurrences returns one binding for each occurrence, in order.
	ResolveOccurrences(ctx context.Context, sources Sources, occurrences []symbol.Occurrence) ([]symbol.Binding, error)
	// FindFamily selects the family of declaration from sameNameDeclarations, which are
	// the workspace's other declarations of the same name.
	FindFamily(ctx context.Context, sources Sources, declaration symbol.Occurrence, sameNameDeclarations []symbol.Occurrence) (symbol.Family, error)
	// FindAliases returns the other names that are introduced for a symbol by
	// references, which include its declarations: "import {a as b}", "from m
	// import a as b", or the imports of a default export.
	FindAliases(ctx context.Context, sources Sources, references []symbol.Occurrence) ([]symbol.Alias, error)
}

// LanguageServerProber finds the language servers that a symbol query would use.
type LanguageServerProber interface {
	// ProbeServer starts and ends the server for language. It returns the path of
	// its program, or "" if none starts.
	ProbeServer(ctx context.Context, ws Workspace, language symbol.Language) string
}

// TypeChecker finds the type errors that an edit would introduce.
type TypeChecker interface {
	// FindNewTypeErrors returns the errors in after that are not in before, for
	// the packages of changedPaths and the packages that depend on them.
	// isChecked is false if it handles the language of none of changedPaths.
	FindNewTypeErrors(ctx context.Context, before, after Sources, changedPaths []string) (errors []symbol.TypeError, isChecked bool, err error)
}

// SymbolIndexer opens the symbols of a workspace for one call.
type SymbolIndexer interface {
	// OpenIndex does no I/O.
	OpenIndex(ws Workspace) SymbolIndex
}

// SymbolIndex answers symbol queries with every resolver, for one call.
type SymbolIndex interface {
	Sources
	// FindDeclaration takes name, Type.name, package.Type.name, file#name,
	// directory#name or #name. Declarations of one family count as one. An
	// unknown name is fault.NotFound and lists near names; an ambiguous one is
	// fault.Conflict and lists selectors.
	FindDeclaration(ctx context.Context, selector string) (symbol.Declaration, error)
	// FindReferences classifies every appearance of the declaration's name.
	FindReferences(ctx context.Context, declaration symbol.Declaration) (symbol.References, error)
	// ResolveOccurrences returns one binding for each occurrence, in order.
	ResolveOccurrences(ctx context.Context, occurrences []symbol.Occurrence) ([]symbol.Binding, error)
	// WithOverlay returns the index as it would be if each path had the given
	// decoded content. A nil content deletes the file.
	WithOverlay(contents map[string][]byte) SymbolIndex
}
