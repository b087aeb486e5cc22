package fakes

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// Worktree is a real git repository with the same setup methods as Repository.
type Worktree struct {
	t    testing.TB
	root string
	env  []string
}

// NewWorktree creates a repository with no commit in a temporary directory.
func NewWorktree(t testing.TB) Worktree {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	w := Worktree{t: t, root: root}
	w.RunGit("init", "--quiet", "--template=", "--initial-branch=main")
	return w
}

// Root returns the root of the working tree.
func (w Worktree) Root() string { return w.root }

// ResolvePath makes a path absolute.
func (w Worktree) ResolvePath(path string) string { return filepath.Join(w.root, path) }

// ReadFile returns a file's content, which is empty if it is missing.
func (w Worktree) ReadFile(path string) string {
	data, _ := os.ReadFile(w.ResolvePath(path))
	return string(data)
}

// WriteFile writes a file, creating its parent directories.
func (w Worktree) WriteFile(path, content string) {
	w.t.Helper()
	w.RequireNoError(os.MkdirAll(filepath.Dir(w.ResolvePath(path)), 0o755))
	w.RequireNoError(os.WriteFile(w.ResolvePath(path), []byte(content), 0o644))
}

// RemovePath deletes a file or a directory tree.
func (w Worktree) RemovePath(path string) { w.RequireNoError(os.RemoveAll(w.ResolvePath(path))) }

// StageFile tracks a file.
func (w Worktree) StageFile(path string) { w.RunGit("add", "--", path) }

// CommitAll commits every file.
func (w Worktree) CommitAll() {
	w.RunGit("add", "--all")
	w.RunGit("commit", "--quiet", "--allow-empty", "--message=work")
}

// CommitFiles adds a commit whose whole tree is files, and returns its ID.
func (w Worktree) CommitFiles(subject string, commitTime time.Time, files map[string]string) string {
	w.RunGit("rm", "-r", "--quiet", "--ignore-unmatch", ".")
	for path, content := range files {
		w.WriteFile(path, content)
	}
	w.RunGit("add", "--all")
	w.env = []string{"GIT_COMMITTER_DATE=" + commitTime.Format(time.RFC3339)}
	w.RunGit("commit", "--quiet", "--message="+subject)
	return strings.TrimSpace(w.RunGit("rev-parse", "HEAD"))
}

// RunGit runs git in Root without the system and user configuration, and returns
// its output.
func (w Worktree) RunGit(args ...string) string {
	w.t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "maintenance.auto=false"}, args...)...)
	cmd.Dir = w.root
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}, w.env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return string(out)
}

// RequireNoError fails the test on an error.
func (w Worktree) RequireNoError(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}
