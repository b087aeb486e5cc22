// Package jsonline decodes one line of a transcript or a ledger. Those run to
// millions of lines, which segmentio/encoding reads several times faster than
// encoding/json.
package jsonline

import (
	"errors"

	"github.com/segmentio/encoding/json"

	"github.com/parecode/parecode/domain/common/text"
)

// ErrMalformed means that a line is not valid JSON, or exceeds the nesting limit.
var ErrMalformed = errors.New("malformed JSON line")

// Decode parses line into target. It returns ErrMalformed, or another error for
// valid JSON that does not match T. Fields decoded before an error remain set. A
// json.RawMessage aliases line.
func Decode[T any](line []byte, target *T) error {
	body, _ := text.Decode(line)
	if text.ExceedsJSONDepth(body, text.MaxJSONDepth) {
		return ErrMalformed
	}
	rest, err := json.Parse(body, target, json.DontCopyRawMessage|json.DontMatchCaseInsensitiveStructFields)
	if (err != nil || len(rest) > 0) && !json.Valid(body) {
		return ErrMalformed
	}
	return err
}
