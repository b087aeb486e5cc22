package e2e

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/parecode/parecode/tests/harness"
)

func TestEditRenamesWithSearchCountAndUndoes(t *testing.T) {
	files := map[string]string{
		"a.go":       "package a\r\n\r\nfunc get() { get(); forget() }\r\n",
		"sub/b.py":   "\ufeffget(géget, get)",
		".gitignore": "out/\n",
		"out/c.txt":  "get\n",
		"d.bin":      "\x00 get\n",
	}
	user := harness.NewUser(t, files)
	server := user.StartMCPServer(t, "parecode")
	rename := func(count string) harness.Reply {
		return server.CallTool(t, "ParecodeEdit", `{"edits":[{"file":".","oldString":"get","newString":"load","match":"word","count":`+count+`}]}`)
	}
	if reply := rename("9"); !reply.IsError || !strings.HasSuffix(reply.Text, "a.go: 2\nsub/b.py: 2") {
		t.Errorf("a wrong count gave %+v", reply)
	}
	searchReply := server.MustCallTool(t, "ParecodeSearch", `{"pattern":"get","match":"word"}`)
	renameReply := rename(regexp.MustCompile(`\d+`).FindString(searchReply))
	receipt, warning, _ := strings.Cut(renameReply.Text, "\n")
	summary, id, _ := strings.Cut(receipt, " undo: ")
	if summary != "4 replacements in a.go:3, sub/b.py:1." || !strings.Contains(warning, "d.bin (binary)") {
		t.Fatalf("the reply is %+v", renameReply)
	}
	goSource := user.ReadFile(t, "a.go")
	pythonSource := user.ReadFile(t, "sub/b.py")
	if goSource != "package a\r\n\r\nfunc load() { load(); forget() }\r\n" || pythonSource != "\ufeffload(géget, load)" {
		t.Errorf("got %q and %q", goSource, pythonSource)
	}
	server.MustCallTool(t, "ParecodeEdit", `{"undo":"`+strings.TrimSpace(id)+`"}`)
	for name, content := range files {
		if actual := user.ReadFile(t, name); actual != content {
			t.Errorf("after the undo, %s is %q", name, actual)
		}
	}
}

func TestEditCommandPrintsPatchAndJSON(t *testing.T) {
	user := harness.NewUser(t, map[string]string{"a.txt": "\xe9\r\nold"})
	const edits = `"edits":[{"file":"a.txt","oldString":"old","newString":"new"}]`
	dryRun := user.Run(t, `{"dryRun":true,`+edits+`}`, "parecode", "edit")
	const ending = "@@ -1,2 +1,2 @@\n \xe9\r\n-old\n\\ No newline at end of file\n+new\n\\ No newline at end of file\n"
	if !strings.HasSuffix(dryRun.Stdout, ending) || user.ReadFile(t, "a.txt") != "\xe9\r\nold" {
		t.Errorf("the dry run gave %+v", dryRun)
	}

	var result struct {
		Undo  string
		Files []struct{ Replacements int }
	}
	output := user.Run(t, "\ufeff{"+edits+"}\r\n", "parecode", "edit", "--json")
	if err := json.Unmarshal([]byte(output.Stdout), &result); err != nil || result.Undo == "" || len(result.Files) != 1 || result.Files[0].Replacements != 1 {
		t.Errorf("got %+v, %v", output, err)
	}
	if again := user.Run(t, "{"+edits+"}", "parecode", "edit"); again.ExitCode != 2 || !strings.Contains(again.Stderr, "No files changed") {
		t.Errorf("a rejected edit gave %+v", again)
	}
}

func TestEditTruncatesLargeDryRunOverMCP(t *testing.T) {
	user := harness.NewUser(t, map[string]string{"a.txt": strings.Repeat("an old line\n", 20_000)})
	reply := user.StartMCPServer(t, "parecode").MustCallTool(t, "ParecodeEdit", `{"dryRun":true,"edits":[{"file":"a.txt","oldString":"old","newString":"new","replaceAll":true}]}`)
	if len(reply) > 40_000 || !strings.Contains(reply, "20000 replacements") || !strings.Contains(reply, "Left out: ") {
		t.Errorf("got %d bytes: %.200s", len(reply), reply)
	}
}

func TestEditAcceptsRangeThatServerShowed(t *testing.T) {
	const arguments = `{"edits":[{"file":"a.txt","replaceLines":[1,2],"expect":"one","content":"x"}]}`
	for toolName, readArguments := range map[string]string{
		"ParecodeSearch": `{"pattern":"one|two"}`,
		"ParecodeExpand": `{"file":"a.txt"}`,
	} {
		user := harness.NewUser(t, map[string]string{"a.txt": "\ufeffone\r\ntwo\r\nthree\r\n"})
		server := user.StartMCPServer(t, "parecode")
		if reply := server.CallTool(t, "ParecodeEdit", arguments); !reply.IsError {
			t.Errorf("before %s: got %+v", toolName, reply)
		}
		server.MustCallTool(t, toolName, readArguments)
		server.MustCallTool(t, "ParecodeEdit", arguments)
		if actual := user.ReadFile(t, "a.txt"); actual != "\ufeffx\r\nthree\r\n" {
			t.Errorf("after %s: got %q", toolName, actual)
		}
	}
}
