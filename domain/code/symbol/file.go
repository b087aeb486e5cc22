package symbol

import (
	"hash/maphash"
	"slices"
	"sort"
	"sync"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/common/text"
)

var hashSeed = maphash.MakeSeed()

// File is one version of a text file. It is immutable and safe for concurrent use.
type File struct {
	// Name is what replies show. Path is real and absolute.
	Name, Path string
	// Content is the decoded text, as text.Decode returns it.
	Content []byte
	// Hash identifies Content within this process, for validating caches.
	Hash uint64

	lines   func() text.Lines
	outline func() outline.Outline
	code    func() []outline.Word
	words   *wordCache
}

// NewFile returns a File that indexes and outlines content on first use.
func NewFile(name, path string, content []byte) *File {
	return &File{
		Name:    name,
		Path:    path,
		Content: content,
		Hash:    maphash.Bytes(hashSeed, content),
		lines:   sync.OnceValue(func() text.Lines { return text.NewLines(content) }),
		outline: sync.OnceValue(func() outline.Outline { return outline.Parse(name, content) }),
		words:   &wordCache{},
		code:    sync.OnceValue(func() []outline.Word { return outline.FindWords(name, content, nil) }),
	}
}

// Lines returns the line index of Content.
func (f *File) Lines() text.Lines { return f.lines() }

// Outline returns the declarations of Content.
func (f *File) Outline() outline.Outline { return f.outline() }

// FindWords returns the appearances of names in the file, or with nil every
// identifier in its code.
func (f *File) FindWords(names []string) []Reference {
	if names == nil {
		return f.newReferences(f.code())
	}
	return f.newReferences(f.words.findWords(f, names))
}

// findCodeOnLines returns the identifiers from firstLine to lastLine, inclusive.
func (f *File) findCodeOnLines(firstLine, lastLine int) []Reference {
	words := f.code()
	findIndex := func(offset int) int {
		return sort.Search(len(words), func(i int) bool { return words[i].Start >= offset })
	}
	return f.newReferences(words[findIndex(f.Lines().Span(firstLine).Start):findIndex(f.Lines().Span(lastLine).End)])
}

// FindWordAt returns the identifier that starts at offset.
func (f *File) FindWordAt(offset int) (Reference, bool) {
	line := f.Lines().FindLineNumber(offset)
	for _, word := range f.findCodeOnLines(line, line) {
		if word.Start == offset {
			return word, true
		}
	}
	return Reference{}, false
}

func (f *File) newReferences(words []outline.Word) []Reference {
	references := make([]Reference, len(words))
	for i, word := range words {
		references[i] = Reference{File: f, Word: word}
	}
	return references
}

// FindCalls returns the called identifiers on line.
func (f *File) FindCalls(line int) []Reference {
	return slices.DeleteFunc(f.findCodeOnLines(line, line), func(word Reference) bool { return !word.IsCall })
}
