package expand

import (
	"cmp"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
)

// locationFormat is a way in which programs print a location, and the template
// of the equivalent range.
type locationFormat struct {
	pattern  *regexp.Regexp
	template string
}

var getLocationFormats = sync.OnceValue(func() []locationFormat {
	const file = `([^\s:#()]+\.\w+|[A-Za-z]:[\\/][^\s:#()]+\.\w+)`
	return []locationFormat{
		{regexp.MustCompile(`^File "(.+?)", line (\d+)`), "$1:$2"},                                       // Python
		{regexp.MustCompile(`^(?:FAILED |ERROR )?([^#]+?\.py)::([\w:]+)(?:\[.*| .*)?$`), "$1#$2"},        // pytest
		{regexp.MustCompile(`^(?:FAIL +)?([^#]+?\.[cm]?[jt]sx?) [>›] (.+)$`), "$1#$2"},                   // Vitest
		{regexp.MustCompile(`^([^#:]+?\.\w+)::([\w:]+)$`), "$1#$2"},                                      // PHPUnit
		{regexp.MustCompile(`^((?:[A-Za-z]:)?[^#:]+?\.\w+)\((\d+)(?:, ?\d+)*\)(?: ?:.*)?$`), "$1:$2"},    // tsc, MSBuild
		{regexp.MustCompile(`^(?:at )?[^#]*\((?:file://)?` + file + `:(\d+)(?::\d+)?\)$`), "$1:$2"},      // Java, Node.js
		{regexp.MustCompile(`^at .* in (.+):line (\d+)$`), "$1:$2"},                                      // .NET
		{regexp.MustCompile(`^(?:at (?:async )?|from |--> |❯ )(?:file://)?` + file + `:(\d+)`), "$1:$2"}, // Node.js, Ruby, Rust
		{regexp.MustCompile(`^file://(.+)$`), "$1"},
		{regexp.MustCompile(`^` + file + `:(\d+)(?::\d+)?(?::$|: |:in | \+0x| - \D)`), "$1:$2"}, // followed by a message
	}
})

// convertLocation rewrites a location from a compiler, a stack trace or a test
// runner as a range. It returns any other rangeSpec without outer whitespace.
func convertLocation(rangeSpec string) string {
	rangeSpec = strings.TrimSpace(rangeSpec)
	for _, format := range getLocationFormats() {
		if match := format.pattern.FindStringSubmatchIndex(rangeSpec); match != nil {
			return string(format.pattern.ExpandString(nil, format.template, rangeSpec, match))
		}
	}
	return rangeSpec
}

// BuildSuffixGlob returns a glob for the files whose path ends in t.Path, since
// a stack trace omits leading directories. It reports false if t is a whole
// file or t.Path is not such a suffix.
func (t Target) BuildSuffixGlob() (glob string, ok bool) {
	suffix := path.Clean(t.Path)
	isSuffix := path.Ext(suffix) != "" && !path.IsAbs(suffix) && !strings.HasPrefix(suffix, ".") && !workspace.HasWildcard(suffix)
	return "**/" + suffix, isSuffix && !t.IsWholePath()
}

// ChoosePath returns t with the only one of paths, which match BuildSuffixGlob.
// It returns t unchanged if paths is empty, and an error if there are several.
func (t Target) ChoosePath(paths []workspace.Path) (Target, error) {
	var names []string
	for _, p := range paths {
		names = append(names, p.Name)
	}
	if len(names) > 1 {
		return t, fault.Invalid.Errorf("%s matches %d files; name one of them: %s", t.Path, len(names), text.Clip(strings.Join(names, ", "), 400))
	}
	t.Path = cmp.Or(append(names, t.Path)...)
	return t, nil
}
