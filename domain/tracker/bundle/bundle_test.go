package bundle_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parecode/parecode/domain/tracker/bundle"
	"github.com/parecode/parecode/domain/tracker/codemap"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/issue"
)

var referenceTime = time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)

// newLocalSource loads all of files, and treats every line as a message match.
func newLocalSource(files map[string]string) bundle.LocalSource {
	names := slices.Sorted(maps.Keys(files))
	local := bundle.LocalSource{Checkout: codemap.NewCheckout("/repo", names), Files: map[string]bundle.SourceFile{}}
	for _, name := range names {
		local.Files[name] = bundle.ParseSourceFile(name, []byte(files[name]))
		for i, line := range strings.Split(strings.TrimSuffix(files[name], "\n"), "\n") {
			local.MessageMatches = append(local.MessageMatches, bundle.SourceLine{File: name, Line: i + 1, Text: line})
		}
	}
	return local
}

func newBundle(evidence bundle.Evidence, local bundle.LocalSource) bundle.Bundle {
	b, _ := bundle.NewDraft(evidence).JoinSource(local)
	return b
}

func TestJoinSourceRequestsOnlyMissingData(t *testing.T) {
	draft := bundle.NewDraft(newEvidence(newErrorEvent(newAppFrame("/srv/lib/a.py", 1, "f"))))
	local := bundle.LocalSource{Checkout: codemap.NewCheckout("/repo", []string{"lib/a.py", "lib/b.py"}), Files: map[string]bundle.SourceFile{}}
	if _, plan := draft.JoinSource(local); !slices.Equal(plan.PathsToCheck, []string{"srv/lib/a.py"}) || !slices.Equal(plan.FilesToRead, []string{"lib/a.py"}) {
		t.Fatalf("first plan: %+v", plan)
	}
	local.Checkout.PathExists["srv/lib/a.py"] = false
	local.Files["lib/a.py"] = bundle.SourceFile{}
	if _, plan := draft.JoinSource(local); !plan.IsEmpty() {
		t.Errorf("second plan: %+v, expected it to be empty", plan)
	}
}

func newEvidence(events ...event.Event) bundle.Evidence {
	return bundle.Evidence{Issue: issue.Issue{ID: "7", ShortID: "shop-1", Project: "shop", Title: "boom", Count: len(events)}, Events: events}
}

func newErrorEvent(frames ...event.Frame) event.Event {
	return event.Event{Time: referenceTime, Exceptions: []event.Exception{{Type: "Error", Value: "boom", Frames: frames}}}
}

func newAppFrame(path string, line int, function string) event.Frame {
	return event.Frame{Path: path, Line: line, Function: function, InApp: true}
}

// assertTexts checks that actual contains each of expectedTexts, or lacks it if it has
// the prefix "¬".
func assertTexts(t *testing.T, actual string, expectedTexts ...string) {
	t.Helper()
	for _, expected := range expectedTexts {
		if text, lacks := strings.CutPrefix(expected, "¬"); strings.Contains(actual, text) == lacks {
			t.Errorf("expected %q in:\n%s", expected, actual)
		}
	}
}

func TestBundleMarksSourceDrift(t *testing.T) {
	const python = "def rate(c):\n    check(c)\n    return RATES[c]\n"
	const golang = "package p\n\nfunc A() {\n\tgo func() {\n\t\tpanic(1)\n\t}()\n\n}\n\nfunc (t *T) B() {\n\tpanic(2)\n}\n"
	eventLine := newAppFrame("/srv/a.py", 3, "rate")
	eventLine.Before = []string{"def rate(c):", "    check(c)"}
	eventLine.Code = "    return RATES[c]"
	eventLine.After = []string{""}
	with := func(code string) event.Frame { return event.Frame{Path: "/srv/a.py", Line: 1, InApp: true, Code: code} }
	minTruncatedBytes := "x = " + strings.Repeat("call(1) + ", 30)
	for _, c := range []struct {
		name, source  string
		frame         event.Frame
		expectedTexts []string
	}{
		{"same", python, eventLine, []string{"3>    return RATES[c]", "¬!!"}},
		{"indented anew", strings.ReplaceAll(python, "    ", "\t"), eventLine, []string{"¬!!"}},
		{"moved", "import x\n\n" + python, eventLine, []string{"line 3 is now line 5\n5>    return RATES[c]"}},
		{"moved past a twin", "def other(c):\n    pass\n    return RATES[c]\n" + python, eventLine, []string{"line 3 is now line 6"}},
		{"edited", strings.Replace(python, "[c]", ".get(c)", 1), eventLine, []string{"line 3 was: return RATES[c]\n3>    return RATES.get(c)"}},
		{"neighbour edited", strings.Replace(python, "check", "vet", 1), eventLine, []string{"line 2 was: check(c)"}},
		{"cut short", "pass\n", eventLine, []string{"line 3 was: return RATES[c]"}},
		{"snipped by the SDK", minTruncatedBytes, with("'{snip} " + minTruncatedBytes[40:180] + " {snip}"), []string{"¬!!"}},
		{"scrubbed", `db("pg://ada:hunter2@db")`, with(`db("pg://ada:hunter2@db")`), []string{"¬!!"}},
		{"Latin-1", "f('caf\xe9')", with("f('café')"), []string{"¬!!"}},
		{"Go closure", golang, newAppFrame("/srv/a.go", 5, "A.func1"), []string{"5>", "¬!!"}},
		{"Go closure called in place", golang, newAppFrame("/srv/a.go", 5, "func1"), []string{"5>", "¬!!"}},
		{"Go closure within one", golang, newAppFrame("/srv/a.go", 5, "func1.2"), []string{"5>", "¬!!"}},
		{"Go method", golang, newAppFrame("/srv/a.go", 11, "(*T).B"), []string{"11>", "¬!!"}},
		{"Go function moved", golang, newAppFrame("/srv/a.go", 5, "(*T).B"), []string{"line 5 is no longer in (*T).B", "11:\tpanic(2)"}},
		{"Go line gone", golang, newAppFrame("/srv/a.go", 7, "A"), []string{"line 7 no longer holds code"}},
		{"Go file cut short", golang, newAppFrame("/srv/a.go", 70, "A"), []string{"no longer has a line 70", "5:\t\tpanic(1)"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			files := map[string]string{strings.TrimPrefix(c.frame.Path, "/srv/"): c.source}
			assertTexts(t, newBundle(newEvidence(newErrorEvent(c.frame)), newLocalSource(files)).RenderText(), c.expectedTexts...)
		})
	}
}

func TestBundleFallsBackToEventSourceUnlessExcluded(t *testing.T) {
	absent := newAppFrame("/srv/a.py", 2, "f")
	hidden := newAppFrame("/srv/.env", 1, "")
	system := newAppFrame("/etc/passwd", 1, "")
	absent.Before = []string{"beyond the top", "def f():"}
	absent.Code = "    g()"
	hidden.Code = "PLAIN=1"
	system.Code = "PLAIN:x"
	e := newErrorEvent(absent, hidden, system)
	b := newBundle(newEvidence(e, e), bundle.LocalSource{})
	assertTexts(t, b.RenderText(), "--- as sent with the event: /srv/a.py\n1:def f():\n2>    g()", "/srv/a.py is not in this checkout", "/srv/.env is hidden")
	assertTexts(t, fmt.Sprint(b), "¬PLAIN")
	if e.Frames()[1].Code == "" {
		t.Error("the evidence was changed")
	}
}

func TestRenderTextFoldsFramesUnlessIncluded(t *testing.T) {
	frames := []event.Frame{{Path: "/app/node_modules/pg/client.js", Line: 9}, {Path: "/app/node_modules/pg/pool.js", Line: 8}}
	for range 50 {
		frames = append(frames, newAppFrame("/app/a.js", 1, "even"), newAppFrame("/app/a.js", 2, "odd"))
	}
	e := newErrorEvent(append(frames, newAppFrame("/app/main.js", 3, "main"))...)
	e.Exceptions = append(e.Exceptions, event.Exception{Type: "Cause", Frames: []event.Frame{newAppFrame("/app/b.js", 4, "deep"), frames[2], frames[3]}})
	b := newBundle(newEvidence(e), bundle.LocalSource{})
	assertTexts(t, b.RenderText(), "pg/client.js:9\n  … 1 library frame (pg)\n  /app/a.js:1 even\n  /app/a.js:2 odd\n  … the 2 frames above, 49 more times\n  /app/main.js:3",
		"of the cause Cause:\n  /app/b.js:4 deep\n  … 2 frames as above", "include any of: frames")
	assertTexts(t, b.RenderText(bundle.SectionFrames), "pool.js:8", "49 more times", "¬as above", "¬## exception", "¬For more")
}

func TestBundleDisambiguatesFilesByContent(t *testing.T) {
	files := map[string]string{
		"api/src/index.js": "listen()\n", "web/src/index.js": "render()\n",
		"cmd/a/main.go": "package main\nfunc serve() { panic(1) }\n", "cmd/b/main.go": "package main\nfunc migrate() { panic(2) }\n",
	}
	script := newAppFrame("/app/src/index.js", 1, "")
	assertTexts(t, newBundle(newEvidence(newErrorEvent(script)), newLocalSource(files)).RenderText(), "could be any of api/src/index.js, web/src/index.js", "¬---")
	script.Code = "render()"
	assertTexts(t, newBundle(newEvidence(newErrorEvent(script)), newLocalSource(files)).RenderText(), "--- web/src/index.js", "/app/ → web/ (inferred)")
	assertTexts(t, newBundle(newEvidence(newErrorEvent(newAppFrame("/build/main.go", 2, "migrate"))), newLocalSource(files)).RenderText(), "--- cmd/b/main.go")
	if actual, _ := newLocalSource(files).SuggestMappings([]event.Event{newErrorEvent(script)}, nil); !slices.Equal(actual.Mappings, []issue.Mapping{{StackRoot: "/app/", SourceRoot: "web/"}}) {
		t.Errorf("suggested %v", actual)
	}
	foreign := event.Frame{Path: "/opt/plugin/web/src/index.js", Line: 1, Code: "other()"}
	assertTexts(t, newBundle(newEvidence(newErrorEvent(newAppFrame("/x.js", 1, "f"), foreign)), newLocalSource(files)).RenderText(), "1 library frame", "¬--- web")
}

func TestBundleInfersInAppFramesFromCheckout(t *testing.T) {
	class := func(name string, line int) event.Frame {
		return event.Frame{Path: name[strings.LastIndexByte(name, '.')+1:] + ".java", Module: name, Function: "run", Line: line}
	}
	e := newErrorEvent(class("com.a.Job", 1), class("org.spring.aop.Proxy", 9), class("java.lang.Thread", 9), class("com.b.Job", 1))
	files := map[string]string{"src/com/a/Job.java": "first();\n", "src/com/b/Job.java": "second();\n"}
	assertTexts(t, newBundle(newEvidence(e), newLocalSource(files)).RenderText(), "2 library frames (org.spring, java.lang)", "a/Job.java\n1>first();", "b/Job.java\n1>second();")
}

func TestRenderTextShowsColumnOfMinifiedFrame(t *testing.T) {
	var frames []event.Frame
	for i := range 4 {
		frames = append(frames, event.Frame{Path: "https://shop.example/app.min.js", Line: 2, Column: 50_001 - 300*i, InApp: true})
	}
	files := map[string]string{"public/app.min.js": "/* licence */\n" + strings.Repeat("é(1);", 10_000) + "cart.total()" + strings.Repeat(";b()", 9000)}
	b := newBundle(newEvidence(newErrorEvent(frames...)), newLocalSource(files))
	assertTexts(t, b.RenderText(), "public/app.min.js:2:50001\n  public/app.min.js:2:49701", "2>…", "é(1);cart.total();b()", "¬more times", "¬licence")
	if size := len(b.RenderText(bundle.SectionSource)); size > 1500 {
		t.Errorf("one line took %d bytes", size)
	}
}

func TestRenderTextNamesOriginalOfCompiledScript(t *testing.T) {
	assertTexts(t, newBundle(newEvidence(newErrorEvent(newAppFrame("/app/dist/cart.js", 1, "total"))), newLocalSource(map[string]string{"src/cart.ts": "let a\n"})).RenderText(),
		"/app/dist/cart.js is not in this checkout; it may be built from src/cart.ts", "¬let a")
}

func TestRenderTextDistinguishesGroupMembersFromCauses(t *testing.T) {
	e := newErrorEvent()
	e.Exceptions = append(e.Exceptions,
		event.Exception{Type: "A", Value: "one", Member: true, Depth: 1, Frames: []event.Frame{newAppFrame("a.py", 1, "f")}},
		event.Exception{Type: "B", Depth: 1},
		event.Exception{Type: "C", Member: true, Depth: 1})
	assertTexts(t, newBundle(newEvidence(e), bundle.LocalSource{}).RenderText(), "  Error: boom\n    member A: one\n      caused by B\n    member C\n", "of the member A one:\n  a.py:1 f")
}

func TestBundleLocatesGoErrorMessage(t *testing.T) {
	e := newErrorEvent(newAppFrame("/srv/main.go", 2, "main"))
	e.Platform = "go"
	e.Exceptions[0].Value = `load user "ada": bad row count 7: it went wrong`
	common := "package p\nvar e = New(\"it went wrong\")\n"
	files := map[string]string{
		"main.go":  "package main\nfunc main() { report(run()) }\n",
		"db.go":    "package p\nfunc rows() error { return Errorf(\"bad row count %d: %w\", n, err) }\n",
		"other.go": "package p\nfunc cols() error { return Errorf(\"bad row count in %s\", t) }\n",
		"a.go":     common, "b.go": common, "c.go": common, "d.go": common,
	}
	assertTexts(t, newBundle(newEvidence(e), newLocalSource(files)).RenderText(), "written at db.go:2 rows", "2>func rows", "¬other.go", "¬a.go")
	if actual := bundle.ExtractErrorMessage(e).ListSearchPhrases(); !slices.Contains(actual, "row count") {
		t.Errorf("phrases %q would not find db.go", actual)
	}
	e.Platform = "python"
	if bundle.ExtractErrorMessage(e) != "" {
		t.Error("a Python stack shows where the error was made")
	}
}

func TestRenderTextKeepsErrorPathInLargeTrace(t *testing.T) {
	evidence := newEvidence(newErrorEvent())
	add := func(id, parent, name string) {
		evidence.Trace.Spans = append(evidence.Trace.Spans, event.Span{ID: id, ParentID: parent, Name: name, Project: "shop", Start: referenceTime, End: referenceTime.Add(time.Millisecond)})
	}
	add("root", "", "GET /")
	for i := range 40 {
		add(fmt.Sprint("q", i), "root", "SELECT 1")
	}
	for i := range 300 {
		add(fmt.Sprint("s", i), "root", fmt.Sprint("step ", i))
	}
	add("deep", "s299", "charge")
	add("x", "y", "cycle x")
	add("y", "x", "cycle y")
	evidence.Trace.Errors = []event.TraceError{{Issue: "7"}, {Issue: "pay-2", SpanID: "deep", Title: "declined"}, {Issue: "pay-2"}}
	b := newBundle(evidence, bundle.LocalSource{})
	if len(b.Spans) != len(evidence.Trace.Spans) {
		t.Errorf("the tree has %d of %d spans", len(b.Spans), len(evidence.Trace.Spans))
	}
	assertTexts(t, b.RenderText(), "×40 SELECT 1 40ms", "    step 299 1ms\n      charge 1ms ← pay-2", "lines left out)", "## connected\n  pay-2 ×2 declined\n##", "¬step 200")
	assertTexts(t, b.RenderText(bundle.SectionTrace), "step 200", "cycle y", "¬left out")
}

func TestRenderTextKeepsRecentAndSevereBreadcrumbs(t *testing.T) {
	e := newErrorEvent()
	for i := range 60 {
		e.Breadcrumbs = append(e.Breadcrumbs, event.Breadcrumb{Time: referenceTime.Add(time.Duration(i-60) * time.Second), Message: fmt.Sprint("step ", min(i, 57))})
	}
	e.Breadcrumbs[10].Level = "error"
	assertTexts(t, newBundle(newEvidence(e), bundle.LocalSource{}).RenderText(), "-50s error step 10", "-1s ×3 step 57", "¬step 11", "any of: breadcrumbs")
}

func TestRenderTextShowsOnlyDifferencesOfEarlierEvents(t *testing.T) {
	latest := newErrorEvent()
	old := newErrorEvent()
	latest.Release = "v2"
	old.Release = "v1"
	actual := newBundle(newEvidence(latest, latest, old, old), bundle.LocalSource{}).RenderText()
	assertTexts(t, actual, "earlier: 2027-03-01 12:00:00Z, release v1\n")
	if strings.Count(actual, "earlier") != 1 {
		t.Errorf("expected one earlier event in:\n%s", actual)
	}
}

func TestRenderTextReportsMissingSections(t *testing.T) {
	evidence := newEvidence(newErrorEvent())
	evidence.Unavailable = map[bundle.Section]string{bundle.SectionLogs: "the server has no logs"}
	assertTexts(t, newBundle(evidence, bundle.LocalSource{}).RenderText(), "## logs\n  unavailable: the server has no logs", "Empty: frames, source, breadcrumbs")
	assertTexts(t, newBundle(newEvidence(), bundle.LocalSource{}).RenderText(), "boom", "no longer has an event")
}

func TestParseSections(t *testing.T) {
	actual, err := bundle.ParseSections([]string{"Trace, code_mappings", "sample events", ""})
	if expected := []bundle.Section{bundle.SectionTrace, bundle.SectionMappings, bundle.SectionEvents}; err != nil || !slices.Equal(actual, expected) {
		t.Errorf("got %v, %v", actual, err)
	}
	if _, err := bundle.ParseSections([]string{"traec"}); err == nil || !strings.Contains(err.Error(), "trace, logs") {
		t.Errorf("got %v", err)
	}
}

func TestIssueListReportsOmittedIssues(t *testing.T) {
	filter, _ := bundle.ListRequest{Project: "shop"}.ParseFilter(referenceTime)
	assertTexts(t, bundle.IssueList{Filter: filter}.RenderText(), "No unresolved issues in shop. Status all")
	filter, _ = bundle.ListRequest{Status: "ALL", Limit: 1}.ParseFilter(referenceTime)
	one := issue.Issue{ShortID: "shop-1", Status: issue.Resolved, Level: "error", Count: 3, UserCount: 2, FirstSeen: referenceTime.Add(-time.Hour), Title: "a\x1b[31m\nb", LastSeen: referenceTime}
	assertTexts(t, bundle.IssueList{Filter: filter, Issues: []issue.Issue{one}, HasMore: true, Now: referenceTime.Add(3 * time.Hour)}.RenderText(),
		`shop-1 resolved error ×3 3h ago, first 4h ago, 2 users | a\nb`, "raise limit")
}

func TestRenderTextFoldsFramesWithoutPath(t *testing.T) {
	text := func(frames ...event.Frame) string {
		return newBundle(newEvidence(newErrorEvent(frames...)), newLocalSource(nil)).RenderText()
	}
	top := newAppFrame("/srv/Cart.java", 4, "total")
	assertTexts(t, text(top, event.Frame{Module: "java.lang.Thread", Function: "run"}, event.Frame{Module: "System.Linq", Function: "First"}),
		"… 2 library frames (java.lang, System.Linq)\n")
	assertTexts(t, text(top, event.Frame{Function: "run"}), "… 1 library frame\n")
	assertTexts(t, text(make([]event.Frame, 9)...), "(unknown)\n  … 8 library frames\n", "¬more times")
}

func TestBundleRedactsAndResolvesConnectedErrors(t *testing.T) {
	other := newErrorEvent(newAppFrame("/srv/a.py", 9, "pay"))
	other.ID = "b"
	other.Exceptions[0].Value = "bad 9f8e7d6c5b"
	other.Tags = []event.Pair{{Key: "api_key", Value: "9f8e7d6c5b"}}
	evidence := newEvidence(newErrorEvent(newAppFrame("/srv/a.py", 1, "total")))
	evidence.Related = []event.Event{other}
	evidence.Trace.Errors = []event.TraceError{other.ToTraceError("shop", "shop-2")}
	assertTexts(t, newBundle(evidence, newLocalSource(map[string]string{"a.py": "x\n"})).RenderText(), "shop-2 Error: bad [Filtered]\n    at a.py:9 pay")
}

func TestRenderTextOmitsBuiltInVariablesUnlessIncluded(t *testing.T) {
	frame := newAppFrame("/srv/a.py", 1, "<module>")
	frame.Vars = []event.Pair{{Key: "__doc__", Value: "None"}, {Key: "rate", Value: "0"}}
	b := newBundle(newEvidence(newErrorEvent(frame)), newLocalSource(nil))
	assertTexts(t, b.RenderText(), "<module>\n    rate=0\n", "include any of: frames")
	assertTexts(t, b.RenderText(bundle.SectionFrames), "__doc__=None, rate=0")
}

func TestRenderTextShowsEachAttributeOnce(t *testing.T) {
	statement := "SELECT " + strings.Repeat("a, ", 100) + "b FROM plans WHERE archived"
	attributes := []event.Pair{{Key: "db.system", Value: "sqlite"}, {Key: "db.statement", Value: statement}, {Key: "db.query.text", Value: statement}}
	e := newErrorEvent()
	e.TraceID = "f1"
	e.Extra = []event.Pair{{Key: "token", Value: "cb7x2a4f"}}
	evidence := newEvidence(e)
	evidence.Trace.Spans = []event.Span{{ID: "1", Name: "first", Attributes: attributes}, {ID: "2", Name: "second", Attributes: attributes}}
	evidence.Logs = []event.Log{{TraceID: "f1", Body: "no plan for ada at cb7x2a4f", Attributes: []event.Pair{{Key: "name", Value: "ada"}, {Key: "plan_id", Value: "legacy-7"}}}}
	actual := newBundle(evidence, bundle.LocalSource{}).RenderText()
	assertTexts(t, actual, "no plan for ada at [Filtered] plan_id=legacy-7\n")
	for _, text := range []string{"WHERE archived", "sqlite"} {
		if count := strings.Count(actual, text); count != 1 {
			t.Errorf("%q occurs %d times in:\n%s", text, count, actual)
		}
	}
}
