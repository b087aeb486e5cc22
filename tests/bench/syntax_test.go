package bench

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/parecode/parecode/adapters/code/syntax"
	"github.com/parecode/parecode/domain/code/edit"
	"github.com/parecode/parecode/tests/harness"
)

// BenchmarkSyntaxGate checks the files in Go's tree, or in the directories of
// $CORPUS. With -v it prints each syntax error, to verify with another parser.
func BenchmarkSyntaxGate(b *testing.B) {
	paths := listCorpusFiles(b)
	fmt.Println("\nformat  files  refused  MB/s")
	for format := range strings.FieldsSeq(".go .json .js .ts .tsx .yaml .yml .toml .sh .bash") {
		var totalBytes, refusedCount int
		var elapsed time.Duration
		for _, path := range paths[format] {
			body := readTextFile(b, path)
			start := time.Now()
			err := syntax.New().CheckSyntax(b.Context(), path, body)
			elapsed += time.Since(start)
			totalBytes += len(body)
			if !errors.As(err, new(*edit.SyntaxError)) {
				continue
			}
			refusedCount++
			if testing.Verbose() {
				fmt.Printf("%s:%v\n", path, err)
			}
		}
		if totalBytes > 0 {
			fmt.Printf("%-6s %6d %8d %5.0f\n", format, len(paths[format]), refusedCount, float64(totalBytes)/1e6/elapsed.Seconds())
		}
	}
	b.ReportMetric(0, "ns/op")
}

// BenchmarkSyntaxGateLatency times the dry run of an edit of 500 lines, with
// and without the syntax check. A TypeScript file goes to the worker, which the CLI
// starts each time and a server only once.
func BenchmarkSyntaxGateLatency(b *testing.B) {
	user := harness.NewUser(b, map[string]string{
		"a.go": "package old\n" + strings.Repeat("func _(a, b int) int {\n\tc := g(a, 1)\n\treturn c + b\n}\n", 125),
		"a.ts": "// old\n" + strings.Repeat("function f(a: number, b: number) {\n  const c = g(a, 1)\n  return c + b\n}\n", 125),
	})
	server := user.StartMCPServer(b, "parecode")
	fmt.Println("\nfile  interface  gate medians no gate medians")
	for _, file := range []string{"a.go", "a.ts"} {
		for _, transport := range []string{"MCP", "CLI"} {
			newEditCall := func(force bool) func() {
				arguments := fmt.Sprintf(`{"dryRun":true,"force":%t,"edits":[{"file":%q,"oldString":"old","newString":"new"}]}`, force, file)
				return func() {
					if transport == "MCP" {
						server.MustCallTool(b, "ParecodeEdit", arguments)
					} else if result := user.Run(b, arguments, "parecode", "edit"); result.ExitCode != 0 {
						b.Fatal(result)
					}
				}
			}
			medians := harness.MeasureMedians(31, newEditCall(false), newEditCall(true))
			fmt.Printf("%-5s %-10s %7.2f %10.2f\n", file, transport, medians[0], medians[1])
		}
	}
	b.ReportMetric(0, "ns/op")
}
