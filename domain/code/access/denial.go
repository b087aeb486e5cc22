package access

import (
	"slices"

	"github.com/parecode/parecode/domain/code/workspace"
)

// Denial is a denied set of paths, in a form that another program can enforce.
type Denial struct {
	// Intent is the weakest intent denied: Read also denies Edit.
	Intent workspace.Intent
	// Path is absolute and literal. If Glob is empty, everything at or under Path
	// is denied; otherwise, everything at or under a match of Glob in Path.
	Path, Glob string
	// IsDataDirectory is true if Path is one of Policy.DataDirectories, and false
	// if it comes from a user's rule.
	IsDataDirectory bool
}

// ListDenials returns p's data directories and rules as denials. A denial cannot
// express a negation, so it may cover more than its rule. A bare Write rule,
// which covers only new files, is omitted.
func (p Policy) ListDenials() []Denial {
	var denials []Denial
	for _, directory := range p.DataDirectories {
		denials = append(denials, Denial{Intent: workspace.Read, Path: directory, IsDataDirectory: true})
	}
	for _, rule := range p.Rules {
		if rule.isCreateOnly {
			continue
		}
		for _, scope := range rule.scopes {
			if denial := (Denial{Intent: rule.Intent, Path: scope.directory, Glob: scope.glob}); !slices.Contains(denials, denial) {
				denials = append(denials, denial)
			}
		}
	}
	return denials
}
