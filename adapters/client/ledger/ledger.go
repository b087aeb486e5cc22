// Package ledger stores call records as JSON lines, in one file per UTC day. It
// needs no lock: a call is one append to today's file, and pruning by a day or
// more rewrites only files that are no longer appended to.
package ledger

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/parecode/parecode/domain/client/jsonline"
	"github.com/parecode/parecode/domain/client/usage"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/ports/common/commonport"
)

const (
	formatVersion  = 1
	fileNameLayout = time.DateOnly + ".jsonl"
	// recordPrefix starts every record, and never occurs inside one.
	recordPrefix = `{"v":`
)

// record is one line of the ledger.
type record struct {
	Version int `json:"v"`
	usage.Call
}

// Ledger implements clientport.Ledger in one directory.
type Ledger struct {
	files     commonport.Files
	directory string
}

// New does no I/O; the first AppendCall creates directory. files must be backed by
// the OS filesystem.
func New(files commonport.Files, directory string) *Ledger {
	return &Ledger{files: files, directory: directory}
}

// AppendCall reopens the file on every call, so that a long-lived server follows
// the date and survives a prune or a deleted directory.
func (l *Ledger) AppendCall(call usage.Call) error {
	call.Time = call.Time.UTC().Truncate(time.Millisecond)
	line, err := json.Marshal(record{formatVersion, call})
	if err != nil {
		return err
	}
	if err := os.MkdirAll(l.directory, 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(l.directory, call.Time.Format(fileNameLayout)), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(append(line, '\n'))
	return errors.Join(err, file.Close())
}

// ReadCalls implements clientport.Ledger.
func (l *Ledger) ReadCalls(ctx context.Context, since time.Time, visit func(usage.Call)) (malformedLineCount int, err error) {
	paths, err := l.listFiles(func(day time.Time) bool { return day.Add(usage.Day).After(since) })
	if err != nil {
		return 0, err
	}
	for _, path := range paths {
		fileMalformedCount, err := l.readFile(ctx, path, func(call usage.Call, _ []byte) {
			if !call.Time.Before(since) {
				visit(call)
			}
		})
		if err != nil {
			return 0, err
		}
		malformedLineCount += fileMalformedCount
	}
	return malformedLineCount, nil
}

// PruneCalls implements clientport.Ledger.
func (l *Ledger) PruneCalls(ctx context.Context, before time.Time) (prunedCount int, err error) {
	paths, err := l.listFiles(func(day time.Time) bool { return day.Before(before) })
	if err != nil {
		return 0, err
	}
	for _, path := range paths {
		var kept []byte
		var droppedCount int
		_, err := l.readFile(ctx, path, func(call usage.Call, line []byte) {
			if call.Time.Before(before) {
				droppedCount++
			} else {
				kept = append(append(kept, line...), '\n')
			}
		})
		switch {
		case err != nil:
		case len(kept) == 0:
			err = l.files.Remove(path)
		case droppedCount > 0:
			err = l.files.WriteFile(path, kept, 0o600)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return prunedCount, err
		}
		prunedCount += droppedCount
	}
	return prunedCount, nil
}

func (l *Ledger) listFiles(includeDay func(day time.Time) bool) (paths []string, err error) {
	names, err := l.files.ListDirectory(l.directory)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read the ledger: %w", err)
	}
	for _, name := range names {
		if day, err := time.Parse(fileNameLayout, name); err == nil && includeDay(day) {
			paths = append(paths, filepath.Join(l.directory, name))
		}
	}
	return paths, nil
}

// readFile calls visit for each valid record in path. A file that another process
// has pruned counts as empty.
func (l *Ledger) readFile(ctx context.Context, path string, visit func(call usage.Call, line []byte)) (malformedLineCount int, err error) {
	file, err := l.files.OpenFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, fmt.Errorf("cannot read the ledger: %w", err)
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, text.MaxBytes)
	for lines.Scan() && ctx.Err() == nil {
		line, _ := text.Decode(bytes.TrimSpace(lines.Bytes()))
		if len(line) == 0 {
			continue
		}
		// A partial write (ENOSPC) leaves no newline, so the next record follows on the
		// same line.
		if bytes.Contains(line[1:], []byte(recordPrefix)) {
			line = line[bytes.LastIndex(line, []byte(recordPrefix)):]
			malformedLineCount++
		}
		var r record
		switch err := jsonline.Decode(line, &r); {
		case r.Version > formatVersion:
			return 0, fault.Invalid.Errorf("%s has format version %d, and this parecode reads up to %d. It was left as it is; upgrade parecode.", path, r.Version, formatVersion)
		case err != nil || r.Version != formatVersion || r.Time.IsZero():
			malformedLineCount++
		default:
			visit(r.Call, line)
		}
	}
	return malformedLineCount, errors.Join(lines.Err(), ctx.Err())
}
