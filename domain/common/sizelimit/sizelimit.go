// Package sizelimit bounds the length of a byte stream. Unlike io.LimitReader,
// which truncates silently, it fails with fault.TooLarge.
package sizelimit

import (
	"io"

	"github.com/parecode/parecode/domain/common/fault"
)

// Writer forwards at most maxBytes to its destination. The write that would
// exceed the limit forwards nothing and fails, as does every later write.
type Writer struct {
	destination io.Writer
	subject     string
	maxBytes    int
	byteCount   int
}

// NewWriter returns a Writer. subject names the stream in the error, as in NewError.
func NewWriter(destination io.Writer, subject string, maxBytes int) *Writer {
	return &Writer{destination: destination, subject: subject, maxBytes: maxBytes}
}

// Write implements io.Writer.
func (w *Writer) Write(data []byte) (int, error) {
	w.byteCount += len(data)
	if w.IsExceeded() {
		return 0, NewError(w.subject, w.maxBytes)
	}
	return w.destination.Write(data)
}

// IsExceeded reports whether a write has exceeded the limit.
func (w *Writer) IsExceeded() bool { return w.byteCount > w.maxBytes }

// NewReader returns a reader that fails once source yields more than maxBytes.
func NewReader(source io.Reader, subject string, maxBytes int) io.Reader {
	return io.TeeReader(source, NewWriter(io.Discard, subject, maxBytes))
}

// NewError returns the fault.TooLarge for an exceeded limit. subject starts the
// sentence, as in "The request". Limits below 10 MiB are formatted in KiB.
func NewError(subject string, maxBytes int) error {
	if maxBytes < 10<<20 {
		return fault.TooLarge.Errorf("%s is over %d KiB.", subject, maxBytes>>10)
	}
	return fault.TooLarge.Errorf("%s is over %d MiB.", subject, maxBytes>>20)
}
