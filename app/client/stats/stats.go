// Package stats records each call in the ledger and reports on it, and scans
// past transcripts for what the tools would have saved.
package stats

import (
	"context"
	"time"

	"github.com/parecode/parecode/domain/client/usage"
	"github.com/parecode/parecode/ports/client/clientport"
	"github.com/parecode/parecode/ports/common/commonport"
)

// Stats is the clientport.Stats use case.
type Stats struct {
	Ledger clientport.Ledger
	Files  commonport.Files
	// TranscriptDirectory is Claude Code's projects directory.
	TranscriptDirectory string
	// TimeZone defines the day boundaries of a report.
	TimeZone *time.Location
}

// BuildReport implements clientport.Stats.
func (s Stats) BuildReport(ctx context.Context, since time.Time) (usage.Report, error) {
	aggregator := usage.NewAggregator(s.TimeZone)
	malformedLineCount, err := s.Ledger.ReadCalls(ctx, since, aggregator.AddCall)
	report := aggregator.BuildReport()
	report.MalformedLines = malformedLineCount
	return report, err
}

// PruneLedger implements clientport.Stats.
func (s Stats) PruneLedger(ctx context.Context, before time.Time) (int, error) {
	return s.Ledger.PruneCalls(ctx, before)
}
