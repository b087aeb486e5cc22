package parsemend

import (
	"context"
	"net/http"
	"path/filepath"
	"runtime/debug"
	"sync"
	"time"

	"github.com/spf13/afero"

	"github.com/parecode/parecode/adapters/tracker/httpserver"
	"github.com/parecode/parecode/adapters/tracker/ingesthttp"
	"github.com/parecode/parecode/adapters/tracker/sqlite"
	"github.com/parecode/parecode/adapters/tracker/trackercli"
	"github.com/parecode/parecode/adapters/tracker/webapi"
	"github.com/parecode/parecode/adapters/tracker/webhook"
	"github.com/parecode/parecode/app/tracker/administer"
	"github.com/parecode/parecode/app/tracker/artifacts"
	"github.com/parecode/parecode/app/tracker/ingest"
	"github.com/parecode/parecode/app/tracker/notify"
)

// Under a load of small envelopes the live heap is small, so the default GC percent of
// 100 would collect too often. Under a load of large ones, the memory limit caps heap
// growth.
const (
	gcPercent        = 400
	memoryLimitBytes = 80 << 20
)

// serveHTTP always serves the embedded tracker, even to a user who is logged in.
func (p program) serveHTTP(ctx context.Context, options trackercli.ServeOptions) error {
	debug.SetGCPercent(gcPercent)
	debug.SetMemoryLimit(memoryLimitBytes)
	server, err := httpserver.Listen(ctx, options.Address)
	if err != nil {
		return err
	}
	defer server.Close()
	tracker, err := sqlite.Open(ctx, p.databasePath, options.MaxBytes)
	if err != nil {
		return err
	}
	defer tracker.Close()
	projects, err := tracker.ListProjects(ctx)
	if err != nil {
		return err
	}

	mux := http.NewServeMux()
	artifactService := artifacts.New(tracker, tracker, time.Now)
	mux.Handle(ingesthttp.Prefix, ingesthttp.New(ingest.New(tracker, artifactService, time.Now, options.MaxRate), p.log))
	webAPI := http.NewServeMux()
	webapi.RegisterUploadRoutes(webAPI, artifactService, afero.NewOsFs(), filepath.Join(filepath.Dir(p.databasePath), "chunks"), p.log)
	webapi.RegisterTrackerRoutes(webAPI, tracker, time.Now, p.log)
	mux.Handle("/health", httpserver.NewHealthHandler(tracker.CheckHealth, p.log))
	mux.Handle("/api/0/", httpserver.RequireBearerToken(administer.New(tracker, nil), p.log, webAPI))
	panelConfig, err := p.mountPanel(ctx, mux, tracker, server.Address, options)
	if err != nil {
		return err
	}
	p.console.PrintServerInfo(server.Address, panelConfig.SignInURL(), panelConfig.URL, projects)
	if remote := p.tracker.GetRemoteURL(); remote != "" {
		p.log.Warn().Msgf("issues, context and mcp read %s, not these events, until you run `parsemend logout`", remote)
	}
	notifier := notify.Service{
		Queue: tracker, Sender: webhook.Sender{}, IssuesURL: panelConfig.IssuesURL(), Now: time.Now,
		ReportError: func(err error) { p.log.Warn().Err(err).Msg("Cannot deliver an alert") },
	}
	ctx, cancel := context.WithCancel(ctx)
	var delivery sync.WaitGroup
	defer delivery.Wait()
	defer cancel()
	delivery.Go(func() { notifier.DeliverAlerts(ctx) })
	return server.Serve(ctx, httpserver.StripAPIPrefix(mux), p.log)
}
