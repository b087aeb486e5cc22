package editfiles

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/edit"
	"github.com/parecode/parecode/domain/code/pattern"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/parallel"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/ports/common/commonport"
)

// resolveTarget resolves every path of e, subject to the access rules of ws.
func (s *Service) resolveTarget(ctx context.Context, ws codeport.Workspace, e edit.Edit) edit.Target {
	switch operation := e.Operation.(type) {
	case edit.Malformed:
		return edit.Target{Err: operation.Err}
	case edit.Refactor, edit.SetContent:
		return edit.Target{Err: fault.Unavailable.Errorf("this editor cannot resolve declarations. Use oldString")}
	case edit.Patch:
		return resolvePatchTarget(ws, operation)
	case edit.Create:
		newPath, err := s.resolveNewPath(ws, e.File, workspace.Path{})
		return edit.Target{NewPath: newPath, Err: err}
	case edit.Replace:
		if operation.All && isDirectoryOrGlob(ws, e) {
			return s.findBulkTargets(ctx, ws, e.File, operation)
		}
	}
	path, err := resolveExistingFile(ws, e)
	if edit.RemovesPath(e.Operation) && err == nil {
		path.Name = ws.FormatPath(path.Entry) // git apply rejects a path through a symlinked directory
	}
	var newPath workspace.Path
	if move, isMove := e.Operation.(edit.Move); isMove && err == nil {
		newPath, err = s.resolveNewPath(ws, move.To, path)
	}
	return edit.Target{Sources: []edit.Source{{Path: path}}, NewPath: newPath, Err: err}
}

// resolvePatchTarget returns one source for each file of patch, in order.
func resolvePatchTarget(ws codeport.Workspace, patch edit.Patch) edit.Target {
	var target edit.Target
	for _, file := range patch.Files {
		path, err := ws.ResolvePath(file.Path, workspace.Edit)
		if err != nil {
			return edit.Target{Err: err}
		}
		path.Name = ws.FormatPath(path.Real)
		target.Sources = append(target.Sources, edit.Source{Path: path})
	}
	return target
}

func isDirectoryOrGlob(ws codeport.Workspace, e edit.Edit) bool {
	path, err := ws.ResolvePath(e.File, workspace.Read)
	return path.Kind == workspace.Directory || (e.MayBeGlob() && (err != nil || path.Kind == workspace.Missing))
}

// findBulkTargets returns the files under directoryOrGlob that match operation
// exactly or, if there are none, that match when whitespace is ignored.
func (s *Service) findBulkTargets(ctx context.Context, ws codeport.Workspace, directoryOrGlob string, operation edit.Replace) edit.Target {
	target := s.findSources(ctx, ws, directoryOrGlob, operation.Pattern)
	if target.Err != nil || len(target.Sources) > 0 || target.Coverage.SkippedMatchCount > 0 {
		return target
	}
	loosePattern := operation.CompileLoosePattern()
	if loosePattern != nil {
		target = s.findSources(ctx, ws, directoryOrGlob, loosePattern)
		target.IgnoresWhitespace = true
	}
	return target
}

// findSources returns the files under directoryOrGlob that match query. Target.Err is
// fault.Denied if one is not editable, since a partial rename would break the code.
func (s *Service) findSources(ctx context.Context, ws codeport.Workspace, directoryOrGlob string, query *pattern.Pattern) edit.Target {
	found, err := s.finder.FindFiles(ctx, ws, directoryOrGlob, query)
	if err != nil {
		return edit.Target{Err: err}
	}
	origins := make([]workspace.Origin, len(found.Files))
	err = parallel.ForEachIndex(ctx, len(found.Files), func(splitter *text.BlockSplitter, i int) {
		origins[i] = s.detectOrigin(found.Files[i].Path, splitter)
	})
	if err != nil {
		return edit.Target{Err: err}
	}
	if filepath.IsAbs(directoryOrGlob) {
		directoryOrGlob = ws.FormatPath(directoryOrGlob)
	}
	paths, coverage := edit.SelectBulkFiles(filepath.ToSlash(filepath.Clean(directoryOrGlob)), found, origins)
	sources := make([]edit.Source, len(paths))
	for i, file := range paths {
		sources[i].Path, err = ws.ResolvePath(file.Name, workspace.Edit)
		if err != nil {
			return edit.Target{Err: fault.Denied.Errorf("%s has a match. %w", file.Name, err)}
		}
	}
	return edit.Target{Sources: sources, IsBulk: true, Coverage: coverage}
}

// detectOrigin classifies file by its name and its first lines.
func (s *Service) detectOrigin(file workspace.Path, splitter *text.BlockSplitter) workspace.Origin {
	origin := workspace.DetectOrigin(file.Name, nil)
	// loadDocuments reports a read error.
	_ = commonport.ReadBlocks(s.files, file.Real, 2*workspace.GeneratedHeaderBytes, splitter, func(block text.Block) bool {
		origin = workspace.DetectOrigin(file.Name, block.Body)
		return false
	})
	return origin
}

// resolveExistingFile resolves e.File, which must be a regular file, or a symlink that e removes.
func resolveExistingFile(ws codeport.Workspace, e edit.Edit) (workspace.Path, error) {
	path, err := ws.ResolvePath(e.File, workspace.Edit)
	_, isReplace := e.Operation.(edit.Replace)
	isGlob := path.Kind == workspace.Missing && e.MayBeGlob()
	switch {
	case err != nil, path.Kind == workspace.File, removesSymlink(e, path):
		return path, err
	case isReplace && (path.Kind == workspace.Directory || isGlob):
		return path, fault.Invalid.Errorf("it is not a single file. Send count or replaceAll to edit a directory or glob")
	case isGlob:
		return path, fault.NotFound.Errorf("no such file, and only oldString takes a glob. Name each file")
	case path.Kind == workspace.Missing:
		return path, fault.NotFound.Errorf("no such file before this call. Check the path, or use create")
	case path.Kind == workspace.Directory:
		return path, fault.Invalid.Errorf("it is a directory. Name each file in it")
	default:
		return path, fault.Invalid.Errorf("it is a FIFO, socket or device. Name a regular file")
	}
}

// removesSymlink reports whether path is a symlink that e deletes or moves.
func removesSymlink(e edit.Edit, path workspace.Path) bool {
	return edit.RemovesPath(e.Operation) && path.Entry != path.Real
}

// resolveNewPath resolves name, which must not exist, for a create or a move.
// moveSource is the zero Path for a create.
func (s *Service) resolveNewPath(ws codeport.Workspace, name string, moveSource workspace.Path) (workspace.Path, error) {
	path, err := ws.ResolvePath(name, workspace.Edit)
	switch {
	case err != nil:
		return workspace.Path{}, err
	case path.Kind == workspace.Directory || strings.HasSuffix(name, "/"):
		return workspace.Path{}, fault.Invalid.Errorf("%s is a directory. Give the whole path of the new file", name)
	case strings.Contains(strings.Trim(filepath.ToSlash(name), `\`), `\`):
		return workspace.Path{}, fault.Invalid.Errorf("%s contains a backslash, which is not a path separator on this system. Use /", name)
	case path.Kind != workspace.Missing && isCaseInsensitiveAlias(s.files, moveSource.Entry, path.Entry):
		return workspace.Path{}, fault.Conflict.Errorf("the filesystem is case-insensitive, so %s is the same path. Move it in two calls, through a temporary name", name)
	case path.Kind != workspace.Missing || path.Entry != path.Real:
		return workspace.Path{}, fault.Conflict.Errorf("%s exists already. Edit it, or delete or move it in an earlier call", name)
	}
	for ancestor := range workspace.WalkAncestors(filepath.Dir(path.Entry)) {
		info, err := s.files.Stat(ancestor)
		if err != nil {
			continue
		}
		if info.IsDir() {
			break
		}
		return workspace.Path{}, fault.Conflict.Errorf("%s is a file, not a directory. Use another path", ws.FormatPath(ancestor))
	}
	path.Name = ws.FormatPath(path.Entry)
	return path, nil
}

// isCaseInsensitiveAlias reports whether the existing paths a and b differ only
// in letter case and denote the same directory entry.
func isCaseInsensitiveAlias(files commonport.Files, a, b string) bool {
	if a == b || !strings.EqualFold(a, b) {
		return false
	}
	for a != b && a != filepath.Dir(a) {
		nameA := filepath.Base(a)
		nameB := filepath.Base(b)
		a = filepath.Dir(a)
		b = filepath.Dir(b)
		if nameA == nameB {
			continue
		}
		names, err := files.ListDirectory(a)
		if err != nil || (slices.Contains(names, nameA) && slices.Contains(names, nameB)) {
			return false
		}
	}
	return true
}
