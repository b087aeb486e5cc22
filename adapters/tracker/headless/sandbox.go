package headless

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/parecode/parecode/domain/code/access"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/tracker/fix"
)

// buildSandboxArgs returns the arguments that confine Codex to its workspace
// sandbox. --sandbox is the stable interface, but it overrides permission
// profiles, which are the only way to deny a path. So when a profile is needed the
// mode is passed as a config value, which a Codex that ignores the profile falls
// back to.
func (c Codex) buildSandboxArgs(task fix.Task) ([]string, error) {
	denials := slices.Concat(task.DenyRules, []access.Denial{{Intent: workspace.Read, Path: c.SecretsDirectory, Glob: "*"}})
	profile, needed := buildCodexProfile(denials, task.RepositoryRoot)
	if !needed {
		return []string{"--sandbox", "workspace-write"}, nil
	}
	args, err := formatConfigOverrides(map[string]any{"permissions": map[string]codexProfile{"parsemend": profile}})
	return append(args, "-c", "sandbox_mode=workspace-write", "-c", "default_permissions=parsemend"), err
}

// codexProfile is a permission profile: Codex's workspace sandbox minus the denied
// paths.
type codexProfile struct {
	Extends    string            `toml:"extends"`
	Filesystem map[string]string `toml:"filesystem"`
}

// globEscaper escapes the characters that make Codex treat a path as a glob.
var globEscaper = strings.NewReplacer("[", "[[]", "]", "[]]", "*", "[*]", "?", "[?]")

// buildCodexProfile returns a profile that lists each existing path matched by
// denials. Codex's own globs are case-sensitive and skip directories, and a
// missing path can stop its sandbox from starting. needed reports whether any
// match is outside parsemend's data directories.
func buildCodexProfile(denials []access.Denial, repositoryRoot string) (_ codexProfile, needed bool) {
	readDenied := map[string]bool{}
	for _, denial := range denials {
		for _, path := range expandDenial(denial, repositoryRoot) {
			if target, err := filepath.EvalSymlinks(path); err == nil {
				readDenied[target] = readDenied[target] || denial.Intent == workspace.Read
				needed = needed || !denial.IsDataDirectory
			}
		}
	}
	permissions := map[string]string{}
	for path, isReadDenied := range readDenied {
		switch glob := globEscaper.Replace(path); {
		case hasAncestorIn(readDenied, path): // an entry could override the ancestor's denial
		case glob != path: // a glob can only deny, and only files
			permissions[glob] = "deny"
			permissions[filepath.Join(glob, "**")] = "deny"
		case isReadDenied:
			permissions[path] = "deny"
		default:
			permissions[path] = "read"
		}
	}
	return codexProfile{Extends: ":workspace", Filesystem: permissions}, needed
}

func hasAncestorIn(directories map[string]bool, path string) bool {
	parent := filepath.Dir(path)
	return parent != path && (directories[parent] || hasAncestorIn(directories, parent))
}

// expandDenial returns the paths that denial matches. A "**/" glob above
// repositoryRoot is expanded only within it, since the rule may cover the whole
// disk.
func expandDenial(denial access.Denial, repositoryRoot string) (paths []string) {
	if denial.Glob == "" {
		return []string{denial.Path}
	}
	directory := denial.Path
	if _, isAncestor := workspace.MakeRelative(directory, repositoryRoot); isAncestor && strings.HasPrefix(denial.Glob, "**/") {
		directory = repositoryRoot
	}
	// GlobWalk fails only on a malformed glob, which matches no path.
	_ = doublestar.GlobWalk(os.DirFS(directory), denial.Glob, func(name string, entry fs.DirEntry) error {
		paths = append(paths, filepath.Join(directory, name))
		if entry.IsDir() {
			return doublestar.SkipDir
		}
		return nil
	}, doublestar.WithCaseInsensitive(), doublestar.WithNoFollow())
	return paths
}
