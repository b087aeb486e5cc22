package lexicalresolver

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/parecode/parecode/domain/code/imports"
	"github.com/parecode/parecode/domain/code/scopegraph"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/ports/code/codeport"
)

// moduleLocator maps module specifiers to the workspace's files, for one call.
type moduleLocator struct {
	sources codeport.Sources
	// listFiles returns the sorted paths, or none if the listing failed.
	listFiles    func() []string
	listPackages func() map[string]packageManifest
	modules      map[moduleKey]value
	mappings     map[string]imports.PathMapping
}

type moduleKey struct {
	language             symbol.Language
	directory, specifier string
}

func newModuleLocator(ctx context.Context, sources codeport.Sources) *moduleLocator {
	l := &moduleLocator{sources: sources, modules: map[moduleKey]value{}, mappings: map[string]imports.PathMapping{}}
	l.listFiles = sync.OnceValue(func() []string {
		paths, _ := sources.ListFiles(ctx) // Without a listing, every import is unresolved.
		return paths
	})
	l.listPackages = sync.OnceValue(l.readPackages)
	return l
}

// locateModule returns a moduleValue, an externalName or an unknownValue.
func (l *moduleLocator) locateModule(importer *scopegraph.Module, specifier string) value {
	key := moduleKey{language: importer.Language, directory: path.Dir(importer.Path), specifier: specifier}
	module, isKnown := l.modules[key]
	if isKnown || len(l.listFiles()) == 0 {
		return module
	}
	if key.language == symbol.Python {
		module = l.locatePython(key.directory, specifier)
	} else {
		module = l.locateScript(key.directory, specifier)
	}
	l.modules[key] = module
	return module
}

func (l *moduleLocator) hasFile(filePath string) bool {
	_, isFound := slices.BinarySearch(l.listFiles(), filePath)
	return isFound
}

func (l *moduleLocator) hasDirectory(directory string) bool {
	files := l.listFiles()
	index, _ := slices.BinarySearch(files, directory+"/")
	return index < len(files) && strings.HasPrefix(files[index], directory+"/")
}

// selectModule returns the first of candidates that exists.
func (l *moduleLocator) selectModule(candidates []string) value {
	if index := slices.IndexFunc(candidates, l.hasFile); index >= 0 {
		return value{kind: moduleValue, name: candidates[index]}
	}
	return value{}
}

func listAncestors(directory string) []string {
	ancestors := []string{directory}
	for parent := path.Dir(directory); parent != directory; parent = path.Dir(directory) {
		directory = parent
		ancestors = append(ancestors, directory)
	}
	return ancestors
}

func (l *moduleLocator) locateScript(directory, specifier string) value {
	if imports.IsRelative(specifier) {
		return l.selectModule(imports.ListJavaScriptCandidates(directory, specifier))
	}
	for _, ancestor := range listAncestors(directory) {
		if module := l.selectModule(l.readMapping(ancestor).ListCandidates(specifier)); module.kind == moduleValue {
			return module
		}
	}
	name, subpath := imports.SplitPackageName(specifier)
	manifest, isKnown := l.listPackages()[name]
	if manifest.directory != "" {
		return l.selectModule(manifest.listCandidates(subpath))
	}
	if isKnown || imports.IsRuntimeModule(name) {
		return value{kind: externalName}
	}
	return value{} // It may be an alias that a bundler defines.
}

// selectPythonModule also accepts a namespace package, which has no file.
func (l *moduleLocator) selectPythonModule(modulePath string) value {
	module := l.selectModule(imports.ListPythonCandidates(modulePath))
	if module.kind == unknownValue && l.hasDirectory(modulePath) {
		return value{kind: moduleValue, name: modulePath}
	}
	return module
}

// locateSubmodule returns the module name of the Python package at packagePath.
func (l *moduleLocator) locateSubmodule(packagePath, name string) value {
	if strings.HasPrefix(path.Base(packagePath), "__init__.") {
		packagePath = path.Dir(packagePath)
	}
	return l.selectPythonModule(path.Join(packagePath, name))
}

func (l *moduleLocator) locatePython(directory, specifier string) value {
	if strings.HasPrefix(specifier, ".") {
		return l.selectPythonModule(imports.LocatePythonModule(directory, specifier))
	}
	isRoot := func(directory string) bool { return !l.hasFile(directory + "/__init__.py") }
	var roots []string
	for _, ancestor := range listAncestors(directory) {
		roots = append(roots, ancestor, path.Join(ancestor, "src"))
	}
	roots = slices.DeleteFunc(roots, func(root string) bool { return !isRoot(root) })
	for _, root := range roots {
		if module := l.selectModule(imports.ListPythonCandidates(imports.LocatePythonModule(root, specifier))); module.kind == moduleValue {
			return module
		}
	}
	// Another project of the workspace, or a namespace package, may provide it.
	topName, _, _ := strings.Cut(specifier, ".")
	otherRoots := map[string]bool{}
	isAmbiguous := false
	for _, file := range l.listFiles() {
		if symbol.DetectLanguage(file) != symbol.Python {
			continue
		}
		root, _, isFound := strings.CutLast(strings.TrimSuffix(file, path.Ext(file))+"/", "/"+topName+"/")
		if isFound && isRoot(root) {
			otherRoots[root] = true
		}
		isAmbiguous = isAmbiguous || (isFound && !imports.IsPythonStandardModule(topName))
	}
	if !isAmbiguous {
		return value{kind: externalName}
	}
	for root := range otherRoots {
		if len(otherRoots) == 1 {
			return l.selectPythonModule(imports.LocatePythonModule(root, specifier))
		}
	}
	return value{}
}
