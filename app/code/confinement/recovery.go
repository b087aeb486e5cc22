package confinement

import (
	"context"

	"github.com/parecode/parecode/ports/code/codeport"
)

// RecoveringOpener completes or rolls back any interrupted transaction before
// it returns a workspace, so that no call sees a partial edit.
type RecoveringOpener struct {
	codeport.WorkspaceOpener
	Recoverer codeport.Recoverer
	// OnRecoveryError is called if recovery fails. The workspace is still opened,
	// so that the cause can be investigated; an edit retries the recovery and is
	// rejected if that fails.
	OnRecoveryError func(error)
}

// OpenWorkspace implements codeport.WorkspaceOpener.
func (s RecoveringOpener) OpenWorkspace(ctx context.Context, roots []string) (codeport.Workspace, error) {
	ws, err := s.WorkspaceOpener.OpenWorkspace(ctx, roots)
	if err != nil {
		return nil, err
	}
	if err := s.Recoverer.Recover(ctx, ws.BaseDirectory()); err != nil && ctx.Err() == nil {
		s.OnRecoveryError(err)
	}
	return ws, nil
}
