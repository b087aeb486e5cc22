package git

import (
	"strings"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/fix"
)

const patchHeader = "diff --git "

// parseDiff parses the output of --raw --patch -z: one record per file, a NUL, and
// the patches in record order. Paths come from the records, where git never quotes
// them.
func parseDiff(output string) ([]fix.Change, error) {
	readField := func() (value string) {
		value, output, _ = strings.Cut(output, "\x00")
		return value
	}
	var changes []fix.Change
	var statuses []string
	for strings.HasPrefix(output, ":") {
		record := readField()
		status := record[strings.LastIndexByte(record, ' ')+1:]
		change := fix.Change{Path: readField(), Deleted: status == "D"}
		if strings.HasPrefix(status, "R") {
			change.OldPath = change.Path
			change.Path = readField()
		}
		changes = append(changes, change)
		statuses = append(statuses, status)
	}
	output = strings.TrimPrefix(output, "\x00")

	// Every content line has a marker prefix, so only a header starts with
	// patchHeader.
	wellFormed := true
	readPatch := func() (value string) {
		wellFormed = wellFormed && strings.HasPrefix(output, patchHeader)
		end := strings.Index(output, "\n"+patchHeader) + 1
		if end == 0 {
			end = len(output)
		}
		value = output[:end]
		output = output[end:]
		return value
	}
	for i, status := range statuses {
		changes[i].Patch = readPatch()
		if status == "T" { // a change of type is a deletion and a creation
			changes[i].Patch += readPatch()
		}
	}
	// A patch attributed to the wrong path could bypass FilterPublishable.
	if !wellFormed || output != "" {
		return nil, fault.Unavailable.Errorf("git's patches do not match its list of changed files. Please report this, with the output of `git --version`.")
	}
	return changes, nil
}
