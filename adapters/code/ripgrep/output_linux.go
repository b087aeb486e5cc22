package ripgrep

import (
	"io"
	"os"
	"os/exec"

	"golang.org/x/sys/unix"
)

// captureOutput runs cmd, and returns its standard output even with an error. It
// collects it in an anonymous file in memory: rg makes one write for each file,
// and waking a pipe's reader for each costs a third as much as the search.
func captureOutput(cmd *exec.Cmd) ([]byte, error) {
	descriptor, err := unix.MemfdCreate("rg", unix.MFD_CLOEXEC)
	if err != nil {
		return cmd.Output()
	}
	file := os.NewFile(uintptr(descriptor), "rg")
	defer file.Close()
	cmd.Stdout = file
	runErr := cmd.Run()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	output := make([]byte, size)
	if _, err := file.ReadAt(output, 0); err != nil {
		return nil, err
	}
	return output, runErr
}
