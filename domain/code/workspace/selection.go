package workspace

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
)

// Selection is the files that a list of paths and globs selects.
type Selection struct {
	// Files were named individually.
	Files []Path
	Trees []Tree
}

// Resolution is the result of resolving one name in a workspace.
type Resolution struct {
	Path Path
	Err  error
}

func (r Resolution) exists() bool { return r.Err == nil && r.Path.Kind != Missing }

// Resolutions maps names to their results.
type Resolutions map[string]Resolution

// ListUnresolvedNames returns the names that SelectFiles needs for paths and
// that resolutions lacks. Resolving one can require another, so add the results
// and call it again until it returns none.
func ListUnresolvedNames(paths []string, resolutions Resolutions) []string {
	required := []string{"."}
	for _, name := range paths {
		required = append(required, name)
		resolution, isResolved := resolutions[name]
		glob, _, isGlob := parseGlob(name)
		if isResolved && !resolution.exists() && isGlob && !isUnanchored(glob) {
			directory, rest := splitGlob(glob, resolutions)
			required = append(required, directory)
			// The next segment may be a directory with a name such as [id].
			if segment, remainder, _ := strings.Cut(rest, "/"); remainder != "" {
				required = append(required, directory+segment)
			}
		}
	}
	slices.Sort(required)
	return slices.DeleteFunc(slices.Compact(required), func(name string) bool {
		_, isResolved := resolutions[name]
		return isResolved
	})
}

// SelectFiles interprets paths as directories, files, globs and "!" exclusions.
// A path that exists is never a glob. An unanchored glob, such as *.go, matches
// at any depth of the directories in paths, or of the base directory if there
// are none. resolutions must be complete according to ListUnresolvedNames.
func SelectFiles(paths []string, resolutions Resolutions) (Selection, error) {
	builder := selectionBuilder{resolutions: resolutions}
	for _, name := range paths {
		if err := builder.addPath(name); err != nil {
			return Selection{}, err
		}
	}
	base := resolutions["."]
	hasTargets := len(builder.files)+len(builder.anchoredIncludes) > 0
	if len(builder.directories) == 0 && (len(builder.unanchoredIncludes) > 0 || !hasTargets) {
		builder.directories = []string{base.Path.Real}
	}
	for _, directory := range builder.directories {
		builder.anchoredIncludes = append(builder.anchoredIncludes, globSet{directory, builder.unanchoredIncludes})
	}
	selection := Selection{Files: builder.files}
	for _, included := range builder.anchoredIncludes {
		selection.Trees = append(selection.Trees, builder.buildTree(included, base.Path.Real))
	}
	return selection, base.Err
}

// selectionBuilder groups a list of paths by type.
type selectionBuilder struct {
	resolutions                            Resolutions
	files                                  []Path
	directories                            []string
	unanchoredIncludes, unanchoredExcludes []string
	anchoredIncludes, anchoredExcludes     []globSet
}

func (b *selectionBuilder) addPath(name string) error {
	resolution := b.resolutions[name]
	path := resolution.Path
	glob, isNegated, isGlob := parseGlob(name)
	switch {
	case resolution.exists() && path.Kind == Directory:
		b.directories = append(b.directories, path.Real)
	case resolution.exists() && path.Kind == File:
		b.files = append(b.files, path)
	case resolution.exists() || !isGlob:
		return cmp.Or(resolution.Err, path.RequireFile())
	case !isUnanchored(glob):
		return b.addAnchoredGlob(glob, isNegated)
	case glob == "" || !doublestar.ValidatePattern(glob):
		return newInvalidGlobError(name)
	case isNegated:
		b.unanchoredExcludes = append(b.unanchoredExcludes, prefixAnyDepth(glob))
	default:
		b.unanchoredIncludes = append(b.unanchoredIncludes, expandIncludeGlob(prefixAnyDepth(glob))...)
	}
	return nil
}

func (b *selectionBuilder) addAnchoredGlob(glob string, isNegated bool) error {
	directory, rest := splitGlob(glob, b.resolutions)
	root := b.resolutions[directory]
	switch {
	case !doublestar.ValidatePattern(rest):
		return newInvalidGlobError(glob)
	case isNegated: // root.Err is irrelevant: an inaccessible directory is already excluded
		b.anchoredExcludes = append(b.anchoredExcludes, globSet{root.Path.Real, addDirectoryContents(rest)})
	case root.Err != nil:
		return root.Err
	case !HasWildcard(rest): // as in app/[id]/missing.ts
		return Path{Name: glob}.RequireFile()
	case root.Path.Kind != Directory:
		return fault.NotFound.Errorf("%s, where the glob starts, is not a directory. Check the path, or list files to find it", root.Path.Name)
	default:
		// Globs with the same root directory share one traversal.
		if i := slices.IndexFunc(b.anchoredIncludes, func(set globSet) bool { return set.directory == root.Path.Real }); i >= 0 {
			b.anchoredIncludes[i].globs = append(b.anchoredIncludes[i].globs, expandIncludeGlob(rest)...)
		} else {
			b.anchoredIncludes = append(b.anchoredIncludes, globSet{root.Path.Real, expandIncludeGlob(rest)})
		}
	}
	return nil
}

// parseGlob removes a leading "!" from name. isGlob reports that name is
// negated or has a wildcard.
func parseGlob(name string) (glob string, isNegated, isGlob bool) {
	glob, isNegated = strings.CutPrefix(filepath.ToSlash(name), "!")
	return glob, isNegated, isNegated || HasWildcard(glob)
}

// splitGlob splits glob after its leading literal directories. A segment with
// a wildcard is literal if it resolves to a directory.
func splitGlob(glob string, resolutions Resolutions) (directory, rest string) {
	rest = glob
	for {
		segment, remainder, _ := strings.Cut(rest, "/")
		if remainder == "" {
			return directory, rest
		}
		if HasWildcard(segment) {
			if resolution := resolutions[directory+segment]; resolution.Err != nil || resolution.Path.Kind != Directory {
				return directory, rest
			}
		}
		directory += segment + "/"
		rest = remainder
	}
}

// buildTree combines included with the exclusions. base is the workspace's base directory.
func (b *selectionBuilder) buildTree(included globSet, base string) Tree {
	tree := Tree{included: included, excluded: slices.Clone(b.anchoredExcludes)}
	for _, glob := range b.unanchoredExcludes {
		tree.excluded = append(tree.excluded, globSet{included.directory, addDirectoryContents(glob)})
		// glob may start above included.directory, but never excludes that directory itself.
		if fromBase := (globSet{base, addDirectoryContents(glob)}); !fromBase.contains(included.directory) {
			tree.excluded = append(tree.excluded, fromBase)
		}
		if name := strings.TrimSuffix(strings.TrimPrefix(glob, "**/"), "/"); isLiteralName(name) {
			tree.excludedNames = append(tree.excludedNames, name)
		}
	}
	return tree
}

func newInvalidGlobError(glob string) error {
	return fault.Invalid.Errorf("%s is neither a path that exists nor a valid glob. Check its brackets and braces", text.Clip(glob, 200))
}
