package webapi

import (
	"compress/gzip"
	"crypto/sha1" //nolint:gosec // The protocol names chunks by SHA-1.
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"mime/multipart"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/spf13/afero"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/sizelimit"
)

const (
	maxChunkBytes       = 8 << 20
	maxChunksPerRequest = 4
	maxArchiveBytes     = 256 << 20
	// Chunks are deleted after chunkLifetime, and oldest first above maxStoredChunkBytes.
	maxStoredChunkBytes = 2 * maxArchiveBytes
	chunkLifetime       = time.Hour
)

func getUploadOptions(r *http.Request) (any, error) {
	return map[string]any{
		// A relative URL also works behind a proxy.
		"url":              "organizations/" + url.PathEscape(r.PathValue("org")) + "/chunk-upload/",
		"chunkSize":        maxChunkBytes,
		"chunksPerRequest": maxChunksPerRequest,
		"maxRequestSize":   maxChunksPerRequest * maxChunkBytes,
		"maxFileSize":      maxArchiveBytes,
		"concurrency":      2,
		"hashAlgorithm":    "sha1",
		"compression":      []string{"gzip"},
		"accept":           []string{"release_files", "artifact_bundles"},
	}, nil
}

func (h *uploadHandler) uploadChunks(r *http.Request) (any, error) {
	parts, err := r.MultipartReader()
	for count := 0; err == nil; count++ {
		var part *multipart.Part
		if part, err = parts.NextPart(); err != nil {
			break
		}
		if count == maxChunksPerRequest {
			return nil, fault.TooLarge.Errorf("The request has more than %d chunks.", maxChunksPerRequest)
		}
		var chunk []byte
		if chunk, err = readChunk(part); err != nil {
			break
		}
		if err := h.chunks.saveChunk(part.FileName(), chunk); err != nil {
			return nil, err
		}
	}
	switch {
	case err == io.EOF: //nolint:errorlint // A wrapped EOF is a truncated body.
		return struct{}{}, nil
	case errors.Is(err, fault.TooLarge):
		return nil, err
	}
	return nil, fault.Invalid.Errorf("The request is not a multipart form of chunks: %w.", err)
}

func readChunk(part *multipart.Part) ([]byte, error) {
	var content io.Reader = part
	if part.FormName() == "file_gzip" {
		decompressor, err := gzip.NewReader(part)
		if err != nil {
			return nil, gzip.ErrHeader
		}
		content = decompressor
	}
	return io.ReadAll(sizelimit.NewReader(content, "A chunk", maxChunkBytes))
}

// chunkStore keeps each chunk in a file that is named by its checksum.
type chunkStore struct {
	files     afero.Fs
	directory string
	mu        sync.Mutex
}

func (s *chunkStore) saveChunk(checksum string, chunk []byte) error {
	if digest := sha1.Sum(chunk); hex.EncodeToString(digest[:]) != checksum { //nolint:gosec // See the import.
		return fault.Invalid.Errorf("A chunk's file name is not the SHA-1 of its content.")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.files.MkdirAll(s.directory, 0o700); err != nil {
		return err
	}
	if err := s.evictChunks(); err != nil {
		return err
	}
	return afero.WriteFile(s.files, filepath.Join(s.directory, checksum), chunk, 0o600)
}

func (s *chunkStore) evictChunks() error {
	entries, err := afero.ReadDir(s.files, s.directory)
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var totalBytes int64
	for _, entry := range entries {
		totalBytes += entry.Size()
		if totalBytes > maxStoredChunkBytes || time.Since(entry.ModTime()) > chunkLifetime {
			err = errors.Join(err, s.files.Remove(filepath.Join(s.directory, entry.Name())))
		}
	}
	return err
}

// concatenateChunks writes the chunks with these checksums to destination, and returns
// the checksums of those that are missing or corrupt.
func (s *chunkStore) concatenateChunks(destination io.Writer, checksums []string) (missing []string, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, checksum := range checksums {
		expected, err := hex.DecodeString(checksum)
		if err != nil || len(expected) != sha1.Size {
			return nil, fault.Invalid.Errorf("chunks must be SHA-1 checksums.")
		}
		chunk, err := afero.ReadFile(s.files, filepath.Join(s.directory, checksum))
		if err != nil || sha1.Sum(chunk) != [sha1.Size]byte(expected) { //nolint:gosec // See the import.
			missing = append(missing, checksum)
		} else if _, err := destination.Write(chunk); err != nil {
			return nil, err
		}
	}
	return missing, nil
}
