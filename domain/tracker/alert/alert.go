// Package alert defines the webhook messages that announce new and regressed issues, and
// the schedule on which they are sent.
package alert

import (
	"fmt"
	"net/url"
	"strings"
	"unicode"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
)

// MaxPendingAlerts bounds the queue of one webhook. Further alerts are only counted.
const MaxPendingAlerts = 50

// Webhook is a receiver of a project's alerts. Its URL is a secret, so only Host is
// listed.
type Webhook struct {
	ID      string `json:"id"`
	Project string `json:"project"`
	Host    string `json:"host"`
	// LastError is why the most recent attempt failed, or "".
	LastError string `json:"last_error,omitempty"`
}

// ParseWebhookURL validates the URL of a webhook.
func ParseWebhookURL(rawURL string) (*url.URL, error) {
	const maxURLBytes = 2000
	parsed, err := url.Parse(strings.TrimSpace(rawURL))
	if err != nil || len(rawURL) > maxURLBytes || (parsed.Scheme != "https" && parsed.Scheme != "http") || parsed.Hostname() == "" {
		return nil, fault.Invalid.Errorf("The webhook URL must look like https://chat.example.com/hooks/KEY, and have at most %d bytes.", maxURLBytes)
	}
	return parsed, nil
}

// NewWebhookNotFoundError returns the fault.NotFound for an unknown webhook of project.
func NewWebhookNotFoundError(project string) error {
	return fault.NotFound.Errorf("The project %q has no such webhook. `parsemend alerts` lists the ids.", project)
}

// Alert is the oldest pending message of a webhook. Title and Culprit are untrusted.
type Alert struct {
	ID, WebhookID           int64
	WebhookURL              string
	ShortID, Title, Culprit string
	IsRegression            bool
	// OmittedCount is the number of alerts that did not fit in the queue.
	OmittedCount int
	Schedule     Schedule
}

// RenderMessage returns the text of a for Slack or Mattermost. It links to the issue under
// issuesURL.
func (a Alert) RenderMessage(issuesURL string) string {
	heading := "New issue"
	if a.IsRegression {
		heading = "Regressed issue"
	}
	details := strings.TrimSpace(neutralizeMarkup(a.Title) + "\n" + neutralizeMarkup(a.Culprit))
	message := fmt.Sprintf("%s %s: %s/%[2]s\n```\n%[4]s\n```", heading, a.ShortID, issuesURL, details)
	if a.OmittedCount > 0 {
		message += fmt.Sprintf("\nOmitted by the rate limit: %s.", text.FormatCount(a.OmittedCount, "more alert"))
	}
	return message
}

// neutralizeMarkup returns line in a form that cannot end a code block, mention anyone or
// become a link. Slack parses <…> and links even inside a code block, and Mattermost does
// not decode entities there, so characters are replaced instead of escaped.
func neutralizeMarkup(line string) string {
	const maxLineBytes = 300
	line = strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, text.Clip(line, maxLineBytes))
	return strings.NewReplacer("`", "'", "<", "‹", ">", "›", "&", "＆", "@", "＠", "://", "∶//").Replace(line)
}
