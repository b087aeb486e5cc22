// Package disk implements the filesystem ports on afero.
package disk

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/spf13/afero"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
)

// Files implements commonport.Files and commonport.DurableWriter.
type Files struct{ fs afero.Fs }

// New returns a Files backed by fsys.
func New(fsys afero.Fs) Files { return Files{fsys} }

// Stat implements commonport.Files.
func (d Files) Stat(path string) (fs.FileInfo, error) {
	info, err := d.fs.Stat(path)
	return info, normalizeNotExist(err)
}

// normalizeNotExist converts ENOTDIR, as for a.txt/b, to fs.ErrNotExist.
func normalizeNotExist(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && errors.Is(err, syscall.ENOTDIR) {
		return &fs.PathError{Op: pathErr.Op, Path: pathErr.Path, Err: fs.ErrNotExist}
	}
	return err
}

// ResolveSymlinks implements commonport.Files.
func (d Files) ResolveSymlinks(path string) (string, error) {
	if _, isOsFs := d.fs.(*afero.OsFs); !isOsFs {
		return filepath.Clean(path), nil // No other afero filesystem has symlinks.
	}
	const maxLinkCount = 40
	missingSuffix := ""
	for linkCount := 0; linkCount < maxLinkCount; {
		resolved, err := filepath.EvalSymlinks(path)
		isMissing := errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
		if !isMissing || path == filepath.Dir(path) {
			return filepath.Join(resolved, missingSuffix), err
		}
		target, err := os.Readlink(path)
		if err != nil {
			missingSuffix = filepath.Join(filepath.Base(path), missingSuffix)
			path = filepath.Dir(path)
			continue
		}
		// A dangling symlink resolves to the path that a write through it would create.
		linkCount++
		if !filepath.IsAbs(target) {
			directory, err := filepath.EvalSymlinks(filepath.Dir(path))
			if err != nil {
				return "", err
			}
			target = filepath.Join(directory, target)
		}
		path = filepath.Clean(target)
	}
	return "", &fs.PathError{Op: "resolve", Path: path, Err: syscall.ELOOP}
}

// ListDirectory implements commonport.Files.
func (d Files) ListDirectory(directory string) ([]string, error) {
	dir, err := d.openNonblocking(directory)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(-1)
	slices.Sort(names)
	return names, normalizeNotExist(err)
}

// openNonblocking opens path for reading without waiting for a FIFO's writer.
func (d Files) openNonblocking(path string) (afero.File, error) {
	file, err := d.fs.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	return file, normalizeNotExist(err)
}

// OpenFile implements commonport.Files.
func (d Files) OpenFile(path string) (io.ReadCloser, error) {
	file, _, err := d.openRegularFile(path)
	return file, err
}

func (d Files) openRegularFile(path string) (io.ReadCloser, int64, error) {
	file, err := d.openNonblocking(path)
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fault.Invalid.Errorf("%s is not a regular file", path)
	}
	if err != nil {
		return nil, 0, errors.Join(err, file.Close())
	}
	return file, info.Size(), nil
}

// ReadFile implements commonport.Files.
func (d Files) ReadFile(path string) ([]byte, error) {
	file, size, err := d.openRegularFile(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if size > text.MaxBytes {
		return nil, fault.TooLarge.Errorf("%s is larger than the limit of %d MiB", path, text.MaxBytes>>20)
	}
	data := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err = data.ReadFrom(file)
	return data.Bytes(), err
}

// Remove implements commonport.Files.
func (d Files) Remove(path string) error { return normalizeNotExist(d.fs.Remove(path)) }
