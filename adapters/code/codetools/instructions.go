package codetools

import (
	"cmp"
	"strings"

	"github.com/parecode/parecode/domain/code/edit"
	"github.com/parecode/parecode/domain/code/expand"
	"github.com/parecode/parecode/domain/code/search"
	"github.com/parecode/parecode/ports/code/codeport"
)

// appendInstructionNote adds to text the instruction files that the client would
// have loaded if its own tools had accessed the files names.
func appendInstructionNote(text string, ws codeport.Workspace, names []string) string {
	instructionFiles := ws.ClaimInstructionFiles(names)
	if len(instructionFiles) == 0 {
		return text
	}
	return strings.TrimSuffix(text, "\n") + "\nRead the instructions for these files: " + strings.Join(instructionFiles, ", ")
}

func listSearchFiles(result search.Result) (names []string) {
	for _, excerpt := range result.Excerpts {
		names = append(names, excerpt.File)
	}
	return names
}

func listExpandFiles(result expand.Result) (names []string) {
	for _, section := range result.Sections {
		names = append(names, section.File)
	}
	return names
}

func listEditFiles(result edit.Result) (names []string) {
	for _, file := range result.Files {
		names = append(names, cmp.Or(file.To, file.Name))
	}
	return names
}
