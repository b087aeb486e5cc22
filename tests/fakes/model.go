package fakes

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/analysis"
	"github.com/parecode/parecode/ports/tracker/trackerport"
)

// ModelKey is the only key that Model and MessagesAPI accept.
const ModelKey = "made-up-key"

// Turn is one step of a scripted model. The last step of a script repeats.
type Turn struct {
	Text string
	// Calls are dropped if the request forbids them.
	Calls []ModelCall
	Usage analysis.Usage
	// StopReason overrides the reason for stopping, such as "max_tokens".
	StopReason string

	// Status fails the request, and RetryAfter is then sent as that header.
	Status     int
	RetryAfter string
	// Disconnect ends the stream early, and Overload ends it with an error event.
	Disconnect, Overload bool
	// Hang blocks until the request's context is cancelled.
	Hang bool
}

// ModelCall is a tool's name and its arguments, in JSON.
type ModelCall struct{ Tool, Arguments string }

func getTurn(script []Turn, turnIndex int) Turn { return script[min(turnIndex, len(script)-1)] }

func formatCallID(turn, call int) string { return fmt.Sprintf("toolu_%d_%d", turn, call) }

// Model is a trackerport.Model that plays a script, without retries.
type Model struct {
	Script []Turn
	// Config and Messages record the arguments that the model received.
	Config   analysis.ConversationConfig
	Messages []analysis.Message
	key      string
}

// StartConversation implements trackerport.Model.
func (m *Model) StartConversation(key string, config analysis.ConversationConfig) trackerport.Conversation {
	m.key = key
	m.Config = config
	return m
}

// SendMessage implements trackerport.Conversation.
func (m *Model) SendMessage(ctx context.Context, message analysis.Message) (analysis.Reply, error) {
	turnIndex := len(m.Messages)
	m.Messages = append(m.Messages, message)
	turn := getTurn(m.Script, turnIndex)
	switch {
	case m.key != ModelKey:
		return analysis.Reply{}, fault.Denied.Errorf("The key was refused.")
	case turn.Hang:
		<-ctx.Done()
		return analysis.Reply{}, context.Cause(ctx)
	case turn.Status == http.StatusNotFound:
		return analysis.Reply{}, fault.NotFound.Errorf("There is no such model.")
	case turn.Status != 0, turn.Disconnect, turn.Overload:
		return analysis.Reply{Usage: turn.Usage}, fault.Unavailable.Errorf("The provider is failing.")
	}
	reply := analysis.Reply{Model: m.Config.Model, Text: turn.Text, Truncated: turn.StopReason == "max_tokens", ContextTokens: turn.Usage.CountTokens(), Usage: turn.Usage}
	for i, call := range turn.Calls {
		if !message.IsFinal {
			reply.ToolCalls = append(reply.ToolCalls, analysis.ToolCall{ID: formatCallID(turnIndex, i), Tool: call.Tool, Arguments: json.RawMessage(call.Arguments)})
		}
	}
	return reply, nil
}
