package install

import (
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/parecode/parecode/domain/client/settings"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/common/tool"
)

// ConfigFile is the path and raw content of a settings file.
type ConfigFile struct {
	Path    string
	Content []byte
	// IsManaged is true for an administrator's policy file.
	IsManaged bool
}

// selectFix returns userFix, unless only an administrator can edit the file.
func (file ConfigFile) selectFix(userFix string) string {
	if file.IsManaged {
		return askAdministrator
	}
	return userFix
}

// ConfigConflicts collects findings for settings that disable the server, the hook
// or the approvals. init reports these settings, and never changes them.
type ConfigConflicts struct {
	Report
	// Server and Scope are the registration that the client uses.
	Server Server
	Scope  Scope
	// ProjectDirectories are the working directory and the repository root. Clients
	// key trust and per-project settings by one of them.
	ProjectDirectories []string
}

// parseClaudeJSON returns nil, and adds a finding, if Claude Code would ignore
// file.
func (c *ConfigConflicts) parseClaudeJSON(file ConfigFile, unsupportedEncodings ...text.Encoding) *settings.JSON {
	document, err := settings.ParseJSON(file.Content)
	switch {
	case err != nil:
		c.AddFinding(Problem, file.selectFix("correct the file"), "settings: cannot use %s: %v", file.Path, err)
	case slices.Contains(unsupportedEncodings, text.DetectEncoding(file.Content)):
		c.AddFinding(Problem, "save it as UTF-8", "settings: %s is in a form of UTF-16 that Claude Code cannot read", file.Path)
	case !document.IsStandard():
		c.AddFinding(Problem, "make the file plain JSON", "settings: %s has comments or trailing commas, so Claude Code ignores all of it", file.Path)
	default:
		return document
	}
	return nil
}

// CheckSettings checks Claude Code's settings files. Managed files must come
// first.
func (c *ConfigConflicts) CheckSettings(files []ConfigFile) {
	var allowed allowList
	for _, file := range files {
		document := c.parseClaudeJSON(file, text.UTF16BE)
		if document == nil {
			continue
		}
		c.checkDisablingKeys(file, document)
		c.checkServerLists(file, document, &allowed)
		if file.IsManaged {
			c.checkManagedPolicy(file, document)
		}
	}
	if !allowed.allowsServer(c.Server) {
		c.AddFinding(Problem, allowed.firstFile.selectFix("add it to that list"), "settings: allowedMcpServers in %s does not allow %s", allowed.firstFile.Path, c.Server)
	}
}

func (c *ConfigConflicts) checkDisablingKeys(file ConfigFile, document *settings.JSON) {
	if rule, ok := findSearchRule(document, "deny"); ok {
		c.AddFinding(Problem, file.selectFix("remove that rule"), "settings: the deny rule %q in %s hides the tools", rule, file.Path)
	} else if rule, ok := findSearchRule(document, "ask"); ok {
		c.AddFinding(Warning, file.selectFix("remove that rule"), "settings: the ask rule %q in %s causes a prompt before each search", rule, file.Path)
	}
	if c.Scope == ScopeProject && listContains(document, settings.Path{"disabledMcpjsonServers"}, Name) {
		c.AddFinding(Problem, file.selectFix("remove it from that list"), "settings: disabledMcpjsonServers in %s disables the server", file.Path)
	}
	if isEnabled(document, "disableAllHooks") {
		c.AddFinding(Warning, file.selectFix("remove that key"), "settings: disableAllHooks in %s keeps the hook from running", file.Path)
	}
}

// CheckProjectServers checks that Claude Code can parse .mcp.json.
func (c *ConfigConflicts) CheckProjectServers(file ConfigFile) {
	c.parseClaudeJSON(file, text.UTF16LE, text.UTF16BE)
}

// CheckClaudeState checks .claude.json for a disabled server and an untrusted
// project.
func (c *ConfigConflicts) CheckClaudeState(file ConfigFile) {
	document, err := settings.ParseJSON(file.Content)
	if err != nil {
		return // reported when the server entry is parsed
	}
	isDisabled := false
	isTrusted := false
	for _, directory := range c.ProjectDirectories {
		project := settings.Path{"projects", directory}
		hasAcceptedTrust, _ := settings.DecodeValue[bool](document, project.Join("hasTrustDialogAccepted"))
		isDisabled = isDisabled || listContains(document, project.Join("disabledMcpServers"), Name)
		isTrusted = isTrusted || hasAcceptedTrust
	}
	if isDisabled {
		c.AddFinding(Problem, "enable it with /mcp in Claude Code", "settings: the server is disabled for this project in %s", file.Path)
	}
	if c.Scope == ScopeProject && !isTrusted {
		c.AddFinding(Warning, "start claude in this directory, trust it and approve the server", "trust: Claude Code ignores a project's approvals until its directory is trusted")
	}
}

// CheckCodexConfig checks the user's config.toml and the one that registers the
// server, which may be the same file.
func (c *ConfigConflicts) CheckCodexConfig(userFile, serverFile ConfigFile) {
	userFix, userErr := parseCodexConfig(userFile)
	serverConfig, err := parseCodexConfig(serverFile)
	if err = errors.Join(userErr, err); err != nil {
		c.AddFinding(Problem, "correct the file", "settings: %v", err)
		return
	}
	if enabled := serverConfig.Servers[Name].Enabled; enabled != nil && !*enabled {
		c.AddFinding(Problem, "remove that line", "settings: \"enabled = false\" in %s disables the server", serverFile.Path)
	}
	if c.Scope == ScopeProject && !slices.ContainsFunc(c.ProjectDirectories, func(directory string) bool { return userFix.Projects[directory].Trust == "trusted" }) {
		c.AddFinding(Warning, "start codex in this directory and trust it", "trust: Codex ignores a project's servers until its directory is trusted")
	}
}

type codexConfig struct {
	Servers map[string]struct {
		Enabled *bool `toml:"enabled"`
	} `toml:"mcp_servers"`
	Projects map[string]struct {
		Trust string `toml:"trust_level"`
	} `toml:"projects"`
}

func parseCodexConfig(file ConfigFile) (config codexConfig, err error) {
	document, err := settings.ParseTOML(file.Content)
	if err == nil {
		config, err = settings.DecodeTOML[codexConfig](document)
	}
	if err != nil {
		return config, fmt.Errorf("cannot use %s: %w", file.Path, err)
	}
	return config, nil
}

// findSearchRule returns the first rule in the named permission list that matches
// ParecodeSearch.
func findSearchRule(document *settings.JSON, list string) (string, bool) {
	rules, _ := settings.DecodeValue[[]string](document, settings.Path{"permissions", list})
	for _, rule := range rules {
		if matches, _ := path.Match(rule, formatToolRule(tool.Search)); matches || rule == serverRule {
			return rule, true
		}
	}
	return "", false
}

func listContains(document *settings.JSON, list settings.Path, name string) bool {
	names, _ := settings.DecodeValue[[]string](document, list)
	return slices.Contains(names, name)
}

func isEnabled(document *settings.JSON, key string) bool {
	enabled, _ := settings.DecodeValue[bool](document, settings.Path{key})
	return enabled
}
