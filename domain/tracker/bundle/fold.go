package bundle

import (
	"fmt"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/tracker/codemap"
	"github.com/parecode/parecode/domain/tracker/event"
)

// maxCycleLength is the maximum number of frames in one period of a folded recursion.
const maxCycleLength = 6

// FrameGroup is one frame of a stack, or consecutive frames folded into one line.
type FrameGroup struct {
	Frames []Frame
	// Summary is the line that replaces folded frames. It is empty for an unfolded
	// frame.
	Summary string
	// IsRecursion is true if Frames repeat the preceding frames.
	IsRecursion bool
}

type callSite struct {
	path, module, function string
	line, column           int
}

func newCallSite(f Frame) callSite {
	return callSite{f.Path, f.Module, f.Function, f.Line, getMinifiedColumn(f.Frame)}
}

// isSymbolicated is false for a frame with only an address, as in native code without
// symbols. Two such frames compare equal without being the same call.
func isSymbolicated(f event.Frame) bool { return f.Path != "" || f.Function != "" }

// getMinifiedColumn returns f.Column if it exceeds maxHandwrittenColumn, otherwise 0.
func getMinifiedColumn(f event.Frame) int {
	const maxHandwrittenColumn = 200
	if f.Line == 0 || f.Column <= maxHandwrittenColumn {
		return 0
	}
	return f.Column
}

// GroupFrames returns the frame groups of each entry of Chain. It folds recursion and,
// if brief is true, library frames and frames already shown for an outer exception.
// The innermost frame is never folded.
func (b Bundle) GroupFrames(brief bool) [][]FrameGroup {
	stacks := make([][]FrameGroup, len(b.Chain))
	shownCalls := map[callSite]bool{}
	for chainIndex, exception := range b.Chain {
		for i := 0; i < len(exception.Frames); {
			var group FrameGroup
			period, frameCount := detectCycle(exception.Frames, i)
			group.IsRecursion = frameCount > 0
			if group.IsRecursion {
				group.Summary = fmt.Sprintf("the %s above, %d more times", strings.TrimPrefix(text.FormatCount(period, "frame"), "1 "), frameCount/period)
			} else if i > 0 && brief {
				frameCount, group.Summary = foldFrames(exception.Frames[i:], shownCalls)
			}
			if frameCount == 0 {
				frameCount = 1
				group.Summary = ""
			}
			group.Frames = exception.Frames[i : i+frameCount]
			stacks[chainIndex] = append(stacks[chainIndex], group)
			i += frameCount
		}
		for _, f := range exception.Frames {
			shownCalls[newCallSite(f)] = true
		}
	}
	return stacks
}

// foldFrames returns the number of leading frames that can be folded, and their
// summary.
func foldFrames(frames []Frame, shownCalls map[callSite]bool) (frameCount int, summary string) {
	if frameCount = countLeadingFrames(frames, func(f Frame) bool { return shownCalls[newCallSite(f)] && isSymbolicated(f.Frame) }); frameCount > 1 {
		return frameCount, text.FormatCount(frameCount, "frame") + " as above"
	}
	frameCount = countLeadingFrames(frames, func(f Frame) bool { return !f.InApp })
	return frameCount, text.FormatCount(frameCount, "library frame") + wrapNonEmpty(" (", formatPackageNames(frames[:frameCount]), ")")
}

// detectCycle returns the period of a recursion at index i, and the number of frames
// from i that repeat it. Both are 0 unless it repeats at least twice.
func detectCycle(frames []Frame, i int) (period, frameCount int) {
	for period = 1; period <= min(i, maxCycleLength); period++ {
		frameCount = 0
		for i+frameCount < len(frames) && isSymbolicated(frames[i+frameCount].Frame) && newCallSite(frames[i+frameCount]) == newCallSite(frames[i+frameCount-period]) {
			frameCount++
		}
		if frameCount >= 2*period {
			return period, frameCount - frameCount%period
		}
	}
	return 0, 0
}

// countLeadingFrames counts the leading frames that satisfy test.
func countLeadingFrames(frames []Frame, test func(Frame) bool) int {
	frameCount := 0
	for frameCount < len(frames) && test(frames[frameCount]) {
		frameCount++
	}
	return frameCount
}

func formatPackageNames(frames []Frame) string {
	const maxNameCount = 3
	var names []string
	for _, f := range frames {
		name := text.Clip(codemap.GetPackageName(f.Frame), 40)
		if name == "" || slices.Contains(names, name) {
			continue
		}
		if len(names) == maxNameCount {
			return strings.Join(names, ", ") + ", …"
		}
		names = append(names, name)
	}
	return strings.Join(names, ", ")
}
