package bundle

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/issue"
)

// The default and maximum number of issues in a list.
const (
	defaultLimit = 20
	MaxLimit     = 500
)

// NoProjectsMessage tells a new user how to begin.
const NoProjectsMessage = "There are no projects yet: run `parsemend projects add NAME`, or `parsemend login` to use Sentry."

// ListRequest is the arguments of a request for a list of issues, as they were given.
type ListRequest struct {
	Project, Status, Query, Environment, Release, Since, Sort string
	Limit                                                     int
}

// ParseFilter validates r. An empty Status means unresolved, unless Query is an ID, and
// "all" selects every status. A Limit of 0 means defaultLimit.
func (r ListRequest) ParseFilter(now time.Time) (filter issue.Filter, err error) {
	const maxQueryBytes = 500
	filter = issue.Filter{
		Project: strings.TrimSpace(r.Project), Text: strings.TrimSpace(r.Query), Limit: min(cmp.Or(r.Limit, defaultLimit), MaxLimit),
		Environment: text.Clip(strings.TrimSpace(r.Environment), issue.MaxEnvironmentBytes),
		Release:     text.Clip(strings.TrimSpace(r.Release), issue.MaxReleaseBytes),
		SinceDeploy: strings.EqualFold(strings.TrimSpace(r.Since), "deploy"),
	}
	if r.Limit < 0 {
		return filter, fault.Invalid.Errorf("limit is %d. Use 1 or more.", r.Limit)
	}
	if len(filter.Text) > maxQueryBytes {
		return filter, fault.Invalid.Errorf("query has %d bytes. Use a few words, in at most %d.", len(filter.Text), maxQueryBytes)
	}
	if filter.Sort, err = issue.ParseSort(r.Sort); err != nil {
		return filter, err
	}
	if !filter.SinceDeploy {
		if filter.Since, err = issue.ParseSince(r.Since, now); err != nil {
			return filter, err
		}
	}
	status := strings.TrimSpace(r.Status)
	if _, isID := event.ParseID(filter.Text); strings.EqualFold(status, "all") || (isID && status == "") {
		return filter, nil
	}
	if filter.Status, err = issue.ParseStatus(cmp.Or(status, string(issue.Unresolved))); err != nil {
		return filter, fault.Invalid.Errorf("%q is not a status. Use unresolved, resolved, ignored or all.", text.Clip(status, 60))
	}
	return filter, nil
}

// IssueList is the issues that match Filter, in its order.
type IssueList struct {
	Filter issue.Filter
	Issues []issue.Issue
	// HasMore is true if Filter.Limit truncated the list.
	HasMore bool
	// NoProjects is true if the tracker has no projects.
	NoProjects bool
	// Now is the reference time for the age of each issue.
	Now time.Time
}

// RenderText renders a line for each issue.
func (l IssueList) RenderText() string {
	if l.NoProjects {
		return NoProjectsMessage + "\n"
	}
	if len(l.Issues) == 0 {
		message := joinNonEmpty(" ", "No", string(l.Filter.Status), "issues", wrapNonEmpty("in ", EscapeControlCharacters(l.Filter.Project), ""))
		if l.Filter.IsSearch() {
			message += " match"
		}
		if l.Filter.SinceDeploy {
			message += " (since deploy needs events that have a release)"
		}
		if l.Filter.Status != "" {
			return message + ". Status all lists the others too.\n"
		}
		return message + ".\n"
	}
	var lines []string
	for _, i := range l.Issues {
		title := text.Clip(EscapeControlCharacters(cmp.Or(i.Title, "(no message)")), 140)
		lines = append(lines, joinNonEmpty(" | ", EscapeControlCharacters(l.formatMetadata(i)), title, text.Clip(EscapeControlCharacters(i.Culprit), 80)))
	}
	if !l.HasMore {
		return fenceAsData(lines)
	}
	var hints []string
	if l.Filter.Limit < MaxLimit {
		hints = append(hints, "raise limit")
	}
	if l.Filter.Project == "" {
		hints = append(hints, "name a project")
	}
	return fenceAsData(lines) + joinNonEmpty(": ", "There are more", strings.Join(hints, ", or ")) + ".\n"
}

// formatMetadata omits a status that the filter implies, and a user count of 0.
func (l IssueList) formatMetadata(i issue.Issue) string {
	var status, users, state string
	if i.Status != l.Filter.Status {
		status = string(i.Status)
	}
	if i.UserCount > 0 {
		users = text.FormatCount(i.UserCount, "user")
	}
	if i.Regressed {
		state = "regressed"
	} else if i.IsNew(l.Now) {
		state = "new"
	}
	summary := joinNonEmpty(" ", i.ShortID, status, text.Clip(i.Level, 12), fmt.Sprintf("×%d", i.Count), text.FormatAge(i.LastSeen, l.Now))
	return joinNonEmpty(", ", summary, "first "+text.FormatAge(i.FirstSeen, l.Now), users, state)
}
