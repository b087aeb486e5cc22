package searchindex

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/parecode/parecode/domain/code/ignore"
	"github.com/parecode/parecode/domain/code/trigram"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/fileversion"
)

// node is a directory entry. Its summary and listing are immutable and contain
// what validates them, so concurrent searches may replace them in any order.
type node struct {
	path     string
	fileType fs.FileMode
	summary  atomic.Pointer[summary]
	listing  atomic.Pointer[listing]
}

// nodeOverheadBytes is the memory of a node and its summary, without the path and the filter.
const nodeOverheadBytes = 176

// summary describes one version of a regular file.
type summary struct {
	version fileversion.Version
	// filter is nil if the file is too large or could not be read.
	filter   trigram.Filter
	isBinary bool
}

func (s *summary) mayMatch(trigrams trigram.Query, includesBinary bool) bool {
	return (includesBinary || !s.isBinary) && s.filter.MayMatch(trigrams)
}

// listing describes one version of a directory.
type listing struct {
	version fileversion.Version
	// entries are sorted by name.
	entries []*node
	// controlNames are the entries that can affect the ignore rules.
	controlNames []string

	// files and subdirectories are the entries that the rules with fingerprint do
	// not ignore. fileNames are the base names of files.
	fingerprint           ignore.Fingerprint
	files, subdirectories []*node
	fileNames             []string
}

func (n *node) getName() string { return n.path[strings.LastIndexByte(n.path, filepath.Separator)+1:] }

// findEntry returns nil if l is nil or has no entry called name.
func (l *listing) findEntry(name string) *node {
	if l == nil {
		return nil
	}
	index, found := slices.BinarySearchFunc(l.entries, name, func(entry *node, name string) int { return strings.Compare(entry.getName(), name) })
	if !found {
		return nil
	}
	return l.entries[index]
}

// findDirectory returns the node at or below n that has path and a listing, or nil.
func (n *node) findDirectory(path string) *node {
	relativePath, ok := workspace.MakeRelative(n.path, path)
	if !ok {
		return nil
	}
	for name := range strings.SplitSeq(relativePath, "/") {
		if name != "." {
			n = n.listing.Load().findEntry(name)
		}
		if n == nil || n.listing.Load() == nil {
			return nil
		}
	}
	return n
}

// walkListings yields the cached listings of n and its descendants that are not ignored.
func (n *node) walkListings(yield func(*listing) bool) {
	for pending := []*node{n}; len(pending) > 0; {
		current := pending[len(pending)-1].listing.Load()
		pending = pending[:len(pending)-1]
		if current == nil {
			continue
		}
		if !yield(current) {
			return
		}
		pending = append(pending, current.subdirectories...)
	}
}

// countBytes returns the memory of n and its descendants.
func (n *node) countBytes() int {
	byteCount := nodeOverheadBytes + len(n.path)
	if current := n.summary.Load(); current != nil {
		byteCount += current.filter.ByteCount()
	}
	if current := n.listing.Load(); current != nil {
		for _, entry := range current.entries {
			byteCount += entry.countBytes()
		}
	}
	return byteCount
}

// readListing lists the directory n, and reuses the nodes of its cached listing.
// With an error, it returns the entries read so far, and an unknown version.
func (n *node) readListing(version fileversion.Version) (*listing, error) {
	directory, err := os.OpenFile(n.path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return &listing{}, err
	}
	entries, err := directory.ReadDir(-1)
	err = errors.Join(err, directory.Close())
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	result := &listing{entries: make([]*node, len(entries))}
	if err == nil {
		result.version = version
	}
	previous := n.listing.Load()
	for i, entry := range entries {
		child := previous.findEntry(entry.Name())
		if child == nil || child.fileType != entry.Type() {
			child = &node{path: filepath.Join(n.path, entry.Name()), fileType: entry.Type()}
		}
		result.entries[i] = child
		if ignore.IsControlName(entry.Name()) {
			result.controlNames = append(result.controlNames, entry.Name())
		}
	}
	return result, err
}

// applyRules returns a copy of l with the files and subdirectories that rules select.
func (l *listing) applyRules(rules *ignore.Rules) *listing {
	result := &listing{version: l.version, entries: l.entries, controlNames: l.controlNames, fingerprint: rules.Fingerprint()}
	for _, entry := range l.entries {
		switch {
		case rules.IsIgnored(entry.path, entry.fileType.IsDir()):
		case entry.fileType.IsDir():
			result.subdirectories = append(result.subdirectories, entry)
		case entry.fileType.IsRegular():
			result.files = append(result.files, entry)
			result.fileNames = append(result.fileNames, entry.getName())
		}
	}
	return result
}
