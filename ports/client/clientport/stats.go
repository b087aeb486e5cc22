package clientport

import (
	"context"
	"time"

	"github.com/parecode/parecode/domain/client/transcript"
	"github.com/parecode/parecode/domain/client/usage"
)

// Ledger stores call records. It is safe for concurrent use across processes.
// For a file of a newer format, ReadCalls and PruneCalls return fault.Invalid
// with its path, and leave it unchanged.
type Ledger interface {
	// AppendCall records call, without syncing or locking.
	AppendCall(call usage.Call) error
	// ReadCalls calls visit for each call made at or after since, and returns
	// the number of malformed lines that it skipped.
	ReadCalls(ctx context.Context, since time.Time, visit func(usage.Call)) (malformedLineCount int, err error)
	// PruneCalls deletes the calls older than before, and returns their number.
	PruneCalls(ctx context.Context, before time.Time) (int, error)
}

// Stats reports tool usage and estimated token savings.
type Stats interface {
	// BuildReport aggregates the calls made at or after since.
	BuildReport(ctx context.Context, since time.Time) (usage.Report, error)
	// ScanTranscripts aggregates the messages in Claude Code's transcripts at or
	// after since. It calls progress periodically with the bytes read and the total.
	ScanTranscripts(ctx context.Context, since time.Time, includeContent bool, progress func(done, total int64)) (transcript.Summary, error)
	// PruneLedger deletes the calls older than before, and returns their number.
	PruneLedger(ctx context.Context, before time.Time) (int, error)
}
