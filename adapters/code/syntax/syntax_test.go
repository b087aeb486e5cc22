package syntax_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/parecode/parecode/adapters/code/syntax"
	"github.com/parecode/parecode/domain/code/edit"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/ports/code/codeport"
)

var validFiles = map[string][]string{
	"a.go":                  {"package a\n\nfunc f[T any]() { undeclared() }\n", "package a\n\nfunc (T) m[P any]() {}\n"},
	"a.json":                {`{"a": 1, "a": 1e999}`, "null"},
	"tsconfig.build.json":   {"{\n  // why\n  \"a\": [1,], /* b */\n} // end", "// nothing yet\n"},
	".vscode/settings.json": {"{/* a */}"},
	"a.js": {
		"", "const a = <p b={c}>It's</p>\n", "with (a) { return 010 }", "await using a = b\n", "let a; let a; export { undeclared }",
		"@a export class B { @c accessor d; static {} }", "import a from 'a' with { type: 'json' }", "a // no last newline",
		"// @flow\nconst a: ?T = 1\n", "/**\n * @flow strict\n */\ntype A = 1\n", "/*@noflow*/ type A = 1", "---\nlayout: null\n---\nf({{ a | b }})\n",
	},
	"a.ts": {
		"let a = <T>b, c = <const T,>(x: T) => x satisfies Y", "class A { constructor(@B() private c?: 1) {} }",
		"export = a; export as namespace X", "<?xml version=\"1.0\"?>\n<TS/>\n",
	},
	"a.d.ts": {"export const a: number\nexport function f(): void\n"},
	"a.tsx":  {"const f = <T,>(a: T) => <b>{a}</b>\n"},
	"a.yaml": {
		"", "a: 1\n---\nb: !Ref c\n", "%YAML 1.2\n---\na: 1\n", "a\n...\nb\n", `a: "\/ \ud83d\ude00"`, "a: {url: http://b?c=d}\n", "a: [:b, ::1]\n",
		"a: 1\n\t\nb: 2\n", "a: |\n  \tb\n", "a: &b.c 1\nd: *b.c\n", "a: &größe 1\nb: *größe\n",
		"{{- if .Values.a }}\na: 1\n{{- end }}\n", "a: {{ b }}-c\n", "a: <%= b ? 1 : 2 %>\n",
		"a: &a {}\nb:\n  <<: *a\n  <<: *a\n", "1: a\n'1': b\n", "a: {a: a}\n---\na: [a, b, a]\n", "a{{ b }}: <%= c ? 1 : 2 %>\na{{ d }}: 2\n",
	},
	"a.toml": {"", "a = {\n  b = 1,\n}\n[[c]]\n[[c]]\n"},
	"a.sh": {
		"a=(1 2); [[ $a =~ ^(b|c)$ ]]\n", "cat <<-'E'\n\t)\n\tE\n", "echo '\xe9'\n", "((cd a) || b)\n", "a=$((cd b) | c)\n", "echo $((a $op b))\n",
		"eval a=(1 2)\n", "echo ${(%):-%x}\n", "#!/bin/zsh\nfor a (b) c\n",
	},
	"a.profile": {"<?php\nf(1);\n"},
	"a.bats":    {"#!/usr/bin/env bats\n@test \"a\" {\n  b\n}\n"},
	"tool":      {"#!/usr/bin/env python3\nif (:\n", "if (\n"},
}

var invalidFiles = []struct{ path, body, expected string }{
	{"a.go", "package a\n\nfunc f() {\n\tg(1\n}\n", "4:5: missing ',' before newline"},
	{"a.go", "package a\n//line b.go:90\nvar é = )\n", "3:10: expected operand"},
	{"a.json", "{\n  \"a\": 1,\n}\n", "3:1: invalid character '}'"},
	{"package.json", "{\n  // why\n}\n", "2:3: invalid character '/'"},
	{"a.ipynb", "{\n\"cells\": [\n", "2:11: unexpected end"},
	{"tsconfig.json", "{\n  // why\n  \"a\": 1\n  \"b\": 2\n}\n", "4:3: invalid character"},
	{"a.jsonc", "{\n", "1:2: "},
	{"a.js", "f(1,\n  2;\n", `2:4: Expected ")"`},
	{"a.mjs", "function f() {\n  g()\n", "2:6: Unexpected end of file"},
	{"a.cjs", "f()\n}\n", `2:1: Unexpected "}"`},
	{"a.js", "let a: number\n", `1:6: Expected ";"`},
	{"a.jsx", "<a>\n</b>\n", `2:3: Unexpected closing "b" tag`},
	{"a.ts", "let a = `b\n", "1:11: Unterminated string"},
	{"a.tsx", "let a = <T>b\n", "1:13: Unexpected end of file"},
	{"tool", "#!/usr/bin/env node\nlet = ;\n", `2:7: Unexpected ";"`},
	{"a.yml", "a:\n  b:\n    c: 1\n    d: 2\n   e: 3\nf: 4\n", "5:4: did not find expected key"},
	{"a.yaml", "a: 1\n---\nb: 'c\nd: 2\n", "3:1: found unexpected end of stream"},
	{"a.yaml", "a:\n\tb: 1\n", "2:1: found character"},
	{"a.yaml", "a: {url: b?c}\nd:\n  - *e.go\n", "3:3: no anchor has this name"},
	{"a.yaml", "a: b: c\nd: 1\n", "1:1: mapping values are not allowed"},
	{"a.yaml", "a:\n  b: 1\n  c: 2\n  'b': 3\n", `4:3: key "b" is already defined on line 2`},
	{"a.yaml", "a: 1\na: 2\n---\n]\n", "4:1: "},
	{"composer.lock", "{\n", "1:2: "},
	{"Cargo.lock", "[[package]\n", "1:"},
	{"a.js", "import a from '@flowjs/a' // or @flow/b\nf(]\n", "2:3: "},
	{"a.sh", "echo $((1+2\nls\n", "2:1: "},
	{"a.toml", "a = 1\nb = \n", "2:5: "},
	{"a.toml", "[a]\nb = 1\nb = 2\n", "3:1: key b is already defined"},
	{"a.sh", "a\nif b; then\n  c\n", "2:1: `if` statement must end with `fi`"},
	{"tool", "#!/usr/bin/env -S bash -e\necho 'a\n", "2:6: reached EOF"},
	{"home/.profile", "fi\n", "1:1: "},
	{".bashrc", "f() {\n", "1:5: "},
}

func listLineEndingVariants(body string) []string {
	return []string{body, strings.ReplaceAll(body, "\n", "\r\n")}
}

func TestCheckSyntaxAcceptsValidFiles(t *testing.T) {
	for path, bodies := range validFiles {
		for _, body := range bodies {
			for _, variant := range listLineEndingVariants(body) {
				if err := syntax.New().CheckSyntax(t.Context(), path, []byte(variant)); err != nil && !errors.Is(err, codeport.ErrUnsupportedLanguage) {
					t.Errorf("%s: %q: %v", path, variant, err)
				}
			}
		}
	}
}

func TestCheckSyntaxReportsErrorPosition(t *testing.T) {
	for _, tt := range invalidFiles {
		if err := syntax.New().CheckSyntax(t.Context(), tt.path, []byte(tt.body)); err == nil || !strings.HasPrefix(err.Error(), tt.expected) {
			t.Errorf("%s: %q: got %v, expected %s", tt.path, tt.body, err, tt.expected)
		}
		line, _, _ := strings.Cut(tt.expected, ":")
		if err := syntax.New().CheckSyntax(t.Context(), tt.path, []byte(listLineEndingVariants(tt.body)[1])); err == nil || !strings.HasPrefix(err.Error(), line+":") {
			t.Errorf("%s with CRLF: %q: got %v, expected line %s", tt.path, tt.body, err, line)
		}
	}
}

func TestCheckSyntaxEnforcesSizeLimits(t *testing.T) {
	body := []byte("]" + strings.Repeat(" ", text.MaxBytes-1))
	for path, limit := range map[string]int{"a.toml": 4 << 20, "a.jsonc": 4 << 20, "a.go": 16 << 20, "package-lock.json": len(body)} {
		if err := syntax.New().CheckSyntax(t.Context(), path, body[:limit]); !errors.As(err, new(*edit.SyntaxError)) {
			t.Errorf("%s with %d bytes: got %v, expected a syntax error", path, limit, err)
		}
		if limit == len(body) {
			continue
		}
		if err := syntax.New().CheckSyntax(t.Context(), path, body[:limit+1]); !errors.Is(err, fault.TooLarge) {
			t.Errorf("%s with %d bytes: got %v, expected %v", path, limit+1, err, fault.TooLarge)
		}
	}
}

func TestCheckSyntaxDoesNotExpandYAMLAliases(t *testing.T) {
	var aliasBomb strings.Builder
	aliasBomb.WriteString("a0: &a0 x\n")
	for i := range 64 {
		fmt.Fprintf(&aliasBomb, "a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	if err := syntax.New().CheckSyntax(t.Context(), "a.yaml", []byte(aliasBomb.String()+"]\n")); err == nil || !strings.HasPrefix(err.Error(), "66:1:") {
		t.Errorf("got %v", err)
	}
}

func FuzzCheckSyntax(f *testing.F) {
	for _, tt := range invalidFiles {
		f.Add(tt.path, tt.body)
	}
	f.Fuzz(func(t *testing.T, path, body string) {
		err := syntax.New().CheckSyntax(t.Context(), path, []byte(body))
		if err == nil || errors.Is(err, codeport.ErrUnsupportedLanguage) || errors.Is(err, fault.TooLarge) {
			return
		}
		syntaxError, ok := errors.AsType[*edit.SyntaxError](err)
		if !ok || syntaxError.Line < 1 || syntaxError.Line > strings.Count(body, "\n")+1 || syntaxError.Column < 1 || len(err.Error()) > 250 || strings.Contains(err.Error(), "\n") {
			t.Errorf("%q", err)
		}
	})
}
