package e2e

import (
	"runtime"
	"strings"
	"testing"

	"github.com/parecode/parecode/tests/harness"
)

func TestEditRejectsOtherSystemsBackslashSyntax(t *testing.T) {
	expectedErrors := map[string]string{
		`{"file":"a","match":"regex","oldString":"(v)1","newString":"\\g<1>2"}`: "Write ${1}",
	}
	if runtime.GOOS != "windows" {
		expectedErrors[`{"file":"src\\b","create":"x"}`] = "contains a backslash"
	}
	server := harness.NewUser(t, map[string]string{"a": "v1\n"}).StartMCPServer(t, "parecode")
	for arguments, expected := range expectedErrors {
		if reply := server.CallTool(t, "ParecodeEdit", arguments); !reply.IsError || !strings.Contains(reply.Text, expected) {
			t.Errorf("%s: got %+v, expected %q", arguments, reply, expected)
		}
	}
}

func TestEditRunsGoimportsOnlyOnRequest(t *testing.T) {
	const before = "package a\n\nimport \"os\"\n\nvar A = os.Args\n"
	comment := "// " + strings.Repeat("x", 700) + "\n"
	edits := `"edits":[{"file":"a.go","oldString":"os.Args","newString":"fmt.Sprint( 1 )"}]`
	rejectedEdits := strings.Replace(edits, "]", `,{"oldString":"packet a","newString":"`+strings.TrimSpace(comment)+`\npackage a"}]`, 1)
	const fixed = "package a\n\nimport \"fmt\"\n\nvar A = fmt.Sprint(1)\n"
	for name, c := range map[string]struct {
		calls    []string
		expected string
	}{
		"by default": {[]string{`{` + edits + `}`}, "package a\n\nimport \"os\"\n\nvar A = fmt.Sprint( 1 )\n"},
		"on request": {[]string{`{"goimports":true,` + edits + `}`}, fixed},
		"in a retry": {[]string{`{"goimports":true,` + rejectedEdits + `}`, `{"retry":"r1","edits":[{"number":2,"oldString":"package a"}]}`}, comment + fixed},
	} {
		user := harness.NewUser(t, map[string]string{"go.mod": "module a\n", "a.go": before})
		server := user.StartMCPServer(t, "parecode")
		for _, call := range c.calls {
			server.CallTool(t, "ParecodeEdit", call)
		}
		if actual := user.ReadFile(t, "a.go"); actual != c.expected {
			t.Errorf("%s: got %q, expected %q", name, actual, c.expected)
		}
	}
}

func TestEditRetryKeepsDefaultFiles(t *testing.T) {
	rejected := `{"file":"b","oldString":"twoo!","newString":"` + strings.Repeat("y", 700) + `"},{"oldString":"x","newString":"z"}`
	for name, c := range map[string]struct{ call, correction, expectedA, expectedB string }{
		"the call's":          {`{"file":"a","edits":[` + rejected + `]}`, `"oldString":"two","newString":"2"`, "one z", "2 x"},
		"the previous edit's": {`{"edits":[` + rejected + `]}`, `"file":"a","oldString":"one","newString":"1"`, "1 x", "two z"},
	} {
		user := harness.NewUser(t, map[string]string{"a": "one x", "b": "two x"})
		server := user.StartMCPServer(t, "parecode")
		server.CallTool(t, "ParecodeEdit", c.call)
		server.MustCallTool(t, "ParecodeEdit", `{"retry":"r1","edits":[{"number":1,`+c.correction+`}]}`)
		if a, b := user.ReadFile(t, "a"), user.ReadFile(t, "b"); a != c.expectedA || b != c.expectedB {
			t.Errorf("%s: the files are %q and %q", name, a, b)
		}
	}
}

func TestEditRetriesRejectedCallWithCorrectionsOnly(t *testing.T) {
	user := harness.NewUser(t, map[string]string{"a": "one\n"})
	server := user.StartMCPServer(t, "parecode")
	content := strings.Repeat("x", 700)
	edits := `"edits":[{"file":"b","create":"` + content + `"},{"file":"a","oldString":"won","newString":"two"}]`
	if reply := server.CallTool(t, "ParecodeEdit", `{"dryRun":true,`+edits+`}`); strings.Contains(reply.Text, "retry") {
		t.Errorf("a dry run offers a retry: %s", reply.Text)
	}
	assertContains(t, server.CallTool(t, "ParecodeEdit", `{`+edits+`}`).Text, `retry: "r1"`)
	assertContains(t, server.CallTool(t, "ParecodeEdit", `{"retry":"r1","edits":[{"number":3,"oldString":"one"}]}`).Text, "has 2 edits")
	const retry = `{"retry":"r1","edits":[{"number":2,"file":"","oldString":"one","newString":""}]}`
	server.MustCallTool(t, "ParecodeEdit", retry)
	if a, b := user.ReadFile(t, "a"), user.ReadFile(t, "b"); a != "two\n" || b != content {
		t.Errorf("the files are %q and %q", a, b)
	}
	assertContains(t, server.CallTool(t, "ParecodeEdit", retry).Text, "names no rejected call")
	server.MustCallTool(t, "ParecodeEdit", `{"retry":"","edits":[{"number":0,"file":"a","oldString":"two","newString":"three"}]}`)
	assertContains(t, server.MustCallTool(t, "ParecodeEdit", `{"retry":"","edits":[],"undo":"last"}`), "Undid")
}
