// Package recordshown decorates search and expand, to record the lines that
// their replies display. The editor verifies line numbers against that record.
package recordshown

import (
	"context"
	"maps"
	"slices"

	"github.com/parecode/parecode/domain/code/expand"
	"github.com/parecode/parecode/domain/code/notebook"
	"github.com/parecode/parecode/domain/code/reply"
	"github.com/parecode/parecode/domain/code/search"
	"github.com/parecode/parecode/domain/code/shown"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/parallel"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/ports/common/commonport"
)

// Recorder implements codeport.SearchService and codeport.ExpandService.
type Recorder struct {
	NextSearch codeport.SearchService
	NextExpand codeport.ExpandService
	Files      commonport.Files
	ShownLines codeport.ShownLines
}

// Search implements codeport.SearchService.
func (r Recorder) Search(ctx context.Context, ws codeport.Workspace, request search.Request) (search.Result, error) {
	result, err := r.NextSearch.Search(ctx, ws, request)
	if err != nil {
		return result, err
	}
	linesByFile := map[string][]reply.Line{}
	for _, excerpt := range result.Excerpts {
		linesByFile[excerpt.File] = append(linesByFile[excerpt.File], excerpt.Lines...)
	}
	for _, report := range result.Symbols {
		for _, excerpt := range slices.Concat(report.Excerpts, report.Indirect, report.Unresolved) {
			linesByFile[excerpt.File] = append(linesByFile[excerpt.File], excerpt.Lines...)
		}
	}
	r.recordFiles(ctx, ws, linesByFile)
	return result, nil
}

// Expand implements codeport.ExpandService.
func (r Recorder) Expand(ctx context.Context, ws codeport.Workspace, request expand.Request) (expand.Result, error) {
	result, err := r.NextExpand.Expand(ctx, ws, request)
	if err != nil {
		return result, err
	}
	linesByFile := map[string][]reply.Line{}
	for _, section := range result.Sections {
		linesByFile[section.File] = append(linesByFile[section.File], section.Lines...)
	}
	r.recordFiles(ctx, ws, linesByFile)
	return result, nil
}

// recordFiles ignores cancellation, because the reply may still be displayed.
func (r Recorder) recordFiles(ctx context.Context, ws codeport.Workspace, linesByFile map[string][]reply.Line) {
	names := slices.Collect(maps.Keys(linesByFile))
	_ = parallel.ForEachIndex(context.WithoutCancel(ctx), len(names), func(_ *struct{}, i int) {
		r.recordLines(ws, names[i], linesByFile[names[i]])
	})
}

// recordLines reads the file name again to identify its version. It skips a file
// that is unreadable or larger than text.SourceBlockSize: its line edits are
// then verified by expect alone.
func (r Recorder) recordLines(ws codeport.Workspace, name string, lines []reply.Line) {
	if len(lines) == 0 {
		return
	}
	path, err := ws.ResolvePath(name, workspace.Read)
	if err != nil || path.Kind != workspace.File {
		return
	}
	info, err := r.Files.Stat(path.Real)
	if err != nil || info.Size() > text.SourceBlockSize {
		return
	}
	raw, err := r.Files.ReadFile(path.Real)
	if err != nil {
		return
	}
	body, _ := text.Decode(raw)
	if notebook.HasExtension(path.Real) {
		if parsed, ok := notebook.Parse(body); ok {
			body = parsed.Source
		}
	}
	version := shown.NewVersion(body)
	r.ShownLines.UpdateRecord(path.Real, func(record shown.Record) shown.Record { return record.AddLines(version, lines) })
}
