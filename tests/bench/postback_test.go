package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/parecode/parecode/tests/fakes"
	"github.com/parecode/parecode/tests/harness"
)

// BenchmarkPostBack publishes new changes to 20 files, alternating with the two
// git commands that give the same facts.
func BenchmarkPostBack(b *testing.B) {
	for _, files := range []int{1000, 50_000} {
		b.Run(fmt.Sprint(files, "files"), func(b *testing.B) {
			user := harness.NewUser(b, nil)
			tree := fakes.NewWorktree(b)
			user.Dir = tree.Root()
			user.StartTrackerServer(b).PostEvent(b, "shop", `{"message":"out of stock"}`)
			name := func(i int) string { return fmt.Sprintf("team%d/part%d/file%d.go", i/2000, i/20, i) }
			source := strings.Repeat("// A line of source.\n", 100)
			for i := range files {
				tree.WriteFile(name(i), source)
			}
			// Git rereads the files that are as new as its index.
			time.Sleep(time.Second)
			tree.CommitAll()

			server := user.StartMCPServer(b, "parsemend")
			round := 0
			for b.Loop() {
				ms := harness.MeasureMedians(5, func() {
					round++
					for i := 0; i < files; i += files / 20 {
						tree.WriteFile(name(i), fmt.Sprintln(source, round))
					}
					tree.RunGit("diff", "HEAD")
					tree.RunGit("ls-files", "--others", "--exclude-standard")
				}, func() {
					if reply := server.MustCallTool(b, "post_back", `{"issue":"shop-1"}`); !strings.Contains(reply, "Published") || !strings.Contains(reply, "20 files") {
						b.Fatal(reply)
					}
				})
				b.ReportMetric(ms[1], "post_back-ms")
				b.ReportMetric(ms[1]/ms[0], "post_back/git")
				b.ReportMetric(harness.ReadPeakMemoryMB(server.Cmd), "server-MB")
				b.ReportMetric(0, "ns/op")
			}
		})
	}
}
