package stats

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"github.com/parecode/parecode/domain/client/transcript"
)

const (
	// maxDepth covers PROJECT/SESSION/subagents with a margin, and bounds symlink
	// cycles.
	maxDepth = 6
	// chunkSize is the size of the read buffer, and the interval in bytes between
	// progress reports.
	chunkSize = 256 << 10
)

// ScanTranscripts implements clientport.Stats.
func (s Stats) ScanTranscripts(ctx context.Context, since time.Time, includeContent bool, progress func(done, total int64)) (transcript.Summary, error) {
	r := transcriptScanner{Stats: s, since: since, scan: transcript.NewScan(since, includeContent), progress: progress, reader: bufio.NewReaderSize(nil, chunkSize)}
	if err := r.findTranscripts(s.TranscriptDirectory, 0); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return transcript.Summary{}, fmt.Errorf("cannot read Claude Code's transcripts: %w", err)
	}
	progress(0, r.totalBytes)
	for _, path := range r.paths {
		if err := r.readTranscript(ctx, path); ctx.Err() != nil {
			return transcript.Summary{}, ctx.Err()
		} else if err != nil {
			r.scan.AddUnreadableFile()
		}
	}
	return r.scan.Summary(), nil
}

type transcriptScanner struct {
	Stats
	since    time.Time
	scan     *transcript.Scan
	progress func(done, total int64)

	paths                 []string
	bytesRead, totalBytes int64
	reader                *bufio.Reader
	// longLineBuffer accumulates a line longer than chunkSize.
	longLineBuffer []byte
}

// findTranscripts adds to r.paths the transcripts under directory that were
// modified at or after r.since.
func (r *transcriptScanner) findTranscripts(directory string, depth int) error {
	names, err := r.Files.ListDirectory(directory)
	for _, name := range names {
		path := filepath.Join(directory, name)
		switch info, err := r.Files.Stat(path); {
		case err != nil:
			r.scan.AddUnreadableFile()
		case info.IsDir():
			if depth < maxDepth && r.findTranscripts(path, depth+1) != nil {
				r.scan.AddUnreadableFile()
			}
		case strings.HasSuffix(name, ".jsonl") && !info.ModTime().Before(r.since):
			r.paths = append(r.paths, path)
			r.totalBytes += info.Size()
		}
	}
	return err
}

func (r *transcriptScanner) readTranscript(ctx context.Context, path string) error {
	source, err := r.Files.OpenFile(path)
	if err != nil {
		return err
	}
	defer source.Close()
	file := r.scan.BeginFile(strings.HasPrefix(filepath.Base(path), "agent-"))
	defer file.Close()
	r.reader.Reset(source)
	for err == nil {
		var line []byte
		if line, err = r.readPart(ctx); errors.Is(err, bufio.ErrBufferFull) {
			line, err = r.readLongLine(ctx, line)
		}
		file.AddLine(line)
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// readPart reads to the end of a line or of the buffer.
func (r *transcriptScanner) readPart(ctx context.Context) ([]byte, error) {
	part, err := r.reader.ReadSlice('\n')
	before := r.bytesRead
	r.bytesRead += int64(len(part))
	if r.bytesRead/chunkSize != before/chunkSize {
		r.progress(r.bytesRead, max(r.totalBytes, r.bytesRead))
		return part, cmp.Or(ctx.Err(), err)
	}
	return part, err
}

// readLongLine reads the rest of a line that starts with part. It keeps at most
// MaxLineBytes+1 bytes, which is enough to detect an overlong line.
func (r *transcriptScanner) readLongLine(ctx context.Context, part []byte) (_ []byte, err error) {
	if r.longLineBuffer == nil {
		r.longLineBuffer = make([]byte, transcript.MaxLineBytes+1)
	}
	n := copy(r.longLineBuffer, part)
	err = bufio.ErrBufferFull
	for errors.Is(err, bufio.ErrBufferFull) {
		part, err = r.readPart(ctx)
		n += copy(r.longLineBuffer[n:], part)
	}
	return r.longLineBuffer[:n], err
}
