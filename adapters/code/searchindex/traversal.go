package searchindex

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/parecode/parecode/domain/code/ignore"
	"github.com/parecode/parecode/domain/code/search"
	"github.com/parecode/parecode/domain/code/trigram"
	"github.com/parecode/parecode/domain/common/fileversion"
	"github.com/parecode/parecode/domain/common/parallel"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/ports/common/commonport"
)

var errTooLarge = errors.New("the index exceeds Limits.MaxBytes")

// traversal validates the nodes that one query covers, and updates their listings.
type traversal struct {
	files    commonport.Files
	versions commonport.VersionReader
	query    search.Query
	// trigrams is nil to make every file a candidate, without reading its version.
	trigrams *trigram.Query
	// remainingEntryCount bounds the directory entries to visit.
	remainingEntryCount atomic.Int64
}

func (s *Searcher) newTraversal(query search.Query) *traversal {
	t := &traversal{files: s.files, versions: s.versions, query: query}
	t.remainingEntryCount.Store(int64(s.limits.MaxBytes / nodeOverheadBytes))
	return t
}

// pendingDirectory is a directory to visit, with the rules of its parent, or for
// the root with its own. The rules are compiled only if a listing is outdated.
type pendingDirectory struct {
	*node
	fingerprint ignore.Fingerprint
	getRules    func() *ignore.Rules
}

// unindexedFile is a file whose summary does not match its version, which is known.
type unindexedFile struct {
	*node
	version fileversion.Version
}

// directoryResult is the result of visiting one directory.
type directoryResult struct {
	path string
	// files are those that the query's hints allow.
	files                   []*node
	subdirectories          []pendingDirectory
	candidatePaths          []string
	unindexedFiles          []unindexedFile
	costs                   scanCosts
	isGitRoot, isUnreadable bool
}

// treeResult is the union of the directories' results.
type treeResult struct {
	visitedPaths, candidatePaths, gitRoots, unreadablePaths []string
	unindexedFiles                                          []unindexedFile
	costs                                                   scanCosts
}

// visitTree traverses breadth-first. It fails with errTooLarge or ctx's error.
func (t *traversal) visitTree(ctx context.Context, root *node) (treeResult, error) {
	var levels [][]directoryResult
	rules := t.query.IgnoreRules
	for level := []pendingDirectory{{root, rules.Fingerprint(), func() *ignore.Rules { return rules }}}; len(level) > 0; {
		results := make([]directoryResult, len(level))
		err := parallel.ForEachIndex(ctx, len(level), func(versions *[]fileversion.Version, i int) {
			if t.remainingEntryCount.Load() >= 0 {
				results[i] = t.visitDirectory(level[i], versions)
			}
		})
		if err != nil {
			return treeResult{}, err
		}
		if t.remainingEntryCount.Load() < 0 {
			// The costs request an update, which discards the index.
			return treeResult{costs: scanCosts{unindexed: 1}}, errTooLarge
		}
		levels = append(levels, results)
		level = nil
		for _, result := range results {
			level = append(level, result.subdirectories...)
		}
	}
	return mergeResults(slices.Concat(levels...)), nil
}

func mergeResults(results []directoryResult) (merged treeResult) {
	fileCount := 0
	for _, result := range results {
		fileCount += len(result.files)
	}
	merged.visitedPaths = make([]string, 0, fileCount)
	for _, result := range results {
		for _, file := range result.files {
			merged.visitedPaths = append(merged.visitedPaths, file.path)
		}
		merged.candidatePaths = append(merged.candidatePaths, result.candidatePaths...)
		merged.unindexedFiles = append(merged.unindexedFiles, result.unindexedFiles...)
		merged.costs.addCosts(result.costs)
		if result.isGitRoot {
			merged.gitRoots = append(merged.gitRoots, result.path)
		}
		if result.isUnreadable {
			merged.unreadablePaths = append(merged.unreadablePaths, result.path)
		}
	}
	return merged
}

// visitDirectory uses versions as a scratch buffer.
func (t *traversal) visitDirectory(directory pendingDirectory, versions *[]fileversion.Version) directoryResult {
	result := directoryResult{path: directory.path}
	cached := directory.listing.Load()
	current := cached
	// One pass reads the versions of the directory and, assuming that it is unchanged, of its files.
	var version fileversion.Version
	result.files, version = t.readVersions(directory.path, cached, versions)
	if cached == nil || !cached.version.Matches(version) {
		var err error
		current, err = directory.readListing(version)
		result.isUnreadable = err != nil && !errors.Is(err, fs.ErrNotExist)
	}
	t.remainingEntryCount.Add(-int64(len(current.entries)))
	if directory.path != t.query.Directory && len(current.controlNames) > 0 {
		ignoreFiles := codeport.ReadIgnoreFiles(t.files, directory.path, func(name string) bool { return slices.Contains(current.controlNames, name) })
		result.isGitRoot = ignoreFiles.IsGitRoot
		directory = directory.addIgnoreFiles(ignoreFiles)
	}
	if current != cached || current.fingerprint != directory.fingerprint {
		current = current.applyRules(directory.getRules())
		directory.listing.Store(current)
		result.files, _ = t.readVersions(directory.path, current, versions)
	}
	for _, subdirectory := range current.subdirectories {
		if !slices.Contains(t.query.Hints.ExcludedNames, subdirectory.getName()) {
			result.subdirectories = append(result.subdirectories, pendingDirectory{subdirectory, directory.fingerprint, directory.getRules})
		}
	}
	t.selectCandidates(&result, *versions)
	return result
}

func (d pendingDirectory) addIgnoreFiles(ignoreFiles ignore.Directory) pendingDirectory {
	getRules := sync.OnceValue(func() *ignore.Rules { return d.getRules().EnterDirectory(ignoreFiles) })
	return pendingDirectory{d.node, d.fingerprint.EnterDirectory(ignoreFiles), getRules}
}

// readVersions returns those files of current, which may be nil, that the hints
// allow, and the version of their directory. It stores theirs in versions, unless
// t.trigrams is nil.
func (t *traversal) readVersions(directory string, current *listing, versions *[]fileversion.Version) ([]*node, fileversion.Version) {
	files, names := t.selectFiles(current)
	if t.trigrams == nil {
		names = nil
	}
	*versions = slices.Grow((*versions)[:0], len(names))[:len(names)]
	return files, t.versions.ReadVersions(directory, names, *versions)
}

func (t *traversal) selectFiles(current *listing) (files []*node, names []string) {
	hints := t.query.Hints
	if current == nil {
		return nil, nil
	}
	if len(hints.Extensions)+len(hints.ExcludedNames) == 0 {
		return current.files, current.fileNames
	}
	for i, name := range current.fileNames {
		if hints.Allows(name) && !slices.Contains(hints.ExcludedNames, name) {
			files = append(files, current.files[i])
			names = append(names, name)
		}
	}
	return files, names
}

// selectCandidates classifies result.files, which have the given versions.
func (t *traversal) selectCandidates(result *directoryResult, versions []fileversion.Version) {
	for i, file := range result.files {
		if t.trigrams == nil {
			result.candidatePaths = append(result.candidatePaths, file.path)
			continue
		}
		cost := fileOverheadCost + versions[i].Size
		result.costs.total += cost
		cached := file.summary.Load()
		isCurrent := cached != nil && cached.version.Matches(versions[i])
		if !isCurrent || cached.mayMatch(*t.trigrams, t.query.IncludesBinary) {
			result.candidatePaths = append(result.candidatePaths, file.path)
		}
		if !isCurrent && versions[i].IsKnown() {
			result.unindexedFiles = append(result.unindexedFiles, unindexedFile{file, versions[i]})
			result.costs.unindexed += cost
		}
	}
}
