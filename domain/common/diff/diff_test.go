package diff_test

import (
	"strings"
	"testing"

	"github.com/parecode/parecode/domain/common/diff"
)

func newEdit(start, end int, s string) diff.Edit {
	return diff.Edit{Start: start, End: end, Text: s}
}

func TestFormatUnified(t *testing.T) {
	const header = "diff --git a/f b/f\n--- a/f\n+++ b/f\n"
	modify := func(before string, edits ...diff.Edit) diff.File {
		return diff.File{From: "f", To: "f", Before: []byte(before), Edits: edits}
	}
	for _, tt := range []struct {
		name     string
		file     diff.File
		expected string
	}{
		{"two edits of a line", modify("ab\n", newEdit(0, 1, "1"), newEdit(1, 2, "2")), header + "@@ -1,1 +1,1 @@\n-ab\n+12\n"},
		{"lines kept inside an edit", modify("a\nb\nc\n", newEdit(0, 5, "x\nb\ny")), header + "@@ -1,3 +1,3 @@\n-a\n+x\n b\n-c\n+y\n"},
		{"no final newline", modify("a", newEdit(1, 1, "\n")), header + "@@ -1,1 +1,1 @@\n-a\n\\ No newline at end of file\n+a\n"},
		{
			"later hunks shift", modify(strings.Repeat("x\n", 9), newEdit(0, 0, "a\n"), newEdit(18, 18, "b\n")),
			header + "@@ -1,3 +1,4 @@\n+a\n x\n x\n x\n@@ -7,3 +8,4 @@\n x\n x\n x\n+b\n",
		},
		{
			"created", diff.File{To: "f", Mode: diff.Regular, Edits: []diff.Edit{newEdit(0, 0, "a\n")}},
			"diff --git a/f b/f\nnew file mode 100644\n--- /dev/null\n+++ b/f\n@@ -0,0 +1,1 @@\n+a\n",
		},
		{"empty and deleted", diff.File{From: "f", Mode: diff.Executable}, "diff --git a/f b/f\ndeleted file mode 100755\n"},
		{"moved to a name that needs quoting", diff.File{From: "é", To: "a \"b\"\t"}, "diff --git a/é \"b/a \\\"b\\\"\\011\"\nrename from é\nrename to \"a \\\"b\\\"\\011\"\n"},
	} {
		if actual := tt.file.FormatUnified(); actual != tt.expected {
			t.Errorf("%s:\ngot  %q\nexpected %q", tt.name, actual, tt.expected)
		}
	}
}
