package gotypes

import (
	"bytes"
	"go/build"
	"go/build/constraint"
	"io"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// maxCustomTags bounds the tags whose combinations are tried for one file.
const maxCustomTags = 6

type platform struct{ system, architecture string }

// platforms has each operating system and each architecture, the host's first.
var platforms = []platform{
	{runtime.GOOS, runtime.GOARCH}, {"linux", "amd64"}, {"windows", "amd64"}, {"darwin", "arm64"},
	{"darwin", "amd64"}, {"freebsd", "amd64"}, {"netbsd", "amd64"}, {"openbsd", "amd64"},
	{"dragonfly", "amd64"}, {"solaris", "amd64"}, {"illumos", "amd64"}, {"plan9", "amd64"},
	{"aix", "ppc64"}, {"js", "wasm"}, {"wasip1", "wasm"}, {"android", "arm64"}, {"ios", "arm64"},
	{"zos", "s390x"}, {"linux", "arm64"}, {"linux", "386"}, {"linux", "arm"}, {"linux", "loong64"},
	{"linux", "mips"}, {"linux", "mipsle"}, {"linux", "mips64"}, {"linux", "mips64le"},
	{"linux", "ppc64"}, {"linux", "ppc64le"}, {"linux", "riscv64"}, {"linux", "s390x"},
}

// buildConfig selects the files of a package.
type buildConfig struct {
	platform
	// tags is separated by spaces.
	tags          string
	isCgoDisabled bool
}

var hostConfig = buildConfig{platform: platforms[0]}

func (c buildConfig) includesFile(path string, header []byte) bool {
	buildContext := build.Context{
		GOOS:        c.system,
		GOARCH:      c.architecture,
		Compiler:    "gc",
		CgoEnabled:  !c.isCgoDisabled,
		BuildTags:   strings.Fields(c.tags),
		ToolTags:    build.Default.ToolTags,
		ReleaseTags: build.Default.ReleaseTags,
		OpenFile:    func(string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(header)), nil },
	}
	isMatch, err := buildContext.MatchFile(filepath.Split(path))
	return isMatch && err == nil
}

// findBuildConfig returns a configuration that includes file, preferring the
// host's. ok is false if there is none, as for the tag "ignore".
func findBuildConfig(file *sourceFile) (config buildConfig, ok bool) {
	if hostConfig.includesFile(file.path, file.header) {
		return hostConfig, true
	}
	tags := listCustomTags(file.header)
	for _, target := range listPlatforms(file.path) {
		for mask := range 2 << len(tags) {
			config := buildConfig{platform: target, isCgoDisabled: mask>>len(tags) == 1}
			for i, tag := range tags {
				if mask&(1<<i) != 0 {
					config.tags += tag + " "
				}
			}
			if config.includesFile(file.path, file.header) {
				return config, true
			}
		}
	}
	return hostConfig, false
}

// listPlatforms returns platforms, and the one that a name such as
// "a_netbsd_arm.go" spells.
func listPlatforms(path string) []platform {
	words := strings.Split(strings.TrimSuffix(strings.TrimSuffix(filepath.Base(path), ".go"), "_test"), "_")
	if len(words) < 3 || !isPlatformTag(words[len(words)-2]) {
		return platforms
	}
	return append(slices.Clip(platforms), platform{words[len(words)-2], words[len(words)-1]})
}

func isPlatformTag(tag string) bool {
	return slices.ContainsFunc(platforms, func(p platform) bool { return p.system == tag || p.architecture == tag })
}

func listCustomTags(header []byte) []string {
	var tags []string
	for line := range strings.Lines(string(header)) {
		expression, err := constraint.Parse(strings.TrimSpace(line))
		if err != nil {
			continue
		}
		// Eval visits every tag.
		expression.Eval(func(tag string) bool {
			if !isPlatformTag(tag) && !slices.Contains(tags, tag) && !slices.Contains([]string{"ignore", "unix", "cgo"}, tag) {
				tags = append(tags, tag)
			}
			return false
		})
	}
	return tags[:min(len(tags), maxCustomTags)]
}
