package edit

import (
	"fmt"

	"github.com/parecode/parecode/domain/code/reply"
	"github.com/parecode/parecode/domain/code/search"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/text"
)

// maxListedSkips limits the names in one note about files that were not changed or checked.
const maxListedSkips = 10

// Coverage is what a bulk edit leaves unchanged in its directory or glob.
type Coverage struct {
	// SkippedMatchCount is the matches in skipped text files, which a search counts too.
	SkippedMatchCount int

	// skipped has the name of each file with a match, and the reason.
	skipped         []string
	unreadableNames []string
	hasDeniedFiles  bool
}

// SelectBulkFiles returns the files in found that a bulk edit of target, a
// workspace-relative directory or glob, changes. origins[i] is the origin of
// found.Files[i]. A file that is not hand-written is selected only if target
// itself has that origin, as "vendor/x" and "**/*.pb.go" do.
func SelectBulkFiles(target string, found search.FoundFiles, origins []workspace.Origin) (selected []workspace.Path, coverage Coverage) {
	coverage.hasDeniedFiles = found.HasDeniedFiles
	for i, file := range found.Files {
		reason := string(origins[i])
		if origins[i] == workspace.DetectOrigin(target, nil) || origins[i] == workspace.DetectOrigin(target+"/", nil) {
			reason = ""
		}
		if file.NestedRepository != "" {
			reason = "nested repository"
		}
		if reason == "" {
			selected = append(selected, file.Path)
			continue
		}
		coverage.SkippedMatchCount += file.MatchCount
		coverage.skipped = append(coverage.skipped, fmt.Sprintf("%s (%s)", reply.QuotePath(file.Name), reason))
	}
	for _, name := range found.BinaryNames {
		coverage.skipped = append(coverage.skipped, reply.QuotePath(name)+" (binary)")
	}
	for _, name := range found.UnreadableNames {
		coverage.unreadableNames = append(coverage.unreadableNames, reply.QuotePath(name))
	}
	return selected, coverage
}

// HasSkippedFiles reports whether a file with a match is left unchanged.
func (c Coverage) HasSkippedFiles() bool { return len(c.skipped) > 0 }

func (c Coverage) formatNotes() []string {
	var notes []string
	if c.HasSkippedFiles() {
		notes = append(notes, "Matches left unchanged unless file names them: "+text.FormatList(c.skipped, maxListedSkips)+".")
	}
	if len(c.unreadableNames) > 0 {
		notes = append(notes, "Not examined, unreadable: "+text.FormatList(c.unreadableNames, maxListedSkips)+".")
	}
	if c.hasDeniedFiles {
		notes = append(notes, "Some files were not examined: a Read rule hides them.")
	}
	return notes
}

// listWarnings returns the distinct notes about what the plan did not change or check.
func (p *Plan) listWarnings() []string {
	var warnings []string
	isListed := map[string]bool{}
	for _, target := range p.targets {
		for _, note := range target.Coverage.formatNotes() {
			if !isListed[note] {
				isListed[note] = true
				warnings = append(warnings, note)
			}
		}
	}
	if len(p.uncheckedNames) > 0 {
		warnings = append(warnings, "Syntax not checked: "+text.FormatList(p.uncheckedNames, maxListedSkips)+".")
	}
	return warnings
}
