package recordshown

import (
	"container/list"
	"sync"

	"github.com/parecode/parecode/domain/code/shown"
)

// maxStoredLines bounds a Store to about 20 MB. Each file counts as fileOverheadLines more.
const (
	maxStoredLines    = 250_000
	fileOverheadLines = 8
)

// Store implements codeport.ShownLines in memory. It evicts the files that were
// updated least recently. The zero value is ready to use.
type Store struct {
	mutex  sync.Mutex
	byPath map[string]*list.Element
	// entries holds storeEntry values, oldest first.
	entries   list.List
	lineCount int
}

type storeEntry struct {
	path   string
	record shown.Record
}

// GetRecord implements codeport.ShownLines.
func (s *Store) GetRecord(path string) shown.Record {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if element := s.byPath[path]; element != nil {
		return element.Value.(storeEntry).record
	}
	return shown.Record{}
}

// UpdateRecord implements codeport.ShownLines.
func (s *Store) UpdateRecord(path string, update func(shown.Record) shown.Record) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.byPath == nil {
		s.byPath = map[string]*list.Element{}
	}
	var record shown.Record
	if element := s.byPath[path]; element != nil {
		record = s.removeEntry(element)
	}
	record = update(record)
	s.byPath[path] = s.entries.PushBack(storeEntry{path: path, record: record})
	s.lineCount += record.LineCount() + fileOverheadLines
	for s.lineCount > maxStoredLines {
		s.removeEntry(s.entries.Front())
	}
}

func (s *Store) removeEntry(element *list.Element) shown.Record {
	entry := s.entries.Remove(element).(storeEntry)
	delete(s.byPath, entry.path)
	s.lineCount -= entry.record.LineCount() + fileOverheadLines
	return entry.record
}
