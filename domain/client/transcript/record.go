package transcript

import (
	"bytes"
	"encoding/json"

	"github.com/parecode/parecode/domain/client/jsonline"
)

// record is the fields of one transcript line that the scan uses.
type record struct {
	Type      string `json:"type"`
	Session   string `json:"sessionId"`
	Timestamp string `json:"timestamp"`
	Message   struct {
		ID    string      `json:"id"`
		Usage tokenCounts `json:"usage"`
		// Content is a string, or a list of blocks.
		Content json.RawMessage `json:"content"`
	} `json:"message"`
}

type tokenCounts struct {
	Input      uint32 `json:"input_tokens"`
	CacheWrite uint32 `json:"cache_creation_input_tokens"`
	CacheRead  uint32 `json:"cache_read_input_tokens"`
	Output     uint32 `json:"output_tokens"`
}

// sumContextTokens returns the input tokens of a message, cached or not.
func (c tokenCounts) sumContextTokens() int {
	return int(c.Input) + int(c.CacheWrite) + int(c.CacheRead)
}

// contentBlock is text, a tool call or a call's result.
type contentBlock struct {
	Type string `json:"type"`
	// ID, Name and Input are set for type "tool_use".
	ID    string          `json:"id"`
	Name  string          `json:"name"`
	Input json.RawMessage `json:"input"`
	// CallID, Output and Failed are set for type "tool_result".
	CallID string          `json:"tool_use_id"`
	Output json.RawMessage `json:"content"`
	Failed bool            `json:"is_error"`
}

// decodeBlocks returns one text block if the content is not an array.
func (entry *record) decodeBlocks() (blocks []contentBlock, err error) {
	if !bytes.HasPrefix(entry.Message.Content, []byte("[")) {
		return []contentBlock{{Type: "text"}}, nil
	}
	// The decoder would otherwise allocate a capacity of 10.
	blocks = make([]contentBlock, 0, 1)
	err = jsonline.Decode(entry.Message.Content, &blocks)
	return blocks, err
}
