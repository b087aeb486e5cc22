package sourcemap

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/redact"
)

// An SDK truncates a long line to snippetLength characters, which start snippetOffset
// before the frame's column unless the line ends sooner.
const (
	snippetLength = 140
	snippetOffset = 60
)

// generatedFile is the script that a map describes. It has no lines if it is unavailable.
type generatedFile struct {
	lines text.Lines
	// maxColumnError bounds the difference between a column and its byte offset.
	maxColumnError int
}

func newGeneratedFile(script []byte) generatedFile {
	body, _ := text.Decode(script)
	return generatedFile{lines: text.NewLines(body), maxColumnError: len(body) - utf8.RuneCount(body)}
}

func (f generatedFile) isAvailable() bool { return f.lines.Count() > 0 }

// agreesWithFrame reports whether f has the position of frame, and there any source
// line that was sent with it.
func (f generatedFile) agreesWithFrame(frame event.Frame) bool {
	if frame.Line > f.lines.Count() {
		return false
	}
	line := f.lines.Text(frame.Line)
	if frame.Column > len(line)+1 {
		return false
	}
	snippet, lacksStart := strings.CutPrefix(strings.TrimPrefix(frame.Code, "'{snip} "), "{snip} ")
	lacksStart = lacksStart || len(snippet) < len(frame.Code)
	snippet, lacksEnd := strings.CutSuffix(snippet, " {snip}")
	snippet, _, isMasked := strings.Cut(snippet, redact.Mask)
	if !lacksStart {
		rest, hasPrefix := bytes.CutPrefix(bytes.TrimSpace(line), []byte(strings.TrimSpace(strings.TrimPrefix(snippet, "\uFEFF"))))
		return hasPrefix && (len(rest) == 0 || lacksEnd || isMasked || frame.Code == "")
	}
	minStart := frame.Column - snippetLength - 1
	if lacksEnd {
		minStart = frame.Column - snippetOffset - 1
	}
	maxEnd := frame.Column - snippetOffset + len(snippet) + f.maxColumnError
	return bytes.Contains(line[max(minStart, 0):min(max(maxEnd, minStart, 0), len(line))], []byte(snippet))
}
