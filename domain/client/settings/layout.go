package settings

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/parecode/parecode/domain/common/text"
)

const (
	horizontalWhitespace = " \t"
	whitespace           = " \t\r\n"
)

// formatStyle is a file's formatting. An empty indentUnit selects single-line
// output.
type formatStyle struct{ lineEnd, indentUnit string }

func (d *JSON) detectStyle() formatStyle {
	s := formatStyle{lineEnd: detectLineEnding(d.body), indentUnit: "  "}
	if items := listItems(d.root); len(items) > 0 {
		s.indentUnit = ""
		if first := items[0].first; bytes.ContainsRune(first.BeforeExtra, '\n') {
			s.indentUnit = getIndentAt(d.body, first.StartOffset)
		}
	}
	return s
}

// formatValue indents the compact JSON value, which starts on a line with the
// given indent.
func (s formatStyle) formatValue(value, indent string) string {
	var out bytes.Buffer
	if s.indentUnit == "" || json.Indent(&out, []byte(value), indent, s.indentUnit) != nil {
		return value
	}
	return strings.ReplaceAll(out.String(), "\n", s.lineEnd)
}

// appendItem returns the body with one more item at the end of parent, after
// any comments there.
func (d *JSON) appendItem(parent *hujson.Value, segment, value string) []byte {
	s := d.detectStyle()
	items := listItems(parent)
	closer := parent.EndOffset - 1
	offset := len(bytes.TrimRight(d.body[:closer], whitespace))
	lineBreak := bytes.IndexByte(d.body[offset:closer], '\n')

	outer := getIndentAt(d.body, parent.StartOffset)
	indent := outer + s.indentUnit
	prefix := ""
	suffix := ""
	switch {
	case lineBreak >= 0:
		offset += len(text.TrimLineEnd(d.body[offset : offset+lineBreak+1]))
		if len(items) > 0 && bytes.ContainsRune(items[len(items)-1].first.BeforeExtra, '\n') {
			indent = getIndentAt(d.body, items[len(items)-1].first.StartOffset)
		}
		prefix = s.lineEnd + indent
	case s.indentUnit == "":
	case len(items) == 0:
		prefix = s.lineEnd + indent
		suffix = s.lineEnd + outer
	default:
		prefix = " "
		s.indentUnit = ""
	}

	entry := s.formatValue(value, indent)
	if segment != AppendSegment {
		colon := ": "
		if prefix == "" {
			colon = ":"
		}
		entry = QuoteString(segment) + colon + entry
	}
	if suffix != "" {
		return replaceRange(d.body, offset, closer, prefix+entry+suffix)
	}
	if len(items) == 0 {
		return replaceRange(d.body, offset, offset, prefix+entry)
	}
	last := items[len(items)-1].value
	if d.findCommaAfter(last) >= 0 {
		return replaceRange(d.body, offset, offset, prefix+entry+",")
	}
	return replaceRange(replaceRange(d.body, offset, offset, prefix+entry), last.EndOffset, last.EndOffset, ",")
}

// deleteItem returns the body without parent's item i and one comma.
func (d *JSON) deleteItem(parent *hujson.Value, i int) []byte {
	items := listItems(parent)
	body := d.body
	start := items[i].first.StartOffset
	end := items[i].value.EndOffset
	if comma := d.findCommaAfter(items[i].value); comma >= 0 {
		body = replaceRange(body, comma, comma+1, "")
	} else if i > 0 {
		comma = d.findCommaAfter(items[i-1].value)
		body = replaceRange(body, comma, comma+1, "")
		start--
		end--
	}

	before := bytes.TrimRight(body[:start], horizontalWhitespace)
	above, startsLine := bytes.CutSuffix(before, []byte("\n"))
	after := bytes.TrimLeft(body[end:], horizontalWhitespace)
	endsLine := bytes.HasPrefix(after, []byte("\n")) || bytes.HasPrefix(after, []byte("\r\n"))
	switch {
	case startsLine && endsLine:
		start = len(bytes.TrimSuffix(above, []byte("\r")))
	case startsLine || (i == 0 && len(items) > 1):
		end = len(body) - len(after)
	default:
		start = len(before)
	}
	return replaceRange(body, start, end, "")
}

// findCommaAfter returns the offset of the comma that follows an item, or -1.
func (d *JSON) findCommaAfter(v *hujson.Value) int {
	if offset := v.EndOffset + len(v.AfterExtra); d.body[offset] == ',' {
		return offset
	}
	return -1
}

func findLineStart(body []byte, offset int) int { return bytes.LastIndexByte(body[:offset], '\n') + 1 }

func getIndentAt(body []byte, offset int) string {
	line := body[findLineStart(body, offset):]
	return string(line[:len(line)-len(bytes.TrimLeft(line, horizontalWhitespace))])
}

func detectLineEnding(body []byte) string {
	if bytes.Contains(body, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

func isBlank(b []byte) bool { return len(bytes.TrimLeft(b, whitespace)) == 0 }

func replaceRange(body []byte, start, end int, replacement string) []byte {
	return slices.Concat(body[:start], []byte(replacement), body[end:])
}
