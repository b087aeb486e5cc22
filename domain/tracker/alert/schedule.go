package alert

import "time"

// The limits on delivery to one webhook.
const (
	// BurstSize requests may be sent at once, and after that one per RequestInterval.
	BurstSize       = 20
	RequestInterval = 10 * time.Second
	RequestTimeout  = 10 * time.Second
	MaxAttempts     = 6
)

// Schedule is the delivery state of a webhook. It is stored, so the rate limit and the
// retries survive a restart.
type Schedule struct {
	// Due is the earliest time of the next request.
	Due time.Time
	// RefillTime is when a whole burst is available again.
	RefillTime time.Time
	// AttemptCount counts the requests for the oldest pending alert.
	AttemptCount int
	LastError    string
}

// StartAttempt returns the schedule during a request that starts at now. Its Due keeps
// other processes from sending the same alert.
func (s Schedule) StartAttempt(now time.Time) Schedule {
	if s.RefillTime.Before(now) {
		s.RefillTime = now
	}
	s.RefillTime = s.RefillTime.Add(RequestInterval)
	s.Due = now.Add(2 * RequestTimeout)
	s.AttemptCount++
	return s
}

// FinishAttempt returns the schedule after a request that ended at now with err, and
// whether the alert leaves the queue. Retries wait 1, 4, 16, 64 and 256 seconds.
func (s Schedule) FinishAttempt(now time.Time, err error, isRetryable bool) (next Schedule, isDone bool) {
	isDone = err == nil || !isRetryable || s.AttemptCount >= MaxAttempts
	s.LastError = ""
	if err != nil {
		s.LastError = err.Error()
	}
	s.Due = now
	if isDone {
		s.AttemptCount = 0
	} else {
		s.Due = now.Add(time.Second << (2 * (s.AttemptCount - 1)))
	}
	if allowed := s.RefillTime.Add(-(BurstSize - 1) * RequestInterval); allowed.After(s.Due) {
		s.Due = allowed
	}
	return s, isDone
}
