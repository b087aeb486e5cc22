package gotypes

import (
	"go/ast"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/common/parallel"
)

// dependencyKey identifies a package in GOROOT or the module cache. Neither changes.
type dependencyKey struct {
	directory   string
	platform    platform
	fingerprint string
}

// dependency is filled on demand.
type dependency struct {
	// files have no function bodies, and are dropped once checked is set.
	files     []*sourceFile
	isLoading bool
	checked   *types.Package
	// interfaceMethods are the names that its interfaces may declare.
	interfaceMethods map[string]bool
}

// readDependencyFile returns nil if path is unreadable or a Read rule hides it.
func (l *loader) readDependencyFile(path string) []byte {
	if !l.sources.Workspace().IsReadable(path) {
		return nil
	}
	content, _ := l.files.ReadFile(path)
	return content
}

func (l *loader) readDependency(directory string, target platform) *dependency {
	key := dependencyKey{directory, target, l.modules.fingerprint}
	if found := l.dependencies[key]; found != nil {
		return found
	}
	paths := l.listGoFilesOnDisk(directory)
	if _, err := l.files.Stat(directory); err != nil {
		l.missingDirectories = append(l.missingDirectories, directory)
	}
	// Without cgo, packages declare their API in Go alone.
	config := buildConfig{platform: target, isCgoDisabled: l.toolchain.Root != "" && isWithin(directory, l.toolchain.Root)}
	files := make([]*sourceFile, len(paths))
	// finishCall reports cancellation.
	_ = parallel.ForEachIndex(l.ctx, len(paths), func(_ *struct{}, i int) {
		if strings.HasSuffix(paths[i], "_test.go") || !config.includesFile(paths[i], unconstrainedHeader) {
			return
		}
		if content := l.readDependencyFile(paths[i]); config.includesFile(paths[i], content) {
			files[i] = &sourceFile{path: paths[i], content: removeBodies(content)}
		}
	})
	found := &dependency{interfaceMethods: map[string]bool{}}
	found.files = slices.DeleteFunc(files, func(file *sourceFile) bool { return file == nil })
	for _, file := range found.files {
		for _, name := range listInterfaceMethodNames(file.content) {
			found.interfaceMethods[name] = true
		}
	}
	l.dependencies[key] = found
	return found
}

// loadDependency checks an external package without its function bodies. It
// returns nil if the package is missing. importer selects the module versions.
func (l *loader) loadDependency(importer *goModule, importPath, directory string, target platform) *types.Package {
	if directory == "" {
		return nil
	}
	found := l.readDependency(directory, target)
	if found.isLoading || len(found.files) == 0 {
		return found.checked
	}
	found.isLoading = true
	syntax := make([]*ast.File, len(found.files))
	err := parallel.ForEachIndex(l.ctx, len(syntax), func(_ *struct{}, i int) {
		syntax[i] = parseSource(l.fileSet, found.files[i].path, found.files[i].content)
		reduceToTypes(syntax[i])
	})
	if err != nil {
		return nil
	}
	found.files = nil
	isStandard := l.toolchain.Root != "" && isWithin(directory, filepath.Join(l.toolchain.Root, "src"))
	getName := guessPackageName
	if !isStandard {
		getName = func(importPath string) string { return l.findPackageName(importer, importPath) }
	}
	removeUnreachableDeclarations(syntax)
	for _, file := range syntax {
		removeUnusedImports(file, getName)
	}
	importDependency := func(importPath string) (*types.Package, error) {
		if importPath == "unsafe" {
			return types.Unsafe, nil
		}
		directory := l.findStandardDirectory(importPath)
		if isStandard && directory == "" {
			directory = filepath.Join(l.toolchain.Root, "src", "vendor", importPath)
		} else if resolved := l.resolveImport(importer, importPath); directory == "" && resolved.isExternal {
			directory = resolved.directory
		}
		if imported := l.loadDependency(importer, importPath, directory, target); imported != nil {
			return imported, nil
		}
		return nil, errPackageNotFound
	}
	checked := types.NewPackage(importPath, "")
	l.checkFiles(types.Config{IgnoreFuncBodies: true, Importer: importerFunc(importDependency)}, checked, syntax, nil)
	found.checked = checked
	return checked
}

// listInterfaceMethodNames returns a superset of the method names of the
// interfaces in content, which is formatted and has no function bodies.
func listInterfaceMethodNames(content []byte) []string {
	var names []string
	for _, rest := range strings.Split(string(content), " interface {")[1:] {
		body, _, _ := strings.Cut(rest, "\n}")
		for line := range strings.Lines(body) {
			if name, _, ok := strings.Cut(strings.TrimSpace(line), "("); ok && !strings.Contains(name, " ") {
				names = append(names, strings.Clone(name))
			}
		}
	}
	return names
}

// removeUnreachableDeclarations keeps the declarations that the exported ones
// may refer to, and the methods of the types among them. It compares names only.
func removeUnreachableDeclarations(files []*ast.File) {
	byName := map[string][]ast.Decl{}
	isReachable := map[ast.Decl]bool{}
	var pending []ast.Decl
	for _, file := range files {
		for _, declaration := range file.Decls {
			names := listDeclaredNames(declaration)
			if function, ok := declaration.(*ast.FuncDecl); ok && function.Recv != nil {
				names = []*ast.Ident{ast.NewIdent(outline.GetReceiverName(function))}
			}
			if len(names) == 0 || slices.ContainsFunc(names, (*ast.Ident).IsExported) || declaresAlias(declaration) {
				pending = append(pending, declaration)
			}
			for _, name := range names {
				byName[name.Name] = append(byName[name.Name], declaration)
			}
		}
	}
	delete(byName, "_")
	for len(pending) > 0 {
		declaration := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if isReachable[declaration] {
			continue
		}
		isReachable[declaration] = true
		visitUsedNames(declaration, func(name string) {
			pending = append(pending, byName[name]...)
			delete(byName, name)
		})
	}
	for _, file := range files {
		file.Decls = slices.DeleteFunc(file.Decls, func(declaration ast.Decl) bool { return !isReachable[declaration] })
	}
}

// declaresAlias identifies a name through which an exported type can get methods.
func declaresAlias(declaration ast.Decl) bool {
	group, ok := declaration.(*ast.GenDecl)
	return ok && slices.ContainsFunc(group.Specs, func(spec ast.Spec) bool {
		typeSpec, ok := spec.(*ast.TypeSpec)
		return ok && typeSpec.Assign.IsValid()
	})
}

// visitUsedNames visits the identifiers under root, except for the names of
// fields and parameters, and those after a dot.
func visitUsedNames(root ast.Node, visit func(name string)) {
	ast.Inspect(root, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Field:
			if node.Type != nil {
				visitUsedNames(node.Type, visit)
			}
			return false
		case *ast.SelectorExpr:
			visitUsedNames(node.X, visit)
			return false
		case *ast.Ident:
			visit(node.Name)
		}
		return true
	})
}
