package contract_test

import (
	"errors"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/afero"

	"github.com/parecode/parecode/adapters/common/disk"
	"github.com/parecode/parecode/adapters/tracker/runfile"
	"github.com/parecode/parecode/domain/tracker/analysis"
	"github.com/parecode/parecode/domain/tracker/fix"
	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/ports/tracker/trackerport"
	"github.com/parecode/parecode/tests/fakes"
)

func TestRunStoreReturnsRunsOldestFirst(t *testing.T) {
	for name, runs := range map[string]trackerport.RunStore{"fake": fakes.RunStore{}, "files": runfile.Store{Files: disk.New(afero.NewMemMapFs())}} {
		t.Run(name, func(t *testing.T) {
			start := time.Date(2027, 1, 2, 3, 4, 5, 0, time.UTC)
			expected := []fix.Run{
				{Issue: "shop-1", IssueID: "1", Time: start, Analysis: &issue.Analysis{RootCause: "<nil>"}, TotalUsage: &analysis.TotalUsage{Turns: 2, Elapsed: time.Second}},
				{
					Issue: "shop-1", IssueID: "1", Time: start.Add(time.Millisecond), Executor: fix.Codex, Summary: "Fix it",
					Diffs: []issue.FileDiff{{Path: "é.go", Patch: "+a\r\n"}}, Omissions: []fix.Omission{{Path: ".env", Reason: fix.EnvFile}},
				},
			}
			for _, i := range []int{1, 0} {
				id, err := runs.AddRun("/project", expected[i])
				if err := errors.Join(err, runs.EnsureDirectory("/project"), runs.EnsureDirectory("/other")); err != nil {
					t.Fatal(err)
				}
				expected[i].ID = id
			}
			for checkout, expected := range map[string][]fix.Run{"/project": expected, "/other": nil} {
				actual, err := runs.ReadHistory(checkout)
				if diff := cmp.Diff(fix.History{Runs: expected}, actual); diff != "" || err != nil {
					t.Error(checkout, err, diff)
				}
			}
		})
	}
}
