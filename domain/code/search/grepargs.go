package search

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/parecode/parecode/domain/code/pattern"
	"github.com/parecode/parecode/domain/common/toolargs"
)

// extensionsByFileType has the ripgrep file types that are not just their own
// extension.
var extensionsByFileType = map[string]string{
	"js": "js,jsx,mjs,cjs,vue", "javascript": "js,jsx,mjs,cjs", "ts": "ts,tsx,mts,cts", "typescript": "ts,tsx,mts,cts",
	"py": "py,pyi", "python": "py,pyi", "rust": "rs", "ruby": "rb", "c": "c,h", "cpp": "cpp,cc,cxx,h,hh,hpp,hxx",
	"csharp": "cs", "kotlin": "kt,kts", "markdown": "md,mdx", "md": "md,mdx", "yaml": "yaml,yml", "sh": "sh,bash,zsh",
}

// applyGrepArguments converts the arguments of other search tools, which have
// no counterpart in the schema, to r's fields.
func (r *Request) applyGrepArguments(arguments *toolargs.Object) {
	for _, name := range []string{"before", "after"} {
		if !arguments.IsPresent(name) {
			continue
		}
		if lineCount := arguments.GetInt(name); r.ContextLines == nil || *r.ContextLines < lineCount {
			r.ContextLines = &lineCount
		}
	}
	if arguments.IsPresent("glob") {
		r.addGlobs(arguments.GetStrings("glob"))
	}
	if arguments.IsPresent("type") {
		fileType := arguments.GetString("type")
		if extensions, ok := extensionsByFileType[fileType]; ok {
			fileType = "{" + extensions + "}"
		}
		if !arguments.IsPresent("glob") { // a glob overrides the type, as in ripgrep
			r.Paths = append(r.Paths, "*."+fileType)
		}
	}
	if arguments.IsPresent("exclude") {
		for _, glob := range arguments.GetStrings("exclude") {
			r.Paths = append(r.Paths, "!"+strings.TrimPrefix(glob, "!"))
		}
	}
	if arguments.IsPresent("multiline") && arguments.GetBool("multiline") && r.Match == pattern.Regex {
		r.addRegexFlag("(?s)")
	}
	ignoresCase := arguments.IsPresent("ignoreCase") && arguments.GetBool("ignoreCase")
	if (arguments.IsPresent("caseSensitive") && !arguments.GetBool("caseSensitive")) || ignoresCase {
		r.addRegexFlag("(?i)")
	}
}

// addGlobs limits r.Paths to globs. A glob with a directory part is relative to
// each of the paths, unless it already starts with that path.
func (r *Request) addGlobs(globs []string) {
	isAnchored := func(glob string) bool {
		return strings.Contains(strings.TrimPrefix(glob, "**/"), "/") && !strings.HasPrefix(glob, "!")
	}
	directories := r.Paths
	if len(directories) == 0 || !slices.ContainsFunc(globs, isAnchored) {
		r.Paths = append(r.Paths, globs...)
		return
	}
	r.Paths = nil
	for _, glob := range globs {
		for _, directory := range directories {
			switch {
			case strings.HasPrefix(glob, "!"), strings.HasPrefix(glob, path.Clean(directory)+"/"):
				r.Paths = append(r.Paths, glob)
			case strings.HasPrefix(directory, "!"):
				r.Paths = append(r.Paths, directory)
			case isAnchored(glob):
				r.Paths = append(r.Paths, path.Join(directory, glob))
			default:
				r.Paths = append(r.Paths, path.Join(directory, "**", glob))
			}
		}
	}
}

// addRegexFlag rewrites each pattern as a regex that starts with flag.
func (r *Request) addRegexFlag(flag string) {
	for i, expression := range r.Patterns {
		if r.Match != pattern.Regex {
			first, _ := utf8.DecodeRuneInString(expression)
			last, _ := utf8.DecodeLastRuneInString(expression)
			expression = regexp.QuoteMeta(expression)
			if r.Match == pattern.Word {
				expression = formatWordBoundary(first) + expression + formatWordBoundary(last)
			}
		}
		r.Patterns[i] = flag + expression
	}
	r.Match = pattern.Regex
}

func formatWordBoundary(edge rune) string {
	if pattern.IsWordRune(edge) {
		return `\b`
	}
	return ""
}
