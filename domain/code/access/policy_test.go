package access

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/fault"
)

func newPolicy(rules ...string) Policy {
	anchors := Anchors{Home: "/home", SourceDirectories: []string{"/p"}, WorkingDirectories: []string{"/p"}}
	policy := Policy{Roots: []string{"/p", "/home"}, DataDirectories: []string{"/home/data"}, SettingsPaths: []string{"/p/dotfiles/claude.json", "/home/codex"}}
	policy.Rules = ParseRules(RuleList{Entries: rules, Source: "settings.json"}, anchors)
	return policy
}

func checkPath(p Policy, path string, intent workspace.Intent) error {
	if !filepath.IsAbs(path) {
		path = filepath.Join("/p", path)
	}
	return p.CheckPath(workspace.Path{Name: path, Entry: path, Real: path, Kind: workspace.File}, path, intent)
}

func TestCheckPathMatchesClaudeCodeDenyRules(t *testing.T) {
	for _, c := range []struct{ rule, denied, allowed string }{
		{"Read(./secret/**)", "secret secret/a secret/b/c SECRET/a b/secret/a", "secrets/a"},
		{"Read(.env)", ".env a/.env a/.env/b", ".env.example a.env"},
		{"Read(./.env.*)", ".env.local a/.env.local", ".env"},
		{"Read(keys/*)", "keys/a keys/a/b", "a/keys/b keys"},
		{"Read(*.pem)", "a.pem a/b.pem", "a.pem.txt"},
		{"Read(**/keys/*.json)", "keys/a.json a/keys/b.json", "keys/a.txt"},
		{"Read(build/)", "build/a a/build/b", "builder"},
		{"Read(/docs/a.md)", "docs/a.md", "b/docs/a.md"},
		{"Read(~/.ssh/**)", "/home/.ssh/id", ".ssh/id"},
		{"Read(//p/abs/**)", "abs/a", "p/abs/a"},
		{"Read(./app/[id]/**)", "app/[id]/a app/i/a", "app/x/a"},
		{`Read(./app/\(auth\)/**)`, "app/(auth)/a", "app/auth/a"},
		{"Read(./*.{key,crt})", "a.key a.crt a.{key,crt}", "a.txt"},
		{" read( ./a ) ", "a", "b"},
		{"Read", "a b/c", ""},
		{"Bash(cat:*)", "", "a cat"},
	} {
		policy := newPolicy(c.rule)
		for path := range strings.FieldsSeq(c.denied) {
			for _, intent := range []workspace.Intent{workspace.Read, workspace.Edit} {
				if err := checkPath(policy, path, intent); !errors.Is(err, fault.Denied) || !strings.Contains(err.Error(), c.rule+" in settings.json") {
					t.Errorf("%s on %s: %v", c.rule, path, err)
				}
			}
		}
		for path := range strings.FieldsSeq(c.allowed) {
			if err := checkPath(policy, path, workspace.Edit); err != nil {
				t.Errorf("%s on %s: %v", c.rule, path, err)
			}
		}
	}
}

func TestCheckPathAppliesNegationsToEarlierRelativeRules(t *testing.T) {
	for rules, isReadable := range map[string]bool{
		"Read(*.key) Read(!a.key)":           true,
		"Read(keys/*) Read(!/keys/a.key)":    true,
		"Read(!a.key) Read(*.key)":           false,
		"Read(*.key) Read(!a.*) Read(a.key)": false,
		"Read(keys/**) Read(!a.key)":         false,
		"Read(/keys/*) Read(!a.key)":         false,
		"Read(*.key) Edit(!a.key)":           false,
		"Read(*.key) Read(!a.key/)":          false,
		"Read(*.key) Read(!{a,b}.key)":       false,
		"Read Read(!a.key)":                  false,
	} {
		if newPolicy(strings.Fields(rules)...).IsReadable("/p/keys/a.key") != isReadable {
			t.Errorf("%s: IsReadable is not %t", rules, isReadable)
		}
	}
}

func TestCheckPathPointsToNativeToolForAskRuleOnly(t *testing.T) {
	policy := newPolicy("Read(b)")
	askRules := ParseRules(RuleList{Entries: []string{"Read(*.key)", "Read(b)"}, Source: "ask.json", IsAsk: true}, Anchors{WorkingDirectories: policy.Roots})
	policy.Rules = append(askRules, policy.Rules...)
	for path, expected := range map[string]string{"a.key": "Read(*.key) in ask.json. Use the native Read tool", "b": "Read(b) in settings.json. Only the user"} {
		if err := checkPath(policy, path, workspace.Read); !errors.Is(err, fault.Denied) || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestCheckPathAppliesBareWriteRuleToNewFilesOnly(t *testing.T) {
	for kind, isAllowed := range map[workspace.Kind]bool{workspace.File: true, workspace.Missing: false} {
		if err := newPolicy("Write").CheckPath(workspace.Path{Entry: "/p/a", Real: "/p/a", Kind: kind}, "/p/a", workspace.Edit); (err == nil) != isAllowed {
			t.Errorf("kind %d: %v", kind, err)
		}
	}
}

func TestCheckPathAllowsReadingButNotEditingProtectedFiles(t *testing.T) {
	policy := newPolicy("Edit(./gen/**)")
	for _, path := range []string{
		"gen/a", ".git", "a/.GIT/hooks/x", ".git./config", ".mcp.json", "a/.claude/settings.local.json", ".claude",
		"/home/.claude.json", "/home/.codex/config.toml", ".codex/rules/a", "/home/codex/hooks.json", ".claude/commands/a.md", "a/.vscode/settings.json",
		".config/git/ignore", "a/.npmrc", ".lefthook-local.toml", ".claude/worktrees", ".claude/worktrees/w/.husky/a", "dotfiles/claude.json",
	} {
		read := checkPath(policy, path, workspace.Read)
		edit := checkPath(policy, path, workspace.Edit)
		if read != nil || !errors.Is(edit, fault.Denied) {
			t.Errorf("%s: reading gave %v, editing %v", path, read, edit)
		}
	}
	for _, path := range []string{".gitignore", ".github/a.yml", ".claude/worktrees/w/a.go", "/home/.codex/worktrees/1/p/a.go", "/home/codex/worktrees/1/p/a.go", ".config/a", "lefthook.go", "mcp.json"} {
		if err := checkPath(policy, path, workspace.Edit); err != nil {
			t.Error(err)
		}
	}
}

func TestCheckPathDeniesPathsOutsideRootsOrInDataDirectories(t *testing.T) {
	for _, path := range []string{"/p2/a", "/", "../a", "/home/data/journal"} {
		if err := checkPath(newPolicy(), path, workspace.Read); !errors.Is(err, fault.Denied) {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func FuzzDenyRule(f *testing.F) {
	for _, rule := range []string{"Read(./a/**)", "Read([)", "Edit(//)", "Read(~", "Read(**/{a,b)", `Read(a\)`} {
		f.Add(rule, "a/b")
	}
	f.Fuzz(func(t *testing.T, rule, name string) {
		policy := newPolicy(rule)
		path := filepath.Join("/p", filepath.Clean("/"+name))
		read := checkPath(policy, path, workspace.Read)
		edit := checkPath(policy, path, workspace.Edit)
		if (read == nil) != policy.IsReadable(path) || (read != nil && edit == nil) {
			t.Errorf("Readable is %t, reading gave %v, editing %v", policy.IsReadable(path), read, edit)
		}
	})
}
