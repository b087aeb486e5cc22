// Package refactorcode is the use case that expands the edits which name a
// declaration to byte ranges, and reviews the planned files for the receipt.
package refactorcode

import (
	"context"
	"time"

	"github.com/parecode/parecode/domain/code/edit"
	"github.com/parecode/parecode/domain/code/refactor"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/ports/common/commonport"
)

// Refactorer implements codeport.Refactorer.
type Refactorer struct {
	Indexer codeport.SymbolIndexer
	Modules codeport.ModuleLocator
	Files   commonport.Files
	// TypeChecker may be nil.
	TypeChecker codeport.TypeChecker
	// TypeCheckTimeout bounds the type check of one call.
	TypeCheckTimeout time.Duration
}

// BeginRefactoring implements codeport.Refactorer.
func (r Refactorer) BeginRefactoring(ws codeport.Workspace, request edit.Request) codeport.Refactoring {
	return &refactoring{Refactorer: r, workspace: ws, request: request, index: r.Indexer.OpenIndex(ws)}
}

type refactoring struct {
	Refactorer
	workspace codeport.Workspace
	request   edit.Request
	index     codeport.SymbolIndex
	// expansions[i] belongs to request.Edits[i].
	expansions []expansion
	// importNotes are the receipt's lines about the amendments.
	importNotes []string
	// hasIncompleteMove is set if a move has conflicts, or importers that cannot change.
	hasIncompleteMove bool
}

// expansion is what one edit of the request does.
type expansion struct {
	// edit takes the place of the request's edit. If its Operation is nil, that is
	// the patch of rewrites; otherwise the patch is an additional edit.
	edit     edit.Edit
	rewrites []refactor.Rewrite
	// filesToAmend gain or lose code, and so may need an amendment.
	filesToAmend []*symbol.File
	// renaming, unless nil, is checked for collisions. Its rewrites are among rewrites.
	renaming *refactor.Renaming
	// movement, unless nil, is planned with the call's other moves.
	movement *movement
	// additionalEdits are the files that a move creates, and the rest of a directory.
	additionalEdits []edit.Edit
	// isMergedIntoOtherEdit is set if another edit has the rewrites of this one.
	isMergedIntoOtherEdit bool
	// review, unless nil, returns the edit's lines of the receipt, or rejects the call.
	review func(ctx context.Context, preview refactor.Preview) ([]string, error)
}

func (r *refactoring) ExpandEdits(ctx context.Context) ([]edit.Edit, error) {
	for _, e := range r.request.Edits {
		expanded, err := r.expandEdit(ctx, e)
		if err != nil {
			expanded = newRejection(e, err)
		}
		if expanded.edit.File == "" {
			expanded.edit.File = e.File
		}
		r.expansions = append(r.expansions, expanded)
	}
	r.checkCollisions(ctx)
	r.planMoves(ctx)

	rewritesByEdit := make([][]refactor.Rewrite, len(r.expansions))
	for i, expanded := range r.expansions {
		rewritesByEdit[i] = expanded.rewrites
	}
	var edits, derivedEdits []edit.Edit
	for i, patch := range refactor.NewRewriteSet(rewritesByEdit).BuildPatches() {
		e := r.expansions[i].edit
		patch.IsMove = r.expansions[i].movement != nil
		if e.Operation == nil {
			e.Operation = patch
		} else if len(patch.Files) > 0 {
			derivedEdits = append(derivedEdits, edit.Edit{File: e.File, Operation: patch, ParentNumber: i + 1})
		}
		if r.expansions[i].isMergedIntoOtherEdit {
			e.ParentNumber = i + 1 // An empty patch is then not reported as changing nothing.
		}
		edits = append(edits, e)
		for _, additional := range r.expansions[i].additionalEdits {
			additional.ParentNumber = i + 1
			derivedEdits = append(derivedEdits, additional)
		}
	}
	return append(edits, derivedEdits...), ctx.Err()
}

func newRejection(e edit.Edit, err error) expansion {
	return expansion{edit: edit.Edit{File: e.File, Operation: edit.Malformed{Err: err}}}
}

func (r *refactoring) expandEdit(ctx context.Context, e edit.Edit) (expansion, error) {
	switch operation := e.Operation.(type) {
	case edit.Refactor:
		return r.expandRefactor(ctx, e.File, operation)
	case edit.SetContent:
		return r.expandContent(ctx, e.File, operation)
	case edit.Delete:
		if r.namesDeclaration(e) {
			return r.expandDeletion(ctx, e.File)
		}
	case edit.Replace:
		if r.namesDeclaration(e) {
			return r.expandReplace(ctx, e.File, operation)
		}
	case edit.Move:
		return r.expandMove(ctx, e, operation)
	}
	return expansion{edit: e}, nil
}

// namesDeclaration reports whether e.File is a selector rather than a path.
func (r *refactoring) namesDeclaration(e edit.Edit) bool {
	if !e.MayNameDeclaration() {
		return false
	}
	path, err := r.workspace.ResolvePath(e.File, workspace.Read)
	return err == nil && path.Kind == workspace.Missing && path.Entry == path.Real
}
