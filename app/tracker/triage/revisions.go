package triage

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/tracker/bundle"
	"github.com/parecode/parecode/domain/tracker/codemap"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/revision"
)

const (
	// historyTimeout limits each round of queries to the version history.
	historyTimeout       = 3 * time.Second
	maxConcurrentQueries = 4
)

// loadTrackedFiles reads the index of the repository, which is much faster than a scan.
// Without a repository it leaves trackedFiles empty.
func (l *sourceLoader) loadTrackedFiles(ctx context.Context) {
	if l.revisions != nil {
		l.trackedFiles, _ = l.revisions.ListTrackedFiles(ctx, l.workspace.BaseDirectory())
	}
}

// isExcludedTrackedFile reports whether a scan may omit the tracked file name.
func (l *sourceLoader) isExcludedTrackedFile(name string) bool {
	if _, isMoved := l.local.Release.CurrentPaths[name]; isMoved {
		return false
	}
	resolved, err := l.workspace.ResolvePath(name, workspace.Read)
	return err != nil || resolved.RequireFile() != nil || resolved.Entry != resolved.Real || resolved.Name != name || l.hasIgnoreFileAbove(name)
}

// hasIgnoreFileAbove reports whether a directory of the checkout that contains name has
// rules that also apply to tracked files.
func (l *sourceLoader) hasIgnoreFileAbove(name string) bool {
	for name != "." {
		name = path.Dir(name)
		if l.existsOrIsDenied(path.Join(name, ".ignore")) || l.existsOrIsDenied(path.Join(name, ".rgignore")) {
			return true
		}
	}
	return false
}

// loadRelease finds the commit of e's release, and enables the history of files.
func (l *sourceLoader) loadRelease(ctx context.Context, e event.Event) {
	if l.revisions == nil {
		return
	}
	l.eventTime = e.Time
	l.local.Histories = map[string]bundle.FileHistory{}
	l.local.Blames = map[bundle.SourceLine]bundle.Blame{}
	commitID := revision.ExtractCommitID(e.Release)
	if commitID == "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, historyTimeout)
	defer cancel()
	release, err := l.revisions.FindRelease(ctx, l.workspace.BaseDirectory(), commitID)
	switch {
	case err == nil:
		l.local.Release = release
	case !errors.Is(err, fault.NotFound):
		l.local.ReleaseProblem = "commit cannot be read: " + err.Error()
	case strings.ContainsAny(commitID, "abcdef"): // Digits alone are more likely a date or a build number.
		l.local.ReleaseProblem = err.Error()
	}
}

// restoreReleasePaths returns files with the paths that they had in the release, and
// with the files deleted since that baseNameFilter and the access rules accept.
func (l *sourceLoader) restoreReleasePaths(files []string) []string {
	for oldPath, currentPath := range l.local.Release.CurrentPaths {
		if !l.baseNameFilter(path.Base(oldPath)) || !codemap.IsEligible(currentPath) {
			continue
		}
		if _, err := l.workspace.ResolvePath(cmp.Or(currentPath, oldPath), workspace.Read); err == nil && !l.existsOrIsDenied(oldPath) {
			files = append(slices.DeleteFunc(files, func(file string) bool { return file == currentPath }), oldPath)
		}
	}
	return files
}

// readFile returns the content for a key of LocalSource.Files, or nil if it is unreadable.
func (l *sourceLoader) readFile(ctx context.Context, name string) []byte {
	currentPath, isMoved := l.local.Release.CurrentPaths[name]
	if isMoved && currentPath == "" {
		raw, _ := l.revisions.ReadFileAtCommit(ctx, l.workspace.BaseDirectory(), l.local.Release.CommitID, name)
		content, _ := text.Decode(raw)
		return content
	}
	content, _ := l.reader.ReadSourceFile(l.workspace, cmp.Or(currentPath, name))
	return content
}

// loadHistories loads the histories and blames of plan. They are optional, so a failed
// query stores the zero value.
func (l *sourceLoader) loadHistories(ctx context.Context, plan bundle.ReadPlan) {
	ctx, cancel := context.WithTimeout(ctx, historyTimeout)
	defer cancel()
	histories := make([]bundle.FileHistory, len(plan.HistoriesToRead))
	blames := make([]bundle.Blame, len(plan.LinesToBlame))
	var group errgroup.Group
	group.SetLimit(maxConcurrentQueries)
	for i, line := range plan.LinesToBlame {
		group.Go(func() (err error) {
			blames[i].Commit, err = l.revisions.BlameLine(ctx, l.workspace.BaseDirectory(), l.local.Release.CommitID, line.File, line.Line)
			if errors.Is(err, fault.NotFound) {
				blames[i].Problem = err.Error()
			}
			return err
		})
	}
	for i, name := range plan.HistoriesToRead {
		group.Go(func() (err error) {
			histories[i], err = l.readHistory(ctx, name)
			return err
		})
	}
	_ = group.Wait()
	for i, name := range plan.HistoriesToRead {
		l.local.Histories[name] = histories[i]
	}
	for i, line := range plan.LinesToBlame {
		l.local.Blames[line] = blames[i]
	}
}

func (l *sourceLoader) readHistory(ctx context.Context, name string) (bundle.FileHistory, error) {
	release := l.local.Release
	currentPath := cmp.Or(release.CurrentPaths[name], name)
	if release.CommitID != "" {
		if changes, err := l.revisions.ReadChanges(ctx, l.workspace.BaseDirectory(), release.CommitID, name, currentPath); err == nil {
			return bundle.FileHistory{IsInRelease: true, Changes: changes}, nil
		}
	}
	isModified, err := l.revisions.IsModifiedSince(ctx, l.workspace.BaseDirectory(), currentPath, l.eventTime)
	return bundle.FileHistory{IsModified: isModified}, err
}
