package refactorcode

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/parecode/parecode/domain/code/edit"
	"github.com/parecode/parecode/domain/code/move"
	"github.com/parecode/parecode/domain/code/notebook"
	"github.com/parecode/parecode/domain/code/refactor"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/ports/code/codeport"
)

// AmendRevisions fixes the Go imports and the empty Python suites that an edit of a
// declaration leaves and, for Request.Goimports, the Go imports that any edit leaves.
func (r *refactoring) AmendRevisions(ctx context.Context, revisions []edit.Revision) ([]edit.Edit, error) {
	owners := r.findAmendmentOwners(revisions)
	if len(owners) == 0 {
		return nil, nil
	}
	after := r.index.WithOverlay(refactor.NewPreview(revisions).Contents)
	var edits []edit.Edit
	for _, revision := range revisions {
		owner, isOwned := owners[revision.Path]
		if !isOwned || revision.NewPath != revision.Path {
			continue
		}
		file, err := r.index.ReadFile(revision.Path)
		if err != nil {
			return nil, err
		}
		patch, err := r.planAmendment(ctx, after, file, symbol.NewFile(file.Name, file.Path, revision.Content))
		if err != nil {
			return nil, err
		}
		if len(patch.Hunks) > 0 {
			edits = append(edits, edit.Edit{File: file.Name, Operation: edit.Patch{Files: []edit.FilePatch{patch}, IsAmendment: true}, ParentNumber: owner + 1})
		}
	}
	return edits, nil
}

func (r *refactoring) planAmendment(ctx context.Context, index codeport.SymbolIndex, before, after *symbol.File) (edit.FilePatch, error) {
	if symbol.DetectLanguage(after.Name) == symbol.Python {
		return refactor.PlanEmptySuites(before, after), nil
	}
	fix, ok := move.NewGoImportFix(before, after)
	if !ok {
		return edit.FilePatch{}, nil
	}
	others, err := loadImportContext(ctx, index, after.Path, fix.ListQualifiers())
	patch, note := fix.PlanAmendment(others)
	if note != "" {
		r.importNotes = append(r.importNotes, note)
	}
	return patch, err
}

// findAmendmentOwners maps each file that may need an amendment to the index of
// the edit under which a failure of that amendment is reported.
func (r *refactoring) findAmendmentOwners(revisions []edit.Revision) map[string]int {
	owners := map[string]int{}
	for _, revision := range revisions {
		if r.request.Goimports && symbol.DetectLanguage(revision.Path) == symbol.Go {
			owners[revision.Path] = 0
		}
	}
	for i, expanded := range r.expansions {
		for _, file := range expanded.filesToAmend {
			language := symbol.DetectLanguage(file.Name)
			if language == symbol.Go || (language == symbol.Python && !notebook.HasExtension(file.Name)) {
				owners[file.Path] = i
			}
		}
	}
	return owners
}

// loadImportContext reads the go.mod files, and the Go files other than filePath
// that contain one of qualifiers.
func loadImportContext(ctx context.Context, index codeport.SymbolIndex, filePath string, qualifiers []string) ([]*symbol.File, error) {
	paths, err := index.FindFiles(ctx, qualifiers)
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		isVendored := workspace.DetectOrigin(index.Workspace().FormatPath(path), nil) == workspace.VendoredCode
		return path == filePath || symbol.DetectLanguage(path) != symbol.Go || isVendored
	})
	var manifests []string
	for _, path := range append(paths, filePath) {
		for directory := range workspace.WalkAncestors(filepath.Dir(path)) {
			manifests = append(manifests, filepath.Join(directory, "go.mod"))
		}
	}
	slices.Sort(manifests)
	var files []*symbol.File
	for _, path := range slices.Concat(paths, slices.Compact(manifests)) {
		if file, err := index.ReadFile(path); err == nil {
			files = append(files, file)
		}
	}
	return files, err
}
