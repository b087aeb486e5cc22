package event

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// TrimPath returns a frame's path with forward slashes, and without a query or fragment.
func TrimPath(framePath string) string {
	framePath, _, _ = strings.Cut(strings.ReplaceAll(framePath, `\`, "/"), "?")
	if strings.Contains(framePath, "://") {
		framePath, _, _ = strings.Cut(framePath, "#")
	}
	return framePath
}

// IsScriptPath reports whether framePath names a JavaScript file, which may be build
// output.
func IsScriptPath(framePath string) bool {
	return slices.Contains([]string{".js", ".mjs", ".cjs", ".bundle", ".jsbundle"}, path.Ext(TrimPath(framePath)))
}

// IsBuildHash reports whether segment, a part of a file name, is too irregular to be
// words: "3f9a1c7e", "CBqfnmVn" and "OITD4SAN", but not "settings", "UserList" or
// "base64url".
func IsBuildHash(segment string) bool {
	const minHashLength, minRunCount = 8, 4
	if len(segment) < minHashLength {
		return false
	}
	if strings.Trim(segment, "0123456789abcdef") == "" {
		return true
	}
	// Words are long runs of lower-case letters, each after at most one capital.
	runCount := 0
	var previous rune
	for _, r := range segment {
		continuesWord := unicode.IsLower(r) && unicode.IsLetter(previous)
		continuesNumber := unicode.IsDigit(r) && unicode.IsDigit(previous)
		if !continuesWord && !continuesNumber {
			runCount++
		}
		previous = r
	}
	return runCount >= minRunCount && 3*runCount > len(segment)
}
