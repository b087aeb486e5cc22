package harness

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tiktoken-go/tokenizer"
)

var o200k = sync.OnceValues(func() (tokenizer.Codec, error) { return tokenizer.Get(tokenizer.O200kBase) })

// CountTokens counts with o200k, a public stand-in for the models' tokenizers.
func CountTokens(tb testing.TB, text string) int {
	tb.Helper()
	codec, err := o200k()
	if err != nil {
		tb.Fatal(err)
	}
	count, err := codec.Count(text)
	if err != nil {
		tb.Fatal(err)
	}
	return count
}

// MeasureMedians returns each job's median duration in milliseconds, over rounds
// runs after one warm-up. The jobs are interleaved, so that load on the machine
// affects them equally.
func MeasureMedians(rounds int, jobs ...func()) []float64 {
	times := make([][]time.Duration, len(jobs))
	for round := range rounds + 1 {
		for i, job := range jobs {
			start := time.Now()
			job()
			if round > 0 {
				times[i] = append(times[i], time.Since(start))
			}
		}
	}
	medians := make([]float64, len(jobs))
	for i := range jobs {
		slices.Sort(times[i])
		medians[i] = times[i][rounds/2].Seconds() * 1000
	}
	return medians
}

// RunOrSkip returns the trimmed stdout of program, and skips the test if it fails.
func RunOrSkip(tb testing.TB, program string, args ...string) string {
	tb.Helper()
	output, err := exec.Command(program, args...).Output()
	if err != nil {
		tb.Skipf("%s: %v", program, err)
	}
	return strings.TrimSpace(string(output))
}

// FindGoSource returns the directory GOROOT/src.
func FindGoSource(tb testing.TB) string {
	tb.Helper()
	return filepath.Join(RunOrSkip(tb, "go", "env", "GOROOT"), "src")
}
