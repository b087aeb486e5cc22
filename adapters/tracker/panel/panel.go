// Package panel serves the embedded tracker to a browser: issues, fix runs and
// settings. Its pages are plain HTML and run no script.
package panel

import (
	"embed"
	"net/http"
	"net/url"

	"github.com/rs/zerolog"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/ports/common/commonport"
	"github.com/parecode/parecode/ports/tracker/trackerport"
)

// basePath is the URL prefix of every page, and the cookie's path. Browsers send a
// host's cookies to all its ports, so the path keeps the session cookie from other
// servers on the host.
const basePath = "/panel"

// maxFormBytes bounds the body of a request, in bytes.
const maxFormBytes = 64 << 10

//go:embed static templates
var embeddedFiles embed.FS

// Tracker is the read access that the panel needs in addition to Triage.
type Tracker interface {
	trackerport.IssueReader
	trackerport.HistoryReader
}

// Config holds the panel's dependencies and settings.
type Config struct {
	Triage  trackerport.Triage
	Admin   trackerport.AdminService
	Tracker Tracker
	// Token is the secret in the sign-in link. It must not be empty.
	Token string
	// URL is the scheme and host at which people and SDKs reach the server.
	URL url.URL
	// Address is the host:port at which the server listens.
	Address string
	Now     commonport.Clock
	Log     zerolog.Logger
}

// SignInURL returns the URL that starts a browser session.
func (c Config) SignInURL() string {
	link := c.URL
	link.Path = basePath + "/sign-in"
	link.RawQuery = url.Values{"token": {c.Token}}.Encode()
	return link.String()
}

// IssuesURL returns the URL under which each issue has its page.
func (c Config) IssuesURL() string { return c.URL.JoinPath(basePath, "issues").String() }

type panel struct {
	Config
	templates templates
}

// New returns the handler to mount at "/".
func New(c Config) http.Handler {
	p := &panel{Config: c, templates: parseTemplates(c.Now)}

	authenticated := http.NewServeMux()
	for pattern, h := range map[string]handler{
		"GET /issues":                                       p.listIssues,
		"POST /issues":                                      p.setStatuses,
		"GET /issues/{issue}":                               p.showIssue,
		"POST /issues/{issue}/status":                       p.setStatus,
		"GET /runs":                                         p.listRuns,
		"GET /runs/{issue}/{run}":                           p.showRun,
		"GET /runs/{issue}/{run}/patch":                     p.downloadPatch,
		"GET /settings/projects":                            p.listProjects,
		"POST /settings/projects":                           p.addProject,
		"GET /settings/projects/{project}":                  p.showProject,
		"POST /settings/projects/{project}/mappings":        p.addMapping,
		"POST /settings/projects/{project}/mappings/accept": p.acceptMappings,
		"POST /settings/projects/{project}/mappings/remove": p.removeMappings,
		"POST /settings/projects/{project}/webhooks":        p.addWebhook,
		"POST /settings/projects/{project}/webhooks/remove": p.removeWebhooks,
		"POST /sign-out":                                    p.signOut,
		"/":                                                 handleNotFound,
	} {
		authenticated.Handle(pattern, p.adaptHandler(h))
	}

	mux := http.NewServeMux()
	for _, start := range []string{"/{$}", basePath, basePath + "/{$}"} {
		mux.Handle(start, http.RedirectHandler(basePath+"/issues", http.StatusSeeOther))
	}
	mux.HandleFunc("GET "+basePath+"/static/{file}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "max-age=31536000, immutable") // the URL contains a checksum of the content
		http.ServeFileFS(w, r, embeddedFiles, "static/"+r.PathValue("file"))
	})
	mux.HandleFunc("GET "+basePath+"/sign-in", p.signIn)
	mux.Handle(basePath+"/", p.requireSession(http.StripPrefix(basePath, authenticated)))
	return p.checkHostAndOrigin(http.MaxBytesHandler(mux, maxFormBytes))
}

// handler either writes a response or returns an error.
type handler func(http.ResponseWriter, *http.Request) error

func (p *panel) adaptHandler(h handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		err := parseForm(r)
		if err == nil {
			err = h(w, r)
		}
		if err != nil && r.Context().Err() == nil {
			p.renderError(w, err)
		}
	}
}

func handleNotFound(http.ResponseWriter, *http.Request) error {
	return fault.NotFound.Errorf("There is no such page.")
}

// redirectTo responds with a 303 redirect to path, which is relative to basePath.
func redirectTo(w http.ResponseWriter, r *http.Request, path string) error {
	http.Redirect(w, r, basePath+path, http.StatusSeeOther)
	return nil
}
