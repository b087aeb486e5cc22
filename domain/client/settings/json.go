// Package settings edits JSON and TOML files losslessly: bytes outside the edited
// value are preserved, new text follows the file's formatting, and deleting an
// added value restores the original bytes.
package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/parecode/parecode/domain/common/text"
)

// Path addresses a value by object keys and array indexes, from the root.
type Path []string

// AppendSegment appends to an array when it is the last segment of a Path.
const AppendSegment = "-"

// Join returns a copy of p with segments appended.
func (p Path) Join(segments ...string) Path { return slices.Concat(p, segments) }

func (p Path) String() string { return strings.Join(p, ".") }

// JSON is a JSON object with its comments, line endings and byte order mark. A
// blank file is an object with no members.
type JSON struct {
	body     []byte
	encoding text.Encoding
	root     *hujson.Value // nil while the file is blank
}

// ParseJSON parses content, which may have comments and trailing commas.
func ParseJSON(content []byte) (*JSON, error) {
	body, encoding := text.Decode(content)
	if !bytes.Equal(encoding.Encode(body), content) {
		return nil, errors.New("it is invalid UTF-16") // re-encoding would change its bytes
	}
	if text.ExceedsJSONDepth(body, text.MaxJSONDepth) {
		return nil, fmt.Errorf("it nests more than %d levels deep", text.MaxJSONDepth)
	}
	d := &JSON{encoding: encoding}
	if err := d.setBody(body); err != nil {
		return nil, err
	}
	return d, nil
}

func (d *JSON) setBody(body []byte) error {
	if isBlank(body) {
		d.body = body
		d.root = nil
		return nil
	}
	// hujson requires a newline after a final comment, which editors may omit.
	root, err := hujson.Parse(append(slices.Clip(body), '\n'))
	if err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	if root.Value.Kind() != '{' {
		return errors.New("it is not a JSON object")
	}
	d.body = body
	d.root = &root
	return nil
}

// Bytes returns the document in its original encoding.
func (d *JSON) Bytes() []byte { return d.encoding.Encode(d.body) }

// IsStandard reports whether the file is free of comments and trailing commas.
func (d *JSON) IsStandard() bool { return d.root == nil || d.root.IsStandard() }

// GetText returns the source text at path, or false if there is no value. The root
// of a blank file is its whole content.
func (d *JSON) GetText(path Path) (string, bool) {
	if d.root == nil && len(path) == 0 {
		return string(d.body), true
	}
	v := d.findValue(path)
	if v == nil {
		return "", false
	}
	return string(d.body[v.StartOffset:v.EndOffset]), true
}

// DecodeValue decodes the value at path. It returns false if the value is absent
// or is not a T.
func DecodeValue[T any](d *JSON, path Path) (value T, ok bool) {
	v := d.findValue(path)
	if v == nil {
		return value, false
	}
	minimized := v.Clone()
	minimized.Minimize()
	err := json.Unmarshal(minimized.Pack(), &value)
	return value, err == nil
}

// CountItems counts the members of an object or the elements of an array.
func (d *JSON) CountItems(path Path) int { return len(listItems(d.findValue(path))) }

// IsEmptyContainer reports whether path is an object or array with no items and no
// comments.
func (d *JSON) IsEmptyContainer(path Path) bool {
	v := d.findValue(path)
	if v == nil || !isContainer(v) {
		return len(path) == 0
	}
	return isBlank(d.body[v.StartOffset+1 : v.EndOffset-1])
}

// SetValue sets path to value, which is JSON text, and creates missing parents. It
// fails if an existing parent has the wrong type.
func (d *JSON) SetValue(path Path, value string) error {
	if d.root == nil {
		if err := d.setBody([]byte("{}\n")); err != nil {
			return err
		}
	}
	if old := d.findValue(path); old != nil {
		if current, _ := DecodeValue[json.RawMessage](d, path); bytes.Equal(current, []byte(value)) {
			return nil
		}
		return d.SetText(path, d.detectStyle().formatValue(value, getIndentAt(d.body, old.StartOffset)))
	}
	parentPath := path[:len(path)-1]
	segment := path[len(path)-1]
	kind := hujson.Kind('{')
	name := "an object"
	entry := QuoteString(segment) + ":" + value
	closer := "}"
	if segment == AppendSegment {
		kind = '['
		name = "an array"
		entry = value
		closer = "]"
	}
	parent := d.findValue(parentPath)
	if parent == nil {
		return d.SetValue(parentPath, string(kind)+entry+closer)
	}
	if parent.Value.Kind() != kind {
		return fmt.Errorf("%q is not %s", parentPath.String(), name)
	}
	return d.setBody(d.appendItem(parent, segment, value))
}

// SetText replaces the value at path, which must exist, with sourceText from
// GetText.
func (d *JSON) SetText(path Path, sourceText string) error {
	v := d.findValue(path)
	if v == nil {
		return fmt.Errorf("%q is missing", path.String())
	}
	if isBlank([]byte(sourceText)) {
		if !isBlank(slices.Concat(v.BeforeExtra, v.AfterExtra)) {
			return nil // a comment has been added since
		}
		return d.setBody([]byte(sourceText))
	}
	return d.setBody(replaceRange(d.body, v.StartOffset, v.EndOffset, sourceText))
}

// DeleteValue removes the member or element at path, if it exists.
func (d *JSON) DeleteValue(path Path) error {
	parent := d.findValue(path[:len(path)-1])
	i := findItemIndex(parent, path[len(path)-1])
	if i < 0 {
		return nil
	}
	return d.setBody(d.deleteItem(parent, i))
}

// QuoteString returns s as a JSON string.
func QuoteString(s string) string { return string(hujson.String(s)) }

func (d *JSON) findValue(path Path) *hujson.Value {
	v := d.root
	for _, segment := range path {
		i := findItemIndex(v, segment)
		if i < 0 {
			return nil
		}
		v = listItems(v)[i].value
	}
	return v
}

// item is an object member or an array element. first is the member's name, or the
// element itself.
type item struct{ first, value *hujson.Value }

func listItems(container *hujson.Value) (items []item) {
	if container == nil {
		return nil
	}
	switch c := container.Value.(type) {
	case *hujson.Object:
		for i := range c.Members {
			items = append(items, item{&c.Members[i].Name, &c.Members[i].Value})
		}
	case *hujson.Array:
		for i := range c.Elements {
			items = append(items, item{&c.Elements[i], &c.Elements[i]})
		}
	}
	return items
}

// findItemIndex returns the index of segment in container, or -1. For duplicate
// keys it returns the last, which is the one that clients use.
func findItemIndex(container *hujson.Value, segment string) int {
	for i, it := range slices.Backward(listItems(container)) {
		name := strconv.Itoa(i)
		if it.first != it.value {
			name = it.first.Value.(hujson.Literal).String()
		}
		if name == segment {
			return i
		}
	}
	return -1
}

func isContainer(v *hujson.Value) bool { return v.Value.Kind() == '{' || v.Value.Kind() == '[' }
