package panel

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/alert"
	"github.com/parecode/parecode/domain/tracker/codemap"
	"github.com/parecode/parecode/domain/tracker/issue"
)

type projectRow struct{ Slug, DSN string }

func (p *panel) loadProjects(ctx context.Context) ([]projectRow, error) {
	stored, err := p.Tracker.ListProjects(ctx)
	var projects []projectRow
	for _, s := range stored {
		projects = append(projects, projectRow{Slug: s.Slug, DSN: s.DSN(p.URL)})
	}
	return projects, err
}

// rejectedForm holds the values and the error of a failed form submission, for
// redisplay.
type rejectedForm struct {
	Submitted url.Values
	Err       error
}

type projectsView struct {
	Projects []projectRow
	rejectedForm
}

func (p *panel) listProjects(w http.ResponseWriter, r *http.Request) error {
	return p.renderProjects(w, r, rejectedForm{})
}

func (p *panel) renderProjects(w http.ResponseWriter, r *http.Request, rejected rejectedForm) error {
	projects, err := p.loadProjects(r.Context())
	if err != nil {
		return err
	}
	p.renderPage(w, getHTTPStatus(rejected.Err), page{Template: "projects", Title: "Projects", Section: "projects", View: projectsView{projects, rejected}})
	return nil
}

func (p *panel) addProject(w http.ResponseWriter, r *http.Request) error {
	added, _, err := p.Admin.AddProject(r.Context(), r.PostForm.Get("name"))
	if err != nil {
		return p.renderProjects(w, r, rejectedForm{r.PostForm, err})
	}
	return redirectTo(w, r, "/settings/projects/"+added.Slug)
}

// mappingRow is the view of a code mapping.
type mappingRow issue.Mapping

func newMappingRow(mapping issue.Mapping) mappingRow { return mappingRow(mapping) }

// EncodeFormValue URL-encodes the mapping, so a browser submits it unchanged whatever
// bytes its paths contain.
func (m mappingRow) EncodeFormValue() string {
	return url.Values{"stack_root": {m.StackRoot}, "source_root": {m.SourceRoot}}.Encode()
}

func decodeMapping(encoded string) (issue.Mapping, error) {
	fields, err := url.ParseQuery(encoded)
	if err != nil || !fields.Has("stack_root") {
		return issue.Mapping{}, fault.Invalid.Errorf("The form field mapping is malformed, so nothing was changed. Reload the page.")
	}
	return issue.Mapping{StackRoot: fields.Get("stack_root"), SourceRoot: fields.Get("source_root")}, nil
}

type storedMappingRow struct {
	mappingRow
	IsSourceRootMissing bool
}

type projectView struct {
	projectRow
	rejectedForm
	Mappings []storedMappingRow
	Webhooks []alert.Webhook
	// SuggestionsRequested is true if the query has the suggest parameter.
	SuggestionsRequested bool
	Suggestions          codemap.Suggestions
	SuggestErr           error
}

func (p *panel) showProject(w http.ResponseWriter, r *http.Request) error {
	return p.renderProject(w, r, rejectedForm{})
}

func (p *panel) renderProject(w http.ResponseWriter, r *http.Request, rejected rejectedForm) error {
	ctx := r.Context()
	slug := r.PathValue("project")
	mappings, err := p.Triage.ListMappings(ctx, slug)
	if err != nil {
		return err
	}
	projects, err := p.loadProjects(ctx)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(projects, func(p projectRow) bool { return strings.EqualFold(p.Slug, slug) })
	if i < 0 {
		return issue.NewProjectNotFoundError(slug)
	}
	view := projectView{projectRow: projects[i], rejectedForm: rejected, SuggestionsRequested: r.Form.Has("suggest")}
	for _, mapping := range mappings {
		view.Mappings = append(view.Mappings, storedMappingRow{mappingRow(mapping), p.Triage.IsSourceRootMissing(ctx, mapping)})
	}
	if view.SuggestionsRequested {
		view.Suggestions, view.SuggestErr = p.Triage.SuggestMappings(ctx, nil, slug)
	}
	webhooks, err := p.Admin.ListWebhooks(ctx)
	if err != nil {
		return err
	}
	view.Webhooks = slices.DeleteFunc(webhooks, func(webhook alert.Webhook) bool { return webhook.Project != view.Slug })
	p.renderPage(w, getHTTPStatus(rejected.Err), page{Template: "project", Title: view.Slug + " · Projects", Section: "projects", View: view})
	return nil
}

func (p *panel) addMapping(w http.ResponseWriter, r *http.Request) error {
	submitted := issue.Mapping{StackRoot: strings.TrimSpace(r.PostForm.Get("stack_root")), SourceRoot: strings.TrimSpace(r.PostForm.Get("source_root"))}
	err := fault.Invalid.Errorf("Give the start of the paths in frames, such as /srv/app; . stands for every path.")
	if submitted.StackRoot != "" {
		_, err = p.Admin.SaveMappings(r.Context(), r.PathValue("project"), submitted)
	}
	if err != nil {
		return p.renderProject(w, r, rejectedForm{r.PostForm, err})
	}
	return redirectToSection(w, r, "mappings")
}

func (p *panel) acceptMappings(w http.ResponseWriter, r *http.Request) error {
	var mappings []issue.Mapping
	for _, encoded := range r.PostForm["mapping"] {
		mapping, err := decodeMapping(encoded)
		if err != nil {
			return err
		}
		mappings = append(mappings, mapping)
	}
	if _, err := p.Admin.SaveMappings(r.Context(), r.PathValue("project"), mappings...); err != nil {
		return err
	}
	return redirectToSection(w, r, "mappings")
}

// removeMappings ignores a mapping that is already removed, so that a repeated request
// succeeds.
func (p *panel) removeMappings(w http.ResponseWriter, r *http.Request) error {
	for _, encoded := range r.PostForm["mapping"] {
		mapping, err := decodeMapping(encoded)
		if err != nil {
			return err
		}
		if err := p.Admin.DeleteMapping(r.Context(), r.PathValue("project"), mapping.StackRoot); err != nil && !errors.Is(err, fault.NotFound) {
			return err
		}
	}
	return redirectToSection(w, r, "mappings")
}

func (p *panel) addWebhook(w http.ResponseWriter, r *http.Request) error {
	if err := p.Admin.SaveWebhook(r.Context(), r.PathValue("project"), r.PostForm.Get("url")); err != nil {
		return p.renderProject(w, r, rejectedForm{r.PostForm, err})
	}
	return redirectToSection(w, r, "alerts")
}

func (p *panel) removeWebhooks(w http.ResponseWriter, r *http.Request) error {
	for _, id := range r.PostForm["webhook"] {
		if err := p.Admin.DeleteWebhook(r.Context(), r.PathValue("project"), id); err != nil && !errors.Is(err, fault.NotFound) {
			return err
		}
	}
	return redirectToSection(w, r, "alerts")
}

func redirectToSection(w http.ResponseWriter, r *http.Request, section string) error {
	return redirectTo(w, r, "/settings/projects/"+url.PathEscape(r.PathValue("project"))+"#"+section)
}
