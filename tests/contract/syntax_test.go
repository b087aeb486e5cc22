package contract

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/parecode/parecode/adapters/code/syntax"
	"github.com/parecode/parecode/domain/code/edit"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/ports/code/codeport"
)

// InProcessChecker does no I/O, so it is also the fake.
func TestSyntaxChecker(t *testing.T) {
	for implementation, checker := range map[string]codeport.SyntaxChecker{"in-process": syntax.New(), "isolated": &syntax.IsolatedChecker{}} {
		for name, tt := range map[string]struct {
			path, content string
			expected      error
		}{
			"valid file":                {"src/a.ts", "f([1, 2])\n", nil},
			"semantics are not checked": {"a.go", "package a\nvar a int = undeclared()\n", nil},
			"invalid UTF-8 is accepted": {"a.ts", "f('\xe9')\n", nil},
			"unsupported language":      {"a.txt", "f(]\n", codeport.ErrUnsupportedLanguage},
			"over the size limit":       {"a.ts", strings.Repeat("]", 5<<20), fault.TooLarge},
		} {
			t.Run(implementation+"/"+name, func(t *testing.T) {
				if err := checker.CheckSyntax(t.Context(), tt.path, []byte(tt.content)); !errors.Is(err, tt.expected) {
					t.Errorf("got %v, expected %v", err, tt.expected)
				}
			})
		}
		for name, tt := range map[string]struct {
			path, content string
			line, column  int
		}{
			"error has a position":               {"a.json", "[\n  1}\n", 2, 4},
			"columns count bytes":                {"a.ts", "f('é']\n", 1, 7},
			"CRLF is one line ending":            {"a.ts", "f(\r\n\r\n]\r\n", 3, 1},
			"path is case-insensitive":           {"A.TS", "f(]", 1, 3},
			"unexpected EOF is on the last line": {"a.ts", "f(\n1\n", 2, 2},
		} {
			t.Run(implementation+"/"+name, func(t *testing.T) { assertSyntaxErrorAt(t, checker, tt.path, tt.content, tt.line, tt.column) })
		}
		t.Run(implementation+"/concurrent checks get their own results", func(t *testing.T) {
			var checks sync.WaitGroup
			for i := range 20 {
				checks.Go(func() { assertSyntaxErrorAt(t, checker, "a.ts", strings.Repeat("\n", i)+"]", i+1, 1) })
			}
			checks.Wait()
		})
		t.Run(implementation+"/cancelled context", func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			cancel()
			if err := checker.CheckSyntax(ctx, "a.ts", []byte("]")); !errors.Is(err, context.Canceled) {
				t.Errorf("got %v, expected %v", err, context.Canceled)
			}
		})
	}
}

func assertSyntaxErrorAt(t *testing.T, checker codeport.SyntaxChecker, path, content string, line, column int) {
	t.Helper()
	err := checker.CheckSyntax(t.Context(), path, []byte(content))
	if syntaxError, ok := errors.AsType[*edit.SyntaxError](err); !ok || syntaxError.Line != line || syntaxError.Column != column {
		t.Errorf("got %v, expected a syntax error at %d:%d", err, line, column)
	}
}
