package contract_test

import (
	"strings"
	"testing"
	"time"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/alert"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/issue"
)

func TestAlertQueue(t *testing.T) {
	runContractSuite(t, embeddedTrackers, map[string]func(trackerFixture){
		"new and regressed issues are queued in order": trackerFixture.queuesAlerts,
		"an attempt excludes other senders":            trackerFixture.claimsAlerts,
		"alerts past the limit are only counted":       trackerFixture.countsOmittedAlerts,
	})
}

const alertURL = "https://chat.example/key"

func (c trackerFixture) listDueAlerts(now time.Time) []alert.Alert {
	due, err := c.backend.ListDueAlerts(c.Context(), now)
	c.requireNoError(err)
	return due
}

// drainAlerts removes every alert as if it had been delivered, and returns them.
func (c trackerFixture) drainAlerts() (delivered []alert.Alert) {
	for due := c.listDueAlerts(timeAtSecond(9)); len(due) > 0; due = c.listDueAlerts(timeAtSecond(9)) {
		c.requireNoError(c.backend.UpdateSchedule(c.Context(), due[0], due[0].Schedule, true))
		delivered = append(delivered, due[0])
	}
	return delivered
}

func (c trackerFixture) queuesAlerts() {
	c.requireNoError(c.backend.SaveWebhook(c.Context(), "shop", alertURL))
	c.storeEvents(c.stock, newEvent("other", 0))
	c.storeEvents(c.shop, newEvent("boom", 1))
	c.storeEvents(c.shop, newEvent("boom", 2))
	c.requireNoError(c.backend.SetStatus(c.Context(), c.getNewestIssue(), issue.Resolved, timeAtSecond(3)))
	c.storeEvents(c.shop, newEvent("boom", 4))
	var actual []any
	for _, delivered := range c.drainAlerts() {
		actual = append(actual, delivered.ShortID, delivered.WebhookURL, delivered.IsRegression)
	}
	c.assertEqual([]any{"shop-1", alertURL, false, "shop-1", alertURL, true}, actual)
}

func (c trackerFixture) claimsAlerts() {
	c.requireNoError(c.backend.SaveWebhook(c.Context(), "shop", alertURL))
	c.storeEvents(c.shop, newEvent("boom", 1))
	now := timeAtSecond(2)
	pending := c.listDueAlerts(now)[0]
	attempt := pending.Schedule.StartAttempt(now)
	c.requireNoError(c.backend.UpdateSchedule(c.Context(), pending, attempt, false))
	c.assertErrorKind(c.backend.UpdateSchedule(c.Context(), pending, attempt, false), fault.Conflict)
	c.assertEqual(0, len(c.listDueAlerts(now)))
	c.assertEqual(attempt, c.listDueAlerts(attempt.Due)[0].Schedule)
	c.requireNoError(c.backend.DeleteWebhook(c.Context(), "shop", alertURL))
	c.assertEqual(0, len(c.listDueAlerts(attempt.Due)))
}

func (c trackerFixture) countsOmittedAlerts() {
	c.requireNoError(c.backend.SaveWebhook(c.Context(), "shop", alertURL))
	var events []event.Event
	for n := range alert.MaxPendingAlerts + 3 {
		e := newEvent("boom", n)
		e.Fingerprint = []string{strings.Repeat("x", n+1)}
		events = append(events, e)
	}
	c.storeEvents(c.shop, events...)
	delivered := c.drainAlerts()
	c.assertEqual([]int{alert.MaxPendingAlerts, 3, 0}, []int{len(delivered), delivered[0].OmittedCount, delivered[1].OmittedCount})
}
