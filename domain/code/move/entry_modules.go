package move

import (
	"bytes"
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/imports"
	"github.com/parecode/parecode/domain/code/workspace"
)

// unusedImportDirective matches a comment that disables a linter's unused-import check.
var unusedImportDirective = regexp.MustCompile(`(?m)#.*(noqa\s*$|noqa\s+[^:\s]|F401|unused-import)`)

// isEntryModule reports whether m defines the public API of its directory.
func (m *Module) isEntryModule() bool {
	if m.isPython() {
		return m.isPackage()
	}
	return path.Base(strings.TrimSuffix(trimExtension(m.Path), ".d")) == "index"
}

// isPublic reports whether code outside the workspace may import b. An incomplete
// __all__ is common, so absence from it does not make a name private.
func (b binding) isPublic() bool {
	if !b.module.isPython() {
		return b.getExportName() != ""
	}
	isDunder := strings.HasPrefix(b.name, "__") && strings.HasSuffix(b.name, "__")
	return !strings.HasPrefix(b.name, "_") || isDunder || b.isInAll()
}

func (b binding) isInAll() bool {
	return slices.ContainsFunc(b.module.uses, func(use nameUse) bool { return use.name == b.name && b.module.findListing(use).End > 0 })
}

// preservePublicNames re-exports each public name that leaves an entry module, or
// adds a note that says why it cannot. It must run after mergeNeeds and before breakCycles.
func (p *declarationPlanner) preservePublicNames() {
	var bindings []binding
	for _, m := range p.modules {
		if m.isEntryModule() {
			bindings = append(bindings, p.listMovedBindings(m)...)
		}
	}
	if len(bindings) == 0 {
		return
	}
	// breakCycles puts a deferrable import under TYPE_CHECKING if it closes a cycle.
	g := p.buildFilteredImportGraph(func(n *need) bool { return !n.isDeferrable })
	for _, b := range bindings {
		if !b.isPublic() {
			continue
		}
		n := p.newReexportNeed(b)
		if reason := p.addReexport(g, n); reason != "" {
			p.addListNote(b.module.Name+" no longer exports ", n.local, ": "+reason+".")
		} else {
			p.addListNote(b.module.Name+" still exports ", n.local, ".")
		}
	}
}

// newReexportNeed returns the clause with which the source of b provides it after the move.
func (p *declarationPlanner) newReexportNeed(b binding) *need {
	n := p.newBindingNeed(b)
	if !b.module.isPython() {
		n.kind = imports.Reexport
		n.local = n.imported
		n.isTypeOnly = b.module.isTypeDeclaration(b.name)
	}
	return n
}

// addReexport gives n to the entry module that declared n.origin, and adds its edges
// to g. It returns the reason why the module cannot have n, or "".
func (p *declarationPlanner) addReexport(g importGraph, n *need) string {
	m := n.origin.module
	destination := p.destinations[n.origin]
	isDuplicate := func(other *need) bool { return n.isSame(other) && !m.isLocalNeed(other) }
	isRequired := slices.ContainsFunc(p.needs[m], func(other *need) bool {
		return isDuplicate(other) && other.isTypeOnly == n.isTypeOnly && !other.isDeferrable && other.listing.End == 0
	})
	if p.isProvidedByWildcard(m, destination, n.imported) {
		return ""
	}
	var loaded []*Module
	if !n.isTypeOnly {
		loaded = p.listLoadedModules(m, n.target, n.imported)
	}
	cycleMembers := collectPathNodes(g.after, loaded, m)
	shadowedName := p.findNameShadowedOnLoad(g, m, loaded)
	switch {
	case isRequired:
		// The remaining code uses the import, so checkCycles validates it.
	case m.isPython() && !p.isOnImportPath(m, p.layout.findRoot(getModulePath(destination.Path))):
		return destination.Name + " is in another source root"
	case destination.assertsPlatform() && !m.assertsPlatform():
		return destination.Name + " loads on one platform only"
	case workspace.ClassifyPath(destination.Name) == workspace.Test && workspace.ClassifyPath(m.Name) != workspace.Test:
		return destination.Name + " is a test"
	case shadowedName != "":
		return "a re-export from " + destination.Name + " would rebind " + shadowedName + " to a submodule"
	case p.failsOnLoad(m, n, cycleMembers):
		return "a re-export from " + destination.Name + " would create an import cycle that fails on load"
	}
	g.after[m] = append(g.after[m], loaded...)
	n.hasAlias = m.isPython() && m.usesExplicitReexports() && !n.origin.isInAll()
	n.anchor = m.findLastReexport()
	for _, other := range p.needs[m] {
		n.isEager = n.isEager || (isDuplicate(other) && other.isEager)
	}
	p.needs[m] = slices.DeleteFunc(p.needs[m], isDuplicate)
	if m.isPython() && len(cycleMembers) > 0 && !isRequired {
		p.trailingNeeds[m] = append(p.trailingNeeds[m], n)
	} else {
		p.addNeed(m, n)
	}
	return ""
}

// failsOnLoad reports whether the re-export n of the entry module m, which closes a cycle
// through members, may read a name before it is defined.
func (p *declarationPlanner) failsOnLoad(m *Module, n *need, members map[*Module]bool) bool {
	if m.isPython() {
		// Python runs __init__.py before any submodule, so an import at its end is safe.
		return !m.containsModules(members)
	}
	// The re-export loads no further module if the remaining code imports the same one.
	isLoaded := slices.ContainsFunc(p.needs[m], func(other *need) bool {
		return other.kind == imports.Import && !other.isTypeOnly && other.target == n.target
	})
	return !isLoaded && p.hasLoadTimeDependency(m, members)
}

// containsModules reports whether all modules are in the directory of m or below it.
func (m *Module) containsModules(modules map[*Module]bool) bool {
	for other := range modules {
		if !isUnder(path.Dir(m.Path), other.Path) {
			return false
		}
	}
	return true
}

// isProvidedByWildcard reports whether "export *" or "import *" gives m the name that moves to destination.
func (p *declarationPlanner) isProvidedByWildcard(m, destination *Module, name string) bool {
	isHidden := name == imports.Default
	if m.isPython() {
		isHidden = strings.HasPrefix(name, "_") || len(destination.loadScopes().graph.Scope.Names["__all__"]) > 0
	}
	return !isHidden && slices.ContainsFunc(m.Imports, func(i *Import) bool {
		return i.isWildcard() && i.Path == destination.Path && !i.IsTypeOnly && m.isTopLevel(i)
	})
}

// usesExplicitReexports reports whether m is a Python stub, or spells a re-export "name as name".
func (m *Module) usesExplicitReexports() bool {
	return path.Ext(m.Path) == ".pyi" || slices.ContainsFunc(m.Imports, func(i *Import) bool { return slices.ContainsFunc(i.Names, hasRedundantAlias) })
}

func hasRedundantAlias(name imports.Name) bool {
	return name.Local == name.Imported && name.LocalSpan != name.ImportedSpan
}

// findLastReexport returns the last top-level "export ... from" of m, or nil.
func (m *Module) findLastReexport() *Import {
	for _, statement := range slices.Backward(m.Imports) {
		if statement.Kind == imports.Reexport && len(statement.Names) > 0 && m.isTopLevel(statement) {
			return statement
		}
	}
	return nil
}

// joinTrailingImports removes the trailing needs of m that can join the list of an
// existing trailing import, and returns them by statement.
func (p *declarationPlanner) joinTrailingImports(m *Module) map[*Import][]*need {
	joined := map[*Import][]*need{}
	var remaining []*need
	for _, n := range p.trailingNeeds[m] {
		index := slices.IndexFunc(m.Imports, func(i *Import) bool {
			isList := i.Kind == imports.Import && !i.isWildcard() && len(p.listKeptNames(i)) > 0
			return isList && i.Path == n.target && m.isTopLevel(i) && m.isTrailingImport(i)
		})
		if index < 0 {
			remaining = append(remaining, n)
		} else {
			joined[m.Imports[index]] = append(joined[m.Imports[index]], n)
		}
	}
	p.trailingNeeds[m] = remaining
	return joined
}

// writeTrailingImports appends the re-exports that must follow the definitions of m.
func (p *declarationPlanner) writeTrailingImports(m *Module) {
	if needs := p.trailingNeeds[m]; len(needs) > 0 {
		p.appendBlocks(m.File, []string{"# Imported last, to avoid a circular import error.\n" + p.formatNeeds(m, needs)}, "\n\n")
	}
}

// isTrailingImport reports whether statement follows the header of the Python module m,
// and only imports follow it.
func (m *Module) isTrailingImport(statement *Import) bool {
	return statement.Start >= m.findHeaderEnd() && !slices.ContainsFunc(m.statementStarts, func(i int) bool {
		return m.tokens.SpanAt(i).Start > statement.Start && !m.tokens.IsWord(i, "import", "from")
	})
}

// isDefinedBeforeLoad reports whether n, a need of m, names a declaration of a Python
// package that loads m only through its trailing imports.
func (p *declarationPlanner) isDefinedBeforeLoad(g importGraph, m *Module, n *need) bool {
	entry := p.byPath[n.target]
	if entry == nil || !entry.isPackage() || n.origin.module != entry || p.destinations[n.origin] != nil {
		return false
	}
	var loadedEarly []*Module
	for _, c := range entry.listLoadingClauses() {
		if !p.removedClauses[c] && !entry.isTrailingImport(c.statement) {
			loadedEarly = append(loadedEarly, p.listLoadedModules(entry, c.statement.Path, c.Imported)...)
		}
	}
	for _, other := range g.needs[entry] {
		loadedEarly = append(loadedEarly, g.added[other]...)
	}
	return len(collectPathNodes(g.after, loadedEarly, m)) == 0 && entry.containsModules(collectPathNodes(g.after, []*Module{entry}, m))
}

// mayBePackageAPI reports whether the Python package m may have statement in order to
// provide name: it imports from inside the package, is exempt from the unused-import
// check, or another module reads name as an attribute of the package.
func (p *declarationPlanner) mayBePackageAPI(m *Module, statement *Import, name string) bool {
	return p.isInternalImport(m, statement) || unusedImportDirective.MatchString(m.getText(expandToLines(m.File, statement.Span))) ||
		slices.ContainsFunc(p.modules, func(other *Module) bool { return other != m && p.readsAttribute(other, m, name) })
}

// isInternalImport reports whether statement names the package m or one of its submodules,
// also an unresolved one such as a compiled extension.
func (p *declarationPlanner) isInternalImport(m *Module, statement *Import) bool {
	directory := path.Dir(m.Path)
	base := p.layout.findRoot(directory)
	if statement.isPythonRelative() {
		base = directory
	}
	return isUnder(directory, cmp.Or(statement.Path, imports.LocatePythonModule(base, statement.Specifier))+"/")
}

// readsAttribute reports whether user spells "package.name" for the package m, also
// through an alias or in a string such as the target of mock.patch.
func (p *declarationPlanner) readsAttribute(user, m *Module, name string) bool {
	if !bytes.Contains(user.Content, []byte("."+name)) {
		return false
	}
	qualifiers := []string{path.Base(path.Dir(m.Path))}
	for _, statement := range user.Imports {
		for _, imported := range statement.Names {
			if p.layout.getBoundModule(clause{statement, imported}) == path.Dir(m.Path) {
				qualifiers = append(qualifiers, imported.Local)
			}
		}
	}
	return slices.ContainsFunc(qualifiers, func(qualifier string) bool { return containsWhole(user.Content, qualifier+"."+name) })
}
