package codeport

import (
	"path/filepath"

	"github.com/parecode/parecode/domain/code/ignore"
	"github.com/parecode/parecode/domain/code/workspace"
)

// ReadGlobalIgnorePath returns the path of the user's global ignore file,
// according to git's configuration. configHome is the XDG configuration directory.
func ReadGlobalIgnorePath(files FileReader, home, configHome string) string {
	var gitConfigs [][]byte
	for _, path := range ignore.ListGitConfigPaths(home, configHome) {
		gitConfigs = append(gitConfigs, readOptionalFile(files, path))
	}
	return ignore.ResolveGlobalPath(home, configHome, gitConfigs)
}

// ReadIgnoreRules reads the ignore files of directory, of its ancestors and at
// globalPath, and returns the rules for a search of directory. isExplicit is
// ignore.SearchRoot.IsExplicit. An unreadable file contributes no rules.
func ReadIgnoreRules(files FileReader, directory, globalPath string, isExplicit bool) *ignore.Rules {
	var directories []ignore.Directory
	for path := range workspace.WalkAncestors(directory) {
		directories = append(directories, ReadIgnoreFiles(files, path, func(string) bool { return true }))
	}
	return ignore.NewRules(ignore.SearchRoot{
		Directory: directories[0], Ancestors: directories[1:], IsExplicit: isExplicit,
		GlobalPath: globalPath, GlobalContent: readOptionalFile(files, globalPath),
	})
}

// ReadIgnoreFiles reads the ignore files that are relative to the directory at
// path. It makes no system call for an entry name that mayExist rejects.
func ReadIgnoreFiles(files FileReader, path string, mayExist func(name string) bool) ignore.Directory {
	directory := ignore.Directory{Path: path, IsGitRoot: mayExist(".git") && IsGitRoot(files, path)}
	addFile := func(kind ignore.Kind, filePath string) {
		if content := readOptionalFile(files, filePath); content != nil {
			directory.Files = append(directory.Files, ignore.File{Kind: kind, Content: content})
		}
	}
	if directory.IsGitRoot {
		addFile(ignore.GitExclude, filepath.Join(findGitCommonDirectory(files, path), "info", "exclude"))
	}
	for kind, name := range ignore.FileNames {
		if mayExist(name) {
			addFile(kind, filepath.Join(path, name))
		}
	}
	return directory
}

// readOptionalFile returns nil if path is relative or cannot be read.
func readOptionalFile(files FileReader, path string) []byte {
	if !filepath.IsAbs(path) {
		return nil
	}
	content, _ := files.ReadFile(path)
	return content
}
