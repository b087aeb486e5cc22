package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/parecode/parecode/domain/tracker/alert"
	"github.com/parecode/parecode/tests/harness"
)

// webhookReceiver records the messages that it accepts. It responds with 503 while isDown.
type webhookReceiver struct {
	url      string
	messages chan string
	isDown   atomic.Bool
}

func startWebhookReceiver(t *testing.T) *webhookReceiver {
	receiver := &webhookReceiver{messages: make(chan string, 1000)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var payload struct{ Text string }
		if json.NewDecoder(r.Body).Decode(&payload) != nil || receiver.isDown.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		receiver.messages <- payload.Text
	}))
	t.Cleanup(server.Close)
	receiver.url = server.URL + "/hooks/made-up"
	return receiver
}

func (receiver *webhookReceiver) expectMessage(t *testing.T, prefix string) {
	t.Helper()
	select {
	case message := <-receiver.messages:
		if !strings.HasPrefix(message, prefix) {
			t.Fatalf("got %q, expected %q", message, prefix)
		}
	case <-time.After(time.Minute):
		t.Fatalf("%q did not arrive", prefix)
	}
}

func TestAlertsAnnounceEachIssueOnceAcrossRestart(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("A process cannot be interrupted.")
	}
	user := harness.NewUser(t, nil)
	receiver := startWebhookReceiver(t)
	server := user.StartTrackerServer(t)
	user.MustRun(t, "parsemend", "projects", "add", "shop")
	user.MustRun(t, "parsemend", "alerts", "add", "shop", receiver.url)
	assertNotContains(t, user.MustRun(t, "parsemend", "alerts"), "made-up")
	server.PostEvent(t, "blog", `{"message":"boom"}`)
	server.PostEvent(t, "shop", `{"message":"boom"}`)
	server.PostEvent(t, "shop", `{"message":"boom"}`)
	receiver.expectMessage(t, "New issue shop-1: "+server.URL()+"/panel/issues/shop-1\n```\nboom")

	receiver.isDown.Store(true)
	server.PostEvent(t, "shop", `{"message":"bang"}`)
	_ = server.Cmd.Process.Signal(os.Interrupt)
	_ = server.Cmd.Wait()
	receiver.isDown.Store(false)
	server = user.StartTrackerServer(t)
	receiver.expectMessage(t, "New issue shop-2")

	user.MustRun(t, "parsemend", "resolve", "shop-1")
	user.MustRun(t, "parsemend", "ignore", "shop-2")
	for _, message := range []string{"bang", "boom", "boom", "last"} {
		server.PostEvent(t, "shop", `{"message":"`+message+`"}`)
	}
	receiver.expectMessage(t, "Regressed issue shop-1")
	receiver.expectMessage(t, "New issue shop-3")
}

func TestAlertsAreBoundedDuringFloodAndDoNotBlockIngestion(t *testing.T) {
	t.Parallel()
	const floodCount = 500
	user := harness.NewUser(t, nil)
	receiver := startWebhookReceiver(t)
	hanging := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // The server detects a disconnect only after this.
		<-r.Context().Done()
	}))
	t.Cleanup(hanging.Close)
	endpoint := user.StartTrackerServer(t).GetEndpoint(t, "shop")
	user.MustRun(t, "parsemend", "alerts", "add", "shop", hanging.URL)
	user.MustRun(t, "parsemend", "alerts", "add", "shop", receiver.url)
	start := time.Now()
	if acceptedCount := postDistinctIssues(endpoint, floodCount, 0); acceptedCount != floodCount {
		t.Errorf("%d of %d events were accepted", acceptedCount, floodCount)
	}
	for range alert.BurstSize {
		receiver.expectMessage(t, "New issue")
	}
	time.Sleep(500 * time.Millisecond)
	if extraCount := len(receiver.messages); extraCount > int(time.Since(start)/alert.RequestInterval) {
		t.Errorf("%d messages followed the burst", extraCount)
	}
}
