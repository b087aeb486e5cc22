package editfiles_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/afero"
	"pgregory.net/rapid"

	"github.com/parecode/parecode/adapters/code/syntax"
	"github.com/parecode/parecode/adapters/common/disk"
	app "github.com/parecode/parecode/app/code/editfiles"
	"github.com/parecode/parecode/app/code/expandranges"
	"github.com/parecode/parecode/app/code/recordshown"
	"github.com/parecode/parecode/domain/code/expand"
	"github.com/parecode/parecode/tests/fakes"
)

// serverFixture is one server's expand and edit, on an in-memory file named f.
type serverFixture struct {
	fixture
	fsys     afero.Fs
	recorder recordshown.Recorder
}

func newServerFixture() serverFixture {
	fsys := afero.NewMemMapFs()
	_ = fsys.MkdirAll("/w", 0o755)
	files := disk.New(fsys)
	store := &recordshown.Store{}
	editor := app.New(files, nil, syntax.New(), fakes.NewTransactions(fsys, time.Now))
	editor.SetShownLines(store)
	return serverFixture{
		editor: editor, ws: fakes.OpenWorkspace(files, "/w"),
		fsys:     fsys,
		recorder: recordshown.Recorder{NextExpand: expandranges.Service{Files: files}, Files: files, ShownLines: store},
	}
}

func joinLines(lines []string) string { return strings.Join(lines, "\n") + "\n" }

func (s serverFixture) writeLines(t fatalReporter, lines []string) {
	requireNoError(t, afero.WriteFile(s.fsys, "/w/f", []byte(joinLines(lines)), 0o644))
}

func (s serverFixture) readFile(t fatalReporter) string {
	content, err := afero.ReadFile(s.fsys, "/w/f")
	requireNoError(t, err)
	return string(content)
}

func TestLineEditIsVerifiedAgainstShownLines(t *testing.T) {
	const (
		firstOnly    = `{"file":"f","replaceLines":[2,4],"expect":"b","content":"x"}`
		firstAndLast = `{"file":"f","replaceLines":[2,4],"expect":"b\n…\nd","content":"x"}`
		renumbered   = `{"file":"f","replaceLines":[3,5],"expect":"b\n…\nd","content":"x"}`
		secondLine   = `{"file":"f","replaceLines":2,"expect":"b","content":""}`
	)
	for _, tt := range []struct{ name, shown, current, edit, expected string }{
		{"shown in this version", "a b c d", "a b c d", firstOnly, "1 replacement"},
		{"shown duplicate", "b b b", "b b b", secondLine, "1 replacement"},
		{"changed elsewhere, end not quoted", "a b c d", "z b c d", firstOnly, "unverified"},
		{"changed elsewhere", "a b c d", "z b c d", firstAndLast, "1 replacement"},
		{"changed inside", "a b c d", "a b z d", firstAndLast, "changed since it was shown"},
		{"moved", "a b c d", "z a b c d", firstAndLast, "now starts at line 3"},
		{"renumbered", "a b c d", "z a b c d", renumbered, "1 replacement"},
		{"renumbered and changed inside", "a b c d", "z a b y d", renumbered, "changed since it was shown"},
		{"duplicated", "a b", "a b b", secondLine, "not unique"},
		{"replaced by its duplicate", "a b c b", "c b", secondLine, "not unique"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			server := newServerFixture()
			server.writeLines(t, strings.Fields(tt.shown))
			_, err := server.recorder.Expand(t.Context(), server.ws, expand.Request{File: "f"})
			requireNoError(t, err)
			server.writeLines(t, strings.Fields(tt.current))
			result, err := server.callEdit(`{"edits":[` + tt.edit + `]}`)
			if actual := fmt.Sprint(result.RenderText(), err); !strings.Contains(actual, tt.expected) {
				t.Errorf("got %q, expected %q", actual, tt.expected)
			}
		})
	}
}

func TestRepeatedLineEditIsRejected(t *testing.T) {
	const arguments = `{"edits":[{"file":"f","replaceLines":1,"expect":"a","content":""}]}`
	server := newServerFixture()
	server.writeLines(t, []string{"a", "a", "b"})
	_, err := server.callEdit(arguments)
	requireNoError(t, err)
	if _, err := server.callEdit(arguments); err == nil || server.readFile(t) != "a\nb\n" {
		t.Errorf("got %q, %v", server.readFile(t), err)
	}
}

// modelLine has an identity, which distinguishes it from lines with equal text.
type modelLine struct {
	id   int
	text string
}

func listTexts(lines []modelLine) []string {
	var texts []string
	for _, line := range lines {
		texts = append(texts, line.text)
	}
	return texts
}

func countText(lines []modelLine, lineText string) int {
	return len(slices.DeleteFunc(listTexts(lines), func(other string) bool { return other != lineText }))
}

func TestLineEditAppliesToIntendedLinesOrIsRejected(t *testing.T) {
	var appliedCount, rejectedCount int
	rapid.Check(t, func(rt *rapid.T) {
		nextID := 0
		drawLines := func(minCount, maxCount int) (lines []modelLine) {
			for range rapid.IntRange(minCount, maxCount).Draw(rt, "line count") {
				nextID++
				lineText := rapid.SampledFrom([]string{"}", "return", fmt.Sprint("line", nextID)}).Draw(rt, "text")
				lines = append(lines, modelLine{nextID, lineText})
			}
			return lines
		}
		server := newServerFixture()
		current := drawLines(4, 12)
		server.writeLines(rt, listTexts(current))
		_, err := server.recorder.Expand(t.Context(), server.ws, expand.Request{File: "f"})
		requireNoError(rt, err)
		read := slices.Clone(current)

		for range 8 {
			if rapid.IntRange(0, 2).Draw(rt, "actor") == 0 {
				start := rapid.IntRange(0, len(current)-1).Draw(rt, "external start")
				end := min(start+rapid.IntRange(0, 2).Draw(rt, "external length"), len(current)-1)
				changed := slices.Concat(current[:start], drawLines(0, 2), current[end:])
				// A change that restores the text that was read is unobservable.
				if !slices.Equal(listTexts(changed), listTexts(read)) {
					current = changed
					server.writeLines(rt, listTexts(current))
				}
				continue
			}
			start := rapid.IntRange(0, len(read)-1).Draw(rt, "start")
			end := min(start+rapid.IntRange(1, 4).Draw(rt, "length"), len(read))
			nextID++
			added := modelLine{nextID, fmt.Sprint("line", nextID)}
			replacement := []modelLine{added}
			arguments := jsonObject{"file": "f", "content": added.text, "expect": read[start].text}
			switch rapid.IntRange(0, 2).Draw(rt, "form") {
			case 0:
				end = start + 1
				arguments["insertAfter"] = end
				replacement = []modelLine{read[start], added}
			case 1:
				arguments["expect"] = read[start].text + "\n…\n" + read[end-1].text
				fallthrough
			default:
				arguments["replaceLines"] = []int{start + 1, end}
			}
			if _, err := server.callEdit(formatArguments([]jsonObject{arguments}, false)); err != nil {
				rejectedCount++
				if slices.Equal(current, read) {
					rt.Fatalf("%v was rejected in an unchanged file: %v", arguments, err)
				}
			} else {
				appliedCount++
				// A line that was deleted and written again is the same line if its text identifies it.
				isSameLine := func(i int) bool {
					return current[i] == read[i] || (countText(read, read[i].text) == 1 && countText(current, read[i].text) == 1)
				}
				if !slices.Equal(listTexts(current[start:end]), listTexts(read[start:end])) || (!isSameLine(start) && !isSameLine(end-1)) {
					rt.Fatalf("%v replaced %v instead of %v", arguments, current[start:end], read[start:end])
				}
				current = slices.Concat(current[:start], replacement, current[end:])
			}
			if actual := server.readFile(rt); actual != joinLines(listTexts(current)) {
				rt.Fatalf("got %q, expected %v", actual, current)
			}
		}
	})
	t.Logf("%d edits applied, %d rejected", appliedCount, rejectedCount)
}
