package disk

import "golang.org/x/sys/unix"

// directoryOpenMode skips the filesystem's own work of opening a directory.
const directoryOpenMode = unix.O_PATH

func hasReliableChangeTime(path string) (bool, error) {
	const zfsMagic = 0x2fc12fc1
	var stat unix.Statfs_t
	err := unix.Statfs(path, &stat)
	switch uint32(stat.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC,
		unix.BCACHEFS_SUPER_MAGIC, unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, zfsMagic:
		return true, err
	default:
		return false, err
	}
}
