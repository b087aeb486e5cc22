// Package anthropic implements trackerport.Model with Anthropic's Messages API.
package anthropic

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"
	"github.com/cenkalti/backoff/v5"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/analysis"
	"github.com/parecode/parecode/ports/tracker/trackerport"
)

var modelAliases = map[string]sdk.Model{
	"":       sdk.ModelClaudeSonnet5_5,
	"haiku":  sdk.ModelClaudeHaiku5_5,
	"sonnet": sdk.ModelClaudeSonnet5_5,
	"opus":   sdk.ModelClaudeOpus5_5,
}

// Model is a trackerport.Model.
type Model struct {
	// BaseURL overrides the API's URL if it is not empty.
	BaseURL string
}

// StartConversation implements trackerport.Model.
func (m Model) StartConversation(apiKey string, config analysis.ConversationConfig) trackerport.Conversation {
	options := []option.RequestOption{
		option.WithoutEnvironmentDefaults(),
		option.WithoutOpenTelemetry(),
		option.WithAPIKey(apiKey),
		// SendMessage does the retries, because the SDK does not retry an interrupted
		// stream.
		option.WithMaxRetries(0),
		// A redirect would carry the source, and maybe the key, to another server.
		option.WithHTTPClient(&http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}),
	}
	if m.BaseURL != "" {
		options = append(options, option.WithBaseURL(m.BaseURL))
	}
	cache := sdk.NewCacheControlEphemeralParam()
	params := sdk.MessageNewParams{
		Model: cmp.Or(modelAliases[strings.ToLower(config.Model)], config.Model),
		// The system prompt's cache breakpoint is shared by all analyses. The
		// top-level one advances with the conversation.
		System:       []sdk.TextBlockParam{{Text: config.SystemPrompt, CacheControl: cache}},
		CacheControl: cache,
	}
	for _, spec := range config.Tools {
		params.Tools = append(params.Tools, sdk.ToolUnionParam{OfTool: &sdk.ToolParam{
			Name:        spec.Name,
			Description: sdk.String(spec.Description),
			InputSchema: param.Override[sdk.ToolInputSchemaParam](spec.Schema),
		}})
	}
	return &conversation{messages: sdk.NewClient(options...).Messages, params: params}
}

type conversation struct {
	messages sdk.MessageService
	params   sdk.MessageNewParams
}

func (c *conversation) SendMessage(ctx context.Context, userMessage analysis.Message) (analysis.Reply, error) {
	c.appendUserMessage(userMessage)
	var reply analysis.Reply
	message, err := backoff.Retry(ctx, func() (sdk.Message, error) {
		message, err := c.streamResponse(ctx)
		reply.Usage.Add(convertUsage(message))
		return message, classifyRetry(err)
	}, backoff.WithMaxTries(maxAttempts))
	switch {
	case err == nil:
		return c.parseResponse(message, reply)
	case ctx.Err() != nil:
		return reply, context.Cause(ctx)
	}
	return reply, translateError(err, c.params.Model)
}

func (c *conversation) appendUserMessage(message analysis.Message) {
	var blocks []sdk.ContentBlockParamUnion
	for _, result := range message.ToolResults {
		blocks = append(blocks, sdk.NewToolResultBlock(result.ID, result.Text, result.IsError))
	}
	if message.Text != "" {
		blocks = append(blocks, sdk.NewTextBlock(message.Text))
	}
	c.params.Messages = append(c.params.Messages, sdk.NewUserMessage(blocks...))
	c.params.MaxTokens = int64(message.MaxOutputTokens)
	if message.IsFinal {
		c.params.ToolChoice.OfNone = new(sdk.NewToolChoiceNoneParam())
	}
}

// streamResponse returns the partial message even on error, because its tokens are
// billed.
func (c *conversation) streamResponse(ctx context.Context) (sdk.Message, error) {
	stream := c.messages.NewStreaming(ctx, c.params)
	defer stream.Close()
	var message sdk.Message
	for stream.Next() {
		event := stream.Current()
		if err := message.Accumulate(event); err != nil || event.Type == "message_stop" {
			return message, err
		}
	}
	return message, cmp.Or(stream.Err(), errIncompleteStream)
}

func (c *conversation) parseResponse(message sdk.Message, reply analysis.Reply) (analysis.Reply, error) {
	if message.StopReason == sdk.StopReasonRefusal {
		return reply, fault.Denied.Errorf("%s declined to answer. Try another model.", message.Model)
	}
	// Append the whole message: the API requires thinking blocks to be sent back
	// unmodified.
	c.params.Messages = append(c.params.Messages, message.ToParam())
	reply.Model = cmp.Or(message.Model, c.params.Model)
	reply.ContextTokens = convertUsage(message).CountTokens()
	reply.Truncated = message.StopReason == sdk.StopReasonMaxTokens || message.StopReason == sdk.StopReasonModelContextWindowExceeded
	for _, block := range message.Content {
		switch block.Type {
		case "text":
			reply.Text += block.Text
		case "tool_use":
			reply.ToolCalls = append(reply.ToolCalls, analysis.ToolCall{ID: block.ID, Tool: block.Name, Arguments: block.Input})
		}
	}
	return reply, nil
}

func convertUsage(message sdk.Message) analysis.Usage {
	return analysis.Usage{
		Input:      int(message.Usage.InputTokens),
		CacheWrite: int(message.Usage.CacheCreationInputTokens),
		CacheRead:  int(message.Usage.CacheReadInputTokens),
		Output:     int(message.Usage.OutputTokens),
	}
}
