package access

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/parecode/parecode/domain/code/workspace"
)

// protectedPaths, with their descendants, and protectedFiles configure programs that run commands.
// They are Claude Code's protected paths, and Codex's configuration. Each
// matches at any depth.
var (
	protectedPaths = strings.Fields(`
		.git .config/git .claude .codex .vscode .idea .husky .cargo .devcontainer .yarn .mvn
		.lefthook .lefthook-local .config/lefthook .config/lefthook-local .docker/config.json .docker/cli-plugins .docker/contexts`)
	protectedFiles = strings.Fields(`
		.gitconfig .gitmodules .mcp.json .claude.json .devcontainer.json .ripgreprc pyrightconfig.json
		.bashrc .bash_profile .bash_login .bash_aliases .bash_logout .zshrc .zprofile .zshenv .zlogin .zlogout .profile .envrc
		.npmrc .yarnrc .yarnrc.yml .pnp.cjs .pnp.js .pnp.data.json .pnp.loader.mjs .pnpmfile.cjs .pnpmfile.mjs bunfig.toml .bunfig.toml
		.bazelrc .bazelversion .bazeliskrc gradle-wrapper.properties maven-wrapper.properties
		.pre-commit-config.yaml .pre-commit-config.yml prek.toml`)
)

// lefthookGlob matches the base names of lefthook's configuration files.
const lefthookGlob = "{,.}lefthook{,-local}.{yml,yaml,toml,json,jsonc}"

// worktreesReplacer exempts the worktrees that the clients keep in their
// configuration directories, which are ordinary checkouts.
var worktreesReplacer = strings.NewReplacer(".claude/worktrees/", "worktrees/", ".codex/worktrees/", "worktrees/")

// isInSettingsPath reports whether name is settingsPath or under it, but not in
// one of its worktrees.
func isInSettingsPath(settingsPath, name string) bool {
	relativeName, ok := workspace.MakeRelative(strings.ToLower(settingsPath), strings.ToLower(name))
	return ok && !strings.HasPrefix(relativeName, "worktrees/")
}

// findProtectedName returns the entry of protectedPaths or protectedFiles
// that covers the absolute path name.
func findProtectedName(name string) (protectedName string, found bool) {
	parts := strings.Split(strings.ToLower(filepath.ToSlash(name)), "/")
	for i, part := range parts {
		// Windows ignores an alternate data stream suffix and trailing dots and spaces.
		part, _, _ = strings.Cut(part, ":")
		parts[i] = strings.TrimRight(part, ". ")
	}
	if baseName := parts[len(parts)-1]; slices.Contains(protectedFiles, baseName) || doublestar.MatchUnvalidated(lefthookGlob, baseName) {
		return baseName, true
	}
	normalized := worktreesReplacer.Replace(path.Join(parts...))
	for _, protectedPath := range protectedPaths {
		if strings.Contains("/"+normalized+"/", "/"+protectedPath+"/") {
			return protectedPath, true
		}
	}
	return "", false
}
