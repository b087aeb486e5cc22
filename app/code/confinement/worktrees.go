package confinement

import (
	"path/filepath"
	"slices"

	"github.com/parecode/parecode/domain/code/claude"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/ports/code/codeport"
)

// repository is a git repository as seen from one of its worktrees. It is read
// from git's metadata files, which is much faster than running git.
type repository struct {
	// root is the root directory of this worktree.
	root string
	// worktreeRoots are the root directories of all worktrees, the main one first.
	worktreeRoots []string
}

func (w Opener) findRepository(directory string) (repository, bool) {
	root, found := codeport.FindGitRoot(w.Files, directory)
	if !found {
		return repository{}, false
	}
	return repository{root: root, worktreeRoots: removeDuplicates(append(w.listWorktreeRoots(root), root))}, true
}

func (w Opener) listWorktreeRoots(root string) (worktreeRoots []string) {
	commonDirectory := filepath.Join(root, ".git")
	if gitDirectory, linked := w.readGitLink(commonDirectory); linked {
		if commonDirectory, linked = w.readGitLink(filepath.Join(gitDirectory, "commondir")); !linked {
			return nil // a submodule
		}
	}
	if filepath.Base(commonDirectory) == ".git" {
		worktreeRoots = append(worktreeRoots, filepath.Dir(commonDirectory))
	}
	names, _ := w.Files.ListDirectory(filepath.Join(commonDirectory, "worktrees")) // most repositories have none
	for _, name := range names {
		entry := filepath.Join(commonDirectory, "worktrees", name)
		// Require the back link: a stale entry may name a reused directory.
		if link, ok := w.readGitLink(filepath.Join(entry, "gitdir")); ok {
			if backLink, _ := w.readGitLink(link); backLink == entry {
				worktreeRoots = append(worktreeRoots, filepath.Dir(link))
			}
		}
	}
	return worktreeRoots
}

// readGitLink returns the real path in file, a git metadata file that contains
// one path.
func (w Opener) readGitLink(file string) (string, bool) {
	data, err := w.Files.ReadFile(file)
	if err != nil {
		return "", false
	}
	return w.resolveSymlinks(workspace.ParseGitLink(file, data)), true
}

// mapToAgentWorktrees returns the path that corresponds to directory in each
// worktree that Claude Code created from r. A subagent works there, although the
// client reports only the main agent's roots.
func (r repository) mapToAgentWorktrees(directory string) (directories []string) {
	name, _ := workspace.MakeRelative(r.root, directory)
	for _, root := range r.worktreeRoots {
		if _, ok := workspace.MakeRelative(claude.GetWorktreesDirectory(r.root), root); ok {
			directories = append(directories, filepath.Join(root, name))
		}
	}
	return directories
}

// listSuperprojects returns the root directories of the repositories that contain
// the one at root and declare submodules.
func (w Opener) listSuperprojects(root string) (superprojects []string) {
	for ancestor := range workspace.WalkAncestors(filepath.Dir(root)) {
		if _, err := w.Files.Stat(filepath.Join(ancestor, ".gitmodules")); err == nil {
			superprojects = append(superprojects, ancestor)
		}
	}
	return superprojects
}

// projectLayout is the directories that determine which settings apply, and where.
type projectLayout struct {
	// roots are accessible without a grant in the settings. The first is the base.
	roots []string
	// sessionDirectories are those that the client may have started in. Only
	// their settings grant additional directories.
	sessionDirectories []string
	// settingsProjects have settings whose rules apply in all of roots.
	settingsProjects []string
	// worktreeRoots are the root directories of every worktree of the repositories
	// that contain roots.
	worktreeRoots []string
	// superprojects have settings whose rules are relative to themselves.
	superprojects []string
}

func (w Opener) readLayout(projects []string, processDirectory string) projectLayout {
	layout := projectLayout{
		roots:              slices.Clone(projects),
		sessionDirectories: []string{projects[0], processDirectory},
		settingsProjects:   slices.Clone(projects),
	}
	for _, project := range projects {
		if repo, ok := w.findRepository(project); ok {
			layout.roots = append(layout.roots, repo.mapToAgentWorktrees(project)...)
			layout.worktreeRoots = append(layout.worktreeRoots, repo.worktreeRoots...)
			layout.settingsProjects = append(layout.settingsProjects, repo.root, repo.worktreeRoots[0])
			layout.superprojects = append(layout.superprojects, w.listSuperprojects(repo.root)...)
		}
	}
	return layout
}
