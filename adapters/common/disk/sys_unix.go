//go:build linux || darwin

package disk

import (
	"bytes"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/parecode/parecode/ports/common/commonport"
)

const (
	canCopyMetadata    = true
	canSyncDirectories = true
)

// GetFileID implements commonport.Files.
func (Files) GetFileID(path string, info fs.FileInfo) (commonport.FileID, error) {
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok || !isOnDisk(info) {
		return commonport.FileID{Path: path}, nil
	}
	return commonport.FileID{Device: uint64(stat.Dev), Inode: stat.Ino}, nil //nolint:unconvert // Dev is narrower on macOS.
}

func (Files) countHardLinks(_ string, info fs.FileInfo) int {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return int(stat.Nlink)
	}
	return 1
}

func getOwner(info fs.FileInfo) commonport.FileOwner {
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return commonport.FileOwner{}
	}
	return commonport.FileOwner{UserID: int(stat.Uid), GroupID: int(stat.Gid)}
}

func readAttributes(path string) ([]commonport.ExtendedAttribute, error) {
	names, err := readSizedBuffer(func(buffer []byte) (int, error) { return unix.Llistxattr(path, buffer) })
	if errors.Is(err, errors.ErrUnsupported) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var attributes []commonport.ExtendedAttribute
	for name := range strings.SplitSeq(string(names), "\x00") {
		// The kernel derives IMA and EVM values from the file's content and inode.
		if name == "" || name == "security.ima" || name == "security.evm" {
			continue
		}
		value, err := readSizedBuffer(func(buffer []byte) (int, error) { return unix.Lgetxattr(path, name, buffer) })
		if err != nil {
			return nil, err
		}
		attributes = append(attributes, commonport.ExtendedAttribute{Name: name, Value: value})
	}
	return attributes, nil
}

// readSizedBuffer calls read with nil to get the size, then with a buffer of that size.
func readSizedBuffer(read func([]byte) (int, error)) ([]byte, error) {
	size, err := read(nil)
	if err != nil || size == 0 {
		return nil, err
	}
	buffer := make([]byte, size)
	if size, err = read(buffer); err != nil {
		return nil, err
	}
	return buffer[:size], nil
}

// replaceAttributes sets attributes on path and removes all others, because a
// new file may inherit an ACL that the file it replaces did not have.
func replaceAttributes(path string, attributes []commonport.ExtendedAttribute) error {
	existing, err := readAttributes(path)
	for _, attribute := range existing {
		// macOS sets com.apple.provenance on every new file, and it cannot be removed.
		if attribute.Name != "com.apple.provenance" && findAttribute(attributes, attribute.Name) < 0 {
			err = errors.Join(err, unix.Lremovexattr(path, attribute.Name))
		}
	}
	for _, attribute := range attributes {
		if index := findAttribute(existing, attribute.Name); index < 0 || !bytes.Equal(existing[index].Value, attribute.Value) {
			err = errors.Join(err, unix.Lsetxattr(path, attribute.Name, attribute.Value, 0))
		}
	}
	return err
}

// findAttribute returns the index of the attribute called name, or -1.
func findAttribute(attributes []commonport.ExtendedAttribute, name string) int {
	return slices.IndexFunc(attributes, func(attribute commonport.ExtendedAttribute) bool { return attribute.Name == name })
}
