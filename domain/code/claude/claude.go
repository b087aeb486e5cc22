// Package claude locates Claude Code's settings files and parses their
// permissions.
package claude

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/parecode/parecode/domain/common/text"
)

// Paths locates the settings that belong to no project.
type Paths struct {
	Home string
	// ConfigDirectory is ~/.claude, or CLAUDE_CONFIG_DIR.
	ConfigDirectory string
	// ManagedDirectory contains an administrator's settings.
	ManagedDirectory string
	// StateFile is the .claude.json that lists a user's MCP servers.
	StateFile string
}

// NewPaths returns the paths for home on the operating system goos. configDir
// is the value of CLAUDE_CONFIG_DIR, which may be empty.
func NewPaths(home, configDir, goos string) Paths {
	managed := map[string]string{
		"darwin":  "/Library/Application Support/ClaudeCode",
		"windows": `C:\Program Files\ClaudeCode`,
	}
	return Paths{
		Home:             home,
		ConfigDirectory:  cmp.Or(configDir, filepath.Join(home, ".claude")),
		ManagedDirectory: cmp.Or(managed[goos], "/etc/claude-code"),
		StateFile:        filepath.Join(cmp.Or(configDir, home), ".claude.json"),
	}
}

// GetUserSettingsPath returns the settings file that applies to all of a user's
// projects.
func (p Paths) GetUserSettingsPath() string { return filepath.Join(p.ConfigDirectory, "settings.json") }

// ListManagedFiles returns an administrator's settings files. dropIns are the
// file names in GetDropInDirectory.
func (p Paths) ListManagedFiles(dropIns []string) []string {
	files := []string{filepath.Join(p.ManagedDirectory, "managed-settings.json")}
	for _, name := range dropIns {
		if filepath.Ext(name) == ".json" && !strings.HasPrefix(name, ".") {
			files = append(files, filepath.Join(p.GetDropInDirectory(), name))
		}
	}
	return files
}

// GetRemoteSettingsPath returns the client's cached copy of the settings that an
// organization manages on the server.
func (p Paths) GetRemoteSettingsPath() string {
	return filepath.Join(p.ConfigDirectory, "remote-settings.json")
}

// GetManagedServersPath returns the file in which an administrator lists the
// only MCP servers to load.
func (p Paths) GetManagedServersPath() string {
	return filepath.Join(p.ManagedDirectory, "managed-mcp.json")
}

// GetDropInDirectory returns the directory of an administrator's additional
// .json files.
func (p Paths) GetDropInDirectory() string {
	return filepath.Join(p.ManagedDirectory, "managed-settings.d")
}

// GetProjectSettingsPath returns the settings file that is committed with
// project.
func GetProjectSettingsPath(project string) string {
	return filepath.Join(project, ".claude", "settings.json")
}

// GetLocalSettingsPath returns the user's uncommitted settings file for
// project.
func GetLocalSettingsPath(project string) string {
	return filepath.Join(project, ".claude", "settings.local.json")
}

// GetWorktreesDirectory returns the directory in which Claude Code creates the
// worktrees of the repository at root.
func GetWorktreesDirectory(root string) string { return filepath.Join(root, ".claude", "worktrees") }

// Permissions is the part of the settings that controls file access.
type Permissions struct {
	Deny                  []string `json:"deny"`
	Ask                   []string `json:"ask"`
	AdditionalDirectories []string `json:"additionalDirectories"`
}

// ParsePermissions returns the permissions in raw, the content of a settings
// file.
func ParsePermissions(raw []byte) (Permissions, error) {
	var settings struct {
		Permissions Permissions `json:"permissions"`
	}
	err := DecodeSettings(raw, &settings)
	return settings.Permissions, err
}

// DecodeSettings decodes raw, the content of a settings file, into target. It
// accepts comments and a byte order mark. An empty file leaves target
// unchanged.
func DecodeSettings[T any](raw []byte, target *T) error {
	body, _ := text.Decode(raw)
	if len(bytes.TrimSpace(body)) == 0 {
		return nil
	}
	// The newline terminates a comment on the last line.
	standard, err := hujson.Standardize(append(bytes.Clone(body), '\n'))
	if err != nil {
		return err
	}
	return json.Unmarshal(standard, target)
}
