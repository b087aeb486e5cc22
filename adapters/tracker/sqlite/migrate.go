package sqlite

import (
	"context"
	"database/sql"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"github.com/gofrs/flock"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/grouping"
	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/domain/tracker/redact"
)

// Migration N upgrades the schema to version N. Never edit a released migration.
//
//go:embed migrations/*.sql
var migrations embed.FS

// The schema versions at which grouping.ComputeKey and issue.BuildSearchText last changed.
const (
	groupKeyVersion   = 2
	searchTextVersion = 3
)

// applyMigrations upgrades the database in one transaction, so an interrupted upgrade
// leaves the previous version intact.
func (t *Tracker) applyMigrations(ctx context.Context) error {
	if _, scripts, err := t.listPendingMigrations(ctx); err != nil || len(scripts) == 0 {
		return err
	}
	// SQLite ignores busy_timeout when it changes the journal mode, so a file lock
	// serializes concurrent first starts.
	lock := flock.New(t.path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	version, scripts, err := t.listPendingMigrations(ctx)
	if err != nil {
		return err
	}
	if _, err := t.writer.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	return t.runTransaction(ctx, func(tx *sql.Tx) error {
		for _, script := range scripts {
			if _, err := tx.ExecContext(ctx, script); err != nil {
				return err
			}
		}
		if version < max(groupKeyVersion, searchTextVersion) {
			return recomputeIssues(ctx, tx, version)
		}
		return nil
	})
}

// listPendingMigrations returns the database's version and the scripts that have yet to
// run.
func (t *Tracker) listPendingMigrations(ctx context.Context) (version int, scripts []string, _ error) {
	if err := t.reader.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); err != nil {
		return 0, nil, fmt.Errorf("%w. If the file is corrupt, move it away to create a new database.", err)
	}
	names, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return 0, nil, err
	}
	if version < 0 || version > len(names) {
		return 0, nil, fault.Conflict.Errorf("it has format version %d, and this parsemend reads up to %d. Upgrade parsemend.", version, len(names))
	}
	for i, name := range names[version:] {
		script, err := migrations.ReadFile(name)
		if err != nil {
			return 0, nil, err
		}
		scripts = append(scripts, fmt.Sprintf("%s\nPRAGMA user_version = %d;", script, version+i+1))
	}
	return version, scripts, nil
}

// recomputeIssues derives from each issue's newest event what has changed since version.
// Of the issues that would share a group key, only the most recently seen gets it.
func recomputeIssues(ctx context.Context, tx *sql.Tx, version int) error {
	var encodedIDs []byte
	if err := tx.QueryRowContext(ctx, `SELECT json_group_array(id ORDER BY last_seen DESC, id DESC) FROM issues`).Scan(&encodedIDs); err != nil {
		return err
	}
	var ids []int64
	if err := json.Unmarshal(encodedIDs, &ids); err != nil {
		return err
	}
	for _, id := range ids {
		if err := recomputeIssue(ctx, tx, id, version); err != nil {
			return fmt.Errorf("migrating issue %d: %w", id, err)
		}
	}
	return nil
}

func recomputeIssue(ctx context.Context, tx *sql.Tx, issueID int64, version int) error {
	var culprit string
	var body []byte
	err := tx.QueryRowContext(ctx, `SELECT body, (SELECT culprit FROM issues WHERE id = ?1) FROM records WHERE issue = ?1 ORDER BY time DESC, id DESC LIMIT 1`, issueID).Scan(&body, &culprit)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	var newest event.Event
	if err := json.Unmarshal(body, &newest); err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `UPDATE issues SET search = ? WHERE id = ?`, issue.BuildSearchText(newest, culprit), issueID)
	if err != nil || version >= groupKeyVersion {
		return err
	}
	// A new event is redacted by the current rules before it is grouped.
	key := grouping.ComputeKey(redact.RedactEvent(newest))
	_, err = tx.ExecContext(ctx, `UPDATE issues SET last_release = ?3,
		group_key = iif(EXISTS (SELECT 1 FROM issues other WHERE other.project = issues.project AND other.group_key = ?2), group_key, ?2)
		WHERE id = ?1`, issueID, key, text.Clip(newest.Release, issue.MaxReleaseBytes))
	return err
}
