package workspace

import (
	"path"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
)

// Tree is a subset of the files under one directory. Its paths are absolute and
// free of symlinks.
type Tree struct {
	included      globSet
	excluded      []globSet
	excludedNames []string
}

// Directory returns the root of the tree.
func (t Tree) Directory() string { return t.included.directory }

// Contains reports whether file is included and not excluded.
func (t Tree) Contains(file string) bool { return t.included.contains(file) && !t.IsExcluded(file) }

// IsExcluded reports whether a "!" entry excludes the file or directory at path.
func (t Tree) IsExcluded(path string) bool {
	return slices.ContainsFunc(t.excluded, func(set globSet) bool { return set.contains(path) })
}

// Hints let a searcher skip some of the files outside a tree. They contain no
// glob metacharacters.
type Hints struct {
	// Extensions, unless empty, contains the extension of every included file.
	Extensions []string
	// ExcludedNames are the file and directory names excluded at any depth.
	ExcludedNames []string
}

// Allows reports whether file has one of h.Extensions, or there are none.
func (h Hints) Allows(file string) bool {
	return len(h.Extensions) == 0 || slices.Contains(h.Extensions, path.Ext(file))
}

// Hints returns the filters that the tree's globs imply.
func (t Tree) Hints() Hints {
	hints := Hints{ExcludedNames: t.excludedNames}
	for _, glob := range t.included.globs {
		for _, alternative := range ExpandBraces(glob) {
			if !isLiteralName(path.Ext(alternative)) {
				return Hints{ExcludedNames: t.excludedNames}
			}
			hints.Extensions = append(hints.Extensions, path.Ext(alternative))
		}
	}
	return hints
}

// globSet is the paths under directory that match one of globs, or all of them
// if globs is empty.
type globSet struct {
	directory string
	globs     []string
}

func (set globSet) contains(path string) bool {
	name, ok := MakeRelative(set.directory, path)
	return ok && (len(set.globs) == 0 || slices.ContainsFunc(set.globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) }))
}
