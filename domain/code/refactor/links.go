package refactor

import (
	"regexp"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/symbol"
)

// isDocLink reports whether mention is a documentation link to a member of the
// family, qualified by its type: {@link T#m}, [T.m], [`T::m`] or :meth:`T.m`.
// Documentation tools check such links, so a rename must follow them.
func (u *Usage) isDocLink(mention symbol.Reference) bool {
	if mention.Class != outline.Comment {
		return false
	}
	before := mention.File.Content[mention.File.Lines().Span(mention.Line()).Start:mention.Start]
	for _, declaration := range u.Declarations {
		owner := getOwnerName(declaration)
		if owner == "" {
			continue
		}
		link := regexp.MustCompile("(@link\\w* +|@see +|\\[[`*]?|:\\w+:`~?)([\\w.]*\\.)?" + regexp.QuoteMeta(owner) + `(\.|#|::)$`)
		if link.Match(before) {
			return true
		}
	}
	return false
}
