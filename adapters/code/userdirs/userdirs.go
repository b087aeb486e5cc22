// Package userdirs locates a user's data and settings directories.
package userdirs

import (
	"cmp"
	"os"
	"os/user"
	"path/filepath"
	"runtime"

	"github.com/parecode/parecode/domain/code/claude"
	"github.com/parecode/parecode/domain/common/fault"
)

// GetHomeDirectory returns the user's home directory.
func GetHomeDirectory() (string, error) {
	if home, err := os.UserHomeDir(); err == nil {
		return filepath.Abs(home)
	}
	if account, err := user.Current(); err == nil && account.HomeDir != "" {
		return account.HomeDir, nil
	}
	return "", fault.Unavailable.Errorf("cannot determine the home directory. Set HOME")
}

// GetDataDirectory returns the data directory of program. It depends only on
// home: some clients unset variables such as XDG_DATA_HOME, and all of a user's
// processes must use the same lock and journal.
func GetDataDirectory(home, program string) string {
	switch runtime.GOOS {
	case "darwin":
		return filepath.Join(home, "Library", "Application Support", program)
	case "windows":
		return filepath.Join(home, "AppData", "Local", program)
	default:
		return filepath.Join(home, ".local", "share", program)
	}
}

// GetClaudePaths returns the paths of Claude Code's settings for this process's
// environment.
func GetClaudePaths(home string) claude.Paths {
	config := os.Getenv("CLAUDE_CONFIG_DIR")
	if absolute, err := filepath.Abs(config); err == nil && config != "" {
		config = absolute
	}
	return claude.NewPaths(home, config, runtime.GOOS)
}

// GetCodexConfigPath returns the user's config.toml, which is relative if CODEX_HOME is.
func GetCodexConfigPath(home string) string {
	return filepath.Join(cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home, ".codex")), "config.toml")
}

// ListRelocatedConfigDirectories returns the absolute directories that
// CLAUDE_CONFIG_DIR and CODEX_HOME name, if they are set.
func ListRelocatedConfigDirectories() (directories []string) {
	for _, variable := range []string{"CLAUDE_CONFIG_DIR", "CODEX_HOME"} {
		value := os.Getenv(variable)
		if absolute, err := filepath.Abs(value); err == nil && value != "" {
			directories = append(directories, absolute)
		}
	}
	return directories
}
