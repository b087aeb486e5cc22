// Package scopegraph analyzes one source file without reading any other: its
// scopes, declarations, classes and exports, and the expression that each
// identifier stands for. A resolver evaluates those expressions across files.
//
// The parsers are tolerant. An identifier that they do not understand gets no
// expression, which means unresolved.
package scopegraph

import (
	"slices"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/symbol"
)

// The keys of Module.Exports and Class.Members that are not identifiers.
const (
	// WholeExport is the value of "module.exports =" or "export =".
	WholeExport = "="
	// CallSignature and ConstructSignature are members of a TypeScript type.
	CallSignature      = "()"
	ConstructSignature = "new()"
)

// Module is the analysis of one file. It is immutable once AnalyzeFile returns.
type Module struct {
	Path     string
	Language symbol.Language
	Scope    *Scope
	// Uses maps the byte offset of an identifier to what it stands for.
	Uses map[int]*Expr
	// Exports is what other files can import. In Python it is Scope.Names.
	Exports map[string][]*Decl
	// Wildcards has the ModuleExpr of each "export *" or "from m import *".
	Wildcards []*Expr
	// Aliases maps the offset of an identifier to the names that it is given there.
	Aliases map[int][]Alias
	// DefaultImports has the declarations that bind a module's default or whole export.
	DefaultImports []*Decl

	// The other languages have these instead of Exports. Package is the package or
	// namespace. Imports maps an imported name, or "*", to the import paths that
	// contain it. Types has the named classes and extensions, at any depth.
	Package string
	Imports map[string][]string
	Types   map[string][]*Class

	hasImports bool
}

// ListClasses returns the named classes of m at any depth, in source order.
func (m *Module) ListClasses() []*Class {
	var offsets []int
	for offset, use := range m.Uses {
		if use.Kind == DeclExpr && use.Decl.Class != nil {
			offsets = append(offsets, offset)
		}
	}
	slices.Sort(offsets)
	var classes []*Class
	for _, offset := range offsets {
		classes = append(classes, m.Uses[offset].Decl.Class)
	}
	return classes
}

// Alias is a name that an import or export gives to a symbol.
type Alias struct {
	Name       string
	IsExported bool
}

// DeclKind classifies a Decl.
type DeclKind uint8

// The kinds of declaration.
const (
	// Variable includes fields, properties and enum members.
	Variable DeclKind = iota
	Parameter
	// Callable is a function or a method.
	Callable
	// TypeDecl is a class, an interface, an enum or a namespace. It has a Class.
	TypeDecl
	TypeAlias
	// TypeParameter has its constraint in Type.
	TypeParameter
	// Forward is an import or export that stands for Values[0].
	Forward
)

// Meaning is a set of TypeScript's namespaces for names. Zero means both.
type Meaning uint8

// The namespaces.
const (
	ValueMeaning Meaning = 1 << iota
	TypeMeaning
	// CallMeaning is that of a method in Java and Rust, where a field may share its name.
	CallMeaning
)

// Decl is one declaration of a name.
type Decl struct {
	Name string
	// Offset is that of the name, or -1 if the source does not spell it.
	Offset  int
	Kind    DeclKind
	Meaning Meaning
	Scope   *Scope
	// Type is the declared type. Values has the initializer and later assignments.
	Type   *Expr
	Values []*Expr
	Class  *Class
	// Owner is the class of which this is a member.
	Owner *Class
	// IsStatic marks a member of the class object. In C it marks internal linkage.
	IsStatic bool
	// IsOverride is set by an override modifier, or by a call of the super method.
	IsOverride bool
	IsOptional bool
	// IsVariadic marks a rest parameter.
	IsVariadic bool
	// IsShorthand marks the property of "{name}".
	IsShorthand bool
	// visibleFrom is the offset from which a Python class body sees the name.
	visibleFrom int
}

// Location returns the location of the declared name.
func (d *Decl) Location() symbol.Location {
	return symbol.Location{Path: d.Scope.Module.Path, Offset: d.Offset}
}

// IsLocal reports whether only one function or block can refer to d.
func (d *Decl) IsLocal() bool {
	return d.Owner == nil && (d.Kind == Parameter || d.Kind == TypeParameter || d.Scope.IsLocal)
}

// HasMeaning reports whether a name with meaning can refer to d.
func (d *Decl) HasMeaning(meaning Meaning) bool {
	return meaning == 0 || d.Meaning == 0 || d.Meaning&meaning != 0
}

// IsRecordField reports whether d is an annotated name in a Python class body,
// which a generated constructor may take as a keyword argument.
func (d *Decl) IsRecordField() bool {
	return d != nil && d.Scope.isClassBody && d.Kind == Variable && d.Type != nil
}

// IsConstructor reports whether d is a constructor, which overrides nothing.
func (d *Decl) IsConstructor() bool { return d.Name == "constructor" || d.Name == "__init__" }

// IsGlobal reports whether d adds to JavaScript's global names, to JSX's elements
// or to an external module.
func (d *Decl) IsGlobal() bool {
	module := d.Scope.Module
	isScript := module.Language == symbol.JavaScript && !module.hasImports && len(module.Exports) == 0
	isElement := d.Owner != nil && d.Owner.Name == "IntrinsicElements"
	return d.Scope.IsAmbient || isElement || (isScript && !d.IsLocal() && (d.Owner == nil || d.Owner.IsStructural))
}

// Class is anything with members: a class, an interface, an enum, a namespace,
// an object type or an object literal.
type Class struct {
	Name  string
	Scope *Scope
	// Bases evaluate to instances of the extended and implemented types.
	Bases          []*Expr
	Members        map[string][]*Decl
	TypeParameters []*Decl
	// IsStructural marks a type that others satisfy without naming it.
	IsStructural bool
	// IsLiteral marks an object literal. Context is its expected type, if any.
	IsLiteral bool
	Context   *Expr
	// IsExports marks the object literal that is assigned to module.exports.
	IsExports bool
	// Extended is the type to which an impl block or an extension adds members. It
	// is also among Bases.
	Extended *Expr
}

// Function is a signature.
type Function struct {
	Parameters []*Decl
	// Result is the declared result type. Without one, Returns has the returned values.
	Result  *Expr
	Returns []*Expr
	IsAsync bool
	// context is the expected result type.
	context *Expr
}

// AcceptsArguments reports whether a call can have argumentCount arguments.
func (f *Function) AcceptsArguments(argumentCount int) bool {
	for i, parameter := range f.Parameters {
		if parameter.IsVariadic {
			return true
		}
		if i >= argumentCount {
			return parameter.IsOptional
		}
	}
	return argumentCount <= len(f.Parameters)
}

// AnalyzeFile returns the analysis of file. It has no uses for Go, or for a language
// that the lexer does not support.
func AnalyzeFile(file *symbol.File) *Module {
	module := &Module{
		Path:     file.Path,
		Language: symbol.DetectLanguage(file.Name),
		Uses:     map[int]*Expr{},
		Exports:  map[string][]*Decl{},
		Aliases:  map[int][]Alias{},
	}
	module.Scope = &Scope{Module: module, isFunction: true}
	if module.Language == symbol.Go {
		return module
	}
	tokens := outline.NewTokenList(file.Name, file.Content)
	p := parser{TokenList: tokens, module: module, scope: module.Scope, end: len(tokens.Tokens)}
	switch module.Language {
	case symbol.JavaScript:
		parseScript(&p)
	case symbol.Python:
		parsePython(&p)
	default:
		parseGeneric(&p, file)
	}
	p.discardUnreliableUses()
	return module
}
