package searchfiles

import (
	"context"
	"path/filepath"

	"github.com/parecode/parecode/domain/code/search"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/ports/code/codeport"
)

// maxSourceBytes is the size of the largest file that ReadSourceFile returns.
const maxSourceBytes = 8 << 20

// ListFiles implements codeport.SourceReader.
func (s Service) ListFiles(ctx context.Context, ws codeport.Workspace, includeBaseName func(baseName string) bool) ([]string, error) {
	selection, err := selectFiles(ws, nil)
	if err != nil {
		return nil, err
	}
	findings, err := s.scanSelection(ctx, ws, selection, search.Query{IncludePath: func(path string) bool { return includeBaseName(filepath.Base(path)) }}, false)
	names := make([]string, len(findings.Files))
	for i, file := range findings.Files {
		names[i] = file.Name
	}
	return names, err
}

// ReadSourceFile implements codeport.SourceReader.
func (s Service) ReadSourceFile(ws codeport.Workspace, name string) ([]byte, error) {
	path, err := ws.ResolvePath(name, workspace.Read)
	if err != nil {
		return nil, err
	}
	if err := path.RequireFile(); err != nil {
		return nil, err
	}
	info, err := s.Files.Stat(path.Real)
	if err != nil {
		return nil, err
	}
	if info.Size() > maxSourceBytes {
		return nil, fault.TooLarge.Errorf("%s has %d bytes, which exceeds the limit of %d", name, info.Size(), maxSourceBytes)
	}
	raw, err := s.Files.ReadFile(path.Real)
	if err != nil {
		return nil, err
	}
	content, _ := text.Decode(raw)
	if text.IsBinary(content) {
		return nil, fault.Invalid.Errorf("%s is a binary file", name)
	}
	return content, nil
}
