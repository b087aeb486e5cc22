package trackerport

import (
	"context"

	"github.com/parecode/parecode/domain/tracker/analysis"
	"github.com/parecode/parecode/domain/tracker/fix"
)

// Repository reads changes from version control and never writes to it. A diff
// that exceeds the size limit is fault.TooLarge.
type Repository interface {
	// FindCheckout returns the checkout that contains directory, or fault.NotFound.
	FindCheckout(ctx context.Context, directory string) (fix.Checkout, error)
	// ReadUncommittedChanges compares the tracked files with HEAD, and lists the
	// untracked files under checkout.Prefix. It returns fault.NotFound if there is
	// no commit.
	ReadUncommittedChanges(ctx context.Context, checkout fix.Checkout) (fix.Changes, error)
	// CaptureChanges calls work and returns the changes made meanwhile, even if ctx
	// was cancelled. New files under checkout.Prefix count unless git ignores them.
	// Patches exclude earlier uncommitted lines that work did not modify. If the
	// initial snapshot fails, work is not called.
	CaptureChanges(ctx context.Context, checkout fix.Checkout, work func(fix.PreRunSnapshot)) (fix.Changes, error)
}

// RunStore records runs in a checkout, given as a symlink-free path. Every method
// returns fault.Denied if the run directory is a symlink.
type RunStore interface {
	// EnsureDirectory creates the run directory if it does not exist.
	EnsureDirectory(checkout string) error
	// AddRun records run atomically, with a backup of each of its OverwrittenFiles,
	// and returns the new ID.
	AddRun(checkout string, run fix.Run) (id string, err error)
	// ReadHistory reads every run. A corrupt file, or one with a newer format
	// version, is not an error: it is listed in UnreadableFiles and left unchanged.
	ReadHistory(checkout string) (fix.History, error)
}

// Executor is a headless coding client.
type Executor interface {
	// ExecuteTask returns after the client exits. Cancelling ctx stops the client.
	// It returns fault.NotFound if the client is not installed, fault.Denied if it
	// is logged out, and fault.Unavailable for other failures. Files may have
	// changed in every case.
	ExecuteTask(ctx context.Context, task fix.Task) (fix.ExecutorResult, error)
}

// Model is a provider of language models.
type Model interface {
	StartConversation(apiKey string, config analysis.ConversationConfig) Conversation
}

// Conversation holds the message history. It must not be used after an error.
type Conversation interface {
	// SendMessage returns the model's reply, retrying transient failures. It returns
	// fault.Denied for a rejected key, fault.NotFound for an unknown model, and
	// fault.Unavailable if overload or disconnection persists. The reply's Usage is
	// set even on error.
	SendMessage(ctx context.Context, message analysis.Message) (analysis.Reply, error)
}

// Analyzer is the use case that finds an issue's root cause.
type Analyzer interface {
	// AnalyzeIssue records and returns a run with an analysis. If only recording
	// fails, it returns both the run and the error.
	AnalyzeIssue(ctx context.Context, request analysis.Request) (fix.Run, error)
}

// Fixer is the use case that has an executor fix an issue.
type Fixer interface {
	// FixIssue records and returns the executor's changes. An empty diff is an
	// error. If the executor changed files and then failed, it returns both the run
	// and the error.
	FixIssue(ctx context.Context, request fix.Request) (fix.Run, error)
}

// PublishService is the use case that publishes each fix run at most once, with
// the issue's newest analysis. An empty result is not an error.
type PublishService interface {
	// PostBack publishes the uncommitted changes.
	PostBack(ctx context.Context, request fix.PostBackRequest) (fix.PublishResult, error)
	// PublishRun publishes the recorded run runID, or the issue's newest changes if
	// runID is empty.
	PublishRun(ctx context.Context, issue, runID string) (fix.PublishResult, error)
}
