package diff

import (
	"bytes"
	"strings"
)

// TruncateToLines returns f without the changes that follow its first maxLines
// changed lines, so that FormatUnified costs no more than is displayed. If it
// removes any, the patch still has at least maxLines lines.
func (f File) TruncateToLines(maxLines int) File {
	const contextLines = 3
	lineCount := 0
	previousEnd := 0
	for i, e := range f.Edits {
		if bytes.IndexByte(f.Before[previousEnd:e.Start], '\n') >= 0 {
			if lineCount >= maxLines {
				f.Edits = f.Edits[:i]
				break
			}
			lineCount++
		}
		previousEnd = e.End
		changed := TrimUnchangedLines(f.Before, e)
		// Only a block of at most maxRefinedLines lines is reduced to the lines that differ.
		addedCount := strings.Count(changed.Text, "\n")
		if addedCount > maxRefinedLines {
			lineCount += addedCount
		} else if addedCount > 0 {
			lineCount++
		}
	}
	if len(f.Edits) > 0 {
		end := f.Edits[len(f.Edits)-1].End
		for range contextLines + 1 {
			line, _, _ := bytes.Cut(f.Before[end:], []byte{'\n'})
			end = min(end+len(line)+1, len(f.Before))
		}
		f.Before = f.Before[:end]
	}
	return f
}
