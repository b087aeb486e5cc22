package bundle

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/parecode/parecode/domain/common/text"
)

// Limits on a bundle's rendered text, in estimated tokens.
const (
	BriefTokenBudget = 3000
	FullTokenBudget  = 10000
	// overheadTokens covers the notice, the first line, the headings and the last line.
	overheadTokens = 400
)

// sectionLayout holds a section's writer and its limits in brief mode.
type sectionLayout struct {
	write func(Bundle, *sectionBuffer)
	// weight is the section's relative share of an insufficient budget.
	weight      int
	maxRowCount int
	// maxRowBytes is multiplied by fullWidthFactor for a full section.
	maxRowBytes int
}

const fullWidthFactor = 8

var sectionLayouts = map[Section]sectionLayout{
	SectionException:   {Bundle.writeChain, 4, 8, 1000},
	SectionFrames:      {Bundle.writeFrames, 4, 40, 300},
	SectionSource:      {Bundle.writeSource, 10, 150, 240},
	SectionEvents:      {Bundle.writeEvents, 2, 14, 300},
	SectionBreadcrumbs: {Bundle.writeBreadcrumbs, 2, 12, 200},
	SectionConnected:   {Bundle.writeConnected, 2, 8, 240},
	SectionTrace:       {Bundle.writeTrace, 2, 28, 200},
	SectionLogs:        {Bundle.writeLogs, 2, 12, 200},
	SectionMappings:    {Bundle.writeMappings, 1, 6, 240},
}

// RenderText renders every section in brief or, if include is not empty, only those
// sections in full.
func (b Bundle) RenderText(include ...Section) string {
	quoted, footer := b.renderSections(include)
	return quoted + wrapNonEmpty("", footer, "\n")
}

// RenderWithoutFooter is the brief RenderText without the hint to request more
// sections.
func (b Bundle) RenderWithoutFooter() string {
	quoted, _ := b.renderSections(nil)
	return quoted
}

func (b Bundle) renderSections(include []Section) (quoted, footer string) {
	isFull := len(include) > 0
	budget := BriefTokenBudget
	if isFull {
		budget = FullTokenBudget
	}
	var buffers []*sectionBuffer
	for _, section := range ListSections() {
		if !isFull || slices.Contains(include, section) {
			buffers = append(buffers, b.buildSection(section, isFull))
		}
	}
	allocateBudget(slices.Clone(buffers), budget-overheadTokens)

	lines := []string{b.formatHeadline()}
	var emptySections, truncated []Section
	for _, buffer := range buffers {
		if len(buffer.rows)+buffer.droppedCount == 0 {
			emptySections = append(emptySections, buffer.section)
			continue
		}
		heading := "## " + string(buffer.section)
		if buffer.droppedCount > 0 {
			heading += " (" + text.FormatCount(buffer.droppedCount, "line") + " left out)"
		}
		if (buffer.droppedCount > 0 && len(buffers) > 1) || (buffer.hasMore && !isFull) {
			truncated = append(truncated, buffer.section)
		}
		lines = append(lines, heading)
		for _, r := range buffer.rows {
			lines = append(lines, r.text)
		}
	}
	hint := "For more, call again and include any of: "
	if isFull {
		hint = "For more, include just one of: "
	}
	return fenceAsData(lines), joinNonEmpty(" ", wrapNonEmpty("Empty: ", joinSections(emptySections), "."), wrapNonEmpty(hint, joinSections(truncated), "."))
}

func (b Bundle) buildSection(section Section, isFull bool) *sectionBuffer {
	layout := sectionLayouts[section]
	buffer := &sectionBuffer{section: section, isFull: isFull, maxRowBytes: layout.maxRowBytes}
	if isFull {
		buffer.maxRowBytes *= fullWidthFactor
	}
	if reason := b.Unavailable[section]; reason != "" {
		buffer.addRow(0, "  unavailable: %s", text.Clip(reason, layout.maxRowBytes-20))
	}
	layout.write(b, buffer)
	if !isFull {
		buffer.trimToBudget(layout.maxRowCount, BriefTokenBudget)
	}
	return buffer
}

// allocateBudget trims buffers to budget tokens in total. It processes the smallest
// per unit of weight first, so their unused share goes to the others.
func allocateBudget(buffers []*sectionBuffer, budget int) {
	weight := func(buffer *sectionBuffer) int { return sectionLayouts[buffer.section].weight }
	slices.SortStableFunc(buffers, func(a, b *sectionBuffer) int {
		return cmp.Compare(a.countTokens()*weight(b), b.countTokens()*weight(a))
	})
	totalWeight := 0
	for _, buffer := range buffers {
		totalWeight += weight(buffer)
	}
	for _, buffer := range buffers {
		buffer.trimToBudget(maxSectionRows, budget*weight(buffer)/totalWeight)
		budget -= buffer.countTokens()
		totalWeight -= weight(buffer)
	}
}

func (b Bundle) formatHeadline() string {
	i := b.Issue
	seen := "seen " + formatTimestamp(i.LastSeen)
	if formatTimestamp(i.FirstSeen) != formatTimestamp(i.LastSeen) {
		seen = fmt.Sprintf("first seen %s, last %s", formatTimestamp(i.FirstSeen), formatTimestamp(i.LastSeen))
	}
	state := joinNonEmpty(" ", string(i.Status), text.Clip(i.Level, 12))
	if i.Regressed {
		state += ", regressed"
	}
	return text.Clip(EscapeControlCharacters("# "+i.ShortID+": "+joinNonEmpty(", ", state, text.FormatCount(i.Count, "event"), seen, i.URL)), 240)
}

func formatTimestamp(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05Z") }
