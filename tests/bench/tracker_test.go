package bench

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/parecode/parecode/adapters/tracker/sqlite"
	"github.com/parecode/parecode/domain/tracker/envelope"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/grouping"
	"github.com/parecode/parecode/domain/tracker/redact"
	"github.com/parecode/parecode/tests/harness"
)

func getSampleBody(b *testing.B, name string) string {
	samples := harness.LoadSamples(b)
	return samples[slices.IndexFunc(samples, func(s harness.Sample) bool { return strings.Contains(s.File, name) })].Body
}

// BenchmarkIngest posts a real SDK's event to serve from 64 connections, each
// time with new ids, in 200 issues. The senders share the server's cores.
func BenchmarkIngest(b *testing.B) {
	const count = 20_000
	for _, row := range []struct{ name, sample, encoding, maxSize string }{
		{"go", "trace-go-error", "", ""},
		{"node", "trace-node-error", "", ""},
		{"python-secrets-br", "python-secrets-raw", "br", ""},
		{"go-at-the-cap", "trace-go-error", "", "8MiB"},
	} {
		b.Run(row.name, func(b *testing.B) {
			_, items, _ := strings.Cut(getSampleBody(b, row.sample), "\n")
			_, payload, _ := strings.Cut(items, "\n")
			varying := regexp.MustCompile(`("(?:event_id|trace_id)":")\w+`)
			template := "{}\n{\"type\":\"event\"}\n" + `{"fingerprint":["{{default}}","<issue>"],` + varying.ReplaceAllString(payload[1:], "$1<id>")
			bodies := make([][]byte, count)
			for n := range bodies {
				bodies[n] = harness.Compress(row.encoding, []byte(strings.NewReplacer("<id>", harness.GenerateEventID(n), "<issue>", fmt.Sprint(n%200)).Replace(template)))
			}
			server := harness.NewUser(b, nil).StartTrackerServer(b, "--max-rate", "0", "--max-size", cmp.Or(row.maxSize, "2GiB"))
			measureIngestion(b, server, row.encoding, bodies)
		})
	}
}

// measureIngestion posts bodies to the project shop, and then stops server.
func measureIngestion(b *testing.B, server harness.TrackerServer, encoding string, bodies [][]byte) {
	count := len(bodies)
	load := harness.LoadGenerator{Endpoint: server.GetEndpoint(b, "shop"), Encoding: encoding, ConnectionCount: 64, RequestCount: count, Body: func(n int) []byte { return bodies[n] }}
	var acknowledged atomic.Int64
	start := time.Now()
	err := load.Run(func(_, status int) {
		if status == http.StatusOK {
			acknowledged.Add(1)
		}
	})
	if err != nil || acknowledged.Load() != int64(count) {
		b.Fatal(acknowledged.Load(), err)
	}
	b.ReportMetric(float64(count)/time.Since(start).Seconds(), "events/s")
	b.ReportMetric(harness.ReadPeakMemoryMB(server.Cmd), "peak-MB")
	_ = server.Cmd.Process.Kill()
	_ = server.Cmd.Wait()
	b.ReportMetric(float64((server.Cmd.ProcessState.UserTime()+server.Cmd.ProcessState.SystemTime()).Microseconds())/float64(count), "cpu-µs/event")
	b.ReportMetric(0, "ns/op")
}

// BenchmarkQueries times a list and a bundle after 100,000 events.
func BenchmarkQueries(b *testing.B) { measureQueries(b, 100_000) }

// BenchmarkMillion does the same with a million events, interleaved with a tracker of
// 100,000. It needs minutes and 2 GB of disk, so it runs only with
// PARSEMEND_MILLION=1.
func BenchmarkMillion(b *testing.B) {
	if os.Getenv("PARSEMEND_MILLION") == "" {
		b.Skip("PARSEMEND_MILLION is not set")
	}
	measureQueries(b, 100_000, 1_000_000)
}

// measureQueries reports median latencies, interleaving the database sizes.
func measureQueries(b *testing.B, sizes ...int) {
	var names []string
	var calls []func()
	for _, size := range sizes {
		user := newUserWithEvents(b, size)
		server := user.StartMCPServer(b, "parsemend")
		add := func(name string, call func()) {
			names = append(names, fmt.Sprintf("%s-%dk-ms", name, size/1000))
			calls = append(calls, call)
		}
		if actual := server.MustCallTool(b, "get_issue_context", `{"issue":"shop-4"}`); !strings.Contains(actual, "no stock row") || !strings.Contains(actual, "checkout/checkout.go") {
			b.Fatal(actual)
		}
		add("mcp-list", func() { server.MustCallTool(b, "list_issues", `{}`) })
		add("mcp-bundle", func() { server.MustCallTool(b, "get_issue_context", `{"issue":"shop-4"}`) })
		add("cli-list", func() { user.MustRun(b, "parsemend", "issues") })
		add("cli-bundle", func() { user.MustRun(b, "parsemend", "context", "shop-4") })
	}
	for i, ms := range harness.MeasureMedians(31, calls...) {
		b.ReportMetric(ms, names[i])
	}
	b.ReportMetric(0, "ns/op")
}

// newUserWithEvents returns a user whose tracker has the samples, preceded by count
// events with distinct traces: half in the issue shop-4, and the rest in issues of 50
// events.
func newUserWithEvents(b *testing.B, count int) harness.User {
	user := harness.NewSampleUser(b)
	check := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	reader, err := envelope.NewReader(strings.NewReader(getSampleBody(b, "trace-go-error")))
	check(err)
	sample, err := reader.ReadBatch()
	check(err)
	tracker, err := sqlite.Open(b.Context(), user.DatabasePath(), 1<<40)
	check(err)
	defer tracker.Close()
	shop, err := tracker.GetProject(b.Context(), "1")
	check(err)
	original := redact.RedactEvent(sample.Events[0])
	var batch event.Batch
	for n := range count {
		e := original
		e.ID = harness.GenerateEventID(n)
		e.TraceID = harness.GenerateEventID(-n)
		e.Time = e.Time.Add(time.Duration(n-count) * time.Second)
		if n%2 == 1 {
			e.Fingerprint = []string{fmt.Sprint(n / 100)}
		}
		batch.Events = append(batch.Events, e)
		if len(batch.Events) == 10_000 {
			check(tracker.StoreBatch(b.Context(), shop, grouping.GroupBatch(batch)))
			batch.Events = nil
		}
	}
	return user
}
