// Package headless runs Claude Code and Codex non-interactively. The prompt
// contains untrusted text, so each client starts without the user's and the
// project's settings, which may grant more permissions than a fix needs. Only deny
// rules and the model configuration are passed on.
package headless

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/tracker/bundle"
	"github.com/parecode/parecode/domain/tracker/fix"
)

// shutdownGracePeriod is how long an interrupted client has to stop its child
// processes before it is killed.
const shutdownGracePeriod = 5 * time.Second

// runClient runs client with task.Prompt on stdin, and passes each stdout line to
// handleLine. exitReason describes the failure, and is empty for exit status 0.
func runClient(ctx context.Context, client fix.Executor, task fix.Task, args []string, handleLine func(line []byte)) (exitReason string, _ error) {
	cmd := exec.CommandContext(ctx, string(client), args...)
	cmd.Dir = task.Directory
	cmd.Stdin = strings.NewReader(task.Prompt)
	var summary stderrSummary
	stdout := &lineWriter{handleLine: handleLine}
	stderr := &lineWriter{handleLine: summary.handleLine}
	cmd.Stdout = stdout
	cmd.Stderr = stderr
	cmd.WaitDelay = shutdownGracePeriod
	cmd.Cancel = func() error {
		if cmd.Process.Signal(os.Interrupt) == nil {
			return nil
		}
		return cmd.Process.Kill() // Windows has no such signal
	}

	err := cmd.Run()
	stdout.flushLine()
	stderr.flushLine()
	switch {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case errors.Is(err, exec.ErrNotFound):
		return "", fault.NotFound.Errorf("%s is not on the PATH. Install it, or choose the other --executor.", client)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return cmp.Or(summary.errorLine, strings.Join(summary.lastLines, " "), err.Error()), nil
	}
	return "", nil
}

// stderrSummary extracts a failure reason from stderr: the last line that starts
// with "error", since usage text or a stack trace may follow it, and otherwise the
// last three lines.
type stderrSummary struct {
	errorLine string
	lastLines []string
}

func (s *stderrSummary) handleLine(line []byte) {
	s.lastLines = append(s.lastLines[max(len(s.lastLines)-2, 0):], string(line))
	if bytes.HasPrefix(bytes.ToLower(line), []byte("error")) && !bytes.HasSuffix(line, []byte(":")) {
		s.errorLine = string(line)
	}
}

// lineWriter calls handleLine for each non-blank line written to it.
type lineWriter struct {
	handleLine func(line []byte)
	line       []byte
}

func (w *lineWriter) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		w.line = append(w.line, part...)
		if bytes.HasSuffix(part, []byte("\n")) {
			w.flushLine()
		}
	}
	return len(p), nil
}

func (w *lineWriter) flushLine() {
	if line := bytes.TrimSpace(w.line); len(line) > 0 {
		w.handleLine(line)
	}
	w.line = w.line[:0]
}

// describeAction formats a tool call, with target relative to task.Directory if it
// is inside it.
func describeAction(task fix.Task, tool, target string) string {
	return strings.TrimSpace(tool + " " + strings.TrimPrefix(target, task.Directory+string(filepath.Separator)))
}

func newClientError(client fix.Executor, reason string) error {
	return fault.Unavailable.Errorf("%s failed: %s\nCheck that `%[1]s` works by itself and is up to date, and try again.", client, sanitizeOutput(reason))
}

func sanitizeOutput(output string) string {
	return bundle.EscapeControlCharacters(text.Clip(output, 1000))
}

// readSettings passes the content of path to decode. A missing file is not an
// error.
func readSettings(path string, decode func(raw []byte) error) error {
	raw, err := os.ReadFile(path)
	if err == nil {
		err = decode(raw)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fault.Invalid.Errorf("%s cannot be read: %w. Repair it, and try again.", path, err)
	}
	return nil
}
