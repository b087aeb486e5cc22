// Package analysis defines the root cause analysis of an issue by a model: the
// prompts, the conversation's messages, its limits, and the parsing of the answer.
package analysis

import (
	"encoding/json"

	"github.com/parecode/parecode/domain/common/tool"
)

// Request asks for the root cause of an issue.
type Request struct {
	Issue string
	// Model is a model ID or family name. Empty selects the default model.
	Model    string
	SkipPlan bool
	Limits   Limits
	// Roots and Progress are as in tool.Call.
	Roots    []string
	Progress func(message string)
}

// ConversationConfig holds the parameters that are constant during a conversation.
type ConversationConfig struct {
	Model        string
	SystemPrompt string
	Tools        []tool.Spec
}

// Message is a user turn: a result for every tool call of the previous reply,
// followed by optional text.
type Message struct {
	ToolResults []ToolResult
	Text        string
	// IsFinal disables tool calls in the reply.
	IsFinal bool
	// MaxOutputTokens is the maximum length of the reply.
	MaxOutputTokens int
}

// Reply is the model's turn.
type Reply struct {
	// Model is the id of the model that answered.
	Model     string
	Text      string
	ToolCalls []ToolCall
	// Truncated reports that the reply reached MaxOutputTokens or the context
	// window.
	Truncated bool
	// ContextTokens is the size of the conversation, including this reply.
	ContextTokens int
	// Usage includes the tokens of failed attempts.
	Usage Usage
}

// ToolCall is a tool invocation requested by the model.
type ToolCall struct {
	ID, Tool  string
	Arguments json.RawMessage
}

// ToolResult is the output of the ToolCall with the same ID.
type ToolResult struct {
	ID, Text string
	IsError  bool
}
