package refactorcode

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/edit"
	"github.com/parecode/parecode/domain/code/move"
	"github.com/parecode/parecode/domain/code/refactor"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/fault"
)

// maxMovedFiles bounds the files of a directory that moves.
const maxMovedFiles = 5000

// movement is what one moveTo moves: files, or a declaration.
type movement struct {
	newPaths    map[string]string
	declaration *move.Declaration
	// isRenamed is set if the edit also renames declaration.
	isRenamed bool
	// changesGenerated is set by unresolved: "include".
	changesGenerated bool
}

func (r *refactoring) expandMove(ctx context.Context, e edit.Edit, operation edit.Move) (expansion, error) {
	source, err := r.workspace.ResolvePath(e.File, workspace.Edit)
	if r.namesDeclaration(e) || (operation.Rename != "" && source.Kind == workspace.Missing) {
		return r.expandDeclarationMove(ctx, e.File, operation)
	}
	if operation.Rename != "" {
		return expansion{}, fault.Invalid.Errorf("rename takes file#name. To rename a file, send moveTo alone")
	}
	expanded := expansion{edit: e}
	destination, destinationErr := r.workspace.ResolvePath(operation.To, workspace.Edit)
	isDirectory := source.Kind == workspace.Directory
	if err != nil || destinationErr != nil || source.Entry != source.Real || (!isDirectory && (source.Kind != workspace.File || destination.Kind != workspace.Missing)) {
		return expanded, nil // The plan rejects it, or moves a symlink.
	}
	expanded.movement = &movement{newPaths: map[string]string{source.Real: destination.Real}, changesGenerated: operation.Unresolved == edit.IncludeUnresolved}
	oldName := r.workspace.FormatPath(source.Real)
	newName := r.workspace.FormatPath(destination.Real)
	expanded.review = func(ctx context.Context, preview refactor.Preview) ([]string, error) {
		locations, err := r.findMentions(ctx, preview, move.NewPathMention(oldName, newName, isDirectory), newName)
		if len(locations) == 0 && !isDirectory && !move.IsSupported(oldName) {
			return nil, err
		}
		return []string{move.FormatMentions(oldName, locations)}, err
	}
	if isDirectory {
		err = r.expandDirectory(&expanded, source.Real, destination.Real)
	}
	return expanded, err
}

// expandDirectory gives expanded a move for each file under source, ignored or not.
func (r *refactoring) expandDirectory(expanded *expansion, source, destination string) error {
	if workspace.IsUnderAny([]string{source}, destination) || source == destination {
		return fault.Invalid.Errorf("moveTo is inside the directory. Choose another path")
	}
	clear(expanded.movement.newPaths)
	directory := edit.DirectoryMove{From: r.workspace.FormatPath(source), To: r.workspace.FormatPath(destination)}
	var edits []edit.Edit
	for pending := []string{source}; len(pending) > 0; pending = pending[1:] {
		entry, err := r.workspace.ResolvePath(pending[0], workspace.Edit)
		if err != nil {
			return err
		}
		if entry.Kind != workspace.Directory || entry.Entry != entry.Real {
			newPath := destination + strings.TrimPrefix(entry.Entry, source)
			expanded.movement.newPaths[entry.Entry] = newPath
			edits = append(edits, edit.Edit{File: r.workspace.FormatPath(entry.Entry), Operation: edit.Move{To: r.workspace.FormatPath(newPath), Directory: directory}})
			continue
		}
		names, err := r.Files.ListDirectory(entry.Real)
		if err != nil {
			return err
		}
		for _, name := range names {
			pending = append(pending, filepath.Join(entry.Real, name))
		}
		if len(edits)+len(pending) > maxMovedFiles {
			return fault.TooLarge.Errorf("the directory has over %d files. Move its parts in several calls", maxMovedFiles)
		}
	}
	if len(edits) == 0 {
		return fault.Invalid.Errorf("the directory has no file to move")
	}
	expanded.edit = edits[0]
	expanded.additionalEdits = edits[1:]
	return nil
}

func (r *refactoring) expandDeclarationMove(ctx context.Context, input string, operation edit.Move) (expansion, error) {
	// Overloads move together, so they are not ambiguous.
	blocks := r.findOutlinedBlocks(input)
	if len(blocks) == 0 || blocks[0].Name != blocks[len(blocks)-1].Name || symbol.DetectLanguage(blocks[0].File.Name) == symbol.Go {
		block, err := r.findBlock(ctx, input)
		if err != nil {
			return expansion{}, err
		}
		blocks = []refactor.Block{block}
	}
	block := blocks[0]
	if _, err := r.workspace.ResolvePath(block.File.Path, workspace.Edit); err != nil {
		return expansion{}, err
	}
	destination, err := r.workspace.ResolvePath(operation.To, workspace.Edit)
	switch {
	case err != nil:
		return expansion{}, err
	case !move.IsSupported(block.File.Name):
		return expansion{}, fault.Invalid.Errorf("moveTo moves a declaration only in Go, JavaScript, TypeScript and Python. Use delete and create")
	case destination.Real == block.File.Path:
		return expansion{}, fault.Invalid.Errorf("it is in %s already", block.File.Name)
	case !move.IsSupported(destination.Real) || symbol.DetectLanguage(destination.Real) != symbol.DetectLanguage(block.File.Name):
		return expansion{}, fault.Invalid.Errorf("moveTo %s is not a file in the language of %s. Give the whole path of one", operation.To, block.File.Name)
	}
	var expanded expansion
	if operation.Rename != "" {
		expanded, err = r.expandRefactor(ctx, input, edit.Refactor{Rename: operation.Rename, Unresolved: operation.Unresolved})
		if err != nil {
			return expansion{}, err
		}
	}
	moved := &movement{
		declaration:      &move.Declaration{Block: block, Destination: destination.Real},
		isRenamed:        operation.Rename != "",
		changesGenerated: operation.Unresolved == edit.IncludeUnresolved,
	}
	expanded.movement = moved
	reviewRename := expanded.review
	expanded.review = func(ctx context.Context, preview refactor.Preview) ([]string, error) {
		lines, err := r.reviewMoveGroup(ctx, preview, moved)
		if err != nil || reviewRename == nil {
			return lines, err
		}
		renameLines, err := reviewRename(ctx, preview)
		return append(lines, renameLines...), err
	}
	return expanded, nil
}

// listMoveGroup returns, in request order, the moves with the source and destination of declaration.
func (r *refactoring) listMoveGroup(declaration *move.Declaration) []*movement {
	var group []*movement
	for _, expanded := range r.expansions {
		if expanded.movement == nil {
			continue
		}
		if other := expanded.movement.declaration; other != nil && other.File.Path == declaration.File.Path && other.Destination == declaration.Destination {
			group = append(group, expanded.movement)
		}
	}
	return group
}

// reviewMoveGroup returns the receipt's lines about all moves with the source and
// destination of moved, or nil unless moved is the first of them.
func (r *refactoring) reviewMoveGroup(ctx context.Context, preview refactor.Preview, moved *movement) ([]string, error) {
	group := r.listMoveGroup(moved.declaration)
	if slices.Index(group, moved) != 0 {
		return nil, nil
	}
	sourceName := moved.declaration.File.Name
	destination := moved.declaration.Destination
	var names, mentionLines []string
	for _, member := range group {
		name := member.declaration.Name
		if slices.Contains(names, name) {
			continue
		}
		names = append(names, name)
		// A rename reports its own references, and Go's are type-checked.
		if member.isRenamed || symbol.DetectLanguage(sourceName) == symbol.Go {
			continue
		}
		locations, err := r.findMentions(ctx, preview, move.NewDeclarationMention(sourceName, name), destination)
		if err != nil {
			return nil, err
		}
		if len(locations) > 0 {
			mentionLines = append(mentionLines, move.FormatMentions(name, locations))
		}
	}
	summary := move.FormatDeclarationMoves(sourceName, names, r.workspace.FormatPath(destination))
	hasRename := slices.ContainsFunc(group, func(member *movement) bool { return member.isRenamed })
	if len(mentionLines) == 0 && !hasRename && !r.hasIncompleteMove {
		summary += " No stale reference remains."
	}
	return append([]string{summary}, mentionLines...), nil
}

// findMentions returns the lines that still spell mention in preview, other than as newName.
func (r *refactoring) findMentions(ctx context.Context, preview refactor.Preview, mention move.Mention, newName string) ([]string, error) {
	if mention.Word == "" {
		return nil, nil
	}
	after := r.index.WithOverlay(preview.Contents)
	paths, err := after.FindFiles(ctx, []string{mention.Word})
	var locations []string
	for _, path := range paths {
		if file, err := after.ReadFile(path); err == nil {
			locations = append(locations, mention.ListLocations(file, newName)...)
		}
	}
	return locations, err
}

// listImportChanges reports the imports that a call with a move adds and removes.
// A dry run has them in its diff.
func (r *refactoring) listImportChanges(revisions []edit.Revision) []string {
	if r.request.DryRun || !slices.ContainsFunc(r.expansions, func(e expansion) bool { return e.movement != nil }) {
		return nil
	}
	var created, modified []move.FileChange
	for _, revision := range revisions {
		after := symbol.NewFile(r.workspace.FormatPath(revision.NewPath), revision.NewPath, revision.Content)
		if revision.Path == "" {
			created = append(created, move.FileChange{After: after})
		}
		if len(revision.Edits) == 0 {
			continue
		}
		if before, err := r.index.ReadFile(revision.Path); err == nil {
			modified = append(modified, move.FileChange{Before: before, After: after})
		}
	}
	return move.FormatImportChanges(append(created, modified...))
}
