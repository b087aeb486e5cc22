// Package codetools exposes the search, expand and edit use cases as tools.
package codetools

import (
	"context"

	"github.com/parecode/parecode/domain/code/edit"
	"github.com/parecode/parecode/domain/code/expand"
	"github.com/parecode/parecode/domain/code/reply"
	"github.com/parecode/parecode/domain/code/search"
	"github.com/parecode/parecode/domain/common/tool"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/ports/common/commonport"
)

// NewSearchTool returns the ParecodeSearch tool.
func NewSearchTool(workspaces codeport.WorkspaceOpener, useCase codeport.SearchService) commonport.Tool {
	return newTool(searchSpec, workspaces, search.ParseRequest, useCase.Search, search.Result.RenderText, listSearchFiles)
}

// NewExpandTool returns the ParecodeExpand tool.
func NewExpandTool(workspaces codeport.WorkspaceOpener, useCase codeport.ExpandService) commonport.Tool {
	return newTool(expandSpec, workspaces, expand.ParseRequest, useCase.Expand, expand.Result.RenderText, listExpandFiles)
}

// NewEditTool returns the ParecodeEdit tool.
func NewEditTool(workspaces codeport.WorkspaceOpener, useCase codeport.Editor) commonport.Tool {
	editTool := newTool(editSpec, workspaces, edit.ParseRequest, useCase.EditFiles, func(r edit.Result) string { return r.RenderWithBudget(reply.DefaultTokens) }, listEditFiles)
	editTool.Run = new(retryStore).wrapRun(editTool.Run)
	return editTool
}

func newTool[Request, Result any](
	spec tool.Spec,
	workspaces codeport.WorkspaceOpener,
	parse func([]byte) (Request, error),
	run func(context.Context, codeport.Workspace, Request) (Result, error),
	render func(Result) string,
	listFiles func(Result) []string,
) commonport.Tool {
	return commonport.Tool{Spec: spec, Run: func(ctx context.Context, call tool.Call) (string, error) {
		req, err := parse(call.Arguments)
		if err != nil {
			return "", err
		}
		ws, err := workspaces.OpenWorkspace(ctx, call.Roots)
		if err != nil {
			return "", err
		}
		result, err := run(ctx, ws, req)
		if err != nil {
			return "", err
		}
		return appendInstructionNote(render(result), ws, listFiles(result)), nil
	}}
}
