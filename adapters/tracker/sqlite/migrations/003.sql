-- When someone last set the status. Retention never deletes such an issue.
ALTER TABLE issues ADD COLUMN status_time INTEGER;
-- See issue.Resolution.
ALTER TABLE issues ADD COLUMN known_release_count INTEGER NOT NULL DEFAULT 0;
-- The id of the newest fix run at the last regression. Only a later one counts as a fix.
ALTER TABLE issues ADD COLUMN failed_fix_run INTEGER NOT NULL DEFAULT 0;
ALTER TABLE issues ADD COLUMN user_count INTEGER NOT NULL DEFAULT 0;

-- The HMAC key of issue_users.user.
ALTER TABLE state ADD COLUMN user_key BLOB;
UPDATE state SET user_key = randomblob(32);

-- An issue's totals in each environment. Events without one have no row.
CREATE TABLE issue_environments (
	issue       INTEGER NOT NULL REFERENCES issues ON DELETE CASCADE,
	environment TEXT NOT NULL COLLATE NOCASE,
	count       INTEGER NOT NULL,
	user_count  INTEGER NOT NULL,
	first_seen  INTEGER NOT NULL,
	last_seen   INTEGER NOT NULL,
	PRIMARY KEY (issue, environment)
) STRICT, WITHOUT ROWID;
CREATE INDEX issue_environments_by_name ON issue_environments (environment);

CREATE TABLE issue_users (
	issue       INTEGER NOT NULL REFERENCES issues ON DELETE CASCADE,
	user        INTEGER NOT NULL,
	environment TEXT NOT NULL COLLATE NOCASE,
	PRIMARY KEY (issue, user, environment)
) STRICT, WITHOUT ROWID;

CREATE TABLE issue_releases (
	issue   INTEGER NOT NULL REFERENCES issues ON DELETE CASCADE,
	release TEXT NOT NULL,
	PRIMARY KEY (issue, release)
) STRICT, WITHOUT ROWID;

-- The releases that have sent an event. position counts from 1 in order of arrival.
CREATE TABLE project_releases (
	project    INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
	release    TEXT NOT NULL,
	position   INTEGER NOT NULL,
	first_seen INTEGER NOT NULL,
	PRIMARY KEY (project, release),
	UNIQUE (project, position)
) STRICT, WITHOUT ROWID;

-- A release outlives its issues, so retention alone would not bound the table.
CREATE TRIGGER delete_oldest_release AFTER INSERT ON project_releases BEGIN
	DELETE FROM project_releases WHERE project = new.project AND position <= new.position - 1000;
END;

-- Fill the tables from the retained events.
CREATE TEMP TABLE retained AS
	SELECT id, project, issue, time, substr(coalesce(body ->> 'environment', ''), 1, 64) COLLATE NOCASE AS environment,
		substr(coalesce(body ->> 'release', ''), 1, 250) AS release
	FROM records WHERE issue IS NOT NULL;
INSERT INTO issue_environments SELECT issue, environment, count(*), 0, min(time), max(time) FROM retained GROUP BY 1, 2;
INSERT INTO issue_releases SELECT DISTINCT issue, release FROM retained WHERE release != '';
INSERT INTO project_releases SELECT project, release, row_number() OVER (PARTITION BY project ORDER BY min(id)), min(time)
	FROM retained WHERE release != '' GROUP BY project, release;

-- If all retained events of an issue share an environment, assume that the deleted ones
-- did too. Otherwise the retained events are counted in their own environments.
CREATE TEMP TABLE uniform (issue INTEGER PRIMARY KEY, environment TEXT);
INSERT INTO uniform SELECT issue, environment FROM issue_environments GROUP BY issue HAVING count(*) = 1;
UPDATE issue_environments SET (count, first_seen) = (SELECT count, first_seen FROM issues WHERE id = issue)
	WHERE issue IN (SELECT issue FROM uniform);
DELETE FROM issue_environments WHERE environment = '';

ALTER TABLE hourly_counts RENAME TO old_hourly_counts;
CREATE TABLE hourly_counts (
	issue       INTEGER NOT NULL REFERENCES issues ON DELETE CASCADE,
	hour        INTEGER NOT NULL, -- since 1970
	environment TEXT NOT NULL COLLATE NOCASE,
	count       INTEGER NOT NULL,
	PRIMARY KEY (issue, hour, environment)
) STRICT, WITHOUT ROWID;
INSERT INTO hourly_counts SELECT issue, time / 3600000000000, environment, count(*) FROM retained
	WHERE environment != '' AND issue NOT IN (SELECT issue FROM uniform) GROUP BY 1, 2, 3;
INSERT INTO hourly_counts SELECT * FROM (
	SELECT issue, hour, coalesce(environment, ''),
		count - (SELECT coalesce(sum(count), 0) FROM hourly_counts h WHERE h.issue = o.issue AND h.hour = o.hour) AS remainder
	FROM old_hourly_counts o LEFT JOIN uniform USING (issue)) WHERE remainder > 0;
DROP TABLE old_hourly_counts;
DROP TABLE retained;
DROP TABLE uniform;

-- Retention compares projects by estimated bytes. A record counts as its body plus 200
-- for its index entries, and an issue as 1,000 plus 50 for each row that refers to it.
ALTER TABLE issues ADD COLUMN size INTEGER NOT NULL DEFAULT 1000;
ALTER TABLE projects ADD COLUMN size INTEGER NOT NULL DEFAULT 0;
-- The id of the last record that retention has examined, and the size of those after it.
ALTER TABLE projects ADD COLUMN retention_cursor INTEGER NOT NULL DEFAULT 0;
ALTER TABLE projects ADD COLUMN unexamined_size INTEGER NOT NULL DEFAULT 0;
-- Keeps the number of a deleted issue from being reused.
ALTER TABLE projects ADD COLUMN max_deleted_number INTEGER NOT NULL DEFAULT 0;
ALTER TABLE state DROP COLUMN swept;
CREATE INDEX records_by_project ON records (project);

UPDATE issues SET size = size + 50 * (SELECT count(*) FROM hourly_counts WHERE issue = id);
UPDATE projects SET unexamined_size = (SELECT coalesce(sum(octet_length(body) + 200), 0) FROM records WHERE project = projects.id);
UPDATE projects SET size = unexamined_size + (SELECT coalesce(sum(size), 0) FROM issues WHERE project = projects.id);

CREATE TRIGGER subtract_record_size AFTER DELETE ON records BEGIN
	UPDATE projects SET size = size - octet_length(old.body) - 200,
		unexamined_size = unexamined_size - iif(old.id > retention_cursor, octet_length(old.body) + 200, 0)
		WHERE id = old.project;
END;
CREATE TRIGGER subtract_issue_size AFTER DELETE ON issues BEGIN
	UPDATE projects SET size = size - old.size, max_deleted_number = max(max_deleted_number, old.number) WHERE id = old.project;
END;

CREATE TABLE webhooks (
	id            INTEGER PRIMARY KEY AUTOINCREMENT,
	project       INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
	url           TEXT NOT NULL,
	omitted_count INTEGER NOT NULL DEFAULT 0,
	-- See alert.Schedule.
	due           INTEGER NOT NULL DEFAULT 0,
	refill_time   INTEGER NOT NULL DEFAULT 0,
	attempt_count INTEGER NOT NULL DEFAULT 0,
	last_error    TEXT NOT NULL DEFAULT '',
	UNIQUE (project, url)
) STRICT;

-- An alert copies its issue's text, because retention may delete the issue first.
CREATE TABLE pending_alerts (
	id            INTEGER PRIMARY KEY AUTOINCREMENT,
	webhook       INTEGER NOT NULL REFERENCES webhooks ON DELETE CASCADE,
	number        INTEGER NOT NULL,
	title         TEXT NOT NULL,
	culprit       TEXT NOT NULL,
	is_regression INTEGER NOT NULL
) STRICT;
CREATE INDEX pending_alerts_by_webhook ON pending_alerts (webhook);
