package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/parecode/parecode/tests/fakes"
	"github.com/parecode/parecode/tests/harness"
)

func TestReleaseCommitLocatesFailingLine(t *testing.T) {
	t.Parallel()
	const (
		failingLine = "\tcents -= o.Discount.Percent\n"
		released    = "package order\n\nfunc Total(o Order) int {\n\tcents := o.Cents\n" + failingLine + "\treturn cents\n}\n"
		path        = "api/order/total.go"
	)
	inserted := strings.Replace(released, failingLine, "\tcents += o.Shipping\n"+failingLine, 1)
	tree := fakes.NewWorktree(t)
	tree.WriteFile(path, strings.Replace(released, failingLine, "", 1))
	tree.CommitAll()
	tree.WriteFile(path, released)
	tree.RunGit("commit", "-qam", "Apply discounts")
	commitID := strings.TrimSpace(tree.RunGit("rev-parse", "HEAD"))

	user := harness.NewUser(t, nil)
	server := user.StartTrackerServer(t)
	for project, release := range map[string]string{"known": "shop@2+" + commitID[:10], "unknown": "abcdef0123", "unnamed": "shop@2"} {
		server.PostEvent(t, project, fmt.Sprintf(`{"platform":"go","release":%q,"timestamp":%d,"exception":[{"type":"E","stacktrace":{"frames":[`+
			`{"abs_path":"/srv/order/total.go","function":"Total","lineno":5,"in_app":true}]}}]}`, release, time.Now().Add(-time.Hour).Unix()))
	}
	assertBundle := func(directory, project string, expected ...string) {
		t.Helper()
		assertContains(t, user.MustRun(t, "parsemend", "context", project+"-1", "--cwd", filepath.Join(directory, "api")), expected...)
	}
	blame := "last changed by " + commitID[:8]
	assertBundle(tree.Root(), "known", "Cents\n5>"+failingLine, blame, "Apply discounts")
	assertBundle(tree.Root(), "unknown", "commit abcdef01 is not in this checkout")

	clone := filepath.Join(t.TempDir(), "clone")
	tree.RunGit("clone", "-q", "--depth=1", "file://"+filepath.ToSlash(tree.Root()), clone)
	assertBundle(clone, "known", "5>"+failingLine, "last change unknown: the clone is shallow")
	assertBundle(clone, "unknown", "not in this shallow clone")

	tree.WriteFile(path, strings.ReplaceAll(inserted, "\n", "\r\n"))
	assertBundle(tree.Root(), "known", "line 5 is now line 6\n6>"+failingLine, blame)
	assertBundle(tree.Root(), "unnamed", "may not be the line that failed")
	tree.WriteFile(path, "// Totals.\n"+strings.Replace(released, "Percent", "Cents", 1))
	assertBundle(tree.Root(), "known", "line 5 was: cents -= o.Discount.Percent\n6>\tcents -= o.Discount.Cents")

	tree.RemovePath(path)
	tree.WriteFile("api/price/sum.go", inserted)
	tree.CommitAll()
	assertBundle(tree.Root(), "known", "--- price/sum.go", "renamed from order/total.go; line 5 is now line 6\n6>"+failingLine, blame)
	tree.WriteFile("api/price/sum.go", "package price\n")
	tree.CommitAll()
	assertBundle(tree.Root(), "known", "the file was deleted; this is its content in the release\n5>"+failingLine)
}
