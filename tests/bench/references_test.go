package bench

import (
	"bytes"
	"cmp"
	"fmt"
	"go/build"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/rs/zerolog"

	"github.com/parecode/parecode/app/parecode/readonly"
	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/search"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/tests/harness"
)

// A name is common if it has more hits than this, or several declarations.
const commonHitCount = 50

// listRepositories returns the directories in PARECODE_BENCH_REPOS, which is
// separated like PATH.
func listRepositories(b *testing.B) []string {
	repositories := filepath.SplitList(os.Getenv("PARECODE_BENCH_REPOS"))
	if len(repositories) == 0 {
		b.Skip("set PARECODE_BENCH_REPOS to a list of Go, TypeScript or Python repositories")
	}
	return repositories
}

// repository is opened with the real wiring.
type repository struct {
	readonly.UseCases
	workspace codeport.Workspace
	index     codeport.SymbolIndex
	// files are those of its main language.
	files []*symbol.File
}

func openRepository(b *testing.B, directory string) repository {
	home, _ := os.UserHomeDir()
	useCases, err := readonly.New(home, directory, zerolog.Nop())
	if err != nil {
		b.Fatal(err)
	}
	ws, err := useCases.Workspaces.OpenWorkspace(b.Context(), nil)
	if err != nil {
		b.Fatal(err)
	}
	r := repository{UseCases: useCases, workspace: ws, index: useCases.Symbols.OpenIndex(ws)}
	paths, err := r.index.ListFiles(b.Context())
	if err != nil {
		b.Fatal(err)
	}
	filesByLanguage := map[symbol.Language][]*symbol.File{}
	for _, path := range paths {
		language := symbol.DetectLanguage(path)
		if oracleCommands[language] == nil || slices.Contains([]string{".vue", ".svelte", ".astro", ".ipynb"}, filepath.Ext(path)) {
			continue
		}
		if language == symbol.Go && !isInDefaultBuild(ws.BaseDirectory(), path) {
			continue
		}
		if file, err := r.index.ReadFile(path); err == nil {
			filesByLanguage[language] = append(filesByLanguage[language], file)
		}
	}
	if len(filesByLanguage) == 0 {
		b.Fatalf("%s has no Go, TypeScript or Python files", directory)
	}
	r.files = slices.MaxFunc(slices.Collect(maps.Values(filesByLanguage)), func(x, y []*symbol.File) int { return len(x) - len(y) })
	return r
}

// isInDefaultBuild reports whether "go test ./..." in root compiles path. gopls
// answers for those files.
func isInDefaultBuild(root, path string) bool {
	for directory := filepath.Dir(path); len(directory) > len(root); directory = filepath.Dir(directory) {
		name := filepath.Base(directory)
		if _, err := os.Stat(filepath.Join(directory, "go.mod")); err == nil || name == "testdata" || name[0] == '_' {
			return false
		}
	}
	isBuilt, _ := build.Default.MatchFile(filepath.Split(path))
	return isBuilt
}

// listDeclarations returns the outlined declarations, and the number of
// appearances of each identifier.
func (r repository) listDeclarations() (declarations []symbol.Declaration, hitCounts map[string]int) {
	hitCounts = map[string]int{}
	for _, file := range r.files {
		words := file.FindWords(nil)
		for _, word := range words {
			hitCounts[word.Text()]++
		}
		for _, decl := range file.Outline() {
			if declaration, ok := symbol.LocateDecl(decl, words); ok {
				declarations = append(declarations, declaration)
			}
		}
	}
	return declarations, hitCounts
}

// isImplicitName reports whether the language calls name without naming it.
func isImplicitName(name string) bool {
	return name == "constructor" || name == "_" || (len(name) > 4 && name[:2] == "__" && name[len(name)-2:] == "__")
}

// sampleDeclarations returns PARECODE_BENCH_SYMBOLS (100) seeded random
// declarations whose name appears twice or more, half of them with common names.
func (r repository) sampleDeclarations() (sample []symbol.Declaration, hitCounts map[string]int) {
	declarations, hitCounts := r.listDeclarations()
	declarationCounts := map[string]int{}
	for _, declaration := range declarations {
		declarationCounts[declaration.Text()]++
	}
	random := rand.New(rand.NewPCG(1, 2))
	random.Shuffle(len(declarations), func(i, j int) { declarations[i], declarations[j] = declarations[j], declarations[i] })
	size, _ := strconv.Atoi(os.Getenv("PARECODE_BENCH_SYMBOLS"))
	sampledCounts := map[bool]int{}
	for _, declaration := range declarations {
		name := declaration.Text()
		isCommon := hitCounts[name] > commonHitCount || declarationCounts[name] > 1
		if hitCounts[name] > 1 && !isImplicitName(name) && sampledCounts[isCommon] < cmp.Or(size, 100)/2 {
			sampledCounts[isCommon]++
			sample = append(sample, declaration)
		}
	}
	return sample, hitCounts
}

// referenceScore counts references, apart from symbolCount.
type referenceScore struct {
	symbolCount int
	// Each of the oracle's references is in one of these.
	resolvedCount, unresolvedCount, inStringCount, droppedCount int
	// externalCount are the resolved ones that go through an external interface.
	externalCount int
	// claimedCount are those called resolved, of which the oracle has confirmedCount.
	claimedCount, confirmedCount int
	// refutedCount are the others that the oracle defines outside the family. Its
	// references omit some that its definitions confirm, such as those by an alias.
	refutedCount int
}

// BenchmarkReferences compares references with those of gopls, TypeScript 7 and
// ty, which must be on PATH. With PARECODE_BENCH_MISSES set, it prints each
// difference.
func BenchmarkReferences(b *testing.B) {
	for _, servers := range []string{"off", "on"} {
		b.Run("servers="+servers, func(b *testing.B) {
			b.Setenv("PARECODE_LANGUAGE_SERVERS", servers)
			scores := map[symbol.Language]*referenceScore{}
			for _, directory := range listRepositories(b) {
				r := openRepository(b, directory)
				language := symbol.DetectLanguage(r.files[0].Name)
				if language == symbol.Go && servers == "on" {
					continue
				}
				scores[language] = cmp.Or(scores[language], &referenceScore{})
				scores[language].addRepository(b, r)
			}
			for language, s := range scores {
				trueCount := float64(s.resolvedCount + s.unresolvedCount + s.inStringCount + s.droppedCount)
				prefix := string(language) + "-"
				b.ReportMetric(float64(s.symbolCount), prefix+"symbols")
				b.ReportMetric(trueCount, prefix+"references")
				b.ReportMetric(100-100*float64(s.droppedCount+s.inStringCount)/trueCount, prefix+"found-%")
				b.ReportMetric(100*float64(s.inStringCount)/trueCount, prefix+"in-strings-%")
				b.ReportMetric(100*float64(s.confirmedCount)/float64(s.claimedCount), prefix+"precision-%")
				b.ReportMetric(100-100*float64(s.refutedCount)/float64(s.claimedCount), prefix+"unrefuted-%")
				b.ReportMetric(100*float64(s.resolvedCount)/trueCount, prefix+"resolved-%")
				b.ReportMetric(100*float64(s.externalCount)/trueCount, prefix+"external-interface-%")
			}
		})
	}
}

func (s *referenceScore) addRepository(b *testing.B, r repository) {
	o := openOracle(b, r.index, r.files)
	defer o.Close()
	sample, _ := r.sampleDeclarations()
	for _, declaration := range sample {
		if len(o.findReferences(declaration.Reference)) == 0 {
			continue
		}
		references, err := r.index.FindReferences(b.Context(), declaration)
		if err != nil {
			b.Fatal(err)
		}
		s.addSymbol(r, o, references)
	}
}

func findReference(references []symbol.Reference, location symbol.Location) (symbol.Reference, bool) {
	index := slices.IndexFunc(references, func(r symbol.Reference) bool { return r.Location() == location })
	if index < 0 {
		return symbol.Reference{}, false
	}
	return references[index], true
}

// addSymbol takes recall from the oracle's references to the target. Since a
// family is one symbol, precision also accepts those to its other members.
func (s *referenceScore) addSymbol(r repository, o *oracle, actual symbol.References) {
	s.symbolCount++
	findFile := func(path string) *symbol.File {
		index := slices.IndexFunc(r.files, func(file *symbol.File) bool { return file.Path == path })
		if index < 0 {
			return nil
		}
		return r.files[index]
	}
	printMiss := func(kind string, location symbol.Location) {
		if file := findFile(location.Path); os.Getenv("PARECODE_BENCH_MISSES") != "" {
			line := file.Lines().FindLineNumber(location.Offset)
			fmt.Printf("%s %s at %s:%d: %.120s\n", kind, actual.Target.Selector(), file.Name, line, bytes.TrimSpace(file.Lines().Text(line)))
		}
	}
	confirmed := map[symbol.Location]bool{}
	for _, location := range o.findReferences(actual.Target.Reference) {
		isDeclaration := slices.ContainsFunc(actual.Declarations, func(d symbol.Declaration) bool { return d.Location() == location })
		if confirmed[location] || isDeclaration || findFile(location.Path) == nil {
			continue
		}
		confirmed[location] = true
		_, isResolved := findReference(actual.Resolved, location)
		_, isIndirect := findReference(actual.Indirect, location)
		_, isUnresolved := findReference(actual.Unresolved, location)
		mention, isMention := findReference(actual.Mentions, location)
		word, isWord := findFile(location.Path).FindWordAt(location.Offset)
		switch {
		case isResolved:
			s.resolvedCount++
		case isIndirect:
			s.resolvedCount++
			s.externalCount++
		case isUnresolved:
			s.unresolvedCount++
			printMiss("unresolved", location)
		case isMention && mention.Class == outline.String:
			s.inStringCount++
			printMiss("string", location)
		case isMention || (isWord && slices.Contains([]string{"this", "super", "default"}, word.Text())):
			// Links in comments and keywords are not references to a name.
		default:
			s.droppedCount++
			printMiss("dropped", location)
		}
	}
	unasked := actual.Declarations
	for _, reference := range slices.Concat(actual.Resolved, actual.Indirect) {
		if findFile(reference.File.Path) == nil {
			continue
		}
		for ; !confirmed[reference.Location()] && len(unasked) > 0; unasked = unasked[1:] {
			for _, location := range o.findReferences(unasked[0].Reference) {
				confirmed[location] = true
			}
		}
		s.claimedCount++
		if confirmed[reference.Location()] {
			s.confirmedCount++
			continue
		}
		definitions := o.findDefinitions(reference)
		isInFamily := func(location symbol.Location) bool {
			_, isAlias := findReference(actual.Resolved, location)
			return isAlias || slices.ContainsFunc(actual.Declarations, func(d symbol.Declaration) bool { return d.Location() == location })
		}
		switch {
		case len(definitions) == 0:
			printMiss("unconfirmed", reference.Location())
		case !slices.ContainsFunc(definitions, isInFamily):
			s.refutedCount++
			printMiss("refuted", reference.Location())
		default:
			printMiss("confirmed-by-definition", reference.Location())
		}
	}
}

// BenchmarkSymbolTokens compares the reply for a name with over 50 hits with the
// output of rg -nw.
func BenchmarkSymbolTokens(b *testing.B) {
	var ratios []float64
	for _, directory := range listRepositories(b) {
		r := openRepository(b, directory)
		sample, hitCounts := r.sampleDeclarations()
		b.Chdir(directory)
		for _, declaration := range sample {
			if hitCounts[declaration.Text()] <= commonHitCount {
				continue
			}
			result, err := r.Search.Search(b.Context(), r.workspace, search.Request{Symbols: []string{declaration.Selector()}})
			if err != nil {
				b.Fatal(err)
			}
			hits := harness.RunOrSkip(b, "rg", "-nwF", declaration.Text())
			ratios = append(ratios, float64(harness.CountTokens(b, result.RenderText()))/float64(harness.CountTokens(b, hits)))
		}
	}
	if len(ratios) == 0 {
		b.Skip("no sampled name has over 50 hits")
	}
	slices.Sort(ratios)
	b.ReportMetric(float64(len(ratios)), "symbols")
	b.ReportMetric(ratios[len(ratios)/2], "median-reply/rg")
}
