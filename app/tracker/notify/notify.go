// Package notify is the use case that delivers queued alerts to webhooks.
package notify

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/alert"
	"github.com/parecode/parecode/ports/common/commonport"
	"github.com/parecode/parecode/ports/tracker/trackerport"
)

const (
	pollInterval = 250 * time.Millisecond
	// shutdownTimeout is how long a request may continue after cancellation. One that is
	// aborted is sent again after a restart.
	shutdownTimeout = 2 * time.Second
)

// Service delivers alerts, independently for each webhook.
type Service struct {
	Queue  trackerport.AlertQueue
	Sender trackerport.AlertSender
	// IssuesURL is the URL under which the panel shows issues.
	IssuesURL   string
	Now         commonport.Clock
	ReportError func(error)
}

// DeliverAlerts runs until ctx is cancelled and its requests have ended.
func (s Service) DeliverAlerts(ctx context.Context) {
	var requests sync.WaitGroup
	defer requests.Wait()
	requestCtx, abortRequests := context.WithCancel(context.WithoutCancel(ctx))
	context.AfterFunc(ctx, func() { time.AfterFunc(shutdownTimeout, abortRequests) })
	finished := make(chan struct{}, 1)
	for {
		for _, claimed := range s.claimDueAlerts(context.WithoutCancel(ctx)) {
			requests.Go(func() {
				s.deliverAlert(requestCtx, claimed)
				select {
				case finished <- struct{}{}:
				default:
				}
			})
		}
		select {
		case <-ctx.Done():
			return
		case <-finished:
		case <-time.After(pollInterval):
		}
	}
}

func (s Service) claimDueAlerts(ctx context.Context) (claimed []alert.Alert) {
	due, err := s.Queue.ListDueAlerts(ctx, s.Now())
	if err != nil {
		s.ReportError(err)
		return nil
	}
	for _, pending := range due {
		started := pending.Schedule.StartAttempt(s.Now())
		if s.updateSchedule(ctx, pending, started, false) {
			pending.Schedule = started
			claimed = append(claimed, pending)
		}
	}
	return claimed
}

func (s Service) deliverAlert(ctx context.Context, claimed alert.Alert) {
	ctx, cancel := context.WithTimeout(ctx, alert.RequestTimeout)
	defer cancel()
	err := s.Sender.SendAlert(ctx, claimed.WebhookURL, claimed.RenderMessage(s.IssuesURL))
	next, isDone := claimed.Schedule.FinishAttempt(s.Now(), err, errors.Is(err, fault.Unavailable))
	if err != nil && isDone {
		s.ReportError(fmt.Errorf("Dropped the alert for %s to webhook %d: %w", claimed.ShortID, claimed.WebhookID, err))
	}
	s.updateSchedule(context.WithoutCancel(ctx), claimed, next, isDone)
}

func (s Service) updateSchedule(ctx context.Context, pending alert.Alert, next alert.Schedule, isDone bool) (isUpdated bool) {
	err := s.Queue.UpdateSchedule(ctx, pending, next, isDone)
	if err != nil && !errors.Is(err, fault.Conflict) {
		s.ReportError(err)
	}
	return err == nil
}
