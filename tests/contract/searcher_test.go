package contract

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rs/zerolog"
	"github.com/spf13/afero"
	"pgregory.net/rapid"

	"github.com/parecode/parecode/adapters/code/ripgrep"
	"github.com/parecode/parecode/adapters/code/walker"
	"github.com/parecode/parecode/adapters/common/disk"
	"github.com/parecode/parecode/domain/code/pattern"
	"github.com/parecode/parecode/domain/code/search"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/ports/code/codeport"
	_ "github.com/parecode/parecode/tests/seeded"
)

// failingLogWriter makes a failure of rg, which the fallback would hide, fail the test.
type failingLogWriter struct{ t *testing.T }

func (f failingLogWriter) Write(line []byte) (int, error) {
	f.t.Errorf("%s", line)
	return len(line), nil
}

func newRealRipgrep(t *testing.T) ripgrep.Searcher {
	t.Helper()
	program, err := exec.LookPath("rg")
	if err != nil {
		t.Skip("rg is not installed")
	}
	return ripgrep.Searcher{Program: program, Fallback: newWalker(afero.NewOsFs()), Log: zerolog.New(failingLogWriter{t})}
}

func newWalker(fsys afero.Fs) walker.Searcher { return walker.New(fsys, disk.New(fsys)) }

// searchFixture is a directory of files and a searcher of it.
type searchFixture struct {
	fs       afero.Fs
	root     string
	searcher codeport.Searcher
}

func forEachSearcher(t *testing.T, files map[string]string, test func(*testing.T, searchFixture)) {
	for _, name := range []string{"walker in memory", "walker", "ripgrep", "index"} {
		t.Run(name, func(t *testing.T) {
			fixture := searchFixture{fs: afero.NewOsFs(), root: newTempDirectory(t)}
			if name == "walker in memory" {
				fixture.fs = afero.NewMemMapFs()
			}
			fixture.searcher = newWalker(fixture.fs)
			if name == "ripgrep" {
				fixture.searcher = newRealRipgrep(t)
			}
			if name == "index" {
				fixture.searcher = newIndexedSearcher(t, fixture.searcher)
			}
			for file, content := range files {
				path := filepath.Join(fixture.root, file)
				if err := errors.Join(fixture.fs.MkdirAll(filepath.Dir(path), 0o755), afero.WriteFile(fixture.fs, path, []byte(content), 0o644)); err != nil {
					t.Fatal(err)
				}
			}
			test(t, fixture)
		})
	}
}

func (s searchFixture) buildQuery(directory string, p *pattern.Pattern) search.Query {
	path := filepath.Join(s.root, directory)
	rules := codeport.ReadIgnoreRules(disk.New(s.fs), path, filepath.Join(s.root, ".global"), directory != ".")
	return search.Query{Directory: path, Pattern: p, IgnoreRules: rules, IncludePath: func(string) bool { return true }}
}

func (s searchFixture) countMatches(t rapid.TB, query search.Query) map[string]int {
	t.Helper()
	scan, err := s.searcher.Search(context.Background(), query)
	if err != nil || len(scan.UnreadablePaths) > 0 {
		t.Fatalf("got %+v, %v", scan, err)
	}
	counts := map[string]int{}
	for _, count := range scan.MatchCounts {
		name, _ := workspace.MakeRelative(s.root, count.Path)
		counts[name] += count.MatchCount
	}
	return counts
}

func mustCompilePattern(t rapid.TB, expr string, mode pattern.Mode) *pattern.Pattern {
	t.Helper()
	p, err := pattern.Compile(expr, mode)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestSearcherCountsMatches(t *testing.T) {
	encodeText := func(e text.Encoding, s string) string { return string(e.Encode([]byte(s))) }
	cases := []struct {
		name, expr string
		mode       pattern.Mode
		content    string
		expected   int
	}{
		{"occurrences, not lines", "a", pattern.Regex, "a a\nb\na", 3},
		{"a leading dash", "--x", pattern.Regex, "--x\n", 1},
		{"literal metacharacters", "v[0].#&~", pattern.Literal, "v[0].#&~ v0x#&~\n", 1},
		{"words side by side", "get", pattern.Word, "get get(get) forget get_ éget\n", 3},
		{"a word with an accent", "café", pattern.Word, "café cafés\n", 1},
		{"a word that ends in punctuation", "get(", pattern.Word, "get(x) forget(x)\n", 1},
		{"a word beside Latin-1", "get", pattern.Word, "\xf1 get \xf1get\n", 2},
		{"a Unicode boundary", `\bcaf\b`, pattern.Regex, "café caf\n", 1},
		{"Unicode classes", `^\w+\s\d$`, pattern.Regex, "größe\u00a0٣\n", 1},
		{"$ before CRLF", "one$", pattern.Regex, "one\r\none\none \r\n", 2},
		{"no blank in a CRLF", `\s+$`, pattern.Regex, "a\r\nb \r\n", 1},
		{"an explicit CR", `\r$`, pattern.Regex, "a\r\nb\n", 1},
		{"blank lines", `^\s*$`, pattern.Regex, "a\r\n\r\n \nb\n", 2},
		{"across lines", `a\nb`, pattern.Regex, "a\r\nb a\nb", 2},
		{"a class stays on its line", `a[^x]b`, pattern.Regex, "a\nb a-b\n", 1},
		{"a run over Latin-1", "a.*z", pattern.Regex, "a\xf1z\n", 1},
		{"letter case", "(?i)straße k", pattern.Regex, "STRAßE K\nſtraße \u212a\n", 2},
		{"Go's own syntax", `\Qa.b\E\/x{`, pattern.Regex, "a.b/x{\n", 1},
		{"after a BOM", "^top", pattern.Regex, "\ufefftop\n", 1},
		{"UTF-16LE", "é$", pattern.Regex, encodeText(text.UTF16LE, "é\r\né\r\n"), 2},
		{"UTF-16BE", "^é", pattern.Regex, encodeText(text.UTF16BE, "é\n"), 1},
		{"binary", "a", pattern.Regex, "a\x00a\n", 0},
		{"a NUL after the first block", "a", pattern.Regex, strings.Repeat("a line\n", 100_000) + "\x00", 0},
		{"a long line", "ab", pattern.Regex, strings.Repeat("ab", 300_000), 300_000},
	}
	files := map[string]string{}
	for i, testCase := range cases {
		files[strconv.Itoa(i)+"/f"] = testCase.content
	}
	forEachSearcher(t, files, func(t *testing.T, fixture searchFixture) {
		for i, testCase := range cases {
			directory := strconv.Itoa(i)
			if actual := fixture.countMatches(t, fixture.buildQuery(directory, mustCompilePattern(t, testCase.expr, testCase.mode)))[directory+"/f"]; actual != testCase.expected {
				t.Errorf("%s: %d matches, expected %d", testCase.name, actual, testCase.expected)
			}
		}
	})
}

func TestSearcherAppliesIgnoreRules(t *testing.T) {
	// Files that must be found contain "yes", and the others "no".
	cases := []struct {
		name, start string
		files       map[string]string
	}{
		{"hidden files but not git's", ".", map[string]string{".ci/a": "yes", ".git/a": "no", "sub/.git": "no", ".claude/worktrees/w/a": "no", ".claude/a": "yes"}},
		{"other version control systems", ".", map[string]string{".hg/a": "no", "sub/.svn/a": "no", ".jj/a": "no", ".hgignore": "yes"}},
		{"odd names", ".", map[string]string{"-": "yes", "a\nb": "yes", "[id]/é: x": "yes"}},
		{"outside a repository", ".", map[string]string{".gitignore": "out/\n*.log\n!keep.log\n", "out/a": "no", "sub/a.log": "no", "keep.log": "yes", "sub/out": "yes"}},
		{"nested rules", ".", map[string]string{".git/HEAD": "", ".gitignore": "*.x\n", "sub/.gitignore": "!*.x\n/top\n", "a.x": "no", "sub/a.x": "yes", "sub/top": "no", "sub/b/top": "yes"}},
		{"every kind of file", ".", map[string]string{".git/info/exclude": "a\n", ".global": "b\n", ".ignore": "c\n!e\n", ".rgignore": "d\n", ".gitignore": "e\n", "a": "no", "b": "no", "c": "no", "d": "no", "e": "yes"}},
		{"as Windows saves them", ".", map[string]string{".gitignore": "\ufeffa\r\nb\r\n", "a": "no", "b": "no", "c": "yes"}},
		{"CRLF", ".", map[string]string{".gitignore": "a/\r\nb\r\n", "a/x": "no", "b": "no", "c": "yes"}},
		{"braces and a last tab", ".", map[string]string{"sub/.gitignore": "*.{js,map}\nb\t\n", "sub/a.js": "no", "sub/a.map": "no", "sub/b": "no", "sub/a.ts": "yes"}},
		{"a comment in Latin-1", ".", map[string]string{".gitignore": "# caf\xe9\na\n", "a": "no", "b": "yes"}},
		{"a named class", ".", map[string]string{".gitignore": "[[:digit:]]\n", "7": "no", "a": "yes"}},
		{"an invalid rule in an ancestor", "src", map[string]string{".gitignore": "[z-a]\na\n", "src/a": "no", "src/b": "yes"}},
		{"a repository in another", ".", map[string]string{".git/HEAD": "", ".gitignore": "a\n", "repo/.git/HEAD": "", "repo/a": "yes"}},
		{"a worktree's shared rules", "w", map[string]string{"main/.git/info/exclude": "a\n", "main/.git/worktrees/w/commondir": "../..\n", "w/.git": "gitdir: ../main/.git/worktrees/w\n", "w/a": "no", "w/b": "yes"}},
		{"a directory that ignores its own contents", ".", map[string]string{".venv/.gitignore": "*\n", ".venv/lib/a": "no", "b": "yes"}},
		{"the same when named", ".venv", map[string]string{".venv/.gitignore": "*\n", ".venv/lib/a": "yes"}},
		{"rules from above", "src", map[string]string{".git/HEAD": "", ".gitignore": "/src/gen/\nsrc/x/*.o\n*.log\n/a\n", "src/gen/a": "no", "src/x/a.o": "no", "src/a.log": "no", "src/a": "yes", "src/x/gen/a": "yes"}},
		{"not from above a repository", "repo", map[string]string{".gitignore": "*\n", "repo/.git/HEAD": "", "repo/a": "yes"}},
		{"an ignored directory when named", "out", map[string]string{".git/HEAD": "", ".gitignore": "out/**\n*.js\n", "out/a.js": "yes"}},
		{"below an ignored directory", "deps/a", map[string]string{".git/HEAD": "", ".gitignore": "deps\ndist\n", "deps/a/dist/a": "yes"}},
		{"an allow list", "src", map[string]string{".git/HEAD": "", ".gitignore": "*\n!*/\n!*.go\n", "src/a.go": "yes", "src/a.o": "no"}},
		{"a worktree", ".claude/worktrees/w", map[string]string{".git/HEAD": "", ".gitignore": ".claude/**\n", ".claude/worktrees/w/.git": "gitdir: x", ".claude/worktrees/w/a": "yes"}},
	}
	for _, testCase := range cases {
		t.Run(testCase.name, func(t *testing.T) {
			expected := map[string]int{}
			for name, content := range testCase.files {
				if content == "yes" {
					expected[name] = 1
				}
			}
			forEachSearcher(t, testCase.files, func(t *testing.T, fixture searchFixture) {
				if diff := cmp.Diff(expected, fixture.countMatches(t, fixture.buildQuery(testCase.start, mustCompilePattern(t, "^(yes|no)$", pattern.Regex)))); diff != "" {
					t.Error(diff)
				}
			})
		})
	}
}

func TestSearcherListsIncludedFiles(t *testing.T) {
	files := map[string]string{".gitignore": "out.go\n", "out.go": "", "a.go": "\x00", "b.go": "", "c.txt": ""}
	forEachSearcher(t, files, func(t *testing.T, fixture searchFixture) {
		query := fixture.buildQuery(".", nil)
		query.Hints = workspace.Hints{Extensions: []string{".go"}, ExcludedNames: []string{"b.go"}}
		query.IncludePath = func(path string) bool { return filepath.Ext(path) == ".go" && filepath.Base(path) != "b.go" }
		if diff := cmp.Diff(map[string]int{"a.go": 0}, fixture.countMatches(t, query)); diff != "" {
			t.Error(diff)
		}
	})
}

func TestSearcherEndsWordsByLanguage(t *testing.T) {
	files := map[string]string{"a.js": "x x$ $x", "b.js": "$x", "c.php": "x $x", "d.bin": "\x00x"}
	forEachSearcher(t, files, func(t *testing.T, fixture searchFixture) {
		query := fixture.buildQuery(".", mustCompilePattern(t, "x", pattern.Word))
		query.IncludesBinary = true
		if diff := cmp.Diff(map[string]int{"a.js": 1, "c.php": 2, "d.bin": 1}, fixture.countMatches(t, query)); diff != "" {
			t.Error(diff)
		}
	})
}

func TestSearcherSkipsSymlinks(t *testing.T) {
	forEachSearcher(t, map[string]string{"in/a": "x", "out/b": "x"}, func(t *testing.T, fixture searchFixture) {
		linker, ok := fixture.fs.(afero.Linker)
		if !ok {
			t.Skip("no links in memory")
		}
		searchRoot := filepath.Join(fixture.root, "in")
		if err := errors.Join(linker.SymlinkIfPossible("../out", searchRoot+"/directory"), linker.SymlinkIfPossible("../out/b", searchRoot+"/file")); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(map[string]int{"in/a": 1}, fixture.countMatches(t, fixture.buildQuery("in", mustCompilePattern(t, "x", pattern.Regex)))); diff != "" {
			t.Error(diff)
		}
	})
}

func TestSearcherReportsUnreadablePaths(t *testing.T) {
	forEachSearcher(t, map[string]string{"a": "x", "locked": "x", "excluded": "x"}, func(t *testing.T, fixture searchFixture) {
		locked := filepath.Join(fixture.root, "locked")
		excluded := filepath.Join(fixture.root, "excluded")
		if err := errors.Join(fixture.fs.Chmod(locked, 0), fixture.fs.Chmod(excluded, 0)); err != nil {
			t.Fatal(err)
		}
		if _, err := afero.ReadFile(fixture.fs, locked); err == nil {
			t.Skip("file permissions are not enforced here")
		}
		query := fixture.buildQuery(".", mustCompilePattern(t, "x", pattern.Regex))
		query.IncludePath = func(path string) bool { return path != excluded }
		scan, err := fixture.searcher.Search(t.Context(), query)
		expected := search.ScanResult{MatchCounts: []search.FileMatchCount{{Path: filepath.Join(fixture.root, "a"), MatchCount: 1}}, UnreadablePaths: []string{locked}}
		scan.VisitedPaths = nil
		if diff := cmp.Diff(expected, scan); diff != "" || err != nil {
			t.Errorf("%v\n%s", err, diff)
		}
	})
}

func TestSearcherStopsOnCancellation(t *testing.T) {
	forEachSearcher(t, map[string]string{"a": "x"}, func(t *testing.T, fixture searchFixture) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := fixture.searcher.Search(ctx, fixture.buildQuery(".", nil)); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
}

func TestRipgrepFallsBackWhenKilled(t *testing.T) {
	fixture := searchFixture{fs: afero.NewOsFs(), root: newTempDirectory(t)}
	program := filepath.Join(t.TempDir(), "rg")
	if err := errors.Join(os.WriteFile(program, []byte("#!/bin/sh\nprintf './a\\0001\\n'; kill -9 $$\n"), 0o755),
		os.WriteFile(fixture.root+"/a", []byte("x"), 0o644), os.WriteFile(fixture.root+"/b", []byte("x"), 0o644)); err != nil {
		t.Fatal(err)
	}
	fixture.searcher = ripgrep.Searcher{Program: program, Fallback: newWalker(fixture.fs), Log: zerolog.Nop()}
	if diff := cmp.Diff(map[string]int{"a": 1, "b": 1}, fixture.countMatches(t, fixture.buildQuery(".", mustCompilePattern(t, "x", pattern.Regex)))); diff != "" {
		t.Error(diff)
	}
}

func TestRipgrepMatchesWalkerOnRandomPatterns(t *testing.T) {
	osFS := afero.NewOsFs()
	ripgrepFixture := searchFixture{fs: osFS, root: newTempDirectory(t), searcher: newRealRipgrep(t)}
	walkerFixture := searchFixture{fs: osFS, root: ripgrepFixture.root, searcher: newWalker(osFS)}
	generateJoined := func(minCount, maxCount int, parts ...string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), minCount, maxCount), func(s []string) string { return strings.Join(s, "") })
	}
	contents := generateJoined(10, 60, "a", "b", "A", "é", "_", "1", " ", "-", "\n", "\r\n", "\xf1 ")
	exprs := generateJoined(1, 4, "a", "b+", "é", "a?", "(?i:a)", ".", ".*", `\w`, `\W`, `\s+`, `\d`, `\b`, "^", "$", "[^a]", "[a-]", "(a|ab)", "a{1,2}?", "|b")
	rapid.Check(t, func(t *rapid.T) {
		content := contents.Draw(t, "content")
		expr := exprs.Draw(t, "regex")
		if err := os.WriteFile(filepath.Join(ripgrepFixture.root, "f"), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
		query := ripgrepFixture.buildQuery(".", mustCompilePattern(t, expr, pattern.Regex))
		if diff := cmp.Diff(walkerFixture.countMatches(t, query), ripgrepFixture.countMatches(t, query)); diff != "" {
			t.Fatal(diff)
		}
	})
}
