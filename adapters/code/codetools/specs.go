package codetools

import (
	"encoding/json"
	"strings"

	"github.com/parecode/parecode/domain/common/tool"
)

const instructions = "Prefer these to grep, Read and Edit, and read declarations, not files. " +
	"Go is resolved by type; TypeScript and Python too with tsc or ty installed, " +
	"the rest by scope and imports. What is uncertain is listed or rejected, never guessed."

// FormatInstructions returns the server's instruction text for every agent and
// subagent. overview may be empty.
func FormatInstructions(overview string) string {
	return strings.TrimSpace(instructions + "\n" + overview)
}

var searchSpec = tool.Spec{
	Name:     tool.Search,
	ReadOnly: true,
	Description: "Search code: exact totals, line:text, enclosing @declaration. pattern: regexes. " +
		"symbol (name, Type.name, f#name): true references only. callers, callees: call tree depth. " +
		"expand: also return each hit's whole declaration, so no read is needed. " +
		"paths: directories, files, globs, !glob.",
	Schema: json.RawMessage(`{"type":"object","properties":{
		"pattern":{"type":"array","items":{"type":"string"}},
		"symbol":{"type":"array","items":{"type":"string"}},
		"callers":{"type":"integer"},
		"callees":{"type":"integer"},
		"expand":{"type":"boolean"},
		"paths":{"type":"array","items":{"type":"string"}},
		"match":{"type":"string","enum":["regex","literal","word"]},
		"contextLines":{"type":"integer"},
		"maxTokens":{"type":"integer"}}}`),
}

var expandSpec = tool.Spec{
	Name:     tool.Expand,
	ReadOnly: true,
	Description: "Read code. ranges: #Type.name (finds it), f#name (or heading, key, test), f:10-40, " +
		"f:25 (declaration around it), f (whole, or outline if long), directory (map).",
	Schema: json.RawMessage(`{"type":"object","properties":{
		"ranges":{"type":"array","items":{"type":"string"}},
		"maxTokens":{"type":"integer"}}}`),
}

var editSpec = tool.Spec{
	Name: tool.Edit,
	Description: "Edit many files, all or nothing, with no prior read. With oldString or expect, omit file to repeat the previous one. Each edit has one of: " +
		"oldString+newString (unique; with count or replaceAll, file may be a directory or glob; regex expands $1); " +
		"replaceLines [first,last] or insertAfter, with content and expect (text of that first line, as shown); " +
		"create (text); delete; moveTo (file or directory; fixes imports). " +
		"file may be a declaration (#Type.name, f#name), with: rename (all references); " +
		"arguments (template for every call: \"$2, $1\" or \"$paramName, $*\" alone also reorders the declaration; " +
		"\"ctx, $*\" needs parameters, its new list); " +
		"moveTo (a file; imports follow); content (replaces it, or position); delete; oldString (within it). " +
		"goimports: fixes imports and format of existing Go files, so leave those out. " +
		"Edits refer to files as before the call. The receipt lists what remains, and new Go type errors. undo: id or last.",
	Schema: json.RawMessage(`{"type":"object","properties":{
		"edits":{"type":"array","items":{"type":"object","properties":{
			"file":{"type":"string"},
			"oldString":{"type":"string"},
			"newString":{"type":"string"},
			"fuzzy":{"type":"string","enum":["true","false","aggressive"]},
			"match":{"type":"string","enum":["literal","word","regex"]},
			"count":{"type":"integer"},
			"replaceAll":{"type":"boolean"},
			"replaceLines":{"type":"array","items":{"type":"integer"}},
			"insertAfter":{"type":"integer"},
			"content":{"type":"string"},
			"expect":{"type":"string"},
			"create":{"type":"string"},
			"delete":{"type":"boolean"},
			"rename":{"type":"string"},
			"arguments":{"type":"string"},
			"parameters":{"type":"string"},
			"position":{"type":"string","enum":["before","after"]},
			"unresolved":{"type":"string","enum":["include","skip"]},
			"moveTo":{"type":"string"},
			"number":{"type":"integer"}}}},
		"retry":{"type":"string"},
		"goimports":{"type":"boolean"},
		"dryRun":{"type":"boolean"},
		"force":{"type":"boolean"},
		"undo":{"type":"string"}}}`),
}
