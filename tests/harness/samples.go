package harness

import (
	"bufio"
	"crypto/sha512"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Sample is an envelope that a real Sentry SDK sent, with the expected results.
type Sample struct {
	File, Project string
	// Key is the DSN key that the envelope was sent with.
	Key string
	// App is the directory of the program that sent the envelope, relative to
	// SamplesDirectory.
	App string
	// Issue is a label that the envelopes of one issue share, or empty.
	Issue string
	// Has and Lacks are substrings that the issue's bundle must and must not contain
	// after all samples are stored.
	Has, Lacks []string
	Top        struct {
		File, Function, Source string
		Line                   int
	} `json:"top_frame"`
	Body string `json:"-"`
}

// SamplesDirectory returns the directory of the envelopes and the apps that sent
// them.
func SamplesDirectory() string {
	return filepath.Join(ModuleRoot(), "tests", "harness", "testdata", "samples")
}

// LoadSamples returns the envelopes in the order in which they were sent.
func LoadSamples(tb testing.TB) (samples []Sample) {
	tb.Helper()
	directory := User{Dir: filepath.Join(SamplesDirectory(), "envelopes")}
	if err := json.Unmarshal([]byte(directory.ReadFile(tb, "index.json")), &samples); err != nil {
		tb.Fatal(err)
	}
	for i := range samples {
		// With sent_at, the server would move the recorded times to the present.
		samples[i].Body = strings.Replace(directory.ReadFile(tb, samples[i].File), `"sent_at"`, `"recorded_at"`, 1)
	}
	return samples
}

// TrackerServer is a user's running "parsemend serve".
type TrackerServer struct {
	// SignInURL signs in to the panel.
	SignInURL string
	Cmd       *exec.Cmd
	user      User
	address   string
	dsns      map[string]*url.URL
}

// StartTrackerServer starts serve on a free port, and stops it when the test ends.
func (u User) StartTrackerServer(tb testing.TB, flags ...string) TrackerServer {
	tb.Helper()
	cmd := u.NewCommand(tb, "parsemend", append([]string{"serve", "--listen", "127.0.0.1:0"}, flags...)...)
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	lines := bufio.NewReader(stdout)
	line, _ := lines.ReadString('\n')
	_, address, ok := strings.Cut(strings.TrimSpace(line), "http://")
	if !ok {
		tb.Fatalf("serve began with %q", line)
	}
	line, _ = lines.ReadString('\n')
	link := strings.TrimSpace(strings.TrimPrefix(line, "Panel:"))
	return TrackerServer{SignInURL: link, Cmd: cmd, user: u, address: address, dsns: map[string]*url.URL{}}
}

// getDSN returns project's DSN, creating the project on first use.
func (server TrackerServer) getDSN(tb testing.TB, project string) *url.URL {
	tb.Helper()
	if server.dsns[project] == nil {
		dsn, err := url.Parse(strings.TrimSpace(server.user.MustRun(tb, "parsemend", "projects", "add", project)))
		if err != nil {
			tb.Fatal(err)
		}
		server.dsns[project] = dsn
	}
	return server.dsns[project]
}

// PostEnvelope sends an envelope that must be accepted.
func (server TrackerServer) PostEnvelope(tb testing.TB, project, envelope string) {
	tb.Helper()
	response, err := http.Post(server.GetEndpoint(tb, project), "", strings.NewReader(envelope))
	if err != nil {
		tb.Fatal(err)
	}
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); response.StatusCode != http.StatusOK {
		tb.Fatalf("%s: %s", response.Status, body)
	}
}

// PostEvent sends one event, given as a line of JSON.
func (server TrackerServer) PostEvent(tb testing.TB, project, event string) {
	tb.Helper()
	server.PostEnvelope(tb, project, "{}\n"+`{"type":"event"}`+"\n"+event)
}

// NewSampleUser returns a User with the sample apps in Dir and their envelopes in
// its tracker.
func NewSampleUser(tb testing.TB) User {
	tb.Helper()
	u := NewUser(tb, nil)
	if err := os.CopyFS(filepath.Join(u.Dir, "apps"), os.DirFS(filepath.Join(SamplesDirectory(), "apps"))); err != nil {
		tb.Fatal(err)
	}
	server := u.StartTrackerServer(tb)
	for _, s := range LoadSamples(tb) {
		server.PostEnvelope(tb, s.Project, strings.ReplaceAll(s.Body, s.Key, server.getDSN(tb, s.Project).User.Username()))
	}
	return u
}

// NewHugeEvent returns an event of nearly 1 MiB that consists of hashes, which
// have the most tokens per byte.
func NewHugeEvent() string {
	repeat := func(n int, format string) string {
		items := make([]string, n)
		for i := range items {
			items[i] = fmt.Sprintf(format, i+1, sha512.Sum512([]byte{byte(i)}))
		}
		return strings.Join(items, ",")
	}
	frames := repeat(250, `{"filename":"/srv/m%d.py","lineno":%[1]d,"in_app":true,"context_line":"f('%x')","vars":{"row":"%[2]x"}}`)
	exception := `{"type":"Overload","value":"` + repeat(100, "%d %x") + `","stacktrace":{"frames":[` + frames + `]}}`
	return fmt.Sprintf(`{"exception":[%s],"breadcrumbs":[%s],"extra":{%s}}`,
		strings.Join(slices.Repeat([]string{exception}, 8), ","), repeat(100, `{"message":"%d %x"}`), repeat(200, `"k%d":"%x"`))
}
