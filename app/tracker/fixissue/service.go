// Package fixissue contains the use cases that produce fix runs: running an
// executor on an issue, and publishing a checkout's changes.
package fixissue

import (
	"context"
	"sync"

	"github.com/parecode/parecode/domain/tracker/fix"
	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/ports/common/commonport"
	"github.com/parecode/parecode/ports/tracker/trackerport"
)

// Service implements trackerport.Fixer and trackerport.PublishService.
type Service struct {
	Triage     trackerport.Triage
	Publisher  trackerport.FixRunPublisher
	Statuses   trackerport.StatusWriter
	Workspaces codeport.WorkspaceOpener
	Repository trackerport.Repository
	Runs       trackerport.RunStore
	Executors  map[fix.Executor]trackerport.Executor
	Now        commonport.Clock

	// publishMutex serializes PostBack calls, because a remote tracker cannot
	// deduplicate concurrent requests.
	publishMutex sync.Mutex
}

// issueContext is an issue, its workspace, and the runs recorded there.
type issueContext struct {
	issue     issue.Issue
	workspace codeport.Workspace
	history   fix.History
}

func (s *Service) loadIssueContext(ctx context.Context, ref string, roots []string) (target issueContext, err error) {
	if target.issue, err = s.Triage.FindIssue(ctx, ref); err != nil {
		return target, err
	}
	if target.workspace, err = s.Workspaces.OpenWorkspace(ctx, roots); err != nil {
		return target, err
	}
	target.history, err = s.Runs.ReadHistory(target.workspace.BaseDirectory())
	return target, err
}
