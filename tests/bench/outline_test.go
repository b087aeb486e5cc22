package bench

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/tests/harness"
)

// referenceDecl is one row of the output of testdata/declarations.mjs.
type referenceDecl struct {
	name       string
	start, end int
	required   bool
}

func (reference referenceDecl) matchesDecl(d outline.Decl) bool {
	return reference.start == d.Start && reference.end == d.End &&
		(strings.HasSuffix(d.Name, reference.name) || strings.HasSuffix(d.Name, "default") || strings.Contains(d.Name, "operator"))
}

// BenchmarkOutlineAccuracy compares outlines with the list of declarations in the
// file that $DECLARATIONS names. With -v it prints each difference.
func BenchmarkOutlineAccuracy(b *testing.B) {
	list, err := os.ReadFile(os.Getenv("DECLARATIONS"))
	if err != nil {
		b.Skip("set DECLARATIONS to the output of testdata/declarations.mjs")
	}
	files := map[string][]referenceDecl{}
	for row := range strings.Lines(string(list)) {
		cells := strings.SplitN(row, "\t", 3)
		reference := referenceDecl{name: cells[1]}
		if _, err := fmt.Sscan(cells[2], &reference.start, &reference.end, &reference.required); err != nil {
			b.Fatalf("%q: %v", row, err)
		}
		files[cells[0]] = append(files[cells[0]], reference)
	}
	scores := map[string]outlineScore{}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		score := scores[filepath.Ext(path)]
		score.addFile(path, readTextFile(b, path), files[path])
		scores[filepath.Ext(path)] = score
	}
	fmt.Println("\nlanguage  files  reported  precision  required  recall  MB/s")
	for _, language := range slices.Sorted(maps.Keys(scores)) {
		s := scores[language]
		fmt.Printf("%-8s %6d %9d %9.2f%% %9d %6.2f%% %5.0f\n", language, s.files, s.reported, 100*float64(s.correct)/float64(s.reported),
			s.required, 100*float64(s.found)/float64(s.required), float64(s.bytes)/1e6/s.duration.Seconds())
	}
	b.ReportMetric(0, "ns/op")
}

type outlineScore struct {
	files, bytes, reported, correct, required, found int
	duration                                         time.Duration
}

func (s *outlineScore) addFile(path string, body []byte, expected []referenceDecl) {
	start := time.Now()
	actual := outline.Parse(path, body)
	s.duration += time.Since(start)
	s.files++
	s.bytes += len(body)
	s.reported += len(actual)
	for _, d := range actual {
		if slices.ContainsFunc(expected, func(reference referenceDecl) bool { return reference.matchesDecl(d) }) {
			s.correct++
		} else if testing.Verbose() {
			fmt.Printf("wrong %s %s %d %d\n", path, d.Name, d.Start, d.End)
		}
	}
	for _, reference := range expected {
		if !reference.required {
			continue
		}
		s.required++
		if slices.ContainsFunc(actual, reference.matchesDecl) {
			s.found++
		} else if testing.Verbose() {
			fmt.Printf("missed %s %s %d %d\n", path, reference.name, reference.start, reference.end)
		}
	}
}

// BenchmarkOutlineGo outlines a large file of Go's source.
func BenchmarkOutlineGo(b *testing.B) {
	body := readTextFile(b, filepath.Join(harness.FindGoSource(b), "net/http/server.go"))
	b.SetBytes(int64(len(body)))
	b.ReportMetric(float64(bytes.Count(body, []byte{'\n'})), "lines")
	for b.Loop() {
		outline.Parse("server.go", body)
	}
}

func readTextFile(b *testing.B, path string) []byte {
	b.Helper()
	raw, err := os.ReadFile(path)
	if err != nil {
		b.Fatal(err)
	}
	body, _ := text.Decode(raw)
	return body
}
