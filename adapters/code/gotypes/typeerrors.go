package gotypes

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"go/ast"
	"go/types"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/common/parallel"
	"github.com/parecode/parecode/ports/code/codeport"
)

// FindNewTypeErrors implements codeport.TypeChecker. It checks the host's build
// configuration and those of changedPaths. It never reads a file that a Read rule
// hides, so no message can quote one.
func (r *Resolver) FindNewTypeErrors(ctx context.Context, before, after codeport.Sources, changedPaths []string) ([]symbol.TypeError, bool, error) {
	changedPaths = slices.DeleteFunc(slices.Clone(changedPaths), func(path string) bool { return !isGoFile(path) })
	if len(changedPaths) == 0 {
		return nil, false, nil
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	previous := r.openLoader(ctx, before)
	// With the changed files among its inputs, its snapshot cannot also match after.
	for _, path := range changedPaths {
		previous.readDirectory(filepath.Dir(path))
	}
	current := r.openLoader(ctx, after)
	configs := map[buildConfig]bool{hostConfig: true}
	directories := map[string]bool{}
	var exporters []string
	for _, path := range changedPaths {
		directories[filepath.Dir(path)] = true
		for _, file := range []*sourceFile{previous.findSourceFile(path), current.findSourceFile(path)} {
			if file != nil {
				configs[getPackageKey(file, true).config] = true
			}
		}
		if !bytes.Equal(previous.readDeclarations(path), current.readDeclarations(path)) {
			exporters = append(exporters, filepath.Dir(path))
		}
	}
	for _, directory := range previous.findDependents(exporters) {
		directories[directory] = true
	}
	newErrors := []symbol.TypeError{}
	isChecked := true
	// A moved file takes its errors along, so changed files count as one.
	getKey := func(e symbol.TypeError) symbol.TypeError {
		if slices.Contains(changedPaths, e.File) {
			return symbol.TypeError{Message: e.Message}
		}
		return symbol.TypeError{File: e.File, Message: e.Message}
	}
	var currentErrors []symbol.TypeError
	for _, directory := range slices.Sorted(maps.Keys(directories)) {
		found, isComplete := current.findTypeErrors(directory, configs)
		currentErrors = append(currentErrors, found...)
		isChecked = isChecked && isComplete
	}
	previousCounts := map[symbol.TypeError]int{}
	for directory := range directories {
		isInDirectory := func(path string) bool { return filepath.Dir(path) == directory }
		hasErrors := slices.ContainsFunc(currentErrors, func(e symbol.TypeError) bool { return isInDirectory(e.File) })
		if hasErrors || (len(currentErrors) > 0 && slices.ContainsFunc(changedPaths, isInDirectory)) {
			found, _ := previous.findTypeErrors(directory, configs)
			for _, e := range found {
				previousCounts[getKey(e)]++
			}
		}
	}
	for _, e := range currentErrors {
		previousCounts[getKey(e)]--
		if previousCounts[getKey(e)] < 0 {
			e.File = after.Workspace().FormatPath(e.File)
			newErrors = append(newErrors, e)
		}
	}
	return newErrors, isChecked || len(newErrors) > 0, r.finishCall(ctx)
}

// readDeclarations returns the part of a file that other packages can depend on.
func (l *loader) readDeclarations(path string) []byte {
	file := l.findSourceFile(path)
	if file == nil || file.isTest() {
		return nil
	}
	return removeBodies(file.content)
}

// findDependents returns the directories that import directories, transitively.
func (l *loader) findDependents(directories []string) []string {
	if len(directories) == 0 {
		return nil
	}
	importers := map[string][]string{}
	for directory := range l.listedPaths {
		for _, file := range l.readDirectory(directory) {
			for _, imported := range l.listImportedDirectories(file) {
				importers[imported] = append(importers[imported], directory)
			}
		}
	}
	isFound := map[string]bool{}
	for pending := slices.Clone(directories); len(pending) > 0; pending = pending[1:] {
		if !isFound[pending[0]] {
			isFound[pending[0]] = true
			pending = append(pending, importers[pending[0]]...)
		}
	}
	return slices.Collect(maps.Keys(isFound))
}

// listImportedDirectories has one element for each import, which is empty
// unless the package is in the workspace.
func (l *loader) listImportedDirectories(file *sourceFile) []string {
	importer := l.modules.findModule(filepath.Dir(file.path))
	directories := make([]string, len(file.importPaths))
	for i, importPath := range file.importPaths {
		if target := l.resolveImport(importer, importPath); !target.isExternal {
			directories[i] = target.directory
		}
	}
	return directories
}

// findTypeErrors checks the packages of directory with their tests. File is a
// real path in the result.
func (l *loader) findTypeErrors(directory string, configs map[buildConfig]bool) (found []symbol.TypeError, isComplete bool) {
	isComplete = true
	keys := map[packageKey]bool{}
	for _, file := range l.readDirectory(directory) {
		key := getPackageKey(file, true)
		key.hasTests = true
		if configs[key.config] && key.name != "" {
			keys[key] = true
			found = append(found, l.findImportCycles(file, key.config)...)
		}
	}
	for key := range keys {
		packageErrors, ok := l.checkPackage(key)
		found = append(found, packageErrors...)
		isComplete = isComplete && ok
	}
	slices.SortFunc(found, func(a, b symbol.TypeError) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, strings.Compare(a.Message, b.Message))
	})
	return slices.Compact(found), isComplete
}

func (l *loader) checkPackage(key packageKey) (found []symbol.TypeError, isComplete bool) {
	files := l.selectFiles(key)
	syntax := make([]*ast.File, len(files))
	err := parallel.ForEachIndex(l.ctx, len(files), func(_ *struct{}, i int) {
		syntax[i] = parseSource(l.fileSet, files[i].path, files[i].content)
	})
	if err != nil {
		return nil, false
	}
	addError := func(err error) {
		typeError, ok := errors.AsType[types.Error](err)
		// A message that starts with a tab continues the previous one.
		if !ok || strings.HasPrefix(typeError.Msg, "\t") || strings.Contains(typeError.Msg, errNotLoaded.Error()) {
			return
		}
		position := l.fileSet.PositionFor(typeError.Pos, false)
		found = append(found, symbol.TypeError{File: position.Filename, Line: position.Line, Message: strings.Join(strings.Fields(typeError.Msg), " ")})
	}
	isComplete = l.checkFiles(types.Config{Importer: l.newImporter(key), Error: addError}, l.newPackage(key), syntax, nil)
	return found, isComplete
}

// findImportCycles is needed because packages are loaded without the imports
// that only their function bodies use.
func (l *loader) findImportCycles(file *sourceFile, config buildConfig) []symbol.TypeError {
	if _, ok := findBuildConfig(file); !ok || file.isExternalTest() {
		return nil
	}
	var found []symbol.TypeError
	for i, imported := range l.listImportedDirectories(file) {
		if !l.listTransitiveImports(imported, config)[filepath.Dir(file.path)] {
			continue
		}
		before, _, _ := bytes.Cut(file.content, []byte(strconv.Quote(file.importPaths[i])))
		line := bytes.Count(before, []byte("\n")) + 1
		found = append(found, symbol.TypeError{File: file.path, Line: line, Message: "import cycle through " + file.importPaths[i]})
	}
	return found
}

// listTransitiveImports returns the set of directory and the workspace
// directories that it depends on.
func (l *loader) listTransitiveImports(directory string, config buildConfig) map[string]bool {
	key := packageKey{directory: directory, config: config}
	if reachable, isCached := l.transitiveImports[key]; isCached {
		return reachable
	}
	reachable := map[string]bool{}
	for pending := []string{directory}; len(pending) > 0; pending = pending[1:] {
		if pending[0] == "" || reachable[pending[0]] {
			continue
		}
		reachable[pending[0]] = true
		for _, file := range l.readDirectory(pending[0]) {
			if !file.isTest() && config.includesFile(file.path, file.header) {
				pending = append(pending, l.listImportedDirectories(file)...)
			}
		}
	}
	l.transitiveImports[key] = reachable
	return reachable
}
