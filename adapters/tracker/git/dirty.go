package git

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/tracker/fix"
)

// excludeEarlierChanges removes earlier uncommitted changes from changes, whose
// context lines would publish them. A change that applies to HEAD is rebased onto
// it, and any other loses its context lines. It also returns backups of the files
// whose earlier changes may have been overwritten.
func (r *changeRecorder) excludeEarlierChanges(ctx context.Context, changes []fix.Change) (isolated []fix.Change, backups []fix.FileBackup, err error) {
	dirtyFiles, err := r.listDirtyFiles(ctx)
	if err != nil {
		return nil, nil, err
	}
	var dirtyChanges, rebasable []fix.Change
	for _, c := range changes {
		inCommit, wasDirty := dirtyFiles[getOriginalPath(c)]
		if !wasDirty {
			isolated = append(isolated, c)
			continue
		}
		dirtyChanges = append(dirtyChanges, c)
		if inCommit && !c.Deleted {
			rebasable = append(rebasable, c)
		}
	}
	if dirtyChanges == nil {
		return isolated, nil, nil
	}
	rebased, paths, err := r.applyToHead(ctx, rebasable)
	if err != nil {
		return nil, nil, err
	}
	contextFree, err := r.readDiff(ctx, "diff-tree", "--unified=0", "--irreversible-delete", r.beforeTree, r.afterTree)
	if err != nil {
		return nil, nil, err
	}
	isolated = append(isolated, rebased...)
	for _, c := range dirtyChanges {
		hasSamePath := func(other fix.Change) bool { return other.Path == c.Path }
		switch i := slices.IndexFunc(rebased, hasSamePath); {
		case !slices.Contains(paths, c.Path):
			isolated = append(isolated, stripHunkHeadings(contextFree[slices.IndexFunc(contextFree, hasSamePath)]))
		case i >= 0 && rebased[i].HasSameChangedLines(c):
			continue // the earlier changes are intact, so no backup is needed
		}
		content, err := r.runGit(ctx, "", "cat-file", "--filters", r.beforeTree+":"+getOriginalPath(c))
		if err != nil {
			return nil, nil, err
		}
		backups = append(backups, fix.FileBackup{Path: getOriginalPath(c), Content: content})
	}
	slices.SortFunc(isolated, func(a, b fix.Change) int { return strings.Compare(a.Path, b.Path) })
	return isolated, backups, nil
}

func getOriginalPath(c fix.Change) string { return cmp.Or(c.OldPath, c.Path) }

// listDirtyFiles returns the files that had uncommitted changes in beforeTree.
// Each value reports whether the file exists in HEAD.
func (r *changeRecorder) listDirtyFiles(ctx context.Context) (map[string]bool, error) {
	base := r.headCommit
	if base == "" {
		empty, err := r.runGit(ctx, "", "mktree")
		if err != nil {
			return nil, err
		}
		base = strings.TrimSpace(empty)
	}
	output, err := r.runGit(ctx, "", "diff-tree", "-r", "-z", "--name-status", "--diff-filter=d", "--ignore-submodules", base, r.beforeTree)
	files := map[string]bool{}
	for pair := range slices.Chunk(splitOnNUL(output), 2) {
		files[pair[len(pair)-1]] = pair[0] != "A"
	}
	return files, err
}

// applyToHead applies changes to HEAD with a three-way merge. It returns the
// resulting diffs, and the paths of the changes that applied without conflict.
func (r *changeRecorder) applyToHead(ctx context.Context, changes []fix.Change) (rebased []fix.Change, paths []string, err error) {
	if changes == nil {
		return nil, nil, nil
	}
	if _, err := r.runGit(ctx, "", "read-tree", r.headCommit); err != nil {
		return nil, nil, err
	}
	for _, c := range changes {
		if _, applyErr := r.runGit(ctx, c.Patch, "apply", "--cached", "--3way", "--whitespace=nowarn"); applyErr == nil {
			paths = append(paths, getOriginalPath(c), c.Path)
		}
	}
	if paths != nil {
		rebased, err = r.readDiff(ctx, "diff-index", append([]string{"--cached", r.headCommit, "--"}, paths...)...)
	}
	return rebased, paths, err
}

// stripHunkHeadings removes the source line that git appends to each "@@" header.
func stripHunkHeadings(c fix.Change) fix.Change {
	var patch strings.Builder
	for line := range strings.Lines(c.Patch) {
		if ranges, _, ok := strings.Cut(line, " @@"); ok && strings.HasPrefix(line, "@@ ") {
			line = ranges + " @@\n"
		}
		patch.WriteString(line)
	}
	c.Patch = patch.String()
	return c
}
