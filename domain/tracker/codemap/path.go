package codemap

import (
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/issue"
)

// maxPathBytes is Linux's PATH_MAX.
const maxPathBytes = 4096

// NormalizeFramePath returns the path of frame as it is matched: cleaned,
// slash-separated, and without a URL's scheme, host and query.
func NormalizeFramePath(frame event.Frame) string {
	framePath, _, _ := strings.Cut(strings.TrimPrefix(frame.Path, `\\?\`), "?")
	if len(framePath)+len(frame.Module) > maxPathBytes {
		return ""
	}
	framePath = normalizePath(framePath)
	if lacksSourceName(frame) {
		className, _, _ := strings.Cut(frame.Module, "$")
		// Kotlin compiles the top-level functions of Cart.kt to the class CartKt.
		if stem, ok := strings.CutSuffix(className, "Kt"); ok {
			return strings.ReplaceAll(stem, ".", "/") + ".kt"
		}
		return strings.ReplaceAll(className, ".", "/") + ".java"
	}
	// A JVM frame has only a file name, so derive the directory from its class name.
	if dot := strings.LastIndexByte(frame.Module, '.'); dot > 0 && !strings.Contains(framePath, "/") && isJVMSource(framePath) {
		return strings.ReplaceAll(frame.Module[:dot], ".", "/") + "/" + framePath
	}
	return framePath
}

// lacksSourceName reports whether Android's shrinker replaced the file name of frame.
func lacksSourceName(frame event.Frame) bool {
	isReplaced := frame.Path == "SourceFile" || frame.Path == "Unknown Source" || strings.HasPrefix(frame.Path, "r8-map-id-")
	return isReplaced && frame.Module != ""
}

// getSearchPath returns the path that the file of query probably ends with.
func (c Checkout) getSearchPath(query frameQuery) string {
	// Dart's package:shop/cart.dart is lib/cart.dart in the directory of the package shop.
	if packagePath, ok := strings.CutPrefix(query.framePath, "package:"); ok && !query.isThirdParty {
		return strings.Replace(packagePath, "/", "/lib/", 1)
	}
	isJavaFile := func(file string) bool { return hasPathSuffix(file, query.framePath) }
	if lacksSourceName(query.Frame) && !slices.ContainsFunc(c.filesByBaseName[path.Base(query.framePath)], isJavaFile) {
		if kotlinPath := trimExtension(query.framePath) + ".kt"; len(c.filesByBaseName[path.Base(kotlinPath)]) > 0 {
			return kotlinPath
		}
	}
	return query.framePath
}

func normalizePath(name string) string {
	name = strings.ReplaceAll(name, `\`, "/")
	if _, rest, ok := strings.Cut(name, "://"); ok {
		_, rest, _ = strings.Cut(rest, "/")
		if u, err := url.Parse("/" + rest); err == nil {
			rest = u.Path
		}
		name = path.Join("/", rest)
		if isAbsolute(name[1:]) {
			name = name[1:]
		}
	}
	name = path.Clean(name)
	if name == "." {
		return ""
	}
	if isAbsolute(name) && name[0] != '/' {
		return strings.ToUpper(name[:1]) + name[1:] // tools differ in the case of the drive letter
	}
	return name
}

// isAbsolute accepts both Unix and Windows roots, since the event may come from
// another OS.
func isAbsolute(name string) bool {
	return strings.HasPrefix(name, "/") || (len(name) > 2 && name[0] < utf8.RuneSelf && name[1:3] == ":/")
}

// CountSharedSegments counts the trailing path segments that a and b have in common.
func CountSharedSegments(a, b string) (n int) {
	for {
		i := strings.LastIndexByte(a, '/')
		j := strings.LastIndexByte(b, '/')
		if a[i+1:] != b[j+1:] {
			return n
		}
		n++
		if i < 0 || j < 0 {
			return n
		}
		a = a[:i]
		b = b[:j]
	}
}

// hasPathSuffix reports whether name ends with the whole path segments of tail.
func hasPathSuffix(name, tail string) bool {
	rest, ok := strings.CutSuffix(name, tail)
	return ok && (rest == "" || strings.HasSuffix(rest, "/"))
}

// trimSegments removes the last n segments of name, and keeps the preceding slash.
func trimSegments(name string, n int) string {
	segments := strings.SplitAfter(name, "/")
	return strings.Join(segments[:len(segments)-n], "")
}

// ParseMapping normalizes a mapping as SuggestMappings does, so each prefix is stored
// once. It returns fault.Invalid if sourceRoot is hidden or outside the repository.
func ParseMapping(stackRoot, sourceRoot string) (issue.Mapping, error) {
	if !IsEligible(normalizePath(sourceRoot)) {
		return issue.Mapping{}, fault.Invalid.Errorf("%q cannot be a source root. Use a directory that is relative to the repository root and not hidden, such as src, or . for the root.", sourceRoot)
	}
	return issue.Mapping{StackRoot: NormalizePrefix(stackRoot), SourceRoot: NormalizePrefix(sourceRoot)}, nil
}

// NormalizePrefix returns the directory name as mappings store it: empty, or with one
// trailing slash.
func NormalizePrefix(name string) string {
	name = normalizePath(name)
	if name == "" {
		return ""
	}
	return strings.TrimSuffix(name, "/") + "/"
}
