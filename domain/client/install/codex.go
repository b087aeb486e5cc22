package install

import (
	"errors"

	"github.com/parecode/parecode/domain/client/settings"
)

type codexServerEntry struct {
	program string
	table   settings.Path
}

// NewCodexServerEntry returns the registration in Codex's config.toml. An existing
// entry keeps its other keys, and any arguments after "mcp".
func NewCodexServerEntry(program string) ServerEntry {
	return codexServerEntry{program, settings.Path{"mcp_servers", Name}}
}

func (codexServerEntry) Name() string { return "server" }

func (e codexServerEntry) ParseServer(content []byte) (Server, bool, error) {
	_, server, err := e.parseConfig(content)
	if server == nil {
		return Server{}, false, err
	}
	return *server, true, nil
}

func (e codexServerEntry) parseConfig(content []byte) (*settings.TOML, *Server, error) {
	document, err := settings.ParseTOML(content)
	if err != nil {
		return nil, nil, err
	}
	config, err := settings.DecodeTOML[struct {
		Servers struct {
			Parecode *Server `toml:"parecode"`
		} `toml:"mcp_servers"`
	}](document)
	return document, config.Servers.Parecode, err
}

func (e codexServerEntry) ExtractText(content []byte) (string, error) {
	document, err := settings.ParseTOML(content)
	if err != nil {
		return "", err
	}
	entryText, _ := document.GetText(e.table)
	return entryText, nil
}

func (e codexServerEntry) AddTo(content []byte, previous PreviousState) ([]byte, error) {
	document, found, err := e.parseConfig(content)
	if err != nil {
		return nil, err
	}
	entryText, _ := document.GetText(e.table)
	previous.recordEntry(e.Name(), entryText)
	if found != nil && found.Command == "" {
		return nil, errors.New(e.table.String() + " has no command key")
	}
	if found == nil || found.Command != e.program {
		err = document.SetValue(e.table, "command", settings.QuoteString(e.program))
	}
	if err == nil && (found == nil || !found.HasParecodeArgs()) {
		err = document.SetValue(e.table, "args", serverArgs)
	}
	return document.Bytes(), err
}

func (e codexServerEntry) RevertIn(content []byte, previous PreviousState) ([]byte, error) {
	document, found, err := e.parseConfig(content)
	if err != nil {
		return nil, err
	}
	switch replaced := previous.popEntry(e.Name()); {
	case found == nil:
	case replaced != "":
		err = document.SetText(e.table, replaced)
	case found.HasParecodeArgs():
		if _, isTable := document.GetText(e.table); !isTable {
			return nil, errors.New(e.table.String() + " has no [table] header, so delete it by hand")
		}
		err = document.DeleteTable(e.table)
	}
	return document.Bytes(), err
}
