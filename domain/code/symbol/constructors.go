package symbol

import (
	"bytes"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/outline"
)

// constructorNames has the methods that a call of their class runs. A constructor
// that has the name of its class, as in Java, is in the family of the class.
var constructorNames = map[Language][]string{
	JavaScript: {"constructor"},
	Python:     {"__init__", "__new__", "__post_init__"},
	"php":      {"__construct"},
	"rb":       {"initialize"},
	"swift":    {"init"},
}

// IsConstructor reports whether a call of the declaration's class runs it.
func (d Declaration) IsConstructor() bool {
	_, name, isQualified := strings.CutLast(d.Decl.Name, ".")
	return isQualified && slices.Contains(constructorNames[DetectLanguage(d.File.Name)], name)
}

// FindOwner returns the declaration that directly contains d.
func (d Declaration) FindOwner() (Declaration, bool) {
	owner, _, _ := strings.CutLast(d.Decl.Name, ".")
	return d.File.findDeclaration(func(decl outline.Decl) bool {
		return decl.Name == owner && decl.Start <= d.Decl.Start && d.Decl.End <= decl.End
	})
}

// FindConstructor returns the first constructor that the class d declares.
func (d Declaration) FindConstructor() (Declaration, bool) {
	return d.File.findDeclaration(func(decl outline.Decl) bool {
		owner, _, _ := strings.CutLast(decl.Name, ".")
		return owner == d.Decl.Name && d.Decl.Start <= decl.Start && decl.End <= d.Decl.End && Declaration{Reference: d.Reference, Decl: decl}.IsConstructor()
	})
}

// findDeclaration returns the first outlined declaration that isSelected accepts.
func (f *File) findDeclaration(isSelected func(outline.Decl) bool) (Declaration, bool) {
	index := slices.IndexFunc(f.Outline(), isSelected)
	if index < 0 {
		return Declaration{}, false
	}
	decl := f.Outline()[index]
	return LocateDecl(decl, f.FindWords([]string{GetBaseName(decl.Name)}))
}

// AddConstructorCalls adds the calls of a class to r, the references to a
// constructor that the class declares or inherits. It returns the subclasses that
// inherit the constructor too.
func (r *References) AddConstructorCalls(class References) (subclasses []Declaration) {
	resolved := class.Target.findKeywordCalls("cls", "this", "self", "static")
	for _, reference := range class.Resolved {
		subclass, isBase := reference.findSubclass()
		if !isBase {
			if reference.isInstantiation() {
				resolved = append(resolved, reference)
			}
			continue
		}
		constructor, overrides := subclass.FindConstructor()
		// In Python, __new__ does not override __init__.
		if overrides && (DetectLanguage(subclass.File.Name) != Python || constructor.Text() == r.Target.Text()) {
			resolved = append(resolved, subclass.findKeywordCalls("super")...)
		} else {
			subclasses = append(subclasses, subclass)
		}
	}
	unresolved := slices.DeleteFunc(slices.Clone(class.Unresolved), func(word Reference) bool { return word.Class == outline.Code && !word.isInstantiation() })
	r.Resolved = sortDistinct(slices.Concat(r.Resolved, resolved))
	r.Unresolved = sortDistinct(slices.Concat(r.Unresolved, unresolved))
	return subclasses
}

// findKeywordCalls returns the calls of keywords in the class d. Python's super()
// is none, since the constructor's name follows it.
func (d Declaration) findKeywordCalls(keywords ...string) []Reference {
	isPython := DetectLanguage(d.File.Name) == Python
	return slices.DeleteFunc(d.File.findCodeOnLines(d.Decl.Start, d.Decl.End), func(word Reference) bool {
		return !word.IsCall || word.HasReceiver() || !slices.Contains(keywords, word.Text()) || isPython != (word.Text() == "cls")
	})
}

// isInstantiation reports whether r, which names a class, creates an instance.
func (r Reference) isInstantiation() bool {
	return r.IsCall || slices.Contains([]string{"new", "raise"}, r.getPrecedingWord()) || bytes.HasPrefix(r.File.Content[r.End:], []byte(".new"))
}

// findSubclass returns the class whose header names r as a base.
func (r Reference) findSubclass() (Declaration, bool) {
	class, ok := FindEnclosingDeclaration(r.File, r.Line())
	if !ok || class.getPrecedingWord() != "class" || r.Start <= class.Start {
		return Declaration{}, false
	}
	// A type argument or the class's body is no base.
	header := r.File.Content[class.End:r.Start]
	isNested := func(opener, closer string) bool {
		return bytes.Count(header, []byte(opener)) > bytes.Count(header, []byte(closer))
	}
	switch DetectLanguage(r.File.Name) {
	case Python:
		return class, bytes.Contains(header, []byte("(")) && !bytes.Contains(header, []byte(":")) && !isNested("[", "]")
	case "rb":
		return class, r.getPrecedingWord() == "<"
	default:
		return class, !bytes.Contains(header, []byte("{")) && !bytes.Contains(header, []byte("implements")) && !isNested("<", ">")
	}
}
