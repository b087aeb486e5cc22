-- Times are nanoseconds since 1970.

CREATE TABLE projects (
	id   INTEGER PRIMARY KEY AUTOINCREMENT,
	slug TEXT NOT NULL UNIQUE COLLATE NOCASE,
	key  TEXT NOT NULL
) STRICT;

-- An issue carries its own totals, so a list never reads an event. Run files
-- name an issue by its id, so that of a removed one is never given again.
CREATE TABLE issues (
	id         INTEGER PRIMARY KEY AUTOINCREMENT,
	project    INTEGER NOT NULL REFERENCES projects,
	number     INTEGER NOT NULL,
	group_key  TEXT NOT NULL,
	status     TEXT NOT NULL,
	count      INTEGER NOT NULL,
	first_seen INTEGER NOT NULL,
	last_seen  INTEGER NOT NULL,
	level      TEXT NOT NULL,
	culprit    TEXT NOT NULL,
	title      TEXT NOT NULL,
	-- The title in lower case: SQLite folds only ASCII.
	search     TEXT NOT NULL,
	UNIQUE (project, number),
	UNIQUE (project, group_key)
) STRICT;
CREATE INDEX issues_by_recency ON issues (project, status, last_seen);

CREATE TABLE hourly_counts (
	issue INTEGER NOT NULL REFERENCES issues,
	hour  INTEGER NOT NULL, -- since 1970
	count INTEGER NOT NULL,
	PRIMARY KEY (issue, hour)
) STRICT, WITHOUT ROWID;

-- A record is an event, or the spans or log lines that one envelope had for
-- one trace. Ids give the order of arrival, which retention follows.
CREATE TABLE records (
	id      INTEGER PRIMARY KEY AUTOINCREMENT,
	project INTEGER NOT NULL REFERENCES projects,
	-- An event's id, else a digest of the body: what makes a repeat a repeat.
	uid     TEXT NOT NULL,
	kind    TEXT NOT NULL,
	issue   INTEGER REFERENCES issues,
	trace   TEXT,
	time    INTEGER NOT NULL,
	body    TEXT NOT NULL, -- JSON
	UNIQUE (project, uid)
) STRICT;
CREATE INDEX records_by_issue ON records (issue, time) WHERE issue IS NOT NULL;
CREATE INDEX records_by_trace ON records (trace, kind, time) WHERE trace IS NOT NULL;

CREATE TABLE mappings (
	project     INTEGER NOT NULL REFERENCES projects,
	stack_root  TEXT NOT NULL,
	source_root TEXT NOT NULL,
	PRIMARY KEY (project, stack_root)
) STRICT, WITHOUT ROWID;

CREATE TABLE fix_runs (
	id    INTEGER PRIMARY KEY,
	issue INTEGER NOT NULL REFERENCES issues,
	uid   TEXT NOT NULL,
	-- Both are JSON. A list reads no further than the brief.
	brief TEXT NOT NULL,
	body  TEXT NOT NULL,
	UNIQUE (issue, uid)
) STRICT;

-- One row.
CREATE TABLE state (
	panel_token TEXT,
	-- The id of the last record that retention has looked at.
	swept       INTEGER NOT NULL
) STRICT;
INSERT INTO state (swept) VALUES (0);
