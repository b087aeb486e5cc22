package move

import (
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/scopegraph"
	"github.com/parecode/parecode/domain/common/text"
)

// conditionalImport is a top-level "try" or "if" statement of Python that only
// imports names and assigns their fallbacks.
type conditionalImport struct {
	module *Module
	// Span is whole lines.
	text.Span
	names []string
}

// listConditionalImports returns the statements that can be copied to another module.
func (m *Module) listConditionalImports() []*conditionalImport {
	if m.conditionalImports != nil || !m.isPython() {
		return m.conditionalImports
	}
	m.conditionalImports = []*conditionalImport{}
	for _, first := range m.loadScopes().statementStarts {
		if !m.tokens.IsWord(first, "try", "if") {
			continue
		}
		span, isSimple := m.scanConditional(first)
		c := &conditionalImport{module: m, Span: span}
		for name, decls := range m.graph.Scope.Names {
			if slices.ContainsFunc(decls, func(d *scopegraph.Decl) bool { return containsOffset(span, d.Offset) }) {
				c.names = append(c.names, name)
			}
		}
		if isSimple && len(c.listImports()) > 0 && c.isSelfContained() {
			m.conditionalImports = append(m.conditionalImports, c)
		}
	}
	return m.conditionalImports
}

// scanConditional returns the lines of the compound statement at token first, and
// whether its suites have only imports and assignments without a call.
func (m *Module) scanConditional(first int) (_ text.Span, isSimple bool) {
	isSimple = true
	isAssignment := false
	i := m.tokens.Skip(first)
	for ; i < len(m.tokens.Tokens); i = m.tokens.Skip(i) {
		if m.tokens.StartsLine(i) {
			isClause := m.tokens.IsWord(i, "except", "else", "elif", "finally")
			if m.tokens.At(i).Indent == 0 && !isClause {
				break
			}
			isKeyword := isClause || m.tokens.IsWord(i, "import", "from", "pass", "raise", "try", "if")
			isAssignment = !isKeyword && m.tokens.HasKind(i+1, "=:")
			isSimple = isSimple && (isKeyword || isAssignment)
		}
		isSimple = isSimple && (!isAssignment || !m.tokens.HasKind(i, "([{"))
	}
	return expandToLines(m.File, text.Span{Start: m.tokens.SpanAt(first).Start, End: m.tokens.SpanAt(i - 1).End}), isSimple
}

func (c *conditionalImport) listImports() []*Import {
	return slices.DeleteFunc(slices.Clone(c.module.Imports), func(i *Import) bool { return !containsOffset(c.Span, i.Start) })
}

// isSelfContained reports whether c alone binds its names, and uses no others but imports.
func (c *conditionalImport) isSelfContained() bool {
	m := c.module
	for _, name := range c.names {
		isOutside := func(d *scopegraph.Decl) bool { return !containsOffset(c.Span, d.Offset) }
		if slices.ContainsFunc(m.graph.Scope.Names[name], isOutside) || len(m.listBindingClauses(name)) > 0 {
			return false
		}
	}
	return !slices.ContainsFunc(c.listImports(), (*Import).isWildcard) && !slices.ContainsFunc(m.uses, func(use nameUse) bool {
		if slices.Contains(c.names, use.name) {
			return use.isTopLevel && !containsOffset(c.Span, use.Start) && m.isAssignment(use)
		}
		return use.isTopLevel && containsOffset(c.Span, use.Start) && len(m.listBindingClauses(use.name)) == 0
	})
}

// renderConditionalImport returns the lines of c as user must spell them.
func (p *declarationPlanner) renderConditionalImport(c *conditionalImport, user *Module) string {
	var output strings.Builder
	offset := c.Start
	for _, statement := range c.listImports() {
		output.WriteString(p.renderSpan(c.module.File, text.Span{Start: offset, End: statement.SpecifierSpan.Start}))
		output.WriteString(p.formatSpecifier(&need{model: statement, modelModule: c.module, target: statement.Path}, user))
		offset = statement.SpecifierSpan.End
	}
	output.WriteString(p.renderSpan(c.module.File, text.Span{Start: offset, End: c.End}))
	return strings.TrimRight(strings.ReplaceAll(output.String(), "\r\n", "\n"), "\n") + "\n"
}

// copyConditionalImport gives user the conditional import that binds name in m. It
// returns false if there is none, or if user must import the name from m instead.
func (p *declarationPlanner) copyConditionalImport(m, user *Module, name string) bool {
	index := slices.IndexFunc(m.listConditionalImports(), func(c *conditionalImport) bool { return slices.Contains(c.names, name) })
	if index < 0 || user == m {
		return false
	}
	c := m.conditionalImports[index]
	isSame := func(other *conditionalImport) bool {
		return p.renderConditionalImport(other, user) == p.renderConditionalImport(c, user)
	}
	if slices.ContainsFunc(slices.Concat(user.listConditionalImports(), p.conditionalCopies[user]), isSame) {
		return true
	}
	isAffected := func(i *Import) bool { return i.Path == user.Path || p.isSource(p.byPath[i.Path]) }
	if slices.ContainsFunc(c.listImports(), isAffected) || slices.ContainsFunc(c.names, func(name string) bool { return p.keepsName(user, name) }) {
		return false
	}
	p.conditionalCopies[user] = append(p.conditionalCopies[user], c)
	for _, use := range m.uses {
		if use.isTopLevel && containsOffset(c.Span, use.Start) {
			p.carryImports(m, user, use)
		}
	}
	return true
}

// listConditionalNeeds returns the imports in the statements that are copied to m.
func (p *declarationPlanner) listConditionalNeeds(m *Module) []*need {
	var needs []*need
	for _, c := range p.conditionalCopies[m] {
		for _, statement := range c.listImports() {
			for _, name := range statement.Names {
				needs = append(needs, p.copyClause(c.module, clause{statement, name}))
			}
		}
	}
	return needs
}

// removeConditionalImports removes the conditional imports of m that only moved code
// used, and returns their spans.
func (p *declarationPlanner) removeConditionalImports(m *Module) []text.Span {
	var spans []text.Span
	for _, c := range m.listConditionalImports() {
		uses := slices.DeleteFunc(slices.Clone(m.uses), func(use nameUse) bool {
			return !use.isTopLevel || !slices.Contains(c.names, use.name) || containsOffset(c.Span, use.Start)
		})
		isNeeded := slices.ContainsFunc(uses, func(use nameUse) bool {
			user := p.findOwner(m, use.Start)
			return user == m || slices.ContainsFunc(p.needs[user], func(n *need) bool { return n.origin == binding{m, use.name} })
		})
		isReexported := func(name string) bool {
			mayBeAPI := func(i *Import) bool {
				return p.mayBePackageAPI(m, i, name) || slices.ContainsFunc(i.Names, hasRedundantAlias)
			}
			return p.isImportedFrom(m, name) || (m.isPackage() && slices.ContainsFunc(c.listImports(), mayBeAPI))
		}
		if len(uses) > 0 && !isNeeded && !slices.ContainsFunc(c.names, isReexported) {
			p.removeStatement(m.File, c.Span)
			spans = append(spans, c.Span)
		}
	}
	return spans
}
