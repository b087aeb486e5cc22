// Package triage is the use case that lists issues, builds an issue's bundle, and
// suggests code mappings from a checkout.
package triage

import (
	"context"
	"errors"
	"strings"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/bundle"
	"github.com/parecode/parecode/domain/tracker/codemap"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/ports/common/commonport"
	"github.com/parecode/parecode/ports/tracker/trackerport"
)

// Service implements trackerport.Triage.
type Service struct {
	Tracker    trackerport.Tracker
	Workspaces codeport.WorkspaceOpener
	Source     codeport.SourceReader
	Now        commonport.Clock
	// Files, if set, lets a bundle use the source maps in the checkout's build output.
	Files commonport.Files
	// Revisions, if set, lets a bundle use the checkout's version history.
	Revisions trackerport.RevisionReader
}

// ListIssues implements trackerport.Triage.
func (s Service) ListIssues(ctx context.Context, filter issue.Filter) (bundle.IssueList, error) {
	extendedFilter := filter
	extendedFilter.Limit++
	issues, err := s.Tracker.ListIssues(ctx, extendedFilter)
	if err != nil {
		return bundle.IssueList{}, s.addProjectSuggestions(ctx, filter.Project, err)
	}
	list := bundle.IssueList{Filter: filter, Issues: issues[:min(len(issues), filter.Limit)], HasMore: len(issues) > filter.Limit, Now: s.Now()}
	if len(issues) == 0 {
		projects, err := s.Tracker.ListProjects(ctx)
		list.NoProjects = err == nil && len(projects) == 0
	}
	return list, nil
}

const maxReferenceBytes = 200

// FindIssue implements trackerport.Triage.
func (s Service) FindIssue(ctx context.Context, reference string) (issue.Issue, error) {
	reference = strings.Trim(reference, " \t\r\n#`'\"")
	if _, id, isURL := strings.Cut(reference, "/issues/"); isURL {
		reference = id[:strings.IndexAny(id+"/", "/?#")]
	}
	if reference == "" || len(reference) > maxReferenceBytes {
		return issue.Issue{}, fault.Invalid.Errorf("No issue was named. Give a short id from the list of issues, such as shop-12.")
	}
	found, err := s.Tracker.GetIssue(ctx, reference)
	if errors.Is(err, fault.NotFound) {
		err = s.addIssueSuggestions(ctx, reference, err)
	}
	return found, err
}

// ListMappings implements trackerport.Triage.
func (s Service) ListMappings(ctx context.Context, project string) ([]issue.Mapping, error) {
	mappings, err := s.Tracker.ListMappings(ctx, project)
	return mappings, s.addProjectSuggestions(ctx, project, err)
}

// suggestionIssueCount is the number of issues whose newest event SuggestMappings
// examines.
const suggestionIssueCount = 25

// SuggestMappings implements trackerport.Triage.
func (s Service) SuggestMappings(ctx context.Context, roots []string, project string) (codemap.Suggestions, error) {
	stored, err := s.ListMappings(ctx, project)
	if err != nil && !errors.Is(err, fault.Unavailable) {
		return codemap.Suggestions{}, err
	}
	list, err := s.ListIssues(ctx, issue.Filter{Project: project, Limit: suggestionIssueCount})
	if err != nil {
		return codemap.Suggestions{}, err
	}
	var events []event.Event
	for _, i := range list.Issues {
		latest, err := s.Tracker.ListEvents(ctx, i, 1)
		if err != nil {
			return codemap.Suggestions{}, err
		}
		events = append(events, latest...)
	}
	loader, err := s.openSource(ctx, roots)
	if err != nil {
		return codemap.Suggestions{}, err
	}
	if err := loader.indexCheckout(ctx, codemap.CollectFrames(events...)); err != nil {
		return codemap.Suggestions{}, err
	}
	return loadSource(ctx, loader, func(local bundle.LocalSource) (codemap.Suggestions, bundle.ReadPlan) {
		return local.SuggestMappings(events, stored)
	})
}
