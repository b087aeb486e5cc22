package fuzzy

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/parecode/parecode/domain/common/text"
)

// tabColumns is the width of a tab. Only ratios of widths matter, so any value
// works for a file that does not mix tabs and spaces.
const tabColumns = 4

// reindentLines joins newLines, converting their indentation by the mapping
// from oldLines to the file's lines in match.
func (t *Text) reindentLines(match Match, oldLines, newLines []string) string {
	fileLines := splitLines(string(t.body[match.Start:match.End]))
	// If the match ends mid-line, the rest of that line still needs its indentation.
	lineContinues := !t.isLineEnd(skipSpaceForward(t.body, match.End))
	startsMidLine := !t.isLineStart(match.Start)

	var pairs []indentPair
	for j, line := range oldLines[:min(len(oldLines), len(fileLines))] {
		isPartialLine := j == len(oldLines)-1 && line != "" && lineContinues
		if (strings.Trim(line, horizontalSpace) != "" || isPartialLine) && (j > 0 || !startsMidLine) {
			pairs = append(pairs, indentPair{lineIndex: j, requestIndent: text.GetIndentation(line), fileIndent: text.GetIndentation(fileLines[j])})
		}
	}
	// A first line without indentation may have been copied from its first
	// word, so it does not determine the depth of the other lines.
	firstLineUnindented := len(pairs) > 0 && pairs[0].lineIndex == 0 && pairs[0].requestIndent == ""
	laterIndents := listIndents(newLines[1:])
	if firstLineUnindented && (len(pairs) > 1 || (len(laterIndents) > 0 && countColumns(laterIndents[0]) >= countColumns(pairs[0].fileIndent))) {
		pairs = pairs[1:]
	}
	mapping := t.newIndentMapping(pairs, cmp.Or(findMostCommonStep(laterIndents), findMostCommonStep(listIndents(newLines))))

	lines := slices.Clone(newLines)
	for i, origin := range mapLineOrigins(oldLines, newLines) {
		line := newLines[i]
		indent := text.GetIndentation(newLines[i])
		needsIndent := line != "" || (i == len(newLines)-1 && lineContinues && !t.isLineStart(match.End))
		switch {
		case !needsIndent || (i == 0 && startsMidLine):
		case mapping.preservesTabs && strings.HasPrefix(indent, "\t"):
		case i == 0 && firstLineUnindented:
			lines[i] = mapping.shiftIndent(indentPair{fileIndent: text.GetIndentation(fileLines[0])}, indent) + line[len(indent):]
		default:
			lines[i] = mapping.mapIndent(indent, origin) + line[len(indent):]
		}
	}
	return strings.Join(lines, "\n")
}

// indentPair is the indentation of one matched line, in the request and in the file.
type indentPair struct {
	lineIndex                 int
	requestIndent, fileIndent string
}

// indentMapping converts the request's indentation to the file's.
type indentMapping struct {
	// levels groups the pairs by the width of requestIndent, in ascending order.
	levels [][]indentPair
	// requestStep and fileStep are the columns per indentation level.
	requestStep, fileStep int
	usesTabs              bool
	// preservesTabs is set if a leading tab is significant, as in a Makefile recipe.
	preservesTabs bool
}

func (t *Text) newIndentMapping(pairs []indentPair, requestStep string) indentMapping {
	var fileIndents []string
	identical := true
	requestHasTabs := false
	requestIsDedented := false
	for _, pair := range pairs {
		fileIndents = append(fileIndents, pair.fileIndent)
		identical = identical && pair.requestIndent == pair.fileIndent
		requestHasTabs = requestHasTabs || strings.HasPrefix(pair.requestIndent, "\t")
		requestIsDedented = requestIsDedented || (pair.requestIndent == "" && pair.fileIndent != "")
	}
	fileStep := cmp.Or(t.detectFileStep(fileIndents), requestStep, "\t")
	mapping := indentMapping{usesTabs: fileStep == "\t", fileStep: countColumns(fileStep)}
	mapping.preservesTabs = !mapping.usesTabs && !requestHasTabs && !requestIsDedented && t.usesTabs()
	mapping.requestStep = measureRequestStep(pairs, mapping.fileStep)
	if mapping.requestStep == 0 {
		mapping.requestStep = countColumns(requestStep)
		// If both sides use spaces, a step wider than a tab is more likely two levels, or alignment.
		if requestStep == "" || (identical && mapping.usesTabs == (requestStep == "\t")) || (!mapping.usesTabs && mapping.requestStep > tabColumns) {
			mapping.requestStep = mapping.fileStep
		}
	}
	slices.SortStableFunc(pairs, func(a, b indentPair) int { return countColumns(a.requestIndent) - countColumns(b.requestIndent) })
	for len(pairs) > 0 {
		levelSize := sort.Search(len(pairs), func(i int) bool { return countColumns(pairs[i].requestIndent) > countColumns(pairs[0].requestIndent) })
		mapping.levels = append(mapping.levels, pairs[:levelSize])
		pairs = pairs[levelSize:]
	}
	return mapping
}

// measureRequestStep returns the request's columns per indentation level of the
// file, which is fileStep columns wide, or 0 if pairs do not determine it.
func measureRequestStep(pairs []indentPair, fileStep int) int {
	step := 0
	minLevels := math.MaxInt
	for i := 1; i < len(pairs); i++ {
		requestDelta := measureIndentDistance(pairs[i].requestIndent, pairs[i-1].requestIndent)
		fileDelta := measureIndentDistance(pairs[i].fileIndent, pairs[i-1].fileIndent)
		if levels := fileDelta / fileStep; levels > 0 && levels < minLevels && fileDelta%fileStep == 0 && requestDelta > 1 && requestDelta%levels == 0 {
			step = requestDelta / levels
			minLevels = levels
		}
	}
	return step
}

// detectFileStep returns one level of the file's indentation, or "" if no line is
// indented. If matchedIndents use the other indentation character, that one wins.
func (t *Text) detectFileStep(matchedIndents []string) string {
	if slices.ContainsFunc(matchedIndents, func(indent string) bool { return strings.HasPrefix(indent, "\t") }) {
		return "\t"
	}
	step := t.indentStep()
	if (step == "\t" || step == "") && slices.ContainsFunc(matchedIndents, func(indent string) bool { return len(indent) > 1 }) {
		return strings.Repeat(" ", tabColumns)
	}
	return step
}

// mapIndent converts requestIndent, the indentation of a new line that derives from origin.
func (mapping indentMapping) mapIndent(requestIndent string, origin lineOrigin) string {
	if len(mapping.levels) == 0 {
		return mapping.shiftIndent(indentPair{}, requestIndent)
	}
	deeper := sort.Search(len(mapping.levels), func(i int) bool {
		return countColumns(mapping.levels[i][0].requestIndent) > countColumns(requestIndent)
	})
	level := mapping.levels[max(deeper-1, 0)]
	// Lines with one depth in the request may have several depths in the file.
	next := sort.Search(len(level), func(i int) bool { return level[i].lineIndex > origin.lineIndex })
	above := level[max(next-1, 0)]
	below := level[min(next, len(level)-1)]
	switch {
	case countColumns(above.requestIndent) != countColumns(requestIndent):
		return mapping.shiftIndent(level[0], requestIndent)
	case !origin.isAdded && above.lineIndex == origin.lineIndex, countColumns(above.fileIndent) >= countColumns(below.fileIndent):
		return above.fileIndent
	default:
		return below.fileIndent
	}
}

// shiftIndent converts requestIndent by its offset from reference.
func (mapping indentMapping) shiftIndent(reference indentPair, requestIndent string) string {
	extra, deeper := strings.CutPrefix(requestIndent, reference.requestIndent)
	if deeper && mapping.requestStep == mapping.fileStep && mapping.usesTabs == strings.HasPrefix(requestIndent, "\t") {
		return reference.fileIndent + extra // preserves alignment spaces after tabs
	}
	delta := countColumns(requestIndent) - countColumns(reference.requestIndent)
	width := max(countColumns(reference.fileIndent)+delta/mapping.requestStep*mapping.fileStep+delta%mapping.requestStep, 0)
	if mapping.usesTabs {
		return strings.Repeat("\t", width/tabColumns) + strings.Repeat(" ", width%tabColumns)
	}
	return strings.Repeat(" ", width)
}

// findMostCommonStep returns the most frequent difference between consecutive
// indents, or "" if there is none.
func findMostCommonStep(indents []string) string {
	counts := map[string]int{}
	for i := 1; i < len(indents); i++ {
		short := min(indents[i-1], indents[i])
		long := max(indents[i-1], indents[i])
		if step, ok := strings.CutPrefix(long, short); ok && strings.HasPrefix(step, "\t") {
			counts["\t"]++
		} else if ok && step != "" && !strings.HasPrefix(long, "\t") {
			counts[step]++
		}
	}
	best := ""
	for _, step := range []string{"\t", "  ", "    ", "   ", "        "} {
		if counts[step] > counts[best] {
			best = step
		}
	}
	return best
}

// listIndents returns the indentation of each line that is not blank.
func listIndents(lines []string) []string {
	var indents []string
	for _, line := range lines {
		if strings.TrimSpace(line) != "" {
			indents = append(indents, text.GetIndentation(line))
		}
	}
	return indents
}

func countColumns(indent string) int { return len(indent) + (tabColumns-1)*strings.Count(indent, "\t") }

func measureIndentDistance(a, b string) int {
	return max(countColumns(a)-countColumns(b), countColumns(b)-countColumns(a))
}
