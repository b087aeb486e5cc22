package lsp

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/ports/code/codeport"
)

// Server describes a language server.
type Server struct {
	Language symbol.Language
	Program  string
	Args     []string
	// HasImplementations is set if it answers textDocument/implementation.
	HasImplementations bool
	// NewSettings returns the options for the binary at realPath, or false if it
	// cannot run without loading code from an untrusted workspace. It may be nil.
	NewSettings func(realPath string, isTrusted bool) (json.RawMessage, bool)
}

// Servers lists the supported servers, the preferred one of each language first.
// A tsc older than version 7 exits at once, which selects the next.
var Servers = []Server{
	{Language: symbol.JavaScript, Program: "tsc", Args: []string{"--lsp", "--stdio"}, HasImplementations: true, NewSettings: newTypeScriptSettings},
	{Language: symbol.JavaScript, Program: "typescript-language-server", Args: []string{"--stdio"}, HasImplementations: true, NewSettings: newTsserverSettings},
	{Language: symbol.Python, Program: "ty", Args: []string{"server"}},
	{Language: symbol.Python, Program: "pyright-langserver", Args: []string{"--stdio"}},
}

// projectBinDirectories are searched first in a trusted workspace.
var projectBinDirectories = []string{"node_modules/.bin", ".venv/bin", ".venv/Scripts"}

func newTypeScriptSettings(string, bool) (json.RawMessage, bool) {
	return json.RawMessage(`{"disableAutomaticTypeAcquisition":true,"tsserver":{"automaticTypeAcquisition":{"enabled":false}}}`), true
}

// newTsserverSettings names the TypeScript that is installed beside the server.
// By default it would load the workspace's.
func newTsserverSettings(realPath string, isTrusted bool) (json.RawMessage, bool) {
	// The syntax server answers from one file while the project loads.
	tsserver := object{"useSyntaxServer": "never"}
	for directory := range workspace.WalkAncestors(filepath.Dir(realPath)) {
		path := filepath.Join(directory, "typescript", "lib", "tsserver.js")
		if _, err := os.Stat(path); err == nil && filepath.Base(directory) == "node_modules" {
			tsserver["path"] = path
			break
		}
	}
	return encodeJSON(object{"disableAutomaticTypingAcquisition": true, "tsserver": tsserver}), isTrusted || tsserver["path"] != nil
}

// isProjectPath reports whether path is, or links to, something in the workspace
// or in its repository.
func isProjectPath(ws codeport.Workspace, path string) bool {
	realPath, _ := filepath.EvalSymlinks(path) // A missing path is checked as written.
	root := ws.BaseDirectory()
	home, _ := os.UserHomeDir()
	for ancestor := range workspace.WalkAncestors(root) {
		if _, err := os.Stat(filepath.Join(ancestor, ".git")); err == nil && ancestor != home {
			root = ancestor
			break
		}
	}
	return slices.ContainsFunc([]string{path, realPath}, func(path string) bool {
		_, isInside := workspace.MakeRelative(root, path)
		return isInside
	})
}

// listSearchPath returns the directories of PATH that are outside the project.
func listSearchPath(ws codeport.Workspace) []string {
	return slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(directory string) bool {
		return !filepath.IsAbs(directory) || isProjectPath(ws, directory)
	})
}

// findPrograms returns the binaries of s that may run for ws, in order of preference.
func (s Server) findPrograms(ws codeport.Workspace) []string {
	directories := listSearchPath(ws)
	isTrusted := ws.IsTrusted()
	if isTrusted {
		directories = nil
		for _, directory := range projectBinDirectories {
			directories = append(directories, filepath.Join(ws.BaseDirectory(), directory))
		}
		directories = append(directories, filepath.SplitList(os.Getenv("PATH"))...)
	}
	var programs []string
	for _, directory := range directories {
		program, err := exec.LookPath(filepath.Join(directory, s.Program))
		if err == nil && filepath.IsAbs(program) && !slices.Contains(programs, program) && (isTrusted || !isProjectPath(ws, program)) {
			programs = append(programs, program)
		}
	}
	return programs
}

// startProgram returns nil if program may not run, or does not start.
func (s Server) startProgram(ctx context.Context, ws codeport.Workspace, program string) *Connection {
	settings := json.RawMessage("{}")
	if s.NewSettings != nil {
		realPath, _ := filepath.EvalSymlinks(program) // A broken link fails to start.
		var mayRun bool
		settings, mayRun = s.NewSettings(realPath, ws.IsTrusted())
		if !mayRun {
			return nil
		}
	}
	command := exec.Command(program, s.Args...)
	// Interpreters and version managers load code from the working directory and
	// from PATH, so neither is the project's.
	command.Dir = filepath.Dir(program)
	searchPath := strings.Join(listSearchPath(ws), string(filepath.ListSeparator))
	command.Env = append(os.Environ(), "PATH="+searchPath, "PYTHONPATH=", "NODE_OPTIONS=", "npm_config_offline=true")
	connection, err := Connect(ctx, command, ws.BaseDirectory(), settings)
	if err != nil {
		return nil
	}
	return connection
}
