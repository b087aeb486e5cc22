// Package plugin embeds the parecode-explore plugin.
package plugin

import (
	"embed"
	"io/fs"
)

//go:embed all:marketplace
var files embed.FS

// Marketplace returns the Claude Code marketplace that contains the plugin.
func Marketplace() fs.FS {
	root, _ := fs.Sub(files, "marketplace") // fails only for a malformed name
	return root
}
