package text

import "unicode/utf8"

// Ellipsis marks where text was truncated.
const Ellipsis = "…"

// Clip truncates s to at most maxBytes bytes at a rune boundary, and appends
// Ellipsis if it removed anything.
func Clip(s string, maxBytes int) string {
	if len(s) <= maxBytes {
		return s
	}
	return s[:findRuneStart(s, maxBytes)] + Ellipsis
}

// ClipOptions sizes the part of a line that ClipAround keeps, in bytes.
type ClipOptions struct {
	// MarginBefore and MarginAfter are kept on each side of the focus.
	MarginBefore, MarginAfter int
	// MinBytes and MaxBytes bound the length of the part. It exceeds MinBytes
	// only to cover the focus and MarginAfter.
	MinBytes, MaxBytes int
	// ExtendBackward starts the part earlier if the line ends within MinBytes.
	ExtendBackward bool
}

// ClipAround returns the part of line around focus, truncated at rune
// boundaries, with Ellipsis at each truncated end. focus may extend past
// either end of line.
func ClipAround[T string | []byte](line T, focus Span, options ClipOptions) string {
	start := min(max(focus.Start-options.MarginBefore, 0), len(line))
	if options.ExtendBackward {
		start = min(start, max(len(line)-options.MinBytes, 0))
	} else {
		start = findRuneStart(line, start)
	}
	end := max(focus.End+options.MarginAfter, start+options.MinBytes)
	end = findRuneStart(line, min(end, start+options.MaxBytes, len(line)))
	start = findRuneStart(line, start)

	clipped := string(line[start:end])
	if start > 0 {
		clipped = Ellipsis + clipped
	}
	if end < len(line) {
		clipped += Ellipsis
	}
	return clipped
}

// findRuneStart returns the offset of the first byte of the rune at offset.
func findRuneStart[T string | []byte](s T, offset int) int {
	minOffset := max(offset-(utf8.UTFMax-1), 0)
	for minOffset < offset && offset < len(s) && !utf8.RuneStart(s[offset]) {
		offset--
	}
	return offset
}
