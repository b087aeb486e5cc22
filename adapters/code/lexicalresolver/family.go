package lexicalresolver

import (
	"cmp"
	"context"
	"slices"

	"github.com/parecode/parecode/domain/code/scopegraph"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/ports/code/codeport"
)

// FindFamily implements codeport.SymbolResolver.
func (r *Resolver) FindFamily(ctx context.Context, sources codeport.Sources, declaration symbol.Occurrence, namesakes []symbol.Occurrence) (symbol.Family, error) {
	if symbol.DetectLanguage(declaration.Path) == symbol.Go {
		return symbol.Family{}, ctx.Err()
	}
	w := r.newWalker(ctx, sources)
	var candidates []*scopegraph.Decl
	for _, namesake := range namesakes {
		if decl := w.findDecl(namesake.Location); decl != nil {
			candidates = append(candidates, decl)
		}
	}
	target := w.findDecl(declaration.Location)
	var family symbol.Family
	switch {
	case target == nil:
		// The analysis missed the declaration, so no other answer rules it out.
		family.PossibleMembers = append(listLocations(candidates), externalLocation, keywordLocation)
		return family, ctx.Err()
	case target.Owner != nil:
		family = w.findMemberFamily(target, candidates)
	default:
		family = findTopLevelFamily(target, candidates)
	}
	if target.Kind == scopegraph.Parameter || target.IsRecordField() {
		family.PossibleMembers = append(family.PossibleMembers, keywordLocation)
	}
	// An import of a file that the listing ignores looks like one of a dependency.
	if target.IsGlobal() || !w.locator.hasFile(declaration.Path) {
		family.PossibleMembers = append(family.PossibleMembers, externalLocation)
	}
	return family, ctx.Err()
}

func (w *walker) findDecl(location symbol.Location) *scopegraph.Decl {
	use := w.findUse(location)
	if use == nil {
		return nil
	}
	return use.Decl
}

func listLocations(decls []*scopegraph.Decl) []symbol.Location {
	var locations []symbol.Location
	for _, decl := range decls {
		locations = append(locations, decl.Location())
	}
	return locations
}

// findMemberFamily returns the members that inheritance connects to target.
func (w *walker) findMemberFamily(target *scopegraph.Decl, candidates []*scopegraph.Decl) symbol.Family {
	candidates = slices.DeleteFunc(candidates, func(decl *scopegraph.Decl) bool {
		isStaticMismatch := target.Scope.Module.Language == symbol.JavaScript && decl.IsStatic != target.IsStatic
		isKindMismatch := isGlobalLanguage(target.Scope.Module) && !decl.HasMeaning(target.Meaning)
		return decl.Owner == nil || isKindMismatch || decl.Name != target.Name || isStaticMismatch
	})
	members := []*scopegraph.Decl{target}
	if !target.IsConstructor() {
		members, candidates = w.partitionByInheritance(target, candidates)
	}
	family := symbol.Family{Members: listLocations(members), RequiredBy: w.findRequirement(members)}
	family.MayOverrideExternal = target.Scope.Module.Language == symbol.JavaScript && len(w.findAncestry(target.Owner).externalNames) > 0
	for _, candidate := range candidates {
		isPossible := slices.ContainsFunc(members, func(member *scopegraph.Decl) bool {
			return w.mayImplement(candidate, member) || w.mayImplement(member, candidate)
		})
		if isPossible {
			family.PossibleMembers = append(family.PossibleMembers, candidate.Location())
		}
	}
	return family
}

// partitionByInheritance returns target with the candidates that inheritance
// connects to it, and the other candidates.
func (w *walker) partitionByInheritance(target *scopegraph.Decl, candidates []*scopegraph.Decl) (members, others []*scopegraph.Decl) {
	// Each group has classes whose members of this name are one symbol.
	groups := map[*scopegraph.Decl][]*scopegraph.Class{}
	for _, candidate := range candidates {
		groups[candidate] = w.listDeclaringClasses(candidate)
	}
	members = []*scopegraph.Decl{target}
	connected := w.listDeclaringClasses(target)
	isConnected := func(class *scopegraph.Class) bool { return slices.Contains(connected, class) }
	searched := map[*scopegraph.Class]bool{}
	for previousCount := 0; previousCount < len(connected); {
		previousCount = len(connected)
		if slices.ContainsFunc(candidates, func(decl *scopegraph.Decl) bool { return !decl.Owner.IsLiteral }) {
			// A class with several bases joins their members: a mixin's overrides its sibling's.
			for _, subclass := range w.findSubclasses(connected, searched) {
				if len(subclass.Bases) > 1 && subclass.Extended == nil {
					connected = append(connected, w.listDeclaringAncestors(subclass, target.Name)...)
				}
			}
		}
		candidates = slices.DeleteFunc(candidates, func(candidate *scopegraph.Decl) bool {
			isMember := slices.ContainsFunc(groups[candidate], isConnected)
			if isMember {
				members = append(members, candidate)
				connected = append(connected, groups[candidate]...)
			}
			return isMember
		})
	}
	return members, candidates
}

// findSubclasses returns the direct and indirect subclasses of bases. It skips
// the classes in searched, and adds those that it searches for.
func (w *walker) findSubclasses(bases []*scopegraph.Class, searched map[*scopegraph.Class]bool) []*scopegraph.Class {
	var subclasses []*scopegraph.Class
	for pending := bases; ; {
		var names []string
		for _, class := range pending {
			if !searched[class] && class.Name != "" {
				names = append(names, class.Name)
			}
			searched[class] = true
		}
		if len(names) == 0 {
			return subclasses
		}
		pending = nil
		for _, module := range w.findModules(bases[0].Scope.Module.Language, names) {
			for _, class := range module.ListClasses() {
				isDerived := slices.ContainsFunc(w.findAncestry(class).classes[1:], func(base *scopegraph.Class) bool { return searched[base] })
				if isDerived && !slices.Contains(subclasses, class) {
					subclasses = append(subclasses, class)
					pending = append(pending, class)
				}
			}
		}
	}
}

// listDeclaringClasses returns the owner of member, and the types with a member
// of that name that it overrides or implements.
func (w *walker) listDeclaringClasses(member *scopegraph.Decl) []*scopegraph.Class {
	owners := []*scopegraph.Class{member.Owner}
	if member.Owner.IsLiteral {
		expected, _ := w.findExpectedMembers(member)
		for _, r := range expected {
			if r.decl != nil && r.decl.Owner != nil {
				owners = append(owners, r.decl.Owner)
			}
		}
	}
	var classes []*scopegraph.Class
	for _, owner := range owners {
		classes = append(classes, w.listDeclaringAncestors(owner, member.Name)...)
	}
	return classes
}

// listDeclaringAncestors returns those of owner and its bases that have a member name.
func (w *walker) listDeclaringAncestors(owner *scopegraph.Class, name string) []*scopegraph.Class {
	return slices.DeleteFunc(w.findAncestry(owner).classes, func(class *scopegraph.Class) bool {
		// Rust's impl blocks of different traits share a type, but not a method.
		isExtended := owner.Extended != nil && class != owner && len(class.Members[name]) == 0
		return isExtended || len(w.listOwnMembers(class, name)) == 0
	})
}

// mayImplement reports whether member may override or implement base in a way
// that the walker cannot see.
func (w *walker) mayImplement(member, base *scopegraph.Decl) bool {
	if member.IsConstructor() {
		return false
	}
	if base.Owner.IsLiteral { // Both may implement one external type.
		return member.Owner.IsLiteral && !w.hasKnownContext(member) && !w.hasKnownContext(base)
	}
	if member.Owner.IsLiteral {
		return !w.hasKnownContext(member) || w.satisfiesStructure(member.Owner, base.Owner)
	}
	if member.Owner.Extended != nil { // Only an unresolved trait can be the owner of base.
		isNamed := func(trait *scopegraph.Expr) bool { return trait.Operand.Name == base.Owner.Name }
		return slices.ContainsFunc(member.Owner.Bases, isNamed)
	}
	if w.findAncestry(member.Owner).hasUnknown {
		return true
	}
	return !member.Owner.IsStructural && w.satisfiesStructure(member.Owner, base.Owner)
}

func (w *walker) hasKnownContext(key *scopegraph.Decl) bool {
	_, isCertain := w.findExpectedMembers(key)
	return isCertain
}

// satisfiesStructure reports whether class has every member that a structural type requires.
func (w *walker) satisfiesStructure(class, required *scopegraph.Class) bool {
	if !required.IsStructural {
		return false
	}
	for name, decls := range required.Members {
		_, outcome := w.findClassMember(value{kind: instanceValue, class: class}, name, map[*scopegraph.Class]bool{})
		if outcome == memberAbsent && !decls[0].IsOptional {
			return false
		}
	}
	return true
}

// findRequirement returns the convention or the external base class that fixes
// the name of members, or "".
func (w *walker) findRequirement(members []*scopegraph.Decl) string {
	for _, member := range members {
		if convention := scopegraph.FindConvention(member); convention != "" {
			return convention
		}
		externalBases := w.findAncestry(member.Owner).externalNames
		overridesExternal := member.IsOverride && !slices.ContainsFunc(w.listDeclaringClasses(member), func(class *scopegraph.Class) bool { return class != member.Owner })
		for _, base := range externalBases {
			if overridesExternal || scopegraph.IsHookOf(base, member.Name) {
				return base
			}
		}
		for _, base := range member.Owner.Bases {
			if overridesExternal && base.Operand != nil && base != member.Owner.Extended {
				return cmp.Or(base.Operand.Name, "a base class")
			}
		}
	}
	return ""
}
