package fix

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/bundle"
	"github.com/parecode/parecode/domain/tracker/issue"
)

// SelectPaths returns run with only the diffs and omissions at or under paths, which are
// absolute or relative to c. A renamed file in changes is also selected by its old path.
// Empty paths select all, and one that selects nothing is fault.Invalid.
func (c Checkout) SelectPaths(run Run, changes Changes, paths []string) (Run, error) {
	if len(paths) == 0 {
		return run, nil
	}
	files := slices.Clone(changes.Files)
	for _, name := range changes.Untracked {
		files = append(files, Change{Path: name})
	}
	isSelected := map[string]bool{}
	for _, name := range paths {
		prefix := c.makeRepositoryRelative(name)
		contains := func(file string) bool { return prefix == "." || strings.HasPrefix(file+"/", prefix+"/") }
		hasMatch := false
		for _, file := range files {
			if contains(file.Path) || (file.OldPath != "" && contains(file.OldPath)) {
				isSelected[file.Path] = true
				hasMatch = true
			}
		}
		if !hasMatch {
			var changed []string
			for _, diff := range run.Diffs {
				changed = append(changed, bundle.EscapeControlCharacters(strings.TrimPrefix(diff.Path, c.Prefix)))
			}
			return Run{}, fault.Invalid.Errorf("Nothing was published: paths has %q, which is no changed file or directory. Changed: %s.", name, cmp.Or(formatList(changed), "none"))
		}
	}
	run.Diffs = slices.DeleteFunc(slices.Clone(run.Diffs), func(diff issue.FileDiff) bool { return !isSelected[diff.Path] })
	run.Omissions = slices.DeleteFunc(slices.Clone(run.Omissions), func(omission Omission) bool { return !isSelected[omission.Path] })
	return run, nil
}

func (c Checkout) makeRepositoryRelative(name string) string {
	if relative, err := filepath.Rel(c.Root, name); err == nil && filepath.IsAbs(name) {
		return filepath.ToSlash(relative)
	}
	return path.Join(c.Prefix, filepath.ToSlash(name))
}
