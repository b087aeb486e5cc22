// Package gitindex parses git's index file, which lists the tracked files. Reading
// it directly avoids running git, whose configuration can name other programs.
package gitindex

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"regexp"
	"slices"

	"github.com/parecode/parecode/domain/common/fault"
)

// ErrMalformed reports an index that is truncated, corrupt or of an unknown version.
var ErrMalformed = fault.Invalid.Errorf("it is not a git index of version 2, 3 or 4")

// Entry is a tracked path.
type Entry struct {
	// Name is relative to the checkout's root, with forward slashes. It is not
	// validated, and is empty if the entry only updates one of the shared index.
	Name                string
	IsFile, IsSubmodule bool
}

// Index is the content of an index file.
type Index struct {
	Entries []Entry
	// SharedFileName is set for a split index, and names the file beside it that
	// has the other entries.
	SharedFileName string
	// deletionBitmap marks the shared entries that are no longer tracked.
	deletionBitmap []byte
}

// GetHashSize returns the size in bytes of an object ID in the repository whose
// config file has the given content.
func GetHashSize(config []byte) int {
	if regexp.MustCompile(`(?im)^\s*objectformat\s*=\s*"?sha256`).Match(config) {
		return 32
	}
	return 20
}

// Parse returns ErrMalformed unless content is an index whose object IDs have
// hashSize bytes.
func Parse(content []byte, hashSize int) (Index, error) {
	const headerSize, extensionHeaderSize = 12, 8
	if len(content) < headerSize+hashSize || string(content[:4]) != "DIRC" {
		return Index{}, ErrMalformed
	}
	p := parser{version: binary.BigEndian.Uint32(content[4:]), hashSize: hashSize, rest: content[headerSize : len(content)-hashSize]}
	if p.version < 2 || p.version > 4 {
		return Index{}, ErrMalformed
	}
	const minEntrySize = 64
	entryCount := binary.BigEndian.Uint32(content[8:])
	var index Index
	index.Entries = slices.Grow(index.Entries, int(min(entryCount, uint32(len(content)/minEntrySize))))
	for range entryCount {
		entry, ok := p.parseEntry()
		if !ok {
			return Index{}, ErrMalformed
		}
		index.Entries = append(index.Entries, entry)
	}
	for rest := p.rest; len(rest) >= extensionHeaderSize; {
		size := int64(binary.BigEndian.Uint32(rest[4:]))
		data := rest[extensionHeaderSize:]
		if size > int64(len(data)) {
			return Index{}, ErrMalformed
		}
		if string(rest[:4]) == "link" && int(size) >= hashSize && bytes.Count(data[:hashSize], []byte{0}) < hashSize {
			index.SharedFileName = "sharedindex." + hex.EncodeToString(data[:hashSize])
			index.deletionBitmap = data[hashSize:size]
		}
		rest = data[size:]
	}
	return index, nil
}

type parser struct {
	version      uint32
	hashSize     int
	rest         []byte
	previousName string
}

func (p *parser) parseEntry() (_ Entry, ok bool) {
	const modeOffset, hashOffset, extendedFlag = 24, 40, 0x40
	const regularFileType, submoduleType = 0o10, 0o16
	const maxNameBytes = 32 << 10
	nameOffset := hashOffset + p.hashSize + 2
	if len(p.rest) < nameOffset+2 {
		return Entry{}, false
	}
	if p.rest[nameOffset-2]&extendedFlag != 0 {
		nameOffset += 2
	}
	prefix := ""
	if p.version == 4 {
		// The name starts with the number of bytes to remove from the previous one.
		removedCount, width := parseOffset(p.rest[nameOffset:])
		if width == 0 || removedCount > len(p.previousName) {
			return Entry{}, false
		}
		prefix = p.previousName[:len(p.previousName)-removedCount]
		nameOffset += width
	}
	suffix, _, isTerminated := bytes.Cut(p.rest[nameOffset:], []byte{0})
	size := nameOffset + len(suffix) + 1
	if p.version < 4 {
		size = (size + 7) &^ 7
	}
	if !isTerminated || size > len(p.rest) || len(prefix)+len(suffix) > maxNameBytes {
		return Entry{}, false
	}
	fileType := binary.BigEndian.Uint32(p.rest[modeOffset:]) >> 12
	p.previousName = prefix + string(suffix)
	p.rest = p.rest[size:]
	return Entry{Name: p.previousName, IsFile: fileType == regularFileType, IsSubmodule: fileType == submoduleType}, true
}

// parseOffset decodes git's variable-length integer. width is 0 if it is
// truncated or longer than 3 bytes.
func parseOffset(data []byte) (value, width int) {
	value = -1
	for i, b := range data[:min(len(data), 3)] {
		value = (value+1)<<7 | int(b&0x7f)
		if b < 0x80 {
			return value, i + 1
		}
	}
	return 0, 0
}

// MergeShared returns the entries of a split index together with those of shared
// that it does not delete.
func (index Index) MergeShared(shared Index) []Entry {
	entries := slices.Clone(index.Entries)
	isDeleted := decodeBitmap(index.deletionBitmap, len(shared.Entries))
	for i, entry := range shared.Entries {
		if !isDeleted[i] {
			entries = append(entries, entry)
		}
	}
	return entries
}

// decodeBitmap returns the first bitCount bits of an EWAH-compressed bitmap.
// Missing bits are false.
func decodeBitmap(data []byte, bitCount int) []bool {
	const headerSize, wordSize = 8, 8
	var bits []bool
	if len(data) >= headerSize {
		wordCount := min(uint64(binary.BigEndian.Uint32(data[4:])), uint64(len(data)-headerSize)/wordSize)
		literalCount := uint64(0)
		for encoded := range slices.Chunk(data[headerSize:headerSize+wordCount*wordSize], wordSize) {
			word := binary.BigEndian.Uint64(encoded)
			if literalCount > 0 {
				literalCount--
				for i := range 64 {
					bits = append(bits, word>>i&1 == 1)
				}
				continue
			}
			runLength := min(64*uint64(uint32(word>>1)), uint64(max(bitCount-len(bits), 0)))
			bits = append(bits, slices.Repeat([]bool{word&1 == 1}, int(runLength))...)
			literalCount = word >> 33
		}
	}
	return append(bits, make([]bool, max(bitCount-len(bits), 0))...)
}
