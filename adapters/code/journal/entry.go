package journal

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/parecode/parecode/domain/code/change"
)

// An entry file contains four lines followed by binary data:
//
//	parecode journal 1
//	the status: one letter for the phase, and one per step for its write method
//	CRC-32 and JSON of the summary
//	CRC-32 and JSON of the intent
//	per step, the old content and then the differing part of the new content
//
// Only the status line is ever overwritten, which allocates no disk space.
const (
	headerPrefix  = "parecode journal "
	formatVersion = "1"
	header        = headerPrefix + formatVersion + "\n"

	methodInPlace = 'i'
	methodRename  = '-'
)

var (
	errDamaged     = errors.New("damaged")
	errNewerFormat = errors.New("newer format")
)

// phase is the state of a transaction.
type phase byte

const (
	phaseStaging     phase = 'S' // Only temporary files and new directories exist.
	phaseCommitted   phase = 'C' // Everything is staged; files may have changed.
	phaseDone        phase = 'D' // Every file is changed and synced.
	phaseRollingBack phase = 'R' // Changed files are being restored.
)

// entry is the write-ahead record of one transaction.
type entry struct {
	// fileName is relative to the journal directory.
	fileName string
	phase    phase
	summary
	intent
}

// summary is the part of an entry that a history listing reads.
type summary struct {
	ID        string        `json:"id"`
	Time      time.Time     `json:"time"`
	Workspace encodedPath   `json:"workspace"`
	Paths     []encodedPath `json:"paths"`
	Undoes    string        `json:"undoes,omitempty"`
	// WorkspaceInode identifies the workspace after it is renamed.
	WorkspaceInode uint64 `json:"inode,omitempty"`
}

// intent lists the filesystem operations of a transaction.
type intent struct {
	// TemporaryPrefix starts the names of this transaction's temporary files.
	TemporaryPrefix string  `json:"temp"`
	Steps           []*step `json:"steps"`
	// CreatedDirectories are created during staging. Parents come first.
	CreatedDirectories []encodedPath `json:"made,omitempty"`
	// EmptiedDirectories are removed at the end if empty. Parents come first.
	EmptiedDirectories []encodedPath `json:"vacated,omitempty"`
}

// storedIntent adds the layout and checksum of the binary data.
type storedIntent struct {
	intent
	BlobLayouts  []blobLayout `json:"cuts"`
	BlobChecksum uint32       `json:"crc"`
}

// blobLayout contains one step's lengths in bytes. The new content is a prefix
// of the old content, then the stored middle, then a suffix of the old content.
type blobLayout struct {
	OldLength    uint `json:"old"`
	PrefixLength uint `json:"head"`
	MiddleLength uint `json:"middle"`
	SuffixLength uint `json:"tail"`
}

// fitsIn reports whether the layout is consistent and needs at most size bytes.
func (l blobLayout) fitsIn(size uint) bool {
	return l.OldLength <= size && l.MiddleLength <= size-l.OldLength && l.PrefixLength <= l.OldLength && l.SuffixLength <= l.OldLength
}

// encodedPath is a path or attribute name that round-trips through JSON even if
// it is not valid UTF-8.
type encodedPath string

func (p encodedPath) MarshalText() ([]byte, error) {
	if utf8.ValidString(string(p)) && !strings.HasPrefix(string(p), `"`) {
		return []byte(p), nil
	}
	return strconv.AppendQuote(nil, string(p)), nil
}

func (p *encodedPath) UnmarshalText(text []byte) (err error) {
	path := string(text)
	if strings.HasPrefix(path, `"`) {
		path, err = strconv.Unquote(path)
	}
	*p = encodedPath(path)
	return err
}

// temporaryNamePrefix starts the name of every temporary file.
const temporaryNamePrefix = ".parecode-"

func newTemporaryPrefix() string { return temporaryNamePrefix + strings.ToLower(rand.Text()[:10]) }

func (s summary) toRecord() change.Record {
	record := change.Record{ID: s.ID, Time: s.Time, Workspace: string(s.Workspace), Undoes: s.Undoes}
	for _, path := range s.Paths {
		record.Paths = append(record.Paths, string(path))
	}
	return record
}

func (e *entry) encodeStatus() []byte {
	status := []byte{byte(e.phase)}
	for _, s := range e.Steps {
		if s.inPlace {
			status = append(status, methodInPlace)
		} else {
			status = append(status, methodRename)
		}
	}
	return status
}

func (e *entry) encode(output io.Writer) error {
	stored := storedIntent{intent: e.intent}
	var blobs [][]byte
	for _, s := range e.Steps {
		prefixLength, suffixLength := measureCommonAffixes(s.before, s.after)
		middle := s.after[prefixLength : len(s.after)-suffixLength]
		stored.BlobLayouts = append(stored.BlobLayouts, blobLayout{uint(len(s.before)), uint(prefixLength), uint(len(middle)), uint(suffixLength)})
		blobs = append(blobs, s.before, middle)
	}
	for _, blob := range blobs {
		stored.BlobChecksum = crc32.Update(stored.BlobChecksum, crc32.IEEETable, blob)
	}
	writer := bufio.NewWriterSize(output, 64<<10) // Flush returns the first write error.
	fmt.Fprintf(writer, "%s%s\n", header, e.encodeStatus())
	if err := errors.Join(writeJSONLine(writer, e.summary), writeJSONLine(writer, stored)); err != nil {
		return err
	}
	for _, blob := range blobs {
		_, _ = writer.Write(blob)
	}
	return writer.Flush()
}

// measureCommonAffixes returns the lengths of the common prefix and the common
// suffix of a and b. The two do not overlap.
func measureCommonAffixes(a, b []byte) (prefixLength, suffixLength int) {
	maxLength := min(len(a), len(b))
	for prefixLength < maxLength && a[prefixLength] == b[prefixLength] {
		prefixLength++
	}
	for prefixLength+suffixLength < maxLength && a[len(a)-1-suffixLength] == b[len(b)-1-suffixLength] {
		suffixLength++
	}
	return prefixLength, suffixLength
}

// decodeSummary reads the first three lines, and returns each step's write method.
func (e *entry) decodeSummary(reader *bufio.Reader) (methods []byte, err error) {
	if err := readHeader(reader); err != nil {
		return nil, err
	}
	status, err := readLine(reader)
	if len(status) > 0 {
		e.phase = phase(status[0])
	}
	if err != nil {
		return nil, err
	}
	if !slices.Contains([]phase{phaseStaging, phaseCommitted, phaseDone, phaseRollingBack}, e.phase) {
		return nil, errDamaged
	}
	return status[1:], readJSONLine(reader, &e.summary)
}

// decode reads a whole entry. It sets e.phase if that is readable, even on error.
func (e *entry) decode(reader *bufio.Reader) error {
	methods, err := e.decodeSummary(reader)
	if err != nil {
		return err
	}
	var stored storedIntent
	if err := readJSONLine(reader, &stored); err != nil {
		return err
	}
	blobs, err := io.ReadAll(reader)
	if err != nil {
		return err
	}
	e.intent = stored.intent
	if crc32.ChecksumIEEE(blobs) != stored.BlobChecksum || len(methods) != len(e.Steps) || len(stored.BlobLayouts) != len(e.Steps) {
		return errDamaged
	}
	for i, layout := range stored.BlobLayouts {
		s := e.Steps[i]
		if s == nil || !layout.fitsIn(uint(len(blobs))) {
			return errDamaged
		}
		s.before = blobs[:layout.OldLength]
		middle := blobs[layout.OldLength:][:layout.MiddleLength]
		s.after = slices.Concat(s.before[:layout.PrefixLength], middle, s.before[layout.OldLength-layout.SuffixLength:])
		s.inPlace = methods[i] == methodInPlace
		s.mayHaveMoved = s.Operation == change.Move
		if s.inPlace && !s.modifiesContent() { // The status line has no checksum.
			return errDamaged
		}
		blobs = blobs[layout.OldLength+layout.MiddleLength:]
	}
	return nil
}

func readHeader(reader *bufio.Reader) error {
	line, err := readLine(reader)
	if err != nil {
		return err
	}
	version, hasPrefix := strings.CutPrefix(string(line), headerPrefix)
	if hasPrefix && version == formatVersion {
		return nil
	}
	if number, err := strconv.Atoi(version); hasPrefix && err == nil && number > 0 {
		return errNewerFormat
	}
	return errDamaged
}

// readLine returns errDamaged, with the partial line, if the newline is missing.
func readLine(reader *bufio.Reader) ([]byte, error) {
	line, err := reader.ReadBytes('\n')
	if errors.Is(err, io.EOF) {
		err = errDamaged
	}
	return bytes.TrimSuffix(line, []byte("\n")), err
}

func formatChecksum(data []byte) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE(data)) }

func writeJSONLine(writer io.Writer, value any) error {
	data, err := json.Marshal(value)
	if err == nil {
		_, err = fmt.Fprintf(writer, "%s %s\n", formatChecksum(data), data)
	}
	return err
}

func readJSONLine(reader *bufio.Reader, value any) error {
	line, err := readLine(reader)
	if err != nil {
		return err
	}
	checksum, data, _ := bytes.Cut(line, []byte(" "))
	if string(checksum) != formatChecksum(data) || json.Unmarshal(data, value) != nil {
		return errDamaged
	}
	return nil
}
