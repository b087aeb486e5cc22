package mcp

import (
	"net/url"
	"path/filepath"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// getClientRoots returns the client's root directories or, if req does not
// include them yet, the input request for them.
//
//nolint:staticcheck // Roots are deprecated, but nothing else reports a worktree.
func getClientRoots(req *sdk.CallToolRequest) (directories []string, rootsRequest sdk.InputRequestMap) {
	const key = "roots"
	answer, answered := req.Params.InputResponses[key]
	if capabilities := req.ClientCapabilities(); !answered && capabilities != nil && capabilities.RootsV2 != nil {
		return nil, sdk.InputRequestMap{key: &sdk.ListRootsParams{}}
	}
	if list, ok := answer.(*sdk.ListRootsResult); ok {
		for _, root := range list.Roots {
			if directory, ok := parseFileURI(root.URI); ok {
				directories = append(directories, directory)
			}
		}
	}
	return directories, nil
}

func parseFileURI(uri string) (string, bool) {
	path, isFile := strings.CutPrefix(strings.Replace(uri, "file://localhost/", "file:///", 1), "file://")
	// Not every client escapes its paths, so "#", "?" and a bare "%" are kept.
	if unescaped, err := url.PathUnescape(path); err == nil {
		path = unescaped
	}
	if drive := strings.TrimPrefix(path, "/"); filepath.VolumeName(drive) != "" {
		path = drive
	}
	path = filepath.FromSlash(path)
	return path, isFile && filepath.IsAbs(path)
}
