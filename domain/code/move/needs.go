package move

import (
	"cmp"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/imports"
	"github.com/parecode/parecode/domain/common/text"
)

// need is an import clause that a module must gain.
type need struct {
	kind imports.Kind
	// target is the module's path. It is empty outside the workspace.
	target          string
	imported, local string
	// hasAlias is set if the clause spells local.
	hasAlias            bool
	isTypeOnly, isEager bool
	// isDeferrable is set if only annotations that are never evaluated use it.
	isDeferrable bool
	// isPlainInSource is set if the TypeScript import that it derives from has no "type".
	isPlainInSource bool
	// listing, unless empty, is the entry of Python's __all__ that is its only use.
	listing text.Span
	// origin is the declaration that it stands for, if known.
	origin binding
	// model, unless nil, is the statement of modelModule whose specifier it resembles.
	model       *Import
	modelModule *Module
	// anchor, unless nil, is the statement that it goes beside.
	anchor *Import
}

func (p *declarationPlanner) copyClause(m *Module, c clause) *need {
	n := &need{kind: c.statement.Kind, target: c.statement.Path, imported: c.Imported, model: c.statement, modelModule: m}
	if c.ImportedSpan.End > 0 {
		n.imported = p.renderSpan(m.File, c.ImportedSpan)
	}
	n.local = p.renderSpan(m.File, c.LocalSpan)
	n.hasAlias = c.Local != "" && c.LocalSpan.Start != cmp.Or(c.ImportedSpan.Start, c.Start)
	n.isTypeOnly = c.IsTypeOnly || c.statement.IsTypeOnly || (m.isPython() && m.isTypeChecking(c.Start))
	n.origin, _ = p.findClauseOrigin(c)
	return n
}

func (p *declarationPlanner) newBindingNeed(b binding) *need {
	p.exportBinding(b)
	n := &need{target: p.getFinalModule(b).Path, imported: p.getNewName(b), local: p.getNewName(b), origin: b, modelModule: b.module}
	if b.getExportName() == imports.Default {
		n.imported = imports.Default
	}
	return n
}

// requireBinding adds the import of b that use needs in user.
func (p *declarationPlanner) requireBinding(user *Module, b binding, use nameUse) *need {
	n := p.newBindingNeed(b)
	n.isEager = use.isEager
	p.addNeed(user, n)
	return n
}

func (p *declarationPlanner) addNeed(m *Module, n *need) { p.needs[m] = append(p.needs[m], n) }

// isSame reports whether a and b bind the same name to the same thing.
func (n *need) isSame(other *need) bool {
	if n.local != other.local || n.kind != other.kind {
		return false
	}
	if n.origin.module != nil && n.origin == other.origin {
		return true
	}
	return n.imported == other.imported && n.target == other.target && (n.target != "" || n.model.Specifier == other.model.Specifier)
}

// mergeNeeds leaves one need of m for each import.
func (p *declarationPlanner) mergeNeeds(m *Module) {
	var merged []*need
	for _, n := range p.needs[m] {
		i := slices.IndexFunc(merged, func(other *need) bool {
			return n.isSame(other) && m.isLocalNeed(n) == m.isLocalNeed(other) && (!m.isLocalNeed(n) || n.anchor == other.anchor)
		})
		if i < 0 {
			merged = append(merged, n)
			continue
		}
		merged[i].listing = text.Span{}
		merged[i].isDeferrable = (merged[i].isDeferrable || merged[i].isTypeOnly) && (n.isDeferrable || n.isTypeOnly)
		merged[i].isTypeOnly = merged[i].isTypeOnly && n.isTypeOnly
		merged[i].isPlainInSource = merged[i].isPlainInSource || n.isPlainInSource
		merged[i].isEager = merged[i].isEager || n.isEager
	}
	p.needs[m] = merged
}

// checkNames drops the needs of m that its imports meet, and rejects a name that
// would be bound twice.
func (p *declarationPlanner) checkNames(m *Module) {
	merged := slices.DeleteFunc(p.needs[m], func(n *need) bool { return p.isMet(m, n) })
	p.needs[m] = merged
	for _, n := range slices.Clone(merged) {
		if m.isPython() && n.isTypeOnly && n.anchor == nil && m.findTypeCheckingImport() == nil {
			guard := &need{imported: "TYPE_CHECKING", local: "TYPE_CHECKING", model: &Import{Specifier: "typing"}, modelModule: m}
			if !p.isMet(m, guard) && !slices.ContainsFunc(p.needs[m], guard.isSame) {
				p.needs[m] = append(p.needs[m], guard)
			}
		}
	}

	var names []string
	for _, n := range merged {
		isPackageImport := n.kind == imports.ModuleImport && !n.hasAlias
		if n.kind != imports.Reexport && n.local != "" && !isPackageImport && !m.isLocalNeed(n) {
			names = append(names, n.local)
		}
	}
	for _, c := range p.conditionalCopies[m] {
		names = append(names, c.names...)
	}
	for b, destination := range p.destinations {
		if destination != m {
			continue
		}
		names = append(names, p.getNewName(b))
		if b.getExportName() == imports.Default && len(m.graph.Exports[imports.Default]) > 0 {
			p.addConflict("%s already has a default export. Choose another file", m.Name)
		}
	}
	slices.Sort(names)
	for i, name := range names {
		if slices.Contains(names[:i], name) || p.keepsName(m, name) {
			p.addConflict("%s would declare or import two different %s. Rename one, or choose another file", m.Name, name)
		}
	}
}

func (m *Module) isLocalNeed(n *need) bool { return n.anchor != nil && !m.isTopLevel(n.anchor) }

// keepsName reports whether m still has a top-level declaration or import of name.
func (p *declarationPlanner) keepsName(m *Module, name string) bool {
	for _, decl := range m.loadScopes().graph.Scope.Names[name] {
		c, isImported := m.findClause(decl.Offset)
		isRenamed := p.renderSpan(m.File, text.Span{Start: decl.Offset, End: decl.Offset + len(name)}) != name
		if !isRenamed && p.findOwner(m, decl.Offset) == m && (!isImported || !p.removedClauses[c]) {
			return true
		}
	}
	return false
}

// isMet reports whether m already has the import n. It removes a type-only import
// that n replaces.
func (p *declarationPlanner) isMet(m *Module, n *need) bool {
	if m.isLocalNeed(n) {
		return false
	}
	for _, c := range m.listBindingClauses(n.local) {
		existing := p.copyClause(m, c)
		if !existing.isSame(n) || (p.removedClauses[c] && p.destinations[existing.origin] != nil) {
			continue
		}
		p.removedClauses[c] = existing.isTypeOnly && !n.isTypeOnly
		return !p.removedClauses[c]
	}
	return false
}

// isOnImportPath reports whether root is a conventional source root for user, or one
// that a module in its own root already imports from.
func (p *declarationPlanner) isOnImportPath(user *Module, root string) bool {
	if isUnder(strings.TrimSuffix(root, "/src"), user.Path) {
		return true
	}
	ownRoot := p.layout.findRoot(cmp.Or(p.models[user], user).Path)
	return slices.ContainsFunc(p.modules, func(other *Module) bool {
		return slices.ContainsFunc(other.Imports, func(i *Import) bool { return i.getPythonRoot() == root }) && p.layout.findRoot(other.Path) == ownRoot
	})
}

// restorePlainImports omits "type" from each import that its source spells plainly.
// A project that marks type imports may compile with verbatimModuleSyntax, where a
// plain import loads its module, so there "type" stays if the import would close a cycle.
func (p *declarationPlanner) restorePlainImports() {
	var loads map[*Module][]*Module
	for _, m := range p.modules {
		for _, n := range p.needs[m] {
			if !n.isTypeOnly || !n.isPlainInSource {
				continue
			}
			isElided := !n.modelModule.marksTypeImports() || (n.origin.module != nil && n.origin.module.isTypeDeclaration(n.origin.name))
			if target := p.byPath[n.target]; target != nil && !isElided {
				if loads == nil {
					loads = p.buildFilteredImportGraph(func(*need) bool { return true }).after
				}
				if findPath(loads, target, m) != nil {
					continue
				}
				loads[m] = append(loads[m], target)
			}
			n.isTypeOnly = false
		}
	}
}

func (m *Module) marksTypeImports() bool {
	return slices.ContainsFunc(m.Imports, func(i *Import) bool {
		return i.IsTypeOnly || slices.ContainsFunc(i.Names, func(name imports.Name) bool { return name.IsTypeOnly })
	})
}
