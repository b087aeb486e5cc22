package analysis

import (
	"fmt"
	"time"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
)

// Limits bound one analysis.
type Limits struct {
	// MaxTurns limits the number of model replies, including the answer.
	MaxTurns int
	// MaxTokens limits the sum of input and output tokens, cached or not.
	MaxTokens int
	Timeout   time.Duration
}

// DefaultLimits suit an issue whose cause lies a few files from its frames.
var DefaultLimits = Limits{MaxTurns: 16, MaxTokens: 400_000, Timeout: 5 * time.Minute}

const (
	// MaxToolCallsPerTurn is the maximum number of tool calls executed per reply.
	MaxToolCallsPerTurn = 8

	maxOutputTokens = 8000
	// minOutputTokens is the smallest output budget that fits an answer.
	minOutputTokens = 500
)

// Limit identifies the limit that ended an analysis early. Its values are a stored
// format.
type Limit string

// The values of Limit.
const (
	TurnLimit  Limit = "turn"
	TokenLimit Limit = "token"
	TimeLimit  Limit = "time"
	ReplyLimit Limit = "reply length"
)

// Validate returns fault.Invalid unless every limit is positive.
func (l Limits) Validate() error {
	if l.MaxTurns < 1 || l.MaxTokens < 1 || l.Timeout <= 0 {
		return fault.Invalid.Errorf("--max-turns (%d), --max-tokens (%d) and --timeout (%s) must each be above zero.", l.MaxTurns, l.MaxTokens, l.Timeout)
	}
	return nil
}

// ComputeMaxOutputTokens returns the output budget for a request of promptTokens,
// at most maxOutputTokens. It returns 0 if fewer than minOutputTokens remain.
func (l Limits) ComputeMaxOutputTokens(usage TotalUsage, promptTokens int) int {
	availableTokens := l.MaxTokens - usage.CountTokens() - promptTokens
	if availableTokens < minOutputTokens {
		return 0
	}
	return min(availableTokens, maxOutputTokens)
}

// FitsBudget reports whether a request of promptTokens leaves enough tokens for a
// complete answer, even if the real size is a third above that estimate.
func (l Limits) FitsBudget(usage TotalUsage, promptTokens int) bool {
	return l.ComputeMaxOutputTokens(usage, promptTokens+promptTokens/3) >= 2*minOutputTokens
}

// FindReachedLimit returns the limit that makes the next turn the final one, or
// "". It triggers while the budget still covers an answer, so that the tokens
// already used are not wasted.
func (l Limits) FindReachedLimit(usage TotalUsage, promptTokens int) Limit {
	switch {
	case usage.Turns+1 >= l.MaxTurns:
		return TurnLimit
	case l.ComputeMaxOutputTokens(usage, 2*(promptTokens+l.ComputeMaxOutputTokens(usage, promptTokens))) == 0:
		// The following turn would resend both the prompt and this reply.
		return TokenLimit
	case usage.Elapsed >= l.Timeout/4*3:
		return TimeLimit
	}
	return ""
}

// Usage counts tokens as the provider bills them.
type Usage struct {
	Input      int `json:"input_tokens"`
	CacheWrite int `json:"cache_write_tokens"`
	CacheRead  int `json:"cache_read_tokens"`
	Output     int `json:"output_tokens"`
}

// CountTokens returns the sum of input, cache and output tokens.
func (u Usage) CountTokens() int { return u.Input + u.CacheWrite + u.CacheRead + u.Output }

// Add adds the counts of other to u.
func (u *Usage) Add(other Usage) {
	u.Input += other.Input
	u.CacheWrite += other.CacheWrite
	u.CacheRead += other.CacheRead
	u.Output += other.Output
}

// TotalUsage is the cost of an analysis. Its JSON keys are a stored format.
type TotalUsage struct {
	Turns int `json:"turns"`
	Usage
	Elapsed time.Duration `json:"elapsed_ns"`
	// LimitReached is the limit that ended the analysis, if one did.
	LimitReached Limit `json:"limit_reached,omitempty"`
}

func (u TotalUsage) String() string {
	return fmt.Sprintf("%s, %s and %s (%d in, %d to the cache, %d from it, %d out)",
		text.FormatCount(u.Turns, "turn"), u.Elapsed.Round(100*time.Millisecond), text.FormatCount(u.CountTokens(), "token"),
		u.Input, u.CacheWrite, u.CacheRead, u.Output)
}
