package gotypes

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/symbol"
)

// recorder copies the results of one check into an analysis.
type recorder struct {
	*loader
	result        *analysis
	syntax        *ast.File
	key           packageKey
	loaded        *types.Package
	info          *types.Info
	originalNames map[*ast.Ident]string
}

func (r *recorder) recordIdentifier(name *ast.Ident, found identifier) {
	r.result.identifiers[int(name.Pos()-r.syntax.FileStart)] = found
}

func (r *recorder) recordImportNames() {
	r.recordIdentifier(r.syntax.Name, identifier{kind: symbol.External})
	for _, spec := range r.syntax.Imports {
		if spec.Name != nil {
			r.recordIdentifier(spec.Name, identifier{kind: symbol.External})
		}
	}
}

func (r *recorder) recordIdentifiers() {
	for _, declaration := range r.syntax.Decls {
		ast.PreorderStack(declaration, nil, func(node ast.Node, stack []ast.Node) bool {
			if name, ok := node.(*ast.Ident); ok {
				found := r.bindIdentifier(name, stack[len(stack)-1])
				found.member = r.describeMember(name, stack)
				r.recordIdentifier(name, found)
			}
			return true
		})
	}
}

func (r *recorder) bindIdentifier(name *ast.Ident, parent ast.Node) identifier {
	if _, isTopLevel := r.originalNames[name]; isTopLevel {
		return identifier{kind: symbol.Workspace, target: r.getLocation(name.Pos())}
	}
	if selector, ok := parent.(*ast.SelectorExpr); ok && selector.Sel == name {
		if r.isExternalQualifier(selector.X) {
			return identifier{kind: symbol.External}
		}
		if selection := r.info.Selections[selector]; selection != nil && mayBeShadowed(selection) {
			return identifier{}
		}
	}
	if object := r.info.Uses[name]; object != nil {
		return r.bindObject(object)
	}
	object, isDefinition := r.info.Defs[name]
	if object != nil {
		return r.bindObject(object)
	}
	// The variable of a type switch has one object in each clause.
	if isDefinition {
		return identifier{kind: symbol.Local, target: r.getLocation(name.Pos())}
	}
	return identifier{}
}

func (r *recorder) isExternalQualifier(expression ast.Expr) bool {
	qualifier, _ := expression.(*ast.Ident)
	name, ok := r.info.Uses[qualifier].(*types.PkgName)
	if !ok {
		return false
	}
	return name.Imported().Path() == "C" || r.resolveImport(r.modules.findModule(r.key.directory), name.Imported().Path()).isExternal
}

// mayBeShadowed reports whether an embedded type that failed to load could have
// a member of the selected name at a smaller depth.
func mayBeShadowed(selection *types.Selection) bool {
	return hasInvalidEmbedding(selection.Recv(), len(selection.Index())-2)
}

// hasInvalidEmbedding examines maxDepth levels of embedded types.
func hasInvalidEmbedding(t types.Type, maxDepth int) bool {
	if maxDepth <= 0 {
		return false
	}
	var embedded []types.Type
	switch underlying := stripPointer(t).Underlying().(type) {
	case *types.Interface:
		embedded = slices.Collect(underlying.EmbeddedTypes())
	case *types.Struct:
		for field := range underlying.Fields() {
			if field.Embedded() {
				embedded = append(embedded, stripPointer(field.Type()))
			}
		}
	}
	return slices.ContainsFunc(embedded, func(t types.Type) bool { return isInvalid(t) || hasInvalidEmbedding(t, maxDepth-1) })
}

func isInvalid(t types.Type) bool { return t.Underlying() == types.Typ[types.Invalid] }

func stripPointer(t types.Type) types.Type {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		return pointer.Elem()
	}
	return t
}

func (r *recorder) bindObject(object types.Object) identifier {
	if field, ok := object.(*types.Var); ok && field.Embedded() {
		// An embedded field takes its name from its type.
		switch embedded := stripPointer(field.Type()).(type) {
		case interface{ Obj() *types.TypeName }:
			object = embedded.Obj()
		case *types.Basic:
			if isInvalid(embedded) {
				return identifier{}
			}
			return identifier{kind: symbol.External}
		}
	}
	if _, isPackage := object.(*types.PkgName); isPackage {
		return identifier{kind: symbol.External}
	}
	found := identifier{kind: symbol.Workspace, target: r.getObjectLocation(object)}
	_, isLabel := object.(*types.Label)
	switch {
	case r.isExternal(object):
		found.kind = symbol.External
		if method, ok := object.(*types.Func); ok && isInterfaceMethod(method) && !slices.Contains(r.externalMethods[method.Name()], method.Origin()) {
			r.externalMethods[method.Name()] = append(r.externalMethods[method.Name()], method.Origin())
		}
	case isLabel || (object.Parent() != nil && object.Parent() != object.Pkg().Scope()) || object.Name() == "_":
		found.kind = symbol.Local
	}
	return found
}

// describeMember returns nil unless name declares a member or embeds a type.
// stack has the ancestors of name, starting with a top-level declaration.
func (r *recorder) describeMember(name *ast.Ident, stack []ast.Node) *member {
	method, _ := r.info.Defs[name].(*types.Func)
	if original, isTopLevel := r.originalNames[name]; isTopLevel {
		if function, ok := stack[0].(*ast.FuncDecl); ok && function.Recv != nil {
			return &member{qualifiedName: r.key.name + "." + outline.GetReceiverName(function) + "." + original, method: method}
		}
		return &member{qualifiedName: r.key.name + "." + original}
	}
	index := len(stack) - 1
	for index > 0 && !isNode[*ast.Field](stack[index]) {
		index--
	}
	// The ancestors of a member's field are its type literal and a field list.
	if index < 3 || (!isNode[*ast.StructType](stack[index-2]) && !isNode[*ast.InterfaceType](stack[index-2])) {
		return nil
	}
	field := stack[index].(*ast.Field)
	owner := r.info.TypeOf(stack[index-2].(ast.Expr))
	var ownerName string
	if spec, ok := stack[index-3].(*ast.TypeSpec); ok {
		ownerName = r.originalNames[spec.Name]
		if declared := r.loaded.Scope().Lookup(ownerName); declared != nil {
			owner = declared.Type()
		}
	}
	if len(field.Names) == 0 && findTypeName(field.Type) == name {
		return &member{embedder: owner}
	}
	if !slices.Contains(field.Names, name) {
		return nil
	}
	if ownerName == "" {
		return &member{method: method}
	}
	if method != nil && owner != nil {
		if declared := findMethod(owner, method.Pkg(), name.Name); declared != nil {
			method = declared
		}
	}
	return &member{qualifiedName: r.key.name + "." + ownerName + "." + name.Name, method: method}
}

func isNode[T ast.Node](node ast.Node) bool {
	_, ok := node.(T)
	return ok
}

// getLocation ignores line directives.
func (l *loader) getLocation(position token.Pos) symbol.Location {
	file := l.fileSet.File(position)
	if file == nil {
		return symbol.Location{}
	}
	return symbol.Location{Path: file.Name(), Offset: file.Offset(position)}
}

// getObjectLocation gives a predeclared object, such as the method of error, an
// identity too.
func (l *loader) getObjectLocation(object types.Object) symbol.Location {
	if !object.Pos().IsValid() {
		return symbol.Location{Path: "builtin." + object.Name()}
	}
	return l.getLocation(object.Pos())
}

func (l *loader) isExternal(object types.Object) bool {
	return l.hashes[l.getLocation(object.Pos()).Path] == 0
}
