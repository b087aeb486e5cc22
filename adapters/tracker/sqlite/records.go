package sqlite

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/issue"
)

// The kinds of record.
const (
	eventRecord = "event"
	spansRecord = "spans"
	logsRecord  = "logs"
)

// record is a row of the records table. It is encoded before the write transaction, to
// keep that short.
type record struct {
	kind, uid, trace, body string
	time                   time.Time
	// The values that an event contributes to its issue.
	groupKey, title, culprit, level, release, environment, searchText string
	// userHash is 0 if the event names no user.
	userHash int64
}

func buildRecords(batch event.GroupedBatch, userKey []byte) ([]record, error) {
	spans, err := buildTraceRecords(spansRecord, batch.Spans, func(s event.Span) (string, time.Time) { return s.TraceID, s.Start })
	if err != nil {
		return nil, err
	}
	logs, err := buildTraceRecords(logsRecord, batch.Logs, func(l event.Log) (string, time.Time) { return l.TraceID, l.Time })
	if err != nil {
		return nil, err
	}
	records := slices.Concat(spans, logs)
	for _, grouped := range batch.Events {
		e := grouped.Event
		body, err := encodeJSON(e)
		if err != nil {
			return nil, err
		}
		records = append(records, record{
			kind: eventRecord, uid: e.ID, trace: e.TraceID, body: body, time: e.Time,
			groupKey: grouped.GroupKey, title: e.Title(), culprit: grouped.Culprit, level: text.Clip(e.Level, event.MaxTitleBytes),
			release: text.Clip(e.Release, issue.MaxReleaseBytes), environment: text.Clip(e.Environment, issue.MaxEnvironmentBytes),
			searchText: issue.BuildSearchText(e, grouped.Culprit), userHash: hashUser(userKey, e.User),
		})
	}
	return records, nil
}

// hashUser returns 64 bits of the HMAC of user, or 0 if user is empty.
func hashUser(key []byte, user string) int64 {
	if user == "" {
		return 0
	}
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(user))
	return int64(binary.BigEndian.Uint64(mac.Sum(nil)))
}

// buildTraceRecords returns one record per trace in items, with the time of the
// trace's first item.
func buildTraceRecords[T any](kind string, items []T, getTraceAndTime func(T) (trace string, timestamp time.Time)) ([]record, error) {
	var records []record
	itemsByTrace := map[string][]T{}
	for _, item := range items {
		trace, timestamp := getTraceAndTime(item)
		if itemsByTrace[trace] == nil {
			records = append(records, record{kind: kind, trace: trace, time: timestamp})
		}
		itemsByTrace[trace] = append(itemsByTrace[trace], item)
	}
	for i, r := range records {
		body, err := encodeJSON(itemsByTrace[r.trace])
		if err != nil {
			return nil, err
		}
		digest := sha256.Sum256([]byte(body))
		records[i].body = body
		records[i].uid = hex.EncodeToString(digest[:16])
	}
	return records, nil
}

func encodeJSON(v any) (string, error) {
	var body strings.Builder
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return body.String(), err
}
