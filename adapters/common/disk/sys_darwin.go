package disk

// isMountPoint is false because macOS mounts only directories.
func isMountPoint(string) bool { return false }
