package sourcemap

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"slices"
	"strings"
	"sync"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
)

// maxGeneratedLines bounds the lines of a generated file.
const maxGeneratedLines = 1 << 22

// ErrTooLarge is the error for a map or script above MaxBytes.
var ErrTooLarge = fault.TooLarge.Errorf("it exceeds %d MiB", MaxBytes>>20)

// Map is a parsed source map. It is safe for concurrent use.
type Map struct {
	debugID string
	sources []*originalFile
	// segments are sorted by generated line, then column.
	segments  []segment
	script    generatedFile
	sizeBytes int
}

// segment maps the generated text from its position to that of the next segment. All
// positions are 0-based, and columns count UTF-16 code units.
type segment struct {
	line, column int32
	// sourceIndex is -1 for generated text that has no original.
	sourceIndex, sourceLine int32
}

func compareSegments(a, b segment) int {
	return cmp.Or(cmp.Compare(a.line, b.line), cmp.Compare(a.column, b.column))
}

type originalFile struct {
	name      string
	isIgnored bool
	// parseContent returns no lines if the map lacks the file's content.
	parseContent func() (text.Lines, outline.Outline)
}

// document is the JSON of a source map, as specified by ECMA-426.
type document struct {
	Version        int      `json:"version"`
	SourceRoot     string   `json:"sourceRoot"`
	Sources        []string `json:"sources"`
	SourcesContent []string `json:"sourcesContent"`
	Mappings       string   `json:"mappings"`
	IgnoreList     []int    `json:"ignoreList"`
	DebugID        string   `json:"debugId"`
	LegacyDebugID  string   `json:"debug_id"`
	Sections       []struct {
		Offset struct {
			Line   int32 `json:"line"`
			Column int32 `json:"column"`
		} `json:"offset"`
		Map document `json:"map"`
	} `json:"sections"`
}

// Parse decodes a version 3 source map or index map. It fails with ErrTooLarge or
// fault.Invalid, whose message is a clause about the map.
func Parse(content Content) (*Map, error) {
	if len(content.Map) > MaxBytes || len(content.Script) > MaxBytes {
		return nil, ErrTooLarge
	}
	raw := bytes.TrimPrefix(bytes.TrimPrefix(content.Map, []byte("\uFEFF")), []byte(")]}'"))
	var root document
	if err := json.Unmarshal(raw, &root, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)); err != nil || root.Version != 3 {
		return nil, fault.Invalid.Errorf("it is not the JSON of a version 3 source map")
	}
	m := &Map{
		debugID: NormalizeDebugID(cmp.Or(root.DebugID, root.LegacyDebugID, ParseDebugID(content.Script))),
		script:  newGeneratedFile(content.Script),
	}
	if err := m.addDocument(root, segment{}); err != nil {
		return nil, err
	}
	for _, section := range root.Sections {
		if err := m.addDocument(section.Map, segment{line: section.Offset.Line, column: section.Offset.Column}); err != nil {
			return nil, err
		}
	}
	if !slices.IsSortedFunc(m.segments, compareSegments) {
		slices.SortStableFunc(m.segments, compareSegments)
	}
	const segmentBytes = 16
	m.sizeBytes += len(content.Script) + segmentBytes*cap(m.segments)
	return m, nil
}

// EstimateSize returns the approximate number of bytes that m retains.
func (m *Map) EstimateSize() int { return m.sizeBytes }

// addDocument adds the sources and mappings of a section that starts at offset.
func (m *Map) addDocument(section document, offset segment) error {
	const maxSourceCount, sourceOverheadBytes = 100_000, 200
	if len(m.sources)+len(section.Sources) > maxSourceCount {
		return fault.Invalid.Errorf("it has more than %d sources", maxSourceCount)
	}
	firstIndex := len(m.sources)
	for i, name := range section.Sources {
		var content []byte
		if i < len(section.SourcesContent) {
			content = []byte(section.SourcesContent[i])
		}
		m.sizeBytes += sourceOverheadBytes + len(content)
		m.sources = append(m.sources, &originalFile{
			name: joinSourceRoot(section.SourceRoot, name),
			parseContent: sync.OnceValues(func() (text.Lines, outline.Outline) {
				body, _ := text.Decode(content)
				return text.NewLines(body), outline.Parse(GetFileName(name), body)
			}),
		})
	}
	for _, index := range section.IgnoreList {
		if index >= 0 && index < len(section.Sources) {
			m.sources[firstIndex+index].isIgnored = true
		}
	}
	return m.decodeMappings(section.Mappings, offset, firstIndex)
}

func joinSourceRoot(root, name string) string {
	const maxRootBytes = 1024
	if root == "" || len(root) > maxRootBytes || strings.Contains(name, "://") {
		return name
	}
	return strings.TrimSuffix(root, "/") + "/" + name
}

var errInvalidMappings = fault.Invalid.Errorf("its mappings are malformed")

// decodeMappings appends the segments of a mappings string, whose source 0 is
// m.sources[firstIndex].
func (m *Map) decodeMappings(mappings string, offset segment, firstIndex int) error {
	const minSegmentBytes = 5
	m.segments = slices.Grow(m.segments, min(strings.Count(mappings, ",")+strings.Count(mappings, ";")+1, len(mappings)/minSegmentBytes+1))
	current := offset
	current.sourceIndex = int32(firstIndex)
	for line := range strings.SplitSeq(mappings, ";") {
		for encoded := range strings.SplitSeq(line, ",") {
			deltas, count := decodeFields(encoded)
			current.column += deltas[0]
			current.sourceIndex += deltas[1]
			current.sourceLine += deltas[2]
			isInRange := int(current.sourceIndex) >= firstIndex && int(current.sourceIndex) < len(m.sources) && current.sourceLine >= 0
			switch {
			case count == 0:
			case count == 1:
				m.addSegment(segment{line: current.line, column: current.column, sourceIndex: -1})
			case count < 4 || !isInRange:
				return errInvalidMappings
			default:
				m.addSegment(current)
			}
		}
		current.line++
		current.column = 0
		if current.line > maxGeneratedLines {
			return errInvalidMappings
		}
	}
	return nil
}

// addSegment omits a segment that continues the original line of the previous one,
// because original columns are not reported.
func (m *Map) addSegment(next segment) {
	if count := len(m.segments); count > 0 {
		last := m.segments[count-1]
		if last.line == next.line && last.column <= next.column && last.sourceIndex == next.sourceIndex && last.sourceLine == next.sourceLine {
			return
		}
	}
	m.segments = append(m.segments, next)
}

// decodeFields decodes the base64 VLQ numbers of one segment. count is -1 if encoded is
// malformed.
func decodeFields(encoded string) (fields [5]int32, count int) {
	const (
		alphabet        = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
		continuationBit = 32
	)
	var value uint32
	shift := 0
	for i := range len(encoded) {
		digit := strings.IndexByte(alphabet, encoded[i])
		if digit < 0 || shift > 30 || count == len(fields) {
			return fields, -1
		}
		value |= uint32(digit%continuationBit) << shift
		shift += 5
		if digit < continuationBit {
			fields[count] = int32(value >> 1)
			if value&1 != 0 {
				fields[count] = -fields[count]
			}
			count++
			value = 0
			shift = 0
		}
	}
	if shift > 0 {
		return fields, -1
	}
	return fields, count
}

// findSegment returns the segment that covers a 1-based line and column. Column 0 is
// unknown, and matches only if the whole line has one origin.
func (m *Map) findSegment(line, column int) (segment, bool) {
	target := segment{line: int32(line - 1), column: int32(column - 1)}
	index, isExact := slices.BinarySearchFunc(m.segments, target, compareSegments)
	if column > 0 && !isExact {
		index--
	}
	isOnLine := func(index int) bool {
		return index >= 0 && index < len(m.segments) && m.segments[index].line == target.line
	}
	if !isOnLine(index) || (column == 0 && isOnLine(index+1)) {
		return segment{}, false
	}
	return m.segments[index], m.segments[index].sourceIndex >= 0
}
