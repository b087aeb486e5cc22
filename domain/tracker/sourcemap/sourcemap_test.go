package sourcemap_test

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/sourcemap"
)

// In validMap, line 1 maps from column 3 to a.ts:1, from column 11 to a.ts:2, from
// column 21 to nothing, and from column 31 to a dependency. Line 2 has no mappings.
const validMap = `{"version":3,"debugId":"AB-12","sourceRoot":"../src","sources":["a.ts","../node_modules/x/b.js"],
	"sourcesContent":["function pay() {\r\n  fail();\r\n}\r\n",null],"mappings":"EAAA,QACE,U,UCAA;"}`

var script = "/*é*/" + strings.Repeat("0123456789", 3) + strings.Repeat("abcdefghij", 30) + "\nf()\n"

func translateFrame(t *testing.T, rawMap string, frame event.Frame) event.Frame {
	t.Helper()
	parsed, err := sourcemap.Parse(sourcemap.Content{Map: []byte(rawMap), Script: []byte(script)})
	if err != nil {
		t.Fatal(err)
	}
	return parsed.TranslateFrame(frame, sourcemap.Origin{Name: "m", Directory: "dist"})
}

func TestTranslateFrameReturnsOriginalPosition(t *testing.T) {
	expected := event.Frame{
		Path: "src/a.ts", Function: "pay", Line: 2, InApp: true, Generated: "/app.js:1:12",
		Before: []string{"function pay() {"}, Code: "  fail();", After: []string{"}"},
	}
	indexMap := `{"version":3,"sections":[{"offset":{"line":0,"column":1},"map":` + validMap + `}],"debugId":"ab12"}`
	for _, rawMap := range []string{validMap, "\uFEFF" + validMap, ")]}'\n" + validMap, indexMap} {
		actual := translateFrame(t, rawMap, event.Frame{Path: "/app.js?v=1", Function: "t", Line: 1, Column: 12, InApp: true, DebugID: "ab12"})
		if diff := cmp.Diff(expected, actual); diff != "" {
			t.Error(diff)
		}
	}
	if actual := translateFrame(t, validMap, event.Frame{Path: "/app.js", Line: 1, Column: 40, InApp: true}); actual.InApp || actual.Path != "node_modules/x/b.js" {
		t.Errorf("%+v", actual)
	}
}

func TestTranslateFrameVerifiesMatch(t *testing.T) {
	const differs, unmapped = "the generated line differs", "does not map"
	characters := []rune(script)
	formatSnippet := func(start int) string { return "'{snip} " + string(characters[start:start+140]) + " {snip}" }
	for name, testCase := range map[string]struct {
		frame           event.Frame
		expectedWarning string
	}{
		"file name alone":    {event.Frame{Path: "/settings.js", Line: 1, Column: 11}, sourcemap.UnverifiedWarning},
		"build hash":         {event.Frame{Path: "/index-B7x_29Qa.js", Line: 1, Column: 11}, ""},
		"start of the line":  {event.Frame{Line: 1, Column: 11, Code: string(characters[:140]) + " {snip}"}, ""},
		"middle of the line": {event.Frame{Line: 1, Column: 100, Code: formatSnippet(40)}, ""},
		"masked line":        {event.Frame{Line: 1, Column: 11, Code: "/*é*/01[Filtered]"}, ""},
		"shifted line":       {event.Frame{Line: 1, Column: 100, Code: formatSnippet(45)}, differs},
		"other line":         {event.Frame{Line: 1, Column: 11, Code: "g()", DebugID: "ab12"}, differs},
		"column past end":    {event.Frame{Line: 1, Column: 900}, differs},
		"other debug ID":     {event.Frame{Line: 1, Column: 11, DebugID: "cd34"}, "debug id differs"},
		"before any segment": {event.Frame{Line: 1, Column: 2}, unmapped},
		"unmapped segment":   {event.Frame{Line: 1, Column: 25}, unmapped},
		"unmapped line":      {event.Frame{Line: 2, Column: 1}, unmapped},
		"unknown column":     {event.Frame{Line: 1}, unmapped},
	} {
		actual := translateFrame(t, validMap, testCase.frame)
		isAccepted := testCase.expectedWarning == "" || testCase.expectedWarning == sourcemap.UnverifiedWarning
		if !strings.Contains(actual.MapWarning, testCase.expectedWarning) || (actual.MapWarning == "") != (testCase.expectedWarning == "") || (actual.Generated != "") != isAccepted {
			t.Errorf("%s: %+v", name, actual)
		}
	}
}

func TestParseRejectsMalformedMap(t *testing.T) {
	for _, rawMap := range []string{"", "<html>", `{"version":2}`, validMap[:40]} {
		if _, err := sourcemap.Parse(sourcemap.Content{Map: []byte(rawMap)}); !errors.Is(err, fault.Invalid) {
			t.Errorf("%q: %v", rawMap, err)
		}
	}
	for _, mappings := range []string{"!", "AA", "AAAAAA", "ACAA", "AADA", "g", "ggggggggggA"} {
		if _, err := sourcemap.Parse(sourcemap.Content{Map: fmt.Appendf(nil, `{"version":3,"sources":["a"],"mappings":%q}`, mappings)}); !errors.Is(err, fault.Invalid) {
			t.Errorf("%q: %v", mappings, err)
		}
	}
}

func TestParseReferenceReadsLastComment(t *testing.T) {
	for script, expected := range map[string]sourcemap.Reference{
		"f('//# sourceMappingURL=x')": {},
		"f()\n//# sourceMappingURL=old.map\r\n//# sourceMappingURL=a%20b.map?v=1\r\n":                               {Path: "a b.map"},
		"f()\n//# sourceMappingURL=data:application/json;base64," + base64.StdEncoding.EncodeToString([]byte("{}")): {InlineMap: []byte("{}")},
	} {
		if diff := cmp.Diff(expected, sourcemap.ParseReference([]byte(script))); diff != "" {
			t.Error(script, diff)
		}
	}
}

func TestSelectUploadPrefersDebugIDThenPath(t *testing.T) {
	uploads := []sourcemap.Upload{
		{ScriptURL: "~/a/index.js", Release: "v2", Digest: "a2"},
		{ScriptURL: "~/a/index.js", Release: "v1", Digest: "a1"},
		{ScriptURL: "~/b/index.js", Release: "v1", DebugID: "d1", Digest: "b1"},
	}
	for _, testCase := range []struct{ path, debugID, release, expected string }{
		{"/a/index.js", "d1", "v2", "b1"},
		{"/a/index.js", "", "v1", "a1"},
		{"/c/index.js", "", "v2", "a2"},
		{"/c/index.js", "", "v1", "several scripts have this file name"},
		{"/a/index.js", "", "v3", "it is for another release"},
	} {
		upload, reason := sourcemap.SelectUpload(uploads, event.Frame{Path: testCase.path, DebugID: testCase.debugID}, event.Event{Release: testCase.release})
		if upload.Digest+reason != testCase.expected {
			t.Errorf("%+v: got %+v, %q", testCase, upload, reason)
		}
	}
}

func FuzzTranslateFrame(f *testing.F) {
	f.Add(validMap, script, "'{snip} abc {snip}", uint16(1), uint16(12))
	f.Fuzz(func(t *testing.T, rawMap, script, code string, line, column uint16) {
		sourcemap.ParseReference([]byte(script))
		parsed, err := sourcemap.Parse(sourcemap.Content{Map: []byte(rawMap), Script: []byte(script)})
		if err != nil {
			return
		}
		actual := parsed.TranslateFrame(event.Frame{Line: int(line) + 1, Column: int(column), Code: code}, sourcemap.Origin{})
		if actual.Line < 1 || (actual.Generated == "" && actual.MapWarning == "") {
			t.Errorf("%+v", actual)
		}
	})
}
