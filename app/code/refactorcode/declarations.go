package refactorcode

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/edit"
	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/refactor"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/fault"
)

// findBlock returns the one declaration that input names. Unlike for a rename,
// the members of a family are different declarations.
func (r *refactoring) findBlock(ctx context.Context, input string) (refactor.Block, error) {
	blocks := r.findOutlinedBlocks(input)
	if len(blocks) == 0 {
		var err error
		blocks, err = r.findResolvedBlocks(ctx, input)
		if err != nil {
			return refactor.Block{}, err
		}
	}
	if len(blocks) > 1 {
		return refactor.Block{}, refactor.NewAmbiguousBlockError(blocks)
	}
	return blocks[0], refactor.CheckOrigin(input, blocks[0])
}

// findOutlinedBlocks answers file#name and file:line#name from the file's outline,
// which includes its test blocks, headings and keys.
func (r *refactoring) findOutlinedBlocks(input string) []refactor.Block {
	selector, err := symbol.ParseSelector(input)
	if err != nil {
		// A heading or a test's title is no identifier.
		selector = symbol.ParseTitleSelector(input)
	}
	path, err := r.workspace.ResolvePath(selector.Path, workspace.Read)
	if err != nil || path.Kind != workspace.File {
		return nil
	}
	file, err := r.index.ReadFile(path.Real)
	if err != nil {
		return nil
	}
	decls := selector.SelectDecls(file.Name, file.Outline())
	if len(decls) == 0 {
		parts := outline.ParseStructure(file.Name, file.Content)
		decls = selector.SelectDecls(file.Name, parts)
		// A title matches loosely, so an identifier's typing error must not select one.
		if len(decls) == 0 && !outline.SupportsDeclarations(file.Name) {
			decls = parts.FindByTitle(selector.Name)
		}
	}
	var blocks []refactor.Block
	for _, decl := range decls {
		blocks = append(blocks, refactor.Block{File: file, Decl: decl})
	}
	return blocks
}

func (r *refactoring) findResolvedBlocks(ctx context.Context, input string) ([]refactor.Block, error) {
	target, err := r.index.FindDeclaration(ctx, input)
	if err != nil {
		return nil, err
	}
	selector, err := symbol.ParseSelector(input)
	if err != nil {
		return nil, err
	}
	references, err := r.index.FindReferences(ctx, target)
	if err != nil {
		return nil, err
	}
	scope, _ := r.workspace.ResolvePath(selector.Path, workspace.Read) // A glob does not narrow the family.
	blocks := []refactor.Block{refactor.NewMemberBlock(target)}
	for _, member := range references.Declarations {
		isInScope := scope.Kind == workspace.Missing || strings.HasPrefix(member.File.Path, scope.Real+string(filepath.Separator))
		isSelected := len(selector.SelectDecls(member.File.Name, outline.Outline{member.Decl})) > 0
		if member.Location() != target.Location() && isInScope && isSelected {
			blocks = append(blocks, refactor.NewMemberBlock(member))
		}
	}
	return blocks, nil
}

func newBlockExpansion(input string, block refactor.Block, rewrites []refactor.Rewrite) expansion {
	return expansion{rewrites: rewrites, filesToAmend: []*symbol.File{block.File}, review: reportResolution(input, block)}
}

// reportResolution names block in the receipt, unless input did so exactly.
func reportResolution(input string, block refactor.Block) func(context.Context, refactor.Preview) ([]string, error) {
	if input == block.Selector() {
		return nil
	}
	return func(context.Context, refactor.Preview) ([]string, error) {
		return []string{fmt.Sprintf("%s is %s.", input, block.Selector())}, nil
	}
}

func (r *refactoring) expandReplace(ctx context.Context, input string, operation edit.Replace) (expansion, error) {
	block, err := r.findBlock(ctx, input)
	if err != nil {
		return expansion{}, err
	}
	operation.Within = block.GetSpan()
	expanded := newBlockExpansion(input, block, nil)
	expanded.edit = edit.Edit{File: block.File.Name, Operation: operation}
	return expanded, nil
}

func (r *refactoring) expandContent(ctx context.Context, input string, operation edit.SetContent) (expansion, error) {
	block, err := r.findBlock(ctx, input)
	if err != nil {
		return expansion{}, err
	}
	rewrites, err := block.PlanContent(operation)
	expanded := newBlockExpansion(input, block, rewrites)
	if block.LosesExport(operation) {
		expanded.review = func(context.Context, refactor.Preview) ([]string, error) {
			return []string{block.Selector() + " is no longer exported."}, nil
		}
	}
	return expanded, err
}

func (r *refactoring) expandDeletion(ctx context.Context, input string) (expansion, error) {
	block, err := r.findBlock(ctx, input)
	if err != nil {
		return expansion{}, err
	}
	rewrite, err := block.PlanDeletion()
	if err != nil {
		return expansion{}, err
	}
	expanded := newBlockExpansion(input, block, []refactor.Rewrite{rewrite})
	target, isIdentifier := symbol.LocateDecl(block.Decl, block.File.FindWords([]string{symbol.GetBaseName(block.Name)}))
	if isIdentifier && block.IsCode() {
		expanded.review = func(ctx context.Context, preview refactor.Preview) ([]string, error) {
			return r.reviewDeletion(ctx, target, preview)
		}
	}
	return expanded, nil
}

// reviewDeletion rejects the call if it leaves a reference to target that no other
// declaration takes over.
func (r *refactoring) reviewDeletion(ctx context.Context, target symbol.Declaration, preview refactor.Preview) ([]string, error) {
	references, err := r.index.FindReferences(ctx, target)
	if err != nil {
		return nil, err
	}
	usage := refactor.NewUsage(references)
	var remainingReferences []symbol.Reference
	var occurrences []symbol.Occurrence
	for _, reference := range usage.Resolved {
		isBoundToTarget := reference.Class != outline.Code || slices.Contains(reference.Binding.Declarations, target.Location())
		if location, ok := preview.FindNewLocation(reference); ok && isBoundToTarget {
			remainingReferences = append(remainingReferences, reference)
			occurrences = append(occurrences, symbol.Occurrence{Location: location, Name: reference.Text()})
		}
	}
	bindings, err := r.index.WithOverlay(preview.Contents).ResolveOccurrences(ctx, occurrences)
	if err != nil {
		return nil, err
	}
	var leftBehind []symbol.Reference
	for i, binding := range bindings {
		if binding.Kind != symbol.Workspace {
			leftBehind = append(leftBehind, remainingReferences[i])
		}
	}
	if len(leftBehind) > 0 && !r.request.Force {
		return nil, fault.Conflict.Errorf("%s is still in use. Change these lines in the same call, or send force: true:%s", target.Decl.Name, refactor.QuoteReferences(leftBehind))
	}
	return usage.FormatDeletionReport(leftBehind, preview), nil
}
