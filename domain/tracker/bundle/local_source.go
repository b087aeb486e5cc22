package bundle

import (
	"maps"
	"slices"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/tracker/codemap"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/domain/tracker/revision"
)

// LocalSource is the part of a checkout that has been loaded into memory. Its
// zero value has no files.
//
// Which files are needed depends on the content of others, so the caller loads
// it in rounds: get a ReadPlan, store the results, and repeat until the plan is
// empty.
type LocalSource struct {
	// Checkout indexes each file by its path in Release, if that differs.
	Checkout codemap.Checkout
	// Files is keyed like Checkout. It has the current content of a file, or the content
	// in Release if the file was deleted. An unreadable file has the zero value.
	Files map[string]SourceFile
	// Release is zero unless the event's release is a commit of the checkout.
	Release revision.Release
	// ReleaseProblem says why a commit that the release names cannot be read.
	ReleaseProblem string
	// Histories is keyed like Files, and Blames by a line of Release without its Text.
	// Neither is planned while it is nil.
	Histories map[string]FileHistory
	Blames    map[SourceLine]Blame
	// MessageMatches are the lines that contain a search phrase of the primary
	// event's ErrorMessage.
	MessageMatches []SourceLine
}

// SourceLine is one line of a file of the checkout. Line is 1-based.
type SourceLine struct {
	File string
	Line int
	Text string
}

// SourceFile is the lines and declarations of one file.
type SourceFile struct {
	lines   []string
	outline outline.Outline
}

// ParseSourceFile splits the decoded content of the file name into lines, and
// finds its declarations.
func ParseSourceFile(name string, content []byte) SourceFile {
	index := text.NewLines(content)
	lines := make([]string, index.Count())
	for i := range lines {
		lines[i] = string(index.Text(i + 1))
	}
	return SourceFile{lines: lines, outline: outline.Parse(name, content)}
}

// ReadPlan lists what a LocalSource lacks.
type ReadPlan struct {
	// PathsToCheck are missing from Checkout.PathExists.
	PathsToCheck []string
	// FilesToRead are missing from Files.
	FilesToRead []string
	// HistoriesToRead are missing from Histories.
	HistoriesToRead []string
	// LinesToBlame are missing from Blames.
	LinesToBlame []SourceLine
}

// IsEmpty reports whether nothing remains to be loaded.
func (p ReadPlan) IsEmpty() bool {
	return len(p.PathsToCheck)+len(p.FilesToRead)+len(p.HistoriesToRead)+len(p.LinesToBlame) == 0
}

// SuggestMappings returns the mappings inferred from events that are not in stored. They
// are final if plan is empty.
func (l LocalSource) SuggestMappings(events []event.Event, stored []issue.Mapping) (suggestions codemap.Suggestions, plan ReadPlan) {
	resolver := newSourceResolver(l)
	suggestions.Mappings = resolver.Checkout.SuggestMappings(events, stored)
	suggestions.AmbiguousFrames = resolver.Checkout.FindAmbiguousFrames(events, stored)
	return suggestions, resolver.buildPlan()
}

// sourceResolver joins frames to a LocalSource, and records what it accesses.
type sourceResolver struct {
	LocalSource
	accessedFiles, accessedHistories map[string]bool
	accessedBlames                   map[SourceLine]bool
}

func newSourceResolver(local LocalSource) sourceResolver {
	s := sourceResolver{LocalSource: local, accessedFiles: map[string]bool{}, accessedHistories: map[string]bool{}, accessedBlames: map[SourceLine]bool{}}
	s.Checkout.UncheckedPaths = map[string]bool{}
	s.Checkout.Contradicts = s.contradictsFrame
	return s
}

// getFile returns an empty file if name is "" or has not been loaded.
func (s sourceResolver) getFile(name string) SourceFile {
	if name != "" {
		s.accessedFiles[name] = true
	}
	return s.Files[name]
}

// buildPlan returns what was accessed but has not been loaded.
func (s sourceResolver) buildPlan() ReadPlan {
	return ReadPlan{
		PathsToCheck:    slices.Collect(maps.Keys(s.Checkout.UncheckedPaths)),
		FilesToRead:     listMissingKeys(s.accessedFiles, s.Files),
		HistoriesToRead: listMissingKeys(s.accessedHistories, s.Histories),
		LinesToBlame:    listMissingKeys(s.accessedBlames, s.Blames),
	}
}

func listMissingKeys[K comparable, V any](accessed map[K]bool, loaded map[K]V) []K {
	return slices.DeleteFunc(slices.Collect(maps.Keys(accessed)), func(key K) bool {
		_, isLoaded := loaded[key]
		return isLoaded
	})
}
