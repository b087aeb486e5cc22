package fakes

import (
	"context"

	"github.com/parecode/parecode/app/code/confinement"
	"github.com/parecode/parecode/domain/code/claude"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/ports/common/commonport"
)

// NewWorkspaceOpener returns the real confinement.Opener over files. It reads
// only the settings of the project at base.
func NewWorkspaceOpener(files commonport.Files, base string) codeport.WorkspaceOpener {
	missingHome := base + ".home"
	return confinement.Opener{Files: files, WorkingDirectory: base, ClaudePaths: claude.Paths{Home: missingHome, ConfigDirectory: missingHome, ManagedDirectory: missingHome}}
}

// OpenWorkspace opens the workspace at base with NewWorkspaceOpener. It panics
// if base is not a directory.
func OpenWorkspace(files commonport.Files, base string) codeport.Workspace {
	ws, err := NewWorkspaceOpener(files, base).OpenWorkspace(context.Background(), nil)
	if err != nil {
		panic(err)
	}
	return ws
}
