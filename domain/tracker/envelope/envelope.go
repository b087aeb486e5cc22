// Package envelope parses the framing in which Sentry SDKs send data: a header line,
// then items that each consist of a header line and a payload.
package envelope

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/sizelimit"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/sentryjson"
)

// Limits on one envelope. Unsupported items, such as attachments, are discarded
// without buffering and count only towards MaxItems.
const (
	MaxHeaderBytes   = 64 << 10 // bytes of a header line
	MaxItemBytes     = 1 << 20  // bytes of one event
	MaxSpanItemBytes = 12 << 20 // bytes of one item of spans or logs
	MaxBufferedBytes = 16 << 20 // bytes of all supported items
	MaxItems         = 1000
	MaxEvents        = 10
	MaxSpansAndLogs  = 10_000 // spans and log lines
)

// Header contains the fields used from an envelope's first line.
type Header struct {
	EventID string
	// Key is the public key of the header's DSN. The key in the trace context is ignored,
	// because it belongs to the project that started the trace.
	Key string
	// SentAt is the time of sending by the sender's clock, or zero.
	SentAt time.Time
}

// Reader reads one envelope in bounded memory. It fails with fault.Invalid or
// fault.TooLarge.
type Reader struct {
	// Header is parsed first, so that a request can be rejected before its items are read.
	Header Header

	input         *bufio.Reader
	batch         event.Batch
	bufferedBytes int
	source        *monitoredReader
	// followsDiscardedItem is true if the last item had an unsupported type.
	followsDiscardedItem bool
}

// NewReader reads the header of an envelope.
func NewReader(body io.Reader) (*Reader, error) {
	source := &monitoredReader{reader: body}
	r := &Reader{source: source, input: bufio.NewReader(source)}
	if byteOrderMark, _ := r.input.Peek(3); string(byteOrderMark) == "\uFEFF" {
		_, _ = r.input.Discard(len(byteOrderMark)) // Cannot fail after Peek.
	}
	header, err := r.readHeader("The envelope's header")
	if errors.Is(err, io.EOF) {
		return nil, fault.Invalid.Errorf("The envelope is empty.")
	} else if err != nil {
		return nil, err
	}
	r.Header.EventID = sentryjson.ParseID(header.Get("event_id"))
	r.Header.SentAt = sentryjson.ParseTime(header.Get("sent_at"))
	if raw := header.Get("dsn").Str; raw != "" {
		dsn, err := url.Parse(raw)
		if err != nil {
			return nil, fault.Invalid.Errorf("The DSN in the envelope's header is not a URL.")
		}
		r.Header.Key = dsn.User.Username()
	}
	return r, nil
}

// ReadBatch reads all items. An event may lack its ID and time. Spans and logs without
// a trace ID are dropped, because no query can return them.
func (r *Reader) ReadBatch() (event.Batch, error) {
	for range MaxItems + 1 {
		header, err := r.readHeader("An item's header")
		switch {
		case errors.Is(err, io.EOF):
			return r.batch, nil
		case err != nil && r.followsDiscardedItem && r.bufferedBytes > 0 && !r.source.hasFailed:
			return r.batch, nil // That item's length ended at whitespace inside its payload.
		case err != nil:
			return event.Batch{}, err
		}
		err = r.readItem(header)
		// The rest of the envelope cannot be framed, but the items before it are intact.
		if errors.Is(err, errWrongLength) && getItemLimit(header.Get("type").Str) == 0 && r.bufferedBytes > 0 {
			return r.batch, nil
		} else if err != nil {
			return event.Batch{}, err
		}
	}
	return event.Batch{}, fault.TooLarge.Errorf("The envelope has more than %d items.", MaxItems)
}

// readHeader parses the next non-blank line as a JSON object, or returns io.EOF.
// subject names the header in errors.
func (r *Reader) readHeader(subject string) (gjson.Result, error) {
	const maxBlankLines = 100
	for range maxBlankLines {
		var line bytes.Buffer
		hasNewline, err := r.copyLine(sizelimit.NewWriter(&line, subject, MaxHeaderBytes))
		switch {
		case err != nil:
			return gjson.Result{}, wrapReadError(err)
		case len(bytes.TrimSpace(line.Bytes())) > 0:
			return parseObject(subject, line.String())
		case !hasNewline:
			return gjson.Result{}, io.EOF
		}
	}
	return gjson.Result{}, fault.Invalid.Errorf("%s follows %d blank lines.", subject, maxBlankLines)
}

// copyLine consumes one line and writes it to destination without its newline. It
// reports whether the line ended in a newline.
func (r *Reader) copyLine(destination io.Writer) (hasNewline bool, err error) {
	for {
		chunk, err := r.input.ReadSlice('\n')
		if _, err := destination.Write(bytes.TrimSuffix(chunk, []byte("\n"))); err != nil {
			return false, err
		}
		if errors.Is(err, io.EOF) {
			return false, nil
		} else if !errors.Is(err, bufio.ErrBufferFull) {
			return true, err
		}
	}
}

var errWrongLength = fault.Invalid.Errorf("the length in its header")

// getItemLimit returns the size limit of an item type, or 0 if it is unsupported.
func getItemLimit(itemType string) int {
	switch itemType {
	case "event":
		return MaxItemBytes
	case "transaction", "span", "log":
		return MaxSpanItemBytes
	}
	return 0
}

func (r *Reader) readItem(header gjson.Result) error {
	itemType := header.Get("type").Str
	length := header.Get("length")
	if itemType == "" {
		return fault.Invalid.Errorf("An item's header has no type.")
	}
	var body strings.Builder
	destination := io.Discard
	maxBytes := getItemLimit(itemType)
	isSupported := maxBytes > 0
	if isSupported {
		destination = sizelimit.NewWriter(&body, "The "+itemType+" item", maxBytes)
	}
	r.followsDiscardedItem = !isSupported
	var err error
	switch {
	case length.Type == gjson.Null:
		_, err = r.copyLine(destination)
	case length.Type != gjson.Number || length.Int() < 0:
		err = fmt.Errorf("An item has no number of bytes as %w.", errWrongLength)
	case isSupported && length.Int() > int64(maxBytes):
		err = sizelimit.NewError("The "+itemType+" item", maxBytes)
	default:
		err = r.copyPayload(destination, length.Int())
	}
	if err != nil {
		return wrapReadError(err)
	}
	if !isSupported {
		return nil
	}
	return r.addItem(itemType, body.String())
}

// copyPayload copies length bytes to destination. They must be followed by whitespace
// or EOF.
func (r *Reader) copyPayload(destination io.Writer, length int64) error {
	if _, err := io.CopyN(destination, r.input, length); errors.Is(err, io.EOF) {
		return fmt.Errorf("An item is shorter than %w.", errWrongLength)
	} else if err != nil {
		return err
	}
	next, err := r.input.Peek(1)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if len(bytes.TrimSpace(next)) > 0 {
		return fmt.Errorf("An item is longer than %w.", errWrongLength)
	}
	return nil
}

func (r *Reader) addItem(itemType, raw string) error {
	r.bufferedBytes += len(raw)
	if r.bufferedBytes > MaxBufferedBytes {
		return sizelimit.NewError("The envelope's content, excluding attachments,", MaxBufferedBytes)
	}
	payload, err := parseObject("The "+itemType+" item", raw)
	if err != nil {
		return err
	}
	batch := &r.batch
	switch {
	case itemType == "transaction" || (itemType == "event" && payload.Get("type").Str == "transaction"):
		root := sentryjson.ParseTransaction(payload)
		r.addSpan(root, "")
		for _, span := range payload.Get("spans").ForEach {
			r.addSpan(sentryjson.ParseSpan(span), root.TraceID)
		}
	case itemType == "event":
		e := sentryjson.ParseEvent(payload)
		if len(batch.Events) == 0 {
			e.ID = cmp.Or(e.ID, r.Header.EventID)
		}
		batch.Events = append(batch.Events, e)
	case itemType == "span" && !payload.Get("items").Exists():
		r.addSpan(sentryjson.ParseSpan(payload), "")
	case itemType == "span":
		for _, span := range payload.Get("items").ForEach {
			r.addSpan(sentryjson.ParseSpan(span), "")
		}
	default:
		for _, line := range payload.Get("items").ForEach {
			if l := sentryjson.ParseLog(line); l.TraceID != "" {
				batch.Logs = append(batch.Logs, l)
			}
		}
	}
	if len(batch.Events) > MaxEvents || len(batch.Spans)+len(batch.Logs) > MaxSpansAndLogs {
		return fault.TooLarge.Errorf("The envelope has more than %d events, or %d spans and log lines.", MaxEvents, MaxSpansAndLogs)
	}
	return nil
}

func (r *Reader) addSpan(s event.Span, defaultTraceID string) {
	s.TraceID = cmp.Or(s.TraceID, defaultTraceID)
	if s.TraceID != "" && s.ID != "" {
		r.batch.Spans = append(r.batch.Spans, s)
	}
}

func parseObject(subject, raw string) (gjson.Result, error) {
	payload, err := sentryjson.Parse(raw)
	if err != nil {
		return payload, fault.Invalid.Errorf("%s is malformed: %w.", subject, err)
	}
	if !payload.IsObject() {
		return payload, fault.Invalid.Errorf("%s is not a JSON object.", subject)
	}
	return payload, nil
}

func wrapReadError(err error) error {
	if _, hasKind := errors.AsType[fault.Kind](err); hasKind {
		return err
	}
	return fault.Invalid.Errorf("The body cannot be read: %w.", err)
}
