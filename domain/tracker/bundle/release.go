package bundle

import (
	"fmt"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/revision"
)

// FileHistory is how a file has changed since an event.
type FileHistory struct {
	// IsInRelease is true if Changes compare the event's release with the working tree.
	IsInRelease bool
	Changes     revision.Changes
	// IsModified is true if, without a release, the file was modified after the event.
	IsModified bool
}

// Blame is the commit that last changed a line, or why that is unknown.
type Blame struct {
	Commit  revision.Commit `json:"commit,omitzero"`
	Problem string          `json:"problem,omitempty"`
}

func (s sourceResolver) getHistory(name string) FileHistory {
	if s.Histories != nil {
		s.accessedHistories[name] = true
	}
	return s.Histories[name]
}

// locateFrame returns the current line number of frame in file, and a description of any
// difference from the event.
func (s sourceResolver) locateFrame(file SourceFile, frame Frame) (focus int, drift string) {
	name := frame.Match.File
	if currentPath, isMoved := s.Release.CurrentPaths[name]; isMoved && currentPath == "" {
		return min(frame.Line, len(file.lines)), "the file was deleted; this is its content in the release"
	}
	// Without a release, only a line that the SDK did not send needs the history.
	if s.Release.CommitID == "" && hasCode(frame.Frame) {
		return file.relocateFrame(frame)
	}
	history := s.getHistory(name)
	if history.IsInRelease {
		if focus, drift, ok := file.followChanges(history.Changes, frame); ok {
			return focus, drift
		}
	}
	focus, drift = file.relocateFrame(frame)
	if drift == "" && history.IsModified && !hasCode(frame.Frame) {
		drift = "the file was modified, so this may not be the line that failed"
	}
	return focus, drift
}

// followChanges is locateFrame for a frame whose line numbers are those of the release.
// ok is false if the frame contradicts the release, as in a build with uncommitted edits.
func (f SourceFile) followChanges(changes revision.Changes, frame Frame) (focus int, drift string, ok bool) {
	focus, hunk := changes.FollowLine(frame.Line)
	if hunk == nil {
		if focus != frame.Line {
			drift = describeMove(frame.Line, focus)
		}
		return focus, drift, focus <= len(f.lines) && (!hasCode(frame.Frame) || f.lineEquals(focus, frame.Code))
	}
	index := frame.Line - hunk.OldStart
	if hasCode(frame.Frame) && !(SourceFile{lines: hunk.OldLines}).lineEquals(index+1, frame.Code) {
		return 0, "", false
	}
	// A diff shows a moved block as a deletion, so search for the line with its neighbors.
	released := event.Frame{Line: focus, Code: hunk.OldLines[index], Before: hunk.OldLines[:index], After: hunk.OldLines[index+1:]}
	if movedLine := f.findFrameLine(released); movedLine > 0 && len(hunk.OldLines) > 1 {
		return movedLine, describeMove(frame.Line, movedLine), true
	}
	drift = fmt.Sprintf("line %d was: %s", frame.Line, strings.TrimSpace(released.Code))
	if hunk.NewCount == 0 {
		drift = fmt.Sprintf("line %d was deleted; it was: %s", frame.Line, strings.TrimSpace(released.Code))
	}
	return max(min(focus, len(f.lines)), 1), drift, true
}

func describeMove(oldLine, currentLine int) string {
	return fmt.Sprintf("line %d is now line %d", oldLine, currentLine)
}

// attachBlames sets the Blame of the innermost in-app frame of the first and last stacks.
func (s sourceResolver) attachBlames(chain []Exception) {
	if s.Release.CommitID == "" || s.Blames == nil {
		return
	}
	for chainIndex, exception := range chain {
		index := slices.IndexFunc(exception.Frames, func(f Frame) bool { return f.hasAppLine() && f.Match.File != "" })
		if index < 0 || (chainIndex > 0 && chainIndex < len(chain)-1) {
			continue
		}
		frame := &exception.Frames[index]
		if line := (SourceLine{File: frame.Match.File, Line: frame.Line}); !s.accessedBlames[line] {
			s.accessedBlames[line] = true
			frame.Blame = s.Blames[line]
		}
	}
}

// applyRenames replaces each Match.File of chain with its current path.
func (s sourceResolver) applyRenames(chain []Exception) {
	for _, exception := range chain {
		for i := range exception.Frames {
			frame := &exception.Frames[i]
			if currentPath := s.Release.CurrentPaths[frame.Match.File]; currentPath != "" {
				frame.Source.Drift = joinNonEmpty("; ", "renamed from "+frame.Match.File, frame.Source.Drift)
				frame.Match.File = currentPath
			}
		}
	}
}

func formatBlame(blame Blame) string {
	if blame.Commit.ID == "" {
		return wrapNonEmpty("last change unknown: ", blame.Problem, "")
	}
	return fmt.Sprintf("last changed by %s on %s: %s", revision.Abbreviate(blame.Commit.ID), blame.Commit.Time.Format("2006-01-02"), blame.Commit.Subject)
}
