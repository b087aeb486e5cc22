package bench

import (
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"strings"
	"testing"
	"time"

	"github.com/parecode/parecode/adapters/tracker/sqlite"
	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/tests/harness"
)

// BenchmarkPanel reports the median time to fetch each page, and its size, from
// a tracker with 100,000 events, 1,000 issues and 100 fix runs.
func BenchmarkPanel(b *testing.B) {
	user := newUserWithEvents(b, 100_000)
	publishRuns(b, user)
	small := user.StartTrackerServer(b)
	large := user.StartTrackerServer(b, "--cwd", harness.FindGoSource(b))
	jar, _ := cookiejar.New(nil)
	client := &http.Client{Jar: jar}
	fetch := func(b *testing.B, address string) int64 {
		response, err := client.Get(address)
		if err != nil {
			b.Fatal(err)
		}
		defer response.Body.Close()
		size, err := io.Copy(io.Discard, response.Body)
		if err != nil || response.StatusCode != http.StatusOK {
			b.Fatal(address, response.Status, err)
		}
		return size
	}
	fetch(b, small.SignInURL)
	for _, page := range []struct {
		name, path string
		server     harness.TrackerServer
	}{
		{"issues", "/issues", small},
		{"issues-500-rows", "/issues?limit=500&period=30d", small},
		{"search-miss", "/issues?q=nowhere", small},
		{"issue", "/issues/shop-4", small},
		{"issue-in-go-tree", "/issues/shop-4", large},
		{"runs", "/runs", small},
		{"run", "/runs/shop-1/0", small},
		{"run-of-20000-lines", "/runs/shop-2/99", small},
		{"suggest", "/settings/projects/shop?suggest=1", small},
		{"suggest-in-go-tree", "/settings/projects/shop?suggest=1", large},
	} {
		b.Run(page.name, func(b *testing.B) {
			root, _, _ := strings.Cut(page.server.SignInURL, "/sign-in")
			size := fetch(b, root+page.path)
			b.ReportMetric(harness.MeasureMedians(15, func() { fetch(b, root+page.path) })[0], "median-ms")
			b.ReportMetric(float64(size)/1000, "kB")
			b.ReportMetric(0, "ns/op")
		})
	}
}

// publishRuns adds fix runs that change 100 lines each, and a last one of 20,000.
func publishRuns(b *testing.B, user harness.User) {
	tracker, err := sqlite.Open(b.Context(), user.DatabasePath(), 0)
	if err != nil {
		b.Fatal(err)
	}
	defer tracker.Close()
	const change = "-\treturn fmt.Errorf(\"no row %d\", id) // old\n+\treturn fmt.Errorf(\"no row %d\", key) // new\n"
	for n := range 100 {
		id := issue.FormatShortID("shop", 1+n%2)
		pairs := 50
		if n == 99 {
			pairs = 10_000
		}
		patch := fmt.Sprintf("@@ -1,%d +1,%[1]d @@\n", pairs) + strings.Repeat(change, pairs)
		target, err := tracker.GetIssue(b.Context(), id)
		if err == nil {
			_, err = tracker.PublishFixRun(b.Context(), target, issue.FixRun{ID: fmt.Sprint(n), Time: time.Now(), Diffs: []issue.FileDiff{{Path: "rows.go", Patch: patch}}})
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
