// Package git reads a working tree's changes with the system's git. It uses a
// temporary index and object store, so it never writes to the repository, and it
// bypasses the repository's diff settings, hooks and file system monitor.
package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/sizelimit"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/tracker/fix"
)

// Repository is a trackerport.Repository.
type Repository struct{}

// FindCheckout implements trackerport.Repository.
func (Repository) FindCheckout(ctx context.Context, directory string) (fix.Checkout, error) {
	output, err := command{directory: directory}.runGit(ctx, "", "rev-parse", "--show-toplevel", "--show-prefix")
	if err != nil && strings.Contains(err.Error(), "not a git repository") {
		err = fault.NotFound.Errorf("%s is not in a git repository, so there is no diff to read. Work in a checkout of the project, or run `git init` and commit.", directory)
	}
	if err != nil {
		return fix.Checkout{}, err
	}
	root, prefix, _ := strings.Cut(strings.TrimSuffix(output, "\n"), "\n")
	return fix.Checkout{Root: filepath.FromSlash(root), Prefix: prefix}, nil
}

// ReadUncommittedChanges implements trackerport.Repository.
func (Repository) ReadUncommittedChanges(ctx context.Context, checkout fix.Checkout) (fix.Changes, error) {
	s, err := newScratchRepository(ctx, checkout)
	if err != nil {
		return fix.Changes{}, err
	}
	defer s.removeTempDirectory()

	head, err := s.resolveHead(ctx)
	if err != nil {
		return fix.Changes{}, err
	}
	if head == "" {
		return fix.Changes{}, fault.NotFound.Errorf("The repository at %s has no commit yet, so there is nothing to compare with. Commit the code as it was before the fix.", checkout.Root)
	}
	// The listing and the diff each scan the whole tree, so they run concurrently.
	// The listing uses the real index, read-only.
	var untracked string
	var listErr error
	var listing sync.WaitGroup
	listing.Go(func() {
		untracked, listErr = command{directory: checkout.Root}.runGit(ctx, "", "ls-files", "-z", "--others", "--exclude-standard", "--", cmp.Or(checkout.Prefix, "."))
	})
	var files []fix.Change
	if _, err = s.runGit(ctx, "", "add", "--update"); err == nil {
		files, err = s.readDiff(ctx, "diff-index", "--cached", head)
	}
	listing.Wait()
	return fix.Changes{Files: files, Untracked: splitOnNUL(untracked)}, cmp.Or(err, listErr)
}

// command is the working directory and extra environment for running git.
type command struct {
	directory string
	env       []string
	// maxOutputBytes defaults to text.MaxBytes.
	maxOutputBytes int
}

// configOverrides stop git from running the repository's programs, writing a
// shared index file, rejecting mixed line endings, and diffing huge files.
var configOverrides = []string{
	"-c", "core.hooksPath=" + os.DevNull,
	"-c", "core.fsmonitor=false",
	"-c", "core.splitIndex=false",
	"-c", "core.safecrlf=false",
	"-c", "core.bigFileThreshold=16m",
	"-c", "core.quotePath=false",
	"-c", "diff.suppressBlankEmpty=false",
}

// ignoredEnvVars would redirect git to another repository or change its output.
// Git sets some of them when it runs parsemend from a hook.
var ignoredEnvVars = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY",
	"GIT_DIFF_OPTS", "GIT_GLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
}

func (c command) runGit(ctx context.Context, stdin string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", slices.Concat(configOverrides, args)...)
	cmd.Dir = c.directory
	inherited := slices.DeleteFunc(cmd.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(ignoredEnvVars, name)
	})
	cmd.Env = slices.Concat(inherited, c.env, []string{"LC_ALL=C", "GIT_LITERAL_PATHSPECS=1"})
	cmd.Stdin = strings.NewReader(stdin)
	var output strings.Builder
	// A failed write closes the pipe, which terminates git.
	stdout := sizelimit.NewWriter(&output, "The output of git", cmp.Or(c.maxOutputBytes, text.MaxBytes))
	var stderr bytes.Buffer
	cmd.Stdout = stdout
	cmd.Stderr = &stderr

	switch err := cmd.Run(); {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case errors.Is(err, exec.ErrNotFound):
		return "", fault.Unavailable.Errorf("git is not on the PATH. Install it, and try again.")
	case stdout.IsExceeded():
		return "", fault.TooLarge.Errorf("The changes in %s exceed %d MiB. Commit, ignore or stash what is not part of the fix.", c.directory, text.MaxBytes>>20)
	case err != nil:
		return "", fault.Unavailable.Errorf("git %s failed in %s: %s", args[0], c.directory, cmp.Or(strings.TrimSpace(stderr.String()), err.Error()))
	}
	return output.String(), nil
}
