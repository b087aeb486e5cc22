package outline

import (
	"cmp"
	"slices"
	"strings"
)

// Decl is one declaration. Lines are 1-based and inclusive.
type Decl struct {
	// Name is qualified by the enclosing declarations, as in "Cache.evict" or
	// "Outer.Inner.run", but not by a package or namespace.
	Name string
	// Start is the first line, counting decorators, annotations and
	// attributes but not a doc comment. End is the last.
	Start, End int
	// DocStart is the first line of the comments directly above Start, or Start
	// if there are none.
	DocStart int
	// NameLine is the line that contains the name.
	NameLine int
	// Depth is the number of enclosing declarations.
	Depth int
}

// Outline is a file's declarations in source order, outer before inner.
type Outline []Decl

// FindEnclosing returns the innermost declaration that contains line.
func (o Outline) FindEnclosing(line int) (Decl, bool) {
	for _, decl := range slices.Backward(o) {
		if decl.Start <= line && line <= decl.End {
			return decl, true
		}
	}
	return Decl{}, false
}

// FindByName returns the declarations whose qualified name equals name or, if
// there are none, ends in "." + name. It also accepts the forms "A::b", "A#b"
// and "(*T).m".
func (o Outline) FindByName(name string) []Decl {
	name = strings.ReplaceAll(name, "::", ".")
	if i := strings.IndexByte(name, '#'); i > 0 && name[i-1] != '.' { // "A.#b" is private in JavaScript
		name = name[:i] + "." + name[i+1:]
	}
	if receiver, method, ok := strings.Cut(name, ")."); ok {
		receiver, _, _ = strings.Cut(strings.TrimLeft(receiver, "(*"), "[")
		name = receiver + "." + method
	}
	var exact, partial []Decl
	for _, decl := range o {
		switch {
		case decl.Name == name:
			exact = append(exact, decl)
		case strings.HasSuffix(decl.Name, "."+name):
			partial = append(partial, decl)
		}
	}
	if exact != nil {
		return exact
	}
	return partial
}

// sortAndSetDepths sorts o in source order and sets each Depth. Declarations
// with the same range, such as two names for one type, are siblings.
func (o Outline) sortAndSetDepths() Outline {
	slices.SortStableFunc(o, func(a, b Decl) int { return cmp.Compare(a.Start, b.Start) })
	var enclosing []Decl
	for i, decl := range o {
		for len(enclosing) > 0 {
			if outer := enclosing[len(enclosing)-1]; decl.End <= outer.End && decl.Start > outer.Start {
				break
			}
			enclosing = enclosing[:len(enclosing)-1]
		}
		o[i].Depth = len(enclosing)
		enclosing = append(enclosing, decl)
	}
	return o
}
