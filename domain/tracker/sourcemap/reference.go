// Package sourcemap translates the frames of compiled or minified JavaScript to their
// original source. Maps are untrusted input.
package sourcemap

import (
	"bytes"
	"encoding/base64"
	"net/url"
	"strings"
)

// Reference is the content of a script's sourceMappingURL comment.
type Reference struct {
	// Path is the location of the map, relative to the script. It is "" if the script has
	// no comment or an inline map.
	Path      string
	InlineMap []byte
}

// ParseReference parses the last sourceMappingURL comment of script.
func ParseReference(script []byte) Reference {
	value := findComment(script, "sourceMappingURL")
	if !bytes.HasPrefix(value, []byte("data:")) {
		location, _, _ := strings.Cut(string(value), "?")
		if unescaped, err := url.PathUnescape(location); err == nil {
			location = unescaped
		}
		return Reference{Path: location}
	}
	_, encoded, _ := bytes.Cut(value, []byte(";base64,"))
	decoded, _ := base64.StdEncoding.AppendDecode(nil, encoded) // Parse reports a truncated map.
	return Reference{InlineMap: decoded}
}

// ParseDebugID returns the normalized ID in the debugId comment of script, or "".
func ParseDebugID(script []byte) string {
	return NormalizeDebugID(string(findComment(script, "debugId")))
}

// findComment returns the value of the last line of script that has the form
// "//# name=value".
func findComment(script []byte, name string) []byte {
	_, rest, _ := bytes.CutLast(script, []byte("\n//# "+name+"="))
	value, _, _ := bytes.Cut(rest, []byte("\n"))
	return bytes.TrimSpace(value)
}

// NormalizeDebugID returns id in lower case and without dashes.
func NormalizeDebugID(id string) string { return strings.ToLower(strings.ReplaceAll(id, "-", "")) }
