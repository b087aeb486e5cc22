package analyze

import (
	"context"

	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/fix"
	"github.com/parecode/parecode/ports/code/codeport"
)

// EnvFileGuard opens workspaces that also deny env files. The model's tool calls
// are unsupervised, event text can inject them, and the answer may be published.
type EnvFileGuard struct{ codeport.WorkspaceOpener }

// OpenWorkspace implements codeport.Workspaces.
func (g EnvFileGuard) OpenWorkspace(ctx context.Context, roots []string) (codeport.Workspace, error) {
	ws, err := g.WorkspaceOpener.OpenWorkspace(ctx, roots)
	if err != nil {
		return nil, err
	}
	return envFilteredWorkspace{ws}, nil
}

type envFilteredWorkspace struct{ codeport.Workspace }

func (w envFilteredWorkspace) ResolvePath(name string, intent workspace.Intent) (workspace.Path, error) {
	path, err := w.Workspace.ResolvePath(name, intent)
	if err == nil && (fix.IsEnvFile(path.Name) || fix.IsEnvFile(w.FormatPath(path.Real))) {
		return workspace.Path{}, fault.Denied.Errorf("%s is an env file, which an analysis does not read", path.Name)
	}
	return path, err
}

func (w envFilteredWorkspace) IsReadable(realPath string) bool {
	return w.Workspace.IsReadable(realPath) && !fix.IsEnvFile(w.FormatPath(realPath))
}
