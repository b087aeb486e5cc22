package sqlite

import (
	"database/sql"
	"errors"
	"time"

	"github.com/parecode/parecode/domain/tracker/issue"
)

// The statements that maintain an issue's totals.
const (
	issueStateColumns = `id, status, last_release, coalesce(status_time, 0), known_release_count`
	findIssueSQL      = `SELECT ` + issueStateColumns + ` FROM issues WHERE project = ? AND group_key = ?`
	insertIssueSQL    = `INSERT INTO issues (project, number, group_key, status, count, size, first_seen, last_seen, level, culprit, title, search)
		SELECT ?1, max(max_deleted_number, (SELECT coalesce(max(number), 0) FROM issues WHERE project = ?1)) + 1, ?2, ?3, 0, 0, ?4, ?4, '', '', '', ''
		FROM projects WHERE id = ?1 RETURNING ` + issueStateColumns
	updateIssueSQL = `UPDATE issues SET count = count + ?2, user_count = user_count + ?3, size = size + ?4, first_seen = min(first_seen, ?5),
		first_release = iif(?6 != '' AND (?7 < first_seen OR last_release = ''), ?6, first_release),
		last_release = iif(?8 != '' AND (?9 >= last_seen OR last_release = ''), ?8, last_release),
		last_seen = max(last_seen, ?10), level = iif(?10 < last_seen, level, ?11), culprit = iif(?10 < last_seen, culprit, ?12),
		title = iif(?10 < last_seen, title, ?13), search = iif(?10 < last_seen, search, ?14)
		WHERE id = ?1`
	reopenIssueSQL = `UPDATE issues SET status = 'unresolved', regressed_at = ?2, known_release_count = 0,
		failed_fix_run = (SELECT coalesce(max(id), 0) FROM fix_runs WHERE issue = ?1) WHERE id = ?1`

	updateHourSQL        = `UPDATE hourly_counts SET count = count + ?4 WHERE issue = ?1 AND hour = ?2 AND environment = ?3`
	insertHourSQL        = `INSERT INTO hourly_counts (issue, hour, environment, count) VALUES (?, ?, ?, ?)`
	updateEnvironmentSQL = `UPDATE issue_environments SET count = count + ?3, user_count = user_count + ?4,
		first_seen = min(first_seen, ?5), last_seen = max(last_seen, ?6) WHERE issue = ?1 AND environment = ?2`
	insertEnvironmentSQL = `INSERT INTO issue_environments (issue, environment, count, user_count, first_seen, last_seen) VALUES (?, ?, ?, ?, ?, ?)`

	findUserSQL   = `SELECT count(*), count(*) FILTER (WHERE environment = ?3) FROM issue_users WHERE issue = ?1 AND user = ?2`
	insertUserSQL = `INSERT INTO issue_users (issue, user, environment) VALUES (?, ?, ?)`

	insertIssueReleaseSQL   = `INSERT INTO issue_releases (issue, release) VALUES (?, ?) ON CONFLICT DO NOTHING`
	insertProjectReleaseSQL = `INSERT INTO project_releases (project, release, first_seen, position)
		VALUES (?1, ?2, ?3, (SELECT coalesce(max(position), 0) + 1 FROM project_releases WHERE project = ?1))
		ON CONFLICT DO UPDATE SET first_seen = ?3 WHERE ?3 < first_seen`
	findReleaseSQL = `SELECT coalesce((SELECT position FROM project_releases WHERE project = ?1 AND release = ?2), 0),
		(SELECT coalesce(max(position), 0) FROM project_releases WHERE project = ?1)`
)

// eventTotals is a transaction's contribution to an issue, or to one of its environments.
type eventTotals struct {
	count, userCount    int
	firstSeen, lastSeen int64
}

func (t *eventTotals) addEvent(timestamp int64) {
	if t.count == 0 {
		t.firstSeen = timestamp
		t.lastSeen = timestamp
	}
	t.count++
	t.firstSeen = min(t.firstSeen, timestamp)
	t.lastSeen = max(t.lastSeen, timestamp)
}

// issueDelta accumulates a transaction's changes to one issue. A burst has many events
// in few issues, so each issue row is updated once.
type issueDelta struct {
	eventTotals
	id         int64
	project    string
	status     issue.Status
	resolution issue.Resolution
	isNew      bool
	// storedRelease is a release that issue_releases has for this issue.
	storedRelease string
	// regression is the event that reopens the issue, or nil.
	regression, newest        *record
	firstRelease, lastRelease timedRelease
	environments              map[string]*eventTotals
	countsByHour              map[hourKey]int
	addedBytes                int
}

type hourKey struct {
	hour        int64
	environment string
}

// timedRelease is the release of an event and the event's time.
type timedRelease struct {
	version string
	time    int64
}

func (w *writeTransaction) getIssueDelta(project string, r record) (*issueDelta, error) {
	key := [2]string{project, r.groupKey}
	if delta := w.deltasByKey[key]; delta != nil {
		return delta, nil
	}
	delta := &issueDelta{project: project, environments: map[string]*eventTotals{}, countsByHour: map[hourKey]int{}}
	w.deltasByKey[key] = delta
	w.deltas = append(w.deltas, delta)
	var statusTime int64
	columns := []any{&delta.id, &delta.status, &delta.storedRelease, &statusTime, &delta.resolution.KnownReleaseCount}
	err := w.queryRow(findIssueSQL, project, r.groupKey).Scan(columns...)
	if errors.Is(err, sql.ErrNoRows) {
		delta.isNew = true
		delta.addedBytes = issueBytes
		err = w.queryRow(insertIssueSQL, project, r.groupKey, issue.Unresolved, r.time.UnixNano()).Scan(columns...)
	}
	delta.resolution.Time = time.Unix(0, statusTime)
	return delta, err
}

// countEvent adds the event r to the totals of its issue, and returns the issue's ID.
func (w *writeTransaction) countEvent(project string, r record) (int64, error) {
	delta, err := w.getIssueDelta(project, r)
	if err != nil {
		return 0, err
	}
	timestamp := r.time.UnixNano()
	delta.addEvent(timestamp)
	if timestamp == delta.lastSeen {
		delta.newest = &r
	}
	if delta.environments[r.environment] == nil {
		delta.environments[r.environment] = &eventTotals{}
	}
	delta.environments[r.environment].addEvent(timestamp)
	delta.countsByHour[hourKey{toUnixHour(r.time), r.environment}]++
	if err := w.countUser(delta, r); err != nil {
		return 0, err
	}
	if err := w.addRelease(delta, timedRelease{version: r.release, time: timestamp}); err != nil {
		return 0, err
	}
	return delta.id, w.detectRegression(delta, r)
}

func (w *writeTransaction) countUser(delta *issueDelta, r record) error {
	if r.userHash == 0 {
		return nil
	}
	var rowCount, environmentRowCount int
	err := w.queryRow(findUserSQL, delta.id, r.userHash, r.environment).Scan(&rowCount, &environmentRowCount)
	if err != nil || environmentRowCount > 0 {
		return err
	}
	if rowCount == 0 {
		delta.userCount++
	}
	delta.environments[r.environment].userCount++
	delta.addedBytes += summaryRowBytes
	return w.execStatement(insertUserSQL, delta.id, r.userHash, r.environment)
}

func (w *writeTransaction) addRelease(delta *issueDelta, release timedRelease) error {
	if release.version == "" {
		return nil
	}
	if delta.firstRelease.version == "" || release.time < delta.firstRelease.time {
		delta.firstRelease = release
	}
	if release.time >= delta.lastRelease.time {
		delta.lastRelease = release
	}
	if release.version == delta.storedRelease {
		return nil
	}
	delta.storedRelease = release.version
	isAdded, err := w.execAndReportChange(insertIssueReleaseSQL, delta.id, release.version)
	if err != nil || !isAdded {
		return err
	}
	delta.addedBytes += 2 * (summaryRowBytes + len(release.version))
	return w.execStatement(insertProjectReleaseSQL, delta.project, release.version, release.time)
}

func (w *writeTransaction) detectRegression(delta *issueDelta, r record) error {
	if delta.status != issue.Resolved || delta.regression != nil {
		return nil
	}
	var releaseIndex, releaseCount int
	err := w.queryRow(findReleaseSQL, delta.project, r.release).Scan(&releaseIndex, &releaseCount)
	if err == nil && delta.resolution.IsRegression(r.time, releaseIndex, releaseCount) {
		delta.regression = &r
	}
	return err
}

// applyIssueDelta writes delta, and queues the alerts for a new or regressed issue.
func (w *writeTransaction) applyIssueDelta(delta *issueDelta) error {
	for key, count := range delta.countsByHour {
		if err := w.upsertSummaryRow(delta, updateHourSQL, insertHourSQL, delta.id, key.hour, key.environment, count); err != nil {
			return err
		}
	}
	delete(delta.environments, "")
	for name, added := range delta.environments {
		err := w.upsertSummaryRow(delta, updateEnvironmentSQL, insertEnvironmentSQL, delta.id, name, added.count, added.userCount, added.firstSeen, added.lastSeen)
		if err != nil {
			return err
		}
	}
	w.growthByProject[delta.project].issueBytes += delta.addedBytes
	err := w.execStatement(updateIssueSQL, delta.id, delta.count, delta.userCount, delta.addedBytes, delta.firstSeen,
		delta.firstRelease.version, delta.firstRelease.time, delta.lastRelease.version, delta.lastRelease.time,
		delta.lastSeen, delta.newest.level, delta.newest.culprit, delta.newest.title, delta.newest.searchText)
	if err == nil && delta.regression != nil {
		err = w.execStatement(reopenIssueSQL, delta.id, delta.regression.time.UnixNano())
	}
	if err == nil && (delta.isNew || delta.regression != nil) {
		err = w.queueAlerts(delta)
	}
	return err
}

// upsertSummaryRow runs insert if update changes no row, and adds the new row to the
// issue's size.
func (w *writeTransaction) upsertSummaryRow(delta *issueDelta, update, insert string, args ...any) error {
	if isUpdated, err := w.execAndReportChange(update, args...); err != nil || isUpdated {
		return err
	}
	delta.addedBytes += summaryRowBytes
	return w.execStatement(insert, args...)
}
