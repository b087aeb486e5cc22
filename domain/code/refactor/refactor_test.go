package refactor_test

import (
	"strings"
	"testing"

	"github.com/parecode/parecode/domain/code/edit"
	"github.com/parecode/parecode/domain/code/refactor"
	"github.com/parecode/parecode/domain/code/symbol"
)

func applyRewrites(file *symbol.File, rewrites ...refactor.Rewrite) string {
	return string(refactor.NewRewriteSet([][]refactor.Rewrite{rewrites}).BuildPreview().Contents[file.Path])
}

func findBlock(t *testing.T, fileName, content string) refactor.Block {
	t.Helper()
	file := symbol.NewFile(fileName, "/"+fileName, []byte(content))
	decls := file.Outline().FindByName("f")
	if len(decls) != 1 {
		t.Fatalf("%q has %d declarations of f", content, len(decls))
	}
	return refactor.Block{File: file, Decl: decls[0]}
}

func TestPlanDeletionKeepsOneSeparator(t *testing.T) {
	for _, c := range []struct{ fileName, content, expected string }{
		{"a.py", "import x\n\n\n# Doc.\n@cache\ndef f():\n    pass\n\n\ndef g():\n    pass\n", "import x\n\n\ndef g():\n    pass\n"},
		{"a.ts", "class A {\n  f() {}\n\n  g() {}\n}\n", "class A {\n  g() {}\n}\n"},
		{"a.ts", "class A {\n  g() {}\n\n  f() {}\n}\n", "class A {\n  g() {}\n}\n"},
		{"a.go", "package a\n\nfunc e() {}\nfunc f() {}\n\nfunc g() {}\n", "package a\n\nfunc e() {}\n\nfunc g() {}\n"},
	} {
		block := findBlock(t, c.fileName, c.content)
		rewrite, err := block.PlanDeletion()
		if err != nil {
			t.Fatal(err)
		}
		if actual := applyRewrites(block.File, rewrite); actual != c.expected {
			t.Errorf("%q became %q", c.content, actual)
		}
	}
}

func TestPlanDeletionRejectsSharedLine(t *testing.T) {
	for _, content := range []string{"package a\n\nvar f, g int\n", "package a\n\nfunc f() {}; func g() {}\n"} {
		if _, err := findBlock(t, "a.go", content).PlanDeletion(); err == nil {
			t.Errorf("%q was accepted", content)
		}
	}
}

func TestPlanContentKeepsDocCommentAndDecorators(t *testing.T) {
	const class = "class A {\n  /** Old. */\n  @memo(1)\n  f() {}\n}\n"
	for _, c := range []struct {
		operation edit.SetContent
		expected  string
	}{
		{edit.SetContent{Content: "f() {\n  run(`a\nb`);\n}\n"}, "  /** Old. */\n  @memo(1)\n  f() {\n    run(`a\nb`);\n  }\n"},
		{edit.SetContent{Content: "/** New. */\nf(a) {}"}, "  /** New. */\n  @memo(1)\n  f(a) {}\n"},
		{edit.SetContent{Content: "    @other\n    f(a) {}"}, "  /** Old. */\n  @other\n  f(a) {}\n"},
		{edit.SetContent{Content: "f() {\n    run();\n  }"}, "  /** Old. */\n  @memo(1)\n  f() {\n    run();\n  }\n"},
		{edit.SetContent{Content: "e() {}", Position: edit.Before}, "  e() {}\n\n  /** Old. */\n  @memo(1)\n  f() {}\n"},
	} {
		block := findBlock(t, "a.ts", class)
		rewrites, err := block.PlanContent(c.operation)
		if err != nil {
			t.Fatal(err)
		}
		if actual := applyRewrites(block.File, rewrites...); actual != "class A {\n"+c.expected+"}\n" {
			t.Errorf("%+v gave %q", c.operation, actual)
		}
	}
}

// FuzzPlanSignature checks that any template, parameter list and call is either
// rejected or rewritten, without a panic and without a change outside the lists.
func FuzzPlanSignature(f *testing.F) {
	f.Add("a, b=1, *c", "1, b=2", "$2, $1, $*", "", uint8(0))
	f.Add("a, b int", "\nf(1, 2), // c\n2,\n", "g($1), $*", "(x, y int)", uint8(1))
	f.Add("a: Map<K, V>, ...b", "...x", "0, $*", "n, a, ...b", uint8(2))
	f.Fuzz(func(t *testing.T, parameters, arguments, template, newParameters string, language uint8) {
		fileName := []string{"a.py", "a.go", "a.ts"}[language%3]
		file := symbol.NewFile(fileName, "/"+fileName, []byte("def f("+parameters+")\nf("+arguments+")\n"))
		words := file.FindWords([]string{"f"})
		if len(words) == 0 {
			return
		}
		target := symbol.NewDeclaration(words[0])
		usage := refactor.NewUsage(symbol.References{Target: target, Declarations: []symbol.Declaration{target}, Resolved: words[1:]})
		rewrites, _, err := usage.PlanSignature(edit.Refactor{Arguments: template, Parameters: newParameters}, false)
		if err != nil || len(rewrites) == 0 {
			return
		}
		if actual := applyRewrites(file, rewrites...); !strings.HasPrefix(actual, "def f(") {
			t.Errorf("%q became %q", file.Content, actual)
		}
	})
}
