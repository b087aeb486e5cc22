package triage

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/tracker/codemap"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/sourcemap"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/ports/common/commonport"
)

// Limits on the work that one event can cause.
const (
	maxScriptCount     = 32
	maxCandidateCount  = 4 // for one script
	maxDirectoryCount  = 5000
	maxTotalBuildBytes = 4 * sourcemap.MaxBytes
)

// skippedDirectories contain no build output of the application.
var skippedDirectories = []string{"node_modules", "vendor", "bower_components", ".git", ".hg", ".venv", ".cache", ".yarn", ".pnpm-store", ".claude"}

// mapLoader finds source maps in a checkout, including in files that git ignores.
type mapLoader struct {
	files     commonport.Files
	workspace codeport.Workspace
	// candidates is keyed by codemap.NormalizeFramePath.
	candidates map[string][]sourcemap.Candidate
	// buildFiles has the scripts of the checkout by base name, once they were listed.
	buildFiles map[string][]string
	readBytes  int64
}

func newMapLoader(files commonport.Files, ws codeport.Workspace) *mapLoader {
	return &mapLoader{files: files, workspace: ws, candidates: map[string][]sourcemap.Candidate{}}
}

// translateEvents returns a copy of events in which the frames of loaded scripts are
// translated.
func (l *mapLoader) translateEvents(events []event.Event) []event.Event {
	events = slices.Clone(events)
	for i, e := range events {
		events[i] = e.MapStacks(func(frames []event.Frame) []event.Frame {
			frames = slices.Clone(frames)
			for j, frame := range frames {
				if candidates, isLoaded := l.candidates[codemap.NormalizeFramePath(frame)]; isLoaded && sourcemap.NeedsTranslation(frame) {
					frames[j] = sourcemap.TranslateWithCandidates(frame, candidates)
				}
			}
			return frames
		})
	}
	return events
}

// loadScripts loads the candidate maps for the scripts of frames.
func (l *mapLoader) loadScripts(ctx context.Context, frames []event.Frame, trackedFiles []string) {
	for _, frame := range frames {
		scriptPath := codemap.NormalizeFramePath(frame)
		if _, isLoaded := l.candidates[scriptPath]; l.files != nil && !isLoaded && sourcemap.NeedsTranslation(frame) && len(l.candidates) < maxScriptCount {
			l.candidates[scriptPath] = l.findCandidates(ctx, scriptPath, frame, trackedFiles)
		}
	}
}

func (l *mapLoader) findCandidates(ctx context.Context, scriptPath string, frame event.Frame, trackedFiles []string) []sourcemap.Candidate {
	for _, name := range sourcemap.ListLikelyPaths(scriptPath) {
		script, err := l.readFile(name)
		if !errors.Is(err, fs.ErrNotExist) && (sourcemap.IsConclusivePath(scriptPath, name) || sourcemap.ContainsFrameLine(script, frame)) {
			return l.loadMap(name, script)
		}
	}
	if name := sourcemap.FindTrackedScript(scriptPath, trackedFiles); name != "" {
		// A tracked file of the same name may instead be the script's source.
		if script, err := l.readFile(name); err == nil && (frame.Code == "" || sourcemap.ContainsFrameLine(script, frame)) {
			return l.loadMap(name, script)
		}
	}
	if l.buildFiles == nil {
		l.listBuildFiles(ctx)
	}
	names := l.buildFiles[path.Base(scriptPath)]
	if len(names) == 0 && frame.DebugID != "" {
		names = l.findByDebugID(frame.DebugID)
	}
	sourcemap.SortCandidates(scriptPath, names)
	var candidates []sourcemap.Candidate
	for _, name := range names[:min(len(names), maxCandidateCount)] {
		script, _ := l.readFile(name) // A map is usable without its script.
		candidates = append(candidates, l.loadMap(name, script)...)
	}
	return candidates
}

// findByDebugID returns the script with debugID, which was deployed under another name.
func (l *mapLoader) findByDebugID(debugID string) []string {
	const maxScannedBytes = 32 << 20
	limit := l.readBytes + maxScannedBytes
	for _, names := range l.buildFiles {
		for _, name := range names {
			script, _ := l.readFile(name)
			if sourcemap.ParseDebugID(script) == debugID {
				return []string{name}
			}
			if l.readBytes > limit {
				return nil
			}
		}
	}
	return nil
}

// loadMap returns the map of the script name, or nothing if it has none.
func (l *mapLoader) loadMap(name string, script []byte) []sourcemap.Candidate {
	reference := sourcemap.ParseReference(script)
	content := sourcemap.Content{Map: reference.InlineMap, Script: script}
	mapName := name
	var err error
	if content.Map == nil {
		mapName = name + ".map"
		if reference.Path != "" && !path.IsAbs(reference.Path) && !strings.Contains(reference.Path, ":") {
			mapName = path.Join(path.Dir(name), reference.Path)
		}
		content.Map, err = l.readFile(mapName)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	candidate := sourcemap.Candidate{Origin: sourcemap.Origin{Name: mapName, Directory: path.Dir(mapName)}}
	if err == nil {
		candidate.Map, err = sourcemap.Parse(content)
	}
	if err != nil {
		candidate.Problem = err.Error()
	}
	return []sourcemap.Candidate{candidate}
}

// readFile returns fs.ErrNotExist for a file that the access rules deny.
func (l *mapLoader) readFile(name string) ([]byte, error) {
	resolved, err := l.workspace.ResolvePath(name, workspace.Read)
	if err != nil || resolved.RequireFile() != nil {
		return nil, fs.ErrNotExist
	}
	info, err := l.files.Stat(resolved.Real)
	if err != nil {
		return nil, err
	}
	if info.Size() > sourcemap.MaxBytes || l.readBytes > maxTotalBuildBytes {
		return nil, sourcemap.ErrTooLarge
	}
	l.readBytes += info.Size()
	return l.files.ReadFile(resolved.Real)
}

// listBuildFiles walks the checkout breadth-first, and records each script and each
// script that a map is named after.
func (l *mapLoader) listBuildFiles(ctx context.Context) {
	l.buildFiles = map[string][]string{}
	directories := []string{"."}
	for i := 0; i < min(len(directories), maxDirectoryCount) && ctx.Err() == nil; i++ {
		resolved, err := l.workspace.ResolvePath(directories[i], workspace.Read)
		if err != nil || resolved.Kind != workspace.Directory || resolved.Entry != resolved.Real {
			continue
		}
		entries, _ := l.files.ListDirectory(resolved.Real) // An unreadable directory is empty.
		for _, entry := range entries {
			baseName := strings.TrimSuffix(entry, ".map")
			name := path.Join(directories[i], baseName)
			switch known := l.buildFiles[baseName]; {
			case event.IsScriptPath(baseName):
				if len(known) == 0 || known[len(known)-1] != name {
					l.buildFiles[baseName] = append(known, name)
				}
			case strings.LastIndexByte(entry, '.') <= 0 && !slices.Contains(skippedDirectories, entry):
				// A name with an extension is assumed to be a file, which saves a system call.
				directories = append(directories, name)
			}
		}
	}
}
