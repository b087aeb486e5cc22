package mcp

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rs/zerolog"

	"github.com/parecode/parecode/domain/common/tool"
	"github.com/parecode/parecode/ports/common/commonport"
)

type toolFunc = func(context.Context, tool.Call) (string, error)

func newServer(tools map[string]toolFunc) Server {
	s := Server{Name: "test", Version: "1", Log: zerolog.Nop()}
	for name, run := range tools {
		s.Tools = append(s.Tools, commonport.Tool{Name: name, Schema: []byte(`{"type":"object"}`), Run: run})
	}
	return s
}

// runWithEachProtocolVersion runs test once per protocol version, each with a
// new client and server.
func runWithEachProtocolVersion(t *testing.T, tools map[string]toolFunc, test func(*testing.T, *sdk.Client, *sdk.ClientSession)) {
	for _, version := range []string{"2025-11-25", "2026-07-28"} {
		t.Run(version, func(t *testing.T) {
			requests, send := io.Pipe()
			replies, answer := io.Pipe()
			ended := make(chan error)
			go func() { ended <- newServer(tools).Serve(context.Background(), requests, answer) }()
			client := sdk.NewClient(&sdk.Implementation{Name: "client"}, nil)
			session, err := client.Connect(t.Context(), &sdk.IOTransport{Reader: replies, Writer: send}, &sdk.ClientSessionOptions{ProtocolVersion: version})
			if err != nil {
				t.Fatal(err)
			}
			test(t, client, session)
			if err := session.Close(); err != nil {
				t.Error(err)
			}
			// The client may close its pipe before the reply to a cancelled call is written.
			if err := <-ended; err != nil && !errors.Is(err, io.ErrClosedPipe) {
				t.Error(err)
			}
		})
	}
}

func callTool(t *testing.T, session *sdk.ClientSession, name string) (text string, failed bool) {
	t.Helper()
	result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: name})
	if err != nil || len(result.Content) != 1 || result.StructuredContent != nil {
		t.Fatalf("got %+v, %v", result, err)
	}
	return result.Content[0].(*sdk.TextContent).Text, result.IsError
}

//nolint:staticcheck // Roots are deprecated, but Claude Code sends them.
func TestServeRequestsRootsOnEveryCall(t *testing.T) {
	tools := map[string]toolFunc{"roots": func(_ context.Context, c tool.Call) (string, error) { return strings.Join(c.Roots, "|"), nil }}
	runWithEachProtocolVersion(t, tools, func(t *testing.T, client *sdk.Client, session *sdk.ClientSession) {
		for uri, expected := range map[string]string{
			"file:///my%20app": "/my app", "file:///c# 100%": "/c# 100%", "file://localhost/a": "/a", "https://example.com/a": "",
		} {
			client.AddRoots(&sdk.Root{URI: uri})
			if actual, _ := callTool(t, session, "roots"); actual != expected {
				t.Errorf("%s gave %q, expected %q", uri, actual, expected)
			}
			client.RemoveRoots(uri)
		}
	})
}

func TestServeReportsErrorsAndPanicsAsText(t *testing.T) {
	tools := map[string]toolFunc{
		"fail":  func(context.Context, tool.Call) (string, error) { return "", errors.New("no") },
		"panic": func(context.Context, tool.Call) (string, error) { panic("boom") },
	}
	runWithEachProtocolVersion(t, tools, func(t *testing.T, _ *sdk.Client, session *sdk.ClientSession) {
		if actual, failed := callTool(t, session, "panic"); !failed || !strings.HasPrefix(actual, "Error: panic hit a bug (boom)") {
			t.Errorf("got %q", actual)
		}
		if actual, failed := callTool(t, session, "fail"); !failed || actual != "Error: no" {
			t.Errorf("got %q", actual)
		}
	})
}

func TestServePropagatesCancellation(t *testing.T) {
	started := make(chan bool)
	stopped := make(chan bool)
	tools := map[string]toolFunc{"wait": func(ctx context.Context, _ tool.Call) (string, error) {
		started <- true
		<-ctx.Done()
		stopped <- true
		return "", ctx.Err()
	}}
	runWithEachProtocolVersion(t, tools, func(t *testing.T, _ *sdk.Client, session *sdk.ClientSession) {
		ctx, cancel := context.WithCancel(t.Context())
		go func() { <-started; cancel() }()
		if _, err := session.CallTool(ctx, &sdk.CallToolParams{Name: "wait"}); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		<-stopped
	})
}

func TestServeAnswersMalformedLinesAndRepliesAfterEOF(t *testing.T) {
	input := strings.Join([]string{
		`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"a","version":"1"}}}` + "\r",
		`{"jsonrpc":"2.0","method":"notifications/initialized"}`,
		"", "not JSON",
		`{"jsonrpc":"2.0","id":2,"params":"` + strings.Repeat("x", maxMessageBytes) + `"}`,
		`{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"hello"}}`,
	}, "\n")
	var output bytes.Buffer
	server := newServer(map[string]toolFunc{"hello": func(context.Context, tool.Call) (string, error) { return "hi", nil }})
	if err := server.Serve(t.Context(), strings.NewReader(input), &output); err != nil {
		t.Fatal(err)
	}
	for _, expected := range []string{`"id":null,"error"`, `"id":2,"error"`, "over the limit of 64 MiB", `"text":"hi"`} {
		if !strings.Contains(output.String(), expected) {
			t.Errorf("no %s in\n%s", expected, &output)
		}
	}
}
