package lexicalresolver

import (
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/imports"
	"github.com/parecode/parecode/domain/code/scopegraph"
	"github.com/parecode/parecode/domain/code/symbol"
)

// referent is what a name refers to: a declaration or, without one, a value such
// as a module. An empty list of referents means unresolved.
type referent struct {
	decl *scopegraph.Decl
	// value is the receiver if decl is a member.
	value value
}

// findReferents returns what the name in expr refers to, after following imports.
func (w *walker) findReferents(expr *scopegraph.Expr) []referent {
	referents, isKnown := w.referents[expr]
	if isKnown || w.depth >= maxDepth {
		return referents
	}
	w.referents[expr] = nil // A cycle is unresolved.
	w.depth++
	switch expr.Kind {
	case scopegraph.NameExpr:
		referents = w.lookUpName(expr)
	case scopegraph.MemberExpr:
		referents = w.lookUpMember(expr)
	case scopegraph.DeclExpr:
		referents = []referent{{decl: expr.Decl}}
	case scopegraph.ModuleExpr:
		if module := w.locator.locateModule(expr.Scope.Module, expr.Name); module.kind != unknownValue {
			referents = []referent{{value: module}}
		}
	case scopegraph.ExternalExpr:
		referents = []referent{{}}
	}
	w.depth--
	w.referents[expr] = referents
	return referents
}

func (w *walker) lookUpName(name *scopegraph.Expr) []referent {
	module := name.Scope.Module
	if isGlobalLanguage(module) {
		return w.lookUpGlobalName(name)
	}
	if decls := scopegraph.LookupName(name); len(decls) > 0 {
		return w.followForwards(decls, name.Meaning)
	}
	isBuiltin := scopegraph.IsBuiltinName(module.Language, name.Name)
	if module.Language == symbol.Python {
		referents, isCertain := w.searchWildcards(module, name.Name, 0, map[*scopegraph.Module]bool{})
		if referents != nil || !isCertain {
			return referents
		}
	}
	if isBuiltin {
		return []referent{{value: newExternalName(name.Name)}}
	}
	return nil
}

// followForwards replaces each import among decls by its target. It returns nil
// if one is unresolved.
func (w *walker) followForwards(decls []*scopegraph.Decl, meaning scopegraph.Meaning) []referent {
	var referents []referent
	for _, decl := range decls {
		targets := w.followForward(decl, meaning)
		if targets == nil {
			return nil
		}
		referents = append(referents, targets...)
	}
	return referents
}

func (w *walker) followForward(decl *scopegraph.Decl, meaning scopegraph.Meaning) []referent {
	if decl.Kind != scopegraph.Forward || !decl.Values[0].IsReference() {
		return []referent{{decl: decl}}
	}
	targets := w.findReferents(decl.Values[0])
	matching := slices.DeleteFunc(slices.Clone(targets), func(r referent) bool { return r.decl != nil && !r.decl.HasMeaning(meaning) })
	if len(matching) == 0 {
		return targets
	}
	return matching
}

// findExport returns what the module value exports as name.
func (w *walker) findExport(module value, name string, meaning scopegraph.Meaning) []referent {
	var referents []referent
	analysis := w.loadModule(module.name)
	if analysis != nil {
		referents, _ = w.searchExports(analysis, name, meaning, map[*scopegraph.Module]bool{})
	}
	switch {
	case referents != nil:
		return referents
	case analysis == nil || analysis.Language == symbol.Python:
		if submodule := w.locator.locateSubmodule(module.name, name); submodule.kind == moduleValue {
			return []referent{{value: submodule}}
		}
		return nil
	case analysis.Exports[name] != nil:
		return nil
	}
	whole := w.followForwards(analysis.Exports[scopegraph.WholeExport], 0)
	if name == scopegraph.WholeExport || name == imports.Default {
		if whole == nil {
			return []referent{{value: module}}
		}
		return whole
	}
	return w.findMemberOfValues(w.evaluateReferents(whole), name, meaning)
}

// searchExports reports isCertain false if name may come from a module that
// cannot be read.
func (w *walker) searchExports(module *scopegraph.Module, name string, meaning scopegraph.Meaning, visited map[*scopegraph.Module]bool) (referents []referent, isCertain bool) {
	if decls := scopegraph.FilterByMeaning(module.Exports[name], meaning); len(decls) > 0 {
		referents = w.followForwards(decls, meaning)
		return referents, referents != nil
	}
	if module.Language == symbol.JavaScript && (name == imports.Default || name == scopegraph.WholeExport) {
		return nil, true
	}
	return w.searchWildcards(module, name, meaning, visited)
}

func (w *walker) searchWildcards(module *scopegraph.Module, name string, meaning scopegraph.Meaning, visited map[*scopegraph.Module]bool) (referents []referent, isCertain bool) {
	if visited[module] {
		return nil, true
	}
	visited[module] = true
	isCertain = true
	for _, wildcard := range slices.Backward(module.Wildcards) {
		target := w.locator.locateModule(module, wildcard.Name)
		if target.kind != moduleValue || w.loadModule(target.name) == nil {
			isCertain = isCertain && target.kind == externalName
			continue
		}
		found, isFoundCertain := w.searchExports(w.loadModule(target.name), name, meaning, visited)
		if found != nil {
			return found, true
		}
		isCertain = isCertain && isFoundCertain
	}
	return nil, isCertain
}

// findKeyReferents returns what the key of an object literal refers to: the
// member of the expected type if there is one, and otherwise itself.
func (w *walker) findKeyReferents(key *scopegraph.Decl) []referent {
	referents, _ := w.findExpectedMembers(key)
	if referents == nil || key.Kind == scopegraph.Callable {
		referents = append([]referent{{decl: key}}, referents...)
	}
	if !key.IsShorthand {
		return referents
	}
	variables := w.findReferents(key.Values[0])
	if variables == nil || key.Owner.IsExports {
		return variables
	}
	return slices.Concat(variables, referents)
}

// findExpectedMembers returns the members that key implements. isCertain is
// false if the expected type of its object literal is unknown.
func (w *walker) findExpectedMembers(key *scopegraph.Decl) (members []referent, isCertain bool) {
	isCertain = true
	for _, expected := range w.evaluateExpr(key.Owner.Context) {
		if expected.class == key.Owner {
			continue
		}
		if expected.kind == typeParameterValue || expected.kind == unknownValue {
			isCertain = false
		}
		for _, bound := range w.applyConstraint(expected) {
			if bound.kind != instanceValue {
				continue
			}
			found, outcome := w.findClassMember(bound, key.Name, map[*scopegraph.Class]bool{})
			isCertain = isCertain && outcome != memberUnknown
			if found != nil && members != nil && found[0].decl != members[0].decl {
				return nil, false
			}
			if found != nil {
				members = found
			}
		}
	}
	return members, isCertain || members != nil
}

// findKeywordReferents returns the parameter or field that a keyword argument
// names, or nil if it cannot tell.
func (w *walker) findKeywordReferents(keyword *scopegraph.Expr) []referent {
	var referents []referent
	for _, callee := range w.evaluateExpr(keyword.Operand) {
		if callee.kind == classValue {
			instance := value{kind: instanceValue, class: callee.class}
			field, _ := w.findClassMember(instance, keyword.Name, map[*scopegraph.Class]bool{})
			constructor, _ := w.findClassMember(instance, "__init__", map[*scopegraph.Class]bool{})
			if field != nil && field[0].decl.IsRecordField() && (constructor == nil || !slices.Contains(w.findAncestry(constructor[0].decl.Owner).classes, field[0].decl.Owner)) {
				referents = append(referents, field...)
				continue
			}
		}
		for _, signature := range w.listSignatures(callee) {
			index := slices.IndexFunc(signature.function.Parameters, func(p *scopegraph.Decl) bool { return p.Name == keyword.Name })
			if index >= 0 {
				referents = append(referents, referent{decl: signature.function.Parameters[index]})
			}
		}
	}
	return referents
}

// newExternalName returns the value of a built-in or imported name. Some stand
// for objects to which the workspace adds members.
func newExternalName(name string) value {
	isOpen := name == "globalThis" || name == "window" || name == "self" || name == "global" || name == "exports" || name == "module"
	if isOpen || strings.HasSuffix(name, "Proxy") || strings.HasSuffix(name, "Mock") {
		return value{}
	}
	return value{kind: externalName, name: name}
}
