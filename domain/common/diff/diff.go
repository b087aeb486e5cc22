// Package diff writes and parses git's unified diff format. Writing takes linear
// time, since the caller supplies the edits.
package diff

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/hexops/gotextdiff"

	"github.com/parecode/parecode/domain/common/text"
)

// Mode is a file's mode as git writes it.
type Mode string

// The file modes that git supports.
const (
	Regular    Mode = "100644"
	Executable Mode = "100755"
	Symlink    Mode = "120000"
)

// Edit replaces the bytes of Span with Text.
type Edit struct {
	text.Span
	Text string
}

// File is the change to one file.
type File struct {
	// From is empty for a file that is created, and To for one that is deleted.
	From, To string
	Mode     Mode
	Before   []byte
	// Edits are sorted by offset and do not overlap.
	Edits []Edit
}

// FormatUnified returns a patch with which git apply makes the change byte for byte.
func (f File) FormatUnified() string {
	var b strings.Builder
	from := quotePath("a/" + cmp.Or(f.From, f.To))
	to := quotePath("b/" + cmp.Or(f.To, f.From))
	fmt.Fprintf(&b, "diff --git %s %s\n", from, to)
	switch {
	case f.From == "":
		fmt.Fprintf(&b, "new file mode %s\n", f.Mode)
		from = "/dev/null"
	case f.To == "":
		fmt.Fprintf(&b, "deleted file mode %s\n", f.Mode)
		to = "/dev/null"
	case f.From != f.To:
		fmt.Fprintf(&b, "rename from %s\nrename to %s\n", quotePath(f.From), quotePath(f.To))
	}
	hunks := gotextdiff.ToUnified(from, to, string(f.Before), convertToLineEdits(f.Before, f.Edits)).Hunks
	if len(hunks) > 0 {
		fmt.Fprintf(&b, "--- %s\n+++ %s\n", from, to)
	}
	// gotextdiff misnumbers the new range and any empty range, so the hunks are formatted here.
	lineDelta := 0
	for _, hunk := range hunks {
		lineDelta += writeHunk(&b, hunk, lineDelta)
	}
	return b.String()
}

// writeHunk writes hunk and returns the net number of lines that it adds.
// lineDelta is that number for all preceding hunks.
func writeHunk(b *strings.Builder, hunk *gotextdiff.Hunk, lineDelta int) int {
	var countByKind [3]int
	for _, line := range hunk.Lines {
		countByKind[line.Kind]++
	}
	oldCount := len(hunk.Lines) - countByKind[gotextdiff.Insert]
	newCount := len(hunk.Lines) - countByKind[gotextdiff.Delete]
	fmt.Fprintf(b, "@@ -%s +%s @@\n", formatHunkRange(hunk.FromLine, oldCount), formatHunkRange(hunk.FromLine+lineDelta, newCount))
	prefixes := [...]byte{gotextdiff.Delete: '-', gotextdiff.Insert: '+', gotextdiff.Equal: ' '}
	for _, line := range hunk.Lines {
		b.WriteByte(prefixes[line.Kind])
		b.WriteString(line.Content)
		if !strings.HasSuffix(line.Content, "\n") {
			b.WriteString("\n\\ No newline at end of file\n")
		}
	}
	return newCount - oldCount
}

// formatHunkRange formats one side of a hunk header. An empty range has the
// number of the preceding line.
func formatHunkRange(first, count int) string {
	if count == 0 {
		first--
	}
	return fmt.Sprintf("%d,%d", first, count)
}

// quotePath returns name as a C string literal if git could misparse it unquoted.
func quotePath(name string) string {
	var b strings.Builder
	for _, c := range []byte(name) {
		switch {
		case c == '"' || c == '\\':
			b.Write([]byte{'\\', c})
		case c < ' ' || c == 0x7f:
			fmt.Fprintf(&b, `\%03o`, c)
		default:
			b.WriteByte(c)
		}
	}
	if b.Len() == len(name) && !strings.Contains(name, " ") {
		return name
	}
	return `"` + b.String() + `"`
}
