package repomap

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/parecode/parecode/domain/code/reply"
	"github.com/parecode/parecode/domain/common/text"
)

// Map is the part of a Tree that a reply shows.
type Map struct {
	Range       string      `json:"range"`
	FileCount   int         `json:"fileCount"`
	Directories []Directory `json:"directories"`
}

// Directory is a directory of a Map.
type Directory struct {
	// Name ends in a slash.
	Name  string  `json:"name"`
	Files []Entry `json:"files,omitempty"`
	// OmittedFileCount counts the files under it that no Directory lists or
	// counts otherwise.
	OmittedFileCount int `json:"omittedFiles,omitempty"`
}

// Entry is a file of a Directory.
type Entry struct {
	Name string `json:"name"`
	// LineCount is zero if the file was not read.
	LineCount int `json:"totalLines,omitempty"`
	// Declarations has the qualified names of the main declarations, best first.
	Declarations []string `json:"declarations,omitempty"`
}

// BuildMap returns the best items of t that take about tokenLimit tokens or
// less. The root comes first, then the main source directories.
func (t *Tree) BuildMap(tokenLimit int) Map {
	const minTokensPerItem = 2
	declarationsByFile := map[*File][]string{}
	fileScores := map[*File]float64{}
	directories := map[string]*Directory{t.root: {Name: cmp.Or(t.root, "./")}}
	addDirectory := func(name string) {
		if directories[name] == nil {
			directories[name] = &Directory{Name: name}
		}
	}
	for _, item := range t.items[:min(len(t.items), tokenLimit/minTokensPerItem)] {
		switch {
		case item.file == nil:
			addDirectory(item.directory)
		case item.decl == nil:
			addDirectory(getDirectory(item.file.Name))
			fileScores[item.file] = item.score
		default:
			declarationsByFile[item.file] = append(declarationsByFile[item.file], strings.TrimPrefix(item.decl.owner+"."+item.decl.name, "."))
		}
	}
	files := slices.SortedStableFunc(slices.Values(t.files), func(a, b *File) int { return cmp.Compare(fileScores[b], fileScores[a]) })
	topLevelScores := map[string]float64{}
	for _, f := range files {
		name := getDirectory(f.Name)
		topLevelScores[t.getTopLevelDirectory(name)] += fileScores[f]
		for directories[name] == nil {
			name = getDirectory(name)
		}
		if _, isShown := fileScores[f]; isShown {
			directories[name].Files = append(directories[name].Files, Entry{f.Name[len(name):], f.lineCount, declarationsByFile[f]})
		} else {
			directories[name].OmittedFileCount++
		}
	}
	topLevelScores[""] = math.Inf(1)
	m := Map{Range: t.Range, FileCount: len(t.files)}
	for _, name := range slices.SortedFunc(maps.Keys(directories), func(a, b string) int {
		return cmp.Or(cmp.Compare(topLevelScores[t.getTopLevelDirectory(b)], topLevelScores[t.getTopLevelDirectory(a)]), strings.Compare(a, b))
	}) {
		if directory := directories[name]; len(directory.Files)+directory.OmittedFileCount > 0 {
			m.Directories = append(m.Directories, *directory)
		}
	}
	return m
}

// getTopLevelDirectory returns the first segment of directory below the root.
func (t *Tree) getTopLevelDirectory(directory string) string {
	segment, _, _ := strings.Cut(strings.TrimPrefix(directory, t.root), "/")
	return segment
}

// WriteText writes m, with a line per directory and per file that has
// declarations. The other files follow their directory's name.
func (m Map) WriteText(w *reply.Writer) {
	w.WriteText("Map of ", reply.QuotePath(m.Range), ", ", text.FormatCount(m.FileCount, "file"), ", as name(lines): main declarations")
	for _, directory := range m.Directories {
		heading := []string{reply.QuotePath(directory.Name)}
		var lines []string
		for _, entry := range directory.Files {
			name := reply.QuotePath(entry.Name)
			if len(entry.Declarations) == 0 {
				heading = append(heading, name)
			} else {
				lines = append(lines, " "+name+"("+strconv.Itoa(entry.LineCount)+"): "+formatDeclarations(entry.Declarations))
			}
		}
		if directory.OmittedFileCount > 0 {
			heading = append(heading, "+"+text.FormatCount(directory.OmittedFileCount, "file"))
		}
		w.WriteText(strings.Join(heading, " "))
		for _, line := range lines {
			w.WriteText(line)
		}
	}
}

// formatDeclarations joins names, with a type's members as "Type{a b}".
func formatDeclarations(names []string) string {
	var owners []string
	members := map[string][]string{}
	for _, name := range names {
		owner, member, isMember := strings.CutLast(name, ".")
		if !slices.Contains(owners, owner) {
			owners = append(owners, owner)
		}
		if isMember && !slices.Contains(members[owner], member) {
			members[owner] = append(members[owner], member)
		}
	}
	for i, owner := range owners {
		if len(members[owner]) > 0 {
			owners[i] += "{" + strings.Join(members[owner], " ") + "}"
		}
	}
	return strings.Join(owners, " ")
}
