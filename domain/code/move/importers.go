package move

import (
	"slices"

	"github.com/parecode/parecode/domain/code/imports"
	"github.com/parecode/parecode/domain/code/scopegraph"
	"github.com/parecode/parecode/domain/common/text"
)

// listMovedBindings returns, in source order, the bindings that leave source.
func (p *declarationPlanner) listMovedBindings(source *Module) []binding {
	var bindings []binding
	for b := range p.destinations {
		if b.module == source {
			bindings = append(bindings, b)
		}
	}
	slices.SortFunc(bindings, func(a, b binding) int { return a.getOffset() - b.getOffset() })
	return bindings
}

func (b binding) getOffset() int { return b.module.graph.Scope.Names[b.name][0].Offset }

// getExportName returns the name under which the declaration of b exports it, or "".
func (b binding) getExportName() string {
	first := b.module.findStatement(b.getOffset())
	switch {
	case b.module.isPython():
		return b.name
	case !b.module.tokens.IsWord(first, "export"):
		return ""
	case b.module.tokens.IsWord(first+1, imports.Default):
		return imports.Default
	}
	return b.name
}

func (m *Module) isTypeDeclaration(name string) bool {
	return !slices.ContainsFunc(m.graph.Scope.Names[name], func(d *scopegraph.Decl) bool { return d.Meaning != scopegraph.TypeMeaning })
}

// exportBinding adds "export" to each declaration of b that lacks it.
func (p *declarationPlanner) exportBinding(b binding) {
	if b.getExportName() != "" || p.exported[b] {
		return
	}
	p.exported[b] = true
	m := b.module
	if len(m.graph.Exports[b.name]) > 0 && p.destinations[b] == nil {
		return // An export list has it.
	}
	for _, decl := range m.graph.Scope.Names[b.name] {
		keyword := m.tokens.SpanAt(m.findStatement(decl.Offset))
		if !p.isReplaced(m, keyword) {
			p.replaceSpan(m.File, keyword, "export "+m.getText(keyword))
		}
	}
}

// redirectImports makes the imports of m follow the declarations that move.
func (p *declarationPlanner) redirectImports(m *Module) {
	for _, statement := range m.Imports {
		source := p.byPath[statement.Path]
		if statement.Kind == imports.Call {
			p.keepReachableExports(m, source)
		}
		for _, name := range statement.Names {
			c := clause{statement, name}
			switch {
			case p.removedClauses[c]:
			case name.Local == "":
				p.redirectWildcard(m, c)
			case name.Imported == imports.Namespace || (m.isPython() && p.layout.getBoundModule(c) != ""):
				p.redirectMemberUses(m, c)
			case p.isSource(source) || slices.ContainsFunc(p.blocks, func(b movedBlock) bool { return b.destination == m }):
				p.redirectClause(m, c)
			}
		}
	}
}

func (p *declarationPlanner) redirectClause(m *Module, c clause) {
	origin, _ := p.findClauseOrigin(c)
	destination := p.destinations[origin]
	isDirect := destination != nil && origin.module.Path == c.statement.Path
	switch {
	case destination == m && c.statement.Kind == imports.Reexport && c.Local != origin.name:
		p.addConflict("%s re-exports %s as %s. Choose another file", m.Name, origin.name, c.Local)
	case destination == m && p.findOwner(m, c.Start) == m:
		p.removedClauses[c] = true
		if c.statement.Kind == imports.Reexport {
			p.exportBinding(origin)
		}
		for _, use := range m.listClauseUses(c) {
			p.renameUse(m, use, p.getNewName(origin))
		}
	case isDirect && (c.Imported == origin.name || origin.getExportName() == imports.Default):
		p.removedClauses[c] = true
		p.exportBinding(origin)
		n := p.copyClause(m, c)
		n.target = destination.Path
		n.anchor = c.statement
		n.isEager = slices.ContainsFunc(m.listClauseUses(c), func(use nameUse) bool { return use.isEager })
		p.addNeed(m, n)
	}
}

// redirectWildcard names the declarations that "export *" or "import *" no longer provides.
func (p *declarationPlanner) redirectWildcard(m *Module, c clause) {
	for _, b := range p.listMovedBindings(p.byPath[c.statement.Path]) {
		destination := p.destinations[b]
		exportsAll := len(destination.loadScopes().graph.Scope.Names["__all__"]) == 0
		isProvided := destination == m || (exportsAll && slices.ContainsFunc(m.Imports, func(i *Import) bool { return i.isWildcard() && i.Path == destination.Path }))
		isVisible := b.getExportName() == b.name && len(m.loadScopes().graph.Exports[b.name]) == 0
		if m.isPython() {
			isVisible = isVisible && b.name[0] != '_' && (m.isPackage() || m.usesBareName(b.name))
		}
		if isVisible && !isProvided {
			n := p.newBindingNeed(b)
			n.kind = c.statement.Kind
			n.model = c.statement
			n.modelModule = m
			n.anchor = c.statement
			n.isTypeOnly = c.statement.IsTypeOnly || b.module.isTypeDeclaration(b.name)
			p.addNeed(m, n)
		}
	}
}

// redirectMemberUses replaces "module.name" with an import of the name, where c
// binds a module.
func (p *declarationPlanner) redirectMemberUses(m *Module, c clause) {
	bound := p.layout.getBoundModule(c)
	isRelevant := slices.ContainsFunc(p.blocks, func(b movedBlock) bool {
		return b.source.Path == c.statement.Path || (m.isPython() && bound != "" && isUnder(bound, getModulePath(b.source.Path)+"/"))
	})
	if !isRelevant {
		return
	}
	if c.statement.Kind == imports.Reexport {
		p.keepExports(p.listMovedBindings(p.byPath[c.statement.Path]))
		return
	}
	uses := m.listClauseUses(c)
	redirectedCount := 0
	for _, use := range uses {
		source := p.byPath[c.statement.Path]
		members := m.listMembers(use)
		if m.isPython() {
			modulePath, count := p.layout.followSubmodules(m, bound, members)
			source = p.findPythonModule(modulePath)
			members = members[count:]
		}
		switch {
		case len(members) == 0 && m.isPython():
			p.keepReachableExports(m, source)
		case len(members) == 0:
			p.keepExports(p.listMovedBindings(source))
		case p.redirectMemberUse(m, c, use, binding{source, m.getText(members[0])}, members[0]):
			redirectedCount++
		}
	}
	if redirectedCount > 0 && redirectedCount == len(uses) && (!m.isPackage() || !p.isReexported(m, c)) {
		p.removedClauses[c] = true
	}
}

// redirectMemberUse reports whether it has replaced use and its member.
func (p *declarationPlanner) redirectMemberUse(m *Module, c clause, use nameUse, b binding, member text.Span) bool {
	if p.destinations[b] == nil {
		return false
	}
	use.End = member.End
	newName := p.getNewName(b)
	owner := p.findOwner(m, use.Start)
	if m.isAssignment(use) {
		p.addConflict("%s assigns %s through its module. Change that line first", formatLocation(m.File, use.Start), b.name)
	}
	if m.usesBareName(newName) || !m.isTopLevel(c.statement) {
		p.keepExports([]binding{b})
		return false
	}
	if !p.isReplaced(m, use.Span) {
		p.replaceSpan(m.File, use.Span, newName)
	}
	if owner != p.destinations[b] {
		n := p.requireBinding(owner, b, use)
		n.model = c.statement
		n.modelModule = m
		n.isTypeOnly = c.statement.IsTypeOnly || b.module.isTypeDeclaration(b.name)
	}
	return true
}

func (p *declarationPlanner) findPythonModule(modulePath string) *Module {
	for _, candidate := range imports.ListPythonCandidates(modulePath) {
		if m := p.byPath[candidate]; m != nil {
			return m
		}
	}
	return nil
}

// keepReachableExports keeps the moved names that m spells, since m has source as a value.
func (p *declarationPlanner) keepReachableExports(m, source *Module) {
	p.keepExports(slices.DeleteFunc(p.listMovedBindings(source), func(b binding) bool {
		return b.getExportName() != imports.Default && len(m.FindWords([]string{b.name})) == 0
	}))
}

// keepExports re-exports bindings from their source, for uses that cannot be redirected.
func (p *declarationPlanner) keepExports(bindings []binding) {
	for _, b := range bindings {
		if b.getExportName() == "" {
			continue
		}
		n := p.newReexportNeed(b)
		p.addNeed(b.module, n)
		if !b.module.isEntryModule() || !b.isPublic() { // preservePublicNames reports the others.
			p.addListNote(b.module.Name+" re-exports ", n.local, ", since the module is used as a value.")
		}
	}
}
