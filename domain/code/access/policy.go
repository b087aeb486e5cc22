// Package access decides whether a path may be read or edited. It checks the
// workspace roots, Claude Code's deny and ask rules, and the protected paths. An
// MCP tool bypasses the client's own checks, so they are repeated here.
package access

import (
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
)

// Policy is the access rules for one call. Its paths are absolute, with
// symlinks resolved.
type Policy struct {
	Roots []string
	Rules []Rule
	// SettingsPaths are the client's configuration files and directories. They are
	// protected whatever their names.
	SettingsPaths []string
	// DataDirectories contain the programs' own data, such as the journal's copies
	// of files.
	DataDirectories []string
}

// CheckPath returns fault.Denied if intent is not allowed on target.
// unresolvedPath is the absolute path before its symlinks were resolved.
func (p Policy) CheckPath(target workspace.Path, unresolvedPath string, intent workspace.Intent) error {
	if !p.isInRoots(target.Real) || (intent == workspace.Edit && !p.isInRoots(target.Entry)) {
		relation := "is"
		if p.isInRoots(unresolvedPath) {
			relation = "leads through a symlink"
		}
		return fault.Denied.Errorf("%s %s outside the workspace (%s). Stay inside it, or have the user set --cwd or permissions.additionalDirectories",
			target.Name, relation, text.Clip(strings.Join(p.Roots, ", "), 300))
	}
	names := slices.Compact([]string{unresolvedPath, target.Entry, target.Real})
	if slices.ContainsFunc(names, p.isInDataDirectory) {
		return fault.Denied.Errorf("%s is in Parecode's own data directory, which its tools do not access", target.Name)
	}
	if rule, found := p.findRule(names, intent, target.Kind); found && rule.IsAsk {
		return fault.Denied.Errorf("%s needs approval under the ask rule %s in %s. %s", target.Name, rule.Text, rule.Source, adviseNativeTool(intent))
	} else if found {
		return fault.Denied.Errorf("%s is denied by the rule %s in %s. Only the user can change that", target.Name, rule.Text, rule.Source)
	}
	if intent == workspace.Edit {
		return p.checkUnprotected(target.Name, names)
	}
	return nil
}

// checkUnprotected returns fault.Denied if any of names, the absolute paths of
// the file displayName, is protected.
func (p Policy) checkUnprotected(displayName string, names []string) error {
	for _, name := range names {
		protectedName, isProtected := findProtectedName(name)
		if !isProtected {
			protectedName = "client settings"
			isProtected = slices.ContainsFunc(p.SettingsPaths, func(settings string) bool { return isInSettingsPath(settings, name) })
		}
		if isProtected {
			return fault.Denied.Errorf("%s is protected (%s): changing it can run commands. %s", displayName, protectedName, adviseNativeTool(workspace.Edit))
		}
	}
	return nil
}

func adviseNativeTool(intent workspace.Intent) string {
	if intent == workspace.Read {
		return "Use the native Read tool, which can ask the user"
	}
	return "Use the native Edit tool, which can ask the user"
}

// IsReadable reports whether CheckPath allows reading realPath, which must be
// inside the roots.
func (p Policy) IsReadable(realPath string) bool {
	_, found := p.findRule([]string{realPath}, workspace.Read, workspace.File)
	return !found && !p.isInDataDirectory(realPath)
}

// findRule returns a rule that matches any of names, which are the paths of one
// file of the given kind. A deny rule takes precedence over an ask rule.
func (p Policy) findRule(names []string, intent workspace.Intent, kind workspace.Kind) (match Rule, found bool) {
	if len(p.Rules) == 0 {
		return Rule{}, false
	}
	for _, name := range names {
		name = strings.ToLower(name)
		for _, rule := range p.Rules {
			if rule.Intent > intent || (rule.isCreateOnly && kind != workspace.Missing) || !rule.matchesPath(name) {
				continue
			}
			if !rule.IsAsk {
				return rule, true
			}
			match = rule
			found = true
		}
	}
	return match, found
}

func (p Policy) isInRoots(name string) bool { return workspace.IsUnderAny(p.Roots, name) }

func (p Policy) isInDataDirectory(name string) bool {
	return workspace.IsUnderAny(p.DataDirectories, name)
}
