package codeport

import (
	"github.com/parecode/parecode/domain/code/notebook"
	"github.com/parecode/parecode/domain/common/text"
)

// BlockReader is commonport.ReadBlocks for a given filesystem and splitter.
type BlockReader = func(path string, blockSize int, visit func(text.Block) bool) error

// ReadNotebook returns the notebook at path. It reports false if the file has
// another extension, cannot be read, exceeds text.MaxBytes or does not parse.
func ReadNotebook(readBlocks BlockReader, path string) (n *notebook.Notebook, ok bool) {
	if !notebook.HasExtension(path) {
		return nil, false
	}
	_ = readBlocks(path, text.MaxBytes, func(block text.Block) bool {
		if block.IsLast {
			n, ok = notebook.Parse(block.Body)
		}
		return false
	})
	return n, ok
}

// ReadSourceBlocks is readBlocks, except that a notebook is one
// block with the source of its cells.
func ReadSourceBlocks(readBlocks BlockReader, path string, blockSize int, visit func(text.Block) bool) error {
	if n, ok := ReadNotebook(readBlocks, path); ok {
		visit(text.Block{Body: n.Source, IsLast: true})
		return nil
	}
	return readBlocks(path, blockSize, visit)
}
