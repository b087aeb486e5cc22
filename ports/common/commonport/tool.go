package commonport

import (
	"context"

	"github.com/parecode/parecode/domain/common/tool"
)

// Tool is a use case that a model calls, with JSON arguments and a plain-text
// result.
type Tool struct {
	tool.Spec
	// Run's error is shown to the model, so it names the cause and the next step.
	Run func(ctx context.Context, call tool.Call) (string, error)
}
