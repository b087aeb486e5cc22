package fakes

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/afero"

	"github.com/parecode/parecode/domain/code/change"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/ports/common/commonport"
)

// Transactions is a codeport.Transactions that keeps its history in memory. It
// checks everything before it writes anything, and never crashes.
type Transactions struct {
	fs  afero.Fs
	now commonport.Clock

	mu        sync.Mutex
	committed []transaction
}

type transaction struct {
	record             change.Record
	before, after      map[string]node
	createdDirectories []string
}

// node is the state of a path. The zero value means that it does not exist.
type node struct {
	exists bool
	mode   fs.FileMode
	data   string // a file's bytes or a symlink's target
}

// NewTransactions returns a Transactions that modifies fsys.
func NewTransactions(fsys afero.Fs, now commonport.Clock) *Transactions {
	return &Transactions{fs: fsys, now: now}
}

// Commit implements codeport.Transactions.
func (t *Transactions) Commit(ctx context.Context, workspace string, plan func() ([]change.Change, error)) (change.Record, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := ctx.Err(); err != nil {
		return change.Record{}, err
	}
	changes, err := plan()
	if err != nil || len(changes) == 0 {
		return change.Record{}, err
	}
	record := change.Record{Workspace: workspace}
	before := map[string]node{}
	after := map[string]node{}
	for _, c := range changes {
		record.Paths = append(record.Paths, c.Path)
		old := t.readNode(c.Path)
		next := old
		if old.mode&fs.ModeSymlink == 0 {
			old.exists = true
			old.data = string(c.Before)
			next.data = string(c.After)
		} else {
			next.data = change.RetargetSymlink(c.Path, old.data, change.MapDestinations(changes))
		}
		switch c.Operation {
		case change.Create:
			old = node{}
			next = node{true, 0o644, string(c.After)}
		case change.Delete:
			next = node{}
		case change.Move:
			record.Paths = append(record.Paths, c.Destination)
			before[c.Destination] = node{}
			after[c.Destination] = next
			next = node{}
		}
		before[c.Path] = old
		after[c.Path] = next
	}
	return t.applyTransaction(transaction{record: record, before: before, after: after})
}

// Undo implements codeport.Transactions.
func (t *Transactions) Undo(ctx context.Context, workspace, id string, checkAccess func(string) error) (change.Record, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := ctx.Err(); err != nil {
		return change.Record{}, err
	}
	target, err := change.History(t.iterateHistory).FindUndoTarget(workspace, id)
	if err != nil {
		return change.Record{}, err
	}
	for _, path := range target.Paths {
		if err := checkAccess(path); err != nil {
			return change.Record{}, err
		}
	}
	old := t.committed[slices.IndexFunc(t.committed, func(tx transaction) bool { return tx.record.ID == target.ID })]
	record, err := t.applyTransaction(transaction{
		record: change.Record{Workspace: workspace, Paths: target.Paths, Undoes: target.ID},
		before: old.after,
		after:  old.before,
	})
	if err != nil {
		return change.Record{}, err
	}
	slices.Sort(old.createdDirectories)
	for _, directory := range slices.Backward(old.createdDirectories) {
		if empty, _ := afero.IsEmpty(t.fs, directory); empty {
			err = errors.Join(err, t.fs.Remove(directory))
		}
	}
	return record, err
}

// ListHistory implements codeport.Transactions.
func (t *Transactions) ListHistory(_ context.Context, workspace string, maxCount int) ([]change.Record, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return change.History(t.iterateHistory).ListRecords(workspace, maxCount)
}

// Recover implements codeport.Recoverer.
func (*Transactions) Recover(context.Context, string) error { return nil }

// NeedsRecovery implements codeport.Recoverer.
func (*Transactions) NeedsRecovery(context.Context) (bool, error) { return false, nil }

func (t *Transactions) iterateHistory(yield func(change.Record, error) bool) {
	for _, tx := range slices.Backward(t.committed) {
		if !yield(tx.record, nil) {
			return
		}
	}
}

func (t *Transactions) applyTransaction(tx transaction) (change.Record, error) {
	var changed []string
	for _, path := range slices.Sorted(maps.Keys(tx.before)) {
		current := t.readNode(path)
		expected := tx.before[path]
		switch {
		case current.exists != expected.exists || current.data != expected.data || current.mode.Type() != expected.mode.Type():
			changed = append(changed, path)
		case current.exists && current.mode&0o200 == 0:
			return change.Record{}, fault.Denied.Errorf("No files changed. %s is read-only.", path)
		}
	}
	if len(changed) > 0 {
		return change.Record{}, fault.Conflict.Errorf("No files changed. Changed by another program: %s.", strings.Join(changed, ", "))
	}
	for path, next := range tx.after {
		for directory := filepath.Dir(path); !t.readNode(directory).exists; directory = filepath.Dir(directory) {
			tx.createdDirectories = append(tx.createdDirectories, directory)
		}
		if err := t.writeNode(path, next); err != nil {
			return change.Record{}, err
		}
	}
	tx.record.ID = fmt.Sprint("e", len(t.committed)+1)
	tx.record.Time = t.now()
	t.committed = append(t.committed, tx)
	return tx.record, nil
}

func (t *Transactions) readNode(path string) node {
	if links, ok := t.fs.(afero.LinkReader); ok {
		if target, err := links.ReadlinkIfPossible(path); err == nil {
			return node{true, fs.ModeSymlink | fs.ModePerm, target}
		}
	}
	info, err := t.fs.Stat(path)
	if err != nil {
		return node{}
	}
	data, _ := afero.ReadFile(t.fs, path) // It fails for a directory, which has no content.
	return node{true, info.Mode(), string(data)}
}

func (t *Transactions) writeNode(path string, n node) error {
	if !n.exists {
		return t.fs.Remove(path)
	}
	if err := t.fs.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if links, ok := t.fs.(afero.Linker); ok && n.mode&fs.ModeSymlink != 0 {
		return links.SymlinkIfPossible(n.data, path)
	}
	if current := t.readNode(path); current.exists {
		n.mode = current.mode
	}
	return errors.Join(afero.WriteFile(t.fs, path, []byte(n.data), n.mode.Perm()), t.fs.Chmod(path, n.mode))
}
