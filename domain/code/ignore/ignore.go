// Package ignore decides which files a search skips, from the contents of
// .gitignore and related files. The caller reads those files.
package ignore

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/git-pkgs/gitignore"

	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/text"
)

// AlwaysIgnored lists the directories that a search enters only if it starts
// inside them: version control metadata, and the worktrees that Claude Code creates.
var AlwaysIgnored = []string{".git", ".hg", ".svn", ".bzr", ".jj", ".sl", ".pijul", "_darcs", ".claude/worktrees"}

// Kind is a type of ignore file.
type Kind int

// The kinds, in increasing precedence. A higher kind overrides a lower one
// even from an ancestor directory.
const (
	Global Kind = iota
	GitExclude
	GitIgnore
	DotIgnore
	RgIgnore
)

// FileNames maps each kind that any directory may contain to its file name.
var FileNames = map[Kind]string{GitIgnore: ".gitignore", DotIgnore: ".ignore", RgIgnore: ".rgignore"}

// IsControlName reports whether an entry called name can affect the rules of its directory.
func IsControlName(name string) bool {
	return name == ".git" || name == FileNames[GitIgnore] || name == FileNames[DotIgnore] || name == FileNames[RgIgnore]
}

// File is an ignore file.
type File struct {
	Kind Kind
	// Content is undecoded.
	Content []byte
}

// Directory is a directory with the ignore files that are relative to it.
type Directory struct {
	// Path is absolute.
	Path      string
	IsGitRoot bool
	Files     []File
}

// SearchRoot is the input to NewRules.
type SearchRoot struct {
	Directory Directory
	// Ancestors are the directories above Directory, nearest first.
	Ancestors []Directory
	// IsExplicit reports that the request named Directory, rather than the
	// whole workspace.
	IsExplicit bool
	// GlobalPath is the path of the user's global ignore file. GlobalContent is
	// nil if that file cannot be read.
	GlobalPath    string
	GlobalContent []byte
}

// Rules are the ignore rules that apply in one directory. They are immutable
// and safe for concurrent use.
type Rules struct {
	// InRepository reports that the search root is in a git repository.
	InRepository bool
	// InheritsAncestors reports that the rules of the root's ancestors apply.
	InheritsAncestors bool
	// OverridesRootFiles reports that the root's own ignore files do not apply.
	OverridesRootFiles bool
	// GlobalPath is the path of the user's global ignore file, if it applies.
	GlobalPath string
	// LoadedFiles are the ignore files from which the rules were derived,
	// including those that a nested repository has since superseded.
	LoadedFiles []File

	// minKind is the lowest kind of file that applies.
	minKind     Kind
	sources     []patternSource
	matcher     *gitignore.Matcher
	fingerprint Fingerprint
}

// patternSource is the normalized patterns of one file, relative to directory.
type patternSource struct {
	kind      Kind
	directory string
	patterns  []byte
}

// NewRules returns the rules for root.Directory. Rules that would ignore its
// entire contents are dropped, since the caller asked to search it.
func NewRules(root SearchRoot) *Rules {
	directory := root.Directory
	isGitRoot := func(d Directory) bool { return d.IsGitRoot }
	empty := Rules{InRepository: directory.IsGitRoot || slices.ContainsFunc(root.Ancestors, isGitRoot)}

	rules := new(empty)
	rules.InheritsAncestors = true
	if root.GlobalContent != nil {
		rules.GlobalPath = root.GlobalPath
		rules = rules.EnterDirectory(Directory{Path: directory.Path, Files: []File{{Kind: Global, Content: root.GlobalContent}}})
	}
	for _, ancestor := range slices.Backward(root.Ancestors) {
		rules = rules.EnterDirectory(ancestor)
	}
	if !directory.IsGitRoot && rules.ignoresAllEntries(directory.Path) {
		rules = &empty
	}
	rules = rules.EnterDirectory(directory)
	// Some directories, such as Python virtual environments, ignore their own contents.
	if root.IsExplicit && !directory.IsGitRoot && rules.ignoresAllEntries(directory.Path) {
		empty.OverridesRootFiles = true
		return &empty
	}
	return rules
}

// ignoresAllEntries is false for an allow list such as "*", "!*/", "!*.go",
// which ignores an arbitrary file but not an arbitrary directory.
func (r *Rules) ignoresAllEntries(directory string) bool {
	arbitraryPath := filepath.Join(directory, "\x01")
	return r.IsIgnored(arbitraryPath, false) && r.IsIgnored(arbitraryPath, true)
}

// EnterDirectory returns the rules for a child of the directory of r.
func (r *Rules) EnterDirectory(directory Directory) *Rules {
	if r.matcher != nil && !directory.IsGitRoot && len(directory.Files) == 0 {
		return r
	}
	child := *r
	child.fingerprint = r.fingerprint.EnterDirectory(directory)
	child.sources = slices.Clone(r.sources)
	child.LoadedFiles = slices.Clone(r.LoadedFiles)
	if directory.IsGitRoot {
		// Git's rules do not cross a repository boundary.
		child.sources = slices.DeleteFunc(child.sources, func(s patternSource) bool { return s.kind == GitExclude || s.kind == GitIgnore })
	}
	for _, file := range directory.Files {
		child.addFile(directory.Path, file)
	}
	child.sources = slices.DeleteFunc(child.sources, func(s patternSource) bool { return s.kind < r.minKind })
	slices.SortStableFunc(child.sources, func(a, b patternSource) int { return cmp.Compare(a.kind, b.kind) })
	child.matcher = gitignore.New("")
	for _, source := range child.sources {
		child.matcher.AddPatterns(source.patterns, toMatcherPath(source.directory))
	}
	return &child
}

func (r *Rules) addFile(directory string, file File) {
	body, _ := text.Decode(file.Content)
	r.LoadedFiles = append(r.LoadedFiles, file)
	r.sources = append(r.sources, patternSource{file.Kind, directory, normalizePatterns(body)})
}

// normalizePatterns rewrites two extensions into plain gitignore syntax: it
// expands braces, and trims trailing whitespace of any kind.
func normalizePatterns(body []byte) (patterns []byte) {
	for line := range strings.Lines(string(body)) {
		line = strings.TrimRight(line, "\r\n")
		if !strings.HasSuffix(line, `\ `) {
			line = strings.TrimRightFunc(line, unicode.IsSpace)
		}
		for _, glob := range workspace.ExpandBraces(line) {
			patterns = append(patterns, glob+"\n"...)
		}
	}
	return patterns
}

// IsIgnored reports whether a search skips path, an entry of the directory of r.
func (r *Rules) IsIgnored(path string, isDirectory bool) bool {
	path = toMatcherPath(path)
	for _, name := range AlwaysIgnored {
		if parent, ok := strings.CutSuffix(path, name); ok && (parent == "" || strings.HasSuffix(parent, "/")) {
			return true
		}
	}
	return len(r.sources) > 0 && r.matcher != nil && r.matcher.MatchPath(path, isDirectory)
}

// toMatcherPath makes path relative to the filesystem root, with forward slashes.
func toMatcherPath(path string) string { return strings.Trim(filepath.ToSlash(path), "/") }

// ListGitConfigPaths returns the paths of git's global configuration files, in
// decreasing precedence. configHome is the XDG configuration directory.
func ListGitConfigPaths(home, configHome string) []string {
	return []string{filepath.Join(home, ".gitconfig"), filepath.Join(configHome, "git", "config")}
}

// ResolveGlobalPath returns the path of git's global ignore file: the first
// core.excludesFile in gitConfigs, or git's default. gitConfigs are the contents
// of the files from ListGitConfigPaths.
func ResolveGlobalPath(home, configHome string, gitConfigs [][]byte) string {
	setting := regexp.MustCompile(`(?im)^\s*excludesfile\s*=\s*"?([^"#;\r\n]*[^"#;\s])`)
	for _, config := range gitConfigs {
		if match := setting.FindSubmatch(config); match != nil {
			if homeRelativePath, ok := strings.CutPrefix(string(match[1]), "~"); ok {
				return filepath.Join(home, homeRelativePath)
			}
			return string(match[1])
		}
	}
	return filepath.Join(configHome, "git", "ignore")
}
