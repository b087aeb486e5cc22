package administer

import (
	"context"

	"github.com/parecode/parecode/domain/tracker/alert"
)

// SaveWebhook implements trackerport.WebhookStore.
func (s Service) SaveWebhook(ctx context.Context, project, webhookURL string) error {
	admin, _, err := s.openProject(ctx, project)
	if err != nil {
		return err
	}
	return admin.SaveWebhook(ctx, project, webhookURL)
}

// ListWebhooks implements trackerport.WebhookStore.
func (s Service) ListWebhooks(ctx context.Context) ([]alert.Webhook, error) {
	admin, err := s.GetAdmin(ctx)
	if err != nil {
		return nil, err
	}
	return admin.ListWebhooks(ctx)
}

// DeleteWebhook implements trackerport.WebhookStore.
func (s Service) DeleteWebhook(ctx context.Context, project, reference string) error {
	admin, _, err := s.openProject(ctx, project)
	if err != nil {
		return err
	}
	return admin.DeleteWebhook(ctx, project, reference)
}
