package confinement

import "github.com/parecode/parecode/domain/code/claude"

// isTrusted reports whether the user has trusted directory in Claude Code,
// which records one answer for all worktrees and subdirectories of a repository.
func (w Opener) isTrusted(directory string) bool {
	if repo, ok := w.findRepository(directory); ok {
		directory = repo.worktreeRoots[0]
	}
	state, err := w.Files.ReadFile(w.ClaudePaths.StateFile)
	return err == nil && claude.IsTrusted(state, directory)
}
