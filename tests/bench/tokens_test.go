package bench

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/parecode/parecode/domain/common/tokens"
	"github.com/parecode/parecode/tests/harness"
)

// BenchmarkTokenEstimate compares the estimate with o200k's token count, on
// replies built from the start of each file in Go's source tree or in the
// directories of $CORPUS.
func BenchmarkTokenEstimate(b *testing.B) {
	const filesPerKind, replyBytes = 100, 12_000
	ratios := map[string][]float64{}
	recordRatio := func(kind, text string) {
		var reply strings.Builder
		for i, line := range strings.Split(strings.ToValidUTF8(text[:min(len(text), replyBytes)], ""), "\n") {
			fmt.Fprintf(&reply, "%d:%s\n", i+1, line)
		}
		ratios[kind] = append(ratios[kind], float64(tokens.Estimate(reply.String()))/float64(harness.CountTokens(b, reply.String())))
	}
	for kind, paths := range listCorpusFiles(b) {
		step := len(paths)/filesPerKind + 1
		for i := 0; i < len(paths); i += step {
			switch body := readTextFile(b, paths[i]); {
			case len(body) < 500:
			case kind == ".png":
				recordRatio("base64", base64.StdEncoding.EncodeToString(body))
				recordRatio("hex", hex.EncodeToString(body))
			case !slices.Contains([]string{".go", ".s", ".md", ".txt", ".html", ".json", ".js", ".ts", ".py", ".java", ".rs", ".c"}, kind):
			case utf8.RuneCount(body) < len(body)*9/10:
				recordRatio("not ASCII", string(body))
			case strings.Contains(paths[i], ".min."):
				recordRatio("minified", string(body))
			default:
				recordRatio(kind, string(body))
			}
		}
	}
	fmt.Println("\nestimate / count  replies  lowest  median  highest")
	for _, kind := range slices.Sorted(maps.Keys(ratios)) {
		r := slices.Sorted(slices.Values(ratios[kind]))
		fmt.Printf("%-17s %7d %7.3f %7.3f %8.3f\n", kind, len(r), r[0], r[len(r)/2], r[len(r)-1])
	}
	b.ReportMetric(0, "ns/op")
}

// listCorpusFiles lists, by extension, the files in Go's tree or in the directories of $CORPUS.
func listCorpusFiles(b *testing.B) map[string][]string {
	b.Helper()
	paths := map[string][]string{}
	for _, root := range filepath.SplitList(cmp.Or(os.Getenv("CORPUS"), filepath.Dir(harness.FindGoSource(b)))) {
		err := filepath.WalkDir(root+"/", func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				paths[filepath.Ext(path)] = append(paths[filepath.Ext(path)], path)
			}
			return err
		})
		if err != nil {
			b.Fatal(err)
		}
	}
	return paths
}
