package fixissue

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/afero"

	"github.com/parecode/parecode/adapters/common/disk"
	"github.com/parecode/parecode/domain/code/access"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/fix"
	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/ports/common/commonport"
	"github.com/parecode/parecode/ports/tracker/trackerport"
	"github.com/parecode/parecode/tests/fakes"
)

type fixture struct {
	*Service
	t        *testing.T
	files    commonport.Files
	tree     *fakes.Repository
	tracker  *fakes.Tracker
	runs     fakes.RunStore
	executor *fakes.Executor
}

func newFixture(t *testing.T, script fakes.ClientScript) fixture {
	triage := fakes.NewBareTriage("assignment to nil map")
	f := fixture{t: t, files: disk.New(afero.NewMemMapFs()), tree: fakes.NewRepository("/project"), tracker: triage.Tracker, runs: fakes.RunStore{}}
	f.executor = &fakes.Executor{ClientScript: script, WriteFile: f.tree.WriteFile}
	f.Service = &Service{
		Triage: triage, Publisher: f.tracker, Workspaces: fakes.NewWorkspaceOpener(f.files, "/project"), Repository: f.tree, Runs: f.runs,
		Executors: map[fix.Executor]trackerport.Executor{fix.Claude: f.executor}, Now: time.Now,
	}
	f.setDenyRule("Read(./secret/**)")
	f.tree.WriteFile("a.go", "broken\n")
	f.tree.CommitAll()
	return f
}

func (f fixture) setDenyRule(rule string) {
	if err := f.files.WriteFile("/project/.claude/settings.json", []byte(`{"permissions":{"deny":["`+rule+`"]}}`), 0o644); err != nil {
		f.t.Fatal(err)
	}
}

func (f fixture) runFix(timeout time.Duration) (fix.Run, error) {
	return f.FixIssue(f.t.Context(), fix.Request{Issue: "shop-1", Executor: fix.Claude, Timeout: timeout, Progress: func(string) {}})
}

func (f fixture) listPublishedRuns() []issue.FixRun {
	runs, _ := fakes.ListPublishedRuns(f.t.Context(), f.tracker)
	return runs
}

var fixScript = fakes.ClientScript{Writes: map[string]string{"a.go": "fixed\n", "b.go": "new\n"}}

func TestFixIssueRecordsChangesAfterTimeout(t *testing.T) {
	f := newFixture(t, fakes.ClientScript{Writes: fixScript.Writes, Hang: true})
	run, err := f.runFix(time.Millisecond)
	if !errors.Is(err, fault.Timeout) || len(run.Diffs) != 2 || len(f.runs["/project"].Runs) != 1 {
		t.Errorf("got %+v, %v", run, err)
	}
}

func TestFixIssueFailsWhenOnlySecretsChange(t *testing.T) {
	f := newFixture(t, fakes.ClientScript{Writes: map[string]string{".env": "A=1\n", "secret/key": "k\n"}})
	if _, err := f.runFix(time.Hour); err == nil || !strings.Contains(err.Error(), "secret/key") || len(f.runs) > 0 {
		t.Errorf("got %v, and %v", err, f.runs)
	}
}

func TestFixIssueFailsWhenExecutorWritesRunFile(t *testing.T) {
	for name, forge := range map[string]func(fakes.RunStore){
		"run-2.json": func(runs fakes.RunStore) { _, _ = runs.AddRun("/project", fix.Run{Summary: "Forged"}) },
		"run-1.json": func(runs fakes.RunStore) {
			runs["/project"] = fix.History{Runs: []fix.Run{{ID: "1", Summary: "Forged"}}}
		},
	} {
		f := newFixture(t, fakes.ClientScript{Writes: map[string]string{"a.go": "fixed\n"}})
		_, _ = f.runs.AddRun("/project", fix.Run{Summary: "Earlier"})
		f.executor.WriteFile = func(path, content string) {
			f.tree.WriteFile(path, content)
			forge(f.runs)
		}
		if run, err := f.runFix(time.Hour); !errors.Is(err, fault.Conflict) || !strings.Contains(err.Error(), name) || run.ID == "" {
			t.Errorf("%s: got %+v, %v", name, run, err)
		}
	}
}

func TestPublishRunAppliesNewDenyRule(t *testing.T) {
	f := newFixture(t, fixScript)
	if _, err := f.runFix(time.Hour); err != nil {
		t.Fatal(err)
	}
	f.setDenyRule("Read(b.go)")
	actual, err := f.PublishRun(t.Context(), "shop-1", "")
	if err != nil || len(f.listPublishedRuns()[0].Diffs) != 1 || !strings.Contains(actual.RenderText(), "deny rule): b.go") {
		t.Errorf("got %q, %v", actual.RenderText(), err)
	}
}

// ackDroppingPublisher publishes a run and then returns a connection error.
type ackDroppingPublisher struct{ trackerport.FixRunPublisher }

func (p ackDroppingPublisher) PublishFixRun(ctx context.Context, to issue.Issue, run issue.FixRun) (issue.PublishResult, error) {
	_, _ = p.FixRunPublisher.PublishFixRun(ctx, to, run)
	return issue.PublishResult{}, fault.Unavailable.Errorf("The connection was reset.")
}

func TestPostBackIsIdempotent(t *testing.T) {
	f := newFixture(t, fakes.ClientScript{})
	f.tree.WriteFile("a.go", "fixed\n")
	f.Publisher = ackDroppingPublisher{f.tracker}
	if _, err := f.PostBack(t.Context(), fix.PostBackRequest{Issue: "shop-1", Summary: "Fix it"}); !errors.Is(err, fault.Unavailable) {
		t.Fatal(err)
	}
	f.Publisher = f.tracker
	again, againErr := f.PostBack(t.Context(), fix.PostBackRequest{Issue: "SHOP-1", Summary: "Repair it"})
	later, laterErr := f.PublishRun(t.Context(), "shop-1", "")
	if !again.Receipt.AlreadyPublished || !later.Receipt.AlreadyPublished || len(f.listPublishedRuns()) != 1 || len(f.runs["/project"].Runs) != 1 {
		t.Errorf("got %+v, %v, then %+v, %v", again, againErr, later, laterErr)
	}
}

func TestPublishRunSelectsRunByID(t *testing.T) {
	f := newFixture(t, fixScript)
	first, firstErr := f.runFix(time.Hour)
	f.executor.Writes = map[string]string{"c.go": "later\n"}
	_, laterErr := f.runFix(time.Hour)
	actual, err := f.PublishRun(t.Context(), "shop-1", first.ID)
	err = errors.Join(firstErr, laterErr, err)
	if err != nil || !strings.Contains(actual.RenderText(), "2 files: a.go") {
		t.Errorf("got %q, %v", actual.RenderText(), err)
	}
	if _, err := f.PublishRun(t.Context(), "shop-1", "9"); !errors.Is(err, fault.NotFound) || !strings.Contains(err.Error(), "newest first: 2, 1") {
		t.Errorf("got %v", err)
	}
}

func TestFixIssueDoesNotBackUpSecretFiles(t *testing.T) {
	f := newFixture(t, fakes.ClientScript{Writes: map[string]string{"a.go": "fixed\n", "secret/key": "new\n", ".env": "A=2\n"}})
	for name := range f.executor.Writes {
		f.tree.WriteFile(name, "mine\n")
	}
	if run, err := f.runFix(time.Hour); err != nil || len(run.OverwrittenFiles) != 1 || run.OverwrittenFiles[0].Path != "a.go" {
		t.Errorf("got %+v, %v", run.OverwrittenFiles, err)
	}
}

func TestFixIssueDeniesGitObjectsOnlyIfSecretIsTracked(t *testing.T) {
	for file, expected := range map[string]bool{"notes": false, ".env": true, "secret/key": true} {
		f := newFixture(t, fixScript)
		f.tree.WriteFile(file, "committed\n")
		f.tree.CommitAll()
		_, err := f.runFix(time.Hour)
		if actual := slices.Contains(f.executor.Task.DenyRules, access.Denial{Intent: workspace.Read, Path: "/project/.git/objects"}); actual != expected || err != nil {
			t.Errorf("%s: got %v, %v", file, f.executor.Task.DenyRules, err)
		}
	}
}
