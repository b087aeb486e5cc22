// Package administer is the use case that changes projects, code mappings, API
// tokens, webhooks and issue statuses. The CLI and the panel both call it.
package administer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/codemap"
	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/ports/common/commonport"
	"github.com/parecode/parecode/ports/tracker/trackerport"
)

// Service implements trackerport.AdminService.
type Service struct {
	Tracker trackerport.Tracker
	// GetAdmin returns Tracker's admin interface, or fault.Conflict if it has none.
	GetAdmin func(ctx context.Context) (trackerport.TrackerAdmin, error)
	// Triage looks up projects and issues. Only SaveMappings uses its checkout.
	Triage trackerport.Triage
	Now    commonport.Clock
}

// New returns a Service that always changes tracker.
func New(tracker trackerport.EmbeddedTracker, triage trackerport.Triage) Service {
	getAdmin := func(context.Context) (trackerport.TrackerAdmin, error) { return tracker, nil }
	return Service{Tracker: tracker, GetAdmin: getAdmin, Triage: triage, Now: time.Now}
}

// AddProject implements trackerport.AdminService.
func (s Service) AddProject(ctx context.Context, name string) (project issue.Project, isCreated bool, _ error) {
	admin, err := s.GetAdmin(ctx)
	if err != nil {
		return issue.Project{}, false, err
	}
	project, addErr := admin.AddProject(ctx, name)
	if !errors.Is(addErr, fault.Conflict) {
		return project, addErr == nil, addErr
	}
	projects, err := s.Tracker.ListProjects(ctx)
	for _, existing := range projects {
		if strings.EqualFold(existing.Slug, strings.TrimSpace(name)) {
			return existing, false, nil
		}
	}
	return issue.Project{}, false, cmp.Or(err, addErr)
}

// RenewKey implements trackerport.AdminService.
func (s Service) RenewKey(ctx context.Context, project string) (issue.Project, error) {
	admin, _, err := s.openProject(ctx, project)
	if err != nil {
		return issue.Project{}, err
	}
	return admin.RenewKey(ctx, project)
}

// RemoveProject implements trackerport.AdminService.
func (s Service) RemoveProject(ctx context.Context, project string, force bool) error {
	admin, hasIssues, err := s.openProject(ctx, project)
	if err != nil {
		return err
	}
	if hasIssues && !force {
		return fault.Conflict.Errorf("%s has issues, so it was not removed. --force deletes them permanently. To revoke only its DSN, run `parsemend projects new-key %[1]s`.", project)
	}
	return admin.RemoveProject(ctx, project)
}

// SaveMappings implements trackerport.AdminService.
func (s Service) SaveMappings(ctx context.Context, project string, mappings ...issue.Mapping) ([]issue.Mapping, error) {
	var normalized []issue.Mapping
	for _, mapping := range mappings {
		parsed, err := codemap.ParseMapping(mapping.StackRoot, mapping.SourceRoot)
		if err != nil {
			return nil, err
		}
		normalized = append(normalized, parsed)
	}
	admin, _, err := s.openProject(ctx, project)
	if err != nil {
		return nil, err
	}
	stored, err := s.Triage.ListMappings(ctx, project)
	if err != nil {
		return nil, err
	}
	for _, mapping := range normalized {
		isReplaced := func(other issue.Mapping) bool { return other.StackRoot == mapping.StackRoot && other != mapping }
		if slices.ContainsFunc(stored, isReplaced) && s.Triage.IsSourceRootMissing(ctx, mapping) {
			return nil, fault.Conflict.Errorf("The checkout has no directory %q, so the mapping of %q was kept. Correct the directory, or remove that mapping first.", mapping.SourceRoot, mapping.StackRoot)
		}
	}
	for _, mapping := range normalized {
		if err := admin.SaveMapping(ctx, project, mapping); err != nil {
			return nil, err
		}
	}
	return normalized, nil
}

// DeleteMapping implements trackerport.AdminService.
func (s Service) DeleteMapping(ctx context.Context, project, stackRoot string) error {
	admin, _, err := s.openProject(ctx, project)
	if err != nil {
		return err
	}
	stored, err := s.Triage.ListMappings(ctx, project)
	if err != nil {
		return err
	}
	// Prefer an exact match: normalizing twice changes a URL that contained %5C.
	if !slices.ContainsFunc(stored, func(mapping issue.Mapping) bool { return mapping.StackRoot == stackRoot }) {
		stackRoot = codemap.NormalizePrefix(stackRoot)
	}
	return admin.DeleteMapping(ctx, project, stackRoot)
}

// SetStatus implements trackerport.AdminService.
func (s Service) SetStatus(ctx context.Context, status issue.Status, references ...string) ([]issue.Issue, error) {
	var targets []issue.Issue
	for _, reference := range references {
		target, err := s.Triage.FindIssue(ctx, reference)
		if err != nil {
			return nil, fmt.Errorf("No status was changed. %w", err)
		}
		targets = append(targets, target)
	}
	for i, target := range targets {
		if err := s.Tracker.SetStatus(ctx, target, status, s.Now()); err != nil {
			return targets[:i], err
		}
	}
	return targets, nil
}

// openProject checks that project exists, and returns the tracker to change.
func (s Service) openProject(ctx context.Context, project string) (admin trackerport.TrackerAdmin, hasIssues bool, err error) {
	if project == "" { // an empty Filter.Project would select every project
		return nil, false, issue.NewProjectNotFoundError(project)
	}
	admin, err = s.GetAdmin(ctx)
	if err != nil {
		return nil, false, err
	}
	list, err := s.Triage.ListIssues(ctx, issue.Filter{Project: project, Limit: 1})
	return admin, len(list.Issues) > 0, err
}
