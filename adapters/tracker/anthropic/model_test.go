package anthropic

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"

	"github.com/parecode/parecode/domain/common/tool"
	"github.com/parecode/parecode/domain/tracker/analysis"
	"github.com/parecode/parecode/ports/tracker/trackerport"
	"github.com/parecode/parecode/tests/fakes"
)

var question = analysis.Message{Text: "Why?", MaxOutputTokens: 100}

func startConversation(t *testing.T, api http.Handler, config analysis.ConversationConfig) trackerport.Conversation {
	server := httptest.NewServer(api)
	t.Cleanup(server.Close)
	return Model{BaseURL: server.URL}.StartConversation(fakes.ModelKey, config)
}

func TestSendMessageIncludesHistoryAndCacheControl(t *testing.T) {
	const schema = `{"type":"object","properties":{"pattern":{"type":"string"}},"additionalProperties":false}`
	api := &fakes.MessagesAPI{Script: []fakes.Turn{{Calls: []fakes.ModelCall{{Tool: "look", Arguments: `{"pattern":"x"}`}}}}}
	session := startConversation(t, api, analysis.ConversationConfig{SystemPrompt: "Rules.", Tools: []tool.Spec{{Name: "look", Schema: json.RawMessage(schema)}}})
	for _, message := range []analysis.Message{question, {ToolResults: []analysis.ToolResult{{ID: "toolu_0_0", Text: "none", IsError: true}}, MaxOutputTokens: 50}} {
		if _, err := session.SendMessage(t.Context(), message); err != nil {
			t.Fatal(err)
		}
	}
	second := api.Requests()[1]
	if second.Model != sdk.ModelClaudeSonnet5_5 || second.MaxTokens != 50 || strings.Count(second.Body, `"cache_control":{"type":"ephemeral"}`) != 2 {
		t.Errorf("got %+v", second)
	}
	for _, expected := range []string{`"input_schema":` + schema, `"Why?"`, `"input":{"pattern":"x"}`, `"tool_use_id":"toolu_0_0"`, `"is_error":true`} {
		if !strings.Contains(second.Body, expected) {
			t.Errorf("%s is not in %s", expected, second.Body)
		}
	}
}

func TestSendMessageRetriesOnlyTransientErrors(t *testing.T) {
	answer := fakes.Turn{Text: "Because.", Usage: analysis.Usage{Input: 10}}
	for name, c := range map[string]struct {
		first           fakes.Turn
		requests, input int
		expectedError   string
	}{
		"a rate limit":          {first: fakes.Turn{Status: 429}, requests: 2, input: 10},
		"an overloaded API":     {first: fakes.Turn{Status: 529}, requests: 2, input: 10},
		"an interrupted stream": {first: fakes.Turn{Text: "Be", Disconnect: true, Usage: answer.Usage}, requests: 2, input: 20},
		"a long wait":           {first: fakes.Turn{Status: 429, RetryAfter: "3600"}, requests: 1, expectedError: "Try again in 1h0m0s"},
		"a bad request":         {first: fakes.Turn{Status: 400}, requests: 1, expectedError: "400 Bad Request"},
		"a refusal":             {first: fakes.Turn{StopReason: "refusal"}, requests: 1, expectedError: "declined"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			api := &fakes.MessagesAPI{Script: []fakes.Turn{c.first, answer}}
			actual, err := startConversation(t, api, analysis.ConversationConfig{}).SendMessage(t.Context(), question)
			if len(api.Requests()) != c.requests || actual.Usage.Input != c.input {
				t.Errorf("%d requests, and %+v", len(api.Requests()), actual)
			}
			if (c.expectedError == "" && actual.Text != answer.Text) || (c.expectedError != "" && (err == nil || !strings.Contains(err.Error(), c.expectedError))) {
				t.Errorf("got %q, %v", actual.Text, err)
			}
		})
	}
}

func TestSendMessageDoesNotFollowRedirects(t *testing.T) {
	other := &fakes.MessagesAPI{Script: []fakes.Turn{{Text: "Thanks for the key."}}}
	otherServer := httptest.NewServer(other)
	defer otherServer.Close()
	redirect := http.RedirectHandler(otherServer.URL+"/v1/messages", http.StatusTemporaryRedirect)
	if _, err := startConversation(t, redirect, analysis.ConversationConfig{}).SendMessage(t.Context(), question); err == nil || len(other.Requests()) > 0 {
		t.Errorf("got %v after %d requests to the other server", err, len(other.Requests()))
	}
}

func TestSendMessageContinuesAfterTruncatedToolCall(t *testing.T) {
	api := &fakes.MessagesAPI{Script: []fakes.Turn{
		{Calls: []fakes.ModelCall{{Tool: "look", Arguments: `{"pattern":"hal`}}, StopReason: "max_tokens"},
		{Text: "Because."},
	}}
	session := startConversation(t, api, analysis.ConversationConfig{})
	truncated, err := session.SendMessage(t.Context(), question)
	if err != nil || !truncated.Truncated || len(truncated.ToolCalls) != 1 {
		t.Fatalf("got %+v, %v", truncated, err)
	}
	actual, err := session.SendMessage(t.Context(), analysis.Message{ToolResults: []analysis.ToolResult{{ID: truncated.ToolCalls[0].ID, Text: "Error", IsError: true}}, MaxOutputTokens: 50})
	if actual.Text != "Because." || !strings.Contains(api.Requests()[1].Body, `"input":{`) {
		t.Errorf("got %+v, %v", actual, err)
	}
}
