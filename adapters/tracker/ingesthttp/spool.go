package ingesthttp

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"golang.org/x/sync/semaphore"
)

// maxSpoolBytes bounds the temporary files of all requests in progress.
const maxSpoolBytes = 1 << 30

// spoolFile is a request body in a temporary file.
type spoolFile struct {
	file      *os.File
	budget    *semaphore.Weighted
	sizeBytes int64
}

// spoolBody copies body to a file, and returns it positioned at its start.
func (h *handler) spoolBody(body io.Reader) (*spoolFile, error) {
	file, err := os.CreateTemp("", "parsemend-envelope-")
	if err != nil {
		return nil, err
	}
	// The body is not redacted yet, so unlink it now where the system allows that.
	_ = os.Remove(file.Name())
	spool := &spoolFile{file: file, budget: h.spoolBudget}
	if _, err = io.Copy(spool, body); err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err == nil {
		return spool, nil
	}
	spool.discard()
	if _, isFileError := errors.AsType[*fs.PathError](err); isFileError || errors.Is(err, errBusy) {
		return nil, err
	}
	return nil, wrapReadError(err)
}

func (s *spoolFile) Write(data []byte) (int, error) {
	if !s.budget.TryAcquire(int64(len(data))) {
		return 0, errBusy
	}
	s.sizeBytes += int64(len(data))
	return s.file.Write(data)
}

func (s *spoolFile) discard() {
	_ = s.file.Close()
	_ = os.Remove(s.file.Name())
	s.budget.Release(s.sizeBytes)
}
