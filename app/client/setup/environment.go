package setup

import (
	"context"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/parecode/parecode/domain/client/install"
)

func (c *diagnosticRun) checkTransactions(ctx context.Context) {
	switch unfinished, err := c.Recoverer.NeedsRecovery(ctx); {
	case err != nil:
		c.AddFinding(install.Problem, "make "+c.Paths.DataDirectory+" readable, or upgrade parecode if that is the cause", "edits: cannot read the journal: %v", err)
	case unfinished:
		c.AddFinding(install.Problem, "any call in its workspace finishes or reverts it, such as `parecode search PATTERN`; then run doctor again", "edits: a transaction was left unfinished")
	default:
		c.AddStatus(install.OK, "edits: no unfinished transaction")
	}
}

func (c *diagnosticRun) checkDataDirectory() {
	directory := c.Paths.DataDirectory
	probeFile := filepath.Join(directory, ".doctor")
	existed := c.pathExists(directory)
	err := c.Files.WriteFile(probeFile, nil, 0o600)
	if err != nil {
		c.AddFinding(install.Problem, "make it a directory that you can write to; edits need it", "data directory: cannot write to %s: %v", directory, err)
		return
	}
	if info, err := c.Files.Stat(directory); err == nil && info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
		c.AddFinding(install.Warning, install.FormatCommandLine("chmod", "700", directory), "data directory: %s is open to other users", directory)
	} else {
		c.AddStatus(install.OK, "data directory: %s", directory)
	}
	_ = c.removeFile(probeFile, !existed) // a leftover empty file is harmless
}

func (c *diagnosticRun) checkRipgrep(ctx context.Context) {
	output, err := c.Runner.RunCommand(ctx, "rg", "--version")
	if err != nil {
		c.AddFinding(install.Warning, "install ripgrep (apt install ripgrep, brew install ripgrep or winget install BurntSushi.ripgrep.MSVC)",
			"ripgrep: %v, so searches use the slower built-in walker", err)
		return
	}
	version, _, _ := strings.Cut(output, "\n")
	c.AddStatus(install.OK, "ripgrep: %s", strings.TrimSpace(version))
}

// checkCodegraph adds a finding only if one of directories has a CodeGraph index.
func (c *diagnosticRun) checkCodegraph(directories ...string) {
	for _, directory := range directories {
		if index := filepath.Join(directory, ".codegraph"); c.pathExists(index) {
			c.AddStatus(install.OK, "CodeGraph: %s is present. The two pair well: its index for callers and callees, Parecode for text and edits", index)
			return
		}
	}
}
