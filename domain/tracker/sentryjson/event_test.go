package sentryjson_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/tidwall/gjson"

	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/sentryjson"
)

var (
	noon  = time.Date(2027, 1, 2, 12, 0, 0, 500_000_000, time.UTC)
	stack = []event.Frame{{Path: "/app/b.py", Line: 2, InApp: true, Code: "x", Before: []string{"w"}, After: []string{"y"}}, {Path: "a.py"}}
)

const (
	sdkStack = `{"frames":[{"filename":"a.py"},
		{"filename":"b.py","abs_path":"/app/b.py","lineno":2,"in_app":true,"context_line":"x","pre_context":["w"],"post_context":["y"]}]}`
	apiStack = `{"frames":[{"filename":"a.py","absPath":null,"lineNo":null,"context":[]},
		{"absPath":"/app/b.py","filename":"b.py","lineNo":2,"inApp":true,"context":[[1,"w"],[2,"x"],[3,"y"]]}]}`
)

// Each case is one event and its representations in SDKs and the web API.
var representationCases = []struct {
	expected event.Event
	raw      []string
}{
	{event.Event{Time: noon}, []string{
		`{"timestamp":"2027-01-02T12:00:00.5Z"}`, `{"timestamp":"2027-01-02T13:00:00.500+01:00"}`, `{"timestamp":"2027-01-02T12:00:00.5"}`,
		`{"timestamp":"2027-01-02T13:00:00.5+0100"}`, `{"timestamp":1798891200.5}`, `{"dateCreated":"2027-01-02T12:00:00.5Z"}`,
	}},
	{event.Event{ID: "ab12"}, []string{`{"event_id":"AB-12"}`, `{"id":"9","eventID":"ab12"}`}},
	{event.Event{Message: "3 of ada"}, []string{`{"message":"3 of ada"}`, `{"message":{"formatted":"3 of ada"}}`, `{"logentry":{"message":"3 of ada"}}`}},
	{event.Event{Message: "3 of ada", Template: "%d of %s"}, []string{
		`{"logentry":{"message":"%d of %s","params":[3,"ada"]}}`,
		`{"message":"","entries":[{"type":"message","data":{"message":"%d of %s","formatted":"3 of ada"}}]}`,
	}},
	{event.Event{Message: "ada at 9%", Template: "%(who)s at 9%%"}, []string{`{"logentry":{"message":"%(who)s at 9%%","params":{"who":"ada"}}}`}},
	{event.Event{Message: "disk 100%", Template: ""}, []string{`{"logentry":{"message":"disk 100%"}}`}},
	{event.Event{Exceptions: []event.Exception{{Type: "Outer", Unhandled: true, Frames: stack}, {Type: "Cause", Value: "7"}}}, []string{
		`{"exception":[{"type":"Cause","value":7},{"type":"Outer","mechanism":{"handled":false},"stacktrace":` + sdkStack + `}]}`,
		`{"exception":{"values":[{"type":"Cause","value":"7"},null,{"type":"Outer","mechanism":{"handled":false},"stacktrace":` + sdkStack + `}]}}`,
		`{"entries":[{"type":"exception","data":{"values":[{"type":"Cause","value":"7","stacktrace":null},
			{"type":"Outer","mechanism":{"handled":false},"stacktrace":` + apiStack + `}]}}]}`,
	}},
	{event.Event{Exceptions: []event.Exception{{Type: "Lone"}}}, []string{`{"exception":{"type":"Lone"}}`}},
	{event.Event{Stack: stack}, []string{
		`{"stacktrace":` + sdkStack + `}`, `{"threads":[{"stacktrace":` + sdkStack + `}]}`,
		`{"threads":{"values":[{"stacktrace":{"frames":[{"filename":"idle"}]}},{"crashed":true,"stacktrace":` + sdkStack + `}]}}`,
	}},
	{event.Event{Breadcrumbs: []event.Breadcrumb{{Time: noon, Message: "m", Data: []event.Pair{{Key: "n", Value: "[1,2]"}}}}}, []string{
		`{"breadcrumbs":[{"timestamp":1798891200.5,"message":"m","data":{"n":[1, 2]}}]}`,
		`{"breadcrumbs":{"values":[{"timestamp":"2027-01-02T12:00:00.5Z","message":"m","data":{"n":[1,2]}}]}}`,
	}},
	{event.Event{Release: "1.2", Tags: []event.Pair{{Key: "a", Value: "1"}}}, []string{
		`{"release":"1.2","tags":{"a":1}}`, `{"release":{"version":"1.2"},"tags":[["a","1"]]}`,
		`{"tags":[{"key":"release","value":"1.2"},{"key":"a","value":"1"}]}`,
	}},
	{event.Event{Request: event.Request{Query: "a=1&b=x%26y", Headers: []event.Pair{{Key: "Host", Value: "h"}}, Body: `{"k":1}`}}, []string{
		`{"request":{"query_string":"?a=1&b=x%26y","headers":{"Host":"h"},"data":{"k": 1}}}`,
		`{"request":{"query_string":{"a":1,"b":"x&y"},"headers":[["Host","h"]],"data":"{\"k\":1}"}}`,
		`{"entries":[{"type":"request","data":{"query":[["a","1"],["b","x&y"]],"headers":[["Host","h"]],"data":{"k":1}}}]}`,
	}},
	{event.Event{Request: event.Request{Headers: []event.Pair{{Key: "Cookie", Value: "a=1; b=2"}}}}, []string{
		`{"request":{"cookies":"a=1; b=2"}}`, `{"request":{"cookies":{"a":1,"b":"2"}}}`, `{"request":{"headers":{"Cookie":"a=1"},"cookies":[["b","2"]]}}`,
	}},
	{event.Event{Stack: []event.Frame{{Module: "System.Linq"}}}, []string{
		`{"stacktrace":{"frames":[{"package":"System.Linq, Version=8.0.0.0"}]}}`, `{"stacktrace":{"frames":[{"package":"/opt/7f3a/System.Linq","module":null}]}}`,
		`{"stacktrace":{"frames":[{"module":"System.Linq","package":"other"}]}}`,
	}},
	{event.Event{}, []string{
		`{"level":"ERROR"}`,
		`{}`, `{"exception":null,"tags":7,"request":[],"breadcrumbs":"x","contexts":[],"timestamp":1e99,"event_id":"../x","threads":true}`,
		`{"exception":{"values":[]},"entries":7,"timestamp":"soon","fingerprint":{}}`,
	}},
}

func TestParseEventReadsAlternativeFields(t *testing.T) {
	noon := time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)
	for raw, expected := range map[string]event.Event{
		`{"date_created":"2027-01-02T12:00:00Z"}`:                                                                                              {Time: noon},
		`{"sentry.interfaces.Exception":{"values":[{"type":"E","mechanism":{"type":"onerror"}}]}}`:                                             {Exceptions: []event.Exception{{Type: "E", Mechanism: "onerror"}}},
		`{"logger":"jobs","sentry.interfaces.Message":{"message":"{} at 5% of {}","params":["a",2]}}`:                                          {Logger: "jobs", Message: "a at 5% of 2", Template: "{} at 5% of {}"},
		`{"contexts":{"device":{"name":"Ada's phone","model":"Pixel 9"},"os":{"name":"Android","version":16}}}`:                                {System: []event.Pair{{Key: "os", Value: "Android 16"}, {Key: "device", Value: "Pixel 9"}}},
		`{"stacktrace":{"frames":[{"filename":"a.js"}]},"debug_meta":{"images":[{"type":"sourcemap","code_file":"a.js","debug_id":"AB-12"}]}}`: {Stack: []event.Frame{{Path: "a.js", DebugID: "ab12"}}},
		`{"endTimestamp":1798891200,"title":"GET /","entries":[{"type":"spans","data":[{"span_id":"1","data":{"db.system":"pg","user.id":7}}]}],
			"occurrence":{"issueTitle":"N+1 Query","subtitle":"SELECT 1","evidenceDisplay":[{"name":"Repeats","value":"40"}]}}`: {
			Time: noon, Message: "N+1 Query: SELECT 1", Extra: []event.Pair{{Key: "Repeats", Value: "40"}},
			Spans: []event.Span{{ID: "1", Attributes: []event.Pair{{Key: "db.system", Value: "pg"}}}},
		},
	} {
		expected.Level = "error"
		if diff := cmp.Diff(expected, sentryjson.ParseEvent(gjson.Parse(raw))); diff != "" {
			t.Error(raw, diff)
		}
	}
}

func TestParseEventAcceptsEveryRepresentation(t *testing.T) {
	for _, row := range representationCases {
		row.expected.Level = "error"
		for _, raw := range row.raw {
			node, err := sentryjson.Parse(raw)
			if diff := cmp.Diff(row.expected, sentryjson.ParseEvent(node), cmpopts.EquateEmpty()); diff != "" || err != nil {
				t.Error(raw, err, diff)
			}
		}
	}
}

func TestParseEventKeepsInnermostFramesOfLongStack(t *testing.T) {
	node, _ := sentryjson.Parse(`{"stacktrace":{"frames":[` + strings.Repeat(`{"function":"loop"},`, 5000) + `{"function":"fail"}]}}`)
	if stack := sentryjson.ParseEvent(node).Stack; len(stack) != 250 || stack[0].Function != "fail" {
		t.Error(len(stack), stack[0])
	}
}

func TestParseLimitsNestingOutsideStrings(t *testing.T) {
	nest := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	for raw, ok := range map[string]bool{nest(sentryjson.MaxDepth): true, nest(sentryjson.MaxDepth + 1): false, `"\"` + nest(999) + `"`: true} {
		if _, err := sentryjson.Parse(raw); (err == nil) != ok {
			t.Errorf("%d bytes: %v", len(raw), err)
		}
	}
}

// FuzzEvent checks that every parsed value survives a JSON round trip.
func FuzzEvent(f *testing.F) {
	for _, row := range representationCases {
		for _, raw := range row.raw {
			f.Add(raw)
		}
	}
	f.Fuzz(func(t *testing.T, raw string) {
		node, err := sentryjson.Parse(raw)
		if err != nil {
			return
		}
		parsed := event.Batch{Events: []event.Event{sentryjson.ParseEvent(node)}, Spans: []event.Span{sentryjson.ParseSpan(node), sentryjson.ParseTransaction(node)}, Logs: []event.Log{sentryjson.ParseLog(node)}}
		stored, err := json.Marshal(parsed)
		if err != nil {
			t.Fatal(err)
		}
		var decoded event.Batch
		if err := json.Unmarshal(stored, &decoded); err != nil || !cmp.Equal(parsed, decoded, cmpopts.EquateEmpty()) {
			t.Error(err, cmp.Diff(parsed, decoded, cmpopts.EquateEmpty()))
		}
	})
}
