package refactor

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
)

// parameter is one declared parameter.
type parameter struct {
	element
	// name is empty for a pattern, and for a Go parameter that has only a type.
	name string
	// declaration is the whole text. In Go's "a, b int", that of a is "a int".
	declaration string
	// goType is set only in Go, and sharesType if the type is written after a later name.
	goType     string
	sharesType bool

	isOptional, isVariadic bool
	// isKeywordOnly and isPositionalOnly are Python's, and markers are the "/" and
	// "*" that follow the parameter.
	isKeywordOnly, isPositionalOnly bool
	markers                         []element
}

// signature is the parameter list of one declaration.
type signature struct {
	list
	// receiver is Python's self or TypeScript's this, and the markers before the
	// first parameter.
	receiver, markers []element
	parameters        []parameter
	isClassMethod     bool
}

// findSignature reads the parameter list of declaration.
func (c sourceCache) findSignature(declaration symbol.Declaration) (signature, error) {
	s, nameIndex := c.findToken(declaration.Reference)
	if name := declaration.Text(); s.hasText(nameIndex-1, "class") || name == "__new__" || name == "__call__" || isGoEntryPoint(declaration) {
		return signature{}, fault.Invalid.Errorf("the calls of %s are implicit, so they cannot all be found. Use oldString", declaration.Decl.Name)
	}
	l, ok := s.parseList(s.findParameterList(nameIndex))
	if !ok {
		return signature{}, fault.Invalid.Errorf("%s has no parameter list of its own. Use oldString:%s", declaration.Decl.Name, QuoteReferences([]symbol.Reference{declaration.Reference}))
	}
	decorators := s.getDecorators(declaration)
	isAccessor := s.language == symbol.JavaScript && s.hasText(nameIndex-1, "get", "set") && !s.StartsLine(nameIndex)
	if isAccessor || (s.language == symbol.Python && strings.Contains(decorators, "property")) {
		return signature{}, fault.Invalid.Errorf("%s is a property. Use oldString", declaration.Decl.Name)
	}
	hasReceiver := s.language == symbol.Python && declaration.IsMember() && !strings.Contains(decorators, "staticmethod")
	result := newSignature(l, hasReceiver)
	result.isClassMethod = strings.Contains(decorators, "classmethod")
	return result, nil
}

var getGoTestNameRegex = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(Test|Benchmark|Fuzz|Example)($|\P{Ll})`) })

// isGoEntryPoint reports whether Go's runtime or test runner calls declaration,
// and so dictates its parameters.
func isGoEntryPoint(declaration symbol.Declaration) bool {
	if symbol.DetectLanguage(declaration.File.Name) != symbol.Go || declaration.IsMember() {
		return false
	}
	name := declaration.Text()
	return name == "main" || name == "init" || (strings.HasSuffix(declaration.File.Name, "_test.go") && getGoTestNameRegex().MatchString(name))
}

// getDecorators returns the text of declaration before its name.
func (s *source) getDecorators(declaration symbol.Declaration) string {
	return s.getText(text.Span{Start: s.Lines().Span(declaration.Decl.Start).Start, End: declaration.Start})
}

// findParameterList returns the token after the name at token i where its
// parameters would open.
func (s *source) findParameterList(i int) int {
	i++
	if s.HasKind(i, "?") {
		i++
	}
	isValue := s.HasKind(i, "=:")
	if isValue || (s.language == symbol.Go && s.hasText(i, "func")) {
		i++
	}
	for isValue && s.hasText(i, "async", "function", "func", "*") {
		i++
	}
	if s.HasKind(i, "[") {
		i = s.Skip(i)
	}
	i = s.skipTypeArguments(i)
	if isValue && s.language != symbol.Go && !s.HasKind(s.Skip(i), "a:{") {
		return -1
	}
	return i
}

// newSignature interprets the items of l. The first is the receiver if hasReceiver is set.
func newSignature(l list, hasReceiver bool) signature {
	result := signature{list: l}
	isKeywordOnly := false
	for i, item := range l.items {
		isThis := l.language == symbol.JavaScript && l.hasText(item.first, "this")
		isSelf := l.language == "rs" && l.hasText(item.last, "self")
		isMarker := l.language == symbol.Python && item.first == item.last && l.HasKind(item.first, "*/")
		switch {
		case i == 0 && (isThis || isSelf || (hasReceiver && !l.isSpread(item))):
			result.receiver = []element{l.copyItem(item)}
		case isMarker && len(result.parameters) == 0:
			result.markers = append(result.markers, l.copyItem(item))
		case isMarker:
			previous := &result.parameters[len(result.parameters)-1]
			previous.markers = append(previous.markers, l.copyItem(item))
			for j := range result.parameters {
				result.parameters[j].isPositionalOnly = result.parameters[j].isPositionalOnly || l.HasKind(item.first, "/")
			}
		default:
			p := l.parseParameter(item)
			p.isKeywordOnly = l.language == symbol.Python && (isKeywordOnly || (p.isVariadic && l.HasKind(item.first+1, "*")))
			result.parameters = append(result.parameters, p)
		}
		isKeywordOnly = isKeywordOnly || l.HasKind(item.first, "*")
	}
	if l.language == symbol.Go {
		result.distributeGoTypes()
	}
	return result
}

func (l list) parseParameter(item listItem) parameter {
	p := parameter{element: l.copyItem(item), declaration: l.getText(l.getSpan(item.first, item.last)), isVariadic: l.isSpread(item)}
	nameIndex := item.first
	for i := item.first; i <= item.last; i = l.Skip(i) {
		p.isOptional = p.isOptional || l.HasKind(i, "=") || (l.language == symbol.JavaScript && i == item.first+1 && l.HasKind(i, "?"))
	}
	for l.HasKind(nameIndex, "*.") && l.language != symbol.Go {
		nameIndex++
	}
	if l.language == symbol.Go {
		return l.parseGoParameter(p, item)
	}
	if l.HasKind(nameIndex, "w") && (nameIndex == item.last || l.HasKind(nameIndex+1, ":?=")) {
		p.name = l.TextAt(nameIndex)
	}
	return p
}

// parseGoParameter sets the name and the type of p. A single word is taken for a type.
func (l list) parseGoParameter(p parameter, item listItem) parameter {
	p.goType = p.declaration
	second := item.first + 1
	isQualified := l.HasKind(second, ".") && !l.HasKind(second+1, ".")
	isInstantiated := l.HasKind(second, "[") && l.Skip(second) > item.last
	isKeyword := l.hasText(item.first, "chan", "func", "map", "struct", "interface")
	if l.HasKind(item.first, "w") && second <= item.last && !isQualified && !isInstantiated && !isKeyword {
		p.name = l.TextAt(item.first)
		p.goType = l.getText(l.getSpan(second, item.last))
	}
	return p
}

// distributeGoTypes gives each name in "a, b int" its type.
func (s *signature) distributeGoTypes() {
	for i := len(s.parameters) - 2; i >= 0; i-- {
		p := &s.parameters[i]
		next := s.parameters[i+1]
		if p.name != "" || next.name == "" {
			continue
		}
		p.name = p.declaration
		p.goType = next.goType
		p.declaration += " " + next.goType
		p.sharesType = true
		p.parts = append(p.parts, Part{Text: " "}, next.parts[len(next.parts)-1])
		if !next.sharesType {
			item := s.items[i+1]
			p.parts[len(p.parts)-1] = Part{File: s.File, Source: s.getSpan(item.first+1, item.last)}
		}
	}
}

// layOutParameters returns the signature's list with parameters in place of its own.
func (s signature) layOutParameters(markers []element, parameters []parameter) []Part {
	elements := slices.Concat(s.receiver, markers)
	hasNames := slices.ContainsFunc(parameters, func(p parameter) bool { return p.name != "" })
	for i, p := range parameters {
		if s.language == symbol.Go && hasNames && p.name == "" {
			p.parts = slices.Concat([]Part{{Text: "_ "}}, p.parts)
		}
		if i+1 < len(parameters) && s.canShareGoType(p, parameters[i+1]) {
			p.parts = []Part{{Text: p.name}}
		}
		elements = append(elements, p.element)
		elements = append(elements, p.markers...)
	}
	return s.layOut(elements)
}

// canShareGoType reports whether p is written without the type that next has too.
func (s signature) canShareGoType(p, next parameter) bool {
	return s.language == symbol.Go && p.name != "" && next.name != "" && p.goType == next.goType && (p.sharesType || next.sharesType)
}

// permuteParameters returns the parameters in order, which has an index for each.
func (s signature) permuteParameters(order []int) ([]parameter, error) {
	reordered := make([]parameter, len(order))
	followsOptional := false
	for i, index := range order {
		p := s.parameters[index]
		slot := s.parameters[i]
		switch {
		case index != i && (p.isVariadic || slot.isVariadic):
			return nil, fault.Invalid.Errorf("the variadic parameter must keep its position. Send parameters with the new list")
		case p.isKeywordOnly != slot.isKeywordOnly || p.isPositionalOnly != slot.isPositionalOnly:
			return nil, fault.Invalid.Errorf("%s would cross a * or / marker. Send parameters with the new list", p.name)
		case followsOptional && !p.isOptional && !p.isVariadic && !p.isKeywordOnly:
			return nil, fault.Invalid.Errorf("a required parameter would follow an optional one. Send parameters with the new list")
		}
		followsOptional = followsOptional || p.isOptional
		p.markers = slot.markers
		reordered[i] = p
	}
	return reordered, nil
}

// adaptParameters returns replacement, which was written for target, for s, another
// declaration of its family. A parameter that remains keeps the name that the
// body of s uses. origins has the old index of each new parameter, or -1.
func (s signature) adaptParameters(target, replacement signature, origins []int) []parameter {
	adapted := slices.Clone(replacement.parameters)
	for i, p := range adapted {
		if origins[i] < 0 {
			continue
		}
		old := target.parameters[origins[i]]
		own := s.parameters[origins[i]]
		switch {
		case p.declaration == old.declaration:
			own.markers = p.markers
			own.sharesType = p.sharesType
			adapted[i] = own
		case own.name != old.name && own.name != "":
			declaration := strings.Replace(p.declaration, p.name, own.name, 1)
			if s.language == symbol.Go {
				declaration = own.name + " " + p.goType
			}
			adapted[i].name = own.name
			adapted[i].element = newTextElement(declaration)
		}
	}
	return adapted
}
