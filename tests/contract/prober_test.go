package contract

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/parecode/parecode/adapters/client/mcpprobe"
	"github.com/parecode/parecode/domain/client/install"
	"github.com/parecode/parecode/ports/client/clientport"
	"github.com/parecode/parecode/tests/fakes"
	"github.com/parecode/parecode/tests/harness"
)

func TestProberReturnsVersionOrError(t *testing.T) {
	user := harness.NewUser(t, nil)
	binary := harness.BuildBinary(t, "parecode")
	version := strings.Fields(user.MustRun(t, binary, "--version"))[1]
	newServer := func(command, arg string) install.Server {
		return install.Server{Command: command, Args: []string{arg}, Env: map[string]string{"HOME": user.Home, "USERPROFILE": user.Home}}
	}
	for name, prober := range map[string]clientport.Prober{"fake": fakes.Prober{binary: version}, "mcp": mcpprobe.Prober{}} {
		t.Run(name, func(t *testing.T) {
			if actual, err := prober.ProbeServer(t.Context(), newServer(binary, "mcp")); err != nil || actual != version {
				t.Errorf("got %q, %v; expected %q", actual, err, version)
			}
			for cause, broken := range map[string]install.Server{"does not exist": newServer(binary+"-moved", "mcp"), "unexpected argument": newServer(binary, "nonsense")} {
				if _, err := prober.ProbeServer(t.Context(), broken); err == nil || !strings.Contains(err.Error(), cause) {
					t.Errorf("%s gave %v, expected %q", broken, err, cause)
				}
			}
			ctx, cancel := context.WithCancel(t.Context())
			cancel()
			if _, err := prober.ProbeServer(ctx, newServer(binary, "mcp")); !errors.Is(err, context.Canceled) {
				t.Errorf("a cancelled probe gave %v", err)
			}
		})
	}
}
