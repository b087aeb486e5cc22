package sqlite

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/issue"
)

// GetIssue implements trackerport.IssueReader.
func (t *Tracker) GetIssue(ctx context.Context, ref string) (issue.Issue, error) {
	where := `WHERE i.id = ?`
	args := []any{ref}
	eventID, isEventID := event.ParseID(ref)
	if isEventID {
		where = `WHERE i.id IN (SELECT issue FROM records WHERE project IN (SELECT id FROM projects) AND uid = ?)`
		args = []any{eventID}
	} else if slug, number, ok := issue.ParseShortID(ref); ok {
		where = `WHERE p.slug = ? AND number = ?`
		args = []any{slug, number}
	}
	found, err := queryAll(ctx, t, scanIssue, fmt.Sprintf(`SELECT `+issueColumns, "i")+` FROM issues i JOIN projects p ON p.id = i.project `+where, args...)
	if isEventID && len(found) > 0 {
		found[0].EventID = eventID
	}
	return getFirstResult(found, err, issue.NewIssueNotFoundError(ref))
}

func scanIssue(rows *sql.Rows) (i issue.Issue, err error) {
	var number int
	var first, last int64
	err = rows.Scan(&i.ID, &i.Project, &number, &i.Title, &i.Culprit, &i.Level, &i.Status, &i.Count, &i.UserCount, &first, &last, &i.FirstRelease, &i.LastRelease, &i.Regressed)
	i.ShortID = issue.FormatShortID(i.Project, number)
	i.FirstSeen = time.Unix(0, first).UTC()
	i.LastSeen = time.Unix(0, last).UTC()
	return i, err
}

// SetStatus implements trackerport.StatusWriter.
func (t *Tracker) SetStatus(ctx context.Context, target issue.Issue, status issue.Status, now time.Time) error {
	found, err := t.execUpdate(ctx, `UPDATE issues SET status = ?2, regressed_at = NULL,
		status_time = iif(status = ?2 AND status_time IS NOT NULL, status_time, ?3),
		known_release_count = CASE
			WHEN ?2 != 'resolved' OR NOT EXISTS (SELECT 1 FROM fix_runs WHERE issue = ?1 AND id > failed_fix_run AND brief ->> 'files' > 0) THEN 0
			WHEN known_release_count > 0 THEN known_release_count
			ELSE (SELECT coalesce(max(position), 0) FROM project_releases WHERE project = issues.project) END
		WHERE id = ?1`, target.ID, status, now.UnixNano())
	if err == nil && !found {
		return issue.NewIssueNotFoundError(target.ShortID)
	}
	return err
}

// CountEventsByHour implements trackerport.HistoryReader.
func (t *Tracker) CountEventsByHour(ctx context.Context, target issue.Issue, until time.Time, hourCount int) ([]int, error) {
	counts := make([]int, hourCount)
	err := t.visitRows(ctx, func(rows *sql.Rows) (bool, error) {
		var index, count int
		err := rows.Scan(&index, &count)
		counts[index] += count
		return true, err
	}, `SELECT hour - ?2, count FROM hourly_counts WHERE issue = ?1 AND hour BETWEEN ?2 AND ?3 AND (?4 = '' OR environment = ?4)`,
		target.ID, toUnixHour(until)-int64(hourCount)+1, toUnixHour(until), target.Environment)
	return counts, err
}

func toUnixHour(t time.Time) int64 { return t.Unix() / 3600 }

// PublishFixRun implements trackerport.FixRunPublisher.
func (t *Tracker) PublishFixRun(ctx context.Context, target issue.Issue, run issue.FixRun) (issue.PublishResult, error) {
	target, err := t.GetIssue(ctx, target.ID)
	if err != nil {
		return issue.PublishResult{}, err
	}
	run.Issue = target.ShortID
	summary, summaryErr := encodeJSON(run.Summarize())
	body, bodyErr := encodeJSON(run)
	if err := errors.Join(summaryErr, bodyErr); err != nil {
		return issue.PublishResult{}, err
	}
	added, err := t.execUpdate(ctx, `INSERT INTO fix_runs (issue, uid, brief, body) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING`, target.ID, run.ID, summary, body)
	return issue.PublishResult{AlreadyPublished: err == nil && !added}, err
}

// selectIssueID is a subquery for the ID of the issue with a given project slug and
// number.
const selectIssueID = `(SELECT i.id FROM issues i JOIN projects p ON p.id = i.project WHERE slug = ? AND number = ?)`

// ListFixRuns implements trackerport.HistoryReader.
func (t *Tracker) ListFixRuns(ctx context.Context, shortID string, limit int) ([]issue.FixRunSummary, error) {
	if shortID == "" {
		return queryAll(ctx, t, scanJSON[issue.FixRunSummary], `SELECT brief FROM fix_runs ORDER BY id DESC LIMIT ?`, limit)
	}
	slug, number, _ := issue.ParseShortID(shortID)
	return queryAll(ctx, t, scanJSON[issue.FixRunSummary], `SELECT brief FROM fix_runs WHERE issue = `+selectIssueID+` ORDER BY id DESC LIMIT ?`, slug, number, limit)
}

// ListIssueFixRuns implements trackerport.EvidenceReader.
func (t *Tracker) ListIssueFixRuns(ctx context.Context, target issue.Issue, limit int) ([]issue.FixRunSummary, error) {
	return t.ListFixRuns(ctx, target.ShortID, limit)
}

// GetFixRun implements trackerport.HistoryReader.
func (t *Tracker) GetFixRun(ctx context.Context, shortID, id string) (issue.FixRun, error) {
	slug, number, _ := issue.ParseShortID(shortID)
	found, err := queryAll(ctx, t, scanJSON[issue.FixRun], `SELECT body FROM fix_runs WHERE issue = `+selectIssueID+` AND uid = ?`, slug, number, id)
	return getFirstResult(found, err, issue.NewFixRunNotFoundError(shortID, id))
}

func scanJSON[T any](rows *sql.Rows) (v T, err error) {
	var body sql.RawBytes
	if err = rows.Scan(&body); err == nil {
		err = json.Unmarshal(body, &v)
	}
	return v, err
}
