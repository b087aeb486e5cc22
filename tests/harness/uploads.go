package harness

import (
	"archive/zip"
	"bytes"
	"crypto/sha1" //nolint:gosec // The upload protocol names chunks by SHA-1.
	"encoding/json"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"slices"
	"strings"
	"testing"
)

// BuildArchive returns a ZIP archive of files.
func BuildArchive(tb testing.TB, files map[string]string) []byte {
	tb.Helper()
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for name, content := range files {
		entry, err := writer.Create(name)
		if err == nil {
			_, err = io.WriteString(entry, content)
		}
		if err != nil {
			tb.Fatal(err)
		}
	}
	if err := writer.Close(); err != nil {
		tb.Fatal(err)
	}
	return archive.Bytes()
}

// WebAPI sends requests to the web API at BaseURL.
type WebAPI struct{ BaseURL, Token string }

// ConnectWebAPI creates project and a token on server.
func (server TrackerServer) ConnectWebAPI(tb testing.TB, project string) WebAPI {
	tb.Helper()
	server.getDSN(tb, project)
	return WebAPI{BaseURL: "http://" + server.address, Token: strings.TrimSpace(server.user.MustRun(tb, "parsemend", "tokens", "add", project))}
}

// SendRequest returns the status and body of the response, separated by a space. path is
// relative to an organization.
func (api WebAPI) SendRequest(tb testing.TB, method, path, contentType, body string) string {
	tb.Helper()
	request, err := http.NewRequestWithContext(tb.Context(), method, api.BaseURL+"/api/0/organizations/acme/"+path, strings.NewReader(body))
	if err != nil {
		tb.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+api.Token)
	request.Header.Set("Content-Type", contentType)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		tb.Fatal(err)
	}
	defer response.Body.Close()
	content, _ := io.ReadAll(response.Body)
	return fmt.Sprint(response.StatusCode, " ", string(content))
}

// UploadArchive uploads an artifact bundle as sentry-cli does, and returns the response
// to its assembly.
func (api WebAPI) UploadArchive(tb testing.TB, project string, archive []byte) string {
	tb.Helper()
	computeChecksum := func(data []byte) string { return fmt.Sprintf("%x", sha1.Sum(data)) } //nolint:gosec // See the import.
	var checksums []string
	for chunk := range slices.Chunk(archive, 1<<20) {
		var form bytes.Buffer
		writer := multipart.NewWriter(&form)
		part, _ := writer.CreateFormFile("file", computeChecksum(chunk)) // Writes to a buffer cannot fail.
		_, _ = part.Write(chunk)
		_ = writer.Close()
		api.SendRequest(tb, http.MethodPost, "chunk-upload/", writer.FormDataContentType(), form.String())
		checksums = append(checksums, computeChecksum(chunk))
	}
	request, _ := json.Marshal(map[string]any{"checksum": computeChecksum(archive), "chunks": checksums, "projects": []string{project}})
	return api.SendRequest(tb, http.MethodPost, "artifactbundle/assemble/", "application/json", string(request))
}
