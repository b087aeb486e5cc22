package move

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"
	"strconv"
	"strings"
)

func (i *goImport) isRemoved(f *goFile) bool {
	return (i.wasUsed && !i.isUsed) || (i.target == f.newPackage && f.newPackage != f.oldPackage)
}

func (u goUse) getImportPath() string {
	if u.declaringPackage != nil {
		return u.declaringPackage.importPath
	}
	return u.source.path
}

// requireImport returns the import of f that provides use, and adds it if needed.
func (p *goPlanner) requireImport(f *goFile, use goUse) *goImport {
	importPath := use.getImportPath()
	index := slices.IndexFunc(f.imports, func(i *goImport) bool { return i == use.source && i.path == importPath })
	if index < 0 {
		index = slices.IndexFunc(f.imports, func(i *goImport) bool { return i.path == importPath && i.name != "_" })
	}
	if index < 0 {
		added := &goImport{path: importPath, target: use.declaringPackage}
		if use.source != nil && use.source.path == importPath {
			added.name = use.source.name
			added.hasAlias = use.source.hasAlias
		}
		index = len(f.imports)
		f.imports = append(f.imports, added)
	}
	imported := f.imports[index]
	if !imported.isUsed {
		imported.isUsed = true
		f.nameImport(imported)
	}
	return imported
}

// nameImport prefers the package's own name, then the old qualifier, then an alias.
func (f *goFile) nameImport(imported *goImport) {
	preferred := imported.name
	if imported.target != nil && !imported.hasAlias {
		preferred = imported.target.name
	}
	isFree := func(name string) bool {
		isOther := func(other *goImport) bool {
			isKept := slices.ContainsFunc(f.qualified, func(u goUse) bool { return u.getImportPath() == other.path })
			return other != imported && cmp.Or(other.newName, other.name) == name && (isKept || !other.wasUsed)
		}
		isHidden := func(u goUse) bool {
			isUnchanged := u.qualifier != nil && u.qualifier.Name == name
			return u.getImportPath() == imported.path && !isUnchanged && u.unit.declaresLocal(name)
		}
		namesake := f.newPackage.symbols[name]
		isDeclared := namesake != nil && namesake.getFile().newPackage == f.newPackage
		return name == "." || (name != "" && !isDeclared && !slices.ContainsFunc(f.imports, isOther) && !slices.ContainsFunc(f.qualified, isHidden))
	}
	candidates := []string{preferred, imported.name, preferred + "pkg"}
	for !slices.ContainsFunc(candidates, isFree) {
		candidates = append(candidates, preferred+strconv.Itoa(len(candidates)-1))
	}
	imported.newName = candidates[slices.IndexFunc(candidates, isFree)]
	imported.hasAlias = imported.hasAlias || imported.newName != preferred
}

func (i *goImport) formatSpec() string {
	if i.hasAlias {
		return cmp.Or(i.newName, i.name) + " " + strconv.Quote(i.path)
	}
	return strconv.Quote(i.path)
}

func (i *goImport) isStandard() bool {
	first, _, _ := strings.Cut(i.path, "/")
	return i.target == nil && !strings.Contains(first, ".")
}

// formatImportLines returns a sorted line for each of imports that is, or is not,
// in the standard library.
func formatImportLines(imports []*goImport, isStandard bool) string {
	var lines strings.Builder
	for _, imported := range sortByPath(imports) {
		if imported.isStandard() == isStandard {
			lines.WriteString("\t" + imported.formatSpec() + "\n")
		}
	}
	return lines.String()
}

func formatImportDeclaration(imports []*goImport) string {
	switch len(imports) {
	case 0:
		return ""
	case 1:
		return "import " + imports[0].formatSpec()
	}
	groups := formatImportLines(imports, true) + "\n" + formatImportLines(imports, false)
	return "import (\n" + strings.Trim(groups, "\n") + "\n)"
}

// writeImports updates the import declarations of an existing file.
func (p *goPlanner) writeImports(f *goFile) {
	added := slices.DeleteFunc(slices.Clone(f.imports), func(i *goImport) bool { return i.spec != nil })
	for _, declaration := range f.syntax.Decls {
		d, ok := declaration.(*ast.GenDecl)
		if !ok || d.Tok != token.IMPORT {
			break
		}
		existing := slices.DeleteFunc(slices.Clone(f.imports), func(i *goImport) bool { return !slices.Contains(d.Specs, ast.Spec(i.spec)) })
		if len(existing) > 0 && existing[0].path != "C" {
			p.writeImportDeclaration(f, d, existing, added)
			added = nil
		}
	}
	if len(added) > 0 {
		p.insertLines(f.File, expandToLines(f.File, getNodeSpan(f.syntax.Name)).End, "\n"+formatImportDeclaration(added)+"\n")
	}
}

func (p *goPlanner) writeImportDeclaration(f *goFile, d *ast.GenDecl, existing, added []*goImport) {
	kept := slices.DeleteFunc(slices.Clone(existing), func(i *goImport) bool { return i.isRemoved(f) })
	span := getNodeSpan(d)
	isOneLine := !slices.Contains(f.Content[span.Start:span.End], '\n')
	switch {
	case len(kept)+len(added) == 0:
		p.removeStatement(f.File, span)
		return
	case len(kept) == 0 || (isOneLine && (len(added) > 0 || len(kept) < len(existing))):
		p.replaceSpan(f.File, span, formatImportDeclaration(slices.Concat(kept, added)))
		return
	}
	for _, imported := range existing {
		if imported.isRemoved(f) {
			p.removeStatement(f.File, getNodeSpan(imported.spec))
		} else if imported.target != nil || imported.isUsed {
			p.replaceSpan(f.File, getNodeSpan(imported.spec), imported.formatSpec())
		}
	}
	for _, isStandard := range []bool{true, false} {
		p.insertImports(f, kept, added, isStandard)
	}
}

func sortByPath(imports []*goImport) []*goImport {
	return slices.SortedFunc(slices.Values(imports), func(a, b *goImport) int { return cmp.Compare(a.path, b.path) })
}

// insertImports adds those of added that are, or are not, in the standard library:
// each beside the most similar import of its kind, or all as a new group.
func (p *goPlanner) insertImports(f *goFile, kept, added []*goImport, isStandard bool) {
	isOtherKind := func(i *goImport) bool { return i.isStandard() != isStandard }
	added = sortByPath(slices.DeleteFunc(slices.Clone(added), isOtherKind))
	if len(added) == 0 {
		return
	}
	if peers := sortByPath(slices.DeleteFunc(slices.Clone(kept), isOtherKind)); len(peers) > 0 {
		for _, imported := range added {
			p.insertText(f.File, f.findImportOffset(peers, imported.path), "\t"+imported.formatSpec()+"\n")
		}
		return
	}
	lines := formatImportLines(added, isStandard)
	if isStandard {
		p.insertText(f.File, f.getDocumentedSpan(kept[0].spec, kept[0].spec.Doc).Start, lines+"\n")
	} else {
		p.insertText(f.File, f.getDocumentedSpan(kept[len(kept)-1].spec, nil).End, "\n"+lines)
	}
}

// findImportOffset returns where importPath goes among the sorted peers: after its
// predecessor, unless its successor shares more of the path.
func (f *goFile) findImportOffset(peers []*goImport, importPath string) int {
	index, _ := slices.BinarySearchFunc(peers, importPath, func(i *goImport, target string) int { return cmp.Compare(i.path, target) })
	if index == 0 || (index < len(peers) && measureCommonPrefix(peers[index].path, importPath) > measureCommonPrefix(peers[index-1].path, importPath)) {
		return f.getDocumentedSpan(peers[index].spec, peers[index].spec.Doc).Start
	}
	return f.getDocumentedSpan(peers[index-1].spec, nil).End
}

func measureCommonPrefix(a, b string) int {
	length := 0
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}
