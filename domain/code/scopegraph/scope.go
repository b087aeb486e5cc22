package scopegraph

import (
	"slices"
	"sort"
)

// Scope is a region in which names are declared.
type Scope struct {
	Module *Module
	Parent *Scope
	Names  map[string][]*Decl
	// Class is set for a class body whose members need no receiver.
	Class *Class
	// IsLocal is set within a function or a block.
	IsLocal bool
	// IsAmbient is set within "declare global" and "declare module".
	IsAmbient bool

	isFunction      bool // it receives "var" declarations, or Python's assignments
	isComprehension bool
	isClassBody     bool              // it is a Python class body, which nested functions do not see
	redirects       map[string]*Scope // Python's global and nonlocal names
	narrowings      map[string][]*narrowing
}

// narrowing is a type test of a variable or a member.
type narrowing struct {
	offset   int
	testedAs *Expr
	// failureEnd, unless zero, is the offset up to which code runs without the test having passed.
	failureEnd int
}

// LookupName returns the declarations of this file that the NameExpr name refers to.
func LookupName(name *Expr) []*Decl {
	isNested := false
	for scope := name.Scope; scope != nil; scope = scope.Parent {
		decls := FilterByMeaning(scope.Names[name.Name], name.Meaning)
		isHidden := scope.isClassBody && len(decls) > 0 && (isNested || decls[0].visibleFrom > name.Offset)
		if len(decls) > 0 && !isHidden {
			return decls
		}
		if target := scope.redirects[name.Name]; target == scope.Module.Scope {
			return target.Names[name.Name]
		}
		isNested = isNested || scope.isFunction
	}
	return nil
}

// FilterByMeaning returns those of decls that have meaning.
func FilterByMeaning(decls []*Decl, meaning Meaning) []*Decl {
	lacksMeaning := func(decl *Decl) bool { return !decl.HasMeaning(meaning) }
	if !slices.ContainsFunc(decls, lacksMeaning) {
		return decls
	}
	return slices.DeleteFunc(slices.Clone(decls), lacksMeaning)
}

// FindNarrowing returns the type in the last test before receiver, a NameExpr or
// MemberExpr, of a name that is spelled like it. It returns nil if there is none.
func FindNarrowing(receiver *Expr) *Expr {
	for scope := receiver.Scope; scope != nil; scope = scope.Parent {
		tests := scope.narrowings[receiver.Name]
		if count := sort.Search(len(tests), func(i int) bool { return tests[i].offset >= receiver.Offset }); count > 0 {
			if receiver.Offset < tests[count-1].failureEnd {
				return unknown
			}
			return tests[count-1].testedAs
		}
	}
	return nil
}

// FindEnclosingClass returns nil outside a class body, and if s is nil.
func (s *Scope) FindEnclosingClass() *Class {
	for ; s != nil; s = s.Parent {
		if s.Class != nil {
			return s.Class
		}
	}
	return nil
}

func (s *Scope) findFunctionScope() *Scope {
	for !s.isFunction {
		s = s.Parent
	}
	return s
}

func (s *Scope) addDecl(decl *Decl) {
	if s.Names == nil {
		s.Names = map[string][]*Decl{}
	}
	s.Names[decl.Name] = append(s.Names[decl.Name], decl)
}

func (c *Class) addMember(decl *Decl) {
	if c.Members == nil {
		c.Members = map[string][]*Decl{}
	}
	decl.Owner = c
	c.Members[decl.Name] = append(c.Members[decl.Name], decl)
}

// IsInFunction reports whether the code in s runs only when a function is called.
func (s *Scope) IsInFunction() bool {
	for ; s != nil; s = s.Parent {
		if s.isFunction && s.IsLocal && !s.isComprehension {
			return true
		}
	}
	return false
}
