package grouping

import (
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/parecode/parecode/domain/tracker/event"
)

const (
	// A longer source line is assumed to be minified, and changes with every build.
	maxSourceLineBytes = 120
	// A minifier or obfuscator is assumed to have chosen a name of at most this length.
	maxMinifiedNameBytes = 2
)

// normalizedFrame is the part of a frame that a rebuild preserves. It has no line number
// or directory. It is zero if nothing in the frame is preserved.
type normalizedFrame struct{ module, file, function, code string }

// normalizeStack returns the key parts for frames. It omits duplicate frames, which
// change with recursion depth.
func normalizeStack(frames []event.Frame, platform string) []string {
	var parts []string
	seen := map[normalizedFrame]bool{{}: true}
	for frame := range selectInAppFrames(frames) {
		call := normalizeFrame(frame, platform)
		if !seen[call] {
			seen[call] = true
			parts = append(parts, call.module, call.file, call.function, call.code)
		}
	}
	return parts
}

// isDistinctiveStack reports whether frames identify an error without its message.
func isDistinctiveStack(frames []event.Frame, platform string) bool {
	for _, frame := range frames {
		if !isInApp(frame) || isGeneratedFrame(frame) {
			continue
		}
		call := normalizeFrame(frame, platform)
		if len(call.function) > maxMinifiedNameBytes {
			return true
		}
		// The callers of a minified function, such as an event dispatcher, are shared by
		// unrelated errors.
		if call == (normalizedFrame{}) {
			return false
		}
	}
	return false
}

func normalizeFrame(frame event.Frame, platform string) normalizedFrame {
	if isGeneratedFrame(frame) {
		return normalizedFrame{}
	}
	code := strings.TrimSpace(frame.Code)
	if len(code) > maxSourceLineBytes || strings.Contains(code, "{snip}") {
		code = ""
	}
	file := getFileName(frame)
	if isJavaScriptPlatform(platform) || event.IsScriptPath(file) {
		return normalizeJavaScriptFrame(frame, code)
	}
	if platform == "java" && len(frame.Function) <= maxMinifiedNameBytes && code == "" {
		return normalizedFrame{}
	}
	return normalizedFrame{module: normalizeName(frame.Module), file: normalizeName(file), function: normalizeName(frame.Function), code: code}
}

// generatedClassMarkers occur in the names of classes that the JVM, a compiler or a
// framework generates, and whose frames only forward a call.
var generatedClassMarkers = []string{
	"$$Lambda", "$$ExternalSynthetic", "$Proxy", "CGLIB$$", "$HibernateProxy", "$ByteBuddy", "$MockitoMock", "_$$_jvst",
	"jdk.internal.reflect.", "sun.reflect.", "java.lang.invoke.",
}

// isGeneratedFrame reports whether a runtime adds frame in only some builds or versions.
func isGeneratedFrame(frame event.Frame) bool {
	return slices.Contains([]string{"<anonymous>", "native", "[native code]"}, frame.Path) ||
		strings.HasPrefix(frame.Function, "$r8$lambda$") || strings.HasPrefix(frame.Function, "access$") ||
		slices.ContainsFunc(generatedClassMarkers, func(marker string) bool { return strings.Contains(frame.Module, marker) })
}

func isInApp(frame event.Frame) bool {
	// The Go SDK can mark frames from the module cache as in-app.
	return frame.InApp && !strings.Contains(frame.Path, "/pkg/mod/")
}

// selectInAppFrames yields the frames marked as the application's, or all if none is.
func selectInAppFrames(frames []event.Frame) iter.Seq[event.Frame] {
	hasInAppFrame := slices.ContainsFunc(frames, isInApp)
	return func(yield func(event.Frame) bool) {
		for _, frame := range frames {
			if (!hasInAppFrame || isInApp(frame)) && !yield(frame) {
				return
			}
		}
	}
}

// findInnermostFrame returns the first frame that selectInAppFrames yields.
func findInnermostFrame(frames []event.Frame) (event.Frame, bool) {
	if len(frames) == 0 {
		return event.Frame{}, false
	}
	return frames[max(slices.IndexFunc(frames, isInApp), 0)], true
}

func getFileName(frame event.Frame) string {
	if frame.Path == "" {
		return frame.Module
	}
	return path.Base(event.TrimPath(frame.Path))
}

// getCounterPattern matches the counters of closures and anonymous classes:
// lambda$post$1, Api$2, run$lambda-3, fn__812 and <>c__DisplayClass3_0.
var getCounterPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\$|\$lambda-|__|DisplayClass)\d+(_\d+)*`) })

// normalizeName replaces the counters and hexadecimal IDs that a build generates in name.
func normalizeName(name string) string {
	if !strings.ContainsAny(name, digits) {
		return name
	}
	name = getCounterPattern().ReplaceAllString(name, "$1")
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		isHex := len(part) >= 3 && strings.Trim(strings.TrimPrefix(part, "0x"), digits+"abcdef") == ""
		if isHex && strings.ContainsAny(part, digits) {
			name = strings.Replace(name, part, placeholder, 1)
		}
	}
	return name
}
