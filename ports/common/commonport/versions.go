package commonport

import (
	"sync"

	"github.com/parecode/parecode/domain/common/fileversion"
)

// VersionReader reads the metadata that validates a cache. A version must be
// read before the content that it validates. It is unknown for a missing path, a
// symlink, a special file, a racy timestamp, and on an unsupported filesystem.
type VersionReader interface {
	// ReadVersion returns the version of the file or directory at path.
	ReadVersion(path string) fileversion.Version
	// ReadVersions returns the version of directory, and sets versions[i] to that
	// of its entry names[i].
	ReadVersions(directory string, names []string, versions []fileversion.Version) fileversion.Version
	// SupportsVersions is false if the filesystem of directory may report
	// outdated metadata, as a network filesystem does.
	SupportsVersions(directory string) bool
}

// FileCache keeps a value derived from each file for as long as the file's
// version is unchanged. It is safe for concurrent use. A nil cache keeps nothing.
type FileCache[T any] struct {
	versions VersionReader
	maxBytes int

	mutex     sync.Mutex
	entries   map[string]fileCacheEntry[T]
	byteCount int
}

type fileCacheEntry[T any] struct {
	version fileversion.Version
	value   T
}

// getCost adds the overhead of an entry to the size of its file.
func (e fileCacheEntry[T]) getCost() int { return int(e.version.Size) + 1<<10 }

// NewFileCache returns a cache for the values of files whose sizes add up to maxBytes.
func NewFileCache[T any](versions VersionReader, maxBytes int) *FileCache[T] {
	return &FileCache[T]{versions: versions, maxBytes: maxBytes, entries: map[string]fileCacheEntry[T]{}}
}

// Load returns the cached value of the file at path, or else the result of
// readValue. It does not cache an error.
func (c *FileCache[T]) Load(path string, readValue func() (T, error)) (T, error) {
	if c == nil {
		return readValue()
	}
	version := c.versions.ReadVersion(path)
	c.mutex.Lock()
	entry := c.entries[path]
	c.mutex.Unlock()
	if entry.version.Matches(version) {
		return entry.value, nil
	}
	value, err := readValue()
	if err == nil && version.IsKnown() {
		c.storeEntry(path, fileCacheEntry[T]{version, value})
	}
	return value, err
}

// storeEntry evicts arbitrary entries until entry fits.
func (c *FileCache[T]) storeEntry(path string, entry fileCacheEntry[T]) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.deleteEntry(path)
	if entry.getCost() > c.maxBytes {
		return
	}
	for evictedPath := range c.entries {
		if c.byteCount+entry.getCost() <= c.maxBytes {
			break
		}
		c.deleteEntry(evictedPath)
	}
	c.entries[path] = entry
	c.byteCount += entry.getCost()
}

func (c *FileCache[T]) deleteEntry(path string) {
	if entry, exists := c.entries[path]; exists {
		c.byteCount -= entry.getCost()
		delete(c.entries, path)
	}
}
