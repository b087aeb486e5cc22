//go:build linux || darwin

package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/afero"
	"golang.org/x/sys/unix"

	"github.com/parecode/parecode/ports/common/commonport"
)

func requireNoError(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestWriteFilePreservesMetadata(t *testing.T) {
	for _, isHardLinked := range []bool{false, true} {
		files := New(afero.NewOsFs())
		path := filepath.Join(t.TempDir(), "a")
		requireNoError(t, os.WriteFile(path, []byte("old content"), 0o600))
		_ = os.Chown(path, 1234, 5678)                          // Needs root.
		_ = unix.Setxattr(path, "user.note", []byte("kept"), 0) // Needs filesystem support.
		requireNoError(t, os.Chmod(path, fs.ModeSetuid|0o750))
		readPath := path
		if isHardLinked {
			readPath += ".link"
			requireNoError(t, os.Link(path, readPath))
		}
		readMetadata := func() commonport.FileMetadata {
			info, err := files.Stat(path)
			requireNoError(t, err)
			metadata, _, err := files.ReadMetadata(path, info)
			requireNoError(t, err)
			return metadata
		}
		expected := readMetadata()
		requireNoError(t, files.WriteFile(path, []byte("new"), 0o644))
		if diff := cmp.Diff(expected, readMetadata()); diff != "" {
			t.Errorf("isHardLinked=%t: metadata (-expected +actual):\n%s", isHardLinked, diff)
		}
		if content, err := os.ReadFile(readPath); string(content) != "new" {
			t.Errorf("isHardLinked=%t: content = %q, %v", isHardLinked, content, err)
		}
	}
}

// directorySyncFs records the directories opened for a sync, and fails with err.
type directorySyncFs struct {
	afero.Fs
	directories []string
	err         error
}

func (f *directorySyncFs) Open(path string) (afero.File, error) {
	f.directories = append(f.directories, path)
	if f.err != nil {
		return nil, f.err
	}
	return f.Fs.Open(path)
}

func TestWriteFileSyncsEveryChangedDirectory(t *testing.T) {
	fsys := &directorySyncFs{Fs: afero.NewMemMapFs()}
	requireNoError(t, fsys.Mkdir("/home", 0o700), New(fsys).WriteFile("/home/x/y/a", nil, 0o600))
	slices.Sort(fsys.directories)
	if expected := []string{"/home", "/home/x", "/home/x/y"}; !slices.Equal(fsys.directories, expected) {
		t.Errorf("synced %q, expected %q", fsys.directories, expected)
	}
}

func TestWriteFileReportsDirectorySyncFailureUnlessDenied(t *testing.T) {
	for syncErr, expected := range map[error]error{syscall.EIO: syscall.EIO, syscall.EACCES: nil, syscall.EINVAL: nil} {
		fsys := &directorySyncFs{Fs: afero.NewMemMapFs(), err: syncErr}
		if err := New(fsys).WriteFile("/a", nil, 0o600); !errors.Is(err, expected) {
			t.Errorf("sync error %v: WriteFile = %v, expected %v", syncErr, err, expected)
		}
	}
}
