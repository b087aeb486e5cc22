package fakes

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/domain/tracker/secret"
	"github.com/parecode/parecode/domain/tracker/sourcemap"
)

// artifacts is the part of a Tracker that stores tokens, releases and source maps.
type artifacts struct {
	apiTokens  map[string]secret.APIToken
	releases   map[string]issue.Release
	sourceMaps []storedSourceMap // newest first
}

type storedSourceMap struct {
	projectID string
	upload    sourcemap.Upload
	content   sourcemap.Content
}

// SaveToken implements trackerport.TokenStore.
func (t *Tracker) SaveToken(_ context.Context, token secret.APIToken) error {
	defer t.acquireLock()()
	if _, exists := t.apiTokens[token.Name]; exists {
		return secret.NewTokenExistsError(token.Name)
	}
	t.apiTokens[token.Name] = token
	return nil
}

// ListTokens implements trackerport.TokenStore.
func (t *Tracker) ListTokens(context.Context) ([]secret.APIToken, error) {
	defer t.acquireLock()()
	return slices.SortedFunc(maps.Values(t.apiTokens), func(a, b secret.APIToken) int { return cmp.Compare(a.Name, b.Name) }), nil
}

// DeleteToken implements trackerport.TokenStore.
func (t *Tracker) DeleteToken(_ context.Context, name string) error {
	defer t.acquireLock()()
	if _, exists := t.apiTokens[name]; !exists {
		return secret.NewTokenNotFoundError(name)
	}
	delete(t.apiTokens, name)
	return nil
}

// SaveRelease implements trackerport.ArtifactStore.
func (t *Tracker) SaveRelease(_ context.Context, release issue.Release) error {
	defer t.acquireLock()()
	stored := t.releases[release.Version]
	release.Created = cmp.Or(stored.Created, release.Created)
	release.Finalized = cmp.Or(release.Finalized, stored.Finalized)
	t.releases[release.Version] = release
	return nil
}

// GetRelease implements trackerport.ArtifactStore.
func (t *Tracker) GetRelease(_ context.Context, version string) (issue.Release, error) {
	defer t.acquireLock()()
	release, exists := t.releases[version]
	if !exists {
		return release, issue.NewReleaseNotFoundError(version)
	}
	return release, nil
}

// SaveSourceMap implements trackerport.ArtifactStore.
func (t *Tracker) SaveSourceMap(_ context.Context, project issue.Project, upload sourcemap.Upload, content sourcemap.Content) error {
	defer t.acquireLock()()
	t.sourceMaps = slices.DeleteFunc(t.sourceMaps, func(stored storedSourceMap) bool {
		stored.upload.Digest = upload.Digest
		return stored.projectID == project.ID && stored.upload == upload
	})
	t.sourceMaps = slices.Insert(t.sourceMaps, 0, storedSourceMap{projectID: project.ID, upload: upload, content: content})
	return nil
}

// ListSourceMaps implements trackerport.ArtifactStore.
func (t *Tracker) ListSourceMaps(_ context.Context, project issue.Project, debugID, fileName string) (uploads []sourcemap.Upload, _ error) {
	defer t.acquireLock()()
	for _, stored := range t.sourceMaps {
		hasDebugID := debugID != "" && stored.upload.DebugID == debugID
		if stored.projectID == project.ID && (hasDebugID || stored.upload.FileName() == fileName) {
			uploads = append(uploads, stored.upload)
		}
	}
	return uploads, nil
}

// ReadSourceMap implements trackerport.ArtifactStore.
func (t *Tracker) ReadSourceMap(_ context.Context, digest string) (sourcemap.Content, error) {
	defer t.acquireLock()()
	for _, stored := range t.sourceMaps {
		if stored.upload.Digest == digest {
			return stored.content, nil
		}
	}
	return sourcemap.Content{}, fault.NotFound.Errorf("There is no source map with the digest %s.", digest)
}
