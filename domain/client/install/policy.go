package install

import (
	"slices"

	"github.com/parecode/parecode/domain/client/settings"
)

// askAdministrator is the fix for every conflict in managed settings.
const askAdministrator = "ask your administrator to allow parecode"

// checkManagedPolicy checks the keys that take effect only in a managed file.
func (c *ConfigConflicts) checkManagedPolicy(file ConfigFile, document *settings.JSON) {
	const pluginOnly = "strictPluginOnlyCustomization"
	if isEnabled(document, pluginOnly) || listContains(document, settings.Path{pluginOnly}, "mcp") {
		c.AddFinding(Problem, askAdministrator, "settings: %s in %s keeps the server from loading", pluginOnly, file.Path)
	}
	if isEnabled(document, "allowManagedHooksOnly") || listContains(document, settings.Path{pluginOnly}, "hooks") {
		c.AddFinding(Warning, askAdministrator, "settings: %s allows only managed hooks, so the hook does not run", file.Path)
	}
	if isEnabled(document, "allowManagedPermissionRulesOnly") {
		if _, approved := findSearchRule(document, "allow"); !approved {
			c.AddFinding(Warning, askAdministrator, "settings: allowManagedPermissionRulesOnly in %s voids your approvals", file.Path)
		}
	}
}

// CheckManagedServers checks managed-mcp.json. If that file exists, Claude Code
// ignores all other registrations.
func (c *ConfigConflicts) CheckManagedServers(file ConfigFile) {
	if _, listed, _ := NewClaudeServerEntry(Name, "").ParseServer(file.Content); !listed {
		c.AddFinding(Problem, askAdministrator, "settings: Claude Code loads only the servers in %s", file.Path)
	}
}

// serverMatcher is an element of allowedMcpServers or deniedMcpServers.
type serverMatcher struct {
	Name    string   `json:"serverName"`
	Command []string `json:"serverCommand"`
}

func (m serverMatcher) matchesCommand(s Server) bool {
	return slices.Equal(m.Command, append([]string{s.Command}, s.Args...))
}

// allowList is the union of allowedMcpServers across the settings files.
type allowList struct {
	firstFile ConfigFile
	matchers  []serverMatcher
	// isManagedOnly is true if a managed file disables the users' lists.
	isManagedOnly bool
}

func (c *ConfigConflicts) checkServerLists(file ConfigFile, document *settings.JSON, allowed *allowList) {
	denied, _ := settings.DecodeValue[[]serverMatcher](document, settings.Path{"deniedMcpServers"})
	if slices.ContainsFunc(denied, func(m serverMatcher) bool { return m.Name == Name || m.matchesCommand(c.Server) }) {
		c.AddFinding(Problem, file.selectFix("remove it from that list"), "settings: deniedMcpServers in %s blocks the server", file.Path)
	}
	if file.IsManaged && isEnabled(document, "allowManagedMcpServersOnly") {
		allowed.isManagedOnly = true
	}
	if matchers, ok := settings.DecodeValue[[]serverMatcher](document, settings.Path{"allowedMcpServers"}); ok && (file.IsManaged || !allowed.isManagedOnly) {
		if allowed.firstFile.Path == "" {
			allowed.firstFile = file
		}
		allowed.matchers = append(allowed.matchers, matchers...)
	}
}

// allowsServer reports whether s may run. Names match only if the list contains no
// commands. Every server is allowed if no file has a list.
func (l allowList) allowsServer(s Server) bool {
	byCommand := slices.ContainsFunc(l.matchers, func(m serverMatcher) bool { return m.Command != nil })
	return l.firstFile.Path == "" || slices.ContainsFunc(l.matchers, func(m serverMatcher) bool { return m.matchesCommand(s) || (!byCommand && m.Name == Name) })
}
