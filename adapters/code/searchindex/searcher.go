// Package searchindex is the searcher of a long-running process. It keeps the
// listing of each directory and a trigram filter of each file in memory, and
// passes only the files that may match to another searcher.
//
// Every search validates what it uses against the file's or directory's version,
// and reads the ignore files again. An outdated index is slower, never wrong.
package searchindex

import (
	"context"
	"slices"
	"sync"

	"github.com/rs/zerolog"

	"github.com/parecode/parecode/domain/code/search"
	"github.com/parecode/parecode/domain/code/trigram"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/ports/common/commonport"
)

// Limits decide which trees are indexed.
type Limits struct {
	// MinFileCount is the number of files that a search must visit to start an index.
	MinFileCount int
	// MaxBytes bounds the memory of all indexes together.
	MaxBytes int
}

// DefaultLimits cover about 150,000 source files.
var DefaultLimits = Limits{MinFileCount: 500, MaxBytes: 192 << 20}

// Searcher implements codeport.Searcher on the real filesystem. It only forwards
// queries unless MaintainIndexes is running.
type Searcher struct {
	Log zerolog.Logger

	next     codeport.Searcher
	files    commonport.Files
	versions commonport.VersionReader
	limits   Limits
	// updates is unbuffered, so a request is dropped while another is in progress.
	updates chan updateRequest

	mutex sync.Mutex
	// trees has the most recently used one first.
	trees []*tree
}

// New returns a searcher that has next read the files.
func New(next codeport.Searcher, files commonport.Files, versions commonport.VersionReader, limits Limits) *Searcher {
	return &Searcher{next: next, files: files, versions: versions, limits: limits, updates: make(chan updateRequest)}
}

// Search implements codeport.Searcher.
func (s *Searcher) Search(ctx context.Context, query search.Query) (search.ScanResult, error) {
	if query.Paths != nil {
		return s.next.Search(ctx, query)
	}
	_, directory := s.findDirectory(query.Directory)
	if directory == nil {
		scan, err := s.next.Search(ctx, query)
		if len(scan.VisitedPaths) >= s.limits.MinFileCount {
			s.requestUpdate(ctx, query)
		}
		return scan, err
	}
	walk := s.newTraversal(query)
	if query.Pattern != nil {
		walk.trigrams = new(query.Pattern.BuildTrigramQuery())
		if estimate := estimateCosts(directory, *walk.trigrams, query.IncludesBinary); estimate.favorsFullScan() {
			return s.scanAllFiles(ctx, query, estimate)
		}
	}
	found, err := walk.visitTree(ctx, directory)
	if err != nil {
		return s.scanAllFiles(ctx, query, found.costs)
	}
	// An empty list, unlike nil, prevents a traversal.
	query.Paths = append([]string{}, found.candidatePaths...)
	scan, err := s.next.Search(ctx, query)
	scan.VisitedPaths = found.visitedPaths
	scan.GitRoots = found.gitRoots
	scan.UnreadablePaths = append(scan.UnreadablePaths, found.unreadablePaths...)
	if found.costs.needsUpdate() {
		s.requestUpdate(ctx, query)
	}
	return scan, err
}

func (s *Searcher) scanAllFiles(ctx context.Context, query search.Query, costs scanCosts) (search.ScanResult, error) {
	scan, err := s.next.Search(ctx, query)
	if costs.needsUpdate() {
		s.requestUpdate(ctx, query)
	}
	return scan, err
}

func (s *Searcher) requestUpdate(ctx context.Context, query search.Query) {
	select {
	case s.updates <- updateRequest{query, ctx.Done()}:
	default:
	}
}

// findDirectory returns the node of a directory that has been listed, and its
// tree. It returns only the tree for the root of one that was rejected.
func (s *Searcher) findDirectory(path string) (*tree, *node) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for i, t := range s.trees {
		if directory := t.root.findDirectory(path); directory != nil || t.root.path == path {
			s.trees = slices.Insert(slices.Delete(s.trees, i, i+1), 0, t)
			return t, directory
		}
	}
	return nil, nil
}

// scanCosts are in bytes to read, including fileOverheadCost for each file.
type scanCosts struct {
	total, candidates int64
	// unindexed is the part of candidates that an update would index.
	unindexed int64
}

const (
	// fileOverheadCost is the size that takes as long to scan as a file takes to open.
	fileOverheadCost = 16 << 10
	// processOverheadCost is the equivalent for starting a process.
	processOverheadCost = 8 << 20
	// sampleInterval is the number of files that each sampled file represents.
	sampleInterval = 16
)

func (c *scanCosts) addCosts(other scanCosts) {
	c.total += other.total
	c.candidates += other.candidates
	c.unindexed += other.unindexed
}

// favorsFullScan reports that the filters would save less than their validation costs.
func (c scanCosts) favorsFullScan() bool { return c.candidates > c.total/2+processOverheadCost }

// needsUpdate is false for a few changed files, which are cheaper to scan in each
// search than the tree is to traverse again.
func (c scanCosts) needsUpdate() bool { return c.unindexed > c.total/200 }

// estimateCosts samples the filters below root, without validating them.
func estimateCosts(root *node, trigrams trigram.Query, includesBinary bool) (costs scanCosts) {
	fileIndex := 0
	for listing := range root.walkListings {
		for ; fileIndex < len(listing.files); fileIndex += sampleInterval {
			summary := listing.files[fileIndex].summary.Load()
			cost := int64(sampleInterval * fileOverheadCost)
			if summary == nil {
				costs.unindexed += cost
			} else {
				cost += sampleInterval * summary.version.Size
			}
			costs.total += cost
			if summary == nil || summary.mayMatch(trigrams, includesBinary) {
				costs.candidates += cost
			}
		}
		fileIndex -= len(listing.files)
	}
	return costs
}
