package fakes

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/parecode/parecode/domain/client/install"
	"github.com/parecode/parecode/domain/common/fault"
)

// CommandRunner implements clientport.CommandRunner. It maps a program, and then
// its space-joined arguments, to the output.
type CommandRunner map[string]map[string]string

// RunCommand implements clientport.Programs.
func (p CommandRunner) RunCommand(ctx context.Context, program string, args ...string) (string, error) {
	commands, installed := p[program]
	if !installed {
		return "", fault.NotFound.Errorf("%s is not on PATH", program)
	}
	output, known := commands[strings.Join(args, " ")]
	if !known {
		return "", fmt.Errorf("%s: unknown command %q", program, args)
	}
	return output, ctx.Err()
}

// Prober implements clientport.Prober. It maps each installed command to its
// version.
type Prober map[string]string

// ProbeServer implements clientport.Prober.
func (p Prober) ProbeServer(ctx context.Context, server install.Server) (string, error) {
	version, installed := p[server.Command]
	switch {
	case !installed:
		return "", errors.New("the binary does not exist")
	case !server.HasParecodeArgs():
		return "", fmt.Errorf("stderr: unexpected argument %s", server.Args)
	}
	return version, ctx.Err()
}
