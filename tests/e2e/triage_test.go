package e2e

import (
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/parecode/parecode/adapters/code/userdirs"
	"github.com/parecode/parecode/domain/tracker/bundle"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/grouping"
	"github.com/parecode/parecode/tests/fakes"
	"github.com/parecode/parecode/tests/harness"
)

// newEventJSON returns an event with a frame at line 1 of each of paths.
func newEventJSON(platform, value string, paths ...string) string {
	var frames []string
	for _, path := range paths {
		frames = append(frames, fmt.Sprintf(`{"abs_path":%q,"lineno":1,"in_app":true}`, path))
	}
	quoted, _ := json.Marshal(value)
	return fmt.Sprintf(`{"platform":%q,"exception":[{"type":"Error","value":%s,"stacktrace":{"frames":[%s]}}]}`, platform, quoted, strings.Join(frames, ","))
}

func TestTriageOmitsExcludedSource(t *testing.T) {
	t.Parallel()
	const errorMessage = "the vault will not open"
	secretSource := fmt.Sprintf("fail(%q) // hush\n", errorMessage)
	user := harness.NewUser(t, map[string]string{
		"open.go": "plain sight\n", ".gitignore": "gen/\n", ".claude/settings.json": `{"permissions":{"deny":["Read(./vault/**)"]}}`,
		".env": secretSource, "prod.env": secretSource, ".ci/run.go": secretSource, "gen/made.go": secretSource, "vault/key.go": secretSource, "../beside/far.go": secretSource,
	})
	user.MustRun(t, "git", "init", "-q")
	for link, target := range map[string]string{"env.go": ".env", "out.go": "../beside/far.go", "door": "../beside", "alias": "vault"} {
		if err := os.Symlink(target, filepath.Join(user.Dir, link)); err != nil {
			t.Skip(err)
		}
	}
	user.MustRun(t, "git", "add", ".")
	inbox := user.StartTrackerServer(t)
	server := user.StartMCPServer(t, "parsemend")
	// Tracked files cover these frames, so no scan precedes their resolution.
	for _, name := range []string{"env.go", "vault/key.go"} {
		project := name[:3]
		inbox.PostEvent(t, project, newEventJSON("go", "boom", "/srv/"+name))
		assertContains(t, user.MustRun(t, "parsemend", "context", project+"-1"), name+" is hidden, ignored or denied")
	}
	check := func(id string) {
		t.Helper()
		assertContains(t, server.MustCallTool(t, "get_issue_context", fmt.Sprintf(`{"issue":%q}`, id)), "1>plain sight", ".env is hidden, ignored or denied")
		assertNotContains(t, server.MustCallTool(t, "get_issue_context", fmt.Sprintf(`{"issue":%q,"include":["all"]}`, id)), "hush")
		assertNotContains(t, user.MustRun(t, "parsemend", "context", id, "--json"), "hush")
	}
	for i, root := range []string{"/srv/", user.Dir + "/", "file:///srv/", `C:\srv\`} {
		var paths []string
		for name := range strings.FieldsSeq("prod.env .ci/run.go gen/made.go vault/key.go ../beside/far.go env.go out.go door/far.go alias/key.go x/../.env .env open.go") {
			paths = append(paths, root+name)
		}
		project := fmt.Sprint("p", i)
		inbox.PostEvent(t, project, newEventJSON("go", errorMessage, append(paths, "../beside/far.go", filepath.Join(user.Dir, "../beside/far.go"))...))
		check(project + "-1")
		user.MustRun(t, "parsemend", "mappings", "add", project, root, ".")
		check(project + "-1")
	}
}

func TestTriageCommandsPrintNoTerminalControls(t *testing.T) {
	t.Parallel()
	const controls = "\x1b]0;title\a\x1b[2J\u009b\u202e\r\x7f"
	user := harness.NewUser(t, map[string]string{"lib/a.js": "say('\x1b[2J\a')\n"})
	path, _ := json.Marshal("/srv/" + controls + "/lib/a.js")
	user.StartTrackerServer(t).PostEvent(t, "shop", strings.Replace(newEventJSON("node", "bad "+controls, "PATH"), `"PATH"`, string(path), 1))
	for _, command := range []string{"issues", "issues --json", "context shop-1", "context shop-1 --json", "mappings suggest shop", "mappings", "mappings --json"} {
		actual := user.MustRun(t, "parsemend", strings.Fields(command)...)
		assertContains(t, actual, "title")
		assertNotContains(t, actual, "\x1b", "\a", "\u009b", "\u202e", "\r", "\x7f")
		if strings.HasSuffix(command, "--json") && !json.Valid([]byte(actual)) {
			t.Errorf("%s printed no JSON:\n%s", command, actual)
		}
	}
}

func TestTriageFitsLargeEventInBudget(t *testing.T) {
	t.Parallel()
	user := harness.NewUser(t, nil)
	user.StartTrackerServer(t).PostEvent(t, "shop", harness.NewHugeEvent())
	brief := user.MustRun(t, "parsemend", "context", "shop-1")
	assertContains(t, brief, "Overload", "m250.py:250", "include any of: exception, frames, source, events, breadcrumbs")
	assertMaxTokens(t, "the brief bundle", brief, bundle.BriefTokenBudget)
	all := user.MustRun(t, "parsemend", "context", "shop-1", "--include", "all")
	assertContains(t, all, "include just one of: ")
	assertMaxTokens(t, "the full bundle", all, bundle.FullTokenBudget)
	crumbs := user.MustRun(t, "parsemend", "context", "shop-1", "--include", "breadcrumbs")
	assertNotContains(t, crumbs, "left out", "## frames")
}

func TestTriageListsEmptyJSONForNewUser(t *testing.T) {
	t.Parallel()
	user := harness.NewUser(t, nil)
	for _, command := range []string{"issues", "projects", "mappings"} {
		if actual := user.Run(t, "", "parsemend", command, "--json"); actual != (harness.CommandResult{Stdout: "[]\n"}) {
			t.Errorf("%s: %+v", command, actual)
		}
	}
}

func TestTriageServerLogsOneLineAtStartup(t *testing.T) {
	t.Parallel()
	actual := harness.NewUser(t, nil).Run(t, "", "parsemend", "mcp")
	assertContains(t, actual.Stderr, "tracker=embedded")
	if actual.Stdout != "" || actual.ExitCode != 0 || strings.Count(actual.Stderr, "\n") != 1 {
		t.Errorf("got %+v", actual)
	}
}

func TestTriageFollowsLoginAndLogout(t *testing.T) {
	t.Parallel()
	remote := &fakes.SentryAPI{Data: &fakes.Tracker{}, GlitchTip: true}
	project, _ := remote.Data.AddProject(t.Context(), "far")
	if err := remote.Data.StoreBatch(t.Context(), project, grouping.GroupBatch(event.Batch{Events: []event.Event{{
		ID: "a1", TraceID: "b2", Time: time.Now(), Request: event.Request{Headers: []event.Pair{{Key: "Authorization", Value: "Bearer hush-4711"}}},
		Exceptions: []event.Exception{{Type: "Error", Value: "pg://ada:hush@db refused hush-4711", Frames: []event.Frame{{Path: "/srv/a.js", Line: 1, InApp: true}}}},
	}}})); err != nil {
		t.Fatal(err)
	}
	host := httptest.NewServer(remote)
	defer host.Close()
	user := harness.NewUser(t, map[string]string{"a.js": "connect()\n"})
	server := user.StartMCPServer(t, "parsemend")
	stored := filepath.Join(userdirs.GetDataDirectory(user.Home, "parsemend"), "secrets", "sentry-login.json")
	login := func(token string) harness.CommandResult {
		return user.Run(t, token, "parsemend", "login", "--url", host.URL, "--org", fakes.SentryOrg)
	}

	for token, expected := range map[string]string{"": "That is no token", "two words": "That is no token", "stale": "refused the token"} {
		assertContains(t, login(token).Stderr, expected)
	}
	if _, err := os.Stat(stored); err == nil {
		t.Fatal("a bad token was stored")
	}
	assertContains(t, login("\ufeff"+fakes.SentryToken+"\r\n").Stdout, "Logged in to acme")
	if info, err := os.Stat(stored); err != nil || (runtime.GOOS != "windows" && info.Mode().Perm() != 0o600) {
		t.Errorf("got %v, %v", info, err)
	}

	actual := server.MustCallTool(t, "get_issue_context", `{"issue":"far-1","include":"all"}`)
	assertContains(t, actual, "1>connect()", "## trace\n  unavailable: ", "## mappings\n  unavailable: ")
	assertNotContains(t, actual+user.MustRun(t, "parsemend", "context", "far-1", "--json"), "hush")
	assertNotContains(t, server.MustCallTool(t, "list_issues", "{}"), "ada:hush")
	assertContains(t, user.Run(t, "", "parsemend", "projects", "add", "near").Stderr, "parsemend logout")
	assertContains(t, user.MustRun(t, "parsemend", "mappings", "suggest", "far", "--dry-run"), "far: /srv/ → ./")

	assertContains(t, user.MustRun(t, "parsemend", "logout"), "Logged out")
	assertContains(t, user.MustRun(t, "parsemend", "logout"), "Not logged in")
	assertContains(t, server.MustCallTool(t, "list_issues", "{}"), "no projects yet")
}
