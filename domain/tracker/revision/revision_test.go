package revision_test

import (
	"testing"

	"github.com/parecode/parecode/domain/tracker/revision"
)

func TestExtractCommitIDFindsSuffix(t *testing.T) {
	for release, expected := range map[string]string{
		"3F9A1C7": "3f9a1c7", "shop@2.1+3f9a1c7e": "3f9a1c7e", "v2.1-4-g3f9a1c7-dirty": "3f9a1c7", "shop@2.3.0": "", "facade": "", "": "",
	} {
		if actual := revision.ExtractCommitID(release); actual != expected {
			t.Errorf("%q: got %q, expected %q", release, actual, expected)
		}
	}
}

const patch = "--- a/f\n+++ b/f\n@@ -1,0 +2,2 @@ f\n+a\n+b\n@@ -4,2 +6 @@\n--- c\n-d\r\n+e\n@@ -8 +8,0 @@\n-g\n\\ No newline at end of file\n"

func TestFollowLineAppliesEarlierHunks(t *testing.T) {
	for _, testCase := range []struct {
		number, expected int
		oldText          string
	}{{1, 1, ""}, {2, 4, ""}, {4, 6, "-- c"}, {5, 6, "d"}, {6, 7, ""}, {8, 9, "g"}, {9, 9, ""}} {
		actual, hunk := revision.ParseChanges(patch).FollowLine(testCase.number)
		oldText := ""
		if hunk != nil {
			oldText = hunk.OldLines[testCase.number-hunk.OldStart]
		}
		if actual != testCase.expected || oldText != testCase.oldText {
			t.Errorf("%+v: got %d and %q", testCase, actual, oldText)
		}
	}
}

func FuzzParseChanges(f *testing.F) {
	f.Add(patch, 5)
	f.Fuzz(func(t *testing.T, patch string, number int) {
		if _, hunk := revision.ParseChanges(patch).FollowLine(number); hunk != nil && number-hunk.OldStart >= len(hunk.OldLines) {
			t.Error(hunk)
		}
	})
}
