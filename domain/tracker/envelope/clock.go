package envelope

import (
	"time"

	"github.com/parecode/parecode/domain/tracker/event"
)

// maxTransitTime is the largest apparent age of an envelope that is attributed to a delay
// rather than to the sender's clock. Sentry's Relay uses the same limit.
const maxTransitTime = 55 * time.Minute

// EstimateClockOffset returns the duration that corrects the times in batch. It returns
// previousOffset, the last result other than 0, if that is accurate to a minute, so that
// the envelopes of one sender keep their order.
func (h Header) EstimateClockOffset(batch event.Batch, receivedAt time.Time, previousOffset time.Duration) time.Duration {
	sentAt := h.SentAt
	if sentAt.IsZero() && len(batch.Logs) > 0 {
		// The JavaScript SDKs omit sent_at for logs, which they flush within seconds.
		sentAt = batch.Logs[len(batch.Logs)-1].Time
	}
	offset := receivedAt.Sub(sentAt)
	switch {
	case sentAt.IsZero() || (offset > -time.Minute && offset < maxTransitTime):
		return 0
	case (offset - previousOffset).Abs() < time.Minute:
		return previousOffset
	case h.SentAt.IsZero():
		return 0
	}
	return offset
}
