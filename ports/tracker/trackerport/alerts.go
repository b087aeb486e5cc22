package trackerport

import (
	"context"
	"time"

	"github.com/parecode/parecode/domain/tracker/alert"
)

// WebhookStore stores the receivers of alerts. An unknown project is fault.NotFound.
type WebhookStore interface {
	// SaveWebhook adds a receiver to project, unless it has one with this URL. An invalid
	// URL is fault.Invalid.
	SaveWebhook(ctx context.Context, project, webhookURL string) error
	// ListWebhooks returns the receivers of every project, oldest first.
	ListWebhooks(ctx context.Context) ([]alert.Webhook, error)
	// DeleteWebhook removes the receiver whose ID or URL is reference, with its pending
	// alerts, or fails with fault.NotFound.
	DeleteWebhook(ctx context.Context, project, reference string) error
}

// AlertQueue has an alert for each webhook of a project whose issue StoreBatch created or
// reopened.
type AlertQueue interface {
	// ListDueAlerts returns the oldest pending alert of each webhook that is due at now.
	ListDueAlerts(ctx context.Context, now time.Time) ([]alert.Alert, error)
	// UpdateSchedule replaces the schedule of pending's webhook with next, and removes
	// pending if isDone. It returns fault.Conflict unless the stored schedule is still
	// pending.Schedule.
	UpdateSchedule(ctx context.Context, pending alert.Alert, next alert.Schedule, isDone bool) error
}

// AlertSender posts messages to webhooks.
type AlertSender interface {
	// SendAlert returns fault.Unavailable if a retry may succeed. No error contains
	// webhookURL.
	SendAlert(ctx context.Context, webhookURL, message string) error
}
