// Package confinement opens workspaces. It reads the roots and the client's
// access rules on each call, and checks every path against them.
package confinement

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/parecode/parecode/domain/code/claude"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/ports/common/commonport"
)

// Opener implements codeport.WorkspaceOpener. Its paths are absolute.
type Opener struct {
	Files       commonport.Files
	ClaudePaths claude.Paths
	// WorkingDirectory is the process's working directory.
	WorkingDirectory string
	// ExplicitDirectory is the value of --cwd, if any. It overrides
	// WorkingDirectory.
	ExplicitDirectory string
	// DataDirectories are the programs' data directories, which no tool may access.
	DataDirectories []string
	// ConfigurationPaths are the clients' configuration directories and files that
	// environment variables relocated. No tool may edit them.
	ConfigurationPaths []string
	// ClaimedInstructions is the set of paths that Workspace.ClaimInstructionFiles
	// has returned. If it is nil, that method returns none.
	ClaimedInstructions *sync.Map
}

// OpenWorkspace implements codeport.WorkspaceOpener.
func (w Opener) OpenWorkspace(_ context.Context, clientRoots []string) (codeport.Workspace, error) {
	processDirectory := cmp.Or(w.ExplicitDirectory, w.WorkingDirectory)
	projects := append(slices.Clone(clientRoots), processDirectory)
	if w.ExplicitDirectory != "" {
		projects = append([]string{processDirectory}, clientRoots...)
	}
	projects = removeDuplicates(w.resolveAllSymlinks(projects))
	base := projects[0]
	if info, err := w.Files.Stat(base); err != nil || !info.IsDir() {
		return nil, fault.NotFound.Errorf("the workspace %s is not a directory. Start in a project, or name one with --cwd", base)
	}

	layout := w.readLayout(projects, w.resolveSymlinks(processDirectory))
	policy, err := w.readPolicy(layout)
	if err != nil {
		return nil, err
	}
	isTrusted := sync.OnceValue(func() bool { return w.isTrusted(base) })
	return confinedWorkspace{
		files: w.Files, base: base, claudePaths: w.ClaudePaths, policy: policy,
		isTrusted: isTrusted, claimedInstructions: w.ClaimedInstructions,
	}, nil
}

// resolveSymlinks returns the real path, or path cleaned if it cannot be
// resolved; no file is reachable through such a path.
func (w Opener) resolveSymlinks(path string) string {
	if resolved, err := w.Files.ResolveSymlinks(path); err == nil {
		return resolved
	}
	return filepath.Clean(path)
}

func (w Opener) resolveAllSymlinks(paths []string) []string {
	resolved := make([]string, len(paths))
	for i, path := range paths {
		resolved[i] = w.resolveSymlinks(path)
	}
	return resolved
}

func removeDuplicates(paths []string) []string {
	var kept []string
	for _, path := range paths {
		if !slices.Contains(kept, path) {
			kept = append(kept, path)
		}
	}
	return kept
}

// expandHome replaces a leading "~" in path with home, as a shell and Claude
// Code do.
func expandHome(home, path string) string {
	if path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/") {
		return filepath.Join(home, path[1:])
	}
	return path
}
