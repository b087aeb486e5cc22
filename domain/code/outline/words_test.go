package outline

import (
	"strings"
	"testing"
)

// describeWords gives each word's class, then "+import", "+call" and "@receiver".
func describeWords(body string, words []Word) string {
	var descriptions []string
	for _, word := range words {
		description := []string{"code", "comment", "string", "template"}[word.Class]
		if word.IsImport {
			description += "+import"
		}
		if word.IsCall {
			description += "+call"
		}
		if word.Receiver.End > 0 {
			description += "@" + body[word.Receiver.Start:word.Receiver.End]
		}
		descriptions = append(descriptions, description)
	}
	return strings.Join(descriptions, " ")
}

var wordCases = []struct{ path, body, expected string }{
	{"a.go", "import x \"x\"\n// x\nvar s = `\nx` + a.b(1).x[int](xx)", "code+import string comment string code+call@a.b(1)"},
	{"a.ts", "\uFEFFimport { x } from './x'\r\nx<T>(`x ${a?.x} x`, this.#x, ...x, $x, /x/)", "code+import string code+call string code@a string code@this code string"},
	{"a.ts", "export { x } from 'm'\nexport { x }\na!.x?.()", "code+import code code+call@a!"},
	{"a.tsx", "const f = <T,>(x: T) => <A x='x' b={x}>it's x // {x}<b/></A>; x", "code code string code string code code"},
	{"a.ts", "return\u00a0x\u3000+ 1\u2003*\ufeffx\u00a0(éx, xà)", "code code+call"},
	{"a.tsx", "f(<A\u00a0x\u00a0b={\u00a0x}/>)", "code code"},
	{"a.cs", "var a =\u00a0x;", "code"},
	{"a.jsx", "a = <b x ; x", "code code"},
	{"a.py", "from m import (\n  x,\n)\ndef f():\n  r'''x'''\n  return f'x {a.x!r:#x} {{x}} {b:{x}}', '\\nx' # x", "code+import comment string code@a string string code string comment"},
	{"a.c", "#define M(a) x(a) // x\n#if A\nvoid f() {\n#else\nvoid x() { /* x */\n#endif\np->x; }", "code+call comment code+call comment code@p"},
	{"a.rs", "use a::x;\nfn f() -> x { println!(\"{x} x\"); A::x::<u8>() }", "code+import@a code template string code+call@A"},
	{"a.php", "<?php $x = \"$x x\"; $this->x();", "code code string code+call@$this"},
	{"a.vue", "<p>{{ x }}</p><script lang=\"ts\">x() // x</script> x", "template code+call comment template"},
	{"a.ipynb", `{"source": ["x"]}`, "template"},
	{"a.txt", "“x” x_y", "string"},
}

func TestFindWordsClassifiesAppearances(t *testing.T) {
	for _, c := range wordCases {
		if actual := describeWords(c.body, FindWords(c.path, []byte(c.body), []string{"x"})); actual != c.expected {
			t.Errorf("%s %q:\nactual   %s\nexpected %s", c.path, c.body, actual, c.expected)
		}
	}
}

func FuzzFindWords(f *testing.F) {
	for _, c := range wordCases {
		f.Add(c.path, c.body)
	}
	f.Fuzz(func(t *testing.T, path, body string) {
		offset := 0
		for _, word := range FindWords(path, []byte(body), nil) {
			if word.Start < offset || word.End <= word.Start || word.End > len(body) || word.Class != Code {
				t.Fatalf("invalid word %+v after offset %d", word, offset)
			}
			offset = word.End
		}
	})
}
