package symbol

import (
	"path"
	"strconv"
	"strings"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
)

// maxSelectorBytes bounds a selector, which error messages repeat.
const maxSelectorBytes = 1000

// Selector names a declaration.
type Selector struct {
	// Path is a file, a directory or a glob. It is empty for the whole workspace.
	Path string
	// Line, unless zero, is a 1-based line within the declaration.
	Line int
	// Name may be qualified by types and a package. It is empty if only Line is given.
	Name string
}

// ParseSelector reads name, Type.name, package.Type.name, #name, path#name,
// file:line or file:line#name.
func ParseSelector(input string) (Selector, error) {
	input = strings.TrimSuffix(strings.TrimSpace(input), "()")
	var selector Selector
	location, name, hasHash := strings.Cut(input, "#")
	if !hasHash {
		location = ""
		name = input
	}
	if strings.HasSuffix(location, ".") && location != "." { // Type.#name is private in JavaScript.
		location = ""
		name = input
	}
	if file, line, ok := cutLineNumber(input); ok && !hasHash {
		return Selector{Path: file, Line: line}, nil
	}
	selector.Path = location
	selector.Name = name
	if file, line, ok := cutLineNumber(location); ok {
		selector.Path = file
		selector.Line = line
	}
	if len(input) > maxSelectorBytes || selector.Word() == "" || strings.ContainsAny(selector.Word(), " \t\r\n|*(),") {
		return Selector{}, fault.Invalid.Errorf("symbol %q is not a name. Send name, Type.name or file#name, or use pattern for a regex", text.Clip(input, 80))
	}
	return selector, nil
}

// ParseTitleSelector reads file#title or file:line#title, where title is any text.
func ParseTitleSelector(input string) Selector {
	location, title, _ := strings.Cut(input, "#")
	if file, line, ok := cutLineNumber(location); ok {
		return Selector{Path: file, Line: line, Name: title}
	}
	return Selector{Path: location, Name: title}
}

func cutLineNumber(location string) (file string, line int, ok bool) {
	file, digits, _ := strings.CutLast(location, ":")
	line, err := strconv.Atoi(digits)
	return file, line, err == nil && line > 0 && file != ""
}

// Word returns the unqualified identifier.
func (s Selector) Word() string { return GetBaseName(s.Name) }

// GetBaseName returns the last identifier of a qualified name.
func GetBaseName(name string) string { return name[strings.LastIndexAny(name, ".:#")+1:] }

// SelectDecls returns those of decls, the declarations of the file fileName,
// that the selector names.
func (s Selector) SelectDecls(fileName string, decls outline.Outline) []outline.Decl {
	if s.Name != "" {
		decls = FindByQualifiedName(decls, fileName, s.Name)
	}
	if s.Line == 0 {
		return decls
	}
	if decl, ok := decls.FindEnclosing(s.Line); ok {
		return []outline.Decl{decl}
	}
	return nil
}

// FindByQualifiedName is Outline.FindByName, and also takes a name that starts
// with the package or module path of fileName, as in http.Get or a.b.Type.run.
func FindByQualifiedName(decls outline.Outline, fileName, name string) []outline.Decl {
	if found := decls.FindByName(name); len(found) > 0 {
		return found
	}
	module := "/" + strings.TrimSuffix(fileName, path.Ext(fileName))
	segments := strings.Split(strings.ReplaceAll(name, "::", "."), ".")
	var found []outline.Decl
	for i := 1; i < len(segments); i++ {
		qualifier := "/" + strings.Join(segments[:i], "/")
		if !strings.HasSuffix(module, qualifier) && !strings.HasSuffix(path.Dir(module), qualifier) {
			continue
		}
		for _, decl := range decls {
			if decl.Name == strings.Join(segments[i:], ".") {
				found = append(found, decl)
			}
		}
	}
	return found
}
