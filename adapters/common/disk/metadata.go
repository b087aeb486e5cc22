package disk

import (
	"errors"
	"io/fs"
	"syscall"

	"github.com/spf13/afero/mem"

	"github.com/parecode/parecode/ports/common/commonport"
)

const privateMode = fs.FileMode(0o600)

// IsNotExist reports whether err means that a path does not or cannot exist.
func (Files) IsNotExist(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ENAMETOOLONG)
}

// IsDeniedOrUnsupported distinguishes a rejected system call from an I/O failure.
func (Files) IsDeniedOrUnsupported(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL)
}

// isOnDisk is false for a file of an in-memory filesystem, whose Sys is a
// synthetic Stat_t without an inode.
func isOnDisk(info fs.FileInfo) bool {
	_, isInMemory := info.(*mem.FileInfo)
	return !isInMemory
}

// requiresOverwrite reports whether a rename over path would break a hard link
// or fail on a mount point.
func (d Files) requiresOverwrite(path string, info fs.FileInfo) bool {
	return info.Mode().IsRegular() && isOnDisk(info) && (d.countHardLinks(path, info) > 1 || isMountPoint(path))
}

// ReadMetadata implements commonport.DurableWriter.
func (d Files) ReadMetadata(path string, info fs.FileInfo) (metadata commonport.FileMetadata, isReplaceable bool, err error) {
	metadata = commonport.FileMetadata{Mode: info.Mode() & commonport.ChmodBits, Owner: getOwner(info)}
	if !info.Mode().IsRegular() || !isOnDisk(info) {
		return metadata, false, nil
	}
	metadata.Attributes, err = readAttributes(path)
	if d.IsDeniedOrUnsupported(err) {
		return metadata, false, nil
	}
	return metadata, canCopyMetadata && !d.requiresOverwrite(path, info), err
}

// applyMetadata sets the owner, extended attributes and mode of path from
// metadata. It returns ErrMetadataNotPreserved if the filesystem rejects any of
// them. The mode is set last, because changing the owner or the ACL alters it.
func (d Files) applyMetadata(path string, metadata commonport.FileMetadata) error {
	info, err := d.fs.Stat(path)
	if err != nil {
		return err
	}
	mode := metadata.Mode
	isPreserved := true
	if getOwner(info) != metadata.Owner {
		if err := d.fs.Chown(path, metadata.Owner.UserID, metadata.Owner.GroupID); d.IsDeniedOrUnsupported(err) {
			mode &^= commonport.SetIDBits // They would grant a different user's privileges.
			isPreserved = false
			_ = d.fs.Chown(path, -1, metadata.Owner.GroupID)
		} else if err != nil {
			return err
		}
	}
	if isOnDisk(info) {
		if err := replaceAttributes(path, metadata.Attributes); d.IsDeniedOrUnsupported(err) {
			isPreserved = false
		} else if err != nil {
			return err
		}
	}
	// A filesystem with one fixed mode for all files rejects or ignores chmod.
	hasFixedMode := info.Mode().Perm()&^privateMode != 0
	if err := d.fs.Chmod(path, mode); err != nil && (!hasFixedMode || !d.IsDeniedOrUnsupported(err)) {
		return err
	}
	if info, err = d.fs.Stat(path); err != nil {
		return err
	}
	if !isPreserved || info.Mode()&commonport.ChmodBits != metadata.Mode {
		return commonport.ErrMetadataNotPreserved
	}
	return nil
}
