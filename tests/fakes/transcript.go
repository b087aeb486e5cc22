package fakes

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Transcript builds a session in Claude Code's JSONL format.
type Transcript struct {
	Session string
	Time    time.Time
	strings.Builder
	turnCount int
}

// ToolCall is a call, whose Input is JSON, and what it returned.
type ToolCall struct {
	Name, Input, Output string
	Failed              bool
}

// TurnContextTokens is the tokens that the model reads in every turn of a Transcript.
const TurnContextTokens = 10_000

// AddPrompt appends a user message.
func (t *Transcript) AddPrompt(text string) {
	t.writeLine("user", `{"role":"user","content":`+strconv.Quote(text)+`}`, "")
}

// AddTurn appends an assistant message with one line per block, then the tool
// results, and the metadata lines that duplicate parts of both.
func (t *Transcript) AddTurn(calls ...ToolCall) {
	t.turnCount++
	id := fmt.Sprintf("%s_%d", t.Session, t.turnCount)
	writeAssistantLine := func(block string) {
		t.writeLine("assistant", `{"id":"msg_`+id+`","type":"message","role":"assistant","model":"a-model","content":[`+block+
			`],"stop_reason":"tool_use","stop_sequence":null,"usage":{"input_tokens":100,"cache_creation_input_tokens":900,`+
			`"cache_read_input_tokens":9000,"output_tokens":50,"cache_creation":{"ephemeral_5m_input_tokens":900},"service_tier":"standard"}}`, "")
	}
	writeAssistantLine(`{"type":"text","text":"Let me look."}`)
	for i, call := range calls {
		use := fmt.Sprintf(`{"type":"tool_use","id":"toolu_%s_%d","name":%q,"input":%s}`, id, i, call.Name, cmp.Or(call.Input, "{}"))
		writeAssistantLine(use)
		t.writeLine("api-request-blob", `{"role":"assistant","content":[`+use+`]}`, "")
	}
	for i, call := range calls {
		output := strconv.Quote(call.Output)
		result := fmt.Sprintf(`{"tool_use_id":"toolu_%s_%d","type":"tool_result","content":%s,"is_error":%t}`, id, i, output, call.Failed)
		t.writeLine("user", `{"role":"user","content":[`+result+`]}`, `"toolUseResult":{"stdout":`+output+`,"interrupted":false},`)
	}
}

func (t *Transcript) writeLine(kind, message, extraFields string) {
	const uuid = "6f1c2a9e-3b7d-4e58-9a40-c1d2e3f4a5b6"
	fmt.Fprintf(t, `{"parentUuid":%q,"isSidechain":false,"message":%s,"type":%q,"uuid":%[1]q,"timestamp":%[4]q,%s"userType":"external",`+
		`"cwd":"/src/shop","sessionId":%q,"version":"2.1.0","gitBranch":"main"}`+"\n",
		uuid, message, kind, t.Time.UTC().Format(time.RFC3339Nano), extraFields, t.Session)
}
