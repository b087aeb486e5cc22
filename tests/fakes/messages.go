package fakes

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
)

// MessagesAPI is an http.Handler that mocks Anthropic's streaming Messages API.
// Each request gets the next turn of Script.
type MessagesAPI struct {
	Script []Turn
	// HangEvents, if not nil, receives a value when a request starts to hang and
	// another when the client disconnects.
	HangEvents chan<- struct{}

	mu       sync.Mutex
	requests []MessagesRequest
}

// MessagesRequest is a request that MessagesAPI accepted.
type MessagesRequest struct {
	Model      string
	Stream     bool
	MaxTokens  int                   `json:"max_tokens"`
	ToolChoice struct{ Type string } `json:"tool_choice"`
	Tools      []struct{ Name string }
	Body       string `json:"-"`
}

// Requests returns the accepted requests, oldest first.
func (m *MessagesAPI) Requests() []MessagesRequest {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

type object = map[string]any

func (m *MessagesAPI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	request := MessagesRequest{Body: string(body)}
	switch {
	case r.URL.Path != "/v1/messages":
		writeAPIError(w, http.StatusNotFound)
		return
	case r.Header.Get("Authorization") != "Bearer "+ModelKey && r.Header.Get("X-Api-Key") != ModelKey:
		writeAPIError(w, http.StatusUnauthorized)
		return
	case json.Unmarshal(body, &request) != nil, !request.Stream, request.MaxTokens < 1:
		writeAPIError(w, http.StatusBadRequest)
		return
	}
	m.mu.Lock()
	turnIndex := len(m.requests)
	m.requests = append(m.requests, request)
	m.mu.Unlock()

	switch turn := getTurn(m.Script, turnIndex); {
	case turn.Hang:
		m.notifyHang()
		<-r.Context().Done()
		m.notifyHang()
	case turn.Status != 0:
		w.Header().Set("Retry-After", cmp.Or(turn.RetryAfter, "0"))
		writeAPIError(w, turn.Status)
	default:
		streamTurn(w, request, turn, turnIndex)
	}
}

func (m *MessagesAPI) notifyHang() {
	if m.HangEvents != nil {
		m.HangEvents <- struct{}{}
	}
}

func writeAPIError(w http.ResponseWriter, status int) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"type":"error","error":{"type":"api_error","message":%q}}`, cmp.Or(http.StatusText(status), "Overloaded"))
}

func startEventStream(w http.ResponseWriter) func(event string, data object) {
	w.Header().Set("Content-Type", "text/event-stream")
	return func(event string, data object) {
		data["type"] = event
		encoded, _ := json.Marshal(data)
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event, encoded)
	}
}

func streamTurn(w http.ResponseWriter, request MessagesRequest, turn Turn, turnIndex int) {
	send := startEventStream(w)
	index := 0
	sendBlock := func(start object, deltaType, field, value string) {
		send("content_block_start", object{"index": index, "content_block": start})
		for chunk := range slices.Chunk([]rune(value), 16) {
			send("content_block_delta", object{"index": index, "delta": object{"type": deltaType, field: string(chunk)}})
		}
		send("content_block_stop", object{"index": index})
		index++
	}

	send("message_start", object{"message": object{
		"id": fmt.Sprint("msg_", turnIndex), "type": "message", "role": "assistant", "model": request.Model, "content": []object{},
		"usage": object{
			"input_tokens": turn.Usage.Input, "output_tokens": 0,
			"cache_creation_input_tokens": turn.Usage.CacheWrite, "cache_read_input_tokens": turn.Usage.CacheRead,
		},
	}})
	if turn.Text != "" {
		sendBlock(object{"type": "text", "text": ""}, "text_delta", "text", turn.Text)
	}
	stop := "end_turn"
	for i, call := range turn.Calls {
		if request.ToolChoice.Type != "none" {
			sendBlock(object{"type": "tool_use", "id": formatCallID(turnIndex, i), "name": call.Tool, "input": object{}}, "input_json_delta", "partial_json", call.Arguments)
			stop = "tool_use"
		}
	}
	switch {
	case turn.Disconnect:
	case turn.Overload:
		send("error", object{"error": object{"type": "overloaded_error", "message": "Overloaded"}})
	default:
		send("message_delta", object{"delta": object{"stop_reason": cmp.Or(turn.StopReason, stop)}, "usage": object{"output_tokens": turn.Usage.Output}})
		send("message_stop", object{})
	}
}
