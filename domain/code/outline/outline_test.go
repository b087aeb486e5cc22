package outline_test

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/parecode/parecode/domain/code/outline"
)

// sample is a source file from testdata/samples.txtar. In the archive, each is
// followed by a file "expected" that lists its declarations as "name start-end".
type sample struct{ path, body, expected string }

func loadSamples(t testing.TB) []sample {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/samples.txtar")
	if err != nil {
		t.Fatal(err)
	}
	var all []sample
	for pair := range slices.Chunk(archive.Files, 2) {
		all = append(all, sample{pair[0].Name, string(pair[0].Data), string(pair[1].Data)})
	}
	return all
}

func formatDecls(decls []outline.Decl) string {
	var b strings.Builder
	for _, d := range decls {
		fmt.Fprintf(&b, "%s%s %d-%d\n", strings.Repeat("  ", d.Depth), d.Name, d.Start, d.End)
	}
	return b.String()
}

func TestParseIgnoresLineEndingsAndWhitespace(t *testing.T) {
	for _, s := range loadSamples(t) {
		for variant, file := range map[string]sample{
			"unchanged":           s,
			"CRLF":                {path: s.path, body: strings.ReplaceAll(s.body, "\n", "\r\n")},
			"no last newline":     {path: s.path, body: strings.TrimSuffix(s.body, "\n")},
			"BOM":                 {path: s.path, body: "\uFEFF" + s.body},
			"tabs":                {path: s.path, body: strings.ReplaceAll(s.body, "\n    ", "\n\t")},
			"trailing whitespace": {path: s.path, body: regexp.MustCompile(`(?m)[^\\\n]$`).ReplaceAllString(s.body, "$0 \t")},
			"upper-case name":     {path: strings.ToUpper(s.path), body: s.body},
		} {
			if diff := cmp.Diff(s.expected, formatDecls(outline.Parse(file.path, []byte(file.body)))); diff != "" {
				t.Errorf("%s, %s (-expected +actual):\n%s", s.path, variant, diff)
				break
			}
		}
	}
}

func TestParseReturnsNilForUnsupportedLanguages(t *testing.T) {
	for _, path := range []string{"notes.md", "a.txt", "Makefile", "go", "a.go/b", ""} {
		if outline.SupportsLanguage(path) || outline.Parse(path, []byte("def f():\n  pass\n")) != nil {
			t.Errorf("%q is treated as source code", path)
		}
	}
}

// Parse strips function bodies and comments from a Go file. Parsing the whole
// file must give the same ranges.
func TestParseMatchesGoParserOnFunctions(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(build.Default.GOROOT, "src/go/*/*.go"))
	if len(paths) == 0 {
		t.Skip("no Go source tree")
	}
	for _, path := range paths {
		body, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, path, body, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		outline := outline.Parse(path, body)
		for _, decl := range file.Decls {
			if f, ok := decl.(*ast.FuncDecl); ok && f.Name.Name != "_" {
				start := files.PositionFor(f.Pos(), false).Line
				end := files.PositionFor(f.End(), false).Line
				if actual, _ := outline.FindEnclosing(start); actual.Start != start || actual.End != end || !strings.HasSuffix(actual.Name, f.Name.Name) {
					t.Errorf("%s: %s is at %d-%d, got %+v", path, f.Name, start, end, actual)
				}
			}
		}
	}
}

var lookupOutline = outline.Outline{
	{Name: "run", Start: 1, End: 2},
	{Name: "Job", Start: 4, End: 12},
	{Name: "Job.run", Start: 5, End: 6},
	{Name: "Job.Step", Start: 8, End: 11},
	{Name: "Job.Step.stop", Start: 9, End: 10},
	{Name: "Pool.stop", Start: 14, End: 15},
}

func TestParseWithLineFilterMatchesFullParse(t *testing.T) {
	body := []byte("package p; var a = 1\n\nfunc b() {\n}\nfunc broken( {\n}\nconst (\n\tc = 1\n)\ntype d struct {\n}\nfunc e() {\n}")
	fullOutline := outline.Parse("a.go", body)
	for first := 1; first <= 14; first++ {
		for second := first; second <= 14; second++ {
			part := outline.Parse("a.go", body, first, second)
			for _, line := range []int{first, second} {
				actual, _ := part.FindEnclosing(line)
				if expected, _ := fullOutline.FindEnclosing(line); actual != expected || len(fullOutline) != 5 {
					t.Errorf("line %d of %d and %d: got %v, expected %v of %v", line, first, second, actual, expected, fullOutline)
				}
			}
		}
	}
}

func TestFindEnclosingReturnsInnermostDeclaration(t *testing.T) {
	for line, expected := range map[int]string{0: "", 2: "run", 3: "", 4: "Job", 7: "Job", 10: "Job.Step.stop", 11: "Job.Step", 16: ""} {
		if actual, ok := lookupOutline.FindEnclosing(line); actual.Name != expected || ok != (expected != "") {
			t.Errorf("line %d: got %q, expected %q", line, actual.Name, expected)
		}
	}
}

func TestFindByNamePrefersExactMatch(t *testing.T) {
	for name, expected := range map[string]string{
		"run": "run", "stop": "Job.Step.stop Pool.stop", "Step.stop": "Job.Step.stop", "top": "", "": "",
		"Job::run": "Job.run", "Job#run": "Job.run", "(*Pool).stop": "Pool.stop", "(Pool[T]).stop": "Pool.stop", "Pool.run": "",
	} {
		var actual []string
		for _, d := range lookupOutline.FindByName(name) {
			actual = append(actual, d.Name)
		}
		if strings.Join(actual, " ") != expected {
			t.Errorf("%q: got %q, expected %q", name, actual, expected)
		}
	}
}

func TestDeclaresNameDistinguishesDeclarationFromUse(t *testing.T) {
	type lines []string
	for path, c := range map[string]struct{ defines, uses lines }{
		"a.go": {
			lines{"func Evict() {", "func (c *Cache[K]) Evict(", "type Evict struct {", "var Evict = 1", "\tEvict Kind = iota", "\tEvict = 4\r\n"},
			lines{"\tEvict()", "func f(e Evict) {", "func (e *Evict) f() {", "// func Evict() {", "\t\tEvict = 4", "var x = Evict"},
		},
		"a.py": {
			lines{"def Evict(", "    async def Evict(self):", "class Evict(Base):", "Evict: int = 3"},
			lines{"    Evict = 3", "class A(Evict):", "from a import Evict", "Evict()", "# def Evict():", "Evict == 3"},
		},
		"a.ts": {
			lines{"export function Evict<T>(", "  async Evict(a) {", "  Evict(a: A): void;", "  const Evict = () => {", "export const Evict = 3", "type Evict<", "  Evict: function () {"},
			lines{"  Evict(a, () => {", "  const Evict = 3", "  if (Evict(a)) {", "const Evict = require('a')", "import type Evict from 'a'", " * Evict(a) {", "  await Evict("},
		},
		"a.java": {
			lines{"  public <T> List<T> Evict(int a,", "  void Evict();", "  Evict(int a) {", "final class Evict", "  static final int Evict = 1;"},
			lines{"    Evict(a);", "    return Evict(a);", "    new Evict() {", "    Evict e = f();", "    a.Evict(b,", "    int n = Evict(a);"},
		},
		"a.cs": {lines{"    public int Evict { get; }", "    public void Evict()", "    public int Evict"}, lines{"    await Evict();", "using Evict;"}},
		"a.c": {
			lines{"static int Evict(void)", "Evict(int a,", "#define Evict(x) \\", "struct Evict {", "} Evict;", "typedef int (*Evict)(void);", "API(int) Evict(void)"},
			lines{"int Evict(void);", "\tEvict(a);", "struct Evict *f(void)", "\telse Evict(a,", "#ifdef Evict"},
		},
		"a.rs":  {lines{"    pub(crate) async fn Evict<'a>(", "macro_rules! Evict {", "fn Evict<"}, lines{"impl Evict for A {", "    let Evict = 1;"}},
		"a.rb":  {lines{"  def self.Evict(a)", "class Evict < A"}, lines{"  Evict.new", "class A < Evict"}},
		"a.php": {lines{"    public static function Evict("}, lines{"use function Evict;"}},
		"a.md":  {nil, lines{"func Evict() {"}},
	} {
		for _, line := range slices.Concat(c.defines, c.uses) {
			at := strings.Index(line, "Evict")
			if actual := outline.DeclaresName(path, []byte(line), at, at+len("Evict")); actual != slices.Contains(c.defines, line) {
				t.Errorf("%s: %q: got %v", path, line, actual)
			}
		}
	}
}

// pathologicalUnits are strings that, when repeated, could make a parser
// recurse or backtrack.
var pathologicalUnits = []string{
	"(", "{\n", "}", "a<", "`${", `"#{`, "/[", "/*", "<<A ", "<<<A\nA", `R"`, "r#", "#if\n{\n#else\n", "@a\n", "a.", "A(b) ", "class a ",
	"struct a ", "f(){\n", "a=", "operator ", "typedef ", "func (", "func f(){\n", "def a\n ", "%(", "type a ", "var a int\n)\n", "[a]", "x: ",
}

// Each input would take minutes if the parse time were quadratic in its size.
func TestParseKeepsInvariantsOnPathologicalInput(t *testing.T) {
	done := map[string]bool{}
	for _, s := range loadSamples(t) {
		if extension := filepath.Ext(s.path); !done[extension] {
			done[extension] = true
			for _, unit := range pathologicalUnits {
				checkOutlineInvariants(t, s.path, "<?php "+strings.Repeat(unit, 20_000))
				checkOutlineInvariants(t, s.path, strings.Repeat(unit, 20_000))
			}
		}
	}
}

// This simulates incomplete code: the samples with words deleted, duplicated
// and moved.
func TestParseKeepsInvariantsOnMutatedSamples(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	words := regexp.MustCompile(`\w+|\s+|.`)
	for _, s := range loadSamples(t) {
		sampleWords := words.FindAllString(s.body, -1)
		for range 500 {
			mutated := slices.Clone(sampleWords[random.IntN(len(sampleWords)):])
			mutated = mutated[:1+random.IntN(len(mutated))]
			for range random.IntN(20) {
				mutated[random.IntN(len(mutated))] = sampleWords[random.IntN(len(sampleWords))]
			}
			checkParseAndDeclaresName(t, s.path, strings.Join(mutated, ""))
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, s := range loadSamples(f) {
		f.Add(filepath.Ext(s.path), s.body)
	}
	f.Add(".cpp", "class operator a : b")
	f.Add(".js", "export default;\nconst a = default\nfunction () {\n}")
	f.Fuzz(checkParseAndDeclaresName)
}

func checkParseAndDeclaresName(t *testing.T, path, body string) {
	checkOutlineInvariants(t, path, body)
	for line := range strings.Lines(body) {
		outline.DeclaresName(path, []byte(line), 0, len(line))
	}
}

func checkOutlineInvariants(t *testing.T, path, body string) {
	t.Helper()
	lines := strings.Count(body, "\n") + 1
	previous := 1
	for _, d := range outline.Parse(path, []byte(body)) {
		if d.Name == "" || strings.Contains(d.Name, "\n") || !slices.IsSorted([]int{previous, d.Start, d.NameLine, d.End, lines}) || d.DocStart < 1 || d.DocStart > d.Start {
			t.Fatalf("%s, %.40q: invalid declaration %+v", path, body, d)
		}
		previous = d.Start
	}
}

func BenchmarkParse(b *testing.B) {
	all := loadSamples(b)
	if body, err := os.ReadFile(filepath.Join(build.Default.GOROOT, "src/net/http/h2_bundle.go")); err == nil {
		all = append(all, sample{path: "h2_bundle.go", body: string(body)})
	}
	for _, s := range all {
		b.Run(s.path, func(b *testing.B) {
			body := []byte(s.body)
			b.SetBytes(int64(len(body)))
			for b.Loop() {
				outline.Parse(s.path, body)
			}
		})
	}
}
