package harness

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// MCPServer is a running MCP server and a client connected to it.
type MCPServer struct {
	Cmd     *exec.Cmd
	Client  *mcp.Client
	Session *mcp.ClientSession
}

// StartMCPServer starts "PROGRAM mcp ARGS" and stops it when the test ends.
func (u User) StartMCPServer(tb testing.TB, program string, args ...string) MCPServer {
	tb.Helper()
	s := MCPServer{Cmd: u.NewCommand(tb, program, append([]string{"mcp"}, args...)...)}
	s.Client = mcp.NewClient(&mcp.Implementation{Name: "harness", Version: "1"}, nil)
	var err error
	if s.Session, err = s.Client.Connect(tb.Context(), &mcp.CommandTransport{Command: s.Cmd}, nil); err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = s.Session.Close() })
	return s
}

// Reply is the text and error flag of a tool result.
type Reply struct {
	Text    string
	IsError bool
}

// TryCallTool calls tool with JSON arguments. It returns an error only for a
// protocol or connection failure.
func (s MCPServer) TryCallTool(tb testing.TB, tool, arguments string) (Reply, error) {
	result, err := s.Session.CallTool(tb.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		return Reply{}, err
	}
	reply := Reply{IsError: result.IsError}
	for _, content := range result.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			reply.Text += text.Text
		}
	}
	return reply, nil
}

// CallTool is like TryCallTool, but fails the test on an error.
func (s MCPServer) CallTool(tb testing.TB, tool, arguments string) Reply {
	tb.Helper()
	reply, err := s.TryCallTool(tb, tool, arguments)
	if err != nil {
		tb.Fatalf("%s %s: %v", tool, arguments, err)
	}
	return reply
}

// MustCallTool is like CallTool, but also fails the test if the reply has IsError
// set.
func (s MCPServer) MustCallTool(tb testing.TB, tool, arguments string) string {
	tb.Helper()
	reply := s.CallTool(tb, tool, arguments)
	if reply.IsError {
		tb.Fatalf("%s %s: %s", tool, arguments, reply.Text)
	}
	return reply.Text
}

// ReadPeakMemoryMB returns the peak resident set size of the running cmd, or 0 on
// a system without /proc.
func ReadPeakMemoryMB(cmd *exec.Cmd) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
	match := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)
	if match == nil {
		return 0
	}
	kilobytes, _ := strconv.ParseFloat(string(match[1]), 64)
	return kilobytes / 1024
}
