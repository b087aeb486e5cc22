package trackerport

import (
	"context"
	"time"

	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/domain/tracker/sourcemap"
)

// ArtifactStore stores the source maps and releases that builds upload.
type ArtifactStore interface {
	// SaveSourceMap stores a map, replacing one whose upload differs only in Digest. The
	// least recently uploaded maps are deleted when all exceed their share of the size
	// limit. It fails with fault.TooLarge if content alone exceeds that share.
	SaveSourceMap(ctx context.Context, project issue.Project, upload sourcemap.Upload, content sourcemap.Content) error
	// ListSourceMaps returns the uploads that have debugID or fileName, newest first.
	// An empty debugID matches nothing.
	ListSourceMaps(ctx context.Context, project issue.Project, debugID, fileName string) ([]sourcemap.Upload, error)
	// ReadSourceMap returns the content with this digest, or fault.NotFound.
	ReadSourceMap(ctx context.Context, digest string) (sourcemap.Content, error)
	// SaveRelease adds release. If its version exists, only a Finalized that is not zero
	// is stored.
	SaveRelease(ctx context.Context, release issue.Release) error
	// GetRelease returns the release with this version, or fault.NotFound.
	GetRelease(ctx context.Context, version string) (issue.Release, error)
}

// ArtifactService is the use case that accepts a build's source maps and releases.
type ArtifactService interface {
	// FindProjects returns the project for each slug or ID in references, or all projects
	// if there is none. An unknown one is fault.NotFound.
	FindProjects(ctx context.Context, references ...string) ([]issue.Project, error)
	// UploadSourceMap stores a map for the events that project sends from now on. It sets
	// upload.Digest.
	UploadSourceMap(ctx context.Context, project issue.Project, upload sourcemap.Upload, content sourcemap.Content) error
	// SaveRelease creates the release version if necessary, and finalizes it unless
	// finalized is zero. An invalid version is fault.Invalid.
	SaveRelease(ctx context.Context, version string, finalized time.Time) (issue.Release, error)
	// GetRelease returns the release with this version, or fault.NotFound.
	GetRelease(ctx context.Context, version string) (issue.Release, error)
}

// EventTranslator is the use case that applies uploaded source maps.
type EventTranslator interface {
	// TranslateEvent returns a copy of e with its generated frames at their original
	// positions. A frame whose map is unusable is kept, with a MapWarning.
	TranslateEvent(ctx context.Context, project issue.Project, e event.Event) (event.Event, error)
}
