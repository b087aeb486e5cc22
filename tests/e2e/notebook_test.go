package e2e

import (
	"strings"
	"testing"

	"github.com/parecode/parecode/tests/harness"
)

func TestNotebookSearchTotalEqualsEditCount(t *testing.T) {
	files := map[string]string{
		// Only the cells' source has a match: after a tab escape, and never in a key or an output.
		"a.ipynb": "{\"cells\": [{\"cell_type\": \"code\",\n\"outputs\": [\"outputs\"],\n\"source\": [\"if a:\\n\", \"\\toutputs = 1\"]}]}\n",
		"b.ipynb": `{"cells": [{"source": "\toutputs"}]}`,
		"c.ipynb": `{"cells": [{"outputs": [], "source": []}]}`,
	}
	for name, environment := range map[string][]string{"default PATH": nil, "without rg": {"PATH="}} {
		t.Run(name, func(t *testing.T) {
			user := harness.NewUser(t, files)
			user.Env = append(user.Env, environment...)
			server := user.StartMCPServer(t, "parecode")
			reply := server.MustCallTool(t, "ParecodeSearch", `{"pattern":"outputs","match":"word"}`)
			if !strings.HasPrefix(reply, "2 matches") || !strings.Contains(reply, "\n2:\toutputs = 1") {
				t.Errorf("the search gave %q", reply)
			}
			const rename = `"file":".","oldString":"outputs","newString":"a\"b","match":"word","count":2}`
			if reply := server.MustCallTool(t, "ParecodeEdit", `{"dryRun":true,`+rename); !strings.Contains(reply, "\n+\ta\"b = 1\n") {
				t.Errorf("the dry run gave %q", reply)
			}
			server.MustCallTool(t, "ParecodeEdit", `{`+rename)
			for file, before := range files {
				if actual, expected := user.ReadFile(t, file), strings.Replace(before, `\toutputs`, `\ta\"b`, 1); actual != expected {
					t.Errorf("%s: got %q, expected %q", file, actual, expected)
				}
			}
		})
	}
}
