package gotypes

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/parecode/parecode/domain/code/imports"
	"github.com/parecode/parecode/domain/code/workspace"
)

// standardModule is the module path of the standard library, whose import paths
// have no prefix.
const standardModule = "std"

// goModule is a module of the workspace.
type goModule struct {
	path, directory string
	requirements    []*modfile.Require
	// replacements have absolute directories.
	replacements []*modfile.Replace
	isVendored   bool
	// isImplicit marks the files that have no go.mod.
	isImplicit bool
}

type moduleSet struct {
	// all has the implicit module last.
	all []*goModule
	// fingerprint identifies everything that selects the dependencies.
	fingerprint string
	targets     map[importKey]importTarget
	// packageNames is keyed by directory.
	packageNames map[string]string
}

type importKey struct {
	importer   *goModule
	importPath string
}

// importTarget is where an import path leads.
type importTarget struct {
	// directory is empty if it is unknown.
	directory  string
	isExternal bool
}

func (l *loader) readModules() *moduleSet {
	base := l.sources.Workspace().BaseDirectory()
	set := &moduleSet{targets: map[importKey]importTarget{}, packageNames: map[string]string{}, fingerprint: fmt.Sprint(l.sources.Workspace().ListDenials())}
	paths := slices.DeleteFunc(slices.Clone(l.listing), isGoFile)
	for ancestor := range workspace.WalkAncestors(base) {
		paths = append(paths, filepath.Join(ancestor, "go.mod"))
	}
	slices.Sort(paths)
	for _, modulePath := range slices.Compact(paths) {
		if found := l.readModule(modulePath); found != nil {
			set.all = append(set.all, found)
			set.fingerprint += fmt.Sprint(" ", l.hashes[modulePath])
		}
	}
	workPath := filepath.Join(base, "go.work")
	if file := l.readFile(workPath); file != nil {
		set.fingerprint += fmt.Sprint(" ", file.Hash)
		if work, err := modfile.ParseWork(workPath, file.Content, nil); err == nil {
			replacements := anchorReplacements(base, work.Replace)
			for _, member := range set.all {
				member.replacements = slices.Concat(replacements, member.replacements)
			}
		}
	}
	implicit := &goModule{directory: base, isImplicit: true}
	if !slices.ContainsFunc(set.all, func(m *goModule) bool { return isWithin(base, m.directory) }) {
		implicit.path = l.inferModulePath(base)
	}
	set.all = append(set.all, implicit)
	return set
}

func (l *loader) readModule(modulePath string) *goModule {
	file := l.readFile(modulePath)
	if file == nil {
		return nil
	}
	found := &goModule{path: modfile.ModulePath(file.Content), directory: filepath.Dir(modulePath)}
	found.isVendored = l.readFile(filepath.Join(found.directory, "vendor", "modules.txt")) != nil
	parsed, err := modfile.Parse(modulePath, file.Content, nil)
	if err != nil {
		parsed, err = modfile.ParseLax(modulePath, file.Content, nil)
	}
	if err == nil {
		found.requirements = parsed.Require
		found.replacements = anchorReplacements(found.directory, parsed.Replace)
	}
	return found
}

func anchorReplacements(directory string, replacements []*modfile.Replace) []*modfile.Replace {
	for _, replacement := range replacements {
		if replacement.New.Version == "" && !filepath.IsAbs(replacement.New.Path) {
			replacement.New.Path = filepath.Join(directory, replacement.New.Path)
		}
	}
	return replacements
}

// inferModulePath returns the import path of base, which has no go.mod, as the
// external tests in or under it spell it. It is empty if there are none.
func (l *loader) inferModulePath(base string) string {
	for _, testPath := range l.listing {
		if !strings.HasSuffix(testPath, "_test.go") {
			continue
		}
		file := l.findSourceFile(testPath)
		if file == nil || !file.isExternalTest() {
			continue
		}
		suffix := filepath.ToSlash(strings.TrimPrefix(filepath.Dir(testPath), base))
		for _, importPath := range file.importPaths {
			if prefix, ok := strings.CutSuffix("/"+importPath, suffix); ok && guessPackageName(importPath)+"_test" == file.packageName {
				return cmp.Or(strings.TrimPrefix(prefix, "/"), standardModule)
			}
		}
	}
	return ""
}

func isWithin(path, directory string) bool {
	relative, err := filepath.Rel(directory, path)
	return err == nil && filepath.IsLocal(relative)
}

// findModule returns the innermost module that contains directory.
func (s *moduleSet) findModule(directory string) *goModule {
	for ancestor := range workspace.WalkAncestors(directory) {
		if index := slices.IndexFunc(s.all, func(m *goModule) bool { return m.directory == ancestor }); index >= 0 {
			return s.all[index]
		}
	}
	return s.all[len(s.all)-1]
}

// formatImportPath returns the import path of a workspace directory.
func (s *moduleSet) formatImportPath(directory string) string {
	owner := s.findModule(directory)
	relative := filepath.ToSlash(strings.TrimPrefix(directory, owner.directory))
	if owner.path == standardModule {
		return strings.TrimPrefix(relative, "/")
	}
	return cmp.Or(owner.path, "_") + relative
}

// resolveImport finds the package that importPath names in the module importer.
func (l *loader) resolveImport(importer *goModule, importPath string) importTarget {
	key := importKey{importer, importPath}
	target, isCached := l.modules.targets[key]
	if !isCached {
		target = l.findImportTarget(importer, importPath)
		l.modules.targets[key] = target
	}
	return target
}

func (l *loader) findImportTarget(importer *goModule, importPath string) importTarget {
	if module.CheckImportPath(importPath) != nil {
		return importTarget{}
	}
	candidates := slices.Concat([]*goModule{importer}, l.modules.all)
	isUnderWorkspaceModule := false
	for _, candidate := range candidates {
		for _, directory := range candidate.listLocalDirectories(importPath, candidate == importer) {
			if len(l.listPackagePaths(directory)) > 0 {
				return importTarget{directory: directory}
			}
		}
		_, isUnder := cutModulePath(importPath, candidate.path)
		isUnderWorkspaceModule = isUnderWorkspaceModule || (isUnder && !candidate.isImplicit)
	}
	for _, candidate := range candidates {
		if directory, isRequired := candidate.findCachedDirectory(importPath, l.toolchain.ModuleCache); isRequired {
			return importTarget{directory: directory, isExternal: true}
		}
	}
	if isUnderWorkspaceModule {
		return importTarget{}
	}
	standardDirectory := l.findStandardDirectory(importPath)
	if importer.isImplicit && len(l.listGoFilesOnDisk(standardDirectory)) == 0 {
		if directory := l.findDirectoryBySuffix(importer.directory, importPath); directory != "" || !isStandardPath(importPath) {
			return importTarget{directory: directory}
		}
	}
	return importTarget{directory: standardDirectory, isExternal: true}
}

// findStandardDirectory returns "" without a GOROOT, or for another kind of path.
func (l *loader) findStandardDirectory(importPath string) string {
	if l.toolchain.Root == "" || !isStandardPath(importPath) {
		return ""
	}
	return filepath.Join(l.toolchain.Root, "src", importPath)
}

// findDirectoryBySuffix returns the directory under base whose relative path is
// the longest suffix of importPath, or "".
func (l *loader) findDirectoryBySuffix(base, importPath string) string {
	for suffix := importPath; suffix != ""; _, suffix, _ = strings.Cut(suffix, "/") {
		if directory := filepath.Join(base, suffix); len(l.listedPaths[directory]) > 0 {
			return directory
		}
	}
	isNamesake := func(file *sourceFile) bool { return file.packageName == guessPackageName(importPath) }
	if !isStandardPath(importPath) && slices.ContainsFunc(l.readDirectory(base), isNamesake) {
		return base
	}
	return ""
}

// listLocalDirectories returns the workspace directories in which m may provide importPath.
func (m *goModule) listLocalDirectories(importPath string, isImporter bool) []string {
	var directories []string
	if rest, ok := cutModulePath(importPath, m.path); ok {
		directories = append(directories, filepath.Join(m.directory, rest))
	} else if m.path == standardModule {
		directories = append(directories, filepath.Join(m.directory, importPath))
	}
	if !isImporter {
		return directories
	}
	for _, replacement := range m.replacements {
		if rest, ok := cutModulePath(importPath, replacement.Old.Path); ok && replacement.New.Version == "" {
			directories = append(directories, filepath.Join(replacement.New.Path, rest))
		}
	}
	if m.isVendored {
		directories = append(directories, filepath.Join(m.directory, "vendor", importPath))
	}
	return directories
}

// findCachedDirectory returns the directory of importPath in moduleCache. It is
// empty if the module is required but cannot be there.
func (m *goModule) findCachedDirectory(importPath, moduleCache string) (directory string, isRequired bool) {
	var required module.Version
	for _, requirement := range m.requirements {
		if _, ok := cutModulePath(importPath, requirement.Mod.Path); ok && len(requirement.Mod.Path) > len(required.Path) {
			required = requirement.Mod
		}
	}
	rest, isRequired := cutModulePath(importPath, required.Path)
	for _, replacement := range m.replacements {
		if replacement.Old == required || replacement.Old == (module.Version{Path: required.Path}) {
			required = replacement.New
			break
		}
	}
	escapedPath, pathError := module.EscapePath(required.Path)
	escapedVersion, versionError := module.EscapeVersion(required.Version)
	if pathError != nil || versionError != nil || moduleCache == "" {
		return "", isRequired
	}
	return filepath.Join(moduleCache, escapedPath+"@"+escapedVersion, rest), isRequired
}

// cutModulePath returns the part of importPath after modulePath.
func cutModulePath(importPath, modulePath string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(importPath, modulePath)
	return rest, ok && modulePath != "" && (rest == "" || rest[0] == '/')
}

func isStandardPath(importPath string) bool {
	first, _, _ := strings.Cut(importPath, "/")
	return !strings.Contains(first, ".")
}

// guessPackageName applies the usual conventions, as in "go-yaml/v3" and "yaml.v3".
func guessPackageName(importPath string) string {
	prefix, _, _ := module.SplitPathVersion(importPath)
	name, _, _ := strings.Cut(imports.GuessGoPackageStem(prefix), "-")
	return name
}
