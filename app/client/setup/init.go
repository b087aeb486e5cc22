package setup

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/client/install"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
)

// initContext is the input shared by planning and applying.
type initContext struct {
	Setup
	target
	request install.Request
	// localTarget is the local scope of the same client.
	localTarget target
	// excludeFile is the repository's info/exclude file, or "" outside git.
	excludeFile string
	manifest    install.Manifest
}

// applyRun is the state of one application of a plan.
type applyRun struct {
	initContext
	report install.Report
}

// RunInit implements clientport.Setup. It builds a plan, which validates every
// file, and then prints the plan or applies it.
func (s Setup) RunInit(ctx context.Context, request install.Request) (install.Report, error) {
	if err := request.Validate(); err != nil {
		return install.Report{}, err
	}
	repository, excludeFile := s.findRepository(ctx)
	c := initContext{
		Setup:       s,
		target:      s.resolveTarget(request.Client, request.Scope, repository),
		request:     request,
		localTarget: s.resolveTarget(request.Client, install.ScopeLocal, repository),
		excludeFile: excludeFile,
	}
	steps, err := c.buildPlan(ctx)
	if err != nil {
		return install.Report{}, fault.Invalid.Errorf("Nothing was changed. %w", err)
	}
	if request.Print {
		return install.Report{Summary: steps.formatScript()}, nil
	}

	run := applyRun{initContext: c}
	for _, step := range steps {
		if err := step.applyChanges(ctx, &run); err != nil {
			return run.report, err
		}
	}
	if !request.IsRemoval() {
		for _, conflict := range s.findConfigConflicts(c.target, repository) {
			run.report.AddFinding(install.Warning, conflict.Fix, "%s", conflict.Text)
		}
	}
	run.report.Summary = run.formatSummary()
	return run.report, nil
}

func (r *applyRun) formatSummary() string {
	summary := "Done."
	if warningCount := r.report.CountFindings(install.Warning); warningCount > 0 {
		summary = "Done, apart from " + text.FormatCount(warningCount, "warning") + "."
	}
	switch {
	case r.report.CountFindings(install.Added, install.Updated, install.Removed, install.Restored) == 0:
		summary = "Nothing changed."
	case r.request.IsRemoval():
		summary += " Sessions that are running keep what they have loaded."
	default:
		summary += " Start a new session; `" + install.FormatCommandLine(r.getInvocation(), "doctor") + "` checks the set-up."
	}
	if r.request.Remove && len(r.manifest.Files) > 0 {
		paths := slices.Sorted(maps.Keys(r.manifest.Files))
		summary += "\nOther scopes or clients still have entries in:\n  " + strings.Join(paths, "\n  ")
	}
	return summary
}
