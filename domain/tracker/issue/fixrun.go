package issue

import (
	"encoding/json"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/parecode/parecode/domain/common/diff"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
)

// FixRun is an attempt to fix an issue. Its JSON names are a stored format.
type FixRun struct {
	// ID makes publishing idempotent: an issue accepts each ID once. It contains only
	// ASCII letters, digits and "-".
	ID string `json:"id"`
	// Issue is a short id.
	Issue   string    `json:"issue"`
	Time    time.Time `json:"time"`
	Summary string    `json:"summary,omitempty"`
	// Executor is the client that made the change, if that is known.
	Executor string     `json:"executor,omitempty"`
	Analysis *Analysis  `json:"analysis,omitempty"`
	Diffs    []FileDiff `json:"diffs,omitempty"`
}

// FixRunSummary is the list entry for a fix run. Its JSON keys are a stored format.
type FixRunSummary struct {
	ID    string    `json:"id"`
	Issue string    `json:"issue"`
	Time  time.Time `json:"time"`
	// Headline is the first line of FixRun.Summary, truncated if it is long.
	Headline string `json:"headline,omitempty"`
	Executor string `json:"executor,omitempty"`
	Analysed bool   `json:"analysed,omitempty"`
	Files    int    `json:"files"`
	DiffStat
}

// ValidateID returns fault.Invalid unless r.ID is safe in a URL and a file name.
func (r FixRun) ValidateID() error {
	const maxIDBytes = 64
	if r.ID == "" || len(r.ID) > maxIDBytes || strings.Trim(r.ID, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-") != "" {
		return fault.Invalid.Errorf("The id of a fix run must have 1 to %d ASCII letters, digits and dashes.", maxIDBytes)
	}
	return nil
}

// Summarize returns the list entry for r.
func (r FixRun) Summarize() FixRunSummary {
	const maxHeadlineBytes = 120
	summary := FixRunSummary{
		ID: r.ID, Issue: r.Issue, Time: r.Time, Headline: text.Clip(text.FirstLine(r.Summary), maxHeadlineBytes),
		Executor: r.Executor, Analysed: r.Analysis != nil, Files: len(r.Diffs),
	}
	for _, fileDiff := range r.Diffs {
		stat := fileDiff.CountChangedLines()
		summary.Added += stat.Added
		summary.Removed += stat.Removed
	}
	return summary
}

// NewFixRunNotFoundError returns the fault.NotFound for an unknown run id in the issue
// shortID.
func NewFixRunNotFoundError(shortID, id string) error {
	return fault.NotFound.Errorf("%s has no fix run %q. Its page lists those that it has.", shortID, id)
}

// Analysis is a model's root-cause analysis of an issue.
type Analysis struct {
	Model     string `json:"model,omitempty"`
	RootCause string `json:"root_cause"`
	Plan      string `json:"plan,omitempty"`
}

// FileDiff is the change to one file.
type FileDiff struct {
	Path string
	// Patch is git's diff with its headers, in the file's own encoding.
	Patch string
}

// storedFileDiff is the JSON form of a FileDiff. A JSON string cannot contain invalid
// UTF-8, so such a patch is also stored in base64.
type storedFileDiff struct {
	Path       string `json:"path"`
	Patch      string `json:"patch"`
	PatchBytes []byte `json:"patch_base64,omitempty"`
}

// MarshalJSON implements json.Marshaler.
func (d FileDiff) MarshalJSON() ([]byte, error) {
	stored := storedFileDiff{Path: d.Path, Patch: d.Patch}
	if !utf8.ValidString(d.Patch) {
		stored.PatchBytes = []byte(d.Patch)
	}
	return json.Marshal(stored)
}

// UnmarshalJSON implements json.Unmarshaler.
func (d *FileDiff) UnmarshalJSON(data []byte) error {
	var stored storedFileDiff
	err := json.Unmarshal(data, &stored)
	*d = FileDiff{Path: stored.Path, Patch: stored.Patch}
	if stored.PatchBytes != nil {
		d.Patch = string(stored.PatchBytes)
	}
	return err
}

// LacksBinaryContent reports whether d only says that a binary file changed. git apply
// rejects such a patch.
func (d FileDiff) LacksBinaryContent() bool { return strings.Contains(d.Patch, "\nBinary files ") }

// DiffStat is the number of added and removed lines in a change.
type DiffStat struct {
	Added   int `json:"added"`
	Removed int `json:"removed"`
}

// CountChangedLines counts the lines in the patch's hunks.
func (d FileDiff) CountChangedLines() (stat DiffStat) {
	for prefix := range diff.ParseChangedLines(d.Patch) {
		if prefix == '+' {
			stat.Added++
		} else {
			stat.Removed++
		}
	}
	return stat
}

// PublishResult is the outcome of publishing a fix run.
type PublishResult struct {
	// AlreadyPublished means that the issue already had the run, so nothing was added.
	AlreadyPublished bool
	// URL is where a remote tracker shows the run.
	URL string
	// OmittedPaths lists the files whose diffs exceeded the tracker's size limit.
	OmittedPaths []string
}
