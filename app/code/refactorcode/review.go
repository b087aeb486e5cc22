package refactorcode

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/edit"
	"github.com/parecode/parecode/domain/code/refactor"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/parallel"
)

func (r *refactoring) ReviewRevisions(ctx context.Context, revisions []edit.Revision) ([]string, error) {
	preview := refactor.NewPreview(revisions)
	var report []string
	reviewErrors := make([]error, len(r.expansions))
	for i, expanded := range r.expansions {
		if expanded.review == nil {
			continue
		}
		var lines []string
		lines, reviewErrors[i] = expanded.review(ctx, preview)
		report = append(report, lines...)
	}
	if err := edit.JoinEditErrors(r.request.Edits, reviewErrors); err != nil {
		return nil, err
	}
	typeReport, hasTypeErrors := r.checkTypes(ctx, preview)
	if hasTypeErrors && r.mustPreserveTypes() {
		return nil, fault.Conflict.Errorf("No files changed: the rename would not compile. Send force: true to apply it anyway.\n%s", strings.Join(typeReport, "\n"))
	}
	return slices.Concat(refactor.LimitReport(append(report, r.importNotes...)), r.listImportChanges(revisions), typeReport), ctx.Err()
}

// mustPreserveTypes reports whether the call has only complete renames. Any other
// change may take several calls, so its type errors do not reject it.
func (r *refactoring) mustPreserveTypes() bool {
	return !r.request.Force && !slices.ContainsFunc(r.request.Edits, func(e edit.Edit) bool {
		operation, isRefactor := e.Operation.(edit.Refactor)
		return !isRefactor || operation != edit.Refactor{Rename: operation.Rename}
	})
}

// maxTypeCheckedFiles is the most changed Go files whose types are checked. For
// more, the check would only spend its timeout and much memory.
const maxTypeCheckedFiles = 500

// checkTypes returns the receipt's lines about new type errors.
func (r *refactoring) checkTypes(ctx context.Context, preview refactor.Preview) (report []string, hasErrors bool) {
	if r.TypeChecker == nil {
		return nil, false
	}
	changedPaths := slices.Sorted(maps.Keys(preview.Contents))
	goPaths := slices.DeleteFunc(slices.Clone(changedPaths), func(path string) bool { return symbol.DetectLanguage(path) != symbol.Go })
	if len(goPaths) > maxTypeCheckedFiles {
		return []string{fmt.Sprintf("Types not checked: over %d Go files changed.", maxTypeCheckedFiles)}, false
	}
	ctx, cancel := context.WithTimeout(ctx, r.TypeCheckTimeout)
	defer cancel()
	// The checker may be inside one large package when the timeout expires.
	lines, err := parallel.AwaitResult(ctx, func() ([]string, error) {
		typeErrors, isChecked, err := r.TypeChecker.FindNewTypeErrors(ctx, r.index, r.index.WithOverlay(preview.Contents), changedPaths)
		if !isChecked {
			return nil, err
		}
		return refactor.FormatTypeErrors(typeErrors), err
	})
	if err != nil && len(goPaths) > 0 {
		return []string{fmt.Sprintf("Types not checked: over %s.", r.TypeCheckTimeout)}, false
	}
	return lines, len(lines) > 1 // The errors follow a heading.
}
