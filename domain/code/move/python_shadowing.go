package move

import (
	"path"
	"slices"

	"github.com/parecode/parecode/domain/code/workspace"
)

// checkSubmoduleNames rejects a Python destination whose import would rebind a name of its package.
func (p *declarationPlanner) checkSubmoduleNames() {
	var destinations []*Module
	for _, block := range p.blocks {
		if block.destination.isPython() {
			destinations = appendUnique(destinations, block.destination)
		}
	}
	if len(destinations) == 0 {
		return
	}
	g := p.buildImportGraph()
	for _, destination := range destinations {
		if b, isShadowed := p.findShadowedBinding(g, destination); isShadowed {
			p.addConflict("importing %s would rebind %s in %s to a submodule. Choose another file", destination.Name, b.name, b.module.Name)
		}
	}
}

// findNameShadowedOnLoad returns a name that is rebound to a submodule if the Python
// package m imports loaded, or "". It includes the modules that those import.
func (p *declarationPlanner) findNameShadowedOnLoad(g importGraph, m *Module, loaded []*Module) string {
	if !m.isPython() {
		return ""
	}
	isVisited := map[*Module]bool{m: true}
	for queue := slices.Clone(loaded); len(queue) > 0; queue = queue[1:] {
		module := queue[0]
		if isVisited[module] {
			continue
		}
		isVisited[module] = true
		if b, isShadowed := p.findShadowedBinding(g, module); isShadowed && b.module == m {
			return b.name
		}
		queue = append(queue, g.after[module]...)
	}
	return ""
}

// findShadowedBinding returns the name of an enclosing package that importing module rebinds.
// Python assigns a submodule to the attribute of its package on the first import only, so a
// submodule that the package already loads rebinds nothing.
func (p *declarationPlanner) findShadowedBinding(g importGraph, module *Module) (binding, bool) {
	for modulePath := range workspace.WalkAncestors(getModulePath(module.Path)) {
		parent := p.findPythonModule(path.Dir(modulePath))
		if parent == nil || !parent.isPackage() {
			continue
		}
		b := binding{parent, path.Base(modulePath)}
		_, isProvided := p.findOrigin(parent, b.name, map[binding]bool{})
		isBound := isProvided || len(parent.loadScopes().graph.Scope.Names[b.name]) > 0
		if !isBound || p.destinations[b] == module {
			continue
		}
		submodule := p.findPythonModule(modulePath)
		if submodule == nil || (findPath(g.before, parent, submodule) == nil && !p.importsModule(parent, submodule)) {
			return b, true
		}
	}
	return binding{}, false
}

// importsModule reports whether an import of m, also a conditional one, binds a top-level name from target.
func (p *declarationPlanner) importsModule(m, target *Module) bool {
	for _, decls := range m.loadScopes().graph.Scope.Names {
		for _, decl := range decls {
			c, isImported := m.findClause(decl.Offset)
			if isImported && slices.Contains(p.listLoadedModules(m, c.statement.Path, c.Imported), target) {
				return true
			}
		}
	}
	return false
}
