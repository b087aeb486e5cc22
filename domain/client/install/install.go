// Package install defines the entries that parecode adds to a client's settings,
// and how they are detected and reverted.
package install

import "github.com/parecode/parecode/domain/common/fault"

// The identifiers under which clients register parecode.
const (
	// Name is the name of the program, the MCP server and the marketplace.
	Name     = "parecode"
	PluginID = "parecode-explore@" + Name
)

// SessionStartPrompt is the output of the SessionStart hook. It is added to every
// session, so it is limited to 150 tokens.
const SessionStartPrompt = `Turns and lines read are the cost: aim for 3 turns and under 150 lines of replies in all, searches included. Use the Parecode tools, not grep, cat, sed or Read.
- First, only ParecodeSearch, with expand, for a few narrow patterns. Act on that if you can. Else ParecodeExpand just what is missing, in ranges under 40 lines.
- To rename, move or change parameters, ParecodeEdit #Type.name at once: it resolves references (Go by type), and rejects rather than guesses.
- Send all edits in one call, with short oldStrings, and any check in the same turn. The receipt is exact: no diff or search after it.
`

// Client is a coding agent that parecode can be registered with.
type Client string

// The clients.
const (
	Claude Client = "claude"
	Codex  Client = "codex"
)

// Scope selects the users and projects that a configuration applies to.
type Scope string

// The scopes.
const (
	// ScopeUser is one person, in every project.
	ScopeUser Scope = "user"
	// ScopeProject is everyone in one project, through files that are committed.
	ScopeProject Scope = "project"
	// ScopeLocal is one person in one project.
	ScopeLocal Scope = "local"
)

// Request is the options of one run of init.
type Request struct {
	Client Client
	Scope  Scope
	// Print selects a dry run, which prints the plan.
	Print                            bool
	NoHook, NoPlugin, WithPlugin     bool
	Remove, RemoveHook, RemovePlugin bool
}

// IsRemoval reports whether any of the removal flags is set.
func (r Request) IsRemoval() bool { return r.Remove || r.RemoveHook || r.RemovePlugin }

// Validate returns fault.Invalid for flags that conflict with each other or with
// Client.
func (r Request) Validate() error {
	switch {
	case r.NoPlugin && r.WithPlugin:
		return fault.Invalid.Errorf("--no-plugin contradicts --with-plugin. Give one of them.")
	case r.IsRemoval() && (r.NoHook || r.NoPlugin || r.WithPlugin):
		return fault.Invalid.Errorf("--no-hook, --no-plugin and --with-plugin choose what is installed, and cannot go with a removal. Use --remove, --remove-hook or --remove-plugin alone.")
	case r.Client == Codex && (r.WithPlugin || r.RemoveHook || r.RemovePlugin):
		return fault.Invalid.Errorf("The hook and the plugin are for Claude Code. With --client codex there is only the server, which --remove takes out.")
	case r.Client == Codex && r.Scope == ScopeLocal:
		return fault.Invalid.Errorf("Codex has no local scope. Use --scope user or --scope project.")
	}
	return nil
}

// FormatInitCommand returns the command line that sets up client in scope.
func FormatInitCommand(program string, client Client, scope Scope) string {
	command := FormatCommandLine(program, "init")
	if client != Claude {
		command += " --client " + string(client)
	}
	if scope != ScopeUser {
		command += " --scope " + string(scope)
	}
	return command
}
