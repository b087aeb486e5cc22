package sqlite

import (
	"context"
	"database/sql"
	"strings"
	"time"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/alert"
	"github.com/parecode/parecode/domain/tracker/issue"
)

const (
	pendingCountSQL      = `(SELECT count(*) FROM pending_alerts WHERE webhook = webhooks.id)`
	countOmittedAlertSQL = `UPDATE webhooks SET omitted_count = omitted_count + 1 WHERE project = ? AND ` + pendingCountSQL + ` >= ?`
	insertAlertSQL       = `INSERT INTO pending_alerts (webhook, number, title, culprit, is_regression)
		SELECT webhooks.id, number, title, culprit, ? FROM issues JOIN webhooks USING (project) WHERE issues.id = ? AND ` + pendingCountSQL + ` < ?`
)

func (w *writeTransaction) queueAlerts(delta *issueDelta) error {
	if err := w.execStatement(countOmittedAlertSQL, delta.project, alert.MaxPendingAlerts); err != nil {
		return err
	}
	return w.execStatement(insertAlertSQL, delta.regression != nil, delta.id, alert.MaxPendingAlerts)
}

// SaveWebhook implements trackerport.WebhookStore.
func (t *Tracker) SaveWebhook(ctx context.Context, project, webhookURL string) error {
	if _, err := alert.ParseWebhookURL(webhookURL); err != nil {
		return err
	}
	p, err := t.getProjectBySlug(ctx, project)
	if err != nil {
		return err
	}
	_, err = t.execUpdate(ctx, `INSERT INTO webhooks (project, url) SELECT ?1, ?2
		WHERE NOT EXISTS (SELECT 1 FROM webhooks WHERE project = ?1 AND url = ?2)`, p.ID, strings.TrimSpace(webhookURL))
	return err
}

// ListWebhooks implements trackerport.WebhookStore.
func (t *Tracker) ListWebhooks(ctx context.Context) ([]alert.Webhook, error) {
	return queryAll(ctx, t, func(rows *sql.Rows) (webhook alert.Webhook, _ error) {
		var rawURL string
		if err := rows.Scan(&webhook.ID, &webhook.Project, &rawURL, &webhook.LastError); err != nil {
			return webhook, err
		}
		parsed, err := alert.ParseWebhookURL(rawURL)
		if err == nil {
			webhook.Host = parsed.Host
		}
		return webhook, err
	}, `SELECT w.id, slug, url, last_error FROM webhooks w JOIN projects p ON p.id = w.project ORDER BY w.id`)
}

// DeleteWebhook implements trackerport.WebhookStore.
func (t *Tracker) DeleteWebhook(ctx context.Context, project, reference string) error {
	p, err := t.getProjectBySlug(ctx, project)
	if err != nil {
		return err
	}
	deleted, err := t.execUpdate(ctx, `DELETE FROM webhooks WHERE project = ? AND ? IN (CAST(id AS TEXT), url)`, p.ID, strings.TrimSpace(reference))
	if err == nil && !deleted {
		return alert.NewWebhookNotFoundError(p.Slug)
	}
	return err
}

// ListDueAlerts implements trackerport.AlertQueue.
func (t *Tracker) ListDueAlerts(ctx context.Context, now time.Time) ([]alert.Alert, error) {
	return queryAll(ctx, t, func(rows *sql.Rows) (a alert.Alert, err error) {
		var slug string
		var number int
		var due, refillTime int64
		err = rows.Scan(&a.ID, &a.WebhookID, &a.WebhookURL, &slug, &number, &a.Title, &a.Culprit, &a.IsRegression, &a.OmittedCount,
			&due, &refillTime, &a.Schedule.AttemptCount, &a.Schedule.LastError)
		a.ShortID = issue.FormatShortID(slug, number)
		a.Schedule.Due = time.Unix(0, due)
		a.Schedule.RefillTime = time.Unix(0, refillTime)
		return a, err
	}, `SELECT a.id, w.id, url, slug, number, title, culprit, is_regression, omitted_count, due, refill_time, attempt_count, last_error
		FROM webhooks w JOIN projects p ON p.id = w.project
		JOIN pending_alerts a ON a.id = (SELECT min(id) FROM pending_alerts WHERE webhook = w.id)
		WHERE due <= ?`, now.UnixNano())
}

// UpdateSchedule implements trackerport.AlertQueue.
func (t *Tracker) UpdateSchedule(ctx context.Context, pending alert.Alert, next alert.Schedule, isDone bool) error {
	return t.runTransaction(ctx, func(tx *sql.Tx) error {
		result, err := tx.ExecContext(ctx, `UPDATE webhooks SET due = ?, refill_time = ?, attempt_count = ?, last_error = ?,
			omitted_count = omitted_count - iif(?, ?, 0) WHERE id = ? AND due = ? AND refill_time = ?`,
			next.Due.UnixNano(), next.RefillTime.UnixNano(), next.AttemptCount, next.LastError, isDone && next.LastError == "", pending.OmittedCount,
			pending.WebhookID, pending.Schedule.Due.UnixNano(), pending.Schedule.RefillTime.UnixNano())
		if err != nil {
			return err
		}
		if rowCount, _ := result.RowsAffected(); rowCount == 0 {
			return fault.Conflict.Errorf("The webhook %d was removed, or another process is sending its alerts.", pending.WebhookID)
		}
		_, err = tx.ExecContext(ctx, `DELETE FROM pending_alerts WHERE id = ? AND ?`, pending.ID, isDone)
		return err
	})
}
