package e2e

import (
	"testing"

	"github.com/parecode/parecode/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
