package fakes

import (
	"path/filepath"
	"regexp"

	"github.com/spf13/afero"

	"github.com/parecode/parecode/adapters/code/walker"
	"github.com/parecode/parecode/adapters/common/disk"
	"github.com/parecode/parecode/app/code/searchfiles"
	"github.com/parecode/parecode/ports/code/codeport"
)

// NewProject writes files to an in-memory filesystem, and returns their workspace and
// a search service for it.
func NewProject(files map[string]string) (codeport.Workspace, searchfiles.Service) {
	const base = "/project"
	memory := afero.NewMemMapFs()
	_ = memory.MkdirAll(base, 0o755) // MemMapFs does not fail.
	for name, content := range files {
		_ = afero.WriteFile(memory, filepath.Join(base, name), []byte(content), 0o644)
	}
	return OpenWorkspace(disk.New(memory), base), searchfiles.Service{Files: disk.New(memory), Searcher: walker.New(memory, disk.New(memory))}
}

// StripTokenEstimate drops the " ~123t" from a reply's first line.
func StripTokenEstimate(reply string) string {
	return regexp.MustCompile(`\A(.*) ~\d+t`).ReplaceAllString(reply, "$1")
}
