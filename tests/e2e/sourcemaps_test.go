package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parecode/parecode/tests/harness"
)

// testdata/minified is a TypeScript app with three bugs, built twice by esbuild. It has
// the second build's source and output, and for each build the archive that sentry-cli
// uploaded and the events that the Node SDK sent.
var minifiedApp = harness.User{Dir: filepath.Join("testdata", "minified")}

func newMinifiedAppUser(t *testing.T, directories ...string) harness.User {
	t.Helper()
	files := map[string]string{".gitignore": "dist/\n"}
	for _, directory := range directories {
		entries, err := os.ReadDir(filepath.Join(minifiedApp.Dir, directory))
		if err != nil {
			t.Fatal(err)
		}
		for _, entry := range entries {
			files["web/"+strings.Replace(directory, "output", "dist", 1)+"/"+entry.Name()] = minifiedApp.ReadFile(t, directory+"/"+entry.Name())
		}
	}
	return harness.NewUser(t, files)
}

func postMinifiedEvents(t *testing.T, server harness.TrackerServer, build int) {
	t.Helper()
	for line := range strings.Lines(minifiedApp.ReadFile(t, fmt.Sprintf("events-%d.jsonl", build))) {
		server.PostEvent(t, "shop", line)
	}
}

func assertThreeMappedIssues(t *testing.T, user harness.User) {
	t.Helper()
	assertNotContains(t, user.MustRun(t, "parsemend", "issues"), "shop-4")
	for i, expected := range [][]string{
		{"web/src/price.ts:7 applyCoupon\n", "7>  const percent = order.coupon!.percent;"},
		{"web/src/price.ts:15 Cart.sumItems\n", "15>    return this.order.items!.reduce("},
		{"web/src/main.ts:9 parseZone\n", "9>  return JSON.parse(raw).zone.name;"},
	} {
		bundle := user.MustRun(t, "parsemend", "context", fmt.Sprint("shop-", i+1))
		assertContains(t, bundle, append(expected, "2 events", "first release shop@1, last shop@2")...)
		assertNotContains(t, bundle, "!!")
	}
}

func TestSourceMapsInCheckoutLocateOriginalLine(t *testing.T) {
	t.Parallel()
	user := newMinifiedAppUser(t, "src", "output")
	server := user.StartTrackerServer(t)
	postMinifiedEvents(t, server, 1)
	assertContains(t, user.MustRun(t, "parsemend", "context", "shop-1"), "main.js.map was not used: it is from another build")
	postMinifiedEvents(t, server, 2)
	assertThreeMappedIssues(t, user)

	mapPath := filepath.Join(user.Dir, "web", "dist", "main.js.map")
	for size, reason := range map[int64]string{100: "it is not the JSON", 65 << 20: "it exceeds 64 MiB"} {
		if err := os.Truncate(mapPath, size); err != nil {
			t.Fatal(err)
		}
		assertContains(t, user.MustRun(t, "parsemend", "context", "shop-1"), "/srv/dist/main.js:", "web/dist/main.js.map was not used: "+reason)
	}
}

func TestSourceMapsUploadedWithTokenLocateOriginalLine(t *testing.T) {
	t.Parallel()
	user := newMinifiedAppUser(t, "src")
	server := user.StartTrackerServer(t)
	api := server.ConnectWebAPI(t, "shop")
	api.BaseURL += "/errors" // a proxy's prefix
	for build := 1; build <= 2; build++ {
		assertContains(t, api.UploadArchive(t, "shop", []byte(minifiedApp.ReadFile(t, fmt.Sprintf("upload-%d.zip", build)))), `"state":"ok"`)
		postMinifiedEvents(t, server, build)
	}
	assertThreeMappedIssues(t, user)

	assertNotContains(t, user.MustRun(t, "parsemend", "tokens", "list", "--json"), api.Token)
	user.MustRun(t, "parsemend", "tokens", "remove", "shop")
	_, key, _ := strings.Cut(server.GetEndpoint(t, "shop"), "sentry_key=")
	for _, token := range []string{api.Token, key, ""} {
		assertContains(t, harness.WebAPI{BaseURL: api.BaseURL, Token: token}.SendRequest(t, "GET", "chunk-upload/", "", ""), "401 ", "parsemend tokens add")
	}
}
