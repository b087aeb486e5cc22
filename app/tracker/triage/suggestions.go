package triage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/tracker/bundle"
	"github.com/parecode/parecode/domain/tracker/issue"
)

// maxSuggestionCount limits the suggestions in an error. They contain only IDs,
// because titles are untrusted and errors are not fenced.
const maxSuggestionCount = 5

// addProjectSuggestions appends the slugs most similar to name if cause is
// fault.NotFound.
func (s Service) addProjectSuggestions(ctx context.Context, name string, cause error) error {
	if !errors.Is(cause, fault.NotFound) {
		return cause
	}
	slugs, err := s.findSimilarProjects(ctx, name)
	switch {
	case err != nil:
		return cause
	case len(slugs) == 0:
		return fmt.Errorf("%w %s", cause, bundle.NoProjectsMessage)
	}
	return fmt.Errorf("%w Nearest projects: %s.", cause, strings.Join(slugs, ", "))
}

// addIssueSuggestions appends suggestions for reference to cause: the same issue
// number in the most similar project, and that project's most recent issues.
func (s Service) addIssueSuggestions(ctx context.Context, reference string, cause error) error {
	name := reference
	number := ""
	if dash := strings.LastIndexByte(reference, '-'); dash > 0 {
		name = reference[:dash]
		number = reference[dash:]
	}
	slugs, err := s.findSimilarProjects(ctx, name)
	if err != nil {
		return cause
	}
	if len(slugs) == 0 {
		return fmt.Errorf("%w %s", cause, bundle.NoProjectsMessage)
	}
	if candidate, err := s.Tracker.GetIssue(ctx, slugs[0]+number); err == nil {
		cause = fmt.Errorf("%w Did you mean %s?", cause, candidate.ShortID)
	}
	if recent, _ := s.Tracker.ListIssues(ctx, issue.Filter{Project: slugs[0], Limit: maxSuggestionCount}); len(recent) > 0 {
		var ids []string
		for _, i := range recent {
			ids = append(ids, i.ShortID)
		}
		cause = fmt.Errorf("%w Last seen in %s: %s.", cause, slugs[0], strings.Join(ids, ", "))
	}
	return fmt.Errorf("%w Nearest projects: %s.", cause, strings.Join(slugs, ", "))
}

// findSimilarProjects returns up to maxSuggestionCount slugs, by ascending edit
// distance to name.
func (s Service) findSimilarProjects(ctx context.Context, name string) ([]string, error) {
	projects, err := s.Tracker.ListProjects(ctx)
	name = text.Clip(strings.ToLower(name), 100)
	distances := map[string]int{}
	var slugs []string
	for _, p := range projects {
		slugs = append(slugs, p.Slug)
		distances[p.Slug] = levenshtein.ComputeDistance(name, p.Slug)
		if strings.Contains(p.Slug, name) {
			distances[p.Slug] = min(distances[p.Slug], 1)
		}
	}
	slices.SortStableFunc(slugs, func(a, b string) int { return cmp.Compare(distances[a], distances[b]) })
	return slugs[:min(len(slugs), maxSuggestionCount)], err
}
