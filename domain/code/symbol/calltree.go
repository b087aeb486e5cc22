package symbol

import (
	"slices"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/workspace"
)

// Function is a node of a call graph. Any declaration can be one: a variable
// whose initializer refers to a function counts as its caller.
type Function struct {
	Declaration
	// Depth is the least number of edges from a root.
	Depth int
	// IsExplored is set once Edges is complete.
	IsExplored bool
	Edges      []Edge
	// TestCallCount is the number of references from tests, which get no edge.
	TestCallCount int
	// UnresolvedNames are the calls in its body that could not be bound.
	UnresolvedNames []string
}

// Edge leads to a caller or to a callee.
type Edge struct {
	// Function is nil for a reference outside any declaration.
	Function *Function
	// Site is the reference in the caller, or the name of the callee's declaration.
	Site         Reference
	IsUnresolved bool
}

// CallGraph is explored breadth first from its roots, in one direction.
type CallGraph struct {
	Roots     []*Function
	functions map[Location]*Function
	frontier  []*Function
	notes     []string
}

// NewCallGraph returns a graph whose frontier is roots.
func NewCallGraph(roots []Declaration) *CallGraph {
	g := &CallGraph{functions: map[Location]*Function{}}
	for _, root := range roots {
		g.addFunction(root, 0)
	}
	g.Roots = slices.Clone(g.frontier)
	return g
}

func (g *CallGraph) addFunction(declaration Declaration, depth int) *Function {
	function := g.functions[declaration.Location()]
	if function == nil {
		function = &Function{Declaration: declaration, Depth: depth}
		g.functions[declaration.Location()] = function
		g.frontier = append(g.frontier, function)
	}
	return function
}

// TakeFrontier returns at most maxCount of the functions that were added since
// the last call. The rest stay unexplored.
func (g *CallGraph) TakeFrontier(maxCount int) []*Function {
	frontier := g.frontier[:min(len(g.frontier), maxCount)]
	g.frontier = nil
	return frontier
}

// AddCallers adds an edge from callee to each declaration that refers to it.
func (g *CallGraph) AddCallers(callee *Function, references References) {
	callee.IsExplored = true
	g.notes = references.ListCoverageNotes()
	isCalleeInTest := workspace.ClassifyPath(callee.File.Name) == workspace.Test
	addEdge := func(site Reference, isUnresolved bool) {
		if site.IsImport {
			return
		}
		if !isCalleeInTest && workspace.ClassifyPath(site.File.Name) == workspace.Test {
			if !isUnresolved {
				callee.TestCallCount++
			}
			return
		}
		edge := Edge{Site: site, IsUnresolved: isUnresolved}
		if caller, ok := FindEnclosingDeclaration(site.File, site.Line()); ok && isUnresolved {
			edge.Function = &Function{Declaration: caller}
		} else if ok {
			edge.Function = g.addFunction(caller, callee.Depth+1)
		}
		callee.addEdge(edge)
	}
	for _, site := range references.Resolved {
		if canDispatchTo(callee.Declaration, site, references.Declarations) {
			addEdge(site, false)
		}
	}
	for _, site := range slices.Concat(references.Unresolved, references.Indirect) {
		addEdge(site, true)
	}
}

// canDispatchTo reports whether site, a reference to family, can run callee. In
// Go, a call of one concrete method never runs another.
func canDispatchTo(callee Declaration, site Reference, family []Declaration) bool {
	if DetectLanguage(callee.File.Name) != Go || callee.IsAbstract() {
		return true
	}
	return slices.ContainsFunc(family, func(member Declaration) bool {
		isBound := slices.Contains(site.Binding.Declarations, member.Location())
		return isBound && (member.Decl.Name == callee.Decl.Name || member.IsAbstract())
	})
}

// AddCallees adds an edge from caller to each of callees.
func (g *CallGraph) AddCallees(caller *Function, callees []Declaration, unresolvedNames []string) {
	caller.IsExplored = true
	caller.UnresolvedNames = unresolvedNames
	isCallerInTest := workspace.ClassifyPath(caller.File.Name) == workspace.Test
	for _, callee := range callees {
		if isCallerInTest || workspace.ClassifyPath(callee.File.Name) != workspace.Test {
			caller.addEdge(Edge{Function: g.addFunction(callee, caller.Depth+1), Site: callee.Reference})
		}
	}
}

// addEdge keeps one edge for each function, and one for each file's top level.
func (f *Function) addEdge(edge Edge) {
	getKey := func(e Edge) Location {
		if e.Function == nil {
			return Location{Path: e.Site.File.Path, Offset: -1}
		}
		return e.Function.Location()
	}
	if !slices.ContainsFunc(f.Edges, func(e Edge) bool { return getKey(e) == getKey(edge) }) {
		f.Edges = append(f.Edges, edge)
	}
}

// FindEnclosingDeclaration returns the innermost declaration with an identifier
// for a name that contains line.
func FindEnclosingDeclaration(file *File, line int) (Declaration, bool) {
	for _, decl := range slices.Backward(file.Outline()) {
		if line < decl.Start || decl.End < line {
			continue
		}
		if declaration, ok := LocateDecl(decl, file.findCodeOnLines(decl.NameLine, decl.NameLine)); ok {
			return declaration, true
		}
	}
	return Declaration{}, false
}

// ListUses returns the identifiers in the declaration that may name a callee:
// calls, and names that are passed as an argument.
func (d Declaration) ListUses() []Reference {
	return slices.DeleteFunc(d.File.findCodeOnLines(d.Decl.Start, d.Decl.End), func(word Reference) bool {
		isArgument := word.End < len(d.File.Content) && (d.File.Content[word.End] == ')' || d.File.Content[word.End] == ',')
		return word.Start == d.Start || word.Class != outline.Code || (!word.IsCall && !isArgument)
	})
}
