//go:build linux || darwin

package journal

import (
	"io/fs"
	"syscall"
)

const errCrossDevice = syscall.EXDEV

func renameNoReplace(disk Disk, from, to string) error {
	err := renameExclusive(from, to)
	if disk.IsDeniedOrUnsupported(err) { // NFS and many FUSE filesystems lack the flag.
		return renameByLink(disk, from, to)
	}
	return err
}

func getInode(info fs.FileInfo) uint64 {
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return 0
	}
	return stat.Ino
}
