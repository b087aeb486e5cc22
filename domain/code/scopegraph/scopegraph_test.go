package scopegraph

import (
	"strings"
	"testing"

	"github.com/parecode/parecode/domain/code/symbol"
)

// Package lexicalresolver tests the expressions, by evaluating them.

func analyzeSource(path, source string) *Module {
	return AnalyzeFile(symbol.NewFile(path, path, []byte(source)))
}

func TestAnalyzeFileKeepsOnlyDeclarationsOfUnreliableFile(t *testing.T) {
	for name, suffix := range map[string]string{
		"unmatched bracket": "; g(",
		"deep nesting":      ";" + strings.Repeat("(", 2*maxNesting) + strings.Repeat(")", 2*maxNesting),
	} {
		source := "function f() {}\nf()" + suffix
		uses := analyzeSource("a.js", source).Uses
		if uses[strings.Index(source, "f()")] == nil || uses[strings.LastIndex(source, "f()")] != nil {
			t.Errorf("%s: expected a use for the declaration and none for the call", name)
		}
	}
}

func FuzzAnalyzeFile(f *testing.F) {
	extensions := []string{".tsx", ".ts", ".js", ".py", ".java", ".cs", ".rs", ".c", ".kt", ".swift", ".php"}
	for i, source := range []string{
		"export default <T,>({a, b: [c]}: P<T>) => <A b={c}>{`${a['b']}`}</A>",
		"import a, {b as c} from 'm'; export class A<T> extends B implements C { constructor(private x: T) {} get y(): A[] {} } namespace N.M { export enum E {a} }",
		"const {a} = require('m'); module.exports = {a, f() { for (let x of y) try {} catch (e) {} }}",
		"from . import a as b\n@d\nclass A(B):\n  def f(self, x: 'A' = 1) -> T:\n    self.y, *z = [i for i in x if (j := i)]\n    match x:\n      case A(y=k): pass",
		"package p; import a.B; class A extends B { int x; A() { for (int i : x) f(y -> y); new B() { void g() {} }; } }",
		"namespace N { partial class A : B { public int X { get; } = 1; T F<T>(T a) => a; } }",
		"use crate::{a, b as c}; struct A { x: u8 } impl<T> B for A { fn f(&self) -> Self { let y = self.x; } }",
		"#define M 1\ntypedef struct { int *x, y; } A; static A *f(A *a) { return a->x; } enum { B };",
	} {
		f.Add(uint8(i), source)
	}
	f.Fuzz(func(t *testing.T, language uint8, source string) {
		for offset, use := range analyzeSource("a"+extensions[int(language)%len(extensions)], source).Uses {
			if use == nil || offset < 0 || offset > len(source) {
				t.Fatalf("invalid use %v at offset %d", use, offset)
			}
		}
	})
}
