package refactorcode

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/edit"
	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/refactor"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/ports/code/codeport"
)

func (r *refactoring) expandRefactor(ctx context.Context, input string, operation edit.Refactor) (expansion, error) {
	target, err := r.findTarget(ctx, input)
	if err != nil {
		return expansion{}, err
	}
	if operation.Rename != "" {
		operation.Rename, err = refactor.ParseNewName(target, operation.Rename)
		if err != nil {
			return expansion{}, err
		}
	}
	if operation.Rename == "" && operation.Arguments == "" && operation.Unresolved == edit.RejectUnresolved {
		operation.Unresolved = edit.SkipUnresolved // No reference changes.
	}
	var usage, callUsage *refactor.Usage
	class, isConstructed := refactor.FindConstructedClass(target)
	if isConstructed && operation.Arguments+operation.Parameters != "" {
		callUsage, err = r.findConstructorUsage(ctx, class, operation)
	}
	if err == nil && (callUsage == nil || operation.Rename != "") {
		usage, err = r.findUsage(ctx, target, operation)
	}
	if err != nil {
		return expansion{}, err
	}
	usage = cmp.Or(usage, callUsage)
	var expanded expansion
	var actions []string
	if operation.Rename != "" {
		expanded.renaming, err = r.planRename(ctx, usage, operation.Rename)
		if err != nil {
			return expansion{}, err
		}
		expanded.rewrites = expanded.renaming.Rewrites
		actions = append(actions, "renamed to "+operation.Rename)
	}
	if operation.Arguments != "" || operation.Parameters != "" {
		rewrites, action, err := cmp.Or(callUsage, usage).PlanSignature(operation, r.request.Force)
		if err != nil {
			return expansion{}, err
		}
		expanded.rewrites = slices.Concat(expanded.rewrites, rewrites)
		actions = append(actions, action)
		for _, rewrite := range rewrites {
			expanded.filesToAmend = append(expanded.filesToAmend, rewrite.File)
		}
	}
	expanded.review = func(_ context.Context, preview refactor.Preview) ([]string, error) {
		sampleCount := refactor.GetSampleCount(len(r.request.Edits))
		return usage.FormatReport(strings.Join(actions, ", "), expanded.rewrites, preview, sampleCount, operation.Rename != ""), nil
	}
	return expanded, nil
}

// findTarget returns the editable declaration that input names.
func (r *refactoring) findTarget(ctx context.Context, input string) (symbol.Declaration, error) {
	path, err := r.workspace.ResolvePath(input, workspace.Read)
	if err == nil && path.Kind == workspace.File {
		return symbol.Declaration{}, fault.Invalid.Errorf("it is a file. Send file#name for a declaration, or moveTo to rename the file")
	}
	target, err := r.index.FindDeclaration(ctx, input)
	if err != nil {
		return symbol.Declaration{}, err
	}
	if _, err := r.workspace.ResolvePath(target.File.Path, workspace.Edit); err != nil {
		return symbol.Declaration{}, err
	}
	return target, refactor.CheckOrigin(input, refactor.NewMemberBlock(target))
}

// findUsage returns the references that a change of target must follow.
func (r *refactoring) findUsage(ctx context.Context, target symbol.Declaration, operation edit.Refactor) (*refactor.Usage, error) {
	references, err := r.findLinkedReferences(ctx, target)
	if err != nil {
		return nil, err
	}
	usage := refactor.NewUsage(references)
	if operation.Arguments == "" {
		usage.ExcludeAliasCandidates()
		receivers := usage.ListShapeCheckReceivers()
		if err := bindWords(ctx, r.index, receivers); err != nil {
			return nil, err
		}
		usage.AllowShapeChecks(receivers)
	}
	deniedPaths := map[string]bool{}
	for _, path := range usage.ListPaths() {
		_, err := r.workspace.ResolvePath(path, workspace.Edit)
		deniedPaths[path] = err != nil
	}
	return usage, usage.ApplyPolicy(operation.Unresolved, deniedPaths)
}

// findLinkedReferences returns the references to target, and to each declaration
// that shares a reference with it.
func (r *refactoring) findLinkedReferences(ctx context.Context, target symbol.Declaration) (symbol.References, error) {
	references, err := r.index.FindReferences(ctx, target)
	isVisited := map[symbol.Location]bool{}
	for err == nil {
		pending := slices.DeleteFunc(refactor.ListLinkedLocations(references), func(l symbol.Location) bool { return isVisited[l] })
		if len(pending) == 0 {
			break
		}
		isVisited[pending[0]] = true
		name, ok := findWordAt(r.index, pending[0])
		if !ok || name.Text() != target.Text() {
			continue
		}
		var linked symbol.References
		linked, err = r.index.FindReferences(ctx, symbol.NewDeclaration(name))
		references = refactor.MergeReferences(references, linked)
	}
	return references, err
}

func findWordAt(index codeport.SymbolIndex, location symbol.Location) (symbol.Reference, bool) {
	file, err := index.ReadFile(location.Path)
	if err != nil {
		return symbol.Reference{}, false
	}
	return file.FindWordAt(location.Offset)
}

func (r *refactoring) planRename(ctx context.Context, usage *refactor.Usage, newName string) (*refactor.Renaming, error) {
	words, err := findIdentifiers(ctx, r.index, usage.Target.Text(), usage.Target.IsVisibleIn)
	if err != nil {
		return nil, err
	}
	if err := bindWords(ctx, r.index, words); err != nil {
		return nil, err
	}
	return usage.PlanRename(newName, words)
}

// findIdentifiers returns the appearances of name in the code of the files that
// isSelected accepts.
func findIdentifiers(ctx context.Context, index codeport.SymbolIndex, name string, isSelected func(*symbol.File) bool) ([]symbol.Reference, error) {
	paths, err := index.FindFiles(ctx, []string{name})
	var words []symbol.Reference
	for _, path := range paths {
		if file, err := index.ReadFile(path); err == nil && isSelected(file) {
			words = append(words, file.FindWords([]string{name})...)
		}
	}
	return slices.DeleteFunc(words, func(word symbol.Reference) bool { return word.Class != outline.Code }), err
}

func bindWords(ctx context.Context, index codeport.SymbolIndex, words []symbol.Reference) error {
	occurrences := make([]symbol.Occurrence, len(words))
	for i, word := range words {
		occurrences[i] = word.Occurrence()
	}
	bindings, err := index.ResolveOccurrences(ctx, occurrences)
	for i, binding := range bindings {
		words[i].Binding = binding
	}
	return err
}

// checkCollisions rejects each rename that collides or is captured once all
// renames, deletions and new contents of the call are applied.
func (r *refactoring) checkCollisions(ctx context.Context) {
	if !slices.ContainsFunc(r.expansions, func(e expansion) bool { return e.renaming != nil }) {
		return
	}
	var rewrites []refactor.Rewrite
	for _, expanded := range r.expansions {
		if expanded.renaming != nil {
			rewrites = append(rewrites, expanded.renaming.Rewrites...)
			continue
		}
		rewrites = append(rewrites, slices.DeleteFunc(slices.Clone(expanded.rewrites), func(rewrite refactor.Rewrite) bool { return rewrite.Precedence != edit.Explicit })...)
	}
	preview := refactor.NewRewriteSet([][]refactor.Rewrite{rewrites}).BuildPreview()
	after := r.index.WithOverlay(preview.Contents)
	for i, expanded := range r.expansions {
		if expanded.renaming == nil {
			continue
		}
		if err := checkCollision(ctx, after, expanded.renaming.NewCollisionCheck(preview)); err != nil {
			r.expansions[i] = newRejection(expanded.edit, err)
		}
	}
}

func checkCollision(ctx context.Context, after codeport.SymbolIndex, check refactor.CollisionCheck) error {
	name, ok := findWordAt(after, check.Target)
	if !ok {
		return nil // Another edit of the call replaces the declaration.
	}
	target := symbol.NewDeclaration(name)
	words, err := findIdentifiers(ctx, after, target.Text(), target.IsVisibleIn)
	if err != nil || !check.IsNeeded(words) {
		return err
	}
	references, err := after.FindReferences(ctx, target)
	if err != nil {
		return err
	}
	if err := bindWords(ctx, after, words); err != nil {
		return err
	}
	return check.FindConflicts(words, references.Declarations)
}
