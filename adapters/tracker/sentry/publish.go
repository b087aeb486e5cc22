package sentry

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/domain/tracker/sentryjson"
)

// Sentry documents no size limit for comments. longCommentBytes is tried first;
// shortCommentBytes is the limit that Sentry's own tools use.
const (
	longCommentBytes  = 60_000
	shortCommentBytes = 4096
)

// PublishFixRun implements trackerport.FixRunPublisher. It posts run as a comment
// whose last line contains run.ID, which makes the call idempotent.
func (t *Tracker) PublishFixRun(ctx context.Context, target issue.Issue, run issue.FixRun) (issue.PublishResult, error) {
	t.publishMutex.Lock()
	defer t.publishMutex.Unlock()

	path := formatIssuePath(target) + "notes/"
	bodyFormat := `{"text":%s}`
	posted, err := t.hasRun(ctx, path, run)
	if isEndpointMissing(err) { // GlitchTip
		path = formatIssuePath(target) + "comments/"
		bodyFormat = `{"data":{"text":%s}}`
		posted, err = t.hasRun(ctx, path, run)
	}
	switch {
	case isEndpointMissing(err):
		return issue.PublishResult{}, issue.NewIssueNotFoundError(target.ShortID)
	case err != nil:
		return issue.PublishResult{}, err
	case posted:
		return issue.PublishResult{AlreadyPublished: true, URL: target.URL}, nil
	}

	for _, maxBytes := range []int{longCommentBytes, shortCommentBytes} {
		body, omitted := renderComment(run, maxBytes)
		quoted, _ := json.Marshal(body) // A string always encodes.
		if _, err = t.requestJSON(ctx, http.MethodPost, path, nil, fmt.Appendf(nil, bodyFormat, quoted)); err == nil {
			return issue.PublishResult{URL: target.URL, OmittedPaths: omitted}, nil
		}
		// The POST may have succeeded despite the error, or another process may have posted
		// the run.
		posted, checkErr := t.hasRun(ctx, path, run)
		if posted {
			return issue.PublishResult{URL: target.URL, OmittedPaths: omitted}, nil
		}
		if checkErr != nil || len(body) <= shortCommentBytes || !hasStatus(err, http.StatusBadRequest, http.StatusRequestEntityTooLarge) {
			break
		}
	}
	return issue.PublishResult{}, fmt.Errorf("%w Publishing again is safe: it never posts a run twice.", err)
}

func (t *Tracker) hasRun(ctx context.Context, path string, run issue.FixRun) (found bool, err error) {
	err = t.visitPages(ctx, path, url.Values{}, func(c gjson.Result) bool {
		found = strings.HasSuffix(strings.TrimSpace(c.Get("data.text").Str), formatRunMarker(run))
		return !found
	})
	return found, err
}

const runMarkerPrefix = "Parsemend fix run `"

func formatRunMarker(run issue.FixRun) string { return runMarkerPrefix + run.ID + "`" }

// ListIssueFixRuns implements trackerport.EvidenceReader. It parses the comments that
// PublishFixRun posted.
func (t *Tracker) ListIssueFixRuns(ctx context.Context, target issue.Issue, limit int) ([]issue.FixRunSummary, error) {
	var runs []issue.FixRunSummary
	collectRun := func(comment gjson.Result) bool {
		body, id, _ := strings.CutLast(strings.TrimSpace(comment.Get("data.text").Str), runMarkerPrefix)
		if id = strings.TrimSuffix(id, "`"); isSafePathSegment(id) {
			run := issue.FixRun{ID: id, Issue: target.ShortID, Time: sentryjson.ParseTime(comment.Get("dateCreated"))}
			if section, ok := strings.CutPrefix(body, "**Summary**\n\n"); ok {
				_, run.Summary, _ = strings.Cut(section, "\n") // Skip the opening fence.
			}
			runs = append(runs, run.Summarize())
		}
		return true
	}
	err := t.visitPages(ctx, formatIssuePath(target)+"notes/", url.Values{}, collectRun)
	if isEndpointMissing(err) { // GlitchTip
		err = t.visitPages(ctx, formatIssuePath(target)+"comments/", url.Values{}, collectRun)
	}
	slices.SortStableFunc(runs, func(a, b issue.FixRunSummary) int { return b.Time.Compare(a.Time) })
	return runs[:min(limit, len(runs))], t.wrapUnsupportedError("comments", err)
}

// renderComment renders run as Markdown of at most maxBytes, and returns the paths of
// the diffs that did not fit. A diff is never truncated, because a partial diff is
// misleading.
func renderComment(run issue.FixRun, maxBytes int) (body string, omitted []string) {
	var out strings.Builder
	writeSection := func(heading, content string) {
		if content != "" {
			// A fence may be as long as its content, and occurs twice.
			for maxContentBytes := maxBytes / 6; len(renderCodeBlock("", content)) > maxBytes/6; maxContentBytes /= 2 {
				content = text.Clip(content, maxContentBytes-len("```\n\n```\n\n…"))
			}
			out.WriteString("**" + heading + "**\n\n" + renderCodeBlock("", content))
		}
	}
	writeSection("Summary", run.Summary)
	if run.Analysis != nil {
		writeSection("Root cause", run.Analysis.RootCause)
		writeSection("Plan", run.Analysis.Plan)
	}
	writeSection("Made by", run.Executor)

	const omissionFormat = "Left out for lack of room: the diff of %s.\n\n"
	reserve := len(omissionFormat) + len("1,000,000 files") + len(formatRunMarker(run))
	for _, diff := range run.Diffs {
		if block := renderPatch(diff.Patch); out.Len()+len(block)+reserve <= maxBytes {
			out.WriteString(block)
		} else {
			omitted = append(omitted, diff.Path)
		}
	}
	if omitted != nil {
		fmt.Fprintf(&out, omissionFormat, text.FormatCount(len(omitted), "file"))
	}
	return out.String() + formatRunMarker(run), omitted
}

// renderPatch uses base64 for a patch that a comment would corrupt.
func renderPatch(patch string) string {
	if utf8.ValidString(patch) {
		return renderCodeBlock("diff", patch)
	}
	return "A patch that is not UTF-8, in base64:\n\n" + renderCodeBlock("", base64.StdEncoding.EncodeToString([]byte(patch)))
}

// renderCodeBlock fences content, so that it is not rendered as links, images or
// mentions.
func renderCodeBlock(language, content string) string {
	return text.FormatCodeBlock(language, content) + "\n"
}
