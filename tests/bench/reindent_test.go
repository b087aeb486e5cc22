package bench

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/parecode/parecode/domain/code/fuzzy"
	"github.com/parecode/parecode/tests/harness"
)

// indentStyle is one kind of indentation mistake that models make.
type indentStyle struct {
	name string
	// step is one level of indentation, or "" for the file's own.
	step string
	// dedent removes the indentation common to all lines, and trimFirstLine that of the first line.
	dedent, trimFirstLine bool
}

func (style indentStyle) formatLines(lines []string, fileStep string, commonDepth int) string {
	var b strings.Builder
	for i, line := range lines {
		depth := getIndentDepth(line, fileStep)
		line = line[depth*len(fileStep):]
		switch {
		case style.trimFirstLine && i == 0:
			depth = 0
		case style.dedent:
			depth = max(depth-commonDepth, 0)
		}
		if style.step == "" {
			style.step = fileStep
		}
		b.WriteString(strings.Repeat(style.step, depth) + line)
	}
	return strings.TrimSuffix(b.String(), "\n")
}

func getIndentDepth(line, step string) int {
	return (len(line) - len(strings.TrimLeft(line, step[:1]))) / len(step)
}

// BenchmarkEditReindent deletes a few lines from real source files, restores them
// with a wrongly indented edit, and counts the files that are restored byte for byte.
func BenchmarkEditReindent(b *testing.B) {
	for _, corpus := range []struct{ name, glob, step, otherStep string }{
		{"Go", filepath.Join(harness.FindGoSource(b), "*", "*", "*.go"), "\t", "    "},
		{"Python", "/usr/lib/python3*/*.py", "    ", "\t"},
	} {
		paths, _ := filepath.Glob(corpus.glob)
		for _, style := range []indentStyle{
			{name: "other_character", step: corpus.otherStep},
			{name: "two_spaces", step: "  "},
			{name: "flush_left", dedent: true},
			{name: "flush_left_other_character", step: corpus.otherStep, dedent: true},
			{name: "from_first_word_other_character", step: corpus.otherStep, trimFirstLine: true},
		} {
			b.Run(corpus.name+"/"+style.name, func(b *testing.B) {
				if len(paths) == 0 {
					b.Skip("no files match ", corpus.glob)
				}
				attemptCount := 0
				restoredCount := 0
				for b.Loop() {
					random := rand.New(rand.NewPCG(1, 2))
					for range 3000 {
						source, _ := os.ReadFile(paths[random.IntN(len(paths))])
						if actual, ok := deleteAndRestoreLines(random, string(source), corpus.step, style); ok {
							attemptCount++
							if actual == string(source) {
								restoredCount++
							}
						}
					}
				}
				b.ReportMetric(float64(attemptCount/b.N), "edits")
				b.ReportMetric(100*float64(restoredCount)/float64(attemptCount), "%-same-bytes")
				b.ReportMetric(0, "ns/op")
			})
		}
	}
}

// deleteAndRestoreLines returns source after both steps. ok is false unless the
// edit has exactly one match, and it is inexact.
func deleteAndRestoreLines(random *rand.Rand, source, step string, style indentStyle) (_ string, ok bool) {
	lines := slices.Collect(strings.Lines(source))
	size := 3 + random.IntN(12)
	if len(lines) <= size || len(lines) > 5000 {
		return "", false
	}
	first := random.IntN(len(lines) - size)
	block := lines[first : first+size]
	commonDepth := 99
	for _, line := range block {
		if line != "\n" {
			commonDepth = min(commonDepth, getIndentDepth(line, step))
		}
	}
	deleteIndex := 1 + random.IntN(size-1)
	kept := slices.Delete(slices.Clone(block), deleteIndex, deleteIndex+1+random.IntN(size-deleteIndex))
	before := strings.Join(slices.Concat(lines[:first], kept, lines[first+size:]), "")
	old := style.formatLines(kept, step, commonDepth)
	text := fuzzy.New([]byte(before))
	found := slices.Collect(text.FindMatches(old, fuzzy.Whitespace))
	if len(found) != 1 || found[0].Tolerance == fuzzy.Exact || block[0] == "\n" {
		return "", false
	}
	m := found[0]
	return before[:m.Start] + text.AdaptReplacement(m, old, style.formatLines(block, step, commonDepth)) + before[m.End:], true
}
