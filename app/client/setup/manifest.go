package setup

import (
	"fmt"
	"path/filepath"

	"github.com/parecode/parecode/domain/client/install"
)

func (s Setup) getManifestPath() string { return filepath.Join(s.Paths.DataDirectory, "setup.json") }

func (c *initContext) loadManifest() error {
	content, _, err := c.readOptionalFile(c.getManifestPath())
	if err == nil {
		c.manifest, err = install.ParseManifest(content)
	}
	if err != nil {
		return newInvalidFileError(c.getManifestPath(), err)
	}
	return nil
}

// updateManifest stores edit.previous, and deletes the manifest once it lists no file.
func (r *applyRun) updateManifest(edit fileEdit) error {
	// A concurrent init may have updated the manifest while claude ran.
	if err := r.loadManifest(); err != nil {
		return err
	}
	r.manifest.SetState(edit.path, edit.previous)
	if len(r.manifest.Files) == 0 {
		return r.removeFile(r.getManifestPath(), true)
	}
	if err := r.Files.WriteFile(r.getManifestPath(), r.manifest.Bytes(), 0o600); err != nil {
		return fmt.Errorf("%s was left as it is, since the change cannot be recorded: %w. Make %s writable, or add --print and make the changes yourself", edit.path, err, r.Paths.DataDirectory)
	}
	return nil
}
