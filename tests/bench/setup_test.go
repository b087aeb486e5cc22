package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spf13/afero"

	"github.com/parecode/parecode/adapters/client/ledger"
	"github.com/parecode/parecode/adapters/code/userdirs"
	"github.com/parecode/parecode/adapters/common/disk"
	"github.com/parecode/parecode/domain/client/transcript"
	"github.com/parecode/parecode/domain/client/usage"
	"github.com/parecode/parecode/tests/fakes"
	"github.com/parecode/parecode/tests/harness"
)

// BenchmarkHook alternates the hook with a bare start of Node.
func BenchmarkHook(b *testing.B) {
	if _, err := exec.LookPath("node"); err != nil {
		b.Skip("node is not on PATH")
	}
	user := harness.NewUser(b, nil)
	tokens := harness.CountTokens(b, user.MustRun(b, "parecode", "hook", "session-start"))
	var ms []float64
	for b.Loop() {
		ms = harness.MeasureMedians(51, func() { user.MustRun(b, "parecode", "hook", "session-start") }, func() { user.MustRun(b, "node", "-e", "0") })
	}
	b.ReportMetric(ms[0], "hook-ms")
	b.ReportMetric(ms[0]/ms[1], "hook/node")
	b.ReportMetric(float64(tokens), "o200k-tokens")
	b.ReportMetric(0, "ns/op")
}

// BenchmarkLedgerLatency makes the cheapest call there is, a read of one line
// over MCP, on a server with the ledger and on one without.
func BenchmarkLedgerLatency(b *testing.B) {
	user := harness.NewUser(b, map[string]string{"a.txt": "one line\n"})
	recorded := user.StartMCPServer(b, "parecode")
	user.Env = []string{"PARECODE_LEDGER=off"}
	unrecorded := user.StartMCPServer(b, "parecode")
	call := func(s harness.MCPServer) func() {
		return func() { s.MustCallTool(b, "ParecodeExpand", `{"ranges":["a.txt"]}`) }
	}
	const rounds = 2001
	var ms []float64
	for b.Loop() {
		ms = harness.MeasureMedians(rounds, call(recorded), call(unrecorded))
	}
	if report := user.MustRun(b, "parecode", "stats", "--json"); !strings.Contains(report, fmt.Sprintf(`"toolCalls": %d,`, (rounds+1)*b.N)) {
		b.Fatal(report)
	}
	b.ReportMetric(1000*ms[0], "call-µs")
	b.ReportMetric(1000*(ms[0]-ms[1]), "ledger-µs")
	b.ReportMetric(0, "ns/op")
}

// BenchmarkLedgerOfAMillion reports on a million calls, made in 10,000 sessions
// over 1,000 days, and then prunes them.
func BenchmarkLedgerOfAMillion(b *testing.B) {
	const calls, perDay, perSession = 1_000_000, 1000, 100
	user := harness.NewUser(b, nil)
	harness.BuildBinary(b, "parecode")
	callLedger := ledger.New(disk.New(afero.NewOsFs()), filepath.Join(userdirs.GetDataDirectory(user.Home, "parecode"), "ledger"))
	tools := []string{"ParecodeSearch", "ParecodeExpand", "ParecodeEdit"}
	for b.Loop() {
		for i := range calls {
			if err := callLedger.AppendCall(usage.Call{
				Time: time.Now().Add(-usage.Day / perDay * time.Duration(calls-i)), Session: fmt.Sprintf("%010d", i/perSession),
				Tool: tools[i%len(tools)], DurationMillis: 12, Tokens: i % 4000, Baseline: usage.Baseline{Calls: 1, Tokens: i % 7000},
			}); err != nil {
				b.Fatal(err)
			}
		}
		for _, step := range []struct{ name, args, expected string }{
			{"stats", "stats", "1,000,000"}, {"stats-30d", "stats --since 30d", "last 30d"}, {"prune", "prune 0", "Deleted 1000000"},
		} {
			start := time.Now()
			output, peak := runWithPeakMemory(b, user, strings.Fields(step.args)...)
			if !strings.Contains(output, step.expected) {
				b.Fatal(output)
			}
			b.ReportMetric(time.Since(start).Seconds()*1000, step.name+"-ms")
			b.ReportMetric(peak, step.name+"-MB")
		}
	}
	b.ReportMetric(0, "ns/op")
}

// BenchmarkRetroactive scans 1 GB in which every id is distinct. Short results
// make the most lines and ids for a byte, and are the harder case.
func BenchmarkRetroactive(b *testing.B) {
	for _, lines := range []int{5, 200} {
		b.Run(fmt.Sprintf("%d-line results", lines), func(b *testing.B) {
			user := harness.NewUser(b, nil)
			size, calls := writeTranscripts(b, filepath.Join(user.Home, ".claude", "projects", "shop"), lines)
			for b.Loop() {
				for prefix, flags := range map[string]string{"": "", "content-": "--include-content"} {
					start := time.Now()
					output, peak := runWithPeakMemory(b, user, strings.Fields("stats --retroactive --since 30d --json "+flags)...)
					b.ReportMetric(float64(size)/1e6/time.Since(start).Seconds(), prefix+"MB/s")
					b.ReportMetric(peak, prefix+"peak-MB")
					var summary transcript.Summary
					if err := json.Unmarshal([]byte(output), &summary); err != nil || summary.ToolCalls != calls {
						b.Fatalf("%v: expected %d calls in %s", err, calls, output)
					}
				}
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}

func writeTranscripts(b *testing.B, directory string, resultLines int) (size int64, calls int) {
	harness.BuildBinary(b, "parecode")
	read := fakes.ToolCall{
		Name: "Read", Input: `{"file_path":"/src/shop/cart/total.go"}`,
		Output: strings.Repeat("\tif err := log(\"total\", cart.Total()); err != nil {\n", resultLines),
	}
	grep := fakes.ToolCall{Name: "Bash", Input: `{"command":"grep -rn Total ."}`, Output: read.Output}
	const turns, placeholder = 200, "SESSION"
	session := fakes.Transcript{Session: placeholder, Time: time.Now()}
	for range turns {
		session.AddTurn(grep, read)
	}
	err := os.MkdirAll(directory, 0o755)
	for ; err == nil && size < 1e9; calls += 2 * turns {
		id := fmt.Sprintf("%020d", calls)
		content := strings.ReplaceAll(session.String(), placeholder, id)
		err = os.WriteFile(filepath.Join(directory, id+".jsonl"), []byte(content), 0o600)
		size += int64(len(content))
	}
	if err != nil {
		b.Fatal(err)
	}
	return size, calls
}

// runWithPeakMemory polls, since the peak that wait reports for a child
// includes the memory of the process that started it.
func runWithPeakMemory(b *testing.B, user harness.User, args ...string) (output string, peakMB float64) {
	var stdout strings.Builder
	cmd := user.NewCommand(b, "parecode", args...)
	cmd.Stdout = &stdout
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	for {
		select {
		case err := <-done:
			if err != nil {
				b.Fatal(err)
			}
			return stdout.String(), peakMB
		case <-time.After(5 * time.Millisecond):
			peakMB = max(peakMB, harness.ReadPeakMemoryMB(cmd))
		}
	}
}
