package setup

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/parecode/parecode/domain/client/install"
	"github.com/parecode/parecode/domain/code/symbol"
)

// servedLanguages are resolved more precisely with a language server.
var servedLanguages = []struct {
	language         symbol.Language
	name, fix        string
	projectFileNames []string
}{
	{symbol.JavaScript, "TypeScript", "npm install -g typescript@7", []string{"package.json", "tsconfig.json"}},
	{symbol.Python, "Python", "uv tool install ty", []string{"pyproject.toml", "setup.py", "requirements.txt"}},
}

// checkLanguageServers adds a finding for each language that the project uses.
func (c *diagnosticRun) checkLanguageServers(ctx context.Context) {
	isInProject := func(name string) bool { return c.pathExists(filepath.Join(c.Paths.WorkingDirectory, name)) }
	for _, served := range servedLanguages {
		if !slices.ContainsFunc(served.projectFileNames, isInProject) {
			continue
		}
		ws, err := c.Workspaces.OpenWorkspace(ctx, nil)
		if err != nil {
			c.AddFinding(install.Warning, "correct the file", "%s server: not checked: %v", served.name, err)
		} else if program := c.LanguageServers.ProbeServer(ctx, ws, served.language); program != "" {
			c.AddStatus(install.OK, "%s server: %s", served.name, program)
		} else {
			c.AddFinding(install.Warning, served.fix, "%s server: none starts, so symbol searches leave more references unresolved", served.name)
		}
	}
}
