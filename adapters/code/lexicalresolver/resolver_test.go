package lexicalresolver

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/ports/code/codeport"
)

// memorySources maps a path relative to /w to its content.
type memorySources map[string]string

func (memorySources) Workspace() codeport.Workspace { return nil }

func (s memorySources) ReadFile(path string) (*symbol.File, error) {
	content, exists := s[strings.TrimPrefix(path, "/w/")]
	if !exists {
		return nil, fs.ErrNotExist
	}
	return symbol.NewFile(path, path, []byte(content)), nil
}

func (s memorySources) ListFiles(ctx context.Context) ([]string, error) {
	return s.FindFiles(ctx, []string{""})
}

func (s memorySources) FindFiles(_ context.Context, words []string) ([]string, error) {
	var paths []string
	for _, name := range slices.Sorted(maps.Keys(s)) {
		if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(s[name], word) }) {
			paths = append(paths, "/w/"+name)
		}
	}
	return paths, nil
}

// listOccurrences returns those of the name "x", by path and offset.
func (s memorySources) listOccurrences(t *testing.T) []symbol.Occurrence {
	var occurrences []symbol.Occurrence
	paths, _ := s.ListFiles(t.Context())
	for _, path := range paths {
		file, _ := s.ReadFile(path)
		for _, word := range file.FindWords([]string{"x"}) {
			if word.Class == outline.Code {
				occurrences = append(occurrences, word.Occurrence())
			}
		}
	}
	return occurrences
}

// formatLocations gives the sorted indexes of locations among occurrences.
func formatLocations(locations []symbol.Location, occurrences []symbol.Occurrence) string {
	var indexes []string
	for i, occurrence := range occurrences {
		if slices.Contains(locations, occurrence.Location) {
			indexes = append(indexes, fmt.Sprint(i))
		}
	}
	return strings.Join(indexes, "+")
}

// describeBindings gives, for each "x", the indexes of its declarations, after
// "L" if they are local; or "E" for external, or "?" for unresolved.
func describeBindings(t *testing.T, resolver *Resolver, sources memorySources) string {
	occurrences := sources.listOccurrences(t)
	bindings, err := resolver.ResolveOccurrences(t.Context(), sources, occurrences)
	if err != nil {
		t.Fatal(err)
	}
	var descriptions []string
	for _, binding := range bindings {
		descriptions = append(descriptions, []string{"?", "", "L", "E"}[binding.Kind]+formatLocations(binding.Declarations, occurrences))
	}
	return strings.Join(descriptions, " ")
}

func TestResolveOccurrencesBindsNames(t *testing.T) {
	const class = "export class A { x() {} }\n"
	const pythonClass = "class A:\n  def x(self): ...\n"
	for name, c := range map[string]struct {
		sources  memorySources
		expected string
	}{
		"shadowing":         {memorySources{"a.ts": "function x() {}\nf(x => x); { let x; x } for (const x of x2) x; x()"}, "0 L1 L1 L3 L3 L5 L5 0"},
		"hoisted var":       {memorySources{"a.js": "let x; function f() { x; if (a) { var x } }"}, "0 L2 L2"},
		"type and value":    {memorySources{"a.ts": "type x = 1; const x = 1; let a: x = x"}, "0 1 0 1"},
		"receivers":         {memorySources{"a.ts": class + "function f(a: A, b, c: string, d: A[]) { a.x(); b.x(); c.x(); d.map(e => e.x()); a['x'] }"}, "0 0 ? E 0 0"},
		"results":           {memorySources{"a.ts": class + "class B<T> { get(): T {} async f() { return new A() } }\nnew B<A>().get().x(); (await new B().f()).x()"}, "0 0 0"},
		"narrowing":         {memorySources{"a.ts": class + "function f(e: Error, g: Error) { if (e instanceof A) e.x(); if (isA(g)) g.x() }"}, "0 0 ?"},
		"ambiguous union":   {memorySources{"a.ts": class + "class B { x() {} }\nfunction f(a: A | B) { a.x() }"}, "0 1 ?"},
		"callback":          {memorySources{"a.ts": class + "function on(f: (a: A) => void) {}\non(a => a.x()); other(a => a.x())"}, "0 0 ?"},
		"object keys":       {memorySources{"a.ts": "interface I { x: 1 }\nconst x = 1, a: I = { x }, b = { x: 1 }; b.x; const f = ({ x }: I) => x"}, "0 1 0+1 3 3 0+5 L5"},
		"JSX":               {memorySources{"a.tsx": "function C(p: { x: 1 }) {}\nf(<C x={1}>x</C>)"}, "0 0"},
		"barrel and alias":  {memorySources{"a/b.ts": "export function x() {}", "a/index.ts": "export * from './b.js'", "c.ts": "import * as n from './a'; import { x as y } from '@/a'; n.x()", "tsconfig.json": `{"compilerOptions": {"paths": {"@/*": ["./*"],}}}`}, "0 0 0"},
		"packages":          {memorySources{"a/package.json": `{"name": "a", "main": "dist/m.js", "dependencies": {"d": "1"}}`, "a/src/m.ts": "export let x", "b.ts": "import { x } from 'a'", "c.ts": "import { x } from 'd'", "d.ts": "import { x } from 'other'"}, "0 0 E ?"},
		"CommonJS":          {memorySources{"a.js": "function x() {}\nmodule.exports = { x }", "b.js": "const { x } = require('./a'); x(); require('./a').x()"}, "0 0 0 0 0"},
		"import cycle":      {memorySources{"a.ts": "export { x } from './b'", "b.ts": "export { x } from './a'"}, "? ?"},
		"Python scopes":     {memorySources{"a.py": "x = 1\nclass A:\n  x = x\n  def f(self):\n    return x, self.x, [x for x in x]\ndef g():\n  global x\n  x = 2"}, "0 1 0 0 1 L6 L6 0 0 0"},
		"Python types":      {memorySources{"a.py": pythonClass + "def f(a: 'A | None', b, c: dict[str, A], d: str):\r\n\ta.x(); b.x(); c['k'].x(); d.x()"}, "0 0 ? 0 E"},
		"Python rebinding":  {memorySources{"a.py": pythonClass + "def f():\n  a = A()\n  a = a.other\n  a.x()"}, "0 ?"},
		"Python src layout": {memorySources{"src/p/__init__.py": "from .m import x as x", "src/p/m.py": "def x(): ...\n__all__ = ['x']", "t/t.py": "import p.m, os\np.x(); p.m.x(); os.x()"}, "2 2 2 2 2 2 E"},
		"Python keywords":   {memorySources{"a.py": "class A:\n  x: int\ndef f(x): ...\nA(x=1); f(x=1); g(x=1)"}, "0 L1 0 L1 L"},
		"Java":              {memorySources{"A.java": "class Item { int x; int x() { return x; } void f(int x) { this.x = x; } }", "B.java": "class B { void f(Item a, String s) { a.x(); s.x(); g().x(); } }"}, "0 1 0 L3 0 L3 1 E ?"},
		"C#":                {memorySources{"A.cs": "class Item { public int x { get; } void F() { var a = new Item(); G(a.x, x); new B { x = 1 }; } void H() { G(x => x); } }"}, "0 0 0 ? ? ?"},
		"array type":        {memorySources{"A.java": "class x {} class A { private x[] items; x f() {} }"}, "0 0 0"},
		"generic method":    {memorySources{"A.cs": "class A { int x; void F<T, U>(T x) { G(x); } void I.G(int x) { G(x); } }"}, "0 L1 L1 L3 L3"},
		"C++ definition":    {memorySources{"a.cc": "int x; class A { int x; int f(); };\nint A::f() { return x; }"}, "0 1 1"},
		"Rust":              {memorySources{"a.rs": "struct A; impl A { fn x(&self) { self.x(); A::x(b); b.x(); } }"}, "0 0 0 ?"},
		"C":                 {memorySources{"a.c": "static int x(void) { return x(); }", "b.c": "int f(void) { return x(); }", "b.h": "int x(void);"}, "0 0 3 3"},
	} {
		if actual := describeBindings(t, New(), c.sources); actual != c.expected {
			t.Errorf("%s: bindings are %q, expected %q", name, actual, c.expected)
		}
	}
}

func TestResolveOccurrencesSeesChangedDependency(t *testing.T) {
	resolver := New()
	sources := memorySources{"a.ts": "import { x } from './b'", "b.ts": "export let x"}
	before := describeBindings(t, resolver, sources)
	sources["b.ts"] = "export let y"
	if after := describeBindings(t, resolver, sources); before != "1 1" || after != "?" {
		t.Errorf("bindings are %q before the change and %q after it", before, after)
	}
}

func TestFindFamilyOfFirstDeclaration(t *testing.T) {
	for _, c := range []struct{ path, source, members, possible, requiredBy string }{
		{"a.ts", "export interface I { x(); y() }\nclass A implements I { x() {} }\nclass B { x() {} }\nclass C extends mix() { x() {} }\nf({ x: 1 })", "0+1", "3+4", ""},
		{"a.ts", "export interface I { x() }\nclass A { x() {} }", "0", "1", ""},
		{"a.py", "import m\nclass A(m.Base):\n  def x(self): super().x()\nclass B(A):\n  def x(self): ...", "0+2", "", "Base"},
		{"a.py", "class M:\n  def x(self): ...\nclass B:\n  def x(self): ...\nclass N(M): ...\nclass C(N, B): ...\nclass D(B):\n  def x(self): ...\nclass E:\n  def x(self): ...", "0+1+2", "", ""},
		{"A.java", "class Base { void x() {} }\ninterface Port { void x(); }\nclass Both extends Base implements Port {}", "0+1", "", ""},
		{"a.rs", "struct A; impl Display for A { fn x() {} }", "0", "", "Display"},
	} {
		sources := memorySources{c.path: c.source}
		occurrences := sources.listOccurrences(t)
		family, err := New().FindFamily(t.Context(), sources, occurrences[0], occurrences[1:])
		actual := []string{formatLocations(family.Members, occurrences), formatLocations(family.PossibleMembers, occurrences), family.RequiredBy}
		if err != nil || !slices.Equal(actual, []string{c.members, c.possible, c.requiredBy}) {
			t.Errorf("%s: members, possible members and requirement are %q, error %v", c.source, actual, err)
		}
	}
}

func TestFindAliasesFollowsDefaultExport(t *testing.T) {
	sources := memorySources{
		"a.ts":     "export default function x() {}\nexport { x as exported }",
		"b.ts":     "import local from '.'",
		"index.ts": "export { default } from './a'",
	}
	aliases, err := New().FindAliases(t.Context(), sources, sources.listOccurrences(t))
	if expected := []symbol.Alias{{Name: "local", Path: "/w/b.ts"}, {Name: "exported"}}; err != nil || !slices.Equal(aliases, expected) {
		t.Errorf("aliases are %v, error %v; expected %v", aliases, err, expected)
	}
}
