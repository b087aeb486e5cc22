package install

import (
	"strings"

	"github.com/parecode/parecode/domain/client/settings"
)

// Entry is one item that init manages in a settings file. Its methods take the
// file's content, which is empty for a missing file. They fail if content does not
// parse, or if a parent of the entry has the wrong type.
type Entry interface {
	// Name identifies the entry in reports and in the manifest.
	Name() string
	// ExtractText returns the entry's source text, or "" if it is absent.
	ExtractText(content []byte) (string, error)
	// AddTo returns content with the entry added or updated, and records the replaced
	// text in previous.
	AddTo(content []byte, previous PreviousState) ([]byte, error)
	// RevertIn undoes AddTo. If previous has no record of the entry, it deletes the
	// entry only if it is recognisably this program's.
	RevertIn(content []byte, previous PreviousState) ([]byte, error)
}

// FormatSnippet returns a file that contains only entries, for the user to merge
// by hand.
func FormatSnippet(entries ...Entry) string {
	var content []byte
	for _, entry := range entries {
		content, _ = entry.AddTo(content, Manifest{}.CloneState("")) // cannot fail for an initially empty file
	}
	return strings.TrimSpace(string(content))
}

// jsonEntry is an Entry in a JSON file.
type jsonEntry struct {
	name string
	// insertPath and value are the location and the JSON text of a new entry.
	insertPath settings.Path
	value      string
	// find returns the entry's path, or nil if it is absent.
	find func(document *settings.JSON) settings.Path
	// update rewrites the existing entry at path.
	update func(document *settings.JSON, path settings.Path) error
	// getDeletePath returns the value to delete for the entry at path, or nil to keep
	// it.
	getDeletePath func(document *settings.JSON, path settings.Path) settings.Path
}

// newMemberEntry returns an entry that is one object member.
func newMemberEntry(name string, insertPath settings.Path, value string) jsonEntry {
	return jsonEntry{
		name: name, insertPath: insertPath, value: value,
		find: func(document *settings.JSON) settings.Path {
			if _, ok := document.GetText(insertPath); ok {
				return insertPath
			}
			return nil
		},
		update:        func(document *settings.JSON, path settings.Path) error { return document.SetValue(path, value) },
		getDeletePath: func(_ *settings.JSON, path settings.Path) settings.Path { return path },
	}
}

func (e jsonEntry) Name() string { return e.name }

func (e jsonEntry) ExtractText(content []byte) (string, error) {
	document, err := settings.ParseJSON(content)
	if err != nil || e.find(document) == nil {
		return "", err
	}
	entryText, _ := document.GetText(e.find(document))
	return entryText, nil
}

func (e jsonEntry) AddTo(content []byte, previous PreviousState) ([]byte, error) {
	document, err := settings.ParseJSON(content)
	if err != nil {
		return nil, err
	}
	if path := e.find(document); path != nil {
		entryText, _ := document.GetText(path)
		previous.recordEntry(e.name, entryText)
		err = e.update(document, path)
		return document.Bytes(), err
	}
	previous.recordEntry(e.name, "")
	for depth := range e.insertPath {
		if parent := e.insertPath[:depth]; document.IsEmptyContainer(parent) {
			previous.EmptyContainers[parent.String()], _ = document.GetText(parent)
		}
	}
	err = document.SetValue(e.insertPath, e.value)
	return document.Bytes(), err
}

func (e jsonEntry) RevertIn(content []byte, previous PreviousState) ([]byte, error) {
	document, err := settings.ParseJSON(content)
	if err != nil {
		return nil, err
	}
	replaced := previous.popEntry(e.name)
	if path := e.find(document); path != nil && replaced != "" {
		err = document.SetText(path, replaced)
		return document.Bytes(), err
	}
	for path := e.find(document); path != nil && err == nil; path = e.find(document) {
		if path = e.getDeletePath(document, path); path == nil {
			break
		}
		err = deleteWithParents(document, path, previous)
	}
	return document.Bytes(), err
}

// deleteWithParents deletes path, and each parent that becomes empty. A parent
// that was already empty before init gets its original text back.
func deleteWithParents(document *settings.JSON, path settings.Path, previous PreviousState) error {
	if err := document.DeleteValue(path); err != nil {
		return err
	}
	parent := path[:len(path)-1]
	if !document.IsEmptyContainer(parent) {
		return nil
	}
	if entryText, ok := previous.EmptyContainers[parent.String()]; ok {
		delete(previous.EmptyContainers, parent.String())
		return document.SetText(parent, entryText)
	}
	if len(parent) == 0 {
		return nil
	}
	return deleteWithParents(document, parent, previous)
}
