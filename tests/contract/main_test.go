package contract

import (
	"os"
	"testing"

	"github.com/parecode/parecode/adapters/code/syntax"
	"github.com/parecode/parecode/tests/harness"
)

// TestMain lets the test binary serve as the worker of syntax.Isolated.
func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == syntax.WorkerCommand {
		syntax.RunWorker(os.Stdin, os.Stdout)
		return
	}
	harness.Main(m)
}
