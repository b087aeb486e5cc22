package trackerport

import (
	"context"

	"github.com/parecode/parecode/domain/tracker/bundle"
	"github.com/parecode/parecode/domain/tracker/codemap"
	"github.com/parecode/parecode/domain/tracker/issue"
)

// Triage is the use case that reads issues. An unknown issue or project is
// fault.NotFound, with suggestions. roots are the client's directories; if there are
// none, the checkout is the working directory.
type Triage interface {
	// ListIssues returns the issues that a filter selects.
	ListIssues(ctx context.Context, filter issue.Filter) (bundle.IssueList, error)
	// FindIssue returns the issue whose short ID, ID or URL is reference.
	FindIssue(ctx context.Context, reference string) (issue.Issue, error)
	// BuildBundle joins the tracker's data about target to the checkout's source. A
	// section that fails to load is marked unavailable, and the others are still
	// returned.
	BuildBundle(ctx context.Context, roots []string, target issue.Issue) (bundle.Bundle, error)
	// ListMappings returns a project's stored code mappings.
	ListMappings(ctx context.Context, project string) ([]issue.Mapping, error)
	// SuggestMappings returns the mappings that the checkout suggests for a
	// project's recent events, without those that are stored. It stores nothing.
	SuggestMappings(ctx context.Context, roots []string, project string) (codemap.Suggestions, error)
	// IsSourceRootMissing reports whether the checkout lacks the directory of mapping. It
	// is false if there is no checkout.
	IsSourceRootMissing(ctx context.Context, mapping issue.Mapping) bool
}
