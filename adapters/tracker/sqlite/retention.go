package sqlite

import (
	"encoding/json"
	"slices"

	"github.com/parecode/parecode/domain/common/fault"
)

const (
	// RetainedEventsPerIssue is the number of an issue's newest events that retention
	// deletes only together with the issue.
	RetainedEventsPerIssue = 10

	// One retention step examines recordsPerRetentionStep records or issuesPerRetentionStep
	// issues, and one commit runs at most maxRetentionSteps, which bounds the latency that
	// retention adds.
	recordsPerRetentionStep = 200
	issuesPerRetentionStep  = 50
	maxRetentionSteps       = 100

	// A project below 1/reservedShareDivisor of an equal share of the size limit loses
	// nothing, even if no other project has anything to delete.
	reservedShareDivisor = 4

	// The estimated sizes in bytes, as in migration 3.
	recordOverheadBytes = 200
	issueBytes          = 1000
	summaryRowBytes     = 50
)

var errProjectFull = fault.Unavailable.Errorf("the database has twice its size limit, and retention may delete nothing more of this project. Start `parsemend serve` with a larger --max-size.")

const usedBytesSQL = `SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size`

// projectUsage is a project's estimated size in bytes and its retention cursor.
type projectUsage struct {
	ID                           string
	Size, UnexaminedSize, Cursor int64
}

// applyRetention deletes the oldest data of the largest project until the database is
// within maxBytes. New records reuse the pages. If the database stays above twice
// maxBytes, it returns the IDs of the projects that have nothing left to delete.
func (w *writeTransaction) applyRetention(maxBytes int64) (fullProjects []string, _ error) {
	var exhausted []string
	for range maxRetentionSteps {
		var size int64
		if err := w.queryRow(usedBytesSQL).Scan(&size); err != nil || size <= maxBytes {
			return nil, err
		}
		projects, err := w.listLargeProjects(maxBytes)
		if err != nil {
			return nil, err
		}
		index := slices.IndexFunc(projects, func(project projectUsage) bool { return !slices.Contains(exhausted, project.ID) })
		if index < 0 && size/2 > maxBytes {
			return exhausted, nil
		} else if index < 0 {
			break
		}
		advanced, err := w.shrinkProject(projects[index])
		if err != nil {
			return nil, err
		}
		if !advanced {
			exhausted = append(exhausted, projects[index].ID)
		}
	}
	return nil, nil
}

// listLargeProjects returns the projects above their reserved share, largest first.
func (w *writeTransaction) listLargeProjects(maxBytes int64) (projects []projectUsage, _ error) {
	var encoded []byte
	err := w.tx.QueryRowContext(w.ctx, `SELECT json_group_array(
			json_object('ID', CAST(id AS TEXT), 'Size', size, 'UnexaminedSize', unexamined_size, 'Cursor', retention_cursor) ORDER BY size DESC)
		FROM projects WHERE size > ? / (SELECT count(*) FROM projects)`, maxBytes/reservedShareDivisor).Scan(&encoded)
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(encoded, &projects)
	return projects, err
}

// shrinkProject runs one retention step, and reports whether there was anything to do.
// Stale issues may fill half of a project's space, so that a burst of one error does not
// delete the rare ones.
func (w *writeTransaction) shrinkProject(project projectUsage) (bool, error) {
	steps := []func(projectUsage) (bool, error){w.deleteStaleIssues, w.advanceCursor}
	if 2*project.UnexaminedSize > project.Size {
		slices.Reverse(steps)
	}
	for _, step := range steps {
		if advanced, err := step(project); err != nil || advanced {
			return advanced, err
		}
	}
	return false, nil
}

// deleteStaleIssues deletes the least recently seen issues that have no event after the
// cursor, no fix run and no status that someone set.
func (w *writeTransaction) deleteStaleIssues(project projectUsage) (bool, error) {
	var ids string
	err := w.tx.QueryRowContext(w.ctx, `SELECT json_group_array(id) FROM (
			SELECT id FROM issues WHERE project = ?1 AND status = 'unresolved' AND status_time IS NULL AND regressed_at IS NULL
				AND NOT EXISTS (SELECT 1 FROM fix_runs WHERE issue = issues.id)
			ORDER BY last_seen, id LIMIT ?3) candidate
		WHERE NOT EXISTS (SELECT 1 FROM records WHERE issue = candidate.id AND +id > ?2)`,
		project.ID, project.Cursor, issuesPerRetentionStep).Scan(&ids)
	if err != nil || ids == "[]" {
		return false, err
	}
	_, err = w.tx.ExecContext(w.ctx, `
		DELETE FROM records WHERE issue IN (SELECT value FROM json_each(?1));
		DELETE FROM issues WHERE id IN (SELECT value FROM json_each(?1))`, ids)
	return true, err
}

// advanceCursor moves the project's retention cursor over its next records, and reports
// whether there were any. An event that it retains is reconsidered when the cursor next
// passes an event of the same issue.
func (w *writeTransaction) advanceCursor(project projectUsage) (bool, error) {
	var nextCursor, examinedSize int64
	err := w.tx.QueryRowContext(w.ctx, `SELECT coalesce(max(id), 0), coalesce(sum(size), 0) FROM (
		SELECT id, octet_length(body) + ? AS size FROM records INDEXED BY records_by_project WHERE project = ? AND id > ? ORDER BY id LIMIT ?)`,
		recordOverheadBytes, project.ID, project.Cursor, recordsPerRetentionStep).Scan(&nextCursor, &examinedSize)
	if err != nil || nextCursor == 0 {
		return false, err
	}
	// The first DELETE is for the events that earlier steps retained, which are among the
	// oldest of their issue. The second is for the records in this step's range.
	_, err = w.tx.ExecContext(w.ctx, `
		UPDATE projects SET retention_cursor = ?2, unexamined_size = unexamined_size - ?5 WHERE id = ?4;
		DELETE FROM records WHERE id IN (
			SELECT old.id FROM (SELECT DISTINCT issue FROM records INDEXED BY records_by_project WHERE project = ?4 AND id > ?1 AND id <= ?2) passed, records old
			WHERE old.id IN (SELECT id FROM records WHERE issue = passed.issue ORDER BY time, id LIMIT 2 * ?3)
				AND +old.id <= ?1
				AND old.id NOT IN (SELECT id FROM records WHERE issue = passed.issue ORDER BY time DESC, id DESC LIMIT ?3));
		DELETE FROM records AS passed INDEXED BY records_by_project WHERE project = ?4 AND id > ?1 AND id <= ?2
			AND id NOT IN (SELECT id FROM records WHERE issue = passed.issue ORDER BY time DESC, id DESC LIMIT ?3)`,
		project.Cursor, nextCursor, RetainedEventsPerIssue, project.ID, examinedSize)
	return true, err
}
