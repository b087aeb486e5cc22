// Claude is a fake of Claude Code's mcp and plugin commands. Like the real one, it
// rejects settings that are not standard JSON, and reformats every file that it
// writes. A command that contains the value of FAKE_CLAUDE_REFUSES fails.
package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

type object = map[string]any

func main() {
	if err := runCommand(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runCommand(args []string) error {
	if rejectedText := os.Getenv("FAKE_CLAUDE_REFUSES"); rejectedText != "" && strings.Contains(strings.Join(args, " "), rejectedText) {
		return fmt.Errorf("unknown command %q", rejectedText)
	}
	home, _ := os.UserHomeDir()
	directory, _ := os.Getwd()
	directory, _ = filepath.EvalSymlinks(directory)
	config := cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude"))
	state := filepath.Join(home, ".claude.json")
	settings := filepath.Join(config, "settings.json")
	servers := []string{"mcpServers"}
	plugins := filepath.Join(cmp.Or(os.Getenv("CLAUDE_CODE_PLUGIN_CACHE_DIR"), filepath.Join(config, "plugins")), "state.json")
	if i := slices.Index(args, "--scope"); i >= 0 {
		if args[i+1] == "local" {
			servers = []string{"projects", filepath.ToSlash(directory), "mcpServers"}
		}
		args = slices.Delete(args, i, i+2)
	}

	last := args[len(args)-1]
	switch strings.Join(args[:len(args)-1], " ") {
	case "mcp add-json parecode":
		return updateObject(state, servers, func(o object) error {
			if o["parecode"] != nil {
				return errors.New("the server already exists")
			}
			o["parecode"] = json.RawMessage(last)
			return nil
		})
	case "mcp remove":
		return updateObject(state, servers, deleteKey(last))
	case "plugin marketplace add":
		if _, err := os.Stat(filepath.Join(last, ".claude-plugin", "marketplace.json")); err != nil {
			return err
		}
		return errors.Join(updateObject(settings, []string{"extraKnownMarketplaces"}, setKey("parecode", last)), updateObject(plugins, []string{"marketplaces"}, setKey("parecode", last)))
	case "plugin marketplace remove":
		return updateObject(plugins, []string{"marketplaces"}, deleteKey(last))
	case "plugin install":
		return errors.Join(updateObject(settings, []string{"enabledPlugins"}, setKey(last, true)), updateObject(plugins, []string{"installed"}, setKey(last, true)))
	case "plugin uninstall":
		return updateObject(plugins, []string{"installed"}, deleteKey(last))
	case "plugin list":
		record, err := readObject(plugins)
		installed, _ := record["installed"].(object)
		list := []object{}
		for id := range installed {
			list = append(list, object{"id": id})
		}
		return errors.Join(err, json.NewEncoder(os.Stdout).Encode(list))
	}
	return fmt.Errorf("unknown command %q", args)
}

func setKey(key string, value any) func(object) error {
	return func(o object) error {
		o[key] = value
		return nil
	}
}

func deleteKey(key string) func(object) error {
	return func(o object) error {
		if o[key] == nil {
			return fmt.Errorf("%s was not found", key)
		}
		delete(o, key)
		return nil
	}
}

func readObject(path string) (object, error) {
	root := object{}
	raw, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || (err == nil && len(raw) == 0) {
		return root, nil
	}
	if json.Unmarshal(bytes.TrimPrefix(raw, []byte("\ufeff")), &root) != nil {
		return nil, fmt.Errorf("invalid JSON in %s", path)
	}
	return root, nil
}

func updateObject(path string, keys []string, update func(object) error) error {
	root, err := readObject(path)
	if err != nil {
		return err
	}
	o := root
	for _, key := range keys {
		if o[key] == nil {
			o[key] = object{}
		}
		o = o[key].(object)
	}
	if err := update(o); err != nil {
		return err
	}
	raw, err := json.MarshalIndent(root, "", "  ")
	return errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, raw, 0o600))
}
