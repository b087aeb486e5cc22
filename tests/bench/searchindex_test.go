package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/parecode/parecode/tests/harness"
)

// speedCase is a tool call, and the patterns with which `rg -n` answers the same question.
type speedCase struct {
	name, tool, arguments string
	patterns              []string
}

func newSearchCase(name string, patterns ...string) speedCase {
	return speedCase{name, "ParecodeSearch", buildSearchArguments(patterns...), patterns}
}

// BenchmarkSearchIndex compares one server with ripgrep on Go's source and on the
// Linux source tree that PARECODE_LINUX_SOURCE names. It needs Linux's /proc.
func BenchmarkSearchIndex(b *testing.B) {
	b.Run("go", func(b *testing.B) {
		runSpeedCases(b, newGoSourceUser(b), 9, []speedCase{
			newSearchCase("rare", "ErrAbortHandler"),
			newSearchCase("five", "ErrAbortHandler", "MaxHeaderBytes", "sendAlertLocked", "bodyAllowedForStatus", "ParseMultipartForm"),
			newSearchCase("any-case", "(?i)maxheaderbytes"),
			{"name", "ParecodeExpand", `{"ranges":"#closeIdleConns"}`, []string{"closeIdleConns"}},
			newSearchCase("regex", `func \(\w+ \*Server\) \w+Conn`),
			newSearchCase("broad", "return nil"),
		})
	})
	b.Run("linux", func(b *testing.B) {
		user := newGoSourceUser(b)
		user.Dir = os.Getenv("PARECODE_LINUX_SOURCE")
		if user.Dir == "" {
			b.Skip("PARECODE_LINUX_SOURCE is not set")
		}
		runSpeedCases(b, user, 5, []speedCase{newSearchCase("rare", "tcp_rack_mark_lost")})
	})
}

// runSpeedCases measures the first case in new servers, then every case in one
// server that has built its index.
func runSpeedCases(b *testing.B, user harness.User, roundCount int, cases []speedCase) {
	b.Run("first", func(b *testing.B) {
		compareWithRipgrep(b, user, roundCount, cases[0], func() (harness.MCPServer, func()) {
			server := user.StartMCPServer(b, "parecode")
			return server, func() { _ = server.Session.Close() }
		})
	})
	server := user.StartMCPServer(b, "parecode")
	server.MustCallTool(b, cases[0].tool, cases[0].arguments)
	buildTime := waitUntilIdle(b, server)
	for _, testCase := range cases {
		b.Run(testCase.name, func(b *testing.B) {
			compareWithRipgrep(b, user, roundCount, testCase, func() (harness.MCPServer, func()) { return server, func() {} })
			b.ReportMetric(harness.ReadPeakMemoryMB(server.Cmd), "peak-MB")
			b.ReportMetric(buildTime.Seconds(), "build-cpu-s")
		})
	}
}

// compareWithRipgrep alternates between rg and a call, and reports the median
// ratio of their elapsed times and the ratio of their total CPU times.
func compareWithRipgrep(b *testing.B, user harness.User, roundCount int, testCase speedCase, acquireServer func() (harness.MCPServer, func())) {
	runRipgrep := newDrainingRunner(b, user, "rg", append(buildPatternFlags(testCase.patterns), "-n", ".")...)
	runRipgrep() // fills the page cache
	var ratios, ripgrepTimes []float64
	var ripgrepCPU, serverCPU time.Duration
	for range roundCount {
		// A child's time is added to its parent's when it is reaped.
		ripgrepCPU -= readChildrenCPUTime(b, os.Getpid())
		start := time.Now()
		runRipgrep()
		ripgrepTime := time.Since(start)
		ripgrepCPU += readChildrenCPUTime(b, os.Getpid())

		server, release := acquireServer()
		pid := server.Cmd.Process.Pid
		serverCPU -= readOwnCPUTime(pid) + readChildrenCPUTime(b, pid)
		start = time.Now()
		server.MustCallTool(b, testCase.tool, testCase.arguments)
		ratios = append(ratios, float64(time.Since(start))/float64(ripgrepTime))
		serverCPU += readOwnCPUTime(pid) + readChildrenCPUTime(b, pid)
		ripgrepTimes = append(ripgrepTimes, ripgrepTime.Seconds()*1000)
		release()
	}
	slices.Sort(ratios)
	slices.Sort(ripgrepTimes)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ripgrepTimes[roundCount/2], "rg-ms")
	b.ReportMetric(ratios[roundCount/2], "time/rg")
	b.ReportMetric(float64(serverCPU)/float64(ripgrepCPU), "cpu/rg")
}

// waitUntilIdle returns the CPU time that server used until its background work ended.
func waitUntilIdle(b *testing.B, server harness.MCPServer) time.Duration {
	b.Helper()
	start := readOwnCPUTime(server.Cmd.Process.Pid)
	for previous := start; ; {
		time.Sleep(500 * time.Millisecond)
		current := readOwnCPUTime(server.Cmd.Process.Pid)
		if current-previous < time.Millisecond {
			return current - start
		}
		previous = current
	}
}

// readOwnCPUTime sums the scheduler's nanosecond counts for the threads of a process.
func readOwnCPUTime(pid int) (total time.Duration) {
	paths, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	for _, path := range paths {
		content, _ := os.ReadFile(path) // a thread may have ended
		field, _, _ := strings.Cut(string(content), " ")
		nanoseconds, _ := strconv.Atoi(field)
		total += time.Duration(nanoseconds)
	}
	return total
}

// readChildrenCPUTime returns the time of the reaped children of a process, in steps of 10 ms.
func readChildrenCPUTime(b *testing.B, pid int) time.Duration {
	b.Helper()
	const userTimeIndex, systemTimeIndex = 13, 14
	content, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		b.Skip(err)
	}
	fields := strings.Fields(string(content[strings.LastIndexByte(string(content), ')')+1:]))
	userTicks, _ := strconv.Atoi(fields[userTimeIndex])
	systemTicks, _ := strconv.Atoi(fields[systemTimeIndex])
	return time.Duration(userTicks+systemTicks) * 10 * time.Millisecond
}
