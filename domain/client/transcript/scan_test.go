package transcript_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/parecode/parecode/domain/client/transcript"
	"github.com/parecode/parecode/tests/fakes"
)

var (
	noon       = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	readCall   = fakes.ToolCall{Name: "Read", Output: `say "\"` + "\n"}
	editCall   = fakes.ToolCall{Name: "Edit"}
	failedCall = fakes.ToolCall{Name: "Edit", Failed: true}
)

func newBashCall(command string) fakes.ToolCall {
	input, _ := json.Marshal(map[string]string{"command": command})
	return fakes.ToolCall{Name: "Bash", Input: string(input)}
}

// buildTranscript writes a user prompt for each nil turn.
func buildTranscript(id string, turns ...[]fakes.ToolCall) string {
	t := fakes.Transcript{Session: id, Time: noon}
	for _, calls := range turns {
		if calls == nil {
			t.AddPrompt("Go on.")
		} else {
			t.AddTurn(calls...)
		}
	}
	return t.String()
}

func scanTranscripts(since time.Time, includeContent bool, files ...string) transcript.Summary {
	s := transcript.NewScan(since, includeContent)
	for _, content := range files {
		file := s.BeginFile(false)
		for line := range strings.Lines(content) {
			file.AddLine([]byte(line))
		}
		file.Close()
	}
	return s.Summary()
}

func TestScanCountsOnlyBatchableCalls(t *testing.T) {
	type turns = [][]fakes.ToolCall
	const turnCost = fakes.TurnContextTokens / 10
	largeGrep := fakes.ToolCall{Name: "Grep", Output: strings.Repeat("a.go:1:func main() {}\n", 1000)}
	for _, c := range []struct {
		name           string
		turns          turns
		content        bool
		batched, saved int
	}{
		{"reads in one turn", turns{{readCall, readCall, readCall}}, false, 2, 0},
		{"a later read may depend on the first", turns{{readCall}, {readCall}}, false, 0, 0},
		{"a run of edits", turns{{editCall}, {editCall}, {editCall, editCall}}, false, 3, 2 * turnCost},
		{"a turn that does more than edit stays", turns{{editCall}, {editCall, newBashCall("make")}, {editCall}}, false, 1, 0},
		{"a retry", turns{{failedCall}, {editCall}}, false, 0, 0},
		{"a user prompt", turns{{editCall}, nil, {editCall}}, false, 0, 0},
		{"commands are not read by default", turns{{newBashCall("grep -rn a ."), newBashCall("rg b")}}, false, 0, 0},
		{"commands with content", turns{{newBashCall("grep -rn a . 2>/dev/null"), newBashCall("rg b"), newBashCall("cat a"), readCall}}, true, 2, 0},
		{"commands that do more", turns{{newBashCall("cat > a"), readCall, newBashCall("rg a && make"), newBashCall("rg b")}}, true, 0, 0},
		{"output is not read by default", turns{{largeGrep}}, false, 0, 0},
		{"output past the budget", turns{{largeGrep}}, true, 0, 23_000/4 - 4000},
	} {
		actual := scanTranscripts(time.Time{}, c.content, buildTranscript("a", c.turns...))
		if actual.CallsBatched != c.batched || actual.TokensSaved != c.saved {
			t.Errorf("%s: %d batched and %d saved, expected %d and %d", c.name, actual.CallsBatched, actual.TokensSaved, c.batched, c.saved)
		}
	}
}

func TestScanDeduplicatesForksInAnyOrder(t *testing.T) {
	turns := [][]fakes.ToolCall{{readCall, readCall}, {failedCall}, {editCall}, {editCall}}
	original := buildTranscript("a", turns...)
	other := buildTranscript("b", turns[0])
	fork := strings.ReplaceAll(buildTranscript("a", append(turns, nil, turns[0])...), `"sessionId":"a"`, `"sessionId":"fork"`)
	expected := transcript.Summary{
		Sessions: 2, ToolCalls: 9, CallsBatched: 4, TokensSaved: 1000, ToolCallsByName: map[string]int{"Read": 6, "Edit": 3},
		ToolErrors: 1, APIMessages: 6, InputTokens: 600, OutputTokens: 300, Files: 3, OtherLines: 14,
	}
	for _, files := range [][]string{{original, fork, other}, {fork, other, original}} {
		if diff := cmp.Diff(expected, scanTranscripts(time.Time{}, false, files...)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestScanFiltersByMessageTime(t *testing.T) {
	content := buildTranscript("a", []fakes.ToolCall{readCall})
	if actual := scanTranscripts(noon, false, content); actual.Sessions != 1 || actual.ToolCalls != 1 {
		t.Errorf("at the boundary: %+v", actual)
	}
	if actual := scanTranscripts(noon.Add(time.Second), false, content); actual.Sessions != 0 || actual.ToolCalls != 0 {
		t.Errorf("after it: %+v", actual)
	}
}

func TestScanCountsTruncatedLinesAsMalformed(t *testing.T) {
	for line := range strings.Lines(buildTranscript("a", []fakes.ToolCall{readCall})) {
		for length := 1; length < len(line)-1; length++ {
			if actual := scanTranscripts(time.Time{}, true, line[:length]); actual.MalformedLines != 1 || actual.Sessions != 0 {
				t.Fatalf("%q: %+v", line[:length], actual)
			}
		}
	}
}

// FuzzScanAgreesWithEncodingJSON uses encoding/json as the oracle for well-formed
// lines.
func FuzzScanAgreesWithEncodingJSON(f *testing.F) {
	for line := range strings.Lines(buildTranscript("a", nil, []fakes.ToolCall{readCall, newBashCall("rg a")})) {
		f.Add(line)
	}
	f.Add("\ufeff" + `{ "type" : "assistant", "message" : { "content" : [ 1, null, [], {"type":"tool_use","name":7} ], "usage" : 1e9 } }` + "\r")
	f.Add(`{"type":"user","message":null,"a":"\\"}`)
	f.Fuzz(func(t *testing.T, line string) {
		s := transcript.NewScan(noon, true)
		s.BeginFile(false).AddLine([]byte(line))
		var object map[string]json.RawMessage
		if json.Unmarshal([]byte(strings.TrimPrefix(line, "\ufeff")), &object) == nil && object != nil && s.Summary().MalformedLines > 0 {
			t.Fatalf("%q is valid JSON", line)
		}
	})
}
