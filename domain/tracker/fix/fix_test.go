package fix

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/parecode/parecode/domain/tracker/issue"
)

func newChange(path string, lines ...string) Change {
	return Change{Path: path, Patch: "diff --git\n--- a\n+++ b\n@@ -1 +1 @@\n" + strings.Join(lines, "\n") + "\n"}
}

func newRename(from, to string) Change { return Change{OldPath: from, Path: to, Patch: "diff --git\n"} }

func newDeletion(path string, lines ...string) Change {
	c := newChange(path, lines...)
	c.Deleted = true
	return c
}

func TestFilterPublishable(t *testing.T) {
	scope := Scope{Prefix: "web/", IsReadable: func(path string) bool { return !strings.Contains(path, "secret/") }}
	for name, c := range map[string]struct {
		changes     Changes
		publishable []string
		omissions   []Omission
	}{
		"plain changes": {
			changes:     Changes{Files: []Change{newChange("web/env.go"), newRename("lib/a", "web/a"), newChange("web/.environment")}},
			publishable: []string{"web/env.go", "web/a", "web/.environment"},
		},
		"outside the root": {
			changes:   Changes{Files: []Change{newChange("website/a")}, Untracked: []string{"b"}},
			omissions: []Omission{{"website/a", OutsideRoot}},
		},
		"env files": {
			changes:   Changes{Files: []Change{newChange("web/.env"), newChange("web/a/.ENV.local"), newChange("web/prod.env"), newChange("web/.env/prod")}},
			omissions: []Omission{{"web/.env", EnvFile}, {"web/a/.ENV.local", EnvFile}, {"web/prod.env", EnvFile}, {"web/.env/prod", EnvFile}},
		},
		"renames of secrets": {
			changes:   Changes{Files: []Change{newRename(".env", "web/a"), newRename("web/secret/k", "web/b"), newRename("web/c", "web/secret/c")}},
			omissions: []Omission{{"web/a", RenamedSecret}, {"web/b", RenamedSecret}, {"web/secret/c", ReadDenied}},
		},
		"a rename that git missed": {
			changes: Changes{Files: []Change{
				newDeletion("web/.env", "-KEY=1", "-", "-DEBUG=1", "-URL=x"),
				newChange("web/config", "+# moved", "+KEY=1\r", "+URL=x", "+more", "+and more"),
				newChange("web/run.sh", "+DEBUG=1", "+"),
			}},
			publishable: []string{"web/run.sh"},
			omissions:   []Omission{{"web/.env", EnvFile}, {"web/config", RenamedSecret}},
		},
		"a huge diff": {
			changes:   Changes{Files: []Change{newChange("web/lock", strings.Repeat("+", MaxPatchBytes))}},
			omissions: []Omission{{"web/lock", PatchTooLarge}},
		},
		"untracked files and our own": {
			changes:   Changes{Files: []Change{newChange("web/.parsemend/run-1.json")}, Untracked: []string{"web/new", "web/.env", "web/.parsemend/run-2.json"}},
			omissions: []Omission{{"web/new", Untracked}, {"web/.env", EnvFile}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			diffs, omissions := scope.FilterPublishable(c.changes)
			var publishable []string
			for _, diff := range diffs {
				publishable = append(publishable, diff.Path)
			}
			if diff := cmp.Diff(c.publishable, publishable) + cmp.Diff(c.omissions, omissions); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestToFixRunDerivesIDFromContent(t *testing.T) {
	run := Run{IssueID: "7", Diffs: []issue.FileDiff{{Path: "a", Patch: "+a"}}, Summary: "Fix it"}
	id := run.ToFixRun(nil).ID

	retry := run
	retry.ID = "other"
	retry.Summary = "Repair it"
	retry.Executor = Codex
	if actual := retry.ToFixRun(nil).ID; actual != id {
		t.Errorf("a retry is %s, not %s", actual, id)
	}
	more := run
	more.Diffs = []issue.FileDiff{{Path: "a", Patch: "+b"}}
	if more.ToFixRun(nil).ID == id || run.ToFixRun(&issue.Analysis{RootCause: "x"}).ID == id {
		t.Error("other work has the same id")
	}
}

func TestFindLatestMatchesShortIDAndTrackerID(t *testing.T) {
	diffs := []issue.FileDiff{{Path: "a"}}
	history := History{Runs: []Run{
		{ID: "1", Issue: "shop-1", IssueID: "1", Analysis: &issue.Analysis{RootCause: "old"}},
		{ID: "2", Issue: "shop-1", IssueID: "1", Diffs: diffs},
		{ID: "3", Issue: "shop-1", IssueID: "1", Analysis: &issue.Analysis{RootCause: "new"}},
		{ID: "4", Issue: "SHOP-1", IssueID: "4501", Diffs: diffs},
		{ID: "5", Issue: "blog-1", IssueID: "1", Diffs: diffs},
	}}
	if run, rootCause := history.FindLatest(issue.Issue{ID: "1", ShortID: "Shop-1"}); run.ID != "2" || rootCause.RootCause != "new" {
		t.Errorf("got run %s and %v", run.ID, rootCause)
	}
}

func TestPublishResultListsPublishedAndOmittedFiles(t *testing.T) {
	actual := PublishResult{
		Run: issue.FixRun{ID: "ab12", Issue: "shop-1", Analysis: &issue.Analysis{}, Diffs: []issue.FileDiff{
			{Path: "a.go", Patch: newChange("", "--- a comment", "+x", "+y", " z").Patch}, {Path: "big.go"},
		}},
		Receipt:         issue.PublishResult{URL: "https://tracker.example/1", OmittedPaths: []string{"big.go"}},
		Omissions:       []Omission{{"new.go", Untracked}, {".env", EnvFile}, {"two\nlines", Untracked}},
		UnreadableFiles: []UnreadableFile{{".parsemend/run-1.json", "is damaged."}},
	}.RenderText()
	const expected = "Published fix run ab12 to shop-1, with the analysis and 1 file: a.go +2 -1\n" +
		"https://tracker.example/1\n" +
		"Left out (untracked; `git add` what belongs to the fix): new.go, two\\nlines\n" +
		"Left out (env files hold secrets): .env\n" +
		"Left out (no room in the tracker's comment): big.go\n" +
		"Skipped: .parsemend/run-1.json is damaged."
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Error(diff)
	}
}
