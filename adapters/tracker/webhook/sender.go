// Package webhook posts messages in the JSON of Slack's and Mattermost's incoming webhooks.
package webhook

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/parecode/parecode/domain/common/fault"
)

// Sender is a trackerport.AlertSender.
type Sender struct{}

// SendAlert implements trackerport.AlertSender. It does not follow a redirect, which would
// turn the POST into a GET.
func (Sender) SendAlert(ctx context.Context, webhookURL, message string) error {
	body, _ := json.Marshal(map[string]string{"text": message}) // A string always encodes.
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, webhookURL, bytes.NewReader(body))
	if err != nil {
		return fault.Invalid.Errorf("the URL is invalid")
	}
	request.Header.Set("Content-Type", "application/json")
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return fault.Unavailable.Errorf("%w", errors.Unwrap(err)) // The outer error contains the URL.
	}
	defer response.Body.Close()
	kind := fault.Invalid
	switch status := response.StatusCode; {
	case status < http.StatusMultipleChoices:
		return nil
	case status >= http.StatusInternalServerError, status == http.StatusTooManyRequests, status == http.StatusRequestTimeout:
		kind = fault.Unavailable
	}
	return kind.Errorf("the receiver responded with status %d", response.StatusCode)
}
