package setup

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/parecode/parecode/domain/client/install"
	"github.com/parecode/parecode/domain/common/fault"
)

// entryOperation returns content with entry added or removed, and updates previous.
type entryOperation func(entry install.Entry, content []byte, previous install.PreviousState) ([]byte, error)

var (
	addEntry    entryOperation = install.Entry.AddTo
	revertEntry entryOperation = install.Entry.RevertIn
)

// deleteEntry removes entry even if it existed before init.
func deleteEntry(entry install.Entry, content []byte, previous install.PreviousState) ([]byte, error) {
	delete(previous.Entries, entry.Name())
	return entry.RevertIn(content, previous)
}

// fileEdit is the step that applies one operation to entries of one file, in
// one write.
type fileEdit struct {
	path      string
	operate   entryOperation
	entries   []install.Entry
	isRemoval bool

	// The remaining fields are computed from the file's content.
	oldContent, newContent []byte
	fileExists             bool
	previous               install.PreviousState
	report                 install.Report
	changedEntries         []install.Entry
}

func (e fileEdit) hasChanges() bool { return !bytes.Equal(e.oldContent, e.newContent) }

// planFileEdit reads path and computes its new content in memory.
func (c *initContext) planFileEdit(path string, operate entryOperation, entries ...install.Entry) (fileEdit, error) {
	content, exists, err := c.readOptionalFile(path)
	if err != nil {
		return fileEdit{}, newInvalidFileError(path, err)
	}
	edit := fileEdit{
		path: path, operate: operate, entries: entries, isRemoval: c.request.IsRemoval(),
		oldContent: content, newContent: content, fileExists: exists, previous: c.manifest.CloneState(path),
	}
	for _, entry := range entries {
		oldText, _ := entry.ExtractText(edit.newContent) // operate reports a parse error
		if edit.newContent, err = operate(entry, edit.newContent, edit.previous); err != nil {
			return fileEdit{}, newInvalidFileError(path, err)
		}
		newText, _ := entry.ExtractText(edit.newContent)
		status := classifyChange(oldText, newText, edit.isRemoval)
		if status != install.OK || !edit.isRemoval {
			edit.report.AddStatus(status, "%s in %s", entry.Name(), path)
		}
		if status != install.OK {
			edit.changedEntries = append(edit.changedEntries, entry)
		}
	}
	// Test the mode here, since a write by rename would replace a read-only file.
	if edit.hasChanges() && !c.request.Print && c.isReadOnly(path) {
		return fileEdit{}, fault.Denied.Errorf("%s is read-only. Make it writable, or add --print and make the changes yourself.", path)
	}
	return edit, nil
}

// rebaseEdit recomputes edit from the file's current content. An earlier step
// or the user may have written the file since planning.
func (r *applyRun) rebaseEdit(edit fileEdit) (fileEdit, error) {
	return r.planFileEdit(edit.path, edit.operate, edit.entries...)
}

func classifyChange(oldText, newText string, isRemoval bool) install.Status {
	switch {
	case oldText == newText:
		return install.OK
	case oldText == "":
		return install.Added
	case newText == "":
		return install.Removed
	case isRemoval:
		return install.Restored
	default:
		return install.Updated
	}
}

func (e fileEdit) formatScriptLines() (lines []string) {
	if e.isRemoval {
		for _, entry := range e.changedEntries {
			lines = append(lines, formatComment("Take the "+entry.Name()+" out of "+e.path))
		}
	} else if e.hasChanges() {
		lines = append(lines, formatComment("Merge into "+e.path+":\n"+install.FormatSnippet(e.changedEntries...)))
	}
	return lines
}

func (e fileEdit) applyChanges(_ context.Context, run *applyRun) error {
	edit, err := run.rebaseEdit(e)
	if err != nil {
		return err
	}
	if !edit.fileExists && edit.hasChanges() {
		edit.previous.CreatedFile = true
		edit.previous.CreatedDirectory = !run.pathExists(filepath.Dir(edit.path))
	}
	return run.commitEdit(edit, func() error { return run.writeEdit(edit) })
}

// commitEdit calls write if edit has changes. The manifest records an entry
// before it is written and drops it after it is removed, so that no
// interruption loses the text that the entry replaced.
func (r *applyRun) commitEdit(edit fileEdit, write func() error) error {
	if edit.hasChanges() {
		if !edit.isRemoval {
			if err := r.updateManifest(edit); err != nil {
				return err
			}
		}
		if err := write(); err != nil {
			return fmt.Errorf("cannot change %s: %w", edit.path, err)
		}
	}
	r.report.Findings = append(r.report.Findings, edit.report.Findings...)
	if edit.isRemoval && r.manifest.HasFile(edit.path) {
		return r.updateManifest(edit)
	}
	return nil
}

func (r *applyRun) writeEdit(edit fileEdit) error {
	// Another process may have written the file during the manifest update.
	if current, _, _ := r.readOptionalFile(edit.path); !bytes.Equal(current, edit.oldContent) {
		return errors.New("another process modified it after it was read, so it was not overwritten. Run this again")
	}
	if len(edit.newContent) == 0 && edit.previous.CreatedFile {
		return r.removeFile(edit.path, edit.previous.CreatedDirectory)
	}
	return r.Files.WriteFile(edit.path, edit.newContent, r.selectFileMode(edit.path))
}

// selectFileMode returns the mode for a new file at path. User and local
// settings are private, since users often add API keys to them.
func (r *applyRun) selectFileMode(path string) fs.FileMode {
	isLocalSettings := r.client == install.Claude && path == r.localTarget.settingsFile
	if r.scope == install.ScopeUser || isLocalSettings {
		return 0o600
	}
	return 0o644
}

func (s Setup) isReadOnly(path string) bool {
	info, err := s.Files.Stat(path)
	return err == nil && info.Mode().Perm()&0o200 == 0
}

// removeFile removes the file that path resolves to, and keeps any symlink.
// With removeParent it also removes the file's directory, if that is empty.
func (s Setup) removeFile(path string, removeParent bool) error {
	path, err := s.Files.ResolveSymlinks(path)
	if err == nil {
		err = s.Files.Remove(path)
	}
	if removeParent {
		_ = s.Files.Remove(filepath.Dir(path)) // fails if the directory is not empty
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func newInvalidFileError(path string, cause error) error {
	return fault.Invalid.Errorf("Cannot use %s: %w. Correct it and run this again.", path, cause)
}
