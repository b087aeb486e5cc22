package sqlite

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"io"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/domain/tracker/sourcemap"
)

const (
	// sourceMapShareDivisor limits source maps to this fraction of the size limit.
	sourceMapShareDivisor = 4
	// maxUploadsPerFileName bounds the results of a lookup by file name.
	maxUploadsPerFileName = 1000
)

// SaveSourceMap implements trackerport.ArtifactStore.
func (t *Tracker) SaveSourceMap(ctx context.Context, project issue.Project, upload sourcemap.Upload, content sourcemap.Content) error {
	compressedMap, mapErr := compressBlob(content.Map)
	compressedScript, scriptErr := compressBlob(content.Script)
	if err := errors.Join(mapErr, scriptErr); err != nil {
		return err
	}
	size := int64(len(compressedMap) + len(compressedScript))
	maxBytes := t.maxBytes / sourceMapShareDivisor
	if size > maxBytes {
		return fault.TooLarge.Errorf("The source map of %q takes %d bytes, and all maps may take %d. Start `parsemend serve` with a larger --max-size.", upload.ScriptURL, size, maxBytes)
	}
	return t.runTransaction(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `
			DELETE FROM source_maps WHERE (project, file_name, script_url, debug_id, release, dist) = (?1, ?2, ?3, ?4, ?5, ?6);
			INSERT INTO source_map_contents (digest, size, map, script) VALUES (?7, ?8, ?9, ?10) ON CONFLICT DO NOTHING;
			INSERT INTO source_maps (project, file_name, script_url, debug_id, release, dist, digest) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)`,
			project.ID, upload.FileName(), upload.ScriptURL, upload.DebugID, upload.Release, upload.Dist, upload.Digest, size, compressedMap, compressedScript)
		if err != nil {
			return err
		}
		return evictSourceMaps(ctx, tx, maxBytes)
	})
}

// evictSourceMaps deletes the least recently uploaded contents until the others take at
// most maxBytes.
func evictSourceMaps(ctx context.Context, tx *sql.Tx, maxBytes int64) error {
	var totalBytes int64
	err := tx.QueryRowContext(ctx, `SELECT sum(size) FROM source_map_contents INDEXED BY source_map_contents_by_size`).Scan(&totalBytes)
	if err != nil || totalBytes <= maxBytes {
		return err
	}
	_, err = tx.ExecContext(ctx, `DELETE FROM source_maps WHERE digest IN (
		SELECT digest FROM (
			SELECT digest, sum(size) OVER (ORDER BY (SELECT max(id) FROM source_maps WHERE digest = c.digest) DESC) AS running_total
			FROM source_map_contents c)
		WHERE running_total > ?)`, maxBytes)
	return err
}

// ListSourceMaps implements trackerport.ArtifactStore.
func (t *Tracker) ListSourceMaps(ctx context.Context, project issue.Project, debugID, fileName string) ([]sourcemap.Upload, error) {
	return queryAll(ctx, t, func(rows *sql.Rows) (upload sourcemap.Upload, err error) {
		err = rows.Scan(&upload.ScriptURL, &upload.DebugID, &upload.Release, &upload.Dist, &upload.Digest)
		return upload, err
	}, `SELECT script_url, debug_id, release, dist, digest FROM source_maps WHERE id IN (
		SELECT max(id) FROM source_maps WHERE project = ?1 AND debug_id = nullif(?2, '')
		UNION SELECT * FROM (SELECT id FROM source_maps WHERE project = ?1 AND file_name = ?3 ORDER BY id DESC LIMIT ?4)
	) ORDER BY id DESC`, project.ID, debugID, fileName, maxUploadsPerFileName)
}

// ReadSourceMap implements trackerport.ArtifactStore.
func (t *Tracker) ReadSourceMap(ctx context.Context, digest string) (sourcemap.Content, error) {
	found, err := queryAll(ctx, t, scanSourceMap, `SELECT map, script FROM source_map_contents WHERE digest = ?`, digest)
	return getFirstResult(found, err, fault.NotFound.Errorf("There is no source map with the digest %s.", digest))
}

func scanSourceMap(rows *sql.Rows) (content sourcemap.Content, err error) {
	var compressedMap, compressedScript sql.RawBytes
	if err := rows.Scan(&compressedMap, &compressedScript); err != nil {
		return content, err
	}
	if content.Map, err = decompressBlob(compressedMap); err != nil {
		return content, err
	}
	content.Script, err = decompressBlob(compressedScript)
	return content, err
}

func compressBlob(data []byte) ([]byte, error) {
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	_, err := writer.Write(data)
	err = errors.Join(err, writer.Close())
	return compressed.Bytes(), err
}

func decompressBlob(compressed []byte) ([]byte, error) {
	reader, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return nil, err
	}
	// A gzip stream ends with the length of its data.
	data := make([]byte, min(binary.LittleEndian.Uint32(compressed[len(compressed)-4:]), sourcemap.MaxBytes))
	_, err = io.ReadFull(reader, data)
	return data, err
}

// SaveRelease implements trackerport.ArtifactStore.
func (t *Tracker) SaveRelease(ctx context.Context, release issue.Release) error {
	finalized := sql.NullInt64{Int64: release.Finalized.UnixNano(), Valid: !release.Finalized.IsZero()}
	_, err := t.execUpdate(ctx, `INSERT INTO releases (version, created, finalized) VALUES (?, ?, ?)
		ON CONFLICT DO UPDATE SET finalized = coalesce(excluded.finalized, finalized)`, release.Version, release.Created.UnixNano(), finalized)
	return err
}

// GetRelease implements trackerport.ArtifactStore.
func (t *Tracker) GetRelease(ctx context.Context, version string) (issue.Release, error) {
	found, err := queryAll(ctx, t, func(rows *sql.Rows) (issue.Release, error) {
		var created int64
		var finalized sql.NullInt64
		err := rows.Scan(&created, &finalized)
		release := issue.Release{Version: version, Created: time.Unix(0, created).UTC()}
		if finalized.Valid {
			release.Finalized = time.Unix(0, finalized.Int64).UTC()
		}
		return release, err
	}, `SELECT created, finalized FROM releases WHERE version = ?`, version)
	return getFirstResult(found, err, issue.NewReleaseNotFoundError(version))
}
