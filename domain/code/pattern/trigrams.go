package pattern

import (
	"regexp/syntax"

	"github.com/parecode/parecode/domain/code/trigram"
)

// BuildTrigramQuery returns a query that every text with a match of p satisfies.
func (p *Pattern) BuildTrigramQuery() trigram.Query { return buildTrigramQuery(p.tree) }

func buildTrigramQuery(node *syntax.Regexp) trigram.Query {
	var parts []trigram.Query
	if node.Op == syntax.OpLiteral {
		for piece := range splitLiteral(node) {
			parts = append(parts, trigram.RequireText(piece))
		}
	}
	for _, sub := range node.Sub {
		parts = append(parts, buildTrigramQuery(sub))
	}
	switch {
	case node.Op == syntax.OpAlternate:
		return trigram.RequireAny(parts)
	case node.Op == syntax.OpStar, node.Op == syntax.OpQuest, node.Op == syntax.OpRepeat && node.Min == 0:
		return trigram.Query{}
	default:
		return trigram.RequireAll(parts)
	}
}
