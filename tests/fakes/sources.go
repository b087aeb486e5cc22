package fakes

import (
	"github.com/spf13/afero"

	"github.com/parecode/parecode/adapters/code/walker"
	"github.com/parecode/parecode/adapters/common/disk"
	"github.com/parecode/parecode/app/code/findsymbols"
	"github.com/parecode/parecode/app/code/searchfiles"
	"github.com/parecode/parecode/ports/code/codeport"
)

// OpenSymbolIndex returns the real index of ws, which is on disk, with resolvers.
func OpenSymbolIndex(ws codeport.Workspace, resolvers ...codeport.SymbolResolver) codeport.SymbolIndex {
	fsys := afero.NewOsFs()
	files := disk.New(fsys)
	searches := searchfiles.Service{Files: files, Searcher: walker.New(fsys, files)}
	return findsymbols.Indexer{Files: files, Locator: searches, Resolvers: resolvers}.OpenIndex(ws)
}
