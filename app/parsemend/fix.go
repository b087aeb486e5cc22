package parsemend

import (
	"os"
	"strings"
	"time"

	"github.com/parecode/parecode/adapters/code/userdirs"
	"github.com/parecode/parecode/adapters/tracker/anthropic"
	"github.com/parecode/parecode/adapters/tracker/git"
	"github.com/parecode/parecode/adapters/tracker/headless"
	"github.com/parecode/parecode/adapters/tracker/runfile"
	"github.com/parecode/parecode/adapters/tracker/trackercli"
	"github.com/parecode/parecode/app/parecode/readonly"
	"github.com/parecode/parecode/app/tracker/analyze"
	"github.com/parecode/parecode/app/tracker/fixissue"
	"github.com/parecode/parecode/domain/tracker/fix"
	"github.com/parecode/parecode/ports/tracker/trackerport"
)

func (p program) newFixUseCaseFactory() trackercli.FixUseCaseFactory {
	return func(cwd string) (trackercli.FixUseCases, error) {
		readers, err := readonly.New(p.home, cwd, p.log)
		return p.newFixUseCases(readers), err
	}
}

func (p program) newFixUseCases(readers readonly.UseCases) trackercli.FixUseCases {
	// These bundles and searches go to an unsupervised model, so deny env files.
	readers.Workspaces = analyze.EnvFileGuard{WorkspaceOpener: readers.Workspaces}
	triage := newTriage(p.tracker, readers)
	runs := runfile.Store{Files: p.files}
	fixService := &fixissue.Service{
		Triage: triage, Publisher: p.tracker, Statuses: p.tracker,
		Workspaces: readers.Workspaces, Repository: git.Repository{}, Runs: runs, Now: time.Now,
		Executors: map[fix.Executor]trackerport.Executor{
			fix.Claude: headless.Claude{SettingsPath: userdirs.GetClaudePaths(p.home).GetUserSettingsPath()},
			fix.Codex:  headless.Codex{ConfigPath: userdirs.GetCodexConfigPath(p.home), SecretsDirectory: getSecretsDirectory(p.home)},
		},
	}
	return trackercli.FixUseCases{Fixer: fixService, PublishService: fixService, Analyzer: analyze.Service{
		Triage: triage, Workspaces: readers.Workspaces, Runs: runs, Tools: readers.ListTools(), Now: time.Now,
		Model:  anthropic.Model{BaseURL: strings.TrimSpace(os.Getenv("ANTHROPIC_BASE_URL"))},
		APIKey: strings.TrimSpace(os.Getenv("ANTHROPIC_API_KEY")), Secrets: p.secrets,
	}}
}
