package analyze

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/common/tokens"
	"github.com/parecode/parecode/domain/common/tool"
	"github.com/parecode/parecode/domain/tracker/analysis"
	"github.com/parecode/parecode/domain/tracker/bundle"
	"github.com/parecode/parecode/ports/common/commonport"
	"github.com/parecode/parecode/ports/tracker/trackerport"
)

// toolLoop runs one conversation within the limits of its Request.
type toolLoop struct {
	analysis.Request
	conversation trackerport.Conversation
	tools        []commonport.Tool
	now          commonport.Clock

	usage analysis.TotalUsage
	// promptTokens is the size of the next request: the provider's count for the
	// previous turn, plus an estimate for the tool results added since.
	promptTokens int
}

// runUntilAnswer sends question, then executes tool calls until a reply has none,
// and returns that reply.
func (l *toolLoop) runUntilAnswer(ctx context.Context, config analysis.ConversationConfig, question string) (analysis.Reply, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, l.Limits.Timeout,
		fault.Timeout.Errorf("The time limit of %s passed before the model answered. Try again, or raise --timeout of `parsemend analyze`.", l.Limits.Timeout))
	defer cancel()
	start := l.now()
	message := analysis.Message{Text: question}
	l.promptTokens = tokens.Estimate(config.SystemPrompt + question)
	for _, spec := range config.Tools {
		l.promptTokens += tokens.Estimate(spec.Description + string(spec.Schema))
	}
	for {
		l.usage.Elapsed = l.now().Sub(start) // includes tool execution
		message.MaxOutputTokens = l.Limits.ComputeMaxOutputTokens(l.usage, l.promptTokens)
		if message.MaxOutputTokens == 0 {
			return analysis.Reply{}, fault.TooLarge.Errorf("The token limit of %d is too low for an answer. Raise --max-tokens of `parsemend analyze`.", l.Limits.MaxTokens)
		}
		l.usage.LimitReached = l.Limits.FindReachedLimit(l.usage, l.promptTokens)
		if l.usage.LimitReached != "" {
			message.IsFinal = true
			message.Text += analysis.FinalTurnPrompt
		}
		l.Progress(fmt.Sprintf("Turn %d of at most %d, after %s", l.usage.Turns+1, l.Limits.MaxTurns, text.FormatCount(l.usage.CountTokens(), "token")))

		reply, err := l.conversation.SendMessage(ctx, message)
		l.usage.Add(reply.Usage)
		l.usage.Elapsed = l.now().Sub(start)
		if errors.Is(ctx.Err(), context.Canceled) && err != nil {
			err = fmt.Errorf("The analysis was cancelled (%w).", err)
		}
		if err != nil {
			return analysis.Reply{}, err
		}
		l.usage.Turns++
		switch {
		case len(reply.ToolCalls) == 0 && reply.Truncated:
			l.usage.LimitReached = analysis.ReplyLimit
			return reply, nil
		case len(reply.ToolCalls) == 0:
			return reply, nil
		case message.IsFinal:
			return analysis.Reply{}, fault.TooLarge.Errorf("The model still called tools at the %s limit. Try again with a higher one; see `parsemend analyze --help`.", l.usage.LimitReached)
		}
		l.promptTokens = reply.ContextTokens
		message = analysis.Message{ToolResults: l.executeToolCalls(ctx, reply.ToolCalls)}
	}
}

// executeToolCalls returns one result per call. A tool's error becomes an error
// result for the model, and does not end the loop.
func (l *toolLoop) executeToolCalls(ctx context.Context, calls []analysis.ToolCall) []analysis.ToolResult {
	results := make([]analysis.ToolResult, len(calls))
	for i, call := range calls {
		var reply string
		err := fmt.Errorf("at most %d calls are run in a turn", analysis.MaxToolCallsPerTurn)
		if i < analysis.MaxToolCallsPerTurn {
			reply, err = l.executeToolCall(ctx, call)
		}
		if err != nil {
			reply = "Error: " + err.Error()
		}
		l.promptTokens += tokens.Estimate(reply)
		results[i] = analysis.ToolResult{ID: call.ID, Text: reply, IsError: err != nil}
	}
	return results
}

func (l *toolLoop) executeToolCall(ctx context.Context, call analysis.ToolCall) (string, error) {
	i := slices.IndexFunc(l.tools, func(t commonport.Tool) bool { return t.Name == call.Tool })
	if i < 0 {
		return "", fmt.Errorf("there is no tool %q", call.Tool)
	}
	l.Progress(call.Tool + " " + bundle.EscapeControlCharacters(text.Clip(string(call.Arguments), 120)))
	reply, err := l.tools[i].Run(ctx, tool.Call{Arguments: call.Arguments, Roots: l.Roots, ReportProgress: func(string) {}})
	if err == nil && !l.Limits.FitsBudget(l.usage, l.promptTokens+tokens.Estimate(reply)) {
		err = errors.New("the result exceeds the remaining token budget")
	}
	return reply, err
}
