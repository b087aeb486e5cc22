package lexicalresolver

import (
	"context"
	"path"
	"slices"

	"github.com/parecode/parecode/domain/code/imports"
	"github.com/parecode/parecode/domain/code/scopegraph"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/ports/code/codeport"
)

// LocateModules implements codeport.ModuleLocator.
func (r *Resolver) LocateModules(ctx context.Context, sources codeport.Sources, queries []imports.Query) []imports.Resolution {
	locator := newModuleLocator(ctx, sources)
	resolutions := make([]imports.Resolution, len(queries))
	for i, query := range queries {
		importer := &scopegraph.Module{Path: query.Importer, Language: symbol.DetectLanguage(query.Importer)}
		module := locator.locateModule(importer, query.Specifier)
		if module.kind != moduleValue {
			continue
		}
		resolutions[i].Path = module.name
		if importer.Language == symbol.JavaScript && !imports.IsRelative(query.Specifier) {
			resolutions[i] = locator.describeBareSpecifier(query, module.name)
		}
	}
	return resolutions
}

// describeBareSpecifier returns the alias or the package by which query names target.
func (l *moduleLocator) describeBareSpecifier(query imports.Query, target string) imports.Resolution {
	for _, ancestor := range listAncestors(path.Dir(query.Importer)) {
		if mapping := l.readMapping(ancestor); slices.Contains(mapping.ListCandidates(query.Specifier), target) {
			return imports.Resolution{Path: target, Mapping: mapping}
		}
	}
	name, _ := imports.SplitPackageName(query.Specifier)
	return imports.Resolution{Path: target, PackageDirectory: l.listPackages()[name].directory}
}
