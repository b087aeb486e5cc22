package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/revision"
)

// RevisionReader is a trackerport.RevisionReader.
type RevisionReader struct{}

// runQuery runs a command that must neither fetch a partial clone's missing objects nor
// refresh the index.
func runQuery(ctx context.Context, directory string, args ...string) (string, error) {
	return command{directory: directory, env: []string{"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none", "GIT_OPTIONAL_LOCKS=0"}}.runGit(ctx, "", args...)
}

// ListTrackedFiles implements trackerport.RevisionReader.
func (RevisionReader) ListTrackedFiles(ctx context.Context, directory string) ([]string, error) {
	output, err := runQuery(ctx, directory, "ls-files", "-z")
	return slices.Compact(splitOnNUL(output)), err // A conflicted file is listed once per stage.
}

// FindRelease implements trackerport.RevisionReader.
func (RevisionReader) FindRelease(ctx context.Context, directory, commitID string) (revision.Release, error) {
	output, err := runQuery(ctx, directory, "rev-parse", "--verify", "--end-of-options", commitID+"^{commit}")
	if err != nil {
		if isShallow(ctx, directory) {
			return revision.Release{}, fault.NotFound.Errorf("commit %s is not in this shallow clone; run git fetch --unshallow", revision.Abbreviate(commitID))
		}
		return revision.Release{}, fault.NotFound.Errorf("commit %s is not in this checkout; run git fetch", revision.Abbreviate(commitID))
	}
	release := revision.Release{CommitID: strings.TrimSpace(output), CurrentPaths: map[string]string{}}
	output, err = runQuery(ctx, directory, "diff-index", "--cached", "--relative", "--find-renames", "--diff-filter=DR", "--name-status", "-z", release.CommitID, "--")
	// Each entry is "D", path or "R<similarity>", old path, new path.
	for fields := splitOnNUL(output); len(fields) > 1; fields = fields[2:] {
		release.CurrentPaths[fields[1]] = ""
		if fields[0] != "D" && len(fields) > 2 {
			release.CurrentPaths[fields[1]] = fields[2]
			fields = fields[1:]
		}
	}
	return release, err
}

func isShallow(ctx context.Context, directory string) bool {
	output, _ := runQuery(ctx, directory, "rev-parse", "--is-shallow-repository")
	return output == "true\n"
}

// ReadFileAtCommit implements trackerport.RevisionReader.
func (RevisionReader) ReadFileAtCommit(ctx context.Context, directory, commitID, file string) ([]byte, error) {
	output, err := runQuery(ctx, directory, "cat-file", "blob", commitID+":./"+file)
	return []byte(output), err
}

// ReadChanges implements trackerport.RevisionReader.
func (RevisionReader) ReadChanges(ctx context.Context, directory, commitID, oldPath, currentPath string) (revision.Changes, error) {
	patch, err := runQuery(ctx, directory, "diff", "--no-ext-diff", "--no-textconv", "--no-color", "--text", "--histogram", "--ignore-all-space",
		"--unified=0", "--inter-hunk-context=0", commitID+":./"+oldPath, "--", currentPath)
	return revision.ParseChanges(patch), err
}

// BlameLine implements trackerport.RevisionReader.
func (RevisionReader) BlameLine(ctx context.Context, directory, commitID, file string, line int) (revision.Commit, error) {
	output, err := runQuery(ctx, directory, "blame", "--porcelain", "--no-textconv", "--no-root", "-w", fmt.Sprintf("-L%d,%[1]d", line), commitID, "--", file)
	if err != nil {
		return revision.Commit{}, err
	}
	var commit revision.Commit
	commit.ID, _, _ = strings.Cut(output, " ")
	for header := range strings.Lines(output) {
		switch name, value, _ := strings.Cut(strings.TrimSuffix(header, "\n"), " "); name {
		case "summary":
			commit.Subject = value
		case "committer-time":
			seconds, _ := strconv.ParseInt(value, 10, 64)
			commit.Time = time.Unix(seconds, 0).UTC()
		case "boundary":
			if isShallow(ctx, directory) {
				return revision.Commit{}, fault.NotFound.Errorf("the clone is shallow")
			}
		}
	}
	return commit, nil
}

// IsModifiedSince implements trackerport.RevisionReader. A clone resets modification
// times, so they count only for a file that differs from HEAD.
func (r RevisionReader) IsModifiedSince(ctx context.Context, directory, file string, since time.Time) (bool, error) {
	commits, err := runQuery(ctx, directory, "log", "-1", "--format=%H", "--no-patch", "--no-show-signature", "--diff-filter=M", "--since="+since.UTC().Format(time.RFC3339), "--", file)
	if err != nil || commits != "" {
		return err == nil, err
	}
	if info, err := os.Stat(filepath.Join(directory, file)); err != nil || !info.ModTime().After(since) {
		return false, err
	}
	changes, err := r.ReadChanges(ctx, directory, "HEAD", file, file)
	return len(changes) > 0, err
}
