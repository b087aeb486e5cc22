// Package issue defines the tracker's entities: projects, issues (groups of events),
// code mappings and fix runs.
package issue

import (
	"strconv"
	"strings"
	"time"

	"github.com/parecode/parecode/domain/common/fault"
)

// Issue is a group of events with one cause. Title, Culprit and Level come from its
// newest event, and are untrusted.
type Issue struct {
	// ID is the tracker's internal ID; ShortID is the user-facing one, such as shop-12.
	ID      string `json:"id"`
	ShortID string `json:"short_id"`
	// Project is a slug.
	Project string `json:"project"`
	Title   string `json:"title"`
	Culprit string `json:"culprit,omitempty"`
	Level   string `json:"level,omitempty"`
	Status  Status `json:"status"`
	// Count includes the events that retention has since dropped.
	Count int `json:"count"`
	// UserCount is the number of distinct users that the events named.
	UserCount int       `json:"users"`
	FirstSeen time.Time `json:"first_seen"`
	LastSeen  time.Time `json:"last_seen"`
	// Environment is set if the counts and times are those of one environment.
	Environment string `json:"environment,omitempty"`
	// FirstRelease and LastRelease are those of the oldest and newest events that have one.
	FirstRelease string `json:"first_release,omitempty"`
	LastRelease  string `json:"last_release,omitempty"`
	// Regressed means that an event reopened the issue, and no status was set since.
	Regressed bool `json:"regressed,omitempty"`
	// EventID is set if the issue was looked up by the ID of one of its events.
	EventID string `json:"-"`
	// URL is the issue's page in a remote tracker.
	URL string `json:"url,omitempty"`
}

// IsNew reports whether i is unresolved, has not regressed, and was first seen within a
// day before now.
func (i Issue) IsNew(now time.Time) bool {
	return i.Status == Unresolved && !i.Regressed && now.Sub(i.FirstSeen) < 24*time.Hour
}

// MaxEnvironmentBytes bounds the name of an environment.
const MaxEnvironmentBytes = 64

// FormatShortID returns the short ID of an issue in the embedded tracker.
func FormatShortID(project string, number int) string { return project + "-" + strconv.Itoa(number) }

// ParseShortID is the inverse of FormatShortID. It is case-insensitive.
func ParseShortID(id string) (project string, number int, ok bool) {
	project, suffix, _ := strings.CutLast(strings.ToLower(strings.TrimSpace(id)), "-")
	number, err := strconv.Atoi(suffix)
	if project == "" || err != nil {
		return "", 0, false
	}
	return project, number, true
}

// Status indicates whether an issue needs attention.
type Status string

// The statuses. Resolving, ignoring and reopening each set one of them.
const (
	Unresolved Status = "unresolved"
	Resolved   Status = "resolved"
	Ignored    Status = "ignored"
)

// ParseStatus parses a status, case-insensitively.
func ParseStatus(s string) (Status, error) {
	switch status := Status(strings.ToLower(strings.TrimSpace(s))); status {
	case Unresolved, Resolved, Ignored:
		return status, nil
	}
	return "", fault.Invalid.Errorf("%q is not a status. Use unresolved, resolved or ignored.", s)
}

// NewIssueNotFoundError returns the fault.NotFound for an unknown ID or short ID.
func NewIssueNotFoundError(ref string) error {
	return fault.NotFound.Errorf("There is no issue %q.", ref)
}
