package contract_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/parecode/parecode/adapters/tracker/headless"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/fix"
	"github.com/parecode/parecode/ports/tracker/trackerport"
	"github.com/parecode/parecode/tests/fakes"
)

func init() { fakes.RunFakeClient() }

func TestExecutor(t *testing.T) {
	t.Run("fake", func(t *testing.T) {
		runExecutorContract(t, func(_ *testing.T, directory string, script fakes.ClientScript) trackerport.Executor {
			return &fakes.Executor{ClientScript: script, WriteFile: func(path, content string) {
				_ = os.WriteFile(filepath.Join(directory, path), []byte(content), 0o644)
			}}
		})
	})
	for name, executor := range map[string]trackerport.Executor{"claude": headless.Claude{}, "codex": headless.Codex{SecretsDirectory: t.TempDir()}} {
		t.Run(name, func(t *testing.T) {
			runExecutorContract(t, func(t *testing.T, _ string, script fakes.ClientScript) trackerport.Executor {
				client := fakes.NewClient(t, script)
				t.Setenv("PATH", client.Directory)
				t.Setenv(client.Env())
				return executor
			})
		})
	}
}

func runExecutorContract(t *testing.T, open func(t *testing.T, directory string, script fakes.ClientScript) trackerport.Executor) {
	writes := map[string]string{"a.txt": "fixed"}
	isWritten := func(directory string) bool {
		data, _ := os.ReadFile(filepath.Join(directory, "a.txt"))
		return string(data) == "fixed"
	}
	for name, c := range map[string]struct {
		script        fakes.ClientScript
		expected      fix.ExecutorResult
		expectedErr   error
		expectWritten bool
	}{
		"edits the directory":    {script: fakes.ClientScript{Writes: writes, Output: "Fix it"}, expected: fix.ExecutorResult{Message: "Fix it"}, expectWritten: true},
		"reports denied actions": {script: fakes.ClientScript{DeniedPaths: []string{"a.txt"}, Output: "No."}, expected: fix.ExecutorResult{Message: "No.", DeniedActions: []string{"Edit a.txt"}}},
		"is missing":             {script: fakes.ClientScript{Missing: true}, expectedErr: fault.NotFound},
		"is logged out":          {script: fakes.ClientScript{Writes: writes, LoggedOut: true}, expectedErr: fault.Denied},
		"crashes":                {script: fakes.ClientScript{Writes: writes, Crash: true}, expectedErr: fault.Unavailable, expectWritten: true},
	} {
		t.Run(name, func(t *testing.T) {
			directory := t.TempDir()
			var progress []string
			task := fix.Task{Directory: directory, Prompt: "Fix it.", Progress: func(message string) { progress = append(progress, message) }}
			actual, err := open(t, directory, c.script).ExecuteTask(t.Context(), task)
			if err == nil && c.expectWritten && !slices.Contains(progress, "Edit a.txt") {
				t.Errorf("its progress was %q", progress)
			}
			if diff := cmp.Diff(c.expected, actual); diff != "" || !errors.Is(err, c.expectedErr) || isWritten(directory) != c.expectWritten {
				t.Errorf("error %v, written %t\n%s", err, isWritten(directory), diff)
			}
		})
	}

	t.Run("stops when its context ends", func(t *testing.T) {
		directory := t.TempDir()
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		go func() {
			for ctx.Err() == nil && !isWritten(directory) {
				time.Sleep(5 * time.Millisecond)
			}
			cancel()
		}()
		if _, err := open(t, directory, fakes.ClientScript{Writes: writes, Hang: true}).ExecuteTask(ctx, fix.Task{Directory: directory, Progress: func(string) {}}); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
}
