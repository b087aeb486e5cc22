package codeport

import (
	"path"
	"strings"

	"github.com/parecode/parecode/domain/code/workspace"
)

// IsMissing reports whether name may be read in ws, and does not exist.
func IsMissing(ws Workspace, name string) bool {
	resolved, err := ws.ResolvePath(name, workspace.Read)
	return err == nil && resolved.Kind == workspace.Missing
}

// FindExistingSuffix drops leading directories from name, a relative path,
// until it names something readable in ws. Models often prefix a path with
// directories that the project has elsewhere, such as packages/core.
func FindExistingSuffix(ws Workspace, name string) (suffix string, ok bool) {
	suffix = path.Clean(name)
	if path.IsAbs(suffix) || strings.HasPrefix(suffix, "..") {
		return "", false
	}
	for {
		_, suffix, ok = strings.Cut(suffix, "/")
		if !ok {
			return "", false
		}
		if resolved, err := ws.ResolvePath(suffix, workspace.Read); err == nil && resolved.Kind != workspace.Missing {
			return suffix, true
		}
	}
}
