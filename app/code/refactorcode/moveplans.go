package refactorcode

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/edit"
	"github.com/parecode/parecode/domain/code/imports"
	"github.com/parecode/parecode/domain/code/move"
	"github.com/parecode/parecode/domain/code/refactor"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/parallel"
	"github.com/parecode/parecode/domain/common/text"
)

const maxListedSkippedFiles = 8

// planMoves plans all moves of each language together, since they affect the same
// imports. The first edit that takes part owns the result.
func (r *refactoring) planMoves(ctx context.Context) {
	for _, language := range []symbol.Language{symbol.Go, symbol.JavaScript, symbol.Python} {
		request := move.Request{BaseDirectory: r.workspace.BaseDirectory(), NewPaths: map[string]string{}}
		var rewrites []refactor.Rewrite
		owner := -1
		for i, expanded := range slices.Backward(r.expansions) {
			rewrites = append(rewrites, expanded.rewrites...)
			if expanded.movement != nil && expanded.movement.addTo(&request, language) {
				owner = i
			}
		}
		if owner < 0 {
			continue
		}
		request.OtherRewrites = refactor.NewRewriteSet([][]refactor.Rewrite{rewrites})
		if err := r.planLanguage(ctx, language, request, &r.expansions[owner]); err != nil {
			r.expansions[owner] = newRejection(r.request.Edits[owner], err)
		}
	}
}

// addTo puts m at the front of request, and reports whether code in language may change.
func (m *movement) addTo(request *move.Request, language symbol.Language) bool {
	if m.declaration != nil {
		isAffected := symbol.DetectLanguage(m.declaration.File.Name) == language
		if isAffected {
			request.Declarations = slices.Insert(request.Declarations, 0, *m.declaration)
		}
		return isAffected
	}
	isAffected := false
	for oldPath, newPath := range m.newPaths {
		// JavaScript also imports assets.
		isAsset := language == symbol.JavaScript && !move.IsSupported(oldPath)
		isSource := symbol.DetectLanguage(oldPath) == language && symbol.DetectLanguage(newPath) == language
		if isAsset || isSource || filepath.Base(oldPath) == "go.mod" {
			request.NewPaths[oldPath] = newPath
		}
		isAffected = isAffected || isAsset || isSource
	}
	return isAffected
}

func (r *refactoring) planLanguage(ctx context.Context, language symbol.Language, request move.Request, owner *expansion) error {
	files, err := r.loadFiles(ctx, language, request)
	if err != nil {
		return err
	}
	var plan move.Plan
	switch hasDeclarations := len(request.Declarations) > 0; {
	case hasDeclarations && slices.ContainsFunc(files, func(f *symbol.File) bool { return request.NewPaths[f.Path] != "" }):
		return fault.Invalid.Errorf("one call cannot move both files and declarations of a language. Send two calls")
	case language == symbol.Go:
		plan = move.PlanGo(request, files)
	case hasDeclarations:
		plan = move.PlanDeclarations(request, r.loadModules(ctx, files))
	case language == symbol.Python:
		plan = move.PlanPythonFiles(request, r.loadModules(ctx, files))
	default:
		projectFiles := slices.DeleteFunc(slices.Clone(files), func(f *symbol.File) bool { return !move.IsProjectFile(f.Path) })
		plan = move.PlanScriptFiles(request, r.loadModules(ctx, files), projectFiles)
	}
	if err := plan.CheckConflicts(); err != nil && (!r.request.Force || len(plan.Rewrites) == 0) {
		return err
	}
	r.adoptPlan(plan, request, owner)
	return nil
}

// loadFiles reads the files of language that are not vendored, and those that request names.
func (r *refactoring) loadFiles(ctx context.Context, language symbol.Language, request move.Request) ([]*symbol.File, error) {
	listing, err := r.index.ListFiles(ctx)
	if err != nil {
		return nil, err
	}
	paths := slices.DeleteFunc(slices.Clone(listing), func(path string) bool {
		return workspace.DetectOrigin(r.workspace.FormatPath(path), nil) == workspace.VendoredCode
	})
	paths = slices.AppendSeq(paths, maps.Keys(request.NewPaths))
	for _, declaration := range request.Declarations {
		paths = append(paths, declaration.File.Path, declaration.Destination)
	}
	paths = slices.DeleteFunc(paths, func(path string) bool {
		isManifest := (language == symbol.Go && filepath.Base(path) == "go.mod") || (language == symbol.JavaScript && move.IsProjectFile(path))
		return !isManifest && (symbol.DetectLanguage(path) != language || !move.IsSupported(path))
	})
	slices.Sort(paths)
	paths = slices.Compact(paths)
	files := make([]*symbol.File, len(paths))
	err = parallel.ForEachIndex(ctx, len(paths), func(_ *struct{}, i int) {
		files[i], _ = r.index.ReadFile(paths[i]) // A new or unreadable file has no imports.
	})
	return slices.DeleteFunc(files, func(file *symbol.File) bool { return file == nil }), err
}

// loadModules parses the imports of files, and resolves their specifiers.
func (r *refactoring) loadModules(ctx context.Context, files []*symbol.File) []*move.Module {
	var modules []*move.Module
	var statements []*move.Import
	var queries []imports.Query
	for _, file := range files {
		if move.IsProjectFile(file.Path) {
			continue
		}
		module := move.ParseModule(file)
		modules = append(modules, module)
		for _, statement := range module.Imports {
			statements = append(statements, statement)
			queries = append(queries, imports.Query{Importer: file.Path, Specifier: statement.Specifier})
		}
	}
	for i, resolution := range r.Modules.LocateModules(ctx, r.index, queries) {
		statements[i].Resolution = resolution
	}
	return modules
}

// adoptPlan gives owner the rewrites, new files and notes of plan.
func (r *refactoring) adoptPlan(plan move.Plan, request move.Request, owner *expansion) {
	rewrites, skippedNames := r.selectRewrites(plan.Rewrites, request, owner.movement.changesGenerated)
	rewritesByFile := map[*symbol.File][]refactor.Rewrite{}
	for _, rewrite := range rewrites {
		rewritesByFile[rewrite.File] = append(rewritesByFile[rewrite.File], rewrite)
	}
	for i := range r.expansions {
		r.expansions[i].rewrites = slices.DeleteFunc(slices.Clone(r.expansions[i].rewrites), func(other refactor.Rewrite) bool {
			containsOther := func(own refactor.Rewrite) bool { return own.Start <= other.Start && other.End <= own.End }
			return other.Precedence != edit.Explicit && slices.ContainsFunc(rewritesByFile[other.File], containsOther)
		})
	}
	owner.rewrites = append(owner.rewrites, rewrites...)
	for _, path := range slices.Sorted(maps.Keys(plan.NewFiles)) {
		if plan.NewFiles[path] != "" || !r.isCreated(path) {
			owner.additionalEdits = append(owner.additionalEdits, edit.Edit{File: r.workspace.FormatPath(path), Operation: edit.Create{Content: plan.NewFiles[path]}})
		}
	}
	for i := range r.expansions {
		if expanded := &r.expansions[i]; expanded != owner && expanded.movement != nil && expanded.movement.declaration != nil {
			expanded.isMergedIntoOtherEdit = true
		}
	}
	r.hasIncompleteMove = r.hasIncompleteMove || len(plan.Conflicts)+len(skippedNames) > 0
	notes := slices.Concat(plan.Notes, plan.Conflicts)
	if len(skippedNames) > 0 {
		notes = append(notes, "Not changed: imports in generated or denied files ("+text.FormatList(skippedNames, maxListedSkippedFiles)+").")
	}
	isChecked := !r.request.Force && len(skippedNames) == 0 && slices.ContainsFunc(rewrites, func(w refactor.Rewrite) bool { return symbol.DetectLanguage(w.File.Name) == symbol.Go })
	review := owner.review
	owner.review = func(ctx context.Context, preview refactor.Preview) ([]string, error) {
		if isChecked {
			if err := r.rejectTypeErrors(ctx, preview); err != nil {
				return nil, err
			}
		}
		lines, err := review(ctx, preview)
		return append(lines, notes...), err
	}
}

// selectRewrites leaves out the files that the call deletes, and names those that are
// denied or generated.
func (r *refactoring) selectRewrites(rewrites []refactor.Rewrite, request move.Request, changesGenerated bool) (selected []refactor.Rewrite, skippedNames []string) {
	isSelected := map[*symbol.File]bool{}
	for _, rewrite := range rewrites {
		file := rewrite.File
		if _, isKnown := isSelected[file]; !isKnown {
			_, err := r.workspace.ResolvePath(file.Path, workspace.Edit)
			isNamed := request.NewPaths[file.Path] != "" || slices.ContainsFunc(request.Declarations, func(d move.Declaration) bool { return d.File == file || d.Destination == file.Path })
			isSelected[file] = err == nil && (isNamed || changesGenerated || workspace.DetectOrigin(file.Name, file.Content) == workspace.HandWritten)
			if !isSelected[file] {
				skippedNames = append(skippedNames, file.Name)
			}
			isSelected[file] = isSelected[file] && !r.hasEdit(file.Path, func(o edit.Operation) bool { return o == edit.Operation(edit.Delete{}) })
		}
		if isSelected[file] {
			selected = append(selected, rewrite)
		}
	}
	return selected, skippedNames
}

func (r *refactoring) isCreated(path string) bool {
	return r.hasEdit(path, func(operation edit.Operation) bool {
		_, isCreate := operation.(edit.Create)
		return isCreate
	})
}

// hasEdit reports whether the request has an operation on path that isSelected accepts.
func (r *refactoring) hasEdit(path string, isSelected func(edit.Operation) bool) bool {
	return slices.ContainsFunc(r.request.Edits, func(e edit.Edit) bool {
		return isSelected(e.Operation) && workspace.MakeAbsolute(r.workspace.BaseDirectory(), e.File) == path
	})
}

// rejectTypeErrors finds what move.PlanGo cannot, such as the use of an unexported field.
func (r *refactoring) rejectTypeErrors(ctx context.Context, preview refactor.Preview) error {
	lines, hasErrors := r.checkTypes(ctx, preview)
	if !hasErrors {
		return nil
	}
	return fault.Conflict.Errorf("the move would give %s\nMove or export what is missing in the same call, or send force: true", strings.Join(lines, "\n"))
}
