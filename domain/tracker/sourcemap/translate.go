package sourcemap

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/tracker/codemap"
	"github.com/parecode/parecode/domain/tracker/event"
)

// A translated frame has contextLineCount lines on each side, each of at most
// maxLineBytes.
const (
	contextLineCount = 5
	maxLineBytes     = 200
	maxPathBytes     = 1024
)

// UnverifiedWarning is the MapWarning of a frame that was translated without proof.
const UnverifiedWarning = "only the file name matches the source map"

// IsScriptFrame reports whether frame has an untranslated position in JavaScript.
func IsScriptFrame(frame event.Frame) bool {
	return frame.Line > 0 && frame.Generated == "" && (frame.DebugID != "" || event.IsScriptPath(frame.Path))
}

// NeedsTranslation reports whether frame may be in a generated script of the application.
func NeedsTranslation(frame event.Frame) bool {
	return IsScriptFrame(frame) && (frame.DebugID != "" || !codemap.IsLibrary(codemap.NormalizeFramePath(frame)))
}

// RejectFrame returns frame as it was sent, with the reason that the map mapName was not
// used.
func RejectFrame(frame event.Frame, mapName, reason string) event.Frame {
	frame.MapWarning = fmt.Sprintf("%s was not used: %s", mapName, reason)
	return frame
}

// Origin describes where a map was found.
type Origin struct {
	// Name identifies the map in a warning.
	Name string
	// Directory is the base of the map's relative sources.
	Directory string
	// DebugID overrides the map's own, if it is not empty.
	DebugID string
}

// TranslateFrame returns frame at its original file, line and function. If m does not
// describe the frame's build, it returns RejectFrame's result.
func (m *Map) TranslateFrame(frame event.Frame, origin Origin) event.Frame {
	debugID := cmp.Or(origin.DebugID, m.debugID)
	found, isMapped := m.findSegment(frame.Line, frame.Column)
	switch {
	case frame.DebugID != "" && debugID != "" && frame.DebugID != debugID:
		return RejectFrame(frame, origin.Name, "it is from another build (the debug id differs)")
	case m.script.isAvailable() && !m.script.agreesWithFrame(frame):
		return RejectFrame(frame, origin.Name, "it is from another build (the generated line differs)")
	case !isMapped:
		return RejectFrame(frame, origin.Name, "it does not map this position")
	}
	source := m.sources[found.sourceIndex]
	lines, declarations := source.parseContent()
	translated := event.Frame{
		Path:      resolveSourcePath(origin.Directory, source.name),
		Function:  frame.Function,
		Line:      int(found.sourceLine) + 1,
		Vars:      frame.Vars,
		Generated: fmt.Sprintf("%s:%d:%d", event.TrimPath(frame.Path), frame.Line, frame.Column),
	}
	translated.InApp = frame.InApp && !source.isIgnored && !codemap.IsLibrary(codemap.NormalizeFramePath(translated))
	if lines.Count() > 0 {
		if translated.Line > lines.Count() {
			return RejectFrame(frame, origin.Name, "it maps this position past the end of the source")
		}
		translated.Function = findFunctionName(declarations, translated.Line)
		attachContext(&translated, lines)
	}
	hasMatchingID := frame.DebugID != "" && frame.DebugID == debugID
	hasMatchingLine := m.script.isAvailable() && strings.TrimSpace(frame.Code) != ""
	if !hasMatchingID && !hasMatchingLine && !hasBuildHash(frame.Path) {
		translated.MapWarning = UnverifiedWarning
	}
	return translated
}

// findFunctionName searches only the top-level declaration that may contain line, since
// this runs for every ingested frame.
func findFunctionName(declarations outline.Outline, line int) string {
	end := sort.Search(len(declarations), func(i int) bool { return declarations[i].Start > line })
	start := max(end-1, 0)
	for start > 0 && declarations[start].Depth > 0 {
		start--
	}
	declaration, _ := declarations[start:end].FindEnclosing(line)
	return declaration.Name
}

func attachContext(frame *event.Frame, lines text.Lines) {
	for number := max(1, frame.Line-contextLineCount); number <= min(lines.Count(), frame.Line+contextLineCount); number++ {
		line := lines.Text(number)
		clipped := text.Clip(string(line[:min(len(line), 2*maxLineBytes)]), maxLineBytes)
		switch {
		case number < frame.Line:
			frame.Before = append(frame.Before, clipped)
		case number > frame.Line:
			frame.After = append(frame.After, clipped)
		default:
			frame.Code = clipped
		}
	}
}

// resolveSourcePath returns the path of source. It is as untrusted as a frame's.
func resolveSourcePath(directory, source string) string {
	source = event.TrimPath(text.Clip(source, maxPathBytes))
	if path.IsAbs(source) || strings.Contains(source, ":/") {
		return source
	}
	return path.Join(directory, source)
}

// hasBuildHash reports whether the name of a script changes with its content.
func hasBuildHash(scriptPath string) bool {
	const defaultHashLength = 8
	name := GetFileName(scriptPath)
	stem := strings.TrimSuffix(name, path.Ext(name))
	// A base64url hash may itself contain separators.
	if start := len(stem) - defaultHashLength; start > 0 && stem[start-1] == '-' && event.IsBuildHash(stem[start:]) {
		return true
	}
	return slices.ContainsFunc(strings.FieldsFunc(stem, func(r rune) bool { return strings.ContainsRune("-._~", r) }), event.IsBuildHash)
}
