// Package fileversion identifies the state of a file by its metadata, so that a
// cache can be validated without reading the file.
package fileversion

import "time"

// DefaultRacyInterval exceeds the timestamp resolution of every supported filesystem.
const DefaultRacyInterval = 2 * time.Second

// Version differs after any change to a file's content or permissions, or to a
// directory's entries. The zero value is unknown, and matches no version.
type Version struct {
	Device, Inode uint64
	Size          int64
	// ModifyTime and ChangeTime are in nanoseconds since the Unix epoch. A
	// program can restore the first, but not the second.
	ModifyTime, ChangeTime int64
}

// IsKnown reports whether v is not the zero value.
func (v Version) IsKnown() bool { return v != Version{} }

// Matches reports whether v and other are known and equal.
func (v Version) Matches(other Version) bool { return v == other && v.IsKnown() }

// DiscardIfRacy returns the unknown version if v changed after cutoff, since a
// second change within the same clock tick would leave v as it is.
func (v Version) DiscardIfRacy(cutoff time.Time) Version {
	if v.ChangeTime > cutoff.UnixNano() {
		return Version{}
	}
	return v
}
