package sourcemap

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/tracker/codemap"
	"github.com/parecode/parecode/domain/tracker/event"
)

// ListLikelyPaths returns the paths in a checkout at which the script scriptPath is
// usually built, the longest suffix of it first.
func ListLikelyPaths(scriptPath string) []string {
	const maxSegmentCount = 8
	segments := strings.Split(strings.Replace(scriptPath, "/_next/", "/.next/", 1), "/")
	var paths []string
	for start := max(0, len(segments)-maxSegmentCount); start < len(segments); start++ {
		suffix := path.Join(segments[start:]...)
		if segments[start] == "" || segments[start] == ".." || strings.Contains(suffix, ":") {
			continue
		}
		for _, directory := range []string{"", "dist", "build", "out"} {
			paths = append(paths, path.Join(directory, suffix))
		}
	}
	return paths
}

// IsConclusivePath reports whether the file at candidate is the script scriptPath
// beyond reasonable doubt, so that no other needs to be searched for.
func IsConclusivePath(scriptPath, candidate string) bool {
	return codemap.CountSharedSegments(scriptPath, candidate) > 1 || hasBuildHash(scriptPath)
}

// FindTrackedScript returns the file that shares the longest suffix with scriptPath, or ""
// if that is only a base name.
func FindTrackedScript(scriptPath string, files []string) string {
	suffix := "/" + path.Join(path.Base(path.Dir(scriptPath)), path.Base(scriptPath))
	var matches []string
	for _, file := range files {
		if strings.HasSuffix(file, suffix) {
			matches = append(matches, file)
		}
	}
	if len(matches) == 0 {
		return ""
	}
	SortCandidates(scriptPath, matches)
	return matches[0]
}

// SortCandidates sorts paths by the length of the suffix that they share with scriptPath.
func SortCandidates(scriptPath string, paths []string) {
	slices.SortStableFunc(paths, func(a, b string) int {
		return cmp.Compare(codemap.CountSharedSegments(scriptPath, b), codemap.CountSharedSegments(scriptPath, a))
	})
}

// ContainsFrameLine reports whether script has the source line that was sent with frame.
func ContainsFrameLine(script []byte, frame event.Frame) bool {
	return frame.Code != "" && newGeneratedFile(script).agreesWithFrame(frame)
}

// Candidate is a source map in a checkout that may describe a script.
type Candidate struct {
	Origin Origin
	// Map is nil if the file is unusable, and Problem is then the reason.
	Map     *Map
	Problem string
}

// TranslateWithCandidates returns the first verified translation of frame, else the
// first unverified one, else the first rejection.
func TranslateWithCandidates(frame event.Frame, candidates []Candidate) event.Frame {
	const maxHandwrittenColumn = 200
	best := frame
	if len(candidates) == 0 && frame.MapWarning == "" && frame.Column > maxHandwrittenColumn {
		best.MapWarning = "no source map was found: build this release in the checkout, or upload its maps"
	}
	for i, candidate := range candidates {
		result := RejectFrame(frame, candidate.Origin.Name, candidate.Problem)
		if candidate.Map != nil {
			result = candidate.Map.TranslateFrame(frame, candidate.Origin)
		}
		if result.MapWarning == "" {
			return result
		}
		if i == 0 || (best.Generated == "" && result.Generated != "") {
			best = result
		}
	}
	return best
}
