package symbol

import (
	"fmt"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/reply"
	"github.com/parecode/parecode/domain/common/text"
)

const (
	// maxUnresolvedLines is the most unresolved references that are shown as
	// lines. More are grouped by receiver.
	maxUnresolvedLines = 12
	maxReceiverGroups  = 10
	maxGroupLocations  = 3
	maxReceiverBytes   = 40
)

// ReportOptions are the arguments of a search that shape a Report.
type ReportOptions struct {
	Budget reply.Budget
	// Expand shows whole declarations as far as the budget allows.
	Expand bool
	// IncludesFile selects the files whose references are listed.
	IncludesFile func(*File) bool
}

// ReceiverGroup is the unresolved references that have the same receiver text.
type ReceiverGroup struct {
	// Expression is the receiver and the name, as written.
	Expression string `json:"expression"`
	Count      int    `json:"count"`
	// Locations are the first few, as file:line.
	Locations []string `json:"locations"`
}

func (g ReceiverGroup) String() string {
	locations := strings.Join(g.Locations, ", ")
	if g.Count == 1 {
		return g.Expression + " " + locations
	}
	return fmt.Sprintf("%s ×%d %s", g.Expression, g.Count, locations)
}

// groupByReceiver returns the groups of references, the largest first.
func groupByReceiver(references []Reference) []ReceiverGroup {
	var groups []ReceiverGroup
	indexes := map[string]int{}
	for _, r := range references {
		expression := r.Text()
		if r.HasReceiver() {
			receiver := r.File.Content[max(r.Receiver.Start, r.Receiver.End-4*maxReceiverBytes):r.Receiver.End]
			expression = text.Clip(strings.Join(strings.Fields(string(receiver)), " "), maxReceiverBytes) + "." + expression
		}
		if _, isKnown := indexes[expression]; !isKnown {
			indexes[expression] = len(groups)
			groups = append(groups, ReceiverGroup{Expression: expression})
		}
		group := &groups[indexes[expression]]
		group.Count++
		if len(group.Locations) < maxGroupLocations {
			group.Locations = append(group.Locations, formatLocation(r.File.Name, r.Line()))
		}
	}
	slices.SortStableFunc(groups, func(a, b ReceiverGroup) int { return b.Count - a.Count })
	return groups
}

func formatLocation(fileName string, line int) string {
	return fmt.Sprintf("%s:%d", reply.QuotePath(fileName), line)
}

// referenceLayout is the content of a report, most important first.
type referenceLayout struct {
	header Report
	// listed are the declarations, then the references.
	listed               []Reference
	indirect, unresolved candidateList
}

// candidateList is references that may not reach the symbol.
type candidateList struct {
	references []Reference
	groups     []ReceiverGroup
}

func newCandidateList(references []Reference) candidateList {
	return candidateList{references: references, groups: groupByReceiver(references)}
}

// selectShown returns the lines of a short list, or else at most groupCount
// groups and the number of the others.
func (c candidateList) selectShown(groupCount int) (excerpts []Excerpt, groups []ReceiverGroup, omittedCount int) {
	if len(c.references) > maxUnresolvedLines || groupCount == 0 {
		groups = c.groups[:min(len(c.groups), groupCount)]
		return nil, groups, len(c.groups) - len(groups)
	}
	builder := newExcerptBuilder()
	for _, reference := range c.references {
		builder.addReference(reference)
	}
	return builder.buildExcerpts(false), nil, 0
}

// referenceLimits says how much of a layout is shown.
type referenceLimits struct {
	// lineCount references are shown as lines, and numberCount more as line numbers.
	lineCount, numberCount int
	groupCount             int
	showLabels             bool
	bodies                 []Declaration
}

// NewReferenceReport fits references to the budget. It drops labels first, then
// the text of lines, then line numbers; the counts are always exact.
func NewReferenceReport(references References, options ReportOptions) Report {
	layout := newReferenceLayout(references, options)
	limits := referenceLimits{lineCount: len(layout.listed), groupCount: maxReceiverGroups, showLabels: true}
	fits := func(limits referenceLimits) bool {
		return limits.lineCount <= options.Budget.EstimateMaxLineCount() && layout.buildReport(limits).fitsBudget(options.Budget)
	}
	if options.Expand {
		limits.bodies = layout.selectBodies(references, options.Budget)
	}
	if fits(limits) {
		return layout.buildReport(limits)
	}
	limits.showLabels = false
	if fits(limits) {
		return layout.buildReport(limits)
	}
	limits.lineCount = 0
	if !fits(limits) {
		limits.groupCount = 0
	}
	// Half of the budget goes to whole lines before the rest are numbered.
	shownCount := reply.FindLargestFitting(len(layout.listed), func(n int) bool {
		limits.lineCount = n
		return layout.buildReport(limits).fitsBudget(options.Budget / 2)
	})
	limits.lineCount = shownCount
	numberedCount := reply.FindLargestFitting(len(layout.listed)-shownCount, func(n int) bool {
		limits.numberCount = n
		return fits(limits)
	})
	limits.numberCount = numberedCount
	extraCount := reply.FindLargestFitting(numberedCount, func(n int) bool {
		limits.lineCount = shownCount + n
		limits.numberCount = numberedCount - n
		return fits(limits)
	})
	limits.lineCount = shownCount + extraCount
	limits.numberCount = numberedCount - extraCount
	return layout.buildReport(limits)
}

func newReferenceLayout(r References, options ReportOptions) referenceLayout {
	files := map[*File]bool{}
	listed := []Reference{r.Target.Reference}
	for _, declaration := range r.Declarations {
		files[declaration.File] = true
		if declaration.Location() != r.Target.Location() {
			listed = append(listed, declaration.Reference)
		}
	}
	slices.SortFunc(listed[1:], compareByRelevance)
	for _, reference := range r.Resolved {
		files[reference.File] = true
	}
	selectIncluded := func(references []Reference) []Reference {
		sorted := slices.SortedFunc(slices.Values(references), compareByRelevance)
		return slices.DeleteFunc(sorted, func(reference Reference) bool { return !options.IncludesFile(reference.File) })
	}
	resolved := selectIncluded(r.Resolved)
	indirect := selectIncluded(r.Indirect)
	unresolved := selectIncluded(r.Unresolved)

	header := Report{Symbol: r.Target.Selector(), Interfaces: r.Interfaces, Notes: r.ListCoverageNotes()}
	header.Counts = &Counts{
		Files: len(files), Declarations: len(r.Declarations), References: len(r.Resolved),
		Indirect: len(r.Indirect), Unresolved: len(r.Unresolved), OtherSymbols: r.OtherSymbolCount, Mentions: len(r.Mentions),
	}
	header.summary = r.Target.Decl.Name + ": " + text.FormatCount(len(r.Resolved), "reference")
	if len(r.Declarations) > 1 {
		header.summary += ", " + text.FormatCount(len(r.Declarations), "declaration")
	}
	if len(r.Indirect) > 0 {
		header.summary += fmt.Sprintf(", %d through external interfaces", len(r.Indirect))
	}
	if r.RequiredBy != "" && !r.Target.IsConstructor() {
		header.Notes = append(header.Notes, "May also be called implicitly, through "+r.RequiredBy+".")
	}
	if len(r.Unresolved) > 0 {
		header.summary += fmt.Sprintf(", %d unresolved", len(r.Unresolved))
	}
	if excludedCount := len(r.Resolved) + len(r.Indirect) + len(r.Unresolved) - len(resolved) - len(indirect) - len(unresolved); excludedCount > 0 {
		header.Notes = append(header.Notes, fmt.Sprintf("+%d outside paths", excludedCount))
	}
	return referenceLayout{header: header, listed: append(listed, resolved...), indirect: newCandidateList(indirect), unresolved: newCandidateList(unresolved)}
}

// selectBodies chooses among the family and the declarations that refer to it.
// It leaves up to half of budget for the lines of the references.
func (l referenceLayout) selectBodies(r References, budget reply.Budget) []Declaration {
	candidates := append([]Declaration{r.Target}, r.Declarations...)
	SortDeclarations(candidates[1:])
	lineCount := min(len(l.listed), budget.EstimateMaxLineCount())
	for _, reference := range l.listed[:lineCount] {
		if enclosing, ok := FindEnclosingDeclaration(reference.File, reference.Line()); ok {
			candidates = append(candidates, enclosing)
		}
	}
	_, listTokens := l.buildReport(referenceLimits{lineCount: lineCount, groupCount: maxReceiverGroups, showLabels: true}).RenderText()
	return selectBodies(candidates, int(budget)-min(listTokens, int(budget)/2))
}

func (l referenceLayout) buildReport(limits referenceLimits) Report {
	report := l.header
	report.Notes = slices.Clone(report.Notes)
	builder := newExcerptBuilder()
	for _, body := range limits.bodies {
		builder.addBody(body)
	}
	for _, reference := range l.listed[:limits.lineCount] {
		builder.addReference(reference)
	}
	for _, reference := range l.listed[limits.lineCount:][:limits.numberCount] {
		builder.omitReference(reference)
	}
	report.Excerpts = builder.buildExcerpts(limits.showLabels)

	var omittedIndirectCount, omittedUnresolvedCount int
	report.Indirect, report.IndirectGroups, omittedIndirectCount = l.indirect.selectShown(limits.groupCount)
	report.Unresolved, report.UnresolvedGroups, omittedUnresolvedCount = l.unresolved.selectShown(limits.groupCount)
	if omittedCount := omittedIndirectCount + omittedUnresolvedCount; omittedCount > 0 {
		report.Notes = append(report.Notes, "+"+text.FormatCount(omittedCount, "more receiver"))
	}
	if omittedCount := len(l.listed) - limits.lineCount - limits.numberCount; omittedCount > 0 {
		report.Notes = append(report.Notes, fmt.Sprintf("+%d not listed. Narrow with paths, or raise maxTokens.", omittedCount))
	} else if !limits.showLabels {
		report.Notes = append(report.Notes, "Labels dropped to fit maxTokens.")
	}
	return report
}
