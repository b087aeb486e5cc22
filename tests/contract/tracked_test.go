package contract

import (
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/spf13/afero"

	"github.com/parecode/parecode/adapters/common/disk"
	"github.com/parecode/parecode/app/code/searchfiles"
	"github.com/parecode/parecode/domain/code/pattern"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/tests/fakes"
)

// trackedFilesScript builds a repository in main. Each file to search for
// contains "hit".
const trackedFilesScript = `set -e
git() { command git -c user.name=a -c user.email=a@example.com -c protocol.file.allow=always "$@"; }
git init -q lib && cd lib
echo '*.gen' >.gitignore; echo hit >lib.gen
git add -f . && git commit -qm lib && cd ..
git init -q main && cd main
mkdir build skipped linked ../outside
printf 'build/\n*.log\nlinked\n' >.gitignore; echo skipped >.ignore
for f in a build/tracked build/removed build/deleted skipped/a.log tracked.log linked/a ../outside/a; do echo hit >$f; done
git add -f . && git submodule -q add -f ../lib build/lib && git commit -qm main
git worktree add -q nested
git update-index $INDEX_OPTION
git -c splitIndex.maxPercentChange=100 rm -q --cached build/removed
rm -r build/deleted linked; ln -s ../outside linked
for f in build/untracked untracked.log build/intended; do echo hit >$f; done
git -c splitIndex.maxPercentChange=100 add -f -N build/intended
`

func TestFindFilesCoversTrackedFiles(t *testing.T) {
	for _, program := range []string{"sh", "git"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(err)
		}
	}
	expectedNames := map[string][]string{
		"main":        {"a", "build/intended", "build/lib/lib.gen", "build/tracked", "tracked.log"},
		"main/nested": {"a", "build/deleted", "build/removed", "build/tracked", "linked/a", "tracked.log"},
	}
	for _, variable := range []string{"INDEX_OPTION=--index-version=4", "INDEX_OPTION=--split-index", "GIT_DEFAULT_HASH=sha256"} {
		t.Run(variable, func(t *testing.T) {
			root := newTempDirectory(t)
			script := exec.CommandContext(t.Context(), "sh", "-c", trackedFilesScript)
			script.Dir = root
			script.Env = []string{variable, "HOME=" + root, "GIT_CONFIG_NOSYSTEM=1", "PATH=" + os.Getenv("PATH")}
			if output, err := script.CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, output)
			}
			files := disk.New(afero.NewOsFs())
			checkSearcher := func(searcher codeport.Searcher) {
				for base, expected := range expectedNames {
					service := searchfiles.Service{Files: files, Searcher: searcher}
					found, err := service.FindFiles(t.Context(), fakes.OpenWorkspace(files, root+"/"+base), ".", mustCompilePattern(t, "hit", pattern.Word))
					var actual []string
					for _, file := range found.Files {
						actual = append(actual, file.Name)
					}
					if err != nil || !slices.Equal(actual, expected) || len(found.UnreadableNames) > 0 {
						t.Errorf("%T in %s: got %q, unreadable %q, %v; expected %q", searcher, base, actual, found.UnreadableNames, err, expected)
					}
				}
			}
			checkSearcher(newWalker(afero.NewOsFs()))
			checkSearcher(newRealRipgrep(t))
		})
	}
}
