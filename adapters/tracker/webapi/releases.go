package webapi

import (
	"cmp"
	"net/http"
	"time"

	"github.com/parecode/parecode/domain/tracker/issue"
)

type projectResponse struct {
	Slug string `json:"slug"`
	Name string `json:"name"`
}

type releaseResponse struct {
	Version      string            `json:"version"`
	ShortVersion string            `json:"shortVersion"`
	DateCreated  time.Time         `json:"dateCreated"`
	DateReleased *time.Time        `json:"dateReleased"`
	NewGroups    int               `json:"newGroups"`
	Projects     []projectResponse `json:"projects"`
}

// saveRelease creates or updates a release. It discards the commits of a request, since
// a bundle reads them from the checkout.
func (h *uploadHandler) saveRelease(r *http.Request) (any, error) {
	var request struct {
		Version      string
		Projects     []string
		DateReleased time.Time
	}
	if err := decodeRequest(r, &request); err != nil {
		return nil, err
	}
	if project := r.PathValue("project"); project != "" {
		request.Projects = []string{project}
	}
	projects, err := h.service.FindProjects(r.Context(), request.Projects...)
	if err != nil {
		return nil, err
	}
	release, err := h.service.SaveRelease(r.Context(), cmp.Or(r.PathValue("version"), request.Version), request.DateReleased)
	return newReleaseResponse(release, projects), err
}

func (h *uploadHandler) getRelease(r *http.Request) (any, error) {
	projects, err := h.service.FindProjects(r.Context())
	if err != nil {
		return nil, err
	}
	release, err := h.service.GetRelease(r.Context(), r.PathValue("version"))
	return newReleaseResponse(release, projects), err
}

func newReleaseResponse(release issue.Release, projects []issue.Project) releaseResponse {
	response := releaseResponse{Version: release.Version, ShortVersion: release.Version, DateCreated: release.Created, Projects: []projectResponse{}}
	if !release.Finalized.IsZero() {
		response.DateReleased = &release.Finalized
	}
	for _, project := range projects {
		response.Projects = append(response.Projects, projectResponse{Slug: project.Slug, Name: project.Slug})
	}
	return response
}

// acknowledgeDeploy echoes a deploy of a known release without storing it, so that an
// existing CI step succeeds.
func (h *uploadHandler) acknowledgeDeploy(r *http.Request) (any, error) {
	var deploy struct {
		Environment string `json:"environment"`
		Name        string `json:"name"`
	}
	if err := decodeRequest(r, &deploy); err != nil {
		return nil, err
	}
	_, err := h.service.GetRelease(r.Context(), r.PathValue("version"))
	return deploy, err
}

// listRepositories returns an empty list, with which sentry-cli reads commits locally.
func listRepositories(*http.Request) (any, error) { return []struct{}{}, nil }
