package move

import (
	"regexp"
	"slices"
	"strings"
)

// functionDeclaration matches the result of summarizeStatement for a statement that only
// defines a function or a class.
var functionDeclaration = regexp.MustCompile(`^(export )?(default )?((const|let|var) [\w$]+ ?(:[^=;]*)?= ?)?(async ?)?(` +
	`function\b[^(;]*\([^(;]*\{|` +
	`(<[^;]*> ?)?(\(|[\w$]+) ?(:[^=;]*)?=>[^,;]*|` +
	`(abstract )?class\b[^(;]*\{);?$`)

// hasLoadTimeDependency reports whether one of members, which form an import cycle through
// the JavaScript module m, may read a name of the cycle while it loads before m. Calls are
// not traced: a top-level name of a member counts, since it may be a function that reads another.
func (p *declarationPlanner) hasLoadTimeDependency(m *Module, members map[*Module]bool) bool {
	for _, source := range p.modules {
		if !members[source] && !p.isSource(source) {
			continue
		}
		for _, use := range source.loadScopes().uses {
			owner := p.findOwner(source, use.Start)
			if owner != m && members[owner] && source.mayRunOnLoad(use) && p.isProvidedBy(members, binding{source, use.name}) {
				return true
			}
		}
	}
	return false
}

// isProvidedBy reports whether b is declared in or imported from one of modules after the moves.
func (p *declarationPlanner) isProvidedBy(modules map[*Module]bool, b binding) bool {
	clauses := b.module.listBindingClauses(b.name)
	if len(clauses) == 0 {
		return modules[p.getFinalModule(b)]
	}
	return slices.ContainsFunc(clauses, func(c clause) bool {
		origin, _ := p.findClauseOrigin(c)
		return modules[p.byPath[c.statement.Path]] || modules[p.destinations[origin]]
	})
}

// mayRunOnLoad reports whether use may read a top-level name while m loads. Any function
// that is not itself a top-level declaration, such as a callback, may run.
func (m *Module) mayRunOnLoad(use nameUse) bool {
	if !use.isTopLevel || use.isTypeOnly || use.Start == use.declarationOffset {
		return false
	}
	first := m.findStatement(use.Start)
	if m.tokens.IsWord(first, "export") && m.tokens.HasKind(first+1, "{") && m.findToken(use.Start) < m.tokens.Skip(first+1) {
		return false // An export list does not read its names.
	}
	end := len(m.tokens.Tokens)
	if index, _ := slices.BinarySearch(m.statementStarts, first+1); index < len(m.statementStarts) {
		end = m.statementStarts[index]
	}
	return use.isEager || !functionDeclaration.MatchString(m.summarizeStatement(first, end)) || m.hasClassInitializer(first, end)
}

// summarizeStatement returns the tokens in [first, end), with each bracketed group reduced
// to its opening bracket and each gap to one space.
func (m *Module) summarizeStatement(first, end int) string {
	var summary strings.Builder
	for i := first; i < end; i = m.tokens.Skip(i) {
		if i > first && !m.tokens.IsAdjacent(i) {
			summary.WriteString(" ")
		}
		summary.WriteString(m.tokens.TextAt(i))
	}
	return summary.String()
}

// hasClassInitializer reports whether the tokens in [first, end) have a static member or a
// decorator, which may run when their class is defined.
func (m *Module) hasClassInitializer(first, end int) bool {
	for i := first; i < end; i++ {
		if m.tokens.IsWord(i, "static") || strings.HasPrefix(m.tokens.TextAt(i), "@") {
			return true
		}
	}
	return false
}
