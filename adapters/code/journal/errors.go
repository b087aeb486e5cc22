package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
)

// wrapNoChanges marks err as having left every file unchanged.
func wrapNoChanges(err error) error { return fmt.Errorf("No files changed. %w", err) }

// wrapBlockedCall marks err as an earlier transaction's failure that blocked this call.
func wrapBlockedCall(err error) error { return fmt.Errorf("This call was not carried out. %w", err) }

// newRecoveryError reports that the transaction stored at entryPath can be neither
// completed nor rolled back yet.
func newRecoveryError(err error, entryPath string) error {
	return fault.Unavailable.Errorf("An interrupted edit may have changed only some of its files. %w The next call in its workspace finishes or reverts it; to keep the files as they are instead, delete %s.", err, entryPath)
}

// wrapFileError converts a system error to a fault that names path instead of the
// temporary file in err. It returns err itself if that is nil or already a fault.
func wrapFileError(verb, path string, err error) error {
	if _, isFault := errors.AsType[fault.Kind](err); err == nil || isFault {
		return err
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	} else if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		err = linkErr.Err
	}
	kind := fault.Unavailable
	advice := ""
	switch {
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		kind = fault.Denied
		advice = " Make it and its directory writable, then retry."
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		advice = " Free some space, then retry."
	}
	return kind.Errorf("Cannot %s %s: %w.%s", verb, path, err, advice)
}

func newModifiedError(paths ...string) error {
	return fault.Conflict.Errorf("Changed by another program since it was read: %s. Read it again, then retry.", formatPaths(paths))
}

func newExistsError(paths ...string) error {
	return fault.Conflict.Errorf("Already exists: %s. Choose another name.", formatPaths(paths))
}

// formatPaths joins at most 20 paths for an error message.
func formatPaths(paths []string) string {
	const maxPathCount = 20
	return text.FormatList(paths, maxPathCount)
}
