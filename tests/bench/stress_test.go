package bench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/parecode/parecode/adapters/code/searchindex"
	"github.com/parecode/parecode/tests/harness"
)

// stressCase is a tool call on an extreme input, with a substring of the expected reply.
type stressCase struct{ name, tool, arguments, expected string }

// runStressCases starts a server for each case, so that peak memory is measured per call.
func runStressCases(b *testing.B, user harness.User, cases []stressCase) {
	for _, tt := range cases {
		b.Run(tt.name, func(b *testing.B) {
			server := user.StartMCPServer(b, "parecode")
			ms := harness.MeasureMedians(1, func() {
				if reply := server.CallTool(b, "Parecode"+tt.tool, tt.arguments); !strings.Contains(reply.Text, tt.expected) {
					b.Fatalf("expected %q in %.300s", tt.expected, reply.Text)
				}
			})
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ms[0], "ms")
			b.ReportMetric(harness.ReadPeakMemoryMB(server.Cmd), "peak-MB")
		})
	}
}

// BenchmarkHugeTree reports the time and peak memory of searches, a listing and
// look-ups by name among 100,000 files, and of the searches without rg.
func BenchmarkHugeTree(b *testing.B) {
	user := harness.NewUser(b, map[string]string{"rare.go": "package p\n\nfunc needle() {}\n", ".gitignore": "*.log\nbuild/\n"})
	for i := range 100_000 {
		user.WriteFile(b, fmt.Sprintf("p%d/q%d/f%d.go", i%40, i%1000, i), "package p\n\nfunc common() {}\n")
	}
	cases := []stressCase{
		{"rare", "Search", `{"pattern":"needle"}`, "1 match in 1 file"},
		{"everywhere", "Search", `{"pattern":"common"}`, "100000 matches in 100000 files"},
		{"list", "Search", `{}`, "100002 files"},
		{"name", "Expand", `{"ranges":"#needle"}`, "3:func needle"},
	}
	runStressCases(b, user, append(cases, stressCase{"name-everywhere", "Expand", `{"ranges":"#common"}`, "100000 declarations"}))
	user.Env = []string{"PATH="}
	b.Run("walker", func(b *testing.B) { runStressCases(b, user, cases[:2]) })
}

// BenchmarkHugeFile reports the time and peak memory of searching and reading a
// log of 200 MiB, and of rejecting an edit of it.
func BenchmarkHugeFile(b *testing.B) {
	const line = "2027-01-01 request served in 12 ms, status ok, all well here.\n"
	const lines = 200 << 20 / len(line)
	runStressCases(b, harness.NewUser(b, map[string]string{"log": strings.Repeat(line, lines) + "needle\n"}), []stressCase{
		{"rare", "Search", `{"pattern":"needle"}`, fmt.Sprintf("\n%d:needle", lines+1)},
		{"every-line", "Search", `{"pattern":"status","paths":"log"}`, fmt.Sprintf("%d matches", lines)},
		{"last-line", "Expand", fmt.Sprintf(`{"ranges":"log:%d"}`, lines+1), ":needle"},
		{"edit-refused", "Edit", `{"edits":[{"file":"log","oldString":"needle","newString":"pin"}]}`, "64 MiB"},
	})
}

// BenchmarkHugeLine reports the time and peak memory of searching and reading a
// minified script, which is one line of 10 MiB.
func BenchmarkHugeLine(b *testing.B) {
	const piece = `function(é){return b},`
	const pieces = 10 << 20 / len(piece)
	runStressCases(b, harness.NewUser(b, map[string]string{"min.js": strings.Repeat(piece, pieces) + "needle"}), []stressCase{
		{"word", "Search", `{"pattern":"needle","match":"word"}`, "},needle"},
		{"regex", "Search", `{"pattern":"[mn]e+dle"}`, "},needle"},
		{"regex-everywhere", "Search", `{"pattern":"ret\\w+"}`, fmt.Sprintf("%d matches", pieces)},
		{"expand", "Expand", `{"ranges":"min.js"}`, "Line 1 is clipped"},
	})
}

// countOpenResources returns the open file and child process counts of server, from Linux's /proc.
func countOpenResources(b *testing.B, server harness.MCPServer) (files, children int) {
	b.Helper()
	procDirectory := fmt.Sprint("/proc/", server.Cmd.Process.Pid)
	descriptors, err := os.ReadDir(procDirectory + "/fd")
	if err != nil {
		b.Skip(err)
	}
	threads, _ := filepath.Glob(procDirectory + "/task/*/children")
	for _, list := range threads {
		pids, _ := os.ReadFile(list) // a thread may have ended
		children += len(strings.Fields(string(pids)))
	}
	return len(descriptors), children
}

// BenchmarkLongRun makes 10,000 calls of every kind to one server, some rejected
// and some cancelled, and compares its resource use with that after the first
// 2,000. The workspace is large enough to be indexed.
func BenchmarkLongRun(b *testing.B) {
	files := map[string]string{
		"go.mod": "module a\n", "a.go": "package a\n\nfunc one() {}\n\nfunc two() { one() }\n",
		"b.py": "def load():\n    pass\n\nload()\n",
	}
	for i := range searchindex.DefaultLimits.MinFileCount {
		files[fmt.Sprintf("notes/%d/%d.txt", i%10, i)] = fmt.Sprintln("note", i)
	}
	user := harness.NewUser(b, files)
	user.Env = []string{"PARECODE_LANGUAGE_SERVERS=off"}
	server := user.StartMCPServer(b, "parecode")
	fileCount := 0
	runCalls := func(callCount int) {
		for range callCount / 8 {
			fileCount++
			user.WriteFile(b, fmt.Sprintf("scratch/%d/new.txt", fileCount), "one")
			if err := os.RemoveAll(filepath.Join(user.Dir, "scratch", fmt.Sprint(fileCount-1))); err != nil {
				b.Fatal(err)
			}
			server.MustCallTool(b, "ParecodeSearch", `{"symbol":"load","callers":2}`)
			server.MustCallTool(b, "ParecodeSearch", `{"symbol":"one"}`)
			server.MustCallTool(b, "ParecodeSearch", `{"paths":"*.go"}`)
			server.MustCallTool(b, "ParecodeSearch", `{"pattern":"one"}`)
			server.MustCallTool(b, "ParecodeEdit", `{"edits":[{"file":"a.go","insertAfter":0,"content":"// top"}]}`)
			server.MustCallTool(b, "ParecodeEdit", `{"undo":"last"}`)
			server.CallTool(b, "ParecodeExpand", `{"ranges":["a.go#one","gone.go"]}`)
			ctx, cancel := context.WithTimeout(b.Context(), time.Millisecond)
			_, err := server.Session.CallTool(ctx, &mcp.CallToolParams{Name: "ParecodeSearch", Arguments: json.RawMessage(`{"pattern":"one"}`)})
			cancel()
			if err != nil && !errors.Is(err, context.DeadlineExceeded) {
				b.Fatal(err)
			}
		}
		time.Sleep(200 * time.Millisecond) // for the last cancelled call to end
	}
	runCalls(2000)
	filesBefore, _ := countOpenResources(b, server)
	peakBefore := harness.ReadPeakMemoryMB(server.Cmd)
	runCalls(8000)
	filesAfter, children := countOpenResources(b, server)
	b.ReportMetric(peakBefore, "MB-after-2000")
	b.ReportMetric(harness.ReadPeakMemoryMB(server.Cmd), "MB-after-10000")
	b.ReportMetric(float64(filesAfter-filesBefore), "more-open-files")
	b.ReportMetric(float64(children), "children")
	b.ReportMetric(0, "ns/op")
}
