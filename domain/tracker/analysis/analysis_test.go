package analysis

import (
	"strings"
	"testing"
	"time"
)

var answerCases = []struct{ answer, cause, plan string }{
	{"## Root cause\nA nil map.\n\n## Plan\n1. Make it.\n", "A nil map.", "1. Make it."},
	{"I have it now.\r\n\r\n**Root Cause**\r\nA nil map.\r\n**Plan:** Make it.", "A nil map.", "Make it."},
	{"Root cause: A nil map.\nPlan\nMake it.", "A nil map.", "Make it."},
	{"A nil map.\nPlan prices are never loaded.", "A nil map.\nPlan prices are never loaded.", ""},
	{"## Root cause\nThe struct has:\n\tPlan: nil,\nplan: none\n## Plan\nSet it.", "The struct has:\n\tPlan: nil,\nplan: none", "Set it."},
	{"", "", ""},
}

func TestParseAnswer(t *testing.T) {
	for _, c := range answerCases {
		if cause, plan := ParseAnswer(c.answer); cause != c.cause || plan != c.plan {
			t.Errorf("%q gave %q and %q", c.answer, cause, plan)
		}
	}
}

func FuzzParseAnswer(f *testing.F) {
	for _, c := range answerCases {
		f.Add(c.answer)
	}
	f.Fuzz(func(t *testing.T, answer string) {
		cause, plan := ParseAnswer(answer)
		if _, rest, ok := strings.Cut(answer, cause); !ok || !strings.Contains(rest, plan) {
			t.Errorf("%q and %q are not parts of the answer, in order", cause, plan)
		}
	})
}

func TestFindReachedLimitReservesTokensForAnswer(t *testing.T) {
	limits := Limits{MaxTurns: 4, MaxTokens: 100_000, Timeout: 4 * time.Minute}
	for _, c := range []struct {
		usage           TotalUsage
		promptTokens    int
		limit           Limit
		availableTokens int
	}{
		{TotalUsage{Turns: 2, Elapsed: 2 * time.Minute}, 2000, "", maxOutputTokens},
		{TotalUsage{Turns: 3}, 2000, TurnLimit, maxOutputTokens},
		{TotalUsage{Elapsed: 3 * time.Minute}, 2000, TimeLimit, maxOutputTokens},
		{TotalUsage{CacheRead: 50_000}, 20_000, TokenLimit, maxOutputTokens},
		{TotalUsage{Input: 79_000}, 20_000, TokenLimit, 1000},
		{TotalUsage{Output: 80_000}, 20_000, TokenLimit, 0},
	} {
		limit := limits.FindReachedLimit(c.usage, c.promptTokens)
		availableTokens := limits.ComputeMaxOutputTokens(c.usage, c.promptTokens)
		if limit != c.limit || availableTokens != c.availableTokens {
			t.Errorf("%+v gave %q and %d", c, limit, availableTokens)
		}
	}
}
