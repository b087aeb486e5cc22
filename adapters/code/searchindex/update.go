package searchindex

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/parecode/parecode/domain/code/search"
	"github.com/parecode/parecode/domain/code/trigram"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/ports/common/commonport"
)

const (
	maxTreeCount   = 8
	maxUpdateDelay = 2 * time.Second
	// maxFileBytes is the size of the largest file that gets a filter.
	maxFileBytes = 32 << 20
	// retryInterval is how long a tree that cannot be indexed stays rejected.
	retryInterval = 30 * time.Minute
)

// tree is the index of a directory. A rejected one has a root without a listing.
type tree struct {
	root       *node
	rejectedAt time.Time
}

// updateRequest is a query for UpdateIndex. callDone is closed when the call that made it ends.
type updateRequest struct {
	query    search.Query
	callDone <-chan struct{}
}

// MaintainIndexes builds and updates, until ctx is done, the indexes of the trees
// that are searched. Call it on one goroutine.
func (s *Searcher) MaintainIndexes(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case request := <-s.updates:
			// Starting now would take a core from the rest of the call.
			select {
			case <-request.callDone:
			case <-time.After(maxUpdateDelay):
			}
			s.UpdateIndex(ctx, request.query)
		}
	}
}

// UpdateIndex indexes the new and changed files that query.IgnoreRules select
// under query.Directory.
func (s *Searcher) UpdateIndex(ctx context.Context, query search.Query) {
	// A panic on a background goroutine would end the server.
	defer func() {
		if cause := recover(); cause != nil {
			s.Log.Error().Str("directory", query.Directory).Msgf("panic while indexing: %v", cause)
			s.rejectTree(query.Directory)
		}
	}()
	owner, directory := s.findDirectory(query.Directory)
	if directory == nil {
		if owner != nil && time.Since(owner.rejectedAt) < retryInterval {
			return
		}
		directory = &node{path: query.Directory}
		owner = &tree{root: directory}
	}
	if !s.versions.SupportsVersions(directory.path) {
		s.rejectTree(directory.path)
		return
	}
	walk := s.newTraversal(search.Query{Directory: query.Directory, IgnoreRules: query.IgnoreRules})
	walk.trigrams = &trigram.Query{}
	found, err := walk.visitTree(ctx, directory)
	if err == nil {
		s.addTree(owner)
		err = s.summarizeFiles(ctx, found.unindexedFiles, s.limits.MaxBytes-s.countBytes())
	}
	if errors.Is(err, errTooLarge) {
		s.rejectTree(owner.root.path)
	}
}

// addTree makes added the most recently used tree, and removes those that it covers.
func (s *Searcher) addTree(added *tree) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.trees = slices.DeleteFunc(s.trees, func(t *tree) bool {
		return t.root.path == added.root.path || added.root.findDirectory(t.root.path) != nil
	})
	s.trees = slices.Concat([]*tree{added}, s.trees[:min(len(s.trees), maxTreeCount-1)])
}

func (s *Searcher) rejectTree(path string) {
	s.addTree(&tree{root: &node{path: path}, rejectedAt: time.Now()})
}

func (s *Searcher) countBytes() (byteCount int) {
	s.mutex.Lock()
	trees := slices.Clone(s.trees)
	s.mutex.Unlock()
	for _, t := range trees {
		byteCount += t.root.countBytes()
	}
	return byteCount
}

// summarizeFiles reads on one goroutine, to leave the other cores to searches. It
// returns errTooLarge once the filters have grown by more than freeBytes.
func (s *Searcher) summarizeFiles(ctx context.Context, files []unindexedFile, freeBytes int) error {
	var reader summaryReader
	for _, file := range files {
		if freeBytes < 0 || ctx.Err() != nil {
			break
		}
		current := reader.readSummary(s.files, file)
		// Renaming an ancestor puts another file at the path without changing file.version.
		if !s.versions.ReadVersion(file.path).Matches(file.version) {
			continue
		}
		freeBytes -= current.filter.ByteCount()
		if previous := file.summary.Swap(current); previous != nil {
			freeBytes += previous.filter.ByteCount()
		}
	}
	if freeBytes < 0 {
		return errTooLarge
	}
	return ctx.Err()
}

// summaryReader has the buffers that successive files share.
type summaryReader struct {
	builder  trigram.Builder
	splitter text.BlockSplitter
}

func (r *summaryReader) readSummary(opener commonport.FileOpener, file unindexedFile) *summary {
	result := &summary{version: file.version}
	if file.version.Size > maxFileBytes {
		return result
	}
	err := r.addText(opener, file)
	if errors.Is(err, text.ErrBinary) {
		result.isBinary = true
		err = r.addText(commonport.BinaryOpener{Opener: opener}, file)
	}
	if err == nil {
		result.filter = r.builder.Finish()
	}
	return result
}

// addText restarts the builder with the text of file, decoded as a search decodes it.
func (r *summaryReader) addText(opener commonport.FileOpener, file unindexedFile) error {
	r.builder.Reset(int(file.version.Size))
	return codeport.ReadSourceBlocks(commonport.NewBlockReader(opener, &r.splitter), file.path, search.CountBlockSize, func(block text.Block) bool {
		r.builder.AddLines(block.Body)
		return true
	})
}
