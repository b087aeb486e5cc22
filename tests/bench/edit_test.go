package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/parecode/parecode/tests/harness"
)

type editArguments = map[string]any

func formatDryRun(edits ...editArguments) string {
	raw, _ := json.Marshal(editArguments{"edits": edits, "dryRun": true})
	return string(raw)
}

// BenchmarkEditMiss times the rejection of 40 re-indented lines with one word
// changed, over MCP, and compares it with the startup time of Node.js.
func BenchmarkEditMiss(b *testing.B) {
	for _, file := range []struct {
		name   string
		copies int
	}{{"net/http/server.go", 1}, {"cmd/compile/internal/ssa/rewriteAMD64.go", 1}, {"cmd/compile/internal/ssa/rewriteAMD64.go", 5}} {
		b.Run(fmt.Sprintf("%s_x%d", filepath.Base(file.name), file.copies), func(b *testing.B) {
			source := bytes.Repeat(readTextFile(b, filepath.Join(harness.FindGoSource(b), file.name)), file.copies)
			lines := strings.Split(string(source), "\n")
			oldLines := lines[len(lines)*3/4:][:40]
			oldLines[20] += " // not there"
			old := strings.ReplaceAll(strings.Join(oldLines, "\n"), "\t", "    ")
			call := formatDryRun(editArguments{"file": "f.go", "oldString": old, "newString": "", "fuzzy": "aggressive"})
			user := harness.NewUser(b, map[string]string{"f.go": string(source)})
			server := user.StartMCPServer(b, "parecode")
			_, err := exec.LookPath("node")
			callFailingEdit := func() {
				if reply := server.CallTool(b, "ParecodeEdit", call); !reply.IsError || !strings.Contains(reply.Text, "Nearest") {
					b.Fatal(reply.Text)
				}
			}
			startNode := func() {
				if err == nil {
					user.MustRun(b, "node", "-e", "0")
				}
			}
			for b.Loop() {
				ms := harness.MeasureMedians(15, callFailingEdit, startNode)
				b.ReportMetric(ms[0], "ms/miss")
				if err == nil {
					b.ReportMetric(ms[0]/ms[1], "x-node-start")
				}
			}
			b.ReportMetric(float64(len(source))/1e6, "MB")
			b.ReportMetric(0, "ns/op")
		})
	}
}

// BenchmarkEditTooLarge times the rejection of a 200 MB file.
func BenchmarkEditTooLarge(b *testing.B) {
	user := harness.NewUser(b, map[string]string{"f": ""})
	if err := os.Truncate(filepath.Join(user.Dir, "f"), 200e6); err != nil {
		b.Fatal(err)
	}
	server := user.StartMCPServer(b, "parecode")
	for b.Loop() {
		if reply := server.CallTool(b, "ParecodeEdit", `{"edits":[{"file":"f","oldString":"a","newString":"b"}]}`); !strings.Contains(reply.Text, "limit") {
			b.Fatal(reply.Text)
		}
	}
	b.ReportMetric(harness.ReadPeakMemoryMB(server.Cmd), "peak-MB")
}

// editWorkload returns the files and the edits of a workload of size n.
type editWorkload func(n int) (files map[string]string, edits []editArguments)

func newPerLineWorkload(edit func(key string, line int) editArguments) editWorkload {
	return func(n int) (_ map[string]string, edits []editArguments) {
		var body strings.Builder
		for i := range n {
			key := fmt.Sprint("key", i)
			fmt.Fprintf(&body, "\t%s = old\n%s", key, strings.Repeat("\tsome other = line\n", 9))
			edits = append(edits, edit(key, i*10+1))
		}
		return map[string]string{"f": body.String()}, edits
	}
}

func buildRenameEdits(file string, count int) []editArguments {
	return []editArguments{{"file": file, "oldString": "old", "newString": "renamed", "match": "word", "count": count}}
}

func newSingleFileRenameWorkload(piece string) editWorkload {
	return func(n int) (map[string]string, []editArguments) {
		return map[string]string{"f": strings.Repeat(piece, n*10)}, buildRenameEdits("f", n*10)
	}
}

func buildTreeRenameWorkload(n int) (map[string]string, []editArguments) {
	files := map[string]string{}
	for i := range n {
		files[fmt.Sprintf("d%d/f%d.go", i%100, i)] = "package a\n\nfunc old() {\n" + strings.Repeat("\tcall(some, other) // and a comment\n", 80) + "}\n"
	}
	return files, buildRenameEdits(".", n)
}

// BenchmarkEditGrowth times a dry run at one size and at a tenth of that size.
// For linear time, the ratio is about 10.
func BenchmarkEditGrowth(b *testing.B) {
	for _, workload := range []struct {
		name string
		make editWorkload
	}{
		{"10,000_loose_edits", newPerLineWorkload(func(key string, _ int) editArguments {
			return editArguments{"file": "f", "oldString": "  " + key + " = old\n", "newString": "  new\n"}
		})},
		{"10,000_line_edits", newPerLineWorkload(func(key string, line int) editArguments {
			return editArguments{"file": "f", "replaceLines": line, "expect": key + " = old", "content": "new"}
		})},
		{"10,000_renames", newPerLineWorkload(func(key string, _ int) editArguments {
			return editArguments{"file": "f", "oldString": key, "newString": "new", "match": "word", "count": 1}
		})},
		{"100,000_replacements", newSingleFileRenameWorkload("an old line\r\nand another\r\n")},
		{"10_MB_line", newSingleFileRenameWorkload("old" + strings.Repeat(" ", 97))},
		{"1,500,000_regex_matches", func(n int) (map[string]string, []editArguments) {
			return map[string]string{"f": strings.Repeat("k=1 ab\n", n*150)},
				[]editArguments{{"file": "f", "oldString": `(\w)=(\d)`, "newString": "$2=$1", "match": "regex", "count": n * 150}}
		}},
		{"10,000_files", buildTreeRenameWorkload},
	} {
		b.Run(workload.name, func(b *testing.B) {
			run := func(n int) (elapsed time.Duration, peakMB float64) {
				files, edits := workload.make(n)
				server := harness.NewUser(b, files).StartMCPServer(b, "parecode")
				call := formatDryRun(edits...)
				start := time.Now()
				server.MustCallTool(b, "ParecodeEdit", call)
				return time.Since(start), harness.ReadPeakMemoryMB(server.Cmd)
			}
			for b.Loop() {
				small, _ := run(1000)
				large, peakMB := run(10_000)
				b.ReportMetric(large.Seconds()*1000, "ms/call")
				b.ReportMetric(large.Seconds()/small.Seconds(), "x-a-tenth")
				b.ReportMetric(peakMB, "peak-MB")
				b.ReportMetric(0, "ns/op")
			}
		})
	}
}
