// Package symbol owns what a name in source code refers to: its occurrences,
// their bindings, the references to a declaration, call trees, and the replies
// that show them.
//
// Resolution searches first and classifies second. A word search finds every
// occurrence of a name, and a resolver binds each one. An occurrence that no
// resolver can bind is reported as unresolved, never dropped or guessed.
package symbol

// Location is the first byte of an identifier.
type Location struct {
	// Path is real and absolute.
	Path string
	// Offset is a 0-based index into File.Content.
	Offset int
}

// Occurrence is one identifier in code, outside comments and strings.
type Occurrence struct {
	Location
	Name string
}

// BindingKind classifies what an occurrence refers to.
type BindingKind int

const (
	// Unresolved means that the resolver cannot tell.
	Unresolved BindingKind = iota
	// Workspace is a top-level declaration or a member in a workspace file.
	Workspace
	// Local is a parameter, a variable or a label of one function.
	Local
	// External is a built-in name, a package name, a keyword, or a declaration
	// in a dependency.
	External
)

// Binding is a resolver's answer for one occurrence.
type Binding struct {
	Kind BindingKind
	// Declarations has the location of the declared name, after following
	// imports and aliases. An occurrence that is itself a declaration has its
	// own location. Overloads, merged declarations, union types and shorthand
	// properties give several. For Local and External it may be empty, and it is
	// only an identity: such a location is never read or shown.
	Declarations []Location
}

// Family is the set of declarations that count as one symbol: an interface or
// base method with its implementations and overrides, or a function's overload
// signatures and prototypes.
type Family struct {
	// Members are in the workspace. The queried declaration may be omitted.
	Members []Location
	// PossibleMembers cannot be proved to be inside or outside the family, for
	// example a method of a class whose base is unresolved. Occurrences that are
	// bound to them are reported as unresolved.
	PossibleMembers []Location
	// ExternalInterfaces has the name of each external interface that a member
	// implements, by the location of its method.
	ExternalInterfaces map[Location]string
	// RequiredBy names an external interface, base class or convention that
	// fixes the method's name and signature, such as "io.Writer". It is empty if
	// there is none.
	RequiredBy string
	// MayOverrideExternal is set if a member's class extends one of a dependency.
	MayOverrideExternal bool
}

// Alias is another name for a symbol, such as the local name of a renamed or
// default import.
type Alias struct {
	Name string
	// Path is the only file in which Name is visible, or empty if it is exported.
	Path string
}

// TypeError is a type checker's diagnostic.
type TypeError struct {
	// File is the name that replies show.
	File string
	// Line is 1-based.
	Line    int
	Message string
}
