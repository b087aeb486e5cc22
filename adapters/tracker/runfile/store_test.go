package runfile

import (
	_ "embed"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/afero"

	"github.com/parecode/parecode/adapters/common/disk"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/tracker/analysis"
	"github.com/parecode/parecode/domain/tracker/fix"
	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/tests/fakes"
)

// versionOneSample must decode completely in every later release.
//
//go:embed testdata/run-v1.json
var versionOneSample string

var (
	store     = Store{disk.New(afero.NewOsFs())}
	sampleRun = fix.Run{
		ID: "1", Issue: "shop-1", IssueID: "7", Time: time.Date(2027, 1, 2, 3, 4, 5, 0, time.UTC),
		Analysis:   &issue.Analysis{Model: "m", RootCause: "Café", Plan: "p"},
		TotalUsage: &analysis.TotalUsage{Turns: 1, Input: 2, CacheWrite: 3, CacheRead: 4, Output: 5, Elapsed: 6, LimitReached: analysis.TurnLimit},
		Executor:   fix.Claude, Summary: "s",
		Diffs: []issue.FileDiff{{Path: "a", Patch: "+a\n"}}, Omissions: []fix.Omission{{Path: ".env", Reason: fix.EnvFile}},
		OverwrittenFiles: []fix.FileBackup{{Path: "a"}},
	}
)

func TestDecodeRunReadsVersionOneInEachEncoding(t *testing.T) {
	for _, encoding := range []text.Encoding{text.NoBOM, text.UTF8BOM, text.UTF16LE, text.UTF16BE} {
		actual, problem := decodeRun(encoding.Encode([]byte(strings.ReplaceAll(versionOneSample, "\n", "\r\n"))))
		if diff := cmp.Diff(sampleRun, actual); diff != "" || problem != "" {
			t.Error(encoding, problem, diff)
		}
	}
}

func TestReadHistoryListsCorruptFileAndKeepsOthers(t *testing.T) {
	for content, expected := range map[string]string{
		"":                            "is damaged",
		versionOneSample[:200]:        "is damaged",
		`{"version":1}`:               "it holds no run",
		`{"diffs":"new","version":2}`: "has format 2",
	} {
		tree := fakes.NewWorktree(t)
		tree.WriteFile(".parsemend/run-1.json", versionOneSample)
		tree.WriteFile(".parsemend/run-2.json", content)
		tree.WriteFile(".parsemend/notes.txt", "not a run")
		_, err := store.AddRun(tree.Root(), sampleRun)
		tree.RequireNoError(err)
		actual, err := store.ReadHistory(tree.Root())
		tree.RequireNoError(err)
		if len(actual.Runs) != 2 || len(actual.UnreadableFiles) != 1 || !strings.Contains(actual.UnreadableFiles[0].String(), expected) || tree.ReadFile(actual.UnreadableFiles[0].Path) != content {
			t.Errorf("%q gave %+v", content, actual)
		}
	}
}

func TestAddRunLeavesGitStatusClean(t *testing.T) {
	tree := fakes.NewWorktree(t)
	_, err := store.AddRun(tree.Root(), sampleRun)
	if status := tree.RunGit("status", "--porcelain"); status != "" || err != nil {
		t.Errorf("got %q, %v", status, err)
	}
}

func TestStoreDoesNotFollowSymlinks(t *testing.T) {
	tree := fakes.NewWorktree(t)
	outside := fakes.NewWorktree(t)
	tree.RequireNoError(os.Symlink(outside.ResolvePath("missing"), tree.ResolvePath(".parsemend")))
	_, addErr := store.AddRun(tree.Root(), sampleRun)
	_, historyErr := store.ReadHistory(tree.Root())
	if !errors.Is(addErr, fault.Denied) || !errors.Is(historyErr, fault.Denied) {
		t.Errorf("got %v and %v", addErr, historyErr)
	}

	tree.RemovePath(".parsemend")
	outside.WriteFile("run.json", versionOneSample)
	tree.RequireNoError(errors.Join(os.Mkdir(tree.ResolvePath(".parsemend"), 0o755),
		os.Symlink(outside.ResolvePath("missing"), tree.ResolvePath(".parsemend/.gitignore")),
		os.Symlink(outside.ResolvePath("run.json"), tree.ResolvePath(".parsemend/run-1.json"))))
	_, err := store.AddRun(tree.Root(), sampleRun)
	tree.RequireNoError(err)
	if actual, _ := store.ReadHistory(tree.Root()); len(actual.Runs) != 1 || len(actual.UnreadableFiles) != 1 {
		t.Errorf("got %+v", actual)
	}
	if status := outside.RunGit("status", "--porcelain"); status != "?? run.json\n" {
		t.Errorf("outside the checkout there is %q", status)
	}
}

func FuzzDecodeRun(f *testing.F) {
	f.Add([]byte(versionOneSample))
	f.Add([]byte("\xff\xfe{"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if run, problem := decodeRun(data); problem == "" && (run.Issue == "" || (run.Analysis == nil && !run.HasChanges())) {
			t.Errorf("an empty run was accepted: %+v", run)
		}
	})
}
