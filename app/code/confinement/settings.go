package confinement

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"

	"github.com/parecode/parecode/domain/code/access"
	"github.com/parecode/parecode/domain/code/claude"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/ports/common/commonport"
)

// settingsFile is a file that may contain access rules.
type settingsFile struct {
	path string
	// project is the base of the file's relative directories. It is empty for user
	// and managed settings.
	project string
	// isInSuperproject means that the file's rules are relative to project only.
	isInSuperproject bool
	permissions      claude.Permissions
}

// readPolicy reads the rules and additional directories of every settings level.
func (w Opener) readPolicy(layout projectLayout) (access.Policy, error) {
	files, err := w.listSettingsFiles(layout)
	if err != nil {
		return access.Policy{}, err
	}
	policy := access.Policy{
		Roots:           slices.Clone(layout.roots),
		DataDirectories: w.resolveAllSymlinks(w.DataDirectories),
		SettingsPaths:   w.resolveAllSymlinks(w.ConfigurationPaths),
	}
	for i, file := range files {
		var exists bool
		files[i].permissions, exists, err = readPermissions(w.Files, file.path)
		if err != nil {
			return access.Policy{}, newSettingsError(file.path, err)
		}
		if exists || file.project == "" {
			policy.SettingsPaths = append(policy.SettingsPaths, w.resolveSymlinks(file.path))
		}
		policy.Roots = append(policy.Roots, w.listGrantedDirectories(files[i], layout)...)
	}
	policy.Roots = removeDuplicates(policy.Roots)

	// A project's rules apply in each of its worktrees.
	anchors := access.Anchors{
		Home:               w.ClaudePaths.Home,
		SourceDirectories:  removeDuplicates(slices.Concat(layout.roots, layout.worktreeRoots)),
		WorkingDirectories: removeDuplicates(slices.Concat(policy.Roots, layout.worktreeRoots)),
	}
	for _, file := range files {
		policy.Rules = append(policy.Rules, w.parseRules(file, anchors)...)
	}
	return policy, nil
}

// listGrantedDirectories returns the real paths of the additional directories of
// file. Those of a project count only once the user has trusted it.
func (w Opener) listGrantedDirectories(file settingsFile, layout projectLayout) (directories []string) {
	if len(file.permissions.AdditionalDirectories) == 0 {
		return nil
	}
	if file.project != "" && (!slices.Contains(layout.sessionDirectories, file.project) || !w.isTrusted(file.project)) {
		return nil
	}
	for _, directory := range file.permissions.AdditionalDirectories {
		directory = workspace.MakeAbsolute(cmp.Or(file.project, layout.roots[0]), expandHome(w.ClaudePaths.Home, directory))
		directories = append(directories, w.resolveSymlinks(directory))
	}
	return directories
}

// parseRules returns the deny and ask rules of file, extended to the targets of
// the symlinks that they name.
func (w Opener) parseRules(file settingsFile, anchors access.Anchors) []access.Rule {
	if file.isInSuperproject {
		anchors.SourceDirectories = []string{file.project}
		anchors.WorkingDirectories = []string{file.project}
	} else if file.path == w.ClaudePaths.GetUserSettingsPath() {
		anchors.SourceDirectories = []string{w.ClaudePaths.ConfigDirectory}
	}
	rules := slices.Concat(
		access.ParseRules(access.RuleList{Entries: file.permissions.Deny, Source: file.path}, anchors),
		access.ParseRules(access.RuleList{Entries: file.permissions.Ask, Source: file.path, IsAsk: true}, anchors))
	for i, rule := range rules {
		rules[i] = rule.WithRealPaths(w.resolveAllSymlinks(rule.ListScopePaths()))
	}
	return rules
}

func (w Opener) listSettingsFiles(layout projectLayout) ([]settingsFile, error) {
	dropIns, err := w.Files.ListDirectory(w.ClaudePaths.GetDropInDirectory())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, newSettingsError(w.ClaudePaths.GetDropInDirectory(), err)
	}
	var files []settingsFile
	for _, path := range append(w.ClaudePaths.ListManagedFiles(dropIns), w.ClaudePaths.GetRemoteSettingsPath(), w.ClaudePaths.GetUserSettingsPath()) {
		files = append(files, settingsFile{path: path})
	}
	for _, project := range removeDuplicates(slices.Concat(layout.settingsProjects, layout.superprojects)) {
		for _, path := range []string{claude.GetProjectSettingsPath(project), claude.GetLocalSettingsPath(project)} {
			files = append(files, settingsFile{path: path, project: project, isInSuperproject: !slices.Contains(layout.settingsProjects, project)})
		}
	}
	return files, nil
}

func readPermissions(files commonport.Files, path string) (permissions claude.Permissions, exists bool, err error) {
	data, err := files.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return permissions, false, nil
	} else if err == nil {
		permissions, err = claude.ParsePermissions(data)
	}
	return permissions, true, err
}

func newSettingsError(path string, err error) error {
	return fault.Invalid.Errorf("cannot read the settings in %s (%v), so its rules are unknown and no file was accessed. Fix or remove that file", path, err)
}
