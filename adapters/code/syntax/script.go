package syntax

import (
	"bytes"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// endProbe is appended to a script to detect whether esbuild parses all of it:
// only at the top level is the export valid and the following brace unexpected.
// That error also skips the passes after parsing, which report semantic errors
// such as the export of an undeclared name.
const endProbe = "\nexport{};}"

// grammarErrorPrefixes identify the syntax errors that esbuild recovers from.
// Its other recoverable errors depend on a file's configuration (module or
// script, ambient or not) or on semantics (a duplicate declaration).
var grammarErrorPrefixes = []string{"Expected ", "Unexpected ", "Invalid ", "The character "}

// flowPragma matches Flow's pragma, but not a package such as "@flow/a" or "@flowjs/b".
var flowPragma = compileLazily(`[\s/*]@(no)?flow($|[\s*])`)

// selectScriptLoader returns the esbuild loader for a JavaScript or TypeScript
// file, or api.LoaderNone for any other file.
func selectScriptLoader(extension string, content []byte) api.Loader {
	header := content[:min(len(content), 2048)]
	switch {
	case bytes.HasPrefix(header, []byte("<?xml")): // Qt keeps translations in .ts files
	case bytes.HasPrefix(header, []byte("---")): // front matter indicates a static site template
	case extension == ".ts" || extension == ".mts" || extension == ".cts":
		return api.LoaderTS
	case extension == ".tsx":
		return api.LoaderTSX
	case flowPragma().Match(header):
	case slices.Contains([]string{".js", ".jsx", ".mjs", ".cjs"}, extension), extension == "" && parseShebang(content) == "node":
		return api.LoaderJSX
	}
	return api.LoaderNone
}

func checkScript(loader api.Loader, content []byte) error {
	messages := findScriptErrors(string(content)+endProbe, loader)
	if last := len(messages) - 1; last >= 0 && messages[last].Location.LineText == endProbe[1:] && messages[last].Location.Column == len(endProbe)-2 {
		messages = slices.DeleteFunc(messages[:last], func(message api.Message) bool { return !isGrammarError(message) })
	} else {
		messages = findScriptErrors(string(content), loader)
	}
	if len(messages) == 0 {
		return nil
	}
	first := messages[len(messages)-1] // the error that stopped the parser
	if i := slices.IndexFunc(messages, isGrammarError); i >= 0 {
		first = messages[i]
	}
	return newErrorAtPosition(content, first.Location.Line, first.Location.Column+1, first.Text)
}

func findScriptErrors(source string, loader api.Loader) []api.Message {
	result := api.Transform(source, api.TransformOptions{
		Loader: loader, LogLevel: api.LogLevelSilent, JSX: api.JSXPreserve,
		TsconfigRaw: `{"compilerOptions":{"experimentalDecorators":true}}`,
	})
	return slices.DeleteFunc(result.Errors, func(message api.Message) bool { return message.Location == nil })
}

func isGrammarError(message api.Message) bool {
	return slices.ContainsFunc(grammarErrorPrefixes, func(prefix string) bool { return strings.HasPrefix(message.Text, prefix) })
}
