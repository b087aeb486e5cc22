package journal

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/spf13/afero"
)

// deferredDirectory contains the entries whose recovery is deferred. Each file
// name is the entry's ID followed by its deferralReason.
const deferredDirectory = "shelf"

type deferralReason string

const (
	recoveryFailed   deferralReason = ".stuck"
	workspaceMissing deferralReason = ".away"
)

type deferredEntry struct {
	*entry     // Its intent is not loaded.
	reason     deferralReason
	deferredAt time.Time
}

// deferRecovery durably moves e to deferredDirectory, with now as its mtime.
func (s *store) deferRecovery(e *entry, reason deferralReason, now time.Time) error {
	fileName := filepath.Join(deferredDirectory, e.ID+string(reason))
	err := s.files.MkdirAll(s.getPath(deferredDirectory), 0o700)
	if err == nil {
		err = s.files.Chtimes(s.getPath(e.fileName), now, now)
	}
	if err == nil {
		err = s.files.Rename(s.getPath(e.fileName), s.getPath(fileName))
	}
	if err != nil {
		return s.wrapWriteError(err)
	}
	e.fileName = fileName
	return cmp.Or(s.syncDeferredDirectory(), s.wrapWriteError(s.syncDirectory()))
}

func (s *store) syncDeferredDirectory() error {
	return s.wrapWriteError(s.files.SyncDirectory(s.getPath(deferredDirectory)))
}

// listDeferredEntries makes one system call if no entry was ever deferred. It
// skips an entry with an unreadable summary, whose affected paths are unknown.
func (s *store) listDeferredEntries() ([]deferredEntry, error) {
	if !filepath.IsAbs(s.directory) {
		return nil, nil
	}
	infos, err := afero.ReadDir(s.files, s.getPath(deferredDirectory))
	if s.files.IsNotExist(err) || errors.Is(err, fs.ErrPermission) {
		return nil, nil
	}
	var entries []deferredEntry
	for _, info := range infos {
		fileName := filepath.Join(deferredDirectory, info.Name())
		if e, err := s.readSummary(fileName); err == nil {
			entries = append(entries, deferredEntry{e, deferralReason(filepath.Ext(fileName)), info.ModTime()})
		}
	}
	return entries, wrapFileError("read", s.getPath(deferredDirectory), err)
}
