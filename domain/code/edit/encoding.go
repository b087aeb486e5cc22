package edit

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/parecode/parecode/domain/code/pattern"
	"github.com/parecode/parecode/domain/common/diff"
	"github.com/parecode/parecode/domain/common/text"
)

// byteOrderMark may start an argument that was copied from the top of a file.
const byteOrderMark = "\ufeff"

// nulBytesMessage is the cause given by every failure that is due to NUL bytes.
const nulBytesMessage = "the file contains NUL bytes, so it is binary, or UTF-16 without a byte order mark"

func isUTF16(raw []byte) bool {
	encoding := text.DetectEncoding(raw)
	return encoding == text.UTF16LE || encoding == text.UTF16BE
}

// isInvalidUTF16 reports whether the file has a UTF-16 byte order mark but does
// not round-trip. A UTF-32 byte order mark decodes as a UTF-16 one and a NUL.
func (d *Document) isInvalidUTF16() bool {
	return isUTF16(d.raw) && d.notebook == nil && (bytes.HasPrefix(d.body, []byte{0}) || !bytes.Equal(d.encoding.Encode(d.body), d.raw))
}

// isLiteralReplace reports whether operation specifies every byte that it
// replaces. No other operation is safe in a binary file, which has neither
// lines nor characters.
func isLiteralReplace(operation Operation) bool {
	replace, ok := operation.(Replace)
	return ok && replace.Mode != pattern.Regex
}

// misalignsUTF16 reports whether e resizes a single byte next to a NUL. In
// UTF-16 that is half a code unit, so the rest of the file would be misaligned.
func (d *Document) misalignsUTF16(e diff.Edit) bool {
	isNUL := func(offset int) bool { return 0 <= offset && offset < len(d.body) && d.body[offset] == 0 }
	return e.End-e.Start == 1 && len(e.Text) != 1 && (isNUL(e.Start-1) || isNUL(e.End))
}

// validateEncoding fails edit if writing newText would mix two encodings. It
// reports whether edit is still valid.
func (d *Document) validateEncoding(edit *fileEdit, newText string) bool {
	if !isASCII(newText) && !d.isUTF8() {
		d.rejectEdit(edit, "the file is not UTF-8, and new non-ASCII text would mix two encodings. Send ASCII only, or convert the file first", nil)
	}
	return !edit.failed
}

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf })
}
