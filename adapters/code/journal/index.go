package journal

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/afero"
)

// retentionLimits bound the archived entries. The newest is kept regardless of its size.
type retentionLimits struct {
	maxAge     time.Duration
	maxBytes   int64
	maxEntries int
}

var defaultLimits = retentionLimits{maxAge: 30 * 24 * time.Hour, maxBytes: 256 << 20, maxEntries: 10_000}

// indexCache avoids a directory listing per commit. Entry numbers are in
// [firstNumber, nextNumber), with gaps. A missing, damaged or stale cache is rebuilt.
type indexCache struct {
	firstNumber, nextNumber int
	totalBytes              int64
}

const (
	indexCacheFile = "tally"
	// The fixed width allows overwriting the file without truncating it.
	indexCacheFormat = "%012d %012d %016d"
)

func (s *store) formatID(number int) string { return s.idPrefix + strconv.Itoa(number) }

func (s *store) parseID(id string) (number int, ok bool) {
	number, err := strconv.Atoi(strings.TrimPrefix(id, s.idPrefix))
	return number, err == nil && number > 0 && id == s.formatID(number)
}

// String returns the content of indexCacheFile.
func (c indexCache) String() string {
	fields := fmt.Sprintf(indexCacheFormat, c.firstNumber, c.nextNumber, c.totalBytes)
	return header + fields + " " + formatChecksum([]byte(fields)) + "\n"
}

func (c *indexCache) decode(reader *bufio.Reader) error {
	if err := readHeader(reader); err != nil {
		return err
	}
	line, _ := readLine(reader)
	_, err := fmt.Sscanf(string(line), "%d %d %d", &c.firstNumber, &c.nextNumber, &c.totalBytes)
	if err != nil || c.String() != header+string(line)+"\n" {
		return errDamaged
	}
	return nil
}

func (s *store) loadIndex() (indexCache, error) {
	var index indexCache
	err := s.decodeFile(indexCacheFile, index.decode)
	if errors.Is(err, errNewerFormat) {
		return indexCache{}, s.wrapReadError(indexCacheFile, err)
	}
	if err == nil {
		if _, err := s.files.Stat(s.getPath(s.formatID(index.nextNumber))); s.files.IsNotExist(err) {
			return index, nil
		}
	}
	return s.rebuildIndex()
}

func (s *store) rebuildIndex() (indexCache, error) {
	infos, err := afero.ReadDir(s.files, s.directory)
	if err != nil && !s.files.IsNotExist(err) {
		return indexCache{}, wrapFileError("read", s.directory, err)
	}
	index := indexCache{firstNumber: 1, nextNumber: 1}
	for _, info := range infos {
		number, ok := s.parseID(info.Name())
		if !ok {
			continue
		}
		if index.nextNumber == 1 || number < index.firstNumber {
			index.firstNumber = number
		}
		index.nextNumber = max(index.nextNumber, number+1)
		index.totalBytes += info.Size()
	}
	return index, nil
}

// getNextID skips the IDs of deferred entries, which a reply may already have reported.
func (s *store) getNextID() (string, error) {
	index, indexErr := s.loadIndex()
	entries, deferredErr := s.listDeferredEntries()
	for _, deferred := range entries {
		number, _ := s.parseID(deferred.ID)
		index.nextNumber = max(index.nextNumber, number+1)
	}
	return s.formatID(index.nextNumber), cmp.Or(indexErr, deferredErr)
}

// archiveEntry renames e's file to its ID and removes the oldest entries that
// exceed the limits. The rename is not synced: after a power failure, recovery
// archives the entry again.
func (s *store) archiveEntry(e *entry) error {
	index, err := s.loadIndex()
	if err != nil {
		return err
	}
	number, _ := s.parseID(e.ID)
	if number != index.nextNumber {
		// A power failure kept the cache but lost the rename, or entries were deleted or deferred.
		if index, err = s.rebuildIndex(); err != nil {
			return err
		}
		// If the write below failed, loadIndex could not detect that this cache is stale.
		if err := s.removeFile(indexCacheFile); err != nil {
			return err
		}
	}
	info, err := s.files.Stat(s.getPath(e.fileName))
	if err == nil {
		err = s.files.Chtimes(s.getPath(e.fileName), e.Time, e.Time)
	}
	if err == nil {
		err = s.files.Rename(s.getPath(e.fileName), s.getPath(s.formatID(number)))
	}
	if err != nil {
		return s.wrapWriteError(err)
	}
	index.firstNumber = min(index.firstNumber, number)
	index.nextNumber = max(index.nextNumber, number+1)
	index.totalBytes += info.Size()
	s.pruneEntries(&index, e.Time)
	s.writeIndex(index)
	return nil
}

// writeIndex stores index. If that fails, loadIndex detects the stale cache.
func (s *store) writeIndex(index indexCache) {
	_ = s.files.withOpenFile(s.getPath(indexCacheFile), os.O_WRONLY|os.O_CREATE, privateMode, func(file afero.File) error {
		_, err := file.WriteString(index.String())
		return err
	})
}

// pruneEntries removes the oldest entries that exceed the limits, and updates
// index. It stops at the first error; the next commit retries.
func (s *store) pruneEntries(index *indexCache, now time.Time) {
	exceedsLimits := func(oldest fs.FileInfo) bool {
		return index.totalBytes > s.limits.maxBytes ||
			index.nextNumber-index.firstNumber > s.limits.maxEntries ||
			now.Sub(oldest.ModTime()) > s.limits.maxAge
	}
	isRecounted := false
	for ; index.firstNumber < index.nextNumber-1; index.firstNumber++ {
		path := s.getPath(s.formatID(index.firstNumber))
		info, err := s.files.Stat(path)
		if s.files.IsNotExist(err) && !isRecounted {
			// totalBytes still includes the entries that another program removed.
			if rebuilt, err := s.rebuildIndex(); err == nil {
				index.totalBytes = rebuilt.totalBytes
				isRecounted = true
			}
		}
		if s.files.IsNotExist(err) {
			continue
		}
		if err != nil || !exceedsLimits(info) || s.files.Remove(path) != nil {
			return
		}
		index.totalBytes -= info.Size()
	}
}
