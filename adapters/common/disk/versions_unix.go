//go:build linux || darwin

package disk

import (
	"golang.org/x/sys/unix"

	"github.com/parecode/parecode/domain/common/fileversion"
)

func readVersion(path string) fileversion.Version { return readVersionAt(unix.AT_FDCWD, path) }

// readEntryVersions returns the version of directory. It resolves names relative
// to a descriptor, which saves the kernel a lookup of each ancestor.
func readEntryVersions(directory string, names []string, versions []fileversion.Version) fileversion.Version {
	descriptor, err := unix.Open(directory, directoryOpenMode|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return fileversion.Version{}
	}
	defer unix.Close(descriptor)
	for i, name := range names {
		versions[i] = readVersionAt(descriptor, name)
	}
	return readVersionAt(descriptor, ".")
}

func readVersionAt(descriptor int, name string) fileversion.Version {
	var stat unix.Stat_t
	err := unix.Fstatat(descriptor, name, &stat, unix.AT_SYMLINK_NOFOLLOW)
	fileType := stat.Mode & unix.S_IFMT
	if err != nil || (fileType != unix.S_IFREG && fileType != unix.S_IFDIR) {
		return fileversion.Version{}
	}
	//nolint:unconvert // Dev is narrower on macOS.
	return fileversion.Version{Device: uint64(stat.Dev), Inode: stat.Ino, Size: stat.Size, ModifyTime: stat.Mtim.Nano(), ChangeTime: stat.Ctim.Nano()}
}
