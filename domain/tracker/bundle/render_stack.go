package bundle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/issue"
)

func (b Bundle) writeChain(buffer *sectionBuffer) {
	if len(b.Chain) == 0 {
		buffer.addRow(0, "  %s", b.Issue.Title)
		buffer.addRow(1, "  (the tracker no longer has an event of this issue)")
	}
	for i, exception := range b.Chain {
		prefix := ""
		rank := 0
		switch {
		case exception.Member:
			prefix = "member "
			rank = i
		case exception.Depth > 0:
			prefix = "  caused by "
			rank = i
		case i > 0:
			prefix = "caused by "
			rank = len(b.Chain) - i // the root cause has the highest priority
		case exception.Unhandled:
			prefix = "unhandled "
		}
		// SDKs give every other exception one of these mechanisms.
		if i == 0 && !slices.Contains([]string{"", "generic", "chained"}, exception.Mechanism) {
			prefix += "(" + text.Clip(exception.Mechanism, 60) + ") "
		}
		buffer.addRow(rank, "  %s%s%s", formatIndent(exception.Depth), prefix, cmp.Or(joinNonEmpty(": ", exception.Type, exception.Value), "(no message)"))
	}
	if message := b.PrimaryEvent().Message; message != "" && message != b.Chain[0].Value {
		buffer.addRow(1, "  message: %s", message)
	}
}

// maxFramesWithVariables is the number of frames per stack that show variables in
// brief mode.
const maxFramesWithVariables = 3

func (b Bundle) writeFrames(buffer *sectionBuffer) {
	shownWarnings := map[string]bool{}
	for i, stack := range b.GroupFrames(!buffer.isFull) {
		switch exception := b.Chain[i]; {
		case len(exception.Frames) == 0 || i == 0:
		case exception.Member:
			buffer.addRow(1, "  of the member %s:", text.Clip(joinNonEmpty(" ", exception.Type, exception.Value), 60))
		default:
			buffer.addRow(1, "  of the cause %s:", cmp.Or(exception.Type, exception.Value))
		}
		writeStack(buffer, stack, shownWarnings)
	}
	if b.ReleaseProblem != "" && len(buffer.rows) > 0 {
		buffer.addRow(1, "  !! line numbers are as sent: the release's %s", b.ReleaseProblem)
	}
	for _, m := range b.MessageLocations {
		buffer.addRow(2, "  the error's text is written at %s", formatLocation(m.Name(), m.Frame))
	}
}

func writeStack(buffer *sectionBuffer, stack []FrameGroup, shownWarnings map[string]bool) {
	frameCountWithVariables := 0
	for i, group := range stack {
		rank := i + 1
		if group.Summary != "" {
			buffer.addRow(rank, "  … %s", group.Summary)
			buffer.hasMore = buffer.hasMore || !group.IsRecursion
			continue
		}
		f := group.Frames[0]
		label := ""
		if buffer.isFull {
			label = wrapNonEmpty("(from ", f.Generated, ")")
		}
		if f.Generated != "" && f.MapWarning != "" {
			label = joinNonEmpty(" ", label, "(unverified)")
		}
		buffer.addRow(rank, "  %s", joinNonEmpty(" ", formatLocation(f.Name(), f.Frame), label))
		if f.MapWarning != "" && !shownWarnings[f.MapWarning] {
			shownWarnings[f.MapWarning] = true
			buffer.addRow(rank, "    !! %s", f.MapWarning)
		}
		if blame := formatBlame(f.Blame); blame != "" {
			buffer.addRow(rank, "    %s", blame)
		}
		vars := slices.DeleteFunc(slices.Clone(f.Vars), func(p event.Pair) bool { return isBuiltIn(p.Key) && !buffer.includeIfFull(f.InApp) })
		if f.InApp && len(vars) > 0 && (frameCountWithVariables < maxFramesWithVariables || buffer.includeIfFull(true)) {
			buffer.addRow(rank+1, "    %s", buffer.formatPairs(vars))
			frameCountWithVariables++
		}
	}
}

// isBuiltIn reports whether name is a variable that Python defines in every module,
// such as __doc__. These are listed first, and would displace the application's
// variables.
func isBuiltIn(name string) bool {
	return strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__")
}

func formatLocation(name string, f event.Frame) string {
	if f.Line > 0 {
		name = fmt.Sprintf("%s:%d", name, f.Line)
	}
	if getMinifiedColumn(f) > 0 {
		name = fmt.Sprintf("%s:%d", name, f.Column)
	}
	return cmp.Or(joinNonEmpty(" ", name, f.Function), "(unknown)")
}

func (b Bundle) writeMappings(buffer *sectionBuffer) {
	seen := map[string]bool{}
	for _, f := range listFramesByPriority(b.Chain) {
		m := f.Match
		rule := FormatMapping(m.Mapping)
		if m.File != "" && m.Mapping == (issue.Mapping{}) && !m.IsStored {
			continue // the frame's path equals the file's, so no mapping applies
		}
		line := f.Name() + " is not in this checkout"
		switch {
		case m.File != "" && m.IsStored:
			line = rule
		case m.File != "":
			line = rule + " (inferred)"
		case m.Excluded:
			line = f.Path + " is hidden, ignored or denied here, so its source is not shown"
		case len(m.Candidates) > 0:
			line = f.Path + " could be any of " + strings.Join(m.Candidates, ", ")
		case m.IsStored:
			line += " under the mapping " + rule
		}
		line += wrapNonEmpty("; it may be built from ", m.OriginalFile, "")
		if !seen[line] {
			buffer.addRow(len(seen), "  %s", line)
		}
		seen[line] = true
	}
	for _, m := range b.Mappings {
		if rule := FormatMapping(m); buffer.includeIfFull(!seen[rule]) {
			buffer.addRow(len(seen), "  %s (not used here)", rule)
		}
	}
}

// FormatMapping returns m as "stack root → source root", with control characters
// escaped.
func FormatMapping(m issue.Mapping) string {
	return EscapeControlCharacters(cmp.Or(m.StackRoot, "./") + " → " + cmp.Or(m.SourceRoot, "./"))
}
