package refactor

import (
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/common/fault"
)

var constructorNames = map[symbol.Language]string{symbol.Python: "__init__", symbol.JavaScript: "constructor"}

// FindConstructedClass returns the class that target is, or whose constructor it is.
// ok is false for any other declaration.
func FindConstructedClass(target symbol.Declaration) (class symbol.Declaration, ok bool) {
	constructorName := constructorNames[symbol.DetectLanguage(target.File.Name)]
	if target.Text() != constructorName {
		s, i := sourceCache{}.findToken(target.Reference)
		return target, constructorName != "" && s.hasText(i-1, "class")
	}
	for _, decl := range target.File.Outline() {
		if decl.Name+"."+constructorName == target.Decl.Name && decl.Start <= target.Line() && target.Line() <= decl.End {
			return symbol.LocateDecl(decl, target.File.FindWords([]string{symbol.GetBaseName(decl.Name)}))
		}
	}
	return symbol.Declaration{}, false
}

// listMethods returns the declarations of the method name in class.
func listMethods(class symbol.Declaration, name string) []symbol.Declaration {
	var methods []symbol.Declaration
	for _, word := range class.File.FindWords([]string{name}) {
		isInClass := class.Decl.Start <= word.Line() && word.Line() <= class.Decl.End
		if isInClass && word.Class == outline.Code && word.IsCall && !word.HasReceiver() {
			if method := symbol.NewDeclaration(word); method.Decl.Name == class.Decl.Name+"."+name {
				methods = append(methods, method)
			}
		}
	}
	return methods
}

// NewConstructorUsage returns the usage of the constructor of class, without calls.
// AddConstructions adds them.
func NewConstructorUsage(class symbol.Declaration) (*Usage, error) {
	name := constructorNames[symbol.DetectLanguage(class.File.Name)]
	constructors := listMethods(class, name)
	if len(constructors) == 0 {
		return nil, fault.Invalid.Errorf("%s declares no %s. Name the class that does, or use oldString", class.Decl.Name, name)
	}
	references := symbol.References{Target: constructors[0], Declarations: constructors}
	return &Usage{References: references, isMember: true, sources: sourceCache{}}, nil
}

// AddConstructions adds the calls of the constructor, and the uses as a value, among
// the references of class, which declares or inherits it. It returns the subclasses
// that inherit it too.
func (u *Usage) AddConstructions(class *Usage) (heirs []symbol.Declaration, err error) {
	if allocators := listMethods(class.Target, "__new__"); len(allocators) > 0 {
		return nil, fault.Conflict.Errorf("%s takes the same arguments. Use oldString", allocators[0].Decl.Name)
	}
	u.Skipped = append(u.Skipped, class.Skipped...)
	u.includedCount += class.includedCount
	u.HasHiddenFiles = class.HasHiddenFiles
	u.Unexamined = append(u.Unexamined, class.Unexamined...)
	u.addBodyCalls(class.Target, (*source).findSelfConstruction)
	importsOnlyType := map[*symbol.File]bool{}
	for _, r := range class.Resolved {
		s, i := u.sources.findToken(r)
		subclass, isBase := s.findSubclass(r)
		switch {
		case class.hasUntracedAlias(r):
			u.Resolved = append(u.Resolved, symbol.Reference{File: r.File, Span: r.Span})
		case r.IsImport:
			importsOnlyType[r.File] = importsOnlyType[r.File] || s.IsWord(i-1, "type") || s.IsWord(s.getParent(i)-1, "type")
		case s.isQuoted(i) || (importsOnlyType[r.File] && !r.IsCall && !isBase):
		case isBase && len(listMethods(subclass, u.Target.Text())) > 0:
			u.addBodyCalls(subclass, (*source).findSuperCall)
		case isBase && !strings.Contains(s.getDecorators(subclass), "dataclass"):
			heirs = append(heirs, subclass)
		case s.HasKind(i+1, ".") && s.hasText(i+2, "__init__"):
			method, _ := s.FindWordAt(s.SpanAt(i + 2).Start)
			u.Resolved = append(u.Resolved, method)
		case s.language == symbol.Python && s.HasKind(i+1, "[") && s.HasKind(s.Skip(i+1), "("):
			u.Resolved = append(u.Resolved, s.newCallee(s.Skip(i+1)-1))
		case r.IsCall:
			u.Resolved = append(u.Resolved, s.newCallee(i))
		case isBase || !s.isTypeUse(s.findOperandStart(r), i):
			u.Resolved = append(u.Resolved, r)
		}
	}
	return heirs, nil
}

// newCallee returns a reference to token i, which precedes an argument list.
func (s *source) newCallee(i int) symbol.Reference {
	return symbol.Reference{File: s.File, Span: s.SpanAt(i), IsCall: true}
}

// findOperandStart returns the first token of r with its receiver.
func (s *source) findOperandStart(r symbol.Reference) int {
	if r.HasReceiver() {
		return s.findIndex(r.Receiver.Start)
	}
	return s.findIndex(r.Start)
}

// addBodyCalls adds the callee that findCallee returns for each token of class,
// outside its nested classes. findCallee returns -1 where no call starts.
func (u *Usage) addBodyCalls(class symbol.Declaration, findCallee func(s *source, i int) int) {
	s, name := u.sources.findToken(class.Reference)
	end := s.findIndex(s.Lines().Span(class.Decl.End).End)
	for i := name; i < end; i++ {
		if nested, ok := s.findClassAt(i); ok && i != name {
			i = max(i, s.findIndex(s.Lines().Span(nested.Decl.End).End)-1)
		} else if callee := findCallee(s, i); callee >= 0 {
			u.Resolved = append(u.Resolved, s.newCallee(callee))
		}
	}
}

// findClassAt returns the class whose name is token i.
func (s *source) findClassAt(i int) (symbol.Declaration, bool) {
	if !s.IsWord(i-1, "class") || !s.HasKind(i, "w") || s.IsWord(i, "extends") {
		return symbol.Declaration{}, false
	}
	name, ok := s.FindWordAt(s.SpanAt(i).Start)
	if !ok {
		return symbol.Declaration{}, false
	}
	class := symbol.NewDeclaration(name)
	return class, slices.Contains(s.Outline(), class.Decl)
}

// findSubclass returns the class that has r as its first base.
func (s *source) findSubclass(r symbol.Reference) (symbol.Declaration, bool) {
	i := s.findOperandStart(r) - 1
	isBase := (s.language == symbol.Python && s.HasKind(i, "(")) || s.IsWord(i, "extends")
	if !isBase || s.HasKind(s.findIndex(r.Start)+1, ".(") {
		return symbol.Declaration{}, false
	}
	// Type parameters may follow the name.
	for name := i - 1; name > max(i-maxAngleTokens, 0); name-- {
		hasParameters := s.skipTypeArguments(name+1) == i || (s.HasKind(name+1, "[") && s.Skip(name+1) == i)
		if s.IsWord(name-1, "class") && hasParameters {
			return s.findClassAt(name)
		}
	}
	return symbol.Declaration{}, false
}

// findSuperCall matches "super(" and "super().__init__(".
func (s *source) findSuperCall(i int) int {
	switch {
	case !s.IsWord(i, "super") || !s.HasKind(i+1, "("):
		return -1
	case s.language == symbol.JavaScript:
		return i
	case s.hasText(s.Skip(i+1)+1, "__init__"):
		return s.Skip(i+1) + 1
	}
	return -1
}

// findSelfConstruction matches the ways in which a method constructs its own class.
func (s *source) findSelfConstruction(i int) int {
	if s.language == symbol.JavaScript {
		switch {
		case s.IsWord(i, "this") && s.IsWord(i-1, "new") && !s.HasKind(i+1, ".["):
			return i
		case s.IsWord(i, "this") && s.IsWord(i+2, "constructor") && !s.HasKind(i+3, "."):
			return i + 2
		}
		return -1
	}
	switch {
	case s.IsWord(i, "cls") && s.HasKind(i+1, "(") && !s.HasKind(i-1, ".") && s.isInClassMethod(i):
		return i
	case s.IsWord(i, "self") && s.IsWord(i+2, "__class__") && s.HasKind(i+3, "("):
		return i + 2
	case s.IsWord(i, "type") && s.IsWord(i+2, "self") && s.HasKind(i+3, ")") && s.HasKind(i+4, "("):
		return i + 3
	}
	return -1
}

func (s *source) isInClassMethod(i int) bool {
	line := s.Lines().FindLineNumber(s.SpanAt(i).Start)
	return slices.ContainsFunc(s.Outline(), func(decl outline.Decl) bool {
		header := s.Source[s.Lines().Span(decl.Start).Start:s.Lines().Span(decl.NameLine).Start]
		return decl.Start <= line && line <= decl.End && strings.Contains(header, "classmethod")
	})
}

// isTypeUse reports whether the class that the tokens from first to last name is
// certainly used as a type or a namespace, from which no code can construct it.
func (s *source) isTypeUse(first, last int) bool {
	if s.HasKind(last+1, ".") {
		return !s.hasText(last+2, "call", "apply", "bind")
	}
	// A variable of the class's own type holds it as a value.
	if s.IsWord(first-1, "typeof") || (s.HasKind(first-1, "[") && s.IsWord(first-2, "type", "Type")) {
		return false
	}
	isAlternative := func(bar int) bool { return s.HasKind(bar, "|&") && !s.HasKind(bar-1, "|&") && !s.HasKind(bar+1, "|&") }
	if isAlternative(first-1) || isAlternative(last+1) {
		return true
	}
	parent := s.getParent(first)
	if s.language == symbol.JavaScript {
		isAnnotation := s.HasKind(first-1, ":") && s.IsAdjacent(first-1) && !s.HasKind(first-3, "?") && !s.isObjectLiteral(parent)
		isGeneric := s.HasKind(first-1, "<") || s.HasKind(last+1, "<>") || (s.HasKind(last+1, "[") && s.HasKind(last+2, "]"))
		start := s.findStatementStart(first)
		if s.IsWord(start, "export") {
			start++
		}
		isInType := s.IsWord(start, "type", "interface") && s.HasKind(start+1, "w")
		return isInType || s.IsWord(first-1, "instanceof", "keyof", "as", "is", "satisfies", "implements") ||
			(isTypeScript(s.Name) && (isAnnotation || isGeneric)) || s.hasText(parent-1, "toBeInstanceOf", "toThrow")
	}
	if s.HasKind(parent, "(") && s.HasKind(parent-1, ",") {
		parent = s.getParent(parent)
	}
	return s.isPythonTypePosition(first) || s.IsWord(first-1, "except", "is") || s.hasText(parent-1, "isinstance", "issubclass", "except", "raises", "super")
}
