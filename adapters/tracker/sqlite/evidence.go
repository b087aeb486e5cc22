package sqlite

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/issue"
)

// maxBytesPerDirection bounds the bytes read from a trace before, and after, the
// reference time.
const maxBytesPerDirection = 4 << 20

// ListEvents implements trackerport.EvidenceReader.
func (t *Tracker) ListEvents(ctx context.Context, target issue.Issue, limit int) ([]event.Event, error) {
	return t.ListEventPage(ctx, target, 0, limit)
}

// ListEventPage implements trackerport.HistoryReader.
func (t *Tracker) ListEventPage(ctx context.Context, target issue.Issue, offset, limit int) ([]event.Event, error) {
	return queryAll(ctx, t, scanJSON[event.Event], `SELECT body FROM records WHERE issue = ? ORDER BY time DESC, id DESC LIMIT ? OFFSET ?`, target.ID, limit, offset)
}

// GetEvent implements trackerport.EvidenceReader.
func (t *Tracker) GetEvent(ctx context.Context, target issue.Issue, selector event.Selector) (event.Event, error) {
	const maxScannedEvents = 2000
	query := `SELECT body FROM records WHERE project = (SELECT project FROM issues WHERE id = ?1) AND uid = ?2 AND +issue = CAST(?1 AS INTEGER)`
	args := []any{target.ID, selector.ID}
	if selector.ID == "" {
		query = `SELECT body FROM (SELECT body FROM records WHERE issue = ? ORDER BY time DESC, id DESC LIMIT ?)
			WHERE body ->> 'environment' LIKE ? LIMIT 1`
		args = []any{target.ID, maxScannedEvents, event.ProductionPrefix + "%"}
	}
	found, err := queryAll(ctx, t, scanJSON[event.Event], query, args...)
	return getFirstResult(found, err, selector.NewNotFoundError(target.ShortID))
}

// GetTrace implements trackerport.EvidenceReader.
func (t *Tracker) GetTrace(ctx context.Context, id string, referenceTime time.Time) (event.Trace, error) {
	var trace event.Trace
	seen := map[[2]string]bool{}
	err := visitNearestRecords(ctx, t, id, spansRecord, referenceTime, event.MaxTraceSpans, func(spans []event.Span, project string, _ int) int {
		for _, s := range spans {
			// A span may have been resent in a different batch.
			if key := [2]string{project, s.ID}; !seen[key] {
				seen[key] = true
				s.Project = project
				trace.Spans = append(trace.Spans, s)
			}
		}
		return len(spans)
	})
	if err != nil {
		return event.Trace{}, err
	}
	err = visitNearestRecords(ctx, t, id, eventRecord, referenceTime, event.MaxTraceErrors, func(e event.Event, project string, number int) int {
		trace.Errors = append(trace.Errors, e.ToTraceError(project, issue.FormatShortID(project, number)))
		return 1
	})
	return trace.SelectNearest(referenceTime), err
}

// ListLogs implements trackerport.EvidenceReader.
func (t *Tracker) ListLogs(ctx context.Context, id string, referenceTime time.Time) ([]event.Log, error) {
	var logs []event.Log
	err := visitNearestRecords(ctx, t, id, logsRecord, referenceTime, event.MaxTraceLogs, func(lines []event.Log, project string, _ int) int {
		for _, l := range lines {
			l.Project = project
			logs = append(logs, l)
		}
		return len(lines)
	})
	return event.SelectNearestLogs(logs, referenceTime), err
}

// visitNearestRecords visits the records of one kind in a trace, backwards and then
// forwards from referenceTime, until it has maxItemCount items in each direction.
// visit receives a record, its project's slug and its issue's number, and returns the
// number of items in the record.
func visitNearestRecords[T any](ctx context.Context, t *Tracker, trace, kind string, referenceTime time.Time, maxItemCount int, visit func(T, string, int) int) error {
	for _, direction := range []string{`time <= ? ORDER BY time DESC`, `time > ? ORDER BY time`} {
		itemCount := 0
		size := 0
		err := t.visitRows(ctx, func(rows *sql.Rows) (bool, error) {
			var body sql.RawBytes
			var project string
			var number int
			var v T
			if err := rows.Scan(&body, &project, &number); err != nil {
				return false, err
			}
			if err := json.Unmarshal(body, &v); err != nil {
				return false, err
			}
			itemCount += visit(v, project, number)
			size += len(body)
			return itemCount < maxItemCount && size < maxBytesPerDirection, nil
		}, `SELECT body, slug, coalesce(number, 0)
			FROM records r CROSS JOIN projects p ON p.id = r.project LEFT JOIN issues i ON i.id = r.issue
			WHERE trace = ? AND kind = ? AND `+direction, trace, kind, referenceTime.UnixNano())
		if err != nil {
			return err
		}
	}
	return nil
}
