// Package artifacts is the use case that accepts a build's source maps and releases, and
// applies the maps to incoming events.
package artifacts

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/domain/tracker/sourcemap"
	"github.com/parecode/parecode/ports/common/commonport"
	"github.com/parecode/parecode/ports/tracker/trackerport"
)

// Service implements trackerport.ArtifactService and trackerport.EventTranslator.
type Service struct {
	store    trackerport.ArtifactStore
	projects trackerport.IssueReader
	now      commonport.Clock
	cache    mapCache
}

// New returns a Service. It must be the only writer of source maps to store.
func New(store trackerport.ArtifactStore, projects trackerport.IssueReader, now commonport.Clock) *Service {
	return &Service{store: store, projects: projects, now: now}
}

// FindProjects implements trackerport.ArtifactService.
func (s *Service) FindProjects(ctx context.Context, references ...string) ([]issue.Project, error) {
	projects, err := s.projects.ListProjects(ctx)
	if err != nil || len(references) == 0 {
		return projects, err
	}
	var found []issue.Project
	for _, reference := range references {
		index := slices.IndexFunc(projects, func(p issue.Project) bool { return p.ID == reference || strings.EqualFold(p.Slug, reference) })
		if index < 0 {
			return nil, issue.NewProjectNotFoundError(reference)
		}
		if !slices.Contains(found, projects[index]) {
			found = append(found, projects[index])
		}
	}
	return found, nil
}

// UploadSourceMap implements trackerport.ArtifactService.
func (s *Service) UploadSourceMap(ctx context.Context, project issue.Project, upload sourcemap.Upload, content sourcemap.Content) error {
	upload.Digest = content.ComputeDigest()
	defer s.cache.clearUploads()
	return s.store.SaveSourceMap(ctx, project, upload, content)
}

// SaveRelease implements trackerport.ArtifactService.
func (s *Service) SaveRelease(ctx context.Context, version string, finalized time.Time) (issue.Release, error) {
	if err := issue.ValidateVersion(version); err != nil {
		return issue.Release{}, err
	}
	if err := s.store.SaveRelease(ctx, issue.Release{Version: version, Created: s.now().UTC(), Finalized: finalized}); err != nil {
		return issue.Release{}, err
	}
	return s.store.GetRelease(ctx, version)
}

// GetRelease implements trackerport.ArtifactService.
func (s *Service) GetRelease(ctx context.Context, version string) (issue.Release, error) {
	return s.store.GetRelease(ctx, version)
}
