package journal

import (
	"cmp"
	"io/fs"
	"os"

	"github.com/spf13/afero"
	"golang.org/x/sync/errgroup"

	"github.com/parecode/parecode/ports/common/commonport"
)

// Disk writes files durably and classifies the errors of system calls.
type Disk interface {
	commonport.DurableWriter
	// IsNotExist reports whether err means that a path does not or cannot exist.
	IsNotExist(err error) bool
	// IsDeniedOrUnsupported distinguishes a rejected system call from an I/O failure.
	IsDeniedOrUnsupported(err error) bool
}

// fileSystem combines the filesystem operations that transactions need.
type fileSystem struct {
	afero.Fs
	Disk
	// renameNoReplace returns fs.ErrExist if to exists.
	renameNoReplace func(from, to string) error
}

// ReadFile implements codeport.FileReader.
func (f *fileSystem) ReadFile(path string) ([]byte, error) { return afero.ReadFile(f.Fs, path) }

// lstatIfExists returns nil, nil if path does not exist.
func (f *fileSystem) lstatIfExists(path string) (info fs.FileInfo, err error) {
	if lstater, ok := f.Fs.(afero.Lstater); ok {
		info, _, err = lstater.LstatIfPossible(path)
	} else {
		info, err = f.Stat(path)
	}
	if f.IsNotExist(err) {
		return nil, nil
	}
	return info, err
}

func (f *fileSystem) readSymlink(path string) ([]byte, error) {
	reader, ok := f.Fs.(afero.LinkReader)
	if !ok {
		return nil, afero.ErrNoReadlink
	}
	target, err := reader.ReadlinkIfPossible(path)
	return []byte(target), err
}

func (f *fileSystem) createSymlink(target []byte, path string) error {
	linker, ok := f.Fs.(afero.Linker)
	if !ok {
		return afero.ErrNoSymlink
	}
	return linker.SymlinkIfPossible(string(target), path)
}

// withOpenFile opens path, calls use and closes the file. It returns the first error.
func (f *fileSystem) withOpenFile(path string, flag int, perm fs.FileMode, use func(afero.File) error) error {
	file, err := f.OpenFile(path, flag, perm)
	if err != nil {
		return err
	}
	return cmp.Or(use(file), file.Close())
}

// removeIfExists calls lstat first, because a read-only filesystem returns EROFS
// even for a missing path.
func (f *fileSystem) removeIfExists(path string) (removed bool, err error) {
	if info, err := f.lstatIfExists(path); info == nil {
		return false, err
	}
	err = f.Remove(path)
	return err == nil, err
}

// runConcurrently calls process for every item, up to 16 at a time, and returns
// the first error. Concurrent syncs share one disk flush.
func runConcurrently[T any](items []T, process func(T) error) error {
	if len(items) == 1 {
		return process(items[0])
	}
	var group errgroup.Group
	group.SetLimit(16)
	for _, item := range items {
		group.Go(func() error { return process(item) })
	}
	return group.Wait()
}

// renameByLink emulates renameNoReplace with link and unlink.
func renameByLink(disk Disk, from, to string) error {
	err := os.Link(from, to)
	if err == nil {
		if err = os.Remove(from); err != nil {
			_ = os.Remove(to)
		}
		return err
	}
	// Without hard links, a short race between the check and the rename is unavoidable.
	if _, err := os.Lstat(to); !disk.IsNotExist(err) {
		return cmp.Or(err, fs.ErrExist)
	}
	return os.Rename(from, to)
}
