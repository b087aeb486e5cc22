// Package repomap summarizes a directory tree within a budget: its files, ranked
// by how much the other files refer to them, each with its main declarations.
package repomap

import (
	"bytes"
	"hash/fnv"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/pattern"
	"github.com/parecode/parecode/domain/common/text"
)

// File is one file of a map. Only Name is set unless AnalyzeSource was called.
type File struct {
	Name string

	lineCount int
	decls     []declaration
	// wordHashes has the hash of each distinct identifier outside comment lines.
	wordHashes []uint32
}

// declaration is a top-level declaration, or a member of the type owner.
type declaration struct {
	owner, name string
	lineCount   int
	isPrivate   bool
	score       float64
}

// AnalyzeSource records the size, declarations and identifiers of body, f's text.
func (f *File) AnalyzeSource(body []byte) {
	lines := text.NewLines(body)
	f.lineCount = lines.Count()
	hasExports := bytes.Contains(body, []byte("\nexport ")) || bytes.HasPrefix(body, []byte("export "))
	isOuterPrivate := false
	isOuterType := false
	for _, decl := range outline.Parse(f.Name, body) {
		header := " " + strings.TrimSpace(string(lines.Text(decl.NameLine)))
		d := declaration{name: decl.Name, lineCount: decl.End - decl.Start + 1}
		if owner, name, isMember := strings.CutLast(decl.Name, "."); isMember {
			d.owner = owner
			d.name = name
		}
		d.isPrivate = isPrivateDeclaration(f.Name, d.name, header) || (decl.Depth == 0 && hasExports && !isExported(body, d.name, header))
		if decl.Depth == 0 {
			isOuterPrivate = d.isPrivate
			isOuterType = slices.ContainsFunc(typeKeywords, func(keyword string) bool { return strings.Contains(header, " "+keyword+" ") })
		}
		d.isPrivate = d.isPrivate || isOuterPrivate
		isMember := decl.Depth == 1 && isOuterType && d.owner != ""
		if (decl.Depth == 0 || isMember) && !isBoilerplate(d) {
			f.decls = append(f.decls, d)
		}
	}
	for line := range bytes.Lines(body) {
		if line = bytes.TrimSpace(line); isCommentLine(line) {
			continue
		}
		for word := range bytes.FieldsFuncSeq(line, func(r rune) bool { return !pattern.IsWordRune(r) }) {
			f.wordHashes = append(f.wordHashes, hashWord(word))
		}
	}
	slices.Sort(f.wordHashes)
	f.wordHashes = slices.Clone(slices.Compact(f.wordHashes))
}

var typeKeywords = []string{"class", "interface", "struct", "trait", "enum", "module", "object", "protocol", "record", "mixin", "extension"}

func isCommentLine(line []byte) bool {
	return bytes.HasPrefix(line, []byte("//")) || bytes.HasPrefix(line, []byte("# ")) || bytes.HasPrefix(line, []byte("* "))
}

func hashWord(word []byte) uint32 {
	hash := fnv.New32a()
	_, _ = hash.Write(word)
	return hash.Sum32()
}

// isPrivateDeclaration reports whether the conventions of file's language hide
// name. header is its line, after a space.
func isPrivateDeclaration(file, name, header string) bool {
	switch path.Ext(file) {
	case ".go":
		return strings.IndexFunc(name, unicode.IsUpper) != 0 && name != "main"
	case ".rs":
		return !strings.HasPrefix(header, " pub") && name != "main"
	case ".c":
		return strings.HasPrefix(header, " static ")
	default:
		return strings.IndexAny(name, "_#") == 0 || strings.Contains(header, " private ")
	}
}

// isExported reports whether the JavaScript module body exports name, either in
// its header or in a separate statement.
func isExported(body []byte, name, header string) bool {
	if strings.HasPrefix(header, " export ") {
		return true
	}
	const maxTailBytes = 2000
	tail := body[max(len(body)-maxTailBytes, 0):]
	_, list, _ := bytes.Cut(tail, []byte("\nexport {"))
	return bytes.Contains(list, []byte(name)) || bytes.Contains(tail, []byte("export default "+name))
}

// isBoilerplate reports whether d's name says nothing about its file.
func isBoilerplate(d declaration) bool {
	return len(d.name) < 2 || strings.HasPrefix(d.name, "__") || d.name == d.owner || slices.Contains([]string{"constructor", "init", "default"}, d.name)
}
