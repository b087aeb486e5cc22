package cli

import "testing"

func TestFormatVersionUsesTagOrReleaseWithCommit(t *testing.T) {
	const commit = "12297eefb287"
	for _, c := range []struct{ module, commit, expected string }{
		{"v0.2.0", commit, "0.2.0"},
		{"v0.2.0", "", "0.2.0"},
		{"v0.0.0-20270104145656-" + commit, commit, release + "+" + commit},
		{"v0.1.1-0.20270104145656-" + commit, commit, release + "+" + commit},
		{"(devel)", "", release},
	} {
		if actual := formatVersion(c.module, c.commit); actual != c.expected {
			t.Errorf("%s at %q is %s, expected %s", c.module, c.commit, actual, c.expected)
		}
	}
}
