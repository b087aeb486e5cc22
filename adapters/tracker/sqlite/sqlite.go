// Package sqlite stores the embedded tracker in SQLite. Any number of processes may
// open the database, and readers never wait for a writer.
package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"

	_ "modernc.org/sqlite" // The driver.

	"github.com/parecode/parecode/domain/common/fault"
)

// defaultMaxBytes is the size at which retention starts to drop old records.
const defaultMaxBytes = 2 << 30

// busyTimeoutMilliseconds is how long a statement waits for another process's lock.
const busyTimeoutMilliseconds = 20_000

// Tracker is a trackerport.EmbeddedTracker.
type Tracker struct {
	// SQLite takes one writer at a time, so writes queue for one connection.
	reader, writer *sql.DB
	maxBytes       int64
	path           string
	// fileInfo identifies the file that the connections have open.
	fileInfo fs.FileInfo
	// userKey is the HMAC key with which users are counted.
	userKey []byte

	mu            sync.Mutex
	pendingWrites []*pendingWrite
	// commitMutex is held by the StoreBatch call that commits all pendingWrites.
	commitMutex sync.Mutex
	prepared    map[string]*sql.Stmt // guarded by commitMutex
}

// Open opens the database at path, creating or migrating it if necessary. StoreBatch
// keeps it within maxBytes, or defaultMaxBytes if maxBytes is 0.
func Open(ctx context.Context, path string, maxBytes int64) (*Tracker, error) {
	t := &Tracker{maxBytes: cmp.Or(maxBytes, defaultMaxBytes), prepared: map[string]*sql.Stmt{}}
	if err := t.openConnections(ctx, path); err != nil {
		return nil, fmt.Errorf("Cannot open the tracker's database %s: %w", path, err)
	}
	return t, nil
}

func (t *Tracker) openConnections(ctx context.Context, path string) (err error) {
	if path, err = filepath.Abs(path); err != nil {
		return err
	}
	if err := createPrivateFile(path); err != nil {
		return err
	}
	t.path = path
	if t.fileInfo, err = os.Stat(path); err != nil {
		return err
	}
	if t.reader, err = sql.Open("sqlite", buildDataSourceName(path, "query_only(1)")); err != nil {
		return err
	}
	t.reader.SetMaxOpenConns(4)
	t.writer, err = sql.Open("sqlite", buildDataSourceName(path, "foreign_keys(1)", "synchronous(FULL)", "fullfsync(1)", "secure_delete(FAST)",
		"cache_size(-16000)", "wal_autocheckpoint(8000)", "journal_size_limit(67108864)"))
	if err != nil {
		return errors.Join(err, t.reader.Close())
	}
	t.writer.SetMaxOpenConns(1)
	if err := t.applyMigrations(ctx); err != nil {
		return errors.Join(err, t.Close())
	}
	if err := t.reader.QueryRowContext(ctx, `SELECT user_key FROM state`).Scan(&t.userKey); err != nil {
		return errors.Join(err, t.Close())
	}
	return nil
}

// CheckHealth returns an error if the database is unreadable, or was deleted or replaced.
func (t *Tracker) CheckHealth(ctx context.Context) error {
	if err := t.checkFileExists(); err != nil {
		return err
	}
	return t.reader.QueryRowContext(ctx, `SELECT 1 FROM state`).Scan(new(int))
}

// Close closes the database.
func (t *Tracker) Close() error { return errors.Join(t.reader.Close(), t.writer.Close()) }

// checkFileExists fails if the database was deleted or replaced. SQLite would go on
// writing to the unlinked file, and lose the data on exit.
func (t *Tracker) checkFileExists() error {
	if info, err := os.Stat(t.path); err != nil || !os.SameFile(info, t.fileInfo) {
		return fault.Unavailable.Errorf("the database %s was deleted or replaced. Restart parsemend.", t.path)
	}
	return nil
}

// createPrivateFile creates path with mode 0600, which SQLite copies to its WAL and
// shared-memory files. It never opens an existing file, because closing the descriptor
// would release this process's POSIX locks.
func createPrivateFile(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return file.Close()
}

func buildDataSourceName(path string, pragmas ...string) string {
	query := url.Values{"_txlock": {"immediate"}, "_pragma": append([]string{fmt.Sprintf("busy_timeout(%d)", busyTimeoutMilliseconds)}, pragmas...)}
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: query.Encode()}
	return uri.String()
}

func (t *Tracker) runTransaction(ctx context.Context, work func(*sql.Tx) error) error {
	tx, err := t.writer.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // Does nothing after Commit.
	if err := work(tx); err != nil {
		return err
	}
	if err := t.checkFileExists(); err != nil {
		return err
	}
	return tx.Commit()
}

// execUpdate runs one statement, and reports whether it changed any row.
func (t *Tracker) execUpdate(ctx context.Context, statement string, args ...any) (bool, error) {
	result, err := t.writer.ExecContext(ctx, statement, args...)
	if err != nil {
		return false, fmt.Errorf("Cannot write to the tracker's database: %w", err)
	}
	n, err := result.RowsAffected()
	return n > 0, err
}

// visitRows calls visit for every row of a query, until it returns false.
func (t *Tracker) visitRows(ctx context.Context, visit func(*sql.Rows) (bool, error), query string, args ...any) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("Cannot read the tracker's database: %w", err)
		}
	}()
	rows, err := t.reader.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if more, err := visit(rows); err != nil || !more {
			return err
		}
	}
	return rows.Err()
}

// queryAll runs query and returns the result of scan for each row.
func queryAll[T any](ctx context.Context, t *Tracker, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	var results []T
	err := t.visitRows(ctx, func(rows *sql.Rows) (bool, error) {
		v, err := scan(rows)
		results = append(results, v)
		return true, err
	}, query, args...)
	return results, err
}

// getFirstResult returns err if it is not nil, notFoundErr if results is empty, and
// otherwise results[0].
func getFirstResult[T any](results []T, err, notFoundErr error) (zero T, _ error) {
	if err != nil || len(results) == 0 {
		return zero, cmp.Or(err, notFoundErr)
	}
	return results[0], nil
}
