package contract

import (
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/spf13/afero"

	"github.com/parecode/parecode/adapters/client/ledger"
	"github.com/parecode/parecode/adapters/common/disk"
	"github.com/parecode/parecode/domain/client/usage"
	"github.com/parecode/parecode/ports/client/clientport"
	"github.com/parecode/parecode/tests/fakes"
)

func TestLedger(t *testing.T) {
	implementations := map[string]func(*testing.T) clientport.Ledger{
		"fake": func(*testing.T) clientport.Ledger { return &fakes.Ledger{} },
		"jsonl": func(t *testing.T) clientport.Ledger {
			return ledger.New(disk.New(afero.NewOsFs()), filepath.Join(t.TempDir(), "ledger"))
		},
	}
	cases := map[string]func(ledgerCase){
		"a new one is empty":                  ledgerCase.testStartsEmpty,
		"since and prune cut within a day":    ledgerCase.testFiltersWithinDay,
		"a prune loses no call made after it": ledgerCase.testPruneKeepsConcurrentCalls,
	}
	for implementation, open := range implementations {
		for caseName, check := range cases {
			t.Run(implementation+"/"+caseName, func(t *testing.T) {
				check(ledgerCase{t, open(t), time.Date(2026, 3, 10, 1, 0, 0, 0, time.FixedZone("east", 5*60*60))})
			})
		}
	}
}

type ledgerCase struct {
	*testing.T
	ledger clientport.Ledger
	now    time.Time
}

func (c ledgerCase) hoursAgo(n int) time.Time { return c.now.Add(-time.Duration(n) * time.Hour) }

func (c ledgerCase) appendCall(timestamp time.Time) {
	if err := c.ledger.AppendCall(usage.Call{Time: timestamp, Tool: "ParecodeSearch"}); err != nil {
		c.Error(err)
	}
}

func (c ledgerCase) assertCallCount(since time.Time, expected int) {
	c.Helper()
	actual := 0
	if malformedLineCount, err := c.ledger.ReadCalls(c.Context(), since, func(usage.Call) { actual++ }); err != nil || malformedLineCount != 0 || actual != expected {
		c.Errorf("read %d calls and %d malformed, %v; expected %d", actual, malformedLineCount, err, expected)
	}
}

func (c ledgerCase) assertPrunedCount(before time.Time, expected int) {
	c.Helper()
	if actual, err := c.ledger.PruneCalls(c.Context(), before); err != nil || actual != expected {
		c.Errorf("pruned %d, %v; expected %d", actual, err, expected)
	}
}

func (c ledgerCase) testStartsEmpty() {
	c.assertCallCount(time.Time{}, 0)
	c.assertPrunedCount(c.now, 0)
}

func (c ledgerCase) testFiltersWithinDay() {
	for hours := range 72 {
		c.appendCall(c.hoursAgo(hours))
	}
	c.assertCallCount(c.hoursAgo(29), 30)
	c.assertPrunedCount(c.hoursAgo(29), 42)
	c.assertCallCount(time.Time{}, 30)
	c.assertPrunedCount(c.now.Add(time.Second), 30)
	c.appendCall(c.now)
	c.assertCallCount(time.Time{}, 1)
}

func (c ledgerCase) testPruneKeepsConcurrentCalls() {
	for hours := range 48 {
		c.appendCall(c.hoursAgo(hours))
	}
	var writers sync.WaitGroup
	for range 4 {
		writers.Go(func() {
			for range 100 {
				c.appendCall(c.now)
			}
		})
	}
	c.assertPrunedCount(c.hoursAgo(24), 23)
	writers.Wait()
	c.assertCallCount(time.Time{}, 425)
}
