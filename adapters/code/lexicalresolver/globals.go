package lexicalresolver

import (
	"path"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/scopegraph"
	"github.com/parecode/parecode/domain/code/symbol"
)

// isGlobalLanguage reports whether top-level names are found by searching the
// workspace, instead of by following imports to a file.
func isGlobalLanguage(module *scopegraph.Module) bool {
	return module.Language != symbol.JavaScript && module.Language != symbol.Python
}

// findMentioningModules returns the files in the language of module that contain word.
func (w *walker) findMentioningModules(module *scopegraph.Module, word string) []*scopegraph.Module {
	key := string(module.Language) + " " + word
	if _, isKnown := w.globals[key]; !isKnown {
		w.globals[key] = w.findModules(module.Language, []string{word})
	}
	return w.globals[key]
}

// lookUpGlobalName searches the enclosing scopes and types, and then the workspace.
func (w *walker) lookUpGlobalName(name *scopegraph.Expr) []referent {
	module := name.Scope.Module
	for scope := name.Scope; scope != nil; scope = scope.Parent {
		decls, isCertain := scopegraph.LookupLocal(scope, name)
		if !isCertain || (len(decls) > 1 && module.Language == "rs") {
			return nil
		}
		if decls != nil {
			return w.followForwards(decls, 0)
		}
		if scope.Class == nil {
			continue
		}
		// An inherited member that the walker cannot see may hide an outer name.
		found, outcome := w.findMember(value{kind: instanceValue, class: scope.Class}, name.Name, name.Meaning)
		if outcome == memberFound {
			return found
		}
		if outcome != memberAbsent && !w.namesType(module, name.Name) {
			return nil
		}
	}
	var decls []*scopegraph.Decl
	isDeclared := false
	for _, other := range w.findMentioningModules(module, name.Name) {
		isDeclared = isDeclared || len(other.Scope.Names[name.Name]) > 0 || len(other.Types[name.Name]) > 0
		for _, decl := range other.Scope.Names[name.Name] {
			if decl.Offset >= 0 && decl.HasMeaning(name.Meaning) && isVisible(decl, module) {
				decls = append(decls, decl)
			}
		}
	}
	if !isDeclared && w.isExternalType(module, name.Name) {
		return []referent{{value: newExternalName(name.Name)}}
	}
	if slices.ContainsFunc(decls, func(decl *scopegraph.Decl) bool { return !isSameGlobal(decl, decls[0]) }) {
		return nil
	}
	return w.followForwards(decls, 0)
}

// namesType reports whether name is a type of the workspace, or an external one.
func (w *walker) namesType(module *scopegraph.Module, name string) bool {
	declaresType := func(other *scopegraph.Module) bool { return len(other.Types[name]) > 0 }
	return w.isExternalType(module, name) || slices.ContainsFunc(w.findMentioningModules(module, name), declaresType)
}

// isExternalType reports whether name, if the workspace has no such type, is a
// type in a language whose type declarations the parser never misses.
func (w *walker) isExternalType(module *scopegraph.Module, name string) bool {
	isTypeName := name[0] >= 'A' && name[0] <= 'Z' && name != strings.ToUpper(name)
	return isTypeName && path.Ext(module.Path) == ".java"
}

// isVisible reports whether importer can name the top-level decl without qualifying it.
func isVisible(decl *scopegraph.Decl, importer *scopegraph.Module) bool {
	owner := decl.Scope.Module
	imported := importer.Imports[decl.Name]
	if imported == nil {
		imported = importer.Imports["*"]
	}
	switch importer.Language {
	case "c":
		return !decl.IsStatic || strings.HasPrefix(path.Ext(owner.Path), ".h")
	case "rs":
		return slices.ContainsFunc(imported, func(name string) bool {
			return strings.HasPrefix(name, "crate::") || strings.HasPrefix(name, "super::")
		})
	case "java":
		isSamePackage := owner.Package == importer.Package && importer.Imports[decl.Name] == nil
		return isSamePackage || slices.Contains(imported, owner.Package+"."+decl.Name) || slices.Contains(imported, owner.Package+".*")
	case "cs":
		lastName := owner.Package[strings.LastIndexByte(owner.Package, '.')+1:]
		return owner.Package == "" || strings.HasPrefix(importer.Package+".", owner.Package+".") || slices.Contains(importer.Imports[lastName], owner.Package)
	case "php":
		return (owner.Package == importer.Package && imported == nil) || slices.Contains(imported, owner.Package+`\`+decl.Name)
	}
	return true
}

// isSameGlobal reports whether two top-level declarations of one name are one
// symbol: a prototype and its definition, or the parts of a partial class.
func isSameGlobal(a, b *scopegraph.Decl) bool {
	first := a.Scope.Module
	second := b.Scope.Module
	switch first.Language {
	case "c":
		return first == second || (!a.IsStatic && !b.IsStatic && a.Kind == b.Kind && a.Kind != scopegraph.TypeDecl)
	case "cs":
		return first.Package == second.Package
	}
	return a == b
}

// findTopLevelFamily returns the other declarations of the top-level symbol target.
func findTopLevelFamily(target *scopegraph.Decl, candidates []*scopegraph.Decl) symbol.Family {
	var family symbol.Family
	module := target.Scope.Module
	for _, candidate := range candidates {
		other := candidate.Scope.Module
		if candidate.Owner != nil || candidate.IsLocal() || target.IsLocal() || other.Language != module.Language {
			continue
		}
		switch {
		case isGlobalLanguage(module) && isSameGlobal(target, candidate):
			family.Members = append(family.Members, candidate.Location())
		case isGlobalLanguage(module) && !slices.Contains(other.Scope.Names[candidate.Name], candidate):
			// The parser did not find its class, so it may be an override.
			family.PossibleMembers = append(family.PossibleMembers, candidate.Location())
		case other != module && getStem(other.Path) == getStem(module.Path):
			// A declaration file or a stub describes the file beside it.
			family.PossibleMembers = append(family.PossibleMembers, candidate.Location())
		}
	}
	return family
}

func getStem(filePath string) string {
	return strings.TrimSuffix(strings.TrimSuffix(filePath, path.Ext(filePath)), ".d")
}

// listOwnMembers returns the members name of class, including those of its other
// parts: impl blocks, extensions and partial classes.
func (w *walker) listOwnMembers(class *scopegraph.Class, name string) []*scopegraph.Decl {
	module := class.Scope.Module
	hasParts := module.Language == "rs" || module.Language == "swift" || module.Language == "cs"
	if !hasParts || class.Name == "" || class.Extended != nil {
		return class.Members[name]
	}
	members := slices.Clone(class.Members[name])
	for _, other := range w.findMentioningModules(module, class.Name) {
		for _, part := range other.Types[class.Name] {
			if part == class || len(part.Members[name]) == 0 {
				continue
			}
			isPartial := module.Language == "cs" && other != module && other.Package == module.Package && part.Scope == other.Scope && class.Scope == module.Scope
			if isPartial || (part.Extended != nil && slices.ContainsFunc(w.evaluateExpr(part.Extended), func(v value) bool { return v.class == class })) {
				members = append(members, part.Members[name]...)
			}
		}
	}
	return members
}
