package e2e

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/parecode/parecode/tests/harness"
)

// Each project has a dependency that is not installed, which a tool might download.
func TestSymbolSearchOpensNoNetworkSocket(t *testing.T) {
	if exec.Command("strace", "-o", os.DevNull, "true").Run() != nil {
		t.Skip("strace cannot run here")
	}
	for server, files := range map[string]map[string]string{
		"": {
			"go.mod": "module m\n\ngo 1.99\n\nrequire example.invalid/gone v1.0.0\n",
			"a.go":   "package a\n\nimport \"example.invalid/gone\"\n\nfunc total() {}\n\nfunc run() { gone.Open().total(); total() }\n",
		},
		"tsc": {
			"package.json": `{"dependencies":{"lodash":"4"}}`,
			"a.js":         "import _ from 'lodash'\nfunction total() {}\n_.map([], total)\ntotal()\n",
		},
		"ty": {
			"pyproject.toml": "[project]\nname = \"a\"\ndependencies = [\"requests\"]\n",
			"a.py":           "import requests\ndef total():\n    pass\ntotal()\n",
		},
	} {
		t.Run(server, func(t *testing.T) {
			if _, err := exec.LookPath(server); err != nil && server != "" {
				t.Skipf("%s is not installed", server)
			}
			user := harness.NewUser(t, files)
			output := user.MustRun(t, "strace", "-f", "-qq", "-e", "trace=socket,connect,execve", "-e", "signal=none", "-o", "../trace",
				harness.BuildBinary(t, "parecode"), "search", "--symbol", "total")
			trace := user.ReadFile(t, "../trace")
			if !strings.Contains(output, "total()") || !strings.Contains(trace, "/"+server) {
				t.Errorf("the server did not answer:\n%s\n%s", output, trace)
			}
			for _, forbidden := range []string{"AF_INET", `/npm"`, `/go"`} {
				if strings.Contains(trace, forbidden) {
					t.Errorf("the trace has %s:\n%s", forbidden, trace)
				}
			}
		})
	}
}

func TestDoctorNamesMissingLanguageServers(t *testing.T) {
	user := harness.NewUser(t, map[string]string{"package.json": "{}"})
	user.Env = []string{"PATH="}
	output := user.Run(t, "", "parecode", "doctor").Stdout
	if !strings.Contains(output, "npm install -g typescript@7") || strings.Contains(output, "Python") {
		t.Error(output)
	}
}
