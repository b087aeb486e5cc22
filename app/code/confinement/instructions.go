package confinement

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/parecode/parecode/domain/code/claude"
	"github.com/parecode/parecode/domain/code/workspace"
)

const (
	// maxInstructionFileCount limits one reply. Later replies name the remainder.
	maxInstructionFileCount = 8
	// maxRulesDepth ends the listing of a rules directory that has a symlink cycle.
	maxRulesDepth = 6
)

func (w confinedWorkspace) ClaimInstructionFiles(names []string) (claimed []string) {
	if w.claimedInstructions == nil {
		return nil
	}
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = workspace.MakeAbsolute(w.base, name)
	}
	for _, path := range w.findInstructionFiles(paths) {
		if len(claimed) == maxInstructionFileCount {
			break
		}
		// A reply that shows part of an instruction file already names it.
		if slices.Contains(paths, path) || !w.policy.IsReadable(path) {
			continue
		}
		if _, wasClaimed := w.claimedInstructions.LoadOrStore(path, true); !wasClaimed {
			claimed = append(claimed, w.FormatPath(path))
		}
	}
	return claimed
}

// findInstructionFiles returns, outermost first, the files that Claude Code loads
// when it reads paths. It omits those that the client loads at startup.
func (w confinedWorkspace) findInstructionFiles(paths []string) (found []string) {
	pathsByDirectory := map[string][]string{}
	for _, path := range paths {
		if _, inBase := workspace.MakeRelative(w.base, path); !inBase {
			continue
		}
		for directory := range workspace.WalkAncestors(filepath.Dir(path)) {
			pathsByDirectory[directory] = append(pathsByDirectory[directory], path)
		}
	}
	found = w.findRuleFiles(w.claudePaths.GetUserRulesDirectory(), w.base, pathsByDirectory[w.base])
	for _, directory := range slices.Sorted(maps.Keys(pathsByDirectory)) {
		if w.isBelowBase(directory) {
			found = append(found, slices.DeleteFunc(claude.ListMemoryPaths(directory), func(path string) bool { return !w.isRegularFile(path) })...)
		}
		found = append(found, w.findRuleFiles(claude.GetRulesDirectory(directory), directory, pathsByDirectory[directory])...)
	}
	return found
}

// findRuleFiles returns the files in rulesDirectory that apply to any of paths.
// Their globs are relative to anchor, an ancestor of paths.
func (w confinedWorkspace) findRuleFiles(rulesDirectory, anchor string, paths []string) []string {
	return slices.DeleteFunc(w.listMarkdownFiles(rulesDirectory, maxRulesDepth), func(ruleFile string) bool {
		if _, wasClaimed := w.claimedInstructions.Load(ruleFile); wasClaimed {
			return true
		}
		content, _ := w.files.ReadFile(ruleFile) // An unreadable file has no scope.
		scope := claude.ParseRuleScope(content)
		if len(scope) == 0 {
			return !w.isBelowBase(anchor)
		}
		return !slices.ContainsFunc(paths, func(path string) bool {
			name, _ := workspace.MakeRelative(anchor, path)
			return scope.Contains(name)
		})
	})
}

func (w confinedWorkspace) listMarkdownFiles(directory string, maxDepth int) (paths []string) {
	names, _ := w.files.ListDirectory(directory) // Most directories have no rules.
	for _, name := range names {
		path := filepath.Join(directory, name)
		if filepath.Ext(name) == ".md" && w.isRegularFile(path) {
			paths = append(paths, path)
		} else if kind, _ := w.readKind(path); kind == workspace.Directory && maxDepth > 0 {
			paths = append(paths, w.listMarkdownFiles(path, maxDepth-1)...)
		}
	}
	return paths
}

func (w confinedWorkspace) isBelowBase(directory string) bool {
	name, inBase := workspace.MakeRelative(w.base, directory)
	return inBase && name != "."
}

func (w confinedWorkspace) isRegularFile(path string) bool {
	kind, _ := w.readKind(path)
	return kind == workspace.File
}
