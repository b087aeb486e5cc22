package contract

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/parecode/parecode/domain/common/fileversion"
	"github.com/parecode/parecode/ports/common/commonport"
)

func TestVersionReaderKnowsOnlySettledFilesAndDirectories(t *testing.T) {
	root := newTempDirectory(t)
	path := filepath.Join(root, "file")
	if err := errors.Join(os.WriteFile(path, []byte("old"), 0o644), os.Symlink(path, filepath.Join(root, "link"))); err != nil {
		t.Fatal(err)
	}
	if version := newVersionReader(t, time.Hour).ReadVersion(path); version.IsKnown() {
		t.Errorf("a racy file has version %+v", version)
	}
	reader := newVersionReader(t, -time.Hour)
	versions := make([]fileversion.Version, 3)
	directoryVersion := reader.ReadVersions(root, []string{"file", "link", "missing"}, versions)
	if !directoryVersion.Matches(reader.ReadVersion(root)) || !versions[0].Matches(reader.ReadVersion(path)) || versions[1].IsKnown() || versions[2].IsKnown() {
		t.Errorf("got %+v for the directory, and %+v", directoryVersion, versions)
	}
}

func TestFileCacheRereadsChangedAndEvictedFiles(t *testing.T) {
	root := newTempDirectory(t)
	cache := commonport.NewFileCache[[]byte](newVersionReader(t, -time.Hour), 15_000)
	for _, step := range []struct {
		name string
		// writtenSize is zero to leave the file unchanged.
		writtenSize  int
		expectedRead bool
	}{
		{"a", 10_000, true}, {"a", 0, false}, {"a", 10_001, true}, {"a", 0, false},
		{"b", 10_000, true}, {"a", 0, true}, {"large", 20_000, true}, {"large", 0, true}, {"a", 0, false},
	} {
		path := filepath.Join(root, step.name)
		if step.writtenSize > 0 {
			if err := os.WriteFile(path, make([]byte, step.writtenSize), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		isRead := false
		content, err := cache.Load(path, func() ([]byte, error) {
			isRead = true
			return os.ReadFile(path)
		})
		if err != nil || len(content) == 0 || isRead != step.expectedRead {
			t.Fatalf("%+v: got %d bytes, isRead %t, %v", step, len(content), isRead, err)
		}
	}
}
