package triage

import (
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/parecode/parecode/domain/code/pattern"
	"github.com/parecode/parecode/domain/code/search"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/bundle"
	"github.com/parecode/parecode/domain/tracker/codemap"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/ports/tracker/trackerport"
)

const (
	// scanTimeout limits a scan of the checkout, which may be a whole home directory.
	scanTimeout = 10 * time.Second
	// messageSearchMaxTokens limits the matches of the search for an error message.
	messageSearchMaxTokens = 20_000
)

// sourceLoader fills a bundle.LocalSource from a workspace.
type sourceLoader struct {
	reader    codeport.SourceReader
	revisions trackerport.RevisionReader
	workspace codeport.Workspace
	maps      *mapLoader
	eventTime time.Time
	local     bundle.LocalSource
	// trackedFiles is nil once the index is the result of a scan.
	trackedFiles   []string
	baseNameFilter func(string) bool
}

func (s Service) openSource(ctx context.Context, roots []string) (*sourceLoader, error) {
	ws, err := s.Workspaces.OpenWorkspace(ctx, roots)
	if err != nil {
		return nil, err
	}
	return &sourceLoader{
		reader: s.Source, revisions: s.Revisions, workspace: ws, maps: newMapLoader(s.Files, ws),
		local: bundle.LocalSource{Files: map[string]bundle.SourceFile{}},
	}, nil
}

// openEventSource opens the checkout, loads the source maps and the release of e, indexes
// the files that its frames may resolve to, and searches for its error message.
func (s Service) openEventSource(ctx context.Context, roots []string, e event.Event) (*sourceLoader, error) {
	loader, err := s.openSource(ctx, roots)
	if err != nil {
		return nil, err
	}
	var group sync.WaitGroup
	defer group.Wait()
	group.Go(func() { loader.local.MessageMatches = loader.searchErrorMessage(ctx, e) })
	if frames := codemap.CollectFrames(e); len(frames) > 0 {
		loader.loadTrackedFiles(ctx)
		loader.maps.loadScripts(ctx, frames, loader.trackedFiles)
		loader.loadRelease(ctx, e)
		err = loader.indexCheckout(ctx, codemap.CollectFrames(loader.maps.translateEvents([]event.Event{e})...))
	}
	return loader, err
}

// indexCheckout indexes the files that frames may resolve to. It scans the directory tree
// only if the tracked files do not cover them.
func (l *sourceLoader) indexCheckout(ctx context.Context, frames []event.Frame) error {
	l.baseNameFilter = codemap.NewBaseNameFilter(frames)
	l.setIndexedFiles(slices.DeleteFunc(slices.Clone(l.trackedFiles), func(name string) bool { return !l.baseNameFilter(path.Base(name)) }))
	if len(l.trackedFiles) > 0 && l.local.Checkout.CoversFrames(frames) {
		return nil
	}
	return l.scanCheckout(ctx)
}

func (l *sourceLoader) scanCheckout(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, scanTimeout)
	defer cancel()
	files, err := l.reader.ListFiles(ctx, l.workspace, l.baseNameFilter)
	if errors.Is(err, context.DeadlineExceeded) {
		err = fault.Timeout.Errorf("listing %s took over %s. Run in the repository, or name it with --cwd", l.workspace.BaseDirectory(), scanTimeout)
	}
	l.trackedFiles = nil
	l.setIndexedFiles(files)
	return err
}

func (l *sourceLoader) setIndexedFiles(files []string) {
	l.local.Checkout = codemap.NewCheckout(filepath.ToSlash(l.workspace.BaseDirectory()), l.restoreReleasePaths(files))
}

// searchErrorMessage returns the lines that contain a phrase of the error
// message of e. They are optional, so a failed search returns none.
func (l *sourceLoader) searchErrorMessage(ctx context.Context, e event.Event) []bundle.SourceLine {
	phrases := bundle.ExtractErrorMessage(e).ListSearchPhrases()
	if len(phrases) == 0 {
		return nil
	}
	request := search.Request{Patterns: phrases, Match: pattern.Literal, ContextLines: new(0), MaxTokens: messageSearchMaxTokens}
	if e.Platform == "go" {
		request.Paths = []string{"*.go", "!*_test.go"}
	}
	ctx, cancel := context.WithTimeout(ctx, scanTimeout)
	defer cancel()
	result, _ := l.reader.Search(ctx, l.workspace, request)
	var matches []bundle.SourceLine
	for _, excerpt := range result.Excerpts {
		for _, line := range excerpt.Lines {
			matches = append(matches, bundle.SourceLine{File: excerpt.File, Line: line.Number, Text: line.Text})
		}
	}
	return matches
}

// loadSource executes the plans of joinSource until one is empty, and returns the last
// result. Each round adds entries from a finite set, so it terminates.
func loadSource[T any](ctx context.Context, l *sourceLoader, joinSource func(bundle.LocalSource) (T, bundle.ReadPlan)) (T, error) {
	for {
		result, plan := joinSource(l.local)
		if plan.IsEmpty() || ctx.Err() != nil {
			return result, ctx.Err()
		}
		if l.trackedFiles != nil && slices.ContainsFunc(plan.FilesToRead, l.isExcludedTrackedFile) {
			if err := l.scanCheckout(ctx); err != nil {
				return result, err
			}
			continue
		}
		for _, name := range plan.PathsToCheck {
			l.local.Checkout.PathExists[name] = l.existsOrIsDenied(name)
		}
		for _, name := range plan.FilesToRead {
			l.local.Files[name] = bundle.ParseSourceFile(name, l.readFile(ctx, name))
		}
		l.loadHistories(ctx, plan)
	}
}

func (l *sourceLoader) existsOrIsDenied(name string) bool {
	path, err := l.workspace.ResolvePath(name, workspace.Read)
	return errors.Is(err, fault.Denied) || (err == nil && path.Kind != workspace.Missing)
}
