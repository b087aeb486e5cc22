package symbol

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/reply"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
)

const (
	maxListedCandidates = 20
	maxNearNames        = 5
)

// LocateDecl returns the declared name of decl. words are the appearances of
// its base name in its file, in order.
func LocateDecl(decl outline.Decl, words []Reference) (Declaration, bool) {
	var onLine []Reference
	for _, word := range words {
		if word.CanDeclare() && word.Line() == decl.NameLine && word.Text() == GetBaseName(decl.Name) {
			onLine = append(onLine, word)
		}
	}
	if len(onLine) == 0 {
		return Declaration{}, false
	}
	// In "func (f *File) File()" and "Color Color()" a type precedes the name.
	index := 0
	if DetectLanguage(onLine[0].File.Name) == Go {
		hasReceiver := bytes.HasPrefix(onLine[0].File.Lines().Text(decl.NameLine), []byte("func ("))
		if hasReceiver {
			index = max(slices.IndexFunc(onLine, isFollowedByParenthesis), 0)
		}
	} else if len(onLine) > 1 && len(bytes.TrimSpace(onLine[0].File.Content[onLine[0].End:onLine[1].Start])) == 0 {
		index = 1
	}
	return Declaration{Reference: onLine[index], Decl: decl}, true
}

func isFollowedByParenthesis(r Reference) bool {
	return bytes.HasPrefix(r.File.Content[r.End:], []byte("("))
}

// NewDeclaration returns the declaration whose name is word. A member that the
// outline omits is qualified by the declaration that encloses it.
func NewDeclaration(word Reference) Declaration {
	line := word.Line()
	decls := word.File.Outline()
	for _, decl := range slices.Backward(decls) {
		if decl.NameLine == line && GetBaseName(decl.Name) == word.Text() {
			return Declaration{Reference: word, Decl: decl}
		}
	}
	member := outline.Decl{Name: word.Text(), DocStart: line, Start: line, End: line, NameLine: line}
	if owner, ok := decls.FindEnclosing(line); ok {
		// Python's "self.size = 0" declares a member of the class, not of the method.
		if typeName, _, isMethod := strings.CutLast(owner.Name, "."); isMethod && word.HasReceiver() {
			owner.Name = typeName
		}
		member.Name = owner.Name + "." + member.Name
		member.Depth = owner.Depth + 1
	}
	return Declaration{Reference: word, Decl: member}
}

// IsMember tells a field or a method from a variable, a function or a type, which
// may be nested and so have a qualified name too.
func (d Declaration) IsMember() bool {
	owner, _, isQualified := strings.CutLast(d.Decl.Name, ".")
	if !isQualified {
		return false
	}
	switch DetectLanguage(d.File.Name) {
	case JavaScript:
		return !slices.Contains([]string{"const", "let", "var", "function", "class", "type", "interface", "enum"}, d.getPrecedingWord())
	case Python:
		return d.HasReceiver() || slices.ContainsFunc(d.File.FindWords([]string{GetBaseName(owner)}), func(word Reference) bool {
			return word.Class == outline.Code && word.getPrecedingWord() == "class"
		})
	default:
		return true
	}
}

// getPrecedingWord returns the text between the blanks before the identifier,
// without a generator's "*".
func (r Reference) getPrecedingWord() string {
	before := bytes.TrimRight(r.File.Content[:r.Start], " \t*")
	return string(before[bytes.LastIndexAny(before, " \t\n")+1:])
}

// IsAbstract reports whether the declaration is a method without an
// implementation of its own, so that a call of it runs another in its family.
func (d Declaration) IsAbstract() bool {
	lines := d.File.Lines()
	source := d.File.Content[lines.Span(d.Decl.Start).Start:lines.Span(d.Decl.End).End]
	switch DetectLanguage(d.File.Name) {
	case Python:
		return bytes.Contains(source, []byte("abstractmethod")) || bytes.Contains(source, []byte("raise NotImplementedError")) ||
			bytes.HasSuffix(bytes.TrimSpace(source), []byte("..."))
	case Go:
		return !bytes.HasPrefix(source, []byte("func")) && isFollowedByParenthesis(d.Reference)
	default:
		return strings.Contains(d.Decl.Name, ".") && !bytes.ContainsAny(source, "{=")
	}
}

// compareReferences orders by file name and offset.
func compareReferences(a, b Reference) int {
	return cmp.Or(cmp.Compare(a.File.Name, b.File.Name), cmp.Compare(a.Start, b.Start))
}

// compareByRelevance puts source files before tests and generated files.
func compareByRelevance(a, b Reference) int {
	if a.File == b.File {
		return cmp.Compare(a.Start, b.Start)
	}
	return cmp.Or(cmp.Compare(workspace.ClassifyPath(a.File.Name), workspace.ClassifyPath(b.File.Name)), compareReferences(a, b))
}

// SortDeclarations puts those in source files before those in tests and
// generated files.
func SortDeclarations(declarations []Declaration) {
	slices.SortFunc(declarations, func(a, b Declaration) int { return compareByRelevance(a.Reference, b.Reference) })
}

// NewAmbiguityError lists candidates as selectors that can be sent back.
func NewAmbiguityError(selector string, candidates []Declaration) error {
	var lines []string
	for _, candidate := range candidates[:min(len(candidates), maxListedCandidates)] {
		lines = append(lines, reply.QuotePath(candidate.Selector()))
	}
	if omittedCount := len(candidates) - maxListedCandidates; omittedCount > 0 {
		lines = append(lines, "+"+text.FormatCount(omittedCount, "more declaration")+"; qualify the name with a type or a path")
	}
	return fault.Conflict.Errorf("%s names %d symbols. Send one of:\n%s", selector, len(candidates), strings.Join(lines, "\n"))
}

// NewUndeclaredError lists those of candidates whose names are nearest to the
// selector's.
func NewUndeclaredError(selector Selector, candidates []Declaration) error {
	if selector.Name == "" {
		return fault.NotFound.Errorf("no declaration contains line %d of %s. Send file#name", selector.Line, selector.Path)
	}
	word := strings.ToLower(selector.Word())
	getDistance := func(d Declaration) int {
		name := strings.ToLower(GetBaseName(d.Decl.Name))
		distance := levenshtein.ComputeDistance(word, name)
		if strings.Contains(name, word) {
			return min(distance, 2)
		}
		return distance
	}
	candidates = slices.DeleteFunc(slices.Clone(candidates), func(d Declaration) bool { return getDistance(d) > max(len(word)/2, 2) })
	SortDeclarations(candidates)
	slices.SortStableFunc(candidates, func(a, b Declaration) int { return getDistance(a) - getDistance(b) })
	var nearNames []string
	for _, candidate := range candidates {
		if name := reply.QuotePath(candidate.Selector()); len(nearNames) < maxNearNames && !slices.Contains(nearNames, name) {
			nearNames = append(nearNames, name)
		}
	}
	advice := "Search for it with pattern"
	if len(nearNames) > 0 {
		advice = "Nearest: " + strings.Join(nearNames, ", ")
	}
	return fault.NotFound.Errorf("no declaration of %s in %s. %s", selector.Name, cmp.Or(selector.Path, "the workspace"), advice)
}
