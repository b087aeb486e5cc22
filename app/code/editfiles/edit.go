// Package editfiles is the use case that edits files: it resolves the paths,
// loads the files, applies the edits in memory, checks the syntax and commits.
package editfiles

import (
	"context"
	"errors"

	"github.com/parecode/parecode/domain/code/change"
	"github.com/parecode/parecode/domain/code/edit"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/parallel"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/ports/common/commonport"
)

// Service implements codeport.Editor.
type Service struct {
	files         commonport.Files
	finder        codeport.FileFinder
	shownLines    codeport.ShownLines
	syntaxChecker codeport.SyntaxChecker
	transactions  codeport.Transactions
	refactorer    codeport.Refactorer
}

// New returns the use case.
func New(files commonport.Files, finder codeport.FileFinder, syntaxChecker codeport.SyntaxChecker, transactions codeport.Transactions) *Service {
	return &Service{files: files, finder: finder, syntaxChecker: syntaxChecker, transactions: transactions}
}

// EditFiles applies the edits or the undo of request atomically.
func (s *Service) EditFiles(ctx context.Context, ws codeport.Workspace, request edit.Request) (edit.Result, error) {
	if request.Undo != "" {
		return s.undoTransaction(ctx, ws, request.Undo)
	}
	if request.DryRun {
		outcome, err := s.planRequest(ctx, ws, request)
		if err != nil {
			return edit.Result{}, err
		}
		return outcome.BuildDryRunResult(), nil
	}
	var outcome edit.Outcome
	// Plan while holding the lock, so that each concurrent call reads the previous call's writes.
	record, err := s.transactions.Commit(ctx, ws.BaseDirectory(), func() (_ []change.Change, err error) {
		outcome, err = s.planRequest(ctx, ws, request)
		return outcome.ListChanges(), err
	})
	if err != nil {
		return edit.Result{}, err
	}
	s.recordEdits(outcome)
	return outcome.BuildResult(record.ID), nil
}

// ListHistory returns at most maxCount transactions of ws, newest first.
func (s *Service) ListHistory(ctx context.Context, ws codeport.Workspace, maxCount int) ([]change.Record, error) {
	return s.transactions.ListHistory(ctx, ws.BaseDirectory(), maxCount)
}

// planChanges computes and validates the changes of request. It writes nothing.
func (s *Service) planChanges(ctx context.Context, ws codeport.Workspace, request edit.Request) (edit.Outcome, error) {
	targets := make([]edit.Target, len(request.Edits))
	if err := forEachParallel(ctx, request.Edits, func(i int, e edit.Edit) { targets[i] = s.resolveTarget(ctx, ws, e) }); err != nil {
		return edit.Outcome{}, err
	}
	if err := s.loadDocuments(ctx, ws, request.Edits, targets); err != nil {
		return edit.Outcome{}, err
	}
	plan := edit.NewPlan(request.Edits, targets)
	applyEdits := func(_ int, document *edit.Document) {
		document.SetGoimports(request.Goimports)
		document.ApplyEdits(ctx)
	}
	if err := forEachParallel(ctx, plan.Documents(), applyEdits); err != nil {
		return edit.Outcome{}, err
	}
	if !request.Force {
		if err := s.checkSyntax(ctx, plan); err != nil {
			return edit.Outcome{}, err
		}
	}
	return plan.BuildOutcome()
}

// checkSyntax adds to plan each syntax error that it would introduce, and each
// source file that cannot be checked. It returns an error only if ctx is done.
func (s *Service) checkSyntax(ctx context.Context, plan *edit.Plan) error {
	files := plan.ListPendingFiles()
	checkErrors := make([]error, len(files))
	err := forEachParallel(ctx, files, func(i int, file edit.PendingFile) { checkErrors[i] = s.checkFile(ctx, file) })
	if err != nil {
		return err
	}
	for i, checkError := range checkErrors {
		if syntaxError, ok := errors.AsType[*edit.SyntaxError](checkError); ok {
			plan.AddSyntaxError(files[i], syntaxError)
		} else if checkError != nil && files[i].IsSourceCode() {
			plan.AddUncheckedFile(files[i])
		}
	}
	return nil
}

// checkFile returns an *edit.SyntaxError if the call introduces one in file. Any
// other error means that file was not checked, which must not block an edit.
func (s *Service) checkFile(ctx context.Context, file edit.PendingFile) error {
	err := s.syntaxChecker.CheckSyntax(ctx, file.Path, file.After)
	syntaxError, ok := errors.AsType[*edit.SyntaxError](err)
	if !ok {
		return err
	}
	if file.IsNew {
		if file.IsTemplate(syntaxError) {
			return codeport.ErrUnsupportedLanguage
		}
		return syntaxError
	}
	// A file that did not parse before the call may be repaired in steps.
	if _, wasInvalid := errors.AsType[*edit.SyntaxError](s.syntaxChecker.CheckSyntax(ctx, file.Path, file.Before)); wasInvalid {
		return codeport.ErrUnsupportedLanguage
	}
	return syntaxError
}

func (s *Service) undoTransaction(ctx context.Context, ws codeport.Workspace, id string) (edit.Result, error) {
	record, err := s.transactions.Undo(ctx, ws.BaseDirectory(), id, func(path string) error {
		_, err := ws.ResolvePath(path, workspace.Edit)
		return err
	})
	if err != nil {
		return edit.Result{}, err
	}
	result := edit.Result{UndoID: record.ID, UndoneID: record.Undoes}
	for _, path := range record.Paths {
		result.Files = append(result.Files, edit.FileResult{Name: ws.FormatPath(path)})
	}
	return result, nil
}

// forEachParallel calls process for every item concurrently, until ctx is done.
// It returns the error of ctx.
func forEachParallel[T any](ctx context.Context, items []T, process func(index int, item T)) error {
	return parallel.ForEachIndex(ctx, len(items), func(_ *struct{}, i int) { process(i, items[i]) })
}
