package gotypes

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Toolchain locates the source of dependencies. An empty field means none.
type Toolchain struct {
	// Root is GOROOT.
	Root string
	// ModuleCache is GOMODCACHE.
	ModuleCache string
}

// FindToolchain reads the environment, PATH and the file that "go env -w" writes.
func FindToolchain(home string) Toolchain {
	configDirectory, _ := os.UserConfigDir()
	// The file is optional.
	settings, _ := os.ReadFile(cmp.Or(os.Getenv("GOENV"), filepath.Join(configDirectory, "go", "env")))
	getSetting := func(name string) string {
		_, rest, _ := strings.Cut("\n"+string(settings), "\n"+name+"=")
		value, _, _ := strings.Cut(rest, "\n")
		return cmp.Or(os.Getenv(name), strings.TrimSpace(value))
	}
	goPath := filepath.SplitList(cmp.Or(getSetting("GOPATH"), filepath.Join(home, "go")))[0]
	toolchain := Toolchain{ModuleCache: cmp.Or(getSetting("GOMODCACHE"), filepath.Join(goPath, "pkg", "mod"))}
	program, _ := exec.LookPath("go")
	program, _ = filepath.EvalSymlinks(program)
	for _, root := range []string{getSetting("GOROOT"), filepath.Dir(filepath.Dir(program)), "/usr/local/go", "/usr/lib/go"} {
		if _, err := os.Stat(filepath.Join(root, "src", "builtin")); err == nil && filepath.IsAbs(root) {
			toolchain.Root = root
			break
		}
	}
	return toolchain
}
