package envelope_test

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/envelope"
	"github.com/parecode/parecode/domain/tracker/event"
)

func readEnvelope(body io.Reader) (event.Batch, error) {
	r, err := envelope.NewReader(body)
	if err != nil {
		return event.Batch{}, err
	}
	return r.ReadBatch()
}

func joinLines(all ...string) string { return strings.Join(all, "\n") }

const (
	envelopeHeader = `{"event_id":"a1"}`
	eventItem      = `{"type":"event"}`
	eventPayload   = `{"message":"boom"}`
)

var framings = map[string]string{
	"no length":                      joinLines(envelopeHeader, eventItem, eventPayload),
	"a last newline":                 joinLines(envelopeHeader, eventItem, eventPayload, ""),
	"a length":                       joinLines(envelopeHeader, `{"type":"event","length":18}`, eventPayload),
	"newlines in length":             joinLines(envelopeHeader, `{"type":"event","length":20}`, "{", `"message":"boom"`, "}", ""),
	"a BOM and CRLF":                 "\uFEFF" + strings.ReplaceAll(joinLines(envelopeHeader, `{"type":"event","length":18}`, eventPayload, "", ""), "\n", "\r\n"),
	"the id in the event":            joinLines("{}", eventItem, `{"event_id":"A1","message":"boom"}`),
	"items to skip":                  joinLines(envelopeHeader, `{"type":"attachment","length":19}`, eventItem, "{}", `{"type":"new"}`, "not JSON", eventItem, eventPayload),
	"a short attachment":             joinLines(envelopeHeader, eventItem, eventPayload, `{"type":"attachment","length":99}`, "a b"),
	"a long attachment":              joinLines(envelopeHeader, eventItem, eventPayload, `{"type":"attachment","length":2}`, "a b"),
	"a long attachment with a space": joinLines(envelopeHeader, eventItem, eventPayload, `{"type":"attachment","length":1}`, "a b"),
	"an empty attachment":            joinLines(envelopeHeader, `{"type":"attachment","length":0}`, "", eventItem, eventPayload),
}

func TestReaderAcceptsEveryFraming(t *testing.T) {
	for name, body := range framings {
		actual, err := readEnvelope(iotest.OneByteReader(strings.NewReader(body)))
		if diff := cmp.Diff(event.Batch{Events: []event.Event{{ID: "a1", Level: "error", Message: "boom"}}}, actual); diff != "" || err != nil {
			t.Error(name, err, diff)
		}
	}
}

func TestReaderExtractsSpansAndLogsFromEveryItemType(t *testing.T) {
	actual, err := readEnvelope(strings.NewReader(joinLines("{}",
		`{"type":"transaction"}`, `{"transaction":"GET /","contexts":{"trace":{"trace_id":"f","span_id":"1"}},"spans":[{"span_id":"2","parent_span_id":"1"}]}`,
		`{"type":"span"}`, `{"items":[{"trace_id":"f","span_id":"3","name":"q","attributes":{"sentry.op":{"value":"db"}}},{"span_id":"lost"}]}`,
		`{"type":"span"}`, `{"trace_id":"f","span_id":"4"}`,
		`{"type":"log"}`, `{"items":[{"trace_id":"f","body":"hi","attributes":{"sentry.trace.parent_span_id":{"value":"3"}}},{"body":"lost"}]}`)))
	expected := event.Batch{
		Spans: []event.Span{
			{TraceID: "f", ID: "1", Name: "GET /"}, {TraceID: "f", ID: "2", ParentID: "1"}, {TraceID: "f", ID: "3", Op: "db", Name: "q"}, {TraceID: "f", ID: "4"},
		},
		Logs: []event.Log{{TraceID: "f", SpanID: "3", Body: "hi"}},
	}
	if diff := cmp.Diff(expected, actual); diff != "" || err != nil {
		t.Error(err, diff)
	}
}

func TestReaderRejectsInvalidEnvelope(t *testing.T) {
	validEnvelope := joinLines(envelopeHeader, eventItem, eventPayload, "")
	filler := fmt.Sprintf(`{"message":%q}`, strings.Repeat("x", envelope.MaxItemBytes-100))
	for _, testCase := range []struct {
		body            string
		itemType        fault.Kind
		expectedMessage string
	}{
		{"", fault.Invalid, "empty"},
		{"hello", fault.Invalid, "not JSON"},
		{"[]", fault.Invalid, "not a JSON object"},
		{`{"dsn":"::"}`, fault.Invalid, "DSN"},
		{validEnvelope + "{}\n{}", fault.Invalid, "no type"},
		{validEnvelope + eventItem, fault.Invalid, "event item is malformed"},
		{validEnvelope + joinLines(eventItem, `{"message":`), fault.Invalid, "event item is malformed"},
		{validEnvelope + joinLines(eventItem, strings.Repeat(`{"a":`, 100_000)), fault.Invalid, "nests deeper"},
		{validEnvelope + joinLines(`{"type":"event","length":-1}`, eventPayload), fault.Invalid, "length"},
		{validEnvelope + joinLines(`{"type":"event","length":99}`, eventPayload), fault.Invalid, "shorter"},
		{validEnvelope + joinLines(`{"type":"event","length":9}`, eventPayload), fault.Invalid, "longer"},
		{validEnvelope + strings.Repeat("\n", 1000), fault.Invalid, "blank lines"},
		{validEnvelope + joinLines(`{"type":"event","length":1e12}`, eventPayload), fault.TooLarge, "1024 KiB"},
		{validEnvelope + joinLines(eventItem, strings.Repeat(" ", envelope.MaxItemBytes+1)), fault.TooLarge, "1024 KiB"},
		{strings.Repeat(" ", envelope.MaxHeaderBytes+1), fault.TooLarge, "64 KiB"},
		{validEnvelope + strings.Repeat(joinLines(`{"type":"log"}`, filler, ""), 17), fault.TooLarge, "16 MiB"},
		{validEnvelope + strings.Repeat(joinLines(eventItem, eventPayload, ""), envelope.MaxEvents), fault.TooLarge, "10 events"},
		{validEnvelope + strings.Repeat(joinLines(`{"type":"x"}`, "", ""), envelope.MaxItems), fault.TooLarge, "1000 items"},
		{validEnvelope + joinLines(`{"type":"log"}`, `{"items":[`+strings.Repeat(`{"trace_id":"f"},`, envelope.MaxSpansAndLogs)+`{"trace_id":"f"}]}`), fault.TooLarge, "10000 spans"},
	} {
		actual, err := readEnvelope(strings.NewReader(testCase.body))
		if !errors.Is(err, testCase.itemType) || !strings.Contains(err.Error(), testCase.expectedMessage) || actual.Events != nil {
			t.Errorf("%.120q: got %d events and %v, expected %s with %q", testCase.body, len(actual.Events), err, testCase.itemType, testCase.expectedMessage)
		}
	}
}

func TestReaderAcceptsSpanItemAboveEventLimit(t *testing.T) {
	span := fmt.Sprintf(`{"trace_id":"f","span_id":"1","name":%q}`, strings.Repeat("x", 5000))
	batch, err := readEnvelope(strings.NewReader(joinLines("{}", `{"type":"span"}`, `{"items":[`+strings.Repeat(span+",", 899)+span+`]}`)))
	if len(batch.Spans) != 900 {
		t.Error(len(batch.Spans), err)
	}
}

func TestReadEventDecodesLegacyBody(t *testing.T) {
	var compressed bytes.Buffer
	writer := zlib.NewWriter(&compressed)
	fmt.Fprint(writer, eventPayload)
	writer.Close()
	for _, body := range [][]byte{compressed.Bytes(), []byte(eventPayload)} {
		batch, err := envelope.ReadEvent(strings.NewReader(base64.StdEncoding.EncodeToString(body)))
		if err != nil || batch.Events[0].Message != "boom" {
			t.Error(batch, err)
		}
	}
}

func TestEstimateClockOffsetIgnoresTransitTime(t *testing.T) {
	now := time.Unix(1e9, 0)
	for age, expected := range map[time.Duration]time.Duration{
		-time.Second: 0, 10 * time.Minute: 0, 3*time.Hour + time.Second: 3 * time.Hour, 4 * time.Hour: 4 * time.Hour, -5 * time.Minute: -5 * time.Minute,
	} {
		if actual := (envelope.Header{SentAt: now.Add(-age)}).EstimateClockOffset(event.Batch{}, now, 3*time.Hour); actual != expected {
			t.Errorf("age %v: got %v, expected %v", age, actual, expected)
		}
	}
	logs := event.Batch{Logs: []event.Log{{Time: now.Add(-3*time.Hour - time.Second)}}}
	if actual := (envelope.Header{}).EstimateClockOffset(logs, now, 3*time.Hour); actual != 3*time.Hour {
		t.Errorf("logs without sent_at: got %v", actual)
	}
}

func FuzzEnvelope(f *testing.F) {
	for _, body := range framings {
		f.Add(body)
	}
	f.Add(joinLines("{}", `{"type":"transaction"}`, `{"contexts":{"trace":{"trace_id":"f","span_id":"1"}},"spans":[{}]}`, `{"type":"log"}`, `{"items":[{}]}`))
	f.Fuzz(func(t *testing.T, body string) {
		batch, err := readEnvelope(strings.NewReader(body))
		if err != nil && !errors.Is(err, fault.Invalid) && !errors.Is(err, fault.TooLarge) {
			t.Fatal("The failure has no kind:", err)
		}
		// The result must not depend on the size of each read.
		bytewiseBatch, bytewiseErr := readEnvelope(iotest.OneByteReader(strings.NewReader(body)))
		if (err == nil) != (bytewiseErr == nil) || !cmp.Equal(batch, bytewiseBatch) {
			t.Error(err, bytewiseErr, cmp.Diff(batch, bytewiseBatch))
		}
	})
}
