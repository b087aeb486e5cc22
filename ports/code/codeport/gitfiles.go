package codeport

import (
	"io/fs"
	"path/filepath"

	"github.com/parecode/parecode/domain/code/gitindex"
	"github.com/parecode/parecode/domain/code/workspace"
)

// FileReader is the part of commonport.Files that reading git's files requires.
type FileReader interface {
	Stat(path string) (fs.FileInfo, error)
	ReadFile(path string) ([]byte, error)
}

// FindGitRoot returns the nearest of directory and its ancestors that contains
// a .git entry. directory must be clean and absolute. It does not run git.
func FindGitRoot(files FileReader, directory string) (root string, found bool) {
	for ancestor := range workspace.WalkAncestors(directory) {
		if IsGitRoot(files, ancestor) {
			return ancestor, true
		}
	}
	return "", false
}

// IsGitRoot reports whether directory contains a .git entry.
func IsGitRoot(files FileReader, directory string) bool {
	_, err := files.Stat(filepath.Join(directory, ".git"))
	return err == nil
}

// IsNestedWorktree reports whether the checkout at root is a linked worktree
// inside another checkout. A bare repository is not a checkout.
func IsNestedWorktree(files FileReader, root string) bool {
	outerRoot, found := FindGitRoot(files, filepath.Dir(root))
	if !found || filepath.Base(filepath.Dir(findGitDirectory(files, root))) != "worktrees" {
		return false
	}
	_, err := files.Stat(FindGitIndexPath(files, outerRoot))
	return err == nil
}

// FindGitIndexPath returns the file whose version validates the result of ReadGitIndex.
func FindGitIndexPath(files FileReader, root string) string {
	return filepath.Join(findGitDirectory(files, root), "index")
}

// ReadGitIndex returns the paths that the checkout at root tracks. It returns
// fs.ErrNotExist if there is no index, as in a new repository.
func ReadGitIndex(files FileReader, root string) ([]gitindex.Entry, error) {
	gitDirectory := findGitDirectory(files, root)
	hashSize := gitindex.GetHashSize(readOptionalFile(files, filepath.Join(findGitCommonDirectory(files, root), "config")))
	readIndex := func(name string) (gitindex.Index, error) {
		content, err := files.ReadFile(filepath.Join(gitDirectory, name))
		if err != nil {
			return gitindex.Index{}, err
		}
		return gitindex.Parse(content, hashSize)
	}
	index, err := readIndex("index")
	if err != nil || index.SharedFileName == "" {
		return index.Entries, err
	}
	shared, err := readIndex(index.SharedFileName)
	return index.MergeShared(shared), err
}

// findGitDirectory returns the metadata directory of the checkout at root.
func findGitDirectory(files FileReader, root string) string {
	gitPath := filepath.Join(root, ".git")
	if link := readOptionalFile(files, gitPath); link != nil {
		return workspace.ParseGitLink(gitPath, link)
	}
	return gitPath
}

// findGitCommonDirectory returns the metadata directory that the checkout at root
// shares with its worktrees.
func findGitCommonDirectory(files FileReader, root string) string {
	gitDirectory := findGitDirectory(files, root)
	commonDirPath := filepath.Join(gitDirectory, "commondir")
	if content := readOptionalFile(files, commonDirPath); content != nil {
		return workspace.ParseGitLink(commonDirPath, content)
	}
	return gitDirectory
}
