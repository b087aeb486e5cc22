package bundle

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/common/text"
)

// In brief mode, a primary frame shows its whole declaration if that has at most
// maxDeclarationLines lines, otherwise primaryContextLines on each side. Other frames
// show callerContextLines, and at most maxBriefFrames frames show source.
const (
	maxDeclarationLines = 40
	primaryContextLines = 10
	callerContextLines  = 2
	maxBriefFrames      = 10
)

// excerpt is the union of the lines that frames show from one file.
type excerpt struct {
	name    string
	isLocal bool
	lines   map[int]excerptLine
}

type excerptLine struct {
	text    string
	rank    int
	isFocus bool
	drift   string
}

type location struct {
	file string
	line int
}

func (b Bundle) writeSource(buffer *sectionBuffer) {
	var excerpts []*excerpt
	seen := map[location]bool{}
	frames, primaryCount := b.listSourceFrames()
	for k, f := range frames {
		focusLocation := location{f.Name(), f.Source.FocusLine}
		if len(f.Source.Lines) == 0 || seen[focusLocation] || (len(seen) >= maxBriefFrames && !buffer.includeIfFull(true)) {
			continue
		}
		seen[focusLocation] = true
		i := slices.IndexFunc(excerpts, func(e *excerpt) bool { return e.name == focusLocation.file && e.isLocal == f.Source.IsLocal })
		if i < 0 {
			i = len(excerpts)
			excerpts = append(excerpts, &excerpt{name: focusLocation.file, isLocal: f.Source.IsLocal, lines: map[int]excerptLine{}})
		}
		excerpts[i].addSource(buffer, f.Source, len(seen), k < primaryCount)
	}
	for _, e := range excerpts {
		e.writeRows(buffer)
	}
}

// listSourceFrames returns the frames by priority, and the number of primary ones: the
// innermost of each stack, and the message locations.
func (b Bundle) listSourceFrames() (frames []*Frame, primaryCount int) {
	for _, exception := range b.Chain {
		if slices.ContainsFunc(exception.Frames, Frame.hasAppLine) {
			primaryCount++
		}
	}
	frames = listFramesByPriority(b.Chain)
	for i := range b.MessageLocations {
		frames = slices.Insert(frames, primaryCount, &b.MessageLocations[i])
		primaryCount++
	}
	return frames, primaryCount
}

func (e *excerpt) addSource(buffer *sectionBuffer, source Source, order int, isPrimary bool) {
	first, last := source.selectLineRange(isPrimary, buffer.isFull)
	buffer.hasMore = buffer.hasMore || first > max(source.FirstLine, source.Declaration.Start) || last < min(source.getLastLineNumber(), source.Declaration.End)
	step := 4
	if isPrimary {
		step = 1
	}
	for n := first; n <= last; n++ {
		line, exists := e.lines[n]
		if rank := order + step*computeDistance(n, source.FocusLine); !exists || rank < line.rank {
			line.text = source.getLine(n)
			line.rank = rank
		}
		if n == source.FocusLine {
			line.isFocus = true
			line.drift = source.Drift
		}
		e.lines[n] = line
	}
}

// selectLineRange returns the inclusive range of lines to show, without leading or
// trailing blank lines.
func (s Source) selectLineRange(isPrimary, isFull bool) (first, last int) {
	switch isShortDeclaration := s.Declaration.End > 0 && s.Declaration.End-s.Declaration.Start < maxDeclarationLines; {
	case isFull:
		first = s.FirstLine
		last = s.getLastLineNumber()
	case isPrimary && isShortDeclaration:
		// The lines just above a short function often declare the data that it uses.
		first = min(s.Declaration.Start, s.FocusLine-neighborLineCount)
		last = s.Declaration.End
	case isPrimary:
		first = s.FocusLine - primaryContextLines
		last = s.FocusLine + primaryContextLines
	default:
		first = s.FocusLine - callerContextLines
		last = s.FocusLine + callerContextLines
	}
	first = max(first, s.FirstLine)
	last = min(last, s.getLastLineNumber())
	for first < s.FocusLine && strings.TrimSpace(s.getLine(first)) == "" {
		first++
	}
	for last > s.FocusLine && strings.TrimSpace(s.getLine(last)) == "" {
		last--
	}
	return first, last
}

func (s Source) getLastLineNumber() int { return s.FirstLine + len(s.Lines) - 1 }
func (s Source) getLine(n int) string   { return s.Lines[n-s.FirstLine] }

func (e *excerpt) writeRows(buffer *sectionBuffer) {
	minRank := math.MaxInt
	for _, line := range e.lines {
		minRank = min(minRank, line.rank)
	}
	if e.isLocal {
		buffer.addRow(minRank, "--- %s", e.name)
	} else {
		buffer.addRow(minRank, "--- as sent with the event: %s", e.name)
	}
	for i, n := range slices.Sorted(maps.Keys(e.lines)) {
		line := e.lines[n]
		if _, follows := e.lines[n-1]; i > 0 && !follows {
			buffer.addRow(line.rank, text.Ellipsis)
		}
		if line.drift != "" {
			buffer.addRow(line.rank, "!! changed since the event: %s", line.drift)
		}
		mark := ":"
		if line.isFocus {
			mark = ">"
		}
		buffer.addRow(line.rank, "%d%s%s", n, mark, line.text)
	}
}
