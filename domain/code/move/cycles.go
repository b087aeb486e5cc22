package move

import (
	"path"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/imports"
	"github.com/parecode/parecode/domain/code/workspace"
)

// listLoadedModules returns the modules that importing name from target loads for m.
// In Python they include the packages that m is not in.
func (p *declarationPlanner) listLoadedModules(m *Module, target, name string) []*Module {
	loaded := []*Module{p.byPath[target]}
	if m.isPython() && target != "" {
		if submodule := p.findPythonModule(getModulePath(target) + "/" + name); submodule != nil {
			loaded[0] = submodule
		}
		for directory := range workspace.WalkAncestors(path.Dir(target)) {
			if p.layout.packages[directory] && !isUnder(directory, m.Path) {
				loaded = append(loaded, p.findPythonModule(directory))
			}
		}
	}
	return slices.DeleteFunc(loaded, func(other *Module) bool { return other == nil || other == m })
}

// listLoadingClauses returns the imports of m that run when it loads.
func (m *Module) listLoadingClauses() []clause {
	var clauses []clause
	for _, statement := range m.Imports {
		if statement.IsTypeOnly || statement.Kind == imports.Call || statement.Path == "" || !m.isTopLevel(statement) {
			continue
		}
		if len(statement.Names) == 0 {
			clauses = append(clauses, clause{statement: statement})
		}
		for _, name := range statement.Names {
			if !name.IsTypeOnly {
				clauses = append(clauses, clause{statement, name})
			}
		}
	}
	return clauses
}

// importGraph maps each module to those that it loads, before and after the moves.
type importGraph struct {
	before, after map[*Module][]*Module
	// added has the edges of after that each need gives.
	added map[*need][]*Module
	needs map[*Module][]*need
}

func (p *declarationPlanner) buildImportGraph() importGraph {
	return p.buildFilteredImportGraph(func(*need) bool { return true })
}

// buildFilteredImportGraph omits the edges of the needs that isIncluded rejects.
func (p *declarationPlanner) buildFilteredImportGraph(isIncluded func(*need) bool) importGraph {
	g := importGraph{before: map[*Module][]*Module{}, after: map[*Module][]*Module{}, added: map[*need][]*Module{}, needs: map[*Module][]*need{}}
	for _, m := range p.modules {
		for _, c := range m.listLoadingClauses() {
			loaded := p.listLoadedModules(m, c.statement.Path, c.Imported)
			g.before[m] = append(g.before[m], loaded...)
			if !p.removedClauses[c] {
				g.after[m] = append(g.after[m], loaded...)
			}
		}
		g.needs[m] = slices.Concat(p.needs[m], p.listConditionalNeeds(m))
		for _, n := range g.needs[m] {
			if !n.isTypeOnly && !m.isLocalNeed(n) && isIncluded(n) {
				g.added[n] = p.listLoadedModules(m, n.target, n.imported)
				g.after[m] = append(g.after[m], g.added[n]...)
			}
		}
	}
	return g
}

// breakCycles avoids a Python import that would close a cycle, if no code needs it:
// one for annotations goes under "if TYPE_CHECKING:", and one for __all__ is dropped.
func (p *declarationPlanner) breakCycles() {
	g := p.buildImportGraph()
	for _, m := range p.modules {
		closesCycle := func(target *Module) bool { return findPath(g.after, target, m) != nil }
		for _, n := range g.needs[m] {
			switch {
			case n.isDeferrable && slices.ContainsFunc(g.added[n], closesCycle):
				n.isTypeOnly = true
			case n.listing.End > 0 && slices.ContainsFunc(g.added[n], closesCycle):
				p.needs[m] = slices.DeleteFunc(p.needs[m], func(other *need) bool { return other == n })
				p.removeStatement(m.File, n.listing)
				p.addListNote("Removed ", n.local, " from __all__ of "+m.Name+", to avoid an import cycle.")
			}
		}
	}
}

// checkCycles rejects a new import that closes a cycle in which a name may be used
// before it is defined. Python's "from m import name" is such a use.
func (p *declarationPlanner) checkCycles() {
	g := p.buildImportGraph()
	for _, m := range p.modules {
		for _, n := range g.needs[m] {
			for _, target := range g.added[n] {
				if target.assertsPlatform() && !m.assertsPlatform() && findPath(g.before, m, target) == nil {
					p.addConflict("%s loads on one platform only, but %s would import it. Choose another file", target.Name, m.Name)
				}
				cycle := findPath(g.after, target, m)
				isNew := cycle != nil && (findPath(g.before, target, m) == nil || findPath(g.before, m, target) == nil)
				isUnsafeReexport := isNew && n.kind == imports.Reexport && n.origin.module == m &&
					p.failsOnLoad(m, n, collectPathNodes(g.after, []*Module{target}, m))
				isUnsafeImport := isNew && n.kind == imports.Import && !m.isPython() &&
					p.hasLoadTimeDependency(m, collectPathNodes(g.after, []*Module{target}, m))
				if cycle != nil && (m.isPython() || n.isEager || isUnsafeReexport || isUnsafeImport || (isNew && p.hasEagerImport(cycle))) && !p.isDefinedBeforeLoad(g, m, n) {
					p.reportCycle(m, cycle)
					return
				}
			}
		}
	}
}

// assertsPlatform reports whether m has Python's "assert sys.platform" at the top level.
func (m *Module) assertsPlatform() bool {
	return slices.ContainsFunc(m.loadScopes().statementStarts, func(i int) bool { return m.tokens.IsWord(i, "assert") && m.tokens.IsWord(i+3, "platform") })
}

// hasEagerImport reports whether a module of cycle uses, on load, a name that it
// imports from the next one.
func (p *declarationPlanner) hasEagerImport(cycle []*Module) bool {
	for i, m := range cycle {
		next := cycle[(i+1)%len(cycle)]
		for _, c := range m.listLoadingClauses() {
			if c.statement.Path == next.Path && p.isUsedOnLoad(m, c) {
				return true
			}
		}
	}
	return false
}

// isUsedOnLoad reports whether code that stays in m reads the name of c when m loads.
func (p *declarationPlanner) isUsedOnLoad(m *Module, c clause) bool {
	isEager := func(use nameUse) bool { return use.isEager && p.findOwner(m, use.Start) == m }
	return !p.removedClauses[c] && slices.ContainsFunc(m.listClauseUses(c), isEager)
}

// collectPathNodes returns the modules on any path from one of starts to its first
// visit of end, inclusive. The result is empty if there is no path.
func collectPathNodes(edges map[*Module][]*Module, starts []*Module, end *Module) map[*Module]bool {
	predecessors := map[*Module][]*Module{}
	isVisited := map[*Module]bool{}
	for queue := slices.Clone(starts); len(queue) > 0; queue = queue[1:] {
		node := queue[0]
		if !isVisited[node] && node != end {
			for _, next := range edges[node] {
				predecessors[next] = append(predecessors[next], node)
				queue = append(queue, next)
			}
		}
		isVisited[node] = true
	}
	nodes := map[*Module]bool{}
	for queue := []*Module{end}; len(queue) > 0; queue = queue[1:] {
		if node := queue[0]; isVisited[node] && !nodes[node] {
			nodes[node] = true
			queue = append(queue, predecessors[node]...)
		}
	}
	return nodes
}

func (p *declarationPlanner) reportCycle(m *Module, cycle []*Module) {
	fileNames := []string{m.Name}
	var names []string
	for i, member := range cycle {
		fileNames = append(fileNames, member.Name)
		for _, n := range slices.Concat(p.needs[member], p.listConditionalNeeds(member)) {
			if n.target == cycle[(i+1)%len(cycle)].Path && !n.isTypeOnly {
				names = appendUnique(names, n.local)
			}
		}
	}
	p.addConflict("import cycle %s would fail on load, through %s. Move these together, or choose a new file", strings.Join(fileNames, " → "), strings.Join(names, ", "))
}
