package contract

import (
	"context"
	"errors"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/parecode/parecode/adapters/client/subprocess"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/ports/client/clientport"
	"github.com/parecode/parecode/tests/fakes"
)

func TestCommandRunnerDistinguishesFailureFromMissingProgram(t *testing.T) {
	for name, runner := range map[string]clientport.CommandRunner{
		"fake":   fakes.CommandRunner{"go": {"env GOOS": runtime.GOOS + "\n"}},
		"system": subprocess.Runner{},
		"aside":  subprocess.IsolatedRunner{PluginDirectory: t.TempDir()},
	} {
		t.Run(name, func(t *testing.T) {
			if out, err := runner.RunCommand(t.Context(), "go", "env", "GOOS"); err != nil || out != runtime.GOOS+"\n" {
				t.Errorf("got %q, %v", out, err)
			}
			if _, err := runner.RunCommand(t.Context(), "go", "nonsense"); err == nil || errors.Is(err, fault.NotFound) || !strings.Contains(err.Error(), "unknown command") {
				t.Errorf("a failure gave %v", err)
			}
			for _, missing := range []string{"no-such-program", filepath.Join(t.TempDir(), "moved")} {
				if _, err := runner.RunCommand(t.Context(), missing); !errors.Is(err, fault.NotFound) {
					t.Errorf("%s gave %v", missing, err)
				}
			}
			ctx, cancel := context.WithCancel(t.Context())
			cancel()
			if _, err := runner.RunCommand(ctx, "go", "env", "GOOS"); !errors.Is(err, context.Canceled) {
				t.Errorf("a cancelled run gave %v", err)
			}
		})
	}
}
