package move

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/reply"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/common/text"
)

const maxListedMentions = 8

// Mention is how other files may spell a path that has moved.
type Mention struct {
	// Word is in every spelling, for a word search.
	Word      string
	spellings []string
	// language is the one whose imports may have Word alone.
	language symbol.Language
}

// NewPathMention takes the slash-separated names of a file or directory.
func NewPathMention(oldName, newName string, isDirectory bool) Mention {
	stem := oldName
	if !isDirectory {
		stem = trimExtension(oldName)
	}
	mention := Mention{Word: path.Base(stem), spellings: []string{oldName}}
	if isDirectory && !strings.Contains(oldName, "/") {
		mention.spellings = []string{oldName + "/", "/" + oldName}
	}
	if parent := path.Base(path.Dir(stem)); parent != "." {
		mention.spellings = append(mention.spellings, parent+"/"+mention.Word, parent+"."+mention.Word)
	}
	// In other languages, a file's name is enough to import it.
	if !isDirectory && !IsSupported(oldName) {
		mention.spellings = append(mention.spellings, path.Base(oldName))
		if path.Base(oldName) != path.Base(newName) {
			mention.language = symbol.DetectLanguage(oldName)
		}
	}
	return mention
}

// NewDeclarationMention is the qualified name of a declaration in its old file.
func NewDeclarationMention(fileName, name string) Mention {
	return Mention{Word: name, spellings: []string{path.Base(getModulePath(trimExtension(fileName))) + "." + name, path.Base(fileName) + "#" + name}}
}

// IsSupported reports whether the imports of a file's language are rewritten.
func IsSupported(fileName string) bool {
	language := symbol.DetectLanguage(fileName)
	return (language == symbol.Go || language == symbol.JavaScript || language == symbol.Python) && path.Ext(fileName) != ".ipynb"
}

// ListLocations returns file:line for each line of file with a whole spelling of m.
func (m Mention) ListLocations(file *symbol.File, newName string) []string {
	spellings := m.spellings
	if m.language == symbol.DetectLanguage(file.Name) && outline.SupportsLanguage(file.Name) && file.Name != newName {
		spellings = append(slices.Clone(spellings), m.Word)
	}
	var locations []string
	for number := 1; number <= file.Lines().Count(); number++ {
		line := bytes.ReplaceAll(file.Lines().Text(number), []byte(newName), nil)
		if slices.ContainsFunc(spellings, func(spelling string) bool { return containsWhole(line, spelling) }) {
			locations = append(locations, fmt.Sprintf("%s:%d", file.Name, number))
		}
	}
	return locations
}

func containsWhole(line []byte, spelling string) bool {
	for offset := 0; ; offset++ {
		index := bytes.Index(line[offset:], []byte(spelling))
		if index < 0 {
			return false
		}
		offset += index
		end := offset + len(spelling)
		startsWord := offset == 0 || !outline.IsIdentifierByte(line[offset-1]) || !outline.IsIdentifierByte(spelling[0])
		if startsWord && (end == len(line) || !outline.IsIdentifierByte(line[end]) || !outline.IsIdentifierByte(line[end-1])) {
			return true
		}
	}
}

// FormatDeclarationMoves returns the receipt's line about the declarations that move
// from the file sourceName to the file destinationName.
func FormatDeclarationMoves(sourceName string, names []string, destinationName string) string {
	return fmt.Sprintf("%s moved to %s.", reply.QuotePath(sourceName+"#"+text.FormatList(names, maxListedNames)), destinationName)
}

// FormatMentions returns the receipt's line about the locations that still spell name.
func FormatMentions(name string, locations []string) string {
	if len(locations) == 0 {
		return fmt.Sprintf("No other mention of %s.", name)
	}
	return fmt.Sprintf("Not changed: %s of %s (%s).", text.FormatCount(len(locations), "mention"), name, text.FormatList(locations, maxListedMentions))
}
