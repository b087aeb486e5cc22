package editfiles

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/parecode/parecode/domain/code/change"
	"github.com/parecode/parecode/domain/code/edit"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/ports/common/commonport"
)

// maxTotalBytes limits the total size of the files that one request loads.
const maxTotalBytes = 256 << 20

// diskFile is one file on disk. names has one entry per real path that the request uses for it.
type diskFile struct {
	path     string
	names    []string
	info     fs.FileInfo
	document *edit.Document
	err      error
}

// loadDocuments reads each source file of targets once, and sets the same
// Document on all of its sources. It sets Target.Err if a file is not editable.
func (s *Service) loadDocuments(ctx context.Context, ws codeport.Workspace, edits []edit.Edit, targets []edit.Target) error {
	set := newFileSet(s.files, ws)
	for i, target := range targets {
		for _, source := range target.Sources {
			if target.Err == nil && !removesSymlink(edits[i], source.Path) {
				set.addPath(source.Real)
			}
		}
	}
	if set.totalBytes > maxTotalBytes {
		return fault.TooLarge.Errorf("No files changed: their total size exceeds the limit of %d MiB for one call. Split it.", maxTotalBytes>>20)
	}
	err := forEachParallel(ctx, set.uniqueFiles, func(_ int, file *diskFile) {
		var raw []byte
		raw, file.err = s.files.ReadFile(file.path)
		file.document = edit.NewDocument(file.path, file.names, raw, file.info.Mode()&0o100 != 0)
		file.document.SetShownRecord(s.getShownRecord(file.path))
	})
	for i := range targets {
		target := &targets[i]
		for j, source := range target.Sources {
			if target.Err == nil && !removesSymlink(edits[i], source.Path) {
				file := set.byPath[source.Real]
				target.Sources[j].Document = file.document
				target.Err = file.checkEditable(source.Name)
			}
		}
	}
	return err
}

// fileKey identifies a file across hard links. It includes the size and
// modification time, since some network filesystems give many files one inode.
type fileKey struct {
	id                 commonport.FileID
	size, modifiedTime int64
}

// fileSet deduplicates the files of a request and totals their size before any is read.
type fileSet struct {
	files     commonport.Files
	workspace codeport.Workspace
	byPath    map[string]*diskFile
	byKey     map[fileKey]*diskFile
	// byLowercasePath is for case-insensitive filesystems that report a different inode for each spelling.
	byLowercasePath map[string]*diskFile
	uniqueFiles     []*diskFile
	totalBytes      int64
}

func newFileSet(files commonport.Files, ws codeport.Workspace) *fileSet {
	return &fileSet{
		files:           files,
		workspace:       ws,
		byPath:          map[string]*diskFile{},
		byKey:           map[fileKey]*diskFile{},
		byLowercasePath: map[string]*diskFile{},
	}
}

func (s *fileSet) addPath(path string) {
	if s.byPath[path] != nil {
		return
	}
	info, key, err := s.statFile(path)
	if err != nil {
		s.byPath[path] = &diskFile{err: err}
		return
	}
	file := s.byKey[key]
	lowercasePath := strings.ToLower(path)
	if alias := s.byLowercasePath[lowercasePath]; file == nil && alias != nil && isCaseInsensitiveAlias(s.files, alias.path, path) {
		file = alias
	}
	if file == nil {
		file = &diskFile{path: path, info: info}
		s.byKey[key] = file
		s.uniqueFiles = append(s.uniqueFiles, file)
		s.totalBytes += info.Size()
	}
	s.byPath[path] = file
	s.byLowercasePath[lowercasePath] = file
	file.names = append(file.names, s.workspace.FormatPath(path))
}

// statFile returns the metadata and key of path, or fault.TooLarge if its size exceeds text.MaxBytes.
func (s *fileSet) statFile(path string) (fs.FileInfo, fileKey, error) {
	info, err := s.files.Stat(path)
	if err != nil {
		return nil, fileKey{}, err
	}
	if info.Size() > text.MaxBytes {
		return nil, fileKey{}, fault.TooLarge.Errorf("it is larger than the limit of %d MiB. Use a shell command for this file", text.MaxBytes>>20)
	}
	id, err := s.files.GetFileID(path, info)
	return info, fileKey{id, info.Size(), info.ModTime().UnixNano()}, err
}

// checkEditable returns an error if the file is unreadable or read-only. The
// error includes name, which identifies the file within a bulk edit.
func (f *diskFile) checkEditable(name string) error {
	err := f.err
	if err == nil {
		return change.CheckWritable(name, f.info.Mode())
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = fault.Unavailable.Errorf("%w. Check its permissions", pathError.Err)
	}
	return fmt.Errorf("%s cannot be read: %w", name, err)
}
