package search

import (
	"unicode/utf8"

	"github.com/parecode/parecode/domain/common/text"
)

// lineWidth limits displayed lines: one longer than maxCharacters is clipped to
// about clippedBytes.
type lineWidth struct{ maxCharacters, clippedBytes int }

// computeLineWidth reduces the default width to maxBytes, the request's
// maxBytesPerFile, but not below 80. Zero selects the default.
func computeLineWidth(maxBytes int) lineWidth {
	const clippedBytes, minBytes = 200, 80
	if maxBytes == 0 {
		return lineWidth{maxLineCharacters, clippedBytes}
	}
	maxBytes = max(maxBytes, minBytes)
	return lineWidth{min(maxLineCharacters, maxBytes), min(clippedBytes, maxBytes)}
}

const maxLineCharacters = 300

// clipLine clips a long line around the match at byte offsets start to end. The
// offsets lie outside line if the match spans lines.
func (w lineWidth) clipLine(line []byte, start, end int) string {
	mayFit := len(line) <= w.maxCharacters*utf8.UTFMax
	if len(line) <= w.maxCharacters || (mayFit && utf8.RuneCount(line) <= w.maxCharacters) {
		return string(line)
	}
	return text.ClipAround(line, text.Span{Start: start, End: end}, text.ClipOptions{
		MarginBefore: w.clippedBytes * 3 / 10, MinBytes: w.clippedBytes, MaxBytes: w.maxCharacters, ExtendBackward: true,
	})
}
