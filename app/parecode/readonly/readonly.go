// Package readonly wires confinement, search and expand, which both programs use.
package readonly

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"sync"

	"github.com/rs/zerolog"
	"github.com/spf13/afero"

	"github.com/parecode/parecode/adapters/code/codetools"
	"github.com/parecode/parecode/adapters/code/gotypes"
	"github.com/parecode/parecode/adapters/code/lexicalresolver"
	"github.com/parecode/parecode/adapters/code/lsp"
	"github.com/parecode/parecode/adapters/code/ripgrep"
	"github.com/parecode/parecode/adapters/code/searchindex"
	"github.com/parecode/parecode/adapters/code/userdirs"
	"github.com/parecode/parecode/adapters/code/walker"
	"github.com/parecode/parecode/adapters/common/disk"
	"github.com/parecode/parecode/app/code/confinement"
	"github.com/parecode/parecode/app/code/expandranges"
	"github.com/parecode/parecode/app/code/findsymbols"
	"github.com/parecode/parecode/app/code/searchfiles"
	"github.com/parecode/parecode/domain/code/gitindex"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/fileversion"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/ports/common/commonport"
)

// maxFileCacheBytes bounds the files behind each cache of parsed files.
const maxFileCacheBytes = 32 << 20

// UseCases is the read-only use cases on the real filesystem.
type UseCases struct {
	Workspaces codeport.WorkspaceOpener
	// TextSearch is also the codeport.SourceReader and the codeport.FileFinder.
	TextSearch searchfiles.Service
	// Search adds symbols and call trees to TextSearch.
	Search          codeport.SearchService
	Symbols         codeport.SymbolIndexer
	Types           codeport.TypeChecker
	LanguageServers codeport.LanguageServerProber
	Expand          codeport.ExpandService
	// MaintainIndexes speeds up repeated searches until ctx is done. A server runs
	// it on a goroutine.
	MaintainIndexes func(ctx context.Context)
}

// New wires the use cases for the home directory home. cwd is the value of
// --cwd, or empty.
func New(home, cwd string, log zerolog.Logger) (UseCases, error) {
	fsys := afero.NewOsFs()
	files := disk.New(fsys)
	workspaces := confinement.Opener{
		Files:               files,
		ClaudePaths:         userdirs.GetClaudePaths(home),
		ConfigurationPaths:  userdirs.ListRelocatedConfigDirectories(),
		ClaimedInstructions: &sync.Map{},
		DataDirectories:     []string{userdirs.GetDataDirectory(home, "parecode"), userdirs.GetDataDirectory(home, "parsemend")},
	}
	start, err := filepath.Abs(cwd)
	if err != nil {
		return UseCases{}, fault.NotFound.Errorf("cannot determine the current directory (%w). Change to another, or give --cwd an absolute path", err)
	}
	workspaces.WorkingDirectory = start
	if cwd != "" {
		if info, err := files.Stat(start); err != nil || !info.IsDir() {
			return UseCases{}, fault.NotFound.Errorf("--cwd %s is not a directory. Check the path", cwd)
		}
		workspaces.ExplicitDirectory = start
	}
	versions := &disk.VersionReader{RacyInterval: fileversion.DefaultRacyInterval}
	scanner := ripgrep.Searcher{Program: "rg", Fallback: walker.New(fsys, files), Log: log}
	searcher := searchindex.New(scanner, files, versions, searchindex.DefaultLimits)
	searcher.Log = log
	searches := searchfiles.Service{
		Files:      files,
		Searcher:   searcher,
		GitIndexes: commonport.NewFileCache[[]gitindex.Entry](versions, maxFileCacheBytes),
		Home:       home,
		ConfigHome: cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")),
	}
	goResolver := gotypes.New(files, func() gotypes.Toolchain { return gotypes.FindToolchain(home) })
	serverResolver := &lsp.Resolver{Servers: lsp.Servers}
	if os.Getenv("PARECODE_LANGUAGE_SERVERS") == "off" {
		serverResolver.Servers = nil
	}
	indexer := findsymbols.Indexer{Files: files, Locator: searches, Resolvers: []codeport.SymbolResolver{goResolver, serverResolver, lexicalresolver.New()}}
	indexer.Cache = commonport.NewFileCache[*symbol.File](versions, maxFileCacheBytes)
	return UseCases{
		MaintainIndexes: searcher.MaintainIndexes,
		Workspaces:      workspaces,
		TextSearch:      searches,
		Search:          searchfiles.PathCorrector{Next: findsymbols.Service{Indexer: indexer, TextSearch: searches}},
		Symbols:         indexer,
		Types:           goResolver,
		LanguageServers: serverResolver,
		Expand:          expandranges.Service{Files: files, Finder: searches},
	}, nil
}

// DescribeWorkspace returns the overview of the working directory, or "" if it has none.
func (r UseCases) DescribeWorkspace(ctx context.Context) string {
	ws, err := r.Workspaces.OpenWorkspace(ctx, nil)
	if err != nil {
		return "" // The first call reports the error.
	}
	return r.TextSearch.DescribeWorkspace(ctx, ws)
}

// ListTools returns ParecodeSearch and ParecodeExpand.
func (r UseCases) ListTools() []commonport.Tool {
	return []commonport.Tool{codetools.NewSearchTool(r.Workspaces, r.Search), codetools.NewExpandTool(r.Workspaces, r.Expand)}
}
