package parsemend

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/parecode/parecode/adapters/tracker/panel"
	"github.com/parecode/parecode/adapters/tracker/trackercli"
	"github.com/parecode/parecode/app/parecode/readonly"
	"github.com/parecode/parecode/app/tracker/administer"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/ports/tracker/trackerport"
)

// mountPanel registers the panel on mux, and returns its configuration.
func (p program) mountPanel(ctx context.Context, mux *http.ServeMux, tracker trackerport.EmbeddedTracker, address string, options trackercli.ServeOptions) (panel.Config, error) {
	readers, err := readonly.New(p.home, options.Cwd, p.log)
	if err != nil {
		return panel.Config{}, err
	}
	if options.Cwd == "" && p.runsAtOrAboveHome() {
		readers.Workspaces = unavailableWorkspaces{}
	}
	if options.NewToken {
		if err := tracker.RevokePanelToken(ctx); err != nil {
			return panel.Config{}, err
		}
	}
	token, err := tracker.GetPanelToken(ctx)
	if err != nil {
		return panel.Config{}, err
	}
	triageService := newTriage(tracker, readers)
	config := panel.Config{
		Triage: triageService, Admin: administer.New(tracker, triageService), Tracker: tracker, Token: token,
		URL: cmp.Or(options.PanelURL, url.URL{Scheme: "http", Host: address}), Address: address,
		Now: time.Now, Log: p.log,
	}
	mux.Handle("/", panel.New(config))
	return config, nil
}

// runsAtOrAboveHome reports whether the working directory is the home directory or an
// ancestor, as under a login shell or a service manager. It must not be the checkout:
// an untrusted frame path could then expose any of the user's files.
func (p program) runsAtOrAboveHome() bool {
	workingDirectory, _ := os.Stat(".")
	for directory := range workspace.WalkAncestors(p.home) {
		if info, err := os.Stat(directory); err == nil && os.SameFile(workingDirectory, info) {
			return true
		}
	}
	return false
}

type unavailableWorkspaces struct{}

func (unavailableWorkspaces) OpenWorkspace(context.Context, []string) (codeport.Workspace, error) {
	return nil, fault.NotFound.Errorf("Start `parsemend serve` in your repository, or name that with `--cwd`.")
}
