package panel

import (
	"cmp"
	"io"
	"mime"
	"net/http"
	"strings"

	"github.com/parecode/parecode/domain/tracker/issue"
)

// runRow is the summary of a fix run, with its issue.
type runRow struct {
	issue.FixRunSummary
	TargetIssue issue.Issue
}

func newRunRow(brief issue.FixRunSummary, target issue.Issue) runRow {
	defaultPrefix := "Fix for "
	if brief.Files == 0 {
		defaultPrefix = "Analysis of "
	}
	brief.Headline = cmp.Or(brief.Headline, defaultPrefix+target.ShortID)
	return runRow{brief, target}
}

type runsView struct {
	Query   listQuery
	Runs    []runRow
	HasMore bool
}

func (p *panel) listRuns(w http.ResponseWriter, r *http.Request) error {
	view := runsView{Query: listQuery(r.Form)}
	limit := view.Query.getLimit()
	runs, err := p.Tracker.ListFixRuns(r.Context(), "", limit+1)
	if err != nil {
		return err
	}
	view.HasMore = len(runs) > limit
	for _, brief := range runs[:min(len(runs), limit)] {
		target, err := p.Triage.FindIssue(r.Context(), brief.Issue)
		if err != nil {
			return err
		}
		view.Runs = append(view.Runs, newRunRow(brief, target))
	}
	p.renderPage(w, http.StatusOK, page{Template: "runs", Title: "Fix runs", Section: "runs", View: view})
	return nil
}

func (p *panel) findRun(r *http.Request) (issue.FixRun, issue.Issue, error) {
	target, err := p.Triage.FindIssue(r.Context(), r.PathValue("issue"))
	if err != nil {
		return issue.FixRun{}, target, err
	}
	found, err := p.Tracker.GetFixRun(r.Context(), target.ShortID, r.PathValue("run"))
	return found, target, err
}

type runView struct {
	runRow
	// Details is the part of the summary after the headline.
	Details  string
	Analysis *issue.Analysis
	Diffs    []fileDiff
}

func (p *panel) showRun(w http.ResponseWriter, r *http.Request) error {
	found, target, err := p.findRun(r)
	if err != nil {
		return err
	}
	view := runView{runRow: newRunRow(found.Summarize(), target), Analysis: found.Analysis}
	view.Details = strings.TrimPrefix(strings.TrimSpace(found.Summary), view.Headline)
	// Reserve lines for the remaining files, so a large lock file does not hide them.
	const reservedLinesPerFile = 100
	lineBudget := maxDiffLines
	for i, d := range found.Diffs {
		reserved := min(reservedLinesPerFile*(len(found.Diffs)-1-i), lineBudget/2)
		file := parseDiff(d, lineBudget-reserved)
		view.Diffs = append(view.Diffs, file)
		lineBudget -= len(file.Lines)
	}
	p.renderPage(w, http.StatusOK, page{Template: "run", Title: view.Headline, Section: "runs", View: view})
	return nil
}

// downloadPatch sends a run's diffs byte for byte, for git apply.
func (p *panel) downloadPatch(w http.ResponseWriter, r *http.Request) error {
	found, _, err := p.findRun(r)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": found.Issue + "-" + found.ID + ".patch"}))
	for _, d := range found.Diffs {
		if !d.LacksBinaryContent() {
			_, _ = io.WriteString(w, d.Patch) // fails only if the client disconnected
		}
	}
	return nil
}
