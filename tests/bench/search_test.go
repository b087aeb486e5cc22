package bench

import (
	"encoding/json"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/parecode/parecode/tests/harness"
)

func newGoSourceUser(b *testing.B) harness.User {
	b.Helper()
	harness.RunOrSkip(b, "rg", "--version")
	user := harness.NewUser(b, nil)
	user.Dir = harness.FindGoSource(b)
	return user
}

func buildPatternFlags(patterns []string) (flags []string) {
	for _, pattern := range patterns {
		flags = append(flags, "-e", pattern)
	}
	return flags
}

func buildSearchArguments(patterns ...string) string {
	arguments, _ := json.Marshal(map[string][]string{"pattern": patterns})
	return string(arguments)
}

// newDrainingRunner returns a function that runs a command and discards its output through a pipe. Ripgrep skips work
// when it writes to the null device.
func newDrainingRunner(b *testing.B, user harness.User, program string, args ...string) func() {
	return func() {
		cmd := user.NewCommand(b, program, args...)
		cmd.Stdout = struct{ io.Writer }{io.Discard}
		if err := cmd.Run(); err != nil {
			b.Fatalf("%s %q: %v", program, args, err)
		}
	}
}

// BenchmarkSearch times searches of Go's source beside `rg -n`: over MCP, from
// the CLI, and over MCP with no rg on PATH.
func BenchmarkSearch(b *testing.B) {
	user := newGoSourceUser(b)
	withoutRipgrep := user
	withoutRipgrep.Env = []string{"PATH="}
	server := user.StartMCPServer(b, "parecode")
	walker := withoutRipgrep.StartMCPServer(b, "parecode")
	for _, testCase := range []struct {
		name, directory string
		patterns        []string
	}{
		{"rare", ".", []string{"ErrAbortHandler"}},
		{"five", ".", []string{"ErrAbortHandler", "MaxHeaderBytes", "sendAlertLocked", "bodyAllowedForStatus", "ParseMultipartForm"}},
		{"broad", ".", []string{"return nil"}},
		{"regex", ".", []string{`func \(\w+ \*Server\) \w+Conn`}},
		{"any-case", ".", []string{"(?i)keepalive"}},
		{"one-package", "net/http", []string{"ErrAbortHandler"}},
		{"no-literal", ".", []string{`[A-Z]{5}\d{5}`}},
	} {
		b.Run(testCase.name, func(b *testing.B) {
			arguments := strings.Replace(buildSearchArguments(testCase.patterns...), "{", `{"paths":"`+testCase.directory+`",`, 1)
			flags := append(buildPatternFlags(testCase.patterns), testCase.directory)
			ms := harness.MeasureMedians(11,
				newDrainingRunner(b, user, "rg", append(flags, "-n")...),
				func() { server.MustCallTool(b, "ParecodeSearch", arguments) },
				newDrainingRunner(b, user, "parecode", append([]string{"search"}, flags...)...),
				func() { walker.MustCallTool(b, "ParecodeSearch", arguments) },
			)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ms[0], "rg-ms")
			b.ReportMetric(ms[1]/ms[0], "mcp/rg")
			b.ReportMetric(ms[2]/ms[0], "cli/rg")
			b.ReportMetric(ms[3]/ms[0], "walker/rg")
			b.ReportMetric(max(harness.ReadPeakMemoryMB(server.Cmd), harness.ReadPeakMemoryMB(walker.Cmd)), "peak-MB")
		})
	}
}

// BenchmarkSearchLongLine times unions of patterns on a minified line of 2 MB,
// beside the sum of their parts and the same union on a line ten times as long.
func BenchmarkSearchLongLine(b *testing.B) {
	const unit, unitCount = "function a(){return 1};", 90_000
	user := harness.NewUser(b, map[string]string{"short/a.js": strings.Repeat(unit, unitCount), "long/a.js": strings.Repeat(unit, 10*unitCount)})
	server := user.StartMCPServer(b, "parecode")
	newSearch := func(directory string, patterns ...string) func() {
		arguments, _ := json.Marshal(map[string][]string{"pattern": patterns, "paths": {directory}})
		return func() { server.MustCallTool(b, "ParecodeSearch", string(arguments)) }
	}
	for name, parts := range map[string][]string{
		"absent-suffix": {"function.*handleSubmit", "return"},
		"literals":      {"function", "return"},
		"overlapping":   {"n .*;", "return"},
		"classes":       {`\w+\(.*\d\d`, `\d\}`},
	} {
		b.Run(name, func(b *testing.B) {
			ms := harness.MeasureMedians(5,
				newSearch("short", parts[0]), newSearch("short", parts[1]),
				newSearch("short", parts...), newSearch("short", strings.Join(parts, "|")), newSearch("long", parts...),
			)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ms[2], "list-ms")
			b.ReportMetric(ms[2]/(ms[0]+ms[1]), "list/parts")
			b.ReportMetric(ms[3]/(ms[0]+ms[1]), "pipe/parts")
			b.ReportMetric(ms[4]/ms[2], "long/short")
		})
	}
}

// BenchmarkExpand times reads of Go's source.
func BenchmarkExpand(b *testing.B) {
	user := newGoSourceUser(b)
	server := user.StartMCPServer(b, "parecode")
	for _, testCase := range []struct{ name, target string }{
		{"lines", "net/http/server.go:100-140"},
		{"name-in-file", "net/http/server.go#Server.Shutdown"},
		{"outline", "net/http/server.go"},
		{"rare-name-anywhere", "#Server.closeIdleConns"},
		{"common-name-anywhere", "#Server.Close"},
	} {
		b.Run(testCase.name, func(b *testing.B) {
			ms := harness.MeasureMedians(11,
				func() { server.MustCallTool(b, "ParecodeExpand", `{"ranges":"`+testCase.target+`"}`) },
				newDrainingRunner(b, user, "parecode", "expand", testCase.target),
			)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ms[0], "mcp-ms")
			b.ReportMetric(ms[1], "cli-ms")
		})
	}
}

// BenchmarkBudget runs broad searches of Go's source, and reports the largest
// reply and the worst estimate. It fails if a total is not ripgrep's.
func BenchmarkBudget(b *testing.B) {
	user := newGoSourceUser(b)
	server := user.StartMCPServer(b, "parecode")
	firstLine := regexp.MustCompile(`\A(\d+) matche?s? in (\d+) files? ~(\d+)t`)
	maxTokenCount := 0
	maxEstimateError := 0.0
	for _, pattern := range []string{
		"e", "err", "return nil", "TODO", `0x[0-9a-f]{16}`, `\p{Han}`, `\p{Cyrillic}+`, "MaxHeaderBytes", "BEGIN CERTIFICATE", "sync.Pool",
		`[A-Za-z0-9+/]{70}==`, "VPXOR", `"Seed"`, "Deprecated:", "func Fuzz", "time.AfterFunc", "😀", "NewRequestWithContext",
	} {
		reply := server.MustCallTool(b, "ParecodeSearch", buildSearchArguments(pattern))
		matchCount := 0
		fileCount := 0
		for count := range strings.FieldsSeq(user.Run(b, "", "rg", "--hidden", "--no-mmap", "--count-matches", "--no-filename", "-e", pattern, ".").Stdout) {
			n, _ := strconv.Atoi(count)
			matchCount += n
			fileCount++
		}
		if matchCount == 0 {
			continue
		}
		summary := firstLine.FindStringSubmatch(reply)
		if summary == nil || summary[1] != strconv.Itoa(matchCount) || summary[2] != strconv.Itoa(fileCount) {
			b.Fatalf("%s: ripgrep has %d matches in %d files, but the reply starts %.60q", pattern, matchCount, fileCount, reply)
		}
		estimate, _ := strconv.ParseFloat(summary[3], 64)
		tokenCount := harness.CountTokens(b, reply)
		maxTokenCount = max(maxTokenCount, tokenCount)
		maxEstimateError = max(maxEstimateError, math.Abs(estimate/float64(tokenCount)-1))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(maxTokenCount), "most-tokens")
	b.ReportMetric(100*maxEstimateError, "worst-estimate-%")
}
