package main

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// idleTimeout ends the server of a run that is never finished.
const idleTimeout = 20 * time.Minute

func (r run) getSocketPath() string { return filepath.Join(r.directory, "socket") }

// newParecodeCommand runs parecode in the repository, with a home of its own.
func (r run) newParecodeCommand(binary string, arguments ...string) *exec.Cmd {
	command := exec.Command(binary, arguments...)
	command.Dir = r.getRepository()
	moduleCache, _ := exec.Command("go", "env", "GOMODCACHE").Output() // Without Go, there is no cache to keep.
	command.Env = append(os.Environ(), "HOME="+filepath.Join(r.directory, "home"), "GOMODCACHE="+strings.TrimSpace(string(moduleCache)))
	return command
}

func (r run) connectToParecode(ctx context.Context, binary string) (*mcp.ClientSession, error) {
	client := mcp.NewClient(&mcp.Implementation{Name: "trial", Version: "1"}, nil)
	return client.Connect(ctx, &mcp.CommandTransport{Command: r.newParecodeCommand(binary, "mcp")}, nil)
}

// readPreamble returns the tools, the instructions and the hook's directive.
func (r run) readPreamble(ctx context.Context, binary string) (string, error) {
	session, err := r.connectToParecode(ctx, binary)
	if err != nil {
		return "", err
	}
	defer session.Close()
	var preamble strings.Builder
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			return "", err
		}
		schema, err := json.Marshal(tool.InputSchema, json.Deterministic(true))
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&preamble, "%s %s: %s\n", tool.Name, schema, tool.Description)
	}
	directive, err := r.newParecodeCommand(binary, "hook", "session-start").Output()
	fmt.Fprintf(&preamble, "\n%s\n\n%s", session.InitializeResult().Instructions, directive)
	return preamble.String(), err
}

// serveCommand holds one MCP session, as a client does, and takes a call from
// each connection to the run's socket. A call without a tool ends it.
type serveCommand struct{ runArgument }

func (c serveCommand) Run(ctx context.Context) error {
	r := c.getRun()
	log, err := r.readTranscript()
	if err != nil {
		return err
	}
	session, err := r.connectToParecode(ctx, log.Parecode)
	if err != nil {
		return err
	}
	defer session.Close()
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: r.getSocketPath()})
	if err != nil {
		return err
	}
	defer listener.Close()
	for {
		_ = listener.SetDeadline(time.Now().Add(idleTimeout)) // The listener is open.
		connection, err := listener.Accept()
		if err != nil {
			return err
		}
		var call toolCall
		if err := json.UnmarshalDecode(jsontext.NewDecoder(connection), &call); err != nil || call.Tool == "" {
			return connection.Close()
		}
		call.Result = callMCPTool(ctx, session, call)
		if err := errors.Join(json.MarshalWrite(connection, call), connection.Close()); err != nil {
			return err
		}
	}
}

func callMCPTool(ctx context.Context, session *mcp.ClientSession, call toolCall) string {
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: call.Tool, Arguments: call.Input})
	if err != nil {
		return "Error: " + err.Error()
	}
	var reply strings.Builder
	for _, content := range result.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			reply.WriteString(text.Text)
		}
	}
	return reply.String()
}

func (r run) dialServer(ctx context.Context) (net.Conn, error) {
	var dialer net.Dialer
	return dialer.DialContext(ctx, "unix", r.getSocketPath())
}

// callParecode starts the run's server on first use.
func (r run) callParecode(ctx context.Context, call toolCall) (string, error) {
	connection, err := r.dialServer(ctx)
	if err != nil {
		connection, err = r.startServer(ctx)
	}
	if err != nil {
		return "", err
	}
	defer connection.Close()
	if err := json.MarshalWrite(connection, call); err != nil {
		return "", err
	}
	err = json.UnmarshalRead(connection, &call)
	return call.Result, err
}

func (r run) startServer(ctx context.Context) (net.Conn, error) {
	executable, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if err := exec.Command(executable, "serve", r.directory).Start(); err != nil {
		return nil, err
	}
	dial := func() (net.Conn, error) { return r.dialServer(ctx) }
	return backoff.Retry(ctx, dial, backoff.WithBackOff(backoff.NewConstantBackOff(50*time.Millisecond)), backoff.WithMaxElapsedTime(time.Minute))
}

func (r run) stopServer(ctx context.Context) {
	if connection, err := r.dialServer(ctx); err == nil {
		connection.Close()
	}
}
