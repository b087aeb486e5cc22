package change

import (
	"cmp"
	"path/filepath"
	"strings"
)

// MapDestinations returns the Destination of each Move in changes, by its Path.
func MapDestinations(changes []Change) map[string]string {
	destinations := map[string]string{}
	for _, change := range changes {
		if change.Operation == Move {
			destinations[change.Path] = change.Destination
		}
	}
	return destinations
}

// RetargetSymlink returns the target with which the symlink at path refers to the
// same file after the moves in destinations, which may include that file. It
// returns target if that is absolute or the symlink does not move.
func RetargetSymlink(path, target string, destinations map[string]string) string {
	destination, isMoved := destinations[path]
	if !isMoved || filepath.IsAbs(target) {
		return target
	}
	directory := filepath.Dir(path)
	targetPath := filepath.Join(directory, target)
	newTargetPath := cmp.Or(destinations[targetPath], targetPath)
	if filepath.Join(filepath.Dir(destination), target) == newTargetPath {
		return target
	}
	suffix := ""
	if filepath.Clean(target) != strings.TrimPrefix(target, "./") {
		// Cleaning "a/../b" would change its meaning if a is a symlink.
		newTargetPath = directory
		suffix = string(filepath.Separator) + target
	}
	relativePath, err := filepath.Rel(filepath.Dir(destination), newTargetPath)
	if err != nil { // The paths are on different Windows drives.
		return newTargetPath + suffix
	}
	return relativePath + suffix
}
