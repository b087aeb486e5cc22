package panel

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"html/template"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/tracker/bundle"
	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/domain/tracker/revision"
	"github.com/parecode/parecode/ports/common/commonport"
)

// page is the data of the layout template.
type page struct {
	Template string
	Title    string
	// Section is the active menu entry. It is empty without a session, which hides the
	// menu.
	Section string
	// View is the data of the page's own template.
	View any
}

type templates map[string]*template.Template

func parseTemplates(now commonport.Clock) templates {
	funcs := template.FuncMap{
		"basePath":          func() string { return basePath },
		"buildStaticURL":    buildStaticURL,
		"sanitizeLine":      sanitizeLine,
		"sanitizeLines":     sanitizeLines,
		"splitCodeSegments": splitCodeSegments,
		"formatCount":       text.FormatCount,
		"formatNumber":      func(n int) string { return humanize.Comma(int64(n)) },
		"getLevelClass":     getLevelClass,
		"formatDuration":    text.FormatDuration,
		"formatTimeOffset":  text.FormatTimeOffset,
		"formatTimestamp":   func(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05 UTC") },
		"newMappingRow":     newMappingRow,
		"abbreviateCommit":  revision.Abbreviate,
		"isNew":             func(i issue.Issue) bool { return i.IsNew(now()) },
		"formatAge":         func(t time.Time) string { return text.FormatAge(t, now()) },
	}
	parsed := templates{}
	for _, name := range []string{"issues", "issue", "runs", "run", "projects", "project", "sign-in", "error"} {
		parsed[name] = template.Must(template.New("layout.html").Funcs(funcs).
			ParseFS(embeddedFiles, "templates/layout.html", "templates/parts.html", "templates/"+name+".html"))
	}
	return parsed
}

// buildStaticURL returns the URL of the static file name with its checksum, so
// browsers can cache it indefinitely.
func buildStaticURL(name string) (string, error) {
	content, err := embeddedFiles.ReadFile("static/" + name)
	return fmt.Sprintf("%s/static/%s?v=%x", basePath, name, crc32.ChecksumIEEE(content)), err
}

// renderPage buffers the page, so a template error sends no partial response.
func (p *panel) renderPage(w http.ResponseWriter, status int, page page) {
	var body bytes.Buffer
	if err := p.templates[page.Template].Execute(&body, page); err != nil {
		p.Log.Error().Err(err).Msg("cannot render a page of the panel")
		http.Error(w, "The page cannot be shown. The log of `parsemend serve` says why.", http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = body.WriteTo(w) // fails only if the client disconnected
}

func (p *panel) renderError(w http.ResponseWriter, err error) {
	status := getHTTPStatus(err)
	if status == http.StatusInternalServerError {
		p.Log.Error().Err(err).Msg("a request to the panel failed")
	}
	p.renderPage(w, status, page{Template: "error", Title: http.StatusText(status), Section: "none", View: err.Error()})
}

// getHTTPStatus maps the fault kind of err to a status code, and nil to 200.
func getHTTPStatus(err error) int {
	if err == nil {
		return http.StatusOK
	}
	kind, _ := errors.AsType[fault.Kind](err)
	return cmp.Or(map[fault.Kind]int{
		fault.Invalid:     http.StatusBadRequest,
		fault.Denied:      http.StatusForbidden,
		fault.NotFound:    http.StatusNotFound,
		fault.Conflict:    http.StatusConflict,
		fault.TooLarge:    http.StatusRequestEntityTooLarge,
		fault.Timeout:     http.StatusGatewayTimeout,
		fault.Unavailable: http.StatusServiceUnavailable,
	}[kind], http.StatusInternalServerError)
}

func parseForm(r *http.Request) error {
	err := r.ParseForm()
	if _, isTooLarge := errors.AsType[*http.MaxBytesError](err); isTooLarge {
		return fault.TooLarge.Errorf("The form exceeds %s, so nothing was changed. Submit less data.", humanize.IBytes(maxFormBytes))
	}
	if err != nil {
		return fault.Invalid.Errorf("The query or the form is malformed (%w), so nothing was changed.", err)
	}
	return nil
}

// pageSize is the initial row count of a list.
const pageSize = 50

// listQuery is the query parameters of a list page.
type listQuery url.Values

// Get returns the value of the parameter name, or "".
func (q listQuery) Get(name string) string { return url.Values(q).Get(name) }

// WithParameter returns the list's URL with the parameter name set to value, and the
// limit reset.
func (q listQuery) WithParameter(name, value string) string {
	changed := url.Values{}
	for key, values := range q {
		if key != name && key != "limit" && values[0] != "" {
			changed.Set(key, values[0])
		}
	}
	if value != "" {
		changed.Set(name, value)
	}
	return "?" + changed.Encode()
}

func (q listQuery) getLimit() int {
	n, _ := strconv.Atoi(q.Get("limit"))
	return min(max(n, pageSize), bundle.MaxLimit)
}

// BuildNextPageURL returns the list's URL with a higher limit, or "" at
// bundle.MaxLimit.
func (q listQuery) BuildNextPageURL() string {
	if q.getLimit() == bundle.MaxLimit {
		return ""
	}
	return q.WithParameter("limit", strconv.Itoa(min(3*q.getLimit(), bundle.MaxLimit))) + "#row-" + strconv.Itoa(q.getLimit())
}
