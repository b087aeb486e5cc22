package gotypes

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strconv"
	"strings"
)

// sourceFile is a Go file whose header has been parsed.
type sourceFile struct {
	path        string
	content     []byte
	packageName string
	importPaths []string
	// header is a package clause, with any build constraints that precede it.
	header []byte
	// declarations is the syntax without function bodies, once it is parsed.
	declarations *ast.File
}

var unconstrainedHeader = []byte("package p")

func newSourceFile(path string, content []byte) *sourceFile {
	// A syntax error leaves a partial tree.
	syntax, _ := parser.ParseFile(token.NewFileSet(), path, content, parser.ImportsOnly|parser.SkipObjectResolution)
	file := &sourceFile{path: path, content: content, packageName: syntax.Name.Name}
	if file.packageName != "" {
		file.header = content[:min(len(content), int(syntax.Name.End()-syntax.FileStart))]
		// Matching a header parses it, for each build configuration.
		if !bytes.Contains(file.header, []byte("go:build")) && !bytes.Contains(file.header, []byte("+build")) {
			file.header = unconstrainedHeader
		}
	}
	for _, spec := range syntax.Imports {
		file.importPaths = append(file.importPaths, getImportPath(spec))
	}
	return file
}

func (f *sourceFile) isTest() bool { return strings.HasSuffix(f.path, "_test.go") }

func (f *sourceFile) isExternalTest() bool {
	return f.isTest() && strings.HasSuffix(f.packageName, "_test")
}

func getImportPath(spec *ast.ImportSpec) string {
	importPath, _ := strconv.Unquote(spec.Path.Value) // A malformed path imports nothing.
	return importPath
}

// parseSource returns a partial tree if content has syntax errors.
func parseSource(fileSet *token.FileSet, path string, content []byte) *ast.File {
	syntax, _ := parser.ParseFile(fileSet, path, content, parser.AllErrors|parser.SkipObjectResolution)
	return syntax
}

// span is a half-open range of byte offsets.
type span struct{ start, end int }

// containsAny takes sorted offsets.
func (s span) containsAny(offsets []int) bool {
	index, _ := slices.BinarySearch(offsets, s.start)
	return index < len(offsets) && offsets[index] < s.end
}

// blankBodies replaces with spaces each function body that contains none of
// keptOffsets, which are sorted. Offsets are preserved.
func blankBodies(content []byte, keptOffsets []int) []byte {
	blanked := bytes.Clone(content)
	for _, body := range findBodies(content) {
		if body.containsAny(keptOffsets) {
			continue
		}
		for i := body.start; i < body.end; i++ {
			blanked[i] = ' '
		}
	}
	return blanked
}

// removeBodies empties each function body. Offsets are not preserved.
func removeBodies(content []byte) []byte {
	var result []byte
	start := 0
	for _, body := range findBodies(content) {
		result = append(result, content[start:body.start]...)
		start = body.end
	}
	return append(result, content[start:]...)
}

// findBodies returns the text between the braces of each function that is
// declared at the start of a line. It is several times faster than go/scanner.
func findBodies(content []byte) []span {
	var bodies []span
	depth := 0
	bodyStart := 0
	isInFunction := false
	for i := 0; i < len(content); i++ {
		switch content[i] {
		case '\n', ';':
			if depth == 0 {
				isInFunction = bytes.HasPrefix(content[i+1:], []byte("func "))
			}
		case '/', '"', '\'', '`':
			i = findLiteralEnd(content, i)
		case '{':
			if depth == 0 && isInFunction && !mayEndWithTypeKeyword(content[:i]) {
				bodyStart = i + 1
			}
			depth++
		case '(', '[':
			depth++
		case '}', ')', ']':
			depth = max(depth-1, 0)
			if depth == 0 && bodyStart > 0 {
				bodies = append(bodies, span{bodyStart, i})
				bodyStart = 0
				isInFunction = false
			}
		}
	}
	return bodies
}

// mayEndWithTypeKeyword is also true after a comment, which can follow one.
func mayEndWithTypeKeyword(text []byte) bool {
	text = bytes.TrimRight(text, " \t\r")
	return bytes.HasSuffix(text, []byte("*/")) || bytes.HasSuffix(text, []byte("struct")) || bytes.HasSuffix(text, []byte("interface"))
}

// findLiteralEnd returns the index of the last byte of the comment, string or
// rune that starts at start, or start if none does.
func findLiteralEnd(content []byte, start int) int {
	findTerminator := func(from int, terminator string) int {
		if index := bytes.Index(content[from:], []byte(terminator)); index >= 0 {
			return from + index + len(terminator) - 1
		}
		return len(content)
	}
	switch rest := content[start:]; {
	case bytes.HasPrefix(rest, []byte("//")):
		return findTerminator(start, "\n") - 1
	case bytes.HasPrefix(rest, []byte("/*")):
		return findTerminator(start+2, "*/")
	case rest[0] == '/':
		return start
	case rest[0] == '`':
		return findTerminator(start+1, "`")
	}
	end := start + 1
	for end < len(content) && content[end] != content[start] && content[end] != '\n' {
		if content[end] == '\\' {
			end++
		}
		end++
	}
	return end
}

// removeUnusedImports deletes the imports that the declarations of file do not
// refer to. getName returns the package name of an import path.
func removeUnusedImports(file *ast.File, getName func(importPath string) string) {
	qualifiers := map[string]bool{".": true}
	for node := range ast.Preorder(file) {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if qualifier, ok := selector.X.(*ast.Ident); ok {
				qualifiers[qualifier.Name] = true
			}
		}
	}
	file.Decls = slices.DeleteFunc(file.Decls, func(declaration ast.Decl) bool {
		group, ok := declaration.(*ast.GenDecl)
		if !ok || group.Tok != token.IMPORT {
			return false
		}
		group.Specs = slices.DeleteFunc(group.Specs, func(spec ast.Spec) bool {
			imported := spec.(*ast.ImportSpec)
			if imported.Name != nil {
				return !qualifiers[imported.Name.Name]
			}
			return !qualifiers[getName(getImportPath(imported))]
		})
		return len(group.Specs) == 0
	})
}

// cloneDeclarationLists returns a copy of file from which declarations and
// imports can be removed.
func cloneDeclarationLists(file *ast.File) *ast.File {
	clone := *file
	clone.Decls = slices.Clone(file.Decls)
	for i, declaration := range clone.Decls {
		if group, ok := declaration.(*ast.GenDecl); ok && group.Tok == token.IMPORT {
			imports := *group
			imports.Specs = slices.Clone(group.Specs)
			clone.Decls[i] = &imports
		}
	}
	return &clone
}

// reduceToTypes removes what affects no declared type: parameter names, and the
// contents of literals. An array whose length is "..." keeps its elements.
func reduceToTypes(file *ast.File) {
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			removeFieldNames(node.Recv)
			removeFieldNames(node.Type.Params)
			removeFieldNames(node.Type.Results)
			return false
		case *ast.FuncLit:
			node.Body.List = nil
		case *ast.CompositeLit:
			if array, ok := node.Type.(*ast.ArrayType); !ok || !isNode[*ast.Ellipsis](array.Len) {
				node.Elts = nil
			}
		}
		return true
	})
}

// removeFieldNames saves go/types a map for each function's scope. fields may be nil.
func removeFieldNames(fields *ast.FieldList) {
	if fields == nil {
		return
	}
	unnamed := make([]*ast.Field, 0, fields.NumFields())
	for _, field := range fields.List {
		for range max(len(field.Names), 1) {
			unnamed = append(unnamed, field)
		}
		field.Names = nil
	}
	fields.List = unnamed
}
