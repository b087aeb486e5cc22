package commonport

import (
	"errors"
	"io"

	"github.com/parecode/parecode/domain/common/text"
)

// FileOpener is the part of Files that ReadBlocks uses.
type FileOpener interface {
	OpenFile(path string) (io.ReadCloser, error)
}

// ReadBlocks streams the file at path through splitter, and passes each block
// of about blockSize bytes to visit until visit returns false. A block is valid
// only during that call. It fails with an I/O error, text.ErrBinary or
// text.ErrLineTooLong, each of which invalidates the blocks already visited.
func ReadBlocks(files FileOpener, path string, blockSize int, splitter *text.BlockSplitter, visit func(text.Block) bool) error {
	file, err := files.OpenFile(path)
	if err != nil {
		return err
	}
	defer file.Close()
	splitter.Reset(blockSize)
	for {
		byteCount, err := file.Read(splitter.InputBuffer())
		atEOF := errors.Is(err, io.EOF)
		if err != nil && !atEOF {
			return err
		}
		block, isComplete, err := splitter.Advance(byteCount, atEOF)
		if err != nil {
			return err
		}
		if !isComplete {
			continue
		}
		if !visit(block) || block.IsLast {
			return nil
		}
	}
}

// NewBlockReader returns ReadBlocks with files and splitter bound.
func NewBlockReader(files FileOpener, splitter *text.BlockSplitter) func(path string, blockSize int, visit func(text.Block) bool) error {
	return func(path string, blockSize int, visit func(text.Block) bool) error {
		return ReadBlocks(files, path, blockSize, splitter, visit)
	}
}
