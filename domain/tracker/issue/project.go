package issue

import (
	"net/url"
	"strings"

	"github.com/parecode/parecode/domain/common/fault"
)

// Project is one application that sends events.
type Project struct {
	// ID is a decimal number.
	ID   string `json:"id"`
	Slug string `json:"slug"`
	// Key lets an SDK send events, and nothing else. Remote projects have none.
	Key string `json:"key,omitempty"`
}

// DSN returns the URL with which an SDK sends to the server at serverURL.
func (p Project) DSN(serverURL url.URL) string {
	serverURL.User = url.User(p.Key)
	return serverURL.JoinPath(p.ID).String()
}

const maxSlugBytes = 50

// ParseSlug validates a new project's name and returns it in lower case.
func ParseSlug(name string) (string, error) {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	slug := strings.ToLower(strings.TrimSpace(name))
	if slug == "" || len(slug) > maxSlugBytes || !strings.Contains(letters, slug[:1]) || strings.Trim(slug, letters+"0123456789-_") != "" {
		return "", fault.Invalid.Errorf("%q is not a valid project name. Start with a letter, and use at most %d of a-z, 0-9, - and _.", name, maxSlugBytes)
	}
	return slug, nil
}

// NewProjectNotFoundError returns the fault.NotFound for an unknown slug.
func NewProjectNotFoundError(slug string) error {
	return fault.NotFound.Errorf("There is no project %q.", slug)
}

// Mapping turns a frame's path into a repository path, by replacing the prefix
// StackRoot with SourceRoot. Either may be empty.
type Mapping struct {
	StackRoot  string `json:"stack_root"`
	SourceRoot string `json:"source_root"`
}
