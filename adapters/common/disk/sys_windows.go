package disk

import (
	"io/fs"
	"os"
	"syscall"

	"github.com/parecode/parecode/ports/common/commonport"
)

const (
	// Only an overwrite in place preserves a file's ACL and alternate data
	// streams, and succeeds while an editor has the file open.
	canCopyMetadata    = false
	canSyncDirectories = false
)

// GetFileID implements commonport.Files.
func (d Files) GetFileID(path string, _ fs.FileInfo) (commonport.FileID, error) {
	info, err := d.getHandleInfo(path)
	if info == nil {
		return commonport.FileID{Path: path}, err
	}
	return commonport.FileID{Device: uint64(info.VolumeSerialNumber), Inode: uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow)}, err
}

func (d Files) countHardLinks(path string, _ fs.FileInfo) int {
	if info, _ := d.getHandleInfo(path); info != nil {
		return int(info.NumberOfLinks)
	}
	return 1
}

// getHandleInfo returns nil for a file of an in-memory filesystem.
func (d Files) getHandleInfo(path string) (*syscall.ByHandleFileInformation, error) {
	file, err := d.openNonblocking(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	osFile, ok := file.(*os.File)
	if !ok {
		return nil, nil
	}
	var info syscall.ByHandleFileInformation
	return &info, syscall.GetFileInformationByHandle(syscall.Handle(osFile.Fd()), &info)
}

func isMountPoint(string) bool { return false }

func getOwner(fs.FileInfo) commonport.FileOwner { return commonport.FileOwner{} }

func readAttributes(string) ([]commonport.ExtendedAttribute, error) { return nil, nil }

func replaceAttributes(string, []commonport.ExtendedAttribute) error { return nil }
