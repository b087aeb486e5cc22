package issue

import "time"

// Resolution is the state in which an issue was resolved. A release's index is its
// position, from 1, in the order in which the project's releases first sent an event.
type Resolution struct {
	Time time.Time
	// KnownReleaseCount is the number of releases that the project had seen, if the issue
	// was resolved with a fix, and otherwise 0.
	KnownReleaseCount int
}

// IsRegression reports whether an event at eventTime reopens the issue. releaseIndex is 0
// for an event without a release, and releaseCount is the project's current number of
// releases.
func (r Resolution) IsRegression(eventTime time.Time, releaseIndex, releaseCount int) bool {
	resolvedAt := r.Time
	if eventTime.Nanosecond() == 0 { // Some SDKs send whole seconds.
		resolvedAt = resolvedAt.Truncate(time.Second)
	}
	// A project with one release may never change its version.
	predatesFix := releaseCount > 1 && releaseIndex > 0 && releaseIndex <= r.KnownReleaseCount
	return !eventTime.Before(resolvedAt) && !predatesFix
}
