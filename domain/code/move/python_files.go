package move

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/imports"
	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/text"
)

// pythonLayout is a set of Python files. A module path is a file's path without its
// extension, or a package's directory.
type pythonLayout struct {
	modules, packages, directories map[string]bool
}

func newPythonLayout(paths []string) pythonLayout {
	layout := pythonLayout{modules: map[string]bool{}, packages: map[string]bool{}, directories: map[string]bool{}}
	for _, filePath := range paths {
		layout.modules[getModulePath(filePath)] = true
		if getModulePath(filePath) == path.Dir(filePath) {
			layout.packages[path.Dir(filePath)] = true
		}
		for directory := range workspace.WalkAncestors(path.Dir(filePath)) {
			layout.directories[directory] = true
		}
	}
	return layout
}

func getModulePath(filePath string) string {
	return strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(filePath, ".py"), ".pyi"), "/__init__")
}

// findTopPackage returns the outermost package that is or contains location, or "".
func (l pythonLayout) findTopPackage(location string) string {
	top := ""
	for ancestor := range workspace.WalkAncestors(location) {
		if l.packages[ancestor] {
			top = ancestor
		} else if top != "" {
			break
		}
	}
	return top
}

func (l pythonLayout) findRoot(modulePath string) string {
	return path.Dir(cmp.Or(l.findTopPackage(modulePath), modulePath))
}

// formatSpecifier names modulePath in importer. root is the source root of an
// absolute specifier, or "" if it is to be inferred.
func (l pythonLayout) formatSpecifier(importer, modulePath, root string, prefersRelative bool) string {
	if prefersRelative && l.findTopPackage(importer) == l.findTopPackage(modulePath) {
		relative := makeRelative(path.Dir(importer), modulePath) + "/"
		name := strings.TrimPrefix(strings.ReplaceAll(relative, "../", ""), "./")
		return strings.Repeat(".", 1+strings.Count(relative, "../")) + strings.ReplaceAll(strings.TrimSuffix(name, "/"), "/", ".")
	}
	if root == "" || !isUnder(root, modulePath) {
		root = l.findRoot(modulePath)
	}
	return strings.ReplaceAll(makeRelative(root, modulePath), "/", ".")
}

func (i *Import) isPythonRelative() bool { return strings.HasPrefix(i.Specifier, ".") }

// getPythonRoot returns the directory that an absolute specifier starts from, or "".
func (i *Import) getPythonRoot() string {
	if i.isPythonRelative() {
		return ""
	}
	return strings.TrimSuffix(getModulePath(i.Path), "/"+strings.ReplaceAll(i.Specifier, ".", "/"))
}

// getBoundModule returns the module that c binds a name to, or "".
func (l pythonLayout) getBoundModule(c clause) string {
	modulePath := getModulePath(c.statement.Path)
	switch {
	case c.statement.Path == "":
		return ""
	case c.statement.Kind != imports.ModuleImport:
		if submodule := modulePath + "/" + c.Imported; l.modules[submodule] || l.directories[submodule] {
			return submodule
		}
		return ""
	case c.LocalSpan.Start == c.Start:
		return path.Join(c.statement.getPythonRoot(), c.Local)
	}
	return modulePath
}

// followSubmodules returns the module that the first count of members lead to.
func (l pythonLayout) followSubmodules(m *Module, modulePath string, members []text.Span) (_ string, count int) {
	for _, member := range members {
		next := modulePath + "/" + m.getText(member)
		if !l.modules[next] && !l.directories[next] {
			break
		}
		modulePath = next
		count++
	}
	return modulePath, count
}

// addPackageFiles creates each __init__.py that the file at newPath needs, if
// source is in a package.
func (e *editor) addPackageFiles(before, after pythonLayout, source *Module, newPath string) {
	if !before.packages[path.Dir(source.Path)] {
		return
	}
	root := after.findTopPackage(path.Dir(path.Dir(newPath)))
	if root == "" && !after.packages[path.Dir(newPath)] {
		root = before.findRoot(source.Path)
	}
	for directory := path.Dir(newPath); root != "" && isUnder(root, directory); directory = path.Dir(directory) {
		if !after.packages[directory] && !before.directories[directory] {
			after.packages[directory] = true
			e.plan.NewFiles[directory+"/__init__.py"] = ""
		}
	}
}

type pythonFilePlanner struct {
	*editor
	before, after pythonLayout
	// newModules maps the module paths that change.
	newModules map[string]string
}

// PlanPythonFiles rewrites the imports and dotted names that file moves invalidate.
func PlanPythonFiles(request Request, modules []*Module) Plan {
	var oldPaths, newPaths []string
	newModules := map[string]string{}
	// A stub comes last, so that its source decides.
	for _, m := range slices.Backward(modules) {
		oldPaths = append(oldPaths, m.Path)
		newPaths = append(newPaths, request.getNewPath(m.Path))
		newModules[getModulePath(m.Path)] = getModulePath(request.getNewPath(m.Path))
	}
	maps.DeleteFunc(newModules, func(oldPath, newPath string) bool { return oldPath == newPath })
	p := pythonFilePlanner{editor: newEditor(request), before: newPythonLayout(oldPaths), after: newPythonLayout(newPaths), newModules: newModules}
	for _, m := range modules {
		if newPath := p.NewPaths[m.Path]; newPath != "" {
			p.addPackageFiles(p.before, p.after, m, newPath)
		}
	}
	for _, m := range modules {
		for _, statement := range m.Imports {
			if statement.Path == "" {
				continue
			}
			if statement.Kind == imports.Import {
				p.rewriteFromImport(m, statement)
			} else {
				p.rewriteModuleImport(m, statement)
			}
		}
	}
	return p.buildPlan()
}

func (p pythonFilePlanner) getNewModule(modulePath string) string {
	return cmp.Or(p.newModules[modulePath], modulePath)
}

// formatModule names the new module path in m, in the style of statement.
func (p pythonFilePlanner) formatModule(m *Module, statement *Import, modulePath string, prefersRelative bool) string {
	root := statement.getPythonRoot()
	if root == p.before.findRoot(getModulePath(statement.Path)) && p.after.findTopPackage(modulePath) != "" {
		root = ""
	}
	specifier := p.after.formatSpecifier(p.getNewPath(m.Path), modulePath, root, prefersRelative)
	p.checkSpecifier(specifier)
	return specifier
}

func (e *editor) checkSpecifier(specifier string) {
	if slices.ContainsFunc([]byte(specifier), func(c byte) bool { return c != '.' && !outline.IsIdentifierByte(c) }) {
		e.addConflict("%q is not a valid Python module name. Choose another path", specifier)
	}
}

func (p pythonFilePlanner) rewriteModuleImport(m *Module, statement *Import) {
	c := clause{statement, statement.Names[0]}
	var additions []string
	if newModule := p.newModules[getModulePath(statement.Path)]; newModule != "" {
		specifier := p.formatModule(m, statement, newModule, false)
		p.replaceSpan(m.File, statement.SpecifierSpan, specifier)
		// "import a.b" also binds a, which the new statement may not.
		if top, _, _ := strings.Cut(specifier, "."); top != c.Local && c.LocalSpan.Start == c.Start && p.hasUnmovedUse(m, c) {
			additions = append(additions, "import "+c.Local)
		}
	}
	p.appendStatements(m, statement, append(additions, p.rewriteDottedUses(m, c)...))
}

func (p pythonFilePlanner) appendStatements(m *Module, statement *Import, additions []string) {
	for _, addition := range additions {
		p.insertText(m.File, statement.End, m.getSeparator(statement)+addition)
	}
}

func (p pythonFilePlanner) hasUnmovedUse(m *Module, c clause) bool {
	return slices.ContainsFunc(m.listClauseUses(c), func(use nameUse) bool {
		modulePath, _ := p.before.followSubmodules(m, p.before.getBoundModule(c), m.listMembers(use))
		return p.newModules[modulePath] == ""
	})
}

// rewriteDottedUses rewrites each chain from the name of c to a module that moves.
// It returns the import statements that the new chains need.
func (p pythonFilePlanner) rewriteDottedUses(m *Module, c clause) (additions []string) {
	bound := p.before.getBoundModule(c)
	isAffected := false
	for oldModule := range p.newModules {
		isAffected = isAffected || isUnder(bound, oldModule+"/")
	}
	if bound == "" || !isAffected {
		return nil
	}
	isAbsolute := c.statement.Kind == imports.ModuleImport && c.LocalSpan.Start == c.Start
	for _, use := range m.listClauseUses(c) {
		members := m.listMembers(use)
		modulePath, count := p.before.followSubmodules(m, bound, members)
		span := use.Span
		if count > 0 {
			span.End = members[count-1].End
		}
		newModule := p.getNewModule(modulePath)
		newBound := p.getNewModule(bound)
		isImported := slices.ContainsFunc(m.Imports, func(i *Import) bool { return i.Kind == imports.ModuleImport && getModulePath(i.Path) == modulePath })
		keepsMembers := makeRelative(newBound, newModule) == makeRelative(bound, modulePath)
		if (keepsMembers && (!isAbsolute || newModule == modulePath)) || p.isReplaced(m, span) {
			continue
		}
		specifier := p.formatModule(m, c.statement, newModule, false)
		p.replaceSpan(m.File, span, specifier)
		if !isImported && !keepsMembers {
			additions = appendUnique(additions, "import "+specifier)
		}
	}
	return additions
}

// isReplaced reports whether another import of the same name has rewritten span.
func (e *editor) isReplaced(m *Module, span text.Span) bool {
	return slices.ContainsFunc(e.splices[m.File], func(s splice) bool { return s.Start < span.End && span.Start < s.End })
}

// rewriteFromImport splits statement if its names now come from several modules.
func (p pythonFilePlanner) rewriteFromImport(m *Module, statement *Import) {
	oldModule := getModulePath(statement.Path)
	clausesBySpecifier := map[string][]string{}
	var specifiers, additions, clauses []string
	for _, name := range statement.Names {
		c := clause{statement, name}
		parent := p.getNewModule(oldModule)
		clauseText := p.renderSpan(m.File, name.Span)
		if submodule := p.before.getBoundModule(c); submodule != "" {
			parent = path.Dir(p.getNewModule(submodule))
			clauseText = p.renameClause(m, c, path.Base(p.getNewModule(submodule)))
			additions = append(additions, p.rewriteDottedUses(m, c)...)
		}
		specifier := statement.Specifier
		if parent != oldModule || (statement.isPythonRelative() && p.NewPaths[m.Path] != "") {
			specifier = p.formatModule(m, statement, parent, statement.isPythonRelative())
			if p.before.getBoundModule(c) != "" && !p.after.packages[parent] && (parent == statement.getPythonRoot() || parent == p.before.findRoot(oldModule)) {
				specifier = "" // It is now a top-level module.
			}
		}
		specifiers = appendUnique(specifiers, specifier)
		clausesBySpecifier[specifier] = append(clausesBySpecifier[specifier], clauseText)
		clauses = append(clauses, clauseText)
	}
	if len(specifiers) == 1 && specifiers[0] != "" {
		p.replaceSpan(m.File, statement.SpecifierSpan, specifiers[0])
		for i, name := range statement.Names {
			p.replaceSpan(m.File, name.Span, clauses[i])
		}
	} else if len(specifiers) > 0 {
		style := detectWrapStyle(m)
		style.inheritLayout(m, statement)
		var statements []string
		for _, specifier := range specifiers {
			statements = append(statements, style.formatPythonImport(specifier, clausesBySpecifier[specifier], m.getIndentation(statement.Start)))
		}
		p.replaceSpan(m.File, statement.Span, strings.Join(statements, m.getSeparator(statement)))
	}
	p.appendStatements(m, statement, additions)
}

// renameClause returns c for a submodule that is now named newName. It renames the
// uses, or keeps the old name as an alias if the new one is taken.
func (p pythonFilePlanner) renameClause(m *Module, c clause, newName string) string {
	p.checkSpecifier(newName)
	switch {
	case newName == c.Imported:
		return m.getText(c.Span)
	case newName == c.Local:
		return newName
	case c.Local != c.Imported || m.usesBareName(newName):
		return newName + " as " + c.Local
	}
	for _, use := range m.listClauseUses(c) {
		p.replaceSpan(m.File, use.Span, newName)
	}
	if c.LocalSpan != c.ImportedSpan {
		return newName + " as " + newName
	}
	return newName
}
