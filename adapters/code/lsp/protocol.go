package lsp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/parecode/parecode/domain/code/symbol"
)

// Position is 0-based, and Character counts UTF-16 code units.
type Position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

// Target is the start of a location in a server's answer.
type Target struct {
	Path string
	Position
}

type object = map[string]any

var languageIDs = map[string]string{
	".ts": "typescript", ".mts": "typescript", ".cts": "typescript", ".tsx": "typescriptreact",
	".js": "javascript", ".mjs": "javascript", ".cjs": "javascript", ".jsx": "javascriptreact",
	".py": "python", ".pyi": "python",
}

func newInitializeParams(root string, settings json.RawMessage) object {
	return object{
		"processId":             os.Getpid(),
		"rootUri":               formatURI(root),
		"workspaceFolders":      []object{{"uri": formatURI(root), "name": filepath.Base(root)}},
		"initializationOptions": settings,
		"capabilities": object{
			// With these, a server neither watches files nor computes diagnostics unasked.
			"workspace":    object{"configuration": true, "didChangeWatchedFiles": object{"dynamicRegistration": true}},
			"textDocument": object{"definition": object{"linkSupport": true}, "implementation": object{"linkSupport": true}, "diagnostic": object{}},
		},
	}
}

// OpenDocument makes the server use content instead of the file at path.
func (c *Connection) OpenDocument(path string, content []byte) {
	item := object{"uri": formatURI(path), "languageId": languageIDs[filepath.Ext(path)], "version": 1, "text": string(content)}
	c.Notify("textDocument/didOpen", object{"textDocument": item})
}

func (c *Connection) changeDocument(path string, version int, content []byte) {
	c.Notify("textDocument/didChange", object{
		"textDocument":   object{"uri": formatURI(path), "version": version},
		"contentChanges": []object{{"text": string(content)}},
	})
}

// NewPositionParams returns the parameters of a request about offset in file.
func NewPositionParams(file *symbol.File, offset int) map[string]any {
	line := file.Lines().FindLineNumber(offset)
	prefix := file.Content[file.Lines().Span(line).Start:offset]
	position := Position{Line: line - 1, Character: len(utf16.Encode(bytes.Runes(prefix)))}
	return object{"textDocument": object{"uri": formatURI(file.Path)}, "position": position}
}

// FindOffset returns the byte offset of p in file, or false if it has no such line.
func (p Position) FindOffset(file *symbol.File) (int, bool) {
	if p.Line < 0 || p.Line >= file.Lines().Count() {
		return 0, false
	}
	line := file.Lines().Span(p.Line + 1)
	offset := line.Start
	for unitCount := 0; unitCount < p.Character && offset < line.End; {
		character, size := utf8.DecodeRune(file.Content[offset:])
		unitCount += utf16.RuneLen(character)
		offset += size
	}
	return offset, true
}

// ParseTargets accepts null, a Location, and a list of Location or LocationLink.
func ParseTargets(result json.RawMessage) []Target {
	type positionRange struct{ Start Position }
	var locations []struct {
		URI, TargetURI              string
		Range, TargetSelectionRange positionRange
	}
	if bytes.HasPrefix(result, []byte("{")) {
		result = []byte("[" + string(result) + "]")
	}
	if json.Unmarshal(result, &locations) != nil {
		return nil
	}
	var targets []Target
	for _, location := range locations {
		position := cmp.Or(location.TargetSelectionRange, location.Range).Start
		targets = append(targets, Target{Path: parseURI(cmp.Or(location.TargetURI, location.URI)), Position: position})
	}
	return targets
}

func formatURI(path string) string {
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	return uri.String()
}

// parseURI returns uri itself unless it names a file.
func parseURI(uri string) string {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" {
		return uri
	}
	path := filepath.FromSlash(parsed.Path)
	// On Windows, a slash precedes the drive letter, which may be in lower case.
	if volume := filepath.VolumeName(strings.TrimPrefix(path, `\`)); volume != "" {
		return strings.ToUpper(volume) + path[1+len(volume):]
	}
	return path
}
