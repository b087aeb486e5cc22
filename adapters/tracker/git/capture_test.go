package git

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/parecode/parecode/domain/tracker/fix"
	"github.com/parecode/parecode/tests/fakes"
)

// wordsToLines returns file content with one line per word.
func wordsToLines(words string) string { return strings.Join(strings.Fields(words), "\n") + "\n" }

func TestCaptureChangesExcludesAndBacksUpEarlierChanges(t *testing.T) {
	t.Parallel()
	const committed = "a b c d e f g h i j"
	cases := map[string]struct {
		before, after string
		untracked     bool
		// hunks is the patch below its headers.
		hunks        string
		expectBackup bool
	}{
		"near":      {before: "MINE a b c d e f g h i j", after: "MINE a b FIX d e f g h i j", hunks: "@@ -1,6 +1,6 @@| a| b|-c|+FIX| d| e| f|"},
		"adjacent":  {before: "a MINE c d e f g h i j", after: "a MINE FIX d e f g h i j", hunks: "@@ -3 +3 @@|-c|+FIX|", expectBackup: true},
		"dropped":   {before: "a b c d e f g h i j MINE", after: "FIX b c d e f g h i j", hunks: "@@ -1,4 +1,4 @@|-a|+FIX| b| c| d|", expectBackup: true},
		"reverted":  {before: "a b c d e MINE f g h i j", after: committed, expectBackup: true},
		"deleted":   {before: "a b c d e f g MINE h i j", expectBackup: true},
		"untracked": {before: "MINE bug", after: "MINE FIX", untracked: true, hunks: "@@ -2 +2 @@|-bug|+FIX|", expectBackup: true},
	}
	for _, staged := range []bool{false, true} {
		tree := fakes.NewWorktree(t)
		for name, c := range cases {
			if !c.untracked {
				tree.WriteFile(name, wordsToLines(committed))
			}
		}
		tree.CommitAll()
		for name, c := range cases {
			tree.WriteFile(name, wordsToLines(c.before))
			if staged {
				tree.StageFile(name)
			}
		}
		actual := captureChanges(t, tree, func() {
			for name, c := range cases {
				tree.WriteFile(name, wordsToLines(c.after))
				if c.after == "" {
					tree.RemovePath(name)
				}
			}
		})

		assertPaths(t, actual, "adjacent", "deleted", "dropped", "near", "untracked")
		for _, c := range actual.Files {
			_, hunks, _ := strings.Cut(c.Patch, "+++ b/"+c.Path+"\n")
			hunks = strings.ReplaceAll(hunks, "\n", "|")
			if hunks != cases[c.Path].hunks || strings.Contains(c.Patch, "MINE") {
				t.Errorf("staged %t:\n%s", staged, c.Patch)
			}
		}
		backups := map[string]string{}
		for _, file := range actual.OverwrittenFiles {
			backups[file.Path] = file.Content
		}
		for name, c := range cases {
			if content, hasBackup := backups[name]; hasBackup != c.expectBackup || (hasBackup && content != wordsToLines(c.before)) {
				t.Errorf("staged %t: the backup of %s is %q", staged, name, content)
			}
		}
	}
}

func TestCaptureChangesExcludesEarlierChangesFromRename(t *testing.T) {
	t.Parallel()
	tree := fakes.NewWorktree(t)
	body := wordsToLines("first second") + strings.Repeat("more of the same\n", 40)
	tree.WriteFile("old", body)
	tree.CommitAll()
	tree.WriteFile("old", "MINE\n"+body)
	actual := captureChanges(t, tree, func() {
		tree.RemovePath("old")
		tree.WriteFile("new", "MINE\n"+strings.Replace(body, "second", "FIX", 1))
	})
	assertPaths(t, actual, "old>new")
	if patch := joinPatches(actual); strings.Contains(patch, "MINE") || !strings.Contains(patch, "+FIX") {
		t.Error(patch)
	}
}

func TestCaptureChangesKeepsLineEndingsInBackup(t *testing.T) {
	t.Parallel()
	tree := fakes.NewWorktree(t)
	tree.WriteFile(".gitattributes", "*.txt text eol=crlf\n")
	tree.CommitAll()
	tree.WriteFile("a.txt", "mine\r\n")
	actual := captureChanges(t, tree, func() { tree.WriteFile("a.txt", "fixed\r\n") })
	if diff := cmp.Diff([]fix.FileBackup{{Path: "a.txt", Content: "mine\r\n"}}, actual.OverwrittenFiles); diff != "" {
		t.Error(diff)
	}
}

func TestCaptureChangesListsUnwatchedPaths(t *testing.T) {
	t.Parallel()
	tree := fakes.NewWorktree(t)
	for _, name := range []string{"assumed", "skipped", "sparse", "build/out", "module/file"} {
		tree.WriteFile(name, name)
	}
	tree.WriteFile(".gitignore", "build/\n*.log\n")
	tree.RunGit("init", "--quiet", "--template=", "module")
	tree.RunGit("-C", "module", "commit", "--quiet", "--allow-empty", "--message=start")
	tree.CommitAll()
	tree.RunGit("update-index", "--assume-unchanged", "assumed")
	tree.RunGit("update-index", "--skip-worktree", "skipped", "sparse")
	tree.RemovePath("sparse")

	var snapshot fix.PreRunSnapshot
	actual, err := Repository{}.CaptureChanges(t.Context(), fix.Checkout{Root: tree.Root()}, func(s fix.PreRunSnapshot) {
		snapshot = s
		tree.WriteFile("new.log", "made\n")
	})
	tree.RequireNoError(err)
	if diff := cmp.Diff([]string{"build", "assumed", "module", "skipped"}, snapshot.Unwatched) + cmp.Diff([]string{"new.log"}, actual.Ignored); diff != "" {
		t.Error(diff)
	}
	assertPaths(t, actual)
}
