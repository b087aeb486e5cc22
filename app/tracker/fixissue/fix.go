package fixissue

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/tracker/bundle"
	"github.com/parecode/parecode/domain/tracker/fix"
	"github.com/parecode/parecode/ports/tracker/trackerport"
)

// FixIssue implements trackerport.Fixer.
func (s *Service) FixIssue(ctx context.Context, request fix.Request) (fix.Run, error) {
	executor, ok := s.Executors[request.Executor]
	if !ok || request.Timeout <= 0 {
		return fix.Run{}, fault.Invalid.Errorf("--executor (%q) must be claude or codex, and --timeout (%s) must be above zero.", request.Executor, request.Timeout)
	}
	target, err := s.loadIssueContext(ctx, request.Issue, nil)
	if err != nil {
		return fix.Run{}, err
	}
	checkout, err := s.Repository.FindCheckout(ctx, target.workspace.BaseDirectory())
	if err != nil {
		return fix.Run{}, err
	}
	if err := s.Runs.EnsureDirectory(target.workspace.BaseDirectory()); err != nil {
		return fix.Run{}, err
	}
	evidence, err := s.Triage.BuildBundle(ctx, nil, target.issue)
	if err != nil {
		return fix.Run{}, err
	}
	for _, unreadable := range target.history.UnreadableFiles {
		request.Progress("Skipped: " + unreadable.String())
	}
	_, rootCause := target.history.FindLatest(target.issue)
	scope := checkout.NewScope(target.workspace.IsReadable)
	task := fix.Task{
		Directory:      target.workspace.BaseDirectory(),
		RepositoryRoot: checkout.Root,
		Prompt:         fix.BuildPrompt(evidence.RenderWithoutFooter(), rootCause),
		DenyRules:      target.workspace.ListDenials(),
		Progress:       func(message string) { request.Progress("  " + bundle.EscapeControlCharacters(text.Clip(message, 160))) },
	}

	var result fix.ExecutorResult
	var executorErr error
	changes, err := s.Repository.CaptureChanges(ctx, checkout, func(snapshot fix.PreRunSnapshot) {
		task.AddDenyRules(scope, snapshot)
		request.Progress(fmt.Sprintf("%s is working on %s in %s", request.Executor, target.issue.ShortID, task.Directory))
		result, executorErr = executeWithTimeout(ctx, executor, task, request)
	})
	if err != nil {
		return fix.Run{}, errors.Join(executorErr, err)
	}

	executorErr = errors.Join(executorErr, s.checkRunFilesUnchanged(target, request.Executor))

	run := fix.NewRun(target.issue, s.Now())
	run.Executor = request.Executor
	run.Summary = fix.TruncateSummary(result.Message)
	run.OverwrittenFiles = scope.FilterBackups(changes.OverwrittenFiles)
	run.Diffs, run.Omissions = scope.FilterPublishable(changes)
	if run.HasChanges() {
		run.ID, err = s.Runs.AddRun(target.workspace.BaseDirectory(), run)
	}
	switch {
	case len(run.Diffs) > 0:
		for _, action := range result.DeniedActions {
			request.Progress(fmt.Sprintf("%s was refused: %s", request.Executor, bundle.EscapeControlCharacters(action)))
		}
	case executorErr == nil || len(run.Omissions) > 0:
		err = errors.Join(err, errors.New(run.ExplainEmptyDiff(result)))
	}
	return run, errors.Join(executorErr, err)
}

// checkRunFilesUnchanged returns fault.Conflict if a run file was written while
// executor ran. Not every sandbox can deny those writes, and a run file may be
// published without review.
func (s *Service) checkRunFilesUnchanged(target issueContext, executor fix.Executor) error {
	current, err := s.Runs.ReadHistory(target.workspace.BaseDirectory())
	if files := current.ListChangedSince(target.history); len(files) > 0 {
		return fault.Conflict.Errorf("Run files changed while %s was running: %s. Before you publish, delete any that your own commands did not write.", executor, bundle.EscapeControlCharacters(strings.Join(files, ", ")))
	}
	return err
}

func executeWithTimeout(ctx context.Context, executor trackerport.Executor, task fix.Task, request fix.Request) (fix.ExecutorResult, error) {
	timeoutCtx, cancel := context.WithTimeoutCause(ctx, request.Timeout,
		fault.Timeout.Errorf("%s was stopped after %s. Raise --timeout to give it longer.", request.Executor, request.Timeout))
	defer cancel()
	result, err := executor.ExecuteTask(timeoutCtx, task)
	if err != nil && ctx.Err() != nil {
		err = fmt.Errorf("%s was interrupted (%w).", request.Executor, err)
	}
	return result, err
}
