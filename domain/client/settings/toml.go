package settings

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/parecode/parecode/domain/common/text"
)

// TOML is a TOML file with its original formatting. Only tables that have a
// [header] can be edited, and path segments must be bare keys.
type TOML struct {
	body     []byte
	encoding text.Encoding
}

// ParseTOML parses content, which must be UTF-8.
func ParseTOML(content []byte) (*TOML, error) {
	body, encoding := text.Decode(content)
	if encoding == text.UTF16LE || encoding == text.UTF16BE {
		return nil, errors.New("it is saved as UTF-16, and TOML must be UTF-8")
	}
	d := &TOML{encoding: encoding}
	if err := d.setBody(body); err != nil {
		return nil, err
	}
	return d, nil
}

func (d *TOML) setBody(body []byte) error {
	err := toml.Unmarshal(body, &struct{}{})
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := syntax.Position()
		return fmt.Errorf("line %d, column %d: %s", line, column, strings.TrimPrefix(err.Error(), "toml: "))
	}
	if err == nil {
		d.body = body
	}
	return err
}

// Bytes returns the document in its original encoding.
func (d *TOML) Bytes() []byte { return d.encoding.Encode(d.body) }

// DecodeTOML decodes the whole document into a T.
func DecodeTOML[T any](d *TOML) (value T, err error) {
	err = toml.Unmarshal(d.body, &value)
	return value, err
}

// GetText returns the source text of table, from its header to its last value.
func (d *TOML) GetText(table Path) (string, bool) {
	t, ok := d.findTable(table)
	return string(d.body[t.Start:t.End]), ok
}

// SetText replaces table, which must exist, with sourceText from GetText.
func (d *TOML) SetText(table Path, sourceText string) error {
	t, ok := d.findTable(table)
	if !ok {
		return fmt.Errorf("[%s] is missing", table)
	}
	return d.setBody(replaceRange(d.body, t.Start, t.End, sourceText))
}

// SetValue sets key in table to value, which is TOML text. A new table is appended
// to the file, after a blank line.
func (d *TOML) SetValue(table Path, key, value string) error {
	entry := key + " = " + value
	lineEnd := detectLineEnding(d.body)
	t, ok := d.findTable(table)
	if old, set := t.entries[key]; set {
		return d.setBody(replaceRange(d.body, old.Start, old.End, entry))
	}
	if ok {
		return d.setBody(replaceRange(d.body, t.End, t.End, lineEnd+entry))
	}
	block := "[" + table.String() + "]" + lineEnd + entry
	if len(d.body) == 0 {
		return d.setBody([]byte(block + lineEnd))
	}
	// Insert before the final newline, so that its presence or absence is preserved.
	offset := len(text.TrimLineEnd(d.body))
	if d.setBody(replaceRange(d.body, offset, offset, lineEnd+lineEnd+block)) != nil {
		return fmt.Errorf("%q is set in a form other than a [%[1]s] table", table.String())
	}
	return nil
}

// DeleteTable removes table and its subtables.
func (d *TOML) DeleteTable(table Path) error {
	body := d.body
	for _, t := range slices.Backward(d.listTables()) {
		if len(t.path) < len(table) || !slices.Equal(t.path[:len(table)], table) {
			continue
		}
		start := len(text.TrimLineEnd(text.TrimLineEnd(body[:t.Start])))
		end := t.End
		if t.Start == 0 {
			end = len(body) - len(bytes.TrimLeft(body[end:], "\r\n"))
		}
		body = replaceRange(body, start, end, "")
	}
	return d.setBody(body)
}

// tableSpan is the byte range of a table, excluding the final newline, and of each
// "key = value" in it.
type tableSpan struct {
	text.Span
	path    Path
	entries map[string]text.Span
}

func (d *TOML) findTable(table Path) (tableSpan, bool) {
	for _, t := range d.listTables() {
		if slices.Equal(t.path, table) {
			return t, true
		}
	}
	return tableSpan{}, false
}

func (d *TOML) listTables() (tables []tableSpan) {
	var parser unstable.Parser
	parser.Reset(d.body)
	for parser.NextExpression() {
		node := parser.Expression()
		var path Path
		var keyOffset int
		for key := node.Key(); key.Next(); {
			path = append(path, string(key.Node().Data))
			keyOffset = int(key.Node().Raw.Offset)
		}
		if node.Kind != unstable.KeyValue {
			lines := text.Span{Start: findLineStart(d.body, keyOffset), End: findLineEnd(d.body, keyOffset)}
			tables = append(tables, tableSpan{lines, path, map[string]text.Span{}})
		} else if len(tables) > 0 {
			entry := text.Span{Start: int(node.Raw.Offset), End: int(node.Raw.Offset + node.Raw.Length)}
			t := &tables[len(tables)-1]
			t.entries[path.String()] = entry
			t.End = findLineEnd(d.body, entry.End)
		}
	}
	return tables
}

// findLineEnd returns the offset of the line terminator at or after offset, or
// len(body).
func findLineEnd(body []byte, offset int) int {
	if i := bytes.IndexAny(body[offset:], "\r\n"); i >= 0 {
		return offset + i
	}
	return len(body)
}
