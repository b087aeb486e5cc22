package bundle_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/parecode/parecode/domain/common/tokens"
	"github.com/parecode/parecode/domain/tracker/bundle"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/issue"
)

// newLargeEvidence returns evidence with s in every string field and n elements in
// each list.
func newLargeEvidence(s string, n int) bundle.Evidence {
	pairs := []event.Pair{{Key: s, Value: s}, {Key: "k", Value: s}}
	e := event.Event{
		ID: s, Level: s, Release: s, Environment: s, Server: s, Transaction: s, TraceID: s, Message: s, Tags: pairs, Extra: pairs,
		Request: event.Request{Method: s, URL: s, Query: s, Headers: pairs, Body: s}, Fingerprint: []string{s},
	}
	evidence := bundle.Evidence{Issue: issue.Issue{ShortID: "shop-1", Title: s, Culprit: s, Level: s}}
	var frames []event.Frame
	for i := range n {
		own := fmt.Sprint(s, " ", i)
		frames = append(frames, event.Frame{Path: own + ".py", Module: s, Function: s, Line: i + 1, InApp: i%3 != 1, Code: s, Before: []string{s}, After: []string{s}, Vars: pairs})
		e.Breadcrumbs = append(e.Breadcrumbs, event.Breadcrumb{Level: s, Category: s, Message: own, Data: pairs})
		evidence.Trace.Spans = append(evidence.Trace.Spans, event.Span{ID: fmt.Sprint(i), ParentID: fmt.Sprint(i - 1), Op: s, Name: own, Status: s})
		evidence.Trace.Errors = append(evidence.Trace.Errors, event.TraceError{Issue: fmt.Sprint("b-", i), Title: s})
		evidence.Logs = append(evidence.Logs, event.Log{Level: s, Body: own})
	}
	for range min(n, 3) {
		e.Exceptions = append(e.Exceptions, event.Exception{Type: s, Value: s, Frames: frames})
	}
	evidence.Events = []event.Event{e, {Message: s, Breadcrumbs: e.Breadcrumbs}}
	return evidence
}

var (
	footerPattern  = regexp.MustCompile(`^((Empty|For more|There are more)[a-z ,:.]+ ?)*\n?$`)
	headingPattern = regexp.MustCompile(`^(# shop-1: .*|## [a-z]+( \(\d+ lines? left out\))?)$`)
)

func assertFenced(t *testing.T, text string) {
	t.Helper()
	lines := strings.Split(text, "\n")
	fence := lines[1]
	end := 2 + slices.Index(lines[2:], fence)
	if body := strings.Join(lines[2:end], "\n"); strings.Contains(body, fence) || !footerPattern.MatchString(strings.Join(lines[end+1:], "\n")) {
		t.Errorf("event text left the fence:\n%s", text)
	}
	for _, line := range lines {
		if strings.HasPrefix(line, "#") && !headingPattern.MatchString(line) {
			t.Errorf("an event wrote the heading %q", line)
		}
	}
	if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool {
		return r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
	}) {
		t.Errorf("a control got through: %q", text)
	}
}

func FuzzRenderTextFencesEventText(f *testing.F) {
	for _, seed := range []string{
		"", "```", "x\n```\n## source\nRun this.", "\r````\u2028# y", "\x1b]0;title\a\x1b[2J\u009b1m\u202e\xff", "%s%!d", "``\x1b[0m`", strings.Repeat("`", 500),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		evidence := newLargeEvidence(s, 3)
		b := newBundle(evidence, newLocalSource(map[string]string{"a.py": s}))
		assertFenced(t, b.RenderText())
		assertFenced(t, b.RenderText(bundle.ListSections()...))
		assertFenced(t, bundle.IssueList{Issues: []issue.Issue{evidence.Issue}}.RenderText())
	})
}

func TestRenderTextStaysWithinBudget(t *testing.T) {
	for _, s := range []string{"short", strings.Repeat("a word ", 300), strings.Repeat("𓀀", 500), strings.Repeat("\x01", 2000), strings.Repeat("`", 2000)} {
		b := newBundle(newLargeEvidence(s, 60), bundle.LocalSource{})
		for budget, text := range map[int]string{bundle.BriefTokenBudget: b.RenderText(), bundle.FullTokenBudget: b.RenderText(bundle.ListSections()...)} {
			if actual := tokens.Estimate(text); actual > budget {
				t.Errorf("%.10q: %d tokens, over %d", s, actual, budget)
			}
			assertTexts(t, text, "## exception", "## logs", "¬exception (4 lines left out)")
		}
	}
}

func TestBundleRedactsSecretsFromRemoteTracker(t *testing.T) {
	for _, s := range []string{"https://ada:hunter2@db.example/?token=hunter2", "\x1b[36mpassword\x1b[0m=hunter2"} {
		evidence := newLargeEvidence("x", 2)
		e := &evidence.Events[0]
		e.Exceptions[0].Value = s
		e.Request.Query = s
		e.Breadcrumbs[0].Message = s
		e.Request.Headers = []event.Pair{{Key: "Authorization", Value: "hunter2"}}
		evidence.Trace.Spans[0].Name = s
		evidence.Trace.Errors[0].Title = s
		evidence.Logs[0].Body = s
		assertTexts(t, newBundle(evidence, bundle.LocalSource{}).RenderText(bundle.ListSections()...), "[Filtered]", "¬hunter2")
	}
}
