package journal

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/ports/code/codeport"
)

// This file locks checkouts. The lock is a flock on the checkout's own directory,
// so it creates no file and does not depend on the home directory.

// checkout is the directory tree that one lock covers.
type checkout struct {
	root string
	// isGit is false for a directory outside any repository. Another such checkout
	// may contain it.
	isGit bool
}

// findCheckout returns the git checkout that contains directory, or else directory.
func findCheckout(files *fileSystem, directory string) checkout {
	if root, found := codeport.FindGitRoot(files, directory); found {
		return checkout{root: root, isGit: true}
	}
	return checkout{root: directory}
}

// errScopeExtended means that a transaction must restart with more locks.
var errScopeExtended = errors.New("the transaction has a path in a checkout that is not locked")

// lockScope is the checkouts that a transaction locks. The first is its workspace's.
type lockScope struct {
	files     *fileSystem
	checkouts []checkout
	// coveredDirectories caches the directories that are known to be in checkouts.
	coveredDirectories map[string]bool
}

func newLockScope(files *fileSystem, workspace string) *lockScope {
	return &lockScope{files: files, checkouts: []checkout{findCheckout(files, workspace)}, coveredDirectories: map[string]bool{workspace: true}}
}

// includePaths adds the checkouts of the files at paths to s. It returns
// errScopeExtended if s lacked any.
func (s *lockScope) includePaths(paths ...string) (err error) {
	for _, path := range paths {
		directory := filepath.Dir(path)
		if s.coveredDirectories[directory] {
			continue
		}
		s.coveredDirectories[directory] = true
		if found := findCheckout(s.files, s.findExistingAncestor(directory)); !s.containsCheckout(found) {
			s.checkouts = append(s.checkouts, found)
			err = errScopeExtended
		}
	}
	return err
}

func (s *lockScope) findExistingAncestor(directory string) string {
	for ancestor := range workspace.WalkAncestors(directory) {
		if info, err := s.files.Stat(ancestor); err == nil && info.IsDir() {
			return ancestor
		}
	}
	return directory
}

func (s *lockScope) containsCheckout(other checkout) bool {
	return slices.ContainsFunc(s.checkouts, func(locked checkout) bool {
		return locked == other || (!other.isGit && encodedPath(other.root).isUnder(locked.root))
	})
}

// lockCheckouts locks the root of each checkout in scope exclusively. Outside git
// it also takes a shared lock on each ancestor, so that a workspace excludes its
// subdirectories but not its siblings.
func (r *Registry) lockCheckouts(ctx context.Context, scope *lockScope) (release func(), err error) {
	locks := map[string]*lock{}
	for _, locked := range scope.checkouts {
		if !locked.isGit {
			for ancestor := range workspace.WalkAncestors(locked.root) {
				locks[ancestor] = newDirectoryLock(ancestor, sharedLock)
			}
		}
	}
	for _, locked := range scope.checkouts {
		locks[locked.root] = r.directoryLocks.loadOrStore(locked.root, newDirectoryLock(locked.root, exclusiveLock))
	}
	var releases []func()
	releaseAll := func() {
		for _, release := range releases {
			release()
		}
	}
	for _, directory := range slices.Sorted(maps.Keys(locks)) {
		// Windows and NFS cannot lock a directory, nor can a user who may not read
		// it. Only the journal's own lock applies there.
		release, err := locks[directory].acquire(ctx)
		if err == nil {
			releases = append(releases, release)
		} else if errors.Is(err, errLockTimeout) || ctx.Err() != nil {
			releaseAll()
			return nil, err
		}
	}
	return releaseAll, nil
}
