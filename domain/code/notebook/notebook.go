// Package notebook presents a Jupyter notebook as the text of its cells, and
// maps edits of that text back to the notebook's JSON.
package notebook

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"path"
	"strings"

	"github.com/parecode/parecode/domain/common/text"
)

// HasExtension reports whether the file name has a notebook's extension.
func HasExtension(name string) bool { return strings.EqualFold(path.Ext(name), ".ipynb") }

// Notebook is a parsed notebook in format version 4.
type Notebook struct {
	// Source is the source of every cell in order, each followed by one newline.
	Source []byte
	Cells  []Cell

	raw []byte
}

// Cell is one cell of a Notebook.
type Cell struct {
	// Type is "code", "markdown" or "raw".
	Type string
	// Span is the cell's range in Notebook.Source, without the newline after it.
	text.Span

	jsonSpan text.Span // of the value of "source"
	// jsonStrings maps each string of that value to its original JSON text.
	jsonStrings map[string][]byte
	// jsonSeparator is the text between two of those strings, or nil.
	jsonSeparator []byte
}

// Parse parses raw, which is UTF-8 without a byte order mark and which the
// result aliases. It reports false if raw is not a notebook.
func Parse(raw []byte) (*Notebook, bool) {
	n := &Notebook{raw: raw}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(raw))
	hasCells := false
	isValid := readObject(decoder, func(key string) bool {
		if key != "cells" {
			return decoder.SkipValue() == nil
		}
		hasCells = true
		return readArray(decoder, func() bool { return n.readCell(decoder) })
	})
	if !isValid || !hasCells {
		return nil, false
	}
	return n, true
}

// ExtractSource returns the source of the cells if body, the text of the file
// name, is a notebook, and otherwise body.
func ExtractSource(name string, body []byte) []byte {
	if !HasExtension(name) {
		return body
	}
	if n, ok := Parse(body); ok {
		return n.Source
	}
	return body
}

func (n *Notebook) readCell(decoder *jsontext.Decoder) bool {
	cell := Cell{Start: len(n.Source), jsonStrings: map[string][]byte{}}
	previousEnd := 0
	readString := func() bool {
		var line string
		value, err := decoder.ReadValue()
		if err != nil || json.Unmarshal(value, &line) != nil {
			return false
		}
		end := int(decoder.InputOffset())
		cell.jsonStrings[line] = n.raw[end-len(value) : end]
		if previousEnd > 0 {
			cell.jsonSeparator = n.raw[previousEnd : end-len(value)]
		}
		previousEnd = end
		n.Source = append(n.Source, line...)
		return true
	}
	isValid := readObject(decoder, func(key string) bool {
		switch key {
		case "cell_type":
			return json.UnmarshalDecode(decoder, &cell.Type) == nil
		case "source":
			cell.jsonSpan.Start = len(n.raw) - len(bytes.TrimLeft(n.raw[decoder.InputOffset():], ": \t\r\n"))
			isRead := false
			if decoder.PeekKind() == '[' {
				isRead = readArray(decoder, readString)
			} else {
				isRead = readString()
			}
			cell.jsonSpan.End = int(decoder.InputOffset())
			return isRead
		default:
			return decoder.SkipValue() == nil
		}
	})
	cell.End = len(n.Source)
	n.Source = append(n.Source, '\n')
	n.Cells = append(n.Cells, cell)
	return isValid && cell.jsonSpan.End > 0
}

// readObject consumes an object, calling readValue after each key.
func readObject(decoder *jsontext.Decoder, readValue func(key string) bool) bool {
	return readContainer(decoder, '{', '}', func() bool {
		key, err := decoder.ReadToken()
		return err == nil && readValue(key.String())
	})
}

func readArray(decoder *jsontext.Decoder, readItem func() bool) bool {
	return readContainer(decoder, '[', ']', readItem)
}

func readContainer(decoder *jsontext.Decoder, opener, closer jsontext.Kind, readItem func() bool) bool {
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != opener {
		return false
	}
	for decoder.PeekKind() != closer {
		if !readItem() {
			return false
		}
	}
	_, err := decoder.ReadToken()
	return err == nil
}
