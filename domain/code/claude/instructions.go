package claude

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/parecode/parecode/domain/common/text"
)

// ListMemoryPaths returns the instruction files that Claude Code loads when it
// first reads a file under directory.
func ListMemoryPaths(directory string) []string {
	return []string{
		filepath.Join(directory, "CLAUDE.md"),
		filepath.Join(directory, ".claude", "CLAUDE.md"),
		filepath.Join(directory, "CLAUDE.local.md"),
	}
}

// GetRulesDirectory returns the directory of the rule files of directory.
func GetRulesDirectory(directory string) string { return filepath.Join(directory, ".claude", "rules") }

// GetUserRulesDirectory returns the directory of the rule files that apply to
// all of a user's projects.
func (p Paths) GetUserRulesDirectory() string { return filepath.Join(p.ConfigDirectory, "rules") }

// RuleScope is the globs in the "paths" key of a rule file's front matter. A rule
// file with an empty scope applies to every file.
type RuleScope []string

// getPathsPattern matches the key "paths" and captures its value, with any
// continuation lines. Like the client, it accepts unquoted globs, which are
// not valid YAML.
var getPathsPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^paths:(.*(?:\n(?:[ \t#-].*|$))*)`)
})

// getGlobPattern matches a comment, or one glob of a comma-separated list.
var getGlobPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`#.*|(?:\{[^}\n]*\}|[^,\n"'#])+`)
})

// ParseRuleScope returns the scope of the rule file whose content is raw.
func ParseRuleScope(raw []byte) (scope RuleScope) {
	decoded, _ := text.Decode(raw)
	rest, hasFrontMatter := strings.CutPrefix(strings.ReplaceAll(string(decoded), "\r\n", "\n"), "---\n")
	frontMatter, _, _ := strings.Cut(rest, "\n---")
	match := getPathsPattern().FindStringSubmatch(frontMatter)
	if !hasFrontMatter || match == nil {
		return nil
	}
	value := strings.TrimSpace(match[1])
	if strings.HasPrefix(value, "[") {
		value = strings.TrimSuffix(value[1:], "]")
	}
	for _, item := range getGlobPattern().FindAllString(value, -1) {
		glob := strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(item), "-"))
		if glob != "" && glob[0] != '#' {
			scope = append(scope, strings.TrimSuffix(glob, "/**"))
		}
	}
	if !slices.ContainsFunc(scope, func(glob string) bool { return glob != "**" }) {
		return nil
	}
	return scope
}

// Contains reports whether a glob of s matches name or one of its directories,
// as in a .gitignore file. name is relative and slash-separated.
func (s RuleScope) Contains(name string) bool {
	return slices.ContainsFunc(s, func(glob string) bool {
		glob = strings.TrimSuffix(glob, "/")
		if !strings.Contains(glob, "/") {
			glob = "**/" + glob
		}
		glob = strings.TrimPrefix(glob, "/")
		return doublestar.MatchUnvalidated(glob, name) || doublestar.MatchUnvalidated(glob+"/**", name)
	})
}
