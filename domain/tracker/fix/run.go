// Package fix models the work done on an issue in a checkout: recorded runs, the
// rules for which changes may be published, and the reports of both.
package fix

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/tracker/analysis"
	"github.com/parecode/parecode/domain/tracker/issue"
)

// RunDirectory contains the run files. It is relative to the checkout.
const RunDirectory = ".parsemend"

// Run is one analysis or one set of changes. Its JSON keys are a stored format.
type Run struct {
	// ID is assigned when the run is recorded.
	ID string `json:"id"`
	// Issue is the short ID and IssueID the tracker's internal ID. Two trackers can
	// use the same short ID for different issues, so a run must match both.
	Issue   string    `json:"issue"`
	IssueID string    `json:"issue_id"`
	Time    time.Time `json:"time"`

	Analysis   *issue.Analysis      `json:"analysis,omitempty"`
	TotalUsage *analysis.TotalUsage `json:"spend,omitempty"`

	Executor  Executor         `json:"executor,omitempty"`
	Summary   string           `json:"summary,omitempty"`
	Diffs     []issue.FileDiff `json:"diffs,omitempty"`
	Omissions []Omission       `json:"left_out,omitempty"`
	// OverwrittenFiles are backups of the files in which the executor modified
	// earlier uncommitted changes.
	OverwrittenFiles []FileBackup `json:"disturbed,omitempty"`
}

// NewRun returns an empty run for target, with now in UTC as its time.
func NewRun(target issue.Issue, now time.Time) Run {
	return Run{Issue: target.ShortID, IssueID: target.ID, Time: now.UTC()}
}

// FilePath returns the path of the run file, relative to the checkout.
func (r Run) FilePath() string { return RunDirectory + "/run-" + r.ID + ".json" }

// BackupPath returns the path of file's backup, relative to the checkout. The
// .orig suffix keeps build tools and test runners from loading it.
func (r Run) BackupPath(file FileBackup) string {
	return RunDirectory + "/run-" + r.ID + "/" + file.Path + ".orig"
}

// HasChanges reports whether the run has diffs or overwritten files.
func (r Run) HasChanges() bool { return len(r.Diffs) > 0 || len(r.OverwrittenFiles) > 0 }

func (r Run) belongsToIssue(target issue.Issue) bool {
	return r.IssueID == target.ID && strings.EqualFold(r.Issue, target.ShortID)
}

const maxSummaryBytes = 10_000

// TruncateSummary trims message and clips it to maxSummaryBytes.
func TruncateSummary(message string) string {
	return text.Clip(strings.TrimSpace(message), maxSummaryBytes)
}

// History is the content of a checkout's run files.
type History struct {
	// Runs are oldest first.
	Runs            []Run
	UnreadableFiles []UnreadableFile
}

// UnreadableFile is a run file that could not be read or decoded.
type UnreadableFile struct {
	Path string
	// Problem completes a sentence whose subject is Path, and gives the next step.
	Problem string
}

// FindLatest returns target's newest run with changes (or a zero Run), and its
// newest analysis (or nil).
func (h History) FindLatest(target issue.Issue) (changes Run, rootCause *issue.Analysis) {
	for _, run := range h.Runs {
		if !run.belongsToIssue(target) {
			continue
		}
		if run.HasChanges() {
			changes = run
		}
		if run.Analysis != nil {
			rootCause = run.Analysis
		}
	}
	return changes, rootCause
}

// ListChangedSince returns the paths of the run files that were added or modified
// since before was read.
func (h History) ListChangedSince(before History) (files []string) {
	known := map[string]Run{}
	for _, run := range before.Runs {
		known[run.ID] = run
	}
	for _, run := range h.Runs {
		if !reflect.DeepEqual(run, known[run.ID]) {
			files = append(files, run.FilePath())
		}
	}
	return files
}

// SelectRun returns the run with the given id and the analysis to publish with it.
// An empty id selects as FindLatest does. It returns fault.NotFound for an unknown
// id, and fault.Invalid if the selected run may be an unreadable file.
func (h History) SelectRun(target issue.Issue, id string) (Run, *issue.Analysis, error) {
	latest, rootCause := h.FindLatest(target)
	var runIDs []string
	for _, run := range slices.Backward(h.Runs) {
		if run.belongsToIssue(target) {
			if run.ID == id {
				return run, cmp.Or(run.Analysis, rootCause), nil
			}
			runIDs = append(runIDs, run.ID)
		}
	}
	for _, unreadable := range h.UnreadableFiles {
		switch {
		case id != "" && unreadable.Path == Run{ID: id}.FilePath():
			return Run{}, nil, fault.Invalid.Errorf("Nothing was published: %s", unreadable)
		// File names sort by time. Do not fall back to an older run.
		case id == "" && unreadable.Path > latest.FilePath():
			return Run{}, nil, fault.Invalid.Errorf("Nothing was published, as the newest run may be lost: %s To publish another, name it with --run.", unreadable)
		}
	}
	if id != "" {
		return Run{}, nil, fault.NotFound.Errorf("%s has no run %q in this directory. Its runs, newest first: %s.", target.ShortID, id, cmp.Or(formatList(runIDs), "none"))
	}
	return latest, rootCause, nil
}

// ToFixRun converts r to its published form. The ID is a hash of only the issue,
// the patches and rootCause, so a retry has the same ID even if it comes from
// another process with a different summary.
func (r Run) ToFixRun(rootCause *issue.Analysis) issue.FixRun {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q", r.IssueID)
	for _, diff := range r.Diffs {
		fmt.Fprintf(hash, " %q", diff.Patch)
	}
	if rootCause != nil {
		fmt.Fprintf(hash, "\n%q %q", rootCause.RootCause, rootCause.Plan)
	}
	return issue.FixRun{
		ID:       fmt.Sprintf("%.6x", hash.Sum(nil)),
		Issue:    r.Issue,
		Time:     r.Time,
		Summary:  r.Summary,
		Executor: string(r.Executor),
		Analysis: rootCause,
		Diffs:    r.Diffs,
	}
}
