package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/parecode/parecode/adapters/code/gotypes"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/tests/harness"
)

// speedSymbolCount is odd, so that the median is one of the measurements.
const speedSymbolCount = 5

// BenchmarkGoSymbolSpeed reports medians over random Go symbols. Each is queried
// in a new process of parecode, and then of gopls, whose disk cache stays warm.
func BenchmarkGoSymbolSpeed(b *testing.B) {
	for _, directory := range listRepositories(b) {
		b.Run(filepath.Base(directory), func(b *testing.B) {
			r := openRepository(b, directory)
			if symbol.DetectLanguage(r.files[0].Name) != symbol.Go {
				b.Skip("not a Go repository")
			}
			home, _ := os.UserHomeDir()
			user := harness.NewUser(b, nil)
			user.Dir = directory
			user.Env = []string{"GOMODCACHE=" + gotypes.FindToolchain(home).ModuleCache, "PARECODE_LEDGER=off"}
			samples := map[string][]float64{}
			measure := func(metric string, job func()) {
				start := time.Now()
				job()
				samples[metric] = append(samples[metric], time.Since(start).Seconds()*1000)
			}
			declarations, _ := r.sampleDeclarations()
			declarations = slices.DeleteFunc(declarations, func(d symbol.Declaration) bool { return !d.IsCall })
			for _, declaration := range declarations[:min(len(declarations), speedSymbolCount)] {
				arguments := fmt.Sprintf(`{"symbol":%q}`, declaration.Selector())
				server := user.StartMCPServer(b, "parecode")
				measure("first-ms", func() { server.MustCallTool(b, "ParecodeSearch", arguments) })
				measure("repeated-ms", func() { server.MustCallTool(b, "ParecodeSearch", arguments) })
				samples["peak-MB"] = append(samples["peak-MB"], harness.ReadPeakMemoryMB(server.Cmd))
				measure("call-tree-ms", func() { user.MustRun(b, "parecode", "search", "--symbol", declaration.Selector(), "--callers", "8") })
				o := &oracle{b: b, sources: r.index, language: symbol.Go, answers: map[string][]symbol.Location{}}
				measure("gopls-ms", func() { o.findReferences(declaration.Reference) })
				o.connection.Close()
			}
			for metric, values := range samples {
				slices.Sort(values)
				b.ReportMetric(values[len(values)/2], metric)
			}
			b.ReportMetric(slices.Max(samples["peak-MB"]), "max-peak-MB")
		})
	}
}
