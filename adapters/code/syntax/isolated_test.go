package syntax

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/parecode/parecode/domain/common/fault"
)

// Environment variables that configure the test binary as a worker.
const (
	shortTimeoutVariable = "SYNTAX_TEST_SHORT_TIMEOUT"
	exitAtStartVariable  = "SYNTAX_TEST_EXIT_AT_START"
)

func TestMain(m *testing.M) {
	switch {
	case len(os.Args) != 2 || os.Args[1] != WorkerCommand:
		m.Run()
	case os.Getenv(shortTimeoutVariable) != "":
		runWorkerWithTimeout(50*time.Millisecond, os.Stdin, os.Stdout)
	case os.Getenv(exitAtStartVariable) == "":
		RunWorker(os.Stdin, os.Stdout)
	}
}

func assertDetectsSyntaxError(t *testing.T, checker *IsolatedChecker) {
	t.Helper()
	if err := checker.CheckSyntax(t.Context(), "a.ts", []byte("f(]")); err == nil || !strings.HasPrefix(err.Error(), "1:3: ") {
		t.Fatalf("got %v, expected a syntax error at 1:3", err)
	}
}

func TestIsolatedCheckerSurvivesStackOverflow(t *testing.T) {
	var checker IsolatedChecker
	for path, unit := range map[string]string{"a.js": "!", "a.tsx": "<a>", "a.jsonc": "["} {
		if err := checker.CheckSyntax(t.Context(), path, []byte(strings.Repeat(unit, 1<<20))); !errors.Is(err, fault.Unavailable) {
			t.Errorf("%s: got %v, expected %v", path, err, fault.Unavailable)
		}
		assertDetectsSyntaxError(t, &checker)
	}
}

func TestIsolatedCheckerReportsShellNestingLimit(t *testing.T) {
	var checker IsolatedChecker
	if err := checker.CheckSyntax(t.Context(), "a.sh", []byte(strings.Repeat("$(", 1<<20))); !errors.Is(err, fault.TooLarge) {
		t.Errorf("got %v, expected %v", err, fault.TooLarge)
	}
	assertDetectsSyntaxError(t, &checker)
}

func TestIsolatedCheckerSurvivesTimeout(t *testing.T) {
	t.Setenv(shortTimeoutVariable, "1")
	var checker IsolatedChecker
	if err := checker.CheckSyntax(t.Context(), "a.ts", []byte(strings.Repeat("a ? (b) : c => ", 60))); !errors.Is(err, fault.Timeout) { // each level is parsed twice
		t.Errorf("got %v, expected %v", err, fault.Timeout)
	}
	t.Setenv(shortTimeoutVariable, "")
	assertDetectsSyntaxError(t, &checker)
}

func TestIsolatedCheckerReusesWorkerUntilKilled(t *testing.T) {
	var checker IsolatedChecker
	assertDetectsSyntaxError(t, &checker)
	firstProcess := checker.worker.cmd.Process
	assertDetectsSyntaxError(t, &checker)
	if checker.worker.cmd.Process != firstProcess {
		t.Error("a second worker was started")
	}
	if err := firstProcess.Kill(); err != nil {
		t.Fatal(err)
	}
	_, _ = firstProcess.Wait()
	assertDetectsSyntaxError(t, &checker)
}

func TestIsolatedCheckerFallsBackToInProcessCheck(t *testing.T) {
	t.Setenv(exitAtStartVariable, "1")
	assertDetectsSyntaxError(t, &IsolatedChecker{})
}

func TestIsolatedCheckerParsesGoAndJSONWithoutWorker(t *testing.T) {
	var checker IsolatedChecker
	for path, prefix := range map[string]string{"a.go": "package a; var b = ", "a.json": ""} {
		if err := checker.CheckSyntax(t.Context(), path, []byte(prefix+strings.Repeat("[", 1<<20))); err == nil || checker.worker != nil {
			t.Errorf("%s: got %v and worker %v", path, err, checker.worker)
		}
	}
}
