package trackerport

import (
	"context"

	"github.com/parecode/parecode/domain/tracker/issue"
)

// AdminService is the use case that changes projects, code mappings, webhooks and issue
// statuses. An unknown project or issue is fault.NotFound, with suggestions. With Sentry
// or GlitchTip, every method but SetStatus fails with fault.Conflict.
type AdminService interface {
	TokenService
	WebhookStore
	// AddProject returns the project name, which it creates if necessary. An invalid name
	// is fault.Invalid.
	AddProject(ctx context.Context, name string) (project issue.Project, isCreated bool, err error)
	// RenewKey replaces the key of project, which invalidates its DSN.
	RenewKey(ctx context.Context, project string) (issue.Project, error)
	// RemoveProject deletes project and all its data. It fails with
	// fault.Conflict if the project has issues and force is false.
	RemoveProject(ctx context.Context, project string, force bool) error
	// SaveMappings normalizes and stores mappings, and returns them as stored.
	// If any source root is invalid, it stores none and fails with fault.Invalid.
	// Replacing a mapping with one whose directory is not in the checkout is fault.Conflict.
	SaveMappings(ctx context.Context, project string, mappings ...issue.Mapping) ([]issue.Mapping, error)
	// DeleteMapping removes the mapping for stackRoot, which need not be
	// normalized, or fails with fault.NotFound.
	DeleteMapping(ctx context.Context, project, stackRoot string) error
	// SetStatus sets the status of the issues with these short IDs, IDs or URLs, and
	// returns those that it updated. If one is unknown, it updates none.
	SetStatus(ctx context.Context, status issue.Status, references ...string) ([]issue.Issue, error)
}
