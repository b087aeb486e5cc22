package install

import (
	"fmt"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/common/text"
)

// Status is the outcome of one init step or one doctor check.
type Status string

// The statuses. Only Problem makes doctor fail.
const (
	OK       Status = "ok"
	Added    Status = "added"
	Updated  Status = "updated"
	Removed  Status = "removed"
	Restored Status = "restored"
	Warning  Status = "warning"
	Problem  Status = "problem"
)

// Finding is one line of a report, with an optional fix.
type Finding struct {
	Status Status
	Text   string
	Fix    string
}

// Report is the output of init or doctor.
type Report struct {
	Findings []Finding
	// Summary follows the findings. With --print it is the whole output.
	Summary string
}

// AddStatus appends a finding that has no fix.
func (r *Report) AddStatus(status Status, format string, args ...any) {
	r.AddFinding(status, "", format, args...)
}

// AddFinding appends a finding with its fix.
func (r *Report) AddFinding(status Status, fix, format string, args ...any) {
	r.Findings = append(r.Findings, Finding{status, fmt.Sprintf(format, args...), fix})
}

// CountFindings returns the number of findings that have one of statuses.
func (r *Report) CountFindings(statuses ...Status) (count int) {
	for _, finding := range r.Findings {
		if slices.Contains(statuses, finding.Status) {
			count++
		}
	}
	return count
}

// FormatCounts returns the numbers of problems and warnings as a sentence.
func (r *Report) FormatCounts() string {
	verdict := "No problems"
	if count := r.CountFindings(Problem); count > 0 {
		verdict = text.FormatCount(count, "problem")
	}
	if count := r.CountFindings(Warning); count > 0 {
		verdict += ", " + text.FormatCount(count, "warning")
	}
	return verdict + "."
}

// RenderText formats the report for a terminal.
func (r *Report) RenderText() string {
	const continuationIndent = "\n          "
	var b strings.Builder
	for _, finding := range r.Findings {
		lines := finding.Text
		if finding.Fix != "" {
			lines += "\nFix: " + finding.Fix
		}
		fmt.Fprintf(&b, "%-9s %s\n", finding.Status, strings.ReplaceAll(lines, "\n", continuationIndent))
	}
	if r.Summary != "" {
		b.WriteString(r.Summary + "\n")
	}
	return b.String()
}
