package trackercli

import (
	"testing"

	"github.com/alecthomas/kong"

	"github.com/parecode/parecode/domain/tracker/analysis"
)

func TestAnalyzeFlagsDefaultToToolLimits(t *testing.T) {
	var c analyzeCmd
	if _, err := kong.Must(&c).Parse([]string{"shop-1"}); err != nil {
		t.Fatal(err)
	}
	if actual := (analysis.Limits{MaxTurns: c.MaxTurns, MaxTokens: c.MaxTokens, Timeout: c.Timeout}); actual != analysis.DefaultLimits {
		t.Errorf("got %+v", actual)
	}
}
