package contract_test

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/parecode/parecode/adapters/tracker/git"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/fix"
	"github.com/parecode/parecode/ports/tracker/trackerport"
	"github.com/parecode/parecode/tests/fakes"
)

type workingTree interface {
	Root() string
	WriteFile(path, content string)
	RemovePath(path string)
	StageFile(path string)
	CommitAll()
}

func TestRepository(t *testing.T) {
	t.Run("fake", func(t *testing.T) {
		runRepositoryContract(t, func(*testing.T) (trackerport.Repository, workingTree) {
			r := fakes.NewRepository("/project")
			return r, r
		})
	})
	t.Run("git", func(t *testing.T) {
		runRepositoryContract(t, func(t *testing.T) (trackerport.Repository, workingTree) {
			return git.Repository{}, fakes.NewWorktree(t)
		})
	})
}

func runRepositoryContract(t *testing.T, open func(*testing.T) (trackerport.Repository, workingTree)) {
	t.Run("locates a directory in its checkout", func(t *testing.T) {
		repository, tree := open(t)
		tree.WriteFile("web/app/a.txt", "a\n")
		actual, err := repository.FindCheckout(t.Context(), filepath.Join(tree.Root(), "web/app"))
		if expected := (fix.Checkout{Root: tree.Root(), Prefix: "web/app/"}); actual != expected || err != nil {
			t.Errorf("got %v, %v; expected %v", actual, err, expected)
		}
		if _, err := repository.FindCheckout(t.Context(), t.TempDir()); !errors.Is(err, fault.NotFound) {
			t.Errorf("outside a repository: %v", err)
		}
	})

	t.Run("needs a commit to compare with", func(t *testing.T) {
		repository, tree := open(t)
		tree.WriteFile("a.txt", "a\n")
		tree.StageFile("a.txt")
		if _, err := repository.ReadUncommittedChanges(t.Context(), fix.Checkout{Root: tree.Root()}); !errors.Is(err, fault.NotFound) {
			t.Errorf("got %v", err)
		}
	})

	t.Run("reports staged and unstaged changes, and the directory's untracked files", func(t *testing.T) {
		repository, tree := open(t)
		for _, name := range []string{"edited", "gone", "same"} {
			tree.WriteFile("web/"+name, name+"\n")
		}
		tree.CommitAll()
		tree.WriteFile("web/edited", "staged\n")
		tree.StageFile("web/edited")
		tree.WriteFile("web/edited", "unstaged\n")
		tree.WriteFile("web/same", "same\n")
		tree.RemovePath("web/gone")
		tree.WriteFile("web/new", "new\n")
		tree.StageFile("web/new")
		tree.WriteFile("web/notes/todo", "todo\n")
		tree.WriteFile("elsewhere", "x\n")

		actual, err := repository.ReadUncommittedChanges(t.Context(), fix.Checkout{Root: tree.Root(), Prefix: "web/"})
		if err != nil {
			t.Fatal(err)
		}
		assertChanges(t, actual, "web/edited -edited +unstaged", "deleted web/gone -gone", "web/new +new")
		if diff := cmp.Diff([]string{"web/notes/todo"}, actual.Untracked); diff != "" {
			t.Error(diff)
		}
	})

	t.Run("captures only the changes made by work, even if cancelled", func(t *testing.T) {
		repository, tree := open(t)
		tree.WriteFile("shared", "committed\n")
		tree.WriteFile("mine", "committed\n")
		tree.CommitAll()
		tree.WriteFile("shared", "earlier\n")
		tree.WriteFile("mine", "earlier\n")
		tree.WriteFile("draft", "draft\n")
		tree.WriteFile("untouched", "draft\n")

		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		actual, err := repository.CaptureChanges(ctx, fix.Checkout{Root: tree.Root()}, func(fix.PreRunSnapshot) {
			tree.WriteFile("shared", "fixed\n")
			tree.WriteFile("draft", "final\n")
			tree.WriteFile("made/file", "made\n")
			cancel()
		})
		if err != nil {
			t.Fatal(err)
		}
		assertChanges(t, actual, "draft -draft +final", "made/file +made", "shared -earlier +fixed")
		if diff := cmp.Diff([]fix.FileBackup{{Path: "draft", Content: "draft\n"}, {Path: "shared", Content: "earlier\n"}}, actual.OverwrittenFiles); diff != "" {
			t.Error(diff)
		}
	})

	t.Run("captures changes without a commit", func(t *testing.T) {
		repository, tree := open(t)
		tree.WriteFile("a", "one\n")
		actual, err := repository.CaptureChanges(t.Context(), fix.Checkout{Root: tree.Root()}, func(fix.PreRunSnapshot) { tree.WriteFile("a", "two\n") })
		if err != nil {
			t.Fatal(err)
		}
		assertChanges(t, actual, "a -one +two")
	})
}

// assertChanges compares each change's path and hunk lines with expected.
func assertChanges(t *testing.T, changes fix.Changes, expected ...string) {
	t.Helper()
	var actual []string
	for _, c := range changes.Files {
		label := c.Path
		if c.Deleted {
			label = "deleted " + label
		}
		_, hunks, _ := strings.Cut(c.Patch, "\n@@")
		actual = append(actual, strings.Join(append([]string{label}, strings.Split(strings.TrimSuffix(hunks, "\n"), "\n")[1:]...), " "))
	}
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Error(diff)
	}
}
