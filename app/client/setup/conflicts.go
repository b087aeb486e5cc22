package setup

import (
	"path/filepath"

	"github.com/parecode/parecode/domain/client/install"
)

// findConfigConflicts returns a finding for each setting that disables t's server,
// hook or approvals.
func (s Setup) findConfigConflicts(t target, repository string) []install.Finding {
	conflicts := install.ConfigConflicts{Scope: t.scope, ProjectDirectories: []string{filepath.ToSlash(s.Paths.WorkingDirectory), filepath.ToSlash(repository)}}
	readConfig := func(path string) install.ConfigFile {
		content, _, err := s.readOptionalFile(path)
		if err != nil {
			conflicts.AddFinding(install.Problem, "make it a file that you can read", "settings: cannot use %s: %v", path, err)
		}
		return install.ConfigFile{Path: path, Content: content}
	}
	if t.client == install.Codex {
		conflicts.CheckCodexConfig(readConfig(s.Paths.CodexConfig), readConfig(t.serverFile))
		return conflicts.Findings
	}
	if t.scope == install.ScopeProject {
		conflicts.CheckProjectServers(readConfig(t.serverFile))
	}
	registration, _, _ := s.readOptionalFile(t.serverFile)
	server, registered, _ := t.server.ParseServer(registration)
	conflicts.Server = server
	if !registered {
		conflicts.Server = install.Server{Command: t.program, Args: []string{"mcp"}}
	}
	var files []install.ConfigFile
	dropIns, _ := s.Files.ListDirectory(s.Paths.Claude.GetDropInDirectory()) // the probe's search reports an unreadable directory
	for _, path := range s.Paths.Claude.ListManagedFiles(dropIns) {
		managed := readConfig(path)
		managed.IsManaged = true
		files = append(files, managed)
	}
	for _, scope := range s.listTargets(install.Claude, repository) {
		files = append(files, readConfig(scope.settingsFile))
	}
	conflicts.CheckSettings(files)
	if path := s.Paths.Claude.GetManagedServersPath(); s.pathExists(path) {
		conflicts.CheckManagedServers(readConfig(path))
	}
	conflicts.CheckClaudeState(readConfig(s.Paths.Claude.StateFile))
	return conflicts.Findings
}
