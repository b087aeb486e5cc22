package cli

import (
	"runtime/debug"
	"strings"
)

// release is the latest released version at or before this source.
const release = "0.1.0"

// GetVersion returns the tag that the binary was built from. Between tags it
// returns release, with the commit if the build recorded one.
func GetVersion() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return release
	}
	commit := ""
	for _, setting := range info.Settings {
		if setting.Key == "vcs.revision" {
			commit = setting.Value[:min(len(setting.Value), 12)]
		}
	}
	return formatVersion(info.Main.Version, commit)
}

func formatVersion(module, commit string) string {
	tag, tagged := strings.CutPrefix(module, "v")
	// Between tags Go generates a pseudo-version, which ends in the commit.
	isPseudoVersion := strings.HasPrefix(tag, "0.0.0-") || (commit != "" && strings.Contains(tag, commit))
	switch {
	case tagged && !isPseudoVersion:
		return tag
	case commit != "":
		return release + "+" + commit
	default:
		return release
	}
}
