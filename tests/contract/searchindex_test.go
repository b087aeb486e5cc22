package contract

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/spf13/afero"

	"github.com/parecode/parecode/adapters/code/searchindex"
	"github.com/parecode/parecode/adapters/common/disk"
	"github.com/parecode/parecode/app/code/findsymbols"
	"github.com/parecode/parecode/app/code/searchfiles"
	"github.com/parecode/parecode/domain/code/gitindex"
	"github.com/parecode/parecode/domain/code/pattern"
	"github.com/parecode/parecode/domain/code/search"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/ports/common/commonport"
	"github.com/parecode/parecode/tests/fakes"
)

// testRacyInterval exceeds a kernel's clock tick, and lets files be indexed soon.
const testRacyInterval = 20 * time.Millisecond

var testLimits = searchindex.Limits{MinFileCount: 1, MaxBytes: 1 << 20}

func newVersionReader(t *testing.T, racyInterval time.Duration) *disk.VersionReader {
	t.Helper()
	versions := &disk.VersionReader{RacyInterval: racyInterval}
	if !versions.SupportsVersions(t.TempDir()) {
		t.Skip("the filesystem of the temporary directory has no reliable change time")
	}
	return versions
}

// indexedSearcher updates the index before each search.
type indexedSearcher struct{ *searchindex.Searcher }

// newIndexedSearcher treats no timestamp as racy, so a file must not change after a search.
func newIndexedSearcher(t *testing.T, next codeport.Searcher) indexedSearcher {
	return indexedSearcher{searchindex.New(next, disk.New(afero.NewOsFs()), newVersionReader(t, -time.Hour), testLimits)}
}

func (s indexedSearcher) Search(ctx context.Context, query search.Query) (search.ScanResult, error) {
	s.UpdateIndex(ctx, query)
	return s.Searcher.Search(ctx, query)
}

// countingSearcher counts the traversals and the listed paths that it is asked for.
type countingSearcher struct {
	codeport.Searcher
	traversalCount, pathCount atomic.Int64
}

func (s *countingSearcher) Search(ctx context.Context, query search.Query) (search.ScanResult, error) {
	if query.Paths == nil {
		s.traversalCount.Add(1)
	}
	s.pathCount.Add(int64(len(query.Paths)))
	return s.Searcher.Search(ctx, query)
}

func TestSearchIndexReadsOnlyCandidates(t *testing.T) {
	files := map[string]string{}
	for i := range 100 {
		files[fmt.Sprintf("d%d/f%d", i%5, i)] = fmt.Sprintf("some words on line %d\n", i)
	}
	files["d0/hit"] = "func ParseHeader()\n"
	forEachSearcher(t, files, func(t *testing.T, fixture searchFixture) {
		if _, ok := fixture.searcher.(indexedSearcher); !ok {
			return
		}
		next := &countingSearcher{Searcher: newWalker(fixture.fs)}
		fixture.searcher = newIndexedSearcher(t, next)
		for _, expression := range []string{"ParseHeader", "absentName|ParseHeader", "(?i)parseheader", `func \w+Header\(`} {
			counts := fixture.countMatches(t, fixture.buildQuery(".", mustCompilePattern(t, expression, pattern.Regex)))
			if pathCount := next.pathCount.Swap(0); counts["d0/hit"] != 1 || pathCount > 5 || next.traversalCount.Load() > 0 {
				t.Errorf("%s: got %v from %d paths and %d traversals", expression, counts, pathCount, next.traversalCount.Load())
			}
		}
		for _, maxBytes := range []int{1 << 10, 22 << 10} {
			limits := searchindex.Limits{MaxBytes: maxBytes}
			fixture.searcher = indexedSearcher{searchindex.New(next, disk.New(fixture.fs), newVersionReader(t, -time.Hour), limits)}
			counts := fixture.countMatches(t, fixture.buildQuery(".", mustCompilePattern(t, "ParseHeader", pattern.Regex)))
			if counts["d0/hit"] != 1 || next.traversalCount.Swap(0) != 1 {
				t.Errorf("MaxBytes %d: got %v, expected one match from a traversal", maxBytes, counts)
			}
		}
	})
}

// mutator makes random changes to a git checkout.
type mutator struct {
	*rand.Rand
	t    *testing.T
	root string
}

// mutatorWords have the same length, so that a rewrite keeps a file's size.
var mutatorWords = []string{"amberjack", "blueprint", "crosswalk", "driftwood", "evergreen", "flagstone", "goldfinch", "hailstorm"}

func (m mutator) choose(choices ...string) string { return choices[m.IntN(len(choices))] }

func (m mutator) chooseDirectory() string {
	return filepath.Join(m.root, m.choose("a", "b", "c"), m.choose("", "", "x", "y"))
}

func (m mutator) chooseFile() string {
	return filepath.Join(m.chooseDirectory(), m.choose("f.go", "g.go", "h.txt", "i.log"))
}

func (m mutator) runGit(args ...string) {
	cmd := exec.CommandContext(m.t.Context(), "git", append([]string{"-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "maintenance.auto=false"}, args...)...)
	cmd.Dir = m.root
	cmd.Env = []string{"HOME=" + m.root, "GIT_CONFIG_NOSYSTEM=1", "PATH=" + os.Getenv("PATH")}
	if output, err := cmd.CombinedOutput(); err != nil {
		m.t.Fatalf("git %q: %v: %s", args, err, output)
	}
}

func (m mutator) writeFile(path, content string) {
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		m.t.Fatal(err)
	}
}

// applyChange returns a description of the change. A rename or a removal may
// fail because its path does not exist.
func (m mutator) applyChange() string {
	path := m.chooseFile()
	content := m.choose(mutatorWords...) + "\n"
	switch roll := m.IntN(1000); {
	case roll < 450:
		m.writeFile(path, content)
		return "write " + path
	case roll < 750:
		info, err := os.Stat(path)
		m.writeFile(path, content)
		if err == nil {
			_ = os.Chtimes(path, time.Time{}, info.ModTime())
		}
		return "write with the old mtime " + path
	case roll < 780:
		m.writeFile(path, "\x00"+content[1:])
		return "write binary " + path
	case roll < 850:
		_ = os.Rename(m.chooseFile(), path)
		return "rename to " + path
	case roll < 880:
		_ = os.Remove(path)
		return "remove " + path
	case roll < 900:
		_ = os.Rename(m.chooseDirectory(), filepath.Dir(path))
		return "rename a directory"
	case roll < 910:
		_ = os.RemoveAll(filepath.Dir(path))
		return "remove the directory of " + path
	case roll < 970:
		ignorePath := filepath.Join(m.choose(m.root, filepath.Dir(path)), m.choose(".gitignore", ".gitignore", ".ignore"))
		ignorePath = m.choose(ignorePath, ignorePath, filepath.Join(m.root, ".git", "info", "exclude"))
		m.writeFile(ignorePath, m.choose("*.log", "!f.go", "f.go ", "x/   ", "     "))
		return "write " + ignorePath
	case roll < 990:
		m.writeFile(filepath.Join(m.root, ".claude", "settings.json"), m.choose(`{}`, `{"permissions":{"deny":["Read(./a/**)"]}}`, `{"permissions":{"deny":["Read(g.go)"]}}`))
		return "change the deny rules"
	case roll < 994:
		m.runGit("add", "--force", "--all")
		return "git add"
	default:
		m.runGit("checkout", "--quiet", "--force", m.choose("first", "second"))
		return "git checkout"
	}
}

func TestSearchIndexEqualsFreshScanAfterEachChange(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	changeCount := 10_000
	if testing.Short() || isRaceEnabled() {
		changeCount = 1000
	}
	const seedCount = 4
	for seed := range uint64(seedCount) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			compareAfterChanges(t, seed, changeCount/seedCount)
		})
	}
}

// compareAfterChanges compares the cached search and source file with fresh ones after each change.
func compareAfterChanges(t *testing.T, seed uint64, changeCount int) {
	versions := newVersionReader(t, testRacyInterval)
	m := mutator{Rand: rand.New(rand.NewPCG(seed, 0)), t: t, root: newTempDirectory(t)}
	m.runGit("init", "--quiet")
	for _, tag := range []string{"first", "second"} {
		for range 20 {
			m.writeFile(m.chooseFile(), m.choose(mutatorWords...)+"\n")
		}
		m.runGit("add", "--all")
		m.runGit("commit", "--quiet", "--message", tag)
		m.runGit("tag", tag)
	}

	files := disk.New(afero.NewOsFs())
	plainScans := &countingSearcher{Searcher: newWalker(afero.NewOsFs())}
	index := searchindex.New(plainScans, files, versions, testLimits)
	var maintenance sync.WaitGroup
	maintenance.Go(func() { index.MaintainIndexes(t.Context()) })
	t.Cleanup(maintenance.Wait)
	fresh := searchfiles.Service{Files: files, Searcher: plainScans.Searcher}
	cached := searchfiles.Service{Files: files, Searcher: index, GitIndexes: commonport.NewFileCache[[]gitindex.Entry](versions, 1<<20)}
	freshSymbols := findsymbols.Indexer{Files: files}
	cachedSymbols := findsymbols.Indexer{Files: files, Cache: commonport.NewFileCache[*symbol.File](versions, 16<<10)}

	for step := range changeCount {
		change := m.applyChange()
		ws := fakes.OpenWorkspace(files, m.root)
		word := m.choose(mutatorWords...)
		p := mustCompilePattern(t, m.choose(word, "(?i)"+word, word+"|"+m.choose(mutatorWords...), word[1:5]+".*"), pattern.Regex)
		if m.IntN(10) == 0 {
			p = nil
		}
		target := m.choose(".", ".", ".", ".", "a", "*.go", "!x")
		runSearch := func(service searchfiles.Service) []any {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			if step%4 == 0 && p != nil {
				found, err := service.FindFiles(ctx, ws, target, p)
				return []any{found, err}
			}
			paths, unreadableNames, err := service.LocateFiles(ctx, ws, []string{target}, p)
			return []any{paths, unreadableNames, err}
		}
		if actual, expected := runSearch(cached), runSearch(fresh); !reflect.DeepEqual(actual, expected) {
			t.Fatalf("step %d, %s: search of %s gave %v, expected %v", step, change, target, actual, expected)
		}
		path := m.chooseFile()
		readSource := func(indexer findsymbols.Indexer) string {
			file, err := indexer.OpenIndex(ws).ReadFile(path)
			if err != nil {
				return err.Error()
			}
			return string(file.Content)
		}
		if actual, expected := readSource(cachedSymbols), readSource(freshSymbols); actual != expected {
			t.Fatalf("step %d, %s: %s has %q, expected %q", step, change, path, actual, expected)
		}
	}
	if traversalCount := plainScans.traversalCount.Load(); traversalCount > int64(changeCount/2) {
		t.Errorf("%d of %d searches did not use the index", traversalCount, changeCount)
	}
}

func isRaceEnabled() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
