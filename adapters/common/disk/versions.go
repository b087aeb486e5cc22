package disk

import (
	"sync"
	"time"

	"github.com/parecode/parecode/domain/common/fileversion"
)

// VersionReader implements commonport.VersionReader on the real filesystem.
type VersionReader struct {
	// RacyInterval is how long after a change a file's version stays unknown.
	RacyInterval time.Duration

	supportedDevices sync.Map // uint64 → bool
}

// ReadVersion implements commonport.VersionReader.
func (r *VersionReader) ReadVersion(path string) fileversion.Version {
	cutoff := r.getRacyCutoff()
	version := readVersion(path)
	if !r.isSupported(path, version) {
		return fileversion.Version{}
	}
	return version.DiscardIfRacy(cutoff)
}

// ReadVersions implements commonport.VersionReader.
func (r *VersionReader) ReadVersions(directory string, names []string, versions []fileversion.Version) fileversion.Version {
	if len(names) == 0 {
		return r.ReadVersion(directory)
	}
	cutoff := r.getRacyCutoff()
	clear(versions)
	directoryVersion := readEntryVersions(directory, names, versions)
	if !r.isSupported(directory, directoryVersion) {
		clear(versions)
		return fileversion.Version{}
	}
	for i, version := range versions {
		// A file has its own device if it is a mount point, or on an overlay.
		if version.Device != directoryVersion.Device && !r.isSupported(directory+"/"+names[i], version) {
			version = fileversion.Version{}
		}
		versions[i] = version.DiscardIfRacy(cutoff)
	}
	return directoryVersion.DiscardIfRacy(cutoff)
}

// SupportsVersions implements commonport.VersionReader.
func (r *VersionReader) SupportsVersions(directory string) bool {
	return r.isSupported(directory, readVersion(directory))
}

func (r *VersionReader) getRacyCutoff() time.Time { return time.Now().Add(-r.RacyInterval) }

// isSupported examines the filesystem once for each device. version is that of path.
func (r *VersionReader) isSupported(path string, version fileversion.Version) bool {
	if !version.IsKnown() {
		return false
	}
	if isSupported, isCached := r.supportedDevices.Load(version.Device); isCached {
		return isSupported == true
	}
	isSupported, err := hasReliableChangeTime(path)
	if err == nil {
		r.supportedDevices.Store(version.Device, isSupported)
	}
	return isSupported
}
