package gotypes

import (
	"bytes"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"

	"github.com/parecode/parecode/domain/code/symbol"
)

// convention is a method that a library finds on a value of any type.
type convention struct {
	parameterCount, resultCount int
	requiredBy                  string
}

var conventions = map[string]convention{
	"String":            {0, 1, "fmt.Stringer"},
	"GoString":          {0, 1, "fmt.GoStringer"},
	"Format":            {2, 0, "fmt.Formatter"},
	"Error":             {0, 1, "error"},
	"Unwrap":            {0, 1, "errors.Unwrap"},
	"Is":                {1, 1, "errors.Is"},
	"As":                {1, 1, "errors.As"},
	"MarshalJSON":       {0, 2, "json.Marshaler"},
	"UnmarshalJSON":     {1, 1, "json.Unmarshaler"},
	"MarshalJSONTo":     {1, 1, "json.MarshalerTo"},
	"UnmarshalJSONFrom": {1, 1, "json.UnmarshalerFrom"},
	"MarshalText":       {0, 2, "encoding.TextMarshaler"},
	"UnmarshalText":     {1, 1, "encoding.TextUnmarshaler"},
	"AppendText":        {1, 2, "encoding.TextAppender"},
	"MarshalBinary":     {0, 2, "encoding.BinaryMarshaler"},
	"UnmarshalBinary":   {1, 1, "encoding.BinaryUnmarshaler"},
	"AppendBinary":      {1, 2, "encoding.BinaryAppender"},
	"MarshalXML":        {2, 1, "xml.Marshaler"},
	"UnmarshalXML":      {2, 1, "xml.Unmarshaler"},
	"MarshalXMLAttr":    {1, 2, "xml.MarshalerAttr"},
	"UnmarshalXMLAttr":  {1, 1, "xml.UnmarshalerAttr"},
	"GobEncode":         {0, 2, "gob.GobEncoder"},
	"GobDecode":         {1, 1, "gob.GobDecoder"},
	"LogValue":          {0, 1, "slog.LogValuer"},
	"Scan":              {1, 1, "sql.Scanner"},
	"Value":             {0, 2, "driver.Valuer"},
	"WriteTo":           {1, 2, "io.WriterTo"},
	"ReadFrom":          {1, 2, "io.ReaderFrom"},
}

// commonInterfacePackages declare interfaces that a package often implements
// without importing them.
var commonInterfacePackages = []string{"container/heap", "context", "flag", "fmt", "hash", "io", "io/fs", "sort"}

// addExternalRequirements adds to family the external interfaces that its
// methods, which are declared at locations, implement.
func (l *loader) addExternalRequirements(family *symbol.Family, name string, locations []symbol.Location) {
	if !token.IsExported(name) {
		return
	}
	for _, r := range l.loadRelatives(locations, false) {
		if found, ok := conventions[name]; ok && found.matchesMethod(name, r) {
			family.RequiredBy = found.requiredBy
		}
	}
	candidates := l.findExternalMethods(name, locations)
	if len(candidates) == 0 {
		return
	}
	relatives := slices.DeleteFunc(l.loadRelatives(locations, true), func(r *relative) bool {
		return len(r.owners) == 0 || !slices.ContainsFunc(candidates, func(method *types.Func) bool {
			return compareTypes(r.method.Type(), method.Type()) != mismatch
		})
	})
	l.addEmbedders(name, relatives, true)
	isImplemented := false
	family.ExternalInterfaces = map[symbol.Location]string{}
	for _, method := range candidates {
		required := method.Signature().Recv().Type()
		result := mismatch
		for _, r := range relatives {
			result = max(result, r.checkImplements(required))
		}
		switch result {
		case match:
			family.ExternalInterfaces[l.getObjectLocation(method)] = formatInterfaceName(method)
		case undecided:
			family.PossibleMembers = append(family.PossibleMembers, l.getObjectLocation(method))
		}
		isImplemented = isImplemented || result != mismatch
	}
	if isImplemented && family.RequiredBy == "" {
		family.RequiredBy = l.findRequiringInterface(name, relatives)
	}
}

func (c convention) matchesMethod(name string, r *relative) bool {
	signature := r.method.Signature()
	if signature.Params().Len() != c.parameterCount || signature.Results().Len() != c.resultCount || len(r.owners) == 0 {
		return false
	}
	switch name {
	case "String", "GoString", "Error":
		return types.Identical(signature.Results().At(0).Type(), types.Typ[types.String])
	case "Unwrap", "Is", "As":
		return findMethod(r.owners[0], nil, "Error") != nil || hasInvalidEmbedding(r.owners[0], maxEmbeddingDepth)
	case "Scan":
		return types.IsInterface(signature.Params().At(0).Type()) && !signature.Variadic()
	}
	return true
}

// findExternalMethods returns the methods called name of the external interfaces
// that checked code uses, or that the packages of locations import.
func (l *loader) findExternalMethods(name string, locations []symbol.Location) []*types.Func {
	methods := slices.Clone(l.externalMethods[name])
	visited := map[string]bool{}
	for _, location := range locations {
		directory := filepath.Dir(location.Path)
		importer := l.modules.findModule(directory)
		importPaths := slices.Clone(commonInterfacePackages)
		for _, file := range l.readDirectory(directory) {
			if !file.isTest() || file.path == location.Path {
				importPaths = append(importPaths, file.importPaths...)
			}
		}
		for _, importPath := range importPaths {
			target := l.resolveImport(importer, importPath)
			if !target.isExternal || target.directory == "" || visited[target.directory] {
				continue
			}
			visited[target.directory] = true
			if l.readDependency(target.directory, hostConfig.platform).interfaceMethods[name] {
				methods = append(methods, listInterfaceMethods(l.loadDependency(importer, importPath, target.directory, hostConfig.platform), name)...)
			}
		}
	}
	return methods
}

func listInterfaceMethods(imported *types.Package, name string) []*types.Func {
	if imported == nil {
		return nil
	}
	var methods []*types.Func
	for _, typeName := range imported.Scope().Names() {
		declared, ok := imported.Scope().Lookup(typeName).(*types.TypeName)
		if !ok || !types.IsInterface(declared.Type()) {
			continue
		}
		if method := findMethod(declared.Type(), nil, name); method != nil && isInterfaceMethod(method) {
			methods = append(methods, method)
		}
	}
	return methods
}

// findRequiringInterface returns an external interface with the method name to
// which the code converts an owner of relatives, or "". It examines the
// declarations that mention an owner, and then the users of those declarations.
func (l *loader) findRequiringInterface(name string, relatives []*relative) string {
	names := listOwnerNames(relatives)
	for range 2 {
		words := l.findWords(names)
		names = nil
		for len(words) > 0 {
			file := words[0].File
			var offsets []int
			for ; len(words) > 0 && words[0].File == file; words = words[1:] {
				offsets = append(offsets, words[0].Start)
				if user, ok := findExposingName(words[0]); ok {
					names = append(names, user)
				}
			}
			for _, found := range l.analyzeFile(analysisKey{file.Path, true}, offsets).conversions {
				if requiredBy := l.describeRequirement(found, name, relatives); requiredBy != "" {
					return requiredBy
				}
			}
		}
		names = slices.Compact(slices.Sorted(slices.Values(names)))
	}
	return ""
}

// findExposingName returns the function, variable or field whose value can have
// the type word: the name that starts word's line, or a function that returns it.
func findExposingName(word symbol.Reference) (string, bool) {
	content := word.File.Content
	start := word.File.Lines().Span(word.Line()).Start
	end := word.File.Lines().Span(word.Line()).End
	source := "package p\n" + string(content[start:end])
	if content[start] == '\t' {
		// A field has no operator, unlike a statement.
		if bytes.ContainsAny(content[start:word.Start], "=(:{") {
			return "", false
		}
		source = "package p\nvar " + string(content[start:end])
	}
	offset := len(source) - (end - word.Start)
	// The line may end inside a body, so syntax errors are expected.
	syntax := parseSource(token.NewFileSet(), "", []byte(source))
	if len(syntax.Decls) == 0 {
		return "", false
	}
	if function, ok := syntax.Decls[0].(*ast.FuncDecl); ok {
		return function.Name.Name, int(function.Type.Params.End()-syntax.FileStart) <= offset
	}
	names := listDeclaredNames(syntax.Decls[0])
	if len(names) == 0 || names[0].Name == "_" || isNode[*ast.TypeSpec](syntax.Decls[0].(*ast.GenDecl).Specs[0]) || names[0].Name == word.Text() {
		return "", false
	}
	return names[0].Name, true
}

func (l *loader) describeRequirement(found conversion, name string, relatives []*relative) string {
	required := findMethod(found.to, nil, name)
	provided := findMethod(stripPointer(found.from), nil, name)
	if required == nil || provided == nil || !l.isExternal(required) {
		return ""
	}
	if !slices.ContainsFunc(relatives, func(r *relative) bool { return r.location == l.getObjectLocation(provided) }) {
		return ""
	}
	return formatInterfaceName(required)
}

// formatInterfaceName returns the qualified name of the interface that declares method.
func formatInterfaceName(method *types.Func) string {
	return types.TypeString(method.Signature().Recv().Type(), (*types.Package).Name)
}
