package confinement

import (
	"strings"
	"sync"
	"testing"
)

func TestClaimInstructionFilesNamesEachFileOnce(t *testing.T) {
	f := newFixture(t, map[string]string{
		"p/CLAUDE.md": "", "p/.claude/rules/always.md": "", "p/.claude/rules/lang/go.md": "---\npaths: \"*.go\"\n---\n",
		"p/web/CLAUDE.md": "", "p/web/src/CLAUDE.local.md": "", "p/web/.claude/rules/all.md": "", "p/web/.claude/rules/css.md": "---\npaths: src/*.css\n---\n",
		"home/.claude/rules/sql.md": "---\npaths: db/*.sql\n---\n", "p/api/CLAUDE.md": "",
	})
	f.ClaimedInstructions = &sync.Map{}
	for _, c := range []struct{ shown, expected string }{
		{"a.txt ../other/a.go api/CLAUDE.md", ""},
		{"web/src/a.js web/b.js", "web/CLAUDE.md web/.claude/rules/all.md web/src/CLAUDE.local.md"},
		{"web/src/a.js", ""},
		{"web/src/a.css x/a.go", ".claude/rules/lang/go.md web/.claude/rules/css.md"},
		{"db/a.sql", f.joinPath("home/.claude/rules/sql.md")},
	} {
		if actual := strings.Join(f.mustOpen(t).ClaimInstructionFiles(strings.Fields(c.shown)), " "); actual != c.expected {
			t.Errorf("%s: got %q, expected %q", c.shown, actual, c.expected)
		}
	}
}
