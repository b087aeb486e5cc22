package confinement

import (
	"fmt"
	"testing"
)

// trustDirectory records the directory name as the only trusted one.
func (f fixture) trustDirectory(t *testing.T, name string) {
	t.Helper()
	state := fmt.Appendf(nil, `{"projects":{%q:{"hasTrustDialogAccepted":true}}}`, f.joinPath(name))
	if err := f.Files.WriteFile(f.ClaudePaths.StateFile, state, 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestIsTrustedRequiresRecordOfDirectoryOrRepository(t *testing.T) {
	f := newFixture(t, map[string]string{"home/.claude.json": "{", "p/sub/a": "", "p/repo/.git/HEAD": "", "p/repo/sub/a": ""})
	if f.mustOpen(t).IsTrusted() {
		t.Error("a malformed state file trusts p")
	}
	for _, c := range []struct {
		trusted, base string
		expected      bool
	}{
		{"p", "p", true}, {"p", "p/sub", false}, {"p/sub", "p", false}, {"p", "p/repo", false}, {"p/repo", "p/repo/sub", true},
	} {
		f.trustDirectory(t, c.trusted)
		if actual := f.mustOpen(t, f.joinPath(c.base)).IsTrusted(); actual != c.expected {
			t.Errorf("%+v: IsTrusted is %t", c, actual)
		}
	}
}
