package ledger_test

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/afero"

	"github.com/parecode/parecode/adapters/client/ledger"
	"github.com/parecode/parecode/adapters/common/disk"
	"github.com/parecode/parecode/domain/client/usage"
	"github.com/parecode/parecode/domain/common/fault"
)

const storedRecord = `{"v":1,"time":"2026-03-01T12:00:00Z","session":"a1","tool":"ParecodeSearch","ms":7,"tokens":90,"baseline":{"calls":1,"tokens":400}}`

var storedCall = usage.Call{
	Time: time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC), Session: "a1", Tool: "ParecodeSearch",
	DurationMillis: 7, Tokens: 90, Baseline: usage.Baseline{Calls: 1, Tokens: 400},
}

func newLedgerWithContent(t *testing.T, content string) (*ledger.Ledger, string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "2026-03-01.jsonl")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return ledger.New(disk.New(afero.NewOsFs()), filepath.Dir(path)), path
}

func TestAppendCallWritesPrivateFileInStoredFormat(t *testing.T) {
	directory := filepath.Join(t.TempDir(), "ledger")
	if err := ledger.New(disk.New(afero.NewOsFs()), directory).AppendCall(storedCall); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(directory, "2026-03-01.jsonl")
	if actual, _ := os.ReadFile(path); string(actual) != storedRecord+"\n" {
		t.Errorf("got %s", actual)
	}
	for path, expected := range map[string]os.FileMode{directory: 0o700, path: 0o600} {
		if info, err := os.Stat(path); err != nil || (info.Mode().Perm() != expected && runtime.GOOS != "windows") {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}
}

func TestReadCallsReadsVersion1(t *testing.T) {
	var calls []usage.Call
	malformedLineCount, err := ledger.New(disk.New(afero.NewOsFs()), "testdata/format1").ReadCalls(t.Context(), time.Time{}, func(c usage.Call) { calls = append(calls, c) })
	failed := usage.Call{Time: storedCall.Time.Add(1250 * time.Millisecond), Tool: "ParecodeEdit", DurationMillis: 31, Failed: true, Tokens: 45}
	if err != nil || malformedLineCount != 0 || !slices.Equal(calls, []usage.Call{storedCall, failed}) {
		t.Errorf("got %v, %d malformed, %v", calls, malformedLineCount, err)
	}
}

func TestReadCallsRecoversRecordAfterEveryTruncation(t *testing.T) {
	var content strings.Builder
	for length := 1; length <= len(storedRecord); length++ {
		content.WriteString(storedRecord[:length] + storedRecord + "\n")
	}
	l, _ := newLedgerWithContent(t, content.String())
	intactCount := 0
	malformedLineCount, err := l.ReadCalls(t.Context(), time.Time{}, func(c usage.Call) {
		if c == storedCall {
			intactCount++
		}
	})
	if err != nil || malformedLineCount != len(storedRecord) || intactCount != len(storedRecord) {
		t.Errorf("of %d lines: %d intact, %d malformed, %v", len(storedRecord), intactCount, malformedLineCount, err)
	}
}

func TestReadCallsSkipsOnlyMalformedRecords(t *testing.T) {
	l, _ := newLedgerWithContent(t, "\ufeff"+storedRecord+"\r\n\nnonsense\n"+storedRecord[:40])
	if err := l.AppendCall(storedCall); err != nil {
		t.Fatal(err)
	}
	var calls []usage.Call
	malformedLineCount, err := l.ReadCalls(t.Context(), time.Time{}, func(c usage.Call) { calls = append(calls, c) })
	if err != nil || malformedLineCount != 2 || len(calls) != 2 || calls[0] != storedCall || calls[1] != storedCall {
		t.Errorf("got %v, %d malformed, %v", calls, malformedLineCount, err)
	}
}

func TestLedgerRejectsAndPreservesNewerFormat(t *testing.T) {
	content := storedRecord + "\n" + `{"v":2,"time":5}` + "\n"
	l, path := newLedgerWithContent(t, content)
	_, readErr := l.ReadCalls(t.Context(), time.Time{}, func(usage.Call) {})
	_, pruneErr := l.PruneCalls(t.Context(), time.Now())
	for _, err := range []error{readErr, pruneErr} {
		if !errors.Is(err, fault.Invalid) || !strings.Contains(err.Error(), path+" has format version 2") {
			t.Errorf("got %v", err)
		}
	}
	if actual, _ := os.ReadFile(path); string(actual) != content {
		t.Errorf("the file now contains %q", actual)
	}
}
