package access

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/workspace"
)

// Anchors are the directories that a rule's path can be relative to.
type Anchors struct {
	Home string
	// SourceDirectories are the bases of "/a". They depend on the settings file.
	SourceDirectories []string
	// WorkingDirectories are the bases of "./a" and "a".
	WorkingDirectories []string
}

// RuleList is permissions.deny or permissions.ask of one settings file.
type RuleList struct {
	Entries []string
	// Source is the path of the settings file.
	Source string
	IsAsk  bool
}

var intentByTool = map[string]workspace.Intent{
	"read": workspace.Read, "edit": workspace.Edit, "write": workspace.Edit, "multiedit": workspace.Edit, "notebookedit": workspace.Edit,
}

// ParseRules returns the rules of list that are about files. A negation such as
// Read(!a) exempts paths from the earlier relative rules of the same tool in
// list. It does not resolve symlinks; see Rule.WithRealPaths.
func ParseRules(list RuleList, anchors Anchors) []Rule {
	var rules []Rule
	exceptionsByTool := map[string][]string{}
	for _, entry := range slices.Backward(list.Entries) {
		tool, path := splitEntry(entry)
		intent, isFileTool := intentByTool[tool]
		if !isFileTool || (tool == "multiedit" && path == "") {
			continue
		}
		if negated, ok := strings.CutPrefix(path, "!"); ok {
			exceptionsByTool[tool] = append(exceptionsByTool[tool], negated)
			continue
		}
		if tool == "notebookedit" && path == "" {
			path = "*.ipynb"
		}
		directories, glob, isRelative := anchors.splitAnchor(path)
		for _, directory := range directories {
			rule := Rule{Text: entry, Source: list.Source, Intent: intent, IsAsk: list.IsAsk, isCreateOnly: tool == "write" && path == ""}
			rule.addGlob(directory, glob)
			if isRelative && path != "" {
				rule.exceptions = parseExceptions(directory, exceptionsByTool[tool])
			}
			rules = append(rules, rule)
		}
	}
	slices.Reverse(rules)
	return rules
}

// splitEntry splits "Read(a)" into "read" and "a". path is empty if entry names
// the whole tool.
func splitEntry(entry string) (tool, path string) {
	tool, path, _ = strings.Cut(strings.TrimSpace(entry), "(")
	path = strings.TrimSpace(strings.TrimSuffix(path, ")"))
	path = strings.NewReplacer(`\(`, "(", `\)`, ")").Replace(path)
	if path == "*" {
		path = ""
	}
	return strings.ToLower(strings.TrimSpace(tool)), filepath.ToSlash(path)
}

// escapeBraces makes the braces of glob literal, as they are for the client.
var escapeBraces = strings.NewReplacer(`\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`).Replace

// parseExceptions parses the paths of negated rules, without their "!".
func parseExceptions(directory string, paths []string) []exception {
	var exceptions []exception
	for _, path := range paths {
		glob, isDirectoryOnly := strings.CutSuffix(path, "/")
		if !strings.Contains(glob, "/") {
			glob = "**/" + glob
		}
		// The client may read "a/**" as "a" or as its contents. Exempting neither
		// is the stricter choice.
		if !strings.HasSuffix(glob, "/**") {
			glob = escapeBraces(strings.TrimPrefix(glob, "/"))
			exceptions = append(exceptions, exception{strings.ToLower(directory), strings.ToLower(glob), isDirectoryOnly})
		}
	}
	return exceptions
}

// splitAnchor returns the directories that path is relative to, and its glob
// relative to them. isRelative is true if they are the working directories.
func (a Anchors) splitAnchor(path string) (directories []string, glob string, isRelative bool) {
	path = strings.TrimPrefix(path, "./")
	trimmed := strings.TrimSuffix(strings.TrimSuffix(path, "/**"), "/")
	switch {
	case strings.HasPrefix(path, "//"):
		roots, glob := splitFilesystemRoot(strings.TrimLeft(trimmed, "/"), a.WorkingDirectories)
		return roots, glob, false
	case path == "~" || strings.HasPrefix(path, "~/"):
		return []string{a.Home}, trimmed[1:], false
	case strings.HasPrefix(path, "/"):
		return a.SourceDirectories, trimmed, false
	case path == "" || trimmed == "." || trimmed == ".." || strings.Contains(trimmed, "/"):
		return a.WorkingDirectories, trimmed, true
	default:
		return a.WorkingDirectories, "**/" + trimmed, true
	}
}

// splitFilesystemRoot splits off "/". On Windows it splits off the drive that
// c/a names, and a path without a drive applies to the drives of directories.
func splitFilesystemRoot(path string, directories []string) (roots []string, rest string) {
	if drive, rest, _ := strings.Cut(path, "/"); filepath.Separator != '/' && len(drive) == 1 && drive != "*" {
		return []string{drive + `:\`}, rest
	}
	for _, directory := range directories {
		roots = append(roots, filepath.VolumeName(directory)+string(filepath.Separator))
	}
	slices.Sort(roots)
	return slices.Compact(roots), path
}

// addGlob adds the scopes that glob denotes in directory. Brackets and braces
// may be literal, as in app/[id], or glob syntax. It adds both readings.
func (r *Rule) addGlob(directory, glob string) {
	for _, wildcards := range []string{"*?", `*?[{\`} {
		fixed, rest := splitGlob(glob, wildcards)
		for _, variant := range []string{rest, escapeBraces(rest), escapeBrackets(rest)} {
			r.addScope(filepath.Join(directory, fixed), variant)
		}
	}
}

var escapeBrackets = strings.NewReplacer(`\[`, `\[`, `\]`, `\]`, "[", `\[`, "]", `\]`).Replace

// splitGlob splits glob before its first segment that contains a byte of
// wildcards.
func splitGlob(glob, wildcards string) (fixed, rest string) {
	at := strings.IndexAny(glob, wildcards)
	if at < 0 {
		return glob, ""
	}
	at = strings.LastIndexByte(glob[:at], '/') + 1
	return glob[:at], glob[at:]
}

func (r *Rule) addScope(directory, glob string) {
	r.appendScope(directory, glob)
	// A name denied at any depth may be a symlink directly in directory. Give it a
	// literal scope, so that WithRealPaths also denies its target.
	if name, ok := strings.CutPrefix(glob, "**/"); ok && !strings.ContainsAny(name, `*?\`) {
		r.appendScope(filepath.Join(directory, name), "")
	}
}
