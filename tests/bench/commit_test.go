package bench

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spf13/afero"
	"golang.org/x/sync/errgroup"

	"github.com/parecode/parecode/adapters/code/journal"
	"github.com/parecode/parecode/adapters/common/disk"
	"github.com/parecode/parecode/domain/code/change"
	"github.com/parecode/parecode/tests/harness"
)

// BenchmarkCommit replaces one word in each of a set of 8 KB files, alternating
// between four methods, and reports medians:
//
//   - plain overwrites and syncs one file after another, so a crash can corrupt one;
//   - safe is the minimum for per-file atomicity: it syncs a copy, renames it
//     and syncs the directory, sixteen files at a time as a transaction does;
//   - commit is a transaction, which adds multi-file atomicity and undo;
//   - call is a whole call over MCP, which also finds, reads and matches.
func BenchmarkCommit(b *testing.B) {
	for _, size := range []struct{ files, rounds int }{{1, 101}, {150, 11}, {1500, 5}} {
		b.Run(fmt.Sprintf("%d files", size.files), func(b *testing.B) {
			tree := newCommitTree(b, size.files)
			var medianMilliseconds []float64
			for b.Loop() {
				medianMilliseconds = harness.MeasureMedians(size.rounds, tree.writeInPlace, tree.writeAtomically, tree.commitTransaction, tree.callEditTool)
			}
			plain := medianMilliseconds[0]
			safe := medianMilliseconds[1]
			commit := medianMilliseconds[2]
			call := medianMilliseconds[3]
			for unit, value := range map[string]float64{
				"ns/op": 0, "plain-ms": plain, "safe-ms": safe, "commit-ms": commit, "call-ms": call,
				"commit/plain": commit / plain, "commit/safe": commit / safe, "call/plain": call / plain,
			} {
				b.ReportMetric(value, unit)
			}
		})
	}
}

// commitTree is a set of files whose content alternates between two words.
type commitTree struct {
	b                *testing.B
	user             harness.User
	server           harness.MCPServer
	journal          *journal.Registry
	oldWord, newWord string
	changes          []change.Change
}

func newCommitTree(b *testing.B, files int) *commitTree {
	t := &commitTree{b: b, user: harness.NewUser(b, nil), oldWord: "loadUser", newWord: "fetchUser"}
	for i := range files {
		name := fmt.Sprintf("p%d/f%d.py", i/10, i)
		half := strings.Repeat(fmt.Sprintf("    total = total + price(item, %07d)\n", i), 100)
		before := half + t.oldWord + "()\n" + half
		after := half + t.newWord + "()\n" + half
		t.user.WriteFile(b, name, before)
		t.changes = append(t.changes, change.Change{Operation: change.Modify, Path: filepath.Join(t.user.Dir, name), Before: []byte(before), After: []byte(after)})
	}
	t.server = t.user.StartMCPServer(b, "parecode")
	t.journal = journal.New(afero.NewOsFs(), disk.New(afero.NewOsFs()), b.TempDir(), time.Now)
	return t
}

// reverseChanges fails the benchmark on err, and otherwise makes the next change the
// inverse of the last.
func (t *commitTree) reverseChanges(err error) {
	if err != nil {
		t.b.Fatal(err)
	}
	t.oldWord, t.newWord = t.newWord, t.oldWord
	for i, c := range t.changes {
		t.changes[i].Before = c.After
		t.changes[i].After = c.Before
	}
}

func writeSynced(path string, data []byte) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Sync(), f.Close())
}

func (t *commitTree) writeInPlace() {
	var err error
	for _, c := range t.changes {
		err = errors.Join(err, writeSynced(c.Path, c.After))
	}
	t.reverseChanges(err)
}

func (t *commitTree) writeAtomically() {
	var group errgroup.Group
	group.SetLimit(16)
	directories := map[string]bool{}
	for _, c := range t.changes {
		directories[filepath.Dir(c.Path)] = true
		group.Go(func() error {
			return errors.Join(writeSynced(c.Path+".new", c.After), os.Rename(c.Path+".new", c.Path))
		})
	}
	err := group.Wait()
	for directory := range directories {
		group.Go(func() error {
			f, err := os.Open(directory)
			return errors.Join(err, f.Sync(), f.Close())
		})
	}
	t.reverseChanges(errors.Join(err, group.Wait()))
}

func (t *commitTree) commitTransaction() {
	_, err := t.journal.Commit(t.b.Context(), t.user.Dir, func() ([]change.Change, error) { return t.changes, nil })
	t.reverseChanges(err)
}

func (t *commitTree) callEditTool() {
	file := "."
	if len(t.changes) == 1 {
		file = t.changes[0].Path
	}
	t.server.MustCallTool(t.b, "ParecodeEdit", fmt.Sprintf(`{"edits":[{"file":%q,"oldString":%q,"newString":%q,"count":%d}]}`, file, t.oldWord, t.newWord, len(t.changes)))
	t.reverseChanges(nil)
}

// BenchmarkRecoveryCheck measures the Recover call that precedes every search and
// expand, relative to one stat.
func BenchmarkRecoveryCheck(b *testing.B) {
	const checkCount = 10_000
	t := newCommitTree(b, 1)
	t.commitTransaction()
	missing := filepath.Join(t.user.Dir, "p0", "missing")
	var check, stat time.Duration
	for b.Loop() {
		for range checkCount {
			start := time.Now()
			if err := t.journal.Recover(b.Context(), t.user.Dir); err != nil {
				b.Fatal(err)
			}
			checkEnd := time.Now()
			_, _ = os.Stat(missing)
			check += checkEnd.Sub(start)
			stat += time.Since(checkEnd)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(check.Microseconds())/checkCount/float64(b.N), "check-µs")
	b.ReportMetric(check.Seconds()/stat.Seconds(), "check/stat")
}
