package install

import (
	"slices"
	"strconv"

	"github.com/parecode/parecode/domain/client/settings"
	"github.com/parecode/parecode/domain/common/tool"
)

// ServerEntry is the entry that registers the MCP server with a client.
type ServerEntry interface {
	Entry
	// ParseServer returns false if content registers no server under Name.
	ParseServer(content []byte) (Server, bool, error)
}

type claudeServerEntry struct{ jsonEntry }

// NewClaudeServerEntry returns the registration in .mcp.json or .claude.json. In
// the latter, a non-empty project directory selects the local scope. An existing
// entry keeps its other keys, and any arguments after "mcp".
func NewClaudeServerEntry(program, project string) ServerEntry {
	name := "server"
	insertPath := settings.Path{"mcpServers", Name}
	if project != "" {
		name = "server for " + project
		insertPath = settings.Path{"projects", project}.Join(insertPath...)
	}
	e := newMemberEntry(name, insertPath, `{"type":"stdio","command":`+settings.QuoteString(program)+`,"args":`+serverArgs+`}`)
	replace := e.update
	e.update = func(document *settings.JSON, path settings.Path) error {
		found, ok := settings.DecodeValue[Server](document, path)
		if !ok || found.Command == "" {
			return replace(document, path)
		}
		if !found.HasParecodeArgs() {
			if err := document.SetValue(path.Join("args"), serverArgs); err != nil {
				return err
			}
		}
		return document.SetValue(path.Join("command"), settings.QuoteString(program))
	}
	e.getDeletePath = func(document *settings.JSON, path settings.Path) settings.Path {
		if found, _ := settings.DecodeValue[Server](document, path); !found.HasParecodeArgs() {
			return nil
		}
		return path
	}
	return claudeServerEntry{e}
}

func (e claudeServerEntry) ParseServer(content []byte) (Server, bool, error) {
	document, err := settings.ParseJSON(content)
	if err != nil {
		return Server{}, false, err
	}
	server, _ := settings.DecodeValue[Server](document, e.insertPath)
	return server, e.find(document) != nil, nil
}

// serverRule is the permission rule that matches all of the server's tools.
const serverRule = "mcp__" + Name

func formatToolRule(name string) string { return serverRule + "__" + name }

// NewApprovalEntries returns the permission rules that let the two read-only tools
// run without a prompt.
func NewApprovalEntries() []Entry {
	return []Entry{newApprovalEntry(tool.Search), newApprovalEntry(tool.Expand)}
}

func newApprovalEntry(name string) Entry {
	rules := settings.Path{"permissions", "allow"}
	rule := formatToolRule(name)
	e := newMemberEntry("approval of "+name, rules.Join(settings.AppendSegment), settings.QuoteString(rule))
	e.find = func(document *settings.JSON) settings.Path {
		found, _ := settings.DecodeValue[[]string](document, rules)
		if i := slices.Index(found, rule); i >= 0 {
			return rules.Join(strconv.Itoa(i))
		}
		return nil
	}
	return e
}

// NewPluginEnabledEntry returns the key that enables the plugin.
func NewPluginEnabledEntry() Entry {
	return newMemberEntry("plugin", settings.Path{"enabledPlugins", PluginID}, "true")
}

// NewPluginEntries returns the two keys that "claude plugin" writes for the
// marketplace directory.
func NewPluginEntries(marketplace string) []Entry {
	source := `{"source":{"source":"directory","path":` + settings.QuoteString(marketplace) + `}}`
	return []Entry{newMemberEntry("plugin's marketplace", settings.Path{"extraKnownMarketplaces", Name}, source), NewPluginEnabledEntry()}
}
