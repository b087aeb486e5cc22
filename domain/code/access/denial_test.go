package access

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/parecode/parecode/domain/code/workspace"
)

func TestListDenialsReturnsAbsolutePathsInOriginalCase(t *testing.T) {
	anchors := Anchors{Home: "/home/u", SourceDirectories: []string{"/home/u/.claude"}, WorkingDirectories: []string{"/My [App]"}}
	policy := Policy{DataDirectories: []string{"/data"}}
	policy.Rules = ParseRules(RuleList{Entries: []string{"Read(./a/Secret/**)", "Read(a/Secret)", "Write(*.lock)", "Write", "Edit(/notes)"}}, anchors)
	expected := []Denial{
		{workspace.Read, "/data", "", true},
		{workspace.Read, "/My [App]/a/Secret", "", false},
		{workspace.Edit, "/My [App]", "**/*.lock", false},
		{workspace.Edit, "/home/u/.claude/notes", "", false},
	}
	if diff := cmp.Diff(expected, policy.ListDenials()); diff != "" {
		t.Error(diff)
	}
}
