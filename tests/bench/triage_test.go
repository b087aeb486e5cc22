package bench

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/parecode/parecode/tests/harness"
)

// measureReply reports the tokens, latency and memory of one request over MCP and on
// the command line.
func measureReply(b *testing.B, user harness.User, runCount int, tool, arguments, expected string, command ...string) {
	server := user.StartMCPServer(b, "parsemend")
	for b.Loop() {
		reply := server.MustCallTool(b, tool, arguments)
		if !strings.Contains(reply, expected) {
			b.Fatalf("expected %q in:\n%s", expected, reply)
		}
		ms := harness.MeasureMedians(runCount, func() { server.MustCallTool(b, tool, arguments) }, func() { user.MustRun(b, "parsemend", command...) })
		b.ReportMetric(float64(harness.CountTokens(b, reply)), "o200k-tokens")
		b.ReportMetric(ms[0], "mcp-ms")
		b.ReportMetric(ms[1], "cli-ms")
	}
	b.ReportMetric(harness.ReadPeakMemoryMB(server.Cmd), "peak-MB")
	b.ReportMetric(0, "ns/op")
}

func measureBundle(b *testing.B, user harness.User, runCount int, name, id, expected string) {
	b.Run(name, func(b *testing.B) {
		measureReply(b, user, runCount, "get_issue_context", fmt.Sprintf(`{"issue":%q}`, id), expected, "context", id)
	})
}

// BenchmarkBundle reads the samples' issues in the apps that sent them, and an
// event near the size limit.
func BenchmarkBundle(b *testing.B) {
	user := harness.NewSampleUser(b)
	b.Run("list", func(b *testing.B) { measureReply(b, user, 21, "list_issues", "{}", "shop-4", "issues") })
	inApp := func(app string) harness.User { return harness.User{Home: user.Home, Dir: user.Dir + "/apps/" + app} }
	measureBundle(b, inApp("go"), 21, "checkout", "shop-4", "30>")
	measureBundle(b, inApp("go"), 21, "panic", "shop-2", "6>")
	measureBundle(b, inApp("node"), 21, "reserve", "inventory-1", "11>")
	measureBundle(b, inApp("python"), 21, "login", "billing-4", "11>")

	inbox := user.StartTrackerServer(b)
	for range 10 {
		inbox.PostEvent(b, "huge", harness.NewHugeEvent())
	}
	measureBundle(b, user, 3, "huge", "huge-1", "lines left out")
}

// BenchmarkBundleInLargeCheckout uses 100,000 files, of which 5,000 share each name. A
// Go error also causes a search of every Go file for its message.
func BenchmarkBundleInLargeCheckout(b *testing.B) {
	user := harness.NewUser(b, map[string]string{".gitignore": "node_modules/\n*.log\ndist\n"})
	user.MustRun(b, "git", "init", "-q")
	for i := range 100_000 {
		name := fmt.Sprintf("services/s%d/p%d/f%d.%s", i/1000, i/20%50, i%20/2, []string{"go", "js"}[i%2])
		user.WriteFile(b, name, fmt.Sprintf("package p\n\nfunc run() { fail(\"step %d went wrong\") }\n", i))
	}
	user.MustRun(b, "git", "add", "--intent-to-add", ".")
	inbox := user.StartTrackerServer(b)
	for _, ext := range []string{"js", "go"} {
		var frames []string
		for i := range 30 {
			frames = append(frames, fmt.Sprintf(`{"filename":"/srv/s7/p%d/f%d.%s","lineno":3,"function":"run","in_app":true}`, i, i%10, ext))
		}
		inbox.PostEvent(b, ext, fmt.Sprintf(`{"platform":%q,"exception":[{"type":"E","value":"cannot settle the invoice","stacktrace":{"frames":[%s]}}]}`,
			ext, strings.Join(frames, ",")))
		measureBundle(b, user, 3, ext, ext+"-1", "--- services/s7/p29/f9."+ext)
	}
	b.Run("rg-files", func(b *testing.B) {
		if _, err := exec.LookPath("rg"); err != nil {
			b.Skip(err)
		}
		for b.Loop() {
			b.ReportMetric(harness.MeasureMedians(3, func() { user.MustRun(b, "rg", "--files", ".") })[0], "ms")
		}
		b.ReportMetric(0, "ns/op")
	})
}
