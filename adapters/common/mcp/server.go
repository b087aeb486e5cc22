// Package mcp serves tools over the Model Context Protocol on standard input
// and output, to clients of protocol version 2026-07-28 or earlier.
package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rs/zerolog"

	"github.com/parecode/parecode/domain/common/tool"
	"github.com/parecode/parecode/ports/common/commonport"
)

// Server is a named set of tools.
type Server struct {
	Name, Version string
	// Instructions are sent to the model and its subagents in every conversation.
	Instructions string
	Tools        []commonport.Tool
	Log          zerolog.Logger
}

// Serve handles requests until in reaches EOF or ctx is cancelled. It writes
// only protocol messages to out.
func (s Server) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	// Catch SIGPIPE. Otherwise a write to a disconnected client would terminate the
	// process during an edit.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	server := sdk.NewServer(&sdk.Implementation{Name: s.Name, Version: s.Version}, &sdk.ServerOptions{
		Instructions: s.Instructions,
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}},
	})
	for _, t := range s.Tools {
		server.AddTool(&sdk.Tool{
			Name:        t.Name,
			Description: t.Description,
			InputSchema: t.Schema,
			Annotations: &sdk.ToolAnnotations{ReadOnlyHint: t.ReadOnly, OpenWorldHint: &t.OpenWorld},
			// Otherwise Claude Code hides the tool behind a search.
			Meta: sdk.Meta{"anthropic/alwaysLoad": true},
		}, s.newToolHandler(ctx, t))
	}
	if err := server.Run(ctx, newConnection(in, out, s.Log)); !errors.Is(err, context.Canceled) && !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

func (s Server) newToolHandler(serverContext context.Context, t commonport.Tool) sdk.ToolHandler {
	return func(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		// Roots change without notice when the agent enters a worktree, so
		// every call requests them, and is retried with the response.
		roots, rootsRequest := getClientRoots(req)
		if rootsRequest != nil {
			return &sdk.CallToolResult{InputRequests: rootsRequest}, nil
		}
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(serverContext, cancel)()

		started := time.Now()
		text, err := s.runTool(ctx, t, tool.Call{Arguments: req.Params.Arguments, Roots: roots, ReportProgress: newProgressReporter(ctx, req)})
		s.Log.Debug().Str("tool", t.Name).Dur("ms", time.Since(started)).Bool("failed", err != nil).Msg("call")
		if err != nil {
			// IsError alone may not reach the model.
			text = "Error: " + err.Error()
		}
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}, IsError: err != nil}, nil
	}
}

// runTool runs t, and converts a panic to an error so that the server keeps
// running.
func (s Server) runTool(ctx context.Context, t commonport.Tool, call tool.Call) (text string, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			s.Log.Error().Str("tool", t.Name).Bytes("stack", debug.Stack()).Msgf("panic: %v", cause)
			err = fmt.Errorf("%s hit a bug (%v). Use another tool for this call", t.Name, cause)
		}
	}()
	return t.Run(ctx, call)
}

func newProgressReporter(ctx context.Context, req *sdk.CallToolRequest) func(string) {
	token := req.Params.GetProgressToken()
	steps := 0.0
	return func(message string) {
		steps++
		if token != nil {
			// A dropped notification is harmless, and a disconnect cancels ctx.
			_ = req.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: token, Progress: steps, Message: message})
		}
	}
}
