package lexicalresolver

import (
	"slices"

	"github.com/parecode/parecode/domain/code/scopegraph"
	"github.com/parecode/parecode/domain/code/symbol"
)

// memberOutcome is the result of a member lookup. For a member that is not
// found, a greater value is less certain.
type memberOutcome int

const (
	memberFound memberOutcome = iota
	memberAbsent
	// memberExternal means that only a base class outside the workspace can have it.
	memberExternal
	memberUnknown
)

// lookUpMember resolves a MemberExpr.
func (w *walker) lookUpMember(member *scopegraph.Expr) []referent {
	referents := w.findMemberOfValues(w.evaluateExpr(member.Operand), member.Name, member.Meaning)
	if len(referents) > 0 && referents[0].decl != nil {
		return referents
	}
	if member.Operand.Kind != scopegraph.NameExpr && member.Operand.Kind != scopegraph.MemberExpr {
		return referents
	}
	// After a type test, the receiver may have a more specific type than declared.
	testedAs := scopegraph.FindNarrowing(member.Operand)
	if testedAs == nil {
		return referents
	}
	narrowed := w.findMemberOfValues(w.evaluateExpr(testedAs), member.Name, member.Meaning)
	switch {
	case len(narrowed) == 0:
		return nil
	case narrowed[0].decl == nil:
		return referents
	case referents != nil && scopegraph.IsBuiltinMember(member.Name):
		return nil
	}
	return narrowed
}

// findMemberOfValues returns the member name of a receiver that is one of
// receivers. It returns nil unless all that have such a member agree on it.
func (w *walker) findMemberOfValues(receivers []value, name string, meaning scopegraph.Meaning) []referent {
	var declared, external []referent
	hasExternalObject := false
	for _, unconstrained := range receivers {
		for _, receiver := range w.applyConstraint(unconstrained) {
			found, outcome := w.findMember(receiver, name, meaning)
			switch {
			case outcome == memberUnknown:
				return nil
			case outcome == memberAbsent:
			case outcome == memberExternal:
				external = append(external, found...)
				hasExternalObject = hasExternalObject || receiver.kind != builtinValue
			case declared != nil && declared[0].decl != found[0].decl && !w.areRelated(declared[0].decl, found[0].decl):
				return nil
			default:
				declared = append(declared, found...)
			}
		}
	}
	switch {
	case declared == nil:
		return external
	case external != nil && (hasExternalObject || scopegraph.IsBuiltinMember(name)):
		return nil
	}
	return declared
}

func (w *walker) findMember(receiver value, name string, meaning scopegraph.Meaning) ([]referent, memberOutcome) {
	switch receiver.kind {
	case moduleValue:
		if found := w.findExport(receiver, name, meaning); found != nil {
			return found, memberFound
		}
	case externalName:
		if name == scopegraph.WholeExport {
			return []referent{{value: receiver}}, memberExternal
		}
		return []referent{{value: newExternalName(name)}}, memberExternal
	case externalInstance:
		return []referent{{}}, memberExternal
	case builtinValue:
		return []referent{{value: value{kind: builtinMethod, name: name, receiver: &receiver}}}, memberExternal
	case functionValue:
		return nil, memberAbsent
	case instanceValue, classValue:
		found, outcome := w.findClassMember(receiver, name, map[*scopegraph.Class]bool{})
		if found != nil && isGlobalLanguage(receiver.class.Scope.Module) {
			found = slices.DeleteFunc(found, func(r referent) bool { return !r.decl.HasMeaning(meaning) })
			if len(found) == 0 {
				return nil, memberUnknown
			}
		}
		// In other languages a subclass, an extension or any code may add a member.
		isDynamic := receiver.class.Scope.Module.Language != symbol.JavaScript || receiver.class.IsLiteral
		if outcome == memberExternal && !isDynamic {
			return []referent{{}}, outcome
		}
		if outcome != memberExternal {
			return found, outcome
		}
	}
	return nil, memberUnknown
}

// findClassMember looks name up in the class of receiver, and then in its bases.
func (w *walker) findClassMember(receiver value, name string, visited map[*scopegraph.Class]bool) ([]referent, memberOutcome) {
	class := receiver.class
	if visited[class] {
		return nil, memberAbsent
	}
	visited[class] = true
	if found := w.findOwnMember(receiver, name); found != nil {
		return found, memberFound
	}
	outcome := memberAbsent
	for _, base := range w.listBases(receiver) {
		switch base.kind {
		case instanceValue:
			if receiver.kind == classValue {
				base.kind = classValue
			}
			base.isSelf = receiver.isSelf
			base.receiver = receiver.getMostDerived()
			found, baseOutcome := w.findClassMember(base, name, visited)
			if found != nil {
				return found, memberFound
			}
			outcome = max(outcome, baseOutcome)
		case externalInstance, builtinValue:
			outcome = max(outcome, memberExternal)
		default:
			outcome = memberUnknown
		}
	}
	return nil, outcome
}

func (w *walker) findOwnMember(receiver value, name string) []referent {
	module := receiver.class.Scope.Module
	var found []referent
	for _, decl := range w.listOwnMembers(receiver.class, name) {
		switch {
		case module.Language == symbol.JavaScript && decl.IsStatic != (receiver.kind == classValue):
		case decl.Kind == scopegraph.Forward:
			found = append(found, w.followForward(decl, 0)...)
		case decl.Owner.IsExports && decl.IsShorthand:
			found = append(found, w.findReferents(decl.Values[0])...)
		case decl.Owner.IsLiteral:
			expected, _ := w.findExpectedMembers(decl)
			if expected == nil {
				expected = []referent{{decl: decl, value: receiver}}
			}
			found = append(found, expected...)
		default:
			found = append(found, referent{decl: decl, value: receiver})
		}
	}
	return found
}

// listBases returns instances of the direct bases of the class of receiver.
func (w *walker) listBases(receiver value) []value {
	var bases []value
	for _, base := range receiver.class.Bases {
		bases = append(bases, substituteTypes(w.evaluateExpr(base), receiver)...)
	}
	return bases
}

// ancestry is a class with its direct and indirect bases.
type ancestry struct {
	classes []*scopegraph.Class
	// externalNames has the bases outside the workspace.
	externalNames []string
	hasUnknown    bool
}

func (w *walker) findAncestry(class *scopegraph.Class) ancestry {
	result := ancestry{classes: []*scopegraph.Class{class}}
	for i := 0; i < len(result.classes); i++ {
		for _, base := range w.listBases(value{class: result.classes[i]}) {
			switch {
			case base.kind == externalInstance || base.kind == builtinValue:
				result.externalNames = append(result.externalNames, base.name)
			case base.kind != instanceValue:
				result.hasUnknown = true
			case !slices.Contains(result.classes, base.class):
				result.classes = append(result.classes, base.class)
			}
		}
	}
	return result
}

// areRelated reports whether two members of one name override a common one.
func (w *walker) areRelated(a, b *scopegraph.Decl) bool {
	if a == nil || b == nil || a.Owner == nil || b.Owner == nil {
		return false
	}
	ancestors := w.findAncestry(a.Owner).classes
	return slices.ContainsFunc(w.findAncestry(b.Owner).classes, func(class *scopegraph.Class) bool {
		return len(class.Members[a.Name]) > 0 && slices.Contains(ancestors, class)
	})
}
