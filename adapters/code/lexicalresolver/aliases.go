package lexicalresolver

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/parecode/parecode/domain/code/imports"
	"github.com/parecode/parecode/domain/code/scopegraph"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/ports/code/codeport"
)

var leadingWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\w+`) })

// FindAliases implements codeport.SymbolResolver.
func (r *Resolver) FindAliases(ctx context.Context, sources codeport.Sources, references []symbol.Occurrence) ([]symbol.Alias, error) {
	w := r.newWalker(ctx, sources)
	var aliases []symbol.Alias
	for _, reference := range references {
		module := w.loadModule(reference.Path)
		if module == nil {
			continue
		}
		for _, alias := range module.Aliases[reference.Offset] {
			if alias.Name == imports.Default {
				aliases = append(aliases, w.findDefaultImports(module, map[*scopegraph.Module]bool{})...)
			} else {
				aliases = append(aliases, newAlias(module, alias.Name, alias.IsExported))
			}
		}
	}
	return aliases, ctx.Err()
}

func newAlias(module *scopegraph.Module, name string, isExported bool) symbol.Alias {
	if isExported {
		return symbol.Alias{Name: name}
	}
	return symbol.Alias{Name: name, Path: module.Path}
}

// findDefaultImports returns the names that other files give to the default or
// whole export of exporter.
func (w *walker) findDefaultImports(exporter *scopegraph.Module, visited map[*scopegraph.Module]bool) []symbol.Alias {
	if visited[exporter] {
		return nil
	}
	visited[exporter] = true
	// A specifier contains the name of its file, unless that is an entry point.
	words := []string{leadingWord().FindString(path.Base(exporter.Path))}
	if words[0] == "" || words[0] == "index" || words[0] == "main" || strings.Contains(exporter.Path, "$") {
		words = []string{"import", "require", imports.Default}
	}
	var aliases []symbol.Alias
	for _, importer := range w.findModules(symbol.JavaScript, words) {
		for _, decl := range importer.DefaultImports {
			imported := w.evaluateExpr(decl.Values[0].Operand)
			if !slices.ContainsFunc(imported, func(v value) bool { return v.kind == moduleValue && v.name == exporter.Path }) {
				continue
			}
			if decl.Name == imports.Default {
				aliases = append(aliases, w.findDefaultImports(importer, visited)...)
			} else {
				aliases = append(aliases, newAlias(importer, decl.Name, slices.Contains(importer.Exports[decl.Name], decl)))
			}
		}
	}
	return aliases
}

// findModules analyzes the files of language that contain one of words.
func (w *walker) findModules(language symbol.Language, words []string) []*scopegraph.Module {
	paths, _ := w.sources.FindFiles(w.ctx, words) // The port's methods report cancellation.
	return w.loadModules(slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return symbol.DetectLanguage(path) != language }))
}
