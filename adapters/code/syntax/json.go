package syntax

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// Lowercase paths of the JSON files that may contain comments and trailing commas.
var (
	jsoncDirectories = []string{"/.vscode/", "/.devcontainer/", "/.zed/", "/.theia/", "/code/user/", "/tsconfig/", "/tsconfigs/"}
	jsoncFileNames   = []string{
		"*.jsonc", "*.code-workspace", "*.code-snippets", "*tsconfig*.json", "jsconfig*.json", "*devcontainer*.json",
		".*rc.json", ".babelrc", ".jshintrc", ".swcrc", "babel.config.json", "tslint.json", "typedoc.json", "tsdoc.json",
		"api-extractor*.json", "deno.json", "biome.json", "turbo.json", "nx.json", "project.json", "angular.json",
		"rush.json", "wrangler.json", "renovate.json", "*cspell.json", ".markdownlint.json", "pyrightconfig.json",
		"appsettings*.json", "launchsettings.json", "global.json", "language-configuration.json", "*color-theme.json",
		"keybindings.json", "opencode.json", "bun.lock",
	}
)

func allowsComments(filePath string) bool {
	isInDirectory := func(directory string) bool { return strings.Contains(filePath, directory) }
	matchesName := func(pattern string) bool {
		ok, _ := path.Match(pattern, path.Base(filePath))
		return ok
	}
	return slices.ContainsFunc(jsoncFileNames, matchesName) || (path.Ext(filePath) == ".json" && slices.ContainsFunc(jsoncDirectories, isInDirectory))
}

func checkJSON(content []byte) error {
	if json.Valid(content) {
		return nil
	}
	syntaxError, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(content, new(json.RawMessage)))
	if !ok {
		return nil
	}
	return newErrorAtOffset(content, int(syntaxError.Offset)-1, syntaxError.Error())
}

func checkJSONC(content []byte) error {
	// hujson requires a newline after a final comment, and a value even in a
	// file that has only comments.
	_, err := hujson.Parse(slices.Concat(content, []byte("\n")))
	if err == nil {
		return nil
	}
	if _, err := hujson.Parse(slices.Concat(content, []byte("\n{}"))); err == nil {
		return nil
	}
	var line, column int
	_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d", &line, &column) // on failure the position is 1:1
	return newErrorAtPosition(content, line, column, errors.Unwrap(err).Error())
}
