package gotypes

import (
	"errors"
	"go/ast"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/common/parallel"
)

// packageKey identifies one variant of a workspace package.
type packageKey struct {
	directory, name string
	config          buildConfig
	hasTests        bool
	// testedDirectory is the package that is imported together with its tests,
	// by its external tests and by what they import.
	testedDirectory string
	// extraPath is a file that no configuration includes.
	extraPath string
	// loadsDependencies is false if imports from outside the workspace fail.
	loadsDependencies bool
	// isExportsOnly omits the declarations that no exported one refers to.
	isExportsOnly bool
}

var (
	errPackageNotFound = errors.New("no such package")
	errNotLoaded       = errors.New("the dependency is not loaded")
)

type importerFunc func(importPath string) (*types.Package, error)

func (f importerFunc) Import(importPath string) (*types.Package, error) { return f(importPath) }

// getPackageKey returns the variant in which file is checked.
func getPackageKey(file *sourceFile, loadsDependencies bool) packageKey {
	key := packageKey{directory: filepath.Dir(file.path), name: file.packageName, hasTests: file.isTest(), loadsDependencies: loadsDependencies}
	config, ok := findBuildConfig(file)
	key.config = config
	if !ok {
		key.extraPath = file.path
	}
	if file.isExternalTest() {
		key.testedDirectory = key.directory
	}
	return key
}

func (l *loader) selectFiles(key packageKey) []*sourceFile {
	var files []*sourceFile
	for _, file := range l.readDirectory(key.directory) {
		isInPackage := file.packageName == key.name && (key.hasTests || !file.isTest())
		// An excluded main file is a program of its own.
		isProgram := key.extraPath != "" && key.name == "main"
		if file.path == key.extraPath {
			files = slices.Insert(files, 0, file)
		} else if isInPackage && !isProgram && key.config.includesFile(file.path, file.header) {
			files = append(files, file)
		}
	}
	return files
}

// loadPackage checks a workspace package without its function bodies. It returns
// nil for a package that is being loaded, which means an import cycle.
func (l *loader) loadPackage(key packageKey) *types.Package {
	if loaded, isCached := l.packages[key]; isCached {
		return loaded
	}
	l.packages[key] = nil
	files := l.selectFiles(key)
	unparsed := slices.DeleteFunc(slices.Clone(files), func(file *sourceFile) bool { return file.declarations != nil })
	err := parallel.ForEachIndex(l.ctx, len(unparsed), func(_ *struct{}, i int) {
		unparsed[i].declarations = parseSource(l.fileSet, unparsed[i].path, blankBodies(unparsed[i].content, nil))
		reduceToTypes(unparsed[i].declarations)
	})
	if err != nil {
		return nil
	}
	for _, file := range unparsed {
		l.pruneImports(key.directory, file.declarations)
	}
	var syntax []*ast.File
	for _, file := range files {
		syntax = append(syntax, file.declarations)
	}
	if key.isExportsOnly {
		syntax = l.selectExports(key.directory, syntax)
	}
	loaded := l.newPackage(key)
	l.checkFiles(types.Config{IgnoreFuncBodies: true, Importer: l.newImporter(key)}, loaded, syntax, nil)
	l.packages[key] = loaded
	return loaded
}

// selectExports returns copies of files with only what an importer can reach.
func (l *loader) selectExports(directory string, files []*ast.File) []*ast.File {
	copies := make([]*ast.File, len(files))
	for i, file := range files {
		copies[i] = cloneDeclarationLists(file)
	}
	removeUnreachableDeclarations(copies)
	for _, file := range copies {
		l.pruneImports(directory, file)
	}
	return copies
}

func (l *loader) newPackage(key packageKey) *types.Package {
	importPath := l.modules.formatImportPath(key.directory)
	if strings.HasSuffix(key.name, "_test") && key.testedDirectory == key.directory {
		importPath += "_test"
	}
	return types.NewPackage(importPath, key.name)
}

// checkFiles adds files to target, and continues after errors.
func (l *loader) checkFiles(config types.Config, target *types.Package, files []*ast.File, info *types.Info) (isComplete bool) {
	// go/types can panic on malformed code. What it has recorded stays valid.
	defer func() { isComplete = recover() == nil }()
	config.FakeImportC = true
	if config.Error == nil {
		config.Error = func(error) {}
	}
	_ = types.NewChecker(&config, l.fileSet, target, info).Files(files) // config.Error has seen it.
	return true
}

// pruneImports removes the imports that a file of directory does not use.
func (l *loader) pruneImports(directory string, file *ast.File) {
	importer := l.modules.findModule(directory)
	removeUnusedImports(file, func(importPath string) string { return l.findPackageName(importer, importPath) })
}

func (l *loader) findPackageName(importer *goModule, importPath string) string {
	target := l.resolveImport(importer, importPath)
	if target.directory == "" || (target.isExternal && isStandardPath(importPath)) {
		return guessPackageName(importPath)
	}
	return l.readPackageName(target, importPath)
}

// readPackageName reads only as many files as it takes to find an importable one.
func (l *loader) readPackageName(target importTarget, importPath string) string {
	if name, isCached := l.modules.packageNames[target.directory]; isCached {
		return name
	}
	name := guessPackageName(importPath)
	for _, path := range l.listPackagePaths(target.directory) {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		var content []byte
		if target.isExternal {
			content = l.readDependencyFile(path)
		} else if file := l.readFile(path); file != nil {
			content = file.Content
		}
		file := newSourceFile(path, content)
		if _, ok := findBuildConfig(file); ok && file.packageName != "" && file.packageName != "main" {
			name = file.packageName
			break
		}
	}
	l.modules.packageNames[target.directory] = name
	return name
}

// newImporter returns the importer for the files of the package key.
func (l *loader) newImporter(key packageKey) types.Importer {
	importer := l.modules.findModule(key.directory)
	return importerFunc(func(importPath string) (*types.Package, error) {
		if importPath == "unsafe" {
			return types.Unsafe, nil
		}
		target := l.resolveImport(importer, importPath)
		name := l.findPackageName(importer, importPath)
		var imported *types.Package
		if !target.isExternal && target.directory != "" {
			imported = l.importWorkspacePackage(key, target.directory, name)
		} else if target.isExternal && key.loadsDependencies {
			imported = l.loadDependency(importer, importPath, target.directory, key.config.platform)
		}
		switch {
		case imported != nil:
			return imported, nil
		case target.isExternal:
			// With an error, go/types reports nothing about the package's members.
			return types.NewPackage(importPath, name), errNotLoaded
		}
		return types.NewPackage(importPath, name), errPackageNotFound
	})
}

func (l *loader) importWorkspacePackage(from packageKey, directory, name string) *types.Package {
	key := packageKey{directory: directory, name: name, config: from.config, loadsDependencies: from.loadsDependencies}
	// The host's variant is complete, because it also serves the package's own files.
	key.isExportsOnly = key.config != hostConfig && directory != from.testedDirectory
	if _, isCached := l.packages[key]; !isCached && len(l.selectFiles(key)) == 0 {
		return nil
	}
	if directory == from.testedDirectory {
		key.hasTests = true
		return l.loadPackage(key)
	}
	imported := l.loadPackage(key)
	if imported == nil || from.testedDirectory == "" {
		return imported
	}
	if dependsOn(imported, l.modules.formatImportPath(from.testedDirectory), map[*types.Package]bool{}) {
		key.testedDirectory = from.testedDirectory
		return l.loadPackage(key)
	}
	return imported
}

func dependsOn(importer *types.Package, importPath string, visited map[*types.Package]bool) bool {
	if visited[importer] {
		return false
	}
	visited[importer] = true
	return slices.ContainsFunc(importer.Imports(), func(imported *types.Package) bool {
		return imported.Path() == importPath || dependsOn(imported, importPath, visited)
	})
}
