package install

import (
	"encoding/json"
	"fmt"
	"maps"
)

const manifestVersion = 1

// Manifest records the state of each settings file before init changed it, so that
// a removal can restore the original bytes. Files is keyed by path.
type Manifest struct {
	Version int                      `json:"version"`
	Files   map[string]PreviousState `json:"files"`
}

// PreviousState is the state of one file before init changed it.
type PreviousState struct {
	// CreatedFile and CreatedDirectory are true if init created the file and its
	// parent directory.
	CreatedFile      bool `json:"newFile,omitempty"`
	CreatedDirectory bool `json:"newFolder,omitempty"`
	// Entries maps the name of each added entry to the text that it replaced, or "".
	Entries map[string]string `json:"entries"`
	// EmptyContainers maps the path of each empty object or array that init added to,
	// to its original text.
	EmptyContainers map[string]string `json:"hollow,omitempty"`
}

// ParseManifest returns an empty manifest for empty content. It rejects a newer
// format version.
func ParseManifest(content []byte) (Manifest, error) {
	m := Manifest{Version: manifestVersion}
	var err error
	if len(content) > 0 {
		err = json.Unmarshal(content, &m)
	}
	if m.Version > manifestVersion {
		return m, fmt.Errorf("it has format version %d, and this parecode reads up to %d; upgrade parecode", m.Version, manifestVersion)
	}
	if m.Files == nil {
		m.Files = map[string]PreviousState{}
	}
	return m, err
}

// Bytes returns the manifest in its stored format.
func (m Manifest) Bytes() []byte {
	content, _ := json.MarshalIndent(m, "", "  ") // strings and maps of them cannot fail
	return append(content, '\n')
}

// HasFile reports whether init has entries in the file at path.
func (m Manifest) HasFile(path string) bool {
	_, known := m.Files[path]
	return known
}

// CloneState returns a deep copy of the state of path, with non-nil maps.
func (m Manifest) CloneState(path string) PreviousState {
	known := m.Files[path]
	state := PreviousState{known.CreatedFile, known.CreatedDirectory, map[string]string{}, map[string]string{}}
	maps.Copy(state.Entries, known.Entries)
	maps.Copy(state.EmptyContainers, known.EmptyContainers)
	return state
}

// SetState stores the state of path, or deletes it if it has no entries.
func (m Manifest) SetState(path string, state PreviousState) {
	m.Files[path] = state
	if len(state.Entries) == 0 {
		delete(m.Files, path)
	}
}

// recordEntry stores the text that an entry replaces. It keeps an existing record
// unless entryText is empty, since an earlier run then wrote that text.
func (state PreviousState) recordEntry(name, entryText string) {
	if _, known := state.Entries[name]; !known || entryText == "" {
		state.Entries[name] = entryText
	}
}

// popEntry deletes the record of an entry and returns the text that it replaced.
func (state PreviousState) popEntry(name string) string {
	defer delete(state.Entries, name)
	return state.Entries[name]
}
