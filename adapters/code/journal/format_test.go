//go:build unix

package journal

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"

	"github.com/parecode/parecode/domain/code/change"
	"github.com/parecode/parecode/domain/common/fault"
)

func TestUndoRejectsNewerFormatWithoutModifyingIt(t *testing.T) {
	const newer = headerPrefix + "2\nwho knows"
	for _, file := range []string{pendingFile, indexCacheFile, "e1"} {
		f := newFixture(t)
		f.requireNoError(f.commitChanges(f.openJournal(nil), f.planCreate("a", "")), os.WriteFile(f.getJournalPath(file), []byte(newer), 0o600))
		f.assertError(f.undoTransaction(f.openJournal(nil), change.LastID), fault.Unavailable, f.getJournalPath(file), "newer")
		if data, _ := os.ReadFile(f.getJournalPath(file)); string(data) != newer {
			t.Errorf("%s now holds %q", file, data)
		}
	}
}

// sampleRoot is the workspace of the journal in testdata/v1. That contains an edit
// with every operation, and a second edit that was killed between its two files.
const sampleRoot = "/srv/shop"

func readSample(tb testing.TB, file string) []byte {
	data, err := os.ReadFile(filepath.Join("testdata", "v1", file))
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

var checksummedLine = regexp.MustCompile(`(?m)^[0-9a-f]{8} \{.*$`)

// replaceAndRechecksum replaces text in an entry's JSON lines and recomputes their
// checksums.
func replaceAndRechecksum(data []byte, text, replacement string) []byte {
	return checksummedLine.ReplaceAllFunc(data, func(line []byte) []byte {
		json := bytes.ReplaceAll(line[9:], []byte(text), []byte(replacement))
		return fmt.Appendf(nil, "%08x %s", crc32.ChecksumIEEE(json), json)
	})
}

func TestJournalRecoversAndUndoesVersion1Sample(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o022))
	f := newFixture(t)
	f.requireNoError(os.MkdirAll(f.getJournalPath(""), 0o700))
	for _, file := range []string{"e1", pendingFile, indexCacheFile} {
		data := readSample(t, file)
		if !bytes.Equal(replaceAndRechecksum(data, "", ""), data) {
			t.Errorf("%s has a wrong checksum", file)
		}
		f.requireNoError(os.WriteFile(f.getJournalPath(file), replaceAndRechecksum(data, sampleRoot, f.root), 0o600), os.Chtimes(f.getJournalPath(file), f.now, f.now))
	}
	for name, data := range map[string]string{"changed": "total = 3\n", "x/moved": "moved, with more\n", "x/made": "made\n", "x/.parecode-sample-1.new": "remade\n"} {
		f.writeFile(name, data)
	}
	j := f.openRegistry(nil)
	f.assertHistory(j, "e2 e1")
	f.requireNoError(f.commitChanges(j, f.planCreate("new", "")), f.undoTransaction(j, change.LastID))
	f.assertHistory(j, "f2 f1 e2 e1")
	if actual := string(f.readFile("x/made")); actual != "remade\n" {
		t.Errorf("recovery left %q", actual)
	}
	f.requireNoError(f.undoTransaction(j, change.LastID), f.undoTransaction(j, change.LastID))
	f.assertTree(treeSnapshot{"changed": "-rw-r--r-- total = 1\n", "deleted": "-rwxr-x--- deleted\n", "moved": "-rw-r--r-- moved"}, "after both undos")
}

func FuzzEntry(f *testing.F) {
	f.Add(readSample(f, "e1"), []byte("before"), []byte("befxxore"), "latin\xe9")
	f.Add(readSample(f, pendingFile), []byte(""), []byte("new"), "line\nbreak")
	f.Add([]byte(header+"C\n"), []byte("aa"), []byte("aaa"), `"quoted`)
	f.Fuzz(func(t *testing.T, file, before, after []byte, path string) {
		err := new(entry).decode(bufio.NewReader(bytes.NewReader(replaceAndRechecksum(file, "", ""))))
		if err != nil && !errors.Is(err, errDamaged) && !errors.Is(err, errNewerFormat) {
			t.Errorf("decode = %v", err)
		}

		var stored bytes.Buffer
		var actual entry
		original := entry{phase: phaseDone, Steps: []*step{{Operation: change.Modify, Path: encodedPath(path), before: before, after: after}}}
		if err := errors.Join(original.encode(&stored), actual.decode(bufio.NewReader(&stored))); err != nil {
			t.Fatal(err)
		}
		if s := actual.Steps[0]; string(s.Path) != path || !bytes.Equal(s.before, before) || !bytes.Equal(s.after, after) {
			t.Errorf("read back %q: %q to %q", s.Path, s.before, s.after)
		}
	})
}
