package webapi

import (
	"net/http"
	"sync"

	"github.com/rs/zerolog"
	"github.com/spf13/afero"

	"github.com/parecode/parecode/ports/tracker/trackerport"
)

type uploadHandler struct {
	service trackerport.ArtifactService
	chunks  *chunkStore
	log     zerolog.Logger
	// assemblyMutex admits one archive at a time, which bounds memory.
	assemblyMutex sync.Mutex
}

// RegisterUploadRoutes adds sentry-cli's endpoints to mux. Chunks are kept in chunkDirectory
// of files, which nothing else may use.
func RegisterUploadRoutes(mux *http.ServeMux, service trackerport.ArtifactService, files afero.Fs, chunkDirectory string, log zerolog.Logger) {
	h := &uploadHandler{service: service, chunks: &chunkStore{files: files, directory: chunkDirectory}, log: log}
	register := func(method, path string, serve endpoint) {
		mux.Handle(method+" /api/0/"+path+"{$}", wrapEndpoint(serve, log))
	}
	register("GET", "organizations/{org}/chunk-upload/", getUploadOptions)
	register("POST", "organizations/{org}/chunk-upload/", h.uploadChunks)
	register("POST", "organizations/{org}/artifactbundle/assemble/", h.assembleArchive)
	register("GET", "organizations/{org}/repos/", listRepositories)
	for _, scope := range []string{"organizations/{org}/", "projects/{org}/{project}/"} {
		register("POST", scope+"releases/", h.saveRelease)
		register("GET", scope+"releases/{version}/", h.getRelease)
		register("PUT", scope+"releases/{version}/", h.saveRelease)
		register("POST", scope+"releases/{version}/deploys/", h.acknowledgeDeploy)
	}
}
