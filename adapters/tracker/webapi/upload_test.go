package webapi_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rs/zerolog"
	"github.com/spf13/afero"

	"github.com/parecode/parecode/adapters/tracker/webapi"
	"github.com/parecode/parecode/app/tracker/artifacts"
	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/tests/fakes"
	"github.com/parecode/parecode/tests/harness"
)

func startServer(tb testing.TB) (harness.WebAPI, *fakes.Tracker, issue.Project) {
	tracker := &fakes.Tracker{}
	project, err := tracker.AddProject(tb.Context(), "shop")
	if err != nil {
		tb.Fatal(err)
	}
	mux := http.NewServeMux()
	webapi.RegisterUploadRoutes(mux, artifacts.New(tracker, tracker, time.Now), afero.NewMemMapFs(), "/chunks", zerolog.Nop())
	server := httptest.NewServer(mux)
	tb.Cleanup(server.Close)
	return harness.WebAPI{BaseURL: server.URL}, tracker, project
}

const manifest = `{"files":{
	"a":{"url":"~/a.js","type":"minified_source","headers":{"Sourcemap":"maps/x.map"}}, "x":{"url":"~/maps/x.map","type":"source_map"},
	"b":{"url":"~/b.js","type":"source"},
	"c":{"url":"~/c.js.map","type":"source_map"},
	"d":{"url":"~/d.js","type":"source"}}}`

func TestAssemblePairsScriptsWithMaps(t *testing.T) {
	api, tracker, project := startServer(t)
	response := api.UploadArchive(t, "SHOP", harness.BuildArchive(t, map[string]string{
		"manifest.json": manifest, "a": "f()", "x": "referenced", "b": "\n//# sourceMappingURL=data:;base64,aW5saW5l", "c": "unpaired", "d": "g()",
	}))
	actual := map[string]string{}
	for _, name := range []string{"a.js", "b.js", "c.js", "d.js", "x"} {
		uploads, _ := tracker.ListSourceMaps(t.Context(), project, "", name)
		for _, upload := range uploads {
			content, _ := tracker.ReadSourceMap(t.Context(), upload.Digest)
			actual[name] += string(content.Map)
		}
	}
	if diff := cmp.Diff(map[string]string{"a.js": "referenced", "b.js": "inline", "c.js": "unpaired"}, actual); diff != "" {
		t.Error(response, diff)
	}
}

func TestAssembleRejectsInvalidArchive(t *testing.T) {
	api, _, _ := startServer(t)
	manyEntries := map[string]string{}
	for n := range 20_001 {
		manyEntries[fmt.Sprint(n, "/")] = ""
	}
	for expected, archive := range map[string][]byte{
		"not a ZIP archive":   []byte("plain text"),
		"manifest.json":       harness.BuildArchive(t, nil),
		"does not exist":      harness.BuildArchive(t, map[string]string{"manifest.json": manifest}),
		"outside the archive": harness.BuildArchive(t, map[string]string{"a/../../b": ""}),
		"exceeds 1024 bytes":  harness.BuildArchive(t, map[string]string{strings.Repeat("a", 2000): ""}),
		"20000 entries":       harness.BuildArchive(t, manyEntries),
		"exceeds 64 MiB":      harness.BuildArchive(t, map[string]string{"a": strings.Repeat("\x00", 64<<20+1)}),
	} {
		if response := api.UploadArchive(t, "shop", archive); !strings.Contains(response, `"state":"error"`) || !strings.Contains(response, expected) {
			t.Errorf("expected %q in %s", expected, response)
		}
	}
}

func TestEndpointsValidateRequests(t *testing.T) {
	api, _, _ := startServer(t)
	const assemble, checksum = "artifactbundle/assemble/", "0123456789012345678901234567890123456789"
	for _, step := range []struct{ method, path, body, expected string }{
		{"POST", assemble, `{"projects":["shop"],"chunks":["` + checksum + `"]}`, `"not_found","missingChunks":["` + checksum},
		{"POST", assemble, `{"projects":["shop"],"chunks":["../tracker.db"]}`, "must be SHA-1"},
		{"POST", assemble, `{"projects":["shpo"]}`, "404 "},
		{"POST", assemble, `[`, "400 "},
		{"POST", "chunk-upload/", "--b\r\nContent-Disposition: form-data; name=file; filename=" + checksum + "\r\n\r\nx\r\n--b--", "not the SHA-1"},
		{"POST", "chunk-upload/", "not a form", "400 "},
		{"GET", "releases/a%2Fb/", "", "404 "},
		{"POST", "releases/", `{"version":""}`, "400 "},
		{"POST", "releases/", `{"version":"a/b","projects":["shop"]}`, `"dateReleased":null`},
		{"PUT", "releases/a%2Fb/", `{"dateReleased":"2027-01-02T12:00:00Z"}`, "200 "},
		{"GET", "releases/a%2Fb/", "", `"dateReleased":"2027-01-02T12:00:00Z"`},
	} {
		if response := api.SendRequest(t, step.method, step.path, "multipart/form-data; boundary=b", step.body); !strings.Contains(response, step.expected) {
			t.Errorf("%+v: got %s", step, response)
		}
	}
}
