package subprocess

import (
	"context"
	"os"
	"path/filepath"
)

// IsolatedRunner implements clientport.CommandRunner for "claude plugin", which
// reformats the settings and drops unknown values. It runs claude with the user's
// plugin directory, and a temporary config directory and project.
type IsolatedRunner struct {
	// PluginDirectory is where Claude Code records installed plugins.
	PluginDirectory string
}

// RunCommand implements clientport.Programs.
func (r IsolatedRunner) RunCommand(ctx context.Context, program string, args ...string) (string, error) {
	scratch, err := os.MkdirTemp("", "parecode-init-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	// Without .git, claude would use an enclosing repository as the project.
	if err := os.Mkdir(filepath.Join(scratch, ".git"), 0o700); err != nil {
		return "", err
	}
	return Runner{directory: scratch, env: []string{"CLAUDE_CONFIG_DIR=" + scratch, PluginDirectoryVariable + "=" + r.PluginDirectory}}.RunCommand(ctx, program, args...)
}

// PluginDirectoryVariable overrides Claude Code's plugin directory, which defaults
// to "plugins" in its config directory.
const PluginDirectoryVariable = "CLAUDE_CODE_PLUGIN_CACHE_DIR"
