package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/issue"
)

// pendingWrite is one StoreBatch call that is waiting for a commit.
type pendingWrite struct {
	project issue.Project
	records []record
	// rejection fails this write without affecting the others in its commit.
	rejection error
	done      chan error
}

// StoreBatch implements trackerport.EventWriter. It uses group commit: all calls that
// arrive during one commit share the next.
func (t *Tracker) StoreBatch(ctx context.Context, project issue.Project, batch event.GroupedBatch) error {
	records, err := buildRecords(batch, t.userKey)
	if err != nil || len(records) == 0 {
		return err
	}
	pending := &pendingWrite{project: project, records: records, done: make(chan error, 1)}
	t.mu.Lock()
	t.pendingWrites = append(t.pendingWrites, pending)
	isLeader := len(t.pendingWrites) == 1
	t.mu.Unlock()

	if isLeader {
		t.commitMutex.Lock()
		defer t.commitMutex.Unlock()
		t.mu.Lock()
		group := t.pendingWrites
		t.pendingWrites = nil
		t.mu.Unlock()
		// Cancelling the leader's context must not fail the other callers' writes.
		if err = t.commitWrites(context.WithoutCancel(ctx), group); err != nil {
			err = fmt.Errorf("Cannot store events: %w", err)
		}
		for _, pending := range group {
			pending.done <- cmp.Or(err, pending.rejection)
		}
	}
	return <-pending.done
}

// The statements that run for each record or project of a commit.
const (
	findProjectSQL  = `SELECT 1 FROM projects WHERE id = ? AND key = ?`
	growProjectSQL  = `UPDATE projects SET size = size + ?2 + ?3, unexamined_size = unexamined_size + ?2 WHERE id = ?1`
	findRecordSQL   = `SELECT 1 FROM records WHERE project = ? AND uid = ?`
	insertRecordSQL = `INSERT INTO records (project, uid, kind, issue, trace, time, body) VALUES (?, ?, ?, ?, nullif(?, ''), ?, ?)`
)

// prepareStatements prepares them on the first write, so a read-only process never
// does.
func (t *Tracker) prepareStatements(ctx context.Context) (err error) {
	for _, query := range []string{
		findProjectSQL, growProjectSQL, findRecordSQL, insertRecordSQL, usedBytesSQL, findIssueSQL, insertIssueSQL, updateIssueSQL, reopenIssueSQL,
		updateHourSQL, insertHourSQL, updateEnvironmentSQL, insertEnvironmentSQL, findUserSQL, insertUserSQL,
		insertIssueReleaseSQL, insertProjectReleaseSQL, findReleaseSQL, countOmittedAlertSQL, insertAlertSQL,
	} {
		if err == nil && t.prepared[query] == nil {
			t.prepared[query], err = t.writer.PrepareContext(ctx, query) //nolint:sqlclosecheck // It closes with the database.
		}
	}
	return err
}

func (t *Tracker) commitWrites(ctx context.Context, group []*pendingWrite) error {
	if err := t.prepareStatements(ctx); err != nil {
		return err
	}
	return t.runTransaction(ctx, func(tx *sql.Tx) error {
		w := &writeTransaction{
			ctx: ctx, tx: tx, statements: map[string]*sql.Stmt{}, verifiedProjects: map[issue.Project]bool{},
			growthByProject: map[string]*projectGrowth{}, deltasByKey: map[[2]string]*issueDelta{},
		}
		for query, statement := range t.prepared {
			w.statements[query] = tx.StmtContext(ctx, statement)
		}
		fullProjects, err := w.applyRetention(t.maxBytes)
		if err != nil {
			return err
		}
		for _, pending := range group {
			if slices.Contains(fullProjects, pending.project.ID) {
				pending.rejection = fmt.Errorf("Cannot store events of %s: %w", pending.project.Slug, errProjectFull)
			} else if err := w.applyWrite(pending); err != nil {
				return err
			}
		}
		return w.updateTotals()
	})
}

// writeTransaction is the state of one group commit.
type writeTransaction struct {
	ctx              context.Context
	tx               *sql.Tx
	statements       map[string]*sql.Stmt
	verifiedProjects map[issue.Project]bool    // projects whose ID and key were verified
	growthByProject  map[string]*projectGrowth // by project ID
	deltasByKey      map[[2]string]*issueDelta // by project ID and group key
	deltas           []*issueDelta             // in order of arrival
}

// projectGrowth is the estimated size of what a transaction adds to a project.
type projectGrowth struct{ recordBytes, issueBytes int }

// applyWrite verifies the project inside the transaction, because another process may
// remove it or renew its key at any time.
func (w *writeTransaction) applyWrite(pending *pendingWrite) error {
	if !w.verifiedProjects[pending.project] {
		if err := w.queryRow(findProjectSQL, pending.project.ID, pending.project.Key).Scan(new(int)); errors.Is(err, sql.ErrNoRows) {
			pending.rejection = issue.NewProjectNotFoundError(pending.project.Slug)
			return nil
		} else if err != nil {
			return err
		}
		w.verifiedProjects[pending.project] = true
		w.growthByProject[pending.project.ID] = cmp.Or(w.growthByProject[pending.project.ID], &projectGrowth{})
	}
	for _, r := range pending.records {
		if err := w.insertRecord(pending.project.ID, r); err != nil {
			return err
		}
	}
	return nil
}

func (w *writeTransaction) insertRecord(project string, r record) error {
	if err := w.queryRow(findRecordSQL, project, r.uid).Scan(new(int)); !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	var issueID sql.NullInt64
	if r.kind == eventRecord {
		id, err := w.countEvent(project, r)
		if err != nil {
			return err
		}
		issueID = sql.NullInt64{Int64: id, Valid: true}
	}
	w.growthByProject[project].recordBytes += len(r.body) + recordOverheadBytes
	return w.execStatement(insertRecordSQL, project, r.uid, r.kind, issueID, r.trace, r.time.UnixNano(), r.body)
}

func (w *writeTransaction) updateTotals() error {
	for _, delta := range w.deltas {
		if err := w.applyIssueDelta(delta); err != nil {
			return err
		}
	}
	for project, growth := range w.growthByProject {
		if err := w.execStatement(growProjectSQL, project, growth.recordBytes, growth.issueBytes); err != nil {
			return err
		}
	}
	return nil
}

func (w *writeTransaction) queryRow(query string, args ...any) *sql.Row {
	return w.statements[query].QueryRowContext(w.ctx, args...)
}

func (w *writeTransaction) execStatement(query string, args ...any) error {
	_, err := w.execAndReportChange(query, args...)
	return err
}

// execAndReportChange runs a prepared statement, and reports whether it changed any row.
func (w *writeTransaction) execAndReportChange(query string, args ...any) (bool, error) {
	result, err := w.statements[query].ExecContext(w.ctx, args...)
	if err != nil {
		return false, err
	}
	rowCount, err := result.RowsAffected()
	return rowCount > 0, err
}
