package fakes

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/revision"
)

// RevisionReader is an in-memory trackerport.RevisionReader with a linear history and no
// uncommitted changes. It detects only exact renames, and one hunk per file.
type RevisionReader struct {
	// Root is the only directory that is in the repository.
	Root    string
	commits []storedCommit
}

type storedCommit struct {
	revision.Commit
	files map[string]string
}

// CommitFiles adds a commit whose whole tree is files, and returns its ID.
func (r *RevisionReader) CommitFiles(subject string, commitTime time.Time, files map[string]string) string {
	id := strings.Repeat(fmt.Sprintf("%04x", len(r.commits)+1), 10)
	r.commits = append(r.commits, storedCommit{ID: id, Time: commitTime, Subject: subject, files: maps.Clone(files)})
	return id
}

// listHistory returns the commits up to the last one whose ID starts with commitID.
func (r *RevisionReader) listHistory(directory, commitID string) ([]storedCommit, error) {
	for i, commit := range slices.Backward(r.commits) {
		if directory == r.Root && strings.HasPrefix(commit.ID, commitID) {
			return r.commits[:i+1], nil
		}
	}
	return nil, fault.NotFound.Errorf("commit %s is not in this checkout", commitID)
}

func (r *RevisionReader) getHeadFiles() map[string]string { return r.commits[len(r.commits)-1].files }

// ListTrackedFiles implements trackerport.RevisionReader.
func (r *RevisionReader) ListTrackedFiles(_ context.Context, directory string) ([]string, error) {
	if _, err := r.listHistory(directory, ""); err != nil {
		return nil, err
	}
	return slices.Sorted(maps.Keys(r.getHeadFiles())), nil
}

// FindRelease implements trackerport.RevisionReader.
func (r *RevisionReader) FindRelease(_ context.Context, directory, commitID string) (revision.Release, error) {
	history, err := r.listHistory(directory, commitID)
	if err != nil {
		return revision.Release{}, err
	}
	commit := history[len(history)-1]
	release := revision.Release{CommitID: commit.ID, CurrentPaths: map[string]string{}}
	for oldPath, oldContent := range commit.files {
		if _, exists := r.getHeadFiles()[oldPath]; exists {
			continue
		}
		release.CurrentPaths[oldPath] = ""
		for path, content := range r.getHeadFiles() {
			if _, existed := commit.files[path]; !existed && content == oldContent {
				release.CurrentPaths[oldPath] = path
			}
		}
	}
	return release, nil
}

// ReadFileAtCommit implements trackerport.RevisionReader.
func (r *RevisionReader) ReadFileAtCommit(_ context.Context, directory, commitID, path string) ([]byte, error) {
	history, err := r.listHistory(directory, commitID)
	if err != nil {
		return nil, err
	}
	content, exists := history[len(history)-1].files[path]
	if !exists {
		return nil, fault.NotFound.Errorf("commit %s has no file %s", commitID, path)
	}
	return []byte(content), nil
}

// ReadChanges implements trackerport.RevisionReader.
func (r *RevisionReader) ReadChanges(ctx context.Context, directory, commitID, oldPath, currentPath string) (revision.Changes, error) {
	content, err := r.ReadFileAtCommit(ctx, directory, commitID, oldPath)
	if err != nil {
		return nil, err
	}
	return compareLines(string(content), r.getHeadFiles()[currentPath]), nil
}

// compareLines returns one hunk for the lines between the common prefix and suffix, or
// none. It ignores whitespace.
func compareLines(before, after string) revision.Changes {
	isEqual := func(a, b string) bool {
		return strings.Join(strings.Fields(a), "") == strings.Join(strings.Fields(b), "")
	}
	oldLines := strings.Split(before, "\n")
	newLines := strings.Split(after, "\n")
	start := 1
	for len(oldLines) > 0 && len(newLines) > 0 && isEqual(oldLines[0], newLines[0]) {
		oldLines = oldLines[1:]
		newLines = newLines[1:]
		start++
	}
	for len(oldLines) > 0 && len(newLines) > 0 && isEqual(oldLines[len(oldLines)-1], newLines[len(newLines)-1]) {
		oldLines = oldLines[:len(oldLines)-1]
		newLines = newLines[:len(newLines)-1]
	}
	if len(oldLines)+len(newLines) == 0 {
		return nil
	}
	return revision.Changes{{OldStart: start, OldLines: oldLines, NewCount: len(newLines)}}
}

// BlameLine implements trackerport.RevisionReader.
func (r *RevisionReader) BlameLine(_ context.Context, directory, commitID, path string, line int) (revision.Commit, error) {
	history, err := r.listHistory(directory, commitID)
	if err != nil {
		return revision.Commit{}, err
	}
	for i := len(history) - 1; i > 0; i-- {
		previousLine, hunk := compareLines(history[i].files[path], history[i-1].files[path]).FollowLine(line)
		if hunk != nil {
			return history[i].Commit, nil
		}
		line = previousLine
	}
	return history[0].Commit, nil
}

// IsModifiedSince implements trackerport.RevisionReader.
func (r *RevisionReader) IsModifiedSince(_ context.Context, directory, path string, since time.Time) (bool, error) {
	history, err := r.listHistory(directory, "")
	for i := 1; i < len(history); i++ {
		if previous, existed := history[i-1].files[path]; existed && previous != history[i].files[path] && history[i].Time.After(since) {
			return true, nil
		}
	}
	return false, err
}
