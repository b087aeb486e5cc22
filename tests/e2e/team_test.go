package e2e

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/parecode/parecode/tests/harness"
)

// logInTeammate returns a user with a home of its own and owner's checkout, logged in to
// server.
func logInTeammate(t *testing.T, owner harness.User, server harness.TrackerServer) harness.User {
	teammate := harness.NewUser(t, nil)
	teammate.Dir = owner.Dir
	if result := teammate.Run(t, owner.MustRun(t, "parsemend", "tokens", "add", "laptop"), "parsemend", "login", "--url", server.URL()); result.ExitCode != 0 {
		t.Fatalf("%+v", result)
	}
	return teammate
}

func commitAll(t *testing.T, user harness.User) {
	user.MustRun(t, "git", "init", "-q")
	user.MustRun(t, "git", "add", ".")
	user.MustRun(t, "git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-qm", "Start")
}

func TestLoginGivesSameResultsAsLocalCommands(t *testing.T) {
	t.Parallel()
	owner := harness.NewSampleUser(t)
	commitAll(t, owner)
	server := owner.StartTrackerServer(t)
	teammate := logInTeammate(t, owner, server)
	owner.Env = append(owner.Env, "PARSEMEND_PANEL_URL="+server.URL())
	owner.WriteFile(t, "apps/go/checkout/checkout.go", owner.ReadFile(t, "apps/go/checkout/checkout.go")+"// Retry.\n")
	const postBack = `{"issue":"shop-4","summary":"Retry the reservation","resolve":true}`
	remoteReply := teammate.StartMCPServer(t, "parsemend").MustCallTool(t, "post_back", postBack)
	localReply := owner.StartMCPServer(t, "parsemend").MustCallTool(t, "post_back", postBack)
	if expected := strings.NewReplacer("Published fix run", "Not posted again: shop-4 already has fix run", " to shop-4,", ",").Replace(remoteReply); localReply != expected {
		t.Errorf("remote: %s\nlocal: %s", remoteReply, localReply)
	}
	age := regexp.MustCompile(`\w+ ago|just now`)
	for _, command := range []string{
		"issues --status all", "issues --json --sort frequency -n 500", "issues -p shpo", "issues --sort worst", "context shop-4", "context shop-4 --json",
		"context billing-1 -i all", "context shop-99", "resolve shop-1 billing-1", "reopen shop-1 shop-99", "projects", "projects add shop",
		"mappings add shop /srv/app apps/go", "mappings", "mappings remove shop /none", "alerts remove shop 9", "alerts", "tokens",
	} {
		remote := teammate.Run(t, "", "parsemend", strings.Fields(command)...)
		local := owner.Run(t, "", "parsemend", strings.Fields(command)...)
		if age.ReplaceAllString(fmt.Sprint(remote), "") != age.ReplaceAllString(fmt.Sprint(local), "") {
			t.Errorf("%s\nremote: %+v\nlocal: %+v", command, remote, local)
		}
	}
	client := newPanelClient(t)
	client.fetchBody(http.StatusOK, "GET", server.SignInURL, "")
	assertContains(t, client.fetchBody(http.StatusOK, "GET", server.URL()+"/panel/runs", ""), "Retry the reservation", "resolved")

	owner.MustRun(t, "parsemend", "tokens", "remove", "laptop")
	assertContains(t, teammate.Run(t, "", "parsemend", "issues").Stderr, "401", "log in again")
}

func TestWebAPIDoesNotChangeTokensOrAddWebhooks(t *testing.T) {
	t.Parallel()
	owner := harness.NewUser(t, nil)
	server := owner.StartTrackerServer(t)
	api := server.ConnectWebAPI(t, "shop")
	teammate := logInTeammate(t, owner, server)
	for _, command := range []string{"tokens add extra", "tokens remove shop", "alerts add shop http://127.0.0.1:1/hook"} {
		assertContains(t, teammate.Run(t, "", "parsemend", strings.Fields(command)...).Stderr, "on the machine that serves")
	}
	const body = `{"name":"shop","hash":"1","project":"shop","webhook":"http://127.0.0.1:1/hook"}`
	for _, route := range []string{"POST parsemend/tokens/", "DELETE parsemend/tokens/", "POST parsemend/webhooks/"} {
		method, path, _ := strings.Cut(route, " ")
		assertContains(t, api.SendRequest(t, method, path, "application/json", body), "405 ")
	}
}

func TestWebAPIRequiresToken(t *testing.T) {
	t.Parallel()
	user := harness.NewUser(t, nil)
	server := user.StartTrackerServer(t)
	_, key, _ := strings.Cut(server.GetEndpoint(t, "shop"), "=")
	client := newPanelClient(t)
	for _, header := range []string{"", "Authorization: Bearer " + key, "X-Sentry-Auth: Sentry sentry_key=" + key} {
		assertContains(t, client.fetchBody(http.StatusUnauthorized, "GET", server.URL()+"/api/0/organizations/any/issues/", header), "log in again")
	}
	assertContains(t, user.Run(t, key, "parsemend", "login", "--url", server.URL()).Stderr, "Nothing was stored", "401")
	client.fetchBody(http.StatusOK, "GET", server.URL()+"/health", "")
}

func TestListIssuesAnswersTriageQuestionsInOneCall(t *testing.T) {
	t.Parallel()
	user := harness.NewUser(t, nil)
	server := user.StartTrackerServer(t)
	for index, row := range [][4]string{
		{"cart empty", "production", "v1", "ada"}, {"cart empty", "production", "v1", "bob"},
		{"disk full", "staging", "v1", "ada"}, {"disk full", "staging", "v1", "ada"}, {"disk full", "staging", "v2", "ada"},
		{"tax missing", "production", "v2", "ada"},
	} {
		server.PostEvent(t, "shop", fmt.Sprintf(`{"message":%q,"environment":%q,"release":%q,"user":{"email":"%s@users.example"},"timestamp":%d}`,
			row[0], row[1], row[2], row[3], time.Now().Unix()-9000+int64(index)))
	}
	agent := user.StartMCPServer(t, "parsemend")
	for arguments, expected := range map[string]string{
		`{"since":"deploy"}`: "shop-3", `{"sort":"frequency"}`: "shop-2 shop-1 shop-3", `{"sort":"users","limit":1}`: "shop-1",
		`{"environment":"production"}`: "shop-3 shop-1", `{"query":"FULL disk","release":"v2","since":"1d"}`: "shop-2", `{"since":"1h"}`: "",
	} {
		reply := agent.MustCallTool(t, "list_issues", arguments)
		if actual := strings.Join(regexp.MustCompile(`shop-\d`).FindAllString(reply, -1), " "); actual != expected {
			t.Errorf("%s: expected %q in:\n%s", arguments, expected, reply)
		}
	}
	assertContains(t, user.MustRun(t, "parsemend", "issues"), "shop-1 error ×2 2h ago, first 2h ago, 2 users, new | cart empty")
	assertContains(t, user.MustRun(t, "parsemend", "resolve", "shop-1", "shop-2"), "shop-1 is resolved.\nshop-2 is resolved.\n")
	server.PostEvent(t, "shop", `{"message":"disk full"}`)
	assertContains(t, user.MustRun(t, "parsemend", "issues"), "1 user, regressed | disk full")
	for _, suffix := range []string{"", "-wal"} {
		content, _ := os.ReadFile(user.DatabasePath() + suffix)
		if strings.Contains(string(content), "users.example") {
			t.Errorf("tracker.db%s contains a user's identity", suffix)
		}
	}
}

func TestPostBackPublishesSelectedPathsByteExactly(t *testing.T) {
	t.Parallel()
	f := newIssueFixture(t)
	f.tree.WriteFile("assets/menu.txt", "caf\xe9\n")
	f.tree.WriteFile("assets/logo.bin", "\x00\x01")
	f.tree.CommitAll()
	changed := map[string]string{"assets/menu.txt": "th\xe9\r\n", "assets/logo.bin": "\x00\xff\x02", "cart/cart.go": fixedCart}
	for name, content := range changed {
		f.tree.WriteFile(name, content)
	}
	assertContains(t, f.runExpectingFailure(t, "post-back", "shop-1", "asset", "--resolve"), `"asset"`, "cart/cart.go")
	reply := f.StartMCPServer(t, "parsemend").MustCallTool(t, "post_back", `{"issue":"shop-1","paths":["./assets/"]}`)
	assertContains(t, reply, "2 files")
	assertNotContains(t, reply, "cart.go", "resolved")
	assertContains(t, f.MustRun(t, "parsemend", "publish", "shop-1"), "Not posted again") // The run file has the same bytes.

	f.tree.RunGit("checkout", "--", ".")
	diffs := f.listPublishedRuns(t)[0].Diffs
	if result := f.Run(t, diffs[0].Patch+diffs[1].Patch, "git", "apply"); result.ExitCode != 0 {
		t.Fatalf("%+v", result)
	}
	changed["cart/cart.go"] = brokenCart
	for name, expected := range changed {
		if actual := f.ReadFile(t, name); actual != expected {
			t.Errorf("%s is %q, expected %q", name, actual, expected)
		}
	}
}

// postDistinctIssues posts count events, each a new issue, and returns how many were
// accepted.
func postDistinctIssues(endpoint string, count, paddingBytes int) int {
	var acceptedCount atomic.Int64
	load := harness.LoadGenerator{Endpoint: endpoint, ConnectionCount: 16, RequestCount: count, Body: func(n int) []byte {
		return fmt.Appendf(nil, "{}\n"+`{"type":"event"}`+"\n"+`{"message":"flood\n%s","fingerprint":["%d"]}`, strings.Repeat("- ", paddingBytes/2), n)
	}}
	_ = load.Run(func(_, status int) { // A failed request is not counted.
		if status == http.StatusOK {
			acceptedCount.Add(1)
		}
	})
	return int(acceptedCount.Load())
}

func TestRetentionKeepsQuietProjectDuringFlood(t *testing.T) {
	t.Parallel()
	const floodCount = 4000 // About three times the size limit.
	user := harness.NewUser(t, nil)
	server := user.StartTrackerServer(t, "--max-size", "10MB", "--max-rate", "0")
	endpoint := server.GetEndpoint(t, "noisy")
	server.PostEvent(t, "quiet", `{"message":"rare"}`)
	quietCount := 1
	accepted := make(chan int, 1)
	go func() { accepted <- postDistinctIssues(endpoint, floodCount, 7000) }()
	for ; len(accepted) == 0 && quietCount < 1000; quietCount++ {
		server.PostEvent(t, "quiet", `{"message":"rare"}`)
		time.Sleep(20 * time.Millisecond)
	}
	if acceptedCount := <-accepted; acceptedCount != floodCount {
		t.Errorf("%d of %d events were accepted", acceptedCount, floodCount)
	}
	f := issueFixture{User: user}
	f.openTracker(t)
	target, _ := f.tracker.GetIssue(t.Context(), "quiet-1")
	events, err := f.tracker.ListEvents(t.Context(), target, quietCount+1)
	info, _ := os.Stat(user.DatabasePath())
	t.Logf("%d of %d quiet events are kept, in a file of %d bytes", len(events), quietCount, info.Size())
	if len(events) != quietCount || err != nil || info.Size() > 11e6 {
		t.Fail()
	}
}
