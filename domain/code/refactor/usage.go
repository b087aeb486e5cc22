package refactor

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/edit"
	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/reply"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
)

const (
	maxListedReferences = 40
	maxQuotedBytes      = 120
)

// Usage is the references to a symbol, as an edit sees them.
type Usage struct {
	symbol.References
	// Skipped are the unresolved candidates that the edit leaves as they are.
	Skipped []symbol.Reference

	isMember           bool
	hasOnlyShapeChecks bool
	includedCount      int
	sources            sourceCache
	// staleParameterUses name a parameter that the edit removes.
	staleParameterUses []symbol.Reference
}

// NewUsage refines references by the rules that only a change needs: a name in
// some strings is a reference or may be one, and a candidate that the language
// rules out is none.
func NewUsage(references symbol.References) *Usage {
	u := &Usage{References: references, sources: sourceCache{}}
	u.isMember = u.Target.IsMember()
	u.excludeImpossibleCandidates()
	u.Resolved = slices.Clone(u.Resolved)
	u.Mentions = nil
	filesInScope := map[*symbol.File]bool{}
	for _, r := range u.listSites() {
		filesInScope[r.File] = filesInScope[r.File] || !r.HasReceiver()
	}
	for _, mention := range references.Mentions {
		if mention.Class != outline.String || !u.Target.IsVisibleIn(mention.File) {
			u.Mentions = append(u.Mentions, mention)
			continue
		}
		s, i := u.sources.findToken(mention)
		switch {
		case s.language == symbol.Python && !u.isMember && filesInScope[mention.File] && s.namesGlobalInString(i, mention):
			u.Resolved = append(u.Resolved, mention)
		case u.isMember && s.mayNameMemberInString(i, mention):
			u.Unresolved = append(u.Unresolved, mention)
		default:
			u.Mentions = append(u.Mentions, mention)
		}
	}
	return u
}

// listSites returns the names of the declarations, and the resolved references.
func (u *Usage) listSites() []symbol.Reference {
	var sites []symbol.Reference
	for _, declaration := range u.Declarations {
		sites = append(sites, declaration.Reference)
	}
	return append(sites, u.Resolved...)
}

// ListLinkedLocations returns the other declarations that a reference is bound to
// as well, such as the same member of another type in a union. They can only
// change together with the symbol.
func ListLinkedLocations(references symbol.References) []symbol.Location {
	sources := sourceCache{}
	isKnown := map[symbol.Location]bool{}
	for _, declaration := range references.Declarations {
		isKnown[declaration.Location()] = true
	}
	for _, r := range references.Resolved {
		isKnown[r.Location()] = true
	}
	var linked []symbol.Location
	for _, r := range references.Resolved {
		if r.Binding.Kind != symbol.Workspace || len(r.Binding.Declarations) < 2 {
			continue
		}
		if s, i := sources.findToken(r); s.isShorthandProperty(i) {
			continue
		}
		for _, location := range r.Binding.Declarations {
			if !isKnown[location] {
				isKnown[location] = true
				linked = append(linked, location)
			}
		}
	}
	return linked
}

// MergeReferences returns references with those of a linked declaration.
func MergeReferences(references, linked symbol.References) symbol.References {
	isTaken := map[symbol.Location]bool{}
	isDuplicate := func(r symbol.Reference) bool {
		wasTaken := isTaken[r.Location()]
		isTaken[r.Location()] = true
		return wasTaken
	}
	references.Declarations = slices.DeleteFunc(slices.Concat(references.Declarations, linked.Declarations), func(d symbol.Declaration) bool { return isDuplicate(d.Reference) })
	references.Resolved = slices.DeleteFunc(slices.Concat(references.Resolved, linked.Resolved), isDuplicate)
	references.Unresolved = slices.DeleteFunc(slices.Concat(references.Unresolved, linked.Unresolved), isDuplicate)
	references.Indirect = slices.DeleteFunc(slices.Concat(references.Indirect, linked.Indirect), isDuplicate)
	if references.RequiredBy == "" {
		references.RequiredBy = linked.RequiredBy
	}
	return references
}

// ApplyPolicy leaves in Declarations and Resolved only what the edit changes.
// References in generated files and in deniedPaths count as unresolved, and the
// latter are never included.
func (u *Usage) ApplyPolicy(policy edit.UnresolvedPolicy, deniedPaths map[string]bool) error {
	if u.RequiredBy != "" {
		return fault.Conflict.Errorf("%s requires %s as it is. Add a new method instead, or change the text with oldString", u.RequiredBy, u.Target.Decl.Name)
	}
	unboundCount := len(u.Unresolved)
	isProtectedFile := map[*symbol.File]bool{u.Target.File: false}
	demote := func(r symbol.Reference) bool {
		if _, isKnown := isProtectedFile[r.File]; !isKnown {
			isProtectedFile[r.File] = deniedPaths[r.File.Path] || workspace.DetectOrigin(r.File.Name, r.File.Content) != workspace.HandWritten
		}
		if isProtectedFile[r.File] && policy == edit.IncludeUnresolved && !deniedPaths[r.File.Path] {
			return false
		}
		if isProtectedFile[r.File] {
			u.Unresolved = append(u.Unresolved, r)
		}
		return isProtectedFile[r.File]
	}
	u.Declarations = slices.DeleteFunc(slices.Clone(u.Declarations), func(d symbol.Declaration) bool { return demote(d.Reference) })
	u.Resolved = slices.DeleteFunc(u.Resolved, demote)
	if policy == edit.RejectUnresolved && u.hasOnlyShapeChecks && len(u.Unresolved) == unboundCount {
		policy = edit.SkipUnresolved
	}
	if policy == edit.RejectUnresolved && len(u.Unresolved) > 0 {
		remark := ""
		if len(u.Unresolved) > unboundCount {
			remark = ", counting those in generated, vendored or denied files"
		}
		return fault.Conflict.Errorf(`%s has %s%s. Send unresolved: "include" to change them, or "skip" to leave them:%s`,
			u.Target.Decl.Name, text.FormatCount(len(u.Unresolved), "unresolved candidate"), remark, QuoteReferences(u.Unresolved))
	}
	for _, r := range u.Unresolved {
		switch {
		case policy == edit.SkipUnresolved || deniedPaths[r.File.Path]:
			u.Skipped = append(u.Skipped, r)
		case r.IsSelfBound():
			u.Declarations = append(u.Declarations, symbol.NewDeclaration(r))
			u.includedCount++
		default:
			u.Resolved = append(u.Resolved, r)
			u.includedCount++
		}
	}
	u.Unresolved = nil
	return nil
}

// QuoteReferences returns a newline and "file:line:text" for each line of references.
func QuoteReferences(references []symbol.Reference) string {
	references = slices.CompactFunc(slices.Clone(references), func(a, b symbol.Reference) bool { return a.File == b.File && a.Line() == b.Line() })
	var output strings.Builder
	for _, r := range references[:min(len(references), maxListedReferences)] {
		output.WriteString("\n" + quoteLine(r.File.Name, r.Line(), r.File.Lines().Text(r.Line())))
	}
	if omittedCount := len(references) - maxListedReferences; omittedCount > 0 {
		output.WriteString("\n+" + text.FormatCount(omittedCount, "more line"))
	}
	return output.String()
}

func quoteLine(fileName string, lineNumber int, line []byte) string {
	return fmt.Sprintf("%s:%d:%s", reply.QuotePath(fileName), lineNumber, text.Clip(string(bytes.TrimSpace(line)), maxQuotedBytes))
}

// ListPaths returns the files that an edit of the symbol may change.
func (u *Usage) ListPaths() []string {
	var paths []string
	for _, r := range slices.Concat(u.listSites(), u.Unresolved) {
		paths = append(paths, r.File.Path)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
