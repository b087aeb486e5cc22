package disk

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/afero"

	"github.com/parecode/parecode/ports/common/commonport"
)

// WriteFile implements commonport.Files.
func (d Files) WriteFile(path string, data []byte, perm fs.FileMode) error {
	path, err := d.ResolveSymlinks(path)
	if err != nil {
		return err
	}
	directory := filepath.Dir(path)
	temporaryPath := filepath.Join(directory, ".parecode-"+strings.ToLower(rand.Text()[:10]))
	info, statErr := d.fs.Stat(path)
	if statErr == nil {
		err = d.stageReplacement(temporaryPath, data, path, info)
	} else {
		err = d.stageNewFile(temporaryPath, data, perm)
	}
	if err == nil && statErr == nil && d.requiresOverwrite(path, info) {
		return d.overwriteWithBackup(path, data, info.Mode(), temporaryPath)
	}
	if err == nil {
		err = d.fs.Rename(temporaryPath, path)
	}
	if err != nil {
		_ = d.fs.Remove(temporaryPath) // It may not have been created.
		return err
	}
	return d.SyncDirectory(directory)
}

// stageReplacement writes data to temporaryPath with the metadata of path.
func (d Files) stageReplacement(temporaryPath string, data []byte, path string, info fs.FileInfo) error {
	metadata, _, err := d.ReadMetadata(path, info)
	if err != nil {
		return err
	}
	err = d.CreateFile(temporaryPath, data, &metadata)
	if errors.Is(err, commonport.ErrMetadataNotPreserved) {
		// An overwrite would preserve it, but no journal repairs a partial one here.
		return nil
	}
	return err
}

// stageNewFile creates temporaryPath and its parents. The umask does not apply to the file.
func (d Files) stageNewFile(temporaryPath string, data []byte, perm fs.FileMode) error {
	searchBits := (perm & 0o444) >> 2
	if err := d.createDirectories(filepath.Dir(temporaryPath), perm|searchBits); err != nil {
		return err
	}
	return d.createSyncedFile(temporaryPath, data, privateMode, func() error { return d.fs.Chmod(temporaryPath, perm) })
}

// createDirectories is MkdirAll plus a sync of each new directory's parent.
func (d Files) createDirectories(directory string, perm fs.FileMode) error {
	var parents []string
	for path := directory; path != filepath.Dir(path); path = filepath.Dir(path) {
		if _, err := d.fs.Stat(path); err == nil {
			break
		}
		parents = append(parents, filepath.Dir(path))
	}
	if err := d.fs.MkdirAll(directory, perm); err != nil {
		return err
	}
	for _, parent := range parents {
		if err := d.SyncDirectory(parent); err != nil {
			return err
		}
	}
	return nil
}

// overwriteWithBackup overwrites path in place. backupPath contains data, and is
// removed unless the write fails after path was opened.
func (d Files) overwriteWithBackup(path string, data []byte, mode fs.FileMode, backupPath string) error {
	if err := d.SyncDirectory(filepath.Dir(backupPath)); err != nil {
		return errors.Join(err, d.fs.Remove(backupPath))
	}
	file, err := d.fs.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return errors.Join(err, d.fs.Remove(backupPath))
	}
	if err := d.overwriteAndClose(file, data, mode); err != nil {
		return fmt.Errorf("%w. %s may be partially written; copy %s over it", err, path, backupPath)
	}
	return d.fs.Remove(backupPath)
}

// CreateFile implements commonport.DurableWriter.
func (d Files) CreateFile(path string, data []byte, metadata *commonport.FileMetadata) error {
	if metadata == nil {
		return d.createSyncedFile(path, data, 0o666, func() error { return nil })
	}
	var metadataErr error
	// The file stays private until it has its owner.
	err := d.createSyncedFile(path, data, privateMode, func() error {
		metadataErr = d.applyMetadata(path, *metadata)
		if errors.Is(metadataErr, commonport.ErrMetadataNotPreserved) {
			return nil
		}
		return metadataErr
	})
	return cmp.Or(err, metadataErr)
}

// createSyncedFile creates path exclusively, writes data, calls setMetadata and syncs.
func (d Files) createSyncedFile(path string, data []byte, perm fs.FileMode, setMetadata func() error) (err error) {
	file, err := d.fs.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, file.Close()) }()
	if _, err := file.Write(data); err != nil {
		return err
	}
	if err := setMetadata(); err != nil {
		return err
	}
	return file.Sync()
}

// OverwriteFile implements commonport.DurableWriter.
func (d Files) OverwriteFile(path string, data []byte, mode fs.FileMode) error {
	file, err := d.fs.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return d.overwriteAndClose(file, data, mode)
}

func (d Files) overwriteAndClose(file afero.File, data []byte, mode fs.FileMode) (err error) {
	defer func() { err = cmp.Or(err, file.Close()) }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	restoreSetIDBits := func() error {
		setIDBits := mode & commonport.SetIDBits
		if setIDBits == 0 {
			return nil
		}
		return d.fs.Chmod(file.Name(), info.Mode()|setIDBits)
	}
	// A write clears the set-id bits. Setting them before the write too makes
	// it fail early for a user who cannot restore them.
	if err := restoreSetIDBits(); err != nil {
		return err
	}
	if _, err := file.WriteAt(data, 0); err != nil {
		return err
	}
	if err := file.Truncate(int64(len(data))); err != nil {
		return err
	}
	if err := restoreSetIDBits(); err != nil {
		return err
	}
	return file.Sync()
}

// SyncDirectory implements commonport.DurableWriter.
func (d Files) SyncDirectory(path string) error {
	if !canSyncDirectories {
		return nil
	}
	directory, err := d.fs.Open(path)
	if err == nil {
		err = cmp.Or(directory.Sync(), directory.Close())
	}
	if d.IsNotExist(err) || d.IsDeniedOrUnsupported(err) {
		return nil
	}
	return err
}
