package fix

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/tracker/bundle"
	"github.com/parecode/parecode/domain/tracker/issue"
)

// maxListedFiles is the maximum length of each file list in a report.
const maxListedFiles = 30

var omissionDescriptions = map[OmissionReason]string{
	OutsideRoot:       "outside the root",
	EnvFile:           "env files hold secrets",
	ReadDenied:        "under a Read deny rule",
	RenamedSecret:     "renamed from an env file or a denied one",
	PatchTooLarge:     fmt.Sprintf("a diff over %d MiB", MaxPatchBytes>>20),
	Untracked:         "untracked; `git add` what belongs to the fix",
	Ignored:           "ignored by git",
	TotalSizeExceeded: "no room in the tracker's comment",
}

// RenderAnalysis formats the root cause, plan and token usage. r.Analysis and
// r.TotalUsage must not be nil.
func (r Run) RenderAnalysis() string {
	lines := []string{formatAnalysis(*r.Analysis), ""}
	if r.TotalUsage.LimitReached != "" {
		lines = append(lines, fmt.Sprintf("The %s limit cut this short, so it may be incomplete.", r.TotalUsage.LimitReached))
	}
	lines = append(lines, fmt.Sprintf("%s spent %s.", r.Analysis.Model, r.TotalUsage))
	if r.ID != "" {
		lines = append(lines, "Recorded in "+r.FilePath()+".")
	}
	return escapeReport(strings.Join(lines, "\n"))
}

func formatAnalysis(a issue.Analysis) string {
	if a.Plan == "" {
		return "Root cause\n" + a.RootCause
	}
	return "Root cause\n" + a.RootCause + "\n\nPlan\n" + a.Plan
}

// RenderDiff formats an executor's run: patches, summary, line counts, omissions
// and backups.
func (r Run) RenderDiff() string {
	var builder strings.Builder
	for _, diff := range r.Diffs {
		patch, _, isBinary := strings.Cut(diff.Patch, "\nGIT binary patch\n")
		builder.WriteString(patch)
		if isBinary {
			builder.WriteString("\nBinary content is not shown.\n")
		}
	}
	if r.Summary != "" {
		builder.WriteString("\n" + r.Summary + "\n")
	}
	if len(r.Diffs) > 0 {
		fmt.Fprintf(&builder, "\n%s changed %s: %s\n", r.Executor, text.FormatCount(len(r.Diffs), "file"), formatDiffStats(r.Diffs))
	}
	builder.WriteString(formatOmissions(r.Omissions))
	var overwrittenPaths, backupPaths []string
	for _, file := range r.OverwrittenFiles {
		overwrittenPaths = append(overwrittenPaths, bundle.EscapeControlCharacters(file.Path))
		backupPaths = append(backupPaths, bundle.EscapeControlCharacters(r.BackupPath(file)))
	}
	if overwrittenPaths != nil {
		fmt.Fprintf(&builder, "It touched your uncommitted work in: %s\n", formatList(overwrittenPaths))
	}
	if r.ID != "" {
		if backupPaths != nil {
			fmt.Fprintf(&builder, "Copies from before the run: %s\n", formatList(backupPaths))
		}
		builder.WriteString("Recorded in " + r.FilePath() + ".")
	}
	return escapeReport(builder.String())
}

// ExplainEmptyDiff returns the error text for a run without diffs: the omitted
// files, and the denied actions and final message in result.
func (r Run) ExplainEmptyDiff(result ExecutorResult) string {
	lines := []string{fmt.Sprintf("%s changed nothing.", r.Executor)}
	if len(r.Omissions) > 0 || r.HasChanges() {
		lines[0] = fmt.Sprintf("%s changed nothing that can be published.", r.Executor)
	}
	if len(r.Omissions) > 0 {
		lines = append(lines, strings.TrimSpace(formatOmissions(r.Omissions)))
	}
	if len(result.DeniedActions) > 0 {
		lines = append(lines, "It was refused: "+formatList(result.DeniedActions))
	}
	if result.Message != "" {
		lines = append(lines, "It said: "+result.Message)
	}
	lines = append(lines, "See what it was given with `parsemend context "+r.Issue+"`, or try the other --executor.")
	return escapeReport(strings.Join(lines, "\n"))
}

// PublishResult is the result of an attempt to publish.
type PublishResult struct {
	Run             issue.FixRun
	Receipt         issue.PublishResult
	Omissions       []Omission
	UnreadableFiles []UnreadableFile
	IsResolved      bool
}

// IsEmpty reports whether the run has neither diffs nor an analysis.
func (p PublishResult) IsEmpty() bool { return len(p.Run.Diffs) == 0 && p.Run.Analysis == nil }

// RenderText lists the published files, the omitted files and the skipped run
// files.
func (p PublishResult) RenderText() string {
	published := slices.DeleteFunc(slices.Clone(p.Run.Diffs), func(d issue.FileDiff) bool {
		return slices.Contains(p.Receipt.OmittedPaths, d.Path)
	})
	var parts []string
	if p.Run.Analysis != nil {
		parts = append(parts, "the analysis")
	}
	if len(published) > 0 {
		parts = append(parts, text.FormatCount(len(published), "file")+": "+formatDiffStats(published))
	}
	contents := cmp.Or(strings.Join(parts, " and "), "the summary")

	var builder strings.Builder
	switch {
	case p.IsEmpty():
		fmt.Fprintf(&builder, "Nothing to publish for %s: no change that may be sent, and no recorded analysis.\n", p.Run.Issue)
	case p.Receipt.AlreadyPublished:
		fmt.Fprintf(&builder, "Not posted again: %s already has fix run %s, with %s\n", p.Run.Issue, p.Run.ID, contents)
	default:
		fmt.Fprintf(&builder, "Published fix run %s to %s, with %s\n", p.Run.ID, p.Run.Issue, contents)
	}
	if p.IsResolved {
		builder.WriteString(p.Run.Issue + " is resolved.\n")
	}
	if p.Receipt.URL != "" {
		builder.WriteString(p.Receipt.URL + "\n")
	}
	omissions := slices.Clone(p.Omissions)
	for _, path := range p.Receipt.OmittedPaths {
		omissions = append(omissions, Omission{path, TotalSizeExceeded})
	}
	builder.WriteString(formatOmissions(omissions))
	for _, u := range p.UnreadableFiles {
		builder.WriteString("Skipped: " + u.String() + "\n")
	}
	return escapeReport(builder.String())
}

func (u UnreadableFile) String() string {
	return bundle.EscapeControlCharacters(u.Path) + " " + u.Problem
}

// formatOmissions returns one line of paths per reason, in order of first
// occurrence.
func formatOmissions(omissions []Omission) string {
	var reasons []OmissionReason
	paths := map[OmissionReason][]string{}
	for _, omission := range omissions {
		if paths[omission.Reason] == nil {
			reasons = append(reasons, omission.Reason)
		}
		paths[omission.Reason] = append(paths[omission.Reason], bundle.EscapeControlCharacters(omission.Path))
	}
	var builder strings.Builder
	for _, reason := range reasons {
		fmt.Fprintf(&builder, "Left out (%s): %s\n", omissionDescriptions[reason], formatList(paths[reason]))
	}
	return builder.String()
}

func formatDiffStats(diffs []issue.FileDiff) string {
	var items []string
	for _, diff := range diffs {
		lines := diff.CountChangedLines()
		items = append(items, fmt.Sprintf("%s +%d -%d", bundle.EscapeControlCharacters(diff.Path), lines.Added, lines.Removed))
	}
	return formatList(items)
}

func formatList(items []string) string { return text.FormatList(items, maxListedFiles) }

// escapeReport escapes the control characters in report, because model output can
// repeat untrusted event text.
func escapeReport(report string) string {
	var lines []string
	for line := range strings.Lines(strings.TrimSpace(report)) {
		line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		lines = append(lines, bundle.EscapeSourceLine(line))
	}
	return strings.Join(lines, "\n")
}
