// Package harness runs the real binaries for end-to-end tests and benchmarks.
package harness

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

var binaries struct {
	directory string
	sync.Mutex
}

// Main runs the tests in m, removes the built binaries and exits. Call it from
// TestMain.
func Main(m *testing.M) {
	directory, err := os.MkdirTemp("", "parecode-bin-")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	binaries.directory = directory
	status := m.Run()
	_ = os.RemoveAll(directory)
	os.Exit(status)
}

// ModuleRoot returns the root directory of the source tree.
func ModuleRoot() string { return moduleRoot }

// moduleRoot is found before a test can change the working directory.
var moduleRoot = findModuleRoot()

func findModuleRoot() string {
	directory, _ := os.Getwd()
	for directory != filepath.Dir(directory) {
		if _, err := os.Stat(filepath.Join(directory, "go.mod")); err == nil {
			break
		}
		directory = filepath.Dir(directory)
	}
	return directory
}

// BuildBinary builds "parecode", "parsemend" or "fake-claude" on first use, and returns its path.
func BuildBinary(tb testing.TB, program string) string {
	tb.Helper()
	binaries.Lock()
	defer binaries.Unlock()
	path := filepath.Join(binaries.directory, program)
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	if _, err := os.Stat(path); err != nil {
		source := strings.Replace("./cmd/"+program, "cmd/fake-", "tests/fakes/", 1)
		build := exec.Command("go", "build", "-ldflags=-s -w", "-o", path, source)
		build.Dir = ModuleRoot()
		if output, err := build.CombinedOutput(); err != nil {
			tb.Fatalf("building %s: %v\n%s", program, err, output)
		}
	}
	return path
}

// User is a temporary home directory and a working directory. Programs run with
// only HOME, USERPROFILE, PATH and Env in their environment.
type User struct {
	Home, Dir string
	// Env is added last, so it can replace PATH.
	Env []string
}

// NewUser creates a User whose Dir contains files, keyed by slash-separated path.
func NewUser(tb testing.TB, files map[string]string) User {
	tb.Helper()
	root, err := filepath.EvalSymlinks(tb.TempDir())
	if err != nil {
		tb.Fatal(err)
	}
	u := User{Home: filepath.Join(root, "home"), Dir: filepath.Join(root, "project")}
	if err := errors.Join(os.Mkdir(u.Home, 0o755), os.Mkdir(u.Dir, 0o755)); err != nil {
		tb.Fatal(err)
	}
	for name, content := range files {
		u.WriteFile(tb, name, content)
	}
	return u
}

// WriteFile writes name, relative to Dir, creating its parent directories.
func (u User) WriteFile(tb testing.TB, name, content string) {
	tb.Helper()
	path := filepath.Join(u.Dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		tb.Fatal(err)
	}
}

// ReadFile returns the content of name, relative to Dir.
func (u User) ReadFile(tb testing.TB, name string) string {
	tb.Helper()
	data, err := os.ReadFile(filepath.Join(u.Dir, name))
	if err != nil {
		tb.Fatal(err)
	}
	return string(data)
}

// NewCommand returns an unstarted command for parecode, parsemend or a program on
// PATH.
func (u User) NewCommand(tb testing.TB, program string, args ...string) *exec.Cmd {
	tb.Helper()
	if program == "parecode" || program == "parsemend" {
		program = BuildBinary(tb, program)
	}
	cmd := exec.Command(program, args...)
	cmd.Dir = u.Dir
	cmd.Env = append([]string{"HOME=" + u.Home, "USERPROFILE=" + u.Home, "PATH=" + os.Getenv("PATH")}, u.Env...)
	return cmd
}

// CommandResult is the output and exit code of a command.
type CommandResult struct {
	Stdout, Stderr string
	ExitCode       int
}

// Run runs program with stdin and waits for it to exit.
func (u User) Run(tb testing.TB, stdin, program string, args ...string) CommandResult {
	tb.Helper()
	var stdout, stderr bytes.Buffer
	cmd := u.NewCommand(tb, program, args...)
	cmd.Stdin = strings.NewReader(stdin)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		tb.Fatal(err)
	}
	return CommandResult{Stdout: stdout.String(), Stderr: stderr.String(), ExitCode: cmd.ProcessState.ExitCode()}
}

// MustRun fails the test unless the command succeeds, and returns its output.
func (u User) MustRun(tb testing.TB, program string, args ...string) string {
	tb.Helper()
	result := u.Run(tb, "", program, args...)
	if result.ExitCode != 0 {
		tb.Fatalf("%s %q: %+v", program, args, result)
	}
	return result.Stdout
}
