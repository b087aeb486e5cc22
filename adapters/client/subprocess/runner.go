// Package subprocess runs external commands for init and doctor, and locates this
// executable.
package subprocess

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/parecode/parecode/domain/client/install"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
)

// commandTimeout allows for claude's plugin commands, which retry for about 17 s
// when the network is down.
const commandTimeout = 90 * time.Second

// Runner implements clientport.Programs.
type Runner struct {
	directory string
	env       []string
}

// RunCommand implements clientport.Programs.
func (r Runner) RunCommand(ctx context.Context, program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, commandTimeout, fmt.Errorf("timed out after %v", commandTimeout))
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = r.directory
	// Disable claude's telemetry and update checks.
	cmd.Env = slices.Concat(cmd.Environ(), r.env, []string{"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"})
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	cmd.WaitDelay = time.Second
	switch err := cmd.Run(); {
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return stdout.String(), nil
	case errors.Is(err, exec.ErrNotFound):
		return "", fault.NotFound.Errorf("%s is not on PATH", program)
	case errors.Is(err, fs.ErrNotExist):
		return "", fault.NotFound.Errorf("%s does not exist", program)
	case ctx.Err() != nil:
		return "", fmt.Errorf("%s: %w", program, context.Cause(ctx))
	default:
		return "", fmt.Errorf("%s: %w: %s", program, err, text.Clip(strings.TrimSpace(stdout.String()+" "+stderr.String()), 500))
	}
}

// FindExecutable returns this binary's path, and whether "parecode" on PATH
// resolves to it. It does not resolve symlinks in a name found through PATH or
// os.Args[0]: a package manager's symlink survives an upgrade, and its target does
// not.
func FindExecutable() (path string, onPath bool, err error) {
	if path, err = os.Executable(); err != nil {
		return "", false, err
	}
	self, err := os.Stat(path)
	if err != nil {
		return "", false, err
	}
	for _, name := range []string{install.Name, os.Args[0]} {
		candidate, _ := exec.LookPath(name)
		if info, err := os.Stat(candidate); err == nil && os.SameFile(self, info) {
			path, err = filepath.Abs(candidate)
			return path, name == install.Name, err
		}
	}
	return path, false, nil
}
