package symbol

import (
	"fmt"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/reply"
	"github.com/parecode/parecode/domain/common/text"
)

const (
	// MaxCallDepth is the deepest tree; a larger request is reduced to it.
	MaxCallDepth = 20
	// ShortReplyTokens is the size up to which an expanded search also shows the
	// functions that it calls. Reading that much costs a third of a turn.
	ShortReplyTokens = 700
	// maxUnresolvedEdges bounds the unresolved callers that are listed for one function.
	maxUnresolvedEdges = 3
	maxListedNames     = 6
	topLevelName       = "(top level)"
)

// CallNode is one line of a call tree.
type CallNode struct {
	Name string `json:"name"`
	File string `json:"file"`
	// Line is that of the call in a tree of callers, and otherwise that of the declaration.
	Line         int  `json:"line"`
	IsUnresolved bool `json:"unresolved,omitempty"`
	// IsCycle marks an ancestor, and IsRepeated a function whose edges are listed elsewhere.
	IsCycle    bool `json:"cycle,omitempty"`
	IsRepeated bool `json:"repeated,omitempty"`
	// IsTruncated marks a function whose edges were not explored.
	IsTruncated     bool     `json:"truncated,omitempty"`
	TestCallCount   int      `json:"testCalls,omitempty"`
	OmittedCount    int      `json:"omitted,omitempty"`
	UnresolvedCount int      `json:"omittedUnresolved,omitempty"`
	UnresolvedNames []string `json:"unresolvedCalls,omitempty"`
	// RepeatedNames are the callees that have their line elsewhere in the tree.
	RepeatedNames []string   `json:"repeatedCalls,omitempty"`
	Children      []CallNode `json:"children,omitempty"`
}

// treeBuilder turns a graph into a tree within a width and a depth.
type treeBuilder struct {
	maxSiblings, maxDepth int
	// foldsRepeats gives each function one line. It is set for callees, whose
	// lines do not depend on the edge.
	foldsRepeats                bool
	listed, expanded, ancestors map[*Function]bool
	// functions are those in the tree, in the order that they were reached.
	functions []*Function
	// heights caches the longest chain of edges below a function.
	heights map[*Function]int
}

func (b *treeBuilder) buildForest(graph *CallGraph, foldsRepeats bool) []CallNode {
	if graph == nil {
		return nil
	}
	b.foldsRepeats = foldsRepeats
	b.listed = map[*Function]bool{}
	b.expanded = map[*Function]bool{}
	b.ancestors = map[*Function]bool{}
	var nodes []CallNode
	for _, root := range graph.Roots {
		nodes = append(nodes, b.buildNode(Edge{Function: root, Site: root.Reference}, 0))
	}
	return nodes
}

func (b *treeBuilder) buildNode(edge Edge, depth int) CallNode {
	node := CallNode{Name: topLevelName, File: edge.Site.File.Name, Line: edge.Site.Line(), IsUnresolved: edge.IsUnresolved}
	function := edge.Function
	if function == nil {
		return node
	}
	node.Name = function.Decl.Name
	if edge.IsUnresolved {
		return node
	}
	b.functions = append(b.functions, function)
	b.listed[function] = true
	switch {
	case b.ancestors[function]:
		node.IsCycle = true
	case !function.IsExplored || depth >= b.maxDepth:
		node.IsTruncated = true
	case b.expanded[function] || depth > function.Depth:
		node.IsRepeated = len(function.Edges) > 0
	default:
		b.expanded[function] = true
		b.ancestors[function] = true
		b.addChildren(&node, function, depth)
		delete(b.ancestors, function)
	}
	return node
}

func (b *treeBuilder) addChildren(node *CallNode, function *Function, depth int) {
	node.TestCallCount = function.TestCallCount
	node.UnresolvedNames = function.UnresolvedNames
	resolved := slices.DeleteFunc(slices.Clone(function.Edges), func(e Edge) bool { return e.IsUnresolved })
	unresolved := slices.DeleteFunc(slices.Clone(function.Edges), func(e Edge) bool { return !e.IsUnresolved })
	resolved = slices.DeleteFunc(resolved, func(e Edge) bool {
		isRepeat := b.foldsRepeats && !b.ancestors[e.Function] && (b.listed[e.Function] || e.Function.Depth <= depth)
		if isRepeat {
			node.RepeatedNames = append(node.RepeatedNames, e.Function.Text())
		}
		return isRepeat
	})
	if len(resolved) > b.maxSiblings {
		// The longest chains are the ones that reach an entry point.
		slices.SortStableFunc(resolved, func(x, y Edge) int { return b.getHeight(y.Function) - b.getHeight(x.Function) })
		node.OmittedCount = len(resolved) - b.maxSiblings
		resolved = resolved[:b.maxSiblings]
	}
	listedCount := min(len(unresolved), maxUnresolvedEdges, b.maxSiblings)
	node.UnresolvedCount = len(unresolved) - listedCount
	for _, edge := range slices.Concat(resolved, unresolved[:listedCount]) {
		node.Children = append(node.Children, b.buildNode(edge, depth+1))
	}
}

func (b *treeBuilder) getHeight(function *Function) int {
	height, isCached := b.heights[function]
	if isCached || function == nil {
		return height
	}
	for _, edge := range function.Edges {
		if edge.Function != nil && edge.Function.Depth > function.Depth {
			height = max(height, 1+b.getHeight(edge.Function))
		}
	}
	b.heights[function] = height
	return height
}

// NewCallReport fits the trees of callers and callees, either of which may be
// nil, to the budget. It drops siblings before depth.
func NewCallReport(callers, callees *CallGraph, options ReportOptions) Report {
	heights := map[*Function]int{}
	buildReport := func(maxSiblings, maxDepth int) (Report, []*Function) {
		builder := treeBuilder{maxSiblings: maxSiblings, maxDepth: maxDepth, heights: heights}
		report := Report{Callers: builder.buildForest(callers, false), Callees: builder.buildForest(callees, true)}
		report.summary = "call tree"
		if callers != nil {
			report.Notes = callers.notes
		}
		return report, builder.functions
	}
	treeBudget := options.Budget
	fits := func(maxSiblings, maxDepth int) bool {
		report, _ := buildReport(maxSiblings, maxDepth)
		return report.fitsBudget(treeBudget)
	}
	maxDepth := MaxCallDepth
	// Bodies get up to two thirds of the budget, but never at the cost of depth.
	if narrowest, _ := buildReport(1, maxDepth); options.Expand && narrowest.fitsBudget(treeBudget/3) {
		treeBudget /= 3
	}
	maxSiblings := reply.FindLargestFitting(treeBudget.EstimateMaxLineCount(), func(n int) bool { return fits(n, maxDepth) })
	if maxSiblings == 0 {
		maxSiblings = 1
		maxDepth = reply.FindLargestFitting(MaxCallDepth, func(n int) bool { return fits(1, n) })
	}
	report, functions := buildReport(maxSiblings, maxDepth)
	if !options.Expand {
		return report
	}
	slices.SortStableFunc(functions, func(a, b *Function) int { return a.Depth - b.Depth })
	declarations := make([]Declaration, len(functions))
	for i, function := range functions {
		declarations[i] = function.Declaration
	}
	_, treeTokens := report.RenderText()
	builder := newExcerptBuilder()
	for _, body := range selectBodies(declarations, int(options.Budget)-treeTokens) {
		builder.addBody(body)
	}
	report.Excerpts = builder.buildExcerpts(true)
	return report
}

func writeCallTree(w *reply.Writer, heading string, roots []CallNode) {
	if len(roots) > 0 {
		w.WriteText(heading)
	}
	for _, root := range roots {
		root.writeLines(w, 0)
	}
}

func (n CallNode) writeLines(w *reply.Writer, depth int) {
	indentation := strings.Repeat(" ", depth)
	line := n.Name + " " + formatLocation(n.File, n.Line)
	switch {
	case n.IsUnresolved:
		line += " (unresolved)"
	case n.IsCycle:
		line += " (cycle)"
	case n.IsRepeated:
		line += " (repeated)"
	case n.IsTruncated:
		line += " " + text.Ellipsis
	}
	if len(n.RepeatedNames) > 0 {
		line += " (also calls " + text.FormatList(n.RepeatedNames, maxListedNames) + ")"
	}
	if n.TestCallCount > 0 {
		line += fmt.Sprintf(" (+%d in tests)", n.TestCallCount)
	}
	w.WriteText(indentation, line)
	for _, child := range n.Children {
		child.writeLines(w, depth+1)
	}
	if n.OmittedCount > 0 {
		w.WriteText(indentation, fmt.Sprintf(" +%d more", n.OmittedCount))
	}
	if n.UnresolvedCount > 0 {
		w.WriteText(indentation, fmt.Sprintf(" +%d unresolved", n.UnresolvedCount))
	}
	if len(n.UnresolvedNames) > 0 {
		w.WriteText(indentation, " unresolved: ", text.FormatList(n.UnresolvedNames, maxListedNames))
	}
}

// NewCalledFunctionsReport shows those of callees that are short and fit in budget.
// ok is false if there is none.
func NewCalledFunctionsReport(callees []Declaration, budget reply.Budget) (_ Report, ok bool) {
	const maxLineCount, summaryTokens = 40, 12
	callees = slices.DeleteFunc(slices.Clone(callees), func(d Declaration) bool {
		return d.Decl.End-d.Decl.Start >= maxLineCount || d.IsAbstract()
	})
	for i := range callees {
		callees[i].Decl.DocStart = callees[i].Decl.Start
	}
	builder := newExcerptBuilder()
	for _, body := range selectBodies(callees, int(budget)-summaryTokens) {
		builder.addBody(body)
	}
	report := Report{summary: "called on the matching lines", Excerpts: builder.buildExcerpts(true)}
	return report, len(report.Excerpts) > 0
}
