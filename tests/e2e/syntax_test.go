package e2e

import (
	"strings"
	"testing"

	"github.com/parecode/parecode/tests/harness"
)

func TestSyntaxCheckSurvivesParserCrash(t *testing.T) {
	user := harness.NewUser(t, map[string]string{"a.ts": "f(1)\n", "deep.js": "old\n" + strings.Repeat("(", 1<<20)})
	server := user.StartMCPServer(t, "parecode")
	server.MustCallTool(t, "ParecodeEdit", `{"edits":[{"file":"deep.js","oldString":"old","newString":"new"}]}`)

	const invalidEdit = `"edits":[{"file":"a.ts","oldString":")","newString":"]"}]`
	if reply := server.CallTool(t, "ParecodeEdit", "{"+invalidEdit+"}"); !strings.Contains(reply.Text, "1:4: ") || user.ReadFile(t, "a.ts") != "f(1)\n" {
		t.Errorf("the edit was not rejected with its position: %s", reply.Text)
	}
	server.MustCallTool(t, "ParecodeEdit", `{"force":true,`+invalidEdit+"}")
	if user.ReadFile(t, "a.ts") != "f(1]\n" {
		t.Error("force did not skip the syntax check")
	}
}
