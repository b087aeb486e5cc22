//go:build !linux

package ripgrep

import "os/exec"

// captureOutput runs cmd, and returns its standard output even with an error.
func captureOutput(cmd *exec.Cmd) ([]byte, error) { return cmd.Output() }
