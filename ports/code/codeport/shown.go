package codeport

import "github.com/parecode/parecode/domain/code/shown"

// ShownLines stores what one server has displayed of each file, by real path.
// It is safe for concurrent use, and may evict any record.
type ShownLines interface {
	// GetRecord returns the zero Record for an unknown path.
	GetRecord(path string) shown.Record
	// UpdateRecord atomically replaces the record of path with the result of update.
	UpdateRecord(path string, update func(shown.Record) shown.Record)
}
