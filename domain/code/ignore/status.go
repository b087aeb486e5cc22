package ignore

// Status says which rules ignore a directory at or below a search root. Git's
// rules do not apply to a tracked file, but the others do.
type Status struct {
	allRules, nonGitRules *Rules
	// isIgnored and isIgnoredByNonGit also cover the ancestors below the search root.
	isIgnored, isIgnoredByNonGit bool
}

// NewStatus returns the status of the search root that has rules.
func NewStatus(rules *Rules) Status {
	nonGitRules := *rules
	nonGitRules.minKind = DotIgnore
	nonGitRules.matcher = nil // makes EnterDirectory rebuild it
	return Status{allRules: rules, nonGitRules: nonGitRules.EnterDirectory(Directory{})}
}

// EnterDirectory returns the status of a child of the directory of s.
func (s Status) EnterDirectory(directory Directory) Status {
	return Status{
		allRules:          s.allRules.EnterDirectory(directory),
		nonGitRules:       s.nonGitRules.EnterDirectory(directory),
		isIgnored:         s.isIgnored || s.allRules.IsIgnored(directory.Path, true),
		isIgnoredByNonGit: s.isIgnoredByNonGit || s.nonGitRules.IsIgnored(directory.Path, true),
	}
}

// IsIgnoredOnlyByGit reports whether a traversal skips the file at path, an entry
// of the directory of s, and would not without git's rules.
func (s Status) IsIgnoredOnlyByGit(path string) bool {
	return (s.isIgnored || s.allRules.IsIgnored(path, false)) && !s.isIgnoredByNonGit && !s.nonGitRules.IsIgnored(path, false)
}
