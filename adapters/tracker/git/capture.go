package git

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/tracker/fix"
)

// CaptureChanges implements trackerport.Repository.
func (Repository) CaptureChanges(ctx context.Context, checkout fix.Checkout, work func(fix.PreRunSnapshot)) (fix.Changes, error) {
	s, err := newScratchRepository(ctx, checkout)
	if err != nil {
		return fix.Changes{}, err
	}
	defer s.removeTempDirectory()

	r := changeRecorder{scratchRepository: s, prefix: checkout.Prefix, excludedPaths: map[string]bool{}}
	snapshot, err := r.takeInitialSnapshot(ctx)
	if err != nil {
		return fix.Changes{}, err
	}
	work(snapshot)
	// An interrupted run may have changed files, so ignore cancellation.
	changes, err := r.collectChanges(context.WithoutCancel(ctx))
	if err != nil {
		err = fmt.Errorf("%w\nThe run was not recorded. What it changed is still in the checkout; see `git status`.", err)
	}
	return changes, err
}

// changeRecorder compares two snapshots of a working tree.
type changeRecorder struct {
	*scratchRepository
	prefix string
	// headCommit is empty if the repository has no commit.
	headCommit, beforeTree, afterTree string
	// excludedPaths are the files and directories that a snapshot omitted. Later
	// snapshots omit them too, so that removing an ignore rule does not report them
	// as new.
	excludedPaths map[string]bool
}

func (r *changeRecorder) takeInitialSnapshot(ctx context.Context) (snapshot fix.PreRunSnapshot, err error) {
	if r.headCommit, err = r.resolveHead(ctx); err != nil {
		return snapshot, err
	}
	index, err := r.runGit(ctx, "", "ls-files", "-z", "-v", "--stage")
	if err != nil {
		return snapshot, err
	}
	if r.beforeTree, _, err = r.writeSnapshot(ctx); err != nil {
		return snapshot, err
	}
	snapshot = fix.PreRunSnapshot{Unwatched: slices.Sorted(maps.Keys(r.excludedPaths)), ObjectDirectory: r.objectDirectory, SnapshotDirectory: r.tempDirectory}
	for _, entry := range splitOnNUL(index) {
		attributes, name, _ := strings.Cut(entry, "\t")
		snapshot.Tracked = append(snapshot.Tracked, name)
		// Git does not check submodules, or assume-unchanged and skip-worktree files.
		if strings.HasPrefix(attributes, "H 160000") || !strings.ContainsAny(attributes[:1], "HM") {
			if _, err := os.Lstat(r.makeAbsolute(name)); err == nil {
				snapshot.Unwatched = append(snapshot.Unwatched, name)
			}
		}
	}
	return snapshot, nil
}

func (r *changeRecorder) collectChanges(ctx context.Context) (changes fix.Changes, err error) {
	if r.afterTree, changes, err = r.writeSnapshot(ctx); err != nil {
		return changes, err
	}
	files, err := r.readDiff(ctx, "diff-tree", r.beforeTree, r.afterTree)
	if err != nil {
		return changes, err
	}
	changes.Files, changes.OverwrittenFiles, err = r.excludeEarlierChanges(ctx, files)
	return changes, err
}

// listUnindexedPaths returns the paths under r.prefix that are not in the index.
// An ignored directory or a nested repository has a trailing slash.
func (r *changeRecorder) listUnindexedPaths(ctx context.Context) (untracked, ignored []string, err error) {
	output, err := r.runGit(ctx, "", "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all",
		"--ignored=matching", "--ignore-submodules", "--", cmp.Or(r.prefix, "."))
	for _, entry := range splitOnNUL(output) {
		if name, ok := strings.CutPrefix(entry, "?? "); ok {
			untracked = append(untracked, name)
		} else if name, ok := strings.CutPrefix(entry, "!! "); ok {
			ignored = append(ignored, name)
		}
	}
	return untracked, ignored, err
}

// writeSnapshot writes a tree object of the current tracked and untracked files.
// It returns the tree ID and the newly excluded paths.
func (r *changeRecorder) writeSnapshot(ctx context.Context) (tree string, skipped fix.Changes, err error) {
	untracked, ignored, err := r.listUnindexedPaths(ctx)
	if err != nil {
		return "", skipped, err
	}
	var newPaths []string
	for _, name := range slices.DeleteFunc(untracked, r.isExcluded) {
		if canSnapshot(r.makeAbsolute(name)) {
			newPaths = append(newPaths, name)
		} else {
			skipped.Untracked = append(skipped.Untracked, name)
		}
	}
	skipped.Ignored = slices.DeleteFunc(ignored, r.isExcluded)
	for _, name := range slices.Concat(skipped.Ignored, skipped.Untracked) {
		r.excludedPaths[path.Clean(name)] = true
	}
	if _, err := r.runGit(ctx, "", "add", "--update"); err != nil {
		return "", skipped, err
	}
	if _, err := r.runGit(ctx, strings.Join(newPaths, "\x00"), "update-index", "--add", "--remove", "--replace", "-z", "--stdin"); err != nil {
		return "", skipped, err
	}
	tree, err = r.runGit(ctx, "", "write-tree", "--missing-ok")
	return strings.TrimSpace(tree), skipped, err
}

func (r *changeRecorder) isExcluded(name string) bool {
	for name = path.Clean(name); name != "."; name = path.Dir(name) {
		if r.excludedPaths[name] {
			return true
		}
	}
	return false
}

// canSnapshot returns false for a nested repository, an unreadable file, and a
// file over text.MaxBytes, which would slow down or fail the snapshot.
func canSnapshot(name string) bool {
	info, err := os.Lstat(name)
	if err != nil || !info.Mode().IsRegular() {
		return err == nil && info.Mode()&fs.ModeSymlink != 0
	}
	file, err := os.Open(name)
	return err == nil && file.Close() == nil && info.Size() <= text.MaxBytes
}

// splitOnNUL splits the output of a git command run with -z.
func splitOnNUL(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}
