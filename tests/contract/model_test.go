package contract_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/parecode/parecode/adapters/tracker/anthropic"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/tool"
	"github.com/parecode/parecode/domain/tracker/analysis"
	"github.com/parecode/parecode/ports/tracker/trackerport"
	"github.com/parecode/parecode/tests/fakes"
)

func TestModel(t *testing.T) {
	t.Run("fake", func(t *testing.T) {
		runModelContract(t, func(_ *testing.T, script ...fakes.Turn) trackerport.Model { return &fakes.Model{Script: script} })
	})
	t.Run("anthropic", func(t *testing.T) {
		runModelContract(t, func(t *testing.T, script ...fakes.Turn) trackerport.Model {
			server := httptest.NewServer(&fakes.MessagesAPI{Script: script})
			t.Cleanup(server.Close)
			return anthropic.Model{BaseURL: server.URL}
		})
	})
}

func runModelContract(t *testing.T, open func(*testing.T, ...fakes.Turn) trackerport.Model) {
	config := analysis.ConversationConfig{Model: "some-model", SystemPrompt: "Be brief.", Tools: []tool.Spec{{Name: "look", Schema: json.RawMessage(`{"type":"object"}`)}}}
	question := analysis.Message{Text: "Why?", MaxOutputTokens: 100}

	t.Run("calls tools until the final turn", func(t *testing.T) {
		usage := analysis.Usage{Input: 1, CacheWrite: 20, CacheRead: 300, Output: 4000}
		const arguments = `{"pattern":"déjà vu, in several pieces"}`
		conversation := open(t, fakes.Turn{Text: "Looking.", Calls: []fakes.ModelCall{{Tool: "look", Arguments: arguments}}, Usage: usage}).StartConversation(fakes.ModelKey, config)

		actual, err := conversation.SendMessage(t.Context(), question)
		expected := analysis.Reply{
			Model: "some-model", Text: "Looking.", ContextTokens: 4321, Usage: usage,
			ToolCalls: []analysis.ToolCall{{ID: "toolu_0_0", Tool: "look", Arguments: json.RawMessage(arguments)}},
		}
		if diff := cmp.Diff(expected, actual); diff != "" || err != nil {
			t.Fatal(err, diff)
		}
		actual, err = conversation.SendMessage(t.Context(), analysis.Message{ToolResults: []analysis.ToolResult{{ID: "toolu_0_0", Text: "found"}}, IsFinal: true, MaxOutputTokens: 100})
		if err != nil || len(actual.ToolCalls) != 0 || actual.Text != "Looking." {
			t.Errorf("the last reply is %+v, %v", actual, err)
		}
	})

	t.Run("marks a reply that reached max_tokens", func(t *testing.T) {
		actual, err := open(t, fakes.Turn{Text: "Becau", StopReason: "max_tokens"}).StartConversation(fakes.ModelKey, config).SendMessage(t.Context(), question)
		if err != nil || !actual.Truncated {
			t.Errorf("got %+v, %v", actual, err)
		}
	})

	billed := analysis.Usage{Input: 50}
	for name, c := range map[string]struct {
		key      string
		turn     fakes.Turn
		expected error
	}{
		"a refused key":         {"wrong", fakes.Turn{}, fault.Denied},
		"an unknown model":      {fakes.ModelKey, fakes.Turn{Status: http.StatusNotFound}, fault.NotFound},
		"a rate limit":          {fakes.ModelKey, fakes.Turn{Status: http.StatusTooManyRequests}, fault.Unavailable},
		"an overloaded API":     {fakes.ModelKey, fakes.Turn{Status: 529}, fault.Unavailable},
		"an interrupted stream": {fakes.ModelKey, fakes.Turn{Text: "Half", Disconnect: true, Usage: billed}, fault.Unavailable},
		"an error in mid-reply": {fakes.ModelKey, fakes.Turn{Text: "Half", Overload: true, Usage: billed}, fault.Unavailable},
	} {
		t.Run("reports "+name, func(t *testing.T) {
			t.Parallel()
			actual, err := open(t, c.turn).StartConversation(c.key, config).SendMessage(t.Context(), question)
			if !errors.Is(err, c.expected) || actual.Text != "" || actual.Usage.Input < c.turn.Usage.Input {
				t.Errorf("got %+v, %v; expected %v", actual, err, c.expected)
			}
		})
	}

	t.Run("stops when its context ends", func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		if _, err := open(t, fakes.Turn{Hang: true}).StartConversation(fakes.ModelKey, config).SendMessage(ctx, question); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
	})
}
