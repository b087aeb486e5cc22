package lsp

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/ports/code/codeport"
)

const (
	definitionMethod     = "textDocument/definition"
	typeDefinitionMethod = "textDocument/typeDefinition"
	implementationMethod = "textDocument/implementation"
)

// implicitCallees are what servers give, beside or instead of the name's
// declaration, for a call of a class or an object.
var implicitCallees = []string{"constructor", "new", "__init__", "__new__", "__call__"}

// findServedWord returns the identifier at location if a server can handle its file.
func findServedWord(sources codeport.Sources, location symbol.Location) (symbol.Reference, bool) {
	if languageIDs[filepath.Ext(location.Path)] == "" {
		return symbol.Reference{}, false
	}
	file, err := sources.ReadFile(location.Path)
	if err != nil {
		return symbol.Reference{}, false
	}
	return file.FindWordAt(location.Offset)
}

// readTargetFile returns nil for a dependency, and for a path that confinement rejects.
func readTargetFile(sources codeport.Sources, target Target) *symbol.File {
	if !filepath.IsAbs(target.Path) {
		return nil
	}
	path, err := sources.Workspace().ResolvePath(target.Path, workspace.Read)
	if err != nil {
		return nil
	}
	directories := strings.Split(sources.Workspace().FormatPath(path.Real), "/")
	if slices.Contains(directories, "node_modules") || slices.Contains(directories, "site-packages") {
		return nil
	}
	file, err := sources.ReadFile(path.Real)
	if err != nil {
		return nil
	}
	return file
}

func findTargetWord(sources codeport.Sources, target Target) (symbol.Reference, bool) {
	file := readTargetFile(sources, target)
	if file == nil {
		return symbol.Reference{}, false
	}
	offset, ok := target.FindOffset(file)
	if !ok {
		return symbol.Reference{}, false
	}
	return file.FindWordAt(offset)
}

// findMember returns the member called name of the type that is declared at target.
func findMember(sources codeport.Sources, target Target, name string) (symbol.Location, bool) {
	typeName, ok := findTargetWord(sources, target)
	if !ok {
		return symbol.Location{}, false
	}
	qualifiedName := symbol.NewDeclaration(typeName).Decl.Name + "." + name
	for _, decl := range typeName.File.Outline() {
		if decl.Name == qualifiedName {
			member, ok := symbol.LocateDecl(decl, typeName.File.FindWords(nil))
			if ok {
				return member.Location(), true
			}
		}
	}
	return symbol.Location{}, false
}

// bindTargets converts the definitions of word.
func bindTargets(sources codeport.Sources, word symbol.Reference, targets []Target) symbol.Binding {
	if isClassAttributeTarget(word) {
		return symbol.Binding{} // The lexical rules bind it to itself.
	}
	var namesakes, renamed []symbol.Reference
	hasExternalTarget := false
	for _, target := range targets {
		declared, ok := findTargetWord(sources, target)
		switch {
		case !ok:
			hasExternalTarget = hasExternalTarget || readTargetFile(sources, target) == nil
		case declared.IsImport:
			// The server could not follow the import.
		case isAnonymousExport(declared), isCommonJSExport(declared):
			return symbol.Binding{} // Neither is the declaration; the lexical rules find it.
		case declared.Text() == word.Text():
			namesakes = append(namesakes, declared)
		case !word.HasReceiver() && target.Position != Position{} && !slices.Contains(implicitCallees, declared.Text()):
			renamed = append(renamed, declared)
		}
	}
	if len(namesakes) == 0 {
		namesakes = renamed
	}
	if len(namesakes) == 0 && hasExternalTarget {
		return symbol.Binding{Kind: symbol.External}
	}
	if includesSignature(word, namesakes) {
		return symbol.Binding{}
	}
	var binding symbol.Binding
	for _, declared := range namesakes {
		binding.Declarations = append(binding.Declarations, declared.Location())
		if binding.Kind != symbol.Workspace {
			binding.Kind = classifyDeclaration(declared)
		}
	}
	return binding
}

// isClassAttributeTarget reports whether word is assigned in the body of a Python
// class, as in "blank = invalid_input". That declares or overrides a member, but a
// server answers with the assigned function.
func isClassAttributeTarget(word symbol.Reference) bool {
	rest := bytes.TrimLeft(word.File.Content[word.End:], " \t")
	isAssigned := bytes.HasPrefix(rest, []byte("=")) && !bytes.HasPrefix(rest, []byte("=="))
	isAnnotated := bytes.HasPrefix(rest, []byte(":")) && bytes.HasPrefix(bytes.TrimSpace(word.File.Lines().Text(word.Line())), []byte(word.Text()+":"))
	if (!isAssigned && !isAnnotated) || word.HasReceiver() || symbol.DetectLanguage(word.File.Name) != symbol.Python {
		return false
	}
	decl, isEnclosed := word.File.Outline().FindEnclosing(word.Line())
	return isEnclosed && bytes.HasPrefix(bytes.TrimSpace(word.File.Lines().Text(decl.NameLine)), []byte("class "))
}

// includesSignature reports whether definitions may have, beside the variable that
// word calls, the function from which TypeScript takes its signature.
func includesSignature(word symbol.Reference, definitions []symbol.Reference) bool {
	if !word.IsCall || len(definitions) < 2 || symbol.DetectLanguage(word.File.Name) != symbol.JavaScript {
		return false
	}
	return !word.HasReceiver() || slices.ContainsFunc(definitions, func(name symbol.Reference) bool { return !symbol.NewDeclaration(name).IsMember() })
}

// hasSyntaxError reports whether file has an unmatched bracket or an unterminated literal.
func hasSyntaxError(file *symbol.File) bool {
	return slices.ContainsFunc(outline.Tokenize(file.Name, file.Content), func(token outline.Token) bool { return token.Kind == outline.InvalidToken })
}

// discardRecoveredBindings resets the bindings of words to a declaration in their
// own file if it does not parse: a server's error recovery can take a call for a
// parameter or a method.
func discardRecoveredBindings(words []symbol.Reference, getBinding func(index int) *symbol.Binding) {
	isBroken := map[*symbol.File]bool{}
	for i, word := range words {
		if !slices.ContainsFunc(getBinding(i).Declarations, func(location symbol.Location) bool { return location.Path == word.File.Path }) {
			continue
		}
		if _, isChecked := isBroken[word.File]; !isChecked {
			isBroken[word.File] = hasSyntaxError(word.File)
		}
		if isBroken[word.File] {
			*getBinding(i) = symbol.Binding{}
		}
	}
}

// isAnonymousExport reports whether a definition is a keyword of "export default".
func isAnonymousExport(definition symbol.Reference) bool {
	line := definition.File.Lines().Text(definition.Line())
	return bytes.Contains(line, []byte("export default")) && slices.Contains([]string{"export", "default", "async", "function", "class"}, definition.Text())
}

// isCommonJSExport reports whether a definition is a member of module.exports.
func isCommonJSExport(definition symbol.Reference) bool {
	content := definition.File.Content
	if bytes.HasSuffix(content[definition.Receiver.Start:definition.Receiver.End], []byte("exports")) {
		return true
	}
	_, assigned, isExported := bytes.CutLast(content[:definition.Start], []byte("module.exports"))
	isInObject := bytes.HasPrefix(bytes.TrimLeft(assigned, " \t\r\n="), []byte("{"))
	return isExported && isInObject && bytes.Count(assigned, []byte("{")) > bytes.Count(assigned, []byte("}"))
}

// classifyDeclaration tells a function's parameters and variables from members
// and top-level names.
func classifyDeclaration(name symbol.Reference) symbol.BindingKind {
	enclosing, ok := symbol.FindEnclosingDeclaration(name.File, name.Line())
	if !ok || enclosing.Start == name.Start || name.HasReceiver() || !enclosing.IsCall {
		return symbol.Workspace
	}
	// A modifier makes a constructor's parameter a property.
	prefix := strings.TrimSpace(string(name.File.Content[name.File.Lines().Span(name.Line()).Start:name.Start]))
	isModifier := func(modifier string) bool { return strings.HasSuffix(prefix, modifier) }
	if slices.ContainsFunc([]string{"private", "protected", "public", "readonly"}, isModifier) {
		return symbol.Workspace
	}
	return symbol.Local
}
