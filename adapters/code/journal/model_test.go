//go:build unix

package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/parecode/parecode/domain/code/change"
	"github.com/parecode/parecode/domain/common/fault"
)

// model tracks the expected files independently of the journal.
type model struct {
	*fixture
	random *rand.Rand
	files  modelFiles
	edits  []*modelEdit
}

// modelFile is absent when zero. A symlink's data is its target.
type modelFile struct {
	mode fs.FileMode
	data string
}

type modelFiles map[string]modelFile

type modelEdit struct {
	id            string
	before, after modelFiles
	// previousNames maps each modified or moved file to its name before the edit.
	previousNames map[string]string
	undoes        *modelEdit
	undone        bool
}

var modelNames = []string{"a", "b", "c", "x/a", "x/y/b", "x/y/c", "far/a"}

func TestJournalMatchesModelUnderRandomOperations(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o022))
	for seed := range uint64(40) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			m := &model{fixture: newFixture(t), random: rand.New(rand.NewPCG(seed, 0)), files: modelFiles{}}
			for iteration := range 60 {
				[]func(){m.applyRandomEdit, m.applyRandomEdit, m.applyRandomUndo, m.applyRandomUndo, m.applyExternalChange}[m.random.IntN(5)]()
				if diff := cmp.Diff(m.files.toSnapshot(), m.snapshotFiles()); diff != "" {
					t.Fatalf("iteration %d (-model +disk):\n%s", iteration, diff)
				}
			}
		})
	}
}

func (files modelFiles) toSnapshot() treeSnapshot {
	t := treeSnapshot{}
	for name, file := range files {
		if file.mode == fs.ModeSymlink {
			t[name] = "link to " + file.data
		} else if file.mode != 0 {
			t[name] = fmt.Sprintf("%v %s", file.mode, file.data)
		}
	}
	return t
}

func (m *model) snapshotFiles() treeSnapshot {
	t := m.snapshotTree()
	maps.DeleteFunc(t, func(_, description string) bool { return description == "directory" })
	return t
}

// generateText draws from few values, so that different edits often produce equal
// content.
func (m *model) generateText() string {
	return strings.Repeat([]string{"a", "b\r\n", "\xff\x00"}[m.random.IntN(3)], m.random.IntN(3)*300)
}

func (m *model) applyExternalChange() {
	name := modelNames[m.random.IntN(len(modelNames))]
	m.requireNoError(os.RemoveAll(m.getPath(name)), os.MkdirAll(filepath.Dir(m.getPath(name)), 0o755))
	file := []modelFile{{}, {0o600, m.generateText()}, {0o755, m.files[name].data}, {fs.ModeSymlink, "elsewhere"}}[m.random.IntN(4)]
	m.files[name] = file
	if file.mode == fs.ModeSymlink {
		m.requireNoError(os.Symlink(file.data, m.getPath(name)))
	} else if file.mode != 0 {
		m.requireNoError(os.WriteFile(m.getPath(name), []byte(file.data), file.mode))
	}
	if file.mode == 0o600 { // A hard link forces overwrites in place.
		m.requireNoError(os.Link(m.getPath(name), filepath.Join(filepath.Dir(m.root), fmt.Sprint(m.random.Uint64()))))
	}
}

func (m *model) applyRandomEdit() {
	e := &modelEdit{before: modelFiles{}, after: modelFiles{}, previousNames: map[string]string{}}
	var changes []change.Change
	names := slices.Clone(modelNames)
	m.random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	for i := range 1 + m.random.IntN(3) {
		name := names[2*i]
		other := names[2*i+1]
		text := m.generateText()
		old := m.files[name]
		e.before[name] = old
		e.after[name] = modelFile{}
		switch isLink := old.mode == fs.ModeSymlink; {
		case old.mode == 0:
			changes = append(changes, m.planCreate(name, text))
			e.after[name] = modelFile{0o644, text}
		case m.files[other].mode == 0 && m.random.IntN(2) == 0:
			if isLink {
				text = ""
			}
			changes = append(changes, m.planMove(name, other, text))
			e.previousNames[other] = name
			e.before[other] = modelFile{}
			e.after[other] = modelFile{old.mode, old.data + text}
		case isLink || text == old.data || m.random.IntN(4) == 0:
			changes = append(changes, m.planDelete(name))
		default:
			changes = append(changes, m.planModify(name, text))
			e.after[name] = modelFile{old.mode, text}
			e.previousNames[name] = name
		}
	}
	for destination, source := range e.previousNames {
		if file := e.after[destination]; file.mode == fs.ModeSymlink {
			file.data = change.RetargetSymlink(m.getPath(source), file.data, change.MapDestinations(changes))
			e.after[destination] = file
		}
	}
	m.runWithRandomCrash(e, func(j *Journal) error { return m.commitChanges(j, changes...) })
}

func (m *model) applyRandomUndo() {
	var target *modelEdit
	id := change.LastID
	for _, e := range m.edits {
		if e.undoes == nil && !e.undone {
			target = e
		}
	}
	if len(m.edits) > 0 && m.random.IntN(2) == 0 {
		target = m.edits[len(m.edits)-1-m.random.IntN(min(4, len(m.edits)))]
		id = target.id
	}
	undo := func(j *Journal) error { return m.undoTransaction(j, id) }
	if target == nil {
		m.assertError(undo(m.openJournal(nil)), fault.NotFound)
		return
	}
	if target.undone {
		m.assertError(undo(m.openJournal(nil)), fault.Conflict, "already undone")
		return
	}
	e := &modelEdit{before: modelFiles{}, after: maps.Clone(target.before), previousNames: map[string]string{}, undoes: target}
	var changed []string
	for name, result := range target.after {
		current := m.files[name]
		if current.data != result.data || current.mode.Type() != result.mode.Type() || (current.mode == 0) != (result.mode == 0) {
			changed = append(changed, m.getPath(name))
		}
		e.before[name] = current
		if earlier, ok := target.previousNames[name]; ok { // Undo preserves the current mode.
			e.after[earlier] = modelFile{current.mode, target.before[earlier].data}
			e.previousNames[earlier] = name
		}
	}
	if len(changed) > 0 {
		m.assertError(undo(m.openJournal(nil)), fault.Conflict, changed...)
		return
	}
	m.runWithRandomCrash(e, undo)
}

// runWithRandomCrash applies e, and crashes at a random step in about one run of
// three.
func (m *model) runWithRandomCrash(e *modelEdit, action func(*Journal) error) {
	steps := m.random.IntN(240)
	err := action(m.openJournal(newCrashHook(func(string, string) bool { steps--; return steps < 0 })))
	if !errors.Is(err, errCrash) {
		m.requireNoError(err)
	}
	records, historyErr := m.openJournal(nil).ListHistory(m.Context(), m.root, math.MaxInt)
	m.requireNoError(historyErr)
	if len(records) == len(m.edits) {
		m.assertError(err, errCrash)
		return
	}
	e.id = records[0].ID
	m.edits = append(m.edits, e)
	maps.Copy(m.files, e.after)
	for earlier := e.undoes; earlier != nil; earlier = earlier.undoes {
		earlier.undone = !earlier.undone
	}
}
