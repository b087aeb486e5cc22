package edit

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"github.com/parecode/parecode/domain/code/fuzzy"
	"github.com/parecode/parecode/domain/code/notebook"
	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/shown"
	"github.com/parecode/parecode/domain/common/diff"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
)

// spliceMergeThreshold is the splice count above which adjacent splices are
// merged, since a splice uses more memory than a short match.
const spliceMergeThreshold = 1 << 14

// Document is the content of one file before the call, with the edits that
// target it. All symlinks and hard links to a file share one Document.
type Document struct {
	path  string
	names []string
	raw   []byte
	mode  diff.Mode

	shownRecord  shown.Record
	hasGoimports bool

	// Set by NewPlan.
	edits []*fileEdit
	// destination is the new path of a file that is both edited and moved.
	destination string
	// requestMatchCount is shared by all documents of the request.
	requestMatchCount *atomic.Int64

	// Decoded from raw by ApplyEdits.
	body       []byte
	encoding   text.Encoding
	matcher    *fuzzy.Text
	isBinary   bool
	isUTF8     func() bool
	getVersion func() shown.Version
	getOutline func() outline.Outline
	// notebook is set if body is the source of a notebook's cells.
	notebook *notebook.Notebook

	// Results of ApplyEdits.
	splices          []splice
	replacementCount int
	sizeDelta        int
	editedBody       []byte
	editedNotebook   []byte // the JSON, if notebook is set
	failures         []failure
	// overrideNotes name the derived replacements that yielded to text which still needs them.
	overrideNotes []string
}

// fileEdit is the state of one edit in one document.
type fileEdit struct {
	// index is the 0-based position in Request.Edits.
	index     int
	operation Operation
	// sourceIndex is the document's position in Target.Sources.
	sourceIndex int
	// fileName is the path as the edit spells it.
	fileName string
	// isBulk and ignoresWhitespace are copied from the edit's Target.
	isBulk, ignoresWhitespace bool

	matchCount  int
	changesText bool
	failed      bool
}

// getBulkNumber returns the 1-based number of a bulk edit, and 0 for any other edit.
func (e *fileEdit) getBulkNumber() int {
	if e.isBulk {
		return e.index + 1
	}
	return 0
}

// splice is one located replacement: a byte range and its new text.
type splice struct {
	diff.Edit
	owner *fileEdit
	// tolerance is the level at which oldString matched.
	tolerance fuzzy.Tolerance
	// wholeLines is set if Text has a final newline even where the file has none.
	wholeLines bool
	precedence Precedence
}

// describeAdjustment returns how the splice deviates from the edit's
// arguments, or "" if it does not.
func (s splice) describeAdjustment() string {
	switch s.tolerance {
	case fuzzy.Whitespace:
		return "matched apart from whitespace"
	case fuzzy.Confusables:
		return "matched apart from look-alikes"
	default:
		return ""
	}
}

// NewDocument returns the document for the regular file at the real path, with
// content raw. names has one entry per hard link that the request uses.
func NewDocument(path string, names []string, raw []byte, executable bool) *Document {
	d := &Document{path: path, names: names, raw: raw, mode: diff.Regular}
	if executable {
		d.mode = diff.Executable
	}
	return d
}

// ApplyEdits locates the document's edits and computes its new text in memory.
// Plan.BuildOutcome reports any failures. Different documents may be processed
// concurrently.
// If ctx is done, it stops early and d must be discarded.
func (d *Document) ApplyEdits(ctx context.Context) {
	d.body, d.encoding = text.Decode(d.raw)
	d.decodeNotebook()
	d.matcher = fuzzy.New(d.body)
	d.isBinary = text.IsBinary(d.body)
	d.isUTF8 = sync.OnceValue(func() bool { return utf8.Valid(d.body) })
	d.getVersion = sync.OnceValue(func() shown.Version { return shown.NewVersion(d.body) })
	d.getOutline = sync.OnceValue(func() outline.Outline { return outline.Parse(d.path, d.body) })
	if d.isInvalidUTF16() {
		d.rejectEdit(d.edits[0], "the file has a UTF-16 byte order mark but is invalid UTF-16 or is UTF-32, so it cannot be written back intact. Convert it first", nil)
		return
	}
	for _, edit := range d.edits {
		if replace, ok := edit.operation.(Replace); ok {
			replace.Template = replace.Template.BindToFile(ctx, d.path)
			edit.operation = replace
		}
		d.locateEdit(edit)
		if ctx.Err() != nil {
			return
		}
	}
	d.sortSplices()
	d.resolvePrecedence()
	d.rejectOverlaps()
	if len(d.failures) > 0 {
		return
	}
	d.preserveMissingNewline()
	d.splices = slices.DeleteFunc(d.splices, func(s splice) bool { return d.isNoOp(s.Edit) })
	d.editedBody = d.applySplices()
	d.preserveGoFormat()
	d.applyAmendments()
	d.encodeNotebook()
	d.matcher = nil // release its indexes, which add up over many files
}

func (d *Document) locateEdit(edit *fileEdit) {
	if d.isBinary && !isLiteralReplace(edit.operation) {
		d.rejectEdit(edit, nulBytesMessage+". Quote the exact bytes in oldString, without a regex, or convert the file first", nil)
		return
	}
	switch operation := edit.operation.(type) {
	case Replace:
		d.replaceText(edit, operation)
	case ReplaceLines:
		d.replaceLines(edit, operation)
	case Insert:
		d.insertLines(edit, operation)
	case Patch:
		if !operation.IsAmendment {
			d.applyPatch(edit, operation.Files[edit.sourceIndex])
		}
	}
}

// applySplices returns a copy of body with the splices applied. They must be sorted.
func (d *Document) applySplices() []byte {
	result := make([]byte, 0, len(d.body)+d.sizeDelta)
	offset := 0
	for _, s := range d.splices {
		result = append(result, d.body[offset:s.Start]...)
		result = append(result, s.Text...)
		offset = s.End
	}
	return append(result, d.body[offset:]...)
}

func (d *Document) isNoOp(e diff.Edit) bool { return string(d.body[e.Start:e.End]) == e.Text }

func (d *Document) isModified() bool { return len(d.splices) > 0 && !bytes.Equal(d.body, d.editedBody) }

func (d *Document) listDiffEdits() []diff.Edit {
	edits := make([]diff.Edit, len(d.splices))
	for i, s := range d.splices {
		edits[i] = s.Edit
	}
	return edits
}

// rejectEdit records a fault.Invalid failure of edit. formatDetail may be nil.
func (d *Document) rejectEdit(edit *fileEdit, reason string, formatDetail func() []string) {
	d.addFailure(edit, fault.Invalid.Errorf("%s", reason), formatDetail)
}

// addFailure records err, unless edit has already failed in this document.
func (d *Document) addFailure(edit *fileEdit, err error, formatDetail func() []string) {
	if edit.failed {
		return
	}
	if d.isBinary {
		formatDetail = nil // the detail would quote binary data
	}
	edit.failed = true
	d.failures = append(d.failures, failure{
		editNumber:   edit.index + 1,
		fileName:     edit.fileName,
		bulkNumber:   edit.getBulkNumber(),
		err:          err,
		formatDetail: formatDetail,
	})
}

func (d *Document) addSplice(s splice) {
	if s.Start == 0 && d.encoding != text.NoBOM && !bytes.HasPrefix(d.body, []byte(byteOrderMark)) {
		s.Text = strings.TrimPrefix(s.Text, byteOrderMark) // Encode restores the file's own
	}
	d.sizeDelta += len(s.Text) - (s.End - s.Start)
	if len(d.body)+d.sizeDelta > text.MaxBytes {
		d.addFailure(s.owner, fault.TooLarge.Errorf("the edited file would exceed the limit of %d MiB", text.MaxBytes>>20), nil)
		return
	}
	if !d.isNoOp(s.Edit) {
		s.owner.changesText = true
		d.replacementCount++
	}
	if last := len(d.splices) - 1; last >= spliceMergeThreshold && d.canMergeSplices(d.splices[last], s) {
		merged := &d.splices[last]
		merged.Text += string(d.body[merged.End:s.Start]) + s.Text
		merged.End = s.End
		return
	}
	d.splices = append(d.splices, s)
}

// canMergeSplices reports whether one splice can replace first and second:
// neither another edit nor an unchanged line may lie between them.
func (d *Document) canMergeSplices(first, second splice) bool {
	const maxMergedBytes = 256
	return len(d.edits) == 1 && d.notebook == nil && first.End <= second.Start &&
		first.describeAdjustment() == "" && second.describeAdjustment() == "" &&
		len(first.Text)+second.Start-first.End < maxMergedBytes &&
		!d.isNoOp(first.Edit) && !d.isNoOp(second.Edit) &&
		bytes.Count(d.body[first.End:second.Start], []byte{'\n'}) <= 1
}

// sortSplices sorts by offset. Insertions at one offset keep their request order.
func (d *Document) sortSplices() {
	slices.SortStableFunc(d.splices, func(a, b splice) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
}

// rejectOverlaps fails the later edit of each overlapping pair of sorted splices.
func (d *Document) rejectOverlaps() {
	var furthest splice // the splice with the greatest End so far
	for _, s := range d.splices {
		if s.Start < furthest.End {
			earlier := furthest.owner
			later := s.owner
			if later.index < earlier.index {
				earlier, later = later, earlier
			}
			d.rejectEdit(later, fmt.Sprintf("it overlaps edit %d at line %d. Merge the two; each is located in the file as it was before the call",
				earlier.index+1, d.matcher.Lines().FindLineNumber(s.Start)), nil)
		}
		if s.End > furthest.End {
			furthest = s
		}
	}
}

// preserveMissingNewline keeps a file without a final newline that way when
// whole lines are added, replaced or removed at its end. It merges the splices
// that are contiguous with the end of the file into one.
func (d *Document) preserveMissingNewline() {
	tailIndex := len(d.splices)
	tailOffset := len(d.body)
	for tailIndex > 0 && d.splices[tailIndex-1].End == tailOffset {
		tailIndex--
		tailOffset = d.splices[tailIndex].Start
	}
	tail := d.splices[tailIndex:]
	if len(tail) == 0 || !tail[len(tail)-1].wholeLines || !lacksFinalNewline(d.body) {
		return
	}
	merged := tail[len(tail)-1]
	// Include the preceding line ending, which is removed if no line remains after it.
	merged.Start = len(text.TrimLineEnd(d.body[:tailOffset]))
	if tailIndex > 0 {
		merged.Start = max(merged.Start, d.splices[tailIndex-1].End)
	}
	content := slices.Clone(d.body[merged.Start:tailOffset])
	for _, s := range tail {
		needsSeparator := lacksFinalNewline(content) || (len(content) == 0 && tailOffset > 0)
		if s.wholeLines && s.Start == len(d.body) && needsSeparator {
			lineEnding := s.Text[len(text.TrimLineEnd([]byte(s.Text))):]
			content = append(content, lineEnding...)
		}
		content = append(content, s.Text...)
		if merged.describeAdjustment() == "" {
			merged.owner = s.owner
			merged.tolerance = s.tolerance
		}
	}
	merged.Text = string(text.TrimLineEnd(content))
	d.splices = append(d.splices[:tailIndex], merged)
}

func lacksFinalNewline(body []byte) bool { return len(body) > 0 && body[len(body)-1] != '\n' }
