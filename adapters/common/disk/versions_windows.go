package disk

import (
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/parecode/parecode/domain/common/fileversion"
)

// fileBasicInfo is FILE_BASIC_INFO.
type fileBasicInfo struct {
	creationTime, accessTime, writeTime, changeTime windows.Filetime
	attributes                                      uint32
	_                                               uint32
}

// readVersion opens the file, because a directory listing can have outdated
// metadata. It requests no access to the data, so it never blocks a writer.
func readVersion(path string) fileversion.Version {
	widePath, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return fileversion.Version{}
	}
	handle, err := windows.CreateFile(widePath, windows.FILE_READ_ATTRIBUTES, windows.FILE_SHARE_READ|windows.FILE_SHARE_WRITE|windows.FILE_SHARE_DELETE,
		nil, windows.OPEN_EXISTING, windows.FILE_FLAG_BACKUP_SEMANTICS|windows.FILE_FLAG_OPEN_REPARSE_POINT, 0)
	if err != nil {
		return fileversion.Version{}
	}
	defer windows.CloseHandle(handle) //nolint:errcheck // Nothing was written.
	var info windows.ByHandleFileInformation
	if windows.GetFileInformationByHandle(handle, &info) != nil || info.FileAttributes&windows.FILE_ATTRIBUTE_REPARSE_POINT != 0 {
		return fileversion.Version{}
	}
	basic := new(fileBasicInfo)
	if windows.GetFileInformationByHandleEx(handle, windows.FileBasicInfo, (*byte)(unsafe.Pointer(basic)), uint32(unsafe.Sizeof(*basic))) != nil {
		return fileversion.Version{}
	}
	return fileversion.Version{
		Device:     uint64(info.VolumeSerialNumber),
		Inode:      uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow),
		Size:       int64(info.FileSizeHigh)<<32 | int64(info.FileSizeLow),
		ModifyTime: basic.writeTime.Nanoseconds(),
		ChangeTime: basic.changeTime.Nanoseconds(),
	}
}

// readEntryVersions returns the version of directory.
func readEntryVersions(directory string, names []string, versions []fileversion.Version) fileversion.Version {
	for i, name := range names {
		versions[i] = readVersion(filepath.Join(directory, name))
	}
	return readVersion(directory)
}

func hasReliableChangeTime(path string) (bool, error) {
	widePath, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return false, err
	}
	var volume, wideName [windows.MAX_PATH + 1]uint16
	if err := windows.GetVolumePathName(widePath, &volume[0], uint32(len(volume))); err != nil {
		return false, err
	}
	err = windows.GetVolumeInformation(&volume[0], nil, 0, nil, nil, nil, &wideName[0], uint32(len(wideName)))
	name := windows.UTF16ToString(wideName[:])
	return (name == "NTFS" || name == "ReFS") && windows.GetDriveType(&volume[0]) == windows.DRIVE_FIXED, err
}
