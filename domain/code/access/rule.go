package access

import (
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/parecode/parecode/domain/code/workspace"
)

// Rule is one of Claude Code's deny or ask rules for files, bound to one of the
// directories that its path is relative to.
type Rule struct {
	// Text is the rule as written. Source is the settings file that contains it.
	Text, Source string
	// Intent is the weakest intent denied: Read also denies Edit.
	Intent workspace.Intent
	// IsAsk is true for a rule of permissions.ask.
	IsAsk bool
	// isCreateOnly limits the rule to paths that do not exist.
	isCreateOnly bool
	// lowerCaseScopes is scopes in lower case, for matching: like the client's,
	// the rules ignore letter case.
	lowerCaseScopes, scopes []ruleScope
	// exceptions are the negations that follow the rule in its list.
	exceptions []exception
}

// ruleScope is every path at or under a match of glob in directory, or all of
// directory if glob is empty.
type ruleScope struct{ directory, glob string }

// exception is a negated rule, in lower case. It exempts the matches of glob in
// directory, but not their descendants.
type exception struct {
	directory, glob string
	isDirectoryOnly bool
}

// ListScopePaths returns the literal, absolute paths that r applies to.
func (r Rule) ListScopePaths() []string {
	paths := make([]string, len(r.scopes))
	for i, scope := range r.scopes {
		paths[i] = scope.directory
	}
	return paths
}

// WithRealPaths returns a copy of r that also applies to the targets of
// symlinks. realPaths[i] is ListScopePaths()[i] with its symlinks resolved.
func (r Rule) WithRealPaths(realPaths []string) Rule {
	extended := r
	extended.scopes = nil
	extended.lowerCaseScopes = nil
	for i, scope := range r.scopes {
		for _, path := range slices.Compact([]string{scope.directory, realPaths[i]}) {
			extended.appendScope(path, scope.glob)
		}
	}
	return extended
}

func (r *Rule) appendScope(directory, glob string) {
	if scope := (ruleScope{directory, glob}); !slices.Contains(r.scopes, scope) {
		r.scopes = append(r.scopes, scope)
		r.lowerCaseScopes = append(r.lowerCaseScopes, ruleScope{strings.ToLower(directory), strings.ToLower(glob)})
	}
}

// matchesPath reports whether r applies to path, which must be in lower case.
// As in a .gitignore file, no exception applies under a matched directory.
func (r Rule) matchesPath(path string) bool {
	for _, scope := range r.lowerCaseScopes {
		name, ok := workspace.MakeRelative(scope.directory, path)
		switch {
		case !ok:
		case scope.glob == "":
			if !r.isExempt(scope.directory, name != ".") {
				return true
			}
		case name != ".":
			for prefix := range iteratePrefixes(name) {
				if doublestar.MatchUnvalidated(scope.glob, prefix) && !r.isExempt(filepath.Join(scope.directory, prefix), prefix != name) {
					return true
				}
			}
		}
	}
	return false
}

func (r Rule) isExempt(path string, isDirectory bool) bool {
	return slices.ContainsFunc(r.exceptions, func(e exception) bool {
		name, ok := workspace.MakeRelative(e.directory, path)
		return ok && name != "." && (isDirectory || !e.isDirectoryOnly) && doublestar.MatchUnvalidated(e.glob, name)
	})
}

// iteratePrefixes yields "a", "a/b" and "a/b/c" for the name "a/b/c".
func iteratePrefixes(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := range len(name) {
			if name[i] == '/' && !yield(name[:i]) {
				return
			}
		}
		yield(name)
	}
}
