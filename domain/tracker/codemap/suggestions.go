package codemap

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/issue"
)

// Suggestions are the mappings that a checkout suggests.
type Suggestions struct {
	Mappings []issue.Mapping
	// AmbiguousFrames need a person's choice. They are sorted by path.
	AmbiguousFrames []AmbiguousFrame
}

// AmbiguousFrame is a frame's path that fits several files equally well.
type AmbiguousFrame struct {
	Path string
	// Candidates has each file, with the mapping that would select it.
	Candidates []Match
}

// FindAmbiguousFrames returns the frames of events that fit several files.
func (c Checkout) FindAmbiguousFrames(events []event.Event, stored []issue.Mapping) []AmbiguousFrame {
	filesByPath := map[string][]string{}
	for _, e := range events {
		for framePath, match := range c.ResolveFrames(CollectFrames(e), stored) {
			if len(match.Candidates) > 1 {
				filesByPath[framePath] = match.Candidates
			}
		}
	}
	var frames []AmbiguousFrame
	for _, framePath := range slices.Sorted(maps.Keys(filesByPath)) {
		frame := AmbiguousFrame{Path: framePath}
		for _, file := range filesByPath[framePath] {
			frame.Candidates = append(frame.Candidates, newMatch(framePath, file))
		}
		frames = append(frames, frame)
	}
	return frames
}

// ListSourceDirectories returns the paths, relative to the absolute directory root, that
// the SourceRoot of mapping may denote. root may be a subdirectory of the repository.
func ListSourceDirectories(root string, mapping issue.Mapping) []string {
	directories := []string{path.Clean(mapping.SourceRoot)}
	for i, r := range mapping.SourceRoot {
		if r == '/' && strings.Contains(root+"/", "/"+mapping.SourceRoot[:i+1]) {
			directories = append(directories, path.Clean(mapping.SourceRoot[i+1:]))
		}
	}
	return directories
}
