package grouping

import (
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/parecode/parecode/domain/tracker/event"
)

func isJavaScriptPlatform(platform string) bool {
	return platform == "javascript" || platform == "node"
}

// normalizeJavaScriptFrame omits the module, which SDKs derive from the file name. code
// is the frame's source line, or "" if that is minified.
func normalizeJavaScriptFrame(frame event.Frame, code string) normalizedFrame {
	function := trimFunctionDecoration(frame.Function)
	if len(function) <= maxMinifiedNameBytes {
		function = ""
	}
	if function == "" && code == "" {
		return normalizedFrame{}
	}
	if event.IsScriptPath(frame.Path) {
		code = replaceMinifiedIdentifiers(code)
	}
	return normalizedFrame{file: normalizeScriptName(frame.Path), function: function, code: code}
}

// trimFunctionDecoration returns a function's own name, or "" if it is anonymous. It
// accepts V8's "async Cart.total [as sum]", Firefox's "promise callback*load/total" and
// "load/<", Safari's "global code", and Rollup's "total$1".
func trimFunctionDecoration(name string) string {
	name, _, _ = strings.Cut(name, " [as ")
	if strings.HasSuffix(name, " code") {
		return ""
	}
	name = strings.TrimRight(name, "<")
	name = name[strings.LastIndexAny(name, " */.")+1:]
	if name == "<anonymous>" || name == "anonymous" || name == "eval" {
		return ""
	}
	if base, counter, ok := strings.CutLast(name, "$"); ok && strings.Trim(counter, digits) == "" {
		return base
	}
	return name
}

// normalizeScriptName returns the base name of a file without its build hash. Some hashes
// are indistinguishable from words, so it drops whatever has the position of one.
func normalizeScriptName(framePath string) string {
	const defaultHashLength = 8 // of Vite, Rollup, esbuild and Parcel
	name := path.Base(event.TrimPath(framePath))
	if !event.IsScriptPath(name) {
		if strings.HasPrefix(framePath, "http") {
			return "" // An inline script has the URL of its page.
		}
		return name
	}
	stem := strings.TrimSuffix(name, path.Ext(name))
	if len(stem) == defaultHashLength {
		return ""
	}
	if end := strings.IndexAny(stem, "-._~"); end >= 0 && len(stem)-end > defaultHashLength/2 {
		stem = stem[:end]
	}
	if event.IsBuildHash(stem) || strings.Trim(stem, digits) == "" {
		return ""
	}
	return stem
}

// replaceMinifiedIdentifiers replaces each short identifier in text that is not a
// property name.
func replaceMinifiedIdentifiers(text string) string {
	var out strings.Builder
	for start := 0; start < len(text); {
		end := start
		for end < len(text) && (isWordByte(text[end]) || text[end] == '$') {
			end++
		}
		isProperty := start > 0 && text[start-1] == '.'
		if end > start && end-start <= maxMinifiedNameBytes && !isProperty && !strings.ContainsAny(text[start:start+1], digits) {
			out.WriteString(placeholder)
		} else {
			end = max(end, start+1)
			out.WriteString(text[start:end])
		}
		start = end
	}
	return out.String()
}

// normalizeType omits the name of a minified error class.
func normalizeType(name string, isJavaScript bool) string {
	if isJavaScript && len(name) <= maxMinifiedNameBytes {
		return placeholder
	}
	return normalizeName(name)
}

// getPropertyErrorPattern matches each engine's message for a property access on null or
// undefined. Exactly one group matches, and contains the property name.
var getPropertyErrorPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:Cannot (?:read|set) properties of \w+ \(\w+ '(.*)'\)` +
		`|Cannot (?:read|set|destructure) property '(.*?)' of ` +
		`|can't access property "(.*?)", ` +
		`|\w+ is not an object \(evaluating '.*\.([\w$]+)'\))`)
})

// parsePropertyError returns the property that message reports as inaccessible.
func parsePropertyError(message string) (property string, ok bool) {
	groups := getPropertyErrorPattern().FindStringSubmatch(message)
	if groups == nil {
		return "", false
	}
	return strings.Join(groups[1:], ""), true
}
