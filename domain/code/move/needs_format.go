package move

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/imports"
	"github.com/parecode/parecode/domain/code/outline"
)

// findStyleModel returns a statement that imports a module of the workspace,
// preferably from m, and the module that has it.
func (p *declarationPlanner) findStyleModel(m *Module) (*Import, *Module) {
	for _, other := range slices.Concat([]*Module{m, cmp.Or(p.models[m], m)}, p.modules) {
		for _, statement := range other.Imports {
			isComparable := other == m || other == p.models[m] || (path.Ext(other.Path) == path.Ext(m.Path) && path.Dir(other.Path) == path.Dir(m.Path))
			if isComparable && p.byPath[statement.Path] != nil && (m.isPython() || imports.IsRelative(statement.Specifier)) {
				return statement, other
			}
		}
	}
	return nil, nil
}

func (p *declarationPlanner) formatSpecifier(n *need, user *Module) string {
	model := n.model
	modelModule := n.modelModule
	if model == nil {
		model, modelModule = p.findStyleModel(user)
	}
	switch {
	case user.isPython() && n.model != nil && (n.target == "" || (n.target == model.Path && !model.isPythonRelative())):
		return model.Specifier
	case user.isPython():
		return p.formatPythonSpecifier(user, n.target, model)
	case model == nil:
		// Node.js needs the extension in JavaScript, and TypeScript does not.
		model = &Import{Specifier: "./m.js", Path: "m.js"}
		if outputExtensions[path.Ext(user.Path)] != "" {
			model.Specifier = "./m"
		}
		modelModule = user
	}
	return p.formatScriptSpecifier(model, modelModule.Path, user.Path, cmp.Or(n.target, model.getScriptTarget(modelModule.Path)))
}

// formatPythonSpecifier names target in user, in the style of model, which may be nil.
func (p *declarationPlanner) formatPythonSpecifier(user *Module, target string, model *Import) string {
	modulePath := getModulePath(target)
	root := ""
	if model != nil {
		root = model.getPythonRoot()
	}
	// A script imports from its subdirectories as namespace packages.
	if directory := path.Dir(user.Path); root == "" && p.layout.findTopPackage(target) == "" && !p.layout.packages[directory] {
		root = directory
	}
	isRelative := (model != nil && model.isPythonRelative()) || (model == nil && p.layout.findTopPackage(user.Path) != "")
	specifier := p.layout.formatSpecifier(user.Path, modulePath, root, isRelative)
	p.checkSpecifier(specifier)
	if root := (&Import{Specifier: specifier, Path: target}).getPythonRoot(); root != "" && !p.isOnImportPath(user, root) {
		p.addConflict("%s cannot import %s, which is in another source root. Choose another file", user.Name, p.formatPath(target))
	}
	return specifier
}

func (n *need) formatClause() string {
	if n.local != "" && (n.hasAlias || n.local != n.imported) {
		return n.imported + " as " + n.local
	}
	return n.imported
}

// isListed reports whether the clause can share a list with others.
func (n *need) isListed() bool {
	return n.imported != imports.Namespace && (n.imported != imports.Default || n.kind == imports.Reexport)
}

// groupByStatement groups the needs that can share a statement.
func (p *declarationPlanner) groupByStatement(m *Module, needs []*need) [][]*need {
	var groups [][]*need
	sharesLines := !cmp.Or(p.models[m], m).importsOneNamePerLine()
	for _, n := range needs {
		index := slices.IndexFunc(groups, func(group []*need) bool {
			first := group[0]
			return sharesLines && n.isListed() && first.isListed() && n.kind == first.kind && n.isTypeOnly == first.isTypeOnly && p.formatSpecifier(n, m) == p.formatSpecifier(first, m)
		})
		if index < 0 {
			groups = append(groups, []*need{n})
		} else {
			groups[index] = append(groups[index], n)
		}
	}
	return groups
}

func (p *declarationPlanner) formatStatements(m *Module, groups [][]*need, indentation string) []string {
	var statements []string
	for _, group := range groups {
		statements = append(statements, p.formatStatement(m, group, indentation))
	}
	return statements
}

func (m *Module) sortByName(needs []*need) []*need {
	compare := m.listNameOrders()[0]
	return slices.SortedStableFunc(slices.Values(needs), func(a, b *need) int { return compare(a.imported, b.imported) })
}

// formatStatement returns the one statement of needs. indentation is that of its
// first line, which the result omits.
func (p *declarationPlanner) formatStatement(m *Module, needs []*need, indentation string) string {
	first := needs[0]
	specifier := p.formatSpecifier(first, m)
	var clauses []string
	for _, n := range m.sortByName(needs) {
		clauses = append(clauses, n.formatClause())
	}
	switch {
	case !m.isPython():
		return p.formatScriptImport(m, needs, specifier, clauses, indentation)
	case first.kind != imports.ModuleImport:
		return p.selectWrapStyle(m, needs).formatPythonImport(specifier, clauses, indentation)
	case first.hasAlias:
		return "import " + specifier + " as " + first.local
	}
	return "import " + specifier
}

// formatScriptImport takes its quotes, spaces and semicolon from an existing statement.
func (p *declarationPlanner) formatScriptImport(m *Module, needs []*need, specifier string, clauses []string, indentation string) string {
	n := needs[0]
	quote := `"`
	ending := ";"
	padding := " "
	isStyled := func(i *Import) bool { return i.Kind != imports.Call }
	for _, other := range slices.Concat([]*Module{m, n.modelModule}, p.modules) {
		if i := slices.IndexFunc(other.Imports, isStyled); i >= 0 {
			style := other.Imports[i]
			quote = string(other.Content[style.SpecifierSpan.End])
			if other.Content[style.End-1] != ';' {
				ending = ""
			}
			if list := other.getText(style.ListSpan); len(list) > 2 && outline.IsIdentifierByte(list[1]) {
				padding = ""
			}
			break
		}
	}
	keyword := "import "
	if n.kind == imports.Reexport {
		keyword = "export "
	}
	if n.isTypeOnly && outputExtensions[path.Ext(m.Path)] != "" {
		keyword += "type "
	}
	names := "{" + padding + strings.Join(clauses, ", ") + padding + "}"
	if n.imported == imports.Namespace {
		names = clauses[0]
	} else if !n.isListed() {
		names = n.local
	}
	attributes := ""
	if n.model != nil && n.model.Path == n.target && n.model.Kind != imports.Call {
		attributes = strings.TrimSuffix(string(n.modelModule.Content[n.model.SpecifierSpan.End+1:n.model.End]), ";")
	}
	suffix := " from " + quote + specifier + quote + attributes + ending
	statement := keyword + names + suffix
	style := p.selectWrapStyle(m, needs)
	// Prettier leaves a single name on one line, whatever its length.
	isWrappable := n.isListed() && (len(clauses) > 1 || style.minWrappedNames == 1)
	if isWrappable && style.shouldWrap(len(indentation+statement), len(clauses)) {
		return style.wrapClauses(keyword+"{", clauses, indentation) + "}" + suffix
	}
	return statement
}

// formatNeeds returns sorted whole lines. In Python a blank line separates their groups.
func (p *declarationPlanner) formatNeeds(m *Module, needs []*need) string {
	var lines strings.Builder
	statements := p.splitByKey(m, needs)
	for i, shared := range statements {
		if i > 0 && m.isPython() && p.getNeedKey(m, shared[0]).group != p.getNeedKey(m, statements[i-1][0]).group {
			lines.WriteString("\n")
		}
		lines.WriteString(p.formatStatement(m, shared, "") + "\n")
	}
	return lines.String()
}

// formatHeader returns the lines of needs, with Python's conditional imports last.
func (p *declarationPlanner) formatHeader(m *Module, needs []*need) string {
	plain, guarded := m.splitGuardedNeeds(needs)
	paragraphs := []string{p.formatNeeds(m, plain)}
	for _, c := range p.conditionalCopies[m] {
		paragraphs = append(paragraphs, p.renderConditionalImport(c, m))
	}
	if len(guarded) > 0 {
		paragraphs = append(paragraphs, "if TYPE_CHECKING:\n    "+strings.Join(p.formatStatements(m, p.splitByKey(m, guarded), "    "), "\n    ")+"\n")
	}
	return strings.TrimPrefix(strings.Join(paragraphs, "\n"), "\n")
}

// splitGuardedNeeds separates the needs that go under Python's "if TYPE_CHECKING:".
func (m *Module) splitGuardedNeeds(needs []*need) (plain, guarded []*need) {
	for _, n := range needs {
		if m.isPython() && n.isTypeOnly {
			guarded = append(guarded, n)
		} else {
			plain = append(plain, n)
		}
	}
	return plain, guarded
}
