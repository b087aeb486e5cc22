package gotypes

import (
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"testing"
)

// In code that parses, findBodies returns only the bodies of declared functions.
func FuzzFindBodies(f *testing.F) {
	f.Add("package p\nfunc f[T interface{ ~int }]() struct{ a int } { _ = `\n}\n` + \"}\\\"\" /* } */; _ = '}' // }\n}\nfunc g()\nvar v = []int{1}\n")
	f.Add("package p\nfunc (t T) f(\n\ta func() interface{},\n) map[string]interface {\n} {\n\treturn nil\n}\n")
	f.Add("package p\nfunc g(); var v = T{1}\nfunc f() struct /**/ {} {}\n")
	f.Fuzz(func(t *testing.T, source string) {
		actual := findBodies([]byte(source))
		file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
		if err != nil {
			return
		}
		for _, body := range actual {
			if !slices.ContainsFunc(file.Decls, func(declaration ast.Decl) bool {
				function, ok := declaration.(*ast.FuncDecl)
				return ok && function.Body != nil && body == span{int(function.Body.Lbrace), int(function.Body.Rbrace) - 1}
			}) {
				t.Errorf("%v is not a function body", body)
			}
		}
	})
}
