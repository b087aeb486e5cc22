package move

import (
	"go/parser"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/code/workspace"
)

// goPackage is the files of one directory that have the same package clause. A
// package that moves as a whole keeps its identity.
type goPackage struct {
	// directory, name and importPath are those after the moves.
	directory, name, importPath string
	oldName                     string
	files                       []*goFile
	// symbols is nil until loadPackage.
	symbols map[string]*goUnit
	// affectsImporters is set if the package moves, or loses a declaration.
	affectsImporters bool
}

type goPlanner struct {
	*editor
	files    []*goFile
	packages []*goPackage
	// unexportedNames are the selectors of those that another package would use.
	unexportedNames []string
	// oldModules and newModules map the directory of a go.mod to its module path.
	oldModules, newModules map[string]string
}

func newGoPlanner(request Request, files []*symbol.File) *goPlanner {
	p := &goPlanner{editor: newEditor(request), oldModules: map[string]string{}, newModules: map[string]string{}}
	packagesByKey := map[[2]string]*goPackage{}
	for _, file := range files {
		if path.Base(file.Path) == "go.mod" {
			p.oldModules[path.Dir(file.Path)] = modfile.ModulePath(file.Content)
			p.newModules[path.Dir(p.getNewPath(file.Path))] = modfile.ModulePath(file.Content)
			continue
		}
		syntax, err := parseGo(file, parser.ImportsOnly|parser.SkipObjectResolution)
		if err != nil {
			continue
		}
		key := [2]string{path.Dir(file.Path), syntax.Name.Name}
		if packagesByKey[key] == nil {
			packagesByKey[key] = &goPackage{directory: key[0], name: key[1], oldName: key[1]}
			p.packages = append(p.packages, packagesByKey[key])
		}
		f := &goFile{File: file, path: p.getNewPath(file.Path), syntax: syntax, oldPackage: packagesByKey[key], newPackage: packagesByKey[key]}
		f.oldPackage.files = append(f.oldPackage.files, f)
		p.files = append(p.files, f)
	}
	packagesByPath := map[string]*goPackage{}
	for _, pkg := range p.packages {
		pkg.importPath = findImportPath(p.oldModules, pkg.directory)
		if pkg.isImportable() {
			packagesByPath[pkg.importPath] = pkg
		}
	}
	p.relocatePackages()
	for _, f := range p.files {
		f.listImports(packagesByPath)
	}
	return p
}

func (g *goPackage) isImportable() bool {
	return g.importPath != "" && g.name != "main" && !strings.HasSuffix(g.name, "_test")
}

// findImportPath returns "" for a directory outside every module.
func findImportPath(modules map[string]string, directory string) string {
	for ancestor := range workspace.WalkAncestors(directory) {
		if modulePath, ok := modules[ancestor]; ok {
			return path.Join(modulePath, makeRelative(ancestor, directory))
		}
	}
	return ""
}

func (f *goFile) listImports(packagesByPath map[string]*goPackage) {
	for _, spec := range f.syntax.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value) // The parser has validated it.
		imported := &goImport{spec: spec, path: importPath, target: packagesByPath[importPath], name: assumePackageName(importPath), hasAlias: spec.Name != nil}
		if imported.target != nil {
			imported.path = imported.target.importPath
			imported.name = imported.target.oldName
		}
		if imported.hasAlias {
			imported.name = spec.Name.Name
		}
		f.imports = append(f.imports, imported)
	}
}

// relocatePackages moves each package whose files all go to one directory that has
// no package yet. A package that is named after its directory is renamed.
func (p *goPlanner) relocatePackages() {
	// origins maps a directory to the one that its packages come from.
	origins := map[string]string{}
	for _, f := range p.files {
		if path.Dir(f.path) == f.oldPackage.directory {
			origins[f.oldPackage.directory] = f.oldPackage.directory
		}
	}
	for _, pkg := range p.packages {
		directory := path.Dir(pkg.files[0].path)
		origin, isOccupied := origins[directory]
		isSplit := slices.ContainsFunc(pkg.files, func(f *goFile) bool { return path.Dir(f.path) != directory })
		if directory == pkg.directory || isSplit || (isOccupied && origin != pkg.directory) {
			continue
		}
		origins[directory] = pkg.directory
		importPath := findImportPath(p.newModules, directory)
		baseName := strings.TrimSuffix(pkg.name, "_test")
		if importPath != pkg.importPath && baseName != "main" && baseName == assumePackageName(pkg.importPath) {
			pkg.name = assumePackageName(directory) + pkg.name[len(baseName):]
		}
		pkg.directory = directory
		pkg.importPath = importPath
		pkg.affectsImporters = true
	}
}

// selectPackage returns the package of the file at filePath, which receives code of source.
func (p *goPlanner) selectPackage(filePath string, source *goFile) *goPackage {
	directory := path.Dir(filePath)
	isExternalTest := strings.HasSuffix(source.oldPackage.name, "_test") && isGoTest(filePath)
	if directory == source.oldPackage.directory && (isExternalTest || !strings.HasSuffix(source.oldPackage.name, "_test")) {
		return source.oldPackage
	}
	name := ""
	for _, pkg := range p.packages {
		if pkg.directory == directory && (name == "" || name == "main") {
			name = strings.TrimSuffix(pkg.name, "_test")
		}
	}
	if name == "" {
		name = assumePackageName(directory)
		if source.path == filePath && source.oldPackage.name == "main" && slices.ContainsFunc(source.units, func(u *goUnit) bool { return u.hasName("main") }) {
			name = "main"
		}
	}
	if isExternalTest {
		name += "_test"
	}
	if i := slices.IndexFunc(p.packages, func(g *goPackage) bool { return g.directory == directory && g.name == name }); i >= 0 {
		return p.packages[i]
	}
	pkg := &goPackage{directory: directory, name: name, oldName: name, importPath: findImportPath(p.newModules, directory)}
	p.packages = append(p.packages, pkg)
	return pkg
}

// loadPackage parses the files of pkg, once.
func (p *goPlanner) loadPackage(pkg *goPackage) {
	if pkg.symbols != nil {
		return
	}
	pkg.symbols = map[string]*goUnit{}
	for _, f := range pkg.files {
		f.isParsed = f.parseBody()
		for _, unit := range f.units {
			for _, name := range unit.names {
				if unit.receiver == "" && name.Name != "_" && name.Name != "init" {
					pkg.symbols[name.Name] = unit
				}
			}
		}
	}
}

// checkImports rejects each added import that the compiler would.
func (p *goPlanner) checkImports() {
	edges := map[*goPackage][]*goPackage{}
	for _, f := range p.files {
		for _, imported := range f.imports {
			if imported.target != nil && !imported.isRemoved(f) && !isGoTest(f.path) {
				edges[f.newPackage] = append(edges[f.newPackage], imported.target)
			}
		}
	}
	for _, f := range p.files {
		for _, imported := range f.imports {
			target := imported.target
			if target == nil || imported.isRemoved(f) || (imported.spec != nil && f.newPackage == f.oldPackage && !target.affectsImporters && !f.newPackage.affectsImporters) {
				continue
			}
			parent, _, isInternal := strings.CutLast(target.importPath+"/", "/internal/")
			if !target.isImportable() || (isInternal && !isUnder(parent, f.newPackage.importPath+"/")) {
				p.addConflict("%s could not import package %s in %s. Move the code that it uses to an importable package", p.formatPath(f.path), target.name, p.formatPath(target.directory))
			}
			if cycle := findPath(edges, target, f.newPackage); cycle != nil && (imported.spec == nil || f.newPackage != f.oldPackage) {
				names := []string{f.newPackage.name}
				for _, pkg := range cycle {
					names = append(names, pkg.name)
				}
				p.addConflict("import cycle %s: %s would use %s. Move that in the same call, or choose another package", strings.Join(names, " → "), p.formatPath(f.path), f.formatUsedNames(target))
				return
			}
		}
	}
}
