package confinement

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"

	"github.com/parecode/parecode/domain/code/access"
	"github.com/parecode/parecode/domain/code/claude"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/ports/common/commonport"
)

// confinedWorkspace implements codeport.Workspace.
type confinedWorkspace struct {
	files               commonport.Files
	base                string
	claudePaths         claude.Paths
	claimedInstructions *sync.Map
	policy              access.Policy
	// isTrusted is lazy, because the client's state file can be megabytes long.
	isTrusted func() bool
}

func (w confinedWorkspace) BaseDirectory() string { return w.base }

func (w confinedWorkspace) IsTrusted() bool { return w.isTrusted() }

func (w confinedWorkspace) IsReadable(realPath string) bool { return w.policy.IsReadable(realPath) }

func (w confinedWorkspace) ListDenials() []access.Denial { return w.policy.ListDenials() }

func (w confinedWorkspace) FormatPath(path string) string {
	switch name, inBase := workspace.MakeRelative(w.base, path); {
	case !inBase:
		return filepath.ToSlash(path)
	case expandHome(w.claudePaths.Home, name) != name:
		return "./" + name // otherwise a directory named ~ would be parsed as the home directory
	default:
		return name
	}
}

func (w confinedWorkspace) ResolvePath(name string, intent workspace.Intent) (workspace.Path, error) {
	if strings.ContainsRune(name, 0) {
		return workspace.Path{}, fault.Invalid.Errorf("the path %q contains a NUL byte. Remove it", text.Clip(name, 200))
	}
	unresolvedPath := workspace.MakeAbsolute(w.base, expandHome(w.claudePaths.Home, name))
	directory, err := w.files.ResolveSymlinks(filepath.Dir(unresolvedPath))
	if err != nil {
		return workspace.Path{}, w.newUnreachableError(unresolvedPath, err)
	}
	path := workspace.Path{Name: w.FormatPath(unresolvedPath), Entry: filepath.Join(directory, filepath.Base(unresolvedPath))}
	if _, inBase := workspace.MakeRelative(w.base, path.Entry); inBase && filepath.IsAbs(path.Name) {
		path.Name = w.FormatPath(path.Entry) // the base was reached through a symlink
	}
	if path.Real, err = w.files.ResolveSymlinks(path.Entry); err != nil {
		return workspace.Path{}, w.newUnreachableError(unresolvedPath, err)
	}
	// The policy's error comes first, so that no other reveals a denied path.
	var statErr error
	path.Kind, statErr = w.readKind(path.Real)
	if err := w.policy.CheckPath(path, unresolvedPath, intent); err != nil {
		return workspace.Path{}, err
	}
	if statErr != nil {
		return workspace.Path{}, w.newUnreachableError(unresolvedPath, statErr)
	}
	return path, nil
}

func (w confinedWorkspace) readKind(path string) (workspace.Kind, error) {
	switch info, err := w.files.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return workspace.Missing, nil
	case err != nil:
		return workspace.Missing, err
	case info.IsDir():
		return workspace.Directory, nil
	case info.Mode().IsRegular():
		return workspace.File, nil
	default:
		return workspace.Special, nil
	}
}

func (w confinedWorkspace) newUnreachableError(path string, err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return fault.Invalid.Errorf("cannot reach %s: %w. Check the path", text.Clip(w.FormatPath(path), 200), err)
}
