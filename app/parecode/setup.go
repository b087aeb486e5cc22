package parecode

import (
	"cmp"
	"os"
	"path/filepath"
	"time"

	"github.com/parecode/parecode/adapters/client/ledger"
	"github.com/parecode/parecode/adapters/client/mcpprobe"
	"github.com/parecode/parecode/adapters/client/plugin"
	"github.com/parecode/parecode/adapters/client/setupcli"
	"github.com/parecode/parecode/adapters/client/subprocess"
	"github.com/parecode/parecode/adapters/code/journal"
	"github.com/parecode/parecode/adapters/code/userdirs"
	"github.com/parecode/parecode/adapters/common/disk"
	"github.com/parecode/parecode/app/client/setup"
	"github.com/parecode/parecode/app/client/stats"
	"github.com/parecode/parecode/app/parecode/readonly"
	"github.com/parecode/parecode/ports/client/clientport"
)

// ledgerVariable, set to "off", disables the ledger for the process.
const ledgerVariable = "PARECODE_LEDGER"

func (p program) newSetupEnv() *setupcli.Env {
	return &setupcli.Env{NewSetup: p.newSetup, Stats: p.newStats(), History: p.newJournals(), Now: time.Now}
}

func (p program) newSetup() (clientport.Setup, error) {
	files := disk.New(p.fs)
	executable, onPath, err := subprocess.FindExecutable()
	if err != nil {
		return nil, err
	}
	workingDirectory, err := os.Getwd()
	if err == nil {
		// Claude Code keys a project by its symlink-free path.
		workingDirectory, err = files.ResolveSymlinks(workingDirectory)
	}
	if err != nil {
		return nil, err
	}
	claude := userdirs.GetClaudePaths(p.home)
	pluginDirectory, err := filepath.Abs(cmp.Or(os.Getenv(subprocess.PluginDirectoryVariable), filepath.Join(claude.ConfigDirectory, "plugins")))
	if err != nil {
		return nil, err
	}
	readOnly, err := readonly.New(p.home, "", p.log)
	if err != nil {
		return nil, err
	}
	codexConfig, err := filepath.Abs(userdirs.GetCodexConfigPath(p.home))
	return setup.Setup{
		Files:           files,
		Runner:          subprocess.Runner{},
		IsolatedRunner:  subprocess.IsolatedRunner{PluginDirectory: pluginDirectory},
		Prober:          mcpprobe.Prober{Env: []string{ledgerVariable + "=off"}},
		Recoverer:       p.newJournals(),
		Workspaces:      readOnly.Workspaces,
		LanguageServers: readOnly.LanguageServers,
		Marketplace:     plugin.Marketplace(),
		Paths: setup.Paths{
			Program: executable, OnPath: onPath, WorkingDirectory: workingDirectory, DataDirectory: p.data,
			Claude: claude, CodexConfig: codexConfig,
		},
	}, err
}

func (p program) newStats() clientport.Stats {
	return stats.Stats{
		Ledger: p.newLedger(), Files: disk.New(p.fs), TimeZone: time.Local,
		TranscriptDirectory: filepath.Join(userdirs.GetClaudePaths(p.home).ConfigDirectory, "projects"),
	}
}

func (p program) newLedger() clientport.Ledger {
	return ledger.New(disk.New(p.fs), filepath.Join(p.data, "ledger"))
}

func (p program) newJournals() *journal.Registry {
	return journal.New(p.fs, disk.New(p.fs), p.data, time.Now)
}
