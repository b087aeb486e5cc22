package scopegraph

// ExprKind classifies an Expr.
type ExprKind uint8

// Types are expressions too: a type evaluates to its instances.
const (
	UnknownExpr ExprKind = iota
	// NameExpr is Name, looked up from Scope at Offset.
	NameExpr
	// MemberExpr is Operand.Name.
	MemberExpr
	// DeclExpr is the name in Decl. Operand, if set, is the member that a
	// destructuring shorthand also refers to.
	DeclExpr
	// KeyExpr is the key Decl of an object literal.
	KeyExpr
	// KeywordExpr is the keyword argument Name in a call of Operand.
	KeywordExpr
	// PropertyExpr is the member Name of the expected type Operand.
	PropertyExpr
	// ModuleExpr is the module whose specifier is Name, imported in Scope.
	ModuleExpr
	// ExternalExpr is a reserved word, a label or a package name.
	ExternalExpr
	// BuiltinExpr is an instance of the built-in type Name, with type Arguments.
	BuiltinExpr
	// InstanceExpr is an instance of the type Operand, with type Arguments.
	InstanceExpr
	// ObjectExpr is an instance of Class.
	ObjectExpr
	// SelfExpr is an instance of Class or of a subclass.
	SelfExpr
	// ClassExpr is Class itself.
	ClassExpr
	// SuperExpr is the bases of Class.
	SuperExpr
	// FunctionExpr is Function.
	FunctionExpr
	// CallExpr is the result of calling Operand. Arguments has the first argument.
	CallExpr
	// AwaitExpr is the awaited Operand.
	AwaitExpr
	// EnterExpr is the target of Python's "with Operand as".
	EnterExpr
	// ElementExpr is what iterating over Operand yields.
	ElementExpr
	// IndexExpr is a subscript of Operand. Index is -1 unless it is a constant.
	IndexExpr
	// UnionExpr is any of Arguments. With none, it is null or "no expected type".
	UnionExpr
	// ArgumentExpr is the expected type of argument Index of a call of Operand.
	// Offset is the number of arguments.
	ArgumentExpr
	// ParameterExpr is parameter Index of the expected function type Operand.
	ParameterExpr
	// ResultExpr is the awaited result of the expected function type Operand.
	ResultExpr
)

// Expr is an expression or a type, reduced to what determines its members.
type Expr struct {
	Kind      ExprKind
	Meaning   Meaning
	Name      string
	Offset    int
	Index     int
	Operand   *Expr
	Arguments []*Expr
	Scope     *Scope
	Decl      *Decl
	Class     *Class
	Function  *Function
}

// IsReference reports whether e names a declaration or a module.
func (e *Expr) IsReference() bool {
	return e.Kind == NameExpr || e.Kind == MemberExpr || e.Kind == DeclExpr || e.Kind == ModuleExpr
}

// The names of the built-in types that literals have.
const (
	PrimitiveType = "string"
	ArrayType     = "Array"
	TupleType     = "tuple"
	MappingType   = "dict"
)

var (
	unknown   = &Expr{}
	external  = &Expr{Kind: ExternalExpr}
	nothing   = &Expr{Kind: UnionExpr}
	primitive = &Expr{Kind: BuiltinExpr, Name: PrimitiveType}
)

func newUnary(kind ExprKind, operand *Expr) *Expr { return &Expr{Kind: kind, Operand: operand} }

func newIndexed(kind ExprKind, operand *Expr, index int) *Expr {
	return &Expr{Kind: kind, Operand: operand, Index: index}
}

func newUnion(alternatives ...*Expr) *Expr {
	if len(alternatives) == 1 {
		return alternatives[0]
	}
	return &Expr{Kind: UnionExpr, Arguments: alternatives}
}

func newBuiltin(name string, arguments ...*Expr) *Expr {
	return &Expr{Kind: BuiltinExpr, Name: name, Arguments: arguments}
}
