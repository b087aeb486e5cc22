// Package text converts a file's bytes to lines, and formats text for replies.
// Offsets are in bytes; lines are 1-based and end only at "\n".
package text

import (
	"bytes"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// MaxBytes bounds what is held in memory in one piece: a file to edit, or a
// single line of a file to search or read.
const MaxBytes = 64 << 20

// Encoding is a file's text encoding, detected from its byte order mark alone.
type Encoding int

// The encodings. NoBOM need not be valid UTF-8.
const (
	NoBOM Encoding = iota
	UTF8BOM
	UTF16LE
	UTF16BE
)

var byteOrderMarks = [...]string{NoBOM: "", UTF8BOM: "\xef\xbb\xbf", UTF16LE: "\xff\xfe", UTF16BE: "\xfe\xff"}

// DetectEncoding returns a file's encoding from its first three bytes.
func DetectEncoding(header []byte) Encoding {
	for _, e := range [...]Encoding{UTF8BOM, UTF16LE, UTF16BE} {
		if bytes.HasPrefix(header, []byte(byteOrderMarks[e])) {
			return e
		}
	}
	return NoBOM
}

// getCodec returns nil if the bytes after the byte order mark need no
// conversion.
func (e Encoding) getCodec() encoding.Encoding {
	switch e {
	case UTF16LE:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case UTF16BE:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	default:
		return nil
	}
}

// Decode returns a file's text without its byte order mark; it may alias raw.
// Invalid UTF-16 decodes to U+FFFD, so check that Encode reproduces raw before
// writing the file back.
func Decode(raw []byte) ([]byte, Encoding) {
	e := DetectEncoding(raw)
	body := raw[len(byteOrderMarks[e]):]
	if codec := e.getCodec(); codec != nil {
		body, _ = codec.NewDecoder().Bytes(body) // replaces invalid input with U+FFFD
	}
	return body, e
}

// Encode is the inverse of Decode.
func (e Encoding) Encode(body []byte) []byte {
	if e == NoBOM {
		return body
	}
	if codec := e.getCodec(); codec != nil {
		body, _ = codec.NewEncoder().Bytes(body) // replaces invalid input with U+FFFD
	}
	return append([]byte(byteOrderMarks[e]), body...)
}

// IsBinary reports whether decoded text contains a NUL, which is ripgrep's test.
func IsBinary(body []byte) bool { return bytes.IndexByte(body, 0) >= 0 }
