package webapi

import (
	"cmp"
	"context"
	"crypto/sha1" //nolint:gosec // The protocol names archives by SHA-1.
	"encoding/hex"
	"errors"
	"io"
	"net/http"

	"github.com/spf13/afero"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/sizelimit"
	"github.com/parecode/parecode/domain/tracker/issue"
)

const maxChunksPerArchive = 256

type assembleRequest struct {
	Checksum, Version, Dist string
	Chunks, Projects        []string
}

type assembleResponse struct {
	State         string   `json:"state"`
	MissingChunks []string `json:"missingChunks"`
	Detail        string   `json:"detail,omitempty"`
}

// assembleArchive joins uploaded chunks into an archive, and stores its source maps
// before it responds.
func (h *uploadHandler) assembleArchive(r *http.Request) (any, error) {
	var request assembleRequest
	if err := decodeRequest(r, &request); err != nil {
		return nil, err
	}
	if len(request.Projects) == 0 || len(request.Chunks) > maxChunksPerArchive || len(request.Version)+len(request.Dist) > 2*issue.MaxReleaseBytes {
		return nil, fault.Invalid.Errorf("An upload needs a project, at most %d chunks, and a version and dist of at most %d bytes.", maxChunksPerArchive, issue.MaxReleaseBytes)
	}
	projects, err := h.service.FindProjects(r.Context(), request.Projects...)
	if err != nil {
		return nil, err
	}
	missing, err := h.importChunks(r.Context(), request, projects)
	response := assembleResponse{State: "ok", MissingChunks: append([]string{}, missing...)}
	if len(missing) > 0 {
		response.State = "not_found"
	}
	// Clients print the detail of this state, but not that of every error status.
	if errors.Is(err, fault.Invalid) || errors.Is(err, fault.TooLarge) {
		response.State = "error"
		response.Detail = err.Error()
		return response, nil
	}
	return response, err
}

func (h *uploadHandler) importChunks(ctx context.Context, request assembleRequest, projects []issue.Project) (missing []string, _ error) {
	h.assemblyMutex.Lock()
	defer h.assemblyMutex.Unlock()
	file, err := afero.TempFile(h.chunks.files, "", "parsemend-archive-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = errors.Join(file.Close(), h.chunks.files.Remove(file.Name())) }()
	hash := sha1.New() //nolint:gosec // See the import.
	missing, err = h.chunks.concatenateChunks(sizelimit.NewWriter(io.MultiWriter(file, hash), "The archive", maxArchiveBytes), request.Chunks)
	if err != nil || len(missing) > 0 {
		return missing, err
	}
	if hex.EncodeToString(hash.Sum(nil)) != request.Checksum {
		return nil, fault.Invalid.Errorf("checksum is not the SHA-1 of the chunks.")
	}
	size, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil, err
	}
	archive, err := openArchive(file, size)
	if err != nil {
		return nil, err
	}
	for entry, err := range archive.readSourceMaps() {
		if err != nil {
			return nil, err
		}
		entry.upload.Release = cmp.Or(request.Version, entry.upload.Release)
		entry.upload.Dist = cmp.Or(request.Dist, entry.upload.Dist)
		for _, project := range projects {
			if err := h.service.UploadSourceMap(ctx, project, entry.upload, entry.content); err != nil {
				return nil, err
			}
		}
	}
	return nil, nil
}
