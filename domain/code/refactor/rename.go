package refactor

import (
	"go/token"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/parecode/parecode/domain/code/edit"
	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/common/fault"
)

var reservedWords = map[symbol.Language]string{
	symbol.Python: "False None True and as assert async await break class continue def del elif else except finally for from " +
		"global if import in is lambda nonlocal not or pass raise return try while with yield",
	symbol.JavaScript: "await break case catch class const continue debugger default delete do else enum export extends false finally " +
		"for function if import in instanceof let new null return static super switch this throw true try typeof var void while with yield",
}

// Renaming is the planned rename of one symbol.
type Renaming struct {
	NewName  string
	Rewrites []Rewrite

	usage *Usage
	sites []renameSite
}

// renameSite is an identifier in code that takes the new name. A shorthand
// property keeps the old one in prefix or suffix.
type renameSite struct {
	symbol.Reference
	prefix, suffix string
}

// ParseNewName returns the identifier in newName, which may repeat the qualifier
// of target.
func ParseNewName(target symbol.Declaration, newName string) (string, error) {
	oldName := target.Text()
	qualifier := strings.TrimSuffix(target.Decl.Name, oldName)
	newName = strings.TrimPrefix(newName, qualifier)
	if strings.HasSuffix(qualifier, "#") {
		newName = strings.TrimPrefix(newName, "#")
	}
	language := symbol.DetectLanguage(target.File.Name)
	isInvalid := func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && r != '_' && (r != '$' || language == symbol.Go || language == symbol.Python)
	}
	isReserved := slices.Contains(strings.Fields(reservedWords[language]), newName) && (language != symbol.JavaScript || qualifier == "")
	switch {
	case newName == "" || strings.ContainsFunc(newName, isInvalid) || unicode.IsDigit(rune(newName[0])):
		return "", fault.Invalid.Errorf("rename %q is not an identifier. Send the new name alone; moveTo renames a file", newName)
	case isReserved || (language == symbol.Go && (token.IsKeyword(newName) || newName == "_")):
		return "", fault.Invalid.Errorf("rename %q is a reserved word. Choose another name", newName)
	case newName == oldName:
		return "", fault.Invalid.Errorf("rename %q is its current name", newName)
	case isCalledImplicitly(target):
		return "", fault.Conflict.Errorf("the language calls %s by its name. To change it anyway, use oldString", oldName)
	}
	return newName, nil
}

func isCalledImplicitly(target symbol.Declaration) bool {
	name := target.Text()
	switch symbol.DetectLanguage(target.File.Name) {
	case symbol.Go:
		return target.Decl.Name == "init" || (target.Decl.Name == "main" && getGoPackage(target.File) == "main")
	case symbol.Python:
		return target.IsCall && strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__")
	default:
		return (name == "constructor" && name != target.Decl.Name) || target.Decl.Name == "default"
	}
}

// getGoPackage returns the name in the package clause.
func getGoPackage(file *symbol.File) string {
	if words := file.FindWords(nil); len(words) > 1 {
		return words[1].Text()
	}
	return ""
}

func isSameGoPackage(a, b *symbol.File) bool {
	return a == b || (path.Dir(a.Name) == path.Dir(b.Name) && getGoPackage(a) == getGoPackage(b))
}

// PlanRename gives the symbol newName, a result of ParseNewName. Aliases keep their
// names. words are all identifiers with the old name, with their bindings.
func (u *Usage) PlanRename(newName string, words []symbol.Reference) (*Renaming, error) {
	renaming := &Renaming{NewName: newName, usage: u}
	oldName := u.Target.Text()
	sites := slices.DeleteFunc(u.listSites(), func(r symbol.Reference) bool { return r.Text() != oldName })
	if symbol.DetectLanguage(u.Target.File.Name) == symbol.Go && token.IsExported(oldName) && !token.IsExported(newName) {
		outside := slices.DeleteFunc(slices.Clone(sites), func(r symbol.Reference) bool { return isSameGoPackage(r.File, u.Target.File) })
		if len(outside) > 0 {
			return nil, fault.Conflict.Errorf("%s would be unexported, but other packages use it. Choose an exported name:%s", newName, QuoteReferences(outside))
		}
	}

	// keepsName says, for each renamed location, whether the property that it declares keeps the old name.
	keepsName := map[symbol.Location]bool{}
	for _, r := range sites {
		site := u.newRenameSite(r, sites)
		keepsName[r.Location()] = site.prefix != ""
		renaming.sites = append(renaming.sites, site)
	}
	renaming.sites = slices.DeleteFunc(renaming.sites, func(site renameSite) bool {
		return site.HasReceiver() && slices.ContainsFunc(site.Binding.Declarations, func(l symbol.Location) bool { return keepsName[l] })
	})
	for _, word := range words {
		if _, isSite := keepsName[word.Location()]; !isSite && u.followsRename(word, keepsName) {
			renaming.sites = append(renaming.sites, renameSite{Reference: word})
			u.Resolved = append(u.Resolved, word)
		}
	}
	for _, site := range renaming.sites {
		renaming.Rewrites = append(renaming.Rewrites, NewRewrite(site.File, site.Span, site.prefix+newName+site.suffix, edit.Derived))
	}
	for _, mention := range u.Mentions {
		if u.isInOwnDocComment(mention) || u.isDocLink(mention) {
			renaming.Rewrites = append(renaming.Rewrites, NewRewrite(mention.File, mention.Span, newName, edit.Derived))
		}
	}
	return renaming, nil
}

func (u *Usage) newRenameSite(r symbol.Reference, sites []symbol.Reference) renameSite {
	site := renameSite{Reference: r}
	if symbol.DetectLanguage(r.File.Name) != symbol.JavaScript || r.IsImport {
		return site
	}
	s, i := u.sources.findToken(r)
	if !s.isShorthandProperty(i) {
		return site
	}
	brace := s.getParent(i)
	isPattern := s.hasText(brace-1, "const", "let", "var") || s.HasKind(s.Skip(brace), "=") || s.HasKind(s.Skip(brace)+1, "a")
	isDeclaration := !u.isMember && r.Location() == u.Target.Location()
	switch {
	case isDeclaration:
		site.prefix = r.Text() + ": "
	case u.isMember:
		site.suffix = ": " + r.Text()
	case isPattern:
		// The variable is renamed only if the resolver has followed its uses to the symbol.
		isFollowed := slices.ContainsFunc(sites, func(other symbol.Reference) bool {
			return other.File == r.File && other.Start != r.Start && !other.HasReceiver() && r.File != u.Target.File
		})
		if !isFollowed {
			site.suffix = ": " + r.Text()
		}
	case !s.HasKind(brace-1, "=") || !s.hasText(brace-2, "exports"):
		site.prefix = r.Text() + ": "
	}
	return site
}

// followsRename reports whether word names something that takes its name from the
// symbol: an embedded field in Go, a CommonJS export, or a keyword argument of a
// generated Python constructor.
func (u *Usage) followsRename(word symbol.Reference, keepsName map[symbol.Location]bool) bool {
	if slices.ContainsFunc(u.Skipped, func(r symbol.Reference) bool { return r.Location() == word.Location() }) {
		return false
	}
	if symbol.DetectLanguage(word.File.Name) == symbol.Python {
		s, i := u.sources.findToken(word)
		owner := getOwnerName(u.Target)
		return !u.Target.IsCall && owner != "" && s.isKeywordArgument(i) && s.hasText(s.getParent(i)-1, owner) &&
			len(u.Target.File.Outline().FindByName(owner+".__init__")) == 0
	}
	canFollow := symbol.DetectLanguage(word.File.Name) == symbol.Go || word.HasReceiver()
	return canFollow && !u.isMember && slices.ContainsFunc(word.Binding.Declarations, func(location symbol.Location) bool {
		isKept, isSite := keepsName[location]
		return isSite && !isKept
	})
}

// getOwnerName returns the unqualified name of the type that declares a member, or "".
func getOwnerName(declaration symbol.Declaration) string {
	owner, _, isMember := strings.CutLast(declaration.Decl.Name, ".")
	if !isMember {
		return ""
	}
	return symbol.GetBaseName(owner)
}

// isInOwnDocComment reports whether mention is in the doc comment of one of the
// declarations, and is not an ordinary word of its prose.
func (u *Usage) isInOwnDocComment(mention symbol.Reference) bool {
	if mention.Class != outline.Comment {
		return false
	}
	for _, declaration := range u.Declarations {
		if declaration.File != mention.File {
			continue
		}
		start, isInside := u.findDocStart(declaration, mention)
		if !isInside {
			continue
		}
		before := string(mention.File.Content[start:mention.Start])
		after := string(mention.File.Content[mention.End:min(mention.End+1, len(mention.File.Content))])
		if strings.HasSuffix(before, ".") && !strings.HasSuffix(before, getOwnerName(declaration)+".") {
			return false
		}
		isFirstWord := slices.Contains([]string{"", "A", "An", "The"}, strings.Trim(before, "/*#\"' \t\r\n"))
		isGo := symbol.DetectLanguage(mention.File.Name) == symbol.Go
		isProse := !strings.ContainsFunc(mention.Text()[1:], func(r rune) bool { return !unicode.IsLower(r) }) && unicode.IsLower(rune(mention.Text()[0]))
		return !isProse || (isFirstWord && (isGo || !strings.ContainsFunc(before, unicode.IsLetter))) || strings.ContainsAny(after, "(`]}")
	}
	return false
}

// findDocStart returns the start of the declaration's doc comment or docstring, if
// that contains mention.
func (u *Usage) findDocStart(declaration symbol.Declaration, mention symbol.Reference) (offset int, isInside bool) {
	decl := declaration.Decl
	lines := declaration.File.Lines()
	docStart := NewMemberBlock(declaration).DocStart
	if line := mention.Line(); line < decl.Start || line > decl.End || symbol.DetectLanguage(mention.File.Name) != symbol.Python {
		return lines.Span(docStart).Start, docStart <= line && line < decl.Start
	}
	s, i := u.sources.findToken(declaration.Reference)
	for s.hasToken(i) && !s.HasKind(i, ":") {
		i = s.Skip(i)
	}
	if !s.HasKind(i+1, "l") {
		return 0, false
	}
	docstring := s.getSpan(i+1, i+1)
	return docstring.Start, containsSpan(docstring, mention.Span)
}
