package disk

import "golang.org/x/sys/unix"

const directoryOpenMode = unix.O_RDONLY

func hasReliableChangeTime(path string) (bool, error) {
	var stat unix.Statfs_t
	err := unix.Statfs(path, &stat)
	name := unix.ByteSliceToString(stat.Fstypename[:])
	return name == "apfs" || name == "hfs", err
}
