package symbol

import (
	"slices"

	"github.com/parecode/parecode/domain/code/outline"
)

// Classifier sorts the appearances of a name by whether they refer to one symbol.
type Classifier struct {
	references References
	members    map[Location]bool
	possible   map[Location]bool
	interfaces map[Location]string

	mayOverrideExternal bool
}

// NewClassifier starts with the family of target. sameNameDeclarations are all
// declarations of its name, with their bindings.
func NewClassifier(target Declaration, family Family, sameNameDeclarations []Declaration) *Classifier {
	c := &Classifier{
		references: References{Target: target, RequiredBy: family.RequiredBy},
		members:    map[Location]bool{target.Location(): true},
		possible:   map[Location]bool{},
		interfaces: family.ExternalInterfaces,
	}
	c.mayOverrideExternal = family.MayOverrideExternal || family.RequiredBy != "" || target.Binding.Kind == External
	// An external identity is shared with unrelated code.
	if target.Binding.Kind == External {
		target.Binding.Declarations = nil
	}
	for _, location := range slices.Concat(family.Members, target.Binding.Declarations) {
		c.members[location] = true
	}
	for _, location := range family.PossibleMembers {
		c.possible[location] = true
	}
	for _, other := range sameNameDeclarations {
		// Overloads and conditional definitions share a selector, so they are one symbol.
		if other.File == target.File && other.Decl.Name == target.Decl.Name && other.Binding.Kind != Local {
			c.members[other.Location()] = true
		}
	}
	return c
}

// IsMember reports whether location is a declaration in the family.
func (c *Classifier) IsMember(location Location) bool { return c.members[location] }

// AddWords classifies the appearances of the symbol's own name.
func (c *Classifier) AddWords(words []Reference) {
	r := &c.references
	for _, word := range words {
		isText := word.Class == outline.Comment || word.Class == outline.String
		switch {
		case c.members[word.Location()]:
			r.Declarations = append(r.Declarations, NewDeclaration(word))
		case isText || DetectLanguage(word.File.Name) != DetectLanguage(r.Target.File.Name):
			r.Mentions = append(r.Mentions, word)
		case !r.Target.IsVisibleIn(word.File):
			r.OtherSymbolCount++
		case c.isBoundToFamily(word):
			r.Resolved = append(r.Resolved, word)
		case c.findInterface(word) != "":
			r.Indirect = append(r.Indirect, word)
			r.Interfaces = append(r.Interfaces, c.findInterface(word))
		case c.mayReferToFamily(word):
			r.Unresolved = append(r.Unresolved, word)
		default:
			r.OtherSymbolCount++
		}
	}
}

// AddAliasWords classifies the appearances of an alias, and returns those that
// refer to the symbol.
func (c *Classifier) AddAliasWords(words []Reference) []Reference {
	var resolved []Reference
	for _, word := range words {
		if c.isBoundToFamily(word) {
			resolved = append(resolved, word)
		} else if (word.Class == outline.Code || word.Class == outline.Template) && word.Binding.Kind == Unresolved && c.references.Target.IsVisibleIn(word.File) {
			c.references.Unresolved = append(c.references.Unresolved, word)
		}
	}
	c.references.Resolved = append(c.references.Resolved, resolved...)
	return resolved
}

func (c *Classifier) isBoundToFamily(word Reference) bool {
	return slices.ContainsFunc(word.Binding.Declarations, c.IsMember)
}

// findInterface returns the external interface of the family to which word is bound, or "".
func (c *Classifier) findInterface(word Reference) string {
	for _, location := range word.Binding.Declarations {
		if name := c.interfaces[location]; name != "" {
			return name
		}
	}
	return ""
}

func (c *Classifier) mayReferToFamily(word Reference) bool {
	target := c.references.Target
	if target.Binding.Kind == Local && word.File != target.File {
		return false
	}
	// A member of a dependency may be the one that the target overrides or implements.
	if c.mayOverrideExternal && word.Binding.Kind == External && word.HasReceiver() && DetectLanguage(word.File.Name) != Go {
		return true
	}
	isUnknownLocal := word.Binding.Kind == Local && len(word.Binding.Declarations) == 0
	if word.Binding.Kind == Unresolved {
		return true
	}
	if isUnknownLocal && target.Binding.Kind == Local {
		return true
	}
	return slices.ContainsFunc(word.Binding.Declarations, func(location Location) bool { return c.possible[location] })
}

// GetReferences returns what has been classified so far.
func (c *Classifier) GetReferences() References {
	r := c.references
	slices.SortFunc(r.Declarations, func(a, b Declaration) int { return compareReferences(a.Reference, b.Reference) })
	r.Resolved = sortDistinct(r.Resolved)
	r.Indirect = sortDistinct(r.Indirect)
	r.Interfaces = slices.Compact(slices.Sorted(slices.Values(r.Interfaces)))
	r.Unresolved = sortDistinct(r.Unresolved)
	r.Mentions = sortDistinct(r.Mentions)
	return r
}

func sortDistinct(references []Reference) []Reference {
	sorted := slices.SortedFunc(slices.Values(references), compareReferences)
	return slices.CompactFunc(sorted, func(a, b Reference) bool { return a.Location() == b.Location() })
}
