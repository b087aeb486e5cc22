package repomap

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/workspace"
)

const (
	maxAnalyzedFiles    = 3000 // bounds the time and memory of a map
	maxFullyListedFiles = 40
	minTopLevelScore    = 3    // of a directory in the root
	depthPenalty        = 0.15 // per directory level, since a project's core is near its root
	minScore            = 0.35 // of an item shown in a tree of more than maxFullyListedFiles
)

var (
	secondaryDirectories = []string{
		"example", "examples", "_examples", "samples", "demo", "bench", "benchmark", "benchmarks", "doc", "docs", "scripts",
		"build", "dist", "migrations", "e2e", "mocks", "fakes", "runtime-tests", "perf-measures",
	}
	entryPointStems = []string{"main", "index", "app", "server", "cli", "lib", "__main__"}
	projectFiles    = []string{
		"README.md", "README.rst", "CLAUDE.md", "AGENTS.md", "go.mod", "package.json", "pyproject.toml", "Cargo.toml",
		"pom.xml", "build.gradle", "Gemfile", "CMakeLists.txt", "Makefile", "justfile",
	}
)

// Tree is the files of one map.
type Tree struct {
	// Range is the directory or glob that selected the files.
	Range string

	// root is the files' common directory: empty, or ending in a slash.
	root  string
	files []*File
	// bestClass is the most relevant class among the files that have declarations.
	bestClass workspace.FileClass
	// items is what a map can show, best first.
	items []item
}

// item is a directory, a file or, if decl is set, a declaration of that file.
type item struct {
	directory string
	file      *File
	decl      *declaration
	score     float64
}

// NewTree returns the tree of the named files. AnalyzeSource each file of
// ListFilesToAnalyze, then call RankItems.
func NewTree(rangeSpec string, names []string) *Tree {
	t := &Tree{Range: rangeSpec, bestClass: workspace.Generated}
	for i, name := range names {
		if i == 0 {
			t.root = getDirectory(name)
		}
		for !strings.HasPrefix(name, t.root) {
			t.root = getDirectory(t.root)
		}
		t.files = append(t.files, &File{Name: name})
		if outline.SupportsDeclarations(name) {
			t.bestClass = min(t.bestClass, workspace.ClassifyPath(name))
		}
	}
	return t
}

// getDirectory returns the parent of a file or of a directory that ends in a
// slash. The result is empty or ends in a slash.
func getDirectory(name string) string {
	directory, _ := path.Split(strings.TrimSuffix(name, "/"))
	return directory
}

// ListFilesToAnalyze returns the files whose declarations a map may show.
func (t *Tree) ListFilesToAnalyze() []*File {
	files := slices.DeleteFunc(slices.Clone(t.files), func(f *File) bool {
		return !outline.SupportsDeclarations(f.Name) || workspace.ClassifyPath(f.Name) > t.bestClass
	})
	if len(files) <= maxAnalyzedFiles {
		return files
	}
	priorities := map[*File]float64{}
	for _, f := range files {
		priorities[f] = t.computePathWeight(f.Name) / float64(1+strings.Count(f.Name, "/"))
	}
	slices.SortStableFunc(files, func(a, b *File) int { return cmp.Compare(priorities[b], priorities[a]) })
	return files[:maxAnalyzedFiles]
}

// computePathWeight returns 1 for the product's source, and less for tests,
// examples and the like.
func (t *Tree) computePathWeight(name string) float64 {
	weight := 1.0
	if workspace.ClassifyPath(name) > t.bestClass {
		weight = 0.1
	}
	for segment := range strings.SplitSeq(strings.TrimPrefix(name, t.root), "/") {
		if path.Ext(name) == ".go" && (segment == "doc" || segment == "build") {
			continue // common names of Go packages
		}
		if strings.HasPrefix(segment, ".") || slices.Contains(secondaryDirectories, segment) {
			return weight * 0.1
		}
		if segment == "internal" {
			weight *= 0.7
		}
	}
	return weight
}

// RankItems scores the directories, files and declarations. An item never outranks
// the one that contains it.
func (t *Tree) RankItems() {
	mentionCounts := map[uint32]float64{}
	declarationCounts := map[string]float64{}
	for _, f := range t.files {
		weight := t.computePathWeight(f.Name)
		for _, hash := range f.wordHashes {
			mentionCounts[hash] += weight
		}
		for _, d := range f.decls {
			declarationCounts[d.name]++
		}
	}
	directoryScores := map[string]float64{}
	var declarationItems []item
	for _, f := range t.files {
		weight := t.computePathWeight(f.Name) / (1 + depthPenalty*float64(strings.Count(f.Name[len(t.root):], "/")))
		for i, d := range f.decls {
			f.decls[i].score = d.computeScore(path.Base(f.Name), mentionCounts[hashWord([]byte(d.name))], declarationCounts[d.name])
		}
		slices.SortStableFunc(f.decls, func(a, b declaration) int { return cmp.Compare(b.score, a.score) })
		score := weight * t.computeFileScore(f)
		t.items = append(t.items, item{file: f, score: score})
		for i := range f.decls {
			// Each further declaration of a file tells less about it.
			share := f.decls[i].score / f.decls[0].score / math.Sqrt(float64(i+1))
			declarationItems = append(declarationItems, item{file: f, decl: &f.decls[i], score: score * share})
		}
		for directory := getDirectory(f.Name); len(directory) > len(t.root); directory = getDirectory(directory) {
			directoryScores[directory] = max(directoryScores[directory], score)
		}
	}
	var directoryItems []item
	for directory, score := range directoryScores {
		if getDirectory(directory) == t.root {
			score = max(score*2, minTopLevelScore)
		}
		directoryItems = append(directoryItems, item{directory: directory, score: score})
	}
	slices.SortFunc(directoryItems, func(a, b item) int { return strings.Compare(a.directory, b.directory) })
	t.items = slices.Concat(directoryItems, t.items, declarationItems)
	slices.SortStableFunc(t.items, func(a, b item) int { return cmp.Compare(b.score, a.score) })
	// Beside source code, a large tree's tests and assets are only counted.
	if len(t.files) > maxFullyListedFiles && len(declarationItems) > 0 {
		t.items = slices.DeleteFunc(t.items, func(i item) bool { return i.score < minScore })
	}
}

// computeScore rates d by its size and by mentionCount, the number of files
// that contain its name, which declarationCount declarations share.
func (d declaration) computeScore(fileName string, mentionCount, declarationCount float64) float64 {
	userCount := max(mentionCount-declarationCount, 0) / declarationCount
	score := math.Log2(2 + float64(d.lineCount))
	isOneWord := !strings.Contains(d.name[1:], "_") && !strings.ContainsFunc(d.name[1:], unicode.IsUpper)
	if isOneWord && !strings.Contains(strings.ToLower(fileName), strings.ToLower(d.name)) {
		userCount = math.Sqrt(userCount) // most mentions of a common word are other identifiers
	}
	score *= math.Log2(2 + userCount)
	if d.isPrivate {
		score *= 0.3
	}
	if d.owner != "" {
		score *= 0.6 / math.Pow(declarationCount, 0.25)
	}
	return score / 4
}

// computeFileScore rates f, whose declarations are sorted by score.
func (t *Tree) computeFileScore(f *File) float64 {
	base := path.Base(f.Name)
	score := 0.4 + math.Log2(1+float64(f.lineCount))/8
	if len(f.decls) > 0 {
		score += 2 * f.decls[0].score
	}
	switch {
	case slices.Contains(projectFiles, base) && getDirectory(f.Name) == t.root:
		return score + 10
	case f.lineCount > 0 && slices.Contains(entryPointStems, strings.TrimSuffix(base, path.Ext(base))):
		return score + 1
	default:
		return score
	}
}
