// Package mcpprobe is the MCP client with which doctor tests a registered server.
package mcpprobe

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/parecode/parecode/domain/client/install"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/common/tool"
)

const (
	probeTimeout = 20 * time.Second
	sampleText   = "a needle in a haystack"
)

// Prober implements clientport.Prober.
type Prober struct {
	// Env is added to the server's environment.
	Env []string
}

// ProbeServer starts server in the working directory, as a client would. It
// searches a temporary root of one file, so its duration is independent of the
// project's size.
func (p Prober) ProbeServer(ctx context.Context, server install.Server) (string, error) {
	root, err := os.MkdirTemp("", "parecode-doctor-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(root)
	if err := os.WriteFile(filepath.Join(root, "sample.txt"), []byte(sampleText+"\n"), 0o600); err != nil {
		return "", err
	}

	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, server.Command, server.Args...)
	cmd.Env = os.Environ()
	cmd.Stderr = &stderr
	cmd.WaitDelay = time.Second
	for name, value := range server.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	cmd.Env = append(cmd.Env, p.Env...)

	version, err := runTestSearch(ctx, cmd, root)
	switch stderrText := strings.TrimSpace(stderr.String()); {
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("it is not on PATH")
	case errors.Is(err, fs.ErrNotExist):
		return "", errors.New("the binary does not exist")
	case err != nil && stderrText != "":
		return "", fmt.Errorf("%w; stderr: %s", err, text.Clip(stderrText, 500))
	}
	return version, err
}

func runTestSearch(ctx context.Context, cmd *exec.Cmd, root string) (string, error) {
	client := mcp.NewClient(&mcp.Implementation{Name: "parecode-doctor", Version: "1"}, nil)
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(root), "/")}
	client.AddRoots(&mcp.Root{URI: uri.String()}) //nolint:staticcheck // deprecated, yet what Claude Code does
	session, err := client.Connect(ctx, &mcp.CommandTransport{Command: cmd}, nil)
	if err != nil {
		return "", err
	}
	defer session.Close()
	result, err := session.CallTool(ctx, &mcp.CallToolParams{
		Name:      tool.Search,
		Arguments: map[string]string{"pattern": "needle", "paths": root},
	})
	if err != nil {
		return "", err
	}
	var reply strings.Builder
	for _, content := range result.Content {
		if t, ok := content.(*mcp.TextContent); ok {
			reply.WriteString(t.Text)
		}
	}
	if result.IsError || !strings.Contains(reply.String(), sampleText) {
		return "", fmt.Errorf("the test search returned: %s", text.Clip(reply.String(), 500))
	}
	if info := session.InitializeResult().ServerInfo; info != nil {
		return info.Version, nil
	}
	return "unknown", nil
}
