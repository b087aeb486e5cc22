-- Group keys are recomputed after this script. An issue whose new key belongs to a more
-- recently seen issue keeps this prefixed key, which no event has.
UPDATE issues SET group_key = 'v1:' || group_key;

ALTER TABLE issues ADD COLUMN first_release TEXT NOT NULL DEFAULT '';
ALTER TABLE issues ADD COLUMN last_release TEXT NOT NULL DEFAULT '';
-- The time of the event that reopened the issue. Setting a status clears it.
ALTER TABLE issues ADD COLUMN regressed_at INTEGER;

-- If retention has deleted an issue's first event, its first release is unknown.
UPDATE issues SET first_release = coalesce((
	SELECT substr(body ->> 'release', 1, 250) FROM records
	WHERE issue = issues.id AND time = first_seen ORDER BY id LIMIT 1), '');

CREATE TABLE api_tokens (
	name    TEXT PRIMARY KEY,
	hash    TEXT NOT NULL,
	created INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE releases (
	version   TEXT PRIMARY KEY,
	created   INTEGER NOT NULL,
	finalized INTEGER
) STRICT, WITHOUT ROWID;

-- Uploads of an unchanged file share one row. map and script are gzip streams, and size
-- is the sum of their lengths.
CREATE TABLE source_map_contents (
	digest TEXT PRIMARY KEY,
	size   INTEGER NOT NULL,
	map    BLOB NOT NULL,
	script BLOB NOT NULL
) STRICT;
CREATE INDEX source_map_contents_by_size ON source_map_contents (size);

-- Ids give the order of upload.
CREATE TABLE source_maps (
	id         INTEGER PRIMARY KEY,
	project    INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
	file_name  TEXT NOT NULL,
	script_url TEXT NOT NULL,
	debug_id   TEXT NOT NULL,
	release    TEXT NOT NULL,
	dist       TEXT NOT NULL,
	digest     TEXT NOT NULL REFERENCES source_map_contents,
	UNIQUE (project, file_name, script_url, debug_id, release, dist)
) STRICT;
CREATE INDEX source_maps_by_debug_id ON source_maps (project, debug_id);
CREATE INDEX source_maps_by_digest ON source_maps (digest);

CREATE TRIGGER delete_unreferenced_content AFTER DELETE ON source_maps BEGIN
	DELETE FROM source_map_contents WHERE digest = old.digest
		AND NOT EXISTS (SELECT 1 FROM source_maps WHERE digest = old.digest);
END;
