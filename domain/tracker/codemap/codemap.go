// Package codemap resolves the untrusted path of a stack frame to a file of the
// checkout. It selects only from the file list that it was given, so a frame
// cannot refer to any other file.
package codemap

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/issue"
)

// Limits on the work that one event can cause.
const (
	maxPathCount      = 500
	maxSuffixSegments = 12
	maxCandidateCount = 30
)

// Checkout is an index of the files that a frame may resolve to.
type Checkout struct {
	// PathExists records, for paths that are not in the index, whether they
	// exist on disk, as ignored files do. It keeps a frame in such a file from
	// matching an indexed file of the same name. A missing key counts as false.
	PathExists map[string]bool
	// UncheckedPaths, if not nil, collects the keys that are missing from PathExists.
	UncheckedPaths map[string]bool
	// Contradicts, if set, reports whether the content of file rules out frame.
	// It must not perform I/O.
	Contradicts func(file string, frame event.Frame) bool

	root            string
	filesByBaseName map[string][]string
}

// NewCheckout indexes the files that pass IsEligible. They are slash-separated
// and relative to the absolute directory root.
func NewCheckout(root string, files []string) Checkout {
	c := Checkout{PathExists: map[string]bool{}, root: NormalizePrefix(root), filesByBaseName: map[string][]string{}}
	for _, file := range files {
		if IsEligible(file) {
			baseName := path.Base(file)
			c.filesByBaseName[baseName] = append(c.filesByBaseName[baseName], file)
		}
	}
	for _, sameNameFiles := range c.filesByBaseName {
		slices.Sort(sameNameFiles)
	}
	return c
}

// IsEligible reports whether file is inside the checkout, and is neither hidden
// nor an env file such as prod.env.
func IsEligible(file string) bool {
	return !isAbsolute(file) && !strings.HasPrefix(file, ".") && !strings.Contains(file, "/.") && !strings.EqualFold(path.Ext(file), ".env")
}

// containsFile reports whether file is in the index.
func (c Checkout) containsFile(file string) bool {
	_, found := slices.BinarySearch(c.filesByBaseName[path.Base(file)], file)
	return found
}

// Match is the result of resolving a frame's path.
type Match struct {
	// File is empty if the path resolves to no file of the checkout.
	File string `json:"file,omitempty"`
	// Mapping produced File. It is also set for a stored mapping whose target is missing.
	Mapping  issue.Mapping `json:"via,omitzero"`
	IsStored bool          `json:"stored,omitempty"`
	// Candidates are up to maxCandidateCount files that tie, if that is why File is empty.
	Candidates []string `json:"rivals,omitempty"`
	// OriginalFile is the probable source of a frame in compiled JavaScript.
	OriginalFile string `json:"origin,omitempty"`
	// Excluded is true if the path resolves to a hidden, ignored or denied file.
	Excluded bool `json:"withheld,omitempty"`
}

// frameQuery is a frame to resolve.
type frameQuery struct {
	event.Frame
	// framePath is the result of NormalizeFramePath.
	framePath string
	// isThirdParty is true if the SDK marked other frames as in-app, but not this one.
	isThirdParty bool
}

// ResolveFrames returns a match for each of one event's frames, keyed by
// NormalizeFramePath.
//
// The stored mapping with the longest prefix takes precedence. Without one, a
// path resolves to the file with the longest common suffix. If only the base
// name matches, the mappings inferred from the other frames are tried first.
func (c Checkout) ResolveFrames(frames []event.Frame, stored []issue.Mapping) map[string]Match {
	hasInAppFrame := HasInAppFrame(frames)
	var inferred []issue.Mapping
	if c.root != "" {
		inferred = append(inferred, issue.Mapping{StackRoot: c.root})
	}
	matches := map[string]Match{}
	var ambiguous []frameQuery
	for _, frame := range frames {
		query := frameQuery{Frame: frame, framePath: NormalizeFramePath(frame), isThirdParty: hasInAppFrame && !frame.InApp}
		if _, seen := matches[query.framePath]; seen || query.framePath == "" || len(matches) == maxPathCount {
			continue
		}
		match, isMapped := c.applyMappings(stored, query)
		match.IsStored = isMapped
		if !isMapped {
			candidates, sharedCount := c.findBestCandidates(query)
			switch {
			case c.hasExcludedMatch(query.framePath, sharedCount):
				match.Excluded = true
			case len(candidates) == 1 && sharedCount > 1 && !c.isUnderRoot(query.framePath):
				match = newMatch(query.framePath, candidates[0])
				inferred = append(inferred, match.Mapping)
			default:
				ambiguous = append(ambiguous, query)
			}
		}
		matches[query.framePath] = match
	}
	for _, query := range ambiguous {
		match, isMapped := c.applyMappings(inferred, query)
		if !isMapped {
			match = c.resolveAmbiguousFrame(query)
		}
		matches[query.framePath] = match
	}
	for framePath, match := range matches {
		if match.File == "" {
			isHidden := strings.Contains("/"+framePath, "/.") && !IsLibrary(framePath)
			match.Excluded = match.Excluded || isHidden
			match.OriginalFile = c.findOriginalFile(framePath)
			matches[framePath] = match
		}
	}
	return matches
}

// CoversFrames reports whether the index has, for each of the application's frames, a
// file that shares more than its base name with the frame's path, or that is a suffix of
// it. A larger index is then unlikely to resolve them differently.
func (c Checkout) CoversFrames(frames []event.Frame) bool {
	hasInAppFrame := HasInAppFrame(frames)
	return !slices.ContainsFunc(frames, func(frame event.Frame) bool {
		framePath := NormalizeFramePath(frame)
		if framePath == "" || (hasInAppFrame && !frame.InApp) || IsLibrary(framePath) {
			return false
		}
		candidates, sharedCount := c.findBestCandidates(frameQuery{Frame: frame, framePath: framePath})
		return len(candidates) > maxCandidateCount || (sharedCount < 2 && !slices.Contains(candidates, path.Base(framePath)))
	})
}

// isUnderRoot reports whether framePath is inside the checkout's own directory,
// as it is when the app runs on the developer's machine.
func (c Checkout) isUnderRoot(framePath string) bool {
	return c.root != "" && strings.HasPrefix(framePath, c.root)
}

// hasExcludedMatch reports whether an excluded file equals a suffix of
// framePath that has more than sharedCount segments.
func (c Checkout) hasExcludedMatch(framePath string, sharedCount int) bool {
	if IsLibrary(framePath) {
		return false
	}
	segments := strings.Split(framePath, "/")
	for length := sharedCount + 1; length <= min(len(segments), maxSuffixSegments); length++ {
		suffix := segments[len(segments)-length:]
		if suffix[0] == "" || suffix[0] == ".." || strings.Contains(suffix[0], ":") {
			break
		}
		if c.isExcluded(path.Join(suffix...)) {
			return true
		}
	}
	return false
}

// isExcluded reports whether file is not indexed, and either has an ineligible
// base name or exists on disk.
func (c Checkout) isExcluded(file string) bool {
	if c.containsFile(file) {
		return false
	}
	if !IsEligible(path.Base(file)) {
		return true
	}
	exists, isChecked := c.PathExists[file]
	if !isChecked && c.UncheckedPaths != nil {
		c.UncheckedPaths[file] = true
	}
	return exists
}

// applyMappings applies the mapping with the longest matching prefix, and
// reports whether there is one.
func (c Checkout) applyMappings(mappings []issue.Mapping, query frameQuery) (match Match, isMapped bool) {
	var relativePath string
	for _, mapping := range mappings {
		suffix, hasPrefix := strings.CutPrefix(query.framePath, NormalizePrefix(mapping.StackRoot))
		if hasPrefix && (!isMapped || len(suffix) < len(relativePath)) {
			match.Mapping = mapping
			relativePath = suffix
			isMapped = true
		}
	}
	// Dependencies that are installed inside the checkout are not application code.
	if !isMapped || (!query.InApp && IsLibrary(relativePath)) {
		return match, isMapped
	}
	file := c.trimRepositoryPrefix(strings.TrimPrefix(path.Join(normalizePath(match.Mapping.SourceRoot), relativePath), "/"))
	switch {
	case c.containsFile(file):
		match.File = file
	case relativePath == query.framePath:
		// The empty prefix, which Sentry suggests, matches every path and so rules out no file.
		return Match{}, false
	default:
		match.Excluded = !IsEligible(file) || c.isExcluded(file)
	}
	return match, true
}

// trimRepositoryPrefix converts file from repository-relative to
// checkout-relative, for a checkout that is a subdirectory of the repository.
func (c Checkout) trimRepositoryPrefix(file string) string {
	for i := range len(file) {
		if file[i] == '/' && !c.containsFile(file) && strings.HasSuffix(c.root, "/"+file[:i+1]) {
			return file[i+1:]
		}
	}
	return file
}

// findBestCandidates returns the files that share the most trailing segments
// with the query's path, and that segment count. File content breaks ties, and
// can reject every candidate of a third-party frame.
func (c Checkout) findBestCandidates(query frameQuery) (candidates []string, sharedCount int) {
	packagePath, isLibrary := extractPackagePath(query.framePath)
	searchPath := c.getSearchPath(query)
	for _, file := range c.filesByBaseName[path.Base(searchPath)] {
		// Flask's app.py is not application code, but the application may be installed as a package.
		if isLibrary && !isPackageSource(file, packagePath, query.InApp) {
			continue
		}
		// Java directories mirror the package name, and Spring also has a web/Controller.java.
		if !query.InApp && strings.HasSuffix(file, ".java") && !isAbsolute(query.framePath) && !hasPathSuffix(file, query.framePath) {
			continue
		}
		switch count := CountSharedSegments(searchPath, file); {
		case count > sharedCount:
			candidates = []string{file}
			sharedCount = count
		case count == sharedCount:
			candidates = append(candidates, file)
		}
	}
	if c.Contradicts != nil && (len(candidates) > 1 || query.isThirdParty) && len(candidates) <= maxCandidateCount {
		remaining := slices.DeleteFunc(slices.Clone(candidates), func(file string) bool { return c.Contradicts(file, query.Frame) })
		if len(remaining) > 0 || query.isThirdParty {
			candidates = remaining
		}
	}
	return candidates, sharedCount
}

// isPackageSource reports whether file can be the source of the installed file packagePath.
func isPackageSource(file, packagePath string, isInApp bool) bool {
	return hasPathSuffix(file, "src/"+packagePath) ||
		(file == packagePath && strings.Contains(file, "/")) ||
		(isInApp && hasPathSuffix(file, packagePath))
}

// resolveAmbiguousFrame resolves a query that matched neither a mapping nor a
// unique multi-segment suffix.
func (c Checkout) resolveAmbiguousFrame(query frameQuery) Match {
	candidates, _ := c.findBestCandidates(query)
	if i := slices.IndexFunc(candidates, func(file string) bool { return hasPathSuffix(c.getSearchPath(query), file) }); i >= 0 {
		return newMatch(query.framePath, candidates[i])
	}
	switch {
	case query.isThirdParty:
		return Match{}
	case len(candidates) == 1:
		return newMatch(query.framePath, candidates[0])
	}
	return Match{Candidates: candidates[:min(len(candidates), maxCandidateCount)]}
}

// findOriginalFile returns the only TypeScript or JSX file that has the name of
// the script framePath, or "".
func (c Checkout) findOriginalFile(framePath string) string {
	if !slices.Contains([]string{".js", ".mjs", ".cjs"}, path.Ext(framePath)) {
		return ""
	}
	var originals []string
	for _, extension := range []string{".ts", ".tsx", ".mts", ".cts", ".jsx"} {
		candidates, _ := c.findBestCandidates(frameQuery{framePath: trimExtension(framePath) + extension})
		originals = append(originals, candidates...)
	}
	if len(originals) != 1 {
		return ""
	}
	return originals[0]
}

func newMatch(framePath, file string) Match {
	sharedCount := CountSharedSegments(trimExtension(framePath), trimExtension(file))
	return Match{File: file, Mapping: issue.Mapping{StackRoot: trimSegments(framePath, sharedCount), SourceRoot: trimSegments(file, sharedCount)}}
}

// SuggestMappings returns the inferred mappings of events that are not in
// stored, sorted by StackRoot. For each StackRoot it keeps the mapping that
// resolves the most files.
func (c Checkout) SuggestMappings(events []event.Event, stored []issue.Mapping) []issue.Mapping {
	fileCounts := map[issue.Mapping]int{}
	isCounted := map[string]bool{}
	for _, e := range events {
		for framePath, match := range c.ResolveFrames(CollectFrames(e), stored) {
			if match.File != "" && !match.IsStored && match.Mapping != (issue.Mapping{}) && !isCounted[framePath] {
				fileCounts[match.Mapping]++
				isCounted[framePath] = true
			}
		}
	}
	sorted := slices.SortedFunc(maps.Keys(fileCounts), func(a, b issue.Mapping) int {
		return cmp.Or(cmp.Compare(a.StackRoot, b.StackRoot), fileCounts[b]-fileCounts[a], cmp.Compare(a.SourceRoot, b.SourceRoot))
	})
	return slices.CompactFunc(sorted, func(a, b issue.Mapping) bool { return a.StackRoot == b.StackRoot })
}

// CollectFrames returns the frames of every stack in events.
func CollectFrames(events ...event.Event) []event.Frame {
	var frames []event.Frame
	for _, e := range events {
		for _, exception := range e.Exceptions {
			frames = append(frames, exception.Frames...)
		}
		frames = append(frames, e.Stack...)
	}
	return frames
}

// NewBaseNameFilter returns a predicate that accepts the base name of every
// file that a Checkout needs to resolve frames.
func NewBaseNameFilter(frames []event.Frame) func(baseName string) bool {
	stems := map[string]bool{}
	for _, frame := range frames {
		stems[trimExtension(path.Base(NormalizeFramePath(frame)))] = true
	}
	return func(baseName string) bool { return stems[trimExtension(baseName)] }
}

func trimExtension(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

// HasInAppFrame reports whether the SDK marked any of frames as in-app. It
// marks none in a Go binary built with -trimpath.
func HasInAppFrame(frames []event.Frame) bool {
	return slices.ContainsFunc(frames, func(frame event.Frame) bool { return frame.InApp })
}
