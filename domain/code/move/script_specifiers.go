package move

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/imports"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/common/text"
)

// outputExtensions maps the extension of a source to the one that a specifier gives it.
var outputExtensions = map[string]string{".ts": ".js", ".tsx": ".js", ".mts": ".mjs", ".cts": ".cjs"}

// PlanScriptFiles rewrites the JavaScript and TypeScript specifiers that file moves invalidate,
// and the paths of single files in projectFiles, which IsProjectFile accepts.
func PlanScriptFiles(request Request, modules []*Module, projectFiles []*symbol.File) Plan {
	e := newEditor(request)
	for _, file := range projectFiles {
		e.rewriteProjectFile(file)
	}
	for _, m := range modules {
		for _, statement := range m.Imports {
			target := statement.getScriptTarget(m.Path)
			if target != "" && (e.NewPaths[m.Path] != "" || e.NewPaths[target] != "") {
				e.replaceSpan(m.File, statement.SpecifierSpan, e.formatScriptSpecifier(statement, m.Path, e.getNewPath(m.Path), e.getNewPath(target)))
			}
		}
	}
	return e.buildPlan()
}

// IsProjectFile reports whether filePath is a tsconfig.json or jsconfig.json, or a variant.
func IsProjectFile(filePath string) bool {
	isMatch, _ := path.Match("[tj]sconfig*.json", path.Base(filePath)) // The pattern is valid.
	return isMatch
}

// rewriteProjectFile updates each string that is the relative path of a file which moves.
func (e *editor) rewriteProjectFile(file *symbol.File) {
	for _, match := range regexp.MustCompile(`"[^"\n]*"`).FindAllIndex(file.Content, -1) {
		span := text.Span{Start: match[0] + 1, End: match[1] - 1}
		oldName := string(file.Content[span.Start:span.End])
		newPath := e.NewPaths[path.Join(path.Dir(file.Path), oldName)]
		if newPath == "" {
			continue
		}
		newName := makeRelative(path.Dir(e.getNewPath(file.Path)), newPath)
		if imports.IsRelative(oldName) && !imports.IsRelative(newName) {
			newName = "./" + newName
		}
		e.replaceSpan(file, span, newName)
	}
}

// getScriptTarget falls back on the literal path of a relative specifier, such as an asset's.
func (i *Import) getScriptTarget(importer string) string {
	if i.Path != "" || !imports.IsRelative(i.Specifier) || strings.Contains(i.Specifier, "${") {
		return i.Path
	}
	specifier, _, _ := strings.Cut(i.Specifier, "?")
	return path.Join(path.Dir(importer), specifier)
}

func splitScriptExtension(filePath string) (stem, extension string) {
	return strings.TrimSuffix(trimExtension(filePath), ".d"), path.Ext(filePath)
}

// formatScriptSpecifier returns the specifier of target in importer, in the style of
// model, which is a statement of the file at modelPath.
func (e *editor) formatScriptSpecifier(model *Import, modelPath, importer, target string) string {
	oldTarget := model.getScriptTarget(modelPath)
	isRelative := imports.IsRelative(model.Specifier)
	if !isRelative && target == oldTarget {
		return model.Specifier
	}
	if !isRelative && model.Mapping.IsZero() {
		if e.NewPaths[oldTarget] == target && e.getNewPath(path.Join(model.PackageDirectory, "package.json")) == path.Join(model.PackageDirectory, "package.json") {
			e.addNote("%q is imported by its package name: update %s.", model.Specifier, e.formatPath(path.Join(model.PackageDirectory, "package.json")))
		}
		if e.NewPaths[oldTarget] == target {
			return model.Specifier
		}
	}
	specifier, query, hasQuery := strings.Cut(model.Specifier, "?")
	if hasQuery {
		query = "?" + query
	}
	spelled := spellScriptTarget(specifier, oldTarget, target)
	if alias, ok := findAlias(model.Mapping, specifier, spelled, target); ok {
		return alias + query
	}
	relative := makeRelative(path.Dir(importer), spelled)
	if !imports.IsRelative(relative) {
		relative = "./" + relative
	}
	if strings.HasSuffix(specifier, "/") && spelled == path.Dir(target) {
		relative += "/"
	}
	return relative + query
}

// spellScriptTarget returns target with the extension and index name that
// specifier has for oldTarget.
func spellScriptTarget(specifier, oldTarget, target string) string {
	oldStem, _ := splitScriptExtension(oldTarget)
	stem, extension := splitScriptExtension(target)
	omitsExtension := !strings.HasPrefix(path.Base(specifier), path.Base(oldStem)+".")
	isImplicit := slices.Contains([]string{".ts", ".tsx", ".js", ".jsx", path.Ext(oldTarget)}, extension)
	switch {
	case path.Base(specifier) == path.Base(oldTarget) || symbol.DetectLanguage(target) != symbol.JavaScript:
		return target
	case omitsExtension && isImplicit && path.Base(stem) == "index" && path.Base(specifier) != "index":
		return path.Dir(stem)
	case omitsExtension && isImplicit:
		return stem
	case !omitsExtension && extension == path.Ext(oldTarget):
		return stem + path.Ext(specifier)
	case outputExtensions[extension] != "":
		return stem + outputExtensions[extension]
	}
	return target
}

// findAlias returns a specifier that mapping resolves to target. It prefers the
// pattern that oldSpecifier has.
func findAlias(mapping imports.PathMapping, oldSpecifier, spelled, target string) (string, bool) {
	var aliases []string
	for _, pattern := range slices.Sorted(maps.Keys(mapping.Paths)) {
		for _, substitution := range mapping.Paths[pattern] {
			prefix, suffix, _ := strings.Cut(substitution, "*")
			match := spelled
			if suffix != "" {
				match = strings.TrimSuffix(target, suffix)
			}
			aliases = append(aliases, strings.Replace(pattern, "*", strings.TrimPrefix(match, prefix), 1))
		}
	}
	if mapping.BaseURL != "" && isUnder(mapping.BaseURL, spelled) {
		aliases = append(aliases, makeRelative(mapping.BaseURL, spelled))
	}
	aliases = slices.DeleteFunc(aliases, func(alias string) bool { return !slices.Contains(mapping.ListCandidates(alias), target) })
	if len(aliases) == 0 {
		return "", false
	}
	oldPrefix, _, _ := strings.Cut(oldSpecifier, "/")
	return aliases[max(slices.IndexFunc(aliases, func(alias string) bool { return strings.HasPrefix(alias, oldPrefix+"/") }), 0)], true
}
