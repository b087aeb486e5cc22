package outline_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/parecode/parecode/domain/code/outline"
)

func TestParseSetsDocStart(t *testing.T) {
	for _, c := range []struct{ path, body, expected string }{
		{"a.go", "package p\n\n// A is.\n//go:noinline\nfunc A() {}\n// detached\n\nfunc B() {}\n", "A:3 B:8"},
		{"a.go", "package p\nvar s = `\n// text`\nfunc A() {}\n", "s:2 A:4"},
		{"a.go", "package p\n// I is.\ntype I interface {\n\tio.Reader\n\t// M is.\n\tM(x struct{ a int })\n\tN()\n}\ntype J interface{ O() }\n", "I:2 I.M:5 I.N:7 J:9"},
		{"a.ts", "/* License */\n/**\n * Reads a/*.ts\n */\n// eslint-disable-next-line\n@sealed\nclass A {\n  x = 1 /* a\n  */\n  m() {}\n}\n", "A:2 A.m:10"},
		{"a.py", "#!/bin/python\n# A is.\n@cache\ndef a():\n    return '''\n# text'''\ndef b():\n    pass\n", "a:2 b:7"},
		{"a.rs", "//! Module.\n/// A is.\n#[inline]\nfn a() {}\n", "a:2"},
		{"a.c", "#include <a.h>\n/* A is. */\nint a(void) {}\n// B is.\n#define B 1\n", "a:2 B:4"},
		{"a.sh", "# A is.\na() {\n  :\n}\n", "a:1"},
	} {
		for _, newline := range []string{"\n", "\r\n"} {
			var actual []string
			for _, decl := range outline.Parse(c.path, []byte(strings.ReplaceAll(c.body, "\n", newline))) {
				actual = append(actual, fmt.Sprintf("%s:%d", decl.Name, decl.DocStart))
			}
			if strings.Join(actual, " ") != c.expected {
				t.Errorf("%q: got %q, expected %q", c.body, actual, c.expected)
			}
		}
	}
}
