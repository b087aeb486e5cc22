package fakes

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/alert"
)

type storedWebhook struct {
	alert.Webhook
	url          string
	number       int64
	pending      []alert.Alert
	omittedCount int
	schedule     alert.Schedule
}

func (t *Tracker) findWebhook(project, reference string) int {
	return slices.IndexFunc(t.webhooks, func(w storedWebhook) bool {
		return strings.EqualFold(w.Project, project) && (w.ID == reference || w.url == reference)
	})
}

// SaveWebhook implements trackerport.WebhookStore.
func (t *Tracker) SaveWebhook(_ context.Context, project, webhookURL string) error {
	defer t.acquireLock()()
	parsed, err := alert.ParseWebhookURL(webhookURL)
	if err = cmp.Or(err, t.checkProject(project)); err != nil || t.findWebhook(project, webhookURL) >= 0 {
		return err
	}
	t.lastWebhookID++
	t.webhooks = append(t.webhooks, storedWebhook{
		ID: strconv.Itoa(t.lastWebhookID), Project: strings.ToLower(project), Host: parsed.Host, url: webhookURL, number: int64(t.lastWebhookID),
	})
	return nil
}

// ListWebhooks implements trackerport.WebhookStore.
func (t *Tracker) ListWebhooks(context.Context) (webhooks []alert.Webhook, _ error) {
	defer t.acquireLock()()
	for _, stored := range t.webhooks {
		webhooks = append(webhooks, stored.Webhook)
	}
	return webhooks, nil
}

// DeleteWebhook implements trackerport.WebhookStore.
func (t *Tracker) DeleteWebhook(_ context.Context, project, reference string) error {
	defer t.acquireLock()()
	index := t.findWebhook(project, reference)
	if index < 0 {
		return alert.NewWebhookNotFoundError(project)
	}
	t.webhooks = slices.Delete(t.webhooks, index, index+1)
	return nil
}

func (t *Tracker) queueAlerts(stored *storedIssue) {
	for i := range t.webhooks {
		switch w := &t.webhooks[i]; {
		case w.Project != stored.Project:
		case len(w.pending) >= alert.MaxPendingAlerts:
			w.omittedCount++
		default:
			t.lastAlertID++
			w.pending = append(w.pending, alert.Alert{
				ID: int64(t.lastAlertID), WebhookID: w.number, WebhookURL: w.url,
				ShortID: stored.ShortID, Title: stored.Title, Culprit: stored.Culprit, IsRegression: stored.Regressed,
			})
		}
	}
}

// ListDueAlerts implements trackerport.AlertQueue.
func (t *Tracker) ListDueAlerts(_ context.Context, now time.Time) (due []alert.Alert, _ error) {
	defer t.acquireLock()()
	for _, w := range t.webhooks {
		if len(w.pending) > 0 && !w.schedule.Due.After(now) {
			oldest := w.pending[0]
			oldest.OmittedCount = w.omittedCount
			oldest.Schedule = w.schedule
			due = append(due, oldest)
		}
	}
	return due, nil
}

// UpdateSchedule implements trackerport.AlertQueue.
func (t *Tracker) UpdateSchedule(_ context.Context, pending alert.Alert, next alert.Schedule, isDone bool) error {
	defer t.acquireLock()()
	index := slices.IndexFunc(t.webhooks, func(w storedWebhook) bool { return w.number == pending.WebhookID && w.schedule == pending.Schedule })
	if index < 0 {
		return fault.Conflict.Errorf("The webhook %d was removed or rescheduled.", pending.WebhookID)
	}
	w := &t.webhooks[index]
	w.schedule = next
	w.LastError = next.LastError
	if isDone {
		w.pending = slices.DeleteFunc(w.pending, func(a alert.Alert) bool { return a.ID == pending.ID })
	}
	if isDone && next.LastError == "" {
		w.omittedCount -= pending.OmittedCount
	}
	return nil
}
