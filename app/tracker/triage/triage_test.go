package triage_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/parecode/parecode/adapters/tracker/trackertools"
	"github.com/parecode/parecode/app/tracker/triage"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/tool"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/grouping"
	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/ports/common/commonport"
	"github.com/parecode/parecode/ports/tracker/trackerport"
	"github.com/parecode/parecode/tests/fakes"
)

var referenceTime = time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)

// newService returns a service with the issues shop-1, shop-2 and billing-1, which
// shares a trace with shop-1.
func newService(t *testing.T, files map[string]string) (triage.Service, *fakes.Tracker) {
	tracker := &fakes.Tracker{}
	raised := func(id, trace, path string) event.Event {
		frames := []event.Frame{{Path: path, Line: 2, Function: "total", InApp: true, Code: "    return 1 / 0"}}
		return event.Event{ID: id, TraceID: trace, Time: referenceTime, Exceptions: []event.Exception{{Type: "Error", Value: "boom " + id, Frames: frames}}}
	}
	for name, events := range map[string][]event.Event{
		"shop":    {raised("a", "t1", "/srv/app/cart.py"), raised("b", "t2", "/srv/app/tax.py")},
		"billing": {raised("c", "t1", "/opt/rates.py")},
	} {
		project, err := tracker.AddProject(t.Context(), name)
		if err = errors.Join(err, tracker.StoreBatch(t.Context(), project, grouping.GroupBatch(event.Batch{Events: events}))); err != nil {
			t.Fatal(err)
		}
	}
	ws, search := fakes.NewProject(files)
	return triage.Service{
		Tracker: tracker, Workspaces: fakes.NewWorkspaceOpener(search.Files, ws.BaseDirectory()), Source: search, Now: func() time.Time { return referenceTime },
	}, tracker
}

type toolResult struct {
	text string
	err  error
}

// callTool calls the tool name, and checks that its reply or error contains each of
// expectedTexts.
func callTool(t *testing.T, s triage.Service, name, arguments string, expectedTexts ...string) toolResult {
	t.Helper()
	var reply string
	var err error
	for _, candidate := range []commonport.Tool{trackertools.NewListIssuesTool(s), trackertools.NewIssueContextTool(s)} {
		if candidate.Name == name {
			reply, err = candidate.Run(t.Context(), tool.Call{Arguments: []byte(arguments)})
		}
	}
	if err != nil {
		reply = err.Error()
	}
	for _, expected := range expectedTexts {
		if !strings.Contains(reply, expected) {
			t.Errorf("%s: expected %q in:\n%s", arguments, expected, reply)
		}
	}
	return toolResult{reply, err}
}

const cartSource = "def total():\n    return 1 / 0\n"

func TestFindIssueAcceptsReferenceVariants(t *testing.T) {
	s, _ := newService(t, nil)
	for _, reference := range []string{"shop-2", "SHOP-2", " Shop-2\n", "#shop-2", "`shop-2`", "http://127.0.0.1:9447/issues/shop-2?tab=logs"} {
		callTool(t, s, "get_issue_context", fmt.Sprintf(`{"issue":%q}`, reference), "# shop-2:")
	}
}

func TestToolsSuggestCorrectionForInvalidArguments(t *testing.T) {
	s, _ := newService(t, nil)
	for _, connectedIssue := range []struct {
		tool, arguments string
		kind            fault.Kind
		expected        string
	}{
		{"get_issue_context", `{"issue":"shpo-2"}`, fault.NotFound, "Did you mean shop-2?"},
		{"get_issue_context", `{"issue":"bill-7"}`, fault.NotFound, "Last seen in billing: billing-1."},
		{"get_issue_context", `{"issue":"shop"}`, fault.NotFound, "Last seen in shop: shop-"},
		{"get_issue_context", `{}`, fault.Invalid, "short id"},
		{"get_issue_context", `{"issue":"` + strings.Repeat("x", 1<<20) + `"}`, fault.Invalid, "short id"},
		{"get_issue_context", `{"issue":"shop-1","include":"sauce"}`, fault.Invalid, "frames, source"},
		{"get_issue_context", `{"id":"shop-1"}`, fault.Invalid, "id"},
		{"list_issues", `{"project":"shops"}`, fault.NotFound, "Nearest projects: shop, billing."},
		{"list_issues", `{"status":"open"}`, fault.Invalid, "unresolved, resolved, ignored or all"},
		{"list_issues", `{"limit":-1}`, fault.Invalid, "limit"},
	} {
		if err := callTool(t, s, connectedIssue.tool, connectedIssue.arguments, connectedIssue.expected).err; !errors.Is(err, connectedIssue.kind) {
			t.Errorf("%.50s: got %v, expected %v", connectedIssue.arguments, err, connectedIssue.kind)
		}
	}
}

func TestListIssuesSuggestsNextStep(t *testing.T) {
	s, _ := newService(t, nil)
	callTool(t, s, "list_issues", `{"project":"SHOP","limit":"1"}`, "There are more: raise limit.")
	callTool(t, s, "list_issues", `{"status":"Resolved"}`, "No resolved issues. Status all")
	s.Tracker = &fakes.Tracker{}
	callTool(t, s, "list_issues", `{}`, "parsemend projects add")
	callTool(t, s, "get_issue_context", `{"issue":"shop-1"}`, "parsemend projects add")
}

func TestBuildBundleIgnoresSourceEncoding(t *testing.T) {
	read := func(source string) string {
		s, _ := newService(t, map[string]string{"cart.py": source})
		return callTool(t, s, "get_issue_context", `{"issue":"shop-1"}`, "--- cart.py\n1:def total():\n2>    return 1 / 0\n##").text
	}
	utf16 := "\xff\xfe" + strings.Join(strings.Split(cartSource, ""), "\x00") + "\x00"
	for _, source := range []string{strings.ReplaceAll(cartSource, "\n", "\r\n"), "\ufeff" + cartSource, strings.TrimSpace(cartSource), cartSource + "\n\n", utf16} {
		if diff := cmp.Diff(read(cartSource), read(source)); diff != "" {
			t.Errorf("%q: %s", source, diff)
		}
	}
}

// trackerWithoutSpans is a server that searches errors but has no trace tree.
type trackerWithoutSpans struct{ trackerport.Tracker }

func (e trackerWithoutSpans) GetTrace(ctx context.Context, id string, near time.Time) (event.Trace, error) {
	trace, _ := e.Tracker.GetTrace(ctx, id, near)
	return trace, fault.Unavailable.Errorf("No tree.")
}

type failingWorkspaces struct{}

func (failingWorkspaces) OpenWorkspace(context.Context, []string) (codeport.Workspace, error) {
	return nil, fault.Invalid.Errorf("Bad settings.")
}

func TestBuildBundleMarksUnavailableSections(t *testing.T) {
	s, tracker := newService(t, map[string]string{"cart.py": cartSource})
	const one, unavailable = `{"issue":"shop-1"}`, "\n  unavailable: "
	s.Tracker = trackerWithoutSpans{tracker}
	callTool(t, s, "get_issue_context", one, "## trace"+unavailable+"No tree.", "## connected\n  billing-1 Error: boom c\n    at /opt/rates.py:2")
	s.Tracker = tracker
	tracker.LacksOptionalAPIs = true
	callTool(t, s, "get_issue_context", one, "## trace"+unavailable, "## connected"+unavailable, "## logs"+unavailable, "## mappings"+unavailable, "--- cart.py")

	s.Workspaces = failingWorkspaces{}
	callTool(t, s, "get_issue_context", one, "## source"+unavailable+"Bad settings.", "boom a")
}

func TestSuggestMappingsOmitsStoredMappings(t *testing.T) {
	s, tracker := newService(t, map[string]string{"shop/cart.py": cartSource, "old/cart.py": "pass\n"})
	expected := []issue.Mapping{{StackRoot: "/srv/app/", SourceRoot: "shop/"}}
	actual, err := s.SuggestMappings(t.Context(), nil, "shop")
	if diff := cmp.Diff(expected, actual.Mappings); diff != "" || err != nil {
		t.Fatal(diff, err)
	}
	if err := tracker.SaveMapping(t.Context(), "shop", actual.Mappings[0]); err != nil {
		t.Fatal(err)
	}
	if actual, err := s.SuggestMappings(t.Context(), nil, "shop"); len(actual.Mappings) > 0 || err != nil {
		t.Error(actual, err)
	}
	callTool(t, s, "get_issue_context", `{"issue":"shop-2"}`, "/srv/app/tax.py is not in this checkout under the mapping /srv/app/ → shop/")
}

func TestBuildBundlePrefersProductionEventAndShowsHistory(t *testing.T) {
	s, tracker := newService(t, nil)
	project, err := tracker.AddProject(t.Context(), "web")
	storeEvent := func(n int, environment string) {
		e := event.Event{ID: fmt.Sprintf("%032x", n), Time: referenceTime.Add(time.Duration(n) * time.Hour), Message: "boom", Environment: environment, Release: fmt.Sprint("v", n)}
		err = errors.Join(err, tracker.StoreBatch(t.Context(), project, grouping.GroupBatch(event.Batch{Events: []event.Event{e}})))
	}
	storeEvent(1, "production")
	target, _ := tracker.GetIssue(t.Context(), "web-1")
	_, publishErr := tracker.PublishFixRun(t.Context(), target, issue.FixRun{ID: "r1", Summary: "Guard the total"})
	err = errors.Join(err, publishErr, tracker.SetStatus(t.Context(), target, issue.Resolved, referenceTime))
	for n := 2; n <= 20; n++ {
		storeEvent(n, "staging")
	}
	if err != nil {
		t.Fatal(err)
	}
	callTool(t, s, "get_issue_context", `{"issue":"web-1"}`, "regressed", "shown: 2027-03-01 13:00:00Z, release v1, environment production", "first release v1, last v20", "Guard the total", "later: ")
	callTool(t, s, "get_issue_context", fmt.Sprintf(`{"issue":"%032X"}`, 3), "# web-1", "shown: 2027-03-01 15:00:00Z, release v3")
}
