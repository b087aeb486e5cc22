package sqlite

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/hex"
	"fmt"
	"strings"
	"time"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/issue"
)

// AddProject implements trackerport.TrackerAdmin.
func (t *Tracker) AddProject(ctx context.Context, name string) (issue.Project, error) {
	slug, err := issue.ParseSlug(name)
	if err != nil {
		return issue.Project{}, err
	}
	added, err := t.execUpdate(ctx, `INSERT INTO projects (slug, key) SELECT ?1, ?2
		WHERE NOT EXISTS (SELECT 1 FROM projects WHERE slug = ?1)`, slug, generateKey())
	if err != nil {
		return issue.Project{}, err
	}
	if !added {
		return issue.Project{}, fault.Conflict.Errorf("The project %q exists already. `parsemend projects` shows its DSN.", slug)
	}
	return t.getProjectBySlug(ctx, slug)
}

func generateKey() string {
	var key [16]byte
	rand.Read(key[:])
	return hex.EncodeToString(key[:])
}

// RenewKey implements trackerport.TrackerAdmin.
func (t *Tracker) RenewKey(ctx context.Context, project string) (issue.Project, error) {
	if _, err := t.execUpdate(ctx, `UPDATE projects SET key = ? WHERE slug = ?`, generateKey(), strings.TrimSpace(project)); err != nil {
		return issue.Project{}, err
	}
	return t.getProjectBySlug(ctx, project)
}

// RemoveProject implements trackerport.TrackerAdmin.
func (t *Tracker) RemoveProject(ctx context.Context, project string) error {
	p, err := t.RenewKey(ctx, project) // Reject new events during the deletion.
	if err != nil {
		return err
	}
	if err := t.deleteRecords(ctx, p); err != nil {
		return fmt.Errorf("The project %s is partly removed: its DSN is revoked and some events may be deleted. Remove it again to finish. %w", p.Slug, err)
	}
	return t.runTransaction(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `
			DELETE FROM fix_runs WHERE issue IN (SELECT id FROM issues WHERE project = ?1);
			DELETE FROM issues WHERE project = ?1;
			DELETE FROM mappings WHERE project = ?1;
			DELETE FROM projects WHERE id = ?1`, p.ID)
		return err
	})
}

// deleteRecords deletes a project's records in short transactions, because each one
// blocks a server in another process from storing other projects' events.
func (t *Tracker) deleteRecords(ctx context.Context, project issue.Project) error {
	const (
		idsPerTransaction = 10_000
		// SQLite retries a busy lock at most this far apart.
		maxBusyRetryInterval = 100 * time.Millisecond
	)
	var firstID, lastID int64
	err := t.reader.QueryRowContext(ctx, `SELECT coalesce(min(id), 0), coalesce(max(id), 0) FROM records WHERE project = ?`, project.ID).Scan(&firstID, &lastID)
	deleted := false
	for ; err == nil && firstID <= lastID; firstID += idsPerTransaction {
		if deleted {
			time.Sleep(maxBusyRetryInterval)
		}
		deleted, err = t.execUpdate(ctx, `DELETE FROM records NOT INDEXED WHERE id >= ? AND id < ? AND project = ?`, firstID, firstID+idsPerTransaction, project.ID)
	}
	return err
}

// ListProjects implements trackerport.IssueReader.
func (t *Tracker) ListProjects(ctx context.Context) ([]issue.Project, error) {
	return queryAll(ctx, t, scanProject, `SELECT id, slug, key FROM projects ORDER BY slug`)
}

// GetProject implements trackerport.EventWriter.
func (t *Tracker) GetProject(ctx context.Context, id string) (issue.Project, error) {
	// Compare as text, so that "01" and "1.0" do not match project 1.
	found, err := queryAll(ctx, t, scanProject, `SELECT id, slug, key FROM projects WHERE CAST(id AS TEXT) = ?`, id)
	return getFirstResult(found, err, issue.NewProjectNotFoundError(id))
}

func (t *Tracker) getProjectBySlug(ctx context.Context, slug string) (issue.Project, error) {
	found, err := queryAll(ctx, t, scanProject, `SELECT id, slug, key FROM projects WHERE slug = ?`, strings.TrimSpace(slug))
	return getFirstResult(found, err, issue.NewProjectNotFoundError(slug))
}

func scanProject(rows *sql.Rows) (project issue.Project, err error) {
	err = rows.Scan(&project.ID, &project.Slug, &project.Key)
	return project, err
}

// ListMappings implements trackerport.EvidenceReader.
func (t *Tracker) ListMappings(ctx context.Context, project string) ([]issue.Mapping, error) {
	p, err := t.getProjectBySlug(ctx, project)
	if err != nil {
		return nil, err
	}
	return queryAll(ctx, t, func(rows *sql.Rows) (mapping issue.Mapping, err error) {
		err = rows.Scan(&mapping.StackRoot, &mapping.SourceRoot)
		return mapping, err
	}, `SELECT stack_root, source_root FROM mappings WHERE project = ? ORDER BY stack_root`, p.ID)
}

// SaveMapping implements trackerport.TrackerAdmin.
func (t *Tracker) SaveMapping(ctx context.Context, project string, mapping issue.Mapping) error {
	p, err := t.getProjectBySlug(ctx, project)
	if err != nil {
		return err
	}
	_, err = t.execUpdate(ctx, `REPLACE INTO mappings (project, stack_root, source_root) VALUES (?, ?, ?)`, p.ID, mapping.StackRoot, mapping.SourceRoot)
	return err
}

// DeleteMapping implements trackerport.TrackerAdmin.
func (t *Tracker) DeleteMapping(ctx context.Context, project, stackRoot string) error {
	p, err := t.getProjectBySlug(ctx, project)
	if err != nil {
		return err
	}
	deleted, err := t.execUpdate(ctx, `DELETE FROM mappings WHERE project = ? AND stack_root = ?`, p.ID, stackRoot)
	if err == nil && !deleted {
		return fault.NotFound.Errorf("The project %q has no mapping for %q.", p.Slug, stackRoot)
	}
	return err
}

// GetPanelToken implements trackerport.TrackerAdmin.
func (t *Tracker) GetPanelToken(ctx context.Context) (token string, err error) {
	err = t.runTransaction(ctx, func(tx *sql.Tx) error {
		return tx.QueryRowContext(ctx, `UPDATE state SET panel_token = coalesce(panel_token, ?) RETURNING panel_token`, rand.Text()).Scan(&token)
	})
	return token, err
}

// RevokePanelToken implements trackerport.TrackerAdmin.
func (t *Tracker) RevokePanelToken(ctx context.Context) error {
	_, err := t.execUpdate(ctx, `UPDATE state SET panel_token = NULL`)
	return err
}
