package move

import (
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/imports"
	"github.com/parecode/parecode/domain/common/text"
)

// routeUses imports each top-level name of m wherever a use of it ends up.
func (p *declarationPlanner) routeUses(m *Module) {
	for _, use := range m.uses {
		user := p.findOwner(m, use.Start)
		b := binding{m, use.name}
		switch {
		case !use.isTopLevel && use.declarationOffset < 0 && user != m:
			p.routeUndeclaredUse(m, user, use)
		case !use.isTopLevel:
		case len(m.listBindingClauses(use.name)) > 0:
			if user != m {
				p.carryImports(m, user, use)
			}
		case p.copyConditionalImport(m, user, use.name):
		case user != p.getFinalModule(b):
			if m.isAssignment(use) {
				p.addConflict("%s assigns %s, which would be in another module. Move them together", formatLocation(m.File, use.Start), use.name)
			}
			n := p.requireBinding(user, b, use)
			n.isDeferrable = m.isDeferredAnnotation(use)
			n.listing = m.findListing(use)
			n.isTypeOnly = use.isTypeOnly || (m.isPython() && m.isTypeChecking(use.declarationOffset)) || m.isTypeDeclaration(use.name)
		}
	}
	for _, statement := range m.Imports {
		owner := p.findOwner(m, statement.Start)
		if owner != m && (statement.Path != "" || imports.IsRelative(statement.Specifier)) {
			p.replaceSpan(m.File, statement.SpecifierSpan, p.formatSpecifier(&need{model: statement, modelModule: m, target: statement.Path}, owner))
		}
		if statement.Specifier == "__future__" {
			p.carryFutureImport(m, statement)
		}
	}
}

func (p *declarationPlanner) carryFutureImport(m *Module, statement *Import) {
	for _, block := range p.blocks {
		for _, name := range statement.Names {
			if block.source == m {
				p.addNeed(block.destination, p.copyClause(m, clause{statement, name}))
			}
		}
	}
}

// routeUndeclaredUse handles a built-in name, or one from Python's "import *".
func (p *declarationPlanner) routeUndeclaredUse(m, user *Module, use nameUse) {
	for _, statement := range m.Imports {
		if !m.isPython() || !statement.isWildcard() || statement.Path == user.Path {
			continue
		}
		if _, isProvided := p.findOrigin(p.byPath[statement.Path], use.name, map[binding]bool{}); isProvided || statement.Path == "" {
			p.addNeed(user, p.copyClause(m, clause{statement, statement.Names[0]}))
			return
		}
	}
	if len(user.loadScopes().graph.Scope.Names[use.name]) > 0 && len(m.graph.Scope.Names[use.name]) == 0 && !m.isPython() {
		p.addConflict("%s in %s would hide the global at %s. Choose another file", use.name, user.Name, formatLocation(m.File, use.Start))
	}
}

// carryImports gives user the imports that bind use in m.
func (p *declarationPlanner) carryImports(m, user *Module, use nameUse) {
	for _, c := range m.listBindingClauses(use.name) {
		origin, isKnown := p.findClauseOrigin(c)
		if isKnown && p.getFinalModule(origin) == user {
			p.renameUse(m, use, p.getNewName(origin))
			continue
		}
		n := p.copyClause(m, c)
		n.isEager = use.isEager
		n.isDeferrable = m.isDeferredAnnotation(use)
		n.isPlainInSource = !n.isTypeOnly && !m.isPython()
		n.isTypeOnly = n.isTypeOnly || (use.isTypeOnly && !m.isPython() && c.Imported != imports.Namespace)
		if isKnown && p.destinations[origin] != nil && origin.module.Path == c.statement.Path {
			n.target = p.destinations[origin].Path
			p.exportBinding(origin)
		}
		p.addNeed(user, n)
	}
}

// renameUse replaces an alias with the declared name.
func (p *declarationPlanner) renameUse(m *Module, use nameUse, newName string) {
	oldName := p.renderSpan(m.File, use.Span)
	if oldName == newName || strings.HasSuffix(oldName, ": "+newName) {
		return
	}
	if expr := m.graph.Uses[use.Start]; expr != nil && expr.Decl != nil && expr.Decl.IsShorthand {
		newName = oldName + ": " + newName
	}
	p.replaceSpan(m.File, use.Span, newName)
}

// isAssignment reports whether use rebinds its name.
func (m *Module) isAssignment(use nameUse) bool {
	i := m.findToken(use.Start)
	rest := strings.TrimLeft(m.tokens.Source[use.End:], " ")
	operand := strings.TrimLeft(rest, "+-*/%&|^?")
	isIncrement := strings.HasPrefix(rest, "++") || strings.HasPrefix(rest, "--") || strings.HasSuffix(m.tokens.Source[:use.Start], "++")
	isTarget := strings.HasPrefix(operand, "=") && !strings.HasPrefix(operand, "==") && !strings.HasPrefix(operand, "=>")
	if m.isPython() {
		return m.tokens.IsWord(i-1, "global") || (isTarget && m.tokens.StartsLine(i))
	}
	return !use.isTypeOnly && (isIncrement || (isTarget && !m.tokens.IsWord(i-1, "typeof")))
}

// removeUnusedImports removes the imports of m that only moved code used.
func (p *declarationPlanner) removeUnusedImports(m *Module) {
	removedSpans := p.removeConditionalImports(m)
	isKept := func(use nameUse) bool {
		return p.findOwner(m, use.Start) == m && !slices.ContainsFunc(removedSpans, func(span text.Span) bool { return containsOffset(span, use.Start) })
	}
	for name := range m.graph.Scope.Names {
		for _, c := range m.listBindingClauses(name) {
			uses := m.listClauseUses(c)
			isUnused := len(uses) > 0 && !slices.ContainsFunc(uses, isKept)
			if isUnused && (!m.isPython() || !p.isReexported(m, c)) {
				p.removedClauses[c] = true
			}
		}
	}
}

// isReexported reports whether other Python modules may get the name of c from m.
func (p *declarationPlanner) isReexported(m *Module, c clause) bool {
	return hasRedundantAlias(c.Name) || p.isImportedFrom(m, c.Local) || (m.isPackage() && p.mayBePackageAPI(m, c.statement, c.Local))
}

// isImportedFrom reports whether another module imports name from m.
func (p *declarationPlanner) isImportedFrom(m *Module, name string) bool {
	return slices.ContainsFunc(p.modules, func(other *Module) bool {
		return slices.ContainsFunc(other.Imports, func(i *Import) bool {
			isNamed := slices.ContainsFunc(i.Names, func(n imports.Name) bool { return n.Imported == name })
			return i.Path == m.Path && (isNamed || (i.isWildcard() && other.usesBareName(name)))
		})
	})
}
