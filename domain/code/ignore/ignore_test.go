package ignore

import (
	"path/filepath"
	"testing"
)

func TestResolveGlobalPathFollowsGitConfig(t *testing.T) {
	for config, expected := range map[string]string{
		"":                                      "/config/git/ignore",
		"[core]\r\n\texcludesFile = ~/all\r\n":  "/home/all",
		"[core]\nexcludesfile=\"/my rules\" \n": "/my rules",
		"[core]\n# excludesFile = /old\n":       "/config/git/ignore",
		"[core]\nexcludesFile = /a ; ours\n":    "/a",
	} {
		if actual := ResolveGlobalPath("/home", "/config", [][]byte{[]byte(config), nil}); filepath.ToSlash(actual) != expected {
			t.Errorf("%q: got %s, expected %s", config, actual, expected)
		}
	}
}

func FuzzRules(f *testing.F) {
	for _, seed := range []string{"*.{js,map}\r\n!a.js", "\ufeff*\n!.git", "[[:digit:]\\ \n{{a},b}\\", "**/**/a/**"} {
		f.Add(seed, "a.js")
	}
	f.Fuzz(func(t *testing.T, lines, name string) {
		directory := Directory{Path: "/p", Files: []File{{Kind: GitIgnore, Content: []byte(lines)}}}
		rules := NewRules(SearchRoot{Directory: directory, Ancestors: []Directory{{Path: "/"}}, IsExplicit: true})
		rules.IsIgnored("/p/"+name, false) // must not panic
		if !rules.IsIgnored("/p/.git", true) {
			t.Error("the .git directory is not ignored")
		}
	})
}
