package move

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/parecode/parecode/domain/code/imports"
	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/common/text"
)

// goFile is a Go file, or with a nil File one that a move creates.
type goFile struct {
	*symbol.File
	path       string
	oldPackage *goPackage
	newPackage *goPackage
	// syntax has only the imports, until parseBody.
	syntax   *ast.File
	isParsed bool
	imports  []*goImport
	units    []*goUnit
	// incoming are the units that the file receives, and qualified is the uses of
	// other packages that it has after the moves.
	incoming  []*goUnit
	qualified []goUse
}

type goImport struct {
	// spec is nil for an import that a move adds.
	spec *ast.ImportSpec
	// path is the import path after the moves. target is nil outside the workspace.
	path   string
	target *goPackage
	// name is the qualifier before the moves, and newName after them.
	name, newName   string
	hasAlias        bool
	wasUsed, isUsed bool
}

// goUnit is the smallest top-level code that can move: a function, a
// specification, or a group of constants that depend on their order.
type goUnit struct {
	file  *goFile
	node  ast.Node
	names []*ast.Ident
	// receiver is the type name of a method.
	receiver string
	// group is set for one specification of several.
	group *ast.GenDecl
	// span is whole lines, with the doc comment.
	span        text.Span
	destination *goFile
}

// goUse is an identifier that no local declaration binds.
type goUse struct {
	unit *goUnit
	// qualifier and source are nil for a name of the file's own package.
	qualifier, name *ast.Ident
	source          *goImport
	// declaringPackage is the package that declares the name after the moves.
	declaringPackage *goPackage
}

func parseGo(file *symbol.File, mode parser.Mode) (*ast.File, error) {
	return parser.ParseFile(token.NewFileSet(), file.Path, file.Content, mode|parser.ParseComments)
}

// getNodeSpan relies on each file being the first of its token.FileSet.
func getNodeSpan(node ast.Node) text.Span {
	return text.Span{Start: int(node.Pos()) - 1, End: int(node.End()) - 1}
}

func (f *goFile) getDocumentedSpan(node ast.Node, doc *ast.CommentGroup) text.Span {
	span := getNodeSpan(node)
	// The end of a raw string does not count its carriage returns.
	if literal, ok := getLastNode(node).(*ast.BasicLit); ok && literal.Value[0] == '`' {
		span.End = int(literal.Pos()) + slices.Index(f.Content[literal.Pos():], '`') + 1
	}
	if doc != nil {
		span.Start = getNodeSpan(doc).Start
	}
	return expandToLines(f.File, span)
}

func getLastNode(root ast.Node) (last ast.Node) {
	for node := range ast.Preorder(root) {
		if node.End() == root.End() {
			last = node
		}
	}
	return last
}

// parseBody lists the file's units and imports. It reports whether the file parses.
func (f *goFile) parseBody() bool {
	syntax, err := parseGo(f.File, 0)
	if err != nil {
		return false
	}
	f.syntax = syntax
	for _, declaration := range syntax.Decls {
		switch d := declaration.(type) {
		case *ast.FuncDecl:
			f.units = append(f.units, &goUnit{file: f, node: d, names: []*ast.Ident{d.Name}, receiver: outline.GetReceiverName(d), span: f.getDocumentedSpan(d, d.Doc)})
		case *ast.GenDecl:
			f.addSpecUnits(d)
		}
	}
	for i, spec := range syntax.Imports {
		f.imports[i].spec = spec
	}
	return true
}

func (f *goFile) addSpecUnits(d *ast.GenDecl) {
	if d.Tok == token.IMPORT {
		return
	}
	whole := &goUnit{file: f, node: d, span: f.getDocumentedSpan(d, d.Doc)}
	var units []*goUnit
	isIndivisible := len(d.Specs) == 1
	for _, spec := range d.Specs {
		unit := &goUnit{file: f, node: spec, group: d}
		switch s := spec.(type) {
		case *ast.TypeSpec:
			unit.names = []*ast.Ident{s.Name}
			unit.span = f.getDocumentedSpan(s, s.Doc)
		case *ast.ValueSpec:
			unit.names = s.Names
			unit.span = f.getDocumentedSpan(s, s.Doc)
			isIndivisible = isIndivisible || (d.Tok == token.CONST && (len(s.Values) == 0 || usesIota(s)))
		}
		isIndivisible = isIndivisible || containsOffset(unit.span, int(d.Lparen)-1) || containsOffset(unit.span, int(d.Rparen)-1)
		whole.names = append(whole.names, unit.names...)
		units = append(units, unit)
	}
	if isIndivisible {
		units = []*goUnit{whole}
	}
	f.units = append(f.units, units...)
}

func usesIota(spec ast.Node) bool {
	for node := range ast.Preorder(spec) {
		if name, ok := node.(*ast.Ident); ok && name.Name == "iota" {
			return true
		}
	}
	return false
}

// isLocal reports whether the parser bound name to a declaration below the top level.
func (f *goFile) isLocal(name *ast.Ident) bool {
	return name.Obj != nil && f.syntax.Scope.Lookup(name.Name) != name.Obj
}

// declaresLocal reports whether a variable, constant or type within u has name.
func (u *goUnit) declaresLocal(name string) bool {
	isFound := false
	ast.Inspect(u.node, func(node ast.Node) bool {
		identifier, ok := node.(*ast.Ident)
		isFound = isFound || (ok && identifier.Name == name && u.file.isLocal(identifier))
		_, isStruct := node.(*ast.StructType)
		return !isFound && !isStruct
	})
	return isFound
}

// listUses returns the file's uses of package-level, imported and predeclared names.
func (f *goFile) listUses() []goUse {
	isFree := map[*ast.Ident]bool{}
	for _, name := range f.syntax.Unresolved {
		isFree[name] = true
	}
	var uses []goUse
	for _, unit := range f.units {
		ast.PreorderStack(unit.node, nil, func(node ast.Node, stack []ast.Node) bool {
			name, ok := node.(*ast.Ident)
			if !ok || f.isLocal(name) || slices.Contains(unit.names, name) {
				return true
			}
			isUse := isFree[name] || name.Obj != nil
			use := goUse{unit: unit, name: name}
			switch parent := stack[len(stack)-1].(type) {
			case *ast.KeyValueExpr:
				if parent.Key == name {
					_, isUse = getElementType(f.findLiteralType(stack[:len(stack)-1]))
				}
			case *ast.SelectorExpr:
				if parent.X == name && f.oldPackage.symbols[name.Name] == nil {
					use.qualifier = name
					use.name = parent.Sel
				}
			}
			if isUse {
				uses = append(uses, use)
			}
			return true
		})
	}
	return f.bindImports(uses)
}

// findLiteralType returns the underlying type of the composite literal that ends
// stack, as far as the file's package spells it.
func (f *goFile) findLiteralType(stack []ast.Node) ast.Expr {
	literal, ok := stack[len(stack)-1].(*ast.CompositeLit)
	if !ok {
		return nil
	}
	literalType := literal.Type
	if literalType == nil {
		outer := stack[:len(stack)-1]
		pair, isInPair := outer[len(outer)-1].(*ast.KeyValueExpr)
		if isInPair {
			outer = outer[:len(outer)-1]
		}
		outerType := f.findLiteralType(outer)
		literalType, _ = getElementType(outerType)
		if mapType, isMap := outerType.(*ast.MapType); isMap && isInPair && pair.Key == literal {
			literalType = mapType.Key
		}
	}
	name, isNamed := literalType.(*ast.Ident)
	if !isNamed || f.oldPackage.symbols[name.Name] == nil {
		return literalType
	}
	for node := range ast.Preorder(f.oldPackage.symbols[name.Name].node) {
		if spec, ok := node.(*ast.TypeSpec); ok && spec.Name.Name == name.Name {
			return spec.Type
		}
	}
	return nil
}

func getElementType(container ast.Expr) (_ ast.Expr, isContainer bool) {
	switch t := container.(type) {
	case *ast.MapType:
		return t.Value, true
	case *ast.ArrayType:
		return t.Elt, true
	}
	return nil, false
}

// bindImports sets the source of each use that an import provides.
func (f *goFile) bindImports(uses []goUse) []goUse {
	findImport := func(name string) *goImport {
		if i := slices.IndexFunc(f.imports, func(i *goImport) bool { return i.name == name }); i >= 0 {
			return f.imports[i]
		}
		return nil
	}
	isAssumed := func(i *goImport) bool {
		return !i.hasAlias && i.target == nil && !slices.ContainsFunc(uses, func(u goUse) bool { return u.qualifier != nil && u.qualifier.Name == i.name })
	}
	for i, use := range uses {
		if use.qualifier != nil {
			use.source = findImport(use.qualifier.Name)
			// A package's name may differ from the last element of its path.
			if j := slices.IndexFunc(f.imports, isAssumed); use.source == nil && j >= 0 && !use.qualifier.IsExported() {
				use.source = f.imports[j]
				use.source.name = use.qualifier.Name
			}
			if use.source == nil {
				use = goUse{unit: use.unit, name: use.qualifier}
			}
		}
		if use.source == nil && f.oldPackage.symbols[use.name.Name] == nil && types.Universe.Lookup(use.name.Name) == nil {
			use.source = findImport(".")
		}
		uses[i] = use
	}
	return uses
}

// assumePackageName returns the conventional name of the package at importPath.
func assumePackageName(importPath string) string {
	name := path.Base(importPath)
	if _, err := strconv.Atoi(strings.TrimPrefix(name, "v")); err == nil && name[0] == 'v' && name != importPath {
		importPath = path.Dir(importPath)
	}
	name = strings.Map(func(r rune) rune {
		if r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, imports.GuessGoPackageStem(importPath))
	if !token.IsIdentifier(name) {
		return "pkg" + name
	}
	return name
}

var platformSuffixes = strings.Fields(`aix android darwin dragonfly freebsd illumos ios js linux netbsd openbsd plan9 solaris wasip1 windows
	386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 ppc64le riscv64 s390x wasm`)

// getPlatform returns the operating system and architecture that a file's name selects.
func getPlatform(filePath string) string {
	parts := strings.Split(strings.TrimSuffix(trimExtension(path.Base(filePath)), "_test"), "_")
	first := len(parts)
	for first > 1 && slices.Contains(platformSuffixes, parts[first-1]) {
		first--
	}
	return strings.Join(parts[first:], "_")
}

// getBuildLine returns the file's //go:build line, or "".
func (f *goFile) getBuildLine() string {
	for line := range strings.Lines(string(f.Content[:f.syntax.Package-1])) {
		if strings.HasPrefix(line, "//go:build ") {
			return strings.TrimSpace(line)
		}
	}
	return ""
}

func isGoTest(filePath string) bool { return strings.HasSuffix(filePath, "_test.go") }
