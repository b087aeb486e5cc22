package fixissue

import (
	"context"
	"fmt"
	"slices"

	"github.com/parecode/parecode/domain/tracker/fix"
	"github.com/parecode/parecode/domain/tracker/issue"
)

// PostBack implements trackerport.PublishService.
func (s *Service) PostBack(ctx context.Context, request fix.PostBackRequest) (fix.PublishResult, error) {
	s.publishMutex.Lock()
	defer s.publishMutex.Unlock()
	target, err := s.loadIssueContext(ctx, request.Issue, request.Roots)
	if err != nil {
		return fix.PublishResult{}, err
	}
	checkout, err := s.Repository.FindCheckout(ctx, target.workspace.BaseDirectory())
	if err != nil {
		return fix.PublishResult{}, err
	}
	changes, err := s.Repository.ReadUncommittedChanges(ctx, checkout)
	if err != nil {
		return fix.PublishResult{}, err
	}
	run := fix.NewRun(target.issue, s.Now())
	run.Summary = fix.TruncateSummary(request.Summary)
	run.Diffs, run.Omissions = checkout.NewScope(target.workspace.IsReadable).FilterPublishable(changes)
	if run, err = checkout.SelectPaths(run, changes, request.Paths); err != nil {
		return fix.PublishResult{}, err
	}

	// Record the run first, so that PublishRun can retry if publishing fails.
	latestRun, rootCause := target.history.FindLatest(target.issue)
	if len(run.Diffs) > 0 && !slices.Equal(latestRun.Diffs, run.Diffs) {
		if _, err := s.Runs.AddRun(target.workspace.BaseDirectory(), run); err != nil {
			return fix.PublishResult{}, fmt.Errorf("%w Nothing was published.", err)
		}
	}
	result, err := s.publishToTracker(ctx, target, run, rootCause)
	if err != nil || !request.Resolve {
		return result, err
	}
	if err := s.Statuses.SetStatus(ctx, target.issue, issue.Resolved, s.Now()); err != nil {
		return result, fmt.Errorf("%s\nThe issue was not resolved: %w", result.RenderText(), err)
	}
	result.IsResolved = true
	return result, nil
}

// PublishRun implements trackerport.PublishService.
func (s *Service) PublishRun(ctx context.Context, ref, runID string) (fix.PublishResult, error) {
	target, err := s.loadIssueContext(ctx, ref, nil)
	if err != nil {
		return fix.PublishResult{}, err
	}
	run, rootCause, err := target.history.SelectRun(target.issue, runID)
	if err != nil {
		return fix.PublishResult{}, err
	}
	if len(run.Diffs) == 0 {
		return s.publishToTracker(ctx, target, fix.NewRun(target.issue, s.Now()), rootCause)
	}
	checkout, err := s.Repository.FindCheckout(ctx, target.workspace.BaseDirectory())
	if err != nil {
		return fix.PublishResult{}, err
	}
	return s.publishToTracker(ctx, target, checkout.NewScope(target.workspace.IsReadable).RefilterRun(run), rootCause)
}

func (s *Service) publishToTracker(ctx context.Context, target issueContext, run fix.Run, rootCause *issue.Analysis) (result fix.PublishResult, err error) {
	result = fix.PublishResult{Run: run.ToFixRun(rootCause), Omissions: run.Omissions, UnreadableFiles: target.history.UnreadableFiles}
	if result.IsEmpty() {
		return result, nil
	}
	if result.Receipt, err = s.Publisher.PublishFixRun(ctx, target.issue, result.Run); err != nil {
		return fix.PublishResult{}, fmt.Errorf("%w\nThe run is kept, and publishing again cannot post it twice.", err)
	}
	return result, nil
}
