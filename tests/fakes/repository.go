package fakes

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/fix"
)

// Repository is an in-memory trackerport.Repository with a working tree. It
// supports neither renames nor ignore rules, and its patches replace whole files.
type Repository struct {
	root              string
	head, workingTree map[string]string
	tracked           map[string]bool
}

// NewRepository returns a repository at root with no commit.
func NewRepository(root string) *Repository {
	return &Repository{root: root, workingTree: map[string]string{}, tracked: map[string]bool{}}
}

// Root returns the root of the working tree.
func (r *Repository) Root() string { return r.root }

// WriteFile sets a file of the working tree.
func (r *Repository) WriteFile(path, content string) { r.workingTree[path] = content }

// RemovePath deletes a file of the working tree.
func (r *Repository) RemovePath(path string) { delete(r.workingTree, path) }

// StageFile tracks a file.
func (r *Repository) StageFile(path string) { r.tracked[path] = true }

// CommitAll commits every file.
func (r *Repository) CommitAll() {
	r.head = maps.Clone(r.workingTree)
	for path := range r.workingTree {
		r.StageFile(path)
	}
}

// FindCheckout implements trackerport.Repository.
func (r *Repository) FindCheckout(_ context.Context, directory string) (fix.Checkout, error) {
	prefix, ok := strings.CutPrefix(directory+"/", r.root+"/")
	if !ok {
		return fix.Checkout{}, fault.NotFound.Errorf("%s is not in a git repository.", directory)
	}
	return fix.Checkout{Root: r.root, Prefix: prefix}, nil
}

// ReadUncommittedChanges implements trackerport.Repository.
func (r *Repository) ReadUncommittedChanges(_ context.Context, checkout fix.Checkout) (fix.Changes, error) {
	if r.head == nil {
		return fix.Changes{}, fault.NotFound.Errorf("The repository has no commit yet.")
	}
	trackedFiles := maps.Clone(r.workingTree)
	var untracked []string
	for _, path := range slices.Sorted(maps.Keys(trackedFiles)) {
		if !r.tracked[path] {
			delete(trackedFiles, path)
			if strings.HasPrefix(path, checkout.Prefix) {
				untracked = append(untracked, path)
			}
		}
	}
	return fix.Changes{Files: diffFiles(r.head, trackedFiles), Untracked: untracked}, nil
}

// CaptureChanges implements trackerport.Repository.
func (r *Repository) CaptureChanges(_ context.Context, _ fix.Checkout, work func(fix.PreRunSnapshot)) (fix.Changes, error) {
	before := maps.Clone(r.workingTree)
	work(fix.PreRunSnapshot{Tracked: slices.Sorted(maps.Keys(r.tracked)), ObjectDirectory: r.root + "/.git/objects", SnapshotDirectory: "/snapshot"})
	changes := fix.Changes{Files: diffFiles(before, r.workingTree)}
	for _, c := range changes.Files {
		if content, existed := before[c.Path]; existed && content != r.head[c.Path] {
			changes.OverwrittenFiles = append(changes.OverwrittenFiles, fix.FileBackup{Path: c.Path, Content: content})
		}
	}
	return changes, nil
}

func diffFiles(before, after map[string]string) (changes []fix.Change) {
	all := maps.Clone(before)
	maps.Copy(all, after)
	for _, path := range slices.Sorted(maps.Keys(all)) {
		if before[path] == after[path] {
			continue
		}
		var patch strings.Builder
		fmt.Fprintf(&patch, "diff --git a/%s b/%[1]s\n@@\n", path)
		for line := range strings.Lines(before[path]) {
			patch.WriteString("-" + line)
		}
		for line := range strings.Lines(after[path]) {
			patch.WriteString("+" + line)
		}
		_, exists := after[path]
		changes = append(changes, fix.Change{Path: path, Deleted: !exists, Patch: patch.String()})
	}
	return changes
}
