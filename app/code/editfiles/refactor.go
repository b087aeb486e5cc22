package editfiles

import (
	"context"

	"github.com/parecode/parecode/domain/code/edit"
	"github.com/parecode/parecode/ports/code/codeport"
)

// WithRefactorer enables the edits that name a declaration, and returns s.
func (s *Service) WithRefactorer(refactorer codeport.Refactorer) *Service {
	s.refactorer = refactorer
	return s
}

// planRequest expands the edits that name a declaration, plans the changes, plans
// them again if they need amendments such as imports, and adds the refactorer's report.
func (s *Service) planRequest(ctx context.Context, ws codeport.Workspace, request edit.Request) (edit.Outcome, error) {
	if s.refactorer == nil {
		return s.planChanges(ctx, ws, request)
	}
	refactoring := s.refactorer.BeginRefactoring(ws, request)
	edits, err := refactoring.ExpandEdits(ctx)
	if err != nil {
		return edit.Outcome{}, err
	}
	request.Edits = edits
	outcome, err := s.planChanges(ctx, ws, request)
	if err != nil {
		return edit.Outcome{}, err
	}
	revisions := outcome.ListRevisions()
	amendments, err := refactoring.AmendRevisions(ctx, revisions)
	if err != nil {
		return edit.Outcome{}, err
	}
	if len(amendments) > 0 {
		request.Edits = append(request.Edits, amendments...)
		outcome, err = s.planChanges(ctx, ws, request)
		if err != nil {
			return edit.Outcome{}, err
		}
		revisions = outcome.ListRevisions()
	}
	report, err := refactoring.ReviewRevisions(ctx, revisions)
	if err != nil {
		return edit.Outcome{}, err
	}
	return outcome.WithReport(report), nil
}
