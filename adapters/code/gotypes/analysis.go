package gotypes

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"github.com/parecode/parecode/domain/code/symbol"
)

// identifier is what is known about one identifier in the workspace.
type identifier struct {
	kind symbol.BindingKind
	// target is the declared name, if it is known.
	target symbol.Location
	// member is set if the identifier declares a top-level name, a field or a
	// method, or embeds a type.
	member *member
}

type member struct {
	// qualifiedName is "package.Name" or "package.Type.Name". It is empty inside
	// a function or a value.
	qualifiedName string
	// method is set for the declaration of a method.
	method *types.Func
	// embedder is the struct or interface type in which the identifier is embedded.
	embedder types.Type
}

func (i identifier) getBinding() symbol.Binding {
	if i.target.Path == "" {
		return symbol.Binding{Kind: i.kind}
	}
	return symbol.Binding{Kind: i.kind, Declarations: []symbol.Location{i.target}}
}

type analysisKey struct {
	path              string
	loadsDependencies bool
}

// analysis has the results for the declarations of one file that have been checked.
type analysis struct {
	identifiers map[int]identifier
	conversions []conversion
}

// resolveIdentifiers loads dependencies only for what is unresolved without them.
func (l *loader) resolveIdentifiers(locations []symbol.Location) map[symbol.Location]identifier {
	identifiers := l.analyzeLocations(locations, false)
	unresolved := slices.DeleteFunc(slices.Clone(locations), func(location symbol.Location) bool {
		return identifiers[location].kind != symbol.Unresolved
	})
	maps.Copy(identifiers, l.analyzeLocations(unresolved, true))
	return identifiers
}

func (l *loader) analyzeLocations(locations []symbol.Location, loadsDependencies bool) map[symbol.Location]identifier {
	offsetsByPath := map[string][]int{}
	for _, location := range locations {
		offsetsByPath[location.Path] = append(offsetsByPath[location.Path], location.Offset)
	}
	identifiers := map[symbol.Location]identifier{}
	for _, path := range slices.Sorted(maps.Keys(offsetsByPath)) {
		result := l.analyzeFile(analysisKey{path, loadsDependencies}, offsetsByPath[path])
		for _, offset := range offsetsByPath[path] {
			identifiers[symbol.Location{Path: path, Offset: offset}] = result.identifiers[offset]
		}
	}
	return identifiers
}

// analyzeFile checks the declarations that contain offsets, unless it has before.
func (l *loader) analyzeFile(key analysisKey, offsets []int) *analysis {
	result := l.analyses[key]
	if result == nil {
		result = &analysis{identifiers: map[int]identifier{}}
		l.analyses[key] = result
	}
	offsets = slices.DeleteFunc(slices.Sorted(slices.Values(offsets)), func(offset int) bool {
		_, isCached := result.identifiers[offset]
		return isCached
	})
	if len(offsets) == 0 || l.ctx.Err() != nil {
		return result
	}
	for _, offset := range offsets {
		result.identifiers[offset] = identifier{}
	}
	if file := l.findSourceFile(key.path); file != nil && file.packageName != "" {
		l.checkDeclarations(file, getPackageKey(file, key.loadsDependencies), offsets, result)
	}
	return result
}

// checkDeclarations adds to the loaded package a copy of each declaration of file
// that contains one of offsets. The copies are named "_", so they declare nothing.
func (l *loader) checkDeclarations(file *sourceFile, key packageKey, offsets []int, result *analysis) {
	loaded := l.loadPackage(key)
	if loaded == nil {
		return
	}
	syntax := parseSource(l.fileSet, file.path, blankBodies(file.content, offsets))
	syntax.Decls = slices.DeleteFunc(syntax.Decls, func(declaration ast.Decl) bool {
		group, isGroup := declaration.(*ast.GenDecl)
		extent := span{int(declaration.Pos() - syntax.FileStart), int(declaration.End() - syntax.FileStart)}
		return (!isGroup || group.Tok != token.IMPORT) && !extent.containsAny(offsets)
	})
	r := recorder{loader: l, result: result, syntax: syntax, key: key, loaded: loaded, originalNames: map[*ast.Ident]string{}}
	r.recordImportNames()
	l.pruneImports(key.directory, syntax)
	for _, declaration := range syntax.Decls {
		for _, name := range listDeclaredNames(declaration) {
			r.originalNames[name] = name.Name
			name.Name = "_"
		}
	}
	r.info = &types.Info{
		Defs:       map[*ast.Ident]types.Object{},
		Uses:       map[*ast.Ident]types.Object{},
		Types:      map[ast.Expr]types.TypeAndValue{},
		Selections: map[*ast.SelectorExpr]*types.Selection{},
	}
	l.checkFiles(types.Config{Importer: l.newImporter(key), DisableUnusedImportCheck: true}, loaded, []*ast.File{syntax}, r.info)
	r.recordIdentifiers()
	if key.loadsDependencies {
		result.conversions = append(result.conversions, listConversions(syntax, r.info)...)
	}
}

func listDeclaredNames(declaration ast.Decl) []*ast.Ident {
	var names []*ast.Ident
	switch declaration := declaration.(type) {
	case *ast.FuncDecl:
		names = append(names, declaration.Name)
	case *ast.GenDecl:
		for _, spec := range declaration.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				names = append(names, spec.Name)
			case *ast.ValueSpec:
				names = append(names, spec.Names...)
			}
		}
	}
	return names
}

// findTypeName returns T of an expression such as *p.T[A], or nil.
func findTypeName(expression ast.Expr) *ast.Ident {
	switch expression := ast.Unparen(expression).(type) {
	case *ast.Ident:
		return expression
	case *ast.SelectorExpr:
		return expression.Sel
	case *ast.StarExpr:
		return findTypeName(expression.X)
	case *ast.IndexExpr:
		return findTypeName(expression.X)
	case *ast.IndexListExpr:
		return findTypeName(expression.X)
	}
	return nil
}
