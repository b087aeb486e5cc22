package sqlite

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/parecode/parecode/domain/tracker/redact"
)

// maxMaskedRecords bounds the records of each kind that MaskTraceSecrets examines. With
// tracing disabled, an SDK may assign everything that a process sends to one trace.
const maxMaskedRecords = 100

// MaskTraceSecrets implements trackerport.EventWriter.
func (t *Tracker) MaskTraceSecrets(ctx context.Context, id string, secrets redact.Secrets) error {
	var patterns []string
	for _, secret := range secrets {
		quoted, err := encodeJSON(secret)
		if err != nil {
			return err
		}
		patterns = append(patterns, quoted[1:len(quoted)-len("\"\n")])
	}
	encodedPatterns, err := encodeJSON(patterns)
	if err != nil {
		return err
	}
	const selectRecent = `SELECT * FROM (SELECT id, body FROM records WHERE trace = ?1 AND kind = ?%d ORDER BY time DESC LIMIT ?2)`
	recordIDs, err := queryAll(ctx, t, scanJSON[int64], fmt.Sprintf(`SELECT id FROM (`+selectRecent+` UNION ALL `+selectRecent+`)
		WHERE EXISTS (SELECT 1 FROM json_each(?5) WHERE instr(body, value))`, 3, 4), id, maxMaskedRecords, spansRecord, logsRecord, encodedPatterns)
	if err != nil || len(recordIDs) == 0 {
		return err
	}
	err = t.runTransaction(ctx, func(tx *sql.Tx) error { return maskRecords(ctx, tx, recordIDs, secrets) })
	if err != nil {
		return fmt.Errorf("Cannot mask a secret in trace %s: %w", id, err)
	}
	// The write-ahead log contains the previous version of each page until it is
	// truncated. A zero timeout skips that if it would wait for a reader.
	_, err = t.execUpdate(context.WithoutCancel(ctx), fmt.Sprintf(`PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE); PRAGMA busy_timeout = %d`, busyTimeoutMilliseconds))
	return err
}

// maskRecords rewrites records, and overwrites their previous content with zeros.
func maskRecords(ctx context.Context, tx *sql.Tx, recordIDs []int64, secrets redact.Secrets) error {
	_, err := tx.ExecContext(ctx, `PRAGMA secure_delete = ON`)
	for _, id := range recordIDs {
		if err == nil {
			err = maskRecord(ctx, tx, id, secrets)
		}
	}
	_, resetErr := tx.ExecContext(ctx, `PRAGMA secure_delete = FAST`)
	return errors.Join(err, resetErr)
}

func maskRecord(ctx context.Context, tx *sql.Tx, id int64, secrets redact.Secrets) error {
	var kind, body string
	err := tx.QueryRowContext(ctx, `SELECT kind, body FROM records WHERE id = ?`, id).Scan(&kind, &body)
	switch {
	case errors.Is(err, sql.ErrNoRows): // Retention has deleted it.
		return nil
	case err != nil:
		return err
	case kind == spansRecord:
		body, err = transformItems(body, secrets.MaskSpan)
	default:
		body, err = transformItems(body, secrets.MaskLog)
	}
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `UPDATE records SET body = ? WHERE id = ?`, body, id)
	return err
}

// transformItems applies transform to each element of the JSON array body.
func transformItems[T any](body string, transform func(T) T) (string, error) {
	var items []T
	if err := json.Unmarshal([]byte(body), &items); err != nil {
		return "", err
	}
	for i, item := range items {
		items[i] = transform(item)
	}
	return encodeJSON(items)
}
