package claude

import (
	"slices"
	"testing"
)

func TestParseRuleScopeAcceptsEveryListSyntax(t *testing.T) {
	for _, value := range []string{
		` src/**/*.{ts,tsx}, lib/**`,
		` "src/**/*.{ts,tsx}, lib/**"`,
		` ["src/**/*.{ts,tsx}", 'lib/**']`,
		"\r\n  - \"src/**/*.{ts,tsx}\" # user's code\r\n\r\n  - lib/**",
		"\n- src/**/*.{ts,tsx}\n- lib",
	} {
		scope := ParseRuleScope([]byte("\ufeff---\ntitle: a\npaths:" + value + "\nother: b\n---\npaths: c\n"))
		if !slices.Equal(scope, RuleScope{"src/**/*.{ts,tsx}", "lib"}) {
			t.Errorf("%q: %q", value, scope)
		}
		for name, expected := range map[string]bool{"src/a/b.tsx": true, "a/lib/b": true, "a/src/b.ts": false, "src/a.go": false} {
			if scope.Contains(name) != expected {
				t.Errorf("%q: Contains(%q) is not %t", value, name, expected)
			}
		}
	}
}

func TestParseRuleScopeIsEmptyForUnconditionalRule(t *testing.T) {
	for _, content := range []string{"", "paths: a\n", "---\ntitle: a\n---\npaths: a\n", "---\npaths: \"**\"\n---\n", "---\npaths: []\n---\n"} {
		if scope := ParseRuleScope([]byte(content)); scope != nil {
			t.Errorf("%q: %q", content, scope)
		}
	}
}

func FuzzParseRuleScope(f *testing.F) {
	f.Add([]byte("---\npaths:\n - \"a/{b,c}\"\n---\n"), "a/b")
	f.Fuzz(func(t *testing.T, raw []byte, name string) {
		if scope := ParseRuleScope(raw); len(scope) == 0 && scope.Contains(name) {
			t.Errorf("an empty scope contains %q", name)
		}
	})
}
