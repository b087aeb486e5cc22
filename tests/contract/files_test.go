package contract

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/spf13/afero"

	"github.com/parecode/parecode/adapters/common/disk"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/ports/common/commonport"
)

func newTempDirectory(t *testing.T) string {
	t.Helper()
	directory, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return directory
}

func TestFiles(t *testing.T) {
	for name, fsys := range map[string]afero.Fs{"memory": afero.NewMemMapFs(), "disk": afero.NewOsFs()} {
		t.Run(name, func(t *testing.T) {
			files := disk.New(fsys)
			root := newTempDirectory(t)
			directory := filepath.Join(root, "new")
			file := filepath.Join(directory, "a.txt")
			if err := errors.Join(files.WriteFile(file, []byte("one"), 0o600), files.WriteFile(file, []byte("two"), 0o644)); err != nil {
				t.Fatal(err)
			}
			if data, err := files.ReadFile(file); string(data) != "two" || err != nil {
				t.Errorf("ReadFile = %q, %v", data, err)
			}
			stream, err := files.OpenFile(file)
			if err != nil {
				t.Fatal(err)
			}
			if data, err := io.ReadAll(stream); string(data) != "two" || errors.Join(err, stream.Close()) != nil {
				t.Errorf("OpenFile gave %q, %v", data, err)
			}
			for path, expected := range map[string]fs.FileMode{file: 0o600, directory: 0o700} {
				if info, err := files.Stat(path); err != nil || info.Mode().Perm() != expected {
					t.Errorf("%s: %v, %v; expected mode %v", path, info, err, expected)
				}
			}
			if names, err := files.ListDirectory(directory); !slices.Equal(names, []string{"a.txt"}) || err != nil {
				t.Errorf("ListDirectory = %q, %v; expected no temporary file", names, err)
			}
			if _, err := files.ReadFile(directory); !errors.Is(err, fault.Invalid) {
				t.Errorf("reading a directory: %v", err)
			}
			if _, err := files.Stat(filepath.Join(file, "below")); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("a path below a file: %v", err)
			}
			if err := files.Remove(file); err != nil {
				t.Fatal(err)
			}
			if _, err := files.ReadFile(file); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("reading a removed file: %v", err)
			}
			if resolved, err := files.ResolveSymlinks(file); resolved != file || err != nil {
				t.Errorf("ResolveSymlinks of a missing file = %q, %v", resolved, err)
			}
		})
	}
}

func TestFilesAssignDistinctIDsToDistinctFiles(t *testing.T) {
	for name, fsys := range map[string]afero.Fs{"memory": afero.NewMemMapFs(), "disk": afero.NewOsFs()} {
		files := disk.New(fsys)
		root := newTempDirectory(t)
		var ids []commonport.FileID
		for _, path := range []string{filepath.Join(root, "a"), filepath.Join(root, "b")} {
			writeErr := files.WriteFile(path, nil, 0o600)
			info, statErr := files.Stat(path)
			if err := errors.Join(writeErr, statErr); err != nil {
				t.Fatal(err)
			}
			id, err := files.GetFileID(path, info)
			if err != nil {
				t.Fatal(err)
			}
			ids = append(ids, id)
		}
		if ids[0] == ids[1] {
			t.Errorf("%s: both files have ID %+v", name, ids[0])
		}
	}
}

func TestFilesFollowSymlinks(t *testing.T) {
	files := disk.New(afero.NewOsFs())
	root := newTempDirectory(t)
	getPath := func(name string) string { return filepath.Join(root, name) }
	if err := errors.Join(os.MkdirAll(getPath("real/deep"), 0o755), os.Symlink("real/deep", getPath("dir")),
		os.Symlink("../gone/x", getPath("real/deep/dangling")), os.Symlink("loop", getPath("loop"))); err != nil {
		t.Fatal(err)
	}
	for name, expected := range map[string]string{"dir/new/file": "real/deep/new/file", "dir/dangling": "real/gone/x", "dir/dangling/y": "real/gone/x/y"} {
		if actual, err := files.ResolveSymlinks(getPath(name)); actual != getPath(expected) || err != nil {
			t.Errorf("ResolveSymlinks(%s) = %s, %v; expected %s", name, actual, err, expected)
		}
	}
	if _, err := files.ResolveSymlinks(getPath("loop")); err == nil {
		t.Error("ResolveSymlinks accepted a symlink loop")
	}
	if err := files.WriteFile(getPath("dir/dangling"), []byte("kept"), 0o644); err != nil {
		t.Fatal(err)
	}
	if data, err := os.ReadFile(getPath("real/gone/x")); string(data) != "kept" {
		t.Errorf("a write through a link gave %q, %v", data, err)
	}
}

func TestFilesRejectOversizedRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "huge")
	if err := errors.Join(os.WriteFile(path, nil, 0o644), os.Truncate(path, text.MaxBytes+1)); err != nil {
		t.Fatal(err)
	}
	if _, err := disk.New(afero.NewOsFs()).ReadFile(path); !errors.Is(err, fault.TooLarge) {
		t.Errorf("ReadFile = %v", err)
	}
}
