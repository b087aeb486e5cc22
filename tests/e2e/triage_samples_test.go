package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/parecode/parecode/tests/harness"
)

func assertMaxTokens(t *testing.T, label, text string, maxTokens int) {
	t.Helper()
	cost := harness.CountTokens(t, text)
	t.Logf("%s: %d o200k tokens", label, cost)
	if cost > maxTokens {
		t.Errorf("%s costs more than %d tokens", label, maxTokens)
	}
}

func TestTriageBundlesRealSDKEvents(t *testing.T) {
	t.Parallel()
	user := harness.NewSampleUser(t)
	ids := map[string]string{}
	counts := map[string]int{}
	newest := map[string]harness.Sample{}
	for _, sample := range harness.LoadSamples(t) {
		if sample.Issue != "" && ids[sample.Issue] == "" {
			counts[sample.Project]++
			ids[sample.Issue] = fmt.Sprintf("%s-%d", sample.Project, counts[sample.Project])
		}
		newest[sample.Issue] = sample
	}
	monorepo := user.StartMCPServer(t, "parsemend")
	for _, sample := range harness.LoadSamples(t) {
		if sample.Issue == "" {
			continue
		}
		t.Run(sample.File, func(t *testing.T) {
			brief := user.MustRun(t, "parsemend", "context", strings.ToUpper(ids[sample.Issue]), "--cwd", sample.App)
			full := monorepo.MustCallTool(t, "get_issue_context", fmt.Sprintf(`{"issue":%q,"include":"all"}`, ids[sample.Issue]))
			for directory, text := range map[string]string{"": brief, sample.App + "/": full} {
				assertContains(t, text, sample.Has...)
				assertNotContains(t, text, append(sample.Lacks, "changed since the event")...)
				if top := newest[sample.Issue].Top; top.File != "" {
					assertContains(t, text, fmt.Sprintf("## frames\n  %s%s:%d %s\n", directory, top.File, top.Line, top.Function))
					if !regexp.MustCompile(fmt.Sprintf(`\n%d>\s*%s\n`, top.Line, regexp.QuoteMeta(top.Source))).MatchString(text) {
						t.Errorf("line %d is not marked in:\n%s", top.Line, text)
					}
				}
			}
		})
	}

	checkout := user.StartMCPServer(t, "parsemend", "--cwd", filepath.Join("apps", "go")).MustCallTool(t, "get_issue_context", fmt.Sprintf(`{"issue":%q}`, ids["checkout"]))
	page := harness.User{Dir: harness.ModuleRoot()}.ReadFile(t, "docs/parsemend/overview.md")
	_, abridged, _ := strings.Cut(page, "````text\n")
	abridged, _, _ = strings.Cut(abridged, "````\n")
	// Each line of the abridged example must be in the bundle, in order.
	linePattern := strings.ReplaceAll(regexp.QuoteMeta(strings.ReplaceAll(abridged, "\n…\n", "\n")), "\n", "\n(?:.*\n)*")
	if abridged == "" || !regexp.MustCompile(linePattern).MatchString(checkout) {
		t.Errorf("docs/parsemend/overview.md does not show the bundle as it is now:\n%s", checkout)
	}
	assertMaxTokens(t, "the checkout bundle", checkout, 1250)
	if cli := user.MustRun(t, "parsemend", "context", ids["checkout"], "--cwd", "apps/go"); cli != checkout {
		t.Errorf("the CLI prints another text:\n%s", cli)
	}
}

func TestTriageToolSchemasStayWithinTokenBudget(t *testing.T) {
	t.Parallel()
	list, err := harness.NewUser(t, nil).StartMCPServer(t, "parsemend").Session.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	var all, reading string
	for _, tool := range list.Tools {
		line, _ := json.Marshal(tool)
		all += string(line) + "\n"
		if tool.Annotations.ReadOnlyHint {
			reading += string(line) + "\n"
		}
	}
	assertContains(t, reading, "list_issues", "get_issue_context")
	assertMaxTokens(t, "list_issues and get_issue_context", reading, 320)
	assertMaxTokens(t, "all tools", all, 600)
}
