package searchfiles

import (
	"cmp"
	"context"
	"strings"

	"github.com/parecode/parecode/domain/code/reply"
	"github.com/parecode/parecode/domain/code/search"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/ports/code/codeport"
)

// maxErrorTokens keeps a result that is sent as an error under the 10,000
// characters at which Claude Code truncates one.
const maxErrorTokens = 2400

// PathCorrector is a codeport.SearchService that saves the turn which a wrongly
// guessed path would cost. It replaces a missing path by its existing suffix, or
// else skips it, and says so. If no path remains, it fails with fault.NotFound,
// and the message has the result for the whole workspace.
type PathCorrector struct{ Next codeport.SearchService }

// Search implements codeport.SearchService.
func (c PathCorrector) Search(ctx context.Context, ws codeport.Workspace, request search.Request) (search.Result, error) {
	if err := request.ValidateLimits(); err != nil {
		return search.Result{}, err
	}
	var paths, notes, missingNames []string
	hasTarget := false
	for _, name := range request.Paths {
		isExclusion := strings.HasPrefix(name, "!")
		if !isExclusion && !workspace.HasWildcard(name) && codeport.IsMissing(ws, name) {
			suffix, ok := codeport.FindExistingSuffix(ws, name)
			if !ok {
				missingNames = append(missingNames, reply.QuotePath(name))
				continue
			}
			notes = append(notes, reply.QuotePath(name)+" does not exist; searched "+reply.QuotePath(suffix)+".")
			name = suffix
		}
		hasTarget = hasTarget || !isExclusion
		paths = append(paths, name)
	}
	request.Paths = paths
	missing := "Not found: " + text.FormatList(missingNames, 5) + "."
	if len(missingNames) > 0 && !hasTarget {
		request.MaxTokens = min(cmp.Or(request.MaxTokens, maxErrorTokens), maxErrorTokens)
		result, err := c.Next.Search(ctx, ws, request)
		if err != nil {
			return search.Result{}, fault.NotFound.Errorf("%s %w", missing, err)
		}
		return search.Result{}, fault.NotFound.Errorf("%s The whole workspace has %s", missing, result.RenderText())
	}
	result, err := c.Next.Search(ctx, ws, request)
	if err != nil {
		return search.Result{}, err
	}
	if len(missingNames) > 0 {
		notes = append(notes, missing)
	}
	for _, note := range notes {
		result.AddNote(note)
	}
	return result, nil
}
