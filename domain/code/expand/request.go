// Package expand parses requests for parts of files and renders the replies:
// line ranges, declarations by name or line, whole files and outlines.
package expand

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/reply"
	"github.com/parecode/parecode/domain/code/window"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/common/toolargs"
)

// MaxRanges is the maximum number of ranges in one request.
const MaxRanges = 200

// endOfFile is a line number greater than any file's line count.
const endOfFile = 1 << 30

// Request specifies what to read: either File with optional line numbers, or
// Ranges.
type Request struct {
	File string
	// StartLine and EndLine default to the first and last line of File if zero.
	StartLine, EndLine int
	// Ranges are written f:10-40, f:25, f:1-5,20-30, f#name, dir#name, #name or f.
	Ranges                      []string
	ContextBefore, ContextAfter int
	// MaxTokens is reply.DefaultTokens if zero.
	MaxTokens int
}

// ParseRequest parses the JSON arguments of ParecodeExpand.
func ParseRequest(raw []byte) (Request, error) {
	arguments := toolargs.ExpandDialect.Parse(raw)
	arguments.DropEmpty()
	req := Request{
		Ranges:        arguments.GetStrings("ranges"),
		File:          arguments.GetString("file"),
		StartLine:     arguments.GetIntAtLeast("startLine", 1),
		EndLine:       arguments.GetIntAtLeast("endLine", 1),
		ContextBefore: arguments.GetInt("contextBefore"),
		ContextAfter:  arguments.GetInt("contextAfter"),
		MaxTokens:     arguments.GetInt("maxTokens"),
	}
	req.applyReadArguments(arguments)
	return req, arguments.Err()
}

// applyReadArguments converts the arguments of other tools that read files,
// limit and viewRange, to r's line numbers.
func (r *Request) applyReadArguments(arguments *toolargs.Object) {
	if arguments.IsPresent("viewRange") {
		lines := arguments.GetInts("viewRange")
		if len(lines) != 2 || r.StartLine != 0 || r.EndLine != 0 {
			arguments.AddErrorf("view_range must be [first, last], without startLine and endLine")
			return
		}
		r.StartLine = lines[0]
		r.EndLine = max(lines[1], 0) // -1 is the end of the file
	}
	if arguments.IsPresent("limit") {
		endLine := max(r.StartLine, 1) + arguments.GetIntAtLeast("limit", 1) - 1
		if r.EndLine != 0 && r.EndLine != endLine {
			arguments.AddErrorf("limit ends at line %d, but endLine is %d; send one of them", endLine, r.EndLine)
		}
		r.EndLine = endLine
	}
}

// Target is one parsed range. If only Path is set, it is the whole file.
type Target struct {
	Path string
	// Lines is a range of lines.
	Lines window.Window
	// EnclosedLine selects the innermost declaration that contains this line.
	EnclosedLine int
	// Name selects a declaration in the file, or under the directory, at Path.
	Name string

	decl outline.Decl // the declaration that Lines covers, once Name is resolved
}

// IsWholePath reports whether t selects all of a file, a directory or a glob.
func (t Target) IsWholePath() bool { return t == Target{Path: t.Path} }

func newDeclarationTarget(file string, decl outline.Decl) Target {
	return Target{Path: file, Name: decl.Name, Lines: window.Window{Start: decl.DocStart, End: decl.End}, decl: decl}
}

// ListPathCandidates returns the names whose existence ParseTargets depends on.
// A file name may contain ":" or "#", so it can look like a range.
func (r Request) ListPathCandidates() (names []string) {
	rangeSpecs := r.getRangeSpecs()
	// ParseTargets fails before it reads more ranges than this.
	for _, rangeSpec := range rangeSpecs[:min(len(rangeSpecs), MaxRanges+1)] {
		names = append(names, rangeSpec)
		rangeSpec = convertLocation(rangeSpec)
		if getLineSuffixPattern().MatchString(rangeSpec) {
			continue
		}
		if prefixes := listHashPrefixes(rangeSpec); len(prefixes) > 0 {
			names = append(names, prefixes[1:]...)
		} else if file, _, ok := strings.Cut(rangeSpec, ":"); ok && file != "" {
			names = append(names, file)
		}
	}
	return names
}

// getRangeSpecs returns r.Ranges, or r.File, which may also be written as a range.
func (r Request) getRangeSpecs() []string {
	if r.File != "" {
		return []string{r.File}
	}
	return r.Ranges
}

// ParseTargets validates r and parses its ranges. exists is true for each name
// from ListPathCandidates that exists in the workspace.
func (r Request) ParseTargets(exists map[string]bool) ([]Target, error) {
	hasLines := r.StartLine != 0 || r.EndLine != 0
	switch err := reply.CheckMaxTokens(r.MaxTokens); {
	case err != nil:
		return nil, err
	case min(r.StartLine, r.EndLine, r.ContextBefore, r.ContextAfter) < 0:
		return nil, fault.Invalid.Errorf("startLine, endLine, contextBefore and contextAfter cannot be negative")
	case len(r.Ranges) > 0 && (r.File != "" || hasLines):
		return nil, fault.Invalid.Errorf("ranges cannot be combined with file, startLine or endLine. Write each as a range, such as a.go:10-40")
	case len(r.Ranges) == 0 && r.File == "":
		return nil, fault.Invalid.Errorf("nothing to read. Send ranges, such as a.go:10-40 or #name, or file with startLine and endLine")
	case hasLines:
		lines := window.Window{Start: max(r.StartLine, 1), End: r.EndLine}
		if r.EndLine == 0 {
			lines.End = endOfFile
		}
		return []Target{{Path: r.File, Lines: lines}}, nil
	}
	var targets []Target
	for _, rangeSpec := range r.getRangeSpecs() {
		parsed, err := parseRange(rangeSpec, exists)
		if err != nil {
			return nil, err
		}
		targets = append(targets, parsed...)
		if len(targets) > MaxRanges {
			return nil, fault.TooLarge.Errorf("the ranges are over the limit of %d; split them across calls", MaxRanges)
		}
	}
	return targets, nil
}

// getLineSuffixPattern matches the line numbers that end a range, including the
// compiler form a.go:25:7 and the link form a.go#L10-L40.
var getLineSuffixPattern = sync.OnceValue(func() *regexp.Regexp {
	const span = `\d+(?:-L?\d*)?`
	return regexp.MustCompile(`(?::L?|#L)(` + span + `(?:, ?` + span + `)*)(?::\d+)?$`)
})

func parseRange(rangeSpec string, exists map[string]bool) ([]Target, error) {
	if exists[rangeSpec] {
		return []Target{{Path: rangeSpec}}, nil
	}
	rangeSpec = convertLocation(rangeSpec)
	if m := getLineSuffixPattern().FindStringSubmatch(rangeSpec); m != nil {
		return parseLineTargets(strings.TrimSuffix(rangeSpec, m[0]), m[1]), nil
	}
	// A name may also contain "#", as in JavaScript's Class.#private. The path is
	// the longest prefix that exists, or else the shortest prefix.
	for i, path := range slices.Backward(listHashPrefixes(rangeSpec)) {
		if i == 0 || exists[path] {
			return []Target{{Path: path, Name: strings.TrimSuffix(rangeSpec[len(path)+1:], "()")}}, nil
		}
	}
	if file, _, ok := strings.Cut(rangeSpec, ":"); ok && file != "" && exists[file] {
		return nil, fault.Invalid.Errorf("%s is not a range. Write f:10-40, f:25 or f#name", text.Clip(rangeSpec, 200))
	}
	return []Target{{Path: rangeSpec}}, nil
}

// listHashPrefixes returns the text before each "#" in rangeSpec, shortest first.
func listHashPrefixes(rangeSpec string) (prefixes []string) {
	for i := range len(rangeSpec) {
		if rangeSpec[i] == '#' {
			prefixes = append(prefixes, rangeSpec[:i])
		}
	}
	return prefixes
}

func parseLineTargets(file, spans string) (targets []Target) {
	for span := range strings.SplitSeq(spans, ",") {
		start, end, isRange := strings.Cut(strings.TrimSpace(span), "-")
		first := max(parseLineNumber(start), 1)
		if isRange {
			targets = append(targets, Target{Path: file, Lines: window.Window{Start: first, End: parseLineNumber(strings.TrimPrefix(end, "L"))}})
		} else {
			targets = append(targets, Target{Path: file, EnclosedLine: first})
		}
	}
	return targets
}

// parseLineNumber parses digits. It returns endOfFile if digits is empty or the
// value exceeds endOfFile.
func parseLineNumber(digits string) int {
	n, err := strconv.Atoi(digits)
	if err != nil {
		return endOfFile
	}
	return min(n, endOfFile)
}
