package fakes

import (
	"fmt"
	"io"
	"net/http"
	"sync"
)

// ResponsesAPI is an http.Handler that mocks OpenAI's streaming Responses API for
// Codex. ModelCall.Arguments is the tool's raw input.
type ResponsesAPI struct {
	Script []Turn

	mu       sync.Mutex
	requests int
	last     string
}

// LastRequestBody returns the body of the last request, which holds the whole conversation.
func (api *ResponsesAPI) LastRequestBody() string {
	api.mu.Lock()
	defer api.mu.Unlock()
	return api.last
}

func (api *ResponsesAPI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != "/responses" {
		writeAPIError(w, http.StatusNotFound)
		return
	}
	body, _ := io.ReadAll(r.Body)
	api.mu.Lock()
	turnIndex := api.requests
	api.requests = turnIndex + 1
	api.last = string(body)
	api.mu.Unlock()

	turn := getTurn(api.Script, turnIndex)
	if turn.Status != 0 {
		writeAPIError(w, turn.Status)
		return
	}
	send := startEventStream(w)
	response := object{"id": fmt.Sprint("resp_", turnIndex)}
	send("response.created", object{"response": response})
	for i, call := range turn.Calls {
		send("response.output_item.done", object{"item": object{"type": "custom_tool_call", "call_id": formatCallID(turnIndex, i), "name": call.Tool, "input": call.Arguments}})
	}
	if turn.Text != "" {
		send("response.output_item.done", object{"item": object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": turn.Text}}}})
	}
	send("response.completed", object{"response": response})
}
