package triage

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/codemap"
	"github.com/parecode/parecode/domain/tracker/issue"
)

// IsSourceRootMissing implements trackerport.Triage.
func (s Service) IsSourceRootMissing(ctx context.Context, mapping issue.Mapping) bool {
	if s.Workspaces == nil {
		return false
	}
	ws, err := s.Workspaces.OpenWorkspace(ctx, nil)
	if err != nil {
		return false
	}
	candidates := codemap.ListSourceDirectories(filepath.ToSlash(ws.BaseDirectory()), mapping)
	return !slices.ContainsFunc(candidates, func(name string) bool {
		path, err := ws.ResolvePath(name, workspace.Read)
		return errors.Is(err, fault.Denied) || (err == nil && path.Kind == workspace.Directory)
	})
}
