package journal

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/afero"

	"github.com/parecode/parecode/domain/code/workspace"
)

// This file lists, creates and expires the journals of the checkouts. Each is a
// directory named KEY-PREFIX in checkoutsDirectory. KEY is a hash of the checkout's
// path. PREFIX starts the journal's IDs, so that no two checkouts share an ID.

const (
	checkoutsDirectory = "checkouts"
	// prefixCounterFile has one byte for each prefix ever allocated. An append is
	// atomic, so allocation needs no lock that a suspended process could hold.
	prefixCounterFile = "prefixes"
	firstIDPrefix     = "e"
)

func hashCheckout(root string) string { return fmt.Sprintf("%.10x", sha256.Sum256([]byte(root))) }

// formatIDPrefix returns the prefix with the 0-based index: "e" to "z", then "aa".
func formatIDPrefix(index int64) (prefix string) {
	const letterCount = 26
	for number := index + int64(firstIDPrefix[0]-'a') + 1; number > 0; number = (number - 1) / letterCount {
		prefix = string(rune('a'+(number-1)%letterCount)) + prefix
	}
	return prefix
}

// listJournals returns the checkouts' journals and, last, the shared one.
func (r *Registry) listJournals() (journals []*Journal, err error) {
	directory := r.shared.store.getPath(checkoutsDirectory)
	if !filepath.IsAbs(directory) {
		return nil, nil
	}
	var names []string
	err = r.files.withOpenFile(directory, os.O_RDONLY, 0, func(file afero.File) (err error) {
		names, err = file.Readdirnames(-1)
		return err
	})
	if r.files.IsNotExist(err) || errors.Is(err, fs.ErrPermission) {
		err = nil
	}
	slices.Sort(names)
	for _, name := range names {
		if key, prefix, ok := strings.Cut(name, "-"); ok {
			journals = append(journals, r.getJournal(key, prefix))
		}
	}
	return append(journals, r.shared), wrapFileError("read", directory, err)
}

func (r *Registry) getJournal(checkoutKey, idPrefix string) *Journal {
	directory := r.shared.store.getPath(filepath.Join(checkoutsDirectory, checkoutKey+"-"+idPrefix))
	journal := newJournal(r.files, directory, idPrefix, r.now)
	journal.checkoutKey = checkoutKey
	return r.journals.loadOrStore(directory, journal)
}

// findJournal returns the one of journals that belongs to the checkout at root.
func findJournal(journals []*Journal, root string) (*Journal, bool) {
	key := hashCheckout(root)
	for _, journal := range journals {
		if journal.checkoutKey == key {
			return journal, true
		}
	}
	return nil, false
}

// selectEnclosingJournals returns those of journals that may have records of
// workspaceDirectory: its own and its ancestors', nearest first, then the shared one.
func (r *Registry) selectEnclosingJournals(journals []*Journal, workspaceDirectory string) (selected []*Journal) {
	for ancestor := range workspace.WalkAncestors(workspaceDirectory) {
		if journal, found := findJournal(journals, ancestor); found {
			selected = append(selected, journal)
		}
	}
	return append(selected, r.shared)
}

// findOrCreateJournal returns the journal of the checkout at root, whose lock the
// caller holds.
func (r *Registry) findOrCreateJournal(root string) (*Journal, error) {
	journals, err := r.listJournals()
	if err != nil {
		return nil, err
	}
	if journal, found := findJournal(journals, root); found {
		return journal, nil
	}
	r.removeExpiredJournals()
	prefix, err := r.allocateIDPrefix()
	if err != nil {
		return nil, err
	}
	journal := r.getJournal(hashCheckout(root), prefix)
	if err := journal.store.createDirectory(); err != nil {
		return nil, err
	}
	return journal, r.shared.store.wrapWriteError(r.shared.store.syncDirectory())
}

func (r *Registry) allocateIDPrefix() (string, error) {
	store := r.shared.store
	if err := store.createDirectory(); err != nil {
		return "", err
	}
	var count int64
	err := r.files.withOpenFile(store.getPath(prefixCounterFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, privateMode, func(file afero.File) error {
		if _, err := file.WriteString("."); err != nil {
			return err
		}
		var err error
		if count, err = file.Seek(0, io.SeekCurrent); err != nil {
			return err
		}
		return file.Sync()
	})
	if err != nil {
		return "", store.wrapWriteError(err)
	}
	// The shared journal uses firstIDPrefix if version 0.1 ever locked it.
	if _, err := r.files.Stat(r.shared.lock.file.Path()); err == nil && count == 1 {
		return r.allocateIDPrefix()
	}
	return formatIDPrefix(count - 1), nil
}

// ExpireHistory implements codeport.HistoryExpirer.
func (r *Registry) ExpireHistory(ctx context.Context, cutoff time.Time) (removedCount int, err error) {
	journals, err := r.listJournals()
	for _, journal := range journals {
		count, expireErr := journal.expireEntries(ctx, cutoff)
		removedCount += count
		err = errors.Join(err, expireErr)
	}
	return removedCount, err
}

// removeExpiredJournals applies the age limit to the journals that no commit
// prunes any more, such as those of deleted checkouts. The next call retries after
// an error.
func (r *Registry) removeExpiredJournals() {
	cutoff := r.now().Add(-defaultLimits.maxAge)
	journals, _ := r.listJournals()
	for _, journal := range journals {
		info, err := r.files.Stat(journal.store.directory)
		if err != nil || journal.store.hasPending() || journal.lock.isHeld() {
			continue
		}
		if journal == r.shared {
			_, _ = journal.expireEntries(context.Background(), cutoff)
		} else if info.ModTime().Before(cutoff) && !journal.hasBlockingEntry() {
			_ = r.files.RemoveAll(journal.store.directory)
		}
	}
}

// hasBlockingEntry reports whether j has a deferred transaction whose workspace exists.
func (j *Journal) hasBlockingEntry() bool {
	entries, err := j.store.listDeferredEntries()
	return err != nil || slices.ContainsFunc(entries, func(deferred deferredEntry) bool { return !j.isWorkspaceMissing(deferred.summary) })
}

// expireEntries removes the archived entries that are older than cutoff. It keeps
// the index cache, so that their IDs are not used again.
func (j *Journal) expireEntries(ctx context.Context, cutoff time.Time) (removedCount int, err error) {
	infos, err := afero.ReadDir(j.files, j.store.directory)
	if j.files.IsNotExist(err) {
		return 0, nil
	}
	expired := slices.DeleteFunc(infos, func(info fs.FileInfo) bool {
		_, isEntry := j.store.parseID(info.Name())
		return !isEntry || !info.ModTime().Before(cutoff)
	})
	if err != nil || len(expired) == 0 {
		return 0, wrapFileError("read", j.store.directory, err)
	}
	release, err := j.lock.acquire(ctx)
	if err != nil {
		return 0, err
	}
	defer release()
	index, err := j.store.loadIndex()
	if err != nil {
		return 0, err
	}
	defer func() { j.store.writeIndex(index) }()
	for _, info := range expired {
		removed, err := j.files.removeIfExists(j.store.getPath(info.Name()))
		if err != nil {
			return removedCount, j.store.wrapWriteError(err)
		}
		if removed {
			removedCount++
			index.totalBytes -= info.Size()
		}
	}
	return removedCount, nil
}
