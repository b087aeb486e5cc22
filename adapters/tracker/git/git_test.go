package git

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/tracker/fix"
	"github.com/parecode/parecode/tests/fakes"
)

func readUncommitted(t *testing.T, tree fakes.Worktree) fix.Changes {
	t.Helper()
	changes, err := Repository{}.ReadUncommittedChanges(t.Context(), fix.Checkout{Root: tree.Root()})
	tree.RequireNoError(err)
	return changes
}

func captureChanges(t *testing.T, tree fakes.Worktree, work func()) fix.Changes {
	t.Helper()
	changes, err := Repository{}.CaptureChanges(t.Context(), fix.Checkout{Root: tree.Root()}, func(fix.PreRunSnapshot) { work() })
	tree.RequireNoError(err)
	return changes
}

func assertPaths(t *testing.T, changes fix.Changes, expected ...string) {
	t.Helper()
	var actual []string
	for _, c := range changes.Files {
		actual = append(actual, strings.TrimPrefix(c.OldPath+">"+c.Path, ">"))
	}
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Error(diff)
	}
}

func joinPatches(changes fix.Changes) (all string) {
	for _, c := range changes.Files {
		all += c.Patch
	}
	return all
}

func TestReadUncommittedChangesMatchesGitDiffHEAD(t *testing.T) {
	t.Parallel()
	tree := fakes.NewWorktree(t)
	names := []string{":colon", "binary", "crlf", "dir/file", "file", "link", "mode", "moved", "odd \"na\nme\"", "patch", "é *.txt"}
	for _, name := range names {
		tree.WriteFile(name, "content of "+name+"\n")
	}
	tree.CommitAll()
	for _, name := range []string{":colon", "odd \"na\nme\"", "é *.txt"} {
		tree.WriteFile(name, "no last newline")
	}
	tree.WriteFile("binary", "\x00\x01")
	tree.WriteFile("crlf", "caf\xe9\r\n")
	tree.WriteFile("patch", "diff --git a/x b/x\n"+strings.Repeat("x", 9000)+"\x00:1 M\x00\n")
	for _, name := range []string{"dir", "file", "link"} {
		tree.RemovePath(name)
	}
	tree.WriteFile("file/inside", "untracked\n")
	tree.RequireNoError(errors.Join(os.Symlink("mode", tree.ResolvePath("link")), os.Symlink("file", tree.ResolvePath("dir")), os.Chmod(tree.ResolvePath("mode"), 0o755)))
	tree.RunGit("mv", "moved", "new place")
	tree.WriteFile("promised", "intent to add\n")
	tree.RunGit("add", "--intent-to-add", "promised")

	actual := readUncommitted(t, tree)
	assertPaths(t, actual, ":colon", "binary", "crlf", "dir/file", "file", "link", "mode", "moved>new place", "odd \"na\nme\"", "patch", "promised", "é *.txt")
	if diff := cmp.Diff(tree.RunGit("-c", "core.quotePath=false", "diff", "--binary", "HEAD"), joinPatches(actual)); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]string{"dir", "file/inside"}, actual.Untracked); diff != "" {
		t.Error(diff)
	}
}

func TestRepositoryIgnoresGitConfigAndHooks(t *testing.T) {
	tree := fakes.NewWorktree(t)
	tree.WriteFile("a.txt", "one\n\ntwo\n")
	tree.WriteFile(".gitattributes", "* diff=custom\n")
	tree.CommitAll()
	tree.WriteFile("a.txt", "one\n\nthree\n")
	expected := tree.RunGit("diff", "HEAD")
	tree.RunGit("update-index", "--split-index")

	program := tree.ResolvePath(".git/hooks/post-index-change")
	tree.WriteFile(".git/hooks/post-index-change", "#!/bin/sh\ntouch '"+tree.ResolvePath(".git/ran")+"'\n")
	tree.RequireNoError(os.Chmod(program, 0o755))
	for key, value := range map[string]string{
		"diff.external": program, "diff.custom.command": program, "diff.custom.textconv": program, "core.fsmonitor": program,
		"color.ui": "always", "diff.noprefix": "true", "diff.context": "0", "diff.suppressBlankEmpty": "true",
		"core.splitIndex": "true", "core.autocrlf": "true", "core.safecrlf": "true", "status.showUntrackedFiles": "no",
		"rerere.enabled": "true",
	} {
		tree.RunGit("config", key, value)
	}
	t.Setenv("GIT_DIFF_OPTS", "-u0")
	t.Setenv("GIT_DIR", t.TempDir())

	before := readDirectoryContents(tree, ".git")
	if actual := joinPatches(readUncommitted(t, tree)); actual != expected {
		t.Errorf("got\n%sexpected\n%s", actual, expected)
	}
	assertPaths(t, captureChanges(t, tree, func() {
		tree.WriteFile("a.txt", "one\n\nfour\n")
		tree.WriteFile("b.txt", "new\n")
	}), "a.txt", "b.txt")
	if diff := cmp.Diff(before, readDirectoryContents(tree, ".git")); diff != "" {
		t.Errorf(".git changed:\n%s", diff)
	}
}

func readDirectoryContents(tree fakes.Worktree, directory string) map[string]string {
	all := map[string]string{}
	tree.RequireNoError(fs.WalkDir(os.DirFS(tree.Root()), directory, func(path string, _ fs.DirEntry, err error) error {
		all[path] = tree.ReadFile(path)
		return err
	}))
	return all
}

func TestCaptureChangesExcludesPreviouslyIgnoredFiles(t *testing.T) {
	t.Parallel()
	tree := fakes.NewWorktree(t)
	tree.WriteFile(".gitignore", "*.key\nbuild/\n")
	tree.CommitAll()
	tree.WriteFile("certs/private.key", "secret\n")
	tree.WriteFile("build/out/app", "built\n")
	tree.WriteFile("draft", "mine\n")
	assertPaths(t, captureChanges(t, tree, func() {
		tree.WriteFile(".gitignore", "draft\n")
		tree.WriteFile("certs/load.go", "package certs\n")
	}), ".gitignore", "certs/load.go")
}

func TestCaptureChangesSkipsHugeFilesAndNestedRepositories(t *testing.T) {
	t.Parallel()
	tree := fakes.NewWorktree(t)
	createHugeFile := func(name string) {
		tree.WriteFile(name, "")
		tree.RequireNoError(os.Truncate(tree.ResolvePath(name), text.MaxBytes+1))
	}
	tree.RunGit("init", "--quiet", "nested")
	createHugeFile("old.dump")
	actual := captureChanges(t, tree, func() {
		createHugeFile("new.dump")
		tree.WriteFile("a.txt", "a\n")
	})
	assertPaths(t, actual, "a.txt")
	if diff := cmp.Diff([]string{"new.dump"}, actual.Untracked); diff != "" {
		t.Error(diff)
	}
}

func TestReadUncommittedChangesTreatsHugeFileAsBinary(t *testing.T) {
	t.Parallel()
	tree := fakes.NewWorktree(t)
	tree.WriteFile("dump.sql", "")
	tree.CommitAll()
	tree.WriteFile("dump.sql", strings.Repeat("one row of the table\n", 1<<20))
	if actual := joinPatches(readUncommitted(t, tree)); !strings.HasSuffix(actual, "Binary files a/dump.sql and b/dump.sql differ\n") {
		t.Errorf("got %d bytes", len(actual))
	}
}

func TestReadUncommittedChangesIncludesConflictInLinkedWorktree(t *testing.T) {
	t.Parallel()
	tree := fakes.NewWorktree(t)
	tree.WriteFile("a.txt", "base\n")
	tree.CommitAll()
	tree.RunGit("worktree", "add", "--quiet", "linked")
	blob := strings.TrimSpace(tree.RunGit("rev-parse", "HEAD:a.txt"))
	tree.WriteFile("linked/a.txt", "ours\n")
	tree.RunGit("-C", "linked", "commit", "--quiet", "--all", "--message=ours")
	tree.WriteFile("a.txt", "theirs\n")
	tree.RunGit("commit", "--quiet", "--all", "--message=theirs")
	tree.RunGit("-C", "linked", "read-tree", "-m", "HEAD~", "HEAD", "main")
	if !strings.Contains(tree.RunGit("-C", "linked", "ls-files", "--unmerged"), blob) {
		t.Fatal("there is no conflict")
	}
	tree.WriteFile("linked/a.txt", "both\n")

	checkout, err := Repository{}.FindCheckout(t.Context(), tree.ResolvePath("linked"))
	tree.RequireNoError(err)
	actual, err := Repository{}.ReadUncommittedChanges(t.Context(), checkout)
	if err != nil || !strings.HasSuffix(joinPatches(actual), "-ours\n+both\n") {
		t.Errorf("got %v, %v", actual, err)
	}
}

func TestFindCheckoutReportsMissingGit(t *testing.T) {
	t.Setenv("PATH", filepath.Join(t.TempDir(), "empty"))
	if _, err := (Repository{}).FindCheckout(t.Context(), t.TempDir()); !errors.Is(err, fault.Unavailable) || !strings.Contains(err.Error(), "Install it") {
		t.Errorf("got %v", err)
	}
}

func FuzzParseDiff(f *testing.F) {
	f.Add("")
	f.Add(":100644 100644 a b M\x00a\x00\x00diff --git a/a b/a\n@@\n-x\n")
	f.Add(":100644 100644 a b R100\x00a\x00b\x00:100644 120000 a b T\x00c\x00\x00diff --git 1\ndiff --git 2\ndiff --git 3\n")
	f.Add(":100644 100644 a b M\x00a\x00\x00diff --git 1\ndiff --git 2\n")
	f.Fuzz(func(t *testing.T, output string) {
		changes, err := parseDiff(output)
		if err != nil {
			return
		}
		if !strings.HasSuffix(output, joinPatches(fix.Changes{Files: changes})) {
			t.Errorf("the patches are not the output's: %v", changes)
		}
		for _, c := range changes {
			if !strings.HasPrefix(c.Patch, patchHeader) {
				t.Errorf("%q has no patch", c.Path)
			}
		}
	})
}
