package codemap

import (
	"path"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/tracker/event"
)

// IsLibrary reports whether framePath is inside a language runtime or an installed
// package. The SDK's in-app flag is unreliable: Go sets it for the module cache.
func IsLibrary(framePath string) bool {
	_, isLibrary := extractPackagePath(framePath)
	return isLibrary
}

// GetPackageName returns the library that contains frame, or else its file's base
// name, or "" if neither is known.
func GetPackageName(frame event.Frame) string {
	framePath := NormalizeFramePath(frame)
	if framePath == "" { // such as a JVM class or a .NET assembly
		segments := strings.SplitN(frame.Module, ".", 3)
		return strings.Join(segments[:min(len(segments), 2)], ".")
	}
	packagePath, isLibrary := extractPackagePath(framePath)
	if segments := strings.Split(framePath, "/"); isJVMSource(framePath) && len(segments) > 2 && !isAbsolute(framePath) {
		return segments[0] + "." + segments[1]
	}
	if !isLibrary {
		return path.Base(framePath)
	}
	name, rest, _ := strings.Cut(packagePath, "/")
	if strings.HasPrefix(name, "@") {
		rest, _, _ = strings.Cut(rest, "/")
		return name + "/" + rest
	}
	name, _, _ = strings.Cut(name, "@")
	if dir := path.Dir(packagePath); isGoStandardPackage(name) && path.Ext(framePath) == ".go" {
		return dir
	}
	return name
}

// extractPackagePath returns the suffix of framePath that starts at the package name,
// and whether framePath is in a library.
func extractPackagePath(framePath string) (packagePath string, isLibrary bool) {
	segments := strings.Split(framePath, "/")
	for i, name := range slices.Backward(segments[:len(segments)-1]) {
		switch {
		case strings.Contains(name, "@v") && path.Ext(framePath) == ".go":
			return strings.Join(segments[i:], "/"), true
		case isPackageDirectory(segments[:i+1]):
			return strings.Join(segments[i+1:], "/"), true
		}
	}
	if path.Ext(framePath) == ".go" {
		for i, name := range segments {
			if isGoStandardPackage(name) && (i == 0 || (i > 1 && segments[i-1] == "src" && isGoHome(segments[i-2]))) {
				return strings.Join(segments[i:], "/"), true
			}
		}
	}
	runtimes := []string{"<", "node:", "ext:", "bun:", "dart:", "package:flutter/", "/usr/include/"}
	if isJVMSource(framePath) {
		runtimes = []string{"java/", "javax/", "jakarta/", "jdk/", "sun/", "kotlin/", "kotlinx/", "scala/", "android/", "androidx/"}
	}
	return framePath, slices.ContainsFunc(runtimes, func(prefix string) bool { return strings.HasPrefix(framePath, prefix) })
}

// packageDirectoryGlobs match the trailing segments of directories that contain
// packages.
var packageDirectoryGlobs = [][]string{
	{"node_modules"}, {"site-packages"}, {"dist-packages"}, {"vendor"}, {"gems"},
	{"lib", "python3*"}, {"lib64", "python3*"}, {"Python3*", "Lib"}, {"lib", "ruby", "[0-9]*"},
	{"rustc", "*", "library"}, {"rust", "library"}, {"registry", "src", "*crates.io*"}, {".cargo", "git", "checkouts"},
}

func isPackageDirectory(segments []string) bool {
	return slices.ContainsFunc(packageDirectoryGlobs, func(globs []string) bool {
		return len(segments) >= len(globs) && slices.EqualFunc(globs, segments[len(segments)-len(globs):], func(glob, name string) bool {
			// Every ingested frame is checked, and path.Match is slow.
			if prefix, _, isPattern := strings.Cut(glob, "*"); !isPattern || (glob[0] != '[' && !strings.HasPrefix(name, prefix)) {
				return name == glob
			}
			matches, _ := path.Match(glob, name)
			return matches
		})
	})
}

func isJVMSource(framePath string) bool {
	return slices.Contains([]string{".java", ".kt", ".scala", ".groovy"}, path.Ext(framePath))
}

func isGoHome(name string) bool {
	return name == "go" || name == "libexec" || name == "x64" || strings.HasPrefix(name, "go1") || strings.HasPrefix(name, "go-1")
}

// isGoStandardPackage reports whether name is a top-level directory of Go's standard
// library that appears in stacks.
func isGoStandardPackage(name string) bool {
	const roots = " archive bufio bytes compress container context crypto database encoding errors fmt html image internal" +
		" io iter log maps math mime net os path reflect regexp runtime slices sort strconv strings sync syscall testing text time "
	return strings.Contains(roots, " "+name+" ")
}
