package e2e

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/parecode/parecode/adapters/tracker/sqlite"
	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/tests/harness"
)

// listStoredEventIDs returns the ids of each issue's events, by short id. It fails if
// an issue's count differs from their number.
func listStoredEventIDs(t *testing.T, user harness.User) map[string][]string {
	t.Helper()
	tracker, err := sqlite.Open(t.Context(), user.DatabasePath(), 0)
	if err != nil {
		t.Fatal(err)
	}
	defer tracker.Close()
	var issues []issue.Issue
	if err := json.Unmarshal([]byte(user.MustRun(t, "parsemend", "issues", "--json", "--limit", "100")), &issues); err != nil {
		t.Fatal(err)
	}
	ids := map[string][]string{}
	for _, i := range issues {
		events, err := tracker.ListEvents(t.Context(), i, math.MaxInt32)
		if err != nil || len(events) != i.Count {
			t.Fatalf("%s counts %d events and has %d: %v", i.ShortID, i.Count, len(events), err)
		}
		for _, e := range events {
			ids[i.ShortID] = append(ids[i.ShortID], e.ID)
		}
	}
	return ids
}

// countStatuses runs the load and counts its responses by HTTP status.
func countStatuses(t *testing.T, f harness.LoadGenerator) map[int]int {
	t.Helper()
	var mu sync.Mutex
	statuses := map[int]int{}
	if err := f.Run(func(_, status int) {
		mu.Lock()
		defer mu.Unlock()
		statuses[status]++
	}); err != nil {
		t.Error(err)
	}
	return statuses
}

func TestIngestGroupsDeduplicatesAndRedactsRealEnvelopes(t *testing.T) {
	t.Parallel()
	user := harness.NewUser(t, nil)
	server := user.StartTrackerServer(t)
	expected := map[string][]string{}
	shortIDs := map[string]string{}
	counts := map[string]int{}
	for n, s := range harness.LoadSamples(t) {
		endpoint := server.GetEndpoint(t, s.Project)
		_, key, _ := strings.Cut(endpoint, "sentry_key=")
		for i := range harness.Encodings {
			encoding := harness.Encodings[(n+i)%len(harness.Encodings)]
			body := harness.Compress(encoding, []byte(strings.ReplaceAll(s.Body, s.Key, key)))
			if actual := countStatuses(t, harness.LoadGenerator{Endpoint: endpoint, Encoding: encoding, ConnectionCount: 1, RequestCount: 1, Body: func(int) []byte { return body }}); actual[200] != 1 {
				t.Error(s.File, encoding, actual)
			}
		}
		if s.Issue == "" {
			continue
		}
		if shortIDs[s.Issue] == "" {
			counts[s.Project]++
			shortIDs[s.Issue] = issue.FormatShortID(s.Project, counts[s.Project])
		}
		expected[shortIDs[s.Issue]] = append(expected[shortIDs[s.Issue]], regexp.MustCompile(`"event_id":"(\w+)"`).FindStringSubmatch(s.Body)[1])
	}
	if diff := cmp.Diff(expected, listStoredEventIDs(t, user), cmpopts.SortSlices(strings.Compare)); diff != "" || len(expected) != 11 {
		t.Error(len(expected), diff)
	}

	files, _ := filepath.Glob(user.DatabasePath() + "*")
	var raw []byte
	for _, name := range files {
		content, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		raw = append(raw, content...)
	}
	if !bytes.Contains(raw, []byte("access_token=[Filtered]")) || bytes.Contains(raw, []byte("made-up")) {
		t.Errorf("%q hold a secret, or not the event that had it", files)
	}
}

func TestIngestKeepsAcknowledgedEventsAfterKill(t *testing.T) {
	t.Parallel()
	user := harness.NewUser(t, nil)
	server := user.StartTrackerServer(t)
	_, path, _ := strings.Cut(server.GetEndpoint(t, "shop"), "/api/")
	var mu sync.Mutex
	acknowledged := map[string]bool{}
	for round := 1; round <= 4; round++ {
		// Every round resends from the first event, as clients without a response would.
		origin := regexp.MustCompile(`http://[^/]+`).FindString(server.SignInURL)
		err := harness.LoadGenerator{Endpoint: origin + "/api/" + path, ConnectionCount: 32, RequestCount: math.MaxInt32, Body: func(n int) []byte {
			return fmt.Appendf(nil, "{}\n{\"type\":\"event\"}\n{\"event_id\":%q,\"fingerprint\":[\"%d\"]}", harness.GenerateEventID(n), n%7)
		}}.Run(func(n, status int) {
			mu.Lock()
			defer mu.Unlock()
			if status == http.StatusOK {
				acknowledged[harness.GenerateEventID(n)] = true
			}
			if status != http.StatusOK || len(acknowledged) > 300*round {
				_ = server.Cmd.Process.Kill()
			}
		})
		_ = server.Cmd.Wait()

		stored := map[string]int{}
		for _, ids := range listStoredEventIDs(t, user) {
			for _, id := range ids {
				stored[id]++
			}
		}
		for id := range acknowledged {
			if stored[id] != 1 {
				t.Fatalf("round %d: %s was acknowledged, and is stored %d times", round, id, stored[id])
			}
		}
		if len(acknowledged) <= 300*round {
			t.Fatalf("round %d ended after %d events: %v", round, len(acknowledged), err)
		}
		server = user.StartTrackerServer(t)
	}

	db, err := sql.Open("sqlite", user.DatabasePath())
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	var integrityResult string
	if err := db.QueryRow("PRAGMA integrity_check").Scan(&integrityResult); integrityResult != "ok" {
		t.Error(integrityResult, err)
	}
}

func TestIngestRejectsDecompressionBombsInBoundedMemory(t *testing.T) {
	t.Parallel()
	user := harness.NewUser(t, nil)
	server := user.StartTrackerServer(t)
	const event = "{}\n{\"type\":\"event\"}\n"
	buildPaddedBody := func(start string, mebibytes int) [][]byte {
		return append([][]byte{[]byte(start)}, slices.Repeat([][]byte{bytes.Repeat([]byte("["), 1<<20)}, mebibytes)...)
	}
	assertStatus := func(encoding string, count, status int, parts [][]byte) {
		body := harness.Compress(encoding, parts...)
		load := harness.LoadGenerator{Endpoint: server.GetEndpoint(t, "shop"), Encoding: encoding, ConnectionCount: count, RequestCount: count, Body: func(int) []byte { return body }}
		if actual := countStatuses(t, load); actual[status] != count {
			t.Errorf("%s, %d bytes: got %v, expected %d", encoding, len(body), actual, status)
		}
	}
	for _, encoding := range harness.Encodings[1:] {
		assertStatus(encoding, 20, http.StatusRequestEntityTooLarge, buildPaddedBody(event, 30))
		assertStatus(encoding, 20, http.StatusBadRequest, buildPaddedBody(event, 1))
	}
	assertStatus("zstd", 3, http.StatusRequestEntityTooLarge, buildPaddedBody(event+"{}\n{\"type\":\"attachment\"}\n", 201))
	if stored := listStoredEventIDs(t, user); len(stored) > 0 {
		t.Error(stored)
	}

	// This envelope is valid and small, but takes about 100 times its size in memory.
	stack := `{"stacktrace":{"frames":[` + strings.Repeat("{},", 249) + "{}]}}"
	dense := `{"type":"event"}` + "\n" + `{"exception":[` + strings.Repeat(stack+",", 7) + stack + "]}\n"
	assertStatus("", 100, http.StatusOK, [][]byte{[]byte("{}\n" + strings.Repeat(dense, 5))})
	peak := harness.ReadPeakMemoryMB(server.Cmd)
	t.Logf("peak memory of serve: %.0f MB", peak)
	if peak > 150 {
		t.Fail()
	}
}

func TestIngestEnforcesRateAndSizeLimits(t *testing.T) {
	t.Parallel()
	newLargeEnvelope := func(int) []byte {
		return fmt.Appendf(nil, "{}\n{\"type\":\"event\"}\n{\"extra\":{\"a\":%q}}", strings.Repeat("x", 20_000))
	}
	limited := harness.NewUser(t, nil)
	actual := countStatuses(t, harness.LoadGenerator{Endpoint: limited.StartTrackerServer(t, "--max-rate", "1").GetEndpoint(t, "shop"), ConnectionCount: 50, RequestCount: 50, Body: newLargeEnvelope})
	if actual[200]+actual[429] != 50 || actual[429] == 0 || len(listStoredEventIDs(t, limited)["shop-1"]) != actual[200] {
		t.Error(actual)
	}

	small := harness.NewUser(t, nil)
	server := small.StartTrackerServer(t, "--max-size", "1MiB")
	actual = countStatuses(t, harness.LoadGenerator{Endpoint: server.GetEndpoint(t, "shop"), ConnectionCount: 4, RequestCount: 300, Body: newLargeEnvelope})
	_ = server.Cmd.Process.Kill()
	_ = server.Cmd.Wait()
	assertContains(t, small.MustRun(t, "parsemend", "issues", "--json"), `"count": 300`)
	if info, err := os.Stat(small.DatabasePath()); err != nil || actual[200] != 300 || info.Size() > 3<<19 {
		t.Error(actual, info.Size(), err)
	}
}

func TestIngestRejectsRevokedDSNWithoutRestart(t *testing.T) {
	t.Parallel()
	user := harness.NewUser(t, nil)
	server := user.StartTrackerServer(t)
	assertStatus := func(endpoint string, status int) {
		t.Helper()
		body := func(int) []byte { return []byte("{}\n{\"type\":\"event\"}\n{}") }
		if actual := countStatuses(t, harness.LoadGenerator{Endpoint: endpoint, ConnectionCount: 1, RequestCount: 2, Body: body}); actual[status] != 2 {
			t.Errorf("got %v, expected %d", actual, status)
		}
	}
	leaked := server.GetEndpoint(t, "shop")
	assertStatus(leaked, http.StatusOK)
	key := regexp.MustCompile(`[0-9a-f]{32}`)
	renewed := key.ReplaceAllString(leaked, key.FindString(user.MustRun(t, "parsemend", "projects", "new-key", "Shop")))
	assertStatus(leaked, http.StatusForbidden)
	assertStatus(renewed, http.StatusOK)

	assertContains(t, user.Run(t, "", "parsemend", "projects", "remove", "shpo").Stderr, "Nearest projects: shop.")
	assertContains(t, user.Run(t, "", "parsemend", "projects", "remove", "").Stderr, "There is no project")
	assertContains(t, user.Run(t, "", "parsemend", "projects", "remove", "shop").Stderr, "--force")
	assertContains(t, user.MustRun(t, "parsemend", "issues"), "×4")
	user.MustRun(t, "parsemend", "projects", "remove", "shop", "--force")
	assertStatus(renewed, http.StatusForbidden)
	assertContains(t, user.MustRun(t, "parsemend", "issues"), "no projects yet")
}
