package move

import (
	"cmp"
	"go/ast"
	"go/format"
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/common/text"
)

// PlanGo plans the moves of Go code. files are the workspace's Go files and go.mod
// files. Names are bound by syntax, so the caller should check the result's types:
// the use of an unexported field or method is not detected.
func PlanGo(request Request, files []*symbol.File) Plan {
	p := newGoPlanner(request, files)
	for _, f := range p.files {
		if path.Dir(f.path) != f.oldPackage.directory {
			p.loadPackage(f.oldPackage)
			f.newPackage = p.selectPackage(f.path, f)
			f.oldPackage.affectsImporters = true
		}
	}
	for _, declaration := range request.Declarations {
		p.assignDeclaration(declaration)
	}
	affected := slices.DeleteFunc(slices.Clone(p.files), func(f *goFile) bool { return !f.isAffected() })
	for _, f := range affected {
		p.loadPackage(f.oldPackage)
		p.loadPackage(f.newPackage)
		if f.File != nil && !f.isParsed {
			p.addConflict("%s has a syntax error. Fix it first", f.Name)
		}
	}
	affected = slices.DeleteFunc(affected, func(f *goFile) bool { return f.File != nil && !f.isParsed })
	for _, f := range affected {
		p.assignMethods(f)
	}
	for _, f := range affected {
		p.checkUnits(f)
		p.routeUses(f)
	}
	for _, f := range affected {
		p.qualifyUses(f)
	}
	if len(p.unexportedNames) > 0 {
		p.addConflict("unexported names would cross packages: %s. In the same call, rename each to an exported name or move it with its users", text.FormatList(p.unexportedNames, maxListedNames))
	}
	p.checkImports()
	for _, f := range affected {
		p.writeFile(f)
	}
	return p.buildPlan()
}

func (f *goFile) isAffected() bool {
	return f.oldPackage.affectsImporters || len(f.incoming) > 0 ||
		slices.ContainsFunc(f.units, func(u *goUnit) bool { return u.destination != nil }) ||
		slices.ContainsFunc(f.imports, func(i *goImport) bool { return i.target != nil && i.target.affectsImporters })
}

func (u *goUnit) hasName(name string) bool {
	return slices.ContainsFunc(u.names, func(n *ast.Ident) bool { return strings.TrimPrefix(u.receiver+"."+n.Name, ".") == name })
}

// getFile returns the file that contains u after the moves.
func (u *goUnit) getFile() *goFile { return cmp.Or(u.destination, u.file) }

func (u *goUnit) setDestination(destination *goFile) {
	u.destination = destination
	destination.incoming = append(destination.incoming, u)
	if destination.newPackage != u.file.oldPackage {
		u.file.oldPackage.affectsImporters = true
	}
}

func (p *goPlanner) findFile(filePath string) *goFile {
	if i := slices.IndexFunc(p.files, func(f *goFile) bool { return f.path == filePath }); i >= 0 {
		return p.files[i]
	}
	return nil
}

func (p *goPlanner) assignDeclaration(declaration Declaration) {
	source := p.findFile(declaration.File.Path)
	if source != nil {
		p.loadPackage(source.oldPackage)
	}
	if source == nil || !source.isParsed {
		p.addConflict("%s has a syntax error. Fix it first", declaration.File.Name)
		return
	}
	offset := declaration.File.Lines().Span(declaration.NameLine).Start
	onLine := slices.DeleteFunc(slices.Clone(source.units), func(u *goUnit) bool { return !containsOffset(u.span, offset) })
	if len(onLine) != 1 || !onLine[0].hasName(declaration.Name) {
		p.addConflict("%s is not a top-level declaration on lines of its own. Move the one that contains it", declaration.Name)
		return
	}
	destination := p.findFile(declaration.Destination)
	if destination == nil {
		pkg := p.selectPackage(declaration.Destination, source)
		destination = &goFile{path: declaration.Destination, oldPackage: pkg, newPackage: pkg}
		p.files = append(p.files, destination)
	}
	switch unit := onLine[0]; unit.destination {
	case nil:
		unit.setDestination(destination)
		if len(unit.names) > 1 {
			p.addNote("%s moved with its group of %d names.", declaration.Name, len(unit.names))
		}
	case destination:
	default:
		p.addConflict("%s has two destinations. Drop one", declaration.Name)
	}
}

// assignMethods makes the methods in f follow a type that moves to another package.
func (p *goPlanner) assignMethods(f *goFile) {
	for _, unit := range f.units {
		owner := f.oldPackage.symbols[unit.receiver]
		switch {
		case owner == nil || owner.getFile().newPackage == unit.getFile().newPackage:
		case unit.destination == nil && owner.destination != nil:
			unit.setDestination(owner.destination)
			p.addNote("%s moved with its methods.", unit.receiver)
		default:
			p.addConflict("type %s (%s) and its methods in %s must be in one package. Move them together", unit.receiver, owner.file.Name, f.Name)
		}
	}
}

func (p *goPlanner) getNewName(f *goFile, name *ast.Ident) string {
	return p.renderSpan(f.File, getNodeSpan(name))
}

// checkUnits rejects each unit of f that would collide, or change its build constraint.
func (p *goPlanner) checkUnits(f *goFile) {
	for _, unit := range f.units {
		if d := unit.destination; d != nil {
			model := d
			if d.File == nil {
				model = d.incoming[0].file
			}
			if getPlatform(d.path) != getPlatform(f.path) || model.getBuildLine() != f.getBuildLine() {
				p.addConflict("%s and %s have different build constraints. Choose a new file with the same platform suffix", f.Name, p.formatPath(d.path))
			}
		}
		pkg := unit.getFile().newPackage
		if pkg == f.oldPackage || unit.receiver != "" {
			continue
		}
		for _, name := range unit.names {
			newName := p.getNewName(f, name)
			other := pkg.symbols[newName]
			if other != nil && other.getFile().newPackage == pkg && slices.ContainsFunc(other.names, func(n *ast.Ident) bool { return p.getNewName(other.file, n) == newName }) {
				p.addConflict("%s already declares %s. Add rename", other.file.Name, newName)
			}
		}
	}
}

// routeUses removes the qualifier from each use in f that no longer crosses packages,
// and assigns those that do to the file that will contain them.
func (p *goPlanner) routeUses(f *goFile) {
	if f.File == nil {
		return
	}
	for _, use := range f.listUses() {
		user := use.unit.getFile()
		use.declaringPackage = f.oldPackage
		if use.source != nil {
			use.source.wasUsed = true
			use.declaringPackage = use.source.target
		}
		var declaration *goUnit
		if use.declaringPackage != nil {
			declaration = use.declaringPackage.symbols[use.name.Name]
		}
		if declaration != nil {
			use.declaringPackage = declaration.getFile().newPackage
		}
		name := p.getNewName(f, use.name)
		switch {
		case use.source == nil && declaration == nil:
			if other := user.newPackage.symbols[name]; other != nil {
				p.addConflict("%s in %s would hide the predeclared name at %s. Rename it first", name, other.file.Name, formatLocation(f.File, int(use.name.Pos())))
			}
		case use.declaringPackage != user.newPackage:
			if declaration != nil && !token.IsExported(name) {
				p.unexportedNames = appendUnique(p.unexportedNames, declaration.file.Name+"#"+name)
			}
			user.qualified = append(user.qualified, use)
		case use.qualifier != nil:
			if use.unit.declaresLocal(name) {
				p.addConflict("a local %s would hide the moved one at %s. Add rename", name, formatLocation(f.File, int(use.name.Pos())))
			}
			p.replaceSpan(f.File, text.Span{Start: getNodeSpan(use.qualifier).Start, End: getNodeSpan(use.name).End}, name)
		}
	}
}

func (f *goFile) formatUsedNames(declaringPackage *goPackage) string {
	var names []string
	for _, use := range f.qualified {
		if use.declaringPackage == declaringPackage {
			names = appendUnique(names, use.name.Name)
		}
	}
	return cmp.Or(text.FormatList(names, maxListedNames), declaringPackage.name)
}

// qualifyUses gives each use of another package in f an import and its qualifier.
func (p *goPlanner) qualifyUses(f *goFile) {
	for _, use := range f.qualified {
		imported := p.requireImport(f, use)
		source := use.unit.file
		switch {
		case imported.newName == "." && use.qualifier == nil:
		case imported.newName == ".":
			p.replaceSpan(source.File, text.Span{Start: getNodeSpan(use.qualifier).Start, End: getNodeSpan(use.name).Start}, "")
		case use.qualifier != nil:
			p.replaceSpan(source.File, getNodeSpan(use.qualifier), imported.newName)
		default:
			p.replaceSpan(source.File, getNodeSpan(use.name), imported.newName+"."+p.getNewName(source, use.name))
		}
	}
}

func (p *goPlanner) writeFile(f *goFile) {
	var blocks []string
	for _, unit := range f.incoming {
		blocks = append(blocks, p.extractUnit(unit))
	}
	if strings.Contains(strings.Join(blocks, ""), "//go:embed ") && !slices.ContainsFunc(f.imports, func(i *goImport) bool { return i.path == "embed" }) {
		f.imports = append(f.imports, &goImport{path: "embed", newName: "_", hasAlias: true})
	}
	if f.File == nil {
		p.writeNewFile(f, blocks)
		return
	}
	if oldName := f.syntax.Name.Name; oldName != f.newPackage.name {
		p.replaceSpan(f.File, getNodeSpan(f.syntax.Name), f.newPackage.name)
		if doc := f.syntax.Doc; doc != nil && strings.HasPrefix(doc.List[0].Text, "// Package "+oldName+" ") {
			start := getNodeSpan(doc).Start + len("// Package ")
			p.replaceSpan(f.File, text.Span{Start: start, End: start + len(oldName)}, f.newPackage.name)
		}
	}
	p.writeImports(f)
	p.appendBlocks(f.File, blocks, "\n")
}

func (p *goPlanner) extractUnit(unit *goUnit) string {
	f := unit.file
	if unit.group == nil {
		return p.extractLines(f.File, unit.span)
	}
	p.insertText(f.File, getNodeSpan(unit.node).Start, unit.group.Tok.String()+" ")
	block := p.extractLines(f.File, unit.span)
	// The parentheses go with the last specification that leaves them.
	unit.node = nil
	if !slices.ContainsFunc(f.units, func(u *goUnit) bool { return u.group == unit.group && u.node != nil }) {
		p.extractLines(f.File, f.getDocumentedSpan(unit.group, unit.group.Doc))
	}
	return formatGo(strings.TrimLeft(block, " \t"))
}

func formatGo(source string) string {
	formatted, err := format.Source([]byte(source))
	if err != nil {
		return source
	}
	return string(formatted)
}

// writeNewFile copies the licence headers, and the build constraint of the first source.
func (p *goPlanner) writeNewFile(f *goFile, blocks []string) {
	if len(blocks) == 0 {
		return
	}
	model := f.incoming[0].file
	var content strings.Builder
	var sources []*symbol.File
	for _, unit := range f.incoming {
		sources = append(sources, unit.file.File)
	}
	content.WriteString(p.copyLicenceHeaders(f.path, sources))
	content.WriteString(model.getBuildLine() + "\n\npackage " + f.newPackage.name + "\n\n")
	content.WriteString(formatImportDeclaration(f.imports) + "\n\n" + strings.Join(blocks, "\n"))
	p.createFile(f.path, formatGo(content.String()), model.File)
}
