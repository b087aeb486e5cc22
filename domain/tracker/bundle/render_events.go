package bundle

import (
	"fmt"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/tracker/event"
)

func (b Bundle) writeEvents(buffer *sectionBuffer) {
	if len(b.Events) == 0 {
		return
	}
	primary := b.PrimaryEvent()
	label := "latest"
	if slices.ContainsFunc(b.Events, func(e event.Event) bool { return e.Time.After(primary.Time) }) {
		label = "shown"
	}
	buffer.addRow(0, "  %s: %s", label, joinNonEmpty(", ", formatTimestamp(primary.Time), joinNonEmpty(", ", formatDeployment(primary)...),
		wrapNonEmpty("server ", primary.Server, ""), wrapNonEmpty("in ", primary.Transaction, ""), wrapNonEmpty("logger ", primary.Logger, "")))
	addDetail := func(rank int, label, value string) {
		if value != "" {
			buffer.addRow(rank, "    %s%s", label, value)
		}
	}
	addDetail(1, "", formatRequest(primary.Request))
	addDetail(2, "body: ", primary.Request.Body)
	addDetail(3, "on ", formatSystem(primary.System))
	addDetail(3, "tags: ", buffer.formatPairs(omitRepeatedTags(primary)))
	addDetail(3, "extra: ", buffer.formatPairs(primary.Extra))
	if buffer.includeIfFull(len(primary.Request.Headers) > 0) {
		addDetail(4, "headers: ", buffer.formatPairs(primary.Request.Headers))
	}
	if buffer.isFull {
		addDetail(4, "id: ", primary.ID)
		addDetail(4, "fingerprint: ", strings.Join(primary.Fingerprint, ", "))
	}
	b.writeHistory(buffer)

	// In brief mode, list each distinct difference from the primary event once.
	seen := map[string]bool{b.describeDifference(primary): true}
	for i, e := range b.Events[1:] {
		difference := b.describeDifference(e)
		if seen[difference] && !buffer.includeIfFull(true) {
			continue
		}
		seen[difference] = true
		label = "earlier"
		if e.Time.After(primary.Time) {
			label = "later"
		}
		buffer.addRow(5+i, "  %s: %s", label, joinNonEmpty(", ", formatTimestamp(e.Time), difference))
		if breadcrumbs := e.Breadcrumbs; buffer.includeIfFull(len(breadcrumbs) > 0) {
			for _, item := range breadcrumbs[max(len(breadcrumbs)-5, 0):] {
				buffer.addRow(5+SampleEventCount+i, "    %s", joinNonEmpty(" ", text.FormatTimeOffset(item.Time, e.Time), formatBreadcrumb(buffer, item)))
			}
		}
	}
}

func formatDeployment(e event.Event) []string {
	return []string{wrapNonEmpty("release ", e.Release, ""), wrapNonEmpty("environment ", e.Environment, "")}
}

func formatRequest(r event.Request) string {
	if strings.Contains(r.URL, "?") {
		r.Query = ""
	}
	return joinNonEmpty(" ", r.Method, r.URL+wrapNonEmpty("?", r.Query, ""))
}

// getDisplayPath returns the Name of the primary event's frame with this path, or else
// path.
func (b Bundle) getDisplayPath(path string) string {
	for _, exception := range b.Chain {
		if i := slices.IndexFunc(exception.Frames, func(f Frame) bool { return f.Path == path }); i >= 0 {
			return exception.Frames[i].Name()
		}
	}
	return path
}

// describeDifference returns the attributes of e that differ from the primary event.
func (b Bundle) describeDifference(e event.Event) string {
	describe := func(e event.Event) []string {
		at := findInnermostAppFrame(e.Frames())
		return append(formatDeployment(e), text.Clip(e.Title(), 120), "at "+formatLocation(b.getDisplayPath(at.Path), at), formatRequest(e.Request))
	}
	parts := describe(e)
	for i, part := range describe(b.PrimaryEvent()) {
		if parts[i] == part {
			parts[i] = ""
		}
	}
	return joinNonEmpty(", ", parts...)
}

func formatBreadcrumb(buffer *sectionBuffer, item event.Breadcrumb) string {
	if item.Level == "info" {
		item.Level = ""
	}
	return joinNonEmpty(" ", item.Level, wrapNonEmpty("", item.Category, ":"), item.Message, buffer.formatPairs(item.Data))
}

// timelineEntry is a breadcrumb or a log line.
type timelineEntry struct {
	offset, message string
	isSevere        bool
}

// writeEntries merges consecutive duplicates, and prioritizes recent and severe
// entries.
func writeEntries(buffer *sectionBuffer, entries []timelineEntry) {
	repeatCount := 1
	for i, e := range entries {
		if i+1 < len(entries) && entries[i+1].message == e.message {
			repeatCount++
			continue
		}
		rank := len(entries) - i
		if e.isSevere {
			rank /= 8
		}
		buffer.addRow(rank, "  %s", joinNonEmpty(" ", e.offset, formatRepeatCount(repeatCount), e.message))
		repeatCount = 1
	}
}

func formatRepeatCount(repeatCount int) string {
	if repeatCount == 1 {
		return ""
	}
	return fmt.Sprintf("×%d", repeatCount)
}

func isSevere(level string) bool {
	return level == "error" || level == "fatal" || strings.HasPrefix(level, "warn")
}

func (b Bundle) writeBreadcrumbs(buffer *sectionBuffer) {
	var entries []timelineEntry
	for _, item := range b.PrimaryEvent().Breadcrumbs {
		entries = append(entries, timelineEntry{text.FormatTimeOffset(item.Time, b.PrimaryEvent().Time), formatBreadcrumb(buffer, item), isSevere(item.Level)})
	}
	writeEntries(buffer, entries)
}

func (b Bundle) writeLogs(buffer *sectionBuffer) {
	var entries []timelineEntry
	for _, logLine := range b.Logs {
		message := joinNonEmpty(" ", logLine.Level, b.formatForeignProject(logLine.Project), logLine.Body, buffer.formatPairs(omitRepeatedAttributes(logLine.Attributes, logLine.Body)))
		entries = append(entries, timelineEntry{text.FormatTimeOffset(logLine.Time, b.PrimaryEvent().Time), message, isSevere(logLine.Level)})
	}
	writeEntries(buffer, entries)
}

// formatForeignProject returns "[project]", or "" if project is the issue's own.
func (b Bundle) formatForeignProject(project string) string {
	if project == b.Issue.Project {
		return ""
	}
	return wrapNonEmpty("[", project, "]")
}

func (b Bundle) writeConnected(buffer *sectionBuffer) {
	for i, item := range b.Connected {
		buffer.addRow(i, "  %s", joinNonEmpty(" ", item.Issue, formatRepeatCount(item.ErrorCount), item.Title))
		at := ""
		if name := item.CauseFrame.Path; name != "" {
			if item.Project == b.Issue.Project {
				name = b.getDisplayPath(name)
			}
			at = "at " + formatLocation(name, item.CauseFrame)
		}
		if addDetail := joinNonEmpty(" ", wrapNonEmpty("caused by ", text.Clip(item.Cause, buffer.maxRowBytes/2), ""), at); addDetail != "" {
			buffer.addRow(i+1, "    %s", addDetail)
		}
	}
}

// formatIndent returns two spaces per level of depth, up to 12 levels.
func formatIndent(depth int) string { return strings.Repeat("  ", min(depth, 12)) }

func (b Bundle) writeTrace(buffer *sectionBuffer) {
	if id := b.PrimaryEvent().TraceID; id != "" && len(b.Spans) == 0 && b.Unavailable[SectionTrace] == "" {
		buffer.addRow(0, "  id %s, no spans", id)
	} else if id != "" {
		buffer.addRow(0, "  id %s", id)
	}
	ranks := rankSpans(b.Spans)
	shownAttributes := map[event.Pair]bool{}
	for i := 0; i < len(b.Spans); {
		span := b.Spans[i]
		n := CountRepeatedSpans(b.Spans[i:])
		duration := span.End.Sub(span.Start)
		for _, repeat := range b.Spans[i+1 : i+n] {
			duration += repeat.End.Sub(repeat.Start)
		}
		status := ""
		if span.hasErrorStatus() {
			status = span.Status
		}
		buffer.addRow(ranks[i], "  %s%s", formatIndent(span.Depth), joinNonEmpty(" ", formatRepeatCount(n), b.formatForeignProject(span.Project), span.Op,
			buffer.clipValue(span.Name, buffer.maxRowBytes/2), text.FormatDuration(max(duration, 0)), status, wrapNonEmpty("← ", strings.Join(span.Issues, ", "), "")))
		writeSpanAttributes(buffer, ranks[i]+1, span, shownAttributes)
		i += n
	}
}

// CountRepeatedSpans counts the leading spans that are identical successful leaves,
// such as the queries of a loop. It returns at least 1; spans must not be empty.
func CountRepeatedSpans(spans []Span) int {
	first := spans[0]
	n := 1
	for ; n < len(spans) && !first.HasFailed(); n++ {
		next := spans[n]
		isParent := n+1 < len(spans) && spans[n+1].Depth > spans[n].Depth
		if isParent || next.HasFailed() || next.Depth != first.Depth || next.Op != first.Op || next.Name != first.Name || next.Project != first.Project ||
			getStatement(next) != getStatement(first) {
			break
		}
	}
	return n
}

// rankSpans ranks failed spans and their ancestors first, then the others by depth. No
// span outranks its parent.
func rankSpans(spans []Span) []int {
	ranks := make([]int, len(spans))
	var path []int
	for i, span := range spans {
		path = append(path[:span.Depth], i)
		ranks[i] = 3 + span.Depth
		if !span.HasFailed() {
			continue
		}
		rank := 2
		if len(span.Issues) > 0 {
			rank = 1
		}
		for _, ancestor := range path {
			ranks[ancestor] = min(ranks[ancestor], rank)
		}
	}
	return ranks
}
