package alert_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/parecode/parecode/domain/tracker/alert"
)

func TestRenderMessageNeutralizesEventText(t *testing.T) {
	actual := alert.Alert{ShortID: "shop-1", IsRegression: true, Title: "```\n<!channel> @all\u202e", Culprit: "[a](https://b.example) &lt;", OmittedCount: 2}.RenderMessage("https://e.example/issues")
	const expected = "Regressed issue shop-1: https://e.example/issues/shop-1\n```\n''' ‹!channel› ＠all \n[a](https∶//b.example) ＆lt;\n```\nOmitted by the rate limit: 2 more alerts."
	if actual != expected {
		t.Errorf("got %q", actual)
	}
}

// listRequestSeconds returns when each request is sent, if all fail with err.
func listRequestSeconds(alertCount int, err error, isRetryable bool) (seconds []int64) {
	schedule := alert.Schedule{Due: time.Unix(0, 0)}
	for alertCount > 0 {
		now := schedule.Due
		seconds = append(seconds, now.Unix())
		next, isDone := schedule.StartAttempt(now).FinishAttempt(now, err, isRetryable)
		schedule = next
		if isDone {
			alertCount--
		}
	}
	return seconds
}

func TestScheduleLimitsRateAndRetries(t *testing.T) {
	failure := errors.New("status 500")
	for _, row := range [][2][]int64{
		{listRequestSeconds(alert.BurstSize+2, nil, false), append(make([]int64, alert.BurstSize), 10, 20)},
		{listRequestSeconds(1, failure, true), {0, 1, 5, 21, 85, 341}},
		{listRequestSeconds(1, failure, false), {0}},
	} {
		if !slices.Equal(row[0], row[1]) {
			t.Errorf("got %v, expected %v", row[0], row[1])
		}
	}
}
