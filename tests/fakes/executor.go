package fakes

import (
	"context"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/fix"
)

// ClientScript defines the behaviour of a fake coding client.
type ClientScript struct {
	// Writes gives the new content of files, by relative path.
	Writes map[string]string
	// DeniedPaths are reported as edits that the permission rules rejected.
	DeniedPaths []string
	Output      string

	Missing, LoggedOut bool
	// Crash and Hang take effect after the writes.
	Crash, Hang bool
}

// Executor is a trackerport.Executor that runs a ClientScript.
type Executor struct {
	ClientScript
	WriteFile func(path, content string)
	// Task is the argument of the last ExecuteTask call.
	Task fix.Task
}

// ExecuteTask implements trackerport.Executor.
func (e *Executor) ExecuteTask(ctx context.Context, task fix.Task) (fix.ExecutorResult, error) {
	e.Task = task
	switch {
	case e.Missing:
		return fix.ExecutorResult{}, fault.NotFound.Errorf("The client is not on the PATH.")
	case e.LoggedOut:
		return fix.ExecutorResult{}, fault.Denied.Errorf("The client is not logged in.")
	}
	for path, content := range e.Writes {
		e.WriteFile(path, content)
		task.Progress("Edit " + path)
	}
	switch {
	case e.Crash:
		return fix.ExecutorResult{}, fault.Unavailable.Errorf("The client failed: out of memory")
	case e.Hang:
		<-ctx.Done()
		return fix.ExecutorResult{}, context.Cause(ctx)
	}
	outcome := fix.ExecutorResult{Message: e.Output}
	for _, path := range e.DeniedPaths {
		outcome.DeniedActions = append(outcome.DeniedActions, "Edit "+path)
	}
	return outcome, nil
}
