package repomap

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/reply"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/common/tokens"
)

// OverviewTokens bounds an overview, which is part of every conversation's prompt.
const OverviewTokens = 110

// A repository is untrusted and an overview enters the system prompt, so it only
// has short names without spaces, line ends or markup.
var getPlainNameRegex = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w@][\w.:-]{0,29}$`) })

// FormatOverview describes the layout and the tests of a workspace, so that a
// model need not list or guess them. names are its files, relative to its root, and
// contents has the text of those of OverviewFileNames that exist.
func FormatOverview(names []string, contents map[string][]byte) string {
	files := classifyFiles(names)
	entries := rankEntries(files)
	checks := describeChecks(files, contents)
	format := func(entryCount int) string { return "Workspace: " + formatEntries(entries, entryCount, "") + checks }
	entryCount := reply.FindLargestFitting(len(entries), func(n int) bool { return tokens.Estimate(format(n)) <= OverviewTokens })
	if entryCount == 0 {
		return ""
	}
	return format(entryCount)
}

// classifiedFile is a file that is source code, a test or neither.
type classifiedFile struct {
	name             string
	isSource, isTest bool
}

func classifyFiles(names []string) []classifiedFile {
	files := make([]classifiedFile, len(names))
	for i, name := range names {
		files[i].name = name
		if outline.SupportsDeclarations(name) {
			class := workspace.ClassifyPath(name)
			files[i].isSource = class == workspace.Source
			files[i].isTest = class == workspace.Test
		}
	}
	return files
}

// rankEntries returns the root's files and the directories, which end in a slash,
// most important first. A directory precedes its subdirectories.
func rankEntries(files []classifiedFile) []string {
	const maxDepth, subdirectoryShare = 3, 0.25
	// The scores are in source files.
	const projectFileScore, rootEntryScore, otherFileScore = 1e9, 3, 0.02
	// ownScores counts each file in its own directory or, in the root, as an entry.
	ownScores := map[string]float64{}
	for _, file := range files {
		score := otherFileScore
		if file.isSource {
			score = 1
		}
		ownScores[cmp.Or(getDirectory(file.name), file.name)] += score
	}
	scores := map[string]float64{}
	for _, name := range slices.Sorted(maps.Keys(ownScores)) {
		score := ownScores[name]
		entryLength := 0
		for depth, segment := range strings.SplitAfterN(name, "/", maxDepth+1) {
			if depth == maxDepth || !getPlainNameRegex().MatchString(strings.TrimSuffix(segment, "/")) {
				break
			}
			entryLength += len(segment)
			scores[name[:entryLength]] += score
			score *= subdirectoryShare
		}
	}
	for entry := range scores {
		switch {
		case slices.Contains(projectFiles, entry):
			scores[entry] = projectFileScore
		case getDirectory(entry) == "":
			scores[entry] += rootEntryScore
		}
	}
	return slices.SortedFunc(maps.Keys(scores), func(a, b string) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), strings.Compare(a, b)) })
}

// formatEntries returns those of entries[:entryCount] that are in directory, each
// with its subdirectories in braces. An ellipsis stands for its other entries.
func formatEntries(entries []string, entryCount int, directory string) string {
	var parts []string
	for _, entry := range entries[:entryCount] {
		if getDirectory(entry) != directory {
			continue
		}
		part := strings.TrimPrefix(entry, directory)
		if children := formatEntries(entries, entryCount, entry); children != "" {
			part += "{" + children + "}"
		} else if directory != "" {
			part = strings.TrimSuffix(part, "/")
		}
		parts = append(parts, part)
	}
	slices.Sort(parts)
	if len(parts) > 0 && slices.ContainsFunc(entries[entryCount:], func(entry string) bool { return getDirectory(entry) == directory }) {
		parts = append(parts, text.Ellipsis)
	}
	return strings.Join(parts, " ")
}
